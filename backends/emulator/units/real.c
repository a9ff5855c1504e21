// The vector ALU's instructions on floats. An f16 is worked on as an f32, which rounds alike.
//
// The card's approximations, such as `v_exp_f32`, are within one ULP. Here they are the C
// library's.
#include "backends/emulator/units/division.h"
#include "backends/emulator/units/lanes.h"

// These pass over a NaN, and put -0 below +0.
#define DEFINE_EXTREMES(T, suffix)                                                 \
  static T least##suffix(T a, T b) {                                               \
    return isnan(b) || a < b ? a                                                   \
           : a == b          ? gfx_##T##_of(gfx_##T##_bits(a) | gfx_##T##_bits(b)) \
                             : b;                                                           \
  }                                                                                \
  static T most##suffix(T a, T b) {                                                \
    return isnan(b) || a > b ? a                                                   \
           : a == b          ? gfx_##T##_of(gfx_##T##_bits(a) & gfx_##T##_bits(b)) \
                             : b;                                                           \
  }
DEFINE_EXTREMES(float, )
DEFINE_EXTREMES(double, _wide)

static float middle(float a, float b, float c) {
  if (isnan(a) || isnan(b) || isnan(c)) return least(least(a, b), c);
  return least(most(c, least(a, b)), most(a, b));
}

static int64_t saturate(double value, double low, double high) {
  return isnan(value) ? 0 : (int64_t)IRG_CLAMP(value, low, high);
}

// The card's f64 approximations are only as good as an f32, and code must not count on more. The
// last bit stays: without it Newton's method misses the reciprocal of a mantissa of all ones, and
// the division that is built on these would not round correctly, as AMD specifies it to.
static double coarse(double value) {
  return isnormal(value) ? gfx_double_of(gfx_double_bits(value) & ~UINT64_C(0x1FFFFFFE)) : value;
}

