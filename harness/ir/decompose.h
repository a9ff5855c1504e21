// Spells structured ops out in StableHLO, for compilers that lack them. No engine runs this: the
// result of attention holds all its scores at once.
#ifndef IRGATE_IR_DECOMPOSE_H
#define IRGATE_IR_DECOMPOSE_H

#include "ir/module.h"

// Rewrites a verified function of `module` in place; its values keep their numbers. An op stays as
// it is unless its shapes are static, its maps only choose and order loops, and its region is
// elementwise and, if it reduces, ends in one commutative op.
void irg_decompose_structured_ops(irg_module *module, irg_function *function);

// The same, and then any op that is neither StableHLO's nor CHLO's is unsupported. But
// `for_iree` keeps each attention whose region leaves the scores alone, for `irg_print_for_iree`.
IRG_MUST_USE bool irg_make_stablehlo(irg_module *module, irg_function *function, bool for_iree,
                                     irg_error *error);

#endif
