// map and scan, and the table of the ops that have regions over elements.
#include "ir/geometry.h"
#include "reference/evaluators.h"
#include "reference/layout.h"
#include "reference/quantize.h"

static bool evaluate_map(irg_step *step) {
  return irg_step_apply(step, &step->op->regions[0], step->operands, &step->result_types[0]->shape,
                        step->results);
}

typedef struct {
  irg_step *step;
  int dimension;
  int input_count, output_count, carry_count;
  irg_tensor **arguments;  // The inputs' slices, then the carries.
  irg_tensor **yields;     // The outputs' slices, then the carries.
} scanner;

// The elements at one position along a dimension, which their shape then lacks.
static irg_layout slice_of(const irg_shape *whole, int dimension, int64_t position,
                           irg_shape *out_shape) {
  irg_layout dense = irg_dense_layout(whole);
  irg_layout layout = {.offset = position * dense.strides[dimension]};
  *out_shape = (irg_shape){0};
  for (int d = 0; d < whole->rank; d++) {
    if (d == dimension) continue;
    layout.strides[out_shape->rank] = dense.strides[d];
    irg_shape_append(out_shape, whole->dims[d]);
  }
  return layout;
}

static bool check_yield(const scanner *s, int index, const irg_shape *expected) {
  const irg_shape *actual = &s->yields[index]->shape;
  if (irg_shape_equal(actual, expected)) return true;
  return irg_fail(s->step->error, "the body's result %d has the shape %s, not %s", index,
                  irg_shape_label(actual).text, irg_shape_label(expected).text);
}

static bool scan_position(scanner *s, int64_t position) {
  irg_step *step = s->step;
  irg_shape shape;
  for (int i = 0; i < s->input_count; i++) {
    irg_layout from = slice_of(&step->operands[i]->shape, s->dimension, position, &shape);
    IRG_TRY(s->arguments[i] = irg_strided(step->operands[i], &shape, &from, step->error));
  }
  IRG_TRY(irg_step_run_dequantized(step, &step->op->regions[0], s->arguments, s->yields));
  for (int i = 0; i < s->output_count; i++) {
    irg_layout to = slice_of(&step->results[i]->shape, s->dimension, position, &shape);
    irg_layout from = irg_dense_layout(&shape);
    IRG_TRY(check_yield(s, i, &shape));
    irg_copy_strided(&shape, s->yields[i], &from, step->results[i], &to);
    irg_tensors_release(&s->yields[i], 1);
  }
  for (int i = s->output_count; i < step->op->result_count; i++) {
    IRG_TRY(check_yield(s, i, &step->result_types[i]->shape));
    s->arguments[s->input_count + i - s->output_count] = s->yields[i];
    s->yields[i] = NULL;
  }
  return true;
}

static void move_all(irg_tensor **from, irg_tensor **to, int count) {
  for (int i = 0; i < count; i++) {
    to[i] = from[i];
    from[i] = NULL;
  }
}

static bool scan(scanner *s) {
  irg_step *step = s->step;
  for (int i = 0; i < s->output_count; i++) IRG_TRY(irg_step_allocate(step, i));
  if (s->input_count + s->output_count == 0) {
    return irg_fail(step->error, "it has neither inputs nor outputs, and so no length");
  }
  int64_t length = (s->input_count ? step->operands : step->results)[0]->shape.dims[s->dimension];
  bool backwards = irg_op_integer(step->op, IRG_ATTR_IS_REVERSE);
  move_all(step->operands + s->input_count, s->arguments + s->input_count, s->carry_count);
  for (int64_t i = 0; i < length; i++) IRG_TRY(scan_position(s, backwards ? length - 1 - i : i));
  move_all(s->arguments + s->input_count, step->results + s->output_count, s->carry_count);
  return true;
}

static bool evaluate_scan(irg_step *step) {
  const irg_op *op = step->op;
  scanner s = {
      .step = step,
      .dimension = (int)irg_op_integer(op, IRG_ATTR_DIMENSION),
      .input_count = irg_op_scan_input_count(irg_frame_function(step->frame), op),
      .arguments = IRG_NEW(irg_tensor *, op->operand_count),
      .yields = IRG_NEW(irg_tensor *, op->result_count),
  };
  s.carry_count = op->operand_count - s.input_count;
  s.output_count = op->result_count - s.carry_count;
  bool ok = scan(&s);
  irg_tensors_free(s.arguments, op->operand_count);
  irg_tensors_free(s.yields, op->result_count);
  return ok;
}

irg_evaluator *const irg_region_evaluators[IRG_OP_COUNT] = {
    [IRG_OP_MAP] = evaluate_map,
    [IRG_OP_REDUCE] = irg_evaluate_reduce,
    [IRG_OP_REDUCE_WINDOW] = irg_evaluate_reduce_window,
    [IRG_OP_SCAN] = evaluate_scan,
    [IRG_OP_SCATTER] = irg_evaluate_scatter,
    [IRG_OP_SELECT_AND_SCATTER] = irg_evaluate_select_and_scatter,
    [IRG_OP_SORT] = irg_evaluate_sort,
    [IRG_OP_TOP_K] = irg_evaluate_top_k,
};
