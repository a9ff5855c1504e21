#include "case/stored.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "case/folder.h"
#include "tensor/access.h"
#include "tensor/npy.h"

static bool check_type(const irg_type *type, irg_element element, const irg_shape *shape,
                       irg_error *error) {
  return (element == type->element && irg_type_admits(type, shape)) ||
         irg_fail(error, "it is %s, but the function has %s",
                  irg_tensor_type_label(element, shape).text, irg_type_label(type).text);
}

static irg_tensor *read_npy(const char *path, const irg_type *type, irg_error *error) {
  irg_tensor *tensor = irg_npy_read(path, type->element, error);
  if (!tensor || check_type(type, tensor->element, &tensor->shape, error)) return tensor;
  irg_error_prefix(error, "%s", path);
  irg_tensor_release(tensor);
  return NULL;
}

// One kind of file in a case folder.
typedef struct {
  const char *prefix, *noun;
  int count;
  const irg_type *(*type_of)(const irg_program *program, int index);
  bool may_stop_early;
} series;

// Gives each index its file's name, or leaves it NULL.
static bool match_files(const char *folder, const irg_strings *names, const series *wanted,
                        const char **out_files, irg_error *error) {
  int needed = 0;
  for (int i = 0; i < names->count; i++) {
    const char *name = names->items[i];
    int64_t index = irg_name_data_index(name, wanted->prefix);
    if (index < 0) continue;
    if (index >= wanted->count) {
      return irg_fail(error, "%s/%s is one too many: the function has %d %s%s, counted from 0",
                      folder, name, wanted->count, wanted->noun, wanted->count == 1 ? "" : "s");
    }
    if (out_files[index]) {
      return irg_fail(error, "%s has both %s and %s", folder, out_files[index], name);
    }
    out_files[index] = name;
    needed = wanted->may_stop_early ? IRG_MAX(needed, (int)index + 1) : wanted->count;
  }
  for (int i = 0; i < needed; i++) {
    if (!out_files[i]) return irg_fail(error, "%s/%s_%d.npy is missing", folder, wanted->prefix, i);
  }
  return true;
}

static bool read_series(const char *folder, const irg_program *program, const series *wanted,
                        irg_tensor **tensors, irg_error *error) {
  irg_strings names;
  const char **files = IRG_NEW(const char *, wanted->count);
  bool ok =
      irg_folder_list(folder, &names, error) && match_files(folder, &names, wanted, files, error);
  for (int i = 0; ok && i < wanted->count; i++) {
    if (tensors[i] || !files[i]) continue;
    char *path = irg_path_join(folder, files[i]);
    tensors[i] = read_npy(path, wanted->type_of(program, i), error);
    ok = tensors[i] != NULL;
    free(path);
  }
  free(files);
  irg_strings_free(&names);
  return ok;
}

bool irg_stored_inputs(const char *folder, const irg_program *program, irg_tensor **inputs,
                       irg_error *error) {
  series wanted = {"input", "argument", program->argument_count, irg_program_input_type, true};
  return read_series(folder, program, &wanted, inputs, error);
}

bool irg_stored_outputs(const char *folder, const irg_program *program, irg_tensor **out_outputs,
                        irg_error *error) {
  series wanted = {"output", "result", program->result_count, irg_program_output_type, false};
  return read_series(folder, program, &wanted, out_outputs, error);
}

static bool parse_type(irg_view text, irg_element *out_element, irg_shape *out_shape,
                       irg_error *error) {
  *out_shape = (irg_shape){0};
  while (text.length && isdigit((unsigned char)text.data[0])) {
    irg_view digits = irg_view_split(&text, 'x');
    char *size_text = irg_format("%.*s", IRG_VIEW_ARGS(digits));
    int64_t size = 0;
    bool ok = irg_parse_integer(size_text, 0, IRG_MAX_ELEMENTS, &size);
    free(size_text);
    if (!ok) return irg_fail(error, "\"%.*s\" is not a size", IRG_VIEW_ARGS(digits));
    if (out_shape->rank == IRG_MAX_RANK) return irg_fail(error, "too many dimensions");
    irg_shape_append(out_shape, size);
  }
  if (!irg_shape_is_sane(out_shape)) return irg_fail(error, "the shape is too large");
  return irg_element_from_name(text, out_element) ||
         irg_fail(error, "\"%.*s\" is not an element type; write a value as 2x2xf32=1 2 3 4, %s",
                  IRG_VIEW_ARGS(text), "2x2xf32=@a.bin or @a.npy");
}

// IREE packs integers narrower than a byte, and we give each a byte: the file's size tells which.
static bool read_raw(const char *path, irg_tensor *tensor, irg_error *error) {
  irg_text bytes = {0};
  IRG_TRY(irg_file_read(path, &bytes, error));
  int bits = irg_elements[tensor->element].bits;
  bool is_whole = bytes.length == irg_tensor_bytes(tensor);
  bool ok = is_whole ||
            (8 % bits == 0 && (int64_t)bytes.length == IRG_CEIL_DIV(tensor->count * bits, 8)) ||
            irg_fail(error, "%s has %zu bytes, but %s takes %zu", path, bytes.length,
                     irg_tensor_label(tensor).text, irg_tensor_bytes(tensor));
  if (ok && bits >= 8 && bytes.length) memcpy(tensor->data, bytes.data, bytes.length);
  for (int64_t i = 0; ok && bits < 8 && i < tensor->count; i++) {
    int64_t bit = i * (is_whole ? 8 : bits);
    uint64_t code = (uint64_t)((uint8_t)bytes.data[bit / 8] >> bit % 8);
    if (!is_whole || bits > 1) code &= (1U << bits) - 1;
    if (irg_element_is(tensor->element, IRG_KIND_BITS)) {
      irg_tensor_store_integers(tensor, i, 1, &code);
    } else {
      irg_tensor_set_code(tensor, i, code);
    }
  }
  free(bytes.data);
  return ok;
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
  if (spelling[0] == '@') return read_npy(spelling + 1, type, error);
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
  if (!check_type(type, element, &shape, error)) return NULL;
  if (contents[0] == '@' && irg_view_ends_with(rest, ".npy")) {
    return read_npy(contents + 1, &(irg_type){.element = element, .shape = shape}, error);
  }
  irg_tensor *tensor = irg_tensor_zeros(element, &shape, error);
  if (!tensor) return NULL;
  if (contents[0] == '@' ? read_raw(contents + 1, tensor, error)
                         : parse_elements(contents, tensor, error)) {
    return tensor;
  }
  irg_tensor_release(tensor);
  return NULL;
}
