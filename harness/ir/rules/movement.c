#include "ir/rules/rule.h"

static bool require_moved(const irg_rule *rule, const char *constraint) {
  return irg_require_same_storage(rule, rule->operands[0], rule->results, constraint);
}

// The axis of a per-axis quantized `from` is, by this list, that of `to`.
static bool require_axis_follows(const irg_rule *rule, irg_list map, const irg_type *from,
                                 const irg_type *to, const char *constraint) {
  int axis = irg_quantized_axis(from);
  REQUIRE(axis < 0 || map.items[axis] == irg_quantized_axis(to), constraint,
          "the quantized axis does not follow its dimension");
  return true;
}

static bool require_static_result(const irg_rule *rule) {
  REQUIRE(irg_shape_is_static(&rule->results->shape), NULL, "the result must be static, not %s",
          TYPE(rule->results));
  return true;
}

bool irg_rule_constant(const irg_rule *rule) {
  const irg_attribute *attribute = irg_op_attribute(rule->op, IRG_ATTR_VALUE);
  const irg_tensor *value = attribute ? attribute->tensor : NULL;
  REQUIRE(
      !value || (value->element == rule->results->element &&
                 (value->shape.rank == 0 || irg_shape_equal(&value->shape, &rule->results->shape))),
      "C1", "the value is %s, but the result %s", irg_tensor_label(value).text,
      TYPE(rule->results));
  return require_static_result(rule);
}

bool irg_rule_iota(const irg_rule *rule) {
  REQUIRE(rule->results->element != IRG_BOOL, NULL, "cannot count in booleans");
  return require_static_result(rule) &&
         irg_require_dimension(rule, IRG_ATTR_IOTA_DIMENSION, rule->results->shape.rank, "C1");
}

bool irg_rule_bitcast_convert(const irg_rule *rule) {
  const irg_element_info *from = &irg_elements[rule->operands[0]->element];
  const irg_element_info *to = &irg_elements[rule->results->element];
  REQUIRE((from->kind == IRG_KIND_COMPLEX) == (to->kind == IRG_KIND_COMPLEX), "C2",
          "cannot go between complex and real types");
  REQUIRE(IRG_MAX(from->bits, to->bits) % IRG_MIN(from->bits, to->bits) == 0, "C1",
          "%s and %s do not divide each other", from->name, to->name);
  irg_shape shape = *irg_rule_shape(rule, 0);
  if (to->bits < from->bits) {
    REQUIRE(shape.rank < IRG_MAX_RANK, NULL, "the result is past the rank limit");
    irg_shape_append(&shape, from->bits / to->bits);
  } else if (to->bits > from->bits) {
    REQUIRE(shape.rank > 0 && irg_sizes_agree(shape.dims[shape.rank - 1], to->bits / from->bits),
            "C1", "the last dimension of %s must be %d", SHAPE(&shape), to->bits / from->bits);
    shape.rank--;
  }
  return irg_require_result(rule, 0, &shape, "C1");
}

bool irg_rule_broadcast_in_dim(const irg_rule *rule) {
  const irg_shape *operand = irg_rule_shape(rule, 0);
  irg_shape shape = rule->results->shape;
  IRG_TRY(irg_require_length(rule, IRG_ATTR_BROADCAST_DIMENSIONS, operand->rank, "C2"));
  IRG_TRY(
      irg_require_dimensions(rule, IRG_ATTR_BROADCAST_DIMENSIONS, shape.rank, "C3", "C4", NULL));
  irg_list dimensions = irg_op_list(rule->op, IRG_ATTR_BROADCAST_DIMENSIONS);
  for (int d = 0; d < operand->rank; d++) {
    int64_t *size = &shape.dims[dimensions.items[d]];
    REQUIRE(operand->dims[d] == 1 || irg_sizes_agree(operand->dims[d], *size), "C5",
            "cannot stretch dimension %d from %" PRId64 " to %" PRId64, d, operand->dims[d], *size);
    if (*size == IRG_DYNAMIC) *size = operand->dims[d];  // A bounded dimension passes through.
  }
  return require_moved(rule, "C1") &&
         require_axis_follows(rule, dimensions, rule->operands[0], rule->results, "C6") &&
         irg_require_result(rule, 0, &shape, "C5");
}

