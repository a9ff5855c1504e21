// A gfx942 that is not there, behind HIP's functions.
#ifndef IRGATE_BACKENDS_HIP_EMULATOR_EMULATOR_H
#define IRGATE_BACKENDS_HIP_EMULATOR_EMULATOR_H

#include "backends/hip/emulator/dispatch.h"
#include "backends/hip/host/runtime.h"

// HIP's functions take no context, so the device's state lies in the stream, and the default stream
// is refused. A buffer becomes known to a stream when `hipMemsetAsync` first clears it there.
// Everything is done by the time that its call returns.
void gfx_emulator_open(hip_runtime *out_runtime);

// What no HIP function tells: why the last launch failed, and what has run since it was last asked.
const char *gfx_stream_fault(hipStream_t stream);
gfx_counters gfx_stream_take_counters(hipStream_t stream);

#endif
