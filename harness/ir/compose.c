#include "ir/compose.h"

#include "tensor/access.h"

bool compose_takes(const irg_type *type) {
  return type->kind == IRG_TYPE_TENSOR && !type->quantization && irg_shape_is_static(&type->shape);
}

static irg_element element_of(const irg_composer *self, irg_value value) {
  return compose_type(self, value)->element;
}

static const irg_type *type_of(irg_composer *self, irg_element element, const irg_shape *shape) {
  if (irg_shape_is_sane(shape))
    return irg_module_tensor_type(self->builder->module, element, shape);
  irg_fail(self->error, "a tensor cannot have the shape %s", irg_shape_label(shape).text);
  self->failed = true;
  return irg_module_tensor_type(self->builder->module, element, &(irg_shape){.rank = shape->rank});
}

irg_value compose_op(irg_composer *self, irg_opcode opcode, const irg_value *operands, int count,
                     const irg_attribute *attributes, irg_element element, const irg_shape *shape) {
  irg_op op = {opcode, self->location, count, 1, .operands = operands, .attributes = attributes};
  while (attributes && attributes[op.attribute_count].key) op.attribute_count++;
  const irg_type *type = type_of(self, element, shape);
  return irg_builder_add(self->builder, &op, &type);
}

irg_tensor *irg_module_scalar(irg_module *module, irg_element element, double number,
                              irg_error *error) {
  irg_tensor *scalar = irg_tensor_zeros(element, &(irg_shape){0}, error);
  if (!scalar) return NULL;
  if (irg_element_is(element, IRG_KIND_INEXACT)) {
    irg_tensor_store_reals(scalar, 0, 1, &number);
  } else {
    irg_tensor_store_integers(scalar, 0, 1, &(uint64_t){(uint64_t)(int64_t)number});
  }
  return irg_module_keep(module, scalar);
}

irg_value compose_splat(irg_composer *self, irg_element element, const irg_shape *shape,
                        double number) {
  if (!irg_element_is(element, IRG_KIND_INEXACT)) number = IRG_CLAMP(number, -0x1p62, 0x1p62);
  irg_tensor *scalar = irg_module_scalar(self->builder->module, element, number, self->error);
  irg_attribute attributes[2] = {{.key = IRG_ATTR_VALUE, .tensor = scalar}};
  if (!scalar) self->failed = true;
  return compose_op(self, IRG_OP_CONSTANT, NULL, 0, scalar ? attributes : NULL, element, shape);
}

irg_value compose_like(irg_composer *self, irg_value like, double number) {
  return compose_splat(self, element_of(self, like), compose_shape(self, like), number);
}

irg_value compose_iota(irg_composer *self, const irg_shape *shape, int dimension) {
  irg_attribute attributes[2] = {
      irg_module_integer(self->builder->module, IRG_ATTR_IOTA_DIMENSION, dimension)};
  return compose_op(self, IRG_OP_IOTA, NULL, 0, attributes, IRG_I32, shape);
}

irg_value compose_unary(irg_composer *self, irg_opcode opcode, irg_value operand) {
  irg_element element = element_of(self, operand);
  if (opcode == IRG_OP_ABS || opcode == IRG_OP_REAL || opcode == IRG_OP_IMAG)
    element = irg_element_part(element);
  return compose_op(self, opcode, &operand, 1, NULL, element, compose_shape(self, operand));
}

irg_value compose_binary(irg_composer *self, irg_opcode opcode, irg_value lhs, irg_value rhs) {
  return compose_op(self, opcode, (irg_value[]){lhs, rhs}, 2, NULL, element_of(self, lhs),
                    compose_shape(self, lhs));
}

irg_value compose_compare(irg_composer *self, irg_direction direction, irg_value lhs,
                          irg_value rhs) {
  irg_attribute attributes[2] = {
      irg_module_integer(self->builder->module, IRG_ATTR_DIRECTION, direction)};
  return compose_op(self, IRG_OP_COMPARE, (irg_value[]){lhs, rhs}, 2, attributes, IRG_BOOL,
                    compose_shape(self, lhs));
}

irg_value compose_select(irg_composer *self, irg_value predicate, irg_value on_true,
                         irg_value on_false) {
  return irg_builder_emit(self->builder, IRG_OP_SELECT, self->location,
                          (irg_value[]){predicate, on_true, on_false}, 3, NULL,
                          compose_type(self, on_true));
}

