// Tensors travel between processes in a sealed memory file, a memfd, which whoever holds its
// descriptor can map and nobody can change.
#ifndef IRGATE_RUN_SHARED_TENSORS_H
#define IRGATE_RUN_SHARED_TENSORS_H

#include "tensor/tensor.h"

enum { IRG_NO_MEMFD = -1 };

// The caller closes `*out_memfd`. Unless `out_store` is NULL, the tensors of one store are not
// copied: that is then its descriptor, to close, or IRG_NO_MEMFD.
IRG_MUST_USE bool irg_shared_tensors_write(irg_tensor *const *tensors, int count, int *out_memfd,
                                           int *out_store, irg_error *error);

// Closes the descriptor, if there is one, and leaves IRG_NO_MEMFD.
void irg_memfd_close(int *memfd);

// The tensors borrow the mappings, so no reference to them may outlive those.
typedef struct {
  irg_tensor **tensors;
  int count;
  irg_view own, store;  // The mappings.
} irg_shared_tensors;

// Checks the layout, since the packer may be a process that a backend has corrupted. The contents
// outlive the descriptor. Free them in either case.
IRG_MUST_USE bool irg_shared_tensors_map(int memfd, int store, irg_shared_tensors *out_contents,
                                         irg_error *error);

// The same for a backend's outputs, of which there must be `count`.
IRG_MUST_USE bool irg_map_outputs(int memfd, int count, irg_shared_tensors *out_outputs,
                                  irg_error *error);
void irg_shared_tensors_free(irg_shared_tensors *contents);

#endif
