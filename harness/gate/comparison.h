// Two sets of results held against each other. docs/guides/compare.md explains the method.
#ifndef IRGATE_GATE_COMPARISON_H
#define IRGATE_GATE_COMPARISON_H

#include "gate/conclusion.h"
#include "gate/policy.h"
#include "history/sides.h"

// B over A. A measure's intervals, of all cases and their mean, hold together 95 times in 100.
typedef struct {
  irg_measure measure;
  const char *metric;
  irg_conclusion conclusion;
  double a, b;              // In the measure's unit.
  double ratio, low, high;  // NaN unless both are positive.
} irg_ratio;

// One for each measure from latency on that both sides have.
typedef IRG_VECTOR(irg_ratio) irg_ratios;

// It is IRG_NOT_MEASURED if there is none.
irg_ratio irg_find_ratio(const irg_ratios *ratios, irg_measure measure, const char *metric);

typedef struct {
  const irg_entry *a, *b;  // One may be NULL.
  bool is_rebased;         // Its program or data differ, so only its status is compared.
  bool has_other_bounds;   // Its yardsticks differ, so its accuracy is not compared.
  bool has_same_code;      // On the same runtime, so its latency is unchanged.
  irg_conclusion status, accuracy;
  irg_ratios ratios;
} irg_pair;

typedef struct {
  const irg_side *a, *b;
  const irg_policy *policy;
  bool fails;  // Something is worse that the policy does not excuse.
  IRG_VECTOR(irg_pair) pairs;
  irg_ratios means;               // Geometric.
  int shared, unshared;           // Cases of the paired backends that both sides ran; only one.
  int regressions, improvements;  // Among the pairs' conclusions.
  int uninterleaved, assumed;     // Timed pairs from separate runs; those of unknown noise.
  int in_one_process;             // Timed pairs from one run, whose code may differ.
  double machine_ratio;           // Of the calibration probes, B over A; 1 if not known.
} irg_comparison;

// It borrows its arguments.
irg_comparison irg_compare_sides(const irg_side *a, const irg_side *b, const irg_policy *policy);

// Whether a pair or a mean is IRG_WORSE, or IRG_BETTER.
bool irg_comparison_has(const irg_comparison *comparison, irg_conclusion conclusion);
void irg_comparison_free(irg_comparison *comparison);

#endif
