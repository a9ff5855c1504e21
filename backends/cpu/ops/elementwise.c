// Elementwise ops. Most are one kernel; those here are composed of several.
#include <math.h>

#include "backends/cpu/ops/ops.h"

// By way of exp(-|x|), which cannot overflow.
static cpu_node *logistic(cpu_builder *builder, cpu_node *operand) {
  cpu_node *x = cpu_widen(builder, operand);
  cpu_node *one = cpu_integer(builder, x->element, 1);
  cpu_node *small = cpu_unary(builder, IRG_OP_EXPONENTIAL,
                              cpu_unary(builder, IRG_OP_NEGATE, cpu_unary(builder, IRG_OP_ABS, x)));
  cpu_node *numerator = cpu_select(builder, cpu_compare_with(builder, IRG_LT, x, 0), small, one);
  cpu_node *result =
      cpu_binary(builder, IRG_OP_DIVIDE, numerator, cpu_binary(builder, IRG_OP_ADD, one, small));
  return cpu_convert(builder, result, operand->element);
}

// Neighbouring floats of one sign have neighbouring codes.
static cpu_node *next_after(cpu_builder *builder, cpu_node *x, cpu_node *toward) {
  irg_element element = x->element;
  irg_element code = cpu_unsigned_like(element);
  cpu_node *bits = cpu_bitcast(builder, x, code);
  cpu_node *tiny = cpu_bitcast(builder, cpu_integer(builder, code, 1), element);
  cpu_node *rises = cpu_compare(builder, IRG_LT, x, toward);

  cpu_node *larger = cpu_bitcast(builder, cpu_binary_with(builder, IRG_OP_ADD, bits, 1), element);
  cpu_node *smaller =
      cpu_bitcast(builder, cpu_binary_with(builder, IRG_OP_SUBTRACT, bits, 1), element);
  // In some formats the code below -tiny is NaN. E8M0 has no zero.
  if (element != IRG_F8E8M0FNU)
    smaller =
        cpu_select(builder, cpu_compare(builder, IRG_EQ, cpu_unary(builder, IRG_OP_ABS, x), tiny),
                   cpu_binary_with(builder, IRG_OP_MULTIPLY, x, 0), smaller);
  cpu_node *grows = cpu_compare(builder, IRG_EQ, rises,
                                cpu_compare_with(builder, IRG_GT, cpu_widen(builder, x), 0));
  cpu_node *result = cpu_select(builder, grows, larger, smaller);
  result =
      cpu_select(builder, cpu_compare_with(builder, IRG_EQ, cpu_widen(builder, x), 0),
                 cpu_select(builder, rises, tiny, cpu_unary(builder, IRG_OP_NEGATE, tiny)), result);
  result = cpu_select(
      builder, cpu_binary(builder, IRG_OP_OR, rises, cpu_compare(builder, IRG_GT, x, toward)),
      result, toward);
  return cpu_select(builder, cpu_compare(builder, IRG_NE, x, x), x, result);
}

static cpu_node *compare(cpu_builder *builder, const irg_op *source, cpu_node *lhs, cpu_node *rhs) {
  if (irg_op_integer(source, IRG_ATTR_COMPARE_TYPE) == IRG_COMPARE_TOTALORDER) {
    lhs = cpu_order_key(builder, lhs);
    rhs = cpu_order_key(builder, rhs);
  }
  return cpu_compare(builder, (irg_direction)irg_op_integer(source, IRG_ATTR_DIRECTION), lhs, rhs);
}

static cpu_node *reduce_precision(cpu_builder *builder, const irg_op *source, cpu_node *x) {
  const irg_element_info *own = &irg_elements[x->element];
  const irg_element_info *f32 = &irg_elements[IRG_F32];
  int64_t exponent_bits = irg_op_integer(source, IRG_ATTR_EXPONENT_BITS);
  int64_t mantissa_bits = irg_op_integer(source, IRG_ATTR_MANTISSA_BITS);
  if (own->exponent_bits >= f32->exponent_bits || exponent_bits < own->exponent_bits) {
    return cpu_reduce_precision(builder, x, cpu_precision(exponent_bits, mantissa_bits));
  }
  // The range stays, and so do the type's subnormals: scaled onto f32's, they lose the right bits.
  cpu_node *scale = cpu_real(builder, IRG_F32, ldexp(1, own->bias - f32->bias));
  cpu_node *value = cpu_binary(builder, IRG_OP_MULTIPLY, cpu_widen(builder, x), scale);
  value = cpu_reduce_precision(builder, value, cpu_precision(f32->exponent_bits, mantissa_bits));
  return cpu_convert(builder, cpu_binary(builder, IRG_OP_DIVIDE, value, scale), x->element);
}

static cpu_node *elementwise(cpu_builder *builder, const irg_op *source, cpu_node **operands,
                             irg_element element) {
  cpu_node *x = operands[0];
  bool is_real = !irg_element_is(x->element, IRG_KIND_COMPLEX);
  switch (source->opcode) {
    case IRG_OP_CONVERT:
    case IRG_OP_UNIFORM_QUANTIZE:
    case IRG_OP_UNIFORM_DEQUANTIZE: return cpu_convert(builder, x, element);
    case IRG_OP_COMPARE: return compare(builder, source, x, operands[1]);
    case IRG_OP_SELECT: return cpu_select(builder, x, operands[1], operands[2]);
    case IRG_OP_CLAMP: return cpu_clamp(builder, x, operands[1], operands[2]);
    case IRG_OP_NEXT_AFTER: return next_after(builder, x, operands[1]);
    case IRG_OP_REDUCE_PRECISION: return reduce_precision(builder, source, x);
    case IRG_OP_SQUARE:
      if (is_real) return cpu_binary(builder, IRG_OP_MULTIPLY, x, x);
      break;
    case IRG_OP_LOGISTIC:
      if (is_real) return logistic(builder, x);
      break;
    case IRG_OP_REAL:
    case IRG_OP_CONJ:
      if (is_real) return x;
      break;
    case IRG_OP_IMAG:
      if (is_real) return cpu_splat(builder, cpu_integer(builder, element, 0), &x->shape);
      break;
    default: break;
  }
  return source->operand_count == 1 ? cpu_unary(builder, source->opcode, x)
                                    : cpu_binary(builder, source->opcode, x, operands[1]);
}

void cpu_lower_elementwise(cpu_builder *builder, const cpu_op *op) {
  irg_element element = op->result_types[0].element;
  op->results[0] =
      cpu_convert(builder, elementwise(builder, op->source, op->operands, element), element);
}

void cpu_lower_map(cpu_builder *builder, const cpu_op *op) {
  cpu_node *result = NULL;
  cpu_inline_region(op->scope, &op->source->regions[0], op->operands, &result);
  op->results[0] =
      cpu_count(result) == 1 ? cpu_splat(builder, result, &op->result_types[0].shape) : result;
}
