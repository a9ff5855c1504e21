// What every rule shares: the op table's own checks, and the constraints that recur.
#include "ir/rules/rule.h"

#include <stdio.h>

void irg_rule_describe(const irg_rule *rule, const char *constraint, const char *format, ...) {
  char detail[1024];
  IRG_FORMAT_INTO(detail, format);
  const char *name = irg_opcode_name(rule->op->opcode);
  if (constraint) {
    irg_fail(rule->error, "%s: %s (constraint %s)", name, detail, constraint);
  } else {
    irg_fail(rule->error, "%s: %s", name, detail);
  }
  irg_error_locate(rule->error, rule->op->location);
}

static bool require_count(const irg_rule *rule, const char *what, int wanted, int found) {
  REQUIRE(wanted == IRG_MANY || wanted == found, NULL, "takes %d %s%s, not %d", wanted, what,
          wanted == 1 ? "" : "s", found);
  return true;
}

// Other ops would move elements away from the scales that give them meaning.
static bool takes_per_axis_types(irg_opcode opcode) {
  static const irg_opcode opcodes[] = {IRG_OP_ADD,
                                       IRG_OP_BITCAST_CONVERT,
                                       IRG_OP_BROADCAST_IN_DIM,
                                       IRG_OP_CHECK,
                                       IRG_OP_CONSTANT,
                                       IRG_OP_CONVOLUTION,
                                       IRG_OP_DOT_GENERAL,
                                       IRG_OP_DYNAMIC_BROADCAST_IN_DIM,
                                       IRG_OP_DYNAMIC_CONV,
                                       IRG_OP_DYNAMIC_RESHAPE,
                                       IRG_OP_GET_DIMENSION_SIZE,
                                       IRG_OP_RESHAPE,
                                       IRG_OP_TEST_DATA,
                                       IRG_OP_TRANSPOSE,
                                       IRG_OP_UNIFORM_DEQUANTIZE,
                                       IRG_OP_UNIFORM_QUANTIZE};
  for (int i = 0; i < IRG_COUNT_OF(opcodes); i++) {
    if (opcodes[i] == opcode) return true;
  }
  return false;
}

static bool require_tensors(const irg_rule *rule) {
  const irg_op *op = rule->op;
  REQUIRE(op->result_count > 0 || irg_ops[op->opcode].result_count == 0, NULL, "has no result");
  REQUIRE(op->operand_count > 0 || irg_ops[op->opcode].operand_count == 0, NULL, "has no operand");
  for (int i = 0; i < op->operand_count + op->result_count; i++) {
    const irg_type *type =
        i < op->operand_count ? rule->operands[i] : &rule->results[i - op->operand_count];
    REQUIRE(type->kind == IRG_TYPE_TENSOR, NULL, "works on tensors, not on %s", TYPE(type));
    REQUIRE(irg_quantized_axis(type) < 0 || takes_per_axis_types(op->opcode), NULL,
            "is not defined on the per-axis quantized %s", TYPE(type));
  }
  return true;
}

// Bounding every number here lets rules and engines add them without fear of overflow.
static bool require_modest(const irg_rule *rule, const irg_attribute *attribute) {
  const irg_key_info *info = &irg_keys[attribute->key];
  if (attribute->words || info->group == IRG_GROUP_CHANNEL || rule->op->opcode == IRG_OP_CHECK) {
    return true;
  }
  REQUIRE(info->form == IRG_FORM_MATRIX || attribute->list.count <= IRG_MAX_RANK, NULL,
          "%s has more than %d items", info->name, IRG_MAX_RANK);
  for (int i = 0; i < attribute->list.count; i++) {
    int64_t item = attribute->list.items[i];
    REQUIRE(item >= -IRG_MAX_ELEMENTS && item <= IRG_MAX_ELEMENTS, NULL,
            "%s holds %" PRId64 ", past the limit of 2^48", info->name, item);
  }
  return true;
}

#define RULE_ENTRY(opcode, name, operands, results, regions, kinds, traits, rule, ...) \
  irg_rule_##rule,

bool irg_rule_apply(const irg_rule *rule) {
  static bool (*const rules[IRG_OP_COUNT])(const irg_rule *) = {IRG_OP_TABLE(RULE_ENTRY)};
  const irg_op *op = rule->op;
  const irg_op_info *info = &irg_ops[op->opcode];
  IRG_TRY(require_count(rule, "operand", info->operand_count, op->operand_count));
  IRG_TRY(require_count(rule, "result", info->result_count, op->result_count));
  IRG_TRY(require_count(rule, "region", info->region_count, op->region_count));
  if (!irg_opcode_has(op->opcode, IRG_TRAIT_PASSES)) IRG_TRY(require_tensors(rule));
  REQUIRE(
      op->operand_count == 0 || irg_element_is(irg_type_expressed(rule->operands[0]), info->kinds),
      "I1", "is not defined on %s", TYPE(rule->operands[0]));
  for (const irg_attribute_use *use = info->attributes; use->key; use++) {
    REQUIRE(!use->required || irg_op_attribute(op, use->key), NULL, "lacks the attribute %s",
            irg_keys[use->key].name);
  }
  for (int i = 0; i < op->attribute_count; i++) IRG_TRY(require_modest(rule, &op->attributes[i]));
  return rules[op->opcode](rule);
}

