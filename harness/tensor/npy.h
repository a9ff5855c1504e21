// NumPy's .npy files, versions 1 to 3, in either byte order and either axis order.
#ifndef IRGATE_TENSOR_NPY_H
#define IRGATE_TENSOR_NPY_H

#include "tensor/tensor.h"

// NumPy has no names for bf16, fp8 and the sub-byte types and stores them as raw bytes, so the
// caller says which element type it expects. A file of another type is refused.
IRG_MUST_USE irg_tensor *irg_npy_parse(irg_view bytes, irg_element element, irg_error *error);

// Whether the file is sound, and its elements are as a tensor holds them, so that they need no
// copy.
bool irg_npy_is_plain(irg_view bytes, irg_element element, irg_shape *out_shape,
                      irg_view *out_elements);

IRG_MUST_USE bool irg_npy_write(const char *path, const irg_tensor *tensor, irg_error *error);

#endif
