#include "case/original.h"

static bool needs_no_harness(const irg_op *op, void *unused) {
  (void)unused;
  if (op->opcode == IRG_OP_CONSTANT) return irg_op_attribute(op, IRG_ATTR_VALUE) != NULL;
  return op->opcode != IRG_OP_CHECK && op->opcode != IRG_OP_TEST_DATA &&
         op->opcode != IRG_OP_RUN_PARALLEL;
}

static bool holds_only_tensors(const irg_type *type) {
  for (int i = 0; i < type->member_count; i++) IRG_TRY(holds_only_tensors(type->members[i]));
  return type->kind == IRG_TYPE_TENSOR || type->kind == IRG_TYPE_TUPLE;
}

static bool stands_alone(const irg_module *module, const irg_function *entry) {
  IRG_TRY(module->replica_count <= 1 && module->partition_count <= 1);
  for (int i = 0; i < module->functions.count; i++) {
    const irg_function *function = module->functions.items[i];
    IRG_TRY(!function->failure && irg_region_walk(&function->body, needs_no_harness, NULL));
  }
  for (int i = 0; i < entry->body.parameter_count; i++) {
    IRG_TRY(entry->types[entry->body.parameters[i]]->kind == IRG_TYPE_TENSOR);
  }
  for (int i = 0; i < entry->body.yield_count; i++) {
    IRG_TRY(holds_only_tensors(entry->types[entry->body.yields[i]]));
  }
  return true;
}

irg_original irg_original_of(const irg_case_file *file, const irg_case_entry *entry) {
  const irg_found_module *found = &file->document.modules.items[entry->module];
  irg_original original = {
      .path = file->document.path, .module = entry->module, .entry = entry->function->name};
  if (stands_alone(found->module, entry->function)) {
    original.text = found->text;
    original.format = found->format;
    original.line = found->line;
    original.input_count = entry->function->body.parameter_count;
  }
  return original;
}
