// The last resort for linalg.generic: a `while` with a trip for each iteration. It takes any region
// and dynamic sizes, and is slow.
#include "ir/decompose/rewriter.h"

static irg_shape ones(int rank) {
  irg_shape shape = {0};
  while (shape.rank < rank) irg_shape_append(&shape, 1);
  return shape;
}

// `op` has its leading operands, and gets the iteration's index into an operand behind them.
static irg_value emit_at(rw_state *self, int operand, irg_op op, const irg_type *type) {
  irg_affine_map map = rw_map(self, operand);
  irg_value operands[2 + IRG_MAX_RANK];
  for (int i = 0; i < op.operand_count; i++) operands[i] = op.operands[i];
  for (int d = 0; d < map.rank; d++) operands[op.operand_count++] = rw_row_start(self, map, d, 0);
  op.operands = operands;
  return rw_emit(self, op, type);
}

static void load(rw_state *self, int operand, irg_value tensor) {
  irg_module *module = self->builder->module;
  const irg_type *type = rw_type_of(self, tensor);
  irg_shape single = ones(type->shape.rank);
  irg_attribute sizes = irg_module_list(module, IRG_ATTR_SLICE_SIZES, single.dims, single.rank);
  irg_op slice = {IRG_OP_DYNAMIC_SLICE, IRG_OPERANDS(tensor), .attribute_count = 1,
                  .attributes = &sizes};
  if (single.rank)
    tensor = emit_at(self, operand, slice, irg_module_tensor_type(module, type->element, &single));
  rw_reshape(self, tensor, &(irg_shape){0});
  rw_renumber(self, self->op->regions->parameters[operand]);
}

static irg_value store(rw_state *self, int operand, irg_value tensor, irg_value scalar) {
  const irg_type *type = rw_type_of(self, tensor);
  irg_shape single = ones(type->shape.rank);
  if (single.rank == 0) return scalar;
  irg_value update = rw_reshape(self, scalar, &single);
  return emit_at(self, operand, (irg_op){IRG_OP_DYNAMIC_UPDATE_SLICE, IRG_OPERANDS(tensor, update)},
                 type);
}

static void run_iteration(rw_state *self, irg_value *outputs) {
  const irg_op *op = self->op;
  int inputs = rw_input_count(self);
  for (int i = 0; i < op->operand_count; i++)
    load(self, i, i < inputs ? op->operands[i] : outputs[i - inputs]);
  for (int i = 0; i < op->regions->op_count; i++) rw_rewrite_op(self, &op->regions->ops[i]);
  for (int i = 0; i < op->result_count; i++)
    outputs[i] = store(self, inputs + i, outputs[i], op->regions->yields[i]);
}

static bool never_runs(const rw_state *self) {
  return irg_list_has((irg_list){self->loops.rank, self->loops.dims}, 0);
}

void rw_decompose_to_scalars(rw_state *self) {
  const irg_op *op = self->op;
  irg_value *outputs = IRG_ARENA_COPY(&self->builder->module->arena,
                                      op->operands + rw_input_count(self), op->result_count);
  if (!never_runs(self))
    rw_count_through(self, (1U << self->loops.rank) - 1, run_iteration, outputs);
  for (int i = 0; i < op->result_count; i++) {
    rw_emit(self, (irg_op){IRG_OP_CONVERT, IRG_OPERANDS(outputs[i])}, rw_type_of(self, outputs[i]));
    rw_renumber(self, op->first_result + i);
  }
}
