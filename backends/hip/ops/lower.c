#include <limits.h>

#include "backends/hip/ops/ops.h"
#include "ir/verify.h"

static void dispatch(const hip_op *op) {
  switch (op->source->opcode) {
    case IRG_OP_REDUCE: hip_lower_reduce(op); break;
    case IRG_OP_DOT_GENERAL: hip_lower_dot(op); break;
    case IRG_OP_GENERIC: hip_lower_generic(op); break;
    case IRG_OP_ATTENTION: hip_lower_attention(op); break;
    default:
      if (!hip_lower_elementwise(op) && !hip_lower_movement(op)) hip_refuse(op->plan, "%s", "");
  }
}

// Sizes were folded on the device, and are read back from it.
static irg_tensor *read_sizes(hip_plan *plan, hip_view sizes) {
  if (!sizes.buffer->is_constant) hip_refuse(plan, "with sizes that depend on data");
  sizes = hip_dense(plan, sizes);
  irg_tensor *tensor =
      plan->failed ? NULL : irg_tensor_new(sizes.element, &sizes.shape, plan->error);
  plan->failed = !tensor || !hip_download(plan->device, &sizes, tensor->data, plan->error);
  return tensor;
}

static void specialize(hip_op *op, irg_op *out_source, irg_type *out_types) {
  hip_plan *plan = op->plan;
  const irg_op *source = op->source;
  int first_size = irg_op_first_size_operand(source);
  irg_tensor **operands = IRG_NEW(irg_tensor *, source->operand_count);
  for (int i = 0; i < source->operand_count; i++) {
    const hip_view *view = &op->operands[i];
    operands[i] = i < first_size ? irg_tensor_borrow(view->element, &view->shape, NULL)
                                 : read_sizes(plan, *view);
  }
  plan->failed =
      plan->failed || !irg_op_specialize(op->scope->function, source, operands, &plan->arena,
                                         out_source, out_types, plan->error);
  irg_tensors_free(operands, source->operand_count);
  op->source = out_source;
}

static void refuse_quantized(hip_plan *plan, const irg_type *type) {
  if (type->quantization) hip_refuse(plan, "on quantized types");
}

static void lower_op(const hip_scope *scope, const irg_op *source) {
  hip_plan *plan = scope->plan;
  const irg_type *const *types = scope->function->types;
  plan->location = source->location;
  plan->op_name = irg_opcode_name(source->opcode);
  hip_view *operands = IRG_NEW(hip_view, source->operand_count);
  irg_type *result_types = IRG_NEW(irg_type, source->result_count);
  for (int i = 0; i < source->operand_count; i++) {
    operands[i] = scope->values[source->operands[i]];
    refuse_quantized(plan, types[source->operands[i]]);
  }
  for (int i = 0; i < source->result_count; i++) {
    result_types[i] = *types[source->first_result + i];
    refuse_quantized(plan, &result_types[i]);
  }
  hip_op op = {scope, plan, source, operands, result_types, &scope->values[source->first_result]};
  irg_op specialized;
  if (irg_op_is_dynamic(scope->function, source)) specialize(&op, &specialized, result_types);
  if (!plan->failed) dispatch(&op);
  if (plan->failed) irg_error_locate(plan->error, source->location);
  free(operands);
  free(result_types);
}

void hip_lower_scalar_region(const hip_scope *scope, const irg_region *region) {
  hip_plan *plan = scope->plan;
  const char *op_name = plan->op_name;
  irg_location location = plan->location;
  for (int i = 0; i < region->op_count && !plan->failed; i++) {
    const irg_op *op = &region->ops[i];
    bool is_plain =
        irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE) || op->opcode == IRG_OP_CONSTANT;
    if (is_plain && scope->function->types[op->first_result]->shape.rank == 0) {
      lower_op(scope, op);
    } else {
      hip_refuse(plan, "whose region holds %s", irg_opcode_name(op->opcode));
    }
    plan->op_name = op_name;
    plan->location = location;
  }
}

typedef struct {
  int *last_uses;  // By value: the position of the last op that needs it, or 0.
  int position;
} liveness;

static void note_uses(liveness *state, const irg_value *values, int count) {
  for (int i = 0; i < count; i++) {
    state->last_uses[values[i]] = IRG_MAX(state->last_uses[values[i]], state->position);
  }
}

static bool note_op(const irg_op *op, void *state) {
  note_uses(state, op->operands, op->operand_count);
  for (int r = 0; r < op->region_count; r++) {
    note_uses(state, op->regions[r].yields, op->regions[r].yield_count);
  }
  return true;
}

// An op that talks to the outside stays, to be refused.
static bool is_needed(const irg_op *op, const int *last_uses) {
  bool needed = irg_opcode_has(op->opcode, IRG_TRAIT_GRID | IRG_TRAIT_PASSES);
  for (int i = 0; i < op->result_count; i++) needed |= last_uses[op->first_result + i] > 0;
  return needed;
}

// Positions count ops from 1.
static int *find_last_uses(const irg_function *function) {
  const irg_region *body = &function->body;
  liveness state = {IRG_NEW(int, function->value_count), INT_MAX};
  note_uses(&state, body->yields, body->yield_count);
  for (state.position = body->op_count; state.position > 0; state.position--) {
    const irg_op *op = &body->ops[state.position - 1];
    if (is_needed(op, state.last_uses)) {
      irg_region_walk(&(irg_region){.op_count = 1, .ops = op}, note_op, &state);
    }
  }
  return state.last_uses;
}

void hip_lower_function(const hip_scope *scope) {
  hip_plan *plan = scope->plan;
  const irg_region *body = &scope->function->body;
  int *last_uses = find_last_uses(scope->function);
  for (int i = 0; i < body->op_count && !plan->failed; i++) {
    const irg_op *op = &body->ops[i];
    plan->position = i + 1;
    if (!is_needed(op, last_uses)) continue;
    lower_op(scope, op);
    for (int r = 0; r < op->result_count && !plan->failed; r++) {
      hip_buffer *buffer = scope->values[op->first_result + r].buffer;
      buffer->needed_until = IRG_MAX(buffer->needed_until, last_uses[op->first_result + r]);
    }
  }
  plan->position = body->op_count + 1;
  free(last_uses);
}
