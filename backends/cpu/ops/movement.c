// Ops that move elements to places that are known when compiling.
#include "backends/cpu/ops/ops.h"

void cpu_lower_constant(cpu_builder *builder, const cpu_op *op) {
  const irg_tensor *value = irg_op_attribute(op->source, IRG_ATTR_VALUE)->tensor;
  cpu_node *literal = cpu_literal(builder, value->element, &value->shape, value->data);
  op->results[0] =
      value->shape.rank == 0 ? cpu_splat(builder, literal, &op->result_types[0].shape) : literal;
}

void cpu_lower_iota(cpu_builder *builder, const cpu_op *op) {
  const irg_type *type = &op->result_types[0];
  op->results[0] = cpu_iota(builder, type->element, &type->shape,
                            (int)irg_op_integer(op->source, IRG_ATTR_IOTA_DIMENSION));
}

irg_element cpu_unsigned_like(irg_element element) {
  static const irg_element by_bytes[] = {[1] = IRG_U8, [2] = IRG_U16, [4] = IRG_U32, [8] = IRG_U64};
  return by_bytes[irg_element_bytes(element)];
}

// Elements of fewer than 8 bits have a byte each, so their bits are packed and unpacked by shifts.
static cpu_node *repack_bits(cpu_builder *builder, cpu_node *operand, const irg_type *type) {
  int from_bits = irg_elements[operand->element].bits;
  int to_bits = irg_elements[type->element].bits;
  const irg_shape *pieces = from_bits > to_bits ? &type->shape : &operand->shape;
  cpu_node *shifts = cpu_binary_with(builder, IRG_OP_MULTIPLY,
                                     cpu_iota(builder, IRG_U64, pieces, pieces->rank - 1),
                                     IRG_MIN(from_bits, to_bits));
  cpu_node *bits = cpu_bitcast(builder, operand, cpu_unsigned_like(operand->element));
  if (from_bits > to_bits) {
    cpu_dims leading = cpu_leading_dims(operand->shape.rank);
    bits = cpu_convert(builder, cpu_broadcast(builder, bits, pieces, cpu_dims_list(&leading)),
                       IRG_U64);
    bits = cpu_binary_with(builder, IRG_OP_AND,
                           cpu_binary(builder, IRG_OP_SHIFT_RIGHT_LOGICAL, bits, shifts),
                           (1 << to_bits) - 1);
  } else {
    cpu_node *placed =
        cpu_binary(builder, IRG_OP_SHIFT_LEFT, cpu_convert(builder, bits, IRG_U64), shifts);
    cpu_reducer reducer = cpu_reducer_of_op(builder, IRG_OP_OR, IRG_U64);
    bits = cpu_integer(builder, IRG_U64, 0);
    cpu_reduce(builder, &reducer, &placed, CPU_LIST(pieces->rank - 1), &bits);
  }
  bits = cpu_materialize(builder, cpu_convert(builder, bits, cpu_unsigned_like(type->element)));
  return cpu_bitcast(builder, bits, type->element);
}

void cpu_lower_bitcast_convert(cpu_builder *builder, const cpu_op *op) {
  cpu_node *operand = op->operands[0];
  const irg_type *type = &op->result_types[0];
  int from_bits = irg_elements[operand->element].bits;
  int to_bits = irg_elements[type->element].bits;
  if (from_bits == to_bits) {
    op->results[0] = cpu_bitcast(builder, operand, type->element);
  } else if (IRG_MIN(from_bits, to_bits) >= 8) {
    // A copy starts its buffer, so it is aligned for any type.
    if (!operand->buffer || operand->offset != 0) operand = cpu_copy(builder, operand);
    op->results[0] =
        cpu_view_of(builder, cpu_dense(builder, operand)->buffer, type->element, &type->shape);
  } else if (IRG_MAX(from_bits, to_bits) <= 64) {
    op->results[0] = repack_bits(builder, operand, type);
  } else {
    cpu_unsupported(builder, "the cpu backend lacks bitcast_convert from %s to %s",
                    irg_element_name(operand->element), irg_element_name(type->element));
  }
}

void cpu_lower_broadcast_in_dim(cpu_builder *builder, const cpu_op *op) {
  op->results[0] = cpu_broadcast(builder, op->operands[0], &op->result_types[0].shape,
                                 irg_op_list(op->source, IRG_ATTR_BROADCAST_DIMENSIONS));
}

void cpu_lower_reshape(cpu_builder *builder, const cpu_op *op) {
  op->results[0] = cpu_reshape(builder, op->operands[0], &op->result_types[0].shape);
}

void cpu_lower_transpose(cpu_builder *builder, const cpu_op *op) {
  op->results[0] =
      cpu_transpose(builder, op->operands[0], irg_op_list(op->source, IRG_ATTR_PERMUTATION));
}

