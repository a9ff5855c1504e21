// The loops of a contraction, which `indexing_maps` give for its two factors and its accumulator.
#ifndef IRGATE_KERNEL_OPS_NEST_H
#define IRGATE_KERNEL_OPS_NEST_H

#include "kernel/ops/ops.h"

enum { GPU_LHS, GPU_RHS, GPU_ACCUMULATOR };

// The dimensions of an operand that its map leaves out are its tile.
typedef struct {
  irg_shape loops;
  int64_t strides[3][IRG_MAX_RANK];  // By operand and loop, in rows.
  int tile_rows[3];
} gpu_nest;

// Also checks that the result has the accumulator's type.
IRG_MUST_USE bool gpu_check_nest(gpu_check *check, gpu_nest *out_nest);

static inline int gpu_nest_row(const gpu_nest *nest, int operand, const int64_t *index) {
  int64_t row = 0;
  for (int d = 0; d < nest->loops.rank; d++) row += index[d] * nest->strides[operand][d];
  return (int)row;
}

#endif
