// Runs planned regions, op by op.
#include "ir/verify.h"
#include "reference/plan.h"
#include "reference/quantize.h"
#include "reference/repeats.h"
#include "reference/rounding.h"

struct irg_frame {
  const irg_reference *reference;
  const irg_reference_options *options;
  irg_process *process;
  irg_tensor **values;    // By value.
  irg_tensor **operands;  // Each op has a stretch of its own, since steps nest.
  uint64_t draws;
};

static irg_frame *new_frame(const irg_reference *reference, const irg_reference_options *options) {
  irg_frame *frame = IRG_NEW(irg_frame, 1);
  frame->reference = reference;
  frame->options = options;
  frame->values = IRG_NEW(irg_tensor *, reference->function->value_count);
  frame->operands = IRG_NEW(irg_tensor *, reference->operand_count);
  return frame;
}

irg_frame *irg_frame_fork(const irg_frame *frame, irg_process *process) {
  irg_frame *fork = new_frame(frame->reference, frame->options);
  fork->process = process;
  for (int v = 0; v < frame->reference->function->value_count; v++) {
    if (frame->values[v]) fork->values[v] = irg_tensor_retain(frame->values[v]);
  }
  return fork;
}

void irg_frame_free(irg_frame *frame) {
  if (!frame) return;
  irg_tensors_free(frame->values, frame->reference->function->value_count);
  free(frame->operands);
  free(frame);
}

const irg_function *irg_frame_function(const irg_frame *frame) {
  return frame->reference->function;
}

irg_tensor *irg_frame_value(const irg_frame *frame, irg_value value) {
  return frame->values[value];
}

uint64_t irg_frame_next_draw(irg_frame *frame) { return frame->draws++; }

static void load_values(irg_frame *frame, const irg_value *values, const bool *last_uses, int count,
                        irg_tensor **out_tensors) {
  for (int i = 0; i < count; i++) {
    irg_tensor **slot = &frame->values[values[i]];
    out_tensors[i] = last_uses[i] ? *slot : irg_tensor_retain(*slot);
    if (last_uses[i]) *slot = NULL;
  }
}

static void drop(irg_frame *frame, irg_value_list values) {
  for (int i = 0; i < values.count; i++) irg_tensors_release(&frame->values[values.items[i]], 1);
}

static bool check_admitted(const irg_type *type, const irg_tensor *value, const char *role,
                           int index, irg_error *error) {
  if (irg_type_admits(type, &value->shape)) return true;
  return irg_fail(error, "%s %d has the shape %s, which does not fit %s", role, index,
                  irg_shape_label(&value->shape).text, irg_type_label(type).text);
}

static bool computes_nothing(const irg_step *step) {
  if (irg_opcode_has(step->op->opcode, IRG_TRAIT_PASSES | IRG_TRAIT_GRID)) return false;
  for (int i = 0; i < step->op->result_count; i++) {
    if (irg_shape_count(&step->result_types[i]->shape) != 0) return false;
  }
  return step->op->opcode != IRG_OP_ASSERT;
}

static irg_holding holding_of(const irg_frame *frame, irg_value value) {
  return irg_may_hold_narrow(frame->options) ? frame->reference->holdings[value]
                                             : IRG_HELD_IN_STORAGE;
}

// Replaces the tensor by one of the storage type, unless the value may be held as it is.
static bool hold(const irg_frame *frame, irg_value value, irg_tensor **tensor, irg_error *error) {
  irg_element storage = irg_storage_element(frame->options, irg_frame_type(frame, value)->element);
  bool may_stay =
      holding_of(frame, value) != IRG_HELD_IN_STORAGE && irg_element_is(storage, IRG_KIND_FLOAT);
  return (*tensor)->element == storage || may_stay ||
         irg_replace(tensor, irg_converted(*tensor, storage, error));
}

