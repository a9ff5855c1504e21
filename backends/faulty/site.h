// Where in a program a fault goes, and how large it must be there.
#ifndef IRGATE_FAULTY_SITE_H
#define IRGATE_FAULTY_SITE_H

#include "backends/faulty/fault.h"
#include "ir/module.h"

// The op that the fault's `op` and `line` pick, or NULL.
const irg_op *fault_find_op(const planted_fault *fault, const irg_function *function);

// The default factor of `scale`: one that the program's own rounding does not hide.
double fault_visible_factor(const irg_function *function);

#endif
