// The buffer plan: one block of memory, shared by buffers that are never live at the same time.
#ifndef IRGATE_CPU_COMPILER_PLAN_H
#define IRGATE_CPU_COMPILER_PLAN_H

#include <stddef.h>

typedef struct {
  size_t bytes;
  int first_step, last_step;  // Both inclusive.
  size_t offset;              // Set by the plan, and aligned.
} cpu_lifetime;

// Returns the size of the block. Reorders the array.
size_t cpu_plan(cpu_lifetime **lifetimes, int count);

#endif
