// Each family of kernels, as functions from views to views.
#ifndef IRGATE_BACKENDS_HIP_PLAN_KERNELS_H
#define IRGATE_BACKENDS_HIP_PLAN_KERNELS_H

#include "backends/hip/plan/plan.h"

// ---- map.c

// With the strides of view `index` of `axes`. Unless the kernel only moves the elements, it must
// know their type.
hip_operand hip_operand_of(hip_plan *plan, const hip_view *view, const hip_axes *axes, int index,
                           bool computes);

// Whether a thread's elements are adjacent and aligned, given that the other axes keep them so.
bool hip_runs_are_whole(const hip_view *view, const hip_axes *axes, int index);

// The inputs have one shape, but for scalars. `relations` is for HIP_COMPARE.
hip_view hip_map(hip_plan *plan, hip_operation operation, unsigned relations, irg_element element,
                 const hip_view *inputs, int count);
hip_view hip_unary(hip_plan *plan, hip_operation operation, hip_view input);
hip_view hip_binary(hip_plan *plan, hip_operation operation, hip_view left, hip_view right);
hip_view hip_iota(hip_plan *plan, irg_element element, const irg_shape *shape, int dimension);

// `from` has the type of `to`, and its shape or none.
void hip_copy(hip_plan *plan, hip_view from, hip_view to);

// These launch nothing if the view will do as it is.
hip_view hip_convert(hip_plan *plan, hip_view view, irg_element element);
hip_view hip_dense(hip_plan *plan, hip_view view);
hip_view hip_reshape(hip_plan *plan, hip_view view, const irg_shape *shape);

// ---- reduce.c

// Folds the dimensions from `kept` on, and the scalar `initial` unless that is NULL.
hip_view hip_reduce(hip_plan *plan, hip_operation operation, hip_view input, int kept,
                    const hip_view *initial);

// ---- matrix.c

// From [batch..., rows..., columns...] to [batch..., row, column], with at most HIP_MAX_RANK batch
// dimensions.
hip_view hip_as_matrices(hip_plan *plan, hip_view view, int batch_rank, int row_rank);

// [batch..., m, k] by [batch..., n, k], summed in f32; or in i32, if both are i8.
hip_view hip_matmul(hip_plan *plan, hip_view a, hip_view b);

typedef struct {
  hip_view queries, keys, values;  // [batch..., query or key, head]
  hip_view scale;                  // An f32.
  hip_view mask;                   // [batch..., query, key], or without a buffer.
} hip_attention_operands;

bool hip_can_fuse_attention(const hip_attention_operands *operands);
hip_view hip_fused_attention(hip_plan *plan, const hip_attention_operands *operands);

#endif
