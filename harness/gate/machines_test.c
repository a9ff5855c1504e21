// Telling the machine from the compiler: by the probe, by the same code, and by a control.
#include "gate/story_testing.h"

static void a_slow_machine_is_not_a_slow_compiler(void **state) {
  story *self = *state;
  pass_nights(self, 12);
  self->machine = 1.3;
  assert_nights(self, 1, "");
  assert_true(self->gate.was_machine_slow);
  assert_int_equal(self->gate.excused.count, CASES);
  self->first.latency = 1.4;
  assert_nights(self, 1, "a latency");
  self->first.latency = 1;
  assert_nights(self, 1, "");
  self->machine = 1;
  assert_nights(self, 1, "");
  self->compiler = 1.3;
  pass_nights(self, 1);
  assert_false(self->gate.was_machine_slow);
  assert_int_equal(self->gate.regressions.count, 2 * CASES);
}

static void a_machine_may_change_for_good(void **state) {
  story *self = *state;
  pass_nights(self, 12);
  self->first.latency = 1.2;
  pass_nights(self, 2);
  self->machine = 0.7;
  assert_nights(self, 12, "a latency");
  self->first.latency = 1;
  assert_nights(self, 1, "");
  self->machine = 1.2;
  assert_nights(self, 12, "");
  assert_false(self->gate.was_machine_slow);
  self->first.latency = 1.15;
  assert_nights(self, 1, "a latency");
}

static void the_same_code_on_the_same_runtime_is_no_slower(void **state) {
  story *self = *state;
  self->first.code = "a1";
  pass_nights(self, 12);
  self->first.latency = 1.5;
  assert_nights(self, 1, "");
  assert_int_equal(self->gate.same_code.count, 1);
  assert_int_equal(self->gate.doubts.count + self->gate.suspects.count, 0);
  self->first.code = "b2";
  assert_nights(self, 2, "a latency");
  self->first.code = "a1";
  assert_nights(self, 1, "");
  self->runtime = "s";
  assert_nights(self, 1, "a latency");
  self->runtime = "r";

  // The machine has changed, and the next change of code is not to blame for it.
  assert_nights(self, 8, "");
  self->first.code = "c3";
  assert_nights(self, 3, "");
}

static void a_small_step_is_not_excused_by_its_own_earlier_nights(void **state) {
  story *self = *state;
  self->first.code = "a1";
  pass_nights(self, 30);
  self->first.code = "b2";
  self->first.latency = 1.025;
  pass_nights(self, 14);
  assert_nights(self, 1, "a latency");
}

static void a_control_has_the_say_once_it_has_a_history(void **state) {
  story *self = *state;
  pass_nights(self, 8);
  self->control = "pinned";
  pass_nights(self, 2);
  self->first.latency = 1.3;
  assert_nights(self, 1, "a latency");
  self->first.latency = 1;
  assert_nights(self, 10, "");
  assert_int_equal(self->gate.unjudged.count, 0);
  self->unprobed = 2;
  assert_nights(self, 7, "");
  self->first.latency = 1.1;
  assert_nights(self, 2, "a latency");
  assert_string_equal(self->gate.regressions.items[0].metric, IRG_AGAINST_CONTROL);
  self->control = "newer";
  pass_nights(self, 1);
  int lapsed = 0;
  for (int i = 0; i < self->gate.changes.count; i++)
    lapsed += self->gate.changes.items[i].state == IRG_CHANGE_LAPSED;
  assert_int_equal(lapsed, 1);
}

static void a_control_does_not_excuse_a_gross_surge(void **state) {
  story *self = *state;
  self->control = "pinned";
  pass_nights(self, 12);
  self->unprobed = 20;
  pass_nights(self, 2);
  assert_int_equal(self->gate.regressions.count, CASES);
  self->unprobed = 1;
  assert_nights(self, 2, "");
}

static void an_accepted_ratio_stays_accepted_under_a_new_control(void **state) {
  story *self = *state;
  self->control = "pinned";
  pass_nights(self, 12);
  self->first.latency = 1.5;
  assert_nights(self, 1, "a latency");
  accept_all(self);
  self->control = "newer";
  assert_nights(self, 8, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      story_test(a_slow_machine_is_not_a_slow_compiler),
      story_test(a_machine_may_change_for_good),
      story_test(the_same_code_on_the_same_runtime_is_no_slower),
      story_test(a_small_step_is_not_excused_by_its_own_earlier_nights),
      story_test(a_control_has_the_say_once_it_has_a_history),
      story_test(a_control_does_not_excuse_a_gross_surge),
      story_test(an_accepted_ratio_stays_accepted_under_a_new_control),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
