// Compiler attributes and the few generic macros that the whole project uses.
#ifndef IRGATE_BASE_MACROS_H
#define IRGATE_BASE_MACROS_H

#define IRG_MUST_USE __attribute__((warn_unused_result))
#define IRG_PRINTF(format_index, first_argument) \
  __attribute__((format(printf, format_index, first_argument)))

// The function is also compiled for wider vector units, and the loader chooses. ThreadSanitizer is
// not ready by then.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define IRG_ALSO_FOR(...) __attribute__((target_clones(__VA_ARGS__, "default"), flatten))
#else
#define IRG_ALSO_FOR(...)
#endif
#define IRG_VECTORIZED IRG_ALSO_FOR("arch=x86-64-v4", "arch=x86-64-v3")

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
