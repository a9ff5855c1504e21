// Tapes, for the small tensors of a loop's body, where setting up a formula would cost more than
// its arithmetic. A tape is one step: a list of kernel calls on addresses that are already known.
#ifndef IRGATE_CPU_COMPILER_TAPE_H
#define IRGATE_CPU_COMPILER_TAPE_H

#include "backends/cpu/compiler/node.h"

bool cpu_takes_tape(const cpu_builder *builder);

// Adds a call on the first elements of views. An operand may be NULL.
void cpu_tape_call(cpu_builder *builder, cpu_kernel *kernel, const cpu_node *out,
                   cpu_node *const operands[3], int count, int parameter);

// Does what cpu_store does, if the node is small and reads only consecutive elements or constants.
bool cpu_tape_store(cpu_builder *builder, const cpu_node *destination, cpu_node *node);

#endif
