// Buffers, copies and fills.
#include "backends/emulator/runtime/runtime.h"

// The place of the first range that starts after `address`.
static int place_after(const gfx_device *device, uint64_t address) {
  if (device->ranges.count == 0) return 0;
  const gfx_range *near = gfx_range_near(device->ranges.items, device->ranges.count, address);
  return (int)(near - device->ranges.items) + ((uintptr_t)near->start <= address);
}

void gfx_add_range(gfx_device *device, gfx_range range) {
  int place = place_after(device, (uintptr_t)range.start);
  IRG_PUSH(device->ranges, range);
  gfx_range *at = device->ranges.items + place;
  memmove(at + 1, at, (device->ranges.count - 1 - place) * sizeof *at);
  *at = range;
}

void gfx_remove_range(gfx_device *device, const void *start) {
  int place = place_after(device, (uintptr_t)start);
  gfx_range *next = device->ranges.items + place;
  memmove(next - 1, next, (device->ranges.count-- - place) * sizeof *next);
}

const gfx_range *gfx_range_holding(const gfx_device *device, uint64_t address) {
  int place = place_after(device, address);
  const gfx_range *range = place ? &device->ranges.items[place - 1] : NULL;
  return range && gfx_range_holds(range, address, 1) ? range : NULL;
}

// A page that belongs to no buffer follows each, so that an overrun does not land in the next.
static hipError_t allocate(void **out_buffer, size_t size) {
  if (!out_buffer) return gfx_refuse(hipErrorInvalidValue);
  *out_buffer = NULL;
  if (size == 0) return hipSuccess;
  if (size > SIZE_MAX / 2 ||
      posix_memalign(out_buffer, GFX_PAGE_BYTES, size + 2 * (size_t)GFX_PAGE_BYTES))
    return gfx_refuse(hipErrorOutOfMemory);
  memset(*out_buffer, GFX_POISON_BYTE, size);
  gfx_add_range(gfx_lock_device(), (gfx_range){*out_buffer, .size = size});
  return gfx_unlock_device(hipSuccess);
}
GFX_EXPORT(hipMalloc, allocate);
GFX_EXPORT(hipMallocAsync, allocate);
GFX_EXPORT(hipMallocManaged, allocate);
GFX_EXPORT(hipExtMallocWithFlags, allocate);
GFX_EXPORT(hipHostMalloc, allocate);
GFX_EXPORT(hipHostAlloc, allocate);
GFX_EXPORT(hipMallocHost, allocate);
GFX_EXPORT(hipMemAllocHost, allocate);

static hipError_t allocate_rows(void **out_buffer, size_t *out_pitch, size_t width, size_t height) {
  enum { ROW_ALIGNMENT = 256 };
  size_t size;
  *out_pitch = IRG_CEIL_DIV(width, ROW_ALIGNMENT) * ROW_ALIGNMENT;
  if (*out_pitch < width || __builtin_mul_overflow(*out_pitch, height, &size))
    return gfx_refuse(hipErrorOutOfMemory);
  return allocate(out_buffer, size);
}
GFX_EXPORT(hipMallocPitch, allocate_rows);

static hipError_t forget(void *buffer, bool is_borrowed) {
  gfx_device *device = gfx_lock_device();
  const gfx_range *range = gfx_range_holding(device, (uintptr_t)buffer);
  if (!range || range->start != buffer || range->is_borrowed != is_borrowed)
    return gfx_unlock_device(gfx_refuse(hipErrorInvalidValue));
  gfx_remove_range(device, buffer);
  if (!is_borrowed) free(buffer);
  return gfx_unlock_device(hipSuccess);
}

static hipError_t release(void *buffer) { return buffer ? forget(buffer, false) : hipSuccess; }
GFX_EXPORT(hipFree, release);
GFX_EXPORT(hipFreeAsync, release);
GFX_EXPORT(hipHostFree, release);
GFX_EXPORT(hipFreeHost, release);

static hipError_t borrow(void *buffer, size_t size) {
  gfx_device *device = gfx_lock_device();
  bool is_new = buffer && size && !gfx_range_holding(device, (uintptr_t)buffer);
  if (is_new) gfx_add_range(device, (gfx_range){buffer, size, .is_borrowed = true});
  return gfx_unlock_device(is_new ? hipSuccess : gfx_refuse(hipErrorInvalidValue));
}
GFX_EXPORT(hipHostRegister, borrow);

static hipError_t give_back(void *buffer) { return forget(buffer, true); }
GFX_EXPORT(hipHostUnregister, give_back);

