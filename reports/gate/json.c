// The document of `gate --json`.
#include <math.h>

#include "reports/gate/gate.h"

enum { FORMAT = 1 };

static void set_text(json_t *object, const char *key, const char *text) {
  json_object_set_new(object, key, irg_json_text(text));
}

static json_t *series_json(const irg_series *series) {
  return json_pack("{so so so}", "case", irg_json_text(series->case_name), "backend",
                   irg_json_text(series->backend), "machine", irg_json_text(series->machine));
}

static json_t *list_json(const irg_series_list *list) {
  json_t *array = json_array();
  for (int i = 0; i < list->count; i++) json_array_append_new(array, series_json(list->items[i]));
  return array;
}

static json_t *run_json(const irg_past *past, int index) {
  const irg_past_run *run = &past->runs.items[index];
  return json_pack("{sI so so}", "run", (json_int_t)run->id, "time", irg_json_text(run->time),
                   "commit", irg_json_text(run->commit));
}

static json_t *side_json(const irg_past *past, const irg_series *series, int run) {
  json_t *object = run_json(past, run);
  const irg_backend_record *backend = irg_backend_in_run(past, series, run);
  set_text(object, "version", backend ? backend->version : NULL);
  return object;
}

static json_t *change_json(const irg_past *past, const irg_change *change) {
  const irg_series *series = change->series;
  json_t *object = series_json(series);
  set_text(object, "kind", irg_measure_name(change->measure));
  if (irg_is_against_control(change->measure, change->metric)) {
    json_object_set_new(object, "against_control", json_true());
  } else if (change->metric) {
    set_text(object, "metric", change->metric);
  }
  set_text(object, "state", irg_change_state_name(change->state));
  set_text(object, "summary", irg_change_phrase(change).text);
  if (change->measure <= IRG_MEASURE_MISSING) {
    set_text(object, "before", irg_status_name(change->status_before));
    set_text(object, "after",
             change->measure == IRG_MEASURE_STATUS ? irg_status_name(change->status_after) : NULL);
  } else {
    json_object_set_new(object, "before", irg_json_number(change->before));
    json_object_set_new(object, "after", irg_json_number(change->after));
    json_object_set_new(object, "now", irg_json_number(change->now));
    json_object_set_new(object, "ratio",
                        irg_json_number(change->before > 0 ? change->after / change->before : NAN));
  }
  json_object_set_new(object, "last_before", side_json(past, series, change->last_before));
  json_object_set_new(object, "first_after", side_json(past, series, change->first_after));
  json_object_set_new(object, "range",
                      json_pack("[oo]", side_json(past, series, change->earliest),
                                side_json(past, series, change->latest)));
  json_object_set_new(object, "detected", json_integer(past->runs.items[change->detected].id));
  if (change->ended >= 0)
    json_object_set_new(object, "ended", json_integer(past->runs.items[change->ended].id));
  if (change->ended < 0) {
    json_object_set_new(object, "new", json_boolean(irg_change_is_new(past, change)));
    char *bisect = irg_bisect_suggestion(past, change);
    set_text(object, "bisect", bisect);
    free(bisect);
  }
  if (change->reason) set_text(object, "reason", change->reason);
  if (change->measure == IRG_MEASURE_STATUS && change->ended < 0) {
    set_text(object, "message", series->message);
    set_text(object, "reproduce", series->reproduce);
  }
  return object;
}

static json_t *series_with_kinds(const irg_series *series, unsigned measures) {
  json_t *kinds = json_array();
  for (irg_measure measure = 0; measure < IRG_MEASURE_COUNT; measure++) {
    if (measures >> measure & 1)
      json_array_append_new(kinds, json_string(irg_measure_name(measure)));
  }
  json_t *object = series_json(series);
  json_object_set_new(object, "kinds", kinds);
  return object;
}

static json_t *unjudged_json(const irg_unjudged *unjudged) {
  json_t *object = series_with_kinds(unjudged->series, unjudged->measures);
  json_object_set_new(object, "history", json_integer(unjudged->history));
  return object;
}

static json_t *add_array(json_t *document, const char *key) {
  json_t *array = json_array();
  json_object_set_new(document, key, array);
  return array;
}

static void add_list(json_t *document, const char *key, const irg_past *past,
                     const irg_changes *changes) {
  json_t *list = add_array(document, key);
  for (int i = 0; i < changes->count; i++)
    json_array_append_new(list, change_json(past, &changes->items[i]));
}

static json_t *group_json(const irg_gate *gate, const irg_change_group *group) {
  json_t *members = json_array();
  for (int i = 0; i < group->changes.count; i++)
    json_array_append_new(members, json_integer(group->changes.items[i] - gate->regressions.items));
  return json_pack("{so so so}", "last_before", run_json(gate->past, group->last_before),
                   "first_after", run_json(gate->past, group->first_after), "regressions", members);
}

