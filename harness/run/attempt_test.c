#include "base/testing.h"

#include "run/attempt.h"

static void sampling_is_long_enough_to_measure_and_keeps_to_its_budget(void **state) {
  (void)state;
  for (int64_t ns = 1; ns < INT64_C(1000000000000); ns += ns / 7 + 1) {
    irg_pace pace = {ns, .call_ns = ns};
    irg_sampling sampling = irg_sampling_for(pace, (irg_timing_plan){0});
    assert_true(sampling.batch * ns >= 10000);
    assert_true(sampling.batch == 1 || sampling.batch * ns < 20000);
    assert_in_range(sampling.count, 3, 12);
    assert_true(sampling.count == 3 || sampling.count * ns <= 2000000000);
    irg_sampling paired = irg_sampling_for(pace, (irg_timing_plan){250000000, .most_paired = 48});
    assert_in_range(paired.count, sampling.count, 48);
    assert_true(paired.count == sampling.count || paired.count * ns <= 250000000);

    irg_sampling spread = irg_sampling_for(pace, (irg_timing_plan){.span_ns = 50000000});
    int64_t span_ns = ns * spread.batch * (spread.discarded + 1) * spread.count;
    assert_int_equal(spread.count, sampling.count);
    assert_true(span_ns >= 50000000 && (spread.discarded == 0 || span_ns < 100000000));
  }
}

static void a_backend_that_starts_a_process_for_each_sample_discards_none(void **state) {
  (void)state;
  irg_sampling sampling = irg_sampling_for((irg_pace){20000, .call_ns = 40000000},
                                           (irg_timing_plan){250000000, 48, .span_ns = 50000000});
  assert_int_equal(sampling.discarded, 0);
  assert_int_equal(sampling.count, 12);
}

static void a_turn_for_a_ratio_has_as_many_timings_as_are_cheap(void **state) {
  (void)state;
  irg_timing_plan plan = {250000000, 48, .is_for_ratios = true};
  assert_int_equal(irg_sampling_for((irg_pace){1000000, 1100000, false}, plan).discarded, 7);
  assert_int_equal(irg_sampling_for((irg_pace){1000000, 40000000, false}, plan).discarded, 0);
  assert_int_equal(irg_sampling_for((irg_pace){1000000, 40000000, true}, plan).discarded, 7);
  assert_int_equal(irg_sampling_for((irg_pace){20000000, 60000000, true}, plan).discarded, 0);
}

static void each_of_two_backends_meets_every_circumstance_as_often(void **state) {
  (void)state;
  int counts[2][2][2][2] = {
      0};  // By backend, core, place in the round, and whether the core is new.
  for (int i = 0; i < 16; i++) {
    irg_round round = irg_round_of(i, (irg_timing_plan){0});
    bool is_new = i == 0 || irg_round_of(i - 1, (irg_timing_plan){0}).core != round.core;
    for (int turn = 0; turn < 2; turn++)
      counts[turn != round.is_reversed][round.core][turn][is_new]++;
    assert_true(irg_round_of(i, (irg_timing_plan){.is_reversed = true}).is_reversed !=
                round.is_reversed);
  }
  assert_memory_equal(counts[0], counts[1], sizeof counts[0]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_of_two_backends_meets_every_circumstance_as_often),
      cmocka_unit_test(sampling_is_long_enough_to_measure_and_keeps_to_its_budget),
      cmocka_unit_test(a_backend_that_starts_a_process_for_each_sample_discards_none),
      cmocka_unit_test(a_turn_for_a_ratio_has_as_many_timings_as_are_cheap),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
