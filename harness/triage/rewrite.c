#include "triage/rewrite.h"

#include <string.h>

#include "ir/builder.h"
#include "ir/verify.h"

typedef struct {
  const irg_edit *edit;
  bool keeps_loops;  // Even those whose results are dead.
  bool *is_live;     // By value.
  bool has_changed;
} liveness;

static void keep(liveness *self, irg_value value) {
  self->has_changed |= !self->is_live[value];
  self->is_live[value] = true;
}

static bool has_live_result(const bool *is_live, const irg_op *op) {
  for (int i = 0; i < op->result_count; i++) {
    if (is_live[op->first_result + i]) return true;
  }
  return false;
}

static void keep_loop_state(liveness *self, const irg_op *loop) {
  const irg_region *condition = &loop->regions[0];
  const irg_region *body = &loop->regions[1];
  keep(self, condition->yields[0]);
  for (int i = 0; i < loop->operand_count; i++) {
    irg_value names[] = {loop->first_result + i, condition->parameters[i], body->parameters[i]};
    if (!self->is_live[names[0]] && !self->is_live[names[1]] && !self->is_live[names[2]]) continue;
    for (int k = 0; k < IRG_COUNT_OF(names); k++) keep(self, names[k]);
    keep(self, loop->operands[i]);
    keep(self, body->yields[i]);
  }
}

static void spread_liveness(liveness *self, const irg_region *region) {
  for (int index = region->op_count - 1; index >= 0; index--) {
    const irg_op *op = &region->ops[index];
    bool is_live = has_live_result(self->is_live, op);
    if (op->opcode == IRG_OP_WHILE) {
      if (is_live || self->keeps_loops) keep_loop_state(self, op);
    } else if (is_live && op == self->edit->bypassed) {
      keep(self, op->operands[self->edit->bypass_operand]);
    } else if (is_live) {
      for (int i = 0; i < op->operand_count; i++) keep(self, op->operands[i]);
      for (int r = 0; r < op->region_count; r++) {
        for (int i = 0; i < op->regions[r].yield_count; i++) keep(self, op->regions[r].yields[i]);
      }
    }
    for (int r = 0; r < op->region_count; r++) spread_liveness(self, &op->regions[r]);
  }
}

static bool *settle(liveness *self, const irg_function *function) {
  do {
    self->has_changed = false;
    spread_liveness(self, &function->body);
  } while (self->has_changed);
  return self->is_live;
}

bool *irg_find_loop_control(const irg_function *function) {
  liveness self = {&(irg_edit){0}, true, .is_live = IRG_NEW(bool, function->value_count)};
  return settle(&self, function);
}

typedef struct {
  const irg_function *source;
  const irg_edit *edit;
  const bool *is_live;
  irg_value *renamed;  // By value of the source.
  irg_builder builder;
  bool is_broken;
} copier;

static int64_t resized(const irg_edit *edit, int64_t size) {
  if (!edit->old_size || size <= 0) return size;
  if (edit->scales_multiples && size % edit->old_size == 0)
    return size / edit->old_size * edit->new_size;
  return size == edit->old_size ? edit->new_size : size;
}

static irg_shape resized_shape(const irg_edit *edit, irg_shape shape) {
  for (int d = 0; d < shape.rank; d++) shape.dims[d] = resized(edit, shape.dims[d]);
  return shape;
}

// The corner of the tensor that has its new shape, as a reference that the module holds.
static irg_tensor *crop(copier *self, irg_tensor *tensor) {
  irg_shape shape = resized_shape(self->edit, tensor->shape);
  irg_tensor *corner = irg_shape_equal(&shape, &tensor->shape)
                           ? NULL
                           : irg_tensor_new(tensor->element, &shape, &(irg_error){0});
  int64_t strides[IRG_MAX_RANK];
  int64_t index[IRG_MAX_RANK] = {0};
  irg_shape_strides(&tensor->shape, strides);
  for (int64_t i = 0; corner && i < corner->count; i++, irg_shape_next_index(&shape, index)) {
    int64_t position = 0;
    for (int d = 0; d < shape.rank; d++) position += index[d] * strides[d];
    memcpy(irg_tensor_at(corner, i), irg_tensor_at(tensor, position),
           irg_element_bytes(tensor->element));
  }
  self->is_broken |= !corner && !irg_shape_equal(&shape, &tensor->shape);
  return irg_module_keep(self->builder.module, corner ? corner : irg_tensor_retain(tensor));
}

static const irg_type *copy_type(copier *self, irg_value value) {
  irg_type type = *self->source->types[value];
  type.shape = resized_shape(self->edit, type.shape);
  return irg_module_copy_type(self->builder.module, &type);
}

