// Products of 32 x 32 blocks on the matrix cores, and tiles on their way from memory to LDS.
//
// Lane l brings one chunk of row l % 32 of each operand: the first chunk of the two if l < 32, else
// the second. The instructions take those bytes in some order of k, but in the same one for both
// operands, so the order does not matter.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_MATRIX_CORE_H
#define IRGATE_BACKENDS_HIP_KERNELS_MATRIX_CORE_H

#include "device.h"

constexpr uint32_t BLOCK = HIP_GEMM_BLOCK;
constexpr uint32_t STEP_BYTES = 2 * HIP_CHUNK_BYTES;  // The depth of one product of blocks.
constexpr int BLOCK_REGISTERS = BLOCK * BLOCK / WAVE;

// Lane l holds column l % 32 of the result, and its register r this row.
DEVICE uint32_t block_row(uint32_t lane, uint32_t r) {
  return 8 * (r / 4) + 4 * (lane / BLOCK) + r % 4;
}

// `Part` is as much of a chunk as one instruction takes.
#define DEFINE_CORE(name, Sum, Part, instruction)                                         \
  struct name {                                                                           \
    using block = vector<Sum, BLOCK_REGISTERS>;                                           \
    static DEVICE block multiply_add(chunk a, chunk b, block sum) {                       \
      struct parts {                                                                      \
        Part at[sizeof(chunk) / sizeof(Part)];                                            \
      };                                                                                  \
      parts left = bits_as<parts>(a), right = bits_as<parts>(b);                          \
      UNROLL for (unsigned i = 0; i < sizeof(chunk) / sizeof(Part); i++) {                \
        sum = __builtin_amdgcn_mfma_##instruction(left.at[i], right.at[i], sum, 0, 0, 0); \
      }                                                                                   \
      return sum;                                                                         \
    }                                                                                     \
  }

using four_f16 = vector<_Float16, 4>;
using four_bf16 = vector<int16_t, 4>;

DEFINE_CORE(e4m3_e4m3_core, float, int64_t, f32_32x32x16_fp8_fp8);
DEFINE_CORE(e4m3_e5m2_core, float, int64_t, f32_32x32x16_fp8_bf8);
DEFINE_CORE(e5m2_e4m3_core, float, int64_t, f32_32x32x16_bf8_fp8);
DEFINE_CORE(e5m2_e5m2_core, float, int64_t, f32_32x32x16_bf8_bf8);
DEFINE_CORE(f16_core, float, four_f16, f32_32x32x8f16);
DEFINE_CORE(bf16_core, float, four_bf16, f32_32x32x8bf16_1k);
DEFINE_CORE(f32_core, float, float, f32_32x32x2f32);
DEFINE_CORE(i8_core, int32_t, int64_t, i32_32x32x16_i8);

struct matrix {
  uint64_t address, pitch;

  DEVICE matrix(const hip_matrices &all, const position &batch)
      : address(all.address + offset_of(batch, all.batch_strides)), pitch(all.pitch) {}

  DEVICE uint64_t at(uint32_t row, uint32_t byte) const { return address + row * pitch + byte; }
};

// Rows in LDS. The chunks of each are shuffled, so that those of neighbouring rows lie in different
// banks. Padding would do that too, but then only one workgroup of a GEMM would fit a compute unit.
template <uint32_t ROWS, uint32_t BYTES>
struct tile {
  static constexpr uint32_t ACROSS = BYTES / HIP_CHUNK_BYTES, BANK_BYTES = 128;
  chunk chunks[ROWS][ACROSS];

  DEVICE chunk &at(uint32_t row, uint32_t column) {
    return chunks[row][column ^ (row / (BANK_BYTES / BYTES) % ACROSS)];
  }

  DEVICE chunk operand(uint32_t row, uint32_t step, uint32_t lane) {
    return at(row, 2 * step + lane / BLOCK);
  }
};

// A thread's part of a tile, held in registers while the tile before it is in use.
template <uint32_t ROWS, uint32_t BYTES>
struct staged_tile {
  static constexpr uint32_t ACROSS = BYTES / HIP_CHUNK_BYTES, DOWN = HIP_THREADS / ACROSS;
  chunk chunks[ROWS / DOWN];

  // Rows past the last repeat it, and their results are never used. Bytes past the last are zeros.
  DEVICE void prefetch(const matrix &from, uint32_t first_row, uint32_t row_count,
                       uint32_t first_byte, uint32_t byte_count) {
    uint32_t byte = first_byte + thread_index() % ACROSS * HIP_CHUNK_BYTES;
    UNROLL for (chunk &each : chunks) each = 0;
    if (byte >= byte_count) return;
    UNROLL for (uint32_t i = 0; i < ROWS / DOWN; i++) {
      uint32_t row = first_row + i * DOWN + thread_index() / ACROSS;
      chunks[i] = load<chunk>(from.at(least(row, row_count - 1), byte));
    }
  }

  DEVICE void commit(tile<ROWS, BYTES> &to) const {
    UNROLL for (uint32_t i = 0; i < ROWS / DOWN; i++) {
      to.at(i * DOWN + thread_index() / ACROSS, thread_index() % ACROSS) = chunks[i];
    }
  }
};

#endif
