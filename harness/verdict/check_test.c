#include "verdict/check.h"

#include <math.h>

#include "base/testing.h"

static irg_verdict judge(irg_check check, irg_element element, int64_t count, const void *actual,
                         const void *expected) {
  irg_shape shape = {1, {count}};
  irg_tensor *tensors[] = {irg_tensor_borrow(element, &shape, actual),
                           irg_tensor_borrow(element, &shape, expected)};
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_check_judge(&check, tensors[0], tensors[1], &verdict);
  irg_tensors_release(tensors, 2);
  return verdict;
}

static void rules_on_floats(void **state) {
  (void)state;
  const irg_check equal = {.rule = IRG_CHECK_EQUAL}, bytes = {.rule = IRG_CHECK_SAME_BYTES};
  const irg_check near = {.rule = IRG_CHECK_NEAR, .atol = 0.25, .rtol = 0.125};
  const irg_check close = {.rule = IRG_CHECK_ULP, .max_ulp = 2};
  const irg_check apart = {.rule = IRG_CHECK_ULP, .min_ulp = 1, .max_ulp = 2};
  const struct {
    const irg_check *check;
    float actual, expected;
    bool holds;
  } cases[] = {
      {&equal, -0.0F, 0, true},
      {&equal, NAN, NAN, false},
      {&equal, INFINITY, INFINITY, true},
      {&equal, 0x1.000002p0F, 1, false},
      {&bytes, -0.0F, 0, false},
      {&bytes, NAN, NAN, true},
      {&near, 9.25F, 8, true},
      {&near, 9.5F, 8, false},
      {&near, NAN, NAN, true},
      {&near, NAN, 1, false},
      {&near, 1, NAN, false},
      {&near, 1, INFINITY, false},
      {&near, -INFINITY, INFINITY, false},
      {&close, 0x1.000004p0F, 1, true},
      {&close, 0x1.000006p0F, 1, false},
      {&close, -0x1p-149F, 0x1p-149F, true},
      {&close, 0x1.fffffep127F, INFINITY, false},
      {&close, NAN, NAN, true},
      {&apart, 1, 1, false},
      {&apart, 0x1.000002p0F, 1, true},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    irg_verdict verdict = judge(*cases[i].check, IRG_F32, 1, &cases[i].actual, &cases[i].expected);
    if ((verdict.status == IRG_STATUS_PASS) != cases[i].holds) irg_test_fail("case %d", i);
  }
}

static void integers_are_exact_beyond_a_double(void **state) {
  (void)state;
  const int64_t actual = INT64_MAX - 1, expected = INT64_MAX;
  irg_check near = {.rule = IRG_CHECK_NEAR, .atol = 10};
  irg_verdict verdict = judge(near, IRG_I64, 1, &actual, &expected);
  assert_int_equal(verdict.status, IRG_STATUS_FAIL);
  assert_true(verdict.max_abs == 1);
}

static void truth_is_not_zero(void **state) {
  (void)state;
  const int32_t zeros[2] = {0}, all[] = {1, -3}, some[] = {1, 0};
  irg_check check = {.rule = IRG_CHECK_NONZERO};
  assert_int_equal(judge(check, IRG_I32, 2, all, zeros).status, IRG_STATUS_PASS);
  irg_verdict verdict = judge(check, IRG_I32, 2, some, zeros);
  assert_contains(verdict.message, "1 of 2 elements are not true, first [1]");
}

static void the_report_shows_the_worst_first(void **state) {
  (void)state;
  const float actual[] = {2, 0, 7, 3, 4, 5, 1.5F}, expected[7] = {0};
  irg_check check = {.rule = IRG_CHECK_NEAR, .location = {12, 3}, .atol = 1};
  irg_verdict verdict = judge(check, IRG_F32, 7, actual, expected);
  assert_string_equal(
      verdict.message,
      "the check at line 12 (7xf32): 6 of 7 elements are not within atol 1, rtol 0\n"
      "  [2]: got 7, expected 0 (1.09e+09 ULP, 7 times the bound)\n"
      "  [5]: got 5, expected 0 (1.08e+09 ULP, 5 times the bound)\n"
      "  [4]: got 4, expected 0 (1.08e+09 ULP, 4 times the bound)\n"
      "  [3]: got 3, expected 0 (1.08e+09 ULP, 3 times the bound)\n"
      "  largest difference 7; NaN: got 0, expected 0");
  assert_true(verdict.max_abs == 7 && verdict.budget_used == 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rules_on_floats),
      cmocka_unit_test(integers_are_exact_beyond_a_double),
      cmocka_unit_test(truth_is_not_zero),
      cmocka_unit_test(the_report_shows_the_worst_first),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
