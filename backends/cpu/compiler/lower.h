// Lowering: one pass over the IR, in which each op turns its operands' nodes into its results'.
#ifndef IRGATE_CPU_COMPILER_LOWER_H
#define IRGATE_CPU_COMPILER_LOWER_H

#include "backends/cpu/compiler/analysis.h"
#include "backends/cpu/compiler/node.h"

typedef struct {
  cpu_builder *builder;
  const irg_function *function;
  const cpu_value_facts *facts;
  cpu_node **nodes;  // By value; NULL until it is lowered.
} cpu_scope;

// An op with static shapes. If it computes, its quantized operands and results stand as the floats
// that they express.
typedef struct {
  cpu_scope *scope;
  const irg_op *source;
  cpu_node **operands;  // They may be lazy,
  cpu_node **results;   // and so may these.
  const irg_type *result_types;
  int position;
} cpu_op;

typedef void cpu_lowering(cpu_builder *builder, const cpu_op *op);

// Makes `node` the value's, with a buffer unless the value fuses into its user.
void cpu_bind(cpu_scope *scope, irg_value value, cpu_node *node);

// The region's parameters are bound before, and its yields are views after.
void cpu_lower_region(cpu_scope *scope, const irg_region *region);

// Applies a region on scalars to whole nodes, element by element. Quantized arguments and results
// stand as the floats that they express. After a failure the results are still nodes.
void cpu_inline_region(cpu_scope *scope, const irg_region *region, cpu_node **arguments,
                       cpu_node **out_results);
cpu_lambda cpu_lambda_of_region(cpu_scope *scope, const irg_region *region);

// A dense view with an operand's elements, which the op may overwrite: the operand's own memory if
// nothing else needs it. Every operand is a view after this.
cpu_node *cpu_writable_operand(cpu_builder *builder, const cpu_op *op, int index);

#endif
