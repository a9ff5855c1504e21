// The kernels' arithmetic on random bits, against the C library's in wider precision.
#include "base/testing.h"

#include <math.h>

#include "backends/emulator/units/formats.h"
#include "backends/hip/plan/kernels.h"
#include "base/random.h"

enum { COUNT = 16384 };

typedef struct {
  hip_device device;
  irg_error error;
  hip_plan plan;
  irg_random random;
} fixture;

static int set_up(void **state) {
  fixture *f = *state = IRG_NEW(fixture, 1);
  f->plan = (hip_plan){.device = &f->device, .error = &f->error};
  return !hip_runtime_load(IRGATE_BUILD_DIR "/backends/emulator/libamdhip64.so", &f->device.runtime,
                           &f->error) ||
         !hip_device_open(&f->device, 0, &f->error);
}

static int tear_down(void **state) {
  fixture *f = *state;
  hip_plan_free(&f->plan);
  hip_device_close(&f->device);
  free(f);
  return 0;
}

// Constants are computed at once. The results take the place of `x`.
static void apply(fixture *f, hip_operation operation, irg_element element, void *x,
                  const void *y) {
  irg_shape shape = {1, {COUNT}};
  hip_view results = hip_binary(&f->plan, operation, hip_upload(&f->plan, element, &shape, x),
                                hip_upload(&f->plan, element, &shape, y));
  hip_in_memory(&f->plan, results);
  assert_ok(!f->plan.failed && hip_download(&f->device, &results, x, &f->error), f->error);
}

// Half are of any size, and half of the sizes at which functions are neither flat nor infinite.
static float random_float(irg_random *random) {
  uint64_t bits = irg_random_bits(random);
  if (bits >> 63) return gfx_float_of((uint32_t)bits);
  return (float)ldexp(irg_random_bell(random), (int)(bits % 14) - 7);
}

static double exact(hip_operation operation, double x, double y) {
  switch (operation) {
    case HIP_RSQRT: return 1 / sqrt(x);
    case HIP_EXP: return exp(x);
    case HIP_EXPM1: return expm1(x);
    case HIP_LOG: return log(x);
    case HIP_LOG1P: return log1p(x);
    case HIP_LOGISTIC: return 1 / (1 + exp(-x));
    case HIP_TANH: return tanh(x);
    case HIP_SINE: return sin(x);
    case HIP_COSINE: return cos(x);
    case HIP_POWER: return pow(x, y);
    case HIP_CBRT: return cbrt(x);
    case HIP_TAN: return tan(x);
    case HIP_ASIN: return asin(x);
    case HIP_ACOS: return acos(x);
    case HIP_ATAN: return atan(x);
    case HIP_SINH: return sinh(x);
    case HIP_COSH: return cosh(x);
    case HIP_ASINH: return asinh(x);
    case HIP_ACOSH: return acosh(x);
    case HIP_ATANH: return atanh(x);
    case HIP_ERFC: return erfc(x);
    case HIP_LGAMMA: return lgamma(x);
    case HIP_ATAN2: return atan2(x, y);
    case HIP_REMAINDER: return fmod(x, y);
    default: return erf(x);
  }
}

static void functions_round_correctly_but_for_near_ties(void **state) {
  fixture *f = *state;
  float x[COUNT], y[COUNT], results[COUNT];
  for (hip_operation operation = HIP_REMAINDER; operation <= HIP_LGAMMA; operation++) {
    // The C library has no inverse of erf. The suites test that, and digamma.
    if ((operation > HIP_REMAINDER && operation < HIP_POWER) || operation == HIP_ERF_INV) continue;
    for (int i = 0; i < COUNT; i++) {
      results[i] = x[i] = random_float(&f->random);
      y[i] = random_float(&f->random);
    }
    apply(f, operation, IRG_F32, results, y);
    for (int i = 0; i < COUNT; i++) {
      double truth = exact(operation, x[i], y[i]);
      if (isnan(truth) ? isnan(results[i])
                       : results[i] == (float)(truth * (1 - 1e-10)) ||
                             results[i] == (float)(truth * (1 + 1e-10))) {
        continue;
      }
      irg_test_fail("operation %d of %a and %a is %a, not %a", operation, x[i], y[i], results[i],
                    truth);
    }
  }
}

static void division_and_square_root_of_f64_are_exact(void **state) {
  fixture *f = *state;
  double x[COUNT], y[COUNT], results[COUNT];
  for (int round = 0; round < 16; round++) {
    for (int i = 0; i < COUNT; i++) {
      results[i] = x[i] = gfx_double_of(irg_random_bits(&f->random));
      y[i] = gfx_double_of(irg_random_bits(&f->random));
    }
    apply(f, round ? HIP_DIVIDE : HIP_SQRT, IRG_F64, results, y);
    for (int i = 0; i < COUNT; i++) {
      double truth = round ? x[i] / y[i] : sqrt(x[i]);
      if (isnan(truth) ? isnan(results[i]) : results[i] == truth) continue;
      irg_test_fail("%a and %a give %a, not %a", x[i], y[i], results[i], truth);
    }
  }
}

static void division_of_u64_is_exact(void **state) {
  fixture *f = *state;
  uint64_t x[COUNT], y[COUNT], results[COUNT];
  for (int i = 0; i < COUNT; i++) {
    results[i] = x[i] = irg_random_bits(&f->random) >> i % 61;
    y[i] = irg_random_bits(&f->random) >> i % 64;
  }
  apply(f, HIP_DIVIDE, IRG_U64, results, y);
  for (int i = 0; i < COUNT; i++) assert_int_equal(results[i], y[i] ? x[i] / y[i] : UINT64_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_round_correctly_but_for_near_ties),
      cmocka_unit_test(division_and_square_root_of_f64_are_exact),
      cmocka_unit_test(division_of_u64_is_exact),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
