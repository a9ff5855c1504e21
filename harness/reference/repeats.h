// Most broadcasts only feed arithmetic, as those of a bias or of a row's maximum do. Writing them
// out would double the memory that a run goes through. So such a value is held compactly: with the
// rank of its type, and a size of 1 in each dimension that only repeats.
#ifndef IRGATE_REFERENCE_REPEATS_H
#define IRGATE_REFERENCE_REPEATS_H

#include "reference/reference.h"

// By value, to free: whether it is such a broadcast.
bool *irg_find_repeats(const irg_function *function);

// The operand of such a broadcast, as its result. The caller gets a reference.
irg_tensor *irg_compact_broadcast(const irg_op *op, irg_tensor *operand, int rank);

// Reads floats of a tensor as one of `shape`, which it either has or holds compactly.
void irg_load_repeated(const irg_tensor *tensor, const irg_shape *shape, int64_t first,
                       int64_t count, double *out_values);

// The same tensor with all its elements written out, as a new reference.
IRG_MUST_USE irg_tensor *irg_written_out(irg_tensor *tensor, const irg_shape *shape,
                                         irg_error *error);

#endif
