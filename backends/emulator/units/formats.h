// The emulator's own float formats. They share no code with the reference engine's codec, so that
// a mistake in either shows as a difference. None branches, so that loops over lanes vectorise.
#ifndef IRGATE_BACKENDS_EMULATOR_UNITS_FORMATS_H
#define IRGATE_BACKENDS_EMULATOR_UNITS_FORMATS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

// AMD calls E4M3FNUZ "fp8" and E5M2FNUZ "bf8". An "xf32" is an f32 of which ten bits of the
// mantissa count.
typedef enum {
  GFX_FP8,
  GFX_BF8,
  GFX_HALF,
  GFX_BFLOAT,
  GFX_XF32,
  GFX_SINGLE,
  GFX_DOUBLE,
  GFX_BYTE,
} gfx_format;

enum { GFX_FP8_NAN = 0x80, GFX_HALF_INFINITY = 0x7C00, GFX_HALF_NAN = 0x7E00 };

static inline int gfx_format_bytes(gfx_format format) {
  return (const int[]){1, 1, 2, 2, 4, 4, 8, 1}[format];
}

// Of the first three formats.
typedef struct {
  int mantissa_bits, bias;
  uint32_t sign;
} gfx_layout;

static inline gfx_layout gfx_layout_of(gfx_format format) {
  return format == GFX_FP8   ? (gfx_layout){3, 8, 0x80}
         : format == GFX_BF8 ? (gfx_layout){2, 16, 0x80}
                             : (gfx_layout){10, 15, 0x8000};
}

static inline float gfx_power_of_two(int exponent) {
  return gfx_float_of((uint32_t)(exponent + 127) << 23);
}

// Exact. It reads the low bits of `code`.
static inline float gfx_widen(gfx_format format, uint32_t code) {
  if (format == GFX_SINGLE) return gfx_float_of(code);
  if (format == GFX_XF32) return gfx_float_of(code & ~0x1FFFU);
  if (format == GFX_BFLOAT) return gfx_float_of(code << 16);
  if (format == GFX_BYTE) return (float)((int32_t)(code << 24) >> 24);
  gfx_layout bits = gfx_layout_of(format);
  int32_t magnitude = (int32_t)(code & (bits.sign - 1)), one = 1 << bits.mantissa_bits;
  int exponent = magnitude >> bits.mantissa_bits;
  float value = (float)((magnitude & (one - 1)) + (exponent ? one : 0)) *
                gfx_power_of_two((exponent ? exponent : 1) - bits.bias - bits.mantissa_bits);
  bool is_half = format == GFX_HALF;
  value = is_half && magnitude == GFX_HALF_INFINITY ? INFINITY : value;
  value = (is_half ? magnitude > GFX_HALF_INFINITY : (code & 0xFF) == GFX_FP8_NAN) ? NAN : value;
  return code & bits.sign ? -value : value;
}

// To one of the first three formats, to nearest even. In fp8, what is too large becomes NaN.
static inline uint32_t gfx_narrow(gfx_format format, float value) {
  gfx_layout bits = gfx_layout_of(format);
  uint32_t sign = gfx_float_bits(value) >> 31 ? bits.sign : 0;

  // Count the steps of the value's own binade. A count that fills it carries into the next.
  float size = fabsf(value) < 0x1p17F ? fabsf(value) : 0x1p17F;
  int exponent = (int)(gfx_float_bits(size) >> 23) - 127, least = 1 - bits.bias;
  exponent = exponent < least ? least : exponent;
  int32_t steps = (int32_t)rintf(size * gfx_power_of_two(bits.mantissa_bits - exponent));
  uint32_t magnitude = (uint32_t)(((exponent - least) << bits.mantissa_bits) + steps);

  if (format != GFX_HALF)
    return magnitude >= GFX_FP8_NAN ? GFX_FP8_NAN : magnitude == 0 ? 0 : sign | magnitude;
  magnitude = magnitude < GFX_HALF_INFINITY ? magnitude : GFX_HALF_INFINITY;
  return sign | (isnan(value) ? GFX_HALF_NAN : magnitude);
}

static inline float gfx_flush(float value) {
  return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

#endif
