// while, if and case. The device computes each decision, and the host reads it and jumps.
#include "backends/hip/ops/ops.h"

static void settle(irg_value value, void *context) {
  const hip_scope *scope = context;
  const hip_view *view = &scope->values[value];
  if (view->buffer && !view->buffer->is_constant) hip_in_memory(scope->plan, *view);
}

// What the regions use from outside must not be left for them to compute: they may not run at all.
static void settle_outer_values(const hip_op *op) {
  irg_op regions_only = *op->source;
  regions_only.operand_count = 0;
  hip_each_use(&regions_only, settle, &(hip_scope){op->plan, .values = op->scope->values});
}

static void land_here(hip_plan *plan, int jump) {
  plan->commands.items[jump].target = plan->commands.count;
}

static void hold_results(const hip_op *op, bool is_held) {
  for (int i = 0; i < op->source->result_count; i++) op->results[i].buffer->is_held = is_held;
}

static void write_result(const hip_op *op, int index, hip_view value) {
  if (!irg_shape_equal(&value.shape, &op->results[index].shape))
    hip_refuse(op->plan, "whose shapes depend on data");
  hip_copy(op->plan, value, op->results[index]);
}

// The last region serves for any choice that the others do not.
void hip_lower_branch(const hip_op *op) {
  hip_plan *plan = op->plan;
  const irg_op *source = op->source;
  settle_outer_values(op);
  hip_view choice = hip_in_memory(plan, op->operands[0]);
  for (int i = 0; i < source->result_count; i++) {
    if (!irg_shape_is_static(&op->result_types[i].shape))
      hip_refuse(plan, "whose shapes depend on data");
    if (plan->failed) return;
    op->results[i] = hip_new(plan, op->result_types[i].element, &op->result_types[i].shape, false);
  }
  hold_results(op, true);
  IRG_VECTOR(int) exits = {0};
  for (int r = 0; r < source->region_count && !plan->failed; r++) {
    bool is_last = r == source->region_count - 1;
    int passing = 0;
    if (!is_last) {
      hip_view is_chosen =
          source->opcode == IRG_OP_IF
              ? choice
              : hip_compare(plan, choice, HIP_EQUAL, hip_number(plan, choice.element, r));
      hip_in_memory(plan, is_chosen);
      passing = hip_emit_jump(plan, &is_chosen);
    }
    hip_lower_region(op->scope, &source->regions[r]);
    for (int i = 0; i < source->result_count && !plan->failed; i++)
      write_result(op, i, op->scope->values[source->regions[r].yields[i]]);
    if (is_last) break;
    IRG_PUSH(exits, hip_emit_jump(plan, NULL));
    land_here(plan, passing);
  }
  for (int i = 0; i < exits.count; i++) land_here(plan, exits.items[i]);
  free(exits.items);
  hold_results(op, false);
}

static bool is_invariant(const hip_op *op, int index) {
  const irg_region *body = &op->source->regions[1];
  return body->yields[index] == body->parameters[index];
}

static void lower_on_state(const hip_op *op, const irg_region *region) {
  for (int i = 0; i < region->parameter_count; i++)
    op->scope->values[region->parameters[i]] = op->results[i];
  hip_lower_region(op->scope, region);
}

// The whole of the next state is worked out before any of the present one is overwritten.
static void advance_state(const hip_op *op) {
  hip_plan *plan = op->plan;
  int count = op->source->result_count;
  hip_view *next = IRG_NEW(hip_view, count);
  for (int i = 0; i < count; i++) {
    next[i] = hip_in_memory(plan, op->scope->values[op->source->regions[1].yields[i]]);
    if (next[i].buffer->is_held && !hip_views_match(&next[i], &op->results[i]))
      next[i] = hip_clone(plan, next[i], false);
  }
  for (int i = 0; i < count; i++) {
    if (!hip_views_match(&next[i], &op->results[i])) write_result(op, i, next[i]);
  }
  free(next);
}

static void hold_state(const hip_op *op, bool is_held) {
  for (int i = 0; i < op->source->result_count; i++) {
    if (!is_invariant(op, i)) op->results[i].buffer->is_held = is_held;
  }
}

void hip_lower_while(const hip_op *op) {
  hip_plan *plan = op->plan;
  const irg_region *regions = op->source->regions;
  settle_outer_values(op);
  for (int i = 0; i < op->source->result_count; i++) {
    hip_view operand = op->operands[i];
    op->results[i] = !is_invariant(op, i)          ? hip_clone(plan, operand, false)
                     : operand.buffer->is_constant ? operand
                                                   : hip_in_memory(plan, operand);
  }
  hold_state(op, true);
  int top = plan->commands.count;
  lower_on_state(op, &regions[0]);
  if (plan->failed) return;
  hip_view goes_on = hip_in_memory(plan, op->scope->values[regions[0].yields[0]]);
  int leaving = hip_emit_jump(plan, &goes_on);
  lower_on_state(op, &regions[1]);
  if (plan->failed) return;
  advance_state(op);
  int repeating = hip_emit_jump(plan, NULL);
  plan->commands.items[repeating].target = top;
  land_here(plan, leaving);
  hold_state(op, false);
}
