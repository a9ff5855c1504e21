// What a program can ask about the device: it has the limits of an MI300X.
#include <limits.h>
#include <stdio.h>

#include "backends/emulator/runtime/runtime.h"
#include "base/system.h"

#define NAME "irgate gfx942 emulator"
#define CHIP "gfx942:sramecc+:xnack-"

enum { HIP_6_0 = 60000000 };

static hipError_t succeed(void) { return hipSuccess; }
GFX_EXPORT(hipInit, succeed);
GFX_EXPORT(hipCtxSetCurrent, succeed);
GFX_EXPORT(hipCtxPushCurrent, succeed);
GFX_EXPORT(hipCtxDestroy, succeed);
GFX_EXPORT(hipDevicePrimaryCtxRelease, succeed);
GFX_EXPORT(hipDeviceReset, succeed);
GFX_EXPORT(hipSetDeviceFlags, succeed);
GFX_EXPORT(hipFuncSetAttribute, succeed);
GFX_EXPORT(hipFuncSetCacheConfig, succeed);
GFX_EXPORT(hipMemPrefetchAsync, succeed);
GFX_EXPORT(hipMemAdvise, succeed);

// Programs look these up whether or not they use them.
static hipError_t refuse(void) { return gfx_refuse(hipErrorNotSupported); }
GFX_EXPORT(hipDeviceEnablePeerAccess, refuse);
GFX_EXPORT(hipGraphAddEmptyNode, refuse);
GFX_EXPORT(hipGraphAddEventRecordNode, refuse);
GFX_EXPORT(hipGraphAddKernelNode, refuse);
GFX_EXPORT(hipGraphAddMemsetNode, refuse);
GFX_EXPORT(hipGraphCreate, refuse);
GFX_EXPORT(hipGraphDestroy, refuse);
GFX_EXPORT(hipGraphExecDestroy, refuse);
GFX_EXPORT(hipGraphInstantiate, refuse);
GFX_EXPORT(hipGraphLaunch, refuse);
GFX_EXPORT(hipStreamBeginCapture, refuse);
GFX_EXPORT(hipStreamEndCapture, refuse);
GFX_EXPORT(hipMallocFromPoolAsync, refuse);
GFX_EXPORT(hipMemPoolCreate, refuse);
GFX_EXPORT(hipMemPoolDestroy, refuse);
GFX_EXPORT(hipMemPoolGetAttribute, refuse);
GFX_EXPORT(hipMemPoolSetAttribute, refuse);
GFX_EXPORT(hipMemPoolTrimTo, refuse);
GFX_EXPORT(hipLaunchCooperativeKernel, refuse);
GFX_EXPORT(hipModuleLaunchCooperativeKernel, refuse);

static hipError_t give(int *out_value, int value) {
  if (out_value) *out_value = value;
  return out_value ? hipSuccess : gfx_refuse(hipErrorInvalidValue);
}

static hipError_t get_version(int *out_version) { return give(out_version, HIP_6_0); }
GFX_EXPORT(hipRuntimeGetVersion, get_version);
GFX_EXPORT(hipDriverGetVersion, get_version);

static hipError_t count_devices(int *out_count) { return give(out_count, 1); }
GFX_EXPORT(hipGetDeviceCount, count_devices);

static hipError_t give_zero(int *out_value) { return give(out_value, 0); }
GFX_EXPORT(hipGetDevice, give_zero);
GFX_EXPORT(hipDeviceCanAccessPeer, give_zero);

static hipError_t check_device(int device) {
  return device ? gfx_refuse(hipErrorInvalidDevice) : hipSuccess;
}
GFX_EXPORT(hipSetDevice, check_device);

static hipError_t get_device(int *out_device, int index) {
  return index ? gfx_refuse(hipErrorInvalidDevice) : give(out_device, 0);
}
GFX_EXPORT(hipDeviceGet, get_device);

static hipError_t get_context(const void **out_context) {
  if (out_context) *out_context = NAME;
  return hipSuccess;
}
GFX_EXPORT(hipCtxCreate, get_context);
GFX_EXPORT(hipCtxGetCurrent, get_context);
GFX_EXPORT(hipCtxPopCurrent, get_context);
GFX_EXPORT(hipDevicePrimaryCtxRetain, get_context);

static hipError_t get_name(char *out_name, int size, int device) {
  if (size > 0) snprintf(out_name, size, NAME);
  return check_device(device);
}
GFX_EXPORT(hipDeviceGetName, get_name);

static hipError_t get_uuid(char *out_bytes, int device) {
  memcpy(out_bytes, GFX_UUID, sizeof GFX_UUID - 1);
  return check_device(device);
}
GFX_EXPORT(hipDeviceGetUuid, get_uuid);

static hipError_t get_total(size_t *out_bytes) {
  *out_bytes = (size_t)irg_memory_capacity();
  return hipSuccess;
}
GFX_EXPORT(hipDeviceTotalMem, get_total);

