// Results, and the words for them: statuses, measures, causes and the filter. The runner, the
// history, the gate and the reports must all mean the same by these, so they lie below them all and
// know of neither tensors nor SQLite.
#ifndef IRGATE_RESULT_RESULT_H
#define IRGATE_RESULT_RESULT_H

#include "base/estimate.h"
#include "base/json.h"
#include "base/memory.h"
#include "result/measure.h"
#include "result/status.h"

typedef IRG_VECTOR(int64_t) irg_times;

enum { IRG_MOST_TAKES = 16 };

// One case on one backend. It owns its strings, of which only the names and `file` are never NULL.
typedef struct {
  char *case_name, *file;
  int backend;  // Among the run's.
  irg_status status;
  irg_phase phase;
  bool expected;  // It does not fail the run.
  char *message;
  char *expectation;  // If the case is listed as failing: the reason, or how it departs from the
                      // entry.
  char *reproduce;    // A shell command that runs this case alone, if it did not pass.
  char *localize;     // One that finds the op at fault, if the backend is to blame.

  // Known once the case is prepared.
  char *oracle, *fingerprint;
  char *generated;  // Which data was generated.
  char *importer;   // That made text of its file, or NULL.
  bool is_opaque;   // irgate could not interpret it, so its bound was not derived.
  int generator_version;
  bool is_cached;  // The reference's results came from the cache.
  json_t *ops;     // {"add": ["f32", "i32"], ...}

  // From the backend, or NULL.
  char *source;     // "original" or "converted": which text it compiled.
  json_t *metrics;  // {"artifact_bytes": 1234, ...}; lower is better.
  char *code;       // A hash of the compiled code.

  double max_abs, budget_used;  // NaN if nothing was compared.

  // How sharp a match was: the least relative error of a float output that would have failed.
  bool has_detects;
  double detects;
  char *input_set;  // On which it went wrong, or NULL.
  char *needed;     // The numerics without which a match would have failed, as "a,b"; or NULL.
  // What `budget_used` is a share of: the version of the bounds, and the backend's numerics. Two
  // such shares say something of a compiler only if this is the same. NULL for the first version,
  // and for bounds that irgate did not derive.
  char *yardstick;

  // 0 or empty if not measured.
  int64_t costs[IRG_MEASURE_COUNT];  // By measure.
  irg_times samples_ns;
  irg_times quickest_ns;  // The least time in each sample's turn. It is not recorded.
  int batch;              // How many executions each sample is the mean of.

  double control_ratio;  // Of its latency to the control's, timed in turns; 0 if there is none.
  // If it was timed again, what each take gave, under "latency", "compile_time" and
  // IRG_AGAINST_CONTROL; else NULL. A take is one timing of a case, in processes of its own.
  json_t *takes;
  json_t *breakdown;  // See breakdown.h. NULL unless it was asked for, and the backend can tell.
} irg_result;

typedef IRG_VECTOR(irg_result) irg_results;

void irg_results_free(irg_results *results);

// 0 if there is no value, or no sample.
int64_t irg_median_ns(const int64_t *values, int count);
int64_t irg_result_median_ns(const irg_result *result);

// For sorting pointers to results.
int irg_slowest_first(const void *left, const void *right);

// Of a measure other than a metric; NaN if it was not measured.
double irg_result_value(const irg_result *result, irg_measure measure);

// The logarithm of its latency over the other's. Both have samples, which were taken in turns.
irg_estimate irg_result_ratio(const irg_result *result, const irg_result *other);

// Of code or of a runtime. NULL is not known, and so is the same as none.
bool irg_same_hash(const char *a, const char *b);

// Both matched, and `take` is of the same case again. The result keeps the best times, since
// interference only ever adds to them, and the middle ratio to the control.
void irg_result_add_take(irg_result *result, const irg_result *take);
int irg_result_take_count(const irg_result *result);

json_t *irg_result_samples_json(const irg_result *result);
void irg_result_free(irg_result *result);

typedef struct {
  const char *label, *kind, *options, *version;
  bool emulated;
  const char *runtime;  // A hash of what runs its compiled code; NULL if not known.
} irg_backend_record;

// Whether both are known to run compiled code alike. The same code is then equally fast on both.
bool irg_same_runtime(const irg_backend_record *a, const irg_backend_record *b);

static inline const char *irg_backend_execution(const irg_backend_record *backend) {
  return backend->emulated ? "emulated" : "hardware";
}

// It borrows its strings.
typedef struct {
  int64_t id;          // In the history, or 0.
  const char *commit;  // NULL if not known.
  const char *branch, *machine;
  const char *filter;  // NULL if there was none.
  int64_t seed, dim;
  const char *time;               // ISO 8601, or NULL for now.
  const char *run_key;            // What joins shards, or NULL.
  int shard_number, shard_count;  // From 1; both are 0 or 1 for a whole run.
  bool is_spare_shard;            // It has no file, because the others took them all.
  int64_t calibration_ns;         // How long a fixed probe took on this machine, or 0.
  const char *control;            // The version and options of the control, or NULL.
  int64_t duration_ns;
  IRG_VECTOR(irg_backend_record) backends;
  irg_results results;
} irg_run;

void irg_run_count(const irg_run *run, int backend, int out_counts[IRG_STATUS_COUNT]);
int irg_run_count_unexpected(const irg_run *run);

// Results of a run, which the list borrows.
typedef IRG_VECTOR(const irg_result *) irg_result_list;

// The passes that say what they detect, the bluntest first. Free `items`.
irg_result_list irg_bluntest_passes(const irg_run *run);

void irg_run_free(irg_run *run);

#endif
