// A thread's memref: a strided view of a buffer.
#ifndef IRGATE_KERNEL_OPS_VIEW_H
#define IRGATE_KERNEL_OPS_VIEW_H

#include "kernel/machine.h"

// As a value, it is these numbers in this order, without the rank.
typedef struct {
  int64_t buffer;
  int64_t begin, end;  // The bytes of the allocation or the subspan that it is a view of.
  int64_t address;     // Of its first element.
  int rank;
  int64_t sizes[IRG_MAX_RANK], strides[IRG_MAX_RANK];  // In elements.
} gpu_view;

static inline void gpu_load_view(const irg_tensor *value, int thread, gpu_view *out_view) {
  out_view->buffer = gpu_integer(value, 0, thread);
  out_view->begin = gpu_integer(value, 1, thread);
  out_view->end = gpu_integer(value, 2, thread);
  out_view->address = gpu_integer(value, 3, thread);
  int rank = out_view->rank = (int)(value->shape.dims[0] - GPU_VIEW_HEADER_ROWS) / 2;
  for (int d = 0; d < rank; d++) {
    out_view->sizes[d] = gpu_integer(value, GPU_VIEW_HEADER_ROWS + d, thread);
    out_view->strides[d] = gpu_integer(value, GPU_VIEW_HEADER_ROWS + rank + d, thread);
  }
}

static inline void gpu_store_view(irg_tensor *value, int thread, const gpu_view *view) {
  gpu_set_integer(value, 0, thread, view->buffer);
  gpu_set_integer(value, 1, thread, view->begin);
  gpu_set_integer(value, 2, thread, view->end);
  gpu_set_integer(value, 3, thread, view->address);
  for (int d = 0; d < view->rank; d++) {
    gpu_set_integer(value, GPU_VIEW_HEADER_ROWS + d, thread, view->sizes[d]);
    gpu_set_integer(value, GPU_VIEW_HEADER_ROWS + view->rank + d, thread, view->strides[d]);
  }
}

// "[1, -3]"
irg_label gpu_numbers_label(const int64_t *numbers, int count);

#endif
