// reduce and reduce_window. Both lay their terms out as rows, with a lane for each result.
#include "ir/geometry.h"
#include "reference/evaluators.h"
#include "reference/layout.h"
#include "reference/region/lines.h"

// How many terms of windows are laid out at a time, unless a single window has more.
enum { BATCH_TERMS = 1 << 20 };

static bool transpose_all(irg_tensor **tensors, int count, const int64_t *permutation,
                          irg_error *error) {
  for (int k = 0; k < count; k++) {
    IRG_TRY(irg_replace(&tensors[k], irg_transposed(tensors[k], permutation, error)));
  }
  return true;
}

// Whether the initial value leaves a fresh accumulator as it is, so that it may be applied again.
static bool check_init_is_inert(irg_fold *fold, bool *out_inert) {
  int width = fold->width;
  irg_tensor **arguments = IRG_NEW(irg_tensor *, 2 * (size_t)width);
  irg_tensor **yields = IRG_NEW(irg_tensor *, width);
  for (int k = 0; k < width; k++)
    arguments[k] = arguments[width + k] = fold->step->operands[width + k];
  bool ok = irg_step_apply(fold->step, fold->lanes.region, arguments, &(irg_shape){0}, yields);
  *out_inert = ok;
  for (int k = 0; *out_inert && k < width; k++) {
    *out_inert = yields[k]->element == arguments[k]->element &&
                 memcmp(yields[k]->data, arguments[k]->data, irg_tensor_bytes(yields[k])) == 0;
  }
  free(arguments);
  irg_tensors_free(yields, width);
  return ok;
}

// The specification lets the initial value come in any number of times.
static bool vary_init(irg_fold *fold) {
  irg_corners *corners = fold->step->options->corners;
  bool inert = true;
  IRG_TRY(!corners || check_init_is_inert(fold, &inert));
  if (inert || !irg_corner_met(corners, IRG_CORNER_INIT)) return true;
  irg_tensor **rows = IRG_NEW(irg_tensor *, fold->width);
  bool ok = true;
  for (int k = 0; ok && k < fold->width; k++) {
    ok = (rows[k] = irg_tensor_clone(fold->accumulators[k], fold->step->error)) != NULL;
  }
  for (uint64_t again = 0; ok && again < corners->seed; again++) {
    ok = irg_fold_rows(fold, rows, 1, rows[0]->count, 0);
  }
  irg_tensors_free(rows, fold->width);
  return ok;
}

// The terms of each result lie next to each other. Turning a few results at a time into lanes keeps
// them in the cache.
static bool reduce_trailing(irg_fold *fold, int64_t row_count, int64_t length) {
  enum { CACHED_TERMS = 1 << 16, FEWEST_LANES = 32 };
  int64_t batch = IRG_MAX(CACHED_TERMS / row_count / FEWEST_LANES, 1) * FEWEST_LANES;
  irg_tensor **rows = IRG_NEW(irg_tensor *, fold->width);
  bool ok = true;
  for (int64_t first = 0; ok && first < length; first += batch) {
    irg_shape shape = {2, {row_count, IRG_MIN(length - first, batch)}};
    irg_layout from = {.offset = first * row_count, .strides = {1, row_count}};
    for (int k = 0; ok && k < fold->width; k++)
      ok = irg_replace(&rows[k], irg_strided(fold->inputs[k], &shape, &from, fold->step->error));
    ok = ok && irg_fold_rows(fold, rows, row_count, shape.dims[1], first);
  }
  irg_tensors_free(rows, fold->width);
  return ok;
}

static bool reduce(irg_fold *fold) {
  const irg_tensor *input = fold->inputs[0];
  if (input->count == 0) return true;
  irg_list reduced = irg_op_list(fold->step->op, IRG_ATTR_DIMENSIONS);
  int64_t permutation[IRG_MAX_RANK] = {0};
  for (int d = 0, major = 0, minor = reduced.count; d < input->shape.rank; d++) {
    permutation[irg_list_has(reduced, d) ? major++ : minor++] = d;
  }
  int64_t length = fold->accumulators[0]->count;
  int64_t row_count = input->count / length;
  bool is_trailing = reduced.count && permutation[0] == input->shape.rank - reduced.count;
  if (is_trailing && irg_suits_lines(fold, row_count)) return irg_fold_lines(fold, row_count);
  if (is_trailing && length > IRG_LANES) return reduce_trailing(fold, row_count, length);
  return transpose_all(fold->inputs, fold->width, permutation, fold->step->error) &&
         irg_fold_rows(fold, fold->inputs, row_count, length, 0);
}

bool irg_evaluate_reduce(irg_step *step) {
  irg_fold fold;
  bool ok = irg_fold_open(step, &fold) && vary_init(&fold) && reduce(&fold);
  return irg_fold_close(&fold, ok);
}

// The dimension along which each window is everything up to its own position, or everything from
// there on, as in a cumulative sum. -1 if the windows are any others.
static int cumulative_dimension(const irg_window_axis *axes, const irg_shape *shape) {
  int found = -1;
  for (int d = 0; d < shape->rank; d++) {
    const irg_window_axis *axis = &axes[d];
    if (axis->stride != 1 || axis->base_dilation != 1 || axis->window_dilation != 1) return -1;
    if (axis->size == 1 && !axis->padding_low && !axis->padding_high) continue;
    if (found >= 0 || axis->size != shape->dims[d] || (axis->padding_low && axis->padding_high) ||
        axis->padding_low + axis->padding_high != axis->size - 1) {
      return -1;
    }
    found = d;
  }
  return found;
}

