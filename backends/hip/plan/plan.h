// A program as buffers on the device and a list of launches.
//
// Shapes are known when it is planned. What depends only on constants and weights is launched at
// once, so sizes are folded by the same kernels as data, and the host computes no element.
//
// The first failure sticks. After it these functions do nothing, and return views without memory.
#ifndef IRGATE_BACKENDS_HIP_PLAN_PLAN_H
#define IRGATE_BACKENDS_HIP_PLAN_PLAN_H

#include "backends/hip/host/device.h"
#include "backends/hip/plan/view.h"

typedef struct hip_buffer {
  char *address;  // NULL if it is empty.
  size_t size;
  bool is_constant;  // Written while planning, and never again.
  int needed_until;  // The last op that reads it. Later ones may take it over.
} hip_buffer;

typedef struct {
  const hip_device *device;
  irg_arena arena;
  IRG_VECTOR(hip_buffer *) constants, variables;
  IRG_VECTOR(hip_launch) launches;

  // The op that is being planned.
  int position;
  irg_location location;
  const char *op_name;

  irg_error *error;
  bool failed;
} hip_plan;

void hip_plan_free(hip_plan *plan);

// Makes the current op `unsupported`: "the hip backend has no kernel for OP" and then the text.
void hip_refuse(hip_plan *plan, const char *format, ...) IRG_PRINTF(2, 3);

// Dense and uninitialised. A variable has exactly its size, so that the emulator sees an overrun.
hip_view hip_new(hip_plan *plan, irg_element element, const irg_shape *shape, bool is_constant);

hip_view hip_upload(hip_plan *plan, irg_element element, const irg_shape *shape, const void *data);
hip_view hip_scalar(hip_plan *plan, irg_element element, const void *data);

// The view is dense.
IRG_MUST_USE bool hip_download(const hip_device *device, const hip_view *view, void *out_data,
                               irg_error *error);

// Of the view's first element, on the device.
uint64_t hip_address(const hip_view *view);

// Launches a kernel now if `output` is constant, else at each run. The arguments are copied.
void hip_emit(hip_plan *plan, const char *kernel, const hip_view *output, int64_t groups_across,
              int64_t groups_down, const void *arguments, size_t argument_bytes);

#endif
