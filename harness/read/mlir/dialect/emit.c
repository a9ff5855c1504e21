// Short ways to add the IR's ops.
#include "ir/compose.h"
#include "read/mlir/dialect/site.h"

const irg_type *site_type_of(mlir_site *site, irg_element element, const irg_shape *shape) {
  bool is_sane = irg_shape_is_sane(shape);
  if (!is_sane) {
    site_describe(site, IRG_ERROR_INVALID, "a tensor cannot have the shape %s",
                  irg_shape_label(shape).text);
  }
  return irg_module_tensor_type(site->parser->module, element,
                                is_sane ? shape : &(irg_shape){.rank = shape->rank});
}

irg_attribute site_list(mlir_site *site, irg_key key, const int64_t *items, int count) {
  return irg_module_list(site->parser->module, key, items, count);
}

irg_value site_emit(mlir_site *site, irg_opcode opcode, const irg_value *operands, int count,
                    const irg_attribute *attributes, const irg_type *type) {
  irg_op op = {opcode, site->op->location,   count,
               1,      .operands = operands, .attributes = attributes};
  while (attributes && attributes[op.attribute_count].key) op.attribute_count++;
  return irg_builder_add(&site->parser->builder, &op, &type);
}

bool site_give_op(mlir_site *site, irg_op op, const irg_type *const *result_types) {
  op.location = site->op->location;
  irg_value first = irg_builder_add(&site->parser->builder, &op, result_types);
  for (int i = 0; i < op.result_count; i++) site_give(site, first + i);
  return true;
}

static const irg_type *with_element(mlir_site *site, irg_value like, irg_element element) {
  const irg_type *type = site_type(site, like);
  return type->element == element ? type : site_type_of(site, element, &type->shape);
}

irg_value site_unary(mlir_site *site, irg_opcode opcode, irg_value operand) {
  irg_element element = site_element(site, operand);
  if (opcode == IRG_OP_IS_FINITE || opcode == IRG_OP_IS_INF) element = IRG_BOOL;
  if (opcode == IRG_OP_ABS || opcode == IRG_OP_REAL || opcode == IRG_OP_IMAG)
    element = irg_element_part(element);
  return site_emit(site, opcode, &operand, 1, NULL, with_element(site, operand, element));
}

irg_value site_binary(mlir_site *site, irg_opcode opcode, irg_value lhs, irg_value rhs) {
  irg_element element = site_element(site, lhs);
  if (opcode == IRG_OP_COMPLEX) element = element == IRG_F32 ? IRG_C64 : IRG_C128;
  irg_value like = irg_shape_is_static(site_shape(site, rhs)) ? rhs : lhs;
  return site_emit(site, opcode, SITE_VALUES(lhs, rhs), NULL, with_element(site, like, element));
}

irg_value site_compare(mlir_site *site, irg_direction direction, irg_value lhs, irg_value rhs) {
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_DIRECTION, &(int64_t){direction}, 1)};
  return site_emit(site, IRG_OP_COMPARE, SITE_VALUES(lhs, rhs), attributes,
                   with_element(site, lhs, IRG_BOOL));
}

irg_value site_select(mlir_site *site, irg_value predicate, irg_value on_true, irg_value on_false) {
  return site_emit(site, IRG_OP_SELECT, SITE_VALUES(predicate, on_true, on_false), NULL,
                   site_type(site, on_true));
}

irg_value site_convert(mlir_site *site, irg_value operand, irg_element element) {
  if (site_element(site, operand) == element) return operand;
  return site_emit(site, IRG_OP_CONVERT, &operand, 1, NULL, with_element(site, operand, element));
}

static irg_value constant(mlir_site *site, irg_element element, const irg_shape *shape,
                          double number) {
  irg_tensor *scalar =
      irg_module_scalar(site->parser->module, element, number, site->parser->error);
  irg_attribute attributes[2] = {{.key = IRG_ATTR_VALUE, .tensor = scalar}};
  if (!scalar) site->failed = true;
  return site_emit(site, IRG_OP_CONSTANT, NULL, 0, scalar ? attributes : NULL,
                   site_type_of(site, element, shape));
}

irg_value site_scalar(mlir_site *site, irg_element element, double number) {
  return constant(site, element, &(irg_shape){0}, number);
}

irg_value site_like(mlir_site *site, irg_value like, double number) {
  const irg_type *type = site_type(site, like);
  if (irg_shape_is_static(&type->shape)) return constant(site, type->element, &type->shape, number);
  site_extents sizes = site_sizes(site, like);
  return site_splat(site, site_scalar(site, type->element, number), &sizes);
}

irg_value site_transpose(mlir_site *site, irg_value operand, const int64_t *permutation) {
  const irg_type *type = site_type(site, operand);
  irg_shape shape = {0};
  bool moves = false;
  for (int d = 0; d < type->shape.rank; d++) {
    irg_shape_append(&shape, type->shape.dims[permutation[d]]);
    moves |= permutation[d] != d;
  }
  if (!moves) return operand;
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_PERMUTATION, permutation, shape.rank)};
  return site_emit(site, IRG_OP_TRANSPOSE, &operand, 1, attributes,
                   site_type_of(site, type->element, &shape));
}
