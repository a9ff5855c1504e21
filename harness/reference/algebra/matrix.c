#include "reference/algebra/matrix.h"

irg_matrix irg_matrix_of(const irg_tensor *tensor, int64_t index, int64_t rows, int64_t columns) {
  void *data = irg_tensor_at(tensor, index * rows * columns);
  return (irg_matrix){tensor->element, data, rows, columns, columns, .column_stride = 1};
}

irg_matrix irg_matrix_transposed(irg_matrix matrix) {
  return (irg_matrix){matrix.element,       matrix.data,       matrix.columns, matrix.rows,
                      matrix.column_stride, matrix.row_stride, matrix.least,   matrix.is_blank};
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
  const void *element = irg_matrix_at(matrix, row, column);
  switch (matrix->element) {
    case IRG_F32: return *(const float *)element;
    case IRG_F64: return *(const double *)element;
    case IRG_C64: return *(const float complex *)element;
    default: return *(const double complex *)element;
  }
}

void irg_matrix_set(const irg_matrix *matrix, int64_t row, int64_t column, double complex value) {
  void *element = irg_matrix_at(matrix, row, column);
  switch (matrix->element) {
    case IRG_F32: *(float *)element = (float)creal(value); break;
    case IRG_F64: *(double *)element = creal(value); break;
    case IRG_C64: *(float complex *)element = (float complex)value; break;
    default: *(double complex *)element = value; break;
  }
}
