#include "base/testing.h"

#include <unistd.h>

#include "backends/cpu/runtime/pool.h"

enum { MOST_TASKS = 70, ROUNDS = 20 };

static void count_run(const void *context, int64_t task, const cpu_worker *worker) {
  int *runs = *(int *const *)context;
  worker->scratch[0] = 1;
  runs[task]++;
}

static void every_task_runs_once(void **state) {
  (void)state;
  irg_error error;
  for (int thread_count = 1; thread_count <= 5; thread_count++) {
    cpu_pool *pool = cpu_pool_new(thread_count, &error);
    assert_ok(pool && cpu_pool_reserve(pool, 1, &error), error);
    int runs[MOST_TASKS] = {0};
    int *context = runs;
    cpu_step steps[MOST_TASKS];
    for (int i = 0; i < MOST_TASKS; i++)
      steps[i] = (cpu_step){count_run, &context, i + 1, i + 1 < MOST_TASKS ? &steps[i + 1] : NULL};
    for (int round = 0; round < ROUNDS; round++) {
      cpu_pool_run(pool, steps);
      if (round % 5 == 4) usleep(2000);  // So that the threads fall asleep.
    }
    for (int task = 0; task < MOST_TASKS; task++)
      assert_int_equal(runs[task], ROUNDS * (MOST_TASKS - task));
    cpu_pool_free(pool);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_task_runs_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
