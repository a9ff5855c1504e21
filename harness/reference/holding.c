#include "reference/holding.h"

#include "base/memory.h"
#include "reference/rounding.h"

static void limit(irg_holding *holdings, irg_value value, irg_holding most) {
  holdings[value] = IRG_MIN(holdings[value], most);
}

static irg_holding allowed_by(const irg_holding *holdings, const irg_op *op, int operand) {
  switch (op->opcode) {
    case IRG_OP_DOT_GENERAL:
    case IRG_OP_RAGGED_DOT: return IRG_HELD_UNCONVERTED;
    case IRG_OP_BROADCAST_IN_DIM:
    case IRG_OP_CONVERT:
    case IRG_OP_DYNAMIC_SLICE:
    case IRG_OP_GATHER:
    case IRG_OP_RESHAPE:
    case IRG_OP_SLICE:
    case IRG_OP_TRANSPOSE:
      return operand ? IRG_HELD_IN_STORAGE : IRG_MAX(holdings[op->first_result], IRG_HELD_AS_GIVEN);
    default: return IRG_HELD_IN_STORAGE;
  }
}

static void survey_ops(irg_holding *holdings, const irg_region *region);

// Stacked weights are state that the body hands on untouched.
static void survey_loop(irg_holding *holdings, const irg_op *op) {
  const irg_region *condition = &op->regions[0], *body = &op->regions[1];
  for (int k = 0; k < op->operand_count; k++) {
    if (body->yields[k] == body->parameters[k]) continue;
    limit(holdings, body->yields[k], IRG_HELD_IN_STORAGE);
    limit(holdings, body->parameters[k], IRG_HELD_IN_STORAGE);
  }
  survey_ops(holdings, condition);
  survey_ops(holdings, body);
  for (int k = 0; k < op->operand_count; k++) {
    limit(holdings, op->operands[k], holdings[condition->parameters[k]]);
    limit(holdings, op->operands[k], holdings[body->parameters[k]]);
    limit(holdings, op->operands[k], holdings[op->first_result + k]);
  }
}

static void need_storage(irg_value value, void *holdings) {
  limit(holdings, value, IRG_HELD_IN_STORAGE);
}

static bool defines_storage(const irg_op *op, void *holdings) {
  for (int k = 0; k < op->result_count; k++) need_storage(op->first_result + k, holdings);
  return true;
}

static void survey_op(irg_holding *holdings, const irg_op *op) {
  if (op->opcode == IRG_OP_WHILE) {
    survey_loop(holdings, op);
  } else if (op->region_count) {
    irg_op_visit_uses(op, need_storage, holdings);
    for (int r = 0; r < op->region_count; r++)
      irg_region_walk(&op->regions[r], defines_storage, holdings);
  } else {
    for (int k = 0; k < op->operand_count; k++)
      limit(holdings, op->operands[k], allowed_by(holdings, op, k));
  }
}

// Backwards, so that all uses of a result come before it.
static void survey_ops(irg_holding *holdings, const irg_region *region) {
  for (int i = region->op_count - 1; i >= 0; i--) survey_op(holdings, &region->ops[i]);
}

irg_holding *irg_find_holdings(const irg_function *function) {
  irg_holding *holdings = IRG_NEW(irg_holding, function->value_count);
  for (int v = 0; v < function->value_count; v++) holdings[v] = IRG_HELD_UNCONVERTED;
  for (int k = 0; k < function->body.yield_count; k++)
    need_storage(function->body.yields[k], holdings);
  survey_ops(holdings, &function->body);
  return holdings;
}

bool irg_only_widens(irg_element from, irg_element to) {
  return irg_is_narrow(from) && (to == IRG_F32 || to == IRG_BF16 || to == IRG_F16) &&
         irg_elements[from].exponent_bits <= irg_elements[to].exponent_bits &&
         irg_elements[from].mantissa_bits <= irg_elements[to].mantissa_bits;
}
