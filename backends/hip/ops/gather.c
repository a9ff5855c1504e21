// Ops that read or write where their operands say. The offsets are worked out on the device.
#include "backends/hip/ops/ops.h"

static hip_view widen_index(hip_plan *plan, hip_view index) {
  const int64_t beyond_any = INT64_C(1) << 32;
  if (irg_element_bytes(index.element) < 8) return hip_convert(plan, index, IRG_I64);
  if (index.element == IRG_I64) index = hip_with(plan, HIP_MAXIMUM, index, -beyond_any);
  return hip_as(hip_with(plan, HIP_MINIMUM, index, beyond_any), IRG_I64);
}

hip_view hip_index_component(hip_plan *plan, hip_view indices, int64_t vector_dimension,
                             int index) {
  if (vector_dimension < indices.shape.rank) {
    indices = hip_arrange(&indices, (irg_list){0}, (irg_list){1, &vector_dimension});
    indices.shape.rank--;
    indices.offset += index * indices.strides[indices.shape.rank];
  }
  return widen_index(plan, indices);
}

// Adds where a slice of this size starts along one dimension, once it is moved to fit.
static hip_view add_start(hip_plan *plan, hip_view offset, const hip_view *view, int dimension,
                          int64_t size, hip_view index) {
  int64_t last = view->shape.dims[dimension] - size;
  if (last == 0) return offset;
  index = hip_with(plan, HIP_MINIMUM, hip_with(plan, HIP_MAXIMUM, index, 0), last);
  return hip_binary(
      plan, HIP_ADD, offset,
      hip_with(plan, HIP_MULTIPLY, hip_convert(plan, index, IRG_I32), view->strides[dimension]));
}

// Of a slice of `view` with this shape, which starts at the op's last operands.
static hip_view slice_offsets(const hip_op *op, hip_view view, const irg_shape *shape) {
  hip_plan *plan = op->plan;
  const hip_view *indices = op->operands + op->source->operand_count - shape->rank;
  hip_view start = hip_number(plan, IRG_I32, 0);
  for (int d = 0; d < shape->rank; d++)
    start = add_start(plan, start, &view, d, shape->dims[d], widen_index(plan, indices[d]));
  view.shape = *shape;
  return hip_binary(plan, HIP_ADD, hip_offsets(plan, &view), hip_in_memory(plan, start));
}

void hip_lower_dynamic_slice(const hip_op *op) {
  *op->results = hip_take(op->plan, op->operands[0],
                          slice_offsets(op, op->operands[0], &op->result_types->shape));
}

hip_view hip_overwritable(const hip_op *op, hip_view operand, bool is_constant) {
  const hip_buffer *buffer = operand.buffer;
  bool is_free =
      !buffer->is_constant && !buffer->recipe && buffer->needed_until <= op->plan->position &&
      hip_view_is_dense(&operand) &&
      buffer->size == (size_t)irg_shape_count(&operand.shape) * irg_element_bytes(operand.element);
  for (int i = 1; i < op->source->operand_count; i++) is_free &= op->operands[i].buffer != buffer;
  return is_free && buffer == op->operands->buffer ? operand
                                                   : hip_clone(op->plan, operand, is_constant);
}

void hip_lower_dynamic_update_slice(const hip_op *op) {
  hip_plan *plan = op->plan;
  hip_view operand = op->operands[0], update = hip_in_memory(plan, op->operands[1]);
  hip_view offsets =
      slice_offsets(op, hip_view_dense(NULL, operand.element, &operand.shape), &update.shape);
  *op->results = hip_overwritable(
      op, operand,
      operand.buffer->is_constant && update.buffer->is_constant && offsets.buffer->is_constant);
  hip_put(plan, update, offsets, *op->results);
}

void hip_lower_gather(const hip_op *op) {
  hip_plan *plan = op->plan;
  irg_indexing form = irg_op_indexing(op->source);
  const hip_view *operand = &op->operands[0];
  const int64_t *sizes = irg_op_list(op->source, IRG_ATTR_SLICE_SIZES).items;
  hip_view within = {.shape = op->result_types->shape};
  int64_t batch_places[IRG_MAX_RANK];
  for (int d = 0, count = 0; d < within.shape.rank; d++) {
    if (!irg_list_has(form.window_dims, d)) batch_places[count++] = d;
  }
  for (int d = 0, count = 0; d < operand->shape.rank; d++) {
    int pair = irg_list_find(form.operand_batching, d);
    if (pair >= 0) {
      int64_t own = form.indices_batching.items[pair];
      within.strides[batch_places[own - (own > form.index_vector_dim)]] = operand->strides[d];
    } else if (!irg_list_has(form.collapsed_dims, d)) {
      within.strides[form.window_dims.items[count++]] = operand->strides[d];
    }
  }
  hip_view starts = hip_number(plan, IRG_I32, 0);
  for (int i = 0; i < form.index_map.count; i++) {
    int d = (int)form.index_map.items[i];
    starts = add_start(plan, starts, operand, d, IRG_MAX(sizes[d], 1),
                       hip_index_component(plan, op->operands[1], form.index_vector_dim, i));
  }
  starts = hip_view_broadcast(&starts, &within.shape, batch_places);
  *op->results =
      hip_take(plan, *operand, hip_binary(plan, HIP_ADD, hip_offsets(plan, &within), starts));
}