bool irg_rule_concatenate(const irg_rule *rule) {
  irg_shape shape = *irg_rule_shape(rule, 0);
  IRG_TRY(irg_require_dimension(rule, IRG_ATTR_DIMENSION, shape.rank, "C4"));
  int64_t axis = irg_op_integer(rule->op, IRG_ATTR_DIMENSION);
  int64_t total = 0;
  shape.dims[axis] = IRG_DYNAMIC;
  for (int i = 0; i < rule->op->operand_count; i++) {
    const irg_shape *part = irg_rule_shape(rule, i);
    IRG_TRY(irg_require_same_storage(rule, rule->operands[0], rule->operands[i], "C1"));
    REQUIRE(irg_shapes_agree(&shape, part), "C2", "%s and %s differ outside dimension %" PRId64,
            SHAPE(irg_rule_shape(rule, 0)), SHAPE(part), axis);
    irg_shape_refine(&shape, part);
    bool known = total != IRG_DYNAMIC && part->dims[axis] != IRG_DYNAMIC;
    total = known ? IRG_MIN(total + part->dims[axis], 2 * IRG_MAX_ELEMENTS) : IRG_DYNAMIC;
    shape.dims[axis] = IRG_DYNAMIC;
  }
  shape.dims[axis] = total;
  return require_moved(rule, "C5") && irg_require_result(rule, 0, &shape, "C6");
}

static bool require_start_indices(const irg_rule *rule, int first, const char *count_constraint,
                                  const char *type_constraint) {
  int rank = irg_rule_shape(rule, 0)->rank;
  REQUIRE(rule->op->operand_count == first + rank, count_constraint,
          "needs %d start indices, not %d", rank, rule->op->operand_count - first);
  for (int i = first; i < rule->op->operand_count; i++) {
    IRG_TRY(irg_require_scalar(rule, i, IRG_KIND_INTEGER));
    IRG_TRY(
        irg_require_same_element(rule, rule->operands[first], rule->operands[i], type_constraint));
  }
  return true;
}

static bool require_fits(const irg_rule *rule, const irg_shape *window, const char *constraint) {
  const irg_shape *operand = irg_rule_shape(rule, 0);
  for (int d = 0; d < operand->rank; d++) {
    REQUIRE(operand->dims[d] == IRG_DYNAMIC || window->dims[d] <= operand->dims[d], constraint,
            "%s does not fit in %s", SHAPE(window), SHAPE(operand));
  }
  return true;
}

bool irg_rule_dynamic_slice(const irg_rule *rule) {
  IRG_TRY(require_start_indices(rule, 1, "C2", "C3"));
  IRG_TRY(irg_require_length(rule, IRG_ATTR_SLICE_SIZES, irg_rule_shape(rule, 0)->rank, "C2"));
  irg_list sizes = irg_op_list(rule->op, IRG_ATTR_SLICE_SIZES);
  irg_shape shape = {0};
  for (int d = 0; d < sizes.count; d++) {
    REQUIRE(sizes.items[d] >= 0, "C4", "a slice size is negative");
    irg_shape_append(&shape, sizes.items[d]);
  }
  return require_fits(rule, &shape, "C4") && require_moved(rule, "C1") &&
         irg_require_result(rule, 0, &shape, "C5");
}

bool irg_rule_dynamic_update_slice(const irg_rule *rule) {
  REQUIRE(rule->op->operand_count >= 2, NULL, "has no update");
  const irg_shape *update = irg_rule_shape(rule, 1);
  REQUIRE(update->rank == irg_rule_shape(rule, 0)->rank, "C3", "the update has rank %d, not %d",
          update->rank, irg_rule_shape(rule, 0)->rank);
  return require_start_indices(rule, 2, "C4", "C5") && require_fits(rule, update, "C6") &&
         irg_require_same_storage(rule, rule->operands[0], rule->operands[1], "C2") &&
         require_moved(rule, "C1") && irg_require_result(rule, 0, irg_rule_shape(rule, 0), "C1");
}

bool irg_rule_get_dimension_size(const irg_rule *rule) {
  REQUIRE(irg_type_expressed(rule->results) == IRG_I32, NULL, "gives an i32, not %s",
          TYPE(rule->results));
  return irg_require_dimension(rule, IRG_ATTR_DIMENSION, irg_rule_shape(rule, 0)->rank, "C1") &&
         irg_require_result(rule, 0, &(irg_shape){0}, NULL);
}

bool irg_rule_pad(const irg_rule *rule) {
  irg_shape shape = *irg_rule_shape(rule, 0);
  IRG_TRY(irg_require_length(rule, IRG_ATTR_PADDING_LOW, shape.rank, "C2"));
  IRG_TRY(irg_require_length(rule, IRG_ATTR_PADDING_HIGH, shape.rank, "C2"));
  IRG_TRY(irg_require_length(rule, IRG_ATTR_PADDING_INTERIOR, shape.rank, "C2"));
  const int64_t *low = irg_op_list(rule->op, IRG_ATTR_PADDING_LOW).items;
  const int64_t *high = irg_op_list(rule->op, IRG_ATTR_PADDING_HIGH).items;
  const int64_t *interior = irg_op_list(rule->op, IRG_ATTR_PADDING_INTERIOR).items;
  for (int d = 0; d < shape.rank; d++) {
    REQUIRE(interior[d] >= 0, "C3", "interior padding is negative");
    if (shape.dims[d] == IRG_DYNAMIC) continue;
    int64_t gaps = IRG_MAX(shape.dims[d] - 1, 0);
    REQUIRE(gaps <= IRG_MAX_ELEMENTS / (interior[d] + 1), NULL, "a padded size is past the limit");
    shape.dims[d] += low[d] + gaps * interior[d] + high[d];
    REQUIRE(shape.dims[d] >= 0, "C4", "dimension %d is padded to a negative size", d);
  }
  return irg_require_scalar(rule, 1, IRG_KIND_ANY) &&
         irg_require_same_storage(rule, rule->operands[0], rule->operands[1], "C1") &&
         require_moved(rule, "C1") && irg_require_result(rule, 0, &shape, "C4");
}

