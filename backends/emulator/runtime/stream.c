// Streams and events. An event's time is the host's, and says nothing of a card's.
#include "backends/emulator/runtime/runtime.h"
#include "base/system.h"

static hipError_t create(void **out_handle) {
  if (!out_handle) return gfx_refuse(hipErrorInvalidValue);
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

// No stream has flags or a priority, or is being captured.
static hipError_t get_setting(hipStream_t stream, int *out_value) {
  (void)stream;
  *out_value = 0;
  return hipSuccess;
}
GFX_EXPORT(hipStreamGetFlags, get_setting);
GFX_EXPORT(hipStreamGetPriority, get_setting);
GFX_EXPORT(hipStreamIsCapturing, get_setting);

static hipError_t get_priorities(int *out_least, int *out_greatest) {
  if (out_least) *out_least = 0;
  if (out_greatest) *out_greatest = 0;
  return hipSuccess;
}
GFX_EXPORT(hipDeviceGetStreamPriorityRange, get_priorities);

static hipError_t record(int64_t *event) {
  if (event) *event = irg_now_ns();
  return event ? hipSuccess : gfx_refuse(hipErrorInvalidValue);
}
GFX_EXPORT(hipEventRecord, record);

static hipError_t get_elapsed(float *out_ms, const int64_t *start, const int64_t *stop) {
  if (!start || !stop || !*start || !*stop) return gfx_refuse(hipErrorInvalidValue);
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
