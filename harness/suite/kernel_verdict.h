// Judges a kernel's outputs against stored ones. docs/kernels.md states the rule.
#ifndef IRGATE_SUITE_KERNEL_VERDICT_H
#define IRGATE_SUITE_KERNEL_VERDICT_H

#include "compare/bounds.h"
#include "compare/verdict.h"
#include "kernel/launch.h"

// `bounds`, if given, come before an output's own, and those before the rule.
void irg_judge_launch(const irg_launch *launch, irg_bounds bounds, irg_tensor *const *outputs,
                      irg_tensor *const *stored, irg_verdict *out_verdict);

#endif
