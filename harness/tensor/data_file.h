// Files that hold one tensor. They are read only through this registry, so a new format is one row
// of it, and then serves in case folders, in launches and on the command line.
#ifndef IRGATE_TENSOR_DATA_FILE_H
#define IRGATE_TENSOR_DATA_FILE_H

#include "tensor/tensor.h"

// Parses the bytes of the file `path` by its extension. If that is of no format, they are raw
// elements where `shape` is given, and else .npy. Only raw elements need `shape`.
IRG_MUST_USE irg_tensor *irg_data_parse(const char *path, irg_view bytes, irg_element element,
                                        const irg_shape *shape, irg_error *error);
IRG_MUST_USE irg_tensor *irg_data_read(const char *path, irg_element element,
                                       const irg_shape *shape, irg_error *error);

// A case folder's files are named by their `role`, "input" or "output", and an index from 0.

// The index in a name, or -1 if it is not of that role or of a format that tells its own shape.
int64_t irg_data_index(const char *name, const char *role);

// The name under which irgate writes it: "input_0.npy".
irg_label irg_data_name(const char *role, int index);
IRG_MUST_USE bool irg_data_write(const char *folder, const char *role, int index,
                                 const irg_tensor *tensor, irg_error *error);

#endif
