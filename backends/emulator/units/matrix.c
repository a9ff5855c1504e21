// The matrix cores: D = A B + C.
//
// An instruction's products are summed in f64 and added to C with one rounding; those of f32 and
// f64 are added one by one. The card truncates where it aligns products, so the two agree to the
// last bit only where sums are exact.
//
// Lane l holds a row of A and a column of B, both l % side. The groups of `side` lanes share out
// the depth, or else the blocks. Four registers of D hold four adjacent rows; the next four rows
// are in the next group of lanes, and after the last group in the next four registers.
#include "backends/emulator/units/lanes.h"

enum { MOST_ELEMENTS_A_LANE = 8 };

typedef struct {
  _Alignas(64) double at[MOST_ELEMENTS_A_LANE][GFX_LANES];
} elements;

static inline void widen_all(gfx_format format, const gfx_register *from, int count, elements *to) {
  int bytes = gfx_format_bytes(format);
  for (int e = 0; e < count; e++) {
    for (int lane = 0; lane < GFX_LANES; lane++)
      to->at[e][lane] = gfx_widen(format, from[e * bytes / 4][lane] >> 8 * (e * bytes % 4));
  }
}

// Each call has a constant format, for the sake of speed.
static void unpack(gfx_wave *wave, const gfx_instruction *instruction, int source, elements *to) {
  const gfx_register *from =
      (const gfx_register *)gfx_vgprs_of(wave, &instruction->sources[source]);
  gfx_format format = instruction->opcode->product.formats[source];
  int count = instruction->opcode->bytes / gfx_format_bytes(format);
  switch (format) {
    case GFX_FP8: widen_all(GFX_FP8, from, count, to); break;
    case GFX_BF8: widen_all(GFX_BF8, from, count, to); break;
    case GFX_HALF: widen_all(GFX_HALF, from, count, to); break;
    case GFX_BFLOAT: widen_all(GFX_BFLOAT, from, count, to); break;
    case GFX_XF32: widen_all(GFX_XF32, from, count, to); break;
    default: widen_all(GFX_BYTE, from, count, to);
  }
}

// The words of D for one row of one block, by column.
static inline uint32_t *row_of(gfx_register *sums, int side, int block, int row) {
  int groups = GFX_LANES / side, quad = (block * side + row) / 4;
  return &sums[quad / groups * 4 + row % 4][quad % groups * side];
}

static inline void add_narrow_products(gfx_product product, int side, const elements *a,
                                       const elements *b, gfx_register *sums) {
  int groups = GFX_LANES / side / product.blocks, count = product.depth / groups;
  for (int block = 0; block < product.blocks; block++) {
    for (int row = 0; row < side; row++) {
      double total[GFX_LANES / 2];
      for (int column = 0; column < side; column++) total[column] = 0;
      for (int first = block * side; first < (block + groups) * side; first += side) {
        for (int e = 0; e < count; e++) {
          // The product is exact, so fusing changes nothing but the speed.
          for (int column = 0; column < side; column++)
            total[column] = fma(a->at[e][first + row], b->at[e][first + column], total[column]);
        }
      }
      uint32_t *to = row_of(sums, side, block, row);
      if (product.formats[0] == GFX_BYTE) {
        for (int column = 0; column < side; column++)
          to[column] += (uint32_t)(int32_t)total[column];
      } else {
        for (int column = 0; column < side; column++)
          to[column] = gfx_float_bits((float)(gfx_float_of(to[column]) + total[column]));
      }
    }
  }
}

static inline void add_single_products(gfx_product product, int side, const uint32_t *restrict a,
                                       const uint32_t *restrict b, gfx_register *restrict sums) {
  for (int block = 0; block < product.blocks; block++) {
    for (int first = block * side; first < (block + product.depth) * side; first += side) {
      for (int row = 0; row < side; row++) {
        uint32_t *to = row_of(sums, side, block, row);
        float factor = gfx_float_of(a[first + row]);
#pragma GCC unroll 1
        for (int column = 0; column < side; column++) {
          to[column] = gfx_float_bits(
              fmaf(factor, gfx_float_of(b[first + column]), gfx_float_of(to[column])));
        }
      }
    }
  }
}

