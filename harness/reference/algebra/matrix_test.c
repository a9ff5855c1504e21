#include "base/testing.h"

#include <math.h>

#include "base/random.h"
#include "reference/algebra/matrix.h"
#include "reference/rounding.h"

// Random elements, laid out by rows or by columns.
static irg_matrix random_matrix(irg_random *random, irg_element element, int64_t rows,
                                int64_t columns, bool by_rows) {
  void *data = irg_allocate(rows * columns + 1, irg_element_bytes(element));
  irg_matrix matrix = {
      element, data, rows, columns, by_rows ? columns : 1, .column_stride = by_rows ? 1 : rows};
  for (int64_t i = 0; i < rows * columns; i++) {
    if (element == IRG_U32) {
      ((uint32_t *)data)[i] = (uint32_t)irg_random_bits(random);
    } else {
      irg_matrix_set(&matrix, i / columns, i % columns, irg_random_bell(random));
    }
  }
  return matrix;
}

static double at(const irg_matrix *matrix, int64_t row, int64_t column) {
  int64_t position = row * matrix->row_stride + column * matrix->column_stride;
  return matrix->element == IRG_U32 ? ((const uint32_t *)matrix->data)[position]
                                    : creal(irg_matrix_get(matrix, row, column));
}

static double add_product(irg_element element, bool fuses, double sum, double x, double y) {
  if (fuses && element == IRG_F32) return fmaf((float)x, (float)y, (float)sum);
  switch (element) {
    case IRG_U32: return (uint32_t)sum + (uint32_t)x * (uint32_t)y;
    case IRG_F32: return (float)sum + (float)x * (float)y;
    default: return sum + x * y;
  }
}

static double sum_by_definition(const irg_reference_options *options, const irg_matrix *a,
                                const irg_matrix *b, int64_t row, int64_t column) {
  irg_summation summation = options->summation;
  int64_t run_length = options->shortens_runs && a->element == IRG_F64 ? 32 : 1024;
  double total = 0, run = 0;
  for (int64_t term = 0; term < b->rows; term++) {
    int64_t k = summation == IRG_SUM_BLOCKED_BACKWARDS ? b->rows - 1 - term : term;
    if (summation != IRG_SUM_IN_ORDER && term % run_length == 0) {
      total = add_product(a->element, options->fuses_products, total, run, 1);
      run = 0;
    }
    run = add_product(a->element, options->fuses_products, run, at(a, row, k), at(b, k, column));
  }
  return add_product(a->element, options->fuses_products, total, run, 1);
}

static void tiles_give_the_bits_of_the_plain_sum(void **state) {
  (void)state;
  irg_random random = irg_random_stream(1, 0);
  for (int trial = 0; trial < 270; trial++) {
    irg_element element = (const irg_element[]){IRG_F32, IRG_F64, IRG_U32}[trial % 3];
    irg_reference_options options = {.summation = trial / 3 % 3,
                                     .shortens_runs = trial % 4 == 1,
                                     .fuses_products = trial >= 135};
    bool is_long = trial / 9 % 3 == 0;
    int64_t rows = irg_random_between(&random, 0, is_long ? 8 : 110);
    int64_t columns = irg_random_between(&random, 0, trial % 2 ? 3 : 36);
    if (trial % 7 == 0 && !is_long) rows *= 5, columns *= 9;                // Several patches.
    if (trial % 11 < 3) rows = rows / 4 * 24, columns = columns / 16 * 32;  // Whole tiles.
    int64_t terms = irg_random_between(&random, 0, is_long ? 3 * IRG_SUM_RUN : 20);
    irg_matrix a = random_matrix(&random, element, rows, terms, irg_random_bits(&random) & 1);
    irg_matrix b = random_matrix(&random, element, terms, columns, irg_random_bits(&random) & 1);
    irg_matrix sums = {
        element, IRG_NEW(double, rows *columns + 1), rows, columns, columns, .column_stride = 1};
    sums.is_blank = terms > 0 && trial % 5 < 2;
    if (sums.is_blank) memset(sums.data, 0xFF, rows * columns * irg_element_bytes(element));
    irg_matrix_add_product(&options, a, b, sums);
    for (int64_t i = 0; i < rows * columns; i++) {
      if (at(&sums, i / columns, i % columns) !=
          sum_by_definition(&options, &a, &b, i / columns, i % columns)) {
        irg_test_fail("trial %d differs at %d", trial, (int)i);
      }
    }
    free(a.data);
    free(b.data);
    free(sums.data);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(tiles_give_the_bits_of_the_plain_sum)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
