#include "reference/indexing.h"

#include <string.h>

#include "base/statistics.h"
#include "reference/evaluators.h"
#include "tensor/access.h"

irg_windows irg_windows_of(const irg_op *op, int operand_rank, const irg_tensor *indices,
                           const irg_shape *slices) {
  irg_indexing numbers = irg_op_indexing(op);
  irg_layout in_slices = irg_dense_layout(slices);
  irg_layout in_indices = irg_dense_layout(&indices->shape);
  irg_windows windows = {.count = 1, .index_map = numbers.index_map, .indices = indices};

  for (int d = 0, next = 0; d < operand_rank; d++) {
    if (irg_list_has(numbers.collapsed_dims, d) || irg_list_has(numbers.operand_batching, d)) {
      irg_shape_append(&windows.window, 1);
      continue;
    }
    int64_t slices_dimension = numbers.window_dims.items[next++];
    irg_shape_append(&windows.window, slices->dims[slices_dimension]);
    windows.window_strides[d] = in_slices.strides[slices_dimension];
  }

  for (int d = 0, slices_dimension = 0; d < indices->shape.rank; d++) {
    if (d == numbers.index_vector_dim) {
      windows.vector_stride = in_indices.strides[d];
      continue;
    }
    while (irg_list_has(numbers.window_dims, slices_dimension)) slices_dimension++;
    int pair = irg_list_find(numbers.indices_batching, d);
    int b = windows.batch_rank++;
    windows.batch[b].size = indices->shape.dims[d];
    windows.batch[b].indices_stride = in_indices.strides[d];
    windows.batch[b].slices_stride = in_slices.strides[slices_dimension++];
    windows.batch[b].operand_dimension = pair < 0 ? -1 : (int)numbers.operand_batching.items[pair];
    windows.count *= indices->shape.dims[d];
  }
  return windows;
}

int64_t irg_windows_locate(const irg_windows *windows, int64_t which,
                           int64_t out_start[IRG_MAX_RANK]) {
  memset(out_start, 0, IRG_MAX_RANK * sizeof *out_start);
  int64_t in_indices = 0;
  int64_t in_slices = 0;
  for (int b = windows->batch_rank - 1; b >= 0; b--) {
    int64_t coordinate = which % windows->batch[b].size;
    which /= windows->batch[b].size;
    in_indices += coordinate * windows->batch[b].indices_stride;
    in_slices += coordinate * windows->batch[b].slices_stride;
    int paired = windows->batch[b].operand_dimension;
    if (paired >= 0) out_start[paired] = coordinate;
  }
  for (int i = 0; i < windows->index_map.count; i++) {
    out_start[windows->index_map.items[i]] =
        irg_tensor_index(windows->indices, in_indices + i * windows->vector_stride);
  }
  return in_slices;
}

// Two windows at one start are taken for the only way to overlap.
static bool has_repeats(int64_t *starts, int64_t count) {
  qsort(starts, count, sizeof *starts, irg_ascending_integers);
  for (int64_t i = 1; i < count; i++) {
    if (starts[i] == starts[i - 1]) return true;
  }
  return false;
}

void irg_windows_note_corners(const irg_windows *windows, const irg_op *op,
                              const irg_shape *operand, irg_corners *corners) {
  if (!corners) return;
  bool is_sorted = irg_op_integer(op, IRG_ATTR_INDICES_ARE_SORTED);
  bool is_unique = irg_op_integer(op, IRG_ATTR_UNIQUE_INDICES);
  irg_layout dense = irg_dense_layout(operand);
  int64_t *offsets = IRG_NEW(int64_t, windows->count), inside = 0;
  for (int64_t which = 0; which < windows->count; which++) {
    int64_t start[IRG_MAX_RANK], offset = 0;
    irg_windows_locate(windows, which, start);
    bool fits = true;
    for (int d = 0; fits && d < operand->rank; d++) {
      fits = start[d] >= 0 && start[d] + windows->window.dims[d] <= operand->dims[d];
      if (fits) offset += start[d] * dense.strides[d];
    }
    if (fits) offsets[inside++] = offset;
    if (!fits) corners->met |= IRG_CORNER_OUT_OF_RANGE;
    bool descends = fits && inside > 1 && offset < offsets[inside - 2];
    if (is_sorted && (!fits || descends)) corners->met |= IRG_CORNER_UNDEFINED;
  }
  if (is_unique && has_repeats(offsets, inside)) corners->met |= IRG_CORNER_UNDEFINED;
  free(offsets);
}

bool irg_evaluate_gather(irg_step *step) {
  const irg_tensor *operand = step->operands[0];
  irg_tensor *result = irg_tensor_new(operand->element, &step->result_types[0]->shape, step->error);
  IRG_TRY(irg_step_give(step, 0, result));
  irg_windows windows =
      irg_windows_of(step->op, operand->shape.rank, step->operands[1], &result->shape);
  irg_windows_note_corners(&windows, step->op, &operand->shape, step->options->corners);
  bool single_elements = irg_shape_count(&windows.window) == 1;
  irg_layout from = irg_dense_layout(&operand->shape);
  irg_layout to = {0};
  memcpy(to.strides, windows.window_strides, sizeof to.strides);
  for (int64_t which = 0; which < windows.count; which++) {
    int64_t start[IRG_MAX_RANK];
    to.offset = irg_windows_locate(&windows, which, start);
    from.offset = 0;
    for (int d = 0; d < operand->shape.rank; d++) {
      int64_t last_start = operand->shape.dims[d] - windows.window.dims[d];
      from.offset += IRG_CLAMP(start[d], 0, last_start) * from.strides[d];
    }
    if (single_elements) {
      irg_copy_listed(1, operand, &from.offset, result, &to.offset);
    } else {
      irg_copy_strided(&windows.window, operand, &from, result, &to);
    }
  }
  return true;
}
