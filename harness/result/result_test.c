#include "base/testing.h"

#include <math.h>

#include "result/result.h"

enum { TURNS = 40 };

// Each turn's last timing is up to `stall` times too long, in an order that `step` sets.
static irg_result timed(double quickest_ns, double usual_ns, double stall, int step) {
  irg_result result = {0};
  for (int i = 0; i < TURNS; i++) {
    IRG_PUSH(result.quickest_ns, llround(quickest_ns));
    IRG_PUSH(result.samples_ns, llround(usual_ns * (1 + stall * (i * step % TURNS) / TURNS)));
  }
  return result;
}

static double ratio_of(irg_result head, irg_result base) {
  double ratio = exp(irg_result_ratio(&head, &base).value);
  irg_result_free(&head);
  irg_result_free(&base);
  return ratio;
}

static void stalls_do_not_reach_a_ratio(void **state) {
  (void)state;
  assert_float_equal(ratio_of(timed(1050, 1050, 3, 7), timed(1000, 1000, 2, 13)), 1.05, 1e-6);
}

static void a_slowdown_that_spares_the_quickest_execution_is_seen(void **state) {
  (void)state;
  assert_float_equal(ratio_of(timed(1000, 1500, 0.1, 7), timed(1000, 1000, 0.1, 13)), 1.5, 0.03);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(stalls_do_not_reach_a_ratio),
      cmocka_unit_test(a_slowdown_that_spares_the_quickest_execution_is_seen),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
