// The affine maps of a kernel, and their values.
#ifndef IRGATE_KERNEL_SYNTAX_AFFINE_H
#define IRGATE_KERNEL_SYNTAX_AFFINE_H

#include "kernel/program.h"
#include "read/mlir/affine.h"

enum { GPU_BROADCAST = -1 };

IRG_MUST_USE bool gpu_parse_map(irg_view text, irg_arena *arena, mlir_map *out_map,
                                irg_error *error);

// Gives at most IRG_MAX_RANK results. Fails on a divisor that is not positive.
IRG_MUST_USE bool gpu_map_apply(const mlir_map *map, const int64_t *inputs, int64_t *out_results,
                                irg_error *error);

// A map whose every result is an input of its own, or the constant 0.
typedef struct {
  int input_count, result_count;
  int inputs[IRG_MAX_RANK];  // By result: its input, or GPU_BROADCAST.
} gpu_projection;

IRG_MUST_USE bool gpu_parse_projection(irg_view text, gpu_projection *out_projection,
                                       irg_error *error);

#endif
