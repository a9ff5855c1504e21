// reduce and reduce_window. A body of one common op has a kernel; any other runs in a loop.
#include "backends/hip/ops/ops.h"

// A thread takes at most so many terms in a row. The specification leaves the grouping open.
enum { SEGMENT_LENGTH = 64 };

hip_view hip_term_at(hip_plan *plan, const hip_view *terms, int kept, const irg_shape *shape,
                     hip_view position) {
  hip_view outer = *terms, inner = {0};
  outer.shape.rank = kept;
  outer = hip_view_broadcast(&outer, shape, NULL);
  for (int d = kept; d < terms->shape.rank; d++)
    hip_view_append(&inner, terms->shape.dims[d], terms->strides[d]);
  hip_axes axes = hip_merge_axes(&inner, 1, 0, inner.shape.rank);
  hip_view within = axes.rank == 1
                        ? hip_with(plan, HIP_MULTIPLY, position, axes.strides[0][0])
                        : hip_take(plan, hip_dense(plan, hip_offsets(plan, &inner)), position);
  return hip_take(plan, *terms, hip_binary(plan, HIP_ADD, hip_offsets(plan, &outer), within));
}

void hip_fold_step(const hip_scope *scope, const irg_region *body, const hip_view *arguments,
                   hip_view is_active, hip_loop *loop, int first) {
  hip_apply_region(scope, body, arguments, &loop->next[first]);
  for (int i = first; i < first + body->yield_count; i++)
    loop->next[i] = hip_select(scope->plan, is_active, loop->next[i], loop->carried[i]);
}

// Folds the terms in [first, end) into `totals`, for each element of `shape`.
static void fold_range(const hip_op *op, const hip_view *terms, int kept, const irg_shape *shape,
                       hip_view first, hip_view end, hip_view *totals) {
  hip_plan *plan = op->plan;
  int count = op->source->result_count;
  hip_loop loop = {0};
  for (int i = 0; i < count; i++)
    hip_carry(plan, &loop, shape, hip_convert(plan, totals[i], op->result_types[i].element));
  int counter = hip_carry(plan, &loop, shape, first);
  hip_view position = loop.carried[counter], arguments[2 * HIP_MOST_CARRIED],
           results[HIP_MOST_CARRIED];
  hip_view within = hip_binary(plan, HIP_MINIMUM, position, hip_with(plan, HIP_SUBTRACT, end, 1));
  for (int i = 0; i < count; i++) {
    arguments[i] = loop.carried[i];
    arguments[count + i] = hip_term_at(plan, &terms[i], kept, shape, within);
  }
  hip_fold_step(op->scope, op->source->regions, arguments,
                hip_compare(plan, position, HIP_LESS, end), &loop, 0);
  loop.next[counter] = hip_with(plan, HIP_ADD, position, 1);
  loop.again = hip_compare(plan, loop.next[counter], HIP_LESS, end);
  hip_run_loop(plan, &loop, results);
  for (int i = 0; i < count; i++) totals[i] = results[i];
}

static void fold_by_body(const hip_op *op, const hip_view *terms, int kept) {
  hip_plan *plan = op->plan;
  int count = op->source->result_count;
  int64_t length = irg_shape_product(&terms->shape, kept, terms->shape.rank);
  irg_shape shape = terms->shape;
  shape.rank = kept;
  hip_view end = hip_number(plan, IRG_I32, length);
  if (length <= 2 * SEGMENT_LENGTH) {
    for (int i = 0; i < count; i++) {
      op->results[i] = hip_convert(plan, op->operands[count + i], op->result_types[i].element);
      op->results[i] = hip_view_broadcast(&op->results[i], &shape, NULL);
    }
    if (length > 0)
      fold_range(op, terms, kept, &shape, hip_number(plan, IRG_I32, 0), end, op->results);
    return;
  }
  irg_shape_append(&shape, IRG_CEIL_DIV(length, SEGMENT_LENGTH));
  hip_view first =
      hip_with(plan, HIP_MULTIPLY, hip_iota(plan, IRG_I32, &shape, kept), SEGMENT_LENGTH);
  hip_view totals[HIP_MOST_CARRIED] = {0};
  for (int i = 0; i < count; i++) totals[i] = hip_term_at(plan, &terms[i], kept, &shape, first);
  end = hip_binary(plan, HIP_MINIMUM, hip_with(plan, HIP_ADD, first, SEGMENT_LENGTH), end);
  fold_range(op, terms, kept, &shape, hip_with(plan, HIP_ADD, first, 1), end, totals);
  if (!plan->failed) fold_by_body(op, totals, kept);
}

// The region must be one op that commutes, on its two parameters.
static bool find_lone_combiner(const hip_op *op, hip_operation *out_operation) {
  const irg_region *region = op->source->regions;
  const irg_op *only = region->ops;
  IRG_TRY(region->parameter_count == 2 && region->op_count == 1 && only->operand_count == 2 &&
          hip_find_combiner(only->opcode, out_operation) &&
          region->yields[0] == only->first_result &&
          !irg_element_is(op->result_types->element, IRG_KIND_COMPLEX));
  int side = only->operands[0] == region->parameters[1];
  return only->operands[side] == region->parameters[0] &&
         only->operands[1 - side] == region->parameters[1];
}

