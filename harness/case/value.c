#include "case/value.h"

#include <inttypes.h>
#include <string.h>

#include "ir/flatten.h"
#include "tensor/access.h"
#include "tensor/archive/archive.h"
#include "tensor/data_file.h"

static bool check_type(const irg_type *type, irg_element element, const irg_shape *shape,
                       irg_error *error) {
  return (element == type->element && irg_type_admits(type, shape)) ||
         irg_fail(error, "it is %s, but the function has %s",
                  irg_tensor_type_label(element, shape).text, irg_type_label(type).text);
}

// An archive does not tell the types of its entries.
static irg_tensor *read_only_entry(const char *path, const irg_type *type, const irg_shape *shape,
                                   irg_error *error) {
  irg_archive archive;
  if (!shape) shape = &type->shape;
  bool ok = irg_archive_open(path, &archive, error) &&
            (archive.entries.count == 1 ||
             irg_fail(error, "%s holds %d tensors, not one", path, archive.entries.count)) &&
            (irg_shape_is_static(shape) ||
             irg_fail(error, "%s tells no shape: give it, as in 2x4xf32=@FILE", path));
  irg_tensor *tensor =
      ok ? irg_archive_read(archive.entries.items, type->element, shape, error) : NULL;
  if (ok && !tensor) irg_error_prefix(error, "%s", path);
  irg_archive_close(&archive);
  return tensor;
}

// The file's elements may be of any type.
static irg_tensor *read_bytes(const char *path, const irg_shape *shape, irg_error *error) {
  irg_tensor *tensor = NULL;
  for (int element = 0; !tensor && element < IRG_ELEMENT_COUNT; element++)
    tensor = irg_data_read(path, (irg_element)element, shape, error);
  if (!tensor) return NULL;
  size_t length = irg_tensor_bytes(tensor);
  irg_tensor *bytes = irg_tensor_new(IRG_I8, &(irg_shape){1, {(int64_t)length}}, error);
  if (bytes) memcpy(bytes->data, tensor->data, length);
  irg_tensor_release(tensor);
  return bytes;
}

// `shape` is NULL unless the user gave one, which a raw file needs.
static irg_tensor *read_file(const char *path, const irg_type *type, const irg_shape *shape,
                             irg_error *error) {
  if (type == &irg_returned_type) return read_bytes(path, shape, error);
  if (irg_name_is_archive(path)) return read_only_entry(path, type, shape, error);
  irg_tensor *tensor = irg_data_read(path, type->element, shape, error);
  if (!tensor || check_type(type, tensor->element, &tensor->shape, error)) return tensor;
  irg_error_prefix(error, "%s", path);
  irg_tensor_release(tensor);
  return NULL;
}

static bool parse_type(irg_view text, irg_element *out_element, irg_shape *out_shape,
                       irg_error *error) {
  IRG_TRY(irg_take_dimensions(&text, out_shape, error));
  if (!irg_shape_is_static(out_shape)) return irg_fail(error, "\"?\" is not a size");
  return irg_element_from_name(text, out_element) ||
         irg_fail(error, "\"%.*s\" is not an element type; write a value as 2x2xf32=1 2 3 4, %s",
                  IRG_VIEW_ARGS(text), "2x2xf32=@a.bin or @a.npy");
}

static bool parse_elements(const char *text, irg_tensor *tensor, irg_error *error) {
  static const char separators[] = " \t\r\n,[]()";
  int64_t wanted = irg_tensor_scalar_count(tensor), count = 0;
  for (text += strspn(text, separators); *text; text += strspn(text, separators), count++) {
    irg_view word = {text, strcspn(text, separators)};
    if (count < wanted) IRG_TRY(irg_tensor_parse_scalar(tensor, count, word, error));
    text += word.length;
  }
  if (count == wanted || count == 0) return true;
  if (count != (irg_element_is(tensor->element, IRG_KIND_COMPLEX) ? 2 : 1)) {
    return irg_fail(error, "%s takes %" PRId64 " numbers, or one element for all, not %" PRId64,
                    irg_tensor_label(tensor).text, wanted, count);
  }
  for (int64_t i = 1; i < tensor->count; i++) {
    memcpy(irg_tensor_at(tensor, i), tensor->data, irg_element_bytes(tensor->element));
  }
  return true;
}

irg_tensor *irg_stored_value(const char *spelling, const irg_type *type, irg_error *error) {
  if (type == &irg_unread_type) return irg_tensor_zeros(type->element, &type->shape, error);
  if (spelling[0] == '@') return read_file(spelling + 1, type, NULL, error);
  irg_view rest = irg_view_of(spelling);
  irg_view head = irg_view_trim(irg_view_split(&rest, '='));
  const char *contents = rest.length ? rest.data : "";
  irg_element element = type->element;
  irg_shape shape = {0};
  if (!parse_type(head, &element, &shape, error)) {
    if (type->shape.rank || !head.length || strchr(spelling, '=')) return NULL;
    shape.rank = 0;
    contents = spelling;
  }
  if (type == &irg_returned_type && contents[0] == '@')
    return read_bytes(contents + 1, &shape, error);
  if (!check_type(type, element, &shape, error)) return NULL;
  if (contents[0] == '@') {
    return read_file(contents + 1, &(irg_type){.element = element, .shape = shape}, &shape, error);
  }
  irg_tensor *tensor = irg_tensor_zeros(element, &shape, error);
  if (tensor && !parse_elements(contents, tensor, error)) irg_tensors_release(&tensor, 1);
  return tensor;
}

irg_tensor *irg_stored_value_of_either_sign(const char *spelling, const irg_type *type,
                                            irg_error *error) {
  irg_type other = *type;
  other.element = irg_element_of_other_sign(type->element);
  irg_tensor *tensor = irg_stored_value(spelling, type, error);
  if (tensor || other.element == type->element) return tensor;
  tensor = irg_stored_value(spelling, &other, &(irg_error){0});
  if (tensor) tensor->element = type->element;
  return tensor;
}

irg_tensor *irg_stored_value_for(const irg_program *program, const char *spelling,
                                 const irg_type *type, irg_error *error) {
  bool is_signless = program->is_signless && irg_element_is(type->element, IRG_KIND_SIGNED);
  return (is_signless ? irg_stored_value_of_either_sign : irg_stored_value)(spelling, type, error);
}
