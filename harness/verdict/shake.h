// Exaggerates the rounding error of sums. Two orders of summation are too few samples of it: where
// a sum is next rounded to a narrow type or compared, a third order may land across a boundary that
// neither came near.
#ifndef IRGATE_VERDICT_SHAKE_H
#define IRGATE_VERDICT_SHAKE_H

#include "reference/reference.h"

// How many times further than an honest sum a shaken one strays.
enum { IRG_SHAKE_GAIN = 2 };

typedef struct {
  uint64_t seed;
  bool has_shaken;
} irg_shaker;

// An observer of the reference, whose context is an `irg_shaker`.
void irg_shake(void *context, const irg_op *op, irg_tensor *const *results);

#endif
