// Products of f32 matrices, from tiles. The right factor is packed into panels, a block at a time
// or all at once; the left one is read where it lies. Narrow floats are widened on the way.
//
// Each element is summed in runs of `depth` terms, in index order. So a result depends on `depth`,
// and not on how rows and columns are divided.
#ifndef IRGATE_CPU_RUNTIME_GEMM_H
#define IRGATE_CPU_RUNTIME_GEMM_H

#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/runtime/stream.h"

enum {
  CPU_GEMM_USUAL_DEPTH = 256,
  CPU_GEMM_MOST_DEPTH = 384,
  CPU_GEMM_BLOCK = 1 << 15,  // Floats of the right factor in use at a time. They stay in the cache.
  CPU_GEMM_MOST_ROWS = 768,  // In one call.
  CPU_GEMM_MOST_COLUMNS = 1024,
  CPU_GEMM_FEW_COLUMNS = 64,
  CPU_GEMM_STREAMED_ROWS = 2,  // So few do not repay packing.
};

typedef struct {
  cpu_kernel *kernel;  // To f32; NULL if the elements are that already.
  int parameter;
} cpu_widening;

// The shape of a right factor, and of the blocks that it is cut into.
typedef struct {
  cpu_tile_kernels tile;
  int64_t k, n;
  int depth, width;  // Of a block. The width is a whole number of panels.
} cpu_blocking;

// A right factor as it lies. One of its strides is a single element.
typedef struct {
  const char *data;
  int64_t row_stride, column_stride;  // In bytes.
  int element_bytes;
  cpu_widening widening;
} cpu_matrix;

// Memory to prefetch, a little after each tile.
typedef struct {
  const char *next;
  int64_t piece_count, piece_bytes, stride;
} cpu_lookahead;

typedef struct {
  const char *rows[CPU_GEMM_MOST_ROWS];  // The first element of each row of the left factor.
  _Alignas(64) float strip[CPU_TILE_MOST_ROWS * CPU_GEMM_MOST_DEPTH];
  _Alignas(64) float widened[CPU_TILE_MOST_COLUMNS * CPU_GEMM_MOST_DEPTH];
  _Alignas(64) float block[CPU_GEMM_BLOCK];
} cpu_gemm_scratch;

typedef struct {
  const cpu_blocking *blocking;
  int row_count;  // Their addresses are in the scratch.
  int64_t first_column, end_column;
  // Where a row's elements lie from its first one, if they are not consecutive floats.
  const cpu_stream *terms;
  bool copies_rows;  // Else each run of `depth` terms is consecutive floats.
  cpu_widening widening;
  const float *packed;  // All of the right factor, or NULL if it is `matrix`.
  cpu_matrix matrix;
  cpu_lookahead after;  // What is read after the last columns.
  float *out;           // Of column 0. Its rows are `n` apart.
} cpu_gemm;

// Runs of nearly equal length, none longer than `most_depth`.
cpu_blocking cpu_blocking_of(const cpu_tile_kernels *tile, int64_t k, int64_t n, int most_depth);

// The floats in a packed right factor, and the blocks.
int64_t cpu_packed_size(const cpu_blocking *blocking);
int64_t cpu_block_count(const cpu_blocking *blocking);

// Writes one block to its place in `packed`.
void cpu_pack_block(const cpu_blocking *blocking, const cpu_matrix *matrix, int64_t block,
                    float *packed, cpu_gemm_scratch *scratch);

// `first_column` is a multiple of the blocks' width.
void cpu_gemm_run(const cpu_gemm *gemm, cpu_gemm_scratch *scratch);

// The same for at most CPU_GEMM_STREAMED_ROWS rows of consecutive floats, and a `matrix` that is
// read once, as it lies.
void cpu_gemm_stream(const cpu_gemm *gemm, cpu_gemm_scratch *scratch);

cpu_lookahead cpu_lookahead_of(const void *data, int64_t bytes);

#endif
