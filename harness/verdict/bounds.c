#include "verdict/bounds.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const keys[] = {"atol", "rtol", "ulp"};

static double *member(irg_bounds *bounds, const char *key) {
  double *members[] = {&bounds->atol, &bounds->rtol, &bounds->ulp};
  for (int i = 0; i < IRG_COUNT_OF(keys); i++) {
    if (strcmp(key, keys[i]) == 0) return members[i];
  }
  return NULL;
}

bool irg_bounds_has_key(const char *key) { return member(&(irg_bounds){0}, key) != NULL; }

static bool set(irg_bounds *bounds, const char *key, double value, irg_error *error) {
  double *place = member(bounds, key);
  if (!place) return irg_fail(error, "%s is no bound: there are atol, rtol and ulp", key);
  bool is_count = place == &bounds->ulp;
  if (!isfinite(value) || value < 0 || (is_count && value != floor(value))) {
    return irg_fail(error, "%s must be a %s number, 0 or more", key, is_count ? "whole" : "finite");
  }
  *place = fabs(value);
  bounds->given = true;
  return true;
}

bool irg_bounds_parse(irg_bounds *bounds, const char *key, const char *text, irg_error *error) {
  char *end = NULL;
  double value = strtod(text, &end);
  if (set(bounds, key, end == text || *end ? NAN : value, error)) return true;
  irg_error cause = *error;
  return irg_fail(error, "%s, not '%s'", cause.message, text);
}

bool irg_bounds_read(irg_bounds *bounds, const char *key, const json_t *value, irg_error *error) {
  return set(bounds, key, json_is_number(value) ? json_number_value(value) : NAN, error);
}

json_t *irg_bounds_to_json(irg_bounds bounds) {
  if (!bounds.given) return json_null();
  return json_pack("{sf sf sf}", "atol", bounds.atol, "rtol", bounds.rtol, "ulp", bounds.ulp);
}

irg_bounds irg_bounds_from_json(const json_t *object) {
  irg_bounds bounds = {.given = json_is_object(object)};
  for (int i = 0; i < IRG_COUNT_OF(keys); i++) {
    *member(&bounds, keys[i]) = json_number_value(json_object_get(object, keys[i]));
  }
  return bounds;
}

// As the user would have written it, unless that reads back as another number.
static int digits_of(double value) {
  char text[32];
  (void)snprintf(text, sizeof text, "%.*g", DBL_DIG, value);
  return strtod(text, NULL) == value ? DBL_DIG : DBL_DECIMAL_DIG;
}

irg_label irg_bounds_label(irg_bounds bounds, const char *prefix, const char *separator) {
  irg_label label = {""};
  bool is_exact = bounds.atol == 0 && bounds.rtol == 0 && bounds.ulp == 0;
  for (int i = 0; bounds.given && i < IRG_COUNT_OF(keys); i++) {
    double value = *member(&bounds, keys[i]);
    if (value == 0 && !(is_exact && i == 0)) continue;
    size_t used = strlen(label.text);
    (void)snprintf(label.text + used, sizeof label.text - used, "%s%s%s %.*g",
                   used ? separator : "", prefix, keys[i], digits_of(value), value);
  }
  return label;
}
