// Small conveniences over Jansson.
#ifndef IRGATE_BASE_JSON_H
#define IRGATE_BASE_JSON_H

#include <jansson.h>

#include "base/error.h"
#include "base/memory.h"

// A JSON string of any bytes: see `irg_text_append_printable`. NULL gives null.
json_t *irg_json_text(const char *text);

// A JSON number, or null for what JSON cannot hold (NaN and the infinities).
json_t *irg_json_number(double value);

json_t *irg_json_integers(const int64_t *values, int count);
json_t *irg_json_texts(const irg_strings *texts);

// A member's value. A missing one is "", 0, NaN or false.
const char *irg_json_get_text(const json_t *object, const char *key);
int64_t irg_json_get_integer(const json_t *object, const char *key);
double irg_json_get_number(const json_t *object, const char *key);
bool irg_json_get_bool(const json_t *object, const char *key);

// Errors give the path, line and column.
IRG_MUST_USE json_t *irg_json_read(const char *path, irg_error *error);

// Fails on a key that is not among the space-separated `known`.
IRG_MUST_USE bool irg_json_check_keys(json_t *object, const char *known, irg_error *error);

// Takes over the document.
IRG_MUST_USE bool irg_json_write(const char *path, json_t *document, irg_error *error);

#endif
