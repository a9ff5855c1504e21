// The vector ALU's instructions on bits and integers.
#include "backends/emulator/units/lanes.h"

static int64_t u24(uint32_t bits) { return bits & 0xFFFFFF; }
static int64_t i24(uint32_t bits) { return (int32_t)(bits << 8) >> 8; }

static uint32_t permute(uint32_t high, uint32_t low, uint32_t selectors) {
  uint32_t result = 0;
  for (int i = 0; i < 32; i += 8) {
    uint32_t selector = selectors >> i & 0xFF;
    uint32_t byte = (selector & 4 ? high : low) >> 8 * (selector & 3);
    uint32_t sign = (selector & 2 ? high : low) >> (16 * (selector & 1) + 15) & 1;
    result |= ((selector < 8 ? byte : selector < 12 ? -sign : selector > 12 ? ~0U : 0) & 0xFF) << i;
  }
  return result;
}

// Of the fields of this width.
static int64_t dot(uint32_t a, uint32_t b, uint32_t width, bool is_signed) {
  int64_t sum = 0;
  for (uint32_t first = 0; first < 32; first += width) {
    sum += is_signed ? (int64_t)gfx_signed_bit_field((int32_t)a, first, width) *
                           gfx_signed_bit_field((int32_t)b, first, width)
                     : (int64_t)gfx_bit_field(a, first, width) * gfx_bit_field(b, first, width);
  }
  return sum;
}

static uint32_t lanes_below(int count) { return count > 0 ? gfx_ones((uint32_t)count) : 0; }

#define CARRY(wide) (lanes->carry[lane] = (uint64_t)(wide) >> 32 != 0, (wide))
#define CLAMP(wide, low, high) (clamps ? IRG_CLAMP(wide, low, high) : (wide))
#define CLAMP_U16(wide) CLAMP(wide, 0, UINT16_MAX)
#define CLAMP_I16(wide) CLAMP(wide, INT16_MIN, INT16_MAX)
#define CLAMP_U32(wide) CLAMP(wide, 0, (int64_t)UINT32_MAX)
#define CLAMP_I32(wide) CLAMP(wide, INT32_MIN, INT32_MAX)
#define SUM(a, b) (clamps && (a) + (b) < (a) ? UINT32_MAX : (a) + (b))
#define DIFFERENCE(a, b) (clamps && (a) < (b) ? 0 : (a) - (b))
#define MIN3 IRG_MIN(IRG_MIN(a, b), c)
#define MAX3 IRG_MAX(IRG_MAX(a, b), c)
#define MED3 IRG_CLAMP(c, IRG_MIN(a, b), IRG_MAX(a, b))

// clang-format off
#define MOVES(X) \
  X(VOP1,  0x001, v_mov_b32,           0, U32, U32, NONE, NONE, a) \
  X(VOP1,  0x038, v_mov_b64,           0, U64, U64, NONE, NONE, a) \
  X(VOP1,  0x052, v_accvgpr_mov_b32,   GFX_READS_AGPR | GFX_WRITES_AGPR | GFX_HAS_ONE_FORM, U32, U32, NONE, NONE, a) \
  X(VOP3P, 0x058, v_accvgpr_read_b32,  GFX_READS_AGPR, U32, U32, NONE, NONE, a) \
  X(VOP3P, 0x059, v_accvgpr_write_b32, GFX_WRITES_AGPR, U32, U32, NONE, NONE, a) \
  X(VOP2,  0x000, v_cndmask_b32,       0, U32, U32, U32, MASK, c ? b : a) \
  X(VOP3,  0x1ED, v_perm_b32,          0, U32, U32, U32, U32, permute(a, b, c))

