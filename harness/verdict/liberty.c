#include "verdict/liberty.h"

#include <math.h>

#include "base/parallel.h"
#include "base/random.h"
#include "reference/elementwise/block.h"
#include "reference/rounding.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

static void trace_region(const irg_function *function, const irg_region *region,
                         irg_provenance *found);

// A loop's state is given if it starts so and the body hands it on untouched.
static void trace_loop(const irg_op *op, irg_provenance *found) {
  const irg_region *body = &op->regions[1];
  for (int k = 0; k < op->operand_count; k++) {
    if (body->yields[k] != body->parameters[k]) continue;
    found[op->regions[0].parameters[k]] = found[body->parameters[k]] = found[op->first_result + k] =
        found[op->operands[k]];
  }
}

static void trace_op(const irg_function *function, const irg_op *op, irg_provenance *found) {
  if (op->opcode == IRG_OP_WHILE) trace_loop(op, found);
  for (int r = 0; r < op->region_count; r++) trace_region(function, &op->regions[r], found);
  if (op->result_count != 1 || irg_opcode_has(op->opcode, IRG_TRAIT_PASSES)) return;
  bool is_given = irg_opcode_has(op->opcode, IRG_TRAIT_MOVES) || op->opcode == IRG_OP_IOTA;
  for (int k = 0; k < op->operand_count; k++) {
    irg_value operand = op->operands[k];
    is_given &= found[operand].is_given ||
                !irg_element_is(function->types[operand]->element, IRG_KIND_INEXACT);
  }
  const irg_attribute *constant = irg_op_attribute(op, IRG_ATTR_VALUE);
  bool spreads = op->opcode == IRG_OP_BROADCAST_IN_DIM && found[op->operands[0]].is_uniform;
  bool is_uniform = spreads || (constant && constant->tensor->count == 1) ||
                    function->types[op->first_result]->shape.rank == 0;
  found[op->first_result] = (irg_provenance){is_given, is_uniform, op};
}

static void trace_region(const irg_function *function, const irg_region *region,
                         irg_provenance *found) {
  for (int i = 0; i < region->op_count; i++) trace_op(function, &region->ops[i], found);
}

irg_provenance *irg_find_provenance(const irg_function *function) {
  irg_provenance *found = IRG_NEW(irg_provenance, function->value_count);
  for (int i = 0; i < function->body.parameter_count; i++) {
    irg_value parameter = function->body.parameters[i];
    found[parameter] = (irg_provenance){true, function->types[parameter]->shape.rank == 0, NULL};
  }
  trace_region(function, &function->body, found);
  return found;
}

double irg_occasion_draw(const irg_occasion *occasion, uint64_t key) {
  irg_random random = irg_random_stream((uint64_t)occasion->variant->number, key);
  return 2 * irg_random_uniform(&random) - 1;
}

bool irg_looks_exact(irg_element element, double value) {
  double units =
      value / irg_float_ulp(element, value) / (1 << irg_elements[element].mantissa_bits / 2);
  return !isnormal(value) || units == trunc(units);
}

typedef struct {
  const irg_tensor *source;
  irg_tensor *target;
  irg_block_edit *edit;
  const void *context;
} editing;

static void edit_range(void *context, int64_t first, int64_t end) {
  const editing *self = context;
  double block[IRG_LANES];
  for (; first < end; first += IRG_LANES) {
    int64_t length = irg_block_size(end - first);
    irg_tensor_load_reals(self->source, first, length, block);
    irg_block_prefetch(self->source, first + IRG_LOOKAHEAD);
    self->edit(self->context, block, first, length);
    irg_tensor_store_reals(self->target, first, length, block);
  }
}

bool irg_occasion_edit(const irg_occasion *occasion, int index, irg_block_edit *edit,
                       const void *context) {
  irg_tensor *source = occasion->tensors[index];
  irg_tensor *target = irg_tensor_is_exclusive(source)
                           ? irg_tensor_retain(source)
                           : irg_tensor_new(source->element, &source->shape, occasion->error);
  IRG_TRY(target);
  irg_share_out(irg_tensor_scalar_count(source), IRG_ELEMENT_GRAIN, edit_range,
                &(editing){source, target, edit, context});
  irg_tensor_release(source);
  occasion->tensors[index] = target;
  return true;
}
