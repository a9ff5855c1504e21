#include "reference/structured/structured.h"

#include "reference/evaluators.h"

static irg_affine_map map_of(const irg_step *step, int operand) {
  return irg_op_map(irg_frame_function(step->frame), step->op, operand);
}

irg_shape irg_step_loops(const irg_step *step) {
  irg_shape loops = {0};
  for (int i = 0; i < step->op->operand_count; i++)
    irg_affine_find_sizes(map_of(step, i), &step->operands[i]->shape, &loops);
  return loops;
}

irg_layout irg_step_loop_layout(const irg_step *step, int operand) {
  irg_layout dense = irg_dense_layout(&step->operands[operand]->shape);
  irg_layout layout = {0};
  layout.offset = irg_affine_strides(map_of(step, operand), dense.strides, layout.strides);
  return layout;
}

int64_t irg_loop_offset(const irg_shape *loops, irg_loop_set set, const irg_layout *layout,
                        int64_t number) {
  int64_t offset = 0;
  for (int loop = loops->rank - 1; loop >= 0 && number > 0; loop--) {
    if (!(set >> loop & 1)) continue;
    offset += number % loops->dims[loop] * layout->strides[loop];
    number /= loops->dims[loop];
  }
  return offset;
}

irg_evaluator *const irg_structured_evaluators[IRG_OP_COUNT] = {
    [IRG_OP_GENERIC] = irg_evaluate_generic,
    [IRG_OP_ATTENTION] = irg_evaluate_attention,
    [IRG_OP_ONLINE_ATTENTION] = irg_evaluate_attention,
};
