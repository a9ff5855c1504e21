// Runs a kernel over a grid, with the 64 lanes of each wave in lock step.
#ifndef IRGATE_BACKENDS_HIP_EMULATOR_DISPATCH_H
#define IRGATE_BACKENDS_HIP_EMULATOR_DISPATCH_H

#include "backends/hip/emulator/object.h"

enum { GFX_MOST_THREADS = 1024 };

// Memory that a kernel may touch. Its device address is its address here.
typedef struct {
  char *start;
  size_t size;
} gfx_range;

// Instructions as waves issue them: one counts once for all its lanes.
typedef struct {
  int64_t instructions, matrix_instructions;
} gfx_counters;

typedef struct {
  const gfx_kernel *kernel;  // Decoded.
  uint32_t groups[3], threads;
  const gfx_range *ranges;  // The first holds the arguments, and may only be read.
  int range_count;
} gfx_dispatch;

// Adds to `counters`. A fault names the kernel, the instruction, the wave and the cause.
IRG_MUST_USE bool gfx_run(const gfx_dispatch *dispatch, gfx_counters *counters, irg_error *error);

#endif
