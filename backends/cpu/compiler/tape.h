// Tapes, for the small tensors of a loop's body, where setting up a formula would cost more than
// its arithmetic. A tape is one step: a list of kernel calls on addresses that are already known.
#ifndef IRGATE_CPU_COMPILER_TAPE_H
#define IRGATE_CPU_COMPILER_TAPE_H

#include "backends/cpu/compiler/node.h"

enum {
  CPU_TAPE_ELEMENTS = 256,  // The most in one call,
  CPU_TAPE_LISTED = 32,     // and the most that are worth moving one by one, by their positions.
};

bool cpu_takes_tape(const cpu_builder *builder);

// Adds a call on the first elements of views. An operand may be NULL.
void cpu_tape_call(cpu_builder *builder, cpu_kernel *kernel, const cpu_node *out,
                   cpu_node *const operands[3], int count, int parameter);

// Where the first `count` elements of a view lie from its first one. It starts over after its last.
cpu_node *cpu_positions_of(cpu_builder *builder, const cpu_node *view, int64_t count);

// These move elements to or from the i64 `positions`, which count from a view's first element. The
// second skips those that are negative.
void cpu_tape_take(cpu_builder *builder, const cpu_node *destination, cpu_node *source,
                   cpu_node *positions);
void cpu_tape_put(cpu_builder *builder, const cpu_node *target, cpu_node *positions,
                  cpu_node *values);

// Does what cpu_store does, if the node is small enough for how its operands lie.
bool cpu_tape_store(cpu_builder *builder, const cpu_node *destination, cpu_node *node);

typedef void cpu_translation(void);

// The machine code that does all of these steps, if there is any. It is for a run to call.
cpu_translation *cpu_translation_of(const cpu_step *first);

#endif