#define BITS(X) \
  X(VOP1, 0x02B, v_not_b32,       0, U32, U32, NONE, NONE, ~a) \
  X(VOP1, 0x02C, v_bfrev_b32,     0, U32, U32, NONE, NONE, gfx_reverse_bits(a)) \
  X(VOP1, 0x02D, v_ffbh_u32,      0, I32, U32, NONE, NONE, gfx_highest_one(a, 32)) \
  X(VOP1, 0x02E, v_ffbl_b32,      0, I32, U32, NONE, NONE, gfx_lowest_one(a)) \
  X(VOP1, 0x02F, v_ffbh_i32,      0, I32, I32, NONE, NONE, gfx_highest_unlike_sign(a, 32)) \
  X(VOP2, 0x010, v_lshrrev_b32,   0, U32, U32, U32, NONE, b >> (a & 31)) \
  X(VOP2, 0x011, v_ashrrev_i32,   0, I32, U32, I32, NONE, b >> (a & 31)) \
  X(VOP2, 0x012, v_lshlrev_b32,   0, U32, U32, U32, NONE, b << (a & 31)) \
  X(VOP2, 0x013, v_and_b32,       0, U32, U32, U32, NONE, a & b) \
  X(VOP2, 0x014, v_or_b32,        0, U32, U32, U32, NONE, a | b) \
  X(VOP2, 0x015, v_xor_b32,       0, U32, U32, U32, NONE, a ^ b) \
  X(VOP2, 0x03D, v_xnor_b32,      0, U32, U32, U32, NONE, ~(a ^ b)) \
  X(VOP3, 0x1C8, v_bfe_u32,       0, U32, U32, U32, U32, gfx_bit_field(a, b, c & 31)) \
  X(VOP3, 0x1C9, v_bfe_i32,       0, I32, I32, U32, U32, gfx_signed_bit_field(a, b, c & 31)) \
  X(VOP3, 0x1CA, v_bfi_b32,       0, U32, U32, U32, U32, (a & b) | (~a & c)) \
  X(VOP3, 0x1CE, v_alignbit_b32,  0, U32, U32, U32, U32, ((uint64_t)a << 32 | b) >> (c & 31)) \
  X(VOP3, 0x1CF, v_alignbyte_b32, 0, U32, U32, U32, U32, ((uint64_t)a << 32 | b) >> 8 * (c & 3)) \
  X(VOP3, 0x200, v_lshl_or_b32,   0, U32, U32, U32, U32, a << (b & 31) | c) \
  X(VOP3, 0x201, v_and_or_b32,    0, U32, U32, U32, U32, (a & b) | c) \
  X(VOP3, 0x202, v_or3_b32,       0, U32, U32, U32, U32, a | b | c) \
  X(VOP3, 0x28B, v_bcnt_u32_b32,  0, U32, U32, U32, NONE, __builtin_popcount(a) + b) \
  X(VOP3, 0x28C, v_mbcnt_lo_u32_b32, 0, U32, U32, U32, NONE, __builtin_popcount(a & lanes_below(lane)) + b) \
  X(VOP3, 0x28D, v_mbcnt_hi_u32_b32, 0, U32, U32, U32, NONE, __builtin_popcount(a & lanes_below(lane - 32)) + b) \
  X(VOP3, 0x28F, v_lshlrev_b64,   0, U64, U32, U64, NONE, b << (a & 63)) \
  X(VOP3, 0x290, v_lshrrev_b64,   0, U64, U32, U64, NONE, b >> (a & 63)) \
  X(VOP3, 0x291, v_ashrrev_i64,   0, I64, U32, I64, NONE, b >> (a & 63)) \
  X(VOP3, 0x293, v_bfm_b32,       0, U32, U32, U32, NONE, gfx_ones(a & 31) << (b & 31))

