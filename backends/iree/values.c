#include "backends/iree/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backends/adapter/elements.h"
#include "base/file.h"

// NULL for a type that the runtime does not know.
static const char *runtime_name(irg_element element) {
  switch (element) {
    case IRG_C64: return "cf64";
    case IRG_C128: return "cf128";
    case IRG_F4E2M1FN:
    case IRG_F6E2M3FN:
    case IRG_F6E3M2FN:
    case IRG_F8E3M4:
    case IRG_F8E4M3:
    case IRG_F8E4M3B11FNUZ: return NULL;
    default: return irg_element_name(element);
  }
}

// No care is taken to replace the file atomically: there may be thousands.
static bool write_packed(const char *path, const irg_tensor *tensor, irg_error *error) {
  size_t size = irg_packed_bytes(tensor->element, tensor->count);
  void *packed = size < irg_tensor_bytes(tensor) ? irg_allocate(size, 1) : NULL;
  if (packed) irg_pack(tensor->element, tensor->data, tensor->count, packed);
  FILE *stream = fopen(path, "we");
  bool ok = stream && (!size || fwrite(packed ? packed : tensor->data, 1, size, stream) == size);
  ok = stream && fclose(stream) == 0 && ok;
  ok = ok || irg_fail(error, "cannot write %s: %s", path, strerror(errno));
  free(packed);
  return ok;
}

bool iree_pass_tensor(const irg_tensor *tensor, const char *flag, const char *folder,
                      const char *name, irg_strings *arguments, irg_error *error) {
  const char *type = runtime_name(tensor->element);
  if (!type) {
    return irg_unsupported(error, "IREE's runtime has no type %s",
                           irg_element_name(tensor->element));
  }
  irg_text sizes = {0};
  for (int d = 0; d < tensor->shape.rank; d++)
    irg_text_format(&sizes, "%" PRId64 "x", tensor->shape.dims[d]);
  irg_argv_add(arguments, "--%s=%s%s=@%s", flag, sizes.data ? sizes.data : "", type, name);
  free(sizes.data);
  char *path = folder ? irg_path_join(folder, name) : irg_duplicate(name);
  bool ok = write_packed(path, tensor, error);
  free(path);
  return ok;
}

static bool read_exactly(FILE *stream, void *bytes, size_t size) {
  return (!size || fread(bytes, 1, size, stream) == size) && fgetc(stream) == EOF;
}

bool iree_read_output(const char *path, irg_element element, const irg_shape *shape,
                      irg_backend_sink *sink, irg_error *error) {
  void *memory = NULL;
  IRG_TRY(irg_reserve_output(sink, element, shape, &memory, error));
  FILE *stream = fopen(path, "re");
  if (!stream) return irg_fail(error, "iree-run-module left an output unwritten");
  int64_t count = irg_shape_count(shape);
  size_t size = irg_packed_bytes(element, count);
  void *packed = size < (size_t)count ? irg_allocate(size, 1) : NULL;
  bool ok = read_exactly(stream, packed ? packed : memory, size);
  if (ok && packed) irg_unpack(element, packed, count, memory);
  if (ok) irg_clear_high_bits(element, memory, count);
  free(packed);
  fclose(stream);
  return ok || irg_fail(error, "iree-run-module wrote an output that is not the %zu bytes of %s",
                        size, irg_tensor_type_label(element, shape).text);
}

// "result[0]: hal.buffer_view", and then "2x4xf32=[...][...]".
bool iree_find_shape(irg_view printed, int index, irg_shape *out_shape, irg_error *error) {
  char heading[32];
  snprintf(heading, sizeof heading, "result[%d]:", index);
  bool found = false;
  while (!found && printed.length)
    found = irg_view_starts_with(irg_view_split(&printed, '\n'), heading);
  irg_view type = irg_view_split(&printed, '=');
  *out_shape = (irg_shape){0};
  while (found && type.length && isdigit((unsigned char)type.data[0])) {
    char digits[24];
    irg_view word = irg_view_split(&type, 'x');
    snprintf(digits, sizeof digits, "%.*s", IRG_VIEW_ARGS(word));
    int64_t size = 0;
    found = out_shape->rank < IRG_MAX_RANK && irg_parse_integer(digits, 0, IRG_MAX_ELEMENTS, &size);
    if (found) irg_shape_append(out_shape, size);
  }
  return (found && type.length && irg_shape_is_sane(out_shape)) ||
         irg_fail(error, "iree-run-module did not tell the shape of output %d", index);
}

static double nanoseconds_in(const char *unit) {
  static const char *const units[] = {"ns", "us", "ms", "s"};
  double factor = 1;
  for (int i = 0; i < IRG_COUNT_OF(units); i++) {
    if (strcmp(unit, units[i]) == 0) return factor;
    factor *= 1000;
  }
  return 0;
}

bool iree_read_latencies(const json_t *report, int64_t count, int64_t length, int64_t *out_ns,
                         irg_error *error) {
  const json_t *rows = json_object_get(report, "benchmarks");
  int64_t found = 0;
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const json_t *row = json_array_get(rows, i);
    if (irg_json_get_bool(row, "error_occurred")) {
      return irg_fail(error, "iree-benchmark-module: %s", irg_json_get_text(row, "error_message"));
    }
    double ns =
        irg_json_get_number(row, "real_time") * nanoseconds_in(irg_json_get_text(row, "time_unit"));
    if (json_object_get(row, "aggregate_name") || !(ns > 0)) continue;
    for (int64_t k = IRG_MIN(found, length - 1); k < length; k++)
      out_ns[k] = llround(ns * (double)count);
    found++;
  }
  return found > 0 || irg_fail(error, "iree-benchmark-module reported no time");
}
