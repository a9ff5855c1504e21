#include "base/testing.h"

#include <math.h>

#include "case/opaque.h"

static irg_status judge(irg_element element, const void *actual, const void *expected) {
  const irg_shape pair = {1, {2}};
  irg_tensor *sides[] = {irg_tensor_borrow(element, &pair, actual),
                         irg_tensor_borrow(element, &pair, expected)};
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_opaque_judge(sides, sides + 1, 1, (irg_bounds){0}, &verdict);
  assert_contains(verdict.message, "the bound was not derived");
  irg_tensors_release(sides, 2);
  return verdict.status;
}

static void the_default_bound_is_that_of_iree_run_module(void **state) {
  (void)state;
  const float expected[] = {1, 90};
  assert_int_equal(judge(IRG_F32, (float[]){1.0001F, 90.0009F}, expected), IRG_STATUS_PASS);
  assert_int_equal(judge(IRG_F32, (float[]){1.0002F, 90}, expected), IRG_STATUS_FAIL);
  assert_int_equal(judge(IRG_I32, (int32_t[]){1, 2}, (int32_t[]){1, 3}), IRG_STATUS_FAIL);
}

static void a_narrow_type_may_round_the_other_way(void **state) {
  (void)state;
  const uint16_t eights[] = {0x4800, 0x4800};
  assert_int_equal(judge(IRG_F16, (uint16_t[]){0x4801, 0x47FF}, eights), IRG_STATUS_PASS);
  assert_int_equal(judge(IRG_F16, (uint16_t[]){0x4802, 0x4800}, eights), IRG_STATUS_FAIL);
}

static void a_large_output_may_err_more_in_its_small_values(void **state) {
  (void)state;
  const float expected[] = {1, 5000};
  assert_int_equal(judge(IRG_F32, (float[]){1.009F, 5000}, expected), IRG_STATUS_PASS);
  assert_int_equal(judge(IRG_F32, (float[]){1.02F, 5000}, expected), IRG_STATUS_FAIL);
}

static void outputs_that_are_tiny_or_not_finite_prove_nothing(void **state) {
  (void)state;
  const float idle[][2] = {{3e-4F, 0}, {NAN, NAN}, {INFINITY, 1e-5F}};
  for (int i = 0; i < IRG_COUNT_OF(idle); i++)
    assert_int_equal(judge(IRG_F32, idle[i], idle[i]), IRG_STATUS_WEAK);
  assert_int_equal(judge(IRG_F32, (float[]){NAN, 1}, (float[]){NAN, 1}), IRG_STATUS_PASS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_bound_is_that_of_iree_run_module),
      cmocka_unit_test(a_narrow_type_may_round_the_other_way),
      cmocka_unit_test(a_large_output_may_err_more_in_its_small_values),
      cmocka_unit_test(outputs_that_are_tiny_or_not_finite_prove_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
