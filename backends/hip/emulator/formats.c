#include "backends/hip/emulator/formats.h"

#include <math.h>
#include <stdbool.h>

enum { FP8_NAN = 0x80, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00 };

typedef struct {
  int mantissa_bits, bias;
  uint32_t sign;
} layout;

static const layout LAYOUTS[] = {
    [GFX_FP8] = {3, 8, 0x80},
    [GFX_BF8] = {2, 16, 0x80},
    [GFX_HALF] = {10, 15, 0x8000},
};

static float power_of_two(int exponent) { return gfx_float_of((uint32_t)(exponent + 127) << 23); }

float gfx_widen(gfx_format format, uint32_t code) {
  if (format == GFX_SINGLE) return gfx_float_of(code);
  if (format == GFX_BFLOAT) return gfx_float_of(code << 16);
  if (format == GFX_BYTE) return (int8_t)code;
  layout bits = LAYOUTS[format];
  uint32_t magnitude = code & (bits.sign - 1), one = 1U << bits.mantissa_bits;
  int exponent = (int)(magnitude >> bits.mantissa_bits);
  float value = (float)((magnitude & (one - 1)) + (exponent ? one : 0)) *
                power_of_two((exponent ? exponent : 1) - bits.bias - bits.mantissa_bits);
  if (format != GFX_HALF && (uint8_t)code == FP8_NAN) return NAN;
  if (format == GFX_HALF && magnitude >= HALF_INFINITY) {
    value = magnitude == HALF_INFINITY ? INFINITY : NAN;
  }
  return code & bits.sign ? -value : value;
}

uint32_t gfx_narrow(gfx_format format, float value) {
  layout bits = LAYOUTS[format];
  bool is_half = format == GFX_HALF;
  uint32_t sign = signbit(value) ? bits.sign : 0;
  if (isnan(value)) return is_half ? sign | HALF_NAN : FP8_NAN;

  // Count the steps of the value's own binade. A count that fills it carries into the next.
  float size = fminf(fabsf(value), 0x1p17F);
  int exponent = (int)(gfx_float_bits(size) >> 23) - 127, least = 1 - bits.bias;
  if (exponent < least) exponent = least;
  uint32_t steps = (uint32_t)rintf(size * power_of_two(bits.mantissa_bits - exponent));
  uint32_t magnitude = ((uint32_t)(exponent - least) << bits.mantissa_bits) + steps;

  if (is_half) return sign | (magnitude < HALF_INFINITY ? magnitude : HALF_INFINITY);
  return magnitude >= FP8_NAN ? FP8_NAN : magnitude == 0 ? 0 : sign | magnitude;
}
