#include "backends/hip/emulator/emulator.h"

#include <string.h>

#include "base/system.h"

enum { ALIGNMENT = 256, MOST_GROUPS_DOWN = 65535 };

// It takes the ALIGNMENT bytes before its buffer.
typedef struct allocation {
  size_t size;
  struct allocation *next, **link;  // Among those of a stream.
} allocation;

struct ihipStream_t {
  allocation *allocations;
  gfx_counters counters;
  irg_error fault;
};

struct ihipModule_t {
  gfx_object object;
};

struct ihipEvent_t {
  int64_t ns;
};

static allocation *allocation_of(void *buffer) {
  return (allocation *)(void *)((char *)buffer - ALIGNMENT);
}

// The buffer that holds `address`, or an empty range.
static gfx_range find_buffer(hipStream_t stream, uint64_t address) {
  for (allocation *each = stream->allocations; each; each = each->next) {
    char *start = (char *)each + ALIGNMENT;
    if (address - (uintptr_t)start < each->size) return (gfx_range){start, each->size};
  }
  return (gfx_range){0};
}

static hipError_t initialize(unsigned flags) { return flags ? hipErrorInvalidValue : hipSuccess; }

static hipError_t get_version(int *out_version) {
  *out_version = HIP_LEAST_VERSION;
  return hipSuccess;
}

static hipError_t count_devices(int *out_count) {
  *out_count = 1;
  return hipSuccess;
}

static hipError_t set_device(int device) { return device ? hipErrorInvalidDevice : hipSuccess; }

static hipError_t get_properties(hipDeviceProp_t *out_properties, int device) {
  *out_properties = (hipDeviceProp_t){.name = "emulator", .gcnArchName = "gfx942"};
  return set_device(device);
}

static const char *get_error_name(hipError_t code) {
  switch (code) {
    case hipErrorOutOfMemory: return "hipErrorOutOfMemory";
    case hipErrorInvalidConfiguration: return "hipErrorInvalidConfiguration";
    case hipErrorInvalidDevice: return "hipErrorInvalidDevice";
    case hipErrorInvalidImage: return "hipErrorInvalidImage";
    case hipErrorNoBinaryForGpu: return "hipErrorNoBinaryForGpu";
    case hipErrorNotFound: return "hipErrorNotFound";
    case hipErrorLaunchFailure: return "hipErrorLaunchFailure";
    default: return "hipErrorInvalidValue";
  }
}

static hipError_t create_stream(hipStream_t *out_stream) {
  *out_stream = IRG_NEW(struct ihipStream_t, 1);
  return hipSuccess;
}

static hipError_t synchronize(hipStream_t stream) {
  return stream ? hipSuccess : hipErrorInvalidValue;
}

static hipError_t destroy_stream(hipStream_t stream) {
  for (allocation *each = stream->allocations; each; each = each->next) each->link = NULL;
  free(stream);
  return hipSuccess;
}

static hipError_t allocate(void **out_buffer, size_t size) {
  void *block;
  if (size > SIZE_MAX / 2 || posix_memalign(&block, ALIGNMENT, ALIGNMENT + size)) {
    return hipErrorOutOfMemory;
  }
  *(allocation *)block = (allocation){.size = size};
  *out_buffer = (char *)block + ALIGNMENT;
  return hipSuccess;
}

static hipError_t release(void *buffer) {
  allocation *block = allocation_of(buffer);
  if (block->link) *block->link = block->next;
  if (block->link && block->next) block->next->link = block->link;
  free(block);
  return hipSuccess;
}

static hipError_t set_memory(void *buffer, int value, size_t size, hipStream_t stream) {
  allocation *block = allocation_of(buffer);
  if (!stream || size != block->size) return hipErrorInvalidValue;
  if (!block->link) {
    *block = (allocation){size, stream->allocations, &stream->allocations};
    if (block->next) block->next->link = &block->next;
    stream->allocations = block;
  }
  memset(buffer, value, size);
  return hipSuccess;
}

static hipError_t copy(void *to, const void *from, size_t size, hipMemcpyKind kind,
                       hipStream_t stream) {
  if (!stream || (kind != hipMemcpyHostToDevice && kind != hipMemcpyDeviceToHost)) {
    return hipErrorInvalidValue;
  }
  uintptr_t address = (uintptr_t)(kind == hipMemcpyHostToDevice ? to : from);
  gfx_range buffer = find_buffer(stream, address);
  if (!buffer.start || size > buffer.size - (address - (uintptr_t)buffer.start)) {
    return hipErrorInvalidValue;
  }
  memcpy(to, from, size);
  return hipSuccess;
}

static hipError_t unload_module(hipModule_t module) {
  gfx_object_free(&module->object);
  free(module);
  return hipSuccess;
}

static hipError_t load_module(hipModule_t *out_module, const void *image) {
  hipModule_t module = IRG_NEW(struct ihipModule_t, 1);
  irg_error error;
  if (!gfx_object_read((irg_view){image, gfx_object_size(image)}, &module->object, &error)) {
    unload_module(module);
    return error.kind == IRG_ERROR_UNSUPPORTED ? hipErrorNoBinaryForGpu : hipErrorInvalidImage;
  }
  *out_module = module;
  return hipSuccess;
}

