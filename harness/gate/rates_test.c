// A short run of the simulation. Its bounds allow for so few trials: docs/guides/gate.md has the
// full one.
#include "base/testing.h"

#include <math.h>

#include "gate/simulation/study.h"

#define assert_percent(share, low, high) \
  assert_in_range(llround(1000 * (share)), (int)(10 * (low)), (int)(10 * (high)))

static const irg_noise_model plain = {"plain", 200, .noise = 0.02};

static void quiet_nights_pass(void **state) {
  (void)state;
  assert_percent(irg_study_quiet(&plain, 50, 60), 0, 1.5);
  assert_percent(irg_study_quiet(&(irg_noise_model){"few", 5, .noise = 0.02}, 300, 60), 0, 1.5);
  assert_percent(
      irg_study_quiet(&(irg_noise_model){"spiky", 100, 0.02, .bad_nights = 0.02}, 10, 100), 0, 4);
  assert_percent(
      irg_study_quiet(&(irg_noise_model){"drifting", 100, 0.02, .correlation = 0.5}, 15, 60), 0, 4);
}

static void steps_are_caught_located_and_held(void **state) {
  (void)state;
  irg_power large = irg_study_step(&plain, 20, 1.15, 1);
  assert_percent(large.caught, 85, 100);
  assert_percent(large.located, 95, 100);
  assert_percent(large.flickered, 0, 0);
  irg_power small = irg_study_step(&plain, 60, 1.04, 10);
  assert_percent(small.caught, 72, 100);
  assert_percent(small.located, 85, 100);
  assert_percent(small.flickered, 0, 8);
}

static void a_comparison_finds_a_slowdown_and_little_else(void **state) {
  (void)state;
  for (int in_turns = 0; in_turns < 2; in_turns++) {
    assert_percent(irg_study_comparison(10, 0.01, in_turns, 1, 200).mistaken, 0, 5);
    assert_percent(irg_study_comparison(10, 0.01, in_turns, 1.1, 200).found, 80, 100);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(quiet_nights_pass), cmocka_unit_test(steps_are_caught_located_and_held),
      cmocka_unit_test(a_comparison_finds_a_slowdown_and_little_else)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
