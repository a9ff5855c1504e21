// Runs a region of scalars for all iterations at once. What is the same for all stays a scalar,
// `tensor.extract` becomes a gather, and a branch takes both ways and selects.
#include "ir/decompose/rewriter.h"
#include "ir/verify.h"

// While a region is only examined, `whole` has this for the values that would get a tensor.
enum { VARIES = -1 };

static bool is_single(const rw_state *self, irg_value value) {
  const irg_type *type = rw_type_of(self, value);
  return type->kind == IRG_TYPE_TENSOR && !type->quantization &&
         irg_shape_is_static(&type->shape) && irg_shape_count(&type->shape) == 1;
}

static bool reads_only_scalars(const irg_op *op, void *whole) {
  const irg_value *tensors = whole;
  for (int i = 0; i < op->operand_count; i++) IRG_TRY(!tensors[op->operands[i]]);
  for (int r = 0; r < op->region_count; r++) {
    for (int i = 0; i < op->regions[r].yield_count; i++)
      IRG_TRY(!tensors[op->regions[r].yields[i]]);
  }
  return true;
}

static bool varies(const rw_state *self, const irg_op *op) {
  return !irg_region_walk(&(irg_region){.op_count = 1, .ops = op}, reads_only_scalars, self->whole);
}

static bool is_arithmetic(const rw_state *self, const irg_op *op) {
  IRG_TRY(irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE) ||
          op->opcode == IRG_OP_BITCAST_CONVERT ||
          (op->opcode == IRG_OP_CONSTANT && op->attribute_count));
  for (int i = 0; i < op->operand_count; i++) IRG_TRY(is_single(self, op->operands[i]));
  return is_single(self, op->first_result);
}

static bool can_widen_all(const rw_state *self, const irg_region *region);

// A loop in a branch that is not taken might never end.
static bool can_widen(const rw_state *self, const irg_op *op) {
  for (int i = 0; i < op->result_count; i++) IRG_TRY(is_single(self, op->first_result + i));
  switch (op->opcode) {
    case IRG_OP_RESHAPE: return true;
    case IRG_OP_DYNAMIC_SLICE:
      return !self->whole[op->operands[0]] && !irg_op_is_dynamic(self->function, op);
    case IRG_OP_IF:
      return !irg_op_holds(op, IRG_OP_WHILE) && can_widen_all(self, &op->regions[0]) &&
             can_widen_all(self, &op->regions[1]);
    default: return is_arithmetic(self, op);
  }
}

static bool can_widen_all(const rw_state *self, const irg_region *region) {
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    if (!varies(self, op)) continue;
    IRG_TRY(can_widen(self, op));
    for (int i = 0; i < op->result_count; i++) self->whole[op->first_result + i] = VARIES;
  }
  return true;
}

static bool forget_results(const irg_op *op, void *whole) {
  for (int i = 0; i < op->result_count; i++) ((irg_value *)whole)[op->first_result + i] = 0;
  return true;
}

bool rw_can_vectorize(const rw_state *self) {
  const irg_region *region = self->op->regions;
  for (int i = 0; i < region->parameter_count; i++) self->whole[region->parameters[i]] = VARIES;
  bool can = can_widen_all(self, region);
  for (int i = 0; i < region->parameter_count; i++) self->whole[region->parameters[i]] = 0;
  irg_region_walk(region, forget_results, self->whole);
  return can;
}

irg_value rw_whole_of(rw_state *self, irg_value scalar, const rw_layout *order) {
  if (self->whole[scalar]) return self->whole[scalar] - 1;
  if (rw_type_of(self, scalar)->shape.rank) scalar = rw_reshape(self, scalar, &(irg_shape){0});
  return rw_spread(self, scalar, (rw_layout){0}, order);
}

// As in dynamic_slice, each index moves to where it fits.
static irg_value widen_extract(rw_state *self, const irg_op *op, const rw_layout *order) {
  const irg_shape *shape = &rw_type_of(self, op->operands[0])->shape;
  irg_value positions = rw_constant(self, rw_type_over(self, IRG_I64, order), 0, 0);
  for (int d = 0; d < shape->rank; d++) {
    irg_value index = rw_convert(self, rw_whole_of(self, op->operands[1 + d], order), IRG_I64);
    index = rw_with_number(self, IRG_OP_MAXIMUM, index, 0);
    index = rw_with_number(self, IRG_OP_MINIMUM, index, (double)(shape->dims[d] - 1));
    if (d) positions = rw_with_number(self, IRG_OP_MULTIPLY, positions, (double)shape->dims[d]);
    positions = d ? rw_binary(self, IRG_OP_ADD, positions, index) : index;
  }
  return rw_gather(self, op->operands[0], positions);
}

static irg_value widen_arithmetic(rw_state *self, irg_op op, const rw_layout *order) {
  irg_value operands[3];
  for (int k = 0; k < op.operand_count; k++) operands[k] = rw_whole_of(self, op.operands[k], order);
  op.operands = operands;
  return rw_emit(self, op, rw_type_over(self, rw_type_of(self, op.first_result)->element, order));
}

static void widen(rw_state *self, const irg_op *op, const rw_layout *order);

static void widen_branch(rw_state *self, const irg_op *op, const rw_layout *order) {
  for (int r = 0; r < 2; r++) {
    for (int i = 0; i < op->regions[r].op_count; i++) widen(self, &op->regions[r].ops[i], order);
  }
  for (int i = 0; i < op->result_count; i++) {
    irg_op select = {
        IRG_OP_SELECT, .first_result = op->first_result + i,
        IRG_OPERANDS(op->operands[0], op->regions[0].yields[i], op->regions[1].yields[i])};
    self->whole[select.first_result] = 1 + widen_arithmetic(self, select, order);
  }
}

static void widen(rw_state *self, const irg_op *op, const rw_layout *order) {
  if (!varies(self, op)) {
    rw_rewrite_op(self, op);
  } else if (op->opcode == IRG_OP_IF) {
    widen_branch(self, op, order);
  } else if (op->opcode == IRG_OP_RESHAPE) {
    self->whole[op->first_result] = self->whole[op->operands[0]];
  } else if (op->opcode == IRG_OP_DYNAMIC_SLICE) {
    self->whole[op->first_result] = 1 + widen_extract(self, op, order);
  } else {
    self->whole[op->first_result] = 1 + widen_arithmetic(self, *op, order);
  }
}

// Where no op needs a scalar, constants are made whole too, which saves a broadcast for each use.
void rw_vectorize(rw_state *self, int op_count, const rw_layout *order) {
  const irg_op *ops = self->op->regions->ops;
  bool needs_no_scalars = true;
  for (int i = 0; i < op_count; i++) {
    needs_no_scalars &=
        is_arithmetic(self, &ops[i]) && rw_type_of(self, ops[i].first_result)->shape.rank == 0;
  }
  for (int i = 0; i < op_count; i++) {
    if (needs_no_scalars) {
      self->whole[ops[i].first_result] = 1 + widen_arithmetic(self, ops[i], order);
    } else {
      widen(self, &ops[i], order);
    }
  }
}
