// The vector ALU.
#include <float.h>
#include <math.h>

#include "backends/hip/emulator/lanes.h"

// These two pass over a NaN, and put -0 below +0.
static double least(double a, double b) {
  return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}
static double most(double a, double b) {
  return isnan(b) || a > b || (a == b && signbit(b)) ? a : b;
}

static int64_t saturate(double value, double low, double high) {
  return isnan(value) ? 0 : (int64_t)IRG_CLAMP(value, low, high);
}

static int64_t u24(uint32_t bits) { return bits & 0xFFFFFF; }
static int64_t i24(uint32_t bits) { return gfx_signed_bit_field((int32_t)bits, 0, 24); }

// The card's f32 approximations take subnormals for zeros, and give none.
static float flush(float value) { return fabsf(value) < FLT_MIN ? copysignf(0, value) : value; }

// Its f64 approximations are only as good as an f32, and code must not count on more. The last bit
// stays: without it Newton's method misses the reciprocal of a mantissa of all ones, and the
// division that is built on these would not round correctly, as AMD specifies it to.
static double coarse(double value) {
  return isnormal(value) ? gfx_double_of(gfx_double_bits(value) & ~UINT64_C(0x1FFFFFFE)) : value;
}

static int exponent_of(double value) {
  return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

static uint32_t permute(uint32_t high, uint32_t low, uint32_t selectors) {
  uint64_t bytes = (uint64_t)high << 32 | low;
  uint32_t result = 0;
  for (int i = 0; i < 32; i += 8) {
    uint32_t selector = selectors >> i & 0xFF;
    bool is_ones = selector > 12 ||
                   (selector >= 8 && selector < 12 && bytes >> (16 * (selector - 8) + 15) & 1);
    result |= (selector < 8 ? (uint32_t)(bytes >> 8 * selector) & 0xFF : is_ones ? 0xFF : 0) << i;
  }
  return result;
}

static uint64_t widen_pair(gfx_format format, uint32_t codes) {
  return gfx_float_bits(gfx_widen(format, codes)) |
         (uint64_t)gfx_float_bits(gfx_widen(format, codes >> 8)) << 32;
}

static uint32_t narrow_pair(const gfx_lanes *lanes, gfx_format format, float a, float b,
                            uint32_t before) {
  uint32_t pair = gfx_narrow(format, a) | gfx_narrow(format, b) << 8;
  return lanes->instruction->selects[0] ? (before & 0xFFFF) | pair << 16
                                        : (before & ~0xFFFFU) | pair;
}

// A division is three instructions around Newton's method. The first scales `value`, which is one
// of the other two, so that no step is subnormal, and tells whether that changes the quotient.
static double scale_for_division(double value, double divisor, double dividend, uint32_t *changes) {
  if (divisor == 0 || dividend == 0) return NAN;
  bool is_huge = exponent_of(dividend) - exponent_of(divisor) >= 768;
  bool is_tiny = fabs(dividend / divisor) < DBL_MIN, inverse_is_tiny = fabs(1 / divisor) < DBL_MIN;
  *changes = is_huge || is_tiny;
  if (is_huge) return value == divisor ? ldexp(value, 128) : value;
  if (fabs(divisor) < DBL_MIN) return ldexp(value, 128);
  if (inverse_is_tiny) return !is_tiny || value == divisor ? ldexp(value, -128) : value;
  if (is_tiny) return value == dividend ? ldexp(value, 128) : value;
  return exponent_of(dividend) <= DBL_MIN_EXP + 52 ? ldexp(value, 128) : value;
}

static double finish_division(double a, double b, double quotient, bool was_changed) {
  double sum = fma(a, b, quotient), lost = fma(a, b, quotient - sum);
  if (!was_changed) return sum;
  // It rounds once, even to a subnormal: a trace of what the sum lost settles the ties.
  long double trace = lost == 0 ? 0 : copysignl(sum * 0x1p-60L, lost);
  return (double)ldexpl(sum + trace, fabs(quotient) >= 1 ? 128 : -128);
}

static double fix_division(double quotient, double divisor, double dividend) {
  double exact = dividend / divisor;
  return isfinite(exact) && exact != 0 ? copysign(quotient, exact) : exact;
}

#define CARRY(wide) (lanes->carry[lane] = (uint64_t)(wide) >> 32 != 0, (wide))
#define CLAMP(wide) (lanes->instruction->clamps ? IRG_CLAMP(wide, 0, (int64_t)UINT32_MAX) : (wide))

// clang-format off
// Family, number, name, traits, the types of the result and of `a`, `b` and `c`, and the result.
#define MOVES(X) \
  X(VOP1, 0x001, v_mov_b32,       0, U32, U32, NONE, NONE, a) \
  X(VOP1, 0x038, v_mov_b64,       0, U64, U64, NONE, NONE, a) \
  X(VOP1, 0x002, v_readfirstlane_b32, GFX_WRITES_SCALAR, U32, U32, NONE, NONE, a) \
  X(VOP2, 0x000, v_cndmask_b32,   0, U32, U32, U32, MASK, c ? b : a) \
  X(VOP3, 0x1ED, v_perm_b32,      0, U32, U32, U32, U32, permute(a, b, c))

#define BITS(X) \
  X(VOP1, 0x02B, v_not_b32,       0, U32, U32, NONE, NONE, ~a) \
  X(VOP1, 0x02C, v_bfrev_b32,     0, U32, U32, NONE, NONE, gfx_reverse_bits(a)) \
  X(VOP2, 0x010, v_lshrrev_b32,   0, U32, U32, U32, NONE, b >> (a & 31)) \
  X(VOP2, 0x011, v_ashrrev_i32,   0, I32, U32, I32, NONE, b >> (a & 31)) \
  X(VOP2, 0x012, v_lshlrev_b32,   0, U32, U32, U32, NONE, b << (a & 31)) \
  X(VOP2, 0x013, v_and_b32,       0, U32, U32, U32, NONE, a & b) \
  X(VOP2, 0x014, v_or_b32,        0, U32, U32, U32, NONE, a | b) \
  X(VOP2, 0x015, v_xor_b32,       0, U32, U32, U32, NONE, a ^ b) \
  X(VOP2, 0x02A, v_lshlrev_b16,   0, U16, U16, U16, NONE, b << (a & 15)) \
  X(VOP2, 0x02B, v_lshrrev_b16,   0, U16, U16, U16, NONE, b >> (a & 15)) \
  X(VOP3, 0x1C8, v_bfe_u32,       0, U32, U32, U32, U32, gfx_bit_field(a, b, c & 31)) \
  X(VOP3, 0x1C9, v_bfe_i32,       0, I32, I32, U32, U32, gfx_signed_bit_field(a, b, c & 31)) \
  X(VOP3, 0x1CA, v_bfi_b32,       0, U32, U32, U32, U32, (a & b) | (~a & c)) \
  X(VOP3, 0x1CE, v_alignbit_b32,  0, U32, U32, U32, U32, ((uint64_t)a << 32 | b) >> (c & 31)) \
  X(VOP3, 0x200, v_lshl_or_b32,   0, U32, U32, U32, U32, a << (b & 31) | c) \
  X(VOP3, 0x201, v_and_or_b32,    0, U32, U32, U32, U32, (a & b) | c) \
  X(VOP3, 0x202, v_or3_b32,       0, U32, U32, U32, U32, a | b | c) \
  X(VOP3, 0x28F, v_lshlrev_b64,   0, U64, U32, U64, NONE, b << (a & 63)) \
  X(VOP3, 0x290, v_lshrrev_b64,   0, U64, U32, U64, NONE, b >> (a & 63)) \
  X(VOP3, 0x291, v_ashrrev_i64,   0, I64, U32, I64, NONE, b >> (a & 63))

#define INTEGERS(X) \
  X(VOP2, 0x006, v_mul_i32_i24,    0, I32, U32, U32, NONE, i24(a) * i24(b)) \
  X(VOP2, 0x008, v_mul_u32_u24,    0, U32, U32, U32, NONE, u24(a) * u24(b)) \
  X(VOP2, 0x00C, v_min_i32,        0, I32, I32, I32, NONE, IRG_MIN(a, b)) \
  X(VOP2, 0x00D, v_max_i32,        0, I32, I32, I32, NONE, IRG_MAX(a, b)) \
  X(VOP2, 0x00E, v_min_u32,        0, U32, U32, U32, NONE, IRG_MIN(a, b)) \
  X(VOP2, 0x00F, v_max_u32,        0, U32, U32, U32, NONE, IRG_MAX(a, b)) \
  X(VOP2, 0x019, v_add_co_u32,     GFX_CARRIES, U32, U32, U32, NONE, CARRY((uint64_t)a + b)) \
  X(VOP2, 0x01A, v_sub_co_u32,     GFX_CARRIES, U32, U32, U32, NONE, CARRY((uint64_t)a - b)) \
  X(VOP2, 0x01B, v_subrev_co_u32,  GFX_CARRIES, U32, U32, U32, NONE, CARRY((uint64_t)b - a)) \
  X(VOP2, 0x01C, v_addc_co_u32,    GFX_CARRIES, U32, U32, U32, MASK, CARRY((uint64_t)a + b + c)) \
  X(VOP2, 0x01D, v_subb_co_u32,    GFX_CARRIES, U32, U32, U32, MASK, CARRY((uint64_t)a - b - c)) \
  X(VOP2, 0x01E, v_subbrev_co_u32, GFX_CARRIES, U32, U32, U32, MASK, CARRY((uint64_t)b - a - c)) \
  X(VOP2, 0x034, v_add_u32,        GFX_CLAMPS, U32, U32, U32, NONE, CLAMP((int64_t)a + b)) \
  X(VOP2, 0x035, v_sub_u32,        GFX_CLAMPS, U32, U32, U32, NONE, CLAMP((int64_t)a - b)) \
  X(VOP2, 0x036, v_subrev_u32,     GFX_CLAMPS, U32, U32, U32, NONE, CLAMP((int64_t)b - a)) \
  X(VOP3, 0x1C2, v_mad_i32_i24,    0, I32, U32, U32, I32, i24(a) * i24(b) + c) \
  X(VOP3, 0x1C3, v_mad_u32_u24,    0, U32, U32, U32, U32, u24(a) * u24(b) + c) \
  X(VOP3, 0x1E8, v_mad_u64_u32,    GFX_CARRIES, U64, U32, U32, U64, \
    (lanes->carry[lane] = (uint64_t)a * b + c < c, (uint64_t)a * b + c)) \
  X(VOP3, 0x1F3, v_xad_u32,        0, U32, U32, U32, U32, (a ^ b) + c) \
  X(VOP3, 0x1FD, v_lshl_add_u32,   0, U32, U32, U32, U32, (a << (b & 31)) + c) \
  X(VOP3, 0x1FE, v_add_lshl_u32,   0, U32, U32, U32, U32, (a + b) << (c & 31)) \
  X(VOP3, 0x1FF, v_add3_u32,       0, U32, U32, U32, U32, a + b + c) \
  X(VOP3, 0x208, v_lshl_add_u64,   0, U64, U64, U32, U64, (a << (b & 7)) + c) \
  X(VOP3, 0x285, v_mul_lo_u32,     0, U32, U32, U32, NONE, a * b) \
  X(VOP3, 0x286, v_mul_hi_u32,     0, U32, U32, U32, NONE, (uint64_t)a * b >> 32)

#define SINGLES(X) \
  X(VOP1, 0x01C, v_trunc_f32,     0, F32, F32, NONE, NONE, truncf(a)) \
  X(VOP1, 0x020, v_exp_f32,       0, F32, F32, NONE, NONE, flush(exp2f(a))) \
  X(VOP1, 0x022, v_rcp_f32,       0, F32, F32, NONE, NONE, flush(1 / flush(a))) \
  X(VOP1, 0x023, v_rcp_iflag_f32, 0, F32, F32, NONE, NONE, flush(1 / flush(a))) \
  X(VOP2, 0x001, v_add_f32,       0, F32, F32, F32, NONE, a + b) \
  X(VOP2, 0x002, v_sub_f32,       0, F32, F32, F32, NONE, a - b) \
  X(VOP2, 0x003, v_subrev_f32,    0, F32, F32, F32, NONE, b - a) \
  X(VOP2, 0x005, v_mul_f32,       0, F32, F32, F32, NONE, a * b) \
  X(VOP2, 0x00A, v_min_f32,       0, F32, F32, F32, NONE, least(a, b)) \
  X(VOP2, 0x00B, v_max_f32,       0, F32, F32, F32, NONE, most(a, b)) \
  X(VOP2, 0x017, v_fmamk_f32,     GFX_TAKES_FACTOR, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP2, 0x018, v_fmaak_f32,     GFX_TAKES_TERM, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP2, 0x03B, v_fmac_f32,      GFX_ACCUMULATES, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3, 0x1CB, v_fma_f32,       0, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3, 0x1D3, v_max3_f32,      0, F32, F32, F32, F32, most(most(a, b), c)) \
  X(VOP3P, 0x30, v_pk_fma_f32,    0, F32, F32, F32, F32, fmaf(a, b, c)) \
  X(VOP3P, 0x31, v_pk_mul_f32,    0, F32, F32, F32, NONE, a * b) \
  X(VOP3P, 0x32, v_pk_add_f32,    0, F32, F32, F32, NONE, a + b)

#define DOUBLES(X) \
  X(VOP1, 0x017, v_trunc_f64,     0, F64, F64, NONE, NONE, trunc(a)) \
  X(VOP1, 0x018, v_ceil_f64,      0, F64, F64, NONE, NONE, ceil(a)) \
  X(VOP1, 0x019, v_rndne_f64,     0, F64, F64, NONE, NONE, rint(a)) \
  X(VOP1, 0x01A, v_floor_f64,     0, F64, F64, NONE, NONE, floor(a)) \
  X(VOP1, 0x025, v_rcp_f64,       0, F64, F64, NONE, NONE, coarse(1 / a)) \
  X(VOP1, 0x026, v_rsq_f64,       0, F64, F64, NONE, NONE, coarse(1 / sqrt(a))) \
  X(VOP1, 0x030, v_frexp_exp_i32_f64, 0, I32, F64, NONE, NONE, exponent_of(a)) \
  X(VOP2, 0x004, v_fmac_f64,      GFX_ACCUMULATES, F64, F64, F64, F64, fma(a, b, c)) \
  X(VOP3, 0x1CC, v_fma_f64,       0, F64, F64, F64, F64, fma(a, b, c)) \
  X(VOP3, 0x1DF, v_div_fixup_f64, 0, F64, F64, F64, F64, fix_division(a, b, c)) \
  X(VOP3, 0x1E1, v_div_scale_f64, GFX_CARRIES, F64, F64, F64, F64, \
    (lanes->carry[lane] = 0, scale_for_division(a, b, c, &lanes->carry[lane]))) \
  X(VOP3, 0x1E3, v_div_fmas_f64,  0, F64, F64, F64, F64, finish_division(a, b, c, lanes->vcc >> lane & 1)) \
  X(VOP3, 0x280, v_add_f64,       0, F64, F64, F64, NONE, a + b) \
  X(VOP3, 0x281, v_mul_f64,       0, F64, F64, F64, NONE, a * b) \
  X(VOP3, 0x282, v_min_f64,       0, F64, F64, F64, NONE, least(a, b)) \
  X(VOP3, 0x283, v_max_f64,       0, F64, F64, F64, NONE, most(a, b)) \
  X(VOP3, 0x284, v_ldexp_f64,     0, F64, F64, I32, NONE, ldexp(a, b))

#define CONVERSIONS(X) \
  X(VOP1, 0x003, v_cvt_i32_f64,    0, I32, F64, NONE, NONE, saturate(a, INT32_MIN, INT32_MAX)) \
  X(VOP1, 0x004, v_cvt_f64_i32,    0, F64, I32, NONE, NONE, a) \
  X(VOP1, 0x005, v_cvt_f32_i32,    0, F32, I32, NONE, NONE, a) \
  X(VOP1, 0x006, v_cvt_f32_u32,    0, F32, U32, NONE, NONE, a) \
  X(VOP1, 0x007, v_cvt_u32_f32,    0, U32, F32, NONE, NONE, saturate(a, 0, UINT32_MAX)) \
  X(VOP1, 0x00A, v_cvt_f16_f32,    0, U16, F32, NONE, NONE, gfx_narrow(GFX_HALF, a)) \
  X(VOP1, 0x00B, v_cvt_f32_f16,    0, F32, U16, NONE, NONE, gfx_widen(GFX_HALF, a)) \
  X(VOP1, 0x00F, v_cvt_f32_f64,    0, F32, F64, NONE, NONE, a) \
  X(VOP1, 0x010, v_cvt_f64_f32,    0, F64, F32, NONE, NONE, a) \
  X(VOP1, 0x015, v_cvt_u32_f64,    0, U32, F64, NONE, NONE, saturate(a, 0, UINT32_MAX)) \
  X(VOP1, 0x016, v_cvt_f64_u32,    0, F64, U32, NONE, NONE, a) \
  X(VOP1, 0x054, v_cvt_f32_fp8,    GFX_PICKS_FP8, F32, U32, NONE, NONE, gfx_widen(GFX_FP8, a)) \
  X(VOP1, 0x055, v_cvt_f32_bf8,    GFX_PICKS_FP8, F32, U32, NONE, NONE, gfx_widen(GFX_BF8, a)) \
  X(VOP1, 0x056, v_cvt_pk_f32_fp8, GFX_PICKS_FP8, U64, U32, NONE, NONE, widen_pair(GFX_FP8, a)) \
  X(VOP1, 0x057, v_cvt_pk_f32_bf8, GFX_PICKS_FP8, U64, U32, NONE, NONE, widen_pair(GFX_BF8, a)) \
  X(VOP3, 0x2A2, v_cvt_pk_fp8_f32, GFX_ACCUMULATES | GFX_WRITES_HALF, U32, F32, F32, U32, \
    narrow_pair(lanes, GFX_FP8, a, b, c)) \
  X(VOP3, 0x2A3, v_cvt_pk_bf8_f32, GFX_ACCUMULATES | GFX_WRITES_HALF, U32, F32, F32, U32, \
    narrow_pair(lanes, GFX_BF8, a, b, c))
// clang-format on

#define OPCODES(X) MOVES(X) BITS(X) INTEGERS(X) SINGLES(X) DOUBLES(X) CONVERSIONS(X)

#define BITS_OF(value)                                 \
  _Generic(value, float                                \
           : gfx_float_bits((float)(value)), double    \
           : gfx_double_bits((double)(value)), default \
           : (uint64_t)(value))

#define DEFINE(family, number, name, traits, R, A, B, C, value)                \
  static void name(gfx_lanes *lanes) {                                         \
    for (int lane = 0; lane < GFX_LANES; lane++) {                             \
      gfx_c_##A a = GFX_GET_##A(0);                                            \
      gfx_c_##B b = GFX_GET_##B(1);                                            \
      gfx_c_##C c = GFX_GET_##C(2);                                            \
      (void)b, (void)c;                                                        \
      gfx_c_##R result = (gfx_c_##R)(value);                                   \
      uint64_t bits = BITS_OF(result);                                         \
      lanes->result[0][lane] = (uint32_t)bits;                                 \
      if (GFX_##R >= GFX_U64) lanes->result[1][lane] = (uint32_t)(bits >> 32); \
    }                                                                          \
  }
OPCODES(DEFINE)

#define ROW(family, number, name, traits, R, A, B, C, value)                      \
  {#name,                                                                         \
   GFX_##family,                                                                  \
   number,                                                                        \
   GFX_##R,                                                                       \
   {GFX_##A, GFX_##B, GFX_##C},                                                   \
   traits,                                                                        \
   .execute = GFX_##family == GFX_VOP3P ? gfx_execute_packed : gfx_execute_lanes, \
   .compute_lanes = name},

const gfx_opcode gfx_vector_opcodes[] = {OPCODES(ROW){0}};
