// Tensors as strided views of buffers. Transposing, slicing and broadcasting one launches nothing.
#ifndef IRGATE_BACKENDS_HIP_PLAN_VIEW_H
#define IRGATE_BACKENDS_HIP_PLAN_VIEW_H

#include "backends/hip/kernels/arguments.h"
#include "tensor/element.h"
#include "tensor/shape.h"

#define HIP_MOST_ELEMENTS INT32_MAX  // Kernels count in 32 bits.

typedef struct {
  struct hip_buffer *buffer;
  irg_element element;
  irg_shape shape;
  int64_t offset, strides[IRG_MAX_RANK];  // In elements.
} hip_view;

hip_view hip_view_dense(struct hip_buffer *buffer, irg_element element, const irg_shape *shape);
bool hip_view_is_dense(const hip_view *view);

// Dimension d of the result is dimension `order[d]` of `view`.
hip_view hip_view_transpose(const hip_view *view, const int64_t *order);

// Dimension d of `view` becomes dimension `places[d]` of `shape`; or d, if `places` is NULL.
hip_view hip_view_broadcast(const hip_view *view, const irg_shape *shape, const int64_t *places);

// Undoes a broadcast: each dimension that only repeats elements gets the size 1.
hip_view hip_view_distinct(const hip_view *view);

// Keeps `count` indices of one dimension, `step` apart from `first` on.
void hip_view_narrow(hip_view *view, int dimension, int64_t first, int64_t count, int64_t step);

// False if the elements would have to move.
bool hip_view_reshape(const hip_view *view, const irg_shape *shape, hip_view *out_view);

// `outer` is a view of a dense tensor whose elements are, one for one, those of `inner`. This gives
// the view of `inner`'s buffer that it amounts to. False if there is none with plain strides.
bool hip_view_through(const hip_view *outer, const hip_view *inner, hip_view *out_view);

// Whether it has each of a buffer's `count` elements exactly once.
bool hip_view_covers(const hip_view *view, int64_t count);

// The same elements in the same order, whatever their type.
bool hip_views_match(const hip_view *a, const hip_view *b);

static inline void hip_view_append(hip_view *view, int64_t size, int64_t stride) {
  view->strides[view->shape.rank] = stride;
  irg_shape_append(&view->shape, size);
}

// Dimensions of some views, merged where all allow it and innermost first, as kernels take them.
typedef struct {
  int rank;  // At least 1.
  int64_t sizes[IRG_MAX_RANK];
  int64_t strides[HIP_MOST_OPERANDS][IRG_MAX_RANK];
} hip_axes;

// Takes dimensions [first, last), in which the views agree.
hip_axes hip_merge_axes(const hip_view *views, int count, int first, int last);

// There are at most HIP_MAX_RANK.
hip_space hip_space_of(const hip_axes *axes);

#endif
