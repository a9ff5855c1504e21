// Short ways to add the IR's ops.
#include "read/mlir/iree/site.h"
#include "tensor/access.h"

const irg_type *iree_type_of(iree_site *site, irg_element element, const irg_shape *shape) {
  bool is_sane = irg_shape_is_sane(shape);
  if (!is_sane) {
    iree_describe(site, IRG_ERROR_INVALID, "a tensor cannot have the shape %s",
                  irg_shape_label(shape).text);
  }
  return irg_module_tensor_type(site->parser->module, element,
                                is_sane ? shape : &(irg_shape){.rank = shape->rank});
}

irg_attribute iree_list(iree_site *site, irg_key key, const int64_t *items, int count) {
  return irg_module_list(site->parser->module, key, items, count);
}

irg_value iree_emit(iree_site *site, irg_opcode opcode, const irg_value *operands, int count,
                    const irg_attribute *attributes, const irg_type *type) {
  irg_op op = {opcode, site->op->location,   count,
               1,      .operands = operands, .attributes = attributes};
  while (attributes && attributes[op.attribute_count].key) op.attribute_count++;
  return irg_builder_add(&site->parser->builder, &op, &type);
}

bool iree_give_op(iree_site *site, irg_op op, const irg_type *const *result_types) {
  op.location = site->op->location;
  irg_value first = irg_builder_add(&site->parser->builder, &op, result_types);
  for (int i = 0; i < op.result_count; i++) iree_give(site, first + i);
  return true;
}

static const irg_type *with_element(iree_site *site, irg_value like, irg_element element) {
  const irg_type *type = iree_type(site, like);
  return type->element == element ? type : iree_type_of(site, element, &type->shape);
}

irg_value iree_unary(iree_site *site, irg_opcode opcode, irg_value operand) {
  irg_element element = iree_element(site, operand);
  if (opcode == IRG_OP_IS_FINITE || opcode == IRG_OP_IS_INF) element = IRG_BOOL;
  if (opcode == IRG_OP_ABS || opcode == IRG_OP_REAL || opcode == IRG_OP_IMAG)
    element = irg_element_part(element);
  return iree_emit(site, opcode, &operand, 1, NULL, with_element(site, operand, element));
}

irg_value iree_binary(iree_site *site, irg_opcode opcode, irg_value lhs, irg_value rhs) {
  irg_element element = iree_element(site, lhs);
  if (opcode == IRG_OP_COMPLEX) element = element == IRG_F32 ? IRG_C64 : IRG_C128;
  irg_value like = irg_shape_is_static(iree_shape(site, rhs)) ? rhs : lhs;
  return iree_emit(site, opcode, IREE_VALUES(lhs, rhs), NULL, with_element(site, like, element));
}

irg_value iree_compare(iree_site *site, irg_direction direction, irg_value lhs, irg_value rhs) {
  irg_attribute attributes[2] = {iree_list(site, IRG_ATTR_DIRECTION, &(int64_t){direction}, 1)};
  return iree_emit(site, IRG_OP_COMPARE, IREE_VALUES(lhs, rhs), attributes,
                   with_element(site, lhs, IRG_BOOL));
}

irg_value iree_select(iree_site *site, irg_value predicate, irg_value on_true, irg_value on_false) {
  return iree_emit(site, IRG_OP_SELECT, IREE_VALUES(predicate, on_true, on_false), NULL,
                   iree_type(site, on_true));
}

irg_value iree_convert(iree_site *site, irg_value operand, irg_element element) {
  if (iree_element(site, operand) == element) return operand;
  return iree_emit(site, IRG_OP_CONVERT, &operand, 1, NULL, with_element(site, operand, element));
}

static irg_value constant(iree_site *site, irg_element element, const irg_shape *shape,
                          double number) {
  irg_tensor *scalar = irg_tensor_zeros(element, &(irg_shape){0}, site->parser->error);
  irg_attribute attributes[2] = {{.key = IRG_ATTR_VALUE, .tensor = scalar}};
  if (!scalar) {
    site->failed = true;
  } else if (irg_element_is(element, IRG_KIND_INEXACT)) {
    irg_tensor_store_reals(irg_module_keep(site->parser->module, scalar), 0, 1, &number);
  } else {
    irg_tensor_store_integers(irg_module_keep(site->parser->module, scalar), 0, 1,
                              &(uint64_t){(uint64_t)(int64_t)number});
  }
  return iree_emit(site, IRG_OP_CONSTANT, NULL, 0, scalar ? attributes : NULL,
                   iree_type_of(site, element, shape));
}

irg_value iree_scalar(iree_site *site, irg_element element, double number) {
  return constant(site, element, &(irg_shape){0}, number);
}

irg_value iree_like(iree_site *site, irg_value like, double number) {
  const irg_type *type = iree_type(site, like);
  if (irg_shape_is_static(&type->shape)) return constant(site, type->element, &type->shape, number);
  iree_extents sizes = iree_sizes(site, like);
  return iree_splat(site, iree_scalar(site, type->element, number), &sizes);
}

irg_value iree_transpose(iree_site *site, irg_value operand, const int64_t *permutation) {
  const irg_type *type = iree_type(site, operand);
  irg_shape shape = {0};
  bool moves = false;
  for (int d = 0; d < type->shape.rank; d++) {
    irg_shape_append(&shape, type->shape.dims[permutation[d]]);
    moves |= permutation[d] != d;
  }
  if (!moves) return operand;
  irg_attribute attributes[2] = {iree_list(site, IRG_ATTR_PERMUTATION, permutation, shape.rank)};
  return iree_emit(site, IRG_OP_TRANSPOSE, &operand, 1, attributes,
                   iree_type_of(site, type->element, &shape));
}