irg_value compose_convert(irg_composer *self, irg_value operand, irg_element element) {
  if (element_of(self, operand) == element) return operand;
  return compose_op(self, IRG_OP_CONVERT, &operand, 1, NULL, element, compose_shape(self, operand));
}

irg_value compose_reshape(irg_composer *self, irg_value operand, const irg_shape *shape) {
  if (irg_shape_equal(compose_shape(self, operand), shape)) return operand;
  return compose_op(self, IRG_OP_RESHAPE, &operand, 1, NULL, element_of(self, operand), shape);
}

static irg_attribute dimensions_in(irg_composer *self, irg_key key, unsigned bits, int rank) {
  int64_t dimensions[IRG_MAX_RANK];
  int count = 0;
  for (int d = 0; d < rank; d++) {
    if (bits >> d & 1) dimensions[count++] = d;
  }
  return irg_module_list(self->builder->module, key, dimensions, count);
}

irg_value compose_broadcast(irg_composer *self, irg_value operand, const irg_shape *shape,
                            unsigned added) {
  irg_attribute attributes[2] = {
      dimensions_in(self, IRG_ATTR_BROADCAST_DIMENSIONS, ~added, shape->rank)};
  return compose_op(self, IRG_OP_BROADCAST_IN_DIM, &operand, 1, attributes,
                    element_of(self, operand), shape);
}

irg_value compose_reduce(irg_composer *self, irg_opcode opcode, irg_value operand, double initial,
                         unsigned removed) {
  const irg_type *type = compose_type(self, operand);
  irg_shape kept = {0};
  for (int d = 0; d < type->shape.rank; d++) {
    if (!(removed >> d & 1)) irg_shape_append(&kept, type->shape.dims[d]);
  }
  irg_value operands[] = {operand, compose_splat(self, type->element, &(irg_shape){0}, initial)};
  irg_value pair[2];
  for (int i = 0; i < 2; i++)
    pair[i] = irg_builder_value(self->builder, compose_type(self, operands[1]));
  irg_builder_open_region(self->builder);
  irg_value folded = compose_binary(self, opcode, pair[0], pair[1]);
  irg_region body = irg_builder_close_region(self->builder, pair, 2, &folded, 1);
  irg_attribute dimensions = dimensions_in(self, IRG_ATTR_DIMENSIONS, removed, type->shape.rank);
  irg_op op = {
      IRG_OP_REDUCE,   self->location, 2, 1, 1, 1, .operands = operands, .attributes = &dimensions,
      .regions = &body};
  const irg_type *result = type_of(self, type->element, &kept);
  return irg_builder_add(self->builder, &op, &result);
}

irg_value compose_slice(irg_composer *self, irg_value operand, int dimension, int64_t start,
                        int64_t size) {
  irg_shape shape = *compose_shape(self, operand);
  if (start == 0 && size == shape.dims[dimension]) return operand;
  int64_t starts[IRG_MAX_RANK] = {0}, strides[IRG_MAX_RANK];
  for (int d = 0; d < shape.rank; d++) strides[d] = 1;
  starts[dimension] = start;
  shape.dims[dimension] = start + size;
  irg_module *module = self->builder->module;
  irg_attribute attributes[4] = {
      irg_module_list(module, IRG_ATTR_START_INDICES, starts, shape.rank),
      irg_module_list(module, IRG_ATTR_LIMIT_INDICES, shape.dims, shape.rank),
      irg_module_list(module, IRG_ATTR_STRIDES, strides, shape.rank)};
  shape.dims[dimension] = size;
  return compose_op(self, IRG_OP_SLICE, &operand, 1, attributes, element_of(self, operand), &shape);
}

irg_value compose_concatenate(irg_composer *self, const irg_value *parts, int count,
                              int dimension) {
  if (count == 1) return parts[0];
  irg_shape shape = *compose_shape(self, parts[0]);
  for (int i = 1; i < count; i++)
    shape.dims[dimension] += compose_shape(self, parts[i])->dims[dimension];
  irg_attribute attributes[2] = {
      irg_module_integer(self->builder->module, IRG_ATTR_DIMENSION, dimension)};
  return compose_op(self, IRG_OP_CONCATENATE, parts, count, attributes, element_of(self, parts[0]),
                    &shape);
}