#define WORDS(X) \
  X(VOP2, 0x006, v_mul_i32_i24,    0, I32, U32, U32, NONE, i24(a) * i24(b)) \
  X(VOP2, 0x007, v_mul_hi_i32_i24, 0, I32, U32, U32, NONE, i24(a) * i24(b) >> 32) \
  X(VOP2, 0x008, v_mul_u32_u24,    0, U32, U32, U32, NONE, u24(a) * u24(b)) \
  X(VOP2, 0x009, v_mul_hi_u32_u24, 0, U32, U32, U32, NONE, u24(a) * u24(b) >> 32) \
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
  X(VOP2, 0x034, v_add_u32,        GFX_CLAMPS, U32, U32, U32, NONE, SUM(a, b)) \
  X(VOP2, 0x035, v_sub_u32,        GFX_CLAMPS, U32, U32, U32, NONE, DIFFERENCE(a, b)) \
  X(VOP2, 0x036, v_subrev_u32,     GFX_CLAMPS, U32, U32, U32, NONE, DIFFERENCE(b, a)) \
  X(VOP3, 0x1C2, v_mad_i32_i24,    0, I32, U32, U32, I32, i24(a) * i24(b) + c) \
  X(VOP3, 0x1C3, v_mad_u32_u24,    0, U32, U32, U32, U32, u24(a) * u24(b) + c) \
  X(VOP3, 0x1D1, v_min3_i32,       0, I32, I32, I32, I32, MIN3) \
  X(VOP3, 0x1D2, v_min3_u32,       0, U32, U32, U32, U32, MIN3) \
  X(VOP3, 0x1D4, v_max3_i32,       0, I32, I32, I32, I32, MAX3) \
  X(VOP3, 0x1D5, v_max3_u32,       0, U32, U32, U32, U32, MAX3) \
  X(VOP3, 0x1D7, v_med3_i32,       0, I32, I32, I32, I32, MED3) \
  X(VOP3, 0x1D8, v_med3_u32,       0, U32, U32, U32, U32, MED3) \
  X(VOP3, 0x1DC, v_sad_u32,        0, U32, U32, U32, U32, IRG_MAX(a, b) - IRG_MIN(a, b) + c) \
  X(VOP3, 0x1E8, v_mad_u64_u32,    GFX_CARRIES, U64, U32, U32, U64, \
    (lanes->carry[lane] = (uint64_t)a * b + c < c, (uint64_t)a * b + c)) \
  X(VOP3, 0x1E9, v_mad_i64_i32,    GFX_CARRIES, I64, I32, I32, I64, \
    (lanes->carry[lane] = ((int64_t)a * b >> 1) + (c >> 1) + (a & b & c & 1) < 0, \
     (uint64_t)((int64_t)a * b) + c)) \
  X(VOP3, 0x1F3, v_xad_u32,        0, U32, U32, U32, U32, (a ^ b) + c) \
  X(VOP3, 0x1FD, v_lshl_add_u32,   0, U32, U32, U32, U32, (a << (b & 31)) + c) \
  X(VOP3, 0x1FE, v_add_lshl_u32,   0, U32, U32, U32, U32, (a + b) << (c & 31)) \
  X(VOP3, 0x1FF, v_add3_u32,       0, U32, U32, U32, U32, a + b + c) \
  X(VOP3, 0x208, v_lshl_add_u64,   0, U64, U64, U32, U64, (a << (b & 7)) + c) \
  X(VOP3, 0x285, v_mul_lo_u32,     0, U32, U32, U32, NONE, a * b) \
  X(VOP3, 0x286, v_mul_hi_u32,     0, U32, U32, U32, NONE, (uint64_t)a * b >> 32) \
  X(VOP3, 0x287, v_mul_hi_i32,     0, I32, I32, I32, NONE, (int64_t)a * b >> 32) \
  X(VOP3, 0x297, v_cvt_pk_u16_u32, 0, U32, U32, U32, NONE, IRG_MIN(a, UINT16_MAX) | IRG_MIN(b, UINT16_MAX) << 16) \
  X(VOP3, 0x298, v_cvt_pk_i16_i32, 0, U32, I32, I32, NONE, \
    (uint16_t)IRG_CLAMP(a, INT16_MIN, INT16_MAX) | (uint32_t)IRG_CLAMP(b, INT16_MIN, INT16_MAX) << 16) \
  X(VOP3, 0x29C, v_add_i32,        GFX_CLAMPS, I32, I32, I32, NONE, CLAMP_I32((int64_t)a + b)) \
  X(VOP3, 0x29D, v_sub_i32,        GFX_CLAMPS, I32, I32, I32, NONE, CLAMP_I32((int64_t)a - b))

