// What a branch inherits from the baseline, and how far its acceptances reach.
#include "gate/story_testing.h"

static void a_branch_is_told_what_it_inherits(void **state) {
  story *self = *state;
  pass_nights(self, 12);
  self->first.memory = 1.5;
  pass_nights(self, 2);
  self->branch = "topic";
  self->first.latency = 1.3;
  assert_nights(self, 1, "a latency, a memory");
  assert_true(irg_change_is_new(&self->past, &self->gate.regressions.items[0]));
  assert_false(irg_change_is_new(&self->past, &self->gate.regressions.items[1]));
}

static void a_branch_may_be_spared_what_it_inherits(void **state) {
  story *self = *state;
  self->options.inherited = IRG_ACTION_WARN;
  pass_nights(self, 12);
  self->first.latency = 1.3;
  assert_nights(self, 3, "a latency");
  self->branch = "topic";
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.warnings.count, 1);
  self->first.latency = 1.6;
  assert_nights(self, 1, "a latency");
}

static void another_branch_leaves_the_baseline_alone(void **state) {
  story *self = *state;
  pass_nights(self, 12);
  self->branch = "topic";
  self->first.latency = 1.3;
  assert_nights(self, 8, "a latency");
  accept_all(self);
  assert_nights(self, 1, "");
  self->first.latency = 1.6;
  assert_nights(self, 1, "a latency");
  self->branch = "main";
  self->first.latency = 1;
  assert_nights(self, 1, "");
  assert_int_equal(self->past.runs.count, 13);
  self->first.latency = 1.3;
  assert_nights(self, 1, "a latency");
}

static void a_branchs_acceptance_holds_only_for_its_bounds(void **state) {
  story *self = *state;
  static const char *const yardsticks[] = {NULL, "2", "3"};
  for (int i = 0; i < IRG_COUNT_OF(yardsticks); i++) {
    self->first.yardstick = yardsticks[i];
    self->branch = "main";
    self->first.budget_used = 0.1;
    pass_nights(self, 8);
    self->branch = "topic";
    self->first.budget_used = 0.5;
    assert_nights(self, 1, "a accuracy");
    accept_all(self);
    assert_nights(self, 1, "");
  }
}

static void a_carried_status_serves_once_and_only_for_itself(void **state) {
  story *self = *state;
  self->options.carries_acceptances = true;
  pass_nights(self, 2);
  self->branch = "topic";
  self->first.status = IRG_STATUS_FAIL;
  pass_nights(self, 1);
  accept_all(self);
  self->branch = "main";
  self->first.status = IRG_STATUS_CRASH;
  assert_nights(self, 1, "a status");
  for (int i = 0; i < 2; i++) {
    self->first = usual;
    assert_nights(self, 1, "");
    self->first.status = IRG_STATUS_FAIL;
    assert_nights(self, 1, i ? "a status" : "");
  }
}

static void merging_may_carry_an_acceptance_over(void **state) {
  story *self = *state;
  self->options.carries_acceptances = true;
  pass_nights(self, 12);
  self->branch = "topic";
  self->first.latency = 1.3;
  self->first.status = IRG_STATUS_WEAK;
  assert_nights(self, 1, "a status, a latency");
  accept_all(self);
  plan merged = self->first;
  self->branch = "main";
  self->first = usual;
  assert_nights(self, 2, "");
  self->first.latency = 1.6;
  assert_nights(self, 1, "a latency");
  self->first = usual;
  assert_nights(self, 1, "");
  self->first = merged;
  assert_nights(self, 3, "");
  self->first.latency = 1.6;
  assert_nights(self, 1, "a latency");
  self->options.carries_acceptances = false;
  assert_nights(self, 1, "a status, a latency, a latency");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      story_test(a_branch_is_told_what_it_inherits),
      story_test(a_branch_may_be_spared_what_it_inherits),
      story_test(another_branch_leaves_the_baseline_alone),
      story_test(a_branchs_acceptance_holds_only_for_its_bounds),
      story_test(a_carried_status_serves_once_and_only_for_itself),
      story_test(merging_may_carry_an_acceptance_over),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
