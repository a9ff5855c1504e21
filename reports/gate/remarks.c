// What the gate says of a run besides its regressions.
#include <math.h>

#include "reports/gate/gate.h"

// Takes the text.
static irg_remark *remark(irg_remarks *remarks, irg_style style, char *text) {
  IRG_PUSH(*remarks, (irg_remark){.style = style});
  irg_remark *added = &remarks->items[remarks->count - 1];
  added->text = text;
  return added;
}

static void add_series(irg_remark *remark, const irg_past *past, const irg_series *series,
                       const char *more) {
  char *title = irg_series_title(past, series);
  IRG_PUSH(remark->details, irg_format("%s%s%s", title, more ? ": " : "", more ? more : ""));
  free(title);
}

static void remark_on_list(irg_remarks *remarks, const irg_gate *gate, const irg_series_list *list,
                           const char *text) {
  if (list->count == 0) return;
  irg_remark *added = remark(remarks, IRG_YELLOW, irg_format("%d series %s", list->count, text));
  for (int i = 0; i < list->count; i++) add_series(added, gate->past, list->items[i], NULL);
}

static void remark_on_shards(irg_remarks *remarks, const irg_gate *gate) {
  if (gate->missing_shards.count == 0) return;
  int count = gate->past->runs.items[gate->past->runs.count - 1].shard_count;
  if (count == 1) {
    remark(remarks, IRG_RED,
           irg_duplicate("The run is unfinished: it was killed, or is still going."));
    return;
  }
  irg_remark *added =
      remark(remarks, IRG_RED,
             irg_format("The run lacks %d of its %d shards.", gate->missing_shards.count, count));
  for (int i = 0; i < gate->missing_shards.count; i++) {
    const irg_missing_shard *shard = &gate->missing_shards.items[i];
    IRG_PUSH(added->details, irg_format("shard %d/%d is %s", shard->number, count,
                                        shard->unfinished ? "unfinished" : "missing"));
  }
}

static void remark_on_elsewhere(irg_remarks *remarks, const irg_gate *gate) {
  if (gate->elsewhere.count == 0) return;
  irg_remark *added = remark(
      remarks, IRG_YELLOW,
      irg_format(
          "%s standing in what this run left out. 'irgate gate --run ID' judges another run.",
          irg_count_phrase(gate->elsewhere.count, "regression").text));
  for (int i = 0; i < gate->elsewhere.count; i++) {
    const irg_change *change = &gate->elsewhere.items[i];
    const irg_past_run *run = &gate->past->runs.items[change->detected];
    char *more = irg_format("%s, seen in %s", irg_change_phrase(change).text,
                            irg_run_phrase(run->id, run->commit).text);
    add_series(added, gate->past, change->series, more);
    free(more);
  }
}

static void remark_on_changes(irg_remarks *remarks, const irg_gate *gate,
                              const irg_changes *changes, const char *noun, const char *text) {
  if (changes->count == 0) return;
  irg_remark *added = remark(remarks, IRG_YELLOW,
                             irg_format("%s%s", irg_count_phrase(changes->count, noun).text, text));
  for (int i = 0; i < changes->count; i++) {
    const irg_change *change = &changes->items[i];
    add_series(added, gate->past, change->series, irg_change_phrase(change).text);
  }
}

irg_phrase irg_measures_phrase(unsigned measures) {
  irg_phrase titles = {""};
  for (irg_measure measure = 0; measure < IRG_MEASURE_COUNT; measure++) {
    if (!(measures >> measure & 1)) continue;
    titles = irg_phrase_of("%s%s%s", titles.text, titles.text[0] ? ", " : "",
                           irg_measures[measure].title);
  }
  return titles;
}

static void remark_on_blindness(irg_remarks *remarks, const irg_gate *gate) {
  if (gate->blind.count == 0) return;
  irg_remark *added = remark(remarks, IRG_YELLOW,
                             irg_format("%d series blind, by noise or for lack of a measurement: a "
                                        "doubling would not have failed this run.",
                                        gate->blind.count));
  for (int i = 0; i < gate->blind.count; i++) {
    const irg_blind *each = &gate->blind.items[i];
    add_series(added, gate->past, each->series, irg_measures_phrase(each->measures).text);
  }
}

static void remark_on_machines(irg_remarks *remarks, const irg_gate *gate) {
  const irg_past *past = gate->past;
  for (int i = 0; i < gate->machine_shifts.count; i++) {
    const irg_machine_shift *shift = &gate->machine_shifts.items[i];
    const irg_past_shard *shard = &past->shards.items[shift->shard];
    if (shard->run != past->runs.count - 1) continue;
    bool is_slow = shift->ratio > 1;
    bool is_sharded = past->runs.items[shard->run].shard_count > 1;
    remark(
        remarks, IRG_YELLOW,
        irg_format("%s machine%s: the calibration probe took %.0f%% %s time than usual on %s. %s",
                   is_slow ? "Slow" : "Fast",
                   is_sharded ? irg_phrase_of(" in shard %d", shard->number).text : "",
                   100 * fabs(shift->ratio - 1), is_slow ? "more" : "less", shard->machine,
                   shift->lasting
                       ? "It has stayed so, and its times start again from the last few runs."
                   : is_slow ? "Times were held to wider limits, and stay out of the baseline."
                             : "Its times stay out of the baseline."));
  }
  remark_on_list(remarks, gate, &gate->excused,
                 "slowed down by no more than the machine explains.");
}

