// Steps in a measure: when one is a regression, and what mends or accepts it.
#include "gate/story_testing.h"

static void a_regression_stands_until_it_is_mended(void **state) {
  story *self = *state;
  pass_nights(self, 10);
  self->first.latency = 1.2;
  assert_nights(self, 2, "a latency");
  pass_nights(self, 200);
  assert_nights(self, 1, "a latency");
  assert_int_equal(self->gate.regressions.items[0].last_before, 9);
  assert_int_equal(self->gate.regressions.items[0].latest, 10);
  assert_true(fabs(ratio_of(self) - 1.2) < 0.02);
  self->first.latency = 1.1;
  assert_nights(self, 2, "a latency");
  assert_true(fabs(ratio_of(self) - 1.2) < 0.02);
  assert_true(fabs(self->gate.regressions.items[0].now - 1.1e6) < 0.03e6);
  self->first.is_untimed = true;
  assert_nights(self, 1, "a latency");
  self->first = usual;
  assert_nights(self, 3, "");
  judge(self, 11);
  assert_int_equal(self->gate.regressions.count, 1);
}

static void each_measure_can_regress(void **state) {
  story *self = *state;
  pass_nights(self, 10);
  self->first = (plan){IRG_STATUS_PASS, .latency = 1,        .compile_time = 1.5,
                       .memory = 1.03,  .budget_used = 0.06, .spills = 1};
  assert_nights(self, 2, "a accuracy, a compile_time, a memory, a metric");
  assert_string_equal(self->gate.regressions.items[3].metric, "spills");
  assert_true(self->gate.regressions.items[3].before == 0);
  self->first = (plan){IRG_STATUS_PASS, .latency = 1,         .compile_time = 1,
                       .memory = 1.01,  .budget_used = 0.001, .spills = -4};
  assert_nights(self, 8, "");
}

static void accepting_sets_the_level_that_was_last_seen(void **state) {
  story *self = *state;
  pass_nights(self, 12);
  self->first.latency = 1.2;
  pass_nights(self, 5);
  self->first.latency = 2;
  assert_nights(self, 1, "a latency, a latency");
  assert_int_equal(self->gate.regressions.items[0].first_after, 17);
  assert_int_equal(self->gate.regressions.items[1].first_after, 12);
  accept_all(self);
  assert_nights(self, 3, "");
  self->first.latency = 2.4;
  assert_nights(self, 1, "a latency");
  assert_true(fabs(ratio_of(self) - 1.2) < 0.04);
}

static void a_further_step_is_mended_by_itself(void **state) {
  story *self = *state;
  pass_nights(self, 12);
  self->first.latency = 1.2;
  pass_nights(self, 6);
  self->first.latency = 1.5;
  assert_nights(self, 1, "a latency, a latency");
  assert_true(irg_change_is_new(&self->past, &self->gate.regressions.items[0]));
  assert_false(irg_change_is_new(&self->past, &self->gate.regressions.items[1]));
  assert_int_equal(self->gate.groups.count, 2);
  pass_nights(self, 3);
  self->first.latency = 1.2;
  assert_nights(self, 3, "a latency");
  assert_int_equal(self->gate.regressions.items[0].first_after, 12);
  self->first.latency = 1;
  assert_nights(self, 1, "");
}

static void one_fast_night_during_a_regression_adds_no_step(void **state) {
  story *self = *state;
  pass_nights(self, 12);
  static const double latencies[] = {2, 2, 2, 1.6, 2, 2, 2};
  for (int i = 0; i < IRG_COUNT_OF(latencies); i++) {
    self->first.latency = latencies[i];
    assert_nights(self, 1, "a latency");
  }
}

// Whatever a count does, what is said of each step is what its two runs measured.
static void the_steps_of_a_count_are_told_as_they_were_measured(void **state) {
  enum { NIGHTS = 150 };
  story *self = *state;
  double counts[NIGHTS];
  int rises = 0;
  self->first.spills = 1000;
  for (int night = 0; night < NIGHTS; night++) {
    bool steps = night > IRG_LEAST_HISTORY && irg_random_between(&self->random, 0, 4) == 0;
    if (steps)
      self->first.spills =
          round(self->first.spills * (1.03 + irg_random_uniform(&self->random) / 4));
    rises += steps;
    counts[night] = self->first.spills;
    pass_nights(self, 1);
  }
  for (int i = 0; i < self->gate.regressions.count; i++) {
    const irg_change *change = &self->gate.regressions.items[i];
    if (change->measure != IRG_MEASURE_METRIC) continue;
    rises--;
    assert_int_equal(change->first_after, change->last_before + 1);
    assert_true(change->before == counts[change->last_before]);
    assert_true(change->after == counts[change->first_after] && change->after > change->before);
  }
  assert_int_equal(rises, 0);
}

static void a_small_share_of_the_tolerance_is_no_regression(void **state) {
  story *self = *state;
  pass_nights(self, 10);
  self->first.budget_used = 0.03;
  assert_nights(self, 12, "");
}

static void an_improvement_is_kept(void **state) {
  story *self = *state;
  pass_nights(self, 10);
  self->first.latency = 0.7;
  assert_nights(self, 3, "");
  self->first.latency = 0.9;
  assert_nights(self, 2, "a latency");
}

static void one_fast_night_is_no_improvement(void **state) {
  story *self = *state;
  self->first.latency = 0.5;
  pass_nights(self, 1);
  self->first.latency = 1;
  assert_nights(self, 12, "");
  self->first.latency = 0.5;
  pass_nights(self, 1);
  self->first.latency = 1;
  assert_nights(self, 12, "");
}

static void creeping_does_not_get_through(void **state) {
  story *self = *state;
  pass_nights(self, 20);
  for (int night = 0; night < 60; night++) {
    self->first.latency *= 1.001;
    pass_nights(self, 1);
  }
  assert_false(irg_gate_passes(&self->gate));
  assert_int_equal(self->gate.regressions.items[0].measure, IRG_MEASURE_LATENCY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      story_test(a_regression_stands_until_it_is_mended),
      story_test(each_measure_can_regress),
      story_test(accepting_sets_the_level_that_was_last_seen),
      story_test(a_further_step_is_mended_by_itself),
      story_test(one_fast_night_during_a_regression_adds_no_step),
      story_test(the_steps_of_a_count_are_told_as_they_were_measured),
      story_test(a_small_share_of_the_tolerance_is_no_regression),
      story_test(an_improvement_is_kept),
      story_test(one_fast_night_is_no_improvement),
      story_test(creeping_does_not_get_through),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
