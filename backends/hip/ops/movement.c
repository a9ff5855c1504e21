// Ops that only move elements. Most give another view of the same buffer.
#include <string.h>

#include "backends/hip/ops/ops.h"

static const int64_t *list_of(const hip_op *op, irg_key key) {
  return irg_op_list(op->source, key).items;
}

static hip_view constant(const hip_op *op) {
  const irg_tensor *value = irg_op_attribute(op->source, IRG_ATTR_VALUE)->tensor;
  int64_t code = 0;
  bool is_number = value->shape.rank == 0 && irg_element_bytes(value->element) <= (int)sizeof code;
  if (is_number) memcpy(&code, value->data, irg_element_bytes(value->element));
  hip_view data = is_number ? hip_number(op->plan, value->element, code)
                            : hip_upload(op->plan, value->element, &value->shape, value->data);
  return hip_view_broadcast(&data, &op->result_types->shape, NULL);
}

static hip_view slice(const hip_op *op) {
  hip_view view = op->operands[0];
  for (int d = 0; d < view.shape.rank; d++) {
    hip_view_narrow(&view, d, list_of(op, IRG_ATTR_START_INDICES)[d],
                    op->result_types->shape.dims[d], list_of(op, IRG_ATTR_STRIDES)[d]);
  }
  return view;
}

static hip_view reverse(const hip_op *op) {
  hip_view view = op->operands[0];
  irg_list dimensions = irg_op_list(op->source, IRG_ATTR_DIMENSIONS);
  for (int i = 0; i < dimensions.count; i++) {
    int64_t size = view.shape.dims[dimensions.items[i]];
    hip_view_narrow(&view, (int)dimensions.items[i], size - 1, size, -1);
  }
  return view;
}

static hip_view new_result(const hip_op *op) {
  bool is_constant = true;
  for (int i = 0; i < op->source->operand_count; i++) {
    is_constant &= op->operands[i].buffer->is_constant;
  }
  return hip_new(op->plan, op->result_types->element, &op->result_types->shape, is_constant);
}

static hip_view concatenate(const hip_op *op) {
  hip_view result = new_result(op);
  int dimension = (int)irg_op_integer(op->source, IRG_ATTR_DIMENSION);
  int64_t first = 0;
  for (int i = 0; i < op->source->operand_count; i++) {
    hip_view part = result;
    hip_view_narrow(&part, dimension, first, op->operands[i].shape.dims[dimension], 1);
    hip_copy(op->plan, op->operands[i], part);
    first += part.shape.dims[dimension];
  }
  return result;
}

// Negative padding cuts elements off.
hip_view hip_pad(hip_plan *plan, hip_view view, hip_view filler, const irg_shape *shape,
                 const int64_t *low, const int64_t *step) {
  int64_t firsts[IRG_MAX_RANK] = {0};
  for (int d = 0; d < shape->rank; d++) {
    firsts[d] = IRG_CEIL_DIV(IRG_MAX(-low[d], 0), step[d]);
    int64_t end = IRG_CEIL_DIV(IRG_MAX(shape->dims[d] - low[d], 0), step[d]);
    hip_view_narrow(&view, d, firsts[d], IRG_MAX(IRG_MIN(end, view.shape.dims[d]) - firsts[d], 0),
                    1);
  }
  if (irg_shape_equal(&view.shape, shape)) return view;
  hip_view result =
      hip_new(plan, view.element, shape, view.buffer->is_constant && filler.buffer->is_constant);
  hip_view inside = result;
  for (int d = 0; d < shape->rank; d++)
    hip_view_narrow(&inside, d, low[d] + firsts[d] * step[d], view.shape.dims[d], step[d]);
  hip_copy(plan, filler, result);
  hip_copy(plan, view, inside);
  return result;
}

static hip_view pad(const hip_op *op) {
  int64_t steps[IRG_MAX_RANK] = {0};
  for (int d = 0; d < op->result_types->shape.rank; d++)
    steps[d] = list_of(op, IRG_ATTR_PADDING_INTERIOR)[d] + 1;
  return hip_pad(op->plan, op->operands[0], op->operands[1], &op->result_types->shape,
                 list_of(op, IRG_ATTR_PADDING_LOW), steps);
}

hip_view hip_arrange(const hip_view *view, irg_list leading, irg_list trailing) {
  int64_t order[IRG_MAX_RANK];
  int count = 0;
  for (int i = 0; i < leading.count; i++) order[count++] = leading.items[i];
  for (int d = 0; d < view->shape.rank; d++) {
    if (!irg_list_has(leading, d) && !irg_list_has(trailing, d)) order[count++] = d;
  }
  for (int i = 0; i < trailing.count; i++) order[count++] = trailing.items[i];
  return hip_view_transpose(view, order);
}

static hip_view bitcast(const hip_op *op) {
  hip_view view = op->operands[0];
  irg_element elements[] = {view.element, op->result_types->element};
  if (irg_elements[elements[0]].bits == irg_elements[elements[1]].bits)
    return hip_as(view, elements[1]);
  for (int i = 0; i < 2; i++) {
    const irg_element_info *info = &irg_elements[elements[i]];
    if (info->bits != 8 * info->bytes || info->bytes > 8) hip_refuse(op->plan, "on %s", info->name);
  }
  return hip_view_dense(hip_clone(op->plan, view, view.buffer->is_constant).buffer, elements[1],
                        &op->result_types->shape);
}

static hip_view dimension_size(const hip_op *op) {
  int64_t size = op->operands->shape.dims[irg_op_integer(op->source, IRG_ATTR_DIMENSION)];
  return hip_number(op->plan, IRG_I32, size);
}

bool hip_lower_movement(const hip_op *op) {
  const irg_type *type = op->result_types;
  hip_view *result = op->results;
  switch (op->source->opcode) {
    case IRG_OP_AFTER_ALL: *result = hip_new(op->plan, type->element, &type->shape, true); break;
    case IRG_OP_BITCAST_CONVERT: *result = bitcast(op); break;
    case IRG_OP_CONCATENATE: *result = concatenate(op); break;
    case IRG_OP_CONSTANT: *result = constant(op); break;
    case IRG_OP_GET_DIMENSION_SIZE: *result = dimension_size(op); break;
    case IRG_OP_PAD: *result = pad(op); break;
    case IRG_OP_RESHAPE: *result = hip_reshape(op->plan, op->operands[0], &type->shape); break;
    case IRG_OP_REVERSE: *result = reverse(op); break;
    case IRG_OP_SLICE: *result = slice(op); break;
    case IRG_OP_BROADCAST_IN_DIM:
      *result = hip_view_broadcast(op->operands, &type->shape,
                                   list_of(op, IRG_ATTR_BROADCAST_DIMENSIONS));
      break;
    case IRG_OP_IOTA:
      *result = hip_iota(op->plan, type->element, &type->shape,
                         (int)irg_op_integer(op->source, IRG_ATTR_IOTA_DIMENSION));
      break;
    case IRG_OP_TRANSPOSE:
      *result = hip_view_transpose(op->operands, list_of(op, IRG_ATTR_PERMUTATION));
      break;
    case IRG_OP_OPTIMIZATION_BARRIER:
      for (int i = 0; i < op->source->result_count; i++) result[i] = op->operands[i];
      break;
    default: return false;
  }
  return true;
}
