// Errors are plain values: a function returns false (or NULL) and describes why in an `irg_error`
// that its caller owns.
#ifndef IRGATE_BASE_ERROR_H
#define IRGATE_BASE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

typedef enum {
  IRG_ERROR_INVALID,      // The input is wrong, or the system refused.
  IRG_ERROR_UNSUPPORTED,  // The input may be right, but we do not implement it.
} irg_error_kind;

// A place in a source text. Both count from 1; line 0 means no place.
typedef struct {
  int32_t line;
  int32_t column;
} irg_location;

typedef struct {
  irg_error_kind kind;
  irg_location location;
  char message[2048];
} irg_error;

void irg_error_set(irg_error *error, irg_error_kind kind, const char *format, ...) IRG_PRINTF(3, 4);

// Puts "CONTEXT: " before the message.
void irg_error_prefix(irg_error *error, const char *format, ...) IRG_PRINTF(2, 3);

// Gives the error a place, unless a deeper call already gave it a more exact one.
void irg_error_locate(irg_error *error, irg_location location);

static inline bool irg_false(void) { return false; }

// Each of these is an expression with the value false: `return irg_fail(error, "...")`. They are
// macros so that the static analyzer can see that value. They serve as statements too.
#define irg_fail(error, ...) (irg_error_set(error, IRG_ERROR_INVALID, __VA_ARGS__), irg_false())
#define irg_unsupported(error, ...) \
  (irg_error_set(error, IRG_ERROR_UNSUPPORTED, __VA_ARGS__), irg_false())
#define irg_fail_within(error, ...) (irg_error_prefix(error, __VA_ARGS__), irg_false())
#define irg_fail_at(error, location) (irg_error_locate(error, location), irg_false())

#endif
