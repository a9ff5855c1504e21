// What a program in HIP's own language calls: it registers its kernels and variables as it starts,
// and then names each by an address on the host.
#include <stdio.h>

#include "backends/emulator/runtime/runtime.h"

typedef struct {
  const void *host_address;
  hipModule_t *module;  // It holds NULL if the code did not load.
  const char *name;
} registration;

static IRG_VECTOR(registration) registrations;  // Under the device's lock.

typedef struct {
  uint32_t magic, version;
  const void *bundle;
} fat_binary;

static hipModule_t *register_code(const fat_binary *binary) {
  hipModule_t *module = IRG_NEW(hipModule_t, 1);
  if (gfx_load_module(module, binary->bundle) != hipSuccess)
    fputs("irgate emulator: the program has kernels without code for gfx942\n", stderr);
  return module;
}
GFX_EXPORT(__hipRegisterFatBinary, register_code);

static void unregister_code(hipModule_t *module) {
  gfx_unload_module(*module);
  gfx_lock_device();
  for (int i = registrations.count - 1; i >= 0; i--) {
    if (registrations.items[i].module == module)
      registrations.items[i] = registrations.items[--registrations.count];
  }
  gfx_unlock_device(hipSuccess);
  free(module);
}
GFX_EXPORT(__hipUnregisterFatBinary, unregister_code);

static void register_symbol(hipModule_t *module, const void *host_address, const char *host_name,
                            const char *name) {
  (void)host_name;
  gfx_lock_device();
  IRG_PUSH(registrations, (registration){host_address, module, name});
  gfx_unlock_device(hipSuccess);
}
GFX_EXPORT(__hipRegisterFunction, register_symbol);
GFX_EXPORT(__hipRegisterVar, register_symbol);

static hipModule_t module_of(const void *host_address, const char **out_name) {
  hipModule_t module = NULL;
  gfx_lock_device();
  for (int i = 0; i < registrations.count && !module; i++) {
    if (registrations.items[i].host_address != host_address) continue;
    module = *registrations.items[i].module;
    *out_name = registrations.items[i].name;
  }
  gfx_unlock_device(hipSuccess);
  return module;
}

// NULL if it is none that has been registered.
static hipFunction_t function_of(const void *kernel) {
  const char *name = NULL;
  hipModule_t module = module_of(kernel, &name);
  hipFunction_t function = NULL;
  gfx_find_function(&function, module, name);
  return function;
}

static hipError_t describe_kernel(hipFuncAttributes *out_attributes, const void *address) {
  const gfx_kernel *kernel = (const gfx_kernel *)function_of(address);
  if (!kernel) return gfx_refuse(hipErrorInvalidDeviceFunction);
  *out_attributes =
      (hipFuncAttributes){.localSizeBytes = kernel->scratch_bytes,
                          .maxDynamicSharedSizeBytes = GFX_LDS_BYTES - (int)kernel->lds_bytes,
                          .maxThreadsPerBlock = (int)kernel->most_threads,
                          .numRegs = (int)kernel->used_registers,
                          .sharedSizeBytes = kernel->lds_bytes};
  return hipSuccess;
}
GFX_EXPORT(hipFuncGetAttributes, describe_kernel);

static hipError_t count_groups_a_unit(int *out_count, const void *kernel, int threads,
                                      size_t lds_bytes) {
  return gfx_count_groups_a_unit(out_count, function_of(kernel), threads, lds_bytes);
}
GFX_EXPORT(hipOccupancyMaxActiveBlocksPerMultiprocessor, count_groups_a_unit);

static hipError_t launch(const void *kernel, dim3 groups, dim3 threads, void **parameters,
                         size_t lds_bytes, hipStream_t stream) {
  return gfx_launch(function_of(kernel), groups.x, groups.y, groups.z, threads.x, threads.y,
                    threads.z, (unsigned)IRG_MIN(lds_bytes, UINT32_MAX), stream, parameters, NULL);
}
GFX_EXPORT(hipLaunchKernel, launch);

// What stands between <<< and >>>.
static _Thread_local struct {
  dim3 groups, threads;
  size_t lds_bytes;
} configuration;

static hipError_t push_configuration(dim3 groups, dim3 threads, size_t lds_bytes) {
  configuration = (__typeof__(configuration)){groups, threads, lds_bytes};
  return hipSuccess;
}
GFX_EXPORT(__hipPushCallConfiguration, push_configuration);

static hipError_t pop_configuration(dim3 *out_groups, dim3 *out_threads, size_t *out_lds_bytes,
                                    hipStream_t *out_stream) {
  *out_groups = configuration.groups;
  *out_threads = configuration.threads;
  *out_lds_bytes = configuration.lds_bytes;
  *out_stream = NULL;
  return hipSuccess;
}
GFX_EXPORT(__hipPopCallConfiguration, pop_configuration);

// NULL unless the variable has that many bytes from `offset` on.
static char *bytes_of(const void *variable, size_t offset, size_t size) {
  const char *name = NULL;
  hipModule_t module = module_of(variable, &name);
  void *address = NULL;
  size_t whole = 0;
  gfx_find_variable(&address, &whole, module, name);
  return address && offset <= whole && size <= whole - offset ? (char *)address + offset : NULL;
}

static hipError_t get_address(void **out_address, const void *variable) {
  return (*out_address = bytes_of(variable, 0, 0)) ? hipSuccess : gfx_refuse(hipErrorInvalidSymbol);
}
GFX_EXPORT(hipGetSymbolAddress, get_address);

static hipError_t copy_to_variable(const void *variable, const void *from, size_t size,
                                   size_t offset) {
  return gfx_copy(bytes_of(variable, offset, size), from, size, hipMemcpyDefault);
}
GFX_EXPORT(hipMemcpyToSymbol, copy_to_variable);
GFX_EXPORT(hipMemcpyToSymbolAsync, copy_to_variable);

static hipError_t copy_from_variable(void *to, const void *variable, size_t size, size_t offset) {
  return gfx_copy(to, bytes_of(variable, offset, size), size, hipMemcpyDefault);
}
GFX_EXPORT(hipMemcpyFromSymbol, copy_from_variable);
GFX_EXPORT(hipMemcpyFromSymbolAsync, copy_from_variable);
