// Reading and writing a tensor's elements as wide numbers, one or a block at a time.
#ifndef IRGATE_TENSOR_ACCESS_H
#define IRGATE_TENSOR_ACCESS_H

#include "tensor/float_codec.h"
#include "tensor/tensor.h"

// The raw bits of one scalar. In this file a complex element is two scalars: `position` and `count`
// count parts, of which there are `irg_tensor_scalar_count`.
uint64_t irg_tensor_code(const irg_tensor *tensor, int64_t position);
void irg_tensor_set_code(irg_tensor *tensor, int64_t position, uint64_t code);

static inline int64_t irg_tensor_scalar_count(const irg_tensor *tensor) {
  return irg_element_is(tensor->element, IRG_KIND_COMPLEX) ? 2 * tensor->count : tensor->count;
}

// Booleans and integers. Loads extend by the type's signedness; stores wrap, and any nonzero value
// is true.
void irg_tensor_load_integers(const irg_tensor *tensor, int64_t position, int64_t count,
                              uint64_t *out_values);
void irg_tensor_store_integers(irg_tensor *tensor, int64_t position, int64_t count,
                               const uint64_t *values);

// Floats and the parts of complex numbers. Loads are exact; stores round once.
void irg_tensor_load_reals(const irg_tensor *tensor, int64_t position, int64_t count,
                           double *out_values);
void irg_tensor_store_reals(irg_tensor *tensor, int64_t position, int64_t count,
                            const double *values);

// An integer element as an index. It saturates far beyond any size, so sums of them are safe.
int64_t irg_tensor_index(const irg_tensor *tensor, int64_t position);

// A scalar of any type, as nearly as a double holds it.
double irg_tensor_decoded_number(const irg_tensor *tensor, int64_t position);

// The same, without a call for the types that verdicts loop over most. It may quiet a NaN.
static inline double irg_tensor_number(const irg_tensor *tensor, int64_t position) {
  if (tensor->element == IRG_F32) return ((const float *)tensor->data)[position];
  if (tensor->element == IRG_F64) return ((const double *)tensor->data)[position];
  if (tensor->element != IRG_BF16) return irg_tensor_decoded_number(tensor, position);
  return irg_single_of_bf16(((const uint16_t *)tensor->data)[position]);
}

// One whole element, with enough digits to tell it from its neighbours.
irg_label irg_tensor_element_label(const irg_tensor *tensor, int64_t element_position);

// Stores a scalar written as in MLIR: `-3`, `true`, `1.5e3`, or a float's bits as `0x7F800000`;
// `inf` and `nan` are understood too.
IRG_MUST_USE bool irg_tensor_parse_scalar(irg_tensor *tensor, int64_t position, irg_view text,
                                          irg_error *error);

#endif
