// A gfx942, real or emulated, with the kernels loaded. Every HIP call is made and checked here.
#ifndef IRGATE_BACKENDS_HIP_HOST_DEVICE_H
#define IRGATE_BACKENDS_HIP_HOST_DEVICE_H

#include "backends/hip/host/runtime.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct {
  hip_runtime runtime;
  char *description;
  char name[128];  // The card's.
  hipStream_t stream;
  hipEvent_t start, stop;
  IRG_VECTOR(hipModule_t) modules;
} hip_device;

typedef struct {
  const char *name;
  hipFunction_t function;
  int register_count, lds_bytes;
} hip_kernel;

typedef struct {
  hip_kernel kernel;
  uint32_t groups[2];
  const void *arguments;
  size_t argument_bytes;
  irg_location location;  // Of the op that it serves.
} hip_launch;

// A launch, or a jump to the command `target`. With a `condition`, which is a byte on the device,
// it jumps only if that is 0.
typedef struct {
  hip_launch launch;
  bool is_jump;
  const char *condition;
  int target;
} hip_command;

typedef IRG_VECTOR(hip_command) hip_commands;

// `runtime` is set, and the rest is zeros. Close the device in any case.
IRG_MUST_USE bool hip_device_open(hip_device *device, int index, irg_error *error);
void hip_device_close(hip_device *device);

// Its kernels take the place of earlier ones of the same names. `image` must outlive the device.
IRG_MUST_USE bool hip_device_load(hip_device *device, irg_view image, irg_error *error);

// `name` must outlive the kernel.
IRG_MUST_USE bool hip_device_find_kernel(const hip_device *device, const char *name,
                                         hip_kernel *out_kernel, irg_error *error);

// The memory is all ones, so that a float that no kernel writes is NaN. `size` is not 0.
IRG_MUST_USE bool hip_device_allocate(const hip_device *device, size_t size, char **out_address,
                                      irg_error *error);
void hip_device_free(const hip_device *device, char *address);

// Returns once the copy, and all that came before it, is done.
IRG_MUST_USE bool hip_device_copy(const hip_device *device, void *to, const void *from, size_t size,
                                  hipMemcpyKind direction, irg_error *error);

// Only queues it.
IRG_MUST_USE bool hip_device_launch(const hip_device *device, const hip_launch *launch,
                                    irg_error *error);

typedef struct {
  int64_t ns;        // Between HIP events around all of it.
  int64_t launches;  // Of the last time through.
} hip_run;

// Goes through the commands `repeats` times over.
IRG_MUST_USE bool hip_device_run(const hip_device *device, const hip_commands *commands,
                                 int64_t repeats, hip_run *out_run, irg_error *error);

#endif
