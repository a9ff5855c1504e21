// Launches of reduce.hip.
#include <math.h>
#include <string.h>

#include "backends/hip/plan/kernels.h"
#include "backends/hip/plan/program.h"

// A longer reduction is cut into segments, whose totals a second launch folds.
enum { MOST_RUNS_A_THREAD = 64, MOST_SEGMENTS = 1024, MOST_GROUP_SHIFT = 8 };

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

// Neighbouring threads should read neighbouring elements: terms of one output, or one of each. With
// many outputs, a thread had better fold several runs than wait at more barriers.
static uint32_t choose_group_shift(const hip_axes *outputs, const hip_reduce_arguments *arguments) {
  enum { THREADS_OF_A_CARD = 1 << 16, LEAST_SHIFT = 4 };
  if (outputs->strides[0][0] == 1 && outputs->sizes[0] >= HIP_THREADS / 4) return 0;
  uint32_t shift = 0;
  while (shift < MOST_GROUP_SHIFT && 1U << shift < arguments->terms.space.count &&
         (shift < LEAST_SHIFT || (uint64_t)arguments->outputs.count << shift < THREADS_OF_A_CARD))
    shift++;
  return shift;
}

static void place_terms(const hip_draft *draft, const hip_axes *outputs, const hip_axes *terms,
                        hip_reduce_arguments *arguments) {
  arguments->outputs = hip_space_of(outputs);
  hip_finish_program(draft, *terms, &arguments->terms);
  for (int i = 0; i < draft->view_count; i++) {
    hip_operand *operand = &arguments->terms.operands[i];
    for (int d = 0; d < outputs->rank; d++) {
      operand->output_strides[d] = (int32_t)outputs->strides[i][d];
      operand->is_wide &= outputs->strides[i][d] % HIP_MAP_WIDTH == 0;
    }
  }
  arguments->group_shift = choose_group_shift(outputs, arguments);
  int64_t runs = IRG_MAX(arguments->terms.space.count, 1);
  int64_t length = (int64_t)MOST_RUNS_A_THREAD << arguments->group_shift;
  length *= IRG_CEIL_DIV(runs, length * MOST_SEGMENTS);
  arguments->segment_length = (uint32_t)length;
  arguments->segment_count = (uint32_t)IRG_CEIL_DIV(runs, length);
}

static void draft_terms(hip_plan *plan, const hip_view *input, int kept, bool is_constant,
                        hip_reduce_arguments *arguments) {
  hip_draft *draft = hip_draft_program(plan, &(hip_goal){input, .is_constant = is_constant});
  draft->views[0].shape = input->shape;  // A number has no view.
  hip_axes outputs = hip_merge_axes(draft->views, draft->view_count, 0, kept);
  hip_axes terms = hip_merge_axes(draft->views, draft->view_count, kept, input->shape.rank);
  if (!plan->failed) place_terms(draft, &outputs, &terms, arguments);
  free(draft);
}

// Even if no dimensions merge.
static bool surely_fits(const irg_shape *shape, int kept) {
  int counts[2] = {0};
  for (int d = 0; d < shape->rank; d++) counts[d >= kept] += shape->dims[d] > 1;
  return counts[0] <= HIP_MAX_RANK && counts[1] <= HIP_MAX_RANK;
}

static hip_view fold(hip_plan *plan, hip_operation operation, hip_view input, int kept,
                     const hip_view *initial, irg_element element) {
  if (!irg_shape_is_sane(&input.shape) || irg_shape_count(&input.shape) > HIP_MOST_ELEMENTS)
    hip_refuse(plan, "on a tensor of 2^31 elements or more");
  if (!surely_fits(&input.shape, kept) || irg_shape_count(&input.shape) == 0)
    input = hip_dense(plan, input);
  bool is_constant = input.buffer->is_constant && (!initial || initial->buffer->is_constant);
  hip_reduce_arguments arguments = {.operation = operation,
                                    .identity = identity_of(operation, element)};
  hip_view first =
      initial ? hip_in_memory(plan, hip_convert(plan, *initial, input.element)) : input;
  draft_terms(plan, &input, kept, is_constant, &arguments);

  bool is_last = arguments.segment_count <= 1;
  irg_shape shape = input.shape;
  shape.rank = kept;
  if (!is_last) irg_shape_append(&shape, arguments.segment_count);
  hip_view output = hip_new(plan, is_last ? element : widest_of_kind(element), &shape, is_constant);
  hip_axes none = {.rank = 1};
  arguments.term_type = hip_type_of(plan, input.element);
  arguments.output_type = hip_type_of(plan, output.element);
  arguments.output = hip_operand_of(&output, &none, 0);
  if (initial && is_last) arguments.initial = hip_operand_of(&first, &none, 0);
  int64_t threads = (int64_t)arguments.outputs.count << arguments.group_shift;
  hip_emit(plan, "reduce", is_constant, IRG_CEIL_DIV(threads, HIP_THREADS), arguments.segment_count,
           &arguments, sizeof arguments);
  return is_last ? output : fold(plan, operation, output, kept, initial, element);
}

hip_view hip_reduce(hip_plan *plan, hip_operation operation, hip_view input, int kept,
                    const hip_view *initial) {
  return fold(plan, operation, input, kept, initial, input.element);
}
