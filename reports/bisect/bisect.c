#include "reports/bisect/bisect.h"

#include <math.h>

enum { FORMAT = 1, INDENT = 6, NAMES_SHOWN = 8 };

irg_phrase irg_build_phrase(const irg_build_row *builds, int index) {
  const char *name = builds->items[index].name;
  return builds->items[index].subject ? irg_commit_phrase(name) : irg_phrase_of("%s", name);
}

static const char *status_name(double value) {
  return irg_status_name((irg_status)IRG_CLAMP(value, 0, IRG_STATUS_PASS));
}

static const char *direction_of(const irg_bisect_step *step) {
  if (step->opinion.conclusion == IRG_NOT_MEASURED) return NULL;
  return step->opinion.change > 0 ? "worse" : "better";
}

static irg_phrase step_phrase(const irg_bisect_step *step) {
  const irg_trail *trail = step->trail;
  const irg_opinion *opinion = &step->opinion;
  if (!direction_of(step)) {
    return irg_phrase_of("%s could not be compared",
                         irg_measure_title(trail->measure, trail->metric).text);
  }
  if (trail->measure != IRG_MEASURE_STATUS)
    return irg_movement_phrase(trail->measure, trail->metric, opinion->from, opinion->to);
  return irg_status_change_phrase((irg_status)opinion->from, (irg_status)opinion->to,
                                  opinion->change > 0);
}

static int count_run(const irg_bisect_report *report) {
  int count = 0;
  for (int i = 0; i < report->builds->count; i++)
    count += irg_evidence_has_build(report->evidence, i);
  return count;
}

static int count_skipped(const irg_build_row *builds) {
  int count = 0;
  for (int i = 0; i < builds->count; i++) count += builds->items[i].why_skipped != NULL;
  return count;
}

// The first and the last build that gave it. Both are -1 if none did.
static irg_build_pair reach_of(const irg_bisect_report *report, const irg_trail *trail) {
  irg_build_pair reach = {-1, -1};
  for (int i = 0; i < report->builds->count; i++) {
    if (isnan(trail->values[i])) continue;
    if (reach.before < 0) reach.before = i;
    reach.after = i;
  }
  return reach;
}

// "No step" says nothing of what lies beyond that. Where a status is sought too, it stands for the
// measures that end with it.
static bool is_partly_measured(const irg_bisect_report *report, const irg_trail *trail) {
  unsigned sought = report->evidence->measures;
  irg_build_pair reach = reach_of(report, trail);
  bool speaks_for_itself = trail == trail->status || !(sought >> IRG_MEASURE_STATUS & 1);
  return sought >> trail->measure & 1 && !trail->metric &&
         (reach.before == reach.after ||
          (speaks_for_itself && reach.after - reach.before < report->builds->count - 1));
}

static bool has_gaps(const irg_bisect_report *report) {
  for (int i = 0; i < report->evidence->trails.count; i++) {
    if (is_partly_measured(report, report->evidence->trails.items[i])) return true;
  }
  return false;
}

// They may differ in files that the SPEC does not name, but more often the build is not the
// commit's.
static bool are_all_alike(const irg_bisect_report *report) {
  const char *first = NULL;
  for (int i = 0; i < report->builds->count; i++) {
    const irg_build *build = &report->builds->items[i];
    if (!build->spec) continue;
    if (!first) first = build->digest;
    IRG_TRY(irg_same_hash(first, build->digest));
  }
  return first && report->steps.count == 0;
}

static irg_phrase headline_of(const irg_bisect_report *report) {
  int worse = 0;
  for (int i = 0; i < report->steps.count; i++) worse += report->steps.items[i].opinion.change > 0;
  irg_phrase steps =
      report->steps.count
          ? irg_phrase_of("%s, %d for the worse",
                          irg_count_phrase(report->steps.count, "step").text, worse)
          : irg_phrase_of("No step%s", has_gaps(report) ? " in what could be measured" : "");
  int skipped = count_skipped(report->builds);
  int64_t comparisons = (int64_t)json_array_size(report->evidence->records);
  return irg_phrase_of("%s%s. Ran %d of %d builds, in %s%s.", steps.text,
                       irg_count_clause(report->suspects.count, "suspect").text, count_run(report),
                       report->builds->count, irg_count_phrase(comparisons, "comparison").text,
                       skipped ? irg_phrase_of(", and skipped %d", skipped).text : "");
}

// ---- The terminal

