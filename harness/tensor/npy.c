#include "tensor/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define MAGIC "\x93NUMPY"

typedef struct {
  irg_view descr;  // Such as "<f4".
  bool fortran_order;
  irg_shape shape;
  irg_view data;
} npy_header;

// NumPy's letter for the type, or 'V' for raw bytes.
static char type_letter(irg_element element) {
  const irg_element_info *info = &irg_elements[element];
  switch (info->kind) {
    case IRG_KIND_BOOL: return 'b';
    case IRG_KIND_SIGNED: return info->bits < 8 ? 'V' : 'i';
    case IRG_KIND_UNSIGNED: return info->bits < 8 ? 'V' : 'u';
    case IRG_KIND_FLOAT: return element >= IRG_F16 ? 'f' : 'V';
    default: return 'c';
  }
}

// What follows `'key':` in the header's dictionary.
static irg_view field(irg_view dictionary, const char *key) {
  const char *found = irg_view_find(dictionary, key);
  if (!found) return irg_view_of("");
  irg_view rest = irg_view_between(found, dictionary.data + dictionary.length);
  irg_view_split(&rest, ':');
  return irg_view_trim(rest);
}

static bool parse_shape(irg_view text, irg_shape *out_shape) {
  IRG_TRY(irg_view_consume(&text, "("));
  for (irg_view sizes = irg_view_trim(irg_view_split(&text, ')')); sizes.length;) {
    irg_view digits = irg_view_trim(irg_view_split(&sizes, ','));
    if (digits.length == 0 || digits.length > 15 || out_shape->rank == IRG_MAX_RANK) return false;
    int64_t size = 0;
    for (size_t i = 0; i < digits.length; i++) {
      IRG_TRY(isdigit((unsigned char)digits.data[i]));
      size = 10 * size + (digits.data[i] - '0');
    }
    irg_shape_append(out_shape, size);
  }
  return irg_shape_is_sane(out_shape);
}

static bool parse_header(irg_view bytes, npy_header *header, irg_error *error) {
  if (!irg_view_consume(&bytes, MAGIC) || bytes.length < 6) {
    return irg_fail(error, "not a .npy file: it does not start with NumPy's signature");
  }
  int version = (unsigned char)bytes.data[0];
  if (version < 1 || version > 3) return irg_fail(error, "unknown .npy version %d", version);
  size_t start = version == 1 ? 4 : 6;
  uint32_t length = 0;
  memcpy(&length, bytes.data + 2, start - 2);
  if (length > bytes.length - start) return irg_fail(error, "the .npy header is cut off");

  irg_view dictionary = {bytes.data + start, length};
  header->data = irg_view_between(dictionary.data + length, bytes.data + bytes.length);
  irg_view order = field(dictionary, "fortran_order");
  header->fortran_order = irg_view_starts_with(order, "True");
  irg_view descr = field(dictionary, "descr");
  if (irg_view_consume(&descr, "'")) header->descr = irg_view_split(&descr, '\'');
  if (header->descr.length < 3 || !parse_shape(field(dictionary, "shape"), &header->shape) ||
      !(header->fortran_order || irg_view_starts_with(order, "False"))) {
    return irg_fail(error,
                    "cannot read the .npy header %.*s: it needs 'descr', 'fortran_order' and a "
                    "'shape' of possible sizes, as NumPy writes them",
                    IRG_VIEW_ARGS(irg_view_trim(dictionary)));
  }
  return true;
}

static bool check_contents(const npy_header *header, irg_element element, irg_error *error) {
  char wanted[16];
  sprintf(wanted, "%c%d", type_letter(element), irg_element_bytes(element));
  irg_view found = {header->descr.data + 1, header->descr.length - 1};
  // ml_dtypes gives this one fp8 type a letter of NumPy's own.
  if (!irg_view_is(found, wanted) && !(element == IRG_F8E5M2 && irg_view_is(found, "f1"))) {
    return irg_fail(error, "holds NumPy type '%.*s', but the signature wants %s ('%s')",
                    IRG_VIEW_ARGS(found), irg_element_name(element), wanted);
  }
  size_t bytes = (size_t)irg_shape_count(&header->shape) * irg_element_bytes(element);
  return header->data.length == bytes ||
         irg_fail(error, "holds %zu bytes of data, but its shape %s takes %zu", header->data.length,
                  irg_shape_label(&header->shape).text, bytes);
}

