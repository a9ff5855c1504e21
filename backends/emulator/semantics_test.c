// What instructions compute, by programs in testdata/ that clang compiles as it would for a card,
// and that are linked with the emulator in place of HIP's runtime.
#include "base/testing.h"

#include <inttypes.h>

#include "base/random.h"

void check_arithmetic(void);
void check_cross_lane(void);
void check_matrices(void);
void check_memory(void);

uint64_t draw_bits(void);
void expect_equal(const char *what, int index, uint64_t found, uint64_t expected);

static irg_random random_bits = {20};
static int comparisons, differences;

uint64_t draw_bits(void) { return irg_random_bits(&random_bits); }

// The programs have destructors, so a difference is only counted here.
void expect_equal(const char *what, int index, uint64_t found, uint64_t expected) {
  comparisons++;
  if (found != expected && differences++ < 20)
    print_message("%s, at %d: %" PRIx64 " is not %" PRIx64 "\n", what, index, found, expected);
}

static void expect_no_difference(void (*check)(void)) {
  comparisons = differences = 0;
  check();
  assert_true(comparisons > 0);
  assert_int_equal(differences, 0);
}

static void arithmetic_gives_the_hosts_bits(void **state) {
  (void)state;
  expect_no_difference(check_arithmetic);
}

static void lanes_get_the_values_of_those_that_they_name(void **state) {
  (void)state;
  expect_no_difference(check_cross_lane);
}

static void the_matrix_cores_multiply(void **state) {
  (void)state;
  expect_no_difference(check_matrices);
}

static void calls_atomics_and_every_kind_of_memory_work(void **state) {
  (void)state;
  expect_no_difference(check_memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arithmetic_gives_the_hosts_bits),
      cmocka_unit_test(lanes_get_the_values_of_those_that_they_name),
      cmocka_unit_test(the_matrix_cores_multiply),
      cmocka_unit_test(calls_atomics_and_every_kind_of_memory_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
