// Elementwise ops that are not computed yet. These functions launch nothing: each gives a view of a
// buffer that has only a recipe. The launch that first reads such a buffer works it out on the way,
// which is how chains of ops are fused with each other and with reductions.
#ifndef IRGATE_BACKENDS_HIP_PLAN_RECIPE_H
#define IRGATE_BACKENDS_HIP_PLAN_RECIPE_H

#include "backends/hip/plan/plan.h"

typedef struct hip_recipe {
  hip_operation operation;
  hip_type from, to;
  uint64_t detail;
  irg_element element;
  irg_shape shape;
  int operand_count;
  hip_view operands[3];  // They have its shape.
  hip_view place;        // What HIP_TAKE reads, or HIP_OFFSETS counts in.
  int depth;
  bool is_cheap;  // It reads no memory, and takes few steps.
  bool varies;    // With the values of a loop, so it exists only within that loop.
} hip_recipe;

// Unless its elements are only moved, the kernels must know the type.
hip_type hip_type_of(hip_plan *plan, irg_element element);

// The inputs have one shape, but for scalars.
hip_view hip_map(hip_plan *plan, hip_operation operation, irg_element element,
                 const hip_view *inputs, int count);
hip_view hip_unary(hip_plan *plan, hip_operation operation, hip_view input);
hip_view hip_binary(hip_plan *plan, hip_operation operation, hip_view left, hip_view right);
hip_view hip_compare(hip_plan *plan, hip_view left, unsigned relations, hip_view right);
hip_view hip_select(hip_plan *plan, hip_view choice, hip_view if_true, hip_view if_false);
hip_view hip_convert(hip_plan *plan, hip_view view, irg_element element);

// A scalar with this code, which for an integer is its value.
hip_view hip_number(hip_plan *plan, irg_element element, int64_t code);

// A scalar of f64.
hip_view hip_real(hip_plan *plan, double value);

// `hip_binary` with a number of the left side's type.
hip_view hip_with(hip_plan *plan, hip_operation operation, hip_view left, int64_t code);

// Where each of the view's elements is in its buffer, counted from its first, as i32. Only the
// view's shape and strides are read.
hip_view hip_offsets(hip_plan *plan, const hip_view *view);
hip_view hip_iota(hip_plan *plan, irg_element element, const irg_shape *shape, int dimension);

// The elements of `from` at these offsets, which are in bounds.
hip_view hip_take(hip_plan *plan, hip_view from, hip_view offsets);

// The same codes, as another type of their size.
static inline hip_view hip_as(hip_view view, irg_element element) {
  view.element = element;
  return view;
}

// Keeps the buffer, and all that its recipe reads, for the op at this position.
void hip_keep(hip_buffer *buffer, int position);

// A loop that each element goes through by itself, within one launch. It runs at least once, and
// goes on while `again` holds for any element of a wave, so further rounds must leave the others as
// they are.
enum { HIP_MOST_CARRIED = 8 };
typedef struct {
  int count;
  hip_view initial[HIP_MOST_CARRIED], carried[HIP_MOST_CARRIED];
  hip_view next[HIP_MOST_CARRIED], again;  // Recipes of `carried`, for the caller to set.
} hip_loop;

// Adds a value to a loop over this shape, and returns its place there.
int hip_carry(hip_plan *plan, hip_loop *loop, const irg_shape *shape, hip_view initial);

#endif