// Folds the dimensions from `kept` on, of one view for each result.
static void fold(const hip_op *op, const hip_view *terms, int kept) {
  hip_operation operation;
  if (op->plan->failed) return;
  if (find_lone_combiner(op, &operation)) {
    *op->results = hip_reduce(op->plan, operation, *terms, kept, &op->operands[1]);
  } else {
    fold_by_body(op, terms, kept);
  }
}

static int count_inputs(const hip_op *op) {
  if (op->source->result_count >= HIP_MOST_CARRIED)
    hip_refuse(op->plan, "on so many tensors at once");
  return op->plan->failed ? 0 : op->source->result_count;
}

static hip_view promoted(const hip_op *op, int operand) {
  return hip_convert(op->plan, op->operands[operand],
                     op->result_types[operand % op->source->result_count].element);
}

void hip_lower_reduce(const hip_op *op) {
  irg_list dimensions = irg_op_list(op->source, IRG_ATTR_DIMENSIONS);
  int64_t ascending[IRG_MAX_RANK];
  int rank = op->operands->shape.rank, found = 0;
  for (int d = 0; d < rank; d++) {
    if (irg_list_has(dimensions, d)) ascending[found++] = d;
  }
  hip_view terms[HIP_MOST_CARRIED] = {0};
  for (int i = 0; i < count_inputs(op); i++) {
    terms[i] = promoted(op, i);
    terms[i] = hip_arrange(&terms[i], (irg_list){0}, (irg_list){found, ascending});
  }
  fold(op, terms, rank - found);
}

// The one dimension along which each window reaches from its element to an end, or -1.
static int find_running_dimension(const irg_shape *shape, const irg_window_axis *axes) {
  int found = -1;
  for (int d = 0; d < shape->rank; d++) {
    irg_window_axis axis = axes[d];
    if (axis.stride != 1 || axis.base_dilation != 1 || axis.window_dilation != 1 ||
        axis.padding_low + axis.padding_high != axis.size - 1 ||
        (axis.padding_low && axis.padding_high))
      return -1;
    if (axis.size == 1) continue;
    if (found >= 0 || axis.size != shape->dims[d]) return -1;
    found = d;
  }
  return found;
}

// Whether it makes no difference how often the initial value is folded in.
static bool is_idle(hip_operation operation, const hip_view *initial) {
  const hip_recipe *recipe = initial->buffer->recipe;
  if (operation == HIP_ADD) return recipe && recipe->operation == HIP_NUMBER && recipe->detail == 0;
  return operation != HIP_MULTIPLY && operation != HIP_XOR;
}

// A long running total doubles its reach with each step, in place of folding every window afresh.
static bool run_by_doubling(const hip_op *op, const irg_window_axis *axes) {
  enum { SHORTEST = 256 };
  hip_plan *plan = op->plan;
  const irg_shape *shape = &op->operands->shape;
  int dimension = find_running_dimension(shape, axes);
  hip_operation operation;
  IRG_TRY(dimension >= 0 && shape->dims[dimension] >= SHORTEST &&
          find_lone_combiner(op, &operation) && is_idle(operation, &op->operands[1]));
  irg_element element = op->result_types->element;
  irg_element wide = irg_element_is(element, IRG_KIND_FLOAT) ? IRG_F64 : element;
  hip_view initial = hip_convert(plan, promoted(op, 1), wide);
  hip_view totals = hip_binary(plan, operation, hip_convert(plan, promoted(op, 0), wide), initial);
  int64_t low[IRG_MAX_RANK] = {0}, steps[IRG_MAX_RANK];
  for (int d = 0; d < IRG_MAX_RANK; d++) steps[d] = 1;
  for (int64_t reach = 1; reach < shape->dims[dimension]; reach *= 2) {
    low[dimension] = axes[dimension].padding_low ? reach : -reach;
    totals = hip_in_memory(plan, totals);
    totals = hip_binary(plan, operation, totals, hip_pad(plan, totals, initial, shape, low, steps));
  }
  *op->results = hip_convert(plan, totals, element);
  return true;
}

void hip_lower_reduce_window(const hip_op *op) {
  int rank = op->operands->shape.rank;
  irg_window_axis axes[IRG_MAX_RANK] = {0};
  for (int d = 0; d < rank; d++) axes[d] = irg_op_window_axis(op->source, d, NULL);
  if (run_by_doubling(op, axes)) return;
  hip_view terms[HIP_MOST_CARRIED] = {0};
  for (int i = 0; i < count_inputs(op); i++)
    terms[i] =
        hip_windows(op->plan, promoted(op, i), promoted(op, op->source->result_count + i), axes);
  fold(op, terms, rank);
}
