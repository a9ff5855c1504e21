// A model's weights may fill half of the machine, so no process may need a copy of its own. Large
// inputs therefore lie in a store: a file in memory that other processes can map, and that only its
// maker can write.
#ifndef IRGATE_TENSOR_STORE_H
#define IRGATE_TENSOR_STORE_H

#include "tensor/tensor.h"

typedef struct {
  irg_element element;
  const irg_shape *shape;  // NULL for no tensor.
} irg_tensor_request;

// Allocates a tensor for each request, not initialised. If they are large enough to matter, they
// share a store. Release them in either case.
IRG_MUST_USE bool irg_store_allocate(const irg_tensor_request *requests, int count,
                                     irg_tensor **out_tensors, irg_error *error);

// Replaces those that lie in a mapped file by copies, so that a later change of the file cannot
// reach them. Some may be NULL.
IRG_MUST_USE bool irg_tensors_detach(irg_tensor **tensors, int count, irg_error *error);

// Replaces those tensors that are large enough to matter by copies in a store, and detaches the
// rest. Some may be NULL.
IRG_MUST_USE bool irg_store_gather(irg_tensor **tensors, int count, irg_error *error);

// The bytes of the whole store that a tensor lies in, or NULL.
static inline const irg_tensor *irg_store_of(const irg_tensor *tensor) {
  return tensor->owner && tensor->owner->memfd >= 0 ? tensor->owner : NULL;
}

// As mmap of the whole file, at an address that lets huge pages stay so.
void *irg_store_map(int memfd, size_t bytes, int protection, int flags);

// Makes a range of a tensor ready to be written, which is quicker than a fault for each page.
void irg_store_prepare(irg_tensor *tensor, int64_t first, int64_t end);

#endif
