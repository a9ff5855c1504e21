#include "base/parallel.h"

#include <stdatomic.h>

#include "base/testing.h"

enum { ROWS = 13, COLUMNS = 1000, GRAIN = 64 };

static void count_columns(void *row, int64_t first, int64_t end) {
  atomic_int *visits = row;
  for (int64_t i = first; i < end; i++)
    visits[i] += first % GRAIN == 0 && end - first <= GRAIN ? 1 : 100;
}

static void count_rows(void *table, int64_t first, int64_t end) {
  for (int64_t row = first; row < end; row++)
    irg_share_out(COLUMNS, GRAIN, count_columns, (atomic_int *)table + row * COLUMNS);
}

static void nested_ranges_cover_everything_once(void **state) {
  (void)state;
  static atomic_int visits[ROWS * COLUMNS];
  for (int round = 1; round <= 50; round++) {
    irg_share_out(ROWS, 1 + round % (ROWS + 1), count_rows, visits);
    irg_share_out(0, 1, count_rows, NULL);
    for (int i = 0; i < ROWS * COLUMNS; i++) assert_int_equal(visits[i], round);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(nested_ranges_cover_everything_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