static void print_between(const irg_console *console, const irg_build_row *builds,
                          const irg_bisect_step *step) {
  irg_build_pair pair = step->opinion.builds;
  int count = pair.after - pair.before - 1;
  if (step->is_gradual) {
    irg_console_line(console, IRG_PLAIN, INDENT, "No single build between them makes the change.");
  } else if (count) {
    irg_text names = {0};
    for (int i = 1; i <= IRG_MIN(count, NAMES_SHOWN); i++)
      irg_text_format(&names, " %s", irg_build_phrase(builds, pair.before + i).text);
    irg_console_format(
        console, IRG_PLAIN, INDENT, "It may also lie in %s without a measurement:%s%s",
        irg_count_phrase(count, "build").text, names.data, count > NAMES_SHOWN ? " ..." : "");
    free(names.data);
  }
}

static void print_step(const irg_console *console, const irg_build_row *builds,
                       const irg_bisect_step *step, bool is_sure) {
  irg_build_pair pair = step->opinion.builds;
  irg_style style = !is_sure ? IRG_YELLOW : step->opinion.change > 0 ? IRG_RED : IRG_GREEN;
  fputs("  ", console->stream);
  irg_console_write(console, style, irg_phrase_of("%-7s", is_sure ? direction_of(step) : "").text);
  irg_console_write(console, IRG_BOLD, irg_build_phrase(builds, pair.before).text);
  fputs(" to ", console->stream);
  irg_console_write(console, IRG_BOLD, irg_build_phrase(builds, pair.after).text);
  fputs("  ", console->stream);
  irg_console_write(console, IRG_PLAIN, step->trail->case_name);
  fputs(": ", console->stream);
  irg_console_write(console, IRG_PLAIN, step_phrase(step).text);
  irg_console_format(console, IRG_DIM, 1, "(%s)",
                     irg_count_phrase(step->opinion.takes, "take").text);
  const char *subject = builds->items[pair.after].subject;
  if (subject) irg_console_line(console, IRG_DIM, INDENT, subject);
  print_between(console, builds, step);
  if (step->opinion.change > 0) irg_console_lines(console, IRG_DIM, INDENT, step->opinion.message);
}

static void print_steps(const irg_console *console, const irg_bisect_report *report) {
  const irg_bisect_step *steps = report->steps.items;
  for (int i = 0; i < report->steps.count; i++) {
    irg_measure measure = steps[i].trail->measure;
    if (i == 0 || measure != steps[i - 1].trail->measure) {
      if (i) fputc('\n', console->stream);
      irg_console_line(console, IRG_BOLD, 0, irg_measure_name(measure));
    }
    print_step(console, report->builds, &steps[i], true);
    if (report->commands.items[i])
      irg_console_line(console, IRG_DIM, INDENT, report->commands.items[i]);
  }
  if (report->steps.count) fputc('\n', console->stream);
}

// "No step" is no good news of a case that never worked.
static void print_lasting_failure(const irg_console *console, const irg_bisect_report *report,
                                  const irg_trail *trail) {
  irg_build_pair reach = reach_of(report, trail);
  if (trail != trail->status || reach.before < 0) return;
  double status = trail->values[reach.before];
  for (int i = reach.before; i <= reach.after; i++) {
    if (!isnan(trail->values[i]) && trail->values[i] != status) return;
  }
  if (!irg_status_is_failure((irg_status)status)) return;
  irg_console_format(console, IRG_YELLOW, 0, "%s: its status is %s in every build that ran",
                     trail->case_name, status_name(status));
}

static void print_doubts(const irg_console *console, const irg_bisect_report *report) {
  const irg_build_row *builds = report->builds;
  if (report->suspects.count)
    irg_console_line(console, IRG_YELLOW, 0, "Suspects, neither confirmed nor ruled out");
  for (int i = 0; i < report->suspects.count; i++)
    print_step(console, builds, &report->suspects.items[i], false);
  for (int i = 0; i < builds->count; i++) {
    irg_view reason = irg_view_of(builds->items[i].why_skipped ? builds->items[i].why_skipped : "");
    if (!reason.length) continue;
    irg_view line = irg_view_split(&reason, '\n');
    line.length -= irg_view_ends_with(line, ":");
    irg_console_format(console, IRG_YELLOW, 0, "Skipped %s: %.*s", irg_build_phrase(builds, i).text,
                       IRG_VIEW_ARGS(line));
  }
  for (int i = 0; i < report->evidence->trails.count; i++) {
    const irg_trail *trail = report->evidence->trails.items[i];
    print_lasting_failure(console, report, trail);
    if (!is_partly_measured(report, trail)) continue;
    irg_build_pair reach = reach_of(report, trail);
    irg_phrase title = irg_measure_title(trail->measure, NULL);
    if (reach.before == reach.after) {
      irg_console_format(console, IRG_YELLOW, 0, "%s: fewer than two builds gave its %s",
                         trail->case_name, title.text);
    } else {
      irg_console_format(console, IRG_YELLOW, 0, "%s: its %s is known only from %s to %s",
                         trail->case_name, title.text, irg_build_phrase(builds, reach.before).text,
                         irg_build_phrase(builds, reach.after).text);
    }
  }
  if (are_all_alike(report)) {
    irg_console_line(console, IRG_YELLOW, 0,
                     "The files that --backend names are the same in every build. Does the command "
                     "build the commit's own sources, into its own checkout?");
  }
}

