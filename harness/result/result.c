#include "result/result.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"

int64_t irg_median_ns(const int64_t *values, int count) {
  if (count == 0) return 0;
  int64_t *sorted = IRG_NEW(int64_t, count);
  memcpy(sorted, values, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, irg_ascending_integers);
  int64_t median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  free(sorted);
  return median;
}

int64_t irg_result_median_ns(const irg_result *result) {
  return irg_median_ns(result->samples_ns.items, result->samples_ns.count);
}

int irg_slowest_first(const void *left, const void *right) {
  int64_t a = irg_result_median_ns(*(const irg_result *const *)left);
  int64_t b = irg_result_median_ns(*(const irg_result *const *)right);
  return (a < b) - (a > b);
}

double irg_result_value(const irg_result *result, irg_measure measure) {
  if (measure == IRG_MEASURE_ACCURACY) return result->budget_used;
  if (result->costs[measure]) return (double)result->costs[measure];
  int count = result->samples_ns.count;
  if (measure != IRG_MEASURE_LATENCY || count == 0) return NAN;
  double *samples = IRG_NEW(double, count);
  for (int i = 0; i < count; i++) samples[i] = (double)result->samples_ns.items[i];
  double quartile = irg_lower_quartile(samples, count);
  free(samples);
  return round(quartile);
}

static irg_estimate paired_ratio(irg_estimate (*estimator)(const double *, const double *, int),
                                 const irg_times *times, const irg_times *others) {
  int count = IRG_MIN(times->count, others->count);
  double *both = IRG_NEW(double, 2 * count);
  for (int i = 0; i < count; i++) {
    both[i] = (double)others->items[i];
    both[count + i] = (double)times->items[i];
  }
  irg_estimate ratio = estimator(both, both + count, count);
  free(both);
  return ratio;
}

// Interference only adds time, so the quickest of each turn are far steadier than its last. But a
// build may slow down most executions and spare a few, which only the samples can show.
irg_estimate irg_result_ratio(const irg_result *result, const irg_result *other) {
  const double deviations = 4;
  irg_estimate usual =
      paired_ratio(irg_estimate_paired_ratio, &result->samples_ns, &other->samples_ns);
  if (!result->quickest_ns.count || !other->quickest_ns.count) return usual;
  irg_estimate quickest =
      paired_ratio(irg_estimate_trimmed_ratio, &result->quickest_ns, &other->quickest_ns);
  double excess = fabs(usual.value) - fabs(quickest.value);
  return excess > deviations * sqrt(usual.variance + quickest.variance) ? usual : quickest;
}

bool irg_same_hash(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

static void note_take(json_t *takes, const char *key, double value) {
  if (!(value > 0)) return;
  if (!json_object_get(takes, key)) json_object_set_new(takes, key, json_array());
  json_array_append_new(json_object_get(takes, key),
                        value == floor(value) ? json_integer((json_int_t)value) : json_real(value));
}

static void note_takes(json_t *takes, const irg_result *take) {
  for (irg_measure measure = IRG_MEASURE_LATENCY; measure < IRG_MEASURE_METRIC; measure++) {
    if (irg_is_time(measure))
      note_take(takes, irg_measure_name(measure), irg_result_value(take, measure));
  }
  note_take(takes, IRG_AGAINST_CONTROL, take->control_ratio);
}

void irg_result_add_take(irg_result *result, const irg_result *take) {
  if (!result->takes) note_takes(result->takes = json_object(), result);
  note_takes(result->takes, take);
  if (irg_result_value(take, IRG_MEASURE_LATENCY) < irg_result_value(result, IRG_MEASURE_LATENCY)) {
    result->batch = take->batch;
    result->samples_ns.count = 0;
    for (int i = 0; i < take->samples_ns.count; i++)
      IRG_PUSH(result->samples_ns, take->samples_ns.items[i]);
  }
  // Not its memory: a fresh process has less of that, for having run no other case.
  IRG_EACH_COST(cost) {
    if (irg_is_time(cost) && take->costs[cost])
      result->costs[cost] = IRG_MIN(result->costs[cost], take->costs[cost]);
  }
  const json_t *list = json_object_get(result->takes, IRG_AGAINST_CONTROL);
  double ratios[IRG_MOST_TAKES] = {0};
  int count = (int)IRG_MIN(json_array_size(list), IRG_MOST_TAKES);
  for (int i = 0; i < count; i++) ratios[i] = json_number_value(json_array_get(list, i));
  if (count) result->control_ratio = irg_median(ratios, count);
}

int irg_result_take_count(const irg_result *result) {
  const json_t *list = json_object_get(result->takes, irg_measure_name(IRG_MEASURE_COMPILE_TIME));
  return list ? (int)json_array_size(list) : 1;
}

json_t *irg_result_samples_json(const irg_result *result) {
  return irg_json_integers(result->samples_ns.items, result->samples_ns.count);
}

void irg_result_free(irg_result *result) {
  free(result->case_name);
  free(result->file);
  free(result->message);
  free(result->expectation);
  free(result->reproduce);
  free(result->localize);
  free(result->input_set);
  free(result->needed);
  free(result->yardstick);
  free(result->source);
  json_decref(result->metrics);
  free(result->code);
  json_decref(result->takes);
  json_decref(result->breakdown);
  free(result->oracle);
  free(result->fingerprint);
  free(result->generated);
  free(result->importer);
  json_decref(result->ops);
  free(result->samples_ns.items);
  free(result->quickest_ns.items);
  *result = (irg_result){0};
}

void irg_results_free(irg_results *results) {
  for (int i = 0; i < results->count; i++) irg_result_free(&results->items[i]);
  free(results->items);
  *results = (irg_results){0};
}

bool irg_same_runtime(const irg_backend_record *a, const irg_backend_record *b) {
  return a && b && irg_same_hash(a->runtime, b->runtime);
}

void irg_run_count(const irg_run *run, int backend, int out_counts[IRG_STATUS_COUNT]) {
  memset(out_counts, 0, IRG_STATUS_COUNT * sizeof *out_counts);
  for (int i = 0; i < run->results.count; i++) {
    const irg_result *result = &run->results.items[i];
    out_counts[result->status] += result->backend == backend;
  }
}

int irg_run_count_unexpected(const irg_run *run) {
  int count = 0;
  for (int i = 0; i < run->results.count; i++) count += !run->results.items[i].expected;
  return count;
}

static int bluntest_first(const void *left, const void *right) {
  const irg_result *a = *(const irg_result *const *)left, *b = *(const irg_result *const *)right;
  return a->detects != b->detects ? (a->detects < b->detects ? 1 : -1) : (a > b) - (a < b);
}

irg_result_list irg_bluntest_passes(const irg_run *run) {
  irg_result_list passes = {0};
  for (int i = 0; i < run->results.count; i++) {
    const irg_result *result = &run->results.items[i];
    if (result->status == IRG_STATUS_PASS && result->has_detects) IRG_PUSH(passes, result);
  }
  if (passes.count) qsort(passes.items, passes.count, sizeof *passes.items, bluntest_first);
  return passes;
}

void irg_run_free(irg_run *run) {
  irg_results_free(&run->results);
  free(run->backends.items);
  *run = (irg_run){0};
}
