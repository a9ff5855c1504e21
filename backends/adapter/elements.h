// Elements of under a byte. The ABI gives each a byte, and compilers have other habits.
#ifndef IRGATE_ADAPTER_ELEMENTS_H
#define IRGATE_ADAPTER_ELEMENTS_H

#include "tensor/tensor.h"

// Reserves an output in the sink. Without elements, the memory may be NULL.
IRG_MUST_USE bool irg_reserve_output(irg_backend_sink *sink, irg_element element,
                                     const irg_shape *shape, void **out_memory, irg_error *error);

// Clears the bits above each element, which may repeat its sign. Booleans stay as they are.
void irg_clear_high_bits(irg_element element, void *elements, int64_t count);

// Packed, the first element is in the lowest bits of a byte. A boolean still takes a whole one.
size_t irg_packed_bytes(irg_element element, int64_t count);
void irg_pack(irg_element element, const void *elements, int64_t count, void *out_packed);
void irg_unpack(irg_element element, const void *packed, int64_t count, void *out_elements);

#endif
