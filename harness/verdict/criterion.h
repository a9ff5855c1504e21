// The criterion that a program's outputs must meet on one set of inputs: a truth and a tolerance
// for each, found by running the reference.
#ifndef IRGATE_VERDICT_CRITERION_H
#define IRGATE_VERDICT_CRITERION_H

#include "verdict/tolerance.h"
#include "verdict/variant.h"

// Zero-initialise it, and free it whatever happens.
typedef struct {
  int output_count;
  irg_tolerance **tolerances;
  uint64_t trip_limit;  // Unless it is 0, the wide run fails after so many trips of all loops.
  uint64_t trip_count;  // Those that it made.
  double counted_work;
  unsigned corners;  // Those that the reference's default run met.
  bool is_overridden;
  irg_variants *variants;  // Between the two steps.
} irg_criterion;

// The first step: one wide run. `reference` was compiled from `function`.
IRG_MUST_USE bool irg_criterion_find_truth(irg_criterion *criterion, const irg_function *function,
                                           const irg_reference *reference,
                                           irg_tensor *const *inputs, irg_error *error);

typedef struct {
  double work;  // Of one run. The less it is, the more variants there are.
  irg_numerics numerics;
  int most_variants;  // 0 for IRG_MAX_VARIANTS. A small output gets twice as many.
  bool is_plain;      // See `irg_variant`.
} irg_criterion_options;

// The second, while all that the first was given still lives: runs the honest variants.
IRG_MUST_USE bool irg_criterion_find_tolerances(irg_criterion *criterion,
                                                irg_criterion_options options, irg_error *error);

// Both steps. The work is estimated, and is at least that of the options.
IRG_MUST_USE bool irg_criterion_find(irg_criterion *criterion, const irg_function *function,
                                     irg_tensor *const *inputs, irg_criterion_options options,
                                     irg_error *error);

// About the work of both steps.
double irg_criterion_work(const irg_function *function, irg_tensor *const *inputs,
                          irg_criterion_options options);

void irg_criterion_free(irg_criterion *criterion);

// Puts the user's bounds in place of the derived ones, if they are given.
void irg_criterion_override(irg_criterion *criterion, irg_bounds bounds);

// Adds to `verdict`, which starts as a pass. `stored` is NULL, or has a tensor for each output.
// An output that is NULL is left out.
void irg_criterion_judge(const irg_criterion *criterion, irg_tensor *const *outputs,
                         irg_tensor *const *stored, irg_verdict *verdict);
bool irg_criterion_accepts(const irg_criterion *criterion, irg_tensor *const *outputs,
                           irg_tensor *const *stored);

// Whether the outputs passed only because most of their values are left open.
bool irg_criterion_leaves_unjudged(const irg_criterion *criterion, const irg_verdict *verdict);

// The largest share of NaN and infinity in the truth of any output.
double irg_criterion_nonfinite_share(const irg_criterion *criterion);

#endif
