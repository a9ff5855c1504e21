#include "fuzz/graft.h"

#include "case/scope.h"

static const irg_type *type_of(const irg_graft *self, irg_value value) {
  return irg_module_copy_type(self->builder->module, self->source->types[value]);
}

static irg_value *copies_of(const irg_graft *self, const irg_value *values, int count) {
  irg_value *copies = IRG_ARENA_NEW(&self->builder->module->arena, irg_value, count);
  for (int i = 0; i < count; i++) copies[i] = self->values[values[i]];
  return copies;
}

static void add_ops(const irg_graft *self, const irg_region *region) {
  for (int i = 0; i < region->parameter_count; i++) {
    irg_value parameter = region->parameters[i];
    self->values[parameter] = irg_builder_value(self->builder, type_of(self, parameter));
  }
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    const irg_type **types = NULL;
    irg_op copy = irg_graft_op(self, op, &types);
    irg_value first = irg_builder_add(self->builder, &copy, types);
    for (int i = 0; i < op->result_count; i++) self->values[op->first_result + i] = first + i;
  }
}

irg_op irg_graft_op(const irg_graft *graft, const irg_op *op, const irg_type ***out_types) {
  irg_module *module = graft->builder->module;
  irg_region *regions = IRG_ARENA_NEW(&module->arena, irg_region, op->region_count);
  for (int r = 0; r < op->region_count; r++) {
    const irg_region *own = &op->regions[r];
    irg_builder_open_region(graft->builder);
    add_ops(graft, own);
    regions[r] = irg_builder_close_region(
        graft->builder, copies_of(graft, own->parameters, own->parameter_count),
        own->parameter_count, copies_of(graft, own->yields, own->yield_count), own->yield_count);
  }
  irg_attribute *attributes = IRG_ARENA_NEW(&module->arena, irg_attribute, op->attribute_count);
  for (int i = 0; i < op->attribute_count; i++)
    attributes[i] = irg_module_copy_attribute(module, &op->attributes[i]);
  *out_types = IRG_ARENA_NEW(&module->arena, const irg_type *, op->result_count);
  for (int i = 0; i < op->result_count; i++) (*out_types)[i] = type_of(graft, op->first_result + i);
  irg_op copy = *op;
  copy.operands = copies_of(graft, op->operands, op->operand_count);
  copy.attributes = attributes;
  copy.regions = regions;
  return copy;
}

irg_subgraph irg_join_programs(const irg_subgraph *const *programs, int count) {
  irg_subgraph pack;
  irg_subgraph_begin(&pack);
  irg_builder builder = {.module = pack.module};
  irg_values parameters = {0};
  irg_values yields = {0};
  irg_builder_open_region(&builder);
  for (int p = 0; p < count; p++) {
    const irg_function *source = programs[p]->function;
    irg_graft graft = {&builder, source, IRG_NEW(irg_value, source->value_count)};
    add_ops(&graft, &source->body);
    for (int i = 0; i < source->body.parameter_count; i++) {
      IRG_PUSH(parameters, graft.values[source->body.parameters[i]]);
      irg_subgraph_add_input(&pack, programs[p]->inputs.items[i], programs[p]->is_weight.items[i]);
    }
    for (int i = 0; i < source->body.yield_count; i++)
      IRG_PUSH(yields, graft.values[source->body.yields[i]]);
    free(graft.values);
  }
  irg_builder_finish(&builder,
                     irg_builder_close_region(&builder, parameters.items, parameters.count,
                                              yields.items, yields.count),
                     pack.function);
  free(parameters.items);
  free(yields.items);
  return pack;
}

bool irg_last_op_on_constants(const irg_subgraph *program, irg_subgraph *out_last) {
  const irg_function *source = program->function;
  const irg_op *op = &source->body.ops[source->body.op_count - 1];
  irg_subgraph_begin(out_last);
  irg_builder builder = {.module = out_last->module};
  irg_graft graft = {&builder, source, IRG_NEW(irg_value, source->value_count)};
  irg_scope scope = irg_scope_of(program);
  bool *is_read = IRG_NEW(bool, source->value_count);
  irg_op_visit_uses(op, irg_mark_value, is_read);
  bool ok = irg_scope_compute_uses(&scope, op, &(irg_error){0});
  irg_builder_open_region(&builder);
  for (irg_value value = 0; value < source->value_count; value++) {
    if (!is_read[value] || !scope.known[value]) continue;
    irg_tensor *data = irg_module_keep(builder.module, irg_tensor_retain(scope.known[value]));
    graft.values[value] =
        irg_builder_emit(&builder, IRG_OP_CONSTANT, op->location, NULL, 0,
                         &(irg_attribute){IRG_ATTR_VALUE, .tensor = data}, type_of(&graft, value));
  }
  irg_values results = {0};
  if (ok) add_ops(&graft, &(irg_region){.op_count = 1, .ops = op});
  for (int i = 0; ok && i < op->result_count; i++)
    IRG_PUSH(results, graft.values[op->first_result + i]);
  irg_builder_finish(&builder,
                     irg_builder_close_region(&builder, NULL, 0, results.items, results.count),
                     out_last->function);
  free(results.items);
  free(is_read);
  irg_scope_free(&scope);
  free(graft.values);
  return ok;
}
