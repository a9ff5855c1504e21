// The emulator's own float formats. They share no code with the reference engine's codec, so that
// a mistake in either shows as a difference.
#ifndef IRGATE_BACKENDS_HIP_EMULATOR_FORMATS_H
#define IRGATE_BACKENDS_HIP_EMULATOR_FORMATS_H

#include <stdint.h>
#include <string.h>

// AMD calls E4M3FNUZ "fp8" and E5M2FNUZ "bf8".
typedef enum { GFX_FP8, GFX_BF8, GFX_HALF, GFX_BFLOAT, GFX_SINGLE, GFX_BYTE } gfx_format;

static inline int gfx_format_bytes(gfx_format format) {
  return format == GFX_SINGLE ? 4 : format == GFX_HALF || format == GFX_BFLOAT ? 2 : 1;
}

// Exact. It reads the low bits of `code`.
float gfx_widen(gfx_format format, uint32_t code);

// To GFX_FP8, GFX_BF8 or GFX_HALF, to nearest even. In fp8, what is too large becomes NaN.
uint32_t gfx_narrow(gfx_format format, float value);

#define GFX_DEFINE_CAST(name, To, From) \
  static inline To name(From from) {    \
    To to;                              \
    memcpy(&to, &from, sizeof to);      \
    return to;                          \
  }

GFX_DEFINE_CAST(gfx_float_of, float, uint32_t)
GFX_DEFINE_CAST(gfx_float_bits, uint32_t, float)
GFX_DEFINE_CAST(gfx_double_of, double, uint64_t)
GFX_DEFINE_CAST(gfx_double_bits, uint64_t, double)

#endif
