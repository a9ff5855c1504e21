#include <math.h>

#include "reports/run/run.h"
#include "reports/run/support.h"

enum { FORMAT = 1 };

static json_t *counts_json(const int counts[IRG_STATUS_COUNT]) {
  json_t *object = json_object();
  for (irg_status status = 0; status < IRG_STATUS_COUNT; status++) {
    if (counts[status] == 0) continue;
    json_object_set_new(object, irg_status_name(status), json_integer(counts[status]));
  }
  return object;
}

json_t *irg_backend_json(const irg_backend_record *backend) {
  return json_pack("{so so so so ss so}", "label", irg_json_text(backend->label), "kind",
                   irg_json_text(backend->kind), "options", irg_json_text(backend->options),
                   "version", irg_json_text(backend->version), "execution",
                   irg_backend_execution(backend), "runtime", irg_json_text(backend->runtime));
}

static json_t *backend_with_counts(const irg_run *run, int index) {
  int counts[IRG_STATUS_COUNT];
  irg_run_count(run, index, counts);
  json_t *object = irg_backend_json(&run->backends.items[index]);
  json_object_set_new(object, "counts", counts_json(counts));
  return object;
}

static void add_measurements(json_t *object, const irg_result *result) {
  if (!isnan(result->max_abs) || !isnan(result->budget_used)) {
    json_object_set_new(object, "error",
                        json_pack("{so so}", "max_abs", irg_json_number(result->max_abs),
                                  "budget_used", irg_json_number(result->budget_used)));
  }
  if (result->samples_ns.count) {
    json_object_set_new(
        object, "latency_ns",
        json_pack("{sI so si}", "median", (json_int_t)irg_result_median_ns(result), "samples",
                  irg_result_samples_json(result), "batch", result->batch));
  }
  if (result->control_ratio > 0)
    json_object_set_new(object, IRG_AGAINST_CONTROL, json_real(result->control_ratio));
  if (result->takes) json_object_set(object, "takes", result->takes);
  if (result->breakdown) json_object_set(object, "breakdown", result->breakdown);
  IRG_EACH_COST(cost) {
    if (!result->costs[cost]) continue;
    json_object_set_new(object, irg_measures[cost].key, json_integer(result->costs[cost]));
  }
}

static void add_text(json_t *object, const char *key, const char *text) {
  if (text) json_object_set_new(object, key, irg_json_text(text));
}

static json_t *names_json(const char *with_commas) {
  json_t *list = json_array();
  for (irg_view rest = irg_view_of(with_commas); rest.length;) {
    irg_view name = irg_view_split(&rest, ',');
    json_array_append_new(list, json_stringn(name.data, name.length));
  }
  return list;
}

static json_t *result_json(const irg_run *run, const irg_result *result) {
  const irg_backend_record *backend = &run->backends.items[result->backend];
  json_t *object = json_object();
  json_object_set_new(object, "case", irg_json_text(result->case_name));
  json_object_set_new(object, "file", irg_json_text(result->file));
  json_object_set_new(object, "backend", irg_json_text(backend->label));
  json_object_set_new(object, "status", json_string(irg_status_name(result->status)));
  json_object_set_new(object, "expected", json_boolean(result->expected));
  json_object_set_new(object, "phase", json_string(irg_phase_name(result->phase)));
  json_object_set_new(object, "oracle", irg_json_text(result->oracle));
  json_object_set_new(object, "execution", json_string(irg_backend_execution(backend)));
  json_object_set_new(object, "message", irg_json_text(result->message ? result->message : ""));
  json_object_set_new(object, "fingerprint", irg_json_text(result->fingerprint));
  add_text(object, "generated", result->generated);
  add_text(object, "importer", result->importer);
  if (result->is_opaque) json_object_set_new(object, "opaque", json_true());

  add_text(object, "source", result->source);
  add_text(object, "code", result->code);
  add_text(object, "expectation", result->expectation);
  add_text(object, "reproduce", result->reproduce);
  add_text(object, "localize", result->localize);
  add_text(object, "input_set", result->input_set);
  if (result->has_detects) json_object_set_new(object, "detects", irg_json_number(result->detects));
  if (result->needed) json_object_set_new(object, "needed", names_json(result->needed));
  add_measurements(object, result);
  if (result->metrics) json_object_set(object, "metrics", result->metrics);
  return object;
}

static json_t *support_json(const irg_run *run) {
  irg_support support = irg_support_of(run);
  json_t *list = json_array();
  for (int i = 0; i < support.count; i++) {
    const irg_support_cell *cell = &support.items[i];
    json_array_append_new(list, json_pack("{so ss ss ss so}", "backend",
                                          irg_json_text(run->backends.items[cell->backend].label),
                                          "op", cell->op, "element", cell->element, "status",
                                          irg_status_name(irg_support_status(cell)), "counts",
                                          counts_json(cell->counts)));
  }
  free(support.items);
  return list;
}

json_t *irg_run_json(const irg_run *run) {
  json_t *backends = json_array();
  for (int i = 0; i < run->backends.count; i++)
    json_array_append_new(backends, backend_with_counts(run, i));
  json_t *results = json_array();
  for (int i = 0; i < run->results.count; i++) {
    json_array_append_new(results, result_json(run, &run->results.items[i]));
  }
  return json_pack("{si so so so so sI so so so so}", "format", FORMAT, "run",
                   run->id ? json_integer(run->id) : json_null(), "commit",
                   irg_json_text(run->commit), "branch", irg_json_text(run->branch), "machine",
                   irg_json_text(run->machine), "seed", (json_int_t)run->seed, "control",
                   irg_json_text(run->control), "backends", backends, "results", results, "support",
                   support_json(run));
}

json_t *irg_run_list_json(const irg_run_list *list) {
  json_t *runs = json_array();
  for (int i = 0; i < list->runs.count; i++) {
    const irg_run_summary *run = &list->runs.items[i];
    json_array_append_new(runs, json_pack("{sI so so so sb so}", "run", (json_int_t)run->id, "time",
                                          irg_json_text(run->time), "commit",
                                          irg_json_text(run->commit[0] ? run->commit : NULL),
                                          "branch", irg_json_text(run->branch), "complete",
                                          run->finished, "counts", counts_json(run->counts)));
  }
  return json_pack("{si so}", "format", FORMAT, "runs", runs);
}
