// scatter, with any body and without atomics, so that every run gives the same bits.
//
// The updates are taken as a matrix. Its columns are the dimensions of the window that no index
// moves, so two rows land on the same elements or on none in common. The rows are sorted by where
// they land, and the first of each run folds them all, in their own order.
#include "backends/hip/ops/ops.h"

typedef struct {
  int64_t order[IRG_MAX_RANK];     // The updates' dimensions: those of rows, then those of columns.
  hip_view rows, columns;          // Their shapes, and their strides in the result.
  int batch_rank;                  // The first dimensions of rows, which choose an index vector.
  int64_t row_dims[IRG_MAX_RANK];  // By dimension of the result: that of rows which runs along it,
                                   // or -1.
} layout;

static layout lay_out(const irg_indexing *form, const hip_view *result, const irg_shape *updates) {
  layout self = {0};
  for (int d = 0; d < updates->rank; d++) {
    if (irg_list_has(form->window_dims, d)) continue;
    self.order[self.batch_rank++] = d;
    hip_view_append(&self.rows, updates->dims[d], 0);
  }
  int64_t column_dims[IRG_MAX_RANK];
  for (int d = 0, count = 0; d < result->shape.rank; d++) {
    int pair = irg_list_find(form->operand_batching, d);
    self.row_dims[d] = -1;
    if (pair >= 0) {
      int64_t own = form->indices_batching.items[pair];
      self.rows.strides[own - (own > form->index_vector_dim)] = result->strides[d];
    } else if (!irg_list_has(form->collapsed_dims, d)) {
      int64_t window = form->window_dims.items[count++];
      bool is_moved = irg_list_has(form->index_map, d);
      if (is_moved) self.order[self.row_dims[d] = self.rows.shape.rank] = window;
      if (!is_moved) column_dims[self.columns.shape.rank] = window;
      hip_view_append(is_moved ? &self.rows : &self.columns, updates->dims[window],
                      is_moved ? 0 : result->strides[d]);
    }
  }
  for (int d = 0; d < self.columns.shape.rank; d++)
    self.order[self.rows.shape.rank + d] = column_dims[d];
  return self;
}

static hip_view flatten(hip_plan *plan, hip_view view) {
  return hip_dense(plan, hip_reshape(plan, view, &(irg_shape){1, {irg_shape_count(&view.shape)}}));
}

// The offset in the result of each row's first element, or -1 if it is out of bounds.
static hip_view find_targets(const hip_op *op, const irg_indexing *form, const layout *self,
                             const hip_view *result) {
  hip_plan *plan = op->plan;
  const irg_shape *shape = &self->rows.shape;
  hip_view targets = hip_offsets(plan, &self->rows), is_inside = hip_number(plan, IRG_BOOL, 1);
  for (int i = 0; i < form->index_map.count; i++) {
    int64_t d = form->index_map.items[i];
    hip_view index = hip_index_component(plan, op->operands[op->source->result_count],
                                         form->index_vector_dim, i);
    index = hip_view_broadcast(&index, shape, NULL);
    if (self->row_dims[d] >= 0)
      index =
          hip_binary(plan, HIP_ADD, index, hip_iota(plan, IRG_I64, shape, (int)self->row_dims[d]));
    hip_view fits = hip_compare(plan, hip_as(index, IRG_U64), HIP_LESS,
                                hip_number(plan, IRG_U64, result->shape.dims[d]));
    is_inside = hip_binary(plan, HIP_AND, is_inside, fits);
    targets = hip_binary(
        plan, HIP_ADD, targets,
        hip_with(plan, HIP_MULTIPLY, hip_convert(plan, index, IRG_I32), result->strides[d]));
  }
  return flatten(plan, hip_select(plan, is_inside, targets, hip_number(plan, IRG_I32, -1)));
}

typedef struct {
  hip_plan *plan;
  hip_view targets;
} landing;

static hip_view lands_before(const void *context, hip_view left, hip_view right) {
  const landing *self = context;
  return hip_compare(self->plan, hip_take(self->plan, self->targets, left), HIP_LESS,
                     hip_take(self->plan, self->targets, right));
}

// The rows in the order of their targets. Each of these has an element for each.
typedef struct {
  hip_view rows, targets;
  hip_view first_targets;  // -1 but for the first row of a run.
} runs;

