// The scalar ALU.
#include "backends/emulator/units/arithmetic.h"
#include "backends/emulator/wave.h"

typedef struct gfx_scalars {
  uint64_t a, b, exec;
  uint64_t result;  // At first, what its registers hold.
  bool scc;
} gfx_scalars;

static uint32_t magnitude(uint32_t bits) { return (int32_t)bits < 0 ? -bits : bits; }

static uint64_t wide_field(uint64_t bits, uint32_t count, bool is_signed) {
  if (count == 0 || count >= 64) return count ? bits : 0;
  bits <<= 64 - count;
  return is_signed ? (uint64_t)((int64_t)bits >> (64 - count)) : bits >> (64 - count);
}

// What a row does to the condition code.
#define FLAG(condition) (s->scc = (condition))
#define NONZERO(value) (s->result = (value), FLAG(s->result != 0), s->result)
#define CARRY(wide) (FLAG((uint64_t)(wide) >> 32 != 0), (wide))
#define OVERFLOW(wide) (FLAG((wide) != (int32_t)(wide)), (wide))
#define SAVE_EXEC(value) (s->result = s->exec, s->exec = (value), FLAG(s->exec != 0), s->result)

// clang-format off
#define COMPARISONS(X, family, first, prefix, type, T) \
  X(family, first + 0, prefix##_eq_##type, NONE, T, T, FLAG(a == b)) \
  X(family, first + 1, prefix##_lg_##type, NONE, T, T, FLAG(a != b)) \
  X(family, first + 2, prefix##_gt_##type, NONE, T, T, FLAG(a > b)) \
  X(family, first + 3, prefix##_ge_##type, NONE, T, T, FLAG(a >= b)) \
  X(family, first + 4, prefix##_lt_##type, NONE, T, T, FLAG(a < b)) \
  X(family, first + 5, prefix##_le_##type, NONE, T, T, FLAG(a <= b))

#define BITWISE(X, number, name, value) \
  X(SOP2, number,     name##_b32, U32, U32, U32, NONZERO(value)) \
  X(SOP2, number + 1, name##_b64, U64, U64, U64, NONZERO(value))

// Family, number, name, the types of the result and of `a` and `b`, and the result.
#define OPCODES(X) \
  X(SOP2, 0x00, s_add_u32,     U32, U32, U32, CARRY((uint64_t)a + b)) \
  X(SOP2, 0x01, s_sub_u32,     U32, U32, U32, CARRY((uint64_t)a - b)) \
  X(SOP2, 0x02, s_add_i32,     I32, I32, I32, OVERFLOW((int64_t)a + b)) \
  X(SOP2, 0x03, s_sub_i32,     I32, I32, I32, OVERFLOW((int64_t)a - b)) \
  X(SOP2, 0x04, s_addc_u32,    U32, U32, U32, CARRY((uint64_t)a + b + scc)) \
  X(SOP2, 0x05, s_subb_u32,    U32, U32, U32, CARRY((uint64_t)a - b - scc)) \
  X(SOP2, 0x06, s_min_i32,     I32, I32, I32, FLAG(a < b) ? a : b) \
  X(SOP2, 0x07, s_min_u32,     U32, U32, U32, FLAG(a < b) ? a : b) \
  X(SOP2, 0x08, s_max_i32,     I32, I32, I32, FLAG(a > b) ? a : b) \
  X(SOP2, 0x09, s_max_u32,     U32, U32, U32, FLAG(a > b) ? a : b) \
  X(SOP2, 0x0A, s_cselect_b32, U32, U32, U32, scc ? a : b) \
  X(SOP2, 0x0B, s_cselect_b64, U64, U64, U64, scc ? a : b) \
  BITWISE(X, 0x0C, s_and,   a & b) \
  BITWISE(X, 0x0E, s_or,    a | b) \
  BITWISE(X, 0x10, s_xor,   a ^ b) \
  BITWISE(X, 0x12, s_andn2, a & ~b) \
  BITWISE(X, 0x14, s_orn2,  a | ~b) \
  BITWISE(X, 0x16, s_nand,  ~(a & b)) \
  BITWISE(X, 0x18, s_nor,   ~(a | b)) \
  BITWISE(X, 0x1A, s_xnor,  ~(a ^ b)) \
  X(SOP2, 0x1C, s_lshl_b32,    U32, U32, U32, NONZERO(a << (b & 31))) \
  X(SOP2, 0x1D, s_lshl_b64,    U64, U64, U32, NONZERO(a << (b & 63))) \
  X(SOP2, 0x1E, s_lshr_b32,    U32, U32, U32, NONZERO(a >> (b & 31))) \
  X(SOP2, 0x1F, s_lshr_b64,    U64, U64, U32, NONZERO(a >> (b & 63))) \
  X(SOP2, 0x20, s_ashr_i32,    I32, I32, U32, NONZERO(a >> (b & 31))) \
  X(SOP2, 0x21, s_ashr_i64,    I64, I64, U32, NONZERO(a >> (b & 63))) \
  X(SOP2, 0x22, s_bfm_b32,     U32, U32, U32, gfx_ones(a & 31) << (b & 31)) \
  X(SOP2, 0x23, s_bfm_b64,     U64, U32, U32, ((UINT64_C(1) << (a & 63)) - 1) << (b & 63)) \
  X(SOP2, 0x24, s_mul_i32,     U32, U32, U32, a * b) \
  X(SOP2, 0x25, s_bfe_u32,     U32, U32, U32, NONZERO(gfx_bit_field(a, b, b >> 16 & 127))) \
  X(SOP2, 0x26, s_bfe_i32,     I32, I32, U32, NONZERO(gfx_signed_bit_field(a, b, b >> 16 & 127))) \
  X(SOP2, 0x27, s_bfe_u64,     U64, U64, U32, NONZERO(wide_field(a >> (b & 63), b >> 16 & 127, false))) \
  X(SOP2, 0x28, s_bfe_i64,     I64, I64, U32, NONZERO(wide_field(a >> (b & 63), b >> 16 & 127, true))) \
  X(SOP2, 0x2A, s_absdiff_i32, U32, U32, U32, NONZERO(magnitude(a - b))) \
  X(SOP2, 0x2C, s_mul_hi_u32,  U32, U32, U32, (uint64_t)a * b >> 32) \
  X(SOP2, 0x2D, s_mul_hi_i32,  I32, I32, I32, (int64_t)a * b >> 32) \
  X(SOP2, 0x2E, s_lshl1_add_u32, U32, U32, U32, CARRY(((uint64_t)a << 1) + b)) \
  X(SOP2, 0x2F, s_lshl2_add_u32, U32, U32, U32, CARRY(((uint64_t)a << 2) + b)) \
  X(SOP2, 0x30, s_lshl3_add_u32, U32, U32, U32, CARRY(((uint64_t)a << 3) + b)) \
  X(SOP2, 0x31, s_lshl4_add_u32, U32, U32, U32, CARRY(((uint64_t)a << 4) + b)) \
  X(SOP2, 0x32, s_pack_ll_b32_b16, U32, U32, U32, (a & 0xFFFF) | b << 16) \
  X(SOP2, 0x33, s_pack_lh_b32_b16, U32, U32, U32, (a & 0xFFFF) | b >> 16 << 16) \
  X(SOP2, 0x34, s_pack_hh_b32_b16, U32, U32, U32, a >> 16 | b >> 16 << 16) \
  X(SOPK, 0x00, s_movk_i32,    I32, NONE, I32, b) \
  X(SOPK, 0x01, s_cmovk_i32,   I32, I32, I32, scc ? b : a) \
  COMPARISONS(X, SOPK, 0x02, s_cmpk, i32, I32) \
  COMPARISONS(X, SOPK, 0x08, s_cmpk, u32, U32) \
  X(SOPK, 0x0E, s_addk_i32,    I32, I32, I32, OVERFLOW((int64_t)a + b)) \
  X(SOPK, 0x0F, s_mulk_i32,    I32, I32, I32, (int64_t)a * b) \
  X(SOP1, 0x00, s_mov_b32,     U32, U32, NONE, a) \
  X(SOP1, 0x01, s_mov_b64,     U64, U64, NONE, a) \
  X(SOP1, 0x02, s_cmov_b32,    U32, U32, NONE, scc ? a : s->result) \
  X(SOP1, 0x03, s_cmov_b64,    U64, U64, NONE, scc ? a : s->result) \
  X(SOP1, 0x04, s_not_b32,     U32, U32, NONE, NONZERO(~a)) \
  X(SOP1, 0x05, s_not_b64,     U64, U64, NONE, NONZERO(~a)) \
  X(SOP1, 0x08, s_brev_b32,    U32, U32, NONE, gfx_reverse_bits(a)) \
  X(SOP1, 0x09, s_brev_b64,    U64, U64, NONE, \
    (uint64_t)gfx_reverse_bits((uint32_t)a) << 32 | gfx_reverse_bits((uint32_t)(a >> 32))) \
  X(SOP1, 0x0A, s_bcnt0_i32_b32, U32, U32, NONE, NONZERO(__builtin_popcount(~a))) \
  X(SOP1, 0x0B, s_bcnt0_i32_b64, U32, U64, NONE, NONZERO(__builtin_popcountll(~a))) \
  X(SOP1, 0x0C, s_bcnt1_i32_b32, U32, U32, NONE, NONZERO(__builtin_popcount(a))) \
  X(SOP1, 0x0D, s_bcnt1_i32_b64, U32, U64, NONE, NONZERO(__builtin_popcountll(a))) \
  X(SOP1, 0x0E, s_ff0_i32_b32,   I32, U32, NONE, gfx_lowest_one(~a)) \
  X(SOP1, 0x0F, s_ff0_i32_b64,   I32, U64, NONE, gfx_lowest_one(~a)) \
  X(SOP1, 0x10, s_ff1_i32_b32,   I32, U32, NONE, gfx_lowest_one(a)) \
  X(SOP1, 0x11, s_ff1_i32_b64,   I32, U64, NONE, gfx_lowest_one(a)) \
  X(SOP1, 0x12, s_flbit_i32_b32, I32, U32, NONE, gfx_highest_one(a, 32)) \
  X(SOP1, 0x13, s_flbit_i32_b64, I32, U64, NONE, gfx_highest_one(a, 64)) \
  X(SOP1, 0x14, s_flbit_i32,     I32, I32, NONE, gfx_highest_unlike_sign(a, 32)) \
  X(SOP1, 0x15, s_flbit_i32_i64, I32, I64, NONE, gfx_highest_unlike_sign(a, 64)) \
  X(SOP1, 0x16, s_sext_i32_i8,   I32, I32, NONE, gfx_signed_bit_field(a, 0, 8)) \
  X(SOP1, 0x17, s_sext_i32_i16,  I32, I32, NONE, gfx_signed_bit_field(a, 0, 16)) \
  X(SOP1, 0x18, s_bitset0_b32,   U32, U32, NONE, s->result & ~(UINT64_C(1) << (a & 31))) \
  X(SOP1, 0x19, s_bitset0_b64,   U64, U32, NONE, s->result & ~(UINT64_C(1) << (a & 63))) \
  X(SOP1, 0x1A, s_bitset1_b32,   U32, U32, NONE, s->result | UINT64_C(1) << (a & 31)) \
  X(SOP1, 0x1B, s_bitset1_b64,   U64, U32, NONE, s->result | UINT64_C(1) << (a & 63)) \
  X(SOP1, 0x20, s_and_saveexec_b64,   U64, U64, NONE, SAVE_EXEC(a & s->exec)) \
  X(SOP1, 0x21, s_or_saveexec_b64,    U64, U64, NONE, SAVE_EXEC(a | s->exec)) \
  X(SOP1, 0x22, s_xor_saveexec_b64,   U64, U64, NONE, SAVE_EXEC(a ^ s->exec)) \
  X(SOP1, 0x23, s_andn2_saveexec_b64, U64, U64, NONE, SAVE_EXEC(a & ~s->exec)) \
  X(SOP1, 0x24, s_orn2_saveexec_b64,  U64, U64, NONE, SAVE_EXEC(a | ~s->exec)) \
  X(SOP1, 0x30, s_abs_i32,            U32, U32, NONE, NONZERO(magnitude(a))) \
  X(SOP1, 0x33, s_andn1_saveexec_b64, U64, U64, NONE, SAVE_EXEC(~a & s->exec)) \
  COMPARISONS(X, SOPC, 0x00, s_cmp, i32, I32) \
  COMPARISONS(X, SOPC, 0x06, s_cmp, u32, U32) \
  X(SOPC, 0x0C, s_bitcmp0_b32, NONE, U32, U32, FLAG(gfx_bit_field(a, b, 1) == 0)) \
  X(SOPC, 0x0D, s_bitcmp1_b32, NONE, U32, U32, FLAG(gfx_bit_field(a, b, 1) == 1)) \
  X(SOPC, 0x0E, s_bitcmp0_b64, NONE, U64, U32, FLAG((a >> (b & 63) & 1) == 0)) \
  X(SOPC, 0x0F, s_bitcmp1_b64, NONE, U64, U32, FLAG((a >> (b & 63) & 1) == 1)) \
  X(SOPC, 0x12, s_cmp_eq_u64,  NONE, U64, U64, FLAG(a == b)) \
  X(SOPC, 0x13, s_cmp_lg_u64,  NONE, U64, U64, FLAG(a != b))
// clang-format on

#define DEFINE(family, number, name, R, A, B, value) \
  static void name(gfx_scalars *s) {                 \
    gfx_c_##A a = (gfx_c_##A)s->a;                   \
    gfx_c_##B b = (gfx_c_##B)s->b;                   \
    bool scc = s->scc;                               \
    (void)a, (void)b, (void)scc;                     \
    uint64_t result = (uint64_t)(value);             \
    s->result = result;                              \
  }
OPCODES(DEFINE)

static bool execute(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_scalars scalars = {
      .a = gfx_read_scalar(wave, &instruction->sources[0]),
      .b = gfx_read_scalar(wave, &instruction->sources[1]),
      .exec = gfx_active_lanes(wave),
      .result = gfx_read_scalar(wave, &instruction->result),
      .scc = wave->scc,
  };
  instruction->opcode->compute_scalars(&scalars);
  wave->scc = scalars.scc;
  gfx_write_scalar(wave, &(gfx_operand){.code = GFX_EXEC, .words = 2}, scalars.exec);
  gfx_write_scalar(wave, &instruction->result, scalars.result);
  return true;
}

#define ROW(family, number, name, R, A, B, value) \
  {#name,                                         \
   GFX_##family,                                  \
   number,                                        \
   GFX_##R,                                       \
   {GFX_##A, GFX_##B},                            \
   .execute = execute,                            \
   .compute_scalars = name},

const gfx_opcode gfx_scalar_opcodes[] = {OPCODES(ROW){0}};
