// The document of `compare --json`.
#include "reports/compare/comparison.h"

enum { FORMAT = 1 };

static json_t *side_json(const irg_side *side) {
  json_t *runs = json_array();
  for (int i = 0; i < side->runs.count; i++)
    json_array_append_new(runs, json_integer(side->runs.items[i]));
  return json_pack("{so so so sb}", "name", irg_json_text(side->name), "runs", runs, "backend",
                   irg_json_text(side->label), "complete", side->is_whole);
}

static json_t *ratio_json(const irg_ratio *ratio) {
  if (ratio->conclusion == IRG_NOT_MEASURED) return json_null();
  return json_pack("{ss so so so so so}", "verdict", irg_speed_name(ratio->conclusion), "ratio",
                   irg_json_number(ratio->ratio), "low", irg_json_number(ratio->low), "high",
                   irg_json_number(ratio->high), "a_ns", irg_json_number(ratio->a), "b_ns",
                   irg_json_number(ratio->b));
}

static json_t *entry_json(const irg_entry *entry) {
  if (!entry) return json_null();
  const irg_observation *latest = entry->observations.items;
  return json_pack("{so so so ss ss so so}", "backend", irg_json_text(entry->backend), "version",
                   irg_json_text(entry->version), "machine", irg_json_text(entry->machine),
                   "status", irg_status_name(latest->status), "execution",
                   latest->emulated ? "emulated" : "hardware", "budget_used",
                   irg_json_number(latest->budget_used), "message", irg_json_text(entry->message));
}

static json_t *names_json(const irg_pair *pair) {
  const irg_entry *entry = pair->b ? pair->b : pair->a;
  return json_pack("{so so}", "case", irg_json_text(entry->case_name), "backend",
                   irg_json_text(entry->backend));
}

static json_t *pair_json(const irg_pair *pair) {
  static const char *const words[] = {NULL, "changed", "unchanged", "better", "worse"};
  json_t *object = names_json(pair);
  json_object_update_new(
      object,
      json_pack("{so so sb ss ss? so so}", "a", entry_json(pair->a), "b", entry_json(pair->b),
                "rebased", pair->is_rebased, "status", pair->a ? words[pair->status] : "new",
                "accuracy", words[pair->accuracy], "latency", ratio_json(&pair->latency),
                "compile_time", ratio_json(&pair->compile_time)));
  return object;
}

static json_t *conclusions_json(const irg_comparison *comparison, irg_conclusion wanted) {
  json_t *list = json_array();
  for (int i = 0; i < comparison->pairs.count; i++) {
    const irg_pair *pair = &comparison->pairs.items[i];
    irg_conclusion conclusions[IRG_MEASURE_COUNT] = {
        [IRG_MEASURE_ACCURACY] = pair->accuracy,
        [IRG_MEASURE_LATENCY] = pair->latency.conclusion,
        [IRG_MEASURE_COMPILE_TIME] = pair->compile_time.conclusion};
    conclusions[pair->b ? IRG_MEASURE_STATUS : IRG_MEASURE_MISSING] = pair->status;
    for (irg_measure measure = 0; measure < IRG_MEASURE_COUNT; measure++) {
      if (conclusions[measure] != wanted) continue;
      json_t *object = names_json(pair);
      json_object_set_new(object, "kind", json_string(irg_measure_name(measure)));
      json_array_append_new(list, object);
    }
  }
  return list;
}

json_t *irg_comparison_json(const irg_comparison *comparison) {
  json_t *cases = json_array();
  for (int i = 0; i < comparison->pairs.count; i++)
    json_array_append_new(cases, pair_json(&comparison->pairs.items[i]));
  bool is_worse = irg_comparison_has(comparison, IRG_WORSE);
  bool is_better = irg_comparison_has(comparison, IRG_BETTER);
  const char *verdict = is_worse    ? (is_better ? "mixed" : "worse")
                        : is_better ? "better"
                        : comparison->latency.conclusion == IRG_INCONCLUSIVE ? "inconclusive"
                                                                             : "unchanged";
  return json_pack(
      "{si so so ss so sb so so so so so so}", "format", FORMAT, "a", side_json(comparison->a), "b",
      side_json(comparison->b), "verdict", verdict, "summary",
      irg_json_text(irg_comparison_headline(comparison).text), "interleaved",
      comparison->latency.conclusion != IRG_NOT_MEASURED && comparison->uninterleaved == 0,
      "machine_ratio", irg_json_number(comparison->machine_ratio), "latency",
      ratio_json(&comparison->latency), "compile_time", ratio_json(&comparison->compile_time),
      "regressions", conclusions_json(comparison, IRG_WORSE), "improvements",
      conclusions_json(comparison, IRG_BETTER), "cases", cases);
}
