// Finds the conversions to fp8 that a constant can reach although it does not fit, such as a mask
// of -inf. Nothing is run. docs/reference/kernels.md says which ops a constant is followed through.
#ifndef IRGATE_KERNEL_OVERFLOW_H
#define IRGATE_KERNEL_OVERFLOW_H

#include "ir/program.h"
#include "kernel/dispatch.h"

void irg_find_dispatch_overflows(const irg_dispatch *dispatch, irg_warnings *warnings);
void irg_find_program_overflows(const irg_program *program, irg_warnings *warnings);

#endif
