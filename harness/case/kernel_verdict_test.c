#include "base/testing.h"

#include <math.h>

#include "case/kernel_verdict.h"
#include "tensor/access.h"

enum { COUNT = 300 };

// The stored values are `scale` times 1, 2 and 3. The first `changed` outputs are `steps` codes
// off.
static irg_status judged(irg_element element, double scale, int changed, int steps,
                         irg_bounds bounds) {
  irg_error error;
  irg_launch_output output = {.element = element, .shape = {1, {COUNT}}};
  irg_launch launch = {.outputs = {&output, 1, 1}};
  irg_tensor *stored = irg_tensor_new(element, &output.shape, &error);
  irg_tensor *actual = irg_tensor_new(element, &output.shape, &error);
  for (int i = 0; i < COUNT; i++) {
    if (irg_element_is(element, IRG_KIND_FLOAT)) {
      irg_tensor_store_reals(stored, i, 1, &(double){scale * (1 + i % 3)});
    } else {
      irg_tensor_set_code(stored, i, 1000000 + i);
    }
    irg_tensor_set_code(actual, i, irg_tensor_code(stored, i) + (i < changed ? steps : 0));
  }
  irg_verdict verdict;
  irg_judge_launch(&launch, bounds, &actual, &stored, &verdict);
  irg_tensor_release(stored);
  irg_tensor_release(actual);
  return verdict.status;
}

static void a_few_narrow_floats_may_be_one_step_off(void **state) {
  (void)state;
  const irg_bounds none = {0};
  for (int i = 0; i < 3; i++) {
    irg_element element = (irg_element[]){IRG_F8E4M3FNUZ, IRG_BF16, IRG_F16}[i];
    assert_int_equal(judged(element, 1, 3, 1, none), IRG_STATUS_PASS);
    assert_int_equal(judged(element, 1, 4, 1, none), IRG_STATUS_FAIL);
    assert_int_equal(judged(element, 1, 1, 2, none), IRG_STATUS_FAIL);
  }
}

static void wide_floats_may_differ_by_noise_and_integers_not_at_all(void **state) {
  (void)state;
  const irg_bounds none = {0};
  assert_int_equal(judged(IRG_F32, 1e-20, COUNT, 100, none), IRG_STATUS_PASS);
  assert_int_equal(judged(IRG_F32, 1e-20, 1, 1000, none), IRG_STATUS_FAIL);
  assert_int_equal(judged(IRG_I32, 1, 0, 0, none), IRG_STATUS_PASS);
  assert_int_equal(judged(IRG_I32, 1, 1, 1, none), IRG_STATUS_FAIL);
}

static void bounds_replace_the_rule_and_what_proves_nothing_is_weak(void **state) {
  (void)state;
  assert_int_equal(judged(IRG_F16, 1, COUNT, 2, (irg_bounds){true, .ulp = 2}), IRG_STATUS_PASS);
  assert_int_equal(judged(IRG_F32, 1, 1, 1, (irg_bounds){true, .ulp = 0}), IRG_STATUS_FAIL);
  assert_int_equal(judged(IRG_F32, 1, 0, 0, (irg_bounds){true, .atol = 5}), IRG_STATUS_WEAK);
  assert_int_equal(judged(IRG_F32, 0, 0, 0, (irg_bounds){0}), IRG_STATUS_WEAK);
  assert_int_equal(judged(IRG_F32, NAN, 0, 0, (irg_bounds){0}), IRG_STATUS_WEAK);
}

static void an_output_that_proves_nothing_is_named_beside_one_that_does(void **state) {
  (void)state;
  irg_launch_output output = {.element = IRG_F32, .shape = {1, {2}}};
  irg_launch launch = {.outputs = {(irg_launch_output[]){output, output}, 2, 2}};
  irg_tensor *tensors[] = {irg_tensor_borrow(IRG_F32, &output.shape, (float[]){1, 2}),
                           irg_tensor_borrow(IRG_F32, &output.shape, (float[]){1e-6F, 2e-6F})};
  irg_verdict verdict;
  irg_judge_launch(&launch, (irg_bounds){0}, tensors, tensors, &verdict);
  assert_string_equal(verdict.message, "");
  irg_judge_launch(&launch, (irg_bounds){true, .atol = 1e-3}, tensors, tensors, &verdict);
  assert_int_equal(verdict.status, IRG_STATUS_PASS);
  assert_string_equal(verdict.message, "output 1 proves nothing: all zeros would pass");
  irg_tensors_release(tensors, IRG_COUNT_OF(tensors));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_few_narrow_floats_may_be_one_step_off),
      cmocka_unit_test(wide_floats_may_differ_by_noise_and_integers_not_at_all),
      cmocka_unit_test(bounds_replace_the_rule_and_what_proves_nothing_is_weak),
      cmocka_unit_test(an_output_that_proves_nothing_is_named_beside_one_that_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
