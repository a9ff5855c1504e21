#include "reference/algebra/matrix.h"

#include <string.h>

#include "reference/rounding.h"

static void *address(const irg_matrix *matrix, int64_t row, int64_t column) {
  int64_t position = row * matrix->row_stride + column * matrix->column_stride;
  return (char *)matrix->data + position * irg_element_bytes(matrix->element);
}

irg_matrix irg_matrix_of(const irg_tensor *tensor, int64_t index, int64_t rows, int64_t columns) {
  void *data = irg_tensor_at(tensor, index * rows * columns);
  return (irg_matrix){tensor->element, data, rows, columns, columns, 1};
}

irg_matrix irg_matrix_rows(irg_matrix matrix, int64_t first, int64_t count) {
  if (count > 0) matrix.data = address(&matrix, first, 0);
  matrix.rows = count;
  return matrix;
}

irg_matrix irg_matrix_columns(irg_matrix matrix, int64_t first, int64_t count) {
  if (count > 0) matrix.data = address(&matrix, 0, first);
  matrix.columns = count;
  return matrix;
}

irg_matrix irg_matrix_transposed(irg_matrix matrix) {
  return (irg_matrix){matrix.element, matrix.data,          matrix.columns,
                      matrix.rows,    matrix.column_stride, matrix.row_stride};
}

irg_matrix irg_matrix_rows_reversed(irg_matrix matrix) {
  matrix = irg_matrix_rows(matrix, matrix.rows - 1, matrix.rows);
  matrix.row_stride = -matrix.row_stride;
  return matrix;
}

irg_matrix irg_matrix_columns_reversed(irg_matrix matrix) {
  return irg_matrix_transposed(irg_matrix_rows_reversed(irg_matrix_transposed(matrix)));
}

double complex irg_matrix_get(const irg_matrix *matrix, int64_t row, int64_t column) {
  const void *element = address(matrix, row, column);
  switch (matrix->element) {
    case IRG_F32: return *(const float *)element;
    case IRG_F64: return *(const double *)element;
    case IRG_C64: return *(const float complex *)element;
    default: return *(const double complex *)element;
  }
}

void irg_matrix_set(const irg_matrix *matrix, int64_t row, int64_t column, double complex value) {
  void *element = address(matrix, row, column);
  switch (matrix->element) {
    case IRG_F32: *(float *)element = (float)creal(value); break;
    case IRG_F64: *(double *)element = creal(value); break;
    case IRG_C64: *(float complex *)element = (float complex)value; break;
    default: *(double complex *)element = value; break;
  }
}

// Adds a run of at most IRG_SUM_RUN products to each sum: one by one, or added up `apart` first.
typedef void run_function(const irg_matrix *a, const irg_matrix *b, const irg_matrix *sums,
                          bool apart);

#define DEFINE_PLAIN_RUN(name, scalar)                                                             \
  static void name(const irg_matrix *a, const irg_matrix *b, const irg_matrix *sums, bool apart) { \
    for (int64_t j = 0; j < sums->columns; j++) {                                                  \
      for (int64_t i = 0; i < sums->rows; i++) {                                                   \
        const scalar *row = address(a, i, 0), *column = address(b, 0, j);                          \
        scalar *total = address(sums, i, j), sum = apart ? 0 : *total;                             \
        for (int64_t k = 0; k < b->rows; k++) {                                                    \
          sum += row[k * a->column_stride] * column[k * b->row_stride];                            \
        }                                                                                          \
        *total = apart ? *total + sum : sum;                                                       \
      }                                                                                            \
    }                                                                                              \
  }

DEFINE_PLAIN_RUN(plain_f32, float)
DEFINE_PLAIN_RUN(plain_f64, double)
DEFINE_PLAIN_RUN(plain_c64, float complex)
DEFINE_PLAIN_RUN(plain_c128, double complex)
DEFINE_PLAIN_RUN(plain_ui32, uint32_t)
DEFINE_PLAIN_RUN(plain_ui64, uint64_t)

// The tile, one row of the panel and a factor fit in sixteen vector registers.
enum { VECTOR_BYTES = 32, TILE_VECTORS = 2, TILE_ROWS = 6 };

// Fewer sums than this are not worth a tile.
enum { FEWEST_TILED_SUMS = 8 };

// Tells the compiler the size of a whole row of a tile, so that it copies that without a call.
static inline void copy_lanes(void *to, const void *from, size_t bytes) {
  if (bytes == TILE_VECTORS * VECTOR_BYTES) {
    memcpy(to, from, TILE_VECTORS * VECTOR_BYTES);
  } else {
    memcpy(to, from, bytes);
  }
}

// ThreadSanitizer is not ready when the loader chooses among clones.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

#define NAME tiled_f32
#define SCALAR float
#include "reference/algebra/matrix_tiles.inc"
#define NAME tiled_f64
#define SCALAR double
#include "reference/algebra/matrix_tiles.inc"  // NOLINT(readability-duplicate-include)
#define NAME tiled_ui32
#define SCALAR uint32_t
#include "reference/algebra/matrix_tiles.inc"  // NOLINT(readability-duplicate-include)
#define NAME tiled_ui64
#define SCALAR uint64_t
#include "reference/algebra/matrix_tiles.inc"  // NOLINT(readability-duplicate-include)

static run_function *choose_run(const irg_matrix *sums) {
  bool tiled = sums->rows * sums->columns >= FEWEST_TILED_SUMS;
  switch (sums->element) {
    case IRG_F32: return tiled ? tiled_f32 : plain_f32;
    case IRG_F64: return tiled ? tiled_f64 : plain_f64;
    case IRG_U32: return tiled ? tiled_ui32 : plain_ui32;
    case IRG_U64: return tiled ? tiled_ui64 : plain_ui64;
    case IRG_C64: return plain_c64;
    default: return plain_c128;
  }
}

// So many rows of a run stay in the cache while every column passes.
enum { ROWS_AT_A_TIME = 16 * TILE_ROWS };

void irg_matrix_add_product(irg_summation summation, irg_matrix a, irg_matrix b, irg_matrix sums) {
  if (summation == IRG_SUM_BLOCKED_BACKWARDS) {
    a = irg_matrix_columns_reversed(a);
    b = irg_matrix_rows_reversed(b);
  }
  run_function *add_run = choose_run(&sums);
  for (int64_t first = 0; first < b.rows; first += IRG_SUM_RUN) {
    int64_t length = IRG_MIN(b.rows - first, IRG_SUM_RUN);
    irg_matrix b_run = irg_matrix_rows(b, first, length);
    for (int64_t top = 0; top < sums.rows; top += ROWS_AT_A_TIME) {
      int64_t height = IRG_MIN(sums.rows - top, ROWS_AT_A_TIME);
      irg_matrix a_run = irg_matrix_columns(irg_matrix_rows(a, top, height), first, length);
      irg_matrix some_sums = irg_matrix_rows(sums, top, height);
      add_run(&a_run, &b_run, &some_sums, summation != IRG_SUM_IN_ORDER);
    }
  }
}
