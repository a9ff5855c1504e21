// linalg.generic on whole tensors. Its parallel loops are always dimensions. A reduced loop is one
// too if a `reduce` can fold it, and otherwise a `while` counts through it.
#include "ir/decompose/rewriter.h"

static irg_loop_set parallel_loops(const rw_state *self) {
  return irg_affine_loops(rw_map(self, self->op->operand_count - 1));
}

static irg_loop_set reduced_loops(const rw_state *self) {
  return ((1U << self->loops.rank) - 1) & ~parallel_loops(self);
}

// A window's loops are counted as well: a slice for each place in it is cheaper than a gather.
static irg_loop_set loops_to_count(const rw_state *self) {
  irg_value term = 0;
  if (!irg_generic_combiner(self->op->regions, &term)) return reduced_loops(self);
  irg_loop_set sliding = 0;
  for (int i = 0; i < rw_input_count(self); i++) {
    irg_affine_map map = rw_map(self, i);
    for (int d = 0; d < map.rank; d++) {
      irg_loop_set row = irg_affine_row_loops(map, d);
      if (row & parallel_loops(self)) sliding |= row;
    }
  }
  return sliding & reduced_loops(self);
}

static void read_inputs(rw_state *self, const rw_layout *order) {
  for (int i = 0; i < rw_input_count(self); i++)
    self->whole[self->op->regions->parameters[i]] = 1 + rw_operand_over(self, i, order);
}

// Until a trip has made them, the totals are absent, and are read from the outputs.
static irg_value total_so_far(rw_state *self, const irg_value *totals, int result) {
  rw_layout kept = rw_layout_of(parallel_loops(self), 0, 0);
  return totals[result] == IRG_ABSENT ? rw_operand_over(self, rw_input_count(self) + result, &kept)
                                      : totals[result];
}

static void apply_region(rw_state *self, irg_value *totals) {
  const irg_region *region = self->op->regions;
  rw_layout kept = rw_layout_of(parallel_loops(self), 0, 0);
  read_inputs(self, &kept);
  for (int i = 0; i < self->op->result_count; i++)
    self->whole[region->parameters[rw_input_count(self) + i]] = 1 + total_so_far(self, totals, i);
  rw_vectorize(self, region->op_count, &kept);
  for (int i = 0; i < self->op->result_count; i++)
    totals[i] = rw_whole_of(self, region->yields[i], &kept);
}

static void fold_terms(rw_state *self, irg_value *totals) {
  const irg_region *region = self->op->regions;
  rw_layout all = rw_layout_of(parallel_loops(self), reduced_loops(self) & ~self->counted, 0);
  rw_layout kept = rw_layout_of(parallel_loops(self), 0, 0);
  read_inputs(self, &all);
  rw_vectorize(self, region->op_count - 1, &all);
  irg_value term = 0;
  irg_opcode opcode = irg_generic_combiner(region, &term)->opcode;
  irg_value initial = rw_identity(self, opcode, rw_type_of(self, term));
  irg_value total = rw_reduce(self, opcode, rw_whole_of(self, term, &all), initial, &all, &kept);
  totals[0] = rw_binary(self, opcode, total_so_far(self, totals, 0), total);
}

void rw_decompose_generic(rw_state *self) {
  const irg_op *op = self->op;
  irg_loop_set counted = loops_to_count(self);
  irg_value *totals = IRG_ARENA_NEW(&self->builder->module->arena, irg_value, op->result_count);
  for (int i = 0; i < op->result_count; i++) {
    totals[i] = IRG_ABSENT;
    if (counted) totals[i] = total_so_far(self, totals, i);
  }
  rw_count_through(self, counted, counted == reduced_loops(self) ? apply_region : fold_terms,
                   totals);
  for (int i = 0; i < op->result_count; i++)
    rw_give(self, i, totals[i], rw_layout_of(parallel_loops(self), 0, 0));
}
