// From lazy nodes to formulas.
#include "backends/cpu/compiler/node.h"

static void visit(cpu_schedule *order, cpu_node *node) {
  if (node->number) return;
  node->number = -1;
  order->widest = IRG_MAX(order->widest, cpu_bytes(node));
  if (node->buffer) {
    IRG_PUSH(order->loads, node);
    return;
  }
  for (int i = 0; i < node->operand_count; i++) visit(order, node->operands[i]);
  order->has_routine |= node->routine != NULL;
  IRG_PUSH(order->calls, node);
}

static cpu_schedule schedule_after(int parameter_count, cpu_node *const *results, int count) {
  cpu_schedule order = {0};
  for (int i = 0; i < count; i++) visit(&order, results[i]);
  int number = parameter_count;
  for (int i = 0; i < order.loads.count; i++) order.loads.items[i]->number = ++number;
  for (int i = 0; i < order.calls.count; i++) order.calls.items[i]->number = ++number;
  return order;
}

cpu_schedule cpu_schedule_of(cpu_node *const *results, int count) {
  return schedule_after(0, results, count);
}

void cpu_schedule_free(cpu_schedule *order) {
  for (int i = 0; i < order->loads.count; i++) order->loads.items[i]->number = 0;
  for (int i = 0; i < order->calls.count; i++) order->calls.items[i]->number = 0;
  free(order->loads.items);
  free(order->calls.items);
}

// A call's register is free again after its last reader. Returns how many there are.
static int assign_registers(const cpu_formula *formula, cpu_call *calls, size_t first_offset,
                            size_t register_bytes) {
  int first_call = formula->parameter_count + formula->load_count;
  int *last_reader = IRG_NEW(int, first_call + formula->call_count);
  for (int i = 0; i < formula->call_count; i++) {
    for (int j = 0; j < calls[i].operand_count; j++) last_reader[calls[i].operands[j]] = i;
  }
  for (int i = 0; i < formula->result_count; i++) last_reader[formula->results[i]] = -1;

  size_t *spare = IRG_NEW(size_t, formula->call_count);
  int spare_count = 0;
  int register_count = 0;
  for (int i = 0; i < formula->call_count; i++) {
    calls[i].register_offset =
        spare_count ? spare[--spare_count] : first_offset + register_count++ * register_bytes;
    for (int j = 0; j < calls[i].operand_count; j++) {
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

static cpu_formula encode(cpu_builder *builder, const cpu_lambda *lambda,
                          const cpu_schedule *order) {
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

  for (int i = 0; i < formula.load_count; i++) {
    cpu_node *view = order->loads.items[i];
    loads[i] = (cpu_load){cpu_stream_of(builder, view), offset};
    offset += (size_t)CPU_BLOCK * cpu_bytes(view);
  }
  for (int i = 0; i < formula.call_count; i++) {
    cpu_node *node = order->calls.items[i];
    int slots = IRG_MAX(node->operand_count, 3);
    int *operands = IRG_ARENA_NEW(builder->arena, int, slots);
    for (int j = 0; j < slots; j++)
      operands[j] = node->operands[j < node->operand_count ? j : 0]->number - 1;
    calls[i] =
        (cpu_call){node->kernel, node->routine, operands, node->operand_count, node->parameter, 0};
  }
  for (int i = 0; i < lambda->result_count; i++) results[i] = lambda->results[i]->number - 1;
  formula.frame_bytes =
      offset + register_bytes * assign_registers(&formula, calls, offset, register_bytes);
  return formula;
}

cpu_formula cpu_formula_of_lambda(cpu_builder *builder, const cpu_lambda *lambda) {
  if (builder->failed) return (cpu_formula){0};
  for (int i = 0; i < lambda->parameter_count; i++) lambda->parameters[i]->number = i + 1;
  cpu_schedule order =
      schedule_after(lambda->parameter_count, lambda->results, lambda->result_count);
  cpu_formula formula = encode(builder, lambda, &order);

  for (int i = 0; i < lambda->parameter_count; i++) lambda->parameters[i]->number = 0;
  cpu_schedule_free(&order);
  return formula;
}

cpu_formula cpu_formula_of(cpu_builder *builder, cpu_node **results, int count) {
  return cpu_formula_of_lambda(builder, &(cpu_lambda){.result_count = count, .results = results});
}