// Other answers in a corner may differ from one element to the next.
static bool stays_compact(const irg_frame *frame, irg_value value) {
  const irg_corners *corners = frame->options->corners;
  return frame->reference->repeats[value] && irg_may_hold_narrow(frame->options) &&
         !(corners && corners->seed);
}

static bool evaluate_static(irg_step *step, bool dequantizes) {
  const irg_op *op = step->op;
  if (op->opcode == IRG_OP_CONVERT &&
      holding_of(step->frame, op->first_result) == IRG_HELD_UNCONVERTED &&
      irg_only_widens(step->operands[0]->element, step->result_types[0]->element)) {
    return irg_step_give(step, 0, irg_tensor_retain(step->operands[0]));
  }
  if (op->opcode == IRG_OP_BROADCAST_IN_DIM && stays_compact(step->frame, op->first_result)) {
    step->results[0] =
        irg_compact_broadcast(op, step->operands[0], step->result_types[0]->shape.rank);
    return hold(step->frame, op->first_result, step->results, step->error);
  }
  if (computes_nothing(step)) {
    for (int i = 0; i < op->result_count; i++) IRG_TRY(irg_step_allocate(step, i));
    return true;
  }
  irg_evaluator *evaluate = irg_evaluator_of(op->opcode);
  IRG_TRY(dequantizes ? irg_evaluate_dequantized(step, evaluate) : evaluate(step));
  if (irg_opcode_has(op->opcode, IRG_TRAIT_MOVES) && op->result_count == 1)
    return hold(step->frame, op->first_result, step->results, step->error);
  if (!irg_opcode_has(op->opcode, IRG_TRAIT_PASSES)) return true;
  for (int i = 0; i < op->result_count; i++) {
    IRG_TRY(check_admitted(step->result_types[i], step->results[i], "result", i, step->error));
  }
  return true;
}

static bool evaluate_dynamic(irg_step step, bool dequantizes) {
  int count = step.op->result_count;
  irg_arena arena = {0};
  irg_type *types = IRG_NEW(irg_type, count);
  const irg_type **pointers = IRG_NEW(const irg_type *, count);
  for (int i = 0; i < count; i++) pointers[i] = &types[i];
  irg_op op;
  bool ok = irg_op_specialize(step.frame->reference->function, step.op, step.operands, &arena, &op,
                              types, step.error);
  step.op = &op;
  step.result_types = pointers;
  ok = ok && evaluate_static(&step, dequantizes);
  free(pointers);
  free(types);
  irg_arena_free(&arena);
  return ok;
}

// The observer may write to computed results, so they must not share memory with anything.
static bool observe(const irg_step *step) {
  bool computed = !irg_opcode_has(step->op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES);
  for (int i = 0; computed && i < step->op->result_count; i++) {
    if (irg_tensor_is_exclusive(step->results[i])) continue;
    irg_tensor *copy = irg_tensor_clone(step->results[i], step->error);
    IRG_TRY(copy);
    irg_tensor_release(step->results[i]);
    step->results[i] = copy;
  }
  step->options->observer(step->options->observer_context, step->op, step->results);
  return true;
}

static bool tamper(const irg_step *step, irg_tamper_stage stage) {
  const irg_tamper *fault = &step->options->tamper;
  if (!fault->strike || (fault->op && fault->op != step->op)) return true;
  bool has_run = stage == IRG_TAMPER_RESULTS;
  return fault->strike(fault->context, step->op, stage, has_run ? step->results : step->operands,
                       has_run ? step->op->result_count : step->op->operand_count, step->error);
}

static bool evaluate(irg_step *step, const irg_planned_op *planned) {
  bool ok = tamper(step, IRG_TAMPER_OPERANDS) &&
            (planned->is_dynamic ? evaluate_dynamic(*step, planned->dequantizes)
                                 : evaluate_static(step, planned->dequantizes));
  // A result that took over an operand can then be tampered with in place.
  irg_tensors_release(step->operands, step->op->operand_count);
  return ok && tamper(step, IRG_TAMPER_RESULTS);
}

