#include "suite/share.h"

#include <stdio.h>

#include "base/random.h"
#include "base/testing.h"

enum { MOST_FILES = 40 };

static void shards_are_even_and_cover_each_file_once_in_any_order(void **state) {
  (void)state;
  irg_random random = irg_random_stream(7, 0);
  for (int trial = 0; trial < 200; trial++) {
    int count = (int)irg_random_between(&random, 0, MOST_FILES);
    irg_share share = {.shard_count = (int)irg_random_between(&random, 1, 9)};
    char texts[MOST_FILES][32];
    const char *names[MOST_FILES];
    const char *reversed[MOST_FILES];
    for (int i = 0; i < count; i++) {
      snprintf(texts[i], sizeof texts[i], "%d/%d", (int)irg_random_between(&random, 0, 99), i);
      names[i] = reversed[count - 1 - i] = texts[i];
    }
    int owners[MOST_FILES] = {0};
    for (share.shard_number = 1; share.shard_number <= share.shard_count; share.shard_number++) {
      bool chosen[MOST_FILES];
      bool chosen_reversed[MOST_FILES];
      assert_int_equal(irg_share_choose(&share, names, count, chosen), count);
      irg_share_choose(&share, reversed, count, chosen_reversed);
      int size = 0;
      for (int i = 0; i < count; i++) {
        assert_int_equal(chosen[i], chosen_reversed[count - 1 - i]);
        owners[i] += chosen[i];
        size += chosen[i];
      }
      assert_in_range(size, count / share.shard_count, IRG_CEIL_DIV(count, share.shard_count));
    }
    for (int i = 0; i < count; i++) assert_int_equal(owners[i], 1);
  }
}

static void only_what_the_filter_may_match_is_dealt(void **state) {
  (void)state;
  const char *const names[] = {"m/c", "a", "m/b", "m/a"};
  bool chosen[4];
  assert_int_equal(irg_share_choose(&(irg_share){"m/*", 1, 2}, names, 4, chosen), 3);
  assert_memory_equal(chosen, ((bool[]){true, false, false, true}), sizeof chosen);
  assert_int_equal(irg_share_choose(&(irg_share){.filter = "m/b#f"}, names, 4, chosen), 1);
  assert_true(chosen[2]);
}

static void shards_count_from_one(void **state) {
  (void)state;
  irg_share share = {0};
  irg_error error;
  assert_ok(irg_share_parse_shard(&share, "2/3", &error), error);
  assert_true(share.shard_number == 2 && share.shard_count == 3);
  static const char *const refused[] = {"0/3", "4/3", "1/0", "1", "/", "1/2/3", "-1/3", "a/b"};
  for (int i = 0; i < IRG_COUNT_OF(refused); i++) {
    assert_false(irg_share_parse_shard(&share, refused[i], &error));
    assert_contains(error.message, "I from 1 to N");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(shards_are_even_and_cover_each_file_once_in_any_order),
      cmocka_unit_test(only_what_the_filter_may_match_is_dealt),
      cmocka_unit_test(shards_count_from_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
