#include "backends/cpu/compiler/eager.h"

bool cpu_require_eager(cpu_builder *builder) {
  if (builder->is_eager) return true;
  builder->needs_eager |= !builder->failed;
  cpu_unsupported(builder, "this needs eager evaluation");
  return false;
}

irg_tensor *cpu_tensor_of(cpu_builder *builder, cpu_node *node) {
  const char *data = cpu_constant_data(builder, node);
  irg_tensor *tensor =
      builder->failed ? NULL : irg_tensor_new(node->element, &node->shape, builder->error);
  builder->failed = !tensor;
  if (tensor && tensor->count > 0) memcpy(tensor->data, data, irg_tensor_bytes(tensor));
  return tensor;
}

cpu_node *cpu_node_of(cpu_builder *builder, const irg_tensor *tensor) {
  cpu_node *node = cpu_allocate_constant(builder, tensor->element, &tensor->shape);
  if (!builder->failed) memcpy(node->buffer->memory.data, tensor->data, irg_tensor_bytes(tensor));
  return node;
}

bool cpu_evaluate_region(const cpu_scope *scope, const irg_region *region,
                         irg_tensor *const *arguments, irg_tensor **out_yields) {
  cpu_builder *outer = scope->builder;
  IRG_TRY(!outer->failed);
  irg_arena arena = {0};
  cpu_builder builder = cpu_eager_builder(outer, &arena);
  builder.depth = outer->depth + 1;
  cpu_scope inner = *scope;
  inner.builder = &builder;
  for (int i = 0; i < region->parameter_count; i++) {
    const irg_tensor *given = arguments[i];
    cpu_bind(&inner, region->parameters[i],
             cpu_literal(&builder, given->element, &given->shape, given->data));
  }
  cpu_lower_region(&inner, region);
  for (int i = 0; i < region->yield_count; i++)
    out_yields[i] = builder.failed ? NULL : cpu_tensor_of(&builder, inner.nodes[region->yields[i]]);
  cpu_builder_finish(&builder);
  cpu_allocations_free(&builder.allocations);
  irg_arena_free(&arena);
  if (builder.failed) irg_tensors_release(out_yields, region->yield_count);
  outer->failed = builder.failed;
  return !builder.failed;
}

// A value from outside the region, as the steps find it.
typedef struct {
  irg_value value;
  cpu_node view;
} capture;

typedef struct {
  cpu_routine routine;
  cpu_builder model;  // Only what an eager builder inherits.
  const irg_function *function;
  const cpu_value_facts *facts;
  const irg_region *region;
  const capture *captures;
  int capture_count, result;
} region_call;

// Any thread may be here, in the middle of a step: so it has a pool, nodes and buffers of its own.
static void call_for_each(const cpu_routine *routine, void *out, const void *const *values,
                          const int *operands, int count) {
  const region_call *call = (const region_call *)routine;
  const irg_region *region = call->region;
  irg_arena arena = {0};
  irg_error error;
  cpu_builder builder = cpu_eager_builder(&call->model, &arena);
  builder.error = &error;
  builder.pool = cpu_pool_new(1, &error);
  builder.failed = !builder.pool;
  cpu_scope scope = {&builder, call->function, call->facts,
                     IRG_ARENA_NEW(&arena, cpu_node *, call->function->value_count)};
  for (const capture *at = call->captures; at < call->captures + call->capture_count; at++) {
    cpu_node *view = scope.nodes[at->value] = IRG_ARENA_COPY(&arena, &at->view, 1);
    view->buffer = cpu_buffer_borrow(&builder, CPU_BUFFER_CONSTANT, at->view.buffer->memory.data);
    view->constant = true;
  }

  irg_tensor **arguments = IRG_ARENA_NEW(&arena, irg_tensor *, region->parameter_count);
  irg_tensor **yields = IRG_ARENA_NEW(&arena, irg_tensor *, region->yield_count);
  size_t bytes = irg_element_bytes(call->function->types[region->yields[call->result]]->element);
  memset(out, 0, count * bytes);
  for (int lane = 0; lane < count && !builder.failed; lane++) {
    for (int i = 0; i < region->parameter_count; i++) {
      const irg_type *type = call->function->types[region->parameters[i]];
      arguments[i] = irg_tensor_borrow(
          type->element, &type->shape,
          (const char *)values[operands[i]] + lane * irg_element_bytes(type->element));
    }
    if (cpu_evaluate_region(&scope, region, arguments, yields))
      memcpy((char *)out + lane * bytes, yields[call->result]->data, bytes);
    irg_tensors_release(arguments, region->parameter_count);
    irg_tensors_release(yields, region->yield_count);
  }
  if (builder.failed && !atomic_exchange(&builder.run->failed, true)) builder.run->error = error;
  cpu_pool_free(builder.pool);
  irg_arena_free(&arena);
}

typedef struct {
  bool *is_inside, *is_read;  // By value.
} census;

static void note_region(const census *values, const irg_region *region) {
  for (int i = 0; i < region->parameter_count; i++) values->is_inside[region->parameters[i]] = true;
  for (int i = 0; i < region->yield_count; i++) values->is_read[region->yields[i]] = true;
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    for (int i = 0; i < op->operand_count; i++) values->is_read[op->operands[i]] = true;
    for (int i = 0; i < op->result_count; i++) values->is_inside[op->first_result + i] = true;
    for (int r = 0; r < op->region_count; r++) note_region(values, &op->regions[r]);
  }
}

void cpu_call_region(cpu_scope *scope, const irg_region *region, cpu_node **arguments,
                     cpu_node **out_results) {
  cpu_builder *builder = scope->builder;
  int value_count = scope->function->value_count;
  census values = {IRG_NEW(bool, value_count), IRG_NEW(bool, value_count)};
  note_region(&values, region);
  cpu_nodes operands = {0};
  IRG_VECTOR(capture) captures = {0};
  for (int i = 0; i < region->parameter_count; i++) IRG_PUSH(operands, arguments[i]);
  for (irg_value value = 0; value < value_count; value++) {
    if (!values.is_read[value] || values.is_inside[value] || !scope->nodes[value]) continue;
    cpu_node *view = cpu_materialize(builder, scope->nodes[value]);
    IRG_PUSH(captures, (capture){value, *view});
    // Whichever step evaluates the call also loads this element, which keeps its buffer alive.
    if (cpu_count(view) > 0) IRG_PUSH(operands, cpu_first_element(builder, view));
  }
  IRG_PUSH(operands, cpu_integer(builder, IRG_BOOL, 0));  // A call needs some operand.

  // The caller's region may be a part of another, made on its stack.
  irg_region *kept = IRG_ARENA_COPY(builder->arena, region, 1);
  kept->yields = IRG_ARENA_COPY(builder->arena, region->yields, region->yield_count);
  region_call call = {
      {call_for_each},
      cpu_eager_builder(builder, NULL),
      scope->function,
      scope->facts,
      kept,
      captures.count ? IRG_ARENA_COPY(builder->arena, captures.items, captures.count) : NULL,
      captures.count,
      0};
  for (; call.result < region->yield_count; call.result++) {
    out_results[call.result] =
        cpu_apply_routine(builder, IRG_ARENA_COPY(builder->arena, &call, 1),
                          scope->function->types[region->yields[call.result]]->element,
                          operands.items, operands.count);
  }
  free(operands.items);
  free(captures.items);
  free(values.is_inside);
  free(values.is_read);
}
