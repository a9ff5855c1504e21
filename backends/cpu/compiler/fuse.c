// From lazy nodes to formulas, and the step that writes a formula's result to memory.
#include "backends/cpu/compiler/node.h"

typedef IRG_VECTOR(cpu_node *) node_list;

typedef struct {
  node_list loads, calls;  // Each call comes after its operands.
  int widest;              // Element, in bytes.
} schedule;

static void visit(schedule *order, cpu_node *node) {
  if (node->number) return;
  node->number = -1;
  order->widest = IRG_MAX(order->widest, cpu_bytes(node));
  if (node->buffer) {
    IRG_PUSH(order->loads, node);
    return;
  }
  for (int i = 0; i < 3 && node->operands[i]; i++) visit(order, node->operands[i]);
  IRG_PUSH(order->calls, node);
}

// A call's register is free again after its last reader. Returns how many there are.
static int assign_registers(const cpu_formula *formula, cpu_call *calls, size_t first_offset,
                            size_t register_bytes) {
  int first_call = formula->parameter_count + formula->load_count;
  int *last_reader = IRG_NEW(int, first_call + formula->call_count);
  for (int i = 0; i < formula->call_count; i++) {
    for (int j = 0; j < 3; j++) last_reader[calls[i].operands[j]] = i;
  }
  for (int i = 0; i < formula->result_count; i++) last_reader[formula->results[i]] = -1;

  size_t *spare = IRG_NEW(size_t, formula->call_count);
  int spare_count = 0;
  int register_count = 0;
  for (int i = 0; i < formula->call_count; i++) {
    calls[i].register_offset =
        spare_count ? spare[--spare_count] : first_offset + register_count++ * register_bytes;
    for (int j = 0; j < 3; j++) {
      int operand = calls[i].operands[j];
      if (operand < first_call || last_reader[operand] != i) continue;
      spare[spare_count++] = calls[operand - first_call].register_offset;
      last_reader[operand] = -1;
    }
  }
  free(spare);
  free(last_reader);
  return register_count;
}

static cpu_formula encode(cpu_builder *builder, const cpu_lambda *lambda, const schedule *order) {
  cpu_load *loads = IRG_ARENA_NEW(builder->arena, cpu_load, order->loads.count);
  cpu_call *calls = IRG_ARENA_NEW(builder->arena, cpu_call, order->calls.count);
  int *results = IRG_ARENA_NEW(builder->arena, int, lambda->result_count);
  cpu_formula formula = {lambda->parameter_count,
                         order->loads.count,
                         order->calls.count,
                         lambda->result_count,
                         loads,
                         calls,
                         results,
                         0};
  size_t register_bytes = (size_t)CPU_BLOCK * order->widest;
  size_t offset = cpu_frame_header_bytes(&formula);

  int value_count = lambda->parameter_count;
  for (int i = 0; i < formula.load_count; i++) {
    cpu_node *view = order->loads.items[i];
    view->number = ++value_count;
    loads[i] = (cpu_load){cpu_stream_of(builder, view), offset};
    offset += (size_t)CPU_BLOCK * cpu_bytes(view);
  }
  for (int i = 0; i < formula.call_count; i++) {
    cpu_node *node = order->calls.items[i];
    node->number = ++value_count;
    calls[i] = (cpu_call){.kernel = node->kernel, .parameter = node->parameter};
    for (int j = 0; j < 3; j++)
      calls[i].operands[j] = node->operands[node->operands[j] ? j : 0]->number - 1;
  }
  for (int i = 0; i < lambda->result_count; i++) results[i] = lambda->results[i]->number - 1;
  formula.frame_bytes =
      offset + register_bytes * assign_registers(&formula, calls, offset, register_bytes);
  return formula;
}

cpu_formula cpu_formula_of_lambda(cpu_builder *builder, const cpu_lambda *lambda) {
  if (builder->failed) return (cpu_formula){0};
  schedule order = {0};
  for (int i = 0; i < lambda->parameter_count; i++) lambda->parameters[i]->number = i + 1;
  for (int i = 0; i < lambda->result_count; i++) visit(&order, lambda->results[i]);
  cpu_formula formula = encode(builder, lambda, &order);

  for (int i = 0; i < lambda->parameter_count; i++) lambda->parameters[i]->number = 0;
  for (int i = 0; i < order.loads.count; i++) order.loads.items[i]->number = 0;
  for (int i = 0; i < order.calls.count; i++) order.calls.items[i]->number = 0;
  free(order.loads.items);
  free(order.calls.items);
  return formula;
}

