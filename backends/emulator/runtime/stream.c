// Streams and events. An event's time is the host's, and says nothing of a card's.
#include "backends/emulator/runtime/runtime.h"
#include "base/system.h"

static hipError_t create(void **out_handle) {
  if (!out_handle) return hipErrorInvalidValue;
  *out_handle = IRG_NEW(int64_t, 1);
  return hipSuccess;
}
GFX_EXPORT(hipStreamCreate, create);
GFX_EXPORT(hipStreamCreateWithFlags, create);
GFX_EXPORT(hipStreamCreateWithPriority, create);
GFX_EXPORT(hipEventCreate, create);
GFX_EXPORT(hipEventCreateWithFlags, create);

static hipError_t destroy(void *handle) {
  free(handle);
  return hipSuccess;
}
GFX_EXPORT(hipStreamDestroy, destroy);
GFX_EXPORT(hipEventDestroy, destroy);

static hipError_t synchronize(void) { return gfx_device_status(); }
GFX_EXPORT(hipCtxSynchronize, synchronize);
GFX_EXPORT(hipDeviceSynchronize, synchronize);
GFX_EXPORT(hipEventQuery, synchronize);
GFX_EXPORT(hipEventSynchronize, synchronize);
GFX_EXPORT(hipStreamQuery, synchronize);
GFX_EXPORT(hipStreamSynchronize, synchronize);
GFX_EXPORT(hipStreamWaitEvent, synchronize);

static hipError_t record(int64_t *event) {
  if (event) *event = irg_now_ns();
  return event ? hipSuccess : hipErrorInvalidValue;
}
GFX_EXPORT(hipEventRecord, record);

static hipError_t get_elapsed(float *out_ms, const int64_t *start, const int64_t *stop) {
  if (!start || !stop || !*start || !*stop) return hipErrorInvalidValue;
  *out_ms = (float)(*stop - *start) / 1e6F;
  return hipSuccess;
}
GFX_EXPORT(hipEventElapsedTime, get_elapsed);

static hipError_t call_host(hipStream_t stream, void (*function)(void *), void *context) {
  (void)stream;
  function(context);
  return hipSuccess;
}
GFX_EXPORT(hipLaunchHostFunc, call_host);

static hipError_t call_back(hipStream_t stream, hipStreamCallback_t function, void *context) {
  function(stream, gfx_device_status(), context);
  return hipSuccess;
}
GFX_EXPORT(hipStreamAddCallback, call_back);