// Without GFX_PICKS_HALVES, the upper half of the result's register becomes zero.
#define HALVES(X) \
  X(VOP2, 0x026, v_add_u16,        GFX_CLAMPS, U16, U16, U16, NONE, CLAMP_U16(a + b)) \
  X(VOP2, 0x027, v_sub_u16,        GFX_CLAMPS, U16, U16, U16, NONE, CLAMP_U16(a - b)) \
  X(VOP2, 0x028, v_subrev_u16,     GFX_CLAMPS, U16, U16, U16, NONE, CLAMP_U16(b - a)) \
  X(VOP2, 0x029, v_mul_lo_u16,     0, U16, U16, U16, NONE, (uint32_t)a * b) \
  X(VOP2, 0x02A, v_lshlrev_b16,    0, U16, U16, U16, NONE, b << (a & 15)) \
  X(VOP2, 0x02B, v_lshrrev_b16,    0, U16, U16, U16, NONE, b >> (a & 15)) \
  X(VOP2, 0x02C, v_ashrrev_i16,    0, I16, U16, I16, NONE, b >> (a & 15)) \
  X(VOP2, 0x02F, v_max_u16,        0, U16, U16, U16, NONE, IRG_MAX(a, b)) \
  X(VOP2, 0x030, v_max_i16,        0, I16, I16, I16, NONE, IRG_MAX(a, b)) \
  X(VOP2, 0x031, v_min_u16,        0, U16, U16, U16, NONE, IRG_MIN(a, b)) \
  X(VOP2, 0x032, v_min_i16,        0, I16, I16, I16, NONE, IRG_MIN(a, b)) \
  X(VOP3, 0x1EB, v_mad_legacy_u16, 0, U16, U16, U16, U16, (uint32_t)a * b + c) \
  X(VOP3, 0x1EC, v_mad_legacy_i16, 0, I16, I16, I16, I16, a * b + c) \
  X(VOP3, 0x1F1, v_mad_u32_u16,    GFX_PICKS_HALVES, U32, U16, U16, U32, (uint32_t)a * b + c) \
  X(VOP3, 0x1F2, v_mad_i32_i16,    GFX_PICKS_HALVES, I32, I16, I16, U32, (uint32_t)(a * b) + c) \
  X(VOP3, 0x1F5, v_min3_i16,       GFX_PICKS_HALVES, I16, I16, I16, I16, MIN3) \
  X(VOP3, 0x1F6, v_min3_u16,       GFX_PICKS_HALVES, U16, U16, U16, U16, MIN3) \
  X(VOP3, 0x1F8, v_max3_i16,       GFX_PICKS_HALVES, I16, I16, I16, I16, MAX3) \
  X(VOP3, 0x1F9, v_max3_u16,       GFX_PICKS_HALVES, U16, U16, U16, U16, MAX3) \
  X(VOP3, 0x1FB, v_med3_i16,       GFX_PICKS_HALVES, I16, I16, I16, I16, MED3) \
  X(VOP3, 0x1FC, v_med3_u16,       GFX_PICKS_HALVES, U16, U16, U16, U16, MED3) \
  X(VOP3, 0x204, v_mad_u16,        GFX_PICKS_HALVES, U16, U16, U16, U16, (uint32_t)a * b + c) \
  X(VOP3, 0x205, v_mad_i16,        GFX_PICKS_HALVES, I16, I16, I16, I16, a * b + c) \
  X(VOP3, 0x29E, v_add_i16,        GFX_PICKS_HALVES | GFX_CLAMPS, I16, I16, I16, NONE, CLAMP_I16(a + b)) \
  X(VOP3, 0x29F, v_sub_i16,        GFX_PICKS_HALVES | GFX_CLAMPS, I16, I16, I16, NONE, CLAMP_I16(a - b))

