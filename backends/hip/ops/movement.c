// Ops that only move elements. Most give another view of the same buffer.
#include "backends/hip/ops/ops.h"

static const int64_t *list_of(const hip_op *op, irg_key key) {
  return irg_op_list(op->source, key).items;
}

static hip_view constant(const hip_op *op) {
  const irg_tensor *value = irg_op_attribute(op->source, IRG_ATTR_VALUE)->tensor;
  hip_view data = hip_upload(op->plan, value->element, &value->shape, value->data);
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
static hip_view pad(const hip_op *op) {
  hip_view result = new_result(op), from = op->operands[0], to = result;
  hip_copy(op->plan, op->operands[1], result);
  for (int d = 0; d < result.shape.rank; d++) {
    int64_t low = list_of(op, IRG_ATTR_PADDING_LOW)[d];
    int64_t step = list_of(op, IRG_ATTR_PADDING_INTERIOR)[d] + 1;
    int64_t first = IRG_CEIL_DIV(IRG_MAX(-low, 0), step);
    int64_t end = IRG_CEIL_DIV(IRG_MAX(result.shape.dims[d] - low, 0), step);
    int64_t count = IRG_MAX(IRG_MIN(end, from.shape.dims[d]) - first, 0);
    hip_view_narrow(&from, d, first, count, 1);
    hip_view_narrow(&to, d, low + first * step, count, step);
  }
  hip_copy(op->plan, from, to);
  return result;
}

static hip_view bitcast(const hip_op *op) {
  hip_view view = op->operands[0];
  irg_element elements[] = {view.element, op->result_types->element};
  for (int i = 0; i < 2; i++) {
    const irg_element_info *info = &irg_elements[elements[i]];
    if (info->bits != 8 * info->bytes || info->bytes > 8) hip_refuse(op->plan, "on %s", info->name);
  }
  if (irg_element_bytes(elements[0]) == irg_element_bytes(elements[1])) {
    view.element = elements[1];
    return view;
  }
  return hip_view_dense(hip_unary(op->plan, HIP_COPY, view).buffer, elements[1],
                        &op->result_types->shape);
}

static hip_view dimension_size(const hip_op *op) {
  int64_t size = op->operands->shape.dims[irg_op_integer(op->source, IRG_ATTR_DIMENSION)];
  return hip_scalar(op->plan, IRG_I32, &(int32_t){(int32_t)size});
}

bool hip_lower_movement(const hip_op *op) {
  const irg_type *type = op->result_types;
  hip_view *result = op->results;
  switch (op->source->opcode) {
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
