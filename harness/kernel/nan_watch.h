// Finds the ops of a tensor program that make NaN out of values that are not NaN.
#ifndef IRGATE_KERNEL_NAN_WATCH_H
#define IRGATE_KERNEL_NAN_WATCH_H

#include "kernel/warning.h"
#include "reference/reference.h"

// `irg_reference_run`, which also adds those ops to `warnings`, in the order in which they ran.
IRG_MUST_USE bool irg_run_watching_nans(const irg_reference *reference,
                                        const irg_reference_options *options,
                                        irg_tensor *const *inputs, irg_tensor **out_outputs,
                                        irg_warnings *warnings, irg_error *error);

#endif