static hipError_t get_function(hipFunction_t *out_function, hipModule_t module, const char *name) {
  *out_function = (hipFunction_t)gfx_object_find(&module->object, name);
  return *out_function ? hipSuccess : hipErrorNotFound;
}

static hipError_t get_attribute(int *out_value, hipFunction_attribute attribute,
                                hipFunction_t function) {
  const gfx_kernel *kernel = (const gfx_kernel *)function;
  switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_NUM_REGS: *out_value = (int)kernel->vgpr_count; return hipSuccess;
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      *out_value = (int)kernel->lds_bytes;
      return hipSuccess;
    default: return hipErrorInvalidValue;
  }
}

// A kernel may touch only the buffers that its arguments point into. That is stricter than the
// card, where a stray access may land in some other buffer and go unseen.
static bool run(gfx_dispatch dispatch, const void *arguments, size_t size, hipStream_t stream) {
  if (size != dispatch.kernel->argument_bytes) {
    return irg_fail(&stream->fault, "%s takes %u bytes of arguments, not %zu",
                    dispatch.kernel->name, dispatch.kernel->argument_bytes, size);
  }
  // The compiler counts on room to widen a load of the last arguments.
  size_t word_count = 2 * IRG_CEIL_DIV(size, 16);
  uint64_t *words = memcpy(IRG_NEW(uint64_t, word_count), arguments, size);
  gfx_range *ranges = IRG_NEW(gfx_range, 1 + word_count);
  ranges[dispatch.range_count++] = (gfx_range){(char *)words, word_count * sizeof *words};
  for (size_t i = 0; i < word_count; i++) {
    ranges[dispatch.range_count] = words[i] ? find_buffer(stream, words[i]) : (gfx_range){0};
    dispatch.range_count += ranges[dispatch.range_count].start != NULL;
  }
  dispatch.ranges = ranges;
  bool ok = gfx_run(&dispatch, &stream->counters, &stream->fault);
  free(ranges);
  free(words);
  return ok;
}

static hipError_t launch(hipFunction_t function, unsigned groups_x, unsigned groups_y,
                         unsigned groups_z, unsigned threads_x, unsigned threads_y,
                         unsigned threads_z, unsigned dynamic_lds_bytes, hipStream_t stream,
                         void **parameters, void **extra) {
  if (!stream || parameters || !extra || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
      extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[4] != HIP_LAUNCH_PARAM_END) {
    return hipErrorInvalidValue;
  }
  if (!groups_x || !groups_y || !groups_z || IRG_MAX(groups_y, groups_z) > MOST_GROUPS_DOWN ||
      !threads_x || threads_x > GFX_MOST_THREADS || (uint64_t)groups_x * threads_x > UINT32_MAX ||
      threads_y != 1 || threads_z != 1 || dynamic_lds_bytes) {
    return hipErrorInvalidConfiguration;
  }
  gfx_kernel *kernel = (gfx_kernel *)function;
  gfx_dispatch dispatch = {kernel, {groups_x, groups_y, groups_z}, .threads = threads_x};
  stream->fault.message[0] = '\0';
  return gfx_kernel_decode(kernel, &stream->fault) &&
                 run(dispatch, extra[1], *(const size_t *)extra[3], stream)
             ? hipSuccess
             : hipErrorLaunchFailure;
}

static hipError_t create_event(hipEvent_t *out_event) {
  *out_event = IRG_NEW(struct ihipEvent_t, 1);
  return hipSuccess;
}

static hipError_t record_event(hipEvent_t event, hipStream_t stream) {
  event->ns = irg_now_ns();
  return synchronize(stream);
}

static hipError_t get_elapsed(float *out_ms, hipEvent_t start, hipEvent_t stop) {
  *out_ms = (float)(stop->ns - start->ns) / 1e6F;
  return start->ns && stop->ns ? hipSuccess : hipErrorInvalidValue;
}

static hipError_t destroy_event(hipEvent_t event) {
  free(event);
  return hipSuccess;
}

void gfx_emulator_open(hip_runtime *out_runtime) {
  *out_runtime = (hip_runtime){
      .hipInit = initialize,
      .hipRuntimeGetVersion = get_version,
      .hipGetDeviceCount = count_devices,
      .hipSetDevice = set_device,
      .hipGetDeviceProperties = get_properties,
      .hipGetErrorName = get_error_name,
      .hipStreamCreate = create_stream,
      .hipStreamSynchronize = synchronize,
      .hipStreamDestroy = destroy_stream,
      .hipMalloc = allocate,
      .hipFree = release,
      .hipMemsetAsync = set_memory,
      .hipMemcpyAsync = copy,
      .hipModuleLoadData = load_module,
      .hipModuleUnload = unload_module,
      .hipModuleGetFunction = get_function,
      .hipFuncGetAttribute = get_attribute,
      .hipModuleLaunchKernel = launch,
      .hipEventCreate = create_event,
      .hipEventRecord = record_event,
      .hipEventElapsedTime = get_elapsed,
      .hipEventDestroy = destroy_event,
  };
}

const char *gfx_stream_fault(hipStream_t stream) { return stream->fault.message; }

gfx_counters gfx_stream_take_counters(hipStream_t stream) {
  gfx_counters counters = stream->counters;
  stream->counters = (gfx_counters){0};
  return counters;
}
