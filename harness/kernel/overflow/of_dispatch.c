// The flow of constants through a kernel. A memref is one node for all that is stored in it.
#include "kernel/ops/ops.h"
#include "kernel/overflow.h"
#include "kernel/overflow/graph.h"

static int node_of(const gpu_op *op, int operand) { return op->operands[operand]->number; }

static void connect_values(flow_graph *graph, const gpu_value *from, const gpu_value *to) {
  if (from->type->element != to->type->element) return;  // An index or a mask.
  flow_add_edge(graph, from->number, to->number, FLOW_ALL);
  if (from->type->kind == GPU_MEMREF && to->type->kind == GPU_MEMREF) {
    flow_add_edge(graph, to->number, from->number, FLOW_ALL);
  }
}

// Hands an op's last operands to as many of the last targets.
static void hand_over(flow_graph *graph, const gpu_op *op, const gpu_value *targets, int count) {
  for (int i = 1; i <= IRG_MIN(count, op->operand_count); i++) {
    connect_values(graph, op->operands[op->operand_count - i], &targets[count - i]);
  }
}

static void add_control(flow_graph *graph, const gpu_op *op) {
  const gpu_region *first = &op->regions[0];
  const gpu_region *last = &op->regions[op->region_count - 1];
  hand_over(graph, first->last, op->results, op->result_count);
  if (gpu_op_is(op, "scf.if")) {
    if (last->last) hand_over(graph, last->last, op->results, op->result_count);
    return;
  }
  hand_over(graph, op, first->parameters, first->parameter_count);
  hand_over(graph, last->last, first->parameters, first->parameter_count);
  if (last != first) hand_over(graph, first->last, last->parameters, last->parameter_count);
}

static void add_select(flow_graph *graph, const gpu_op *op) {
  flow_comparison condition = {-1, -1, false, false};
  const gpu_op *test = op->operands[0]->definer;
  if (test && gpu_op_is(test, "arith.cmpf")) {
    unsigned outcomes = gpu_accepted_outcomes(test);
    condition = (flow_comparison){node_of(test, 0), node_of(test, 1), outcomes & GPU_LESS,
                                  outcomes & GPU_GREATER};
  }
  flow_add_select(graph, condition, node_of(op, 1), node_of(op, 2), op->results->number);
}

static void add_write(flow_graph *graph, const gpu_op *op) {
  int target = op->operand_count - 1;
  while (gpu_operand_type(op, target)->kind != GPU_MEMREF) target--;
  for (int i = 0; i < op->operand_count; i++) {
    if (i != target && irg_element_is(gpu_operand_type(op, i)->element, IRG_KIND_FLOAT)) {
      flow_add_edge(graph, node_of(op, i), node_of(op, target), FLOW_ALL);
    }
  }
}

static void add_move(flow_graph *graph, const gpu_op *op) {
  for (int r = 0; r < op->result_count; r++) {
    if (op->operand_count == 1 && gpu_operand_type(op, 0)->kind != GPU_MEMREF) {
      flow_add_copy(graph, node_of(op, 0), op->results[r].number);
      continue;
    }
    for (int i = 0; i < op->operand_count && gpu_is_float(op->results[r].type); i++) {
      connect_values(graph, op->operands[i], &op->results[r]);
    }
  }
}

static void add_op(flow_graph *graph, const gpu_op *op) {
  int to = op->result_count ? op->results->number : -1;
  gpu_flow flow = op->info->flow;
  switch (flow) {
    case GPU_FLOW_NONE: break;
    case GPU_FLOW_CONSTANT: flow_add_constant(graph, to, op->plan, op->location.line); break;
    case GPU_FLOW_MOVES: add_move(graph, op); break;
    case GPU_FLOW_SELECTS: add_select(graph, op); break;
    case GPU_FLOW_WRITES: add_write(graph, op); break;
    case GPU_FLOW_CONTROL: add_control(graph, op); break;
    case GPU_FLOW_NEGATES: flow_add_edge(graph, node_of(op, 0), to, FLOW_ALL | FLOW_NEGATED); break;
    case GPU_FLOW_CLAMPS:
      flow_add_clamp(graph, node_of(op, 1), node_of(op, 0), node_of(op, 2), to);
      break;
    case GPU_FLOW_VIEWS:
      for (int i = 0; i < op->result_count; i++)
        connect_values(graph, op->operands[i], &op->results[i]);
      break;
    case GPU_FLOW_CONVERTS:
      flow_add_conversion(graph, node_of(op, 0), to, gpu_result_type(op)->element, op->info->name,
                          op->results->name, op->location);
      break;
    case GPU_FLOW_ADDS:
    case GPU_FLOW_SUBTRACTS:
    case GPU_FLOW_SCALES: {
      unsigned passes = flow == GPU_FLOW_SCALES ? FLOW_INFINITE : FLOW_ALL;
      flow_add_edge(graph, node_of(op, 0), to, passes);
      flow_add_edge(graph, node_of(op, 1), to,
                    passes | (flow == GPU_FLOW_SUBTRACTS) * FLOW_NEGATED);
      break;
    }
    case GPU_FLOW_MAXIMUM:
    case GPU_FLOW_MINIMUM:
      flow_add_extremum(graph, node_of(op, 0), node_of(op, 1), to, flow == GPU_FLOW_MAXIMUM);
      break;
  }
}

void irg_find_dispatch_overflows(const irg_dispatch *dispatch, irg_warnings *warnings) {
  flow_graph *graph = flow_graph_new(dispatch->value_count);
  for (int i = 0; i < dispatch->ops.count; i++) add_op(graph, dispatch->ops.items[i]);
  flow_graph_finish(graph, warnings);
}
