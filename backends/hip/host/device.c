#include "backends/hip/host/device.h"

#include <stdio.h>
#include <string.h>

#include "backends/emulator/image.h"
#include "backends/hip/host/code.h"
#include "backends/hip/kernels/arguments.h"

static bool check(const hip_device *device, hipError_t code, const char *call, irg_error *error) {
  if (code == hipSuccess) return true;
  if (device->runtime.emulator && device->runtime.emulator->take_fault(error)) return false;
  return irg_fail(error, "%s gave %s (%d)", call, device->runtime.hipGetErrorName(code), (int)code);
}

#define CALL(name, ...) check(device, device->runtime.name(__VA_ARGS__), #name, error)

static bool choose_card(hip_device *device, int index, irg_error *error) {
  hipError_t started = device->runtime.hipInit(0);
  int version = 0, count = 0;
  // With no card, the version may be refused too.
  bool knows_version = device->runtime.hipRuntimeGetVersion(&version) == hipSuccess;
  int major = version / HIP_MAJOR_UNIT, minor = version % HIP_MAJOR_UNIT / HIP_MINOR_UNIT;
  if (knows_version && version < HIP_LEAST_VERSION) {
    return irg_fail(error, "the runtime is HIP %d.%d, and gfx942 needs 6.0 or later", major, minor);
  }
  if (started == hipErrorNoDevice ||
      device->runtime.hipGetDeviceCount(&count) == hipErrorNoDevice) {
    return irg_fail(error,
                    "no device: the HIP runtime loaded, and finds no AMD GPU (is /dev/kfd there, "
                    "and open to you?); hip:device=emulator needs none");
  }
  IRG_TRY(check(device, started, "hipInit", error) && CALL(hipGetDeviceCount, &count));
  if (index >= count)
    return irg_fail(error, "no device %d: the HIP runtime finds %d", index, count);

  hipDeviceProp_t properties = {0};
  IRG_TRY(CALL(hipGetDeviceProperties, &properties, index));
  irg_view features = {properties.gcnArchName,
                       strnlen(properties.gcnArchName, sizeof properties.gcnArchName)};
  irg_view name = {properties.name, strnlen(properties.name, sizeof properties.name)};
  irg_view chip = irg_view_split(&features, ':');
  if (!irg_view_is(chip, "gfx942")) {
    return irg_fail(error, "another chip: device %d (%.*s) is %.*s, and the kernels are for gfx942",
                    index, IRG_VIEW_ARGS(name), IRG_VIEW_ARGS(chip));
  }
  snprintf(device->name, sizeof device->name, "%.*s", (int)IRG_MIN(name.length, 127), name.data);
  device->description = device->runtime.emulator
                            ? irg_duplicate("gfx942 emulator")
                            : irg_format("%.*s, HIP %d.%d", IRG_VIEW_ARGS(name), major, minor);
  return CALL(hipSetDevice, index);
}

bool hip_device_open(hip_device *device, int index, irg_error *error) {
  IRG_TRY(choose_card(device, index, error) && CALL(hipStreamCreate, &device->stream) &&
          CALL(hipEventCreate, &device->start) && CALL(hipEventCreate, &device->stop));
  for (const hip_code_object *code = hip_code_objects; code->name; code++) {
    IRG_TRY(hip_device_load(device, irg_view_between(code->start, code->end), error));
  }
  return true;
}

// Whatever was asked for has been delivered by now, so a failure to clean up has nobody to tell.
void hip_device_close(hip_device *device) {
  const hip_runtime *runtime = &device->runtime;
  for (int i = 0; i < device->modules.count; i++)
    runtime->hipModuleUnload(device->modules.items[i]);
  if (device->start) runtime->hipEventDestroy(device->start);
  if (device->stop) runtime->hipEventDestroy(device->stop);
  if (device->stream) runtime->hipStreamDestroy(device->stream);
  free(device->modules.items);
  free(device->description);
}

