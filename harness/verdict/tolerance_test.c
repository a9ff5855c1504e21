#include "verdict/tolerance.h"

#include <math.h>

#include "base/random.h"
#include "base/testing.h"

enum { COUNT = 500, VARIANTS = 8 };

// Numbers, and a model of an honest implementation that computes them.
typedef struct {
  double truth[COUNT];
  double absolute_noise, relative_noise;
  irg_random random;
} subject;

static const irg_shape shape = {1, {COUNT}};

static void compute(subject *self, double *out_values) {
  for (int i = 0; i < COUNT; i++) {
    double noise = self->absolute_noise;
    if (isfinite(self->truth[i])) noise += self->relative_noise * fabs(self->truth[i]);
    out_values[i] = self->truth[i] + noise * irg_random_bell(&self->random);
  }
}

static subject bell_subject(uint64_t seed, double scale, double relative_noise) {
  subject self = {.absolute_noise = scale * relative_noise, .random = irg_random_stream(seed, 0)};
  for (int i = 0; i < COUNT; i++) self.truth[i] = scale * irg_random_bell(&self.random);
  return self;
}

// Variant `v` has its element `v` moved by `flip`.
static irg_tolerance *derive(subject *self, double flip) {
  irg_error error;
  irg_tensor *truth = irg_tensor_borrow(IRG_F64, &shape, self->truth);
  irg_tolerance *tolerance = irg_tolerance_new(truth, IRG_F64, &error);
  assert_ok(tolerance, error);
  irg_tensor_release(truth);
  for (int v = 0; v < VARIANTS; v++) {
    double values[COUNT];
    compute(self, values);
    values[v] += flip;
    irg_tensor *variant = irg_tensor_borrow(IRG_F64, &shape, values);
    assert_ok(irg_tolerance_observe(tolerance, variant, 1, &error), error);
    irg_tensor_release(variant);
  }
  irg_tolerance_settle(tolerance);
  return tolerance;
}

static void expect(const irg_tolerance *tolerance, const double *actual, const double *stored,
                   irg_status status, const char *message) {
  irg_tensor *tensors[] = {irg_tensor_borrow(IRG_F64, &shape, actual),
                           stored ? irg_tensor_borrow(IRG_F64, &shape, stored) : NULL};
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_tolerance_judge(tolerance, "it", tensors[0], tensors[1], &verdict);
  irg_tensors_release(tensors, 2);
  if (verdict.status != status) irg_test_fail("wrong status: %s", verdict.message);
  assert_contains(verdict.message, message);
  assert_true((verdict.budget_used > 1) == (status == IRG_STATUS_FAIL));
}

static void honest_noise_passes_and_one_wrong_element_fails(void **state) {
  (void)state;
  for (int seed = 0; seed < 60; seed++) {
    double scale = ldexp(1, (seed - 30) * 30);
    subject self = bell_subject(seed, scale, 1e-7);
    irg_tolerance *tolerance = derive(&self, 0);
    double actual[COUNT], stored[COUNT];
    compute(&self, actual);
    compute(&self, stored);
    expect(tolerance, actual, NULL, IRG_STATUS_PASS, "");
    expect(tolerance, actual, stored, IRG_STATUS_PASS, "");
    stored[seed] += 1e-5 * scale;
    expect(tolerance, actual, stored, IRG_STATUS_FAIL, "1 of 500 elements are out of tolerance");
    irg_tolerance_free(tolerance);
  }
}

static void small_elements_have_small_bounds(void **state) {
  (void)state;
  subject self = {.relative_noise = 1e-7, .random = irg_random_stream(1, 0)};
  for (int i = 0; i < COUNT; i++) self.truth[i] = exp(-0.1 * i);
  irg_tolerance *tolerance = derive(&self, 0);
  double actual[COUNT];
  compute(&self, actual);
  expect(tolerance, actual, NULL, IRG_STATUS_PASS, "");
  actual[400] *= 1.001;
  expect(tolerance, actual, NULL, IRG_STATUS_FAIL, "[400]");
  irg_tolerance_free(tolerance);
}

static void a_small_bias_everywhere_fails_in_norm(void **state) {
  (void)state;
  subject self = bell_subject(2, 1, 1e-7);
  irg_tolerance *tolerance = derive(&self, 0);
  double actual[COUNT];
  for (int i = 0; i < COUNT; i++) actual[i] = self.truth[i] + 6e-7;
  expect(tolerance, actual, NULL, IRG_STATUS_FAIL, "in norm");
  irg_tolerance_free(tolerance);
}

static void what_never_deviates_is_exact(void **state) {
  (void)state;
  subject self = bell_subject(3, 1, 0);
  irg_tolerance *tolerance = derive(&self, 0);
  double actual[COUNT];
  compute(&self, actual);
  expect(tolerance, actual, NULL, IRG_STATUS_PASS, "");
  actual[9] = nextafter(actual[9], 9);
  expect(tolerance, actual, NULL, IRG_STATUS_FAIL, "must be exact");
  irg_tolerance_free(tolerance);
}