static runs find_runs(hip_plan *plan, hip_view targets, bool are_unique) {
  int64_t count = targets.shape.dims[0];
  hip_view places = hip_iota(plan, IRG_I32, &targets.shape, 0),
           none = hip_number(plan, IRG_I32, -1);
  if (are_unique) return (runs){places, targets, targets};
  runs found = {.rows = flatten(plan, hip_sort_offsets(plan, 1, count, lands_before,
                                                       &(landing){plan, targets}))};
  found.targets = hip_dense(plan, hip_take(plan, targets, found.rows));
  hip_view before =
      hip_pad(plan, found.targets, none, &targets.shape, &(int64_t){1}, &(int64_t){1});
  found.first_targets =
      hip_select(plan, hip_compare(plan, before, HIP_EQUAL, found.targets), none, found.targets);
  return found;
}

// Gives the new values, as [row, column]. `offsets` are where they go, or negative.
static void fold_runs(const hip_op *op, const layout *self, const runs *found, hip_view offsets,
                      hip_view *out_values) {
  hip_plan *plan = op->plan;
  int count = op->source->result_count;
  const irg_shape *shape = &offsets.shape;
  hip_loop loop = {0};
  for (int i = 0; i < count; i++) {
    hip_view old =
        hip_take(plan, hip_dense(plan, op->operands[i]), hip_with(plan, HIP_MAXIMUM, offsets, 0));
    hip_carry(plan, &loop, shape, hip_convert(plan, old, op->result_types[i].element));
  }
  int counter = hip_carry(plan, &loop, shape, hip_iota(plan, IRG_I32, shape, 0));
  hip_view place = hip_with(plan, HIP_MINIMUM, loop.carried[counter], shape->dims[0] - 1);
  hip_view first = hip_view_broadcast(&found->first_targets, shape, NULL);
  hip_view is_active = hip_binary(
      plan, HIP_AND, hip_compare(plan, hip_take(plan, found->targets, place), HIP_EQUAL, first),
      hip_compare(plan, place, HIP_EQUAL, loop.carried[counter]));
  is_active = hip_binary(plan, HIP_AND, is_active,
                         hip_compare(plan, first, HIP_GREATER, hip_number(plan, IRG_I32, -1)));
  hip_view update =
      hip_with(plan, HIP_MULTIPLY, hip_take(plan, found->rows, place), shape->dims[1]);
  update = hip_binary(plan, HIP_ADD, update, hip_iota(plan, IRG_I32, shape, 1));
  hip_view arguments[2 * HIP_MOST_CARRIED];
  for (int i = 0; i < count; i++) {
    arguments[i] = loop.carried[i];
    arguments[count + i] = hip_take(
        plan, hip_dense(plan, hip_view_transpose(&op->operands[count + 1 + i], self->order)),
        update);
  }
  hip_fold_step(op->scope, op->source->regions, arguments, is_active, &loop, 0);
  loop.next[counter] = hip_with(plan, HIP_ADD, loop.carried[counter], 1);
  loop.again = is_active;
  hip_run_loop(plan, &loop, out_values);
}

void hip_lower_scatter(const hip_op *op) {
  hip_plan *plan = op->plan;
  int count = op->source->result_count;
  const irg_shape *updates = &op->operands[count + 1].shape;
  for (int i = 0; i < count; i++)
    op->results[i] = hip_convert(plan, op->operands[i], op->result_types[i].element);
  if (count >= HIP_MOST_CARRIED) hip_refuse(plan, "on so many tensors at once");
  if (plan->failed || irg_shape_count(updates) == 0 || irg_shape_count(&op->operands->shape) == 0)
    return;

  irg_indexing form = irg_op_indexing(op->source);
  hip_view result = hip_view_dense(NULL, IRG_I32, &op->operands->shape);
  layout self = lay_out(&form, &result, updates);
  bool are_unique = irg_op_integer(op->source, IRG_ATTR_UNIQUE_INDICES) ||
                    irg_shape_product(&self.rows.shape, 0, self.batch_rank) == 1;
  runs found = find_runs(plan, find_targets(op, &form, &self, &result), are_unique);
  irg_shape shape = {2, {irg_shape_count(&self.rows.shape), irg_shape_count(&self.columns.shape)}};
  hip_view first = hip_in_memory(plan, found.first_targets),
           within = flatten(plan, hip_offsets(plan, &self.columns));
  first = hip_view_broadcast(&first, &shape, NULL);
  within = hip_view_broadcast(&within, &shape, &(int64_t){1});
  hip_view offsets =
      hip_select(plan, hip_compare(plan, first, HIP_LESS, hip_number(plan, IRG_I32, 0)), first,
                 hip_binary(plan, HIP_ADD, first, within));
  hip_view values[HIP_MOST_CARRIED];
  fold_runs(op, &self, &found, offsets, values);
  for (int i = 0; i < count && !plan->failed; i++) {
    op->results[i] = hip_overwritable(op, op->results[i], values[i].buffer->is_constant);
    hip_put(plan, values[i], offsets, op->results[i]);
  }
}