// The product of the static sizes, and the one dynamic dimension: -1 if none, -2 if several.
static int64_t static_product(const irg_shape *shape, int *out_dynamic) {
  int64_t product = 1;
  *out_dynamic = -1;
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] != IRG_DYNAMIC) {
      product *= shape->dims[d];
    } else {
      *out_dynamic = *out_dynamic == -1 ? d : -2;
    }
  }
  return product;
}

bool irg_rule_reshape(const irg_rule *rule) {
  IRG_TRY(require_moved(rule, "C1"));
  const irg_shape *operand = irg_rule_shape(rule, 0);
  irg_shape shape = rule->results->shape;
  int dynamic = -1;
  int64_t others = static_product(&shape, &dynamic);
  REQUIRE(dynamic != -2, NULL, "the result %s has more than one dynamic size", SHAPE(&shape));
  if (!irg_shape_is_static(operand)) return true;
  if (dynamic >= 0) shape.dims[dynamic] = others ? irg_shape_count(operand) / others : 0;
  REQUIRE(irg_shape_count(&shape) == irg_shape_count(operand), "C2",
          "%s and %s have different numbers of elements", SHAPE(operand),
          SHAPE(&rule->results->shape));
  int from = irg_quantized_axis(rule->operands[0]);
  int to = irg_quantized_axis(rule->results);
  REQUIRE(from < 0 || (operand->dims[from] == shape.dims[to] &&
                       irg_shape_product(operand, 0, from) == irg_shape_product(&shape, 0, to)),
          "C3", "the quantized axis does not keep its elements");
  return irg_require_result(rule, 0, &shape, "C2");
}

bool irg_rule_reverse(const irg_rule *rule) {
  const irg_shape *shape = irg_rule_shape(rule, 0);
  return irg_require_dimensions(rule, IRG_ATTR_DIMENSIONS, shape->rank, "C3", "C2", NULL) &&
         require_moved(rule, "C1") && irg_require_result(rule, 0, shape, "C1");
}

bool irg_rule_slice(const irg_rule *rule) {
  irg_shape shape = *irg_rule_shape(rule, 0);
  IRG_TRY(irg_require_length(rule, IRG_ATTR_START_INDICES, shape.rank, "C2"));
  IRG_TRY(irg_require_length(rule, IRG_ATTR_LIMIT_INDICES, shape.rank, "C2"));
  IRG_TRY(irg_require_length(rule, IRG_ATTR_STRIDES, shape.rank, "C2"));
  const int64_t *start = irg_op_list(rule->op, IRG_ATTR_START_INDICES).items;
  const int64_t *limit = irg_op_list(rule->op, IRG_ATTR_LIMIT_INDICES).items;
  const int64_t *strides = irg_op_list(rule->op, IRG_ATTR_STRIDES).items;
  for (int d = 0; d < shape.rank; d++) {
    REQUIRE(0 <= start[d] && start[d] <= limit[d] &&
                (shape.dims[d] == IRG_DYNAMIC || limit[d] <= shape.dims[d]),
            "C3", "%" PRId64 ":%" PRId64 " is outside dimension %d of %s", start[d], limit[d], d,
            SHAPE(irg_rule_shape(rule, 0)));
    REQUIRE(strides[d] > 0, "C4", "strides must be positive");
    shape.dims[d] = IRG_CEIL_DIV(limit[d] - start[d], strides[d]);
  }
  return require_moved(rule, "C1") && irg_require_result(rule, 0, &shape, "C5");
}

bool irg_rule_transpose(const irg_rule *rule) {
  const irg_shape *operand = irg_rule_shape(rule, 0);
  IRG_TRY(irg_require_length(rule, IRG_ATTR_PERMUTATION, operand->rank, "C2"));
  IRG_TRY(irg_require_dimensions(rule, IRG_ATTR_PERMUTATION, operand->rank, "C2", "C2", NULL));
  irg_list permutation = irg_op_list(rule->op, IRG_ATTR_PERMUTATION);
  irg_shape shape = {0};
  for (int d = 0; d < operand->rank; d++) {
    irg_shape_append(&shape, operand->dims[permutation.items[d]]);
  }
  return require_moved(rule, "C1") &&
         require_axis_follows(rule, permutation, rule->results, rule->operands[0], "C4") &&
         irg_require_result(rule, 0, &shape, "C3");
}