static void remark_on_history(irg_remarks *remarks, const irg_gate *gate) {
  const irg_past *past = gate->past;
  if (gate->unjudged.count == 0) return;
  irg_style style = gate->lacking_history ? IRG_RED : IRG_YELLOW;
  if (past->runs.count == 1 && !irg_past_is_baseline(past, 0)) {
    remark(remarks, style,
           irg_format("Nothing was judged: this run is of the branch '%s', and the baseline, '%s', "
                      "has no earlier run. To judge it by its own branch, give --baseline %s.",
                      past->runs.items[0].branch, past->baseline, past->runs.items[0].branch));
    return;
  }
  irg_remark *added =
      remark(remarks, style,
             irg_format("%d series unjudged in whole or in part: a status needs 1 "
                        "earlier run on '%s', and a measure such as latency needs %d.",
                        gate->unjudged.count, past->baseline, IRG_LEAST_HISTORY));
  for (int i = 0; i < gate->unjudged.count; i++) {
    const irg_unjudged *each = &gate->unjudged.items[i];
    irg_phrase runs = irg_count_phrase(each->history, "earlier run");
    add_series(added, past, each->series, irg_phrase_of("measured in %s", runs.text).text);
  }
}

static void remark_on_failing(irg_remarks *remarks, const irg_gate *gate) {
  irg_series_list newcomers = {0}, old = {0};
  for (int i = 0; i < gate->failing.count; i++) {
    const irg_series *series = gate->failing.items[i];
    irg_series_list *list = series->points.count == 1 ? &newcomers : &old;
    IRG_PUSH(*list, series);
  }
  remark_on_list(remarks, gate, &newcomers,
                 "failed, with no earlier run to show whether that is a regression.");
  remark_on_list(remarks, gate, &old,
                 "failed, which is old or accepted and so no regression. 'irgate run --expect "
                 "FILE' excuses known failures.");
  free(newcomers.items);
  free(old.items);
}

static void remark_on_ended(irg_remarks *remarks, const irg_gate *gate, irg_change_state state,
                            irg_style style, const char *noun, const char *text) {
  irg_remark *added = NULL;
  for (int i = 0; i < gate->changes.count; i++) {
    const irg_change *change = &gate->changes.items[i];
    if (change->state != state || change->ended != gate->past->runs.count - 1) continue;
    if (!added) added = remark(remarks, style, NULL);
    char *more = irg_format("%s%s%s", irg_change_phrase(change).text, change->reason ? "; " : "",
                            change->reason ? change->reason : "");
    add_series(added, gate->past, change->series, more);
    free(more);
  }
  if (added)
    added->text = irg_format("%s%s", irg_count_phrase(added->details.count, noun).text, text);
}

irg_remarks irg_gate_remarks(const irg_gate *gate) {
  irg_remarks remarks = {0};
  remark_on_shards(&remarks, gate);
  remark_on_changes(&remarks, gate, &gate->warnings, "regression",
                    " that the configuration only warns of.");
  remark_on_changes(&remarks, gate, &gate->suspects, "suspect",
                    ", neither confirmed nor ruled out.");
  remark_on_blindness(&remarks, gate);
  remark_on_elsewhere(&remarks, gate);
  remark_on_machines(&remarks, gate);
  remark_on_list(&remarks, gate, &gate->same_code,
                 "slower, but with the same code and runtime as before: no regression.");
  remark_on_list(&remarks, gate, &gate->rebased,
                 "rebased: the program or its data changed, so the measures start again.");
  remark_on_ended(&remarks, gate, IRG_CHANGE_REBASED, IRG_YELLOW, "regression",
                  " dropped by that, unmended.");
  remark_on_list(&remarks, gate, &gate->new_bounds,
                 "not yet judged for accuracy: irgate's bounds or the declared numerics changed.");
  remark_on_ended(&remarks, gate, IRG_CHANGE_LAPSED, IRG_YELLOW, "regression",
                  " lapsed with the old bounds or the old control, unmended.");
  remark_on_history(&remarks, gate);
  remark_on_failing(&remarks, gate);
  remark_on_list(&remarks, gate, &gate->muted,
                 "got a worse status, which the configuration turns off.");
  remark_on_list(&remarks, gate, &gate->fixed,
                 "fixed, but still listed as failing: update the expectations.");
  remark_on_ended(&remarks, gate, IRG_CHANGE_ACCEPTED, IRG_PLAIN, "regression", " accepted.");
  remark_on_ended(&remarks, gate, IRG_CHANGE_WITHDRAWN, IRG_PLAIN, "regression",
                  " withdrawn: later runs did not bear it out.");
  remark_on_ended(&remarks, gate, IRG_CHANGE_MENDED, IRG_GREEN, "regression", " mended.");
  remark_on_ended(&remarks, gate, IRG_CHANGE_IMPROVEMENT, IRG_GREEN, "improvement",
                  ", which later runs are held to.");
  return remarks;
}

void irg_remarks_free(irg_remarks *remarks) {
  for (int i = 0; i < remarks->count; i++) {
    irg_remark *each = &remarks->items[i];
    irg_strings_free(&each->details);
    free(each->text);
  }
  free(remarks->items);
  *remarks = (irg_remarks){0};
}
