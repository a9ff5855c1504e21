// Series that cannot be judged: too short, not timed, or with a new program or new bounds.
#include "gate/story_testing.h"

static void too_little_history_is_said(void **state) {
  story *self = *state;
  assert_nights(self, 1, "");
  assert_true(self->gate.unjudged.items[0].measures & 1 << IRG_MEASURE_STATUS);
  assert_nights(self, IRG_LEAST_HISTORY - 1, "");
  assert_int_equal(self->gate.unjudged.count, CASES);
  assert_false(self->gate.unjudged.items[0].measures & 1 << IRG_MEASURE_STATUS);
  self->options.requires_history = true;
  judge(self, 0);
  assert_false(irg_gate_passes(&self->gate));
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.unjudged.count, 0);
}

static void history_may_be_required_of_all_but_new_cases(void **state) {
  story *self = *state;
  self->options.requires_history = self->options.excuses_new_cases = true;
  pass_nights(self, IRG_LEAST_HISTORY);
  assert_false(irg_gate_passes(&self->gate));
  self->cases++;
  assert_nights(self, 2, "");
  assert_int_equal(self->gate.unjudged.count, 1);
  self->first.program++;
  assert_nights(self, 1, "");
  self->backends = "cpu gpu";
  pass_nights(self, 1);
  assert_int_equal(self->gate.lacking_history, CASES);
}

static void a_night_without_timings_is_blind(void **state) {
  story *self = *state;
  pass_nights(self, 8);
  self->first.is_untimed = true;
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.blind.count, 1);
  assert_true(self->gate.blind.items[0].measures & 1U << IRG_MEASURE_LATENCY);
  self->branch = "topic";
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.blind.count, 0);
}

static void a_new_program_is_listed_and_starts_again(void **state) {
  story *self = *state;
  pass_nights(self, 10);
  self->first.program = 1;
  self->first.latency = 3;
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.rebased.count, 1);
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.unjudged.count, 1);
  assert_nights(self, 10, "");
  self->first.latency = 4;
  assert_nights(self, 1, "a latency");
  self->first.program = 2;
  self->first.status = IRG_STATUS_FAIL;
  assert_nights(self, 1, "a status");
}

static void new_bounds_restart_the_accuracy_alone(void **state) {
  story *self = *state;
  self->first.budget_used = 0.002;
  pass_nights(self, 10);
  self->first.budget_used = 0.2;
  self->first.yardstick = "2";
  self->first.latency = 1.3;
  for (int i = 0; i < IRG_LEAST_HISTORY; i++) {
    assert_nights(self, 1, "a latency");
    assert_int_equal(self->gate.new_bounds.count, 1);
    assert_int_equal(self->gate.rebased.count + self->gate.unjudged.count, 0);
  }
  self->first.latency = 1;
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.new_bounds.count, 0);
  self->first.budget_used = 0.6;
  assert_nights(self, 2, "a accuracy");
  assert_true(fabs(ratio_of(self) - 3) < 0.01);
  assert_int_equal(self->gate.regressions.items[0].first_after, 16);

  // The fall is neither a mend nor an improvement.
  self->first.budget_used = 0.001;
  self->first.yardstick = "2 tf32";
  assert_nights(self, 10, "");
  assert_int_equal(self->gate.changes.count, 2);
  assert_int_equal(self->gate.changes.items[0].state, IRG_CHANGE_LAPSED);
  assert_int_equal(self->gate.changes.items[0].ended, 18);
}

static void a_result_without_an_accuracy_changes_no_bounds(void **state) {
  story *self = *state;
  self->first.budget_used = 0.1;
  self->first.yardstick = "2";
  pass_nights(self, 10);
  plan before = self->first;
  self->first = (plan){IRG_STATUS_CRASH, .is_untimed = true, .budget_used = NAN};
  assert_nights(self, 1, "a status");
  self->first.status = IRG_STATUS_PASS;
  assert_nights(self, 1, "");
  self->first = before;
  self->first.budget_used = 0.5;
  assert_nights(self, 1, "a accuracy");
}

static void bounds_that_keep_changing_leave_a_series_unjudged(void **state) {
  story *self = *state;
  pass_nights(self, 10);
  self->first.yardstick = "2";
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.new_bounds.count, 1);
  self->first.yardstick = NULL;
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.unjudged.count, 1);
  assert_int_equal(self->gate.unjudged.items[0].measures, 1 << IRG_MEASURE_ACCURACY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      story_test(too_little_history_is_said),
      story_test(history_may_be_required_of_all_but_new_cases),
      story_test(a_night_without_timings_is_blind),
      story_test(a_new_program_is_listed_and_starts_again),
      story_test(new_bounds_restart_the_accuracy_alone),
      story_test(a_result_without_an_accuracy_changes_no_bounds),
      story_test(bounds_that_keep_changing_leave_a_series_unjudged),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
