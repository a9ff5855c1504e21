// Seeded random programs. `cpu_random_test PATTERN [SEEDS]` runs some of the tests, or more seeds.
#include "base/testing.h"

#include <stdio.h>

#include "backends/cpu/testing/writer.h"

enum { USUAL_SEEDS = 240, LEAST_SHARE = 60 };

static bool has_isa(const char *isa) {
  cpu_kernels kernels;
  irg_error error;
  return cpu_kernels_load(isa, &kernels, &error);
}

static void expect(const cpu_trial *trial, int seed, cpu_setup setup, const cpu_outcome *expected,
                   int *applied) {
  char context[128];
  snprintf(context, sizeof context, "seed %d, isa %s, %d threads, disabled %#x", seed,
           setup.isa ? setup.isa : "best", setup.thread_count, setup.disabled);
  cpu_outcome outcome = cpu_trial_run(trial, setup);
  assert_int_equal(outcome.applied & setup.disabled, 0);
  for (int i = 0; applied && i < CPU_OPTIMISATION_COUNT; i++)
    applied[i] += (int)(outcome.applied >> i & 1);
  cpu_expect_outcome(trial, outcome, expected, context);
}

// Each program runs as it would by default, and with another instruction set or an optimisation
// off.
static void programs_agree_with_the_reference(void **state) {
  static const char *const isas[] = {"generic", "avx2", "avx512"};
  int seed_count = *(const int *)*state;
  int applied[CPU_OPTIMISATION_COUNT] = {0};
  for (int seed = 0; seed < seed_count; seed++) {
    cpu_trial trial = cpu_random_trial(seed, false);
    cpu_outcome expected = cpu_trial_run_reference(&trial);
    expect(&trial, seed, (cpu_setup){.thread_count = 2}, &expected, applied);
    cpu_setup other = {.thread_count = 1};
    int turn = seed / 3 % (CPU_OPTIMISATION_COUNT + 1 + IRG_COUNT_OF(isas));
    if (turn <= CPU_OPTIMISATION_COUNT) {
      other.disabled = turn < CPU_OPTIMISATION_COUNT ? 1U << turn : (1U << turn) - 1;
    } else {
      other.isa = isas[turn - CPU_OPTIMISATION_COUNT - 1];
    }
    if (has_isa(other.isa)) expect(&trial, seed, other, &expected, NULL);
    cpu_outcome_free(&expected);
    cpu_trial_free(&trial);
  }
  for (int i = 0; i < CPU_OPTIMISATION_COUNT; i++) {
    if (applied[i] * LEAST_SHARE < seed_count)
      irg_test_fail("only %d programs meet optimisation %d", applied[i], i);
  }
}

static void threads_and_bands_change_no_result(void **state) {
  for (int seed = 0; seed < *(const int *)*state; seed += 2) {
    cpu_trial trial = cpu_random_trial(seed, true);
    cpu_outcome expected =
        cpu_trial_run(&trial, (cpu_setup){.thread_count = 1, .disabled = 1U << CPU_BANDS});
    expect(&trial, seed, (cpu_setup){.thread_count = 2 + seed % 7}, &expected, NULL);
    cpu_outcome_free(&expected);
    cpu_trial_free(&trial);
  }
}

int main(int argc, char **argv) {
  int seed_count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : USUAL_SEEDS;
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(programs_agree_with_the_reference, &seed_count),
      cmocka_unit_test_prestate(threads_and_bands_change_no_result, &seed_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
