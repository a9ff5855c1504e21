// Judges a kernel's outputs against stored ones. docs/reference/kernels.md states the rule.
#ifndef IRGATE_CASE_KERNEL_VERDICT_H
#define IRGATE_CASE_KERNEL_VERDICT_H

#include "kernel/launch.h"
#include "verdict/bounds.h"
#include "verdict/verdict.h"

// `bounds`, if given, come before an output's own, and those before the rule.
void irg_judge_launch(const irg_launch *launch, irg_bounds bounds, irg_tensor *const *outputs,
                      irg_tensor *const *stored, irg_verdict *out_verdict);

#endif
