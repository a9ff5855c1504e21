#include "backends/hip/plan/view.h"

#include <stdlib.h>

hip_view hip_view_dense(struct hip_buffer *buffer, irg_element element, const irg_shape *shape) {
  hip_view view = {.buffer = buffer, .element = element, .shape = *shape};
  irg_shape_strides(shape, view.strides);
  return view;
}

bool hip_view_is_dense(const hip_view *view) {
  hip_axes axes = hip_merge_axes(view, 1, 0, view->shape.rank);
  return irg_shape_count(&view->shape) <= 1 || (axes.rank == 1 && axes.strides[0][0] == 1);
}

hip_view hip_view_transpose(const hip_view *view, const int64_t *order) {
  hip_view result = *view;
  for (int d = 0; d < view->shape.rank; d++) {
    result.shape.dims[d] = view->shape.dims[order[d]];
    result.strides[d] = view->strides[order[d]];
  }
  return result;
}

hip_view hip_view_broadcast(const hip_view *view, const irg_shape *shape, const int64_t *places) {
  hip_view result = {view->buffer, view->element, *shape, .offset = view->offset};
  for (int d = 0; d < view->shape.rank; d++) {
    if (view->shape.dims[d] != 1) result.strides[places ? places[d] : d] = view->strides[d];
  }
  return result;
}

hip_view hip_view_distinct(const hip_view *view) {
  hip_view result = *view;
  for (int d = 0; d < view->shape.rank && irg_shape_count(&view->shape) > 0; d++) {
    if (view->strides[d] == 0) result.shape.dims[d] = 1;
  }
  return result;
}

void hip_view_narrow(hip_view *view, int dimension, int64_t first, int64_t count, int64_t step) {
  if (count > 0) view->offset += first * view->strides[dimension];
  if (count > 1) view->strides[dimension] *= step;
  view->shape.dims[dimension] = count;
}

bool hip_view_reshape(const hip_view *view, const irg_shape *shape, hip_view *out_view) {
  *out_view = hip_view_dense(view->buffer, view->element, shape);
  out_view->offset = view->offset;
  if (irg_shape_count(shape) == 0) return true;
  // Each new dimension must be a factor of what is left of one merged axis.
  hip_axes axes = hip_merge_axes(view, 1, 0, view->shape.rank);
  for (int d = shape->rank - 1, axis = 0; d >= 0; d--) {
    if (axes.sizes[axis] == 1 && axis + 1 < axes.rank) axis++;
    if (axes.sizes[axis] % shape->dims[d]) return false;
    out_view->strides[d] = axes.strides[0][axis];
    axes.sizes[axis] /= shape->dims[d];
    axes.strides[0][axis] *= shape->dims[d];
  }
  return true;
}

// Each dimension of `outer` must stay within one merged axis of `inner`, without a carry.
bool hip_view_through(const hip_view *outer, const hip_view *inner, hip_view *out_view) {
  hip_axes axes = hip_merge_axes(inner, 1, 0, inner->shape.rank);
  *out_view = (hip_view){inner->buffer, inner->element, outer->shape, .offset = inner->offset};
  int64_t unit = 1;
  for (int axis = 0; axis < axes.rank && axes.sizes[axis] > 0; unit *= axes.sizes[axis++]) {
    int64_t first = outer->offset / unit % axes.sizes[axis], lowest = first, highest = first;
    out_view->offset += first * axes.strides[0][axis];
    for (int d = 0; d < outer->shape.rank; d++) {
      if (outer->shape.dims[d] == 1) continue;
      int64_t step = outer->strides[d] / unit % axes.sizes[axis];
      out_view->strides[d] += step * axes.strides[0][axis];
      *(step < 0 ? &lowest : &highest) += step * (outer->shape.dims[d] - 1);
    }
    IRG_TRY(lowest >= 0 && highest < axes.sizes[axis]);
  }
  return true;
}

bool hip_view_covers(const hip_view *view, int64_t count) {
  int64_t covered = 1;
  for (int d = 0; d < view->shape.rank; d++) {
    if (view->shape.dims[d] <= 1 || llabs(view->strides[d]) != covered) continue;
    covered *= view->shape.dims[d];
    d = -1;
  }
  return covered == count && irg_shape_count(&view->shape) == count;
}

bool hip_views_match(const hip_view *a, const hip_view *b) {
  IRG_TRY(a->buffer == b->buffer && a->offset == b->offset &&
          irg_shape_equal(&a->shape, &b->shape));
  for (int d = 0; d < a->shape.rank; d++)
    IRG_TRY(a->shape.dims[d] == 1 || a->strides[d] == b->strides[d]);
  return true;
}

hip_axes hip_merge_axes(const hip_view *views, int count, int first, int last) {
  hip_axes axes = {.rank = 1, .sizes = {irg_shape_product(&views->shape, first, last) > 0}};
  for (int d = last - 1; d >= first && axes.sizes[0] > 0; d--) {
    if (views->shape.dims[d] == 1) continue;
    int axis = axes.rank - 1;
    bool continues = axes.sizes[axis] > 1;
    for (int i = 0; i < count; i++) {
      continues &= views[i].strides[d] == axes.strides[i][axis] * axes.sizes[axis];
    }
    if (continues) {
      axes.sizes[axis] *= views->shape.dims[d];
      continue;
    }
    if (axes.sizes[axis] > 1) axis = axes.rank++;
    axes.sizes[axis] = views->shape.dims[d];
    for (int i = 0; i < count; i++) axes.strides[i][axis] = views[i].strides[d];
  }
  return axes;
}

// Granlund and Montgomery's division by multiplication.
static hip_axis axis_of(uint32_t size) {
  hip_axis axis = {.size = size};
  while (UINT64_C(1) << axis.shift < size) axis.shift++;
  if (size > 0)
    axis.multiplier = (uint32_t)((((UINT64_C(1) << axis.shift) - size) << 32) / size + 1);
  return axis;
}

hip_space hip_space_of(const hip_axes *axes) {
  hip_space space = {.rank = (uint32_t)axes->rank, .count = 1};
  for (int d = 0; d < axes->rank; d++) {
    space.axes[d] = axis_of((uint32_t)axes->sizes[d]);
    space.count *= space.axes[d].size;
  }
  return space;
}
