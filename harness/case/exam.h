// An exam is one function on one set of inputs, with what its outputs must meet. A case's first is
// its program on its own data. The others are that program on further input sets, and its stages.
#ifndef IRGATE_CASE_EXAM_H
#define IRGATE_CASE_EXAM_H

#include "verdict/criterion.h"

typedef struct {
  irg_numerics numerics;
  irg_criterion criterion;
  irg_reference *reference;  // While the criterion has only its truth.
} irg_exam_rule;

// It borrows all but its `rules`.
typedef struct {
  const char *name;  // No other exam of the case has it.
  const irg_function *function;
  irg_tensor *const *inputs;
  irg_tensor *const *stored;  // The outputs that the user expects, or NULL.
  irg_bounds bounds;
  const char *case_key;  // In the cache; "" for none.
  int most_variants;
  double least_work;  // Of one run.
  uint64_t trip_limit;
  bool is_nonfinite;  // Its data is, or makes, NaN or infinity where the first set does not.

  const irg_criterion *strict;  // Its criterion without numerics, if that is another's.
  IRG_VECTOR(irg_exam_rule *) rules;
} irg_exam;

void irg_exam_free(irg_exam *exam);

// The criterion for a backend that may do `numerics`. It is found once, or taken from the cache.
IRG_MUST_USE const irg_criterion *irg_exam_criterion(irg_exam *exam, irg_numerics numerics,
                                                     irg_error *error);

// The same without numerics, but perhaps with no more than its expected values.
IRG_MUST_USE const irg_criterion *irg_exam_truth(irg_exam *exam, irg_error *error);

// About the work of finding a criterion.
double irg_exam_work(const irg_exam *exam, irg_numerics numerics);

// The numerics that are allowed: to the backend, and to whatever made the stored outputs.
typedef struct {
  irg_numerics backend, stored;
} irg_licence;

// Judges outputs of their declared types. One that is NULL is left out. A failure names the
// numerics that would explain it, and a pass has those that it `needed`.
void irg_exam_judge(irg_exam *exam, irg_tensor *const *outputs, irg_licence licence,
                    irg_verdict *out_verdict);

// The criterion that such a backend is held to; NULL if the exam is waived, or on failure.
const irg_criterion *irg_exam_binding_criterion(irg_exam *exam, irg_licence licence);

#endif
