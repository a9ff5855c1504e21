// linalg.generic. Each lane is one element of the outputs, and goes through the reduction loops in
// order.
#include "base/parallel.h"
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
  const irg_layout *layouts;  // By operand.

  // Each thread has its own.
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
  int64_t run = irg_sum_run(self->step->options, self->step->results[0]->element);
  double sums[IRG_LANES];
  for (int lane = 0; lane < IRG_LANES; lane++) sums[lane] = -0.0;
  for (int64_t i = 0, due = run; i < length; i++) {
    IRG_TRY(run_iteration(self, backwards ? length - 1 - i : i));
    if (i + 1 != due && i + 1 != length) continue;
    collect_totals(self, sums);
    due += run;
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

static bool run_lanes(nest *self, int64_t first, int64_t end) {
  int64_t length = irg_loops_volume(&self->loops, self->reduced);
  bool in_runs =
      length > 1 && self->step->options->summation != IRG_SUM_IN_ORDER && sums_floats(self->step);
  for (; first < end; first += IRG_LANES) {
    self->lane_count = irg_block_size(end - first);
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

static void open_nest(nest *self) {
  irg_step *step = self->step;
  self->walks = IRG_NEW(operand_walk, step->op->operand_count);
  self->lanes = irg_lanes_open(step, step->op->regions);
  for (int i = 0; i < step->op->operand_count; i++) {
    operand_walk *walk = &self->walks[i];
    walk->layout = self->layouts[i];
    int result = i - self->input_count;
    if (result < 0) {
      self->lanes.arguments[i] = (irg_place){step->operands[i], .positions = walk->positions};
      continue;
    }
    self->lanes.arguments[i] = (irg_place){step->results[result], .positions = walk->starts};
    self->lanes.yields[result] = self->lanes.arguments[i];
  }
}

typedef struct {
  nest plan;
  atomic_bool has_failed;
} shared_nest;

static void run_range(void *context, int64_t first, int64_t end) {
  shared_nest *shared = context;
  nest own = shared->plan;
  open_nest(&own);
  if (!run_lanes(&own, first, end)) shared->has_failed = true;
  irg_lanes_close(&own.lanes);
  free(own.walks);
}

// In lanes. Any other body may need the frame, which belongs to one thread.
static int64_t grain_of(const nest *self, int64_t width) {
  enum { GRAIN_ITERATIONS = 1 << 16 };
  if (irg_shape_count(&self->loops) <= GRAIN_ITERATIONS || self->step->op->result_count > 1)
    return width;
  irg_lanes lanes = irg_lanes_open(self->step, self->step->op->regions);
  bool stands_alone = irg_lanes_stand_alone(&lanes);
  irg_lanes_close(&lanes);
  int64_t length = irg_loops_volume(&self->loops, self->reduced);
  return stands_alone ? IRG_CEIL_DIV(GRAIN_ITERATIONS, length * IRG_LANES) * IRG_LANES : width;
}

bool irg_evaluate_generic(irg_step *step) {
  const irg_op *op = step->op;
  irg_layout *layouts = IRG_NEW(irg_layout, op->operand_count);
  for (int i = 0; i < op->operand_count; i++) layouts[i] = irg_step_loop_layout(step, i);
  nest plan = {
      .step = step,
      .loops = irg_step_loops(step),
      .parallel =
          irg_affine_loops(irg_op_map(irg_frame_function(step->frame), op, op->operand_count - 1)),
      .input_count = op->operand_count - op->result_count,
      .layouts = layouts,
  };
  plan.reduced = ((1U << plan.loops.rank) - 1) & ~plan.parallel;
  bool ok = true;
  for (int r = 0; ok && r < op->result_count; r++)
    ok = irg_step_give(step, r, irg_step_take_writable(step, plan.input_count + r));
  shared_nest shared = {plan, false};
  int64_t width = irg_loops_volume(&plan.loops, plan.parallel);
  if (ok && irg_shape_count(&plan.loops) > 0)
    irg_share_out(width, grain_of(&plan, width), run_range, &shared);
  free(layouts);
  return ok && !shared.has_failed;
}
