// Two sets of results held against each other. docs/compare.md explains the method.
#ifndef IRGATE_HISTORY_COMPARISON_H
#define IRGATE_HISTORY_COMPARISON_H

#include "history/series.h"

// One result. What was not measured is 0, but NaN for `budget_used`.
typedef struct {
  int64_t shard, program;
  irg_status status;
  bool emulated;
  double budget_used, compile_ns, calibration_ns;
  const double *samples_ns;  // In the order taken.
  int sample_count;
} irg_observation;

// A case on one backend.
typedef struct {
  const char *case_name, *backend, *machine;
  const char *version, *options, *message;
  int64_t series;
  IRG_VECTOR(irg_observation) observations;  // The latest first. A commit may have been run again.
  double noise, noise_freedom;  // Of its latency's logarithm between runs; 0 if not known.
} irg_entry;

typedef struct {
  const char *name;          // "run 12", "commit 5d41402" or "backend old in run 12".
  const char *label;         // The only backend that it has, or NULL.
  IRG_VECTOR(int64_t) runs;  // The latest first.
  int64_t later_run;         // A newer run of its label, passed over for lacking the other; or 0.
  bool is_whole, is_filtered;
  IRG_VECTOR(irg_entry) entries;  // By case and backend.
  irg_arena arena;
} irg_side;

typedef struct {
  const char *words[2];  // Each a run id, a commit or a backend label.
  const char *backend;   // If not NULL, only this label's results of a run or commit.
  int64_t run;           // If not 0, the run that labels refer to.
} irg_side_request;

// Free both sides in either case.
IRG_MUST_USE bool irg_history_read_sides(irg_history *history, const irg_side_request *request,
                                         irg_side out_sides[2], irg_error *error);
void irg_side_free(irg_side *side);

typedef enum {
  IRG_NOT_MEASURED,
  IRG_INCONCLUSIVE,
  IRG_UNCHANGED,  // Surely within IRG_UNCHANGED_MARGIN, or the least effect if that is larger.
  IRG_BETTER,
  IRG_WORSE,
} irg_finding;

#define IRG_UNCHANGED_MARGIN 0.05

// B over A. The intervals of all cases and of their mean hold together 95 times in 100.
typedef struct {
  irg_finding finding;
  double a, b;  // In nanoseconds.
  double ratio, low, high;
} irg_ratio;

typedef struct {
  const irg_entry *a, *b;  // One may be NULL.
  bool is_rebased;         // Its program or data differ, so only its status is compared.
  irg_finding status, accuracy;
  irg_ratio latency, compile_time;
} irg_pair;

typedef struct {
  const irg_side *a, *b;
  double least_effect;
  IRG_VECTOR(irg_pair) pairs;
  irg_ratio latency, compile_time;  // Geometric means.
  int shared;                       // Pairs with both sides.
  int regressions, improvements;    // Among the pairs' findings.
  int uninterleaved,
      assumed;           // Timed pairs from separate runs, and those whose noise is not known.
  double machine_ratio;  // Of the calibration probes, B over A; 1 if not known.
} irg_comparison;

// It borrows the sides.
irg_comparison irg_compare_sides(const irg_side *a, const irg_side *b, double least_effect);

// Whether a pair or a mean is IRG_WORSE, or IRG_BETTER.
bool irg_comparison_has(const irg_comparison *comparison, irg_finding finding);
void irg_comparison_free(irg_comparison *comparison);

#endif
