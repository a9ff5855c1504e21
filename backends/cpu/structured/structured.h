// The lowerings of the structured ops, whose operands become strided views over their loops.
#ifndef IRGATE_CPU_STRUCTURED_STRUCTURED_H
#define IRGATE_CPU_STRUCTURED_STRUCTURED_H

#include "backends/cpu/ops/ops.h"
#include "ir/structured.h"

cpu_lowering cpu_lower_generic, cpu_lower_attention;

irg_shape cpu_op_loops(const cpu_op *op);

// The loops of up to three sets, set after set.
cpu_dims cpu_loop_order(irg_loop_set first, irg_loop_set second, irg_loop_set third);

irg_shape cpu_loop_shape(const irg_shape *loops, const cpu_dims *order);

// `node`, which has the shape of an operand, as that operand's map sees it: with a dimension for
// each loop of `order`.
cpu_node *cpu_loop_view(cpu_builder *builder, const cpu_op *op, int operand, cpu_node *node,
                        const cpu_dims *order);

// In a region on scalars, lowers an op that reads one element or one size of a whole tensor. False
// for any other op.
bool cpu_inline_table_op(cpu_scope *scope, const irg_op *op);

#endif