void irg_shape_refine(irg_shape *shape, const irg_shape *other) {
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] == IRG_DYNAMIC) shape->dims[d] = other->dims[d];
  }
}

bool irg_require_result(const irg_rule *rule, int result, const irg_shape *shape,
                        const char *constraint) {
  irg_type *type = &rule->results[result];
  REQUIRE(irg_shape_is_sane(shape), constraint, "the result would have the shape %s", SHAPE(shape));
  REQUIRE(irg_type_admits(type, shape), constraint,
          "the result has the shape %s, but is declared %s", SHAPE(shape), TYPE(type));
  irg_shape_refine(&type->shape, shape);
  return true;
}

bool irg_require_one_shape(const irg_rule *rule, int first, int last, const char *constraint,
                           irg_shape *out_shape) {
  *out_shape = *irg_rule_shape(rule, first);
  for (int i = first + 1; i < last; i++) {
    REQUIRE(irg_shapes_agree(out_shape, irg_rule_shape(rule, i)), constraint,
            "operand shapes differ, %s and %s", SHAPE(out_shape), SHAPE(irg_rule_shape(rule, i)));
    irg_shape_refine(out_shape, irg_rule_shape(rule, i));
  }
  return true;
}

bool irg_require_same_element(const irg_rule *rule, const irg_type *a, const irg_type *b,
                              const char *constraint) {
  REQUIRE(irg_type_expressed(a) == irg_type_expressed(b) && !a->quantization == !b->quantization,
          constraint, "element types differ, %s and %s", TYPE(a), TYPE(b));
  return true;
}

static bool same_scale(const irg_quantization *a, const irg_quantization *b) {
  if (!a || !b) return a == b;
  if ((a->axis < 0) != (b->axis < 0) || (a->count != b->count && a->count != 1)) return false;
  for (int i = 0; i < b->count; i++) {
    int own = i % a->count;  // A broadcast repeats the parameters of an axis of size 1.
    if (a->scales[own] != b->scales[i] || a->zero_points[own] != b->zero_points[i]) return false;
  }
  return true;
}

bool irg_require_same_storage(const irg_rule *rule, const irg_type *a, const irg_type *b,
                              const char *constraint) {
  REQUIRE(a->element == b->element && irg_type_expressed(a) == irg_type_expressed(b) &&
              same_scale(a->quantization, b->quantization),
          constraint, "element types differ, %s and %s", TYPE(a), TYPE(b));
  return true;
}

bool irg_require_dimension(const irg_rule *rule, irg_key key, int rank, const char *constraint) {
  int64_t dimension = irg_op_integer(rule->op, key);
  REQUIRE(dimension >= 0 && dimension < rank, constraint, "%s is %" PRId64 ", outside a rank of %d",
          irg_keys[key].name, dimension, rank);
  return true;
}

bool irg_require_dimensions(const irg_rule *rule, irg_key key, int rank,
                            const char *range_constraint, const char *unique_constraint,
                            unsigned *taken) {
  irg_list list = irg_op_list(rule->op, key);
  unsigned mask = taken ? *taken : 0;
  for (int i = 0; i < list.count; i++) {
    int64_t dimension = list.items[i];
    REQUIRE(dimension >= 0 && dimension < rank, range_constraint,
            "%s holds %" PRId64 ", outside a rank of %d", irg_keys[key].name, dimension, rank);
    REQUIRE(!(mask >> dimension & 1), unique_constraint, "%s uses dimension %" PRId64 " again",
            irg_keys[key].name, dimension);
    mask |= 1U << dimension;
  }
  if (taken) *taken = mask;
  return true;
}

bool irg_require_length(const irg_rule *rule, irg_key key, int length, const char *constraint) {
  int count = irg_op_list(rule->op, key).count;
  REQUIRE(count == length, constraint, "%s has %d items, not %d", irg_keys[key].name, count,
          length);
  return true;
}

bool irg_require_integers(const irg_rule *rule, int operand) {
  const irg_type *type = rule->operands[operand];
  REQUIRE(irg_element_is(irg_type_expressed(type), IRG_KIND_INTEGER), NULL,
          "operand %d must hold integers, but is %s", operand, TYPE(type));
  return true;
}

