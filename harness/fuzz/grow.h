// `irgate fuzz` checks a backend on programs that nobody wrote. This grows them, from nothing or
// from a piece of a model; campaign.h runs them. docs/fuzz.md explains the method.
#ifndef IRGATE_FUZZ_GROW_H
#define IRGATE_FUZZ_GROW_H

#include "case/scope.h"
#include "fuzz/draft.h"

typedef IRG_VECTOR(irg_scope) irg_models;

// The same seed, number and gaps give the same program. `models` may be empty. Fails, for about one
// attempt in a hundred, if nothing would grow. Free the program in either case.
IRG_MUST_USE bool irg_grow_program(irg_random random, const irg_gaps *gaps,
                                   const irg_models *models, irg_subgraph *out_program);

#endif
