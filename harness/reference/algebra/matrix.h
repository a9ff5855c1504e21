// Strided matrices and their product, on which every sum of products in this folder runs.
#ifndef IRGATE_REFERENCE_ALGEBRA_MATRIX_H
#define IRGATE_REFERENCE_ALGEBRA_MATRIX_H

#include <complex.h>

#include "reference/reference.h"

// A view of elements of a working type: f32, f64, either complex type, ui32 or ui64. A factor of a
// product in f32 or f64 may be of any narrower float type too.
typedef struct {
  irg_element element;
  void *data;
  int64_t rows, columns;
  int64_t row_stride, column_stride;  // In elements. They may be zero or negative.
  double least;                       // Such a factor reads as zero where it is smaller than this.
  bool is_blank;                      // Sums that count as zeros, whatever their memory holds.
} irg_matrix;

static inline char *irg_matrix_at(const irg_matrix *matrix, int64_t row, int64_t column) {
  int64_t position = row * matrix->row_stride + column * matrix->column_stride;
  return (char *)matrix->data + position * irg_element_bytes(matrix->element);
}

// Matrix `index` of a tensor that holds row-major matrices one after another.
irg_matrix irg_matrix_of(const irg_tensor *tensor, int64_t index, int64_t rows, int64_t columns);

static inline irg_matrix irg_matrix_rows(irg_matrix matrix, int64_t first, int64_t count) {
  if (count > 0) matrix.data = irg_matrix_at(&matrix, first, 0);
  matrix.rows = count;
  return matrix;
}

static inline irg_matrix irg_matrix_columns(irg_matrix matrix, int64_t first, int64_t count) {
  if (count > 0) matrix.data = irg_matrix_at(&matrix, 0, first);
  matrix.columns = count;
  return matrix;
}

irg_matrix irg_matrix_transposed(irg_matrix matrix);
irg_matrix irg_matrix_rows_reversed(irg_matrix matrix);
irg_matrix irg_matrix_columns_reversed(irg_matrix matrix);

// For floats and complex numbers. A store rounds once, and a real matrix takes the real part.
double complex irg_matrix_get(const irg_matrix *matrix, int64_t row, int64_t column);
void irg_matrix_set(const irg_matrix *matrix, int64_t row, int64_t column, double complex value);

// Adds the product of `a` and `b` to `sums`, to whose type each partial sum is rounded, and each
// product unless the options fuse them. The bits do not depend on the number of cores.
void irg_matrix_add_product(const irg_reference_options *options, irg_matrix a, irg_matrix b,
                            irg_matrix sums);

#endif
