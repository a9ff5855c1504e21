// IREE's input dialects, as the rest of the MLIR reader sees them.
#ifndef IRGATE_READ_MLIR_IREE_IREE_H
#define IRGATE_READ_MLIR_IREE_IREE_H

#include "read/mlir/parser.h"

static inline bool iree_is_terminator(irg_view name) {
  return irg_view_among(name,
                        "linalg.yield iree_linalg_ext.yield tensor.yield scf.yield scf.condition");
}

// The meaning of each of their ops has this lowering, which finds the op's own by its name.
mlir_lowering iree_lower;

// Calls `learn` for each name.
void iree_learn_ops(mlir_parser *parser, void (*learn)(mlir_parser *, irg_view, mlir_meaning));

// Everything behind the op's name. It gives what the op's generic form would.
IRG_MUST_USE bool iree_parse_pretty_op(mlir_parser *parser, mlir_op *op);

// The same for `scf.condition`, whose operands are the condition and then what it hands on.
IRG_MUST_USE bool iree_parse_condition(mlir_parser *parser, mlir_op *op);

#endif
