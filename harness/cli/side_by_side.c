#include "cli/side_by_side.h"

#include <math.h>

#include "base/diff.h"
#include "cli/pass_report.h"
#include "result/breakdown.h"
#include "run/pack.h"
#include "triage/printed_ir.h"

enum { ROWS_SHOWN = 12 };

// `result` gets its metrics.
static json_t *profile_on(irg_backend *backend, const irg_message *program, irg_result *result) {
  irg_execution run = irg_backend_run(backend, program, 1, result);
  irg_memfd_close(&run.outputs);
  json_t *profile = run.failure.status == IRG_STATUS_PASS
                        ? irg_backend_profile(backend, true, &run.failure)
                        : NULL;
  (void)!irg_backend_release(backend, &(irg_failure){0});
  return profile ? profile : json_pack("{so}", "excuse", irg_json_text(run.failure.error.message));
}

static json_t *changed_counts(json_t *before, json_t *after) {
  json_t *counts = json_array();
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(after, name, value) {
    json_t *earlier = json_object_get(before, name);
    if (!earlier || json_equal(earlier, value)) continue;
    json_array_append_new(
        counts, json_pack("{ss sO sO}", "metric", name, "before", earlier, "after", value));
  }
  return counts;
}

static json_t *diff_json(json_t *const profiles[IRG_RIVALRY_SIDES]) {
  char *before = irg_without_places(irg_view_of(irg_json_get_text(profiles[IRG_RIVAL], "listing")));
  char *after =
      irg_without_places(irg_view_of(irg_json_get_text(profiles[IRG_SUSPECT], "listing")));
  char *diff = before[0] && after[0] ? irg_diff(irg_view_of(before), irg_view_of(after)) : NULL;
  json_t *text = irg_json_text(diff);
  free(diff);
  free(after);
  free(before);
  return text;
}

json_t *irg_side_by_side(const irg_rivalry *rivalry, const irg_prepared *prepared) {
  irg_message program = IRG_MESSAGE(json_object());
  irg_result results[IRG_RIVALRY_SIDES] = {0};
  json_t *profiles[IRG_RIVALRY_SIDES] = {0};
  json_t *excuses = json_object();
  bool is_packed = irg_pack_program(prepared, &program, &(irg_error){0});
  for (int side = 0; is_packed && side < IRG_RIVALRY_SIDES; side++) {
    profiles[side] = profile_on(&rivalry->backends[side], &program, &results[side]);
    json_t *excuse = json_object_get(profiles[side], "excuse");
    if (excuse) json_object_set(excuses, side == IRG_RIVAL ? "before" : "after", excuse);
  }
  json_t *sides =
      json_pack("{so so so so}", "breakdown",
                irg_breakdowns_side_by_side(json_object_get(profiles[IRG_RIVAL], "kernels"),
                                            json_object_get(profiles[IRG_SUSPECT], "kernels")),
                "counts", changed_counts(results[IRG_RIVAL].metrics, results[IRG_SUSPECT].metrics),
                "diff", diff_json(profiles), "excuses", excuses);
  for (int side = 0; side < IRG_RIVALRY_SIDES; side++) {
    irg_result_free(&results[side]);
    json_decref(profiles[side]);
  }
  irg_message_free(&program);
  return sides;
}

static void add_time(irg_table *table, const json_t *row, const char *ns_key,
                     const char *calls_key) {
  double calls = irg_json_get_number(row, calls_key);
  irg_phrase time = irg_measure_phrase(IRG_MEASURE_LATENCY, irg_json_get_number(row, ns_key));
  irg_table_add(table, IRG_PLAIN,
                calls > 1 ? irg_phrase_of("%s in %.0f calls", time.text, calls).text : time.text);
}

static void print_breakdown(const irg_console *console, const irg_rivalry *rivalry,
                            const json_t *rows) {
  size_t count = json_array_size(rows);
  if (count == 0) return;
  irg_table table = {.alignments = "lrrr"};
  const char *titles[] = {"kernel, mean time in a run", rivalry->backends[IRG_RIVAL].spec->label,
                          rivalry->backends[IRG_SUSPECT].spec->label, "ratio"};
  for (int i = 0; i < IRG_COUNT_OF(titles); i++) irg_table_add(&table, IRG_DIM, titles[i]);
  for (size_t i = 0; i < IRG_MIN(count, ROWS_SHOWN); i++) {
    const json_t *row = json_array_get(rows, i);
    double ratio = irg_json_get_number(row, "after_ns") / irg_json_get_number(row, "before_ns");
    irg_table_add(&table, i ? IRG_PLAIN : IRG_BOLD, irg_json_get_text(row, "name"));
    add_time(&table, row, "before_ns", "before_calls");
    add_time(&table, row, "after_ns", "after_calls");
    irg_table_add(&table, IRG_PLAIN, isfinite(ratio) ? irg_phrase_of("%.2f", ratio).text : "");
  }
  fputc('\n', console->stream);
  irg_table_flush(&table, console);
  if (count > ROWS_SHOWN)
    irg_console_format(console, IRG_DIM, 0, "and %zu more (--json has all)", count - ROWS_SHOWN);
}

void irg_report_side_by_side(const irg_console *console, const irg_rivalry *rivalry,
                             const json_t *sides) {
  print_breakdown(console, rivalry, json_object_get(sides, "breakdown"));
  for (int side = 0; side < IRG_RIVALRY_SIDES; side++) {
    const char *excuse = irg_json_get_text(json_object_get(sides, "excuses"),
                                           side == IRG_RIVAL ? "before" : "after");
    if (!excuse[0]) continue;
    irg_console_format(console, IRG_DIM, 0, "No times of kernels from %s: %s",
                       rivalry->backends[side].spec->label, excuse);
  }
  const json_t *counts = json_object_get(sides, "counts");
  for (size_t i = 0; i < json_array_size(counts); i++) {
    const json_t *count = json_array_get(counts, i);
    if (i == 0) fputc('\n', console->stream);
    irg_console_line(console, IRG_PLAIN, 0,
                     irg_movement_phrase(IRG_MEASURE_METRIC, irg_json_get_text(count, "metric"),
                                         irg_json_get_number(count, "before"),
                                         irg_json_get_number(count, "after"))
                         .text);
  }
  const char *diff = json_string_value(json_object_get(sides, "diff"));
  if (!diff) return;
  fputs(diff[0] ? "\nThe IR differs:\n\n" : "\nThe IR that both show is the same.\n",
        console->stream);
  irg_print_diff(console, diff);
}
