#include "base/testing.h"

#include "backends/cpu/compiler/plan.h"
#include "backends/cpu/runtime/pool.h"
#include "base/random.h"

enum { MOST_BUFFERS = 60 };

static size_t plan(cpu_lifetime *lifetimes, int count) {
  cpu_lifetime *pointers[MOST_BUFFERS];
  for (int i = 0; i < count; i++) pointers[i] = &lifetimes[i];
  return cpu_plan(pointers, count);
}

static void live_buffers_never_share_memory(void **state) {
  (void)state;
  for (int seed = 0; seed < 500; seed++) {
    irg_random random = irg_random_stream(seed, 0);
    cpu_lifetime lifetimes[MOST_BUFFERS];
    int count = (int)irg_random_between(&random, 0, MOST_BUFFERS);
    for (int i = 0; i < count; i++) {
      int first = (int)irg_random_between(&random, 0, 40);
      size_t bytes = irg_random_between(&random, 0, 1 << irg_random_between(&random, 0, 12));
      lifetimes[i] =
          (cpu_lifetime){bytes, first, first + (int)irg_random_between(&random, 0, 9), 0};
    }
    size_t total = plan(lifetimes, count);
    for (const cpu_lifetime *a = lifetimes; a < lifetimes + count; a++) {
      assert_int_equal(a->offset % CPU_ALIGNMENT, 0);
      assert_true(a->offset + a->bytes <= total);
      for (const cpu_lifetime *b = lifetimes; b < a; b++) {
        bool in_time = a->first_step <= b->last_step && b->first_step <= a->last_step;
        bool in_memory =
            IRG_MAX(a->offset, b->offset) < IRG_MIN(a->offset + a->bytes, b->offset + b->bytes);
        if (in_time && in_memory) irg_test_fail("seed %d: two live buffers overlap", seed);
      }
    }
  }
}

static void a_chain_needs_two_buffers(void **state) {
  (void)state;
  cpu_lifetime lifetimes[MOST_BUFFERS];
  for (int i = 0; i < MOST_BUFFERS; i++) lifetimes[i] = (cpu_lifetime){4096, i, i + 1, 0};
  assert_int_equal(plan(lifetimes, MOST_BUFFERS), 2 * 4096);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(live_buffers_never_share_memory),
      cmocka_unit_test(a_chain_needs_two_buffers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
