// Bounds that the user sets, by flag or in a manifest, in place of the derived ones.
#ifndef IRGATE_VERDICT_BOUNDS_H
#define IRGATE_VERDICT_BOUNDS_H

#include "base/json.h"
#include "tensor/shape.h"

// A float passes within `atol + rtol * |expected|`, or within `ulp` steps of its type. An integer
// passes within `atol`. All zeros means that none are given.
typedef struct {
  bool given;
  double atol, rtol, ulp;
} irg_bounds;

// Whether `key` is "atol", "rtol" or "ulp": the names of the flags and of a manifest's keys.
bool irg_bounds_has_key(const char *key);

// Sets one of the three from a flag's value, or from a manifest's. The error starts with the key.
IRG_MUST_USE bool irg_bounds_parse(irg_bounds *bounds, const char *key, const char *text,
                                   irg_error *error);
IRG_MUST_USE bool irg_bounds_read(irg_bounds *bounds, const char *key, const json_t *value,
                                  irg_error *error);

// `preferred` as a whole if it is given, else `fallback`.
static inline irg_bounds irg_bounds_or(irg_bounds preferred, irg_bounds fallback) {
  return preferred.given ? preferred : fallback;
}

// An object with the three keys, or null if none are given; and back.
json_t *irg_bounds_to_json(irg_bounds bounds);
irg_bounds irg_bounds_from_json(const json_t *object);

// "atol 0.001, ulp 4", or with the separator " " and the prefix "--", the flags that set them.
// Empty if none are given.
irg_label irg_bounds_label(irg_bounds bounds, const char *prefix, const char *separator);

#endif