static irg_attribute copy_attribute(copier *self, const irg_attribute *attribute) {
  irg_attribute copy = irg_module_copy_attribute(self->builder.module, attribute);
  if (attribute->key == IRG_ATTR_VALUE) copy.tensor = crop(self, attribute->tensor);
  if (attribute->key == IRG_ATTR_LIMIT_INDICES || attribute->key == IRG_ATTR_SLICE_SIZES ||
      attribute->key == IRG_ATTR_FFT_LENGTH) {
    int64_t *sizes = IRG_ARENA_NEW(&self->builder.module->arena, int64_t, copy.list.count);
    for (int i = 0; i < copy.list.count; i++) sizes[i] = resized(self->edit, copy.list.items[i]);
    copy.list.items = sizes;
  }
  return copy;
}

// `kept` is NULL for all, or says by position which stay.
static irg_values rename_values(const copier *self, const irg_value *values, int count,
                                const bool *kept) {
  irg_values renamed = {0};
  for (int i = 0; i < count; i++) {
    if (!kept || kept[i]) IRG_PUSH(renamed, self->renamed[values[i]]);
  }
  return renamed;
}

static void copy_op(copier *self, const irg_op *op);

static irg_region copy_region(copier *self, const irg_region *region, const bool *kept_parameters,
                              const bool *kept_yields) {
  for (int i = 0; i < region->parameter_count; i++) {
    irg_value value = region->parameters[i];
    self->renamed[value] = irg_builder_value(&self->builder, copy_type(self, value));
  }
  irg_builder_open_region(&self->builder);
  for (int i = 0; i < region->op_count; i++) {
    if (has_live_result(self->is_live, &region->ops[i])) copy_op(self, &region->ops[i]);
  }
  irg_values parameters =
      rename_values(self, region->parameters, region->parameter_count, kept_parameters);
  irg_values yields = rename_values(self, region->yields, region->yield_count, kept_yields);
  irg_region copy = irg_builder_close_region(&self->builder, parameters.items, parameters.count,
                                             yields.items, yields.count);
  free(parameters.items);
  free(yields.items);
  return copy;
}

static void copy_op(copier *self, const irg_op *op) {
  if (op == self->edit->bypassed) {
    self->renamed[op->first_result] = self->renamed[op->operands[self->edit->bypass_operand]];
    return;
  }
  const bool *kept = op->opcode == IRG_OP_WHILE ? &self->is_live[op->first_result] : NULL;
  irg_values operands = rename_values(self, op->operands, op->operand_count, kept);
  irg_attribute *attributes = IRG_NEW(irg_attribute, op->attribute_count);
  irg_region *regions = IRG_NEW(irg_region, op->region_count);
  irg_types results = {0};
  for (int i = 0; i < op->attribute_count; i++)
    attributes[i] = copy_attribute(self, &op->attributes[i]);
  for (int r = 0; r < op->region_count; r++) {
    regions[r] = copy_region(self, &op->regions[r], kept, r ? kept : NULL);
  }
  for (int i = 0; i < op->result_count; i++) {
    if (!kept || kept[i]) IRG_PUSH(results, copy_type(self, op->first_result + i));
  }
  irg_op copy = *op;
  copy.operands = operands.items;
  copy.operand_count = operands.count;
  copy.result_count = results.count;
  copy.attributes = attributes;
  copy.regions = regions;
  irg_value next = irg_builder_add(&self->builder, &copy, results.items);
  for (int i = 0; i < op->result_count; i++) {
    if (!kept || kept[i]) self->renamed[op->first_result + i] = next++;
  }
  free(operands.items);
  free(attributes);
  free(regions);
  free(results.items);
}

bool irg_subgraph_rewrite(const irg_subgraph *subgraph, const irg_edit *edit,
                          irg_subgraph *out_subgraph) {
  const irg_function *source = subgraph->function;
  irg_region body = source->body;
  if (edit->only_output) {
    body.yields = edit->only_output;
    body.yield_count = 1;
  }
  liveness live = {edit, .is_live = IRG_NEW(bool, source->value_count)};
  for (int i = 0; i < body.yield_count; i++) keep(&live, body.yields[i]);

  irg_subgraph_begin(out_subgraph);
  copier self = {source, edit, settle(&live, source), IRG_NEW(irg_value, source->value_count),
                 .builder = {.module = out_subgraph->module}};
  bool *kept = IRG_NEW(bool, body.parameter_count);
  for (int i = 0; i < body.parameter_count; i++) {
    kept[i] = live.is_live[body.parameters[i]];
    if (!kept[i]) continue;
    irg_subgraph_add_input(out_subgraph, crop(&self, subgraph->inputs.items[i]),
                           subgraph->is_weight.items[i] && !edit->forgets_weights);
  }
  irg_builder_finish(&self.builder, copy_region(&self, &body, kept, NULL), out_subgraph->function);
  free(kept);
  free(self.renamed);
  free(live.is_live);
  return !self.is_broken && irg_verify_function(out_subgraph->function, &(irg_error){0});
}
