// Sizes and offsets. Where all are known an op is static; otherwise its dynamic twin takes them.
#include "read/mlir/dialect/site.h"

irg_value site_extent_value(mlir_site *site, site_extent extent) {
  return extent.known == SITE_UNKNOWN ? site_convert(site, extent.value, IRG_I64)
                                      : site_scalar(site, IRG_I64, (double)extent.known);
}

irg_value site_extents_vector(mlir_site *site, const site_extents *extents) {
  const irg_type *single = site_type_of(site, IRG_I64, &(irg_shape){1, {1}});
  irg_value parts[IRG_MAX_RANK] = {0};
  for (int i = 0; i < extents->count; i++) {
    irg_value scalar = site_extent_value(site, extents->items[i]);
    parts[i] = site_emit(site, IRG_OP_RESHAPE, &scalar, 1, NULL, single);
  }
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_DIMENSION, &(int64_t){0}, 1)};
  return site_emit(site, IRG_OP_CONCATENATE, parts, extents->count, attributes,
                   site_type_of(site, IRG_I64, &(irg_shape){1, {extents->count}}));
}

bool site_extents_are_known(const site_extents *extents) {
  for (int i = 0; i < extents->count; i++) IRG_TRY(extents->items[i].known != SITE_UNKNOWN);
  return true;
}

// A negative size must not pass for a dynamic one.
irg_shape site_extents_shape(const site_extents *sizes) {
  irg_shape shape = {0};
  for (int i = 0; i < sizes->count; i++) {
    int64_t size = sizes->items[i].known;
    irg_shape_append(&shape, size == SITE_UNKNOWN ? IRG_DYNAMIC : size - (size == IRG_DYNAMIC));
  }
  return shape;
}

site_extent site_combine(mlir_site *site, irg_opcode opcode, site_extent a, site_extent b) {
  bool scales = opcode == IRG_OP_MULTIPLY || opcode == IRG_OP_DIVIDE;
  if (b.known == scales) return a;
  if (a.known == scales && (opcode == IRG_OP_ADD || opcode == IRG_OP_MULTIPLY)) return b;
  if (a.known != SITE_UNKNOWN && b.known != SITE_UNKNOWN) {
    int64_t result = opcode == IRG_OP_ADD ? a.known + b.known : a.known - b.known;
    if (opcode == IRG_OP_DIVIDE) result = b.known ? a.known / b.known : 0;
    bool overflows = opcode == IRG_OP_MULTIPLY && __builtin_mul_overflow(a.known, b.known, &result);
    if (!overflows && result >= -IRG_MAX_ELEMENTS && result <= IRG_MAX_ELEMENTS)
      return site_known(result);
    site_describe(site, IRG_ERROR_INVALID, "a size is past the limit of 2^48");
    return a;
  }
  irg_value lhs = site_extent_value(site, a);
  return site_unknown(site_binary(site, opcode, lhs, site_extent_value(site, b)));
}

site_extent site_size(mlir_site *site, irg_value tensor, int dimension) {
  int64_t size = site_shape(site, tensor)->dims[dimension];
  if (size != IRG_DYNAMIC) return site_known(size);
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_DIMENSION, &(int64_t){dimension}, 1)};
  return site_unknown(site_emit(site, IRG_OP_GET_DIMENSION_SIZE, &tensor, 1, attributes,
                                site_type_of(site, IRG_I32, &(irg_shape){0})));
}

site_extents site_sizes(mlir_site *site, irg_value tensor) {
  site_extents sizes = {.count = site_shape(site, tensor)->rank};
  for (int d = 0; d < sizes.count; d++) sizes.items[d] = site_size(site, tensor, d);
  return sizes;
}

static bool take_operand(mlir_site *site, int *next, site_extent *out_extent) {
  SITE_REQUIRE(*next < site->operand_count, "lacks an operand for a dynamic size or offset");
  const irg_type *type = site_type(site, site->operands[*next]);
  SITE_REQUIRE(type->shape.rank == 0 && type->element == IRG_I64, "operand %d is %s, not an index",
               *next, irg_type_label(type).text);
  *out_extent = site_unknown(site->operands[(*next)++]);
  return true;
}

bool site_take_extents(mlir_site *site, const char *name, int *next, site_extents *out_extents) {
  irg_list list;
  IRG_TRY(site_take_list(site, name, &list));
  out_extents->count = list.count;
  for (int i = 0; i < list.count; i++) {
    out_extents->items[i] = site_known(list.items[i]);
    if (list.items[i] == SITE_UNKNOWN) IRG_TRY(take_operand(site, next, &out_extents->items[i]));
  }
  return true;
}

bool site_declared_sizes(mlir_site *site, int others, site_extents *out_sizes) {
  const irg_shape *shape = &site_declared(site)->shape;
  int next = site->operand_count;
  for (int d = 0; d < shape->rank; d++) next -= shape->dims[d] == IRG_DYNAMIC;
  SITE_REQUIRE(next >= others, "needs an operand for each dynamic size of its result");
  out_sizes->count = shape->rank;
  for (int d = 0; d < shape->rank; d++) {
    out_sizes->items[d] = site_known(shape->dims[d]);
    if (shape->dims[d] == IRG_DYNAMIC) IRG_TRY(take_operand(site, &next, &out_sizes->items[d]));
  }
  return true;
}

static irg_value emit_sized(mlir_site *site, irg_opcode opcode, irg_opcode dynamic_twin,
                            irg_value operand, const irg_attribute *attributes,
                            const site_extents *sizes) {
  irg_shape shape = site_extents_shape(sizes);
  const irg_type *type = site_type_of(site, site_element(site, operand), &shape);
  if (site_extents_are_known(sizes)) return site_emit(site, opcode, &operand, 1, attributes, type);
  irg_value vector = site_extents_vector(site, sizes);
  return site_emit(site, dynamic_twin, SITE_VALUES(operand, vector), attributes, type);
}

irg_value site_reshape(mlir_site *site, irg_value operand, const site_extents *sizes) {
  irg_shape shape = site_extents_shape(sizes);
  if (site_extents_are_known(sizes) && irg_shape_equal(&shape, site_shape(site, operand)))
    return operand;
  return emit_sized(site, IRG_OP_RESHAPE, IRG_OP_DYNAMIC_RESHAPE, operand, NULL, sizes);
}

irg_value site_broadcast(mlir_site *site, irg_value operand, irg_list dimensions,
                         const site_extents *sizes) {
  irg_attribute attributes[2] = {
      site_list(site, IRG_ATTR_BROADCAST_DIMENSIONS, dimensions.items, dimensions.count)};
  return emit_sized(site, IRG_OP_BROADCAST_IN_DIM, IRG_OP_DYNAMIC_BROADCAST_IN_DIM, operand,
                    attributes, sizes);
}

irg_value site_splat(mlir_site *site, irg_value scalar, const site_extents *sizes) {
  if (sizes->count == 0 && site_shape(site, scalar)->rank == 0) return scalar;
  return site_broadcast(site, scalar, (irg_list){0}, sizes);
}
