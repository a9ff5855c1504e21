// Our own backends' side of the ABI: irgate's errors and shapes in its terms.
#ifndef IRGATE_TENSOR_ABI_H
#define IRGATE_TENSOR_ABI_H

#include <stdio.h>

#include "irgate/backend.h"
#include "tensor/shape.h"

// What a call returns. `error` is read only if it is not `ok`.
static inline irg_backend_code irg_abi_answer(bool ok, const irg_error *error,
                                              irg_backend_error *out_error) {
  if (ok) return IRG_BACKEND_OK;
  out_error->line = error->location.line;
  out_error->column = error->location.column;
  snprintf(out_error->message, sizeof out_error->message, "%s", error->message);
  return error->kind == IRG_ERROR_UNSUPPORTED ? IRG_BACKEND_UNSUPPORTED : IRG_BACKEND_FAILED;
}

static inline irg_shape irg_shape_of_input(const irg_backend_tensor *input) {
  irg_shape shape = {0};
  for (int d = 0; d < input->rank; d++) irg_shape_append(&shape, input->dims[d]);
  return shape;
}

#endif