// Here a lane's rows are four apart.
static void add_double_products(const gfx_register *a, const gfx_register *b, gfx_register *sums) {
  enum { SIDE = 16 };
  for (int row = 0; row < SIDE; row++) {
    gfx_register *to = &sums[row / 4 * 2];
    for (int column = 0; column < SIDE; column++) {
      int place = row % 4 * SIDE + column, lane = place;
      double total = GFX_GET_F64(to);
      for (int first = 0; first < GFX_LANES; first += SIDE) {
        lane = first + row;
        double factor = GFX_GET_F64(a);
        lane = first + column;
        total = fma(factor, GFX_GET_F64(b), total);
      }
      to[0][place] = (uint32_t)gfx_double_bits(total);
      to[1][place] = (uint32_t)(gfx_double_bits(total) >> 32);
    }
  }
}

static void load_addend(gfx_wave *wave, const gfx_instruction *instruction, gfx_register *sums) {
  const gfx_operand *addend = &instruction->sources[2];
  for (int word = 0; word < instruction->result.words; word++) {
    if (gfx_is_constant(addend)) {
      uint32_t bits = (uint32_t)(addend->constant >> 32 * (word % addend->words));
      for (int lane = 0; lane < GFX_LANES; lane++) sums[word][lane] = bits;
    } else {
      gfx_write_lanes(UINT64_MAX, sums[word], gfx_vgprs_of(wave, addend)[word]);
    }
  }
}

static inline bool multiply(gfx_wave *wave, const gfx_instruction *instruction, int side) {
  if (gfx_active_lanes(wave) != UINT64_MAX && wave->group->dispatch->is_strict)
    return irg_fail(wave->error,
                    "some lanes are inactive, and the matrix cores would not skip them");
  gfx_product product = instruction->opcode->product;
  const gfx_register *a = (const gfx_register *)gfx_vgprs_of(wave, &instruction->sources[0]);
  const gfx_register *b = (const gfx_register *)gfx_vgprs_of(wave, &instruction->sources[1]);
  gfx_register *sums = wave->sums;
  load_addend(wave, instruction, sums);
  if (product.formats[0] == GFX_SINGLE) {
    add_single_products(product, side, *a, *b, sums);
  } else if (product.formats[0] == GFX_DOUBLE) {
    add_double_products(a, b, sums);
  } else {
    elements factors[2];
    for (int i = 0; i < 2; i++) unpack(wave, instruction, i, &factors[i]);
    add_narrow_products(product, side, &factors[0], &factors[1], sums);
  }
  for (int word = 0; word < instruction->result.words; word++)
    gfx_write_lanes(UINT64_MAX, gfx_vgprs_of(wave, &instruction->result)[word], sums[word]);
  wave->group->tally.matrix_instructions++;
  return true;
}

#define DEFINE_MULTIPLY(side)                                                                  \
  GFX_FUSING static bool multiply_##side(gfx_wave *wave, const gfx_instruction *instruction) { \
    return multiply(wave, instruction, side);                                                  \
  }
DEFINE_MULTIPLY(4)
DEFINE_MULTIPLY(16)
DEFINE_MULTIPLY(32)

