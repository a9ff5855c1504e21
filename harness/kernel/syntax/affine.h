// Affine maps, as programs for a small stack machine.
#ifndef IRGATE_KERNEL_SYNTAX_AFFINE_H
#define IRGATE_KERNEL_SYNTAX_AFFINE_H

#include "kernel/program.h"

enum { GPU_MOST_MAP_INPUTS = 64, GPU_BROADCAST = -1 };

typedef struct {
  int input_count;  // Dimensions, then symbols.
  int result_count, step_count;
  const struct gpu_affine_step *steps;
} gpu_map;

IRG_MUST_USE bool gpu_parse_map(irg_view text, irg_arena *arena, gpu_map *out_map,
                                irg_error *error);

// Gives at most IRG_MAX_RANK results. Fails on a divisor that is not positive.
IRG_MUST_USE bool gpu_map_apply(const gpu_map *map, const int64_t *inputs, int64_t *out_results,
                                irg_error *error);

// A map whose every result is an input of its own, or the constant 0.
typedef struct {
  int input_count, result_count;
  int inputs[IRG_MAX_RANK];  // By result: its input, or GPU_BROADCAST.
} gpu_projection;

IRG_MUST_USE bool gpu_parse_projection(irg_view text, gpu_projection *out_projection,
                                       irg_error *error);

#endif
