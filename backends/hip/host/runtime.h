// The HIP functions that the backend calls. They are loaded when asked for, so that one binary
// serves machines with and without ROCm.
#ifndef IRGATE_BACKENDS_HIP_HOST_RUNTIME_H
#define IRGATE_BACKENDS_HIP_HOST_RUNTIME_H

#include <hip/hip_runtime_api.h>

#include "backends/emulator/library.h"

// As `hipRuntimeGetVersion` counts. ROCm 6.0 is the first that knows gfx942.
enum { HIP_MAJOR_UNIT = 10000000, HIP_MINOR_UNIT = 100000, HIP_LEAST_VERSION = 6 * HIP_MAJOR_UNIT };

#define HIP_FUNCTIONS(X)    \
  X(hipInit)                \
  X(hipRuntimeGetVersion)   \
  X(hipGetDeviceCount)      \
  X(hipSetDevice)           \
  X(hipGetDeviceProperties) \
  X(hipGetErrorName)        \
  X(hipStreamCreate)        \
  X(hipStreamSynchronize)   \
  X(hipStreamDestroy)       \
  X(hipMalloc)              \
  X(hipFree)                \
  X(hipMemsetAsync)         \
  X(hipMemcpyAsync)         \
  X(hipModuleLoadData)      \
  X(hipModuleUnload)        \
  X(hipModuleGetFunction)   \
  X(hipFuncGetAttribute)    \
  X(hipModuleLaunchKernel)  \
  X(hipEventCreate)         \
  X(hipEventRecord)         \
  X(hipEventElapsedTime)    \
  X(hipEventDestroy)

#define HIP_DECLARE_FUNCTION(name) __typeof__(name) *name;
typedef struct {
  HIP_FUNCTIONS(HIP_DECLARE_FUNCTION)
  const gfx_controls *emulator;  // NULL unless the library is the emulator.
} hip_runtime;

// From `path`, or if that is NULL from where ROCm is usually found. The library is never unloaded,
// because it leaves threads behind.
IRG_MUST_USE bool hip_runtime_load(const char *path, hip_runtime *out_runtime, irg_error *error);

#endif
