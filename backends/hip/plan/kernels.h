// Each family of kernels, as functions from views to views.
#ifndef IRGATE_BACKENDS_HIP_PLAN_KERNELS_H
#define IRGATE_BACKENDS_HIP_PLAN_KERNELS_H

#include "backends/hip/plan/recipe.h"

// ---- map.c

// `from` has the type of `to`, and its shape or none. `to` is in memory.
void hip_copy(hip_plan *plan, hip_view from, hip_view to);

// Writes each of `values` to its offset in `to`, which is dense, unless the offset is negative. No
// two offsets are the same.
void hip_put(hip_plan *plan, hip_view values, hip_view offsets, hip_view to);

// These launch nothing if the view will do as it is. A dense view is in memory too.
hip_view hip_in_memory(hip_plan *plan, hip_view view);
hip_view hip_dense(hip_plan *plan, hip_view view);
hip_view hip_reshape(hip_plan *plan, hip_view view, const irg_shape *shape);

// Dense, in memory of its own.
hip_view hip_clone(hip_plan *plan, hip_view view, bool is_constant);

// Launches the loop, and gives the last of each of its values.
void hip_run_loop(hip_plan *plan, const hip_loop *loop, hip_view *out_results);

// ---- reduce.c

// Folds the dimensions from `kept` on, and the scalar `initial` unless that is NULL.
hip_view hip_reduce(hip_plan *plan, hip_operation operation, hip_view input, int kept,
                    const hip_view *initial);

// ---- matrix.c

// From [batch..., rows..., columns...] to [batch..., row, column], with at most HIP_MAX_RANK batch
// dimensions.
hip_view hip_as_matrices(hip_plan *plan, hip_view view, int batch_rank, int row_rank);

// [batch..., m, k] by [batch..., n, k]. The matrix cores sum floats of up to 32 bits in f32, and i8
// in i32. Other types are summed in f64 or i64.
hip_view hip_matmul(hip_plan *plan, hip_view a, hip_view b);

typedef struct {
  hip_view queries, keys, values;  // [batch..., query or key, head]
  hip_view scale;                  // An f32.
  hip_view mask;                   // [batch..., query, key], or without a buffer.
} hip_attention_operands;

bool hip_can_fuse_attention(const hip_attention_operands *operands);
hip_view hip_fused_attention(hip_plan *plan, const hip_attention_operands *operands);

#endif
