// The data of constants, for the reader of tensor programs and for that of kernels.
#ifndef IRGATE_READ_MLIR_DENSE_H
#define IRGATE_READ_MLIR_DENSE_H

#include "ir/type.h"
#include "read/mlir/cursor.h"
#include "tensor/tensor.h"

// A number, or `(real, imaginary)`. HLO spells them so too.
IRG_MUST_USE bool mlir_parse_element(mlir_cursor *cursor, irg_tensor *tensor, int64_t position,
                                     irg_error *error);

// `body` spans what stands between the angle brackets of a `dense` at `location`: nested lists, one
// element or hex data. A splat gives a tensor of rank 0.
IRG_MUST_USE irg_tensor *mlir_parse_literal(mlir_cursor body, irg_location location,
                                            const irg_type *type, irg_error *error);

#endif
