#include "backends/cpu/compiler/analysis.h"

#include <limits.h>

typedef struct {
  cpu_value_facts *facts;
  int position;  // Counts down, as the walk goes backward.
} analysis;

static void note_use(cpu_value_facts *value, int sink, const irg_region *region) {
  if (value->last_use == 0) {
    value->sink = sink;
    value->sink_region = region;
  } else if (value->sink != sink) {
    value->sink_region = NULL;
  }
  value->last_use = IRG_MAX(value->last_use, sink);
}

static bool is_needed(const analysis *state, const irg_op *op) {
  // An op that talks to the outside stays, to be refused.
  bool needed = irg_opcode_has(op->opcode, IRG_TRAIT_GRID | IRG_TRAIT_PASSES);
  for (int i = 0; i < op->result_count; i++)
    needed |= state->facts[op->first_result + i].last_use > 0;
  return needed;
}

static bool keeps_element_order(irg_opcode opcode) {
  return irg_opcode_has(opcode, IRG_TRAIT_ELEMENTWISE) || opcode == IRG_OP_RESHAPE ||
         opcode == IRG_OP_BITCAST_CONVERT;
}

static void note_sizes(const analysis *state, const irg_op *op) {
  bool result_sets_size = false;
  for (int i = 0; i < op->result_count && op->opcode != IRG_OP_GET_DIMENSION_SIZE; i++) {
    result_sets_size |= state->facts[op->first_result + i].sets_size;
  }
  for (int i = 0; i < op->operand_count; i++) {
    bool is_size = i >= irg_op_first_size_operand(op);
    for (int r = 0; r < op->region_count && op->opcode == IRG_OP_WHILE; r++)
      is_size |= state->facts[op->regions[r].parameters[i]].sets_size;
    state->facts[op->operands[i]].sets_size |= is_size || result_sets_size;
  }
}

static void analyze_region(analysis *state, const irg_region *region) {
  int end = --state->position;
  for (int i = 0; i < region->yield_count; i++)
    note_use(&state->facts[region->yields[i]], end, NULL);

  for (int i = region->op_count - 1; i >= 0; i--) {
    const irg_op *op = &region->ops[i];
    if (!is_needed(state, op)) continue;
    for (int r = op->region_count - 1; r >= 0; r--) analyze_region(state, &op->regions[r]);
    note_sizes(state, op);
    int sink = --state->position;
    if (op->result_count > 0) {
      cpu_value_facts *result = &state->facts[op->first_result];
      result->position = sink;
      result->fused = keeps_element_order(op->opcode) && result->sink_region == region;
      if (result->fused) sink = result->sink;
    }
    for (int j = 0; j < op->operand_count; j++)
      note_use(&state->facts[op->operands[j]], sink, region);
  }
}

cpu_value_facts *cpu_analyze(const irg_function *function) {
  analysis state = {IRG_NEW(cpu_value_facts, function->value_count), INT_MAX};
  analyze_region(&state, &function->body);
  return state.facts;
}
