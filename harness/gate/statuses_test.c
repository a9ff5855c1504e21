// Cases whose status gets worse, and cases and backends that go missing.
#include "gate/story_testing.h"

static void a_worse_status_is_a_regression(void **state) {
  story *self = *state;
  pass_nights(self, 1);
  self->first = (plan){IRG_STATUS_UNSUPPORTED, .is_allowed = true, .is_untimed = true};
  assert_nights(self, 3, "a status");
  accept_all(self);
  self->first.status = IRG_STATUS_ERROR;
  assert_nights(self, 1, "");
  self->first = (plan){IRG_STATUS_FAIL, .is_untimed = true};
  assert_nights(self, 2, "a status");
  assert_int_equal(self->gate.regressions.items[0].status_before, IRG_STATUS_ERROR);
  self->first = usual;
  assert_nights(self, 1, "");
  self->first.status = IRG_STATUS_WEAK;
  assert_nights(self, 1, "a status");
  self->first = usual;
  self->emulated = true;
  assert_nights(self, 1, "a status, b status, c status");
}

static void each_fall_of_a_status_has_its_own_runs(void **state) {
  story *self = *state;
  pass_nights(self, 2);
  self->first = (plan){IRG_STATUS_UNSUPPORTED, .is_untimed = true};
  assert_nights(self, 2, "a status");
  self->first.status = IRG_STATUS_FAIL;
  assert_nights(self, 1, "a status, a status");
  const irg_change *worst = &self->gate.regressions.items[0];
  assert_true(worst->status_before == IRG_STATUS_UNSUPPORTED && worst->first_after == 4);
  assert_false(irg_change_is_new(&self->past, worst + 1));
  self->first.status = IRG_STATUS_UNSUPPORTED;
  assert_nights(self, 1, "a status");
  self->first.status = IRG_STATUS_CRASH;
  assert_nights(self, 1, "a status, a status");
  accept_all(self);
}

static void a_case_that_never_passed_is_listed(void **state) {
  story *self = *state;
  self->first.status = IRG_STATUS_FAIL;
  assert_nights(self, 2, "");
  assert_int_equal(self->gate.failing.count, 1);
}

static void a_vanished_case_is_a_regression(void **state) {
  story *self = *state;
  pass_nights(self, 1);
  self->first.is_absent = true;
  self->filter = "[bc]";
  assert_nights(self, 1, "");
  self->filter = NULL;
  self->machine_name = "arm";
  assert_nights(self, 1, "");
  self->machine_name = "x86";
  assert_nights(self, 3, "a missing");
  self->filter = "[bc]";
  assert_nights(self, 1, "a missing");
  self->filter = NULL;
  accept_all(self);
  assert_nights(self, 2, "");
}

static void a_backend_is_missed_only_where_it_used_to_run(void **state) {
  story *self = *state;
  pass_nights(self, 1);
  self->backends = "gpu";
  assert_nights(self, 1, "");
  self->backends = "cpu gpu";
  pass_nights(self, 1);
  self->backends = "cpu";
  assert_nights(self, 2, "a missing, b missing, c missing");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      story_test(a_worse_status_is_a_regression),
      story_test(each_fall_of_a_status_has_its_own_runs),
      story_test(a_case_that_never_passed_is_listed),
      story_test(a_vanished_case_is_a_regression),
      story_test(a_backend_is_missed_only_where_it_used_to_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
