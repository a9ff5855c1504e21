// What every report of the gate says, in words.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "reports/gate/gate.h"

static irg_phrase status_change_phrase(const irg_change *change) {
  if (change->measure == IRG_MEASURE_MISSING)
    return irg_phrase_of("%s became missing", irg_status_name(change->status_before));
  return irg_status_change_phrase(change->status_before, change->status_after,
                                  change->state != IRG_CHANGE_IMPROVEMENT);
}

irg_phrase irg_change_phrase(const irg_change *change) {
  if (change->measure <= IRG_MEASURE_MISSING) return status_change_phrase(change);
  irg_phrase step =
      irg_movement_phrase(change->measure, change->metric, change->before, change->after);
  if (change->now == change->after) return step;
  irg_phrase now = irg_is_against_control(change->measure, change->metric)
                       ? irg_phrase_of("%.3f", change->now)
                       : irg_measure_phrase(change->measure, change->now);
  return irg_phrase_of("%s (now %s)", step.text, now.text);
}

irg_phrase irg_run_phrase(int64_t id, const char *commit) {
  if (!commit) return irg_phrase_of("run %" PRId64, id);
  return irg_phrase_of("run %" PRId64 " (%.64s)", id, irg_commit_phrase(commit).text);
}

static irg_phrase run_at(const irg_past *past, int run) {
  return irg_run_phrase(past->runs.items[run].id, past->runs.items[run].commit);
}

const irg_backend_record *irg_backend_in_run(const irg_past *past, const irg_series *series,
                                             int run) {
  int point = irg_series_point_by(series, run);
  if (point < 0 || series->points.items[point].run != run) return NULL;
  return irg_shard_backend(&past->shards.items[series->points.items[point].shard], series->backend);
}

static void add_difference(irg_text *text, const char *label, const char *what, const char *before,
                           const char *after) {
  if (strcmp(before, after) != 0)
    irg_text_format(text, "\n%s's %s went from '%s' to '%s'", label, what, before, after);
}

irg_phrase irg_between_phrase(const irg_past *past, int before, int after) {
  return irg_phrase_of("between %s and %s", run_at(past, before).text, run_at(past, after).text);
}

irg_phrase irg_group_phrase(const irg_past *past, const irg_change_group *group) {
  int count = group->changes.count;
  int fresh = 0;
  for (int i = 0; i < count; i++) fresh += irg_change_is_new(past, group->changes.items[i]);
  irg_phrase novelty = fresh ? irg_phrase_of(fresh == count ? "New" : "Partly new")
                       : irg_past_is_baseline(past, past->runs.count - 1)
                           ? irg_phrase_of("Standing")
                           : irg_phrase_of("Already on '%.40s'", past->baseline);
  return irg_phrase_of("%s: %s %s", novelty.text, irg_count_phrase(count, "regression").text,
                       irg_between_phrase(past, group->last_before, group->first_after).text);
}

// Each line has a line feed before it.
static void add_differences(irg_text *text, const irg_past *past, const irg_series *series,
                            int first_run, int last_run) {
  const irg_backend_record *before = irg_backend_in_run(past, series, first_run);
  const irg_backend_record *after = irg_backend_in_run(past, series, last_run);
  if (!before || !after) return;
  add_difference(text, series->backend, "version", before->version, after->version);
  add_difference(text, series->backend, "options", before->options, after->options);
}

irg_strings irg_group_notes(const irg_past *past, const irg_change_group *group) {
  irg_strings notes = {0};
  irg_map seen = {0};
  for (int i = 0; i < group->changes.count; i++) {
    const irg_series *series = group->changes.items[i]->series;
    if (irg_map_get(&seen, irg_view_of(series->backend)) != IRG_ABSENT) continue;
    irg_text text = {0};
    add_differences(&text, past, series, group->last_before, group->first_after);
    if (!text.data) continue;
    irg_map_put(&seen, irg_view_of(series->backend), i);
    IRG_PUSH(notes, irg_duplicate(text.data + 1));
    free(text.data);
  }
  irg_map_free(&seen);
  return notes;
}

char *irg_change_place(const irg_past *past, const irg_change *change) {
  irg_text text = {0};
  irg_text_append(&text, irg_between_phrase(past, change->last_before, change->first_after).text);
  if (change->earliest != change->last_before || change->latest != change->first_after) {
    irg_text_format(&text, "\ngiven the noise, anywhere %s",
                    irg_between_phrase(past, change->earliest, change->latest).text);
  }
  add_differences(&text, past, change->series, change->earliest, change->latest);
  return irg_text_take(&text);
}

