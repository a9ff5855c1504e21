#include <math.h>

#include "backends/hip/ops/ops.h"

static bool find_operation(irg_opcode opcode, hip_operation *out_operation) {
  static const hip_operation operations[IRG_OP_COUNT] = {
      [IRG_OP_ABS] = HIP_ABS,
      [IRG_OP_ACOS] = HIP_ACOS,
      [IRG_OP_ACOSH] = HIP_ACOSH,
      [IRG_OP_ADD] = HIP_ADD,
      [IRG_OP_AND] = HIP_AND,
      [IRG_OP_ASIN] = HIP_ASIN,
      [IRG_OP_ASINH] = HIP_ASINH,
      [IRG_OP_ATAN] = HIP_ATAN,
      [IRG_OP_ATAN2] = HIP_ATAN2,
      [IRG_OP_ATANH] = HIP_ATANH,
      [IRG_OP_CBRT] = HIP_CBRT,
      [IRG_OP_CEIL] = HIP_CEIL,
      [IRG_OP_CONJ] = HIP_COPY,
      [IRG_OP_COSH] = HIP_COSH,
      [IRG_OP_COSINE] = HIP_COSINE,
      [IRG_OP_COUNT_LEADING_ZEROS] = HIP_COUNT_LEADING_ZEROS,
      [IRG_OP_DIGAMMA] = HIP_DIGAMMA,
      [IRG_OP_DIVIDE] = HIP_DIVIDE,
      [IRG_OP_ERF] = HIP_ERF,
      [IRG_OP_ERF_INV] = HIP_ERF_INV,
      [IRG_OP_ERFC] = HIP_ERFC,
      [IRG_OP_EXPONENTIAL] = HIP_EXP,
      [IRG_OP_EXPONENTIAL_MINUS_ONE] = HIP_EXPM1,
      [IRG_OP_FLOOR] = HIP_FLOOR,
      [IRG_OP_LGAMMA] = HIP_LGAMMA,
      [IRG_OP_LOG] = HIP_LOG,
      [IRG_OP_LOG_PLUS_ONE] = HIP_LOG1P,
      [IRG_OP_LOGISTIC] = HIP_LOGISTIC,
      [IRG_OP_MAXIMUM] = HIP_MAXIMUM,
      [IRG_OP_MINIMUM] = HIP_MINIMUM,
      [IRG_OP_MULHI] = HIP_MULTIPLY_HIGH,
      [IRG_OP_MULTIPLY] = HIP_MULTIPLY,
      [IRG_OP_NEGATE] = HIP_NEGATE,
      [IRG_OP_NOT] = HIP_NOT,
      [IRG_OP_OR] = HIP_OR,
      [IRG_OP_POPCNT] = HIP_COUNT_ONES,
      [IRG_OP_POWER] = HIP_POWER,
      [IRG_OP_REAL] = HIP_COPY,
      [IRG_OP_REMAINDER] = HIP_REMAINDER,
      [IRG_OP_ROUND_NEAREST_AFZ] = HIP_ROUND_AWAY,
      [IRG_OP_ROUND_NEAREST_EVEN] = HIP_ROUND_EVEN,
      [IRG_OP_RSQRT] = HIP_RSQRT,
      [IRG_OP_SELECT] = HIP_SELECT,
      [IRG_OP_SHIFT_LEFT] = HIP_SHIFT_LEFT,
      [IRG_OP_SHIFT_RIGHT_ARITHMETIC] = HIP_SHIFT_RIGHT_ARITHMETIC,
      [IRG_OP_SHIFT_RIGHT_LOGICAL] = HIP_SHIFT_RIGHT_LOGICAL,
      [IRG_OP_SIGN] = HIP_SIGN,
      [IRG_OP_SINE] = HIP_SINE,
      [IRG_OP_SINH] = HIP_SINH,
      [IRG_OP_SQRT] = HIP_SQRT,
      [IRG_OP_SUBTRACT] = HIP_SUBTRACT,
      [IRG_OP_TAN] = HIP_TAN,
      [IRG_OP_TANH] = HIP_TANH,
      [IRG_OP_XOR] = HIP_XOR,
  };
  *out_operation = operations[opcode];
  return *out_operation != HIP_NUMBER;
}