// Each result extends its neighbour, so the time is linear and not quadratic.
static bool accumulate(irg_fold *fold, int dimension, bool backwards) {
  irg_error *error = fold->step->error;
  int64_t to_front[IRG_MAX_RANK] = {dimension};
  int64_t back[IRG_MAX_RANK] = {0};
  for (int d = 0, next = 1; d < fold->inputs[0]->shape.rank; d++) {
    if (d == dimension) continue;
    back[d] = next;
    to_front[next++] = d;
  }
  IRG_TRY(transpose_all(fold->inputs, fold->width, to_front, error));
  const irg_tensor *rows = fold->inputs[0];
  for (int k = 0; k < fold->width; k++) fold->accumulators[k]->shape = rows->shape;
  int64_t row_count = rows->shape.dims[0];
  return irg_fold_running(fold, fold->inputs, row_count, rows->count / row_count, backwards) &&
         transpose_all(fold->accumulators, fold->width, back, error);
}

static bool pad_inputs(irg_fold *fold, const irg_window_axis *axes) {
  int64_t low[IRG_MAX_RANK] = {0};
  int64_t high[IRG_MAX_RANK] = {0};
  int64_t interior[IRG_MAX_RANK] = {0};
  bool pads = false;
  for (int d = 0; d < fold->inputs[0]->shape.rank; d++) {
    low[d] = axes[d].padding_low;
    high[d] = axes[d].padding_high;
    interior[d] = axes[d].base_dilation - 1;
    pads |= low[d] || high[d] || interior[d];
  }
  for (int k = 0; pads && k < fold->width; k++) {
    IRG_TRY(irg_replace(&fold->inputs[k], irg_padded(fold->inputs[k], fold->initials[k], low, high,
                                                     interior, fold->step->error)));
  }
  return true;
}

// Lists the positions of `count` indices of a shape, from `index` on, and advances it.
static void list_positions(const irg_shape *shape, const irg_layout *layout, int64_t *index,
                           int64_t count, int64_t *out_positions) {
  for (int64_t i = 0; i < count; i++, irg_shape_next_index(shape, index)) {
    out_positions[i] = 0;
    for (int d = 0; d < shape->rank; d++) out_positions[i] += index[d] * layout->strides[d];
  }
}

// Row r gets element r of each of the `count` windows that start at `starts`.
static void lay_out(const irg_tensor *input, const int64_t *starts, int count,
                    const irg_shape *window, const irg_layout *within, irg_tensor *rows) {
  int64_t index[IRG_MAX_RANK] = {0};
  for (int64_t r = 0, row_count = irg_shape_count(window); r < row_count; r++) {
    int64_t offset = 0;
    list_positions(window, within, index, 1, &offset);
    irg_tensor source = {.element = input->element, .data = irg_tensor_at(input, offset)};
    irg_tensor target = {.element = input->element, .data = irg_tensor_at(rows, r * count)};
    irg_copy_listed(count, &source, starts, &target, NULL);
  }
}

static bool fold_windows(irg_fold *fold, const irg_window_axis *axes, irg_tensor **rows) {
  const irg_tensor *results = fold->accumulators[0];
  irg_shape window = {0};
  irg_layout within = irg_dense_layout(&fold->inputs[0]->shape);
  irg_layout between = within;
  for (int d = 0; d < results->shape.rank; d++) {
    irg_shape_append(&window, axes[d].size);
    if (axes[d].size > 1) within.strides[d] *= axes[d].window_dilation;
    if (results->shape.dims[d] > 1) between.strides[d] *= axes[d].stride;
  }
  int64_t row_count = irg_shape_count(&window);
  int64_t batch = IRG_CLAMP(BATCH_TERMS / row_count, 1, irg_block_size(results->count));
  for (int k = 0; k < fold->width; k++) {
    irg_shape shape = {2, {row_count, batch}};
    IRG_TRY(rows[k] = irg_tensor_new(fold->inputs[k]->element, &shape, fold->step->error));
  }
  int64_t index[IRG_MAX_RANK] = {0};
  for (int64_t first = 0; first < results->count; first += batch) {
    int count = (int)IRG_MIN(batch, results->count - first);
    int64_t starts[IRG_LANES];
    list_positions(&results->shape, &between, index, count, starts);
    for (int k = 0; k < fold->width; k++) {
      lay_out(fold->inputs[k], starts, count, &window, &within, rows[k]);
    }
    IRG_TRY(irg_fold_rows(fold, rows, row_count, count, first));
  }
  return true;
}

static bool reduce_window(irg_fold *fold) {
  const irg_shape *shape = &fold->step->operands[0]->shape;
  irg_window_axis axes[IRG_MAX_RANK] = {0};
  for (int d = 0; d < shape->rank; d++) axes[d] = irg_op_window_axis(fold->step->op, d, NULL);

  // Running from the far end changes the order of the terms, so short windows do without it.
  int dimension = cumulative_dimension(axes, shape);
  if (dimension >= 0 && axes[dimension].size > IRG_LANES) {
    bool inert = false;
    IRG_TRY(check_init_is_inert(fold, &inert));
    if (inert) return accumulate(fold, dimension, axes[dimension].padding_high != 0);
  }
  irg_tensor **rows = IRG_NEW(irg_tensor *, fold->width);
  bool ok = pad_inputs(fold, axes) && fold_windows(fold, axes, rows);
  irg_tensors_free(rows, fold->width);
  return ok;
}

bool irg_evaluate_reduce_window(irg_step *step) {
  irg_fold fold;
  bool ok = irg_fold_open(step, &fold) && vary_init(&fold) && reduce_window(&fold);
  return irg_fold_close(&fold, ok);
}
