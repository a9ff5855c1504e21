// Which ops are needed, which fuse into their users, and when each value is last read.
#ifndef IRGATE_CPU_COMPILER_ANALYSIS_H
#define IRGATE_CPU_COMPILER_ANALYSIS_H

#include "ir/module.h"

// Positions are positive and grow in the order of the text; an op comes before its regions.
typedef struct {
  int position;  // Of the op whose first result this is; 0 if it is not needed.
  int last_use;  // Where it is last read, allowing for fusion; 0 if never.
  bool fused;    // All its uses end up in one op, which evaluates it.

  bool sets_size;  // Some shape depends on its elements.

  // The one op that all its uses so far end up in, and that op's region; NULL if there are more.
  int sink;
  const irg_region *sink_region;
} cpu_value_facts;

// By value. Free the result.
cpu_value_facts *cpu_analyze(const irg_function *function);

#endif
