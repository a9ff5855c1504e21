// Tensors travel between processes in a parcel: a sealed memory file, which whoever holds its
// descriptor can map and nobody can change.
#ifndef IRGATE_RUN_PARCEL_H
#define IRGATE_RUN_PARCEL_H

#include "tensor/tensor.h"

enum { IRG_NO_PARCEL = -1 };

// The caller closes `*out_parcel`.
IRG_MUST_USE bool irg_parcel_pack(irg_tensor *const *tensors, int count, int *out_parcel,
                                  irg_error *error);

// Closes the descriptor, if there is one, and leaves IRG_NO_PARCEL.
void irg_parcel_close(int *parcel);

// The tensors borrow the mapping, so no reference to them may outlive it.
typedef struct {
  irg_tensor **tensors;
  int count;
  void *mapping;
  size_t mapping_bytes;
} irg_parcel_contents;

// Checks the layout, since the packer may be a process that a backend has corrupted. The contents
// outlive the descriptor. Free them in either case.
IRG_MUST_USE bool irg_parcel_unpack(int parcel, irg_parcel_contents *out_contents,
                                    irg_error *error);
void irg_parcel_contents_free(irg_parcel_contents *contents);

#endif
