#include "backends/hip/ops/ops.h"

bool hip_find_operation(irg_opcode opcode, hip_operation *out_operation) {
  static const struct {
    irg_opcode opcode;
    hip_operation operation;
  } rows[] = {
      {IRG_OP_ABS, HIP_ABS},
      {IRG_OP_ADD, HIP_ADD},
      {IRG_OP_AND, HIP_AND},
      {IRG_OP_CEIL, HIP_CEIL},
      {IRG_OP_COSINE, HIP_COSINE},
      {IRG_OP_DIVIDE, HIP_DIVIDE},
      {IRG_OP_ERF, HIP_ERF},
      {IRG_OP_EXPONENTIAL, HIP_EXP},
      {IRG_OP_EXPONENTIAL_MINUS_ONE, HIP_EXPM1},
      {IRG_OP_FLOOR, HIP_FLOOR},
      {IRG_OP_IS_FINITE, HIP_IS_FINITE},
      {IRG_OP_LOG, HIP_LOG},
      {IRG_OP_LOG_PLUS_ONE, HIP_LOG1P},
      {IRG_OP_LOGISTIC, HIP_LOGISTIC},
      {IRG_OP_MAXIMUM, HIP_MAXIMUM},
      {IRG_OP_MINIMUM, HIP_MINIMUM},
      {IRG_OP_MULTIPLY, HIP_MULTIPLY},
      {IRG_OP_NEGATE, HIP_NEGATE},
      {IRG_OP_NOT, HIP_NOT},
      {IRG_OP_OR, HIP_OR},
      {IRG_OP_POWER, HIP_POWER},
      {IRG_OP_REMAINDER, HIP_REMAINDER},
      {IRG_OP_ROUND_NEAREST_AFZ, HIP_ROUND_AWAY},
      {IRG_OP_ROUND_NEAREST_EVEN, HIP_ROUND_EVEN},
      {IRG_OP_RSQRT, HIP_RSQRT},
      {IRG_OP_SELECT, HIP_SELECT},
      {IRG_OP_SHIFT_LEFT, HIP_SHIFT_LEFT},
      {IRG_OP_SHIFT_RIGHT_ARITHMETIC, HIP_SHIFT_RIGHT_ARITHMETIC},
      {IRG_OP_SHIFT_RIGHT_LOGICAL, HIP_SHIFT_RIGHT_LOGICAL},
      {IRG_OP_SIGN, HIP_SIGN},
      {IRG_OP_SINE, HIP_SINE},
      {IRG_OP_SQRT, HIP_SQRT},
      {IRG_OP_SUBTRACT, HIP_SUBTRACT},
      {IRG_OP_TANH, HIP_TANH},
      {IRG_OP_XOR, HIP_XOR},
  };
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    *out_operation = rows[i].operation;
    if (rows[i].opcode == opcode) return true;
  }
  return false;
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
  if (irg_op_integer(op->source, IRG_ATTR_COMPARE_TYPE) == IRG_COMPARE_TOTALORDER) {
    hip_refuse(op->plan, "in total order");
  }
  return hip_map(op->plan, HIP_COMPARE, relations[irg_op_integer(op->source, IRG_ATTR_DIRECTION)],
                 IRG_BOOL, op->operands, 2);
}

bool hip_lower_elementwise(const hip_op *op) {
  hip_plan *plan = op->plan;
  const hip_view *operands = op->operands;
  hip_operation operation;
  switch (op->source->opcode) {
    case IRG_OP_COMPARE: *op->results = compare(op); break;
    case IRG_OP_CONVERT:
      *op->results = hip_convert(plan, operands[0], op->result_types->element);
      break;
    case IRG_OP_SQUARE:
      *op->results = hip_binary(plan, HIP_MULTIPLY, operands[0], operands[0]);
      break;
    case IRG_OP_CLAMP:
      *op->results = hip_binary(
          plan, HIP_MINIMUM, hip_binary(plan, HIP_MAXIMUM, operands[1], operands[0]), operands[2]);
      break;
    default:
      IRG_TRY(hip_find_operation(op->source->opcode, &operation));
      *op->results = hip_map(plan, operation, 0, op->result_types->element, operands,
                             op->source->operand_count);
  }
  return true;
}
