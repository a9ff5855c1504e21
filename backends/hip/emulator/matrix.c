// The matrix cores: D = A B + C on blocks of 32 x 32.
//
// An instruction's products are summed in f64 and added to C with one rounding; those of f32 are
// added one by one. The card truncates where it aligns products, so the two agree to the last bit
// only where sums are exact.
#include "backends/hip/emulator/formats.h"
#include "backends/hip/emulator/wave.h"

enum { SIDE = 32, MOST_DEPTH = 16, REGISTERS = SIDE * SIDE / GFX_LANES };

// Lane l holds A[l % 32][k] or B[k][l % 32] for the first half of the k if l < 32, else the second.
// Returns the depth.
static int unpack(gfx_wave *wave, const gfx_instruction *instruction, int source,
                  double by_depth[MOST_DEPTH][SIDE]) {
  gfx_format format = instruction->opcode->formats[source];
  int bytes = gfx_format_bytes(format), count = instruction->opcode->bytes / bytes;
  for (int e = 0; e < count; e++) {
    const uint32_t *words = gfx_vgpr(wave, &instruction->sources[source], e * bytes / 4);
    for (int lane = 0; lane < GFX_LANES; lane++) {
      by_depth[lane / SIDE * count + e][lane % SIDE] =
          gfx_widen(format, words[lane] >> 8 * (e * bytes % 4));
    }
  }
  return 2 * count;
}

static void add_products(gfx_format format, const double *products, uint32_t *sums) {
  for (int column = 0; column < SIDE; column++) {
    sums[column] = format == GFX_BYTE
                       ? sums[column] + (uint32_t)(int32_t)products[column]
                       : gfx_float_bits((float)(gfx_float_of(sums[column]) + products[column]));
  }
}

static bool multiply(gfx_wave *wave, const gfx_instruction *instruction) {
  if (gfx_sgpr_pair(wave, GFX_EXEC) != UINT64_MAX) {
    return irg_fail(wave->error,
                    "some lanes are inactive, and the matrix cores would not skip them");
  }
  double a[MOST_DEPTH][SIDE] = {0}, b[MOST_DEPTH][SIDE] = {0};
  unpack(wave, instruction, 0, a);
  int depth = unpack(wave, instruction, 1, b);
  gfx_format format = instruction->opcode->formats[0];
  int run = format == GFX_SINGLE ? 1 : depth;

  uint32_t sums[REGISTERS][GFX_LANES];
  const gfx_operand *addend = &instruction->sources[2];
  if (gfx_is_constant(addend)) {
    for (int r = 0; r < REGISTERS; r++) {
      for (int lane = 0; lane < GFX_LANES; lane++) sums[r][lane] = (uint32_t)addend->constant;
    }
  } else {
    memcpy(sums, &wave->vgprs[addend->code - GFX_FIRST_VGPR], sizeof sums);
  }
  // Register r of lane l holds row 8 (r / 4) + 4 (l / 32) + r % 4, and column l % 32.
  for (int row = 0; row < SIDE; row++) {
    for (int first = 0; first < depth; first += run) {
      double products[SIDE] = {0};
      for (int k = first; k < first + run; k++) {
        for (int column = 0; column < SIDE; column++) products[column] += a[k][row] * b[k][column];
      }
      add_products(format, products, &sums[row / 8 * 4 + row % 4][row / 4 % 2 * SIDE]);
    }
  }
  memcpy(&wave->vgprs[instruction->result.code - GFX_FIRST_VGPR], sums, sizeof sums);
  return true;
}

#define ROW(number, name, lane_bytes, A, B)                                                    \
  {                                                                                            \
    name, GFX_VOP3P, number, .traits = GFX_MATRIX, .bytes = (lane_bytes), .execute = multiply, \
                             .formats = {GFX_##A, GFX_##B},                                    \
  }

const gfx_opcode gfx_matrix_opcodes[] = {
    ROW(0x44, "v_mfma_f32_32x32x2_f32", 4, SINGLE, SINGLE),
    ROW(0x4C, "v_mfma_f32_32x32x8_f16", 8, HALF, HALF),
    ROW(0x56, "v_mfma_i32_32x32x16_i8", 8, BYTE, BYTE),
    ROW(0x60, "v_mfma_f32_32x32x8_bf16", 8, BFLOAT, BFLOAT),
    ROW(0x74, "v_mfma_f32_32x32x16_bf8_bf8", 8, BF8, BF8),
    ROW(0x75, "v_mfma_f32_32x32x16_bf8_fp8", 8, BF8, FP8),
    ROW(0x76, "v_mfma_f32_32x32x16_fp8_bf8", 8, FP8, BF8),
    ROW(0x77, "v_mfma_f32_32x32x16_fp8_fp8", 8, FP8, FP8),
    {0},
};