// For programs that look up all the others by this one.
static hipError_t find_export(const char *name, void **out_function, int version, uint64_t flags,
                              int *out_status) {
  (void)flags;
  Dl_info self;
  void *library = dladdr(NAME, &self) ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
  bool is_renamed = version >= 600 && !strcmp(name, "hipGetDeviceProperties");
  *out_function =
      library ? dlsym(library, is_renamed ? "hipGetDevicePropertiesR0600" : name) : NULL;
  if (library) dlclose(library);
  if (out_status) *out_status = !*out_function;
  return *out_function ? hipSuccess : gfx_refuse(hipErrorInvalidValue);
}
GFX_EXPORT(hipGetProcAddress, find_export);

static hipError_t get_room(size_t *out_free, size_t *out_total) {
  *out_free = *out_total = (size_t)irg_memory_capacity();
  return hipSuccess;
}
GFX_EXPORT(hipMemGetInfo, get_room);

// The struct of properties has had two layouts. A size_t among them has only its low half set.
enum { HIP_5_LAYOUT, HIP_6_LAYOUT };
static const struct {
  hipDeviceAttribute_t attribute;
  int value, offsets[2];
} properties[] = {
    {hipDeviceAttributeMaxSharedMemoryPerBlock, GFX_LDS_BYTES, {264, 296}},
    {hipDeviceAttributeMaxRegistersPerBlock, 65536, {272, 304}},
    {hipDeviceAttributeWarpSize, 64, {276, 308}},
    {hipDeviceAttributeMaxThreadsPerBlock, GFX_MOST_THREADS, {280, 320}},
    {hipDeviceAttributeMaxBlockDimX, GFX_MOST_THREADS, {284, 324}},
    {hipDeviceAttributeMaxBlockDimY, GFX_MOST_THREADS, {288, 328}},
    {hipDeviceAttributeMaxBlockDimZ, GFX_MOST_THREADS, {292, 332}},
    {hipDeviceAttributeMaxGridDimX, INT_MAX, {296, 336}},
    {hipDeviceAttributeMaxGridDimY, 65536, {300, 340}},
    {hipDeviceAttributeMaxGridDimZ, 65536, {304, 344}},
    {hipDeviceAttributeClockRate, 2100000, {308, 348}},
    {hipDeviceAttributeComputeCapabilityMajor, 9, {328, 360}},
    {hipDeviceAttributeComputeCapabilityMinor, 4, {332, 364}},
    {hipDeviceAttributeMultiprocessorCount, 304, {336, 388}},
    {hipDeviceAttributeMaxThreadsPerMultiProcessor, 2048, {344, 624}},
    {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, GFX_LDS_BYTES, {376, 1416}},
    {hipDeviceAttributeCanMapHostMemory, 1, {388, 400}},
    {hipDeviceAttributeManagedMemory, 1, {768, 652}},
    {hipDeviceAttributeConcurrentManagedAccess, 1, {776, 676}},
};

// Any other is a feature that the device lacks.
static hipError_t get_attribute(int *out_value, hipDeviceAttribute_t attribute, int device) {
  int value = 0;
  for (int i = 0; i < IRG_COUNT_OF(properties); i++) {
    if (properties[i].attribute == attribute) value = properties[i].value;
  }
  return device ? gfx_refuse(hipErrorInvalidDevice) : give(out_value, value);
}
GFX_EXPORT(hipDeviceGetAttribute, get_attribute);

static hipError_t describe(char *out, int device, int layout) {
  static const struct {
    size_t size, memory, chip;
  } layouts[] = {{792, 256, 396}, {1472, 288, 1160}};
  if (!out) return gfx_refuse(hipErrorInvalidValue);
  int64_t memory = irg_memory_capacity();
  memset(out, 0, layouts[layout].size);
  memcpy(out, NAME, sizeof NAME);
  memcpy(out + layouts[layout].memory, &memory, sizeof memory);
  memcpy(out + layouts[layout].chip, CHIP, sizeof CHIP);
  for (int i = 0; i < IRG_COUNT_OF(properties); i++)
    memcpy(out + properties[i].offsets[layout], &properties[i].value, sizeof(int));
  return check_device(device);
}

static hipError_t describe_for_hip_5(char *out, int device) {
  return describe(out, device, HIP_5_LAYOUT);
}
GFX_EXPORT(hipGetDeviceProperties, describe_for_hip_5);
GFX_EXPORT(hipGetDevicePropertiesR0000, describe_for_hip_5);

static hipError_t describe_for_hip_6(char *out, int device) {
  return describe(out, device, HIP_6_LAYOUT);
}
GFX_EXPORT(hipGetDevicePropertiesR0600, describe_for_hip_6);

#define NAMED(code) \
  case code: return #code

static const char *name_error(hipError_t code) {
  switch (code) {
    NAMED(hipSuccess);
    NAMED(hipErrorInvalidValue);
    NAMED(hipErrorOutOfMemory);
    NAMED(hipErrorInvalidConfiguration);
    NAMED(hipErrorInvalidDevice);
    NAMED(hipErrorInvalidDeviceFunction);
    NAMED(hipErrorInvalidImage);
    NAMED(hipErrorInvalidSymbol);
    NAMED(hipErrorFileNotFound);
    NAMED(hipErrorNoBinaryForGpu);
    NAMED(hipErrorNotFound);
    NAMED(hipErrorNotSupported);
    NAMED(hipErrorLaunchFailure);
    default: return "hipErrorUnknown";
  }
}
GFX_EXPORT(hipGetErrorName, name_error);
GFX_EXPORT(hipGetErrorString, name_error);
