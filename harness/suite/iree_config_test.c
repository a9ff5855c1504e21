#include "base/testing.h"

#include "suite/iree_config.h"

static bool is_expected(const char *kind, const char *name, irg_status status, irg_phase phase) {
  json_t *config =
      json_pack("{s[] s[s] s[s] s[s]}", "iree_compile_flags", "skip_run_tests", "n/g/hang",
                "expected_compile_failures", "n/g/odd", "expected_run_failures", "n/g/wrong");
  assert_true(irg_is_iree_config(config));
  json_t *index = irg_iree_config_index(config, &(irg_error){0});
  char *note = NULL;
  irg_case_outcome outcome = {"label", name, status, phase, .kind = kind};
  bool expected = irg_iree_config_judge(index, &outcome, status == IRG_STATUS_PASS, &note);
  free(note);
  json_decref(index);
  json_decref(config);
  return expected;
}

static void a_listed_case_must_fail_where_the_config_says(void **state) {
  (void)state;
  assert_true(is_expected("iree", "n/g/odd", IRG_STATUS_ERROR, IRG_PHASE_COMPILE));
  assert_false(is_expected("iree", "n/g/odd", IRG_STATUS_FAIL, IRG_PHASE_COMPARE));
  assert_false(is_expected("iree", "n/g/odd", IRG_STATUS_PASS, IRG_PHASE_COMPARE));
  assert_true(is_expected("iree", "n/g/wrong", IRG_STATUS_FAIL, IRG_PHASE_COMPARE));
  assert_false(is_expected("iree", "n/g/wrong", IRG_STATUS_CRASH, IRG_PHASE_COMPILE));
  assert_true(is_expected("iree", "n/g/hang", IRG_STATUS_TIMEOUT, IRG_PHASE_EXECUTE));
  assert_false(is_expected("cpu", "n/g/wrong", IRG_STATUS_FAIL, IRG_PHASE_COMPARE));
}

static void names_match_from_above_the_suite_and_from_within(void **state) {
  (void)state;
  const char *const same[] = {"suite/n/g/wrong", "g/wrong", "wrong"};
  const char *const others[] = {"suite/n/h/wrong", "h/wrong", "n/g/wrong_too"};
  for (int i = 0; i < IRG_COUNT_OF(same); i++) {
    assert_true(is_expected("iree", same[i], IRG_STATUS_FAIL, IRG_PHASE_COMPARE));
    assert_false(is_expected("iree", others[i], IRG_STATUS_FAIL, IRG_PHASE_COMPARE));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_listed_case_must_fail_where_the_config_says),
      cmocka_unit_test(names_match_from_above_the_suite_and_from_within),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