bool irg_require_scalar(const irg_rule *rule, int operand, irg_element_kind kinds) {
  const irg_type *type = rule->operands[operand];
  REQUIRE(type->kind == IRG_TYPE_TENSOR && type->shape.rank == 0 &&
              irg_element_is(irg_type_expressed(type), kinds),
          NULL, "operand %d must be %s scalar, but is %s", operand,
          kinds == IRG_KIND_INTEGER ? "an integer" : "a", TYPE(type));
  return true;
}

static bool is_promotable(const irg_type *from, const irg_type *to) {
  if (!from->quantization != !to->quantization) return false;
  if (from->quantization && irg_type_expressed(from) != irg_type_expressed(to)) return false;
  bool same_kind = irg_elements[from->element].kind == irg_elements[to->element].kind ||
                   (irg_element_is(from->element, IRG_KIND_INTEGER) &&
                    irg_element_is(to->element, IRG_KIND_INTEGER));
  return same_kind && irg_elements[from->element].bits <= irg_elements[to->element].bits;
}

bool irg_require_combiner(const irg_rule *rule, const irg_region *region, int first, int count,
                          const char *constraint) {
  REQUIRE(region->parameter_count == 2 * count && region->yield_count == count, constraint,
          "the region must take %d values and return %d, not %d and %d", 2 * count, count,
          region->parameter_count, region->yield_count);
  for (int i = 0; i < count; i++) {
    const irg_type *type = irg_rule_type_of(rule, region->yields[i]);
    REQUIRE(type->kind == IRG_TYPE_TENSOR && type->shape.rank == 0 &&
                irg_types_agree(type, irg_rule_type_of(rule, region->parameters[i])) &&
                irg_types_agree(type, irg_rule_type_of(rule, region->parameters[count + i])),
            constraint, "the region must combine two scalars of the type that it returns, %s",
            TYPE(type));
    REQUIRE(is_promotable(rule->operands[first + i], type), constraint,
            "%s cannot be promoted to the region's %s", TYPE(rule->operands[first + i]),
            TYPE(type));
    IRG_TRY(irg_require_same_element(rule, type, &rule->results[first + i], constraint));
    REQUIRE(type->element == rule->results[first + i].element, constraint,
            "the region returns %s, but the result is %s", TYPE(type),
            TYPE(&rule->results[first + i]));
  }
  return true;
}

static bool require_positive_list(const irg_rule *rule, irg_key key, int rank,
                                  const char *constraint) {
  if (!irg_op_attribute(rule->op, key)) return true;
  irg_list list = irg_op_list(rule->op, key);
  IRG_TRY(irg_require_length(rule, key, rank, constraint));
  for (int i = 0; i < list.count; i++) {
    REQUIRE(list.items[i] > 0, constraint, "%s must be positive, but holds %" PRId64,
            irg_keys[key].name, list.items[i]);
  }
  return true;
}

bool irg_require_window(const irg_rule *rule, int rank, const irg_window_constraints *constraints) {
  IRG_TRY(require_positive_list(rule, IRG_ATTR_WINDOW_DIMENSIONS, rank, constraints->dimensions));
  IRG_TRY(require_positive_list(rule, IRG_ATTR_WINDOW_STRIDES, rank, constraints->strides));
  IRG_TRY(require_positive_list(rule, IRG_ATTR_BASE_DILATIONS, rank, constraints->base_dilations));
  IRG_TRY(require_positive_list(rule, IRG_ATTR_LHS_DILATION, rank, constraints->base_dilations));
  IRG_TRY(
      require_positive_list(rule, IRG_ATTR_WINDOW_DILATIONS, rank, constraints->window_dilations));
  IRG_TRY(require_positive_list(rule, IRG_ATTR_RHS_DILATION, rank, constraints->window_dilations));
  const irg_attribute *padding = irg_op_attribute(rule->op, IRG_ATTR_PADDING);
  REQUIRE(!padding || (padding->list.count == 2 * rank && (padding->columns == 2 || rank == 0)),
          constraints->padding, "padding must have the shape [%d, 2]", rank);

  irg_list sizes = irg_op_list(rule->op, IRG_ATTR_WINDOW_DIMENSIONS);
  irg_shape window = {0};
  for (int d = 0; d < sizes.count; d++) irg_shape_append(&window, sizes.items[d]);
  REQUIRE(irg_shape_is_sane(&window), NULL, "the window %s is past the limit", SHAPE(&window));
  return true;
}

bool irg_require_window_count(const irg_rule *rule, const irg_window_axis *axis, int64_t input_size,
                              int64_t *out_count) {
  REQUIRE(input_size <= IRG_MAX_ELEMENTS / axis->base_dilation &&
              axis->size <= IRG_MAX_ELEMENTS / axis->window_dilation,
          NULL, "a dilated size is past the limit of 2^48");
  *out_count = irg_window_count(axis, input_size);
  return true;
}
