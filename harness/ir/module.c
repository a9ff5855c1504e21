#include "ir/module.h"

#include <string.h>

irg_module *irg_module_new(void) {
  irg_module *module = IRG_NEW(irg_module, 1);
  module->replica_count = module->partition_count = 1;
  return module;
}

void irg_module_free(irg_module *module) {
  if (!module) return;
  irg_tensors_free(module->tensors.items, module->tensors.count);
  free(module->functions.items);
  irg_map_free(&module->function_indices);
  irg_arena_free(&module->arena);
  free(module);
}

const irg_function *irg_module_find(const irg_module *module, const char *name) {
  int index = irg_map_get(&module->function_indices, irg_view_of(name));
  return index == IRG_ABSENT ? NULL : module->functions.items[index];
}

const irg_attribute *irg_op_attribute(const irg_op *op, irg_key key) {
  for (int i = 0; i < op->attribute_count; i++) {
    if (op->attributes[i].key == key) return &op->attributes[i];
  }
  return NULL;
}

irg_list irg_op_list(const irg_op *op, irg_key key) {
  const irg_attribute *attribute = irg_op_attribute(op, key);
  return attribute ? attribute->list : (irg_list){0};
}

int64_t irg_op_integer_or(const irg_op *op, irg_key key, int64_t fallback) {
  irg_list list = irg_op_list(op, key);
  return list.count ? list.items[0] : fallback;
}

double irg_op_real_or(const irg_op *op, irg_key key, double fallback) {
  const irg_attribute *attribute = irg_op_attribute(op, key);
  return attribute ? attribute->real : fallback;
}

int irg_list_find(irg_list list, int64_t item) {
  for (int i = 0; i < list.count; i++) {
    if (list.items[i] == item) return i;
  }
  return -1;
}

bool irg_region_walk(const irg_region *region, bool (*visit)(const irg_op *op, void *context),
                     void *context) {
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    IRG_TRY(visit(op, context));
    for (int r = 0; r < op->region_count; r++) {
      IRG_TRY(irg_region_walk(&op->regions[r], visit, context));
    }
  }
  return true;
}

int irg_op_first_size_operand(const irg_op *op) {
  if (!irg_opcode_has(op->opcode, IRG_TRAIT_SIZED)) return op->operand_count;
  switch (op->opcode) {
    case IRG_OP_DYNAMIC_IOTA: return 0;
    case IRG_OP_DYNAMIC_CONV:
    case IRG_OP_DYNAMIC_GATHER:
    case IRG_OP_DYNAMIC_PAD:
    case IRG_OP_RNG: return 2;
    default: return 1;
  }
}

static bool is_other(const irg_op *op, void *opcode) { return op->opcode != *(irg_opcode *)opcode; }

bool irg_op_holds(const irg_op *op, irg_opcode opcode) {
  return !irg_region_walk(&(irg_region){.op_count = 1, .ops = op}, is_other, &opcode);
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
