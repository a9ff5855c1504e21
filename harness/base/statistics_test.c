#include "base/testing.h"

#include <math.h>

#include "base/macros.h"
#include "base/random.h"
#include "base/statistics.h"

static int ascending(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) -
         (*(const double *)left < *(const double *)right);
}

static void quantiles_agree_with_sorting(void **state) {
  (void)state;
  enum { MOST = 70 };
  irg_random random = irg_random_stream(0, 0);
  for (int trial = 0; trial < 2000; trial++) {
    int count = (int)irg_random_between(&random, 1, MOST);
    int64_t variety = trial % 2 ? 3 : 1000;
    double values[MOST];
    double sorted[MOST];
    for (int i = 0; i < count; i++)
      sorted[i] = values[i] = (double)irg_random_between(&random, 0, variety);
    qsort(sorted, count, sizeof *sorted, ascending);
    assert_true(irg_median(values, count) == (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
    assert_true(irg_lower_quartile(values, count) == sorted[(count - 1) / 4]);
  }
}

// The expected values are those of printed tables.
static void limits_agree_with_the_tables(void **state) {
  (void)state;
  const double normal[][2] = {{0.999, -3.0902}, {0.5, 0},       {0.025, 1.96},
                              {1e-3, 3.0902},   {1e-6, 4.7534}, {1e-9, 5.9978}};
  for (int i = 0; i < IRG_COUNT_OF(normal); i++)
    assert_true(fabs(irg_normal_limit(normal[i][0]) - normal[i][1]) < 1e-4);

  const struct {
    double freedom, probability, t;
  } student[] = {{3, 0.025, 3.182},
                 {5, 0.001, 5.893},
                 {10, 0.0005, 4.587},
                 {30, 0.005, 2.750},
                 {120, 0.0005, 3.373}};
  for (int i = 0; i < IRG_COUNT_OF(student); i++) {
    double z = irg_normal_limit(student[i].probability);
    double t = irg_t_of_z(z, student[i].freedom);
    assert_in_range(llround(100 * t / student[i].t), 100, 106);  // It errs towards caution.
    assert_true(fabs(irg_z_of_t(t, student[i].freedom) - z) < 1e-9);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(quantiles_agree_with_sorting),
                                     cmocka_unit_test(limits_agree_with_the_tables)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