cpu_formula cpu_formula_of(cpu_builder *builder, cpu_node **results, int count) {
  return cpu_formula_of_lambda(builder, &(cpu_lambda){.result_count = count, .results = results});
}

typedef struct {
  cpu_formula formula;
  cpu_stream destination;
  int64_t count;
} store_step;

static void run_store(const void *context, int64_t task, const cpu_worker *worker) {
  const store_step *step = context;
  cpu_frame frame = cpu_frame_open(&step->formula, worker->scratch);
  int64_t end = IRG_MIN(step->count, (task + 1) * CPU_TASK_ELEMENTS);
  for (int64_t at = task * CPU_TASK_ELEMENTS; at < end; at += CPU_BLOCK) {
    int count = (int)IRG_MIN(end - at, CPU_BLOCK);
    char *out = cpu_stream_span(&step->destination, at, count);
    cpu_frame_evaluate(&frame, at, count, out);
    if (!out) cpu_stream_write(&step->destination, 0, at, count, cpu_frame_result(&frame, 0));
  }
}

typedef struct {
  cpu_stream source, destination;
  int64_t count;
} copy_step;

static void run_copy(const void *context, int64_t task, const cpu_worker *worker) {
  const copy_step *step = context;
  int64_t at = task * CPU_TASK_ELEMENTS;
  int64_t count = IRG_MIN(step->count - at, CPU_TASK_ELEMENTS);
  char *out = cpu_stream_span(&step->destination, at, count);
  const char *in = cpu_stream_span(&step->source, at, count);
  if (in && out) {
    memcpy(out, in, count * step->source.element_bytes);
  } else if (out) {
    cpu_stream_read(&step->source, 0, at, count, out);
  } else if (in) {
    cpu_stream_write(&step->destination, 0, at, count, in);
  } else {
    for (int64_t done = 0; done < count; done += CPU_BLOCK) {
      int64_t length = IRG_MIN(count - done, CPU_BLOCK);
      cpu_stream_read(&step->source, 0, at + done, length, worker->scratch);
      cpu_stream_write(&step->destination, 0, at + done, length, worker->scratch);
    }
  }
}

void cpu_store(cpu_builder *builder, cpu_node *destination, cpu_node *node) {
  int64_t count = cpu_count(destination);
  int64_t task_count = IRG_CEIL_DIV(count, CPU_TASK_ELEMENTS);
  if (node->buffer) {
    copy_step step = {cpu_stream_of(builder, node), cpu_stream_of(builder, destination), count};
    cpu_emit(builder, run_copy, &step, sizeof step, task_count,
             (size_t)CPU_BLOCK * cpu_bytes(node));
  } else {
    store_step step = {cpu_formula_of(builder, &node, 1), cpu_stream_of(builder, destination),
                       count};
    cpu_emit(builder, run_store, &step, sizeof step, task_count, step.formula.frame_bytes);
  }
}

cpu_node *cpu_copy(cpu_builder *builder, cpu_node *node) {
  cpu_node *copy = cpu_allocate(builder, node->element, &node->shape);
  cpu_store(builder, copy, node);
  return copy;
}

static cpu_node *copy_or_fold(cpu_builder *builder, cpu_node *node) {
  bool was_folding = builder->folding;
  builder->folding |= node->constant;
  cpu_node *copy = cpu_copy(builder, node);
  builder->folding = was_folding;
  return copy;
}

cpu_node *cpu_materialize(cpu_builder *builder, cpu_node *node) {
  if (!node->buffer) *node = *copy_or_fold(builder, node);
  return node;
}

cpu_node *cpu_dense(cpu_builder *builder, cpu_node *node) {
  return cpu_is_dense(cpu_materialize(builder, node)) ? node : copy_or_fold(builder, node);
}
