#include "base/json.h"

#include <math.h>

#include "base/file.h"

json_t *irg_json_text(const char *text) {
  if (!text) return json_null();
  irg_text printable = {0};
  irg_text_append_printable(&printable, irg_view_of(text));
  json_t *string = json_string(printable.data ? printable.data : "");
  free(printable.data);
  return string;
}

json_t *irg_json_number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *irg_json_integers(const int64_t *values, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++) json_array_append_new(list, json_integer(values[i]));
  return list;
}

json_t *irg_json_texts(const irg_strings *texts) {
  json_t *list = json_array();
  for (int i = 0; i < texts->count; i++)
    json_array_append_new(list, irg_json_text(texts->items[i]));
  return list;
}

const char *irg_json_get_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

int64_t irg_json_get_integer(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

double irg_json_get_number(const json_t *object, const char *key) {
  const json_t *number = json_object_get(object, key);
  return json_is_number(number) ? json_number_value(number) : (double)NAN;
}

bool irg_json_get_bool(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

json_t *irg_json_read(const char *path, irg_error *error) {
  irg_text text;
  if (!irg_file_read_text(path, &text, error)) return NULL;
  json_error_t cause;
  json_t *document = json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, &cause);
  free(text.data);
  if (!document) irg_fail(error, "%s:%d:%d: %s", path, cause.line, cause.column, cause.text);
  return document;
}

bool irg_json_check_keys(json_t *object, const char *known, irg_error *error) {
  for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it)) {
    irg_view key = irg_view_of(json_object_iter_key(it));
    if (!irg_view_among(key, known)) {
      return irg_fail(error, "unknown key \"%.*s\" (known: %s)", IRG_VIEW_ARGS(key), known);
    }
  }
  return true;
}

bool irg_json_write(const char *path, json_t *document, irg_error *error) {
  char *text = json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
  json_decref(document);
  if (!text) return irg_fail(error, "cannot write %s: out of memory", path);
  bool ok = irg_file_write(path, (irg_view[]){irg_view_of(text), irg_view_of("\n")}, 2, error);
  free(text);
  return ok;
}