// clang-format off
#define ROW(number, name, R, side, depth, blocks, lane_bytes, A, B) \
  {"v_mfma_" name, GFX_VOP3P, number, GFX_##R, .traits = GFX_MATRIX, .bytes = (lane_bytes), \
   .execute = multiply_##side, .product = {side, depth, blocks, {GFX_##A, GFX_##B}}}

const gfx_opcode gfx_matrix_opcodes[] = {
    ROW(0x3E, "f32_16x16x8_xf32",     F32, 16, 8,  1,  8, XF32,   XF32),
    ROW(0x3F, "f32_32x32x4_xf32",     F32, 32, 4,  1,  8, XF32,   XF32),
    ROW(0x40, "f32_32x32x1_2b_f32",   F32, 32, 1,  2,  4, SINGLE, SINGLE),
    ROW(0x41, "f32_16x16x1_4b_f32",   F32, 16, 1,  4,  4, SINGLE, SINGLE),
    ROW(0x42, "f32_4x4x1_16b_f32",    F32, 4,  1,  16, 4, SINGLE, SINGLE),
    ROW(0x44, "f32_32x32x2_f32",      F32, 32, 2,  1,  4, SINGLE, SINGLE),
    ROW(0x45, "f32_16x16x4_f32",      F32, 16, 4,  1,  4, SINGLE, SINGLE),
    ROW(0x48, "f32_32x32x4_2b_f16",   F32, 32, 4,  2,  8, HALF,   HALF),
    ROW(0x49, "f32_16x16x4_4b_f16",   F32, 16, 4,  4,  8, HALF,   HALF),
    ROW(0x4A, "f32_4x4x4_16b_f16",    F32, 4,  4,  16, 8, HALF,   HALF),
    ROW(0x4C, "f32_32x32x8_f16",      F32, 32, 8,  1,  8, HALF,   HALF),
    ROW(0x4D, "f32_16x16x16_f16",     F32, 16, 16, 1,  8, HALF,   HALF),
    ROW(0x50, "i32_32x32x4_2b_i8",    I32, 32, 4,  2,  4, BYTE,   BYTE),
    ROW(0x51, "i32_16x16x4_4b_i8",    I32, 16, 4,  4,  4, BYTE,   BYTE),
    ROW(0x52, "i32_4x4x4_16b_i8",     I32, 4,  4,  16, 4, BYTE,   BYTE),
    ROW(0x56, "i32_32x32x16_i8",      I32, 32, 16, 1,  8, BYTE,   BYTE),
    ROW(0x57, "i32_16x16x32_i8",      I32, 16, 32, 1,  8, BYTE,   BYTE),
    ROW(0x5D, "f32_32x32x4_2b_bf16",  F32, 32, 4,  2,  8, BFLOAT, BFLOAT),
    ROW(0x5E, "f32_16x16x4_4b_bf16",  F32, 16, 4,  4,  8, BFLOAT, BFLOAT),
    ROW(0x5F, "f32_4x4x4_16b_bf16",   F32, 4,  4,  16, 8, BFLOAT, BFLOAT),
    ROW(0x60, "f32_32x32x8_bf16",     F32, 32, 8,  1,  8, BFLOAT, BFLOAT),
    ROW(0x61, "f32_16x16x16_bf16",    F32, 16, 16, 1,  8, BFLOAT, BFLOAT),
    ROW(0x6E, "f64_16x16x4_f64",      F64, 16, 4,  1,  8, DOUBLE, DOUBLE),
    ROW(0x70, "f32_16x16x32_bf8_bf8", F32, 16, 32, 1,  8, BF8,    BF8),
    ROW(0x71, "f32_16x16x32_bf8_fp8", F32, 16, 32, 1,  8, BF8,    FP8),
    ROW(0x72, "f32_16x16x32_fp8_bf8", F32, 16, 32, 1,  8, FP8,    BF8),
    ROW(0x73, "f32_16x16x32_fp8_fp8", F32, 16, 32, 1,  8, FP8,    FP8),
    ROW(0x74, "f32_32x32x16_bf8_bf8", F32, 32, 16, 1,  8, BF8,    BF8),
    ROW(0x75, "f32_32x32x16_bf8_fp8", F32, 32, 16, 1,  8, BF8,    FP8),
    ROW(0x76, "f32_32x32x16_fp8_bf8", F32, 32, 16, 1,  8, FP8,    BF8),
    ROW(0x77, "f32_32x32x16_fp8_fp8", F32, 32, 16, 1,  8, FP8,    FP8),
    {0},
};
// clang-format on
