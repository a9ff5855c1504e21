#include "ir/builder.h"

#include <string.h>

irg_value irg_builder_value(irg_builder *builder, const irg_type *type) {
  IRG_PUSH(builder->types, type);
  return builder->types.count - 1;
}

void irg_builder_open_region(irg_builder *builder) { IRG_PUSH(builder->open, (irg_op_vector){0}); }

irg_region irg_builder_close_region(irg_builder *builder, const irg_value *parameters,
                                    int parameter_count, const irg_value *yields, int yield_count) {
  irg_arena *arena = &builder->module->arena;
  irg_op_vector ops = builder->open.items[--builder->open.count];
  irg_region region = {.parameter_count = parameter_count,
                       .op_count = ops.count,
                       .yield_count = yield_count,
                       .parameters = IRG_ARENA_COPY(arena, parameters, parameter_count),
                       .ops = IRG_ARENA_COPY(arena, ops.items, ops.count),
                       .yields = IRG_ARENA_COPY(arena, yields, yield_count)};
  free(ops.items);
  return region;
}

static irg_value add_to(irg_builder *builder, irg_op_vector *ops, const irg_op *op,
                        const irg_type *const *result_types) {
  irg_arena *arena = &builder->module->arena;
  irg_op copy = *op;
  copy.operands = IRG_ARENA_COPY(arena, op->operands, op->operand_count);
  copy.attributes = IRG_ARENA_COPY(arena, op->attributes, op->attribute_count);
  copy.regions = IRG_ARENA_COPY(arena, op->regions, op->region_count);
  copy.first_result = builder->types.count;
  builder->module->names_weights |= op->opcode == IRG_OP_NAMED_WEIGHT;
  for (int i = 0; i < op->result_count; i++) IRG_PUSH(builder->types, result_types[i]);
  IRG_PUSH(*ops, copy);
  return copy.first_result;
}

irg_value irg_builder_add(irg_builder *builder, const irg_op *op,
                          const irg_type *const *result_types) {
  return add_to(builder, &builder->open.items[builder->open.count - 1], op, result_types);
}

irg_value irg_builder_emit(irg_builder *builder, irg_opcode opcode, irg_location location,
                           const irg_value *operands, int operand_count,
                           const irg_attribute *attribute, const irg_type *type) {
  irg_op op = {opcode,
               location,
               operand_count,
               .result_count = 1,
               .attribute_count = attribute != NULL,
               .operands = operands,
               .attributes = attribute};
  return irg_builder_add(builder, &op, &type);
}

irg_value irg_builder_add_outermost(irg_builder *builder, const irg_op *op,
                                    const irg_type *const *result_types) {
  return add_to(builder, &builder->open.items[0], op, result_types);
}

void irg_builder_finish(irg_builder *builder, irg_region body, irg_function *function) {
  function->body = body;
  function->value_count = builder->types.count;
  function->types =
      IRG_ARENA_COPY(&builder->module->arena, builder->types.items, builder->types.count);
  irg_builder_discard(builder);
}

void irg_builder_discard(irg_builder *builder) {
  for (int i = 0; i < builder->open.count; i++) free(builder->open.items[i].items);
  free(builder->open.items);
  free(builder->types.items);
  *builder = (irg_builder){.module = builder->module};
}

irg_function *irg_module_add_function(irg_module *module, irg_view name, irg_location location) {
  irg_function *function = IRG_ARENA_NEW(&module->arena, irg_function, 1);
  function->name = irg_arena_text(&module->arena, name.data, name.length);
  function->location = location;
  irg_map_put(&module->function_indices, irg_view_of(function->name), module->functions.count);
  IRG_PUSH(module->functions, function);
  return function;
}

const irg_type *irg_module_tensor_type(irg_module *module, irg_element element,
                                       const irg_shape *shape) {
  return irg_module_copy_type(module, &(irg_type){.element = element, .shape = *shape});
}

const irg_type *irg_module_copy_type(irg_module *module, const irg_type *type) {
  irg_arena *arena = &module->arena;
  irg_type *copy = IRG_ARENA_COPY(arena, type, 1);
  if (type->bounds) copy->bounds = IRG_ARENA_COPY(arena, type->bounds, type->shape.rank);
  if (type->quantization) {
    irg_quantization *quantization = IRG_ARENA_COPY(arena, type->quantization, 1);
    quantization->scales = IRG_ARENA_COPY(arena, quantization->scales, quantization->count);
    quantization->zero_points =
        IRG_ARENA_COPY(arena, quantization->zero_points, quantization->count);
    copy->quantization = quantization;
  }
  if (type->member_count) {
    const irg_type **members = IRG_ARENA_NEW(arena, const irg_type *, type->member_count);
    for (int i = 0; i < type->member_count; i++) {
      members[i] = irg_module_copy_type(module, type->members[i]);
    }
    copy->members = members;
  }
  return copy;
}

irg_attribute irg_module_list(irg_module *module, irg_key key, const int64_t *items, int count) {
  return (irg_attribute){.key = key, .list = {count, IRG_ARENA_COPY(&module->arena, items, count)}};
}

irg_attribute irg_module_integer(irg_module *module, irg_key key, int64_t value) {
  return irg_module_list(module, key, &value, 1);
}

irg_attribute irg_module_copy_attribute(irg_module *module, const irg_attribute *attribute) {
  irg_arena *arena = &module->arena;
  irg_attribute copy = *attribute;
  int count = attribute->list.count;
  if (attribute->tensor) irg_module_keep(module, irg_tensor_retain(attribute->tensor));
  if (attribute->list.items) copy.list.items = IRG_ARENA_COPY(arena, attribute->list.items, count);
  if (attribute->words) {
    const char **words = IRG_ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count; i++) {
      words[i] = irg_arena_text(arena, attribute->words[i], strlen(attribute->words[i]));
    }
    copy.words = words;
  }
  return copy;
}

irg_tensor *irg_module_keep(irg_module *module, irg_tensor *tensor) {
  IRG_PUSH(module->tensors, tensor);
  return tensor;
}
