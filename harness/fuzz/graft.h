// Copying one program's ops into another, whose values have other numbers.
#ifndef IRGATE_FUZZ_GRAFT_H
#define IRGATE_FUZZ_GRAFT_H

#include "case/subgraph.h"
#include "ir/builder.h"

typedef struct {
  irg_builder *builder;
  const irg_function *source;
  irg_value *values;  // By the source's value: the copy's.
} irg_graft;

// A copy that is ready to be added to the builder, and its results' types. Its regions are built.
irg_op irg_graft_op(const irg_graft *graft, const irg_op *op, const irg_type ***out_types);

// One program that does what they all do, with their inputs and their outputs in order. A compile
// of it costs little more than one of each.
irg_subgraph irg_join_programs(const irg_subgraph *const *programs, int count);

// The program's last op alone, with what it reads as constants. Free it in either case.
IRG_MUST_USE bool irg_last_op_on_constants(const irg_subgraph *program, irg_subgraph *out_last);

#endif
