#include <math.h>

#include "base/text.h"
#include "reports/dashboard/data.h"
#include "reports/gate/gate.h"
#include "result/breakdown.h"

enum { MOST_EARLIER_FAILURES = 5 };
#define STEPS_PER_E 1e4

int irg_point_state(const irg_past *past, const irg_series *series, const irg_point *point) {
  if (point->status != IRG_STATUS_PASS) return point->status;
  if (!point->program) return IRG_STATE_IMPORTED;
  const irg_backend_record *backend =
      irg_shard_backend(&past->shards.items[point->shard], series->backend);
  return backend && backend->emulated ? IRG_STATE_EMULATED : IRG_STATUS_PASS;
}

static json_t *take_json(irg_text *text) {
  char *whole = irg_text_take(text);
  json_t *string = json_string_nocheck(whole);
  free(whole);
  return string;
}

json_t *irg_states_json(const irg_past *past, const irg_series *series, int first,
                        bool marks_gaps) {
  irg_text letters = {0};
  for (int i = first; i < series->points.count; i++) {
    const irg_point *point = &series->points.items[i];
    int gap = marks_gaps && i > first ? point->run - point[-1].run - 1 : 0;
    for (; gap > 0; gap--) irg_text_append(&letters, ".");
    *irg_text_extend(&letters, 1) =
        (char)((point->expected ? 'a' : 'A') + irg_point_state(past, series, point));
  }
  return take_json(&letters);
}

// There are millions of these, and printf would take most of the command's time.
static void append_integer(irg_text *text, long value) {
  char digits[24];
  char *start = digits + sizeof digits;
  long rest = labs(value);
  do {
    *--start = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest);
  if (value < 0) *--start = '-';
  irg_text_append_view(text, irg_view_between(start, digits + sizeof digits));
}

json_t *irg_packed_json(const double *values, int count) {
  irg_text text = {0};
  long level = 0;
  for (int i = 0; i < count; i++) {
    if (i) irg_text_append(&text, ",");
    if (values[i] == 0) {
      irg_text_append(&text, "=0");
    } else if (isinf(values[i])) {
      irg_text_append(&text, values[i] > 0 ? "=Infinity" : "=-Infinity");
    } else if (values[i] < 0) {
      irg_text_format(&text, "=%.5g", values[i]);
    } else if (values[i] > 0) {
      long next = lround(log(values[i]) * STEPS_PER_E);
      append_integer(&text, next - level);
      level = next;
    }
  }
  return take_json(&text);
}

static bool is_near(float a, float b, float tolerance) {
  return a == b || fabsf(a - b) <= tolerance || (isnan(a) && isnan(b));
}

// An envelope is repeated while it moves too little to see, but never across a value.
static bool can_stand_for(irg_envelope kept, irg_envelope envelope, double value) {
  float tolerance = (envelope.high - envelope.low) / 25;
  return is_near(kept.usual, envelope.usual, tolerance) &&
         is_near(kept.low, envelope.low, tolerance) &&
         is_near(kept.high, envelope.high, tolerance) &&
         (value > kept.high) == (value > envelope.high);
}

static json_t *envelopes_json(const irg_envelope *envelopes, const double *values, int count) {
  double *usual = IRG_NEW(double, count);
  double *low = IRG_NEW(double, count);
  double *high = IRG_NEW(double, count);
  json_t *starts = json_array();
  irg_envelope kept = {NAN, NAN, NAN};
  int kept_count = 0;
  for (int i = 0; envelopes && i < count; i++) {
    if (i + 1 < count && can_stand_for(kept, envelopes[i], values[i])) continue;
    kept = envelopes[i];
    json_array_append_new(starts, json_integer(i));
    usual[kept_count] = kept.usual;
    low[kept_count] = kept.low;
    high[kept_count++] = kept.high;
  }
  json_t *object =
      json_pack("{so so so so}", "starts", starts, "usual", irg_packed_json(usual, kept_count),
                "low", irg_packed_json(low, kept_count), "high", irg_packed_json(high, kept_count));
  free(usual);
  free(low);
  free(high);
  return object;
}

static json_t *tracks_json(const irg_series *series, irg_envelope *const *envelopes) {
  json_t *tracks = json_array();
  for (int i = 0; i < series->tracks.count; i++) {
    const irg_track *track = &series->tracks.items[i];
    json_array_append_new(
        tracks, json_pack("{ss so so so}", "kind", irg_measure_name(track->measure), "metric",
                          irg_json_text(track->metric), "values",
                          irg_packed_json(track->values, series->points.count), "envelopes",
                          envelopes_json(envelopes ? envelopes[i] : NULL, track->values,
                                         series->points.count)));
  }
  return tracks;
}

