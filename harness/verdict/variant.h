// Runs of the reference that stand in for honest compilers. Each takes other liberties: in the
// order of sums, in where it rounds, and in how exact its library is.
#ifndef IRGATE_VERDICT_VARIANT_H
#define IRGATE_VERDICT_VARIANT_H

#include "reference/reference.h"

// Variant 0 is the reference's own default.
typedef struct {
  int number;
  irg_numerics numerics;
  bool is_plain;  // It only reorders, jitters and flushes.
  // What becomes of a decision, such as a comparison, whose operands stray from the truth. With 0
  // it is taken as in the truth, and with 1 as it falls. Others multiply the straying.
  int decision_gain;
  irg_corners *corners;
} irg_variant;

// The variants of one function on one set of inputs, all of which must outlive it.
typedef struct irg_variants irg_variants;

irg_variants *irg_variants_new(const irg_function *function, const irg_reference *reference,
                               irg_tensor *const *inputs);
void irg_variants_free(irg_variants *variants);

// The wide run, which comes first. It fails after `trips->limit` trips, unless that is 0.
IRG_MUST_USE bool irg_variants_run_truth(irg_variants *variants, irg_trip_meter *trips,
                                         irg_tensor **out_outputs, double *out_work,
                                         irg_error *error);

// Whether the function has floats. If not, all variants are one.
bool irg_variants_differ(const irg_variants *variants);

typedef struct {
  int gain;              // How many times it exaggerated its errors.
  bool decisions_stray;  // Some decision had other operands than in the truth.
} irg_variant_outcome;

// Outputs of narrow types come in f32, before their last rounding. Several may run at once.
IRG_MUST_USE bool irg_variants_run(const irg_variants *variants, irg_variant variant,
                                   irg_tensor **out_outputs, irg_variant_outcome *out_outcome,
                                   irg_error *error);

#endif