static int exponent_of(double value) {
  return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

static double mantissa_of(double value) { return frexp(value, &(int){0}); }

static double fraction(double value, double below_one) {
  return value - floor(value) > below_one ? below_one : value - floor(value);
}

static float scale(float value, int32_t exponent) {
  return (float)(value * gfx_double_of((uint64_t)(IRG_CLAMP(exponent, -400, 400) + 1023) << 52));
}

// The card's sine and cosine take whole turns.
static double angle(double turns) { return 2 * M_PI * (turns - rint(turns)); }

// An inexact result gets an odd last bit, so that rounding it to f16 is as good as rounding once.
static float fuse_halves(float a, float b, float c) {
  float nearest = a * b + c,
        lost = fabsf(a * b) > fabsf(c) ? a * b - nearest + c : c - nearest + a * b;
  if (!isfinite(nearest) || lost == 0) return nearest;
  return gfx_float_of((gfx_float_bits(nearest) - ((lost < 0) != (nearest < 0))) | 1);
}

static float dot_halves(uint32_t a, uint32_t b, float sum) {
  return (float)((double)gfx_widen(GFX_HALF, a) * gfx_widen(GFX_HALF, b) +
                 (double)gfx_widen(GFX_HALF, a >> 16) * gfx_widen(GFX_HALF, b >> 16) + sum);
}

static uint32_t half_toward_zero(float value) {
  uint32_t nearest = gfx_narrow(GFX_HALF, value);
  return nearest - (fabsf(gfx_widen(GFX_HALF, nearest)) > fabsf(value));
}

static uint64_t widen_pair(gfx_format format, uint32_t codes) {
  return gfx_float_bits(gfx_widen(format, codes)) |
         (uint64_t)gfx_float_bits(gfx_widen(format, codes >> 8)) << 32;
}

static uint32_t narrow_pair(gfx_format format, float a, float b) {
  return gfx_narrow(format, a) | gfx_narrow(format, b) << 8;
}

// The card's f32 approximations take subnormals for zeros, and give none.
#define APPROXIMATE(function) gfx_flush((float)function((double)gfx_flush(a)))
#define INVERSE(x) (1 / (x))
#define INVERSE_ROOT(x) (1 / sqrt(x))
#define SCALE(T) gfx_scale_for_division(T, a, b, c, &lanes->carry[lane])
#define FINISH(T) gfx_finish_division(T, a, b, c, lanes->vcc >> lane & 1)
#define FIX_HALF gfx_fix_division(a, gfx_widen(GFX_HALF, gfx_narrow(GFX_HALF, c / b)))
#define FACTOR (GFX_TAKES_FACTOR | GFX_HAS_ONE_FORM)
#define TERM (GFX_TAKES_TERM | GFX_HAS_ONE_FORM)

// clang-format off
#define SINGLES(X) \
  X(VOP1, 0x01B, v_fract_f32,     0, F32, F32, NONE, NONE, fraction(a, 0x1.fffffep-1)) \
  X(VOP1, 0x01C, v_trunc_f32,     0, F32, F32, NONE, NONE, truncf(a)) \
  X(VOP1, 0x01D, v_ceil_f32,      0, F32, F32, NONE, NONE, ceilf(a)) \
  X(VOP1, 0x01E, v_rndne_f32,     0, F32, F32, NONE, NONE, rintf(a)) \
  X(VOP1, 0x01F, v_floor_f32,     0, F32, F32, NONE, NONE, floorf(a)) \
  X(VOP1, 0x020, v_exp_f32,       0, F32, F32, NONE, NONE, gfx_flush(exp2f(a))) \
  X(VOP1, 0x021, v_log_f32,       0, F32, F32, NONE, NONE, log2f(gfx_flush(a))) \
  X(VOP1, 0x022, v_rcp_f32,       0, F32, F32, NONE, NONE, APPROXIMATE(INVERSE)) \
  X(VOP1, 0x023, v_rcp_iflag_f32, 0, F32, F32, NONE, NONE, APPROXIMATE(INVERSE)) \
  X(VOP1, 0x024, v_rsq_f32,       0, F32, F32, NONE, NONE, APPROXIMATE(INVERSE_ROOT)) \
  X(VOP1, 0x027, v_sqrt_f32,      0, F32, F32, NONE, NONE, APPROXIMATE(sqrt)) \
  X(VOP1, 0x029, v_sin_f32,       0, F32, F32, NONE, NONE, sin(angle(a))) \
  X(VOP1, 0x02A, v_cos_f32,       0, F32, F32, NONE, NONE, cos(angle(a))) \
  X(VOP1, 0x033, v_frexp_exp_i32_f32, 0, I32, F32, NONE, NONE, exponent_of(a)) \
  X(VOP1, 0x034, v_frexp_mant_f32, 0, F32, F32, NONE, NONE, mantissa_of(a)) \
  X(VOP2, 0x001, v_add_f32,       0, F32, F32, F32, NONE, a + b) \
  X(VOP2, 0x002, v_sub_f32,       0, F32, F32, F32, NONE, a - b) \
  X(VOP2, 0x003, v_subrev_f32,    0, F32, F32, F32, NONE, b - a) \
  X(VOP2, 0x005, v_mul_f32,       0, F32, F32, F32, NONE, a * b) \
  X(VOP2, 0x00A, v_min_f32,       0, F32, F32, F32, NONE, least(a, b)) \
  X(VOP2, 0x00B, v_max_f32,       0, F32, F32, F32, NONE, most(a, b)) \
  X(VOP3, 0x1D0, v_min3_f32,      0, F32, F32, F32, F32, least(least(a, b), c)) \
  X(VOP3, 0x1D3, v_max3_f32,      0, F32, F32, F32, F32, most(most(a, b), c)) \
  X(VOP3, 0x1D6, v_med3_f32,      0, F32, F32, F32, F32, middle(a, b, c)) \
  X(VOP3, 0x1DE, v_div_fixup_f32, 0, F32, F32, F32, F32, gfx_fix_division(a, c / b)) \
  X(VOP3, 0x1E0, v_div_scale_f32, GFX_CARRIES, F32, F32, F32, F32, SCALE(GFX_F32)) \
  X(VOP3, 0x1E2, v_div_fmas_f32,  0, F32, F32, F32, F32, FINISH(GFX_F32)) \
  X(VOP3, 0x288, v_ldexp_f32,     0, F32, F32, I32, NONE, scale(a, b)) \
  X(VOP3, 0x2A1, v_mul_legacy_f32, 0, F32, F32, F32, NONE, a == 0 || b == 0 ? 0 : a * b) \
  X(VOP3P, 0x31, v_pk_mul_f32,    GFX_PACKS, F32, F32, F32, NONE, a * b) \
  X(VOP3P, 0x32, v_pk_add_f32,    GFX_PACKS, F32, F32, F32, NONE, a + b)

#define DOUBLES(X) \
  X(VOP1, 0x017, v_trunc_f64,     0, F64, F64, NONE, NONE, trunc(a)) \
  X(VOP1, 0x018, v_ceil_f64,      0, F64, F64, NONE, NONE, ceil(a)) \
  X(VOP1, 0x019, v_rndne_f64,     0, F64, F64, NONE, NONE, rint(a)) \
  X(VOP1, 0x01A, v_floor_f64,     0, F64, F64, NONE, NONE, floor(a)) \
  X(VOP1, 0x025, v_rcp_f64,       0, F64, F64, NONE, NONE, coarse(1 / a)) \
  X(VOP1, 0x026, v_rsq_f64,       0, F64, F64, NONE, NONE, coarse(1 / sqrt(a))) \
  X(VOP1, 0x028, v_sqrt_f64,      0, F64, F64, NONE, NONE, coarse(sqrt(a))) \
  X(VOP1, 0x030, v_frexp_exp_i32_f64, 0, I32, F64, NONE, NONE, exponent_of(a)) \
  X(VOP1, 0x031, v_frexp_mant_f64, 0, F64, F64, NONE, NONE, mantissa_of(a)) \
  X(VOP1, 0x032, v_fract_f64,     0, F64, F64, NONE, NONE, fraction(a, 0x1.fffffffffffffp-1)) \
  X(VOP3, 0x1DF, v_div_fixup_f64, 0, F64, F64, F64, F64, gfx_fix_division(a, c / b)) \
  X(VOP3, 0x1E1, v_div_scale_f64, GFX_CARRIES, F64, F64, F64, F64, SCALE(GFX_F64)) \
  X(VOP3, 0x1E3, v_div_fmas_f64,  0, F64, F64, F64, F64, FINISH(GFX_F64)) \
  X(VOP3, 0x280, v_add_f64,       0, F64, F64, F64, NONE, a + b) \
  X(VOP3, 0x281, v_mul_f64,       0, F64, F64, F64, NONE, a * b) \
  X(VOP3, 0x282, v_min_f64,       0, F64, F64, F64, NONE, least_wide(a, b)) \
  X(VOP3, 0x283, v_max_f64,       0, F64, F64, F64, NONE, most_wide(a, b)) \
  X(VOP3, 0x284, v_ldexp_f64,     0, F64, F64, I32, NONE, ldexp(a, b)) \
  X(VOP3, 0x292, v_trig_preop_f64, 0, F64, F64, U32, NONE, gfx_bits_of_two_over_pi(a, b))

#define HALVES(X) \
  X(VOP1, 0x03D, v_rcp_f16,       0, F16, F16, NONE, NONE, 1 / a) \
  X(VOP1, 0x03E, v_sqrt_f16,      0, F16, F16, NONE, NONE, sqrtf(a)) \
  X(VOP1, 0x03F, v_rsq_f16,       0, F16, F16, NONE, NONE, 1 / sqrtf(a)) \
  X(VOP1, 0x040, v_log_f16,       0, F16, F16, NONE, NONE, log2f(a)) \
  X(VOP1, 0x041, v_exp_f16,       0, F16, F16, NONE, NONE, exp2f(a)) \
  X(VOP1, 0x042, v_frexp_mant_f16, 0, F16, F16, NONE, NONE, mantissa_of(a)) \
  X(VOP1, 0x043, v_frexp_exp_i16_f16, 0, I16, F16, NONE, NONE, exponent_of(a)) \
  X(VOP1, 0x044, v_floor_f16,     0, F16, F16, NONE, NONE, floorf(a)) \
  X(VOP1, 0x045, v_ceil_f16,      0, F16, F16, NONE, NONE, ceilf(a)) \
  X(VOP1, 0x046, v_trunc_f16,     0, F16, F16, NONE, NONE, truncf(a)) \
  X(VOP1, 0x047, v_rndne_f16,     0, F16, F16, NONE, NONE, rintf(a)) \
  X(VOP1, 0x048, v_fract_f16,     0, F16, F16, NONE, NONE, fraction(a, 0x1.ffcp-1)) \
  X(VOP1, 0x049, v_sin_f16,       0, F16, F16, NONE, NONE, sin(angle(a))) \
  X(VOP1, 0x04A, v_cos_f16,       0, F16, F16, NONE, NONE, cos(angle(a))) \
  X(VOP2, 0x01F, v_add_f16,       0, F16, F16, F16, NONE, a + b) \
  X(VOP2, 0x020, v_sub_f16,       0, F16, F16, F16, NONE, a - b) \
  X(VOP2, 0x021, v_subrev_f16,    0, F16, F16, F16, NONE, b - a) \
  X(VOP2, 0x022, v_mul_f16,       0, F16, F16, F16, NONE, a * b) \
  X(VOP2, 0x02D, v_max_f16,       0, F16, F16, F16, NONE, most(a, b)) \
  X(VOP2, 0x02E, v_min_f16,       0, F16, F16, F16, NONE, least(a, b)) \
  X(VOP2, 0x033, v_ldexp_f16,     0, F16, F16, I16, NONE, scale(a, b)) \
  X(VOP2, 0x037, v_dot2c_f32_f16, GFX_ACCUMULATES, F32, U32, U32, F32, dot_halves(a, b, c)) \
  X(VOP3, 0x1EE, v_fma_legacy_f16, 0, F16, F16, F16, F16, fuse_halves(a, b, c)) \
  X(VOP3, 0x1EF, v_div_fixup_legacy_f16, 0, F16, F16, F16, F16, FIX_HALF) \
  X(VOP3, 0x1F4, v_min3_f16,      GFX_PICKS_HALVES, F16, F16, F16, F16, least(least(a, b), c)) \
  X(VOP3, 0x1F7, v_max3_f16,      GFX_PICKS_HALVES, F16, F16, F16, F16, most(most(a, b), c)) \
  X(VOP3, 0x1FA, v_med3_f16,      GFX_PICKS_HALVES, F16, F16, F16, F16, middle(a, b, c)) \
  X(VOP3, 0x206, v_fma_f16,       GFX_PICKS_HALVES, F16, F16, F16, F16, fuse_halves(a, b, c)) \
  X(VOP3, 0x207, v_div_fixup_f16, GFX_PICKS_HALVES, F16, F16, F16, F16, FIX_HALF) \
  X(VOP3, 0x2A0, v_pack_b32_f16,  GFX_PICKS_HALVES, U32, F16, F16, NONE, \
    ((void)a, GFX_GET_U16(first) | GFX_GET_U32(second) << 16)) \
  X(VOP3P, 0x0E, v_pk_fma_f16,    GFX_PACKS, F16, F16, F16, F16, fuse_halves(a, b, c)) \
  X(VOP3P, 0x0F, v_pk_add_f16,    GFX_PACKS, F16, F16, F16, NONE, a + b) \
  X(VOP3P, 0x10, v_pk_mul_f16,    GFX_PACKS, F16, F16, F16, NONE, a * b) \
  X(VOP3P, 0x11, v_pk_min_f16,    GFX_PACKS, F16, F16, F16, NONE, least(a, b)) \
  X(VOP3P, 0x12, v_pk_max_f16,    GFX_PACKS, F16, F16, F16, NONE, most(a, b)) \
  X(VOP3P, 0x23, v_dot2_f32_f16,  0, F32, U32, U32, F32, dot_halves(a, b, c))

#define CONVERSIONS(X) \
  X(VOP1, 0x003, v_cvt_i32_f64,    0, I32, F64, NONE, NONE, saturate(a, INT32_MIN, INT32_MAX)) \
  X(VOP1, 0x004, v_cvt_f64_i32,    0, F64, I32, NONE, NONE, a) \
  X(VOP1, 0x005, v_cvt_f32_i32,    0, F32, I32, NONE, NONE, a) \
  X(VOP1, 0x006, v_cvt_f32_u32,    0, F32, U32, NONE, NONE, a) \
  X(VOP1, 0x007, v_cvt_u32_f32,    0, U32, F32, NONE, NONE, saturate(a, 0, UINT32_MAX)) \
  X(VOP1, 0x008, v_cvt_i32_f32,    0, I32, F32, NONE, NONE, saturate(a, INT32_MIN, INT32_MAX)) \
  X(VOP1, 0x00A, v_cvt_f16_f32,    0, F16, F32, NONE, NONE, a) \
  X(VOP1, 0x00B, v_cvt_f32_f16,    0, F32, F16, NONE, NONE, a) \
  X(VOP1, 0x00C, v_cvt_rpi_i32_f32, 0, I32, F32, NONE, NONE, saturate(floor(a + 0.5), INT32_MIN, INT32_MAX)) \
  X(VOP1, 0x00D, v_cvt_flr_i32_f32, 0, I32, F32, NONE, NONE, saturate(floorf(a), INT32_MIN, INT32_MAX)) \
  X(VOP1, 0x00F, v_cvt_f32_f64,    0, F32, F64, NONE, NONE, a) \
  X(VOP1, 0x010, v_cvt_f64_f32,    0, F64, F32, NONE, NONE, a) \
  X(VOP1, 0x011, v_cvt_f32_ubyte0, 0, F32, I32, NONE, NONE, a & 0xFF) \
  X(VOP1, 0x012, v_cvt_f32_ubyte1, 0, F32, I32, NONE, NONE, a >> 8 & 0xFF) \
  X(VOP1, 0x013, v_cvt_f32_ubyte2, 0, F32, I32, NONE, NONE, a >> 16 & 0xFF) \
  X(VOP1, 0x014, v_cvt_f32_ubyte3, 0, F32, I32, NONE, NONE, a >> 24 & 0xFF) \
  X(VOP1, 0x015, v_cvt_u32_f64,    0, U32, F64, NONE, NONE, saturate(a, 0, UINT32_MAX)) \
  X(VOP1, 0x016, v_cvt_f64_u32,    0, F64, U32, NONE, NONE, a) \
  X(VOP1, 0x039, v_cvt_f16_u16,    0, F16, U16, NONE, NONE, a) \
  X(VOP1, 0x03A, v_cvt_f16_i16,    0, F16, I16, NONE, NONE, a) \
  X(VOP1, 0x03B, v_cvt_u16_f16,    0, U16, F16, NONE, NONE, saturate(a, 0, UINT16_MAX)) \
  X(VOP1, 0x03C, v_cvt_i16_f16,    0, I16, F16, NONE, NONE, saturate(a, INT16_MIN, INT16_MAX)) \
  X(VOP1, 0x054, v_cvt_f32_fp8,    GFX_PICKS_FP8, F32, U32, NONE, NONE, gfx_widen(GFX_FP8, a)) \
  X(VOP1, 0x055, v_cvt_f32_bf8,    GFX_PICKS_FP8, F32, U32, NONE, NONE, gfx_widen(GFX_BF8, a)) \
  X(VOP1, 0x056, v_cvt_pk_f32_fp8, GFX_PICKS_FP8, U64, U32, NONE, NONE, widen_pair(GFX_FP8, a)) \
  X(VOP1, 0x057, v_cvt_pk_f32_bf8, GFX_PICKS_FP8, U64, U32, NONE, NONE, widen_pair(GFX_BF8, a)) \
  X(VOP3, 0x296, v_cvt_pkrtz_f16_f32, 0, U32, F32, F32, NONE, half_toward_zero(a) | half_toward_zero(b) << 16) \
  X(VOP3, 0x2A2, v_cvt_pk_fp8_f32, GFX_PICKS_HALVES, U16, F32, F32, NONE, narrow_pair(GFX_FP8, a, b)) \
  X(VOP3, 0x2A3, v_cvt_pk_bf8_f32, GFX_PICKS_HALVES, U16, F32, F32, NONE, narrow_pair(GFX_BF8, a, b))

#define FUSED(X) \
  X(VOP2, 0x004, v_fmac_f64,      GFX_ACCUMULATES, F64, F64, F64, F64, fma(a, b, c)) \
  X(VOP2, 0x017, v_fmamk_f32,     FACTOR, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP2, 0x018, v_fmaak_f32,     TERM, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP2, 0x03B, v_fmac_f32,      GFX_ACCUMULATES, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3, 0x1CB, v_fma_f32,       0, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3, 0x1CC, v_fma_f64,       0, F64, F64, F64, F64, fma(a, b, c)) \
  X(VOP3P, 0x20, v_fma_mix_f32,   GFX_MIXES, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3P, 0x21, v_fma_mixlo_f16, GFX_MIXES, F16, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3P, 0x22, v_fma_mixhi_f16, GFX_MIXES | GFX_HIGH_HALF, F16, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3P, 0x30, v_pk_fma_f32,    GFX_PACKS, F32, F32, F32, F32, fmaf(a, b, c))
// clang-format on

#define UNFUSED(X) SINGLES(X) DOUBLES(X) HALVES(X) CONVERSIONS(X)
#define DEFINE_UNFUSED(...) GFX_WIDE GFX_DEFINE_LANES(__VA_ARGS__)
#define DEFINE_FUSED(...) GFX_FUSING GFX_DEFINE_LANES(__VA_ARGS__)
UNFUSED(DEFINE_UNFUSED)
FUSED(DEFINE_FUSED)

const gfx_opcode gfx_real_opcodes[] = {UNFUSED(GFX_LANES_ROW) FUSED(GFX_LANES_ROW){0}};
