// Sizes and offsets. Where all are known an op is static; otherwise its dynamic twin takes them.
#include "read/mlir/iree/site.h"

irg_value iree_extent_value(iree_site *site, iree_extent extent) {
  return extent.known == IREE_UNKNOWN ? iree_convert(site, extent.value, IRG_I64)
                                      : iree_scalar(site, IRG_I64, (double)extent.known);
}

irg_value iree_extents_vector(iree_site *site, const iree_extents *extents) {
  const irg_type *single = iree_type_of(site, IRG_I64, &(irg_shape){1, {1}});
  irg_value parts[IRG_MAX_RANK] = {0};
  for (int i = 0; i < extents->count; i++) {
    irg_value scalar = iree_extent_value(site, extents->items[i]);
    parts[i] = iree_emit(site, IRG_OP_RESHAPE, &scalar, 1, NULL, single);
  }
  irg_attribute attributes[2] = {iree_list(site, IRG_ATTR_DIMENSION, &(int64_t){0}, 1)};
  return iree_emit(site, IRG_OP_CONCATENATE, parts, extents->count, attributes,
                   iree_type_of(site, IRG_I64, &(irg_shape){1, {extents->count}}));
}

bool iree_extents_are_known(const iree_extents *extents) {
  for (int i = 0; i < extents->count; i++) IRG_TRY(extents->items[i].known != IREE_UNKNOWN);
  return true;
}

// A negative size must not pass for a dynamic one.
irg_shape iree_extents_shape(const iree_extents *sizes) {
  irg_shape shape = {0};
  for (int i = 0; i < sizes->count; i++) {
    int64_t size = sizes->items[i].known;
    irg_shape_append(&shape, size == IREE_UNKNOWN ? IRG_DYNAMIC : size - (size == IRG_DYNAMIC));
  }
  return shape;
}

iree_extent iree_combine(iree_site *site, irg_opcode opcode, iree_extent a, iree_extent b) {
  bool scales = opcode == IRG_OP_MULTIPLY || opcode == IRG_OP_DIVIDE;
  if (b.known == scales) return a;
  if (a.known == scales && (opcode == IRG_OP_ADD || opcode == IRG_OP_MULTIPLY)) return b;
  if (a.known != IREE_UNKNOWN && b.known != IREE_UNKNOWN) {
    int64_t result = opcode == IRG_OP_ADD ? a.known + b.known : a.known - b.known;
    if (opcode == IRG_OP_DIVIDE) result = b.known ? a.known / b.known : 0;
    bool overflows = opcode == IRG_OP_MULTIPLY && __builtin_mul_overflow(a.known, b.known, &result);
    if (!overflows && result >= -IRG_MAX_ELEMENTS && result <= IRG_MAX_ELEMENTS)
      return iree_known(result);
    iree_describe(site, IRG_ERROR_INVALID, "a size is past the limit of 2^48");
    return a;
  }
  irg_value lhs = iree_extent_value(site, a);
  return iree_unknown(iree_binary(site, opcode, lhs, iree_extent_value(site, b)));
}

iree_extent iree_size(iree_site *site, irg_value tensor, int dimension) {
  int64_t size = iree_shape(site, tensor)->dims[dimension];
  if (size != IRG_DYNAMIC) return iree_known(size);
  irg_attribute attributes[2] = {iree_list(site, IRG_ATTR_DIMENSION, &(int64_t){dimension}, 1)};
  return iree_unknown(iree_emit(site, IRG_OP_GET_DIMENSION_SIZE, &tensor, 1, attributes,
                                iree_type_of(site, IRG_I32, &(irg_shape){0})));
}

iree_extents iree_sizes(iree_site *site, irg_value tensor) {
  iree_extents sizes = {.count = iree_shape(site, tensor)->rank};
  for (int d = 0; d < sizes.count; d++) sizes.items[d] = iree_size(site, tensor, d);
  return sizes;
}

static bool take_operand(iree_site *site, int *next, iree_extent *out_extent) {
  IREE_REQUIRE(*next < site->operand_count, "lacks an operand for a dynamic size or offset");
  const irg_type *type = iree_type(site, site->operands[*next]);
  IREE_REQUIRE(type->shape.rank == 0 && type->element == IRG_I64, "operand %d is %s, not an index",
               *next, irg_type_label(type).text);
  *out_extent = iree_unknown(site->operands[(*next)++]);
  return true;
}

bool iree_take_extents(iree_site *site, const char *name, int *next, iree_extents *out_extents) {
  irg_list list;
  IRG_TRY(iree_take_list(site, name, &list));
  out_extents->count = list.count;
  for (int i = 0; i < list.count; i++) {
    out_extents->items[i] = iree_known(list.items[i]);
    if (list.items[i] == IREE_UNKNOWN) IRG_TRY(take_operand(site, next, &out_extents->items[i]));
  }
  return true;
}

bool iree_declared_sizes(iree_site *site, int others, iree_extents *out_sizes) {
  const irg_shape *shape = &iree_declared(site)->shape;
  int next = site->operand_count;
  for (int d = 0; d < shape->rank; d++) next -= shape->dims[d] == IRG_DYNAMIC;
  IREE_REQUIRE(next >= others, "needs an operand for each dynamic size of its result");
  out_sizes->count = shape->rank;
  for (int d = 0; d < shape->rank; d++) {
    out_sizes->items[d] = iree_known(shape->dims[d]);
    if (shape->dims[d] == IRG_DYNAMIC) IRG_TRY(take_operand(site, &next, &out_sizes->items[d]));
  }
  return true;
}

static irg_value emit_sized(iree_site *site, irg_opcode opcode, irg_opcode dynamic_twin,
                            irg_value operand, const irg_attribute *attributes,
                            const iree_extents *sizes) {
  irg_shape shape = iree_extents_shape(sizes);
  const irg_type *type = iree_type_of(site, iree_element(site, operand), &shape);
  if (iree_extents_are_known(sizes)) return iree_emit(site, opcode, &operand, 1, attributes, type);
  irg_value vector = iree_extents_vector(site, sizes);
  return iree_emit(site, dynamic_twin, IREE_VALUES(operand, vector), attributes, type);
}

irg_value iree_reshape(iree_site *site, irg_value operand, const iree_extents *sizes) {
  irg_shape shape = iree_extents_shape(sizes);
  if (iree_extents_are_known(sizes) && irg_shape_equal(&shape, iree_shape(site, operand)))
    return operand;
  return emit_sized(site, IRG_OP_RESHAPE, IRG_OP_DYNAMIC_RESHAPE, operand, NULL, sizes);
}

irg_value iree_broadcast(iree_site *site, irg_value operand, irg_list dimensions,
                         const iree_extents *sizes) {
  irg_attribute attributes[2] = {
      iree_list(site, IRG_ATTR_BROADCAST_DIMENSIONS, dimensions.items, dimensions.count)};
  return emit_sized(site, IRG_OP_BROADCAST_IN_DIM, IRG_OP_DYNAMIC_BROADCAST_IN_DIM, operand,
                    attributes, sizes);
}

irg_value iree_splat(iree_site *site, irg_value scalar, const iree_extents *sizes) {
  if (sizes->count == 0 && iree_shape(site, scalar)->rank == 0) return scalar;
  return iree_broadcast(site, scalar, (irg_list){0}, sizes);
}