static void copy_from_fortran_order(irg_tensor *tensor, const char *data) {
  size_t width = irg_element_bytes(tensor->element);
  int64_t index[IRG_MAX_RANK] = {0};
  for (int64_t i = 0; i < tensor->count; i++, irg_shape_next_index(&tensor->shape, index)) {
    int64_t source = 0;
    for (int d = tensor->shape.rank - 1; d >= 0; d--) {
      source = source * tensor->shape.dims[d] + index[d];
    }
    memcpy(irg_tensor_at(tensor, i), data + source * width, width);
  }
}

static void swap_bytes(irg_tensor *tensor) {
  size_t width = irg_element_bytes(irg_element_part(tensor->element));
  char *end = irg_tensor_at(tensor, tensor->count);
  for (char *scalar = tensor->data; scalar < end; scalar += width) {
    for (size_t i = 0; i < width / 2; i++) {
      char byte = scalar[i];
      scalar[i] = scalar[width - 1 - i];
      scalar[width - 1 - i] = byte;
    }
  }
}

static bool clear_spare_bits(irg_tensor *tensor, irg_error *error) {
  uint8_t *bytes = tensor->data;
  int mask = (1 << irg_elements[tensor->element].bits) - 1;
  for (int64_t i = 0; i < tensor->count; i++) {
    IRG_TRY(irg_element_check_byte(tensor->element, bytes[i], i, error));
    bytes[i] = (uint8_t)(tensor->element == IRG_BOOL ? bytes[i] != 0 : bytes[i] & mask);
  }
  return true;
}

irg_tensor *irg_npy_parse(irg_view bytes, irg_element element, irg_error *error) {
  npy_header header = {0};
  if (!parse_header(bytes, &header, error) || !check_contents(&header, element, error)) return NULL;
  irg_tensor *tensor = irg_tensor_new(element, &header.shape, error);
  if (!tensor) return NULL;
  if (header.fortran_order) {
    copy_from_fortran_order(tensor, header.data.data);
  } else {
    memcpy(tensor->data, header.data.data, header.data.length);
  }
  if (header.descr.data[0] == '>') swap_bytes(tensor);
  if (irg_elements[element].bits < 8 && !clear_spare_bits(tensor, error)) {
    irg_tensors_release(&tensor, 1);
  }
  return tensor;
}

bool irg_npy_is_plain(irg_view bytes, irg_element element, irg_shape *out_shape,
                      irg_view *out_elements) {
  npy_header header = {0};
  irg_error error;
  IRG_TRY(parse_header(bytes, &header, &error) && check_contents(&header, element, &error));
  *out_shape = header.shape;
  *out_elements = header.data;
  return !header.fortran_order && header.descr.data[0] != '>' && irg_elements[element].bits >= 8;
}

bool irg_npy_write(const char *path, const irg_tensor *tensor, irg_error *error) {
  enum { PREAMBLE_BYTES = 10, ALIGNMENT = 64 };
  char letter = type_letter(tensor->element);
  int width = irg_element_bytes(tensor->element);
  irg_text header = {0};
  irg_text_format(&header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                  width == 1 || letter == 'V' ? '|' : '<', letter, width);
  for (int d = 0; d < tensor->shape.rank; d++) {
    irg_text_format(&header, "%" PRId64 ",", tensor->shape.dims[d]);
  }
  irg_text_append(&header, ")}");
  while ((PREAMBLE_BYTES + header.length + 1) % ALIGNMENT) irg_text_append(&header, " ");
  irg_text_append(&header, "\n");

  uint16_t length = (uint16_t)header.length;
  irg_view parts[] = {{MAGIC "\x01\x00", 8},
                      {(const char *)&length, sizeof length},
                      {header.data, header.length},
                      {tensor->data, irg_tensor_bytes(tensor)}};
  bool ok = irg_file_write(path, parts, IRG_COUNT_OF(parts), error);
  free(header.data);
  return ok;
}
