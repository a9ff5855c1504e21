#include "backends/cpu/compiler/repeats.h"

#include "backends/cpu/compiler/tape.h"
#include "base/map.h"

typedef struct {
  const irg_function *function;
  irg_value *stand_ins;  // By value.
  irg_arena keys;
} merger;

static void append_bytes(irg_text *key, const void *bytes, size_t count) {
  irg_text_append_view(key, (irg_view){(const char *)&count, sizeof count});
  if (count) irg_text_append_view(key, (irg_view){bytes, count});
}

// Gives bytes that are equal for ops that give the same, unless this op is not to be merged.
static bool describe(const irg_function *function, const irg_op *op, irg_text *key) {
  IRG_TRY(op->result_count == 1 && !op->region_count &&
          irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE | IRG_TRAIT_MOVES));
  const irg_type *type = function->types[op->first_result];
  IRG_TRY(!type->quantization && irg_shape_is_static(&type->shape) &&
          irg_shape_count(&type->shape) <= CPU_TAPE_ELEMENTS);
  irg_text_format(key, "%d %d", op->opcode, type->element);
  append_bytes(key, type->shape.dims, type->shape.rank * sizeof *type->shape.dims);
  append_bytes(key, op->operands, op->operand_count * sizeof *op->operands);
  for (int i = 0; i < op->attribute_count; i++) {
    const irg_attribute *each = &op->attributes[i];
    IRG_TRY(!each->words);
    irg_text_format(key, "%d %a", each->key, each->real);
    append_bytes(key, each->list.items, each->list.count * sizeof *each->list.items);
    if (each->tensor) append_bytes(key, each->tensor->data, irg_tensor_bytes(each->tensor));
  }
  return true;
}

static void substitute(const merger *self, const irg_value *values, int count) {
  for (int i = 0; i < count; i++) ((irg_value *)values)[i] = self->stand_ins[values[i]];
}

static void merge_in(merger *self, const irg_region *region, bool is_on_tape) {
  irg_map earlier = {0};
  irg_text key = {0};
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    substitute(self, op->operands, op->operand_count);
    for (int r = 0; r < op->region_count; r++)
      merge_in(self, &op->regions[r], irg_opcode_has(op->opcode, IRG_TRAIT_PASSES));
    key.length = 0;
    if (!is_on_tape || !describe(self->function, op, &key)) continue;
    int first = irg_map_get(&earlier, (irg_view){key.data, key.length});
    if (first == IRG_ABSENT) {
      irg_map_put(&earlier,
                  (irg_view){IRG_ARENA_COPY(&self->keys, key.data, key.length), key.length},
                  op->first_result);
    } else {
      self->stand_ins[op->first_result] = first;
    }
  }
  substitute(self, region->yields, region->yield_count);
  irg_map_free(&earlier);
  free(key.data);
}

void cpu_merge_repeats(irg_function *function) {
  merger self = {function, IRG_NEW(irg_value, function->value_count), {0}};
  for (irg_value value = 0; value < function->value_count; value++) self.stand_ins[value] = value;
  merge_in(&self, &function->body, false);
  irg_arena_free(&self.keys);
  free(self.stand_ins);
}
