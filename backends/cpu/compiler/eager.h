// Eager evaluation, for what no fixed list of steps can do: shapes that depend on data, queues, and
// regions on scalars that hold more than elementwise ops. It is lowering, at run time, with every
// value a constant: each op folds as it is met, by the same steps as ever.
#ifndef IRGATE_CPU_COMPILER_EAGER_H
#define IRGATE_CPU_COMPILER_EAGER_H

#include "backends/cpu/compiler/lower.h"

// Whether the builder is eager. If not it fails, and the program is to be evaluated eagerly.
bool cpu_require_eager(cpu_builder *builder);

// These copy between the builder's constants and tensors that outlive it. The first gives NULL once
// the builder has failed.
irg_tensor *cpu_tensor_of(cpu_builder *builder, cpu_node *node);
cpu_node *cpu_node_of(cpu_builder *builder, const irg_tensor *tensor);

// Evaluates a region now, and frees all that it made. The caller releases the yields. On failure,
// the scope's builder has failed and there are none.
bool cpu_evaluate_region(const cpu_scope *scope, const irg_region *region,
                         irg_tensor *const *arguments, irg_tensor **out_yields);

// Nodes that evaluate the region for one element of the arguments after another.
void cpu_call_region(cpu_scope *scope, const irg_region *region, cpu_node **arguments,
                     cpu_node **out_results);

#endif