void irg_report_bisect(const irg_console *console, const irg_bisect_report *report) {
  print_steps(console, report);
  print_doubts(console, report);
  irg_console_line(console, IRG_BOLD, 0, headline_of(report).text);
}

// ---- JSON

static json_t *trail_json(const irg_trail *trail) {
  return json_pack("{so ss so*}", "case", irg_json_text(trail->case_name), "kind",
                   irg_measure_name(trail->measure), "metric",
                   trail->metric ? irg_json_text(trail->metric) : NULL);
}

static json_t *step_json(const irg_build_row *builds, const irg_bisect_step *step) {
  const irg_opinion *opinion = &step->opinion;
  const irg_build *row = builds->items;
  json_t *between = json_array();
  for (int i = opinion->builds.before + 1; i < opinion->builds.after; i++)
    json_array_append_new(between, irg_json_text(row[i].name));
  json_t *object = trail_json(step->trail);
  json_object_update_new(
      object, json_pack("{so so so so sb so si}", "direction", irg_json_text(direction_of(step)),
                        "before", irg_json_text(row[opinion->builds.before].name), "after",
                        irg_json_text(row[opinion->builds.after].name), "between", between,
                        "gradual", step->is_gradual, "summary",
                        irg_json_text(step_phrase(step).text), "takes", opinion->takes));
  if (!direction_of(step)) return object;
  json_object_update_new(
      object, step->trail->measure == IRG_MEASURE_STATUS
                  ? json_pack("{ss ss so}", "from", status_name(opinion->from), "to",
                              status_name(opinion->to), "message", irg_json_text(opinion->message))
                  : json_pack("{so so so}", "from", irg_json_number(opinion->from), "to",
                              irg_json_number(opinion->to), "ratio",
                              irg_json_number(opinion->to / opinion->from)));
  return object;
}

json_t *irg_bisect_json(const irg_bisect_report *report) {
  const irg_build_row *builds = report->builds;
  json_t *steps = json_array();
  json_t *suspects = json_array();
  json_t *skipped = json_array();
  json_t *unmeasured = json_array();
  for (int i = 0; i < report->steps.count; i++) {
    json_t *step = step_json(builds, &report->steps.items[i]);
    json_object_set_new(step, "localize", irg_json_text(report->commands.items[i]));
    json_array_append_new(steps, step);
  }
  for (int i = 0; i < report->suspects.count; i++)
    json_array_append_new(suspects, step_json(builds, &report->suspects.items[i]));
  for (const irg_build *each = builds->items; each < builds->items + builds->count; each++) {
    if (!each->why_skipped) continue;
    json_array_append_new(skipped, json_pack("{so so}", "build", irg_json_text(each->name),
                                             "reason", irg_json_text(each->why_skipped)));
  }
  for (int i = 0; i < report->evidence->trails.count; i++) {
    const irg_trail *trail = report->evidence->trails.items[i];
    if (!is_partly_measured(report, trail)) continue;
    irg_build_pair reach = reach_of(report, trail);
    json_t *entry = trail_json(trail);
    json_object_set_new(entry, "first",
                        irg_json_text(reach.before < 0 ? NULL : builds->items[reach.before].name));
    json_object_set_new(entry, "last",
                        irg_json_text(reach.after < 0 ? NULL : builds->items[reach.after].name));
    json_array_append_new(unmeasured, entry);
  }
  return json_pack(
      "{si so si si si so so so so sb}", "format", FORMAT, "summary",
      irg_json_text(headline_of(report).text), "builds", builds->count, "runs", count_run(report),
      "comparisons", (int)json_array_size(report->evidence->records), "steps", steps, "suspects",
      suspects, "skipped", skipped, "unmeasured", unmeasured, "identical", are_all_alike(report));
}
