// Spells structured ops out in StableHLO, for compilers that lack them. No engine runs this: the
// result of attention holds all its scores at once.
#ifndef IRGATE_IR_DECOMPOSE_H
#define IRGATE_IR_DECOMPOSE_H

#include "ir/module.h"

// Rewrites a verified function of `module` in place; its values keep their numbers. Every generic
// op gets a form. Attention stays as it is if its sizes are dynamic or its region has a loop.
void irg_decompose_structured_ops(irg_module *module, irg_function *function);

// The same, and then any op that is neither StableHLO's nor CHLO's is unsupported. But
// `for_iree` keeps each attention whose region leaves the scores alone, for `irg_print_for_iree`.
IRG_MUST_USE bool irg_make_stablehlo(irg_module *module, irg_function *function, bool for_iree,
                                     irg_error *error);

// Whether that would meet dynamic sizes, which leave a generic op only a slow loop over scalars.
bool irg_decomposing_wants_sizes(const irg_function *function, bool for_iree);

#endif
