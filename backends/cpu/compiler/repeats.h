// A traced loop body often works out the same index many times. On a tape each op is a call, so
// small ops that repeat an earlier one are worth dropping. Large ones are cheaper to fuse twice.
#ifndef IRGATE_CPU_COMPILER_REPEATS_H
#define IRGATE_CPU_COMPILER_REPEATS_H

#include "ir/module.h"

// Points the uses of each such op in a loop or a branch at the earlier one, in place.
void cpu_merge_repeats(irg_function *function);

#endif
