#include "backends/emulator/units/division.h"

#include "backends/emulator/units/formats.h"

typedef struct {
  double least_normal, scale, huge_ratio, tiny_dividend;
} thresholds;

static thresholds thresholds_of(gfx_type type) {
  return type == GFX_F32 ? (thresholds){FLT_MIN, 0x1p64, 0x1p96, 0x1p-103}
                         : (thresholds){DBL_MIN, 0x1p128, 0x1p768, 0x1p-969};
}

static double binade_of(double value) {
  return gfx_double_of(gfx_double_bits(value) & gfx_double_bits(INFINITY));
}

double gfx_scale_for_division(gfx_type type, double value, double divisor, double dividend,
                              uint32_t *out_changes) {
  thresholds at = thresholds_of(type);
  *out_changes = false;
  if (divisor == 0 || dividend == 0) return NAN;
  double smallest = fmax(binade_of(divisor), at.least_normal / 2);
  bool is_huge = binade_of(dividend) >= smallest * at.huge_ratio;
  bool is_tiny = fabs(dividend / divisor) < at.least_normal;
  *out_changes = is_huge || is_tiny;
  if (is_huge) return value == divisor ? value * at.scale : value;
  if (fabs(divisor) < at.least_normal) return value * at.scale;
  if (fabs(divisor) > 1 / at.least_normal)
    return !is_tiny || value == divisor ? value / at.scale : value;
  if (is_tiny) return value == dividend ? value * at.scale : value;
  return fabs(dividend) < at.tiny_dividend ? value * at.scale : value;
}

double gfx_finish_division(gfx_type type, double a, double b, double quotient, bool was_changed) {
  if (!was_changed)
    return type == GFX_F32 ? fmaf((float)a, (float)b, (float)quotient) : fma(a, b, quotient);
  // It rounds once, even to a subnormal: a trace of what the sum lost settles the ties.
  double sum = fma(a, b, quotient), lost = fma(a, b, quotient - sum);
  long double trace = lost == 0 ? 0 : copysignl(sum * 0x1p-60L, lost);
  double scale = thresholds_of(type).scale;
  long double exact = (sum + trace) * (fabs(quotient) >= 1 ? scale : 1 / scale);
  return type == GFX_F32 ? (float)exact : (double)exact;
}

double gfx_fix_division(double quotient, double exact) {
  return isfinite(exact) && exact != 0 ? copysign(quotient, exact) : exact;
}

double gfx_bits_of_two_over_pi(double angle, uint32_t segment) {
  // The 1,201 after the point that the card has.
  static const uint64_t bits[] = {
      0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
      0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484,
      0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F,
      0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B,
      0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B0000};
  enum { DIGITS = 53, LAST_WHOLE_EXPONENT = 1077, FIRST_HUGE_EXPONENT = 1968 };
  int exponent = (int)(gfx_double_bits(angle) >> 52 & 0x7FF);
  int skipped = (int)(segment & 31) * DIGITS + IRG_MAX(exponent - LAST_WHOLE_EXPONENT, 0);
  uint64_t digits = 0;
  for (int at = skipped; at < skipped + DIGITS; at++)
    digits = digits << 1 | (at / 64 < IRG_COUNT_OF(bits) && bits[at / 64] >> (63 - at % 64) & 1);
  return ldexp((double)digits, -DIGITS - skipped + (exponent >= FIRST_HUGE_EXPONENT ? 128 : 0));
}
