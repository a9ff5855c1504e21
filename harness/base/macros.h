// Compiler attributes and the few generic macros that the whole project uses.
#ifndef IRGATE_BASE_MACROS_H
#define IRGATE_BASE_MACROS_H

#define IRG_MUST_USE __attribute__((warn_unused_result))
#define IRG_PRINTF(format_index, first_argument) \
  __attribute__((format(printf, format_index, first_argument)))

#define IRG_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define IRG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IRG_MAX(a, b) ((a) > (b) ? (a) : (b))
#define IRG_CLAMP(value, low, high) IRG_MIN(IRG_MAX(value, low), high)
#define IRG_CEIL_DIV(a, b) (((a) + (b)-1) / (b))

// In a function whose last named parameter is `format`: prints its arguments into an array.
#define IRG_FORMAT_INTO(array, format)                  \
  do {                                                  \
    va_list arguments;                                  \
    va_start(arguments, format);                        \
    vsnprintf(array, sizeof(array), format, arguments); \
    va_end(arguments);                                  \
  } while (0)

// Passes a failure up. The callee has already filled in the error.
#define IRG_TRY(call)          \
  do {                         \
    if (!(call)) return false; \
  } while (0)

#endif
