// A wave's way through its instructions.
#ifndef IRGATE_BACKENDS_EMULATOR_ISSUE_H
#define IRGATE_BACKENDS_EMULATOR_ISSUE_H

#include "backends/emulator/wave.h"

// Runs it while it is `GFX_RUNNING`. A fault names the wave and the instruction.
IRG_MUST_USE bool gfx_run_to_barrier(gfx_wave *wave);

#endif
