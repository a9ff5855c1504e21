// Dense, row-major, reference-counted tensors. A tensor does not change once it is shared.
#ifndef IRGATE_TENSOR_TENSOR_H
#define IRGATE_TENSOR_TENSOR_H

#include <stdatomic.h>

#include "base/error.h"
#include "base/text.h"
#include "tensor/element.h"
#include "tensor/shape.h"

typedef struct irg_tensor {
  irg_element element;
  irg_shape shape;
  int64_t count;
  void *data;

  atomic_int references;
  bool borrowed;             // `data` is not part of this allocation.
  bool is_mapped;            // It is a file's, and goes with the tensor.
  bool frees_data;           // It is a block of the heap, and goes with the tensor.
  int memfd;                 // That file, if it is a store; else -1.
  struct irg_tensor *owner;  // Keeps borrowed data alive, if that is a tensor's.
} irg_tensor;

// Fails if a tensor of this static shape would pass the limit.
IRG_MUST_USE bool irg_tensor_check_size(irg_element element, const irg_shape *shape,
                                        irg_error *error);

// The elements are not initialised. Fails only past the limit, or when memory runs out.
IRG_MUST_USE irg_tensor *irg_tensor_new(irg_element element, const irg_shape *shape,
                                        irg_error *error);
IRG_MUST_USE irg_tensor *irg_tensor_zeros(irg_element element, const irg_shape *shape,
                                          irg_error *error);
IRG_MUST_USE irg_tensor *irg_tensor_clone(const irg_tensor *source, irg_error *error);

// A tensor of `shape` whose every element is the first of `scalar`.
IRG_MUST_USE irg_tensor *irg_tensor_splat(const irg_tensor *scalar, const irg_shape *shape,
                                          irg_error *error);

// Wraps memory that outlives the tensor and is never written through it.
irg_tensor *irg_tensor_borrow(irg_element element, const irg_shape *shape, const void *data);

// Shares the elements of `source` from position `first` on, under another shape.
irg_tensor *irg_tensor_view(irg_tensor *source, int64_t first, const irg_shape *shape);

// Takes over the text's bytes.
irg_tensor *irg_tensor_adopt_text(irg_text text);

// The bytes of a regular file, which are read only as they are needed.
IRG_MUST_USE irg_tensor *irg_tensor_map_file(const char *path, irg_error *error);

// What one of those two holds.
static inline irg_view irg_bytes_of(const irg_tensor *bytes) {
  return (irg_view){bytes->data, (size_t)bytes->count};
}

// Shares `data`, which lies within `owner` and is aligned for the element.
irg_tensor *irg_tensor_within(irg_tensor *owner, irg_element element, const irg_shape *shape,
                              const void *data);

irg_tensor *irg_tensor_retain(irg_tensor *tensor);
void irg_tensor_release(irg_tensor *tensor);

// Releases each and sets it to NULL.
void irg_tensors_release(irg_tensor **tensors, int count);

// The same, and frees the array, which may be NULL.
void irg_tensors_free(irg_tensor **tensors, int count);

// Whether the holder of this reference is the only one who can see the elements.
bool irg_tensor_is_exclusive(const irg_tensor *tensor);

static inline size_t irg_tensor_bytes(const irg_tensor *tensor) {
  return (size_t)tensor->count * irg_element_bytes(tensor->element);
}

static inline char *irg_tensor_at(const irg_tensor *tensor, int64_t position) {
  return (char *)tensor->data + position * irg_element_bytes(tensor->element);
}

// "2x?x4xf32"
irg_label irg_tensor_type_label(irg_element element, const irg_shape *shape);
static inline irg_label irg_tensor_label(const irg_tensor *tensor) {
  return irg_tensor_type_label(tensor->element, &tensor->shape);
}

// For a type of under 8 bits that a file stores one to a byte: the spare bits must be zero or
// repeat the sign. Nothing else tells such a file from one of fp8 or i8.
IRG_MUST_USE bool irg_element_check_byte(irg_element element, uint8_t byte, int64_t index,
                                         irg_error *error);

#endif
