#include "backends/hip/plan/plan.h"

#include <inttypes.h>
#include <stdio.h>

#include "tensor/tensor.h"

enum { MOST_LAUNCHES = 1 << 20 };

void hip_plan_free(hip_plan *plan) {
  for (int i = 0; i < plan->constants.count; i++) {
    hip_device_free(plan->device, plan->constants.items[i]->address);
  }
  for (int i = 0; i < plan->variables.count; i++) {
    hip_device_free(plan->device, plan->variables.items[i]->address);
  }
  free(plan->constants.items);
  free(plan->variables.items);
  free(plan->launches.items);
  irg_arena_free(&plan->arena);
}

void hip_refuse(hip_plan *plan, const char *format, ...) {
  if (plan->failed) return;
  char detail[256];
  IRG_FORMAT_INTO(detail, format);
  plan->failed = !irg_unsupported(plan->error, "the hip backend has no kernel for %s%s%s",
                                  plan->op_name, *detail ? " " : "", detail);
}

static hip_buffer *find_spare(const hip_plan *plan, size_t size) {
  for (int i = plan->variables.count - 1; i >= 0; i--) {
    hip_buffer *buffer = plan->variables.items[i];
    if (buffer->size == size && buffer->needed_until < plan->position) return buffer;
  }
  return NULL;
}

static hip_buffer *allocate(hip_plan *plan, size_t size, bool is_constant) {
  hip_buffer *buffer = IRG_ARENA_NEW(&plan->arena, hip_buffer, 1);
  *buffer = (hip_buffer){.size = size, .is_constant = is_constant};
  if (plan->failed || size == 0) return buffer;
  plan->failed = !hip_device_allocate(plan->device, size, &buffer->address, plan->error);
  if (is_constant) {
    IRG_PUSH(plan->constants, buffer);
  } else {
    IRG_PUSH(plan->variables, buffer);
  }
  return buffer;
}

hip_view hip_new(hip_plan *plan, irg_element element, const irg_shape *shape, bool is_constant) {
  int64_t count = irg_shape_count(shape);
  if (count > HIP_MOST_ELEMENTS) hip_refuse(plan, "on a tensor of 2^31 elements or more");
  if (irg_element_bytes(element) > 8) hip_refuse(plan, "on %s", irg_element_name(element));
  plan->failed = plan->failed || !irg_tensor_check_size(element, shape, plan->error);
  size_t size = (size_t)count * irg_element_bytes(element);
  hip_buffer *buffer = is_constant ? NULL : find_spare(plan, size);
  if (!buffer) buffer = allocate(plan, size, is_constant);
  buffer->needed_until = plan->position;
  return hip_view_dense(buffer, element, shape);
}

hip_view hip_upload(hip_plan *plan, irg_element element, const irg_shape *shape, const void *data) {
  hip_view view = hip_new(plan, element, shape, true);
  plan->failed =
      plan->failed || !hip_device_copy(plan->device, view.buffer->address, data, view.buffer->size,
                                       hipMemcpyHostToDevice, plan->error);
  return view;
}

hip_view hip_scalar(hip_plan *plan, irg_element element, const void *data) {
  return hip_upload(plan, element, &(irg_shape){0}, data);
}

bool hip_download(const hip_device *device, const hip_view *view, void *out_data,
                  irg_error *error) {
  int64_t count = irg_shape_count(&view->shape), bytes = irg_element_bytes(view->element);
  return count == 0 ||
         hip_device_copy(device, out_data, view->buffer->address + view->offset * bytes,
                         count * bytes, hipMemcpyDeviceToHost, error);
}

uint64_t hip_address(const hip_view *view) {
  return (uintptr_t)view->buffer->address + view->offset * irg_element_bytes(view->element);
}

void hip_emit(hip_plan *plan, const char *kernel, const hip_view *output, int64_t groups_across,
              int64_t groups_down, const void *arguments, size_t argument_bytes) {
  if (groups_across > UINT32_MAX / HIP_THREADS) {
    hip_refuse(plan, "in %" PRId64 " workgroups", groups_across);
  }
  if (plan->launches.count == MOST_LAUNCHES) hip_refuse(plan, "after %d launches", MOST_LAUNCHES);
  if (plan->failed || irg_shape_count(&output->shape) == 0) return;
  hip_launch launch = {
      .groups = {(uint32_t)groups_across, (uint32_t)groups_down},
      .arguments = irg_arena_copy(&plan->arena, arguments, 1, argument_bytes),
      .argument_bytes = argument_bytes,
      .location = plan->location,
  };
  if (!hip_device_find_kernel(plan->device, kernel, &launch.kernel, plan->error)) {
    plan->failed = true;
  } else if (output->buffer->is_constant) {
    plan->failed = !hip_device_launch(plan->device, &launch, plan->error);
  } else {
    IRG_PUSH(plan->launches, launch);
  }
}
