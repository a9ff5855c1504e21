#include "ir/verify.h"

#include "ir/rules/rule.h"

typedef struct {
  const irg_function *function;
  IRG_VECTOR(const irg_type *) operands;
  IRG_VECTOR(irg_type) results;
  irg_error *error;
} verifier;

static bool verify_op(const irg_op *op, void *context) {
  verifier *state = context;
  const irg_type *const *types = state->function->types;
  state->operands.count = state->results.count = 0;
  for (int i = 0; i < op->operand_count; i++) IRG_PUSH(state->operands, types[op->operands[i]]);
  for (int i = 0; i < op->result_count; i++) IRG_PUSH(state->results, *types[op->first_result + i]);
  return irg_rule_apply(
      &(irg_rule){state->function, op, state->operands.items, state->results.items, state->error});
}

bool irg_verify_function(const irg_function *function, irg_error *error) {
  verifier state = {.function = function, .error = error};
  bool ok = irg_region_walk(&function->body, verify_op, &state);
  free(state.operands.items);
  free(state.results.items);
  return ok;
}

bool irg_op_is_dynamic(const irg_function *function, const irg_op *op) {
  if (irg_opcode_has(op->opcode, IRG_TRAIT_PASSES)) return false;
  bool dynamic = irg_opcode_has(op->opcode, IRG_TRAIT_SIZED);
  for (int i = 0; i < op->operand_count; i++) {
    dynamic |= !irg_shape_is_static(&function->types[op->operands[i]]->shape);
  }
  for (int i = 0; i < op->result_count; i++) {
    dynamic |= !irg_shape_is_static(&function->types[op->first_result + i]->shape);
  }
  return dynamic;
}
