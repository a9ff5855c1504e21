// Single ops, at the location of the one that they stand for.
#include <math.h>

#include "ir/decompose/rewriter.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

rw_layout rw_layout_of(irg_loop_set first, irg_loop_set second, irg_loop_set third) {
  rw_layout order = {0};
  order.count = irg_loops_append(first, order.loops, 0);
  order.count = irg_loops_append(second, order.loops, order.count);
  order.count = irg_loops_append(third, order.loops, order.count);
  return order;
}

const irg_type *rw_type_over(rw_state *self, irg_element element, const rw_layout *order) {
  irg_shape shape = {0};
  for (int d = 0; d < order->count; d++)
    irg_shape_append(&shape, self->loops.dims[order->loops[d]]);
  return irg_module_tensor_type(self->builder->module, element, &shape);
}

irg_attribute rw_places(rw_state *self, irg_key key, rw_layout part, const rw_layout *order) {
  for (int d = 0; d < part.count; d++)
    part.loops[d] = irg_list_find((irg_list){order->count, order->loops}, part.loops[d]);
  return irg_module_list(self->builder->module, key, part.loops, part.count);
}

irg_value rw_emit(rw_state *self, irg_op op, const irg_type *type) {
  op.location = self->op->location;
  op.result_count = 1;
  return irg_builder_add(self->builder, &op, &type);
}

irg_value rw_binary(rw_state *self, irg_opcode opcode, irg_value lhs, irg_value rhs) {
  return rw_emit(self, (irg_op){opcode, IRG_OPERANDS(lhs, rhs)}, rw_type_of(self, lhs));
}

irg_value rw_convert(rw_state *self, irg_value value, irg_element element) {
  const irg_type *type = rw_type_of(self, value);
  if (type->element == element) return value;
  return rw_emit(self, (irg_op){IRG_OP_CONVERT, IRG_OPERANDS(value)},
                 irg_module_tensor_type(self->builder->module, element, &type->shape));
}

irg_value rw_constant(rw_state *self, const irg_type *type, double real, uint64_t integer) {
  irg_error error;
  irg_tensor *scalar = irg_tensor_zeros(type->element, &(irg_shape){0}, &error);
  *self->failed |= !scalar;
  if (!scalar) return self->op->operands[0];
  irg_module_keep(self->builder->module, scalar);
  if (irg_element_is(type->element, IRG_KIND_INEXACT)) {
    irg_tensor_store_reals(scalar, 0, 1, &real);
  } else {
    irg_tensor_store_integers(scalar, 0, 1, &integer);
  }
  irg_attribute value = {.key = IRG_ATTR_VALUE, .tensor = scalar};
  return rw_emit(self, (irg_op){IRG_OP_CONSTANT, .attribute_count = 1, .attributes = &value}, type);
}

irg_value rw_identity(rw_state *self, irg_opcode opcode, const irg_type *type) {
  irg_element element = type->element;
  bool is_float = irg_element_is(element, IRG_KIND_INEXACT);
  bool is_finite = irg_element_is(element, IRG_KIND_FLOAT) &&
                   irg_elements[element].specials != IRG_SPECIALS_IEEE;
  double top = is_finite ? irg_float_largest(element) : INFINITY;
  switch (opcode) {
    case IRG_OP_MAXIMUM:
      return rw_constant(self, type, -top, is_float ? 0 : irg_element_min(element));
    case IRG_OP_MINIMUM:
      return rw_constant(self, type, top, is_float ? 0 : irg_element_max(element));
    case IRG_OP_MULTIPLY: return rw_constant(self, type, 1, 1);
    case IRG_OP_AND: return rw_constant(self, type, 0, UINT64_MAX);
    default: return rw_constant(self, type, 0, 0);
  }
}

irg_value rw_with_number(rw_state *self, irg_opcode opcode, irg_value value, double number) {
  return rw_binary(self, opcode, value,
                   rw_constant(self, rw_type_of(self, value), number, (uint64_t)(int64_t)number));
}

irg_value rw_spread(rw_state *self, irg_value value, rw_layout from, const rw_layout *to) {
  irg_attribute dimensions = rw_places(self, IRG_ATTR_BROADCAST_DIMENSIONS, from, to);
  return rw_emit(self,
                 (irg_op){IRG_OP_BROADCAST_IN_DIM, IRG_OPERANDS(value), .attribute_count = 1,
                          .attributes = &dimensions},
                 rw_type_over(self, rw_type_of(self, value)->element, to));
}

irg_value rw_reduce(rw_state *self, irg_opcode opcode, irg_value value, irg_value initial,
                    const rw_layout *order, const rw_layout *kept) {
  rw_layout reduced = {0};
  for (int d = 0; d < order->count; d++) {
    if (!irg_list_has((irg_list){kept->count, kept->loops}, order->loops[d]))
      reduced.loops[reduced.count++] = order->loops[d];
  }
  irg_value pair[2];
  for (int i = 0; i < 2; i++) pair[i] = irg_builder_value(self->builder, rw_type_of(self, initial));
  irg_builder_open_region(self->builder);
  irg_value combined = rw_binary(self, opcode, pair[0], pair[1]);
  irg_region body = irg_builder_close_region(self->builder, pair, 2, &combined, 1);
  irg_attribute dimensions = rw_places(self, IRG_ATTR_DIMENSIONS, reduced, order);
  return rw_emit(self,
                 (irg_op){IRG_OP_REDUCE, IRG_OPERANDS(value, initial), .attribute_count = 1,
                          .attributes = &dimensions, .region_count = 1, .regions = &body},
                 rw_type_over(self, rw_type_of(self, value)->element, kept));
}

irg_value rw_reshape(rw_state *self, irg_value value, const irg_shape *shape) {
  return rw_emit(
      self, (irg_op){IRG_OP_RESHAPE, IRG_OPERANDS(value)},
      irg_module_tensor_type(self->builder->module, rw_type_of(self, value)->element, shape));
}

irg_value rw_index(rw_state *self, int64_t number) {
  return rw_constant(self, rw_type_over(self, IRG_I64, &(rw_layout){0}), 0, (uint64_t)number);
}

void rw_renumber(rw_state *self, irg_value number) {
  irg_op_vector *ops = &self->builder->open.items[self->builder->open.count - 1];
  ops->items[ops->count - 1].first_result = number;
}
