#include "backends/hip/plan/plan.h"

#include <inttypes.h>
#include <stdio.h>

#include "tensor/tensor.h"

enum { MOST_LAUNCHES = 1 << 18 };

void hip_plan_free(hip_plan *plan) {
  for (int i = 0; i < plan->constants.count; i++) {
    hip_device_free(plan->device, plan->constants.items[i]->address);
  }
  for (int i = 0; i < plan->variables.count; i++) {
    hip_device_free(plan->device, plan->variables.items[i]->address);
  }
  free(plan->constants.items);
  free(plan->variables.items);
  free(plan->commands.items);
  irg_arena_free(&plan->arena);
}

void hip_refuse(hip_plan *plan, const char *format, ...) {
  if (plan->failed) return;
  char detail[256];
  IRG_FORMAT_INTO(detail, format);
  plan->failed = !irg_unsupported(plan->error, "the hip backend has no kernel for %s%s%s",
                                  plan->op_name, *detail ? " " : "", detail);
}

static bool take_over_spare(hip_plan *plan, hip_buffer *buffer) {
  for (int i = plan->variables.count - 1; i >= 0; i--) {
    hip_buffer **owner = &plan->variables.items[i];
    if ((*owner)->size != buffer->size || (*owner)->needed_until >= plan->position ||
        (*owner)->is_held)
      continue;
    buffer->address = (*owner)->address;
    *owner = buffer;
    return true;
  }
  return false;
}

void hip_allocate(hip_plan *plan, hip_buffer *buffer) {
  buffer->recipe = NULL;
  irg_shape bytes = {1, {(int64_t)buffer->size}};
  plan->failed = plan->failed || !irg_tensor_check_size(IRG_U8, &bytes, plan->error);
  if (plan->failed || buffer->size == 0 || (!buffer->is_constant && take_over_spare(plan, buffer)))
    return;
  plan->failed = !hip_device_allocate(plan->device, buffer->size, &buffer->address, plan->error);
  if (buffer->is_constant) {
    IRG_PUSH(plan->constants, buffer);
  } else {
    IRG_PUSH(plan->variables, buffer);
  }
}

hip_view hip_declare(hip_plan *plan, irg_element element, const irg_shape *shape,
                     bool is_constant) {
  if (!irg_shape_is_sane(shape) || irg_shape_count(shape) > HIP_MOST_ELEMENTS)
    hip_refuse(plan, "on a tensor of 2^31 elements or more");
  if (irg_element_bytes(element) > 8) hip_refuse(plan, "on %s", irg_element_name(element));
  hip_buffer *buffer = IRG_ARENA_NEW(&plan->arena, hip_buffer, 1);
  *buffer = (hip_buffer){.size = (size_t)irg_shape_count(shape) * irg_element_bytes(element),
                         .is_constant = is_constant,
                         .needed_until = plan->position};
  return hip_view_dense(buffer, element, shape);
}

hip_view hip_new(hip_plan *plan, irg_element element, const irg_shape *shape, bool is_constant) {
  hip_view view = hip_declare(plan, element, shape, is_constant);
  hip_allocate(plan, view.buffer);
  return view;
}

hip_view hip_upload(hip_plan *plan, irg_element element, const irg_shape *shape, const void *data) {
  hip_view view = hip_new(plan, element, shape, true);
  plan->failed =
      plan->failed || !hip_device_copy(plan->device, view.buffer->address, data, view.buffer->size,
                                       hipMemcpyHostToDevice, plan->error);
  return view;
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

void hip_emit(hip_plan *plan, const char *kernel, bool is_constant, int64_t groups_across,
              int64_t groups_down, const void *arguments, size_t argument_bytes) {
  if (groups_across > UINT32_MAX / HIP_THREADS) {
    hip_refuse(plan, "in %" PRId64 " workgroups", groups_across);
  }
  if (plan->commands.count >= MOST_LAUNCHES) hip_refuse(plan, "after %d launches", MOST_LAUNCHES);
  if (plan->failed || groups_across == 0) return;
  hip_launch launch = {
      .groups = {(uint32_t)groups_across, (uint32_t)groups_down},
      .arguments = arguments,
      .argument_bytes = argument_bytes,
      .location = plan->location,
  };
  if (!hip_device_find_kernel(plan->device, kernel, &launch.kernel, plan->error)) {
    plan->failed = true;
  } else if (is_constant) {
    plan->failed = !hip_device_launch(plan->device, &launch, plan->error);
  } else {
    launch.arguments = irg_arena_copy(&plan->arena, arguments, 1, argument_bytes);
    IRG_PUSH(plan->commands, (hip_command){.launch = launch});
  }
}

int hip_emit_jump(hip_plan *plan, const hip_view *condition) {
  const char *address =
      condition && !plan->failed ? condition->buffer->address + condition->offset : NULL;
  IRG_PUSH(plan->commands, (hip_command){.is_jump = true, .condition = address});
  return plan->commands.count - 1;
}
