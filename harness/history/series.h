// A history in memory, as the gate sees it: a branch's runs up to one run, and each series' numbers
// in them. Runs, shards and points refer to each other by index, and -1 is none.
#ifndef IRGATE_HISTORY_SERIES_H
#define IRGATE_HISTORY_SERIES_H

#include "history/history.h"

// How good a result is, from the worst up. A slow failure may or may not reach the time limit, so
// an error and a timeout are equal.
typedef enum {
  IRG_GRADE_WRONG,
  IRG_GRADE_CRASHED,
  IRG_GRADE_BROKEN,
  IRG_GRADE_DECLINED,
  IRG_GRADE_UNPROVEN,
  IRG_GRADE_EMULATED,
  IRG_GRADE_PROVEN,
} irg_grade;

irg_grade irg_grade_of(irg_status status, bool emulated);

typedef struct {
  int64_t id;
  const char *time, *branch;
  const char *commit;  // NULL if not known.
  int shard_count;     // How many it should have.
  int first_shard, end_shard;
  double age_hours;
} irg_past_run;

typedef struct {
  int64_t id;
  int run, number;
  const char *machine;
  const char *filter;  // NULL if there was none.
  bool finished;
  int64_t seed, dim;
  int64_t calibration_ns;  // 0 if not measured.
  const char *control;     // Its version and options; NULL if there was none.
  IRG_VECTOR(irg_backend_record) backends;
} irg_past_shard;

// NULL if the shard did not use that backend.
const irg_backend_record *irg_shard_backend(const irg_past_shard *shard, const char *label);

// One result.
typedef struct {
  int32_t run, shard;
  int32_t program;  // Its id; 0 if the case could not be read.
  uint8_t status;   // An irg_status.
  bool expected;
  bool has_new_yardstick;  // It has an accuracy, and the last one before it had another yardstick.
  uint32_t code;           // Part of the hash of its compiled code; 0 if not known.
} irg_point;

// One measure of a series. Lower is better. Where there is a control, latency has a second track,
// of its ratio to the control's.
typedef struct {
  irg_measure measure;
  const char *metric;  // Its name, for IRG_MEASURE_METRIC, or IRG_AGAINST_CONTROL; else NULL.
  double *values;      // One for each point; NaN where it was not measured.
} irg_track;

// The ratios to the control of a result that was timed more than once.
typedef struct {
  int run, count;
  double ratios[IRG_MOST_TAKES];
} irg_control_takes;

typedef struct {
  int64_t series;
  irg_measure measure;
  const char *metric;
  int run;            // It takes effect once this run is judged.
  bool is_foreign;    // It is another branch's, and `run` is the baseline's first after it.
  irg_status status;  // What was accepted: this for a status, `value` for a measure.
  double value;
  const char *time, *reason;
  const char *yardstick;  // Of an accuracy's value.
} irg_acceptance;

// See `irg_result.yardstick`. NULL is one like any other.
bool irg_same_yardstick(const char *a, const char *b);

typedef struct {
  int64_t id;
  const char *case_name, *backend, *machine;
  IRG_VECTOR(irg_point) points;  // Oldest first, and at most one for each run.
  IRG_VECTOR(irg_track) tracks;
  IRG_VECTOR(irg_control_takes) takes;  // Oldest first.
  IRG_VECTOR(irg_acceptance) acceptances;
  const char *yardstick;  // Of its latest accuracy.
  // Of its result in the last run; each may be NULL. An imported result has no file.
  const char *file, *message, *reproduce;
  double twice_reached_ns;  // That result's second slowest take; 0 if it had only one.
} irg_series;

// NULL if the series never had that measure.
const irg_track *irg_series_track(const irg_series *series, irg_measure measure,
                                  const char *metric);

// The index of the series' last point at or before a run, or -1.
int irg_series_point_by(const irg_series *series, int run);

// Makes room in a series that has no points yet.
void irg_series_reserve(irg_series *series, int count);

// Adds a point, whose measures are then set one by one. `metric` is borrowed.
void irg_series_add_point(irg_series *series, irg_point point);
void irg_series_set_value(irg_series *series, irg_measure measure, const char *metric,
                          double value);

typedef struct {
  irg_arena arena;
  const char *baseline;
  IRG_VECTOR(irg_past_run) runs;  // Oldest first. The last alone may be of another branch.
  IRG_VECTOR(irg_past_shard) shards;
  IRG_VECTOR(irg_series) series;  // By case, backend and machine. Some may have no points.
} irg_past;

bool irg_past_is_baseline(const irg_past *past, int run);

// Whether two points are known to have run the same code on the same runtime.
bool irg_same_code(const irg_past *past, const irg_series *series, const irg_point *a,
                   const irg_point *b);

// Whether all its shards are there and finished.
bool irg_run_is_whole(const irg_past *past, int run);

// Whether one name of a commit is the other, or the first four or more digits of its hash.
bool irg_commits_agree(const char *a, const char *b);

// The latest run of a commit on `branch`, else on any branch, else 0.
IRG_MUST_USE bool irg_history_find_commit(irg_history *history, const char *commit,
                                          const char *branch, int64_t *out_run_id,
                                          irg_error *error);

// Reads the run `run_id`, or for 0 the latest of any branch, and the runs of the branch `baseline`
// before it. Free the past in either case.
IRG_MUST_USE bool irg_history_read_past(irg_history *history, int64_t run_id, const char *baseline,
                                        irg_past *out_past, irg_error *error);
void irg_past_free(irg_past *past);

#endif