bool hip_find_combiner(irg_opcode opcode, hip_operation *out_operation) {
  IRG_TRY(find_operation(opcode, out_operation));
  switch (*out_operation) {
    case HIP_ADD:
    case HIP_MULTIPLY:
    case HIP_MAXIMUM:
    case HIP_MINIMUM:
    case HIP_AND:
    case HIP_OR:
    case HIP_XOR: return true;
    default: return false;
  }
}

// Of a float whose top bit is its sign, and nothing else.
static hip_view bits_of(hip_plan *plan, hip_view view) {
  const irg_element_info *info = &irg_elements[view.element];
  if (info->bits % 8 ||
      (info->specials != IRG_SPECIALS_IEEE && info->specials != IRG_SPECIALS_NAN_ALL_ONES))
    hip_refuse(plan, "on %s", info->name);
  return hip_as(view, info->bytes == 1   ? IRG_I8
                      : info->bytes == 2 ? IRG_I16
                      : info->bytes == 4 ? IRG_I32
                                         : IRG_I64);
}

hip_view hip_total_order(hip_plan *plan, hip_view view) {
  if (!irg_element_is(view.element, IRG_KIND_FLOAT)) return view;
  hip_view bits = bits_of(plan, view);
  hip_view signs =
      hip_with(plan, HIP_SHIFT_RIGHT_ARITHMETIC, bits, irg_elements[view.element].bits - 1);
  return hip_binary(plan, HIP_XOR, bits, hip_with(plan, HIP_SHIFT_RIGHT_LOGICAL, signs, 1));
}

static hip_view compare(const hip_op *op) {
  static const unsigned relations[] = {
      [IRG_EQ] = HIP_EQUAL,
      [IRG_NE] = HIP_LESS | HIP_GREATER | HIP_UNORDERED,
      [IRG_GE] = HIP_GREATER | HIP_EQUAL,
      [IRG_GT] = HIP_GREATER,
      [IRG_LE] = HIP_LESS | HIP_EQUAL,
      [IRG_LT] = HIP_LESS,
  };
  hip_view left = op->operands[0], right = op->operands[1];
  if (irg_op_integer(op->source, IRG_ATTR_COMPARE_TYPE) == IRG_COMPARE_TOTALORDER) {
    left = hip_total_order(op->plan, left);
    right = hip_total_order(op->plan, right);
  }
  return hip_compare(op->plan, left, relations[irg_op_integer(op->source, IRG_ATTR_DIRECTION)],
                     right);
}

static hip_view against(hip_plan *plan, hip_view view, unsigned relations, double value) {
  return hip_compare(plan, hip_convert(plan, view, IRG_F64), relations, hip_real(plan, value));
}

static hip_view magnitude(hip_plan *plan, hip_view view) { return hip_unary(plan, HIP_ABS, view); }

static hip_view sign_bit(hip_plan *plan, hip_view bits) {
  return hip_with(plan, HIP_AND, bits, irg_element_min(bits.element));
}

static hip_view next_after(hip_plan *plan, hip_view x, hip_view y) {
  hip_view bits = bits_of(plan, x);
  hip_view grows = hip_compare(plan, hip_compare(plan, x, HIP_LESS, y), HIP_EQUAL,
                               against(plan, x, HIP_GREATER, 0));
  hip_view next = hip_select(plan, grows, hip_with(plan, HIP_ADD, bits, 1),
                             hip_with(plan, HIP_SUBTRACT, bits, 1));
  next = hip_select(plan, against(plan, x, HIP_EQUAL, 0),
                    hip_with(plan, HIP_OR, sign_bit(plan, bits_of(plan, y)), 1), next);
  next = hip_select(plan, hip_compare(plan, x, HIP_EQUAL, y), y, hip_as(next, x.element));
  return hip_select(plan, hip_compare(plan, x, HIP_UNORDERED, y), hip_binary(plan, HIP_ADD, x, y),
                    next);
}

