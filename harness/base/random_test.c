#include "base/testing.h"

#include "base/random.h"

static void bells_on_vectors_are_those_drawn_singly(void **state) {
  (void)state;
  enum { MOST = 600 };
  for (int count = 0; count < MOST; count++) {
    irg_random together = irg_random_stream(count, 0), singly = together;
    float bells[MOST + 1];
    bells[count] = 7;
    irg_random_bells(&together, count, bells);
    for (int i = 0; i < count; i++) assert_true(bells[i] == irg_random_bell(&singly));
    assert_true(bells[count] == 7 && together.state == singly.state);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(bells_on_vectors_are_those_drawn_singly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
