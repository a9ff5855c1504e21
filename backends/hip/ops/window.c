// Windows as views, and select_and_scatter.
#include "backends/hip/ops/ops.h"

hip_view hip_windows(hip_plan *plan, hip_view view, hip_view filler, const irg_window_axis *axes) {
  int rank = view.shape.rank;
  if (2 * rank > IRG_MAX_RANK) {
    hip_refuse(plan, "on more than %d dimensions", IRG_MAX_RANK / 2);
    return view;
  }
  irg_shape counts = view.shape, spanned = view.shape;
  int64_t low[IRG_MAX_RANK] = {0}, steps[IRG_MAX_RANK] = {0};
  for (int d = 0; d < rank; d++) {
    const irg_window_axis *axis = &axes[d];
    counts.dims[d] = irg_window_count(axis, view.shape.dims[d]);
    spanned.dims[d] =
        counts.dims[d] && axis->size
            ? (counts.dims[d] - 1) * axis->stride + (axis->size - 1) * axis->window_dilation + 1
            : 0;
    low[d] = axis->padding_low;
    steps[d] = axis->base_dilation;
  }
  hip_view padded = hip_pad(plan, view, filler, &spanned, low, steps), windows = padded;
  for (int d = 0; d < rank; d++) {
    hip_view_narrow(&windows, d, 0, counts.dims[d], axes[d].stride);
    hip_view_append(&windows, axes[d].size, padded.strides[d] * axes[d].window_dilation);
  }
  return windows;
}

// For each window, the position within it of the element that is selected, or -1 if it has none.
static hip_view select_in_windows(const hip_op *op, const irg_window_axis *axes, int64_t length) {
  hip_plan *plan = op->plan;
  hip_view input = op->operands[0], yes = hip_number(plan, IRG_BOOL, 1),
           nothing = hip_number(plan, input.element, 0);
  const irg_shape *shape = &op->operands[1].shape;
  hip_view values = hip_windows(plan, input, nothing, axes);
  hip_view inside = hip_windows(plan, hip_view_broadcast(&yes, &input.shape, NULL),
                                hip_number(plan, IRG_BOOL, 0), axes);
  enum { POSITION, BEST, CHOSEN };
  hip_loop loop = {0};
  hip_carry(plan, &loop, shape, hip_number(plan, IRG_I32, 0));
  hip_carry(plan, &loop, shape, nothing);
  hip_carry(plan, &loop, shape, hip_number(plan, IRG_I32, -1));
  const hip_view *now = loop.carried;
  hip_view value = hip_term_at(plan, &values, shape->rank, shape, now[POSITION]), stays,
           results[HIP_MOST_CARRIED];
  hip_apply_region(op->scope, &op->source->regions[0], (hip_view[]){now[BEST], value}, &stays);
  stays = hip_binary(plan, HIP_AND, stays,
                     hip_compare(plan, now[CHOSEN], HIP_GREATER, hip_number(plan, IRG_I32, -1)));
  hip_view changes = hip_compare(
      plan, hip_term_at(plan, &inside, shape->rank, shape, now[POSITION]), HIP_GREATER, stays);
  loop.next[POSITION] = hip_with(plan, HIP_ADD, now[POSITION], 1);
  loop.next[BEST] = hip_select(plan, changes, value, now[BEST]);
  loop.next[CHOSEN] = hip_select(plan, changes, now[POSITION], now[CHOSEN]);
  loop.again = hip_compare(plan, loop.next[POSITION], HIP_LESS, hip_number(plan, IRG_I32, length));
  hip_run_loop(plan, &loop, results);
  return results[CHOSEN];
}

// Each element goes through the windows that hold it, so nothing is written twice. It is the last
// in the first of them, and so on.
void hip_lower_select_and_scatter(const hip_op *op) {
  hip_plan *plan = op->plan;
  const irg_shape *shape = &op->operands->shape;
  irg_window_axis axes[IRG_MAX_RANK] = {0}, holders[IRG_MAX_RANK] = {0};
  int64_t length = 1;
  for (int d = 0; d < shape->rank; d++) {
    irg_window_axis axis = axes[d] = irg_op_window_axis(op->source, d, NULL);
    int64_t last = (op->operands[1].shape.dims[d] - 1) * axis.stride - axis.padding_low;
    holders[d] = (irg_window_axis){
        axis.size, 1,    axis.size - 1 - axis.padding_low, shape->dims[d] - 1 - last, axis.stride,
        1,         false};
    length *= axis.size;
  }
  hip_view initial = hip_convert(plan, op->operands[2], op->result_types->element);
  *op->results = hip_view_broadcast(&initial, shape, NULL);
  if (irg_shape_count(&op->operands[1].shape) == 0 || irg_shape_count(shape) == 0) return;
  hip_view chosen = hip_windows(plan, select_in_windows(op, axes, length),
                                hip_number(plan, IRG_I32, -1), holders);
  hip_view sources =
      hip_windows(plan, op->operands[1], hip_number(plan, op->operands[1].element, 0), holders);
  if (plan->failed) return;
  enum { TOTAL, POSITION };
  hip_loop loop = {0};
  hip_carry(plan, &loop, shape, initial);
  hip_carry(plan, &loop, shape, hip_number(plan, IRG_I32, 0));
  hip_view position = loop.carried[POSITION], last = hip_number(plan, IRG_I32, length - 1),
           results[HIP_MOST_CARRIED];
  hip_view is_chosen = hip_compare(plan, hip_term_at(plan, &chosen, shape->rank, shape, position),
                                   HIP_EQUAL, hip_binary(plan, HIP_SUBTRACT, last, position));
  hip_view arguments[] = {loop.carried[TOTAL],
                          hip_term_at(plan, &sources, shape->rank, shape, position)};
  hip_fold_step(op->scope, &op->source->regions[1], arguments, is_chosen, &loop, TOTAL);
  loop.next[POSITION] = hip_with(plan, HIP_ADD, position, 1);
  loop.again = hip_compare(plan, position, HIP_LESS, last);
  hip_run_loop(plan, &loop, results);
  *op->results = results[TOTAL];
}
