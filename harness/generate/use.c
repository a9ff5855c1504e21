// Uses flow backwards: each op tells its operands what it needs of them, given what is needed of
// its result.
#include "generate/use.h"

#include "generate/use_analysis.h"
#include "ir/refine.h"

// Of two uses of one kind, the one that is earlier in the program stays, within both ranges.
void irg_use_need(irg_use_analysis *self, irg_value value, irg_use use) {
  irg_use *known = &self->uses[value];
  if (use.kind < known->kind) return;
  // No other product suffers as much from the wrong scale as a softmax that goes flat.
  if (use.kind == known->kind && known->makes_logits && !use.makes_logits) return;
  if (use.kind == known->kind) {
    if (use.kind == IRG_USE_INDEX && (use.high != known->high || !known->op)) use.op = NULL;
    use.high = IRG_MIN(use.high, known->high);
    use.low = IRG_MIN(IRG_MAX(use.low, known->low), use.high);
    use.is_sorted |= known->is_sorted;
    use.is_unique |= known->is_unique;
  }
  *known = use;
}

void irg_use_need_from(irg_use_analysis *self, const irg_op *op, int first, irg_use use) {
  for (int k = first; k < op->operand_count; k++) irg_use_need(self, op->operands[k], use);
}

static void visit_region(irg_use_analysis *self, const irg_region *region);

// Only what a program needs to have a meaning passes through, such as indices in range.
static void visit_generic(irg_use_analysis *self, const irg_op *op) {
  const irg_region *body = op->regions;
  for (int k = 0; k < op->result_count; k++) {
    irg_use use = self->uses[op->first_result + k];
    if (use.kind >= IRG_USE_INDEX) irg_use_need(self, body->yields[k], loosened(use));
  }
  visit_region(self, body);
  for (int k = 0; k < op->operand_count; k++) {
    irg_use use = self->uses[body->parameters[k]];
    if (use.kind >= IRG_USE_INDEX) irg_use_need(self, op->operands[k], loosened(use));
  }
}

// One pass over each region will do: a parameter's use goes straight to the loop's operand.
static void visit_regions(irg_use_analysis *self, const irg_op *op) {
  bool is_loop = op->opcode == IRG_OP_WHILE;
  bool yields_results = is_loop || op->opcode == IRG_OP_IF || op->opcode == IRG_OP_CASE;
  int operand = 0;
  for (int r = 0; r < op->region_count; r++) {
    const irg_region *region = &op->regions[r];
    for (int k = 0; yields_results && k < region->yield_count; k++) {
      irg_use_need(self, region->yields[k],
                   is_loop && r == 0 ? plain(IRG_USE_LOOP_BOUND)
                                     : loosened(self->uses[op->first_result + k]));
      // What the condition needs of a carried value, it needs of the next one too.
      if (is_loop && r == 1) {
        irg_use_need(self, region->yields[k], self->uses[op->regions[0].parameters[k]]);
      }
    }
    visit_region(self, region);
    if (!is_loop && op->opcode != IRG_OP_MAP && op->opcode != IRG_OP_PROCESS_GRID) continue;
    if (is_loop) operand = 0;
    for (int k = 0; k < region->parameter_count; k++) {
      irg_use_need(self, op->operands[operand++], self->uses[region->parameters[k]]);
    }
  }
}

static void visit_region(irg_use_analysis *self, const irg_region *region) {
  for (int i = region->op_count - 1; i >= 0; i--) {
    const irg_op *op = &region->ops[i];
    (op->opcode == IRG_OP_GENERIC ? visit_generic : visit_regions)(self, op);
    irg_use_visit_domain(self, op);
    if (op->result_count) irg_use_visit_flow(self, op, self->uses[op->first_result]);
  }
}

irg_use *irg_find_uses(const irg_program *program, int64_t dynamic_size) {
  const irg_function *function = program->unpruned ? program->unpruned : program->main;
  irg_lineage *lineages = irg_find_lineages(function);
  irg_use_analysis self = {program, function, dynamic_size, lineages,
                           IRG_NEW(irg_use, function->value_count)};
  visit_region(&self, &function->body);
  irg_use *uses = IRG_NEW(irg_use, program->inputs.count);
  for (int i = 0; i < program->inputs.count; i++) uses[i] = self.uses[function->body.parameters[i]];
  free(self.uses);
  free(lineages);
  return uses;
}

void irg_fit_index_uses(const irg_program *program, const irg_shape *shapes, irg_use *uses) {
  bool has_rules = false;
  for (int i = 0; i < program->argument_count; i++)
    has_rules |= program->inputs.items[i].size_rules != NULL;
  if (!has_rules) return;
  irg_module *scratch = irg_module_new();
  irg_function function = *program->unpruned;
  irg_program refined = *program;
  refined.unpruned = &function;
  irg_use *exact =
      irg_refine_shapes(scratch, &function, shapes) ? irg_find_uses(&refined, 1) : NULL;
  for (int i = 0; exact && i < program->inputs.count; i++) {
    if (uses[i].kind == IRG_USE_INDEX && exact[i].kind == IRG_USE_INDEX)
      uses[i] = loosened(exact[i]);
  }
  free(exact);
  irg_module_free(scratch);
}
