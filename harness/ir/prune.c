#include "ir/prune.h"

typedef struct {
  irg_module *module;
  irg_assertion_fate assertions;
  irg_map needed;  // A set, by the bytes of a value's number.
} pruner;

static irg_view key_of(const irg_value *value) {
  return (irg_view){(const char *)value, sizeof *value};
}

static void need(pruner *self, const irg_value *values, int count) {
  for (int i = 0; i < count; i++) irg_map_put(&self->needed, key_of(&values[i]), true);
}

static bool is_free_of_effects(const irg_op *op, void *context) {
  const pruner *self = context;
  if (op->opcode == IRG_OP_ASSERT) return self->assertions == IRG_DROP_ASSERTIONS;
  return op->result_count && !irg_opcode_has(op->opcode, IRG_TRAIT_GRID) &&
         op->opcode != IRG_OP_OUTFEED && op->opcode != IRG_OP_INFEED;
}

static bool is_needed(pruner *self, const irg_op *op) {
  for (irg_value result = op->first_result; result < op->first_result + op->result_count;
       result++) {
    if (irg_map_get(&self->needed, key_of(&result)) != IRG_ABSENT) return true;
  }
  return !irg_region_walk(&(irg_region){.op_count = 1, .ops = op}, is_free_of_effects, self);
}

static irg_region prune(pruner *self, const irg_region *region) {
  irg_arena *arena = &self->module->arena;
  irg_op *ops = IRG_ARENA_NEW(arena, irg_op, region->op_count);
  int first = region->op_count;
  need(self, region->yields, region->yield_count);
  for (int i = region->op_count - 1; i >= 0; i--) {
    const irg_op *op = &region->ops[i];
    if (!is_needed(self, op)) continue;
    irg_region *regions = IRG_ARENA_NEW(arena, irg_region, op->region_count);
    for (int r = 0; r < op->region_count; r++) regions[r] = prune(self, &op->regions[r]);
    need(self, op->operands, op->operand_count);
    ops[--first] = *op;
    ops[first].regions = regions;
  }
  irg_region pruned = *region;
  pruned.ops = ops + first;
  pruned.op_count -= first;
  return pruned;
}

irg_region irg_region_pruned(irg_module *module, const irg_region *region,
                             irg_assertion_fate assertions) {
  pruner self = {.module = module, .assertions = assertions};
  irg_region pruned = prune(&self, region);
  irg_map_free(&self.needed);
  return pruned;
}
