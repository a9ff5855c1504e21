#include "base/error.h"

#include <stdio.h>
#include <string.h>

void irg_error_set(irg_error *error, irg_error_kind kind, const char *format, ...) {
  IRG_FORMAT_INTO(error->message, format);
  error->kind = kind;
  error->location = (irg_location){0};
}

void irg_error_prefix(irg_error *error, const char *format, ...) {
  char context[sizeof error->message / 2];
  IRG_FORMAT_INTO(context, format);

  size_t shift = strlen(context) + 2;
  size_t kept = strnlen(error->message, sizeof error->message - 1 - shift);
  memmove(error->message + shift, error->message, kept);
  error->message[shift + kept] = '\0';
  memcpy(error->message, context, shift - 2);
  error->message[shift - 2] = ':';
  error->message[shift - 1] = ' ';
}

void irg_error_locate(irg_error *error, irg_location location) {
  if (error->location.line == 0) error->location = location;
}