static void flips_are_set_aside_and_widen_nothing(void **state) {
  (void)state;
  subject self = bell_subject(4, 1, 1e-7);
  irg_tolerance *tolerance = derive(&self, 0.01);
  double actual[COUNT];
  compute(&self, actual);
  actual[0] += 0.01;
  expect(tolerance, actual, NULL, IRG_STATUS_PASS, "set aside 8 of 500");
  for (int i = 100; i < 103; i++) actual[i] += 0.01;
  expect(tolerance, actual, NULL, IRG_STATUS_PASS, "set aside 11 of 500");
  actual[103] += 1e-4;
  expect(tolerance, actual, NULL, IRG_STATUS_FAIL, "4 of 500");
  compute(&self, actual);
  actual[0] += 1;
  expect(tolerance, actual, NULL, IRG_STATUS_FAIL, "[0]");
  irg_tolerance_free(tolerance);
}

static void nan_and_infinity_keep_their_places(void **state) {
  (void)state;
  subject self = bell_subject(5, 1, 1e-7);
  self.truth[20] = NAN;
  self.truth[21] = INFINITY;
  irg_tolerance *tolerance = derive(&self, 0.01);
  const struct {
    int position;
    double value;
  } faults[] = {{20, 0}, {20, INFINITY}, {21, -INFINITY}, {21, 1e308}, {22, NAN}, {0, NAN}};
  for (int i = 0; i < IRG_COUNT_OF(faults); i++) {
    double actual[COUNT];
    compute(&self, actual);
    expect(tolerance, actual, NULL, IRG_STATUS_PASS, "");
    actual[faults[i].position] = faults[i].value;
    expect(tolerance, actual, NULL, IRG_STATUS_FAIL, "1 of 500");
  }
  irg_tolerance_free(tolerance);
}

// The first element is `first` in the truth, the variants and the output alike.
static irg_verdict judge_as(irg_element element, uint64_t seed, double factor, double first) {
  subject self = bell_subject(seed, seed % 2 ? 1e-3 : 3, element == IRG_F64 ? 1e-15 : 1e-6);
  self.truth[0] = first;
  irg_error error;
  irg_tensor *truth = irg_tensor_borrow(IRG_F64, &shape, self.truth);
  irg_tolerance *tolerance = irg_tolerance_new(truth, element, &error);
  double values[COUNT];
  irg_tensor *computed = irg_tensor_borrow(IRG_F64, &shape, values);
  for (int v = 0; v <= VARIANTS; v++) {
    compute(&self, values);
    values[0] = first;
    if (v < VARIANTS) assert_ok(irg_tolerance_observe(tolerance, computed, 1, &error), error);
  }
  irg_tolerance_settle(tolerance);
  for (int i = 0; i < COUNT; i++) values[i] *= factor;
  irg_tensor *tensors[] = {truth, computed, irg_tensor_rounded(computed, element, &error)};
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_tolerance_judge(tolerance, "it", tensors[2], NULL, &verdict);
  irg_tensors_release(tensors, IRG_COUNT_OF(tensors));
  irg_tolerance_free(tolerance);
  return verdict;
}

// A NaN that belongs there counts for as little as a zero, but its block is judged one by one.
static void a_block_is_judged_as_its_elements_are(void **state) {
  (void)state;
  static const irg_element elements[] = {IRG_F64, IRG_F32, IRG_BF16, IRG_F16, IRG_F8E4M3FN};
  int passes = 0, total = 0;
  for (int e = 0; e < IRG_COUNT_OF(elements); e++) {
    for (int step = 2; step < 54; step++, total++) {
      double factor = 1 + ldexp(step % 4 < 2 ? 1 : -1, -step);
      irg_verdict whole = judge_as(elements[e], step, factor, 0);
      irg_verdict apart = judge_as(elements[e], step, factor, NAN);
      assert_int_equal(whole.status, apart.status);
      assert_true(whole.max_abs == apart.max_abs);
      assert_true(fabs(whole.budget_used - apart.budget_used) <= 1e-12 * apart.budget_used);
      passes += whole.status == IRG_STATUS_PASS;
    }
  }
  assert_in_range(passes, total / 4, total * 3 / 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(honest_noise_passes_and_one_wrong_element_fails),
      cmocka_unit_test(small_elements_have_small_bounds),
      cmocka_unit_test(a_small_bias_everywhere_fails_in_norm),
      cmocka_unit_test(what_never_deviates_is_exact),
      cmocka_unit_test(flips_are_set_aside_and_widen_nothing),
      cmocka_unit_test(a_block_is_judged_as_its_elements_are),
      cmocka_unit_test(nan_and_infinity_keep_their_places),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
