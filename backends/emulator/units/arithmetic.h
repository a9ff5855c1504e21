// What the rows of the scalar and vector tables are written in.
#ifndef IRGATE_BACKENDS_EMULATOR_UNITS_ARITHMETIC_H
#define IRGATE_BACKENDS_EMULATOR_UNITS_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

// The C type for each gfx_type.
typedef uint32_t gfx_c_NONE, gfx_c_U32, gfx_c_MASK;
typedef uint16_t gfx_c_U16;
typedef int16_t gfx_c_I16;
typedef int32_t gfx_c_I32;
typedef uint64_t gfx_c_U64;
typedef int64_t gfx_c_I64;
typedef float gfx_c_F16, gfx_c_F32;
typedef double gfx_c_F64;

static inline uint32_t gfx_ones(uint32_t count) { return count < 32 ? (1U << count) - 1 : ~0U; }

static inline uint32_t gfx_bit_field(uint32_t bits, uint32_t first, uint32_t count) {
  return bits >> (first & 31) & gfx_ones(count);
}

static inline int32_t gfx_signed_bit_field(int32_t bits, uint32_t first, uint32_t count) {
  uint32_t field = (uint32_t)(bits >> (first & 31));
  return count == 0    ? 0
         : count >= 32 ? (int32_t)field
                       : (int32_t)(field << (32 - count)) >> (32 - count);
}

static inline uint32_t gfx_reverse_bits(uint32_t bits) {
  uint32_t reversed = 0;
  for (int i = 0; i < 32; i++) reversed |= (bits >> i & 1) << (31 - i);
  return reversed;
}

// These count from the top, or from the bottom, and are -1 if there is no such bit.
static inline int gfx_highest_one(uint64_t bits, int width) {
  return bits ? __builtin_clzll(bits) - (64 - width) : -1;
}
static inline int gfx_lowest_one(uint64_t bits) { return bits ? __builtin_ctzll(bits) : -1; }
static inline int gfx_highest_unlike_sign(int64_t bits, int width) {
  return gfx_highest_one((uint64_t)(bits < 0 ? ~bits : bits), width);
}

#endif
