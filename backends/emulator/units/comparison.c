// Vector comparisons. The low bits of an opcode's number are the relations in which it holds.
#include "backends/emulator/units/lanes.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

#define DEFINE_COMPARISON(T)                                                         \
  GFX_WIDE static void compare_##T(gfx_lanes *restrict lanes) {                      \
    const gfx_register *first = lanes->sources[0], *second = lanes->sources[1];      \
    int relations = lanes->instruction->opcode->number;                              \
    for (int lane = 0; lane < GFX_LANES; lane++) {                                   \
      gfx_c_##T a = GFX_GET_##T(first), b = GFX_GET_##T(second);                     \
      int relation = (a < b) * LESS | (a == b) * EQUAL | (a > b) * GREATER;          \
      lanes->result[0][lane] = (relations & (relation ? relation : UNORDERED)) != 0; \
    }                                                                                \
  }

DEFINE_COMPARISON(F16)
DEFINE_COMPARISON(F32)
DEFINE_COMPARISON(F64)
DEFINE_COMPARISON(I16)
DEFINE_COMPARISON(U16)
DEFINE_COMPARISON(I32)
DEFINE_COMPARISON(U32)
DEFINE_COMPARISON(I64)
DEFINE_COMPARISON(U64)

// Classes 0 and 1 are signalling and quiet NaN. From 2 to 9 they run from -infinity to +infinity.
static int class_of(uint64_t bits, int width, int mantissa_bits) {
  uint64_t sign = UINT64_C(1) << (width - 1), one = UINT64_C(1) << mantissa_bits;
  uint64_t magnitude = bits & (sign - 1), infinity = sign - one;
  if (magnitude > infinity) return (bits & one / 2) != 0;
  int from_zero = magnitude == infinity ? 3 : magnitude >= one ? 2 : magnitude != 0;
  return bits & sign ? 5 - from_zero : 6 + from_zero;
}

#define DEFINE_CLASSIFICATION(T, Bits, width, mantissa_bits)                         \
  static void classify_##T(gfx_lanes *lanes) {                                       \
    for (int lane = 0; lane < GFX_LANES; lane++) {                                   \
      int found = class_of(GFX_GET_##Bits(lanes->sources[0]), width, mantissa_bits); \
      lanes->result[0][lane] = GFX_GET_U32(lanes->sources[1]) >> found & 1;          \
    }                                                                                \
  }

DEFINE_CLASSIFICATION(F16, U32, 16, 10)
DEFINE_CLASSIFICATION(F32, U32, 32, 23)
DEFINE_CLASSIFICATION(F64, U64, 64, 52)

// clang-format off
#define ROW(number, name, A, B, function) \
  {name, GFX_VOPC, number, GFX_MASK, {GFX_##A, GFX_##B}, .execute = gfx_execute_lanes, \
   .compute_lanes = function},
#define RELATION(number, relation, type, T) ROW(number, "v_cmp_" relation "_" #type, T, T, compare_##T)

#define ORDERED(first, unequal, type, T) \
  RELATION(first + 1, "lt", type, T)    RELATION(first + 2, "eq", type, T) \
  RELATION(first + 3, "le", type, T)    RELATION(first + 4, "gt", type, T) \
  RELATION(first + 5, unequal, type, T) RELATION(first + 6, "ge", type, T)

#define REALS(first, type, T) \
  ORDERED(first, "lg", type, T) \
  RELATION(first + 7, "o", type, T)    RELATION(first + 8, "u", type, T) \
  RELATION(first + 9, "nge", type, T)  RELATION(first + 10, "nlg", type, T) \
  RELATION(first + 11, "ngt", type, T) RELATION(first + 12, "nle", type, T) \
  RELATION(first + 13, "neq", type, T) RELATION(first + 14, "nlt", type, T)

const gfx_opcode gfx_comparison_opcodes[] = {
    ROW(0x10, "v_cmp_class_f32", F32, U32, classify_F32)
    ROW(0x12, "v_cmp_class_f64", F64, U32, classify_F64)
    ROW(0x14, "v_cmp_class_f16", F16, U32, classify_F16)
    REALS(0x20, f16, F16)
    REALS(0x40, f32, F32)
    REALS(0x60, f64, F64)
    ORDERED(0xA0, "ne", i16, I16)
    ORDERED(0xA8, "ne", u16, U16)
    ORDERED(0xC0, "ne", i32, I32)
    ORDERED(0xC8, "ne", u32, U32)
    ORDERED(0xE0, "ne", i64, I64)
    ORDERED(0xE8, "ne", u64, U64)
    {0},
};
// clang-format on
