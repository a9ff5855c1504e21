// The criterion that a program's outputs must meet on one set of inputs: a truth and a tolerance
// for each, found by running the reference.
#ifndef IRGATE_VERDICT_CRITERION_H
#define IRGATE_VERDICT_CRITERION_H

#include "reference/reference.h"
#include "verdict/tolerance.h"

// Zero-initialise it, and free it whatever happens.
typedef struct {
  int output_count;
  irg_tolerance **tolerances;
  uint64_t trip_count;  // Of all loops, in the wide run.
  bool is_overridden;
} irg_criterion;

// The first step: one wide run. `reference` was compiled from `function`.
IRG_MUST_USE bool irg_criterion_find_truth(irg_criterion *criterion, const irg_function *function,
                                           const irg_reference *reference,
                                           irg_tensor *const *inputs, irg_error *error);

// The second: runs the honest variants, more of them the less `work` one run is.
IRG_MUST_USE bool irg_criterion_find_tolerances(irg_criterion *criterion,
                                                const irg_reference *reference,
                                                irg_tensor *const *inputs, double work,
                                                irg_error *error);
void irg_criterion_free(irg_criterion *criterion);

// Puts the user's bounds in place of the derived ones, if they are given.
void irg_criterion_override(irg_criterion *criterion, irg_bounds bounds);

// Adds to `verdict`, which starts as a pass. `stored` is NULL, or has a tensor for each output.
// An output that is NULL is left out.
void irg_criterion_judge(const irg_criterion *criterion, irg_tensor *const *outputs,
                         irg_tensor *const *stored, irg_verdict *verdict);
bool irg_criterion_accepts(const irg_criterion *criterion, irg_tensor *const *outputs,
                           irg_tensor *const *stored);

// The largest share of NaN and infinity in the truth of any output.
double irg_criterion_nonfinite_share(const irg_criterion *criterion);

// Sets `out_reason` to why passing the criterion would prove nothing, or to NULL.
IRG_MUST_USE bool irg_criterion_find_weakness(const irg_criterion *criterion,
                                              irg_tensor *const *stored, const char **out_reason,
                                              irg_error *error);

// Names each output that proves nothing, for a pass that the others have earned.
void irg_criterion_note_weak_outputs(const irg_criterion *criterion, irg_tensor *const *stored,
                                     irg_verdict *verdict);

#endif
