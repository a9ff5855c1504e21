#include "triage/piece.h"

#include "ir/builder.h"

void irg_piece_begin(irg_piece *out_piece) {
  *out_piece = (irg_piece){.module = irg_module_new()};
  out_piece->function =
      irg_module_add_function(out_piece->module, irg_view_of("main"), (irg_location){0});
}

void irg_piece_add_input(irg_piece *piece, irg_tensor *input, bool is_weight) {
  IRG_PUSH(piece->inputs, irg_tensor_retain(input));
  IRG_PUSH(piece->is_weight, is_weight);
}

void irg_piece_free(irg_piece *piece) {
  irg_tensors_free(piece->inputs.items, piece->inputs.count);
  free(piece->is_weight.items);
  irg_module_free(piece->module);
  *piece = (irg_piece){0};
}

static bool count_op(const irg_op *op, void *count) {
  (void)op;
  ++*(int *)count;
  return true;
}

int irg_piece_op_count(const irg_piece *piece) {
  int count = 0;
  irg_region_walk(&piece->function->body, count_op, &count);
  return count;
}

void irg_op_visit_uses(const irg_op *op, void (*visit)(irg_value value, void *context),
                       void *context) {
  for (int i = 0; i < op->operand_count; i++) visit(op->operands[i], context);
  for (int r = 0; r < op->region_count; r++) {
    const irg_region *region = &op->regions[r];
    for (int i = 0; i < region->op_count; i++) irg_op_visit_uses(&region->ops[i], visit, context);
    for (int i = 0; i < region->yield_count; i++) visit(region->yields[i], context);
  }
}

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