void hip_device_free(const hip_device *device, char *address) {
  if (address) device->runtime.hipFree(address);
}

bool hip_device_load(hip_device *device, irg_view image, irg_error *error) {
  IRG_TRY(gfx_elf_check(image, error));
  hipModule_t module;
  hipError_t code = device->runtime.hipModuleLoadData(&module, image.data);
  if (code == hipErrorNoBinaryForGpu) return irg_fail(error, "the code object is for another chip");
  IRG_TRY(check(device, code, "hipModuleLoadData", error));
  IRG_PUSH(device->modules, module);
  return true;
}

bool hip_device_find_kernel(const hip_device *device, const char *name, hip_kernel *out_kernel,
                            irg_error *error) {
  hipFunction_t function = NULL;
  hipError_t code = hipErrorNotFound;
  for (int i = device->modules.count - 1; i >= 0 && code == hipErrorNotFound; i--) {
    code = device->runtime.hipModuleGetFunction(&function, device->modules.items[i], name);
  }
  *out_kernel = (hip_kernel){.name = name, .function = function};
  return (check(device, code, "hipModuleGetFunction", error) &&
          CALL(hipFuncGetAttribute, &out_kernel->register_count, HIP_FUNC_ATTRIBUTE_NUM_REGS,
               function) &&
          CALL(hipFuncGetAttribute, &out_kernel->lds_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
               function)) ||
         irg_fail_within(error, "%s", name);
}

bool hip_device_allocate(const hip_device *device, size_t size, char **out_address,
                         irg_error *error) {
  void *address = NULL;
  if (!CALL(hipMalloc, &address, size)) return irg_fail_within(error, "allocating %zu bytes", size);
  *out_address = address;
  return CALL(hipMemsetAsync, address, 0xFF, size, device->stream);
}

bool hip_device_copy(const hip_device *device, void *to, const void *from, size_t size,
                     hipMemcpyKind direction, irg_error *error) {
  return size == 0 || (CALL(hipMemcpyAsync, to, from, size, direction, device->stream) &&
                       CALL(hipStreamSynchronize, device->stream));
}

bool hip_device_launch(const hip_device *device, const hip_launch *launch, irg_error *error) {
  size_t size = launch->argument_bytes;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, (void *)launch->arguments,
                   HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  return CALL(hipModuleLaunchKernel, launch->kernel.function, launch->groups[0], launch->groups[1],
              1, HIP_THREADS, 1, 1, 0, device->stream, NULL, extra) ||
         irg_fail_at(error, launch->location);
}

static bool run_once(const hip_device *device, const hip_commands *commands, int64_t *out_launches,
                     irg_error *error) {
  *out_launches = 0;
  for (int next = 0; next < commands->count;) {
    const hip_command *command = &commands->items[next++];
    uint8_t holds = false;
    if (!command->is_jump) {
      IRG_TRY(hip_device_launch(device, &command->launch, error));
      ++*out_launches;
      continue;
    }
    IRG_TRY(!command->condition ||
            hip_device_copy(device, &holds, command->condition, 1, hipMemcpyDeviceToHost, error));
    if (!holds) next = command->target;
  }
  return true;
}

bool hip_device_run(const hip_device *device, const hip_commands *commands, int64_t repeats,
                    hip_run *out_run, irg_error *error) {
  IRG_TRY(CALL(hipEventRecord, device->start, device->stream));
  for (int64_t repeat = 0; repeat < repeats; repeat++)
    IRG_TRY(run_once(device, commands, &out_run->launches, error));
  float ms;
  IRG_TRY(CALL(hipEventRecord, device->stop, device->stream) &&
          CALL(hipStreamSynchronize, device->stream) &&
          CALL(hipEventElapsedTime, &ms, device->start, device->stop));
  out_run->ns = (int64_t)(ms * 1e6);
  return true;
}
