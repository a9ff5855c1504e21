// Branches, loops, barriers and tokens.
#include "base/limits.h"
#include "base/system.h"
#include "ir/assertions.h"
#include "reference/evaluators.h"
#include "tensor/access.h"

static bool run_branch(irg_step *step, int64_t index) {
  return irg_frame_run(step->frame, &step->op->regions[index], NULL, step->results, step->error);
}

static bool evaluate_if(irg_step *step) {
  return run_branch(step, irg_tensor_code(step->operands[0], 0) ? 0 : 1);
}

static bool evaluate_case(irg_step *step) {
  int64_t index = irg_tensor_index(step->operands[0], 0);
  int last = step->op->region_count - 1;
  return run_branch(step, index < 0 || index > last ? last : index);
}

static bool hand_on_operands(irg_step *step) {
  for (int i = 0; i < step->op->operand_count; i++) {
    step->results[i] = step->operands[i];
    step->operands[i] = NULL;
  }
  return true;
}

// The state lives in the results. The body is given its only references, and may update it in
// place.
static bool evaluate_while(irg_step *step) {
  const irg_op *op = step->op;
  hand_on_operands(step);
  int64_t start_ns = irg_now_ns();
  for (uint64_t trip = 1;; trip++) {
    if (trip % 256 == 0 &&
        (irg_now_ns() - start_ns) / 1000000000 >= irg_limit_value(IRG_LIMIT_LOOP_SECONDS)) {
      return irg_past_limit(step->error, IRG_LIMIT_LOOP_SECONDS, "while: this loop");
    }
    irg_tensor *condition = NULL;
    for (int i = 0; i < op->operand_count; i++) {
      step->operands[i] = irg_tensor_retain(step->results[i]);
    }
    IRG_TRY(irg_frame_run(step->frame, &op->regions[0], step->operands, &condition, step->error));
    bool goes_on = irg_tensor_code(condition, 0) != 0;
    irg_tensor_release(condition);
    if (!goes_on) return true;
    irg_trip_meter *meter = step->options->trips;
    if (meter && meter->count++ == meter->limit && meter->limit) {
      return irg_fail(step->error, "it makes too many trips");
    }
    IRG_TRY(irg_frame_run(step->frame, &op->regions[1], step->results, step->results, step->error));
  }
}

static bool evaluate_after_all(irg_step *step) { return irg_step_allocate(step, 0) != NULL; }

static bool evaluate_assert(irg_step *step) {
  if (irg_tensor_code(step->operands[0], 0)) return true;
  if (step->op->operand_count == IRG_TIE_COUNT) {
    return irg_fail(step->error, "a size of this data is %s, but the module ties it to %s",
                    irg_tensor_element_label(step->operands[IRG_TIE_SIZE], 0).text,
                    irg_tensor_element_label(step->operands[IRG_TIE_TARGET], 0).text);
  }
  if (!irg_op_attribute(step->op, IRG_ATTR_ASSUMED))
    return irg_fail(step->error, "the assertion fails on this data");
  return irg_fail(step->error, "the assumption is false on this data: the value is %s",
                  irg_tensor_element_label(step->operands[1], 0).text);
}

irg_evaluator *const irg_control_evaluators[IRG_OP_COUNT] = {
    [IRG_OP_IF] = evaluate_if,
    [IRG_OP_CASE] = evaluate_case,
    [IRG_OP_WHILE] = evaluate_while,
    [IRG_OP_OPTIMIZATION_BARRIER] = hand_on_operands,
    [IRG_OP_AFTER_ALL] = evaluate_after_all,
    [IRG_OP_ASSERT] = evaluate_assert,
};