void cpu_lower_reverse(cpu_builder *builder, const cpu_op *op) {
  irg_list dimensions = irg_op_list(op->source, IRG_ATTR_DIMENSIONS);
  cpu_node *node = op->operands[0];
  for (int i = 0; i < dimensions.count; i++) {
    int64_t size = node->shape.dims[dimensions.items[i]];
    node = cpu_slice(builder, node, (int)dimensions.items[i], size - 1, size, -1);
  }
  op->results[0] = node;
}

void cpu_lower_slice(cpu_builder *builder, const cpu_op *op) {
  irg_list starts = irg_op_list(op->source, IRG_ATTR_START_INDICES);
  irg_list steps = irg_op_list(op->source, IRG_ATTR_STRIDES);
  cpu_node *node = op->operands[0];
  for (int d = 0; d < starts.count; d++) {
    node = cpu_slice(builder, node, d, starts.items[d], op->result_types[0].shape.dims[d],
                     steps.items[d]);
  }
  op->results[0] = node;
}

void cpu_lower_concatenate(cpu_builder *builder, const cpu_op *op) {
  int dimension = (int)irg_op_integer(op->source, IRG_ATTR_DIMENSION);
  cpu_node *result = cpu_allocate(builder, op->result_types[0].element, &op->result_types[0].shape);
  int64_t start = 0;
  for (int i = 0; i < op->source->operand_count; i++) {
    int64_t size = op->operands[i]->shape.dims[dimension];
    cpu_store(builder, cpu_slice(builder, result, dimension, start, size, 1), op->operands[i]);
    start += size;
  }
  op->results[0] = result;
}

static void fill(cpu_builder *builder, cpu_node *view, cpu_node *scalar) {
  cpu_store(builder, view, cpu_splat(builder, scalar, &view->shape));
}

cpu_node *cpu_pad(cpu_builder *builder, cpu_node *node, cpu_node *value, const int64_t *low,
                  const int64_t *interior, const irg_shape *shape) {
  int64_t starts[IRG_MAX_RANK] = {0};
  bool only_edges = irg_shape_count(shape) > CPU_TASK_ELEMENTS;
  for (int d = 0; d < shape->rank; d++) {
    // Negative padding cuts off the elements that land outside the result.
    int64_t size = node->shape.dims[d];
    int64_t step = size > 1 ? interior[d] + 1 : 1;
    int64_t first = low[d] < 0 ? IRG_CEIL_DIV(-low[d], step) : 0;
    int64_t end = shape->dims[d] > low[d] ? IRG_CEIL_DIV(shape->dims[d] - low[d], step) : 0;
    int64_t kept = IRG_MAX(IRG_MIN(end, size) - first, 0);
    if (kept < size) node = cpu_slice(builder, node, d, first, kept, 1);
    starts[d] = low[d] + first * step;
    only_edges &= step == 1 && kept > 0;
  }
  if (irg_shape_equal(&node->shape, shape)) return node;

  cpu_node *result = cpu_allocate(builder, value->element, shape);
  cpu_node *inside = result;
  value = cpu_materialize(builder, value);
  if (!only_edges) fill(builder, result, value);
  for (int d = 0; d < shape->rank; d++) {
    int64_t size = node->shape.dims[d];
    if (only_edges) {
      fill(builder, cpu_slice(builder, inside, d, 0, starts[d], 1), value);
      fill(builder,
           cpu_slice(builder, inside, d, starts[d] + size, shape->dims[d] - starts[d] - size, 1),
           value);
    }
    inside = cpu_slice(builder, inside, d, starts[d], size, size > 1 ? interior[d] + 1 : 1);
  }
  cpu_store(builder, inside, node);
  return result;
}

void cpu_lower_pad(cpu_builder *builder, const cpu_op *op) {
  op->results[0] =
      cpu_pad(builder, op->operands[0], op->operands[1],
              irg_op_list(op->source, IRG_ATTR_PADDING_LOW).items,
              irg_op_list(op->source, IRG_ATTR_PADDING_INTERIOR).items, &op->result_types[0].shape);
}

void cpu_lower_get_dimension_size(cpu_builder *builder, const cpu_op *op) {
  int64_t size = op->operands[0]->shape.dims[irg_op_integer(op->source, IRG_ATTR_DIMENSION)];
  op->results[0] = cpu_integer(builder, op->result_types[0].element, size);
}

void cpu_lower_set_dimension_size(cpu_builder *builder, const cpu_op *op) {
  const int64_t none[IRG_MAX_RANK] = {0};
  cpu_node *operand = op->operands[0];
  op->results[0] = cpu_pad(builder, operand, cpu_integer(builder, operand->element, 0), none, none,
                           &op->result_types[0].shape);
}
