#include "base/testing.h"

#include "base/random.h"
#include "kernel/memory.h"

enum { CELLS = 3, LONGEST = 24 };

typedef struct {
  int cell, wave;
  bool writes;
  uint32_t epoch, workgroup_epoch;
  int32_t value;
} event;

// By the definition: two accesses of different waves, one a write, with no barrier between.
static bool conflict(event a, event b) {
  bool unordered =
      a.workgroup_epoch != b.workgroup_epoch || (a.epoch == b.epoch && a.wave != b.wave);
  return a.cell == b.cell && (a.writes || b.writes) && unordered;
}

// Gives how the run ended.
static gpu_access_outcome check_random_run(irg_random *random, gpu_memory *memory) {
  event past[LONGEST];
  event now = {.epoch = 1, .workgroup_epoch = 1};
  for (int count = 0; count < LONGEST; count++) {
    int64_t luck = irg_random_between(random, 0, 11);
    now.epoch += luck < 6;
    if (luck == 0) now.workgroup_epoch = now.epoch;
    now.cell = (int)irg_random_between(random, 0, CELLS - 1);
    now.wave = (int)irg_random_between(random, 0, 2);
    now.writes = irg_random_between(random, 0, count < 4 ? 0 : 2) == 0;
    now.value = count + 1;
    bool races = false;
    int32_t latest = 0;
    for (int i = 0; i < count; i++) {
      races |= conflict(past[i], now);
      if (past[i].writes && past[i].cell == now.cell) latest = past[i].value;
    }

    gpu_accessor accessor = {{now.epoch, 1U << now.wave, count}, now.workgroup_epoch};
    int64_t address = (INT64_C(1) << 40) + 4088 + 4 * now.cell;  // Across two pages.
    gpu_access_outcome outcome = now.writes
                                     ? gpu_memory_write(memory, &accessor, address, 4, &now.value)
                                     : gpu_memory_read(memory, &accessor, address, 4, &now.value);
    assert_int_equal(outcome == GPU_ACCESS_UNWRITTEN, !now.writes && !latest);
    assert_int_equal(
        outcome == GPU_ACCESS_RACES_WITH_READ || outcome == GPU_ACCESS_RACES_WITH_WRITE, races);
    if (outcome != GPU_ACCESS_OK) return outcome;
    if (!now.writes) assert_int_equal(now.value, latest);
    past[count] = now;
  }
  return GPU_ACCESS_OK;
}

static void races_are_found_exactly_where_two_accesses_conflict(void **state) {
  (void)state;
  irg_random random = irg_random_stream(0, 0);
  int endings[GPU_ACCESS_NO_ROOM + 1] = {0};
  for (int granule = 2; granule <= 4; granule *= 2) {
    int64_t bytes_left = 1 << 20;
    gpu_memory memory = {.granule = granule, .bytes_left = &bytes_left};
    for (int run = 0; run < 2000; run++) {
      endings[check_random_run(&random, &memory)]++;
      gpu_memory_forget(&memory);
    }
    gpu_memory_free(&memory);
  }
  for (int outcome = 0; outcome < GPU_ACCESS_NO_ROOM; outcome++) assert_true(endings[outcome] > 0);
}

static void memory_is_sparse_and_has_a_limit(void **state) {
  (void)state;
  int64_t bytes_left = 40000;
  gpu_memory memory = {.bytes_left = &bytes_left};
  char text[8] = {0};
  assert_true(gpu_memory_place(&memory, (INT64_C(1) << 59) - 2, 5, "hello"));
  assert_int_equal(gpu_memory_copy_out(&memory, (INT64_C(1) << 59) - 2, 7, text), 5);
  assert_string_equal(text, "hello");
  static const char large[40000];
  assert_false(gpu_memory_place(&memory, 0, sizeof large, large));
  gpu_memory_free(&memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(races_are_found_exactly_where_two_accesses_conflict),
      cmocka_unit_test(memory_is_sparse_and_has_a_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
