#include "base/testing.h"

#include <float.h>
#include <math.h>

#include "base/random.h"
#include "reference/algebra/fourier.h"
#include "reference/math/complex_math.h"

// The error in norm, relative to the sum that defines the transform.
static double error_of(const irg_reference_options *options, irg_element declared, int64_t length,
                       bool inverse) {
  irg_error error = {0};
  irg_fourier plan;
  assert_ok(irg_fourier_plan(options, declared, length, &plan, &error), error);
  irg_random random = irg_random_stream(1, (uint64_t)length);
  double complex *signal = IRG_NEW(double complex, length);
  long double complex *roots = IRG_NEW(long double complex, length);
  for (int64_t k = 0; k < length; k++) {
    double real = irg_random_bell(&random);
    plan.line[k] = signal[k] = irg_complex(real, irg_random_bell(&random));
    roots[k] = cexpl(irg_complex(0, inverse ? 2 : -2) * M_PIl * k / length);
  }
  irg_fourier_transform(&plan, inverse);

  long double distance = 0, norm = 0;
  for (int64_t j = 0; j < length; j++) {
    long double complex sum = 0;
    for (int64_t k = 0; k < length; k++) sum += signal[k] * roots[j * k % length];
    if (inverse) sum /= length;
    distance = hypotl(distance, cabsl(sum - plan.line[j]));
    norm = hypotl(norm, cabsl(sum));
  }
  free(roots);
  free(signal);
  irg_fourier_free(&plan);
  return (double)(distance / norm);
}

static void every_length_meets_the_definition(void **state) {
  (void)state;
  const irg_reference_options plain = {0};
  for (int64_t length = 1; length < 1100; length += length < 130 ? 1 : 149) {
    assert_true(error_of(&plain, IRG_C128, length, false) < 4 * DBL_EPSILON);
    assert_true(error_of(&plain, IRG_C128, length, true) < 4 * DBL_EPSILON);
  }
}

static void jitter_errs_as_the_declared_type_would(void **state) {
  (void)state;
  double error = error_of(&(irg_reference_options){.jitter_seed = 1}, IRG_C64, 256, false);
  assert_true(error > FLT_EPSILON / 2 && error < 4 * FLT_EPSILON);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_length_meets_the_definition),
      cmocka_unit_test(jitter_errs_as_the_declared_type_would),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
