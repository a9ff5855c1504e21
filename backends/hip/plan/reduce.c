// Launches of reduce.hip.
#include <math.h>
#include <string.h>

#include "backends/hip/plan/kernels.h"

// A longer reduction is cut into segments, whose totals a second launch folds.
enum { MOST_TERMS_A_THREAD = 256, MOST_SEGMENTS = 1024, MOST_GROUP_SHIFT = 8 };

static uint64_t identity_of(hip_operation operation, irg_element element) {
  if (irg_element_is(element, IRG_KIND_FLOAT)) {
    double real = operation == HIP_ADD        ? -0.0
                  : operation == HIP_MULTIPLY ? 1
                  : operation == HIP_MAXIMUM  ? -INFINITY
                                              : INFINITY;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
  }
  uint64_t least = irg_element_is(element, IRG_KIND_SIGNED) ? UINT64_C(1) << 63 : 0;
  switch (operation) {
    case HIP_MULTIPLY: return 1;
    case HIP_MAXIMUM: return least;
    case HIP_MINIMUM: return ~least;
    case HIP_AND: return UINT64_MAX;
    default: return 0;
  }
}

static irg_element widest_of_kind(irg_element element) {
  if (irg_element_is(element, IRG_KIND_FLOAT)) return IRG_F64;
  return irg_element_is(element, IRG_KIND_SIGNED) ? IRG_I64 : IRG_U64;
}

// Neighbouring threads should read neighbouring elements: terms of one output, or one of each.
static uint32_t choose_group_shift(const hip_axes *outputs, int64_t term_count) {
  if (outputs->strides[0][0] == 1 && outputs->sizes[0] >= HIP_THREADS / 4) return 0;
  uint32_t shift = 0;
  while (shift < MOST_GROUP_SHIFT && HIP_MAP_WIDTH << shift < term_count) shift++;
  return shift;
}

static hip_view fold(hip_plan *plan, hip_operation operation, hip_view input, int kept,
                     const hip_view *initial, irg_element element) {
  if (irg_shape_count(&input.shape) > HIP_MOST_ELEMENTS) {
    hip_refuse(plan, "on a tensor of 2^31 elements or more");
  }
  hip_axes outputs = hip_merge_axes(&input, 1, 0, kept);
  hip_axes terms = hip_merge_axes(&input, 1, kept, input.shape.rank);
  if (outputs.rank > HIP_MAX_RANK || terms.rank > HIP_MAX_RANK) {
    return fold(plan, operation, hip_unary(plan, HIP_COPY, input), kept, initial, element);
  }
  hip_reduce_arguments arguments = {
      .outputs = hip_space_of(&outputs),
      .terms = hip_space_of(&terms),
      .input = hip_operand_of(plan, &input, &outputs, 0, true),
      .operation = operation,
      .identity = identity_of(operation, element),
  };
  for (int d = 0; d < terms.rank; d++) arguments.term_strides[d] = (int32_t)terms.strides[0][d];
  arguments.input.is_wide = hip_runs_are_whole(&input, &terms, 0);
  for (int d = 0; d < outputs.rank; d++) {
    arguments.input.is_wide &= outputs.strides[0][d] % HIP_MAP_WIDTH == 0;
  }

  int64_t term_count = IRG_MAX(arguments.terms.count, 1);
  arguments.group_shift = choose_group_shift(&outputs, term_count);
  int64_t length = (int64_t)MOST_TERMS_A_THREAD << arguments.group_shift;
  length *= IRG_CEIL_DIV(term_count, length * MOST_SEGMENTS);
  arguments.segment_length = (uint32_t)length;
  int64_t segments = IRG_CEIL_DIV(term_count, length);

  irg_shape shape = input.shape;
  shape.rank = kept;
  if (segments > 1) irg_shape_append(&shape, segments);
  bool is_constant = input.buffer->is_constant && (!initial || initial->buffer->is_constant);
  hip_view output =
      hip_new(plan, segments > 1 ? widest_of_kind(element) : element, &shape, is_constant);
  hip_axes row = {.rank = 1, .strides = {{segments}}};
  arguments.output = hip_operand_of(plan, &output, &row, 0, true);
  arguments.has_initial = initial && segments == 1;
  if (arguments.has_initial) arguments.initial = hip_operand_of(plan, initial, &row, 0, true);

  int64_t threads = (int64_t)arguments.outputs.count << arguments.group_shift;
  hip_emit(plan, irg_element_is(element, IRG_KIND_FLOAT) ? "reduce_real" : "reduce_integer",
           &output, IRG_CEIL_DIV(threads, HIP_THREADS), segments, &arguments, sizeof arguments);
  return segments > 1 ? fold(plan, operation, output, kept, initial, element) : output;
}

hip_view hip_reduce(hip_plan *plan, hip_operation operation, hip_view input, int kept,
                    const hip_view *initial) {
  return fold(plan, operation, input, kept, initial, input.element);
}