static bool is_in_bounds(const void *buffer, size_t size, bool is_on_device) {
  const gfx_range *range = gfx_range_holding(gfx_lock_device(), (uintptr_t)buffer);
  bool ok = range ? gfx_range_holds(range, (uintptr_t)buffer, size) : buffer && !is_on_device;
  gfx_unlock_device(hipSuccess);
  return ok;
}

static hipError_t map_to_device(void **out_buffer, void *buffer) {
  *out_buffer = buffer;
  return is_in_bounds(buffer, 1, true) ? hipSuccess : gfx_refuse(hipErrorInvalidValue);
}
GFX_EXPORT(hipHostGetDevicePointer, map_to_device);

static hipError_t get_range(void **out_start, size_t *out_size, const void *address) {
  const gfx_range *range = gfx_range_holding(gfx_lock_device(), (uintptr_t)address);
  if (range && out_start) *out_start = range->start;
  if (range && out_size) *out_size = range->size;
  return gfx_unlock_device(range ? hipSuccess : gfx_refuse(hipErrorNotFound));
}
GFX_EXPORT(hipMemGetAddressRange, get_range);

static hipError_t get_pointer_attribute(void **out_value, hipPointer_attribute attribute,
                                        void *address) {
  return attribute == HIP_POINTER_ATTRIBUTE_DEVICE_POINTER ? map_to_device(out_value, address)
                                                           : gfx_refuse(hipErrorNotSupported);
}
GFX_EXPORT(hipPointerGetAttribute, get_pointer_attribute);

hipError_t gfx_copy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  if (size == 0) return hipSuccess;
  bool is_within = kind == hipMemcpyDeviceToDevice;
  if (!is_in_bounds(to, size, is_within || kind == hipMemcpyHostToDevice) ||
      !is_in_bounds(from, size, is_within || kind == hipMemcpyDeviceToHost))
    return gfx_refuse(hipErrorInvalidValue);
  memmove(to, from, size);
  return gfx_device_status();
}
GFX_EXPORT(hipMemcpy, gfx_copy);
GFX_EXPORT(hipMemcpyAsync, gfx_copy);
GFX_EXPORT(hipMemcpyWithStream, gfx_copy);

#define EXPORT_COPY(direction, kind)                                            \
  static hipError_t copy_##direction(void *to, const void *from, size_t size) { \
    return gfx_copy(to, from, size, kind);                                      \
  }                                                                             \
  GFX_EXPORT(hipMemcpy##direction, copy_##direction);                           \
  GFX_EXPORT(hipMemcpy##direction##Async, copy_##direction)
EXPORT_COPY(HtoD, hipMemcpyHostToDevice);
EXPORT_COPY(DtoH, hipMemcpyDeviceToHost);
EXPORT_COPY(DtoD, hipMemcpyDeviceToDevice);

static hipError_t copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind) {
  hipError_t code =
      width <= IRG_MIN(to_pitch, from_pitch) ? hipSuccess : gfx_refuse(hipErrorInvalidValue);
  for (size_t row = 0; row < height && code == hipSuccess; row++)
    code = gfx_copy(to + row * to_pitch, from + row * from_pitch, width, kind);
  return code;
}
GFX_EXPORT(hipMemcpy2D, copy_rows);
GFX_EXPORT(hipMemcpy2DAsync, copy_rows);

static hipError_t fill(char *buffer, const void *value, size_t bytes, size_t count) {
  if (count && (count > SIZE_MAX / bytes || !is_in_bounds(buffer, count * bytes, true)))
    return gfx_refuse(hipErrorInvalidValue);
  for (size_t i = 0; i < count; i++) memcpy(buffer + i * bytes, value, bytes);
  return hipSuccess;
}

#define EXPORT_FILL(suffix, Type)                                             \
  static hipError_t fill_with_##Type(void *buffer, int value, size_t count) { \
    return fill(buffer, &(Type){(Type)value}, sizeof(Type), count);           \
  }                                                                           \
  GFX_EXPORT(hipMemset##suffix, fill_with_##Type);                            \
  GFX_EXPORT(hipMemset##suffix##Async, fill_with_##Type)
EXPORT_FILL(D8, uint8_t);
EXPORT_FILL(D16, uint16_t);
EXPORT_FILL(D32, uint32_t);
GFX_EXPORT(hipMemset, fill_with_uint8_t);
GFX_EXPORT(hipMemsetAsync, fill_with_uint8_t);

static hipError_t fill_rows(char *buffer, size_t pitch, int value, size_t width, size_t height) {
  hipError_t code = hipSuccess;
  for (size_t row = 0; row < height && code == hipSuccess; row++)
    code = fill_with_uint8_t(buffer + row * pitch, value, width);
  return code;
}
GFX_EXPORT(hipMemset2D, fill_rows);
GFX_EXPORT(hipMemset2DAsync, fill_rows);
