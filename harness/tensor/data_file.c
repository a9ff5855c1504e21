#include "tensor/data_file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "tensor/access.h"
#include "tensor/npy.h"

// Those that tell their own shape. The first is the one that irgate writes.
static const struct {
  const char *extension;
  irg_tensor *(*parse)(irg_view bytes, irg_element element, irg_error *error);
} formats[] = {
    {".npy", irg_npy_parse},
};

static int find_format(const char *extension) {
  for (int i = 0; extension && i < IRG_COUNT_OF(formats); i++) {
    if (strcasecmp(extension, formats[i].extension) == 0) return i;
  }
  return -1;
}

// IREE packs integers narrower than a byte, and we give each a byte: the file's size tells which.
static bool read_raw(const char *path, irg_view bytes, irg_tensor *tensor, irg_error *error) {
  int bits = irg_elements[tensor->element].bits;
  bool is_whole = bytes.length == irg_tensor_bytes(tensor);
  if (!is_whole && (8 % bits || (int64_t)bytes.length != IRG_CEIL_DIV(tensor->count * bits, 8))) {
    return irg_fail(error, "%s has %zu bytes, but %s takes %zu", path, bytes.length,
                    irg_tensor_label(tensor).text, irg_tensor_bytes(tensor));
  }
  if (bits >= 8 && bytes.length) memcpy(tensor->data, bytes.data, bytes.length);
  for (int64_t i = 0; bits < 8 && i < tensor->count; i++) {
    int64_t bit = i * (is_whole ? 8 : bits);
    uint64_t code = (uint64_t)((uint8_t)bytes.data[bit / 8] >> bit % 8);
    IRG_TRY(!is_whole || irg_element_check_byte(tensor->element, (uint8_t)code, i, error) ||
            irg_fail_within(error, "%s", path));
    if (!is_whole || bits > 1) code &= (1U << bits) - 1;
    if (irg_element_is(tensor->element, IRG_KIND_BITS)) {
      irg_tensor_store_integers(tensor, i, 1, &code);
    } else {
      irg_tensor_set_code(tensor, i, code);
    }
  }
  return true;
}

irg_tensor *irg_data_parse(const char *path, irg_view bytes, irg_element element,
                           const irg_shape *shape, irg_error *error) {
  int format = find_format(strrchr(path, '.'));
  if (format >= 0 || !shape) {
    irg_tensor *tensor = formats[IRG_MAX(format, 0)].parse(bytes, element, error);
    if (!tensor) irg_error_prefix(error, "%s", path);
    return tensor;
  }
  irg_tensor *tensor = irg_tensor_zeros(element, shape, error);
  if (tensor && !read_raw(path, bytes, tensor, error)) irg_tensors_release(&tensor, 1);
  return tensor;
}

// Raw elements may begin as gzip does, so only a name or a size that does not fit makes them that.
static bool is_bare(const char *path, irg_element element, const irg_shape *shape) {
  struct stat status;
  IRG_TRY(!irg_view_ends_with(irg_view_of(path), ".gz"));
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !irg_shape_is_sane(shape))
    return true;
  int64_t count = irg_shape_count(shape);
  int bits = irg_elements[element].bits;
  return status.st_size == count * irg_element_bytes(element) ||
         (bits < 8 && status.st_size == IRG_CEIL_DIV(count * bits, 8));
}

// A large .npy file whose elements need no change, where it lies; or NULL.
static irg_tensor *map_plain(const char *path, irg_element element) {
  enum { LEAST_MAPPED_BYTES = 1 << 18, ALIGNMENT = 16 };
  struct stat status;
  if (stat(path, &status) != 0 || status.st_size < LEAST_MAPPED_BYTES) return NULL;
  irg_tensor *file = irg_tensor_map_file(path, &(irg_error){0});
  irg_shape shape;
  irg_view elements;
  bool is_plain = file && irg_npy_is_plain(irg_bytes_of(file), element, &shape, &elements) &&
                  (uintptr_t)elements.data % ALIGNMENT == 0 &&
                  irg_tensor_check_size(element, &shape, &(irg_error){0});
  irg_tensor *tensor = is_plain ? irg_tensor_within(file, element, &shape, elements.data) : NULL;
  irg_tensor_release(file);
  return tensor;
}

irg_tensor *irg_data_read(const char *path, irg_element element, const irg_shape *shape,
                          irg_error *error) {
  irg_text file;
  bool is_raw = shape && find_format(strrchr(path, '.')) < 0;
  irg_tensor *mapped = is_raw ? NULL : map_plain(path, element);
  if (mapped) return mapped;
  bool is_read = is_raw && is_bare(path, element, shape) ? irg_file_read_raw(path, &file, error)
                                                         : irg_file_read(path, &file, error);
  if (!is_read) return NULL;
  irg_tensor *tensor = irg_data_parse(path, irg_text_view(&file), element, shape, error);
  free(file.data);
  return tensor;
}

int64_t irg_data_index(const char *name, const char *role) {
  irg_view rest = irg_view_of(name);
  if (!irg_view_consume(&rest, role) || !irg_view_consume(&rest, "_")) return -1;
  size_t digits = strspn(rest.data, "0123456789");
  return digits && find_format(rest.data + digits) >= 0 ? strtoll(rest.data, NULL, 10) : -1;
}

irg_label irg_data_name(const char *role, int index) {
  irg_label name;
  snprintf(name.text, sizeof name.text, "%s_%d%s", role, index, formats[0].extension);
  return name;
}

bool irg_data_write(const char *folder, const char *role, int index, const irg_tensor *tensor,
                    irg_error *error) {
  char *path = irg_path_join(folder, irg_data_name(role, index).text);
  bool ok = irg_npy_write(path, tensor, error);
  free(path);
  return ok;
}
