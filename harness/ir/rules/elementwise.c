#include "ir/rules/rule.h"

static bool require_alike_operands(const irg_rule *rule, const char *constraint) {
  irg_shape shape;
  for (int i = 1; i < rule->op->operand_count; i++) {
    IRG_TRY(irg_require_same_element(rule, rule->operands[0], rule->operands[i], "C1"));
  }
  return irg_require_one_shape(rule, 0, rule->op->operand_count, constraint, &shape) &&
         irg_require_result(rule, 0, &shape, constraint);
}

static bool require_result_element(const irg_rule *rule, irg_element element,
                                   const char *constraint) {
  REQUIRE(irg_type_expressed(rule->results) == element, constraint,
          "the result holds %s, but is declared %s", irg_element_name(element),
          TYPE(rule->results));
  return true;
}

bool irg_rule_same_type(const irg_rule *rule) {
  return require_alike_operands(rule, "C1") &&
         irg_require_same_element(rule, rule->operands[0], rule->results, "C1");
}

bool irg_rule_to_part(const irg_rule *rule) {
  return require_alike_operands(rule, "C1") &&
         require_result_element(rule, irg_element_part(irg_type_expressed(rule->operands[0])),
                                "C2");
}

bool irg_rule_to_complex(const irg_rule *rule) {
  irg_element part = rule->operands[0]->element;
  REQUIRE(part == IRG_F32 || part == IRG_F64, "I1", "parts must be f32 or f64, not %s",
          irg_element_name(part));
  return require_alike_operands(rule, "C2") &&
         require_result_element(rule, part == IRG_F32 ? IRG_C64 : IRG_C128, "C3");
}

bool irg_rule_predicate(const irg_rule *rule) {
  return require_alike_operands(rule, "C1") && require_result_element(rule, IRG_BOOL, NULL);
}

bool irg_rule_compare(const irg_rule *rule) {
  static const irg_element_kind fitting_kinds[] = {
      [IRG_COMPARE_NOTYPE] = IRG_KIND_ANY,
      [IRG_COMPARE_FLOAT] = IRG_KIND_INEXACT,
      [IRG_COMPARE_TOTALORDER] = IRG_KIND_FLOAT,
      [IRG_COMPARE_SIGNED] = IRG_KIND_SIGNED,
      [IRG_COMPARE_UNSIGNED] = IRG_KIND_UNSIGNED | IRG_KIND_BOOL,
  };
  int64_t compare_type = irg_op_integer(rule->op, IRG_ATTR_COMPARE_TYPE);
  const irg_type *operand = rule->operands[0];
  REQUIRE(operand->quantization || irg_element_is(operand->element, fitting_kinds[compare_type]),
          "C3", "the compare type %s does not fit %s",
          irg_key_spelling(IRG_ATTR_COMPARE_TYPE)->words[compare_type], TYPE(operand));
  return require_alike_operands(rule, "C2") && require_result_element(rule, IRG_BOOL, NULL);
}

static bool require_scalar_or_result_shape(const irg_rule *rule, int operand,
                                           const char *constraint) {
  const irg_shape *shape = irg_rule_shape(rule, operand);
  REQUIRE(shape->rank == 0 || irg_shapes_agree(shape, &rule->results->shape), constraint,
          "operand %d must be a scalar or have the shape %s, not %s", operand,
          SHAPE(&rule->results->shape), SHAPE(shape));
  return true;
}

bool irg_rule_select(const irg_rule *rule) {
  irg_shape shape;
  return irg_require_same_element(rule, rule->operands[1], rule->operands[2], "C2") &&
         irg_require_same_element(rule, rule->operands[1], rule->results, "C2") &&
         irg_require_one_shape(rule, 1, 3, "C2", &shape) &&
         irg_require_result(rule, 0, &shape, "C2") && require_scalar_or_result_shape(rule, 0, "C1");
}

bool irg_rule_clamp(const irg_rule *rule) {
  return irg_require_same_element(rule, rule->operands[0], rule->operands[1], "C3") &&
         irg_require_same_element(rule, rule->operands[1], rule->operands[2], "C3") &&
         irg_require_same_element(rule, rule->operands[1], rule->results, "C4") &&
         irg_require_result(rule, 0, irg_rule_shape(rule, 1), "C4") &&
         require_scalar_or_result_shape(rule, 0, "C1") &&
         require_scalar_or_result_shape(rule, 2, "C2");
}

bool irg_rule_convert(const irg_rule *rule) { return require_alike_operands(rule, "C1"); }

bool irg_rule_reduce_precision(const irg_rule *rule) {
  int64_t exponent_bits = irg_op_integer(rule->op, IRG_ATTR_EXPONENT_BITS);
  int64_t mantissa_bits = irg_op_integer(rule->op, IRG_ATTR_MANTISSA_BITS);
  REQUIRE(exponent_bits >= 1 && exponent_bits <= INT32_MAX, "C2", "exponent_bits is %" PRId64,
          exponent_bits);
  REQUIRE(mantissa_bits >= 0 && mantissa_bits <= INT32_MAX, "C3", "mantissa_bits is %" PRId64,
          mantissa_bits);
  return irg_rule_same_type(rule);
}

bool irg_rule_quantize(const irg_rule *rule) {
  REQUIRE(rule->results->quantization, NULL, "the result %s is not quantized", TYPE(rule->results));
  return require_alike_operands(rule, "C1") &&
         require_result_element(rule, irg_type_expressed(rule->operands[0]), "C2");
}

bool irg_rule_dequantize(const irg_rule *rule) {
  REQUIRE(rule->operands[0]->quantization && !rule->results->quantization, "I1",
          "goes from a quantized type to a float, not from %s to %s", TYPE(rule->operands[0]),
          TYPE(rule->results));
  return require_alike_operands(rule, "C1") &&
         require_result_element(rule, irg_type_expressed(rule->operands[0]), "C2");
}
