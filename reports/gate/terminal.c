// The gate in the terminal.
#include <inttypes.h>
#include <string.h>

#include "reports/gate/gate.h"

enum { INDENT = 4, DETAILS_SHOWN = 5, REGRESSIONS_IN_FULL = 30 };

static void print_regression(const irg_console *console, const irg_past *past,
                             const irg_change *change, bool in_full) {
  char *title = irg_series_title(past, change->series);
  fputs("  ", console->stream);
  irg_console_write(console, IRG_RED, irg_measure_name(change->measure));
  fputs("  ", console->stream);
  irg_console_write(console, IRG_BOLD, title);
  fputs(": ", console->stream);
  irg_console_line(console, IRG_PLAIN, 0, irg_change_phrase(change).text);
  free(title);
  if (change->earliest != change->last_before || change->latest != change->first_after) {
    irg_console_format(console, IRG_DIM, INDENT, "given the noise, anywhere %s",
                       irg_between_phrase(past, change->earliest, change->latest).text);
  }
  if (in_full && change->measure == IRG_MEASURE_STATUS && change->series->message)
    irg_console_lines(console, IRG_PLAIN, INDENT, change->series->message);
  if (in_full && change->measure == IRG_MEASURE_STATUS && change->series->reproduce)
    irg_console_format(console, IRG_DIM, INDENT, "To reproduce: %s", change->series->reproduce);
  char *bisect = in_full ? irg_bisect_suggestion(past, change) : NULL;
  if (bisect) irg_console_format(console, IRG_DIM, INDENT, "To find the build: %s", bisect);
  free(bisect);
}

// `*in_full` counts down how many may still show their messages.
static void print_group(const irg_console *console, const irg_past *past,
                        const irg_change_group *group, int *in_full) {
  irg_console_line(console, IRG_BOLD, 0, irg_group_phrase(past, group).text);
  irg_strings notes = irg_group_notes(past, group);
  for (int i = 0; i < notes.count; i++) irg_console_lines(console, IRG_DIM, 2, notes.items[i]);
  irg_strings_free(&notes);
  for (int i = 0; i < group->changes.count; i++)
    print_regression(console, past, group->changes.items[i], (*in_full)-- > 0);
  fputc('\n', console->stream);
}

void irg_report_gate(const irg_console *console, const irg_gate *gate) {
  int in_full = REGRESSIONS_IN_FULL;
  for (int i = 0; i < gate->groups.count; i++)
    print_group(console, gate->past, &gate->groups.items[i], &in_full);
  irg_remarks remarks = irg_gate_remarks(gate);
  for (int i = 0; i < remarks.count; i++) {
    const irg_remark *remark = &remarks.items[i];
    irg_console_line(console, remark->style, 0, remark->text);
    for (int j = 0; j < IRG_MIN(remark->details.count, DETAILS_SHOWN); j++) {
      irg_console_line(console, IRG_DIM, INDENT, remark->details.items[j]);
    }
    int hidden = remark->details.count - DETAILS_SHOWN;
    if (hidden > 0)
      irg_console_line(console, IRG_DIM, INDENT,
                       irg_phrase_of("and %d more (--json has all)", hidden).text);
  }
  if (remarks.count) fputc('\n', console->stream);
  irg_remarks_free(&remarks);
  irg_console_line(console, irg_gate_style(gate), 0, irg_gate_headline(gate).text);
  if (gate->regressions.count) {
    bool is_default = strcmp(gate->past->baseline, IRG_DEFAULT_BASELINE) == 0;
    irg_console_line(
        console, IRG_DIM, 0,
        irg_phrase_of("If a change is intended: irgate history accept CASE --reason TEXT%s%s",
                      is_default ? "" : " --baseline ", is_default ? "" : gate->past->baseline)
            .text);
  }
}

static void add_count(irg_table *table, int count) {
  irg_table_add(table, IRG_PLAIN, count ? irg_phrase_of("%d", count).text : "");
}

static void print_replayed_runs(const irg_console *console, const irg_gate *gate) {
  const irg_past *past = gate->past;
  irg_replayed_run *replayed = irg_gate_replay(gate);
  irg_table table = {.alignments = "lllrrrr"};
  irg_table_add_titles(&table, "run,time (UTC),gate,regressions,raised,mended,accepted");
  int failures = 0;
  for (int i = 0; i < past->runs.count; i++) {
    const irg_past_run *run = &past->runs.items[i];
    failures += !replayed[i].passes;
    irg_table_add(&table, IRG_PLAIN, irg_run_phrase(run->id, run->commit).text);
    irg_table_add(
        &table, IRG_PLAIN,
        irg_phrase_of("%.10s %.5s", run->time, strlen(run->time) > 11 ? run->time + 11 : "").text);
    irg_table_add(&table, replayed[i].passes ? IRG_GREEN : IRG_RED,
                  replayed[i].passes          ? "ok"
                  : irg_run_is_whole(past, i) ? "failed"
                                              : "incomplete");
    add_count(&table, replayed[i].regressions);
    add_count(&table, replayed[i].raised);
    add_count(&table, replayed[i].mended);
    add_count(&table, replayed[i].accepted);
  }
  irg_table_flush(&table, console);
  fprintf(console->stream, "\n%d of %s fail the gate.\n\n", failures,
          irg_count_phrase(past->runs.count, "run").text);
  free(replayed);
}

void irg_report_replay(const irg_console *console, const irg_gate *gate) {
  const irg_past_run *runs = gate->past->runs.items;
  print_replayed_runs(console, gate);
  if (gate->changes.count == 0) return;
  irg_table table = {.alignments = "lllrll"};
  irg_table_add_titles(&table, "series,change,since,seen in,outcome,reason");
  for (int i = 0; i < gate->changes.count; i++) {
    const irg_change *change = &gate->changes.items[i];
    const char *state = irg_change_state_name(change->state);
    bool has_ended = change->ended >= 0 && change->state != IRG_CHANGE_IMPROVEMENT;
    char *title = irg_series_title(gate->past, change->series);
    irg_table_add(&table, IRG_BOLD, title);
    irg_table_add(&table, IRG_PLAIN, irg_change_phrase(change).text);
    irg_table_add(
        &table, IRG_PLAIN,
        irg_run_phrase(runs[change->first_after].id, runs[change->first_after].commit).text);
    irg_table_add(&table, IRG_PLAIN, irg_phrase_of("%" PRId64, runs[change->detected].id).text);
    irg_table_add(&table, change->ended < 0 ? IRG_RED : IRG_PLAIN,
                  has_ended
                      ? irg_phrase_of("%s in run %" PRId64, state, runs[change->ended].id).text
                      : state);
    irg_table_add(&table, IRG_PLAIN, change->reason ? change->reason : "");
    free(title);
  }
  irg_table_flush(&table, console);
  fputc('\n', console->stream);
}