char *irg_series_title(const irg_past *past, const irg_series *series) {
  const irg_past_run *run = &past->runs.items[past->runs.count - 1];
  for (int i = run->first_shard; i < run->end_shard; i++) {
    if (strcmp(past->shards.items[i].machine, series->machine) == 0) continue;
    return irg_format("%s on %s (%s)", series->case_name, series->backend, series->machine);
  }
  return irg_format("%s on %s", series->case_name, series->backend);
}

// ", 3 WHAT", or nothing for none.
static irg_phrase clause(int count, const char *what) {
  return count ? irg_phrase_of(", %d %s", count, what) : (irg_phrase){""};
}

static irg_phrase doubts_phrase(const irg_gate *gate) {
  return irg_phrase_of("%s%s%s%s%s", irg_count_clause(gate->warnings.count, "warning").text,
                       irg_count_clause(gate->suspects.count, "suspect").text,
                       clause(gate->blind.count, "blind").text,
                       clause(gate->same_code.count, "slower with the same code").text,
                       clause(gate->muted.count, "turned off").text);
}

static irg_phrase regressions_headline(const irg_gate *gate, const char *where) {
  const irg_past *past = gate->past;
  int old = 0;
  for (int i = 0; i < gate->regressions.count; i++)
    old += !irg_change_is_new(past, &gate->regressions.items[i]);
  irg_phrase older = irg_past_is_baseline(past, past->runs.count - 1)
                         ? irg_phrase_of("standing")
                         : irg_phrase_of("already on '%.40s'", past->baseline);
  return irg_phrase_of(
      "FAILED: %s in %s; %d new%s%s", irg_count_phrase(gate->regressions.count, "regression").text,
      where, gate->regressions.count - old, clause(old, older.text).text, doubts_phrase(gate).text);
}

static irg_phrase staleness_headline(const irg_gate *gate, const char *run) {
  if (gate->staleness == IRG_RUN_OF_OTHER_COMMIT) {
    return irg_phrase_of("FAILED: %s is not of commit %.64s", run,
                         irg_commit_phrase(gate->options.commit).text);
  }
  const irg_past *past = gate->past;
  bool is_baseline = gate->staleness == IRG_BASELINE_TOO_OLD;
  return irg_phrase_of(
      "FAILED: %s is %.1f hours old, and may be at most %g",
      is_baseline ? irg_phrase_of("the last run of '%.40s'", past->baseline).text : run,
      past->runs.items[past->runs.count - 1 - is_baseline].age_hours, gate->options.max_age_hours);
}

irg_phrase irg_gate_headline(const irg_gate *gate) {
  irg_phrase run = run_at(gate->past, gate->past->runs.count - 1);
  int last = gate->past->runs.count - 1;
  irg_phrase branch = irg_past_is_baseline(gate->past, last)
                          ? (irg_phrase){""}
                          : irg_phrase_of(" of '%.40s'", gate->past->runs.items[last].branch);
  irg_phrase where = irg_phrase_of("%s%s%s", run.text, branch.text,
                                   gate->was_machine_slow ? ", on a slow machine" : "");
  if (gate->staleness) return staleness_headline(gate, run.text);
  if (gate->missing_shards.count) {
    irg_phrase regressions = irg_count_phrase(gate->regressions.count, "regression");
    return irg_phrase_of("FAILED: %s is incomplete%s%s", run.text,
                         gate->regressions.count ? ", and has " : "",
                         gate->regressions.count ? regressions.text : "");
  }
  if (gate->regressions.count) return regressions_headline(gate, where.text);
  if (gate->series_count == 0) return irg_phrase_of("FAILED: %s has no results", run.text);
  if (!irg_gate_passes(gate)) {
    return irg_phrase_of("FAILED: too little history for %d of %d series in %s",
                         gate->lacking_history, gate->series_count, run.text);
  }
  if (!irg_gate_has_history(gate)) {
    irg_phrase failing =
        gate->failing.count ? irg_phrase_of("; %d failing", gate->failing.count) : (irg_phrase){""};
    return irg_phrase_of("NOT JUDGED: no history for the %d series of %s%s", gate->series_count,
                         run.text, failing.text);
  }
  return irg_phrase_of("OK: no regression in %s; %d series%s%s%s", where.text, gate->series_count,
                       doubts_phrase(gate).text, clause(gate->failing.count, "still failing").text,
                       clause(gate->unjudged.count, "not fully judged").text);
}

irg_style irg_gate_style(const irg_gate *gate) {
  if (!irg_gate_passes(gate)) return IRG_RED;
  return irg_gate_has_history(gate) && !doubts_phrase(gate).text[0] ? IRG_GREEN : IRG_YELLOW;
}
