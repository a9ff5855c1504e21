// What a module asserts or assumes of its data: `cf.assert` and `util.assume.int`. Compilers mostly
// drop these, so they are no part of the program. They tell which data it is meant for.
#ifndef IRGATE_IR_ASSERTIONS_H
#define IRGATE_IR_ASSERTIONS_H

#include "ir/program.h"

// The operands of an ASSERT that ties a dynamic size to a value.
enum { IRG_TIE_HOLDS, IRG_TIE_SIZE, IRG_TIE_TARGET, IRG_TIE_COUNT };

// The items of ASSUMED, which are about an ASSERT's second operand.
enum { IRG_ASSUMED_LEAST, IRG_ASSUMED_MOST, IRG_ASSUMED_DIVISOR, IRG_ASSUMED_COUNT };

// Moves them from the program's function to its `assertions`, and sets its inputs' `size_rules`.
void irg_separate_assertions(irg_program *program);

// `size` multiples of the divisor, or the nearest size that the rule allows.
int64_t irg_size_by_rule(irg_size_rule rule, int64_t size);

#endif
