// From a call of `hipModuleLaunchKernel` to a dispatch.
#include "backends/emulator/runtime/runtime.h"

// What a kernel can read of HSA's packet for its dispatch.
typedef struct {
  uint16_t header, dimension_count, threads[3], reserved;
  uint32_t grid[3], scratch_bytes, lds_bytes;
  uint64_t kernel, arguments, also_reserved, signal;
} packet;
_Static_assert(sizeof(packet) == 64, "as HSA has it");

static bool is_hidden(const gfx_parameter *parameter) {
  return irg_view_starts_with(irg_view_of(parameter->kind), "hidden_");
}

static uint16_t dimension_count(const gfx_dispatch *dispatch) {
  uint16_t count = 3;
  while (count > 1 && dispatch->groups[count - 1] * dispatch->threads[count - 1] == 1) count--;
  return count;
}

// Those not named here are offsets and remainders, or for services such as printf, and stay zero.
static uint64_t hidden_value(const gfx_dispatch *dispatch, irg_view kind) {
  if (irg_view_is(kind, "hidden_grid_dims")) return dimension_count(dispatch);
  if (irg_view_is(kind, "hidden_dynamic_lds_size"))
    return dispatch->lds_bytes - dispatch->kernel->lds_bytes;
  const uint32_t *sizes = irg_view_consume(&kind, "hidden_block_count_")  ? dispatch->groups
                          : irg_view_consume(&kind, "hidden_group_size_") ? dispatch->threads
                                                                          : NULL;
  return sizes && irg_view_among(kind, "x y z") ? sizes[kind.data[0] - 'x'] : 0;
}

static uint32_t explicit_bytes(const gfx_kernel *kernel) {
  if (!kernel->parameters) return kernel->argument_bytes;
  uint32_t end = 0;
  for (int i = 0; i < kernel->parameter_count; i++) {
    const gfx_parameter *each = &kernel->parameters[i];
    if (!is_hidden(each)) end = IRG_MAX(end, each->offset + each->size);
  }
  return end;
}

static bool copy_packed(const gfx_kernel *kernel, void **extra, char *to, irg_error *error) {
  const void *bytes = NULL;
  size_t size = 0, wanted = explicit_bytes(kernel);
  for (; extra && *extra && *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) bytes = extra[1];
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE) size = *(const size_t *)extra[1];
  }
  if (wanted && (!bytes || size < wanted))
    return irg_fail(error, "%s takes %zu bytes of arguments, not %zu", kernel->name, wanted, size);
  if (wanted) memcpy(to, bytes, wanted);
  return true;
}

static bool lay_out_arguments(const gfx_dispatch *dispatch, void **parameters, void **extra,
                              char *to, irg_error *error) {
  const gfx_kernel *kernel = dispatch->kernel;
  if (parameters && !kernel->parameters && kernel->argument_bytes)
    return irg_fail(error, "%s has no metadata, so its arguments must come packed", kernel->name);
  IRG_TRY(parameters || copy_packed(kernel, extra, to, error));
  for (int i = 0; kernel->parameters && i < kernel->parameter_count; i++) {
    const gfx_parameter *each = &kernel->parameters[i];
    if (is_hidden(each)) {
      uint64_t value = hidden_value(dispatch, irg_view_of(each->kind));
      memcpy(to + each->offset, &value, IRG_MIN(each->size, sizeof value));
    } else if (parameters) {
      memcpy(to + each->offset, *parameters++, each->size);
    }
  }
  return true;
}

static packet packet_of(const gfx_dispatch *dispatch) {
  packet result = {.dimension_count = dimension_count(dispatch),
                   .scratch_bytes = dispatch->kernel->scratch_bytes,
                   .lds_bytes = dispatch->lds_bytes,
                   .arguments = (uintptr_t)dispatch->arguments};
  for (int d = 0; d < 3; d++) {
    result.threads[d] = (uint16_t)dispatch->threads[d];
    result.grid[d] = dispatch->groups[d] * dispatch->threads[d];
  }
  return result;
}