#define PAIRS(X) \
  X(VOP3P, 0x00, v_pk_mad_i16,     GFX_PACKS, I16, I16, I16, I16, a * b + c) \
  X(VOP3P, 0x01, v_pk_mul_lo_u16,  GFX_PACKS, U16, U16, U16, NONE, (uint32_t)a * b) \
  X(VOP3P, 0x02, v_pk_add_i16,     GFX_PACKS | GFX_CLAMPS, I16, I16, I16, NONE, CLAMP_I16(a + b)) \
  X(VOP3P, 0x03, v_pk_sub_i16,     GFX_PACKS | GFX_CLAMPS, I16, I16, I16, NONE, CLAMP_I16(a - b)) \
  X(VOP3P, 0x04, v_pk_lshlrev_b16, GFX_PACKS, U16, U16, U16, NONE, b << (a & 15)) \
  X(VOP3P, 0x05, v_pk_lshrrev_b16, GFX_PACKS, U16, U16, U16, NONE, b >> (a & 15)) \
  X(VOP3P, 0x06, v_pk_ashrrev_i16, GFX_PACKS, I16, U16, I16, NONE, b >> (a & 15)) \
  X(VOP3P, 0x07, v_pk_max_i16,     GFX_PACKS, I16, I16, I16, NONE, IRG_MAX(a, b)) \
  X(VOP3P, 0x08, v_pk_min_i16,     GFX_PACKS, I16, I16, I16, NONE, IRG_MIN(a, b)) \
  X(VOP3P, 0x09, v_pk_mad_u16,     GFX_PACKS, U16, U16, U16, U16, (uint32_t)a * b + c) \
  X(VOP3P, 0x0A, v_pk_add_u16,     GFX_PACKS | GFX_CLAMPS, U16, U16, U16, NONE, CLAMP_U16(a + b)) \
  X(VOP3P, 0x0B, v_pk_sub_u16,     GFX_PACKS | GFX_CLAMPS, U16, U16, U16, NONE, CLAMP_U16(a - b)) \
  X(VOP3P, 0x0C, v_pk_max_u16,     GFX_PACKS, U16, U16, U16, NONE, IRG_MAX(a, b)) \
  X(VOP3P, 0x0D, v_pk_min_u16,     GFX_PACKS, U16, U16, U16, NONE, IRG_MIN(a, b))

#define DOTS(X) \
  X(VOP2,  0x38, v_dot2c_i32_i16, GFX_ACCUMULATES, I32, U32, U32, I32, dot(a, b, 16, true) + c) \
  X(VOP2,  0x39, v_dot4c_i32_i8,  GFX_ACCUMULATES, I32, U32, U32, I32, dot(a, b, 8, true) + c) \
  X(VOP2,  0x3A, v_dot8c_i32_i4,  GFX_ACCUMULATES, I32, U32, U32, I32, dot(a, b, 4, true) + c) \
  X(VOP3P, 0x26, v_dot2_i32_i16,  GFX_CLAMPS, I32, U32, U32, I32, CLAMP_I32(dot(a, b, 16, true) + c)) \
  X(VOP3P, 0x27, v_dot2_u32_u16,  GFX_CLAMPS, U32, U32, U32, U32, CLAMP_U32(dot(a, b, 16, false) + c)) \
  X(VOP3P, 0x28, v_dot4_i32_i8,   GFX_CLAMPS, I32, U32, U32, I32, CLAMP_I32(dot(a, b, 8, true) + c)) \
  X(VOP3P, 0x29, v_dot4_u32_u8,   GFX_CLAMPS, U32, U32, U32, U32, CLAMP_U32(dot(a, b, 8, false) + c)) \
  X(VOP3P, 0x2A, v_dot8_i32_i4,   GFX_CLAMPS, I32, U32, U32, I32, CLAMP_I32(dot(a, b, 4, true) + c)) \
  X(VOP3P, 0x2B, v_dot8_u32_u4,   GFX_CLAMPS, U32, U32, U32, U32, CLAMP_U32(dot(a, b, 4, false) + c))
// clang-format on

#define OPCODES(X) MOVES(X) BITS(X) WORDS(X) HALVES(X) PAIRS(X) DOTS(X)
#define DEFINE(...) GFX_WIDE GFX_DEFINE_LANES(__VA_ARGS__)
OPCODES(DEFINE)

const gfx_opcode gfx_integer_opcodes[] = {OPCODES(GFX_LANES_ROW){0}};
