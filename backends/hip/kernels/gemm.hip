// Batched matrix products of any size. A workgroup computes 128 x 128 results, and each of its four
// waves 2 x 2 blocks of them. The next tiles are in flight while the matrix cores work on these.
#include "matrix_core.h"

constexpr uint32_t TILE = HIP_GEMM_TILE;
constexpr uint32_t DEPTH_BYTES = 128;  // A cache line of each row.
constexpr uint32_t BLOCKS = TILE / BLOCK / 2;

template <typename Block>
DEVICE void store_block(const hip_gemm_arguments &arguments, uint64_t output, uint32_t first_row,
                        uint32_t first_column, Block block) {
  uint32_t lane = thread_index() % WAVE, column = first_column + lane % BLOCK;
  if (column >= arguments.columns) return;
  UNROLL for (uint32_t r = 0; r < BLOCK_REGISTERS; r++) {
    uint32_t row = first_row + block_row(lane, r);
    if (row < arguments.rows)
      store(output + 4 * uint64_t(row * arguments.columns + column), block[r]);
  }
}

template <typename Core>
DEVICE void gemm(const hip_gemm_arguments &arguments) {
  SHARED tile<TILE, DEPTH_BYTES> a_tile, b_tile;
  uint32_t across = ceil_div(arguments.columns, TILE), down = ceil_div(arguments.rows, TILE);
  uint32_t batch = group_index() / (across * down), place = group_index() % (across * down);
  uint32_t first_row = place / across * TILE, first_column = place % across * TILE;
  position batch_at = locate(arguments.batch, batch);
  matrix a(arguments.a, batch_at), b(arguments.b, batch_at);

  uint32_t lane = thread_index() % WAVE, wave = thread_index() / WAVE;
  uint32_t wave_row = wave / 2 * BLOCKS * BLOCK, wave_column = wave % 2 * BLOCKS * BLOCK;
  typename Core::block sums[BLOCKS][BLOCKS] = {};

  staged_tile<TILE, DEPTH_BYTES> next_a, next_b;
  auto prefetch = [&](uint32_t byte) {
    next_a.prefetch(a, first_row, arguments.rows, byte, arguments.depth_bytes);
    next_b.prefetch(b, first_column, arguments.columns, byte, arguments.depth_bytes);
  };
  prefetch(0);
  for (uint32_t byte = 0; byte < arguments.depth_bytes; byte += DEPTH_BYTES) {
    next_a.commit(a_tile);
    next_b.commit(b_tile);
    synchronize();  // The tiles are whole.
    prefetch(byte + DEPTH_BYTES);
    UNROLL for (uint32_t step = 0; step < DEPTH_BYTES / STEP_BYTES; step++) {
      UNROLL for (uint32_t i = 0; i < BLOCKS; i++) {
        chunk left = a_tile.operand(wave_row + i * BLOCK + lane % BLOCK, step, lane);
        UNROLL for (uint32_t j = 0; j < BLOCKS; j++) {
          chunk right = b_tile.operand(wave_column + j * BLOCK + lane % BLOCK, step, lane);
          sums[i][j] = Core::multiply_add(left, right, sums[i][j]);
        }
      }
    }
    synchronize();  // The tiles are free.
  }

  uint64_t output = arguments.output + 4 * uint64_t(batch * arguments.rows * arguments.columns);
  UNROLL for (uint32_t i = 0; i < BLOCKS; i++) {
    UNROLL for (uint32_t j = 0; j < BLOCKS; j++) {
      store_block(arguments, output, first_row + wave_row + i * BLOCK,
                  first_column + wave_column + j * BLOCK, sums[i][j]);
    }
  }
}

// Where a tile would be mostly padding, each wave computes one block, straight from memory.
template <typename Core>
DEVICE void thin_gemm(const hip_gemm_arguments &arguments) {
  uint32_t across = ceil_div(arguments.columns, BLOCK), down = ceil_div(arguments.rows, BLOCK);
  uint32_t wave =
      __builtin_amdgcn_readfirstlane(group_index() * (HIP_THREADS / WAVE) + thread_index() / WAVE);
  uint32_t batch = wave / (across * down), place = wave % (across * down),
           lane = thread_index() % WAVE;
  if (batch >= arguments.batch.count) return;
  uint32_t first_row = place / across * BLOCK, first_column = place % across * BLOCK;
  position batch_at = locate(arguments.batch, batch);
  uint64_t a =
      matrix(arguments.a, batch_at).at(least(first_row + lane % BLOCK, arguments.rows - 1), 0);
  uint64_t b = matrix(arguments.b, batch_at)
                   .at(least(first_column + lane % BLOCK, arguments.columns - 1), 0);

  typename Core::block sums = {};
  for (uint32_t first = 0; first < arguments.depth_bytes; first += STEP_BYTES) {
    uint32_t byte = first + lane / BLOCK * HIP_CHUNK_BYTES;
    chunk left = 0, right = 0;
    if (byte < arguments.depth_bytes) {
      left = load<chunk>(a + byte);
      right = load<chunk>(b + byte);
    }
    sums = Core::multiply_add(left, right, sums);
  }
  uint64_t output = arguments.output + 4 * uint64_t(batch * arguments.rows * arguments.columns);
  store_block(arguments, output, first_row, first_column, sums);
}

#define DEFINE_KERNEL(shape, formats)                                    \
  KERNEL __attribute__((amdgpu_waves_per_eu(2))) void shape##_##formats( \
      hip_gemm_arguments arguments) {                                    \
    shape<formats##_core>(arguments);                                    \
  }
#define DEFINE_GEMM(formats) DEFINE_KERNEL(gemm, formats) DEFINE_KERNEL(thin_gemm, formats)

DEFINE_GEMM(e4m3_e4m3)
DEFINE_GEMM(e4m3_e5m2)
DEFINE_GEMM(e5m2_e4m3)
DEFINE_GEMM(e5m2_e5m2)
DEFINE_GEMM(f16)
DEFINE_GEMM(bf16)
DEFINE_GEMM(f32)
DEFINE_GEMM(i8)
