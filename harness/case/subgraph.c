#include "case/subgraph.h"

#include "ir/builder.h"

void irg_subgraph_begin(irg_subgraph *out_subgraph) {
  *out_subgraph = (irg_subgraph){.module = irg_module_new()};
  out_subgraph->function =
      irg_module_add_function(out_subgraph->module, irg_view_of("main"), (irg_location){0});
}

void irg_subgraph_add_input(irg_subgraph *subgraph, irg_tensor *input, bool is_weight) {
  IRG_PUSH(subgraph->inputs, irg_tensor_retain(input));
  IRG_PUSH(subgraph->is_weight, is_weight);
}

void irg_subgraph_free(irg_subgraph *subgraph) {
  irg_tensors_free(subgraph->inputs.items, subgraph->inputs.count);
  free(subgraph->is_weight.items);
  irg_module_free(subgraph->module);
  *subgraph = (irg_subgraph){0};
}

static bool count_op(const irg_op *op, void *count) {
  (void)op;
  ++*(int *)count;
  return true;
}

int irg_subgraph_op_count(const irg_subgraph *subgraph) {
  int count = 0;
  irg_region_walk(&subgraph->function->body, count_op, &count);
  return count;
}

void irg_mark_value(irg_value value, void *marks) { ((bool *)marks)[value] = true; }

static bool note_definition(const irg_op *op, void *definitions) {
  for (int i = 0; i < op->result_count; i++)
    ((const irg_op **)definitions)[op->first_result + i] = op;
  return true;
}

const irg_op **irg_find_definitions(const irg_function *function) {
  const irg_op **definitions = IRG_NEW(const irg_op *, function->value_count);
  irg_region_walk(&function->body, note_definition, definitions);
  return definitions;
}