json_t *irg_change_json(const irg_past *past, const irg_change *change) {
  return json_pack(
      "{si ss so ss so so si si si si si si ss ss so so sb sb}", "series",
      (int)(change->series - past->series.items), "kind", irg_measure_name(change->measure),
      "metric", irg_json_text(change->metric), "state", irg_change_state_name(change->state),
      "phrase", irg_json_text(irg_change_phrase(change).text), "reason",
      irg_json_text(change->reason), "lastBefore", change->last_before, "firstAfter",
      change->first_after, "earliest", change->earliest, "latest", change->latest, "detected",
      change->detected, "ended", change->ended, "statusBefore",
      irg_status_name(change->status_before), "statusAfter", irg_status_name(change->status_after),
      "before", irg_json_number(change->before), "after", irg_json_number(change->after), "isNew",
      change->ended < 0 && irg_change_is_new(past, change), "onlyWarns", change->only_warns);
}

// The gate's changes are sorted by series.
static int first_change_of(const irg_gate *gate, const irg_series *series) {
  int low = 0;
  for (int high = gate->changes.count; low < high;) {
    int middle = low + (high - low) / 2;
    if (gate->changes.items[middle].series < series) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static json_t *changes_json(const irg_gate *gate, const irg_series *series) {
  json_t *changes = json_array();
  for (int i = first_change_of(gate, series);
       i < gate->changes.count && gate->changes.items[i].series == series; i++) {
    json_array_append_new(changes, irg_change_json(gate->past, &gate->changes.items[i]));
  }
  return changes;
}

// The runs in which the program or its data differed from before.
static json_t *rebases_json(const irg_series *series) {
  json_t *runs = json_array();
  int program = 0;
  for (int i = 0; i < series->points.count; i++) {
    const irg_point *point = &series->points.items[i];
    if (!point->program) continue;
    if (program && point->program != program) json_array_append_new(runs, json_integer(point->run));
    program = point->program;
  }
  return runs;
}

// Those from which its accuracy is a share of other bounds.
static json_t *new_bounds_json(const irg_series *series) {
  json_t *runs = json_array();
  for (int i = 0; i < series->points.count; i++) {
    const irg_point *point = &series->points.items[i];
    if (point->has_new_yardstick) json_array_append_new(runs, json_integer(point->run));
  }
  return runs;
}

// The latest result, and then the last of each earlier stretch of one failure.
static bool add_details(irg_history *history, const irg_past *past, const irg_series *series,
                        json_t *details, irg_error *error) {
  int last = series->points.count - 1;
  for (int i = last; i >= 0 && json_array_size(details) <= MOST_EARLIER_FAILURES; i--) {
    const irg_point *point = &series->points.items[i];
    if (i < last && (point->status >= IRG_STATUS_COMPILED || point->status == point[1].status)) {
      continue;
    }
    json_t *detail =
        irg_history_read_detail(history, past->shards.items[point->shard].id, series->id, error);
    IRG_TRY(detail);
    if (i < last) json_object_del(detail, "ops");
    json_object_set_new(detail, "point", json_integer(i));
    json_array_append_new(details, detail);
  }
  return true;
}

// The result before the latest change of latency is the one to hold today's against; else the last.
static int point_to_compare(const irg_gate *gate, const irg_series *series) {
  int run = -1;
  for (int i = first_change_of(gate, series);
       i < gate->changes.count && gate->changes.items[i].series == series; i++) {
    if (gate->changes.items[i].measure == IRG_MEASURE_LATENCY)
      run = IRG_MAX(run, gate->changes.items[i].last_before);
  }
  return run < 0 ? series->points.count - 2 : irg_series_point_by(series, run);
}

// Gives the latest result's breakdown an earlier one's times, if that has them.
static bool compare_breakdown(irg_history *history, const irg_gate *gate, const irg_series *series,
                              json_t *latest, irg_error *error) {
  const json_t *after = json_object_get(latest, "breakdown");
  if (!after) return true;
  int index = point_to_compare(gate, series);
  const irg_point *point = index >= 0 ? &series->points.items[index] : NULL;
  json_t *earlier = point
                        ? irg_history_read_detail(
                              history, gate->past->shards.items[point->shard].id, series->id, error)
                        : json_object();
  IRG_TRY(earlier);
  const json_t *before = json_object_get(earlier, "breakdown");
  if (point && before) json_object_set_new(latest, "breakdownAgainst", json_integer(point->run));
  json_object_set_new(latest, "breakdown", irg_breakdowns_side_by_side(before, after));
  json_decref(earlier);
  return true;
}

json_t *irg_series_json(irg_history *history, const irg_gate *gate, int index, irg_error *error) {
  const irg_series *series = &gate->past->series.items[index];
  json_t *details = json_array();
  if (!add_details(history, gate->past, series, details, error) ||
      !compare_breakdown(history, gate, series, json_array_get(details, 0), error)) {
    json_decref(details);
    return NULL;
  }
  return json_pack(
      "{si si so so so so so so}", "series", index, "firstRun", series->points.items[0].run,
      "states", irg_states_json(gate->past, series, 0, true), "tracks",
      tracks_json(series, gate->envelopes[index]), "rebases", rebases_json(series), "newBounds",
      new_bounds_json(series), "changes", changes_json(gate, series), "details", details);
}
