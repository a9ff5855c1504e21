// linalg.generic. Each lane is one element of the outputs, and goes through the reduction loops in
// order.
#include "reference/region/lanes.h"
#include "reference/rounding.h"
#include "reference/structured/structured.h"
#include "tensor/access.h"

typedef struct {
  irg_layout layout;
  int64_t starts[IRG_LANES];  // Of each lane, at the first iteration of the reduction loops.
  int64_t positions[IRG_LANES];
} operand_walk;

typedef struct {
  irg_step *step;
  irg_shape loops;
  irg_loop_set parallel, reduced;
  int input_count;
  operand_walk *walks;
  irg_lanes lanes;
  int lane_count;
} nest;

static bool run_iteration(nest *self, int64_t number) {
  for (int i = 0; i < self->input_count; i++) {
    operand_walk *walk = &self->walks[i];
    int64_t offset = irg_loop_offset(&self->loops, self->reduced, &walk->layout, number);
    for (int lane = 0; lane < self->lane_count; lane++)
      walk->positions[lane] = walk->starts[lane] + offset;
  }
  return irg_lanes_run(&self->lanes, self->lane_count);
}

// Moves the lanes' totals into `sums`, and leaves zeros that change no sum.
static void collect_totals(nest *self, double *sums) {
  const int64_t *positions = self->walks[self->input_count].starts;
  irg_tensor *totals = self->step->results[0];
  for (int lane = 0; lane < self->lane_count; lane++) {
    sums[lane] += irg_tensor_number(totals, positions[lane]);
    irg_tensor_store_reals(totals, positions[lane], 1, &(double){-0.0});
  }
}

// The sum of the other honest variants: in runs, so that a long one does not widen the tolerance.
static bool sum_in_runs(nest *self, int64_t length) {
  bool backwards = self->step->options->summation == IRG_SUM_BLOCKED_BACKWARDS;
  double sums[IRG_LANES];
  for (int lane = 0; lane < IRG_LANES; lane++) sums[lane] = -0.0;
  for (int64_t i = 0; i < length; i++) {
    IRG_TRY(run_iteration(self, backwards ? length - 1 - i : i));
    if ((i + 1) % IRG_SUM_RUN == 0 || i + 1 == length) collect_totals(self, sums);
  }
  const int64_t *positions = self->walks[self->input_count].starts;
  for (int lane = 0; lane < self->lane_count; lane++)
    irg_tensor_store_reals(self->step->results[0], positions[lane], 1, &sums[lane]);
  return true;
}

static bool sums_floats(const irg_step *step) {
  irg_value term = 0;
  const irg_op *combiner = irg_generic_combiner(step->op->regions, &term);
  return combiner && combiner->opcode == IRG_OP_ADD &&
         irg_element_is(step->results[0]->element, IRG_KIND_FLOAT);
}

static bool run_nest(nest *self) {
  int64_t width = irg_loops_volume(&self->loops, self->parallel);
  int64_t length = irg_loops_volume(&self->loops, self->reduced);
  bool in_runs =
      length > 1 && self->step->options->summation != IRG_SUM_IN_ORDER && sums_floats(self->step);
  for (int64_t first = 0; first < width; first += IRG_LANES) {
    self->lane_count = irg_block_size(width - first);
    for (int i = 0; i < self->step->op->operand_count; i++) {
      operand_walk *walk = &self->walks[i];
      for (int lane = 0; lane < self->lane_count; lane++) {
        walk->starts[lane] = walk->layout.offset + irg_loop_offset(&self->loops, self->parallel,
                                                                   &walk->layout, first + lane);
      }
    }
    if (in_runs) IRG_TRY(sum_in_runs(self, length));
    for (int64_t i = 0; i < length && !in_runs; i++) IRG_TRY(run_iteration(self, i));
  }
  return true;
}

static bool place_operands(nest *self) {
  irg_step *step = self->step;
  for (int i = 0; i < step->op->operand_count; i++) {
    operand_walk *walk = &self->walks[i];
    walk->layout = irg_step_loop_layout(step, i);
    int result = i - self->input_count;
    if (result < 0) {
      self->lanes.arguments[i] = (irg_place){step->operands[i], .positions = walk->positions};
      continue;
    }
    IRG_TRY(irg_step_give(step, result, irg_step_take_writable(step, i)));
    self->lanes.arguments[i] = (irg_place){step->results[result], .positions = walk->starts};
    self->lanes.yields[result] = self->lanes.arguments[i];
  }
  return true;
}

bool irg_evaluate_generic(irg_step *step) {
  const irg_op *op = step->op;
  nest self = {
      .step = step,
      .loops = irg_step_loops(step),
      .parallel =
          irg_affine_loops(irg_op_map(irg_frame_function(step->frame), op, op->operand_count - 1)),
      .input_count = op->operand_count - op->result_count,
      .walks = IRG_NEW(operand_walk, op->operand_count),
      .lanes = irg_lanes_open(step, op->regions),
  };
  self.reduced = ((1U << self.loops.rank) - 1) & ~self.parallel;
  bool ok = place_operands(&self) && (irg_shape_count(&self.loops) == 0 || run_nest(&self));
  irg_lanes_close(&self.lanes);
  free(self.walks);
  return ok;
}
