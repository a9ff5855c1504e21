#include "suite/manifest.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"

static bool check_keys(json_t *object, const char *known, irg_error *error) {
  for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it)) {
    irg_view key = irg_view_of(json_object_iter_key(it));
    if (!irg_view_among(key, known)) {
      return irg_fail(error, "unknown key \"%.*s\" (known: %s)", IRG_VIEW_ARGS(key), known);
    }
  }
  return true;
}

static bool read_entry(json_t *item, irg_manifest *manifest, irg_error *error) {
  const json_t *path = item, *dim = NULL;
  if (json_is_object(item)) {
    IRG_TRY(check_keys(item, "path dim", error));
    path = json_object_get(item, "path");
    dim = json_object_get(item, "dim");
  }
  if (!json_string_length(path)) {
    return irg_fail(error, "expected a path, or an object with a \"path\"");
  }
  double size = json_number_value(dim);
  if (dim && !(size >= 1 && size <= INT32_MAX && size == (double)(int64_t)size)) {
    return irg_fail(error, "\"dim\" must be a whole number from 1 to %d", INT32_MAX);
  }
  irg_manifest_entry entry = {irg_duplicate(json_string_value(path)), (int64_t)size};
  // A manifest that was written on Windows means the same here.
  for (char *c = strchr(entry.path, '\\'); c; c = strchr(c, '\\')) *c = '/';
  IRG_PUSH(*manifest, entry);
  return true;
}

static bool read_document(json_t *document, irg_manifest *manifest, irg_error *error) {
  const json_t *format = json_object_get(document, "format");
  if (format && !json_is_number(format)) return irg_fail(error, "\"format\" must be the number 1");
  if (!format) {
    return irg_fail(error, "not a suite manifest: expected an object with \"format\": 1");
  }
  if (json_number_value(format) != 1) {
    return irg_fail(error, "the manifest has format %g, and this irgate reads format 1",
                    json_number_value(format));
  }
  IRG_TRY(check_keys(document, "format description cases", error));
  const json_t *description = json_object_get(document, "description");
  if (description && !json_is_string(description)) {
    return irg_fail(error, "\"description\" must be a string");
  }
  const json_t *cases = json_object_get(document, "cases");
  if (!cases) {
    IRG_PUSH(*manifest, (irg_manifest_entry){irg_duplicate("."), 0});
    return true;
  }
  if (!json_is_array(cases)) return irg_fail(error, "\"cases\" must be an array");
  for (size_t i = 0; i < json_array_size(cases); i++) {
    if (!read_entry(json_array_get(cases, i), manifest, error)) {
      return irg_fail_within(error, "cases[%zu]", i);
    }
  }
  return true;
}

bool irg_manifest_read(const char *path, irg_manifest *out_manifest, irg_error *error) {
  *out_manifest = (irg_manifest){0};
  json_t *document = irg_json_read(path, error);
  if (!document) return false;
  bool ok = read_document(document, out_manifest, error);
  json_decref(document);
  return ok || irg_fail_within(error, "%s", path);
}

void irg_manifest_free(irg_manifest *manifest) {
  for (int i = 0; i < manifest->count; i++) free(manifest->items[i].path);
  free(manifest->items);
  *manifest = (irg_manifest){0};
}
