#include "verdict/bounds.h"

#include <math.h>

#include "base/testing.h"
#include "verdict/check.h"

static void only_sound_numbers_are_bounds(void **state) {
  (void)state;
  irg_error error;
  irg_bounds bounds = {0};
  const char *const refused[] = {"", "-1", "nan", "inf", "1e999", "1e-3x", "1,5"};
  for (int i = 0; i < IRG_COUNT_OF(refused); i++) {
    assert_false(irg_bounds_parse(&bounds, "atol", refused[i], &error));
    assert_contains(error.message, "atol must be a finite number");
  }
  assert_false(irg_bounds_parse(&bounds, "ulp", "1.5", &error));
  assert_false(irg_bounds_read(&bounds, "rtol", json_true(), &error));
  assert_false(bounds.given);

  assert_ok(irg_bounds_parse(&bounds, "rtol", "0", &error), error);
  assert_string_equal(irg_bounds_label(bounds, "--", " ").text, "--atol 0");
  assert_ok(irg_bounds_parse(&bounds, "rtol", "1e-3", &error), error);
  assert_ok(irg_bounds_parse(&bounds, "ulp", "4", &error), error);
  json_t *wire = irg_bounds_to_json(bounds);
  assert_string_equal(irg_bounds_label(irg_bounds_from_json(wire), "", ", ").text,
                      "rtol 0.001, ulp 4");
  json_decref(wire);
}

static bool passes(irg_bounds bounds, irg_element element, const void *got, const void *expected) {
  irg_tensor *pair[] = {irg_tensor_borrow(element, &(irg_shape){0}, got),
                        irg_tensor_borrow(element, &(irg_shape){0}, expected)};
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_bounds_judge(bounds, "it", pair[0], pair[1], &verdict);
  irg_tensors_release(pair, 2);
  assert_true((verdict.budget_used <= 1) == (verdict.status == IRG_STATUS_PASS));
  return verdict.status == IRG_STATUS_PASS;
}

static void a_float_passes_within_either_bound(void **state) {
  (void)state;
  const struct {
    double atol, rtol, ulp;
    float got, expected;
    bool passes;
  } rows[] = {
      {0.5, 0.25, 0, 5.5F, 4, true},
      {0.5, 0.25, 0, 5.51F, 4, false},
      {0, 0.5, 0, 4, 2, false},
      {0, 0.5, 0, 2, 4, true},
      {0, 0, 2, 0x1.000004p0F, 1, true},
      {0, 0, 2, 0x1.000006p0F, 1, false},
      {1e-9, 0, 2, 1e-10F, 0, true},
      {0, 0, 0, -0.0F, 0, true},
      {0, 0, 0, NAN, NAN, true},
      {1e30, 1e30, 1e30, NAN, 1, false},
      {1, 1, 1e30, 1, NAN, false},
      {1, 1, 1e30, 1, INFINITY, false},
      {1, 1, 1, INFINITY, INFINITY, true},
      {0, 0, 1, INFINITY, 0x1.fffffep127F, false},
  };
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    irg_bounds bounds = {true, rows[i].atol, rows[i].rtol, rows[i].ulp};
    if (passes(bounds, IRG_F32, &rows[i].got, &rows[i].expected) != rows[i].passes) {
      irg_test_fail("row %d", i);
    }
  }
}

static void integers_heed_only_atol_and_booleans_nothing(void **state) {
  (void)state;
  const int32_t index = 1000, next = 1001;
  assert_false(passes((irg_bounds){true, 0.5, 0.1, 4}, IRG_I32, &next, &index));
  assert_true(passes((irg_bounds){true, 1, 0, 0}, IRG_I32, &next, &index));
  assert_false(passes((irg_bounds){true, 9, 9, 9}, IRG_BOOL, &(uint8_t){0}, &(uint8_t){1}));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_sound_numbers_are_bounds),
      cmocka_unit_test(a_float_passes_within_either_bound),
      cmocka_unit_test(integers_heed_only_atol_and_booleans_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
