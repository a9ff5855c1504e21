#include "case/original.h"

#include <string.h>

#include "case/opaque.h"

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

static bool is_no_collective(const irg_op *op, void *unused) {
  (void)unused;
  return !irg_opcode_has(op->opcode, IRG_TRAIT_GRID);
}

// Its entry takes whole tensors, which a compiler is to spread over the devices. Otherwise, a
// module of several partitions is the program of each.
static bool awaits_partitioning(const irg_module *module) {
  bool has_collectives = false, has_shard_map = false;
  for (int i = 0; i < module->functions.count; i++) {
    const irg_region *body = &module->functions.items[i]->body;
    has_collectives |= !irg_region_walk(body, is_no_collective, NULL);
    for (int k = 0; k < body->op_count; k++)
      has_shard_map |= irg_op_holds(&body->ops[k], IRG_OP_ON_DEVICES);
  }
  return module->omissions & IRG_OMITS_SHARDINGS && (has_shard_map || !has_collectives);
}

bool irg_module_stands_alone(const irg_module *module, int case_count) {
  // Each case would send, and compile, all the others' text as well.
  enum { MOST_CASES = 1000 };
  IRG_TRY(case_count <= MOST_CASES && module->replica_count <= 1 &&
          (module->partition_count <= 1 || awaits_partitioning(module)) &&
          !(module->omissions & IRG_OMITS_CALLBACKS));
  for (int i = 0; i < module->functions.count; i++) {
    const irg_function *function = module->functions.items[i];
    IRG_TRY(!function->failure && irg_region_walk(&function->body, needs_no_harness, NULL));
  }
  return true;
}

static bool takes_and_gives_tensors(const irg_function *entry) {
  for (int i = 0; i < entry->body.parameter_count; i++) {
    IRG_TRY(entry->types[entry->body.parameters[i]]->kind == IRG_TYPE_TENSOR);
  }
  for (int i = 0; i < entry->body.yield_count; i++) {
    IRG_TRY(holds_only_tensors(entry->types[entry->body.yields[i]]));
  }
  return true;
}

typedef struct {
  const irg_function *function;
  irg_weight_visitor *visit;
  void *context;
} weight_search;

static bool offer_weight(const irg_op *op, void *context) {
  const weight_search *search = context;
  if (op->opcode == IRG_OP_NAMED_WEIGHT)
    search->visit(op, search->function->types[op->first_result], search->context);
  return true;
}

void irg_visit_named_weights(const irg_module *module, irg_weight_visitor *visit, void *context) {
  for (int i = 0; module->names_weights && i < module->functions.count; i++) {
    weight_search search = {module->functions.items[i], visit, context};
    irg_region_walk(&search.function->body, offer_weight, &search);
  }
}

static void note_weight(const irg_op *named_weight, const irg_type *type, void *has_any) {
  (void)named_weight, (void)type;
  *(bool *)has_any = true;
}

irg_original irg_original_of(const irg_case_file *file, const irg_case_entry *entry,
                             const irg_program *program) {
  const irg_found_module *found = &file->document.modules.items[entry->module];
  irg_original original = {
      .path = file->document.path, .module = entry->module, .entry = entry->function->name};
  // An importer wraps the entry, which the user's own text has bare.
  bool is_for_iree = strcmp(found->format, IRG_FORMAT_FOR_IREE) == 0;
  bool is_opaque = irg_program_is_opaque(program);
  if (!(file->stands_alone[entry->module] || is_opaque) ||
      !(is_for_iree || takes_and_gives_tensors(entry->function)))
    return original;
  irg_visit_named_weights(found->module, note_weight, &is_for_iree);
  *(is_for_iree ? &original.iree_text : &original.text) = found->text;
  original.format = is_for_iree ? "mlir" : found->format;
  original.named_in = is_for_iree ? found->module : NULL;
  original.line = found->line;
  original.input_count =
      is_for_iree ? program->argument_count : entry->function->body.parameter_count;
  return original;
}