static void add_changes(json_t *document, const irg_gate *gate) {
  const irg_past *past = gate->past;
  add_list(document, "regressions", past, &gate->regressions);
  json_t *groups = add_array(document, "groups");
  for (int i = 0; i < gate->groups.count; i++)
    json_array_append_new(groups, group_json(gate, &gate->groups.items[i]));
  add_list(document, "warnings", past, &gate->warnings);
  add_list(document, "suspects", past, &gate->suspects);
  add_list(document, "elsewhere", past, &gate->elsewhere);
  json_t *improvements = add_array(document, "improvements");
  json_t *cleared = add_array(document, "cleared");
  for (int i = 0; i < gate->changes.count; i++) {
    const irg_change *change = &gate->changes.items[i];
    if (change->ended != past->runs.count - 1) continue;
    json_array_append_new(change->state == IRG_CHANGE_IMPROVEMENT ? improvements : cleared,
                          change_json(past, change));
  }
}

static void add_shards(json_t *document, const irg_gate *gate) {
  json_t *missing = add_array(document, "missing_shards");
  for (int i = 0; i < gate->missing_shards.count; i++) {
    const irg_missing_shard *shard = &gate->missing_shards.items[i];
    json_array_append_new(missing, json_pack("{si ss}", "shard", shard->number, "state",
                                             shard->unfinished ? "unfinished" : "missing"));
  }
  json_t *shifts = add_array(document, "machine_shifts");
  for (int i = 0; i < gate->machine_shifts.count; i++) {
    const irg_machine_shift *shift = &gate->machine_shifts.items[i];
    const irg_past_shard *shard = &gate->past->shards.items[shift->shard];
    if (shard->run != gate->past->runs.count - 1) continue;
    json_array_append_new(shifts, json_pack("{si so sf sb}", "shard", shard->number, "machine",
                                            irg_json_text(shard->machine), "ratio", shift->ratio,
                                            "lasting", shift->lasting));
  }
}

json_t *irg_gate_json(const irg_gate *gate) {
  const irg_past *past = gate->past;
  json_t *document = json_pack("{si}", "format", FORMAT);
  json_object_update_new(document, run_json(past, past->runs.count - 1));
  set_text(document, "branch", past->runs.items[past->runs.count - 1].branch);
  set_text(document, "baseline", past->baseline);
  set_text(document, "summary", irg_gate_headline(gate).text);
  json_object_update_new(
      document, json_pack("{sb sb si si sf}", "passed", irg_gate_passes(gate), "slow_machine",
                          gate->was_machine_slow, "series", gate->series_count, "baseline_runs",
                          past->runs.count - 1, "least_effect", gate->options.policy.least_effect));
  add_changes(document, gate);
  add_shards(document, gate);
  json_object_set_new(document, "new_bounds", list_json(&gate->new_bounds));
  json_object_set_new(document, "rebased", list_json(&gate->rebased));
  json_t *unjudged = add_array(document, "unjudged");
  for (int i = 0; i < gate->unjudged.count; i++)
    json_array_append_new(unjudged, unjudged_json(&gate->unjudged.items[i]));
  json_t *blind = add_array(document, "blind");
  for (const irg_blind *each = gate->blind.items; each < gate->blind.items + gate->blind.count;
       each++)
    json_array_append_new(blind, series_with_kinds(each->series, each->measures));
  static const char *const stalenesses[] = {NULL, "commit", "age", "baseline_age"};
  set_text(document, "stale", stalenesses[gate->staleness]);
  json_object_set_new(document, "same_code", list_json(&gate->same_code));
  json_object_set_new(document, "fixed", list_json(&gate->fixed));
  json_object_set_new(document, "excused", list_json(&gate->excused));
  json_object_set_new(document, "failing", list_json(&gate->failing));
  return document;
}

void irg_gate_json_add_replay(json_t *document, const irg_gate *gate) {
  irg_replayed_run *replayed = irg_gate_replay(gate);
  json_t *runs = add_array(document, "replay");
  for (int i = 0; i < gate->past->runs.count; i++) {
    json_t *run = run_json(gate->past, i);
    json_object_update_new(
        run, json_pack("{sb si si si si}", "passed", replayed[i].passes, "regressions",
                       replayed[i].regressions, "raised", replayed[i].raised, "mended",
                       replayed[i].mended, "accepted", replayed[i].accepted));
    json_array_append_new(runs, run);
  }
  free(replayed);
  add_list(document, "changes", gate->past, &gate->changes);
}
