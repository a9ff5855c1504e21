// Moving elements without reading them. One strided copy does all of it.
//
// Functions that return a tensor give the caller a reference, or NULL on failure. The tensor may
// share its elements with the source, so it is not for writing.
#ifndef IRGATE_REFERENCE_LAYOUT_H
#define IRGATE_REFERENCE_LAYOUT_H

#include <string.h>

#include "tensor/tensor.h"

// A function that is compiled once for each width of element, so that a memcpy of one is one move.
#define IRG_FOR_EACH_WIDTH static inline __attribute__((always_inline))
#define IRG_WITH_CONSTANT_WIDTH(width, function, ...) \
  do {                                                \
    switch (width) {                                  \
      case 1: function(1, __VA_ARGS__); break;        \
      case 2: function(2, __VA_ARGS__); break;        \
      case 4: function(4, __VA_ARGS__); break;        \
      case 8: function(8, __VA_ARGS__); break;        \
      default: function(16, __VA_ARGS__);             \
    }                                                 \
  } while (0)

// Transposes stretches of a few rows by interleaving them, which vectors can do. Strides are in
// elements.
enum { IRG_WOVEN_ROWS = 8, IRG_WOVEN_STRETCH = 16 };
IRG_FOR_EACH_WIDTH void irg_weave(int64_t width, const char *source, int64_t source_stride,
                                  char *target, int64_t target_stride) {
  enum { ROWS = IRG_WOVEN_ROWS, WIDEST = 16 };
  char woven[IRG_WOVEN_STRETCH * ROWS * WIDEST];
  _Pragma("GCC unroll 1") for (int i = 0; i < IRG_WOVEN_STRETCH; i++) {
    for (int j = 0; j < ROWS; j++)
      memcpy(woven + (i * ROWS + j) * width, source + (j * source_stride + i) * width, width);
  }
  for (int i = 0; i < IRG_WOVEN_STRETCH; i++)
    memcpy(target + i * target_stride * width, woven + i * ROWS * width, ROWS * width);
}

// Index i of some shape is at position offset + sum(i[d] * strides[d]), in elements.
typedef struct {
  int64_t offset;
  int64_t strides[IRG_MAX_RANK];
} irg_layout;

irg_layout irg_dense_layout(const irg_shape *shape);

// For each index of `shape`, copies an element between two tensors of one element type.
void irg_copy_strided(const irg_shape *shape, const irg_tensor *source, const irg_layout *from,
                      irg_tensor *target, const irg_layout *to);

// target[to[i]] = source[from[i]] for each i below `count`. A NULL list stands for 0, 1, 2, ...
void irg_copy_listed(int64_t count, const irg_tensor *source, const int64_t *from,
                     irg_tensor *target, const int64_t *to);

IRG_MUST_USE irg_tensor *irg_strided(irg_tensor *source, const irg_shape *shape,
                                     const irg_layout *from, irg_error *error);

// Dimension d of the result is dimension permutation[d] of the source.
IRG_MUST_USE irg_tensor *irg_transposed(irg_tensor *source, const int64_t *permutation,
                                        irg_error *error);

IRG_MUST_USE irg_tensor *irg_sliced_along(irg_tensor *source, int dimension, int64_t start,
                                          int64_t size, irg_error *error);

// The `pad` op, with an amount for each dimension. A NULL `value` pads with zero bits.
IRG_MUST_USE irg_tensor *irg_padded(const irg_tensor *source, const irg_tensor *value,
                                    const int64_t *low, const int64_t *high,
                                    const int64_t *interior, irg_error *error);

IRG_MUST_USE irg_tensor *irg_concatenated(irg_tensor *const *parts, int count, int dimension,
                                          irg_error *error);

// Whether two elements of one type have the same bits.
static inline bool irg_same_elements(const irg_tensor *a, int64_t a_position, const irg_tensor *b,
                                     int64_t b_position) {
  return memcmp(irg_tensor_at(a, a_position), irg_tensor_at(b, b_position),
                irg_element_bytes(a->element)) == 0;
}

#endif
