#include "tensor/tensor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/memory.h"

// Elements follow the header in one allocation, at the alignment that malloc gives.
enum { HEADER_BYTES = IRG_CEIL_DIV(sizeof(irg_tensor), 16) * 16 };

static void initialize(irg_tensor *tensor, irg_element element, const irg_shape *shape,
                       const void *borrowed_data) {
  tensor->element = element;
  tensor->shape = *shape;
  tensor->count = irg_shape_count(shape);
  tensor->data = borrowed_data ? (void *)borrowed_data : (char *)tensor + HEADER_BYTES;
  tensor->borrowed = borrowed_data != NULL;
  tensor->is_mapped = tensor->frees_data = false;
  tensor->memfd = -1;
  tensor->owner = NULL;
  atomic_init(&tensor->references, 1);
}

bool irg_tensor_check_size(irg_element element, const irg_shape *shape, irg_error *error) {
  if (irg_shape_is_sane(shape) && irg_shape_is_static(shape)) {
    int64_t mebibytes = IRG_CEIL_DIV(irg_shape_count(shape) * irg_element_bytes(element), 1 << 20);
    if (mebibytes <= 1 || mebibytes <= irg_limit_value(IRG_LIMIT_TENSOR_MIB)) return true;
  }
  char *what = irg_format("a tensor of %s", irg_tensor_type_label(element, shape).text);
  irg_limit_describe(error, IRG_LIMIT_TENSOR_MIB, what);
  free(what);
  return false;
}

bool irg_element_check_byte(irg_element element, uint8_t byte, int64_t index, irg_error *error) {
  int bits = irg_elements[element].bits;
  bool is_sign_extended =
      irg_element_is(element, IRG_KIND_SIGNED) && (uint8_t)~byte >> (bits - 1) == 0;
  return element == IRG_BOOL || byte >> bits == 0 || is_sign_extended ||
         irg_fail(error,
                  "element %" PRId64
                  " is the byte 0x%02X, which no %s is: the data is of another type",
                  index, byte, irg_element_name(element));
}

irg_tensor *irg_tensor_new(irg_element element, const irg_shape *shape, irg_error *error) {
  if (!irg_tensor_check_size(element, shape, error)) return NULL;
  irg_tensor *tensor =
      malloc(HEADER_BYTES + (size_t)irg_shape_count(shape) * irg_element_bytes(element));
  if (!tensor) {
    irg_fail(error, "no memory for a tensor of %s", irg_tensor_type_label(element, shape).text);
    return NULL;
  }
  initialize(tensor, element, shape, NULL);
  irg_expect_filling(tensor->data, irg_tensor_bytes(tensor));
  return tensor;
}

irg_tensor *irg_tensor_zeros(irg_element element, const irg_shape *shape, irg_error *error) {
  irg_tensor *tensor = irg_tensor_new(element, shape, error);
  if (tensor) memset(tensor->data, 0, irg_tensor_bytes(tensor));
  return tensor;
}

irg_tensor *irg_tensor_clone(const irg_tensor *source, irg_error *error) {
  irg_tensor *tensor = irg_tensor_new(source->element, &source->shape, error);
  if (tensor) memcpy(tensor->data, source->data, irg_tensor_bytes(source));
  return tensor;
}

irg_tensor *irg_tensor_splat(const irg_tensor *scalar, const irg_shape *shape, irg_error *error) {
  irg_tensor *tensor = irg_tensor_new(scalar->element, shape, error);
  if (!tensor || tensor->count == 0) return tensor;
  size_t total = irg_tensor_bytes(tensor);
  size_t filled = irg_element_bytes(scalar->element);
  memcpy(tensor->data, scalar->data, filled);
  for (; filled < total; filled *= 2) {
    memcpy((char *)tensor->data + filled, tensor->data, IRG_MIN(filled, total - filled));
  }
  return tensor;
}

irg_tensor *irg_tensor_borrow(irg_element element, const irg_shape *shape, const void *data) {
  irg_tensor *tensor = irg_allocate(1, HEADER_BYTES);
  initialize(tensor, element, shape, data);
  return tensor;
}

irg_tensor *irg_tensor_within(irg_tensor *owner, irg_element element, const irg_shape *shape,
                              const void *data) {
  irg_tensor *view = irg_tensor_borrow(element, shape, data);
  view->owner = irg_tensor_retain(owner->owner ? owner->owner : owner);
  return view;
}

irg_tensor *irg_tensor_view(irg_tensor *source, int64_t first, const irg_shape *shape) {
  return irg_tensor_within(source, source->element, shape, irg_tensor_at(source, first));
}

irg_tensor *irg_tensor_adopt_text(irg_text text) {
  irg_tensor *tensor =
      irg_tensor_borrow(IRG_U8, &(irg_shape){1, {(int64_t)text.length}}, text.data);
  tensor->frees_data = true;
  return tensor;
}

irg_tensor *irg_tensor_map_file(const char *path, irg_error *error) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status = {0};
  bool is_open = file >= 0 && fstat(file, &status) == 0;
  const void *bytes = "";
  if (is_open && S_ISREG(status.st_mode) && status.st_size)
    bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  const char *cause = !is_open || bytes == MAP_FAILED ? strerror(errno)
                      : S_ISREG(status.st_mode)       ? NULL
                                                      : "not a regular file";
  if (file >= 0) close(file);
  if (cause) {
    irg_fail(error, "%s: %s", path, cause);
    return NULL;
  }
  irg_tensor *tensor = irg_tensor_borrow(IRG_U8, &(irg_shape){1, {status.st_size}}, bytes);
  tensor->is_mapped = status.st_size > 0;
  return tensor;
}

irg_tensor *irg_tensor_retain(irg_tensor *tensor) {
  atomic_fetch_add_explicit(&tensor->references, 1, memory_order_relaxed);
  return tensor;
}

void irg_tensor_release(irg_tensor *tensor) {
  if (!tensor || atomic_fetch_sub(&tensor->references, 1) != 1) return;
  if (tensor->is_mapped) munmap(tensor->data, tensor->count);
  if (tensor->frees_data) free(tensor->data);
  if (tensor->memfd >= 0) close(tensor->memfd);
  irg_tensor_release(tensor->owner);
  free(tensor);
}

void irg_tensors_release(irg_tensor **tensors, int count) {
  for (int i = 0; i < count; i++) {
    irg_tensor_release(tensors[i]);
    tensors[i] = NULL;
  }
}

void irg_tensors_free(irg_tensor **tensors, int count) {
  if (tensors) irg_tensors_release(tensors, count);
  free(tensors);
}

bool irg_tensor_is_exclusive(const irg_tensor *tensor) {
  if (tensor->references != 1) return false;
  return !tensor->borrowed || (tensor->owner && irg_tensor_is_exclusive(tensor->owner));
}

irg_label irg_tensor_type_label(irg_element element, const irg_shape *shape) {
  irg_label label;
  char *cursor = label.text;
  for (int d = 0; d < shape->rank; d++) {
    cursor += shape->dims[d] == IRG_DYNAMIC ? sprintf(cursor, "?x")
                                            : sprintf(cursor, "%" PRId64 "x", shape->dims[d]);
  }
  sprintf(cursor, "%s", irg_element_name(element));
  return label;
}