static hip_view reduce_precision(const hip_op *op) {
  hip_plan *plan = op->plan;
  hip_view x = op->operands[0], bits = bits_of(plan, x);
  const irg_element_info *info = &irg_elements[x.element];
  if (info->specials != IRG_SPECIALS_IEEE) hip_refuse(plan, "on %s", info->name);
  int64_t mantissa_bits = irg_op_integer(op->source, IRG_ATTR_MANTISSA_BITS);
  int64_t exponent_bits = irg_op_integer(op->source, IRG_ATTR_EXPONENT_BITS);
  int64_t dropped = info->mantissa_bits - mantissa_bits;
  if (dropped > 0) {
    hip_view is_odd =
        hip_with(plan, HIP_AND, hip_with(plan, HIP_SHIFT_RIGHT_LOGICAL, bits, dropped), 1);
    bits = hip_with(plan, HIP_ADD, hip_binary(plan, HIP_ADD, bits, is_odd),
                    (INT64_C(1) << (dropped - 1)) - 1);
    bits = hip_with(plan, HIP_AND, bits, -(INT64_C(1) << dropped));
  }
  hip_view infinity = hip_convert(plan, hip_real(plan, INFINITY), x.element);
  if (exponent_bits < info->exponent_bits) {
    int bias = (1 << (exponent_bits - 1)) - 1;
    hip_view size = magnitude(plan, hip_as(bits, x.element)), sign = sign_bit(plan, bits);
    bits = hip_select(plan, against(plan, size, HIP_LESS, ldexp(1, 1 - bias)), sign, bits);
    bits = hip_select(plan, against(plan, size, HIP_GREATER | HIP_EQUAL, ldexp(1, bias + 1)),
                      hip_binary(plan, HIP_OR, sign, bits_of(plan, infinity)), bits);
  }
  return hip_select(plan, hip_compare(plan, x, HIP_UNORDERED, x), mantissa_bits ? x : infinity,
                    hip_as(bits, x.element));
}

bool hip_lower_elementwise(const hip_op *op) {
  IRG_TRY(irg_opcode_has(op->source->opcode, IRG_TRAIT_ELEMENTWISE));
  hip_plan *plan = op->plan;
  const hip_view *operands = op->operands;
  hip_view x = operands[0], *result = op->results;
  irg_element element = op->result_types->element;
  hip_operation operation;
  switch (op->source->opcode) {
    case IRG_OP_COMPARE: *result = compare(op); break;
    case IRG_OP_CONVERT: *result = hip_convert(plan, x, element); break;
    case IRG_OP_IMAG:
      *result = hip_as(hip_with(plan, HIP_AND, bits_of(plan, x), 0), element);
      break;
    case IRG_OP_IS_FINITE: *result = against(plan, magnitude(plan, x), HIP_LESS, INFINITY); break;
    case IRG_OP_IS_INF: *result = against(plan, magnitude(plan, x), HIP_EQUAL, INFINITY); break;
    case IRG_OP_IS_NEG_INF: *result = against(plan, x, HIP_EQUAL, -INFINITY); break;
    case IRG_OP_IS_POS_INF: *result = against(plan, x, HIP_EQUAL, INFINITY); break;
    case IRG_OP_NEXT_AFTER: *result = next_after(plan, x, operands[1]); break;
    case IRG_OP_REDUCE_PRECISION: *result = reduce_precision(op); break;
    case IRG_OP_SQUARE: *result = hip_binary(plan, HIP_MULTIPLY, x, x); break;
    case IRG_OP_CLAMP:
      *result =
          hip_binary(plan, HIP_MINIMUM, hip_binary(plan, HIP_MAXIMUM, operands[1], x), operands[2]);
      break;
    default:
      IRG_TRY(find_operation(op->source->opcode, &operation));
      if (operation >= HIP_POWER && element == IRG_F64) hip_refuse(plan, "on f64");
      *result = hip_map(plan, operation, element, operands, op->source->operand_count);
  }
  return true;
}
