// `irgate fuzz` checks a backend on programs that nobody wrote. This grows them, from nothing or
// from a piece of a model; campaign.h runs them. docs/guides/fuzz.md explains the method.
#ifndef IRGATE_FUZZ_GROW_H
#define IRGATE_FUZZ_GROW_H

#include "case/scope.h"
#include "fuzz/draft.h"

typedef IRG_VECTOR(irg_scope) irg_models;

typedef struct {
  int usable, total;
  const char *obstacle;  // To one of the others, as "some tensors are empty".
} irg_cuttable;

// How many of a model's ops, but for constants, a program can hold.
irg_cuttable irg_count_cuttable(const irg_scope *model);

typedef struct {
  irg_gaps gaps;
  irg_models models;      // May be empty.
  int64_t most_elements;  // About the size of the tensors; or 0 for a mix of small sizes.
} irg_growth;

// The same `random` and growth give the same program. Fails, for about one attempt in a hundred, if
// nothing would grow. Free the program in either case.
IRG_MUST_USE bool irg_grow_program(irg_random random, const irg_growth *growth,
                                   irg_subgraph *out_program);

#endif
