// A program planned for one set of input shapes, with its buffers on the device.
#ifndef IRGATE_BACKENDS_HIP_EXECUTABLE_H
#define IRGATE_BACKENDS_HIP_EXECUTABLE_H

#include "backends/hip/host/device.h"
#include "irgate/backend.h"

typedef struct hip_executable hip_executable;

IRG_MUST_USE hip_executable *hip_compile(const hip_device *device,
                                         const irg_backend_program *program, irg_error *error);
void hip_executable_free(hip_executable *executable);

IRG_MUST_USE bool hip_executable_bind(hip_executable *executable,
                                      const irg_backend_tensor *const *inputs, irg_error *error);

// Gives the time of all the runs by the device's clock.
IRG_MUST_USE bool hip_executable_run(hip_executable *executable, int64_t count, int64_t *out_ns,
                                     irg_error *error);

IRG_MUST_USE bool hip_executable_fetch(const hip_executable *executable, size_t index,
                                       irg_backend_sink *sink, irg_error *error);
void hip_executable_report(const hip_executable *executable, irg_backend_reporter *reporter);

#endif
