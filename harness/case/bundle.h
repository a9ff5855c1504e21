// What torch_xla saves: functions/NAME.mlir, and beside it NAME.meta, which says which of the
// function's arguments are the weights in data/ and the constants in constants/.
#ifndef IRGATE_CASE_BUNDLE_H
#define IRGATE_CASE_BUNDLE_H

#include "ir/program.h"

// Reads those whose place in `inputs` is still NULL. Does nothing unless the module is a bundle's.
IRG_MUST_USE bool irg_bundle_inputs(const char *module_path, const irg_program *program,
                                    irg_tensor **inputs, irg_error *error);

#endif
