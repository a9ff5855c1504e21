#include "base/testing.h"

#include "run/attempt.h"

static void sampling_is_long_enough_to_measure_and_keeps_to_its_budget(void **state) {
  (void)state;
  for (int64_t ns = 1; ns < INT64_C(1000000000000); ns += ns / 7 + 1) {
    irg_sampling sampling = irg_sampling_for(ns);
    assert_true(sampling.batch * ns >= 10000);
    assert_true(sampling.batch == 1 || sampling.batch * ns < 20000);
    assert_in_range(sampling.count, 3, 12);
    assert_int_equal(sampling.count % sampling.per_round, 0);
    assert_true(sampling.count / sampling.per_round >= 3);
    assert_true(sampling.count == 3 || sampling.count * ns <= 2000000000);
    irg_sampling paired = irg_paired_sampling_for(ns);
    assert_int_equal(paired.per_round - paired.discarded, 1);
    assert_in_range(paired.count, sampling.count, 48);
    assert_true(paired.count == sampling.count || paired.count * ns <= 250000000);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sampling_is_long_enough_to_measure_and_keeps_to_its_budget),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
