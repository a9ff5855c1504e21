// The innermost loops of f32 matrix products: a tile of sums that stays in registers.
#include "backends/cpu/kernels/define.h"

#if defined(__AVX512F__)
#include <immintrin.h>
enum { LANES = 16, ROWS = 8 };
#define MULTIPLY_ADD(a, b, sum) _mm512_fmadd_ps(_mm512_set1_ps(a), b, sum)
#elif defined(__AVX2__)
#include <immintrin.h>
enum { LANES = 8, ROWS = 6 };
#define MULTIPLY_ADD(a, b, sum) _mm256_fmadd_ps(_mm256_set1_ps(a), b, sum)
#elif defined(__aarch64__)
#include <arm_neon.h>
enum { LANES = 4, ROWS = 8 };
#define MULTIPLY_ADD(a, b, sum) vfmaq_n_f32(sum, b, a)
#else
enum { LANES = 4, ROWS = 6 };
#define MULTIPLY_ADD(a, b, sum) ((a) * (b) + (sum))
#endif

enum { COLUMNS = 2 * LANES };

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));

#define EACH(i, count) _Pragma("GCC unroll 8") for (int i = 0; i < (count); i++)

CPU_INLINED vector load(const float *from) {
  vector value;
  memcpy(&value, from, sizeof value);
  return value;
}

CPU_INLINED void store(float *to, vector value) { memcpy(to, &value, sizeof value); }

// `span` panels side by side.
CPU_INLINED void multiply(int height, int span, const cpu_tile *tile) {
  const float *rows[ROWS];
  vector sums[ROWS][2 * CPU_TILE_MOST_SPAN];
  EACH(i, height) {
    rows[i] = tile->rows[i];
    EACH(j, 2 * span) sums[i][j] = (vector){0};
    __builtin_prefetch(tile->out + i * tile->out_row + COLUMNS - 1, 1);
  }
  // Unrolled by hand, the loop would have its sums spilled.
  const float *panel = tile->panel;
  int64_t depth = tile->depth;
  _Pragma("GCC unroll 4") for (int64_t k = 0; k < depth; k++, panel += COLUMNS) {
    vector terms[2 * CPU_TILE_MOST_SPAN];
    EACH(j, 2 * span) terms[j] = load(panel + j / 2 * depth * COLUMNS + j % 2 * LANES);
    EACH(i, height) {
      EACH(j, 2 * span) sums[i][j] = MULTIPLY_ADD(rows[i][k], terms[j], sums[i][j]);
    }
  }

  float *out = tile->out;
  int64_t out_row = tile->out_row;
  bool adds = tile->adds;
  EACH(i, height) {
    EACH(j, 2 * span)
    store(out + j * LANES, adds ? load(out + j * LANES) + sums[i][j] : sums[i][j]);
    out += out_row;
  }
}

#define HEIGHTS(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#define DEFINE_HEIGHT(height) \
  static void multiply_##height(const cpu_tile *tile) { multiply(IRG_MIN(height, ROWS), 1, tile); }
HEIGHTS(DEFINE_HEIGHT)

static void multiply_wide_1(const cpu_tile *tile) { multiply(1, CPU_TILE_MOST_SPAN, tile); }
static void multiply_wide_2(const cpu_tile *tile) { multiply(2, CPU_TILE_MOST_SPAN / 2, tile); }

static void spread_row(float *panels, int64_t panel_size, const float *row, int count) {
  for (; count >= COLUMNS; count -= COLUMNS, row += COLUMNS, panels += panel_size) {
    store(panels, load(row));
    store(panels + LANES, load(row + LANES));
  }
  if (count == 0) return;
  memset(panels, 0, COLUMNS * sizeof(float));
  memcpy(panels, row, count * sizeof(float));
}

typedef float octet __attribute__((vector_size(CPU_STREAMS * sizeof(float))));

// In three rounds, each of which exchanges blocks between pairs of rows.
CPU_INLINED void transpose(octet rows[CPU_STREAMS]) {
  octet pairs[CPU_STREAMS], quads[CPU_STREAMS];
  EACH(i, 4) {
    pairs[2 * i] = __builtin_shufflevector(rows[2 * i], rows[2 * i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[2 * i + 1] =
        __builtin_shufflevector(rows[2 * i], rows[2 * i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  EACH(i, 4) {
    int first = i / 2 * 4 + i % 2;
    quads[2 * i] =
        __builtin_shufflevector(pairs[first], pairs[first + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    quads[2 * i + 1] =
        __builtin_shufflevector(pairs[first], pairs[first + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  EACH(i, 4) {
    rows[i] = __builtin_shufflevector(quads[i], quads[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    rows[i + 4] = __builtin_shufflevector(quads[i], quads[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

static void spread_columns(float *panel, const char *columns, int64_t stride, int64_t depth) {
  for (int first = 0; first < COLUMNS; first += CPU_STREAMS) {
    const char *column = columns + first * stride;
    int64_t k = 0;
    for (; k + CPU_STREAMS <= depth; k += CPU_STREAMS) {
      octet terms[CPU_STREAMS];
      EACH(j, CPU_STREAMS)
      memcpy(&terms[j], column + j * stride + k * sizeof(float), sizeof(octet));
      transpose(terms);
      EACH(i, CPU_STREAMS) memcpy(panel + (k + i) * COLUMNS + first, &terms[i], sizeof(octet));
    }
    for (; k < depth; k++) {
      for (int j = 0; j < CPU_STREAMS; j++)
        memcpy(panel + k * COLUMNS + first + j, column + j * stride + k * sizeof(float),
               sizeof(float));
    }
  }
}

// Each column has one lane. Were a column spread over the lanes, terms that cancel their neighbours
// would pile up apart.
static void dot_columns(float *out, const float *row, const float *const *columns, int64_t depth) {
  octet sums = {0};
  int64_t k = 0;
  for (; k + CPU_STREAMS <= depth; k += CPU_STREAMS) {
    octet terms[CPU_STREAMS];
    EACH(j, CPU_STREAMS) memcpy(&terms[j], columns[j] + k, sizeof(octet));
    transpose(terms);
    EACH(i, CPU_STREAMS / 2)
    sums += row[k + 2 * i] * terms[2 * i] + row[k + 2 * i + 1] * terms[2 * i + 1];
  }
  memcpy(out, &sums, sizeof sums);
  for (; k < depth; k++) {
    for (int j = 0; j < CPU_STREAMS; j++) out[j] += row[k] * columns[j][k];
  }
}

static void add_rows(float *restrict out, const float *factors, const float *const *rows,
                     int64_t width) {
  for (int64_t j = 0; j < width; j++) {
    float sum = out[j];
    EACH(k, CPU_STREAMS) sum += factors[k] * rows[k][j];
    out[j] = sum;
  }
}

void CPU_INSTALLER(tile)(cpu_kernels *kernels) {
  kernels->tile = (cpu_tile_kernels){.rows = ROWS,
                                     .columns = COLUMNS,
                                     .multiply_wide = {NULL, multiply_wide_1, multiply_wide_2},
                                     .spread_row = spread_row,
                                     .spread_columns = spread_columns,
                                     .dot_columns = dot_columns,
                                     .add_rows = add_rows};
#define INSTALL_HEIGHT(height) \
  if (height <= ROWS) kernels->tile.multiply[height] = multiply_##height;
  HEIGHTS(INSTALL_HEIGHT)
}