// Holds on to the operands, so that none is overwritten in place.
static bool evaluate_watched(irg_step *step, const irg_planned_op *planned) {
  const irg_op *op = step->op;
  irg_tensor **operands = IRG_NEW(irg_tensor *, op->operand_count);
  for (int i = 0; i < op->operand_count; i++) operands[i] = irg_tensor_retain(step->operands[i]);
  bool ok = evaluate(step, planned);
  if (ok) step->options->watcher(step->options->watcher_context, op, operands, step->results);
  irg_tensors_free(operands, op->operand_count);
  return ok;
}

static bool run_op(irg_frame *frame, const irg_planned_op *planned, bool observed,
                   irg_error *error) {
  const irg_op *op = planned->op;
  irg_step step = {
      .op = op,
      .operands = frame->operands + planned->first_operand,
      .results = frame->values + op->first_result,
      .operand_types = planned->operand_types,
      .result_types = frame->reference->function->types + op->first_result,
      .options = frame->options,
      .frame = frame,
      .process = frame->process,
      .error = error,
  };
  load_values(frame, op->operands, planned->last_uses, op->operand_count, step.operands);
  bool is_watched =
      frame->options->watcher && !irg_opcode_has(op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES);
  bool ok = is_watched ? evaluate_watched(&step, planned) : evaluate(&step, planned);
  if (ok && (!observed || observe(&step))) {
    drop(frame, planned->dying);
    return true;
  }
  // An error that has a place comes from the verifier or an inner op, and names its op already.
  if (error->location.line == 0) irg_error_prefix(error, "%s", irg_opcode_name(op->opcode));
  return irg_fail_at(error, op->location);
}

// After a failure the frame keeps what it holds, until it is freed.
bool irg_frame_run(irg_frame *frame, const irg_region *region, irg_tensor **arguments,
                   irg_tensor **out_yields, irg_error *error) {
  const irg_planned_region *plan = irg_plan_of(frame->reference, region);
  bool ok = true;
  for (int i = 0; i < region->parameter_count; i++) {
    irg_value parameter = region->parameters[i];
    ok = ok && check_admitted(irg_frame_type(frame, parameter), arguments[i], "argument", i, error);
    frame->values[parameter] = arguments[i];
    arguments[i] = NULL;
  }
  IRG_TRY(ok);
  drop(frame, plan->unused_parameters);
  bool observed = frame->options->observer &&
                  (frame->options->observes_regions || region == &frame->reference->function->body);
  for (int i = 0; i < region->op_count; i++) IRG_TRY(run_op(frame, &plan->ops[i], observed, error));
  load_values(frame, region->yields, plan->last_uses, region->yield_count, out_yields);
  return true;
}

bool irg_reference_run(const irg_reference *reference, const irg_reference_options *options,
                       irg_tensor *const *inputs, irg_tensor **out_outputs, irg_error *error) {
  const irg_region *body = &reference->function->body;
  irg_frame *frame = new_frame(reference, options);
  irg_tensor **arguments = IRG_NEW(irg_tensor *, body->parameter_count);
  bool ok = true;
  for (int i = 0; ok && i < body->parameter_count; i++) {
    const irg_type *type = irg_frame_type(frame, body->parameters[i]);
    if (inputs[i]->element != type->element) {
      ok = irg_fail(error, "argument %d is a tensor of %s, which does not fit %s", i,
                    irg_tensor_label(inputs[i]).text, irg_type_label(type).text);
      break;
    }
    arguments[i] = irg_tensor_retain(inputs[i]);
    ok = hold(frame, body->parameters[i], &arguments[i], error);
  }
  ok = ok && irg_frame_run(frame, body, arguments, out_outputs, error);
  irg_tensors_free(arguments, body->parameter_count);
  irg_frame_free(frame);
  return ok;
}
