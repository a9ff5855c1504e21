#include "reference/repeats.h"

#include "base/memory.h"
#include "ir/verify.h"
#include "reference/layout.h"
#include "tensor/access.h"

// Shorter stretches of equal or of consecutive elements are quicker to write out.
enum { SHORTEST_STRETCH = 32 };

static irg_shape compact_shape(const irg_op *op, const irg_shape *operand, int rank) {
  irg_list dimensions = irg_op_list(op, IRG_ATTR_BROADCAST_DIMENSIONS);
  irg_shape compact = {0};
  for (int d = 0; d < rank; d++) {
    int source = irg_list_find(dimensions, d);
    irg_shape_append(&compact, source < 0 ? 1 : operand->dims[source]);
  }
  return compact;
}

// How many times in a row each element comes.
static int64_t run_length(const irg_shape *compact, const irg_shape *whole) {
  int64_t length = 1;
  for (int d = whole->rank - 1; d >= 0 && compact->dims[d] == 1; d--) length *= whole->dims[d];
  return length;
}

// Whether the result is the operand's elements in order, each in a run, over and over.
static bool only_repeats(const irg_function *function, const irg_op *op) {
  const irg_type *type = function->types[op->first_result];
  IRG_TRY(!irg_op_is_dynamic(function, op) && irg_element_is(type->element, IRG_KIND_FLOAT) &&
          irg_shape_count(&type->shape) > 0);
  const irg_shape *operand = &function->types[op->operands[0]]->shape;
  irg_list dimensions = irg_op_list(op, IRG_ATTR_BROADCAST_DIMENSIONS);
  for (int i = 1; i < dimensions.count; i++) IRG_TRY(dimensions.items[i - 1] < dimensions.items[i]);
  irg_shape compact = compact_shape(op, operand, type->shape.rank);
  int64_t run = run_length(&compact, &type->shape), count = irg_shape_count(operand);
  int first = 0;
  while (first < compact.rank && compact.dims[first] == 1) first++;
  return (count == 1 || irg_shape_product(&type->shape, first, compact.rank) == count * run) &&
         (run > 1 ? run : count) >= SHORTEST_STRETCH;
}

static bool reads_compactly(const irg_function *function, const irg_op *op) {
  switch (op->opcode) {
    case IRG_OP_ADD:
    case IRG_OP_DIVIDE:
    case IRG_OP_MAXIMUM:
    case IRG_OP_MINIMUM:
    case IRG_OP_MULTIPLY:
    case IRG_OP_SUBTRACT: return !irg_op_is_dynamic(function, op);
    default: return false;
  }
}

static void survey(const irg_function *function, const irg_region *region, bool *repeats) {
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    if (op->opcode == IRG_OP_BROADCAST_IN_DIM)
      repeats[op->first_result] = only_repeats(function, op);
    for (int k = 0; k < op->operand_count; k++)
      repeats[op->operands[k]] &= reads_compactly(function, op);
    for (int r = 0; r < op->region_count; r++) survey(function, &op->regions[r], repeats);
  }
  for (int k = 0; k < region->yield_count; k++) repeats[region->yields[k]] = false;
}

bool *irg_find_repeats(const irg_function *function) {
  bool *repeats = IRG_NEW(bool, function->value_count);
  survey(function, &function->body, repeats);
  return repeats;
}

irg_tensor *irg_compact_broadcast(const irg_op *op, irg_tensor *operand, int rank) {
  irg_shape compact = compact_shape(op, &operand->shape, rank);
  return irg_tensor_view(operand, 0, &compact);
}

IRG_VECTORIZED static void fill(double value, int64_t count, double *out_values) {
  for (int64_t i = 0; i < count; i++) out_values[i] = value;
}

void irg_load_repeated(const irg_tensor *tensor, const irg_shape *shape, int64_t first,
                       int64_t count, double *out_values) {
  int64_t run = run_length(&tensor->shape, shape);
  for (int64_t done = 0, length = 0; done < count; done += length) {
    int64_t at = first + done, position = at / run % tensor->count;
    length = IRG_MIN(count - done, run > 1 ? run - at % run : tensor->count - position);
    irg_tensor_load_reals(tensor, position, run > 1 ? 1 : length, out_values + done);
    if (run > 1) fill(out_values[done], length, out_values + done);
  }
}

irg_tensor *irg_written_out(irg_tensor *tensor, const irg_shape *shape, irg_error *error) {
  irg_layout from = irg_dense_layout(&tensor->shape);
  for (int d = 0; d < shape->rank; d++) from.strides[d] *= tensor->shape.dims[d] > 1;
  return irg_strided(tensor, shape, &from, error);
}
