// Regions, and the choice of each op's lowering.
#include "backends/hip/ops/ops.h"
#include "ir/verify.h"

static void lower_map(const hip_op *op) {
  hip_apply_region(op->scope, op->source->regions, op->operands, op->results);
  if (!op->plan->failed) *op->results = hip_view_broadcast(op->results, &op->operands->shape, NULL);
}

static void dispatch(const hip_op *op) {
  static void (*const lowerings[IRG_OP_COUNT])(const hip_op *op) = {
      [IRG_OP_ATTENTION] = hip_lower_attention,
      [IRG_OP_BATCH_NORM_GRAD] = hip_lower_batch_norm,
      [IRG_OP_BATCH_NORM_INFERENCE] = hip_lower_batch_norm,
      [IRG_OP_BATCH_NORM_TRAINING] = hip_lower_batch_norm,
      [IRG_OP_CASE] = hip_lower_branch,
      [IRG_OP_CONVOLUTION] = hip_lower_convolution,
      [IRG_OP_DOT_GENERAL] = hip_lower_dot,
      [IRG_OP_DYNAMIC_SLICE] = hip_lower_dynamic_slice,
      [IRG_OP_DYNAMIC_UPDATE_SLICE] = hip_lower_dynamic_update_slice,
      [IRG_OP_FFT] = hip_lower_fft,
      [IRG_OP_GATHER] = hip_lower_gather,
      [IRG_OP_GENERIC] = hip_lower_generic,
      [IRG_OP_IF] = hip_lower_branch,
      [IRG_OP_MAP] = lower_map,
      [IRG_OP_REDUCE] = hip_lower_reduce,
      [IRG_OP_REDUCE_WINDOW] = hip_lower_reduce_window,
      [IRG_OP_RNG_BIT_GENERATOR] = hip_lower_random_bits,
      [IRG_OP_SCATTER] = hip_lower_scatter,
      [IRG_OP_SELECT_AND_SCATTER] = hip_lower_select_and_scatter,
      [IRG_OP_SORT] = hip_lower_sort,
      [IRG_OP_TOP_K] = hip_lower_top_k,
      [IRG_OP_WHILE] = hip_lower_while,
  };
  if (lowerings[op->source->opcode]) {
    lowerings[op->source->opcode](op);
  } else if (!hip_lower_movement(op) && !hip_lower_complex(op) && !hip_lower_elementwise(op)) {
    hip_refuse(op->plan, "%s", "");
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

static bool is_on_scalars(const irg_function *function, const irg_op *op) {
  IRG_TRY(op->result_count == 1 && function->types[op->first_result]->shape.rank == 0);
  if (irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE) || op->opcode == IRG_OP_CONSTANT)
    return true;
  return op->opcode == IRG_OP_BITCAST_CONVERT && function->types[op->operands[0]]->shape.rank == 0;
}

void hip_apply_region(const hip_scope *scope, const irg_region *region, const hip_view *arguments,
                      hip_view *out_results) {
  hip_plan *plan = scope->plan;
  const char *op_name = plan->op_name;
  irg_location location = plan->location;
  for (int i = 0; i < region->parameter_count; i++) {
    irg_value parameter = region->parameters[i];
    scope->values[parameter] =
        hip_convert(plan, arguments[i], scope->function->types[parameter]->element);
  }
  for (int i = 0; i < region->op_count && !plan->failed; i++) {
    const irg_op *op = &region->ops[i];
    if (is_on_scalars(scope->function, op)) {
      lower_op(scope, op);
    } else {
      hip_refuse(plan, "whose region holds %s", irg_opcode_name(op->opcode));
    }
    plan->op_name = op_name;
    plan->location = location;
  }
  for (int i = 0; i < region->yield_count; i++) {
    irg_value yielded = region->yields[i];
    out_results[i] = plan->failed ? hip_number(plan, scope->function->types[yielded]->element, 0)
                                  : scope->values[yielded];
  }
}

void hip_each_use(const irg_op *op, void (*visit)(irg_value value, void *context), void *context) {
  for (int i = 0; i < op->operand_count; i++) visit(op->operands[i], context);
  for (const irg_region *region = op->regions; region < op->regions + op->region_count; region++) {
    for (int i = 0; i < region->op_count; i++) hip_each_use(&region->ops[i], visit, context);
    for (int i = 0; i < region->yield_count; i++) visit(region->yields[i], context);
  }
}

// Each op has a position. One of control flow has a further one for each op and each end of its
// regions, and then its last. What those regions use from outside is needed until then.
static int count_positions(const irg_op *op) {
  if (!irg_opcode_has(op->opcode, IRG_TRAIT_PASSES)) return 1;
  int count = 2;
  for (const irg_region *region = op->regions; region < op->regions + op->region_count; region++) {
    for (int i = 0; i < region->op_count; i++) count += count_positions(&region->ops[i]);
    count++;
  }
  return count;
}

typedef struct {
  int *last_uses;
  int position;
} liveness;

static void note_use(irg_value value, void *context) {
  liveness *state = context;
  state->last_uses[value] = IRG_MAX(state->last_uses[value], state->position);
}

// An op that talks to the outside stays, to be refused.
static bool is_needed(const irg_op *op, const int *last_uses) {
  bool needed = irg_opcode_has(op->opcode, IRG_TRAIT_GRID | IRG_TRAIT_PASSES);
  for (int i = 0; i < op->result_count; i++) needed |= last_uses[op->first_result + i] > 0;
  return needed;
}

static void find_last_uses(const hip_scope *scope, const irg_region *region) {
  liveness state = {scope->last_uses, scope->plan->position + 1};
  for (int i = 0; i < region->parameter_count; i++) state.last_uses[region->parameters[i]] = 0;
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    for (int i = 0; i < op->result_count; i++) state.last_uses[op->first_result + i] = 0;
    state.position += count_positions(op);
  }
  for (int i = 0; i < region->yield_count; i++) note_use(region->yields[i], &state);
  state.position--;
  for (int i = region->op_count - 1; i >= 0; i--) {
    if (is_needed(&region->ops[i], state.last_uses))
      hip_each_use(&region->ops[i], note_use, &state);
    state.position -= count_positions(&region->ops[i]);
  }
}

static void keep(const hip_scope *scope, irg_value value) {
  hip_buffer *buffer = scope->values[value].buffer;
  buffer->wanted_until = IRG_MAX(buffer->wanted_until, scope->last_uses[value]);
  hip_keep(buffer, scope->last_uses[value]);
}

void hip_lower_region(const hip_scope *scope, const irg_region *region) {
  hip_plan *plan = scope->plan;
  const char *op_name = plan->op_name;
  irg_location location = plan->location;
  find_last_uses(scope, region);
  for (int i = 0; i < region->parameter_count; i++) keep(scope, region->parameters[i]);
  for (const irg_op *op = region->ops; op < region->ops + region->op_count && !plan->failed; op++) {
    int last = plan->position + count_positions(op);
    plan->position++;
    if (is_needed(op, scope->last_uses)) {
      lower_op(scope, op);
      for (int i = 0; i < op->result_count && !plan->failed; i++) keep(scope, op->first_result + i);
    }
    plan->position = last;
  }
  plan->position++;
  plan->op_name = op_name;
  plan->location = location;
}