// The ranges that the arguments point into, with the arguments themselves and the kernel's image.
static gfx_range *named_ranges(const gfx_device *device, gfx_dispatch *dispatch) {
  size_t count = dispatch->kernel->argument_bytes / 8;
  gfx_range *ranges = IRG_NEW(gfx_range, count + 2);
  dispatch->range_count = 0;
  for (size_t i = 0; i < count + 2; i++) {
    uint64_t address = i < count    ? ((const uint64_t *)dispatch->arguments)[i]
                       : i == count ? (uintptr_t)dispatch->arguments
                                    : (uintptr_t)dispatch->kernel->object->image.start;
    const gfx_range *range = gfx_range_holding(device, address);
    if (!range) continue;
    int place = dispatch->range_count++;
    for (; place > 0 && ranges[place - 1].start > range->start; place--)
      ranges[place] = ranges[place - 1];
    ranges[place] = *range;
  }
  return ranges;
}

static bool run(gfx_device *device, gfx_dispatch dispatch, void **parameters, void **extra,
                irg_error *error) {
  // The compiler counts on room to widen a load of the last arguments.
  size_t size = (dispatch.kernel->argument_bytes / sizeof(packet) + 2) * sizeof(packet);
  char *arguments = IRG_NEW(char, size + sizeof(packet));
  dispatch.arguments = arguments;
  packet described = packet_of(&dispatch);
  dispatch.packet = memcpy(arguments + size, &described, sizeof described);
  gfx_add_range(device, (gfx_range){arguments, size + sizeof(packet), true, true});
  bool ok = lay_out_arguments(&dispatch, parameters, extra, arguments, error);
  dispatch.is_strict = device->is_strict;
  dispatch.range_count = device->ranges.count;
  gfx_range *named = dispatch.is_strict ? named_ranges(device, &dispatch) : NULL;
  dispatch.ranges = named ? named : device->ranges.items;
  ok = ok && gfx_run(&device->units, &dispatch, &device->tally, error);
  gfx_remove_range(device, arguments);
  free(named);
  free(arguments);
  return ok;
}

static bool is_possible(const gfx_dispatch *dispatch, uint64_t added_lds_bytes) {
  const gfx_kernel *kernel = dispatch->kernel;
  double threads = 1, groups = 1;
  for (int d = 0; d < 3; d++) {
    IRG_TRY((uint64_t)dispatch->groups[d] * dispatch->threads[d] <= UINT32_MAX);
    threads *= dispatch->threads[d];
    groups *= dispatch->groups[d];
  }
  return groups >= 1 && groups < 0x1p62 && threads >= 1 && threads <= GFX_MOST_THREADS &&
         (!kernel->most_threads || threads <= kernel->most_threads) &&
         kernel->lds_bytes + added_lds_bytes <= GFX_LDS_BYTES;
}

hipError_t gfx_launch(hipFunction_t function, unsigned groups_x, unsigned groups_y,
                      unsigned groups_z, unsigned threads_x, unsigned threads_y, unsigned threads_z,
                      unsigned lds_bytes, hipStream_t stream, void **parameters, void **extra) {
  (void)stream;
  gfx_kernel *kernel = (gfx_kernel *)function;
  gfx_dispatch dispatch = {kernel,
                           {groups_x, groups_y, groups_z},
                           {threads_x, threads_y, threads_z},
                           .lds_bytes = kernel ? kernel->lds_bytes + lds_bytes : 0};
  gfx_device *device = gfx_lock_device();
  irg_error error;
  if (!kernel) return gfx_unlock_device(gfx_refuse(hipErrorInvalidDeviceFunction));
  if (!is_possible(&dispatch, lds_bytes))
    return gfx_unlock_device(gfx_refuse(hipErrorInvalidConfiguration));
  if (!device->has_fault &&
      !(gfx_kernel_prepare(kernel, &error) && run(device, dispatch, parameters, extra, &error)))
    gfx_note_fault(device, &error);
  return gfx_unlock_device(device->has_fault ? gfx_refuse(hipErrorLaunchFailure) : hipSuccess);
}
GFX_EXPORT(hipModuleLaunchKernel, gfx_launch);
