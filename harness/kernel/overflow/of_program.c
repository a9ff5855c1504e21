// The flow of constants through a tensor program.
#include "kernel/overflow.h"
#include "kernel/overflow/graph.h"

typedef struct {
  flow_graph *graph;
  const irg_function *function;
  const irg_op **definers;  // By value.
} builder;

static void connect_values(builder *self, irg_value from, irg_value to) {
  if (self->function->types[from]->element != self->function->types[to]->element) return;
  flow_add_edge(self->graph, from, to, FLOW_ALL);
}

static void add_regions(builder *self, const irg_op *op) {
  bool is_loop = op->opcode == IRG_OP_WHILE;
  for (const irg_region *region = op->regions; region < op->regions + op->region_count; region++) {
    bool is_condition = is_loop && region == op->regions;
    for (int i = 0; i < IRG_MIN(region->parameter_count, op->operand_count); i++) {
      connect_values(self, op->operands[i], region->parameters[i]);
      if (is_loop && !is_condition) connect_values(self, region->yields[i], region->parameters[i]);
    }
    for (int i = 0; i < IRG_MIN(region->yield_count, op->result_count) && !is_condition; i++) {
      connect_values(self, region->yields[i], op->first_result + i);
    }
  }
}

static void add_select(builder *self, const irg_op *op) {
  flow_comparison condition = {-1, -1, false, false};
  const irg_op *test = self->definers[op->operands[0]];
  if (test && test->opcode == IRG_OP_COMPARE) {
    int64_t direction = irg_op_integer(test, IRG_ATTR_DIRECTION);
    condition =
        (flow_comparison){test->operands[0], test->operands[1],
                          direction == IRG_LT || direction == IRG_LE || direction == IRG_NE,
                          direction == IRG_GT || direction == IRG_GE || direction == IRG_NE};
  }
  flow_add_select(self->graph, condition, op->operands[1], op->operands[2], op->first_result);
}

static void add_move(builder *self, const irg_op *op) {
  if (op->operand_count == 1 && op->result_count == 1) {
    flow_add_copy(self->graph, op->operands[0], op->first_result);
  } else if (op->operand_count == op->result_count) {
    for (int i = 0; i < op->result_count; i++)
      connect_values(self, op->operands[i], op->first_result + i);
  } else if (op->result_count == 1 &&
             irg_element_is(self->function->types[op->first_result]->element, IRG_KIND_FLOAT)) {
    for (int i = 0; i < op->operand_count; i++)
      connect_values(self, op->operands[i], op->first_result);
  }
}

static bool add_op(const irg_op *op, void *context) {
  builder *self = context;
  flow_graph *graph = self->graph;
  const irg_value *in = op->operands;
  irg_value to = op->first_result;
  if (op->result_count) self->definers[to] = op;
  switch (op->opcode) {
    case IRG_OP_CONSTANT: {
      const irg_attribute *value = irg_op_attribute(op, IRG_ATTR_VALUE);
      if (value) flow_add_constant(graph, to, value->tensor, op->location.line);
      break;
    }
    case IRG_OP_CONVERT:
      flow_add_conversion(graph, in[0], to, self->function->types[to]->element, "conversion",
                          irg_view_of(""), op->location);
      break;
    case IRG_OP_ADD:
    case IRG_OP_SUBTRACT:
    case IRG_OP_MULTIPLY: {
      unsigned passes = op->opcode == IRG_OP_MULTIPLY ? FLOW_INFINITE : FLOW_ALL;
      flow_add_edge(graph, in[0], to, passes);
      flow_add_edge(graph, in[1], to, passes | (op->opcode == IRG_OP_SUBTRACT) * FLOW_NEGATED);
      break;
    }
    case IRG_OP_DIVIDE: flow_add_edge(graph, in[0], to, FLOW_INFINITE); break;
    case IRG_OP_NEGATE: flow_add_edge(graph, in[0], to, FLOW_ALL | FLOW_NEGATED); break;
    case IRG_OP_MAXIMUM:
    case IRG_OP_MINIMUM:
      flow_add_extremum(graph, in[0], in[1], to, op->opcode == IRG_OP_MAXIMUM);
      break;
    case IRG_OP_CLAMP: flow_add_clamp(graph, in[0], in[1], in[2], to); break;
    case IRG_OP_SELECT: add_select(self, op); break;
    case IRG_OP_IF:
    case IRG_OP_CASE:
    case IRG_OP_WHILE:
    case IRG_OP_MAP:
    case IRG_OP_GENERIC: add_regions(self, op); break;
    case IRG_OP_OPTIMIZATION_BARRIER: add_move(self, op); break;
    case IRG_OP_BITCAST_CONVERT:
    case IRG_OP_GET_DIMENSION_SIZE: break;
    default:
      if (irg_opcode_has(op->opcode, IRG_TRAIT_MOVES)) add_move(self, op);
  }
  return true;
}

static bool has_fp8(const irg_function *function) {
  for (int v = 0; v < function->value_count; v++) {
    irg_element element = function->types[v]->element;
    if (irg_element_is(element, IRG_KIND_FLOAT) && irg_elements[element].bits == 8) return true;
  }
  return false;
}

void irg_find_program_overflows(const irg_program *program, irg_warnings *warnings) {
  const irg_function *function = program->main;
  if (!has_fp8(function)) return;  // Spares reading the weights.
  builder self = {flow_graph_new(function->value_count), function,
                  IRG_NEW(const irg_op *, function->value_count)};
  for (int i = 0; i < program->inputs.count; i++) {
    const irg_program_input *input = &program->inputs.items[i];
    if (!input->value) continue;
    flow_add_constant(self.graph, function->body.parameters[i], input->value, input->location.line);
  }
  irg_region_walk(&function->body, add_op, &self);
  flow_graph_finish(self.graph, warnings);
  free(self.definers);
}
