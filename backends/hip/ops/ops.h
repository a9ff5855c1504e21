// From the ops of the IR to kernels.
#ifndef IRGATE_BACKENDS_HIP_OPS_OPS_H
#define IRGATE_BACKENDS_HIP_OPS_OPS_H

#include "backends/hip/plan/kernels.h"
#include "ir/geometry.h"

typedef struct {
  hip_plan *plan;
  const irg_function *function;
  hip_view *values;
  int *last_uses;  // By value: the position of the last op that needs it, or 0.
} hip_scope;

// An op with static shapes. `results` are for its lowering to set, unless the plan fails.
typedef struct {
  const hip_scope *scope;
  hip_plan *plan;
  const irg_op *source;
  const hip_view *operands;
  const irg_type *result_types;
  hip_view *results;
} hip_op;

// ---- lower.c

// Plans a region of ops on tensors, whose parameters are in `scope->values`. What it yields is kept
// until the plan's position, which is then just past its last op.
void hip_lower_region(const hip_scope *scope, const irg_region *region);

// Plans a region of elementwise ops on scalars for whole tensors at once. The arguments have one
// shape or none, and so have the results.
void hip_apply_region(const hip_scope *scope, const irg_region *region, const hip_view *arguments,
                      hip_view *out_results);

// Calls `visit` on each value that the op or its regions use.
void hip_each_use(const irg_op *op, void (*visit)(irg_value value, void *context), void *context);

// ---- Families of ops. These return false for an opcode that is not theirs.

bool hip_lower_elementwise(const hip_op *op);
bool hip_lower_complex(const hip_op *op);
bool hip_lower_movement(const hip_op *op);

void hip_lower_attention(const hip_op *op);
void hip_lower_batch_norm(const hip_op *op);
void hip_lower_branch(const hip_op *op);
void hip_lower_convolution(const hip_op *op);
void hip_lower_dot(const hip_op *op);
void hip_lower_dynamic_slice(const hip_op *op);
void hip_lower_dynamic_update_slice(const hip_op *op);
void hip_lower_fft(const hip_op *op);
void hip_lower_gather(const hip_op *op);
void hip_lower_generic(const hip_op *op);
void hip_lower_random_bits(const hip_op *op);
void hip_lower_reduce(const hip_op *op);
void hip_lower_reduce_window(const hip_op *op);
void hip_lower_scatter(const hip_op *op);
void hip_lower_select_and_scatter(const hip_op *op);
void hip_lower_sort(const hip_op *op);
void hip_lower_top_k(const hip_op *op);
void hip_lower_while(const hip_op *op);

// ---- What the families share

// False unless the opcode is one that `hip_reduce` folds by.
bool hip_find_combiner(irg_opcode opcode, hip_operation *out_operation);

// Signed integers that are in the total order of these floats.
hip_view hip_total_order(hip_plan *plan, hip_view view);

// Puts the dimensions in `leading` first, those in `trailing` last, and the rest between.
hip_view hip_arrange(const hip_view *view, irg_list leading, irg_list trailing);

// Each element goes to `low` + `step` times its index, in a tensor of `shape` that is otherwise
// `filler`.
hip_view hip_pad(hip_plan *plan, hip_view view, hip_view filler, const irg_shape *shape,
                 const int64_t *low, const int64_t *step);

// As [position of the window..., position within it...], with an axis for each dimension.
hip_view hip_windows(hip_plan *plan, hip_view view, hip_view filler, const irg_window_axis *axes);

// Of a view whose dimensions from `kept` on count as one: for each element of `shape`, which starts
// with the kept ones, the term at `position`.
hip_view hip_term_at(hip_plan *plan, const hip_view *terms, int kept, const irg_shape *shape,
                     hip_view position);

// Sets what a loop's `count` values from `first` on become: the results of `body` where
// `is_active`.
void hip_fold_step(const hip_scope *scope, const irg_region *body, const hip_view *arguments,
                   hip_view is_active, hip_loop *loop, int first);

// The flat offsets that put each row of [row, column] in order, stably. `precedes` compares the
// elements at two offsets.
typedef hip_view (*hip_order)(const void *context, hip_view left, hip_view right);
hip_view hip_sort_offsets(hip_plan *plan, int64_t rows, int64_t columns, hip_order precedes,
                          const void *context);

// The op's first operand, dense and free to be overwritten. It is copied unless nothing else needs
// it. Whatever else the op reads must be in memory by now.
hip_view hip_overwritable(const hip_op *op, hip_view operand, bool is_constant);

// Component `index` of each of a gather's or a scatter's index vectors, as i64. One too large for
// any tensor is cut down.
hip_view hip_index_component(hip_plan *plan, hip_view indices, int64_t vector_dimension, int index);

// A complex number's parts as f64, which are 0 for the imaginary one of a real number; and back.
typedef struct {
  hip_view real, imaginary;
} hip_parts;
hip_parts hip_parts_of(hip_plan *plan, hip_view view);
hip_view hip_complex(hip_plan *plan, hip_parts parts);

#endif
