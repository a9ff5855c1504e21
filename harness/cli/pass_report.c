#include "cli/pass_report.h"

#include "base/diff.h"

enum { INDENT = 4, DIFF_LINES = 60, NAMES_SHOWN = 5 };

static void tell_of_pass(const irg_pass_finding *finding, irg_text *text) {
  static const char *const disablings[] = {
      [IRG_DISABLING_MENDS] = "With that pass disabled, the case no longer fails.\n",
      [IRG_DISABLING_CHANGES] = "With that pass disabled, the case fails in another way.\n",
      [IRG_DISABLING_IS_IDLE] =
          "With that pass disabled, the case still fails, so another pass may do the same.\n",
      [IRG_DISABLING_UNTRIED] = "",
  };
  if (finding->follows_gap) {
    irg_text_format(
        text,
        "The result is out of its bound by the end of %s, but not every pass was dumped.\n"
        "To name the pass, dump with --xla_dump_hlo_pass_re=.*\n",
        finding->pass);
  } else {
    irg_text_format(text, "The pass %s %s.\n", finding->pass,
                    finding->has_failed ? "fails"
                    : finding->strays   ? "leaves an index unchecked"
                                        : "takes the result out of its bound");
  }
  if (finding->place) irg_text_format(text, "Its dump is %s.\n", finding->place);
  if (finding->input_set)
    irg_text_format(text, "That shows on the input set '%s'.\n", finding->input_set);
  irg_text_append(text, disablings[finding->disabling]);
  const irg_strings *others = &finding->accomplices;
  if (others->count)
    irg_text_append(text, "It may also be one just before, which was not checked:");
  for (int i = 0; i < others->count; i++)
    irg_text_format(text, " %s%s", others->items[i], i + 1 < others->count ? "," : ".\n");
  if (finding->only_rounds)
    irg_text_append(text, "Its IR is right in exact arithmetic, so what it loses is precision.\n");
  if (finding->recovers) irg_text_append(text, "A later pass brings the result back.\n");
  if (finding->guesses_weights)
    irg_text_append(text,
                    "Constants are elided, so a pass that only rearranges one looks the same.\n");
}

char *irg_pass_story(const irg_pass_finding *finding) {
  irg_text text = {0};
  if (finding->pass) {
    tell_of_pass(finding, &text);
  } else if (finding->dispatch) {
    irg_text_format(&text, "The dispatch %s gives wrong outputs for its inputs.\n",
                    finding->dispatch);
    irg_text_format(&text, "The IR is right up to %s, so the fault is born after that.\n",
                    finding->last_pass);
  } else if (finding->checked_count) {
    irg_text_format(&text, "No pass up to %s takes the result out of its bound.\n",
                    finding->last_pass);
  } else {
    irg_text_append(&text, "The compiler names no pass, and shows no IR that irgate can run.\n");
  }
  if (finding->narrowing && !finding->pass && !finding->dispatch) {
    irg_text_format(&text,
                    "From %s on it would be, if narrow floats were rounded at every step as the IR "
                    "says.\n",
                    finding->narrowing);
  }
  int tried = finding->dispatch_count - finding->untried_count;
  if (finding->dispatch_count && !finding->dispatch) {
    irg_text_format(&text, "%d of %d dispatches were tried alone, and none fails.\n", tried,
                    finding->dispatch_count);
  }
  return irg_text_take(&text);
}

void irg_print_diff(const irg_console *console, const char *diff) {
  char *shown = irg_first_lines(diff, DIFF_LINES);
  for (irg_view rest = irg_view_of(shown); rest.length;) {
    irg_view view = irg_view_split(&rest, '\n');
    char *line = irg_view_duplicate(view);
    irg_console_line(console,
                     line[0] == '-'   ? IRG_RED
                     : line[0] == '+' ? IRG_GREEN
                                      : IRG_DIM,
                     INDENT, line);
    free(line);
  }
  free(shown);
}

void irg_report_pass(const irg_console *console, const irg_pass_finding *finding) {
  char *story = irg_pass_story(finding);
  irg_view rest = irg_view_of(story);
  irg_view first = irg_view_split(&rest, '\n');
  irg_console_format(console, IRG_BOLD, 0, "%.*s", (int)first.length, first.data);
  if (rest.length) irg_console_lines(console, IRG_PLAIN, 0, rest.data);
  free(story);
  const char *message = finding->pass ? finding->message : finding->dispatch_message;
  if (message) {
    fputc('\n', console->stream);
    irg_console_lines(console, IRG_PLAIN, INDENT, message);
  }
  if (finding->diff) {
    fprintf(console->stream, "\nWhat changes%s:\n\n",
            finding->is_reduced ? " in the reduced case" : "");
    irg_print_diff(console, finding->diff);
  }
  if (finding->dump_count == 0) return;
  fprintf(console->stream, "\nChecked %d of %s%s.%s\n", finding->checked_count,
          irg_count_phrase(finding->dump_count, "dump").text,
          finding->foreign_count
              ? irg_phrase_of(", and passed over %d of other modules", finding->foreign_count).text
              : "",
          finding->unchecked.count ? " Not those after:" : "");
  for (int i = 0; i < IRG_MIN(finding->unchecked.count, NAMES_SHOWN); i++)
    irg_console_line(console, IRG_DIM, INDENT, finding->unchecked.items[i]);
  if (finding->unchecked.count > NAMES_SHOWN) {
    irg_console_format(console, IRG_DIM, INDENT, "and %d more (--json has all)",
                       finding->unchecked.count - NAMES_SHOWN);
  }
}

json_t *irg_pass_json(const irg_pass_finding *finding) {
  static const char *const disablings[] = {NULL, "mends", "changes", "no_effect"};
  json_t *details = json_pack(
      "{so so so so so so so}", "dump", irg_json_text(finding->place), "message",
      irg_json_text(finding->pass ? finding->message : finding->dispatch_message), "input_set",
      irg_json_text(finding->input_set), "diff", irg_json_text(finding->diff), "disabling",
      irg_json_text(disablings[finding->disabling]), "last_checked",
      irg_json_text(finding->last_pass), "or_earlier", irg_json_texts(&finding->accomplices));
  json_object_update_new(
      details, json_pack("{sb sb sb si si so si si}", "failed", finding->has_failed, "recovers",
                         finding->recovers, "precision_only", finding->only_rounds, "dumps",
                         finding->dump_count, "checked", finding->checked_count, "unchecked",
                         irg_json_texts(&finding->unchecked), "dispatches", finding->dispatch_count,
                         "dispatches_tried", finding->dispatch_count - finding->untried_count));
  json_object_set_new(details, "narrowing", irg_json_text(finding->narrowing));
  return json_pack("{so so so}", "pass", irg_json_text(finding->follows_gap ? NULL : finding->pass),
                   "dispatch", irg_json_text(finding->dispatch), "passes", details);
}
