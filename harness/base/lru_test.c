#include "base/lru.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/scratch_testing.h"

enum { ENTRY_BYTES = 8000, ON_DISK = 8192, ROOM = 8 };

static const irg_lru lru = {"deep/shelf", (int64_t)ROOM *ON_DISK};

typedef struct {
  char key[IRG_LRU_KEY_LENGTH + 1], path[128], bytes[ENTRY_BYTES];
} item;

static item item_of(int number) {
  item made;
  (void)snprintf(made.key, sizeof made.key, "%064x", (unsigned)number);
  (void)snprintf(made.path, sizeof made.path, "%s/%s", lru.folder, made.key);
  memset(made.bytes, number, sizeof made.bytes);
  return made;
}

static void put(irg_lru place, int number) {
  item made = item_of(number);
  irg_view halves[] = {{made.bytes, 1}, {made.bytes + 1, ENTRY_BYTES - 1}};
  irg_lru_put(place, made.key, halves, 2);
}

// Fails the test on an entry that is there and wrong.
static bool has(irg_lru place, int number) {
  item made = item_of(number);
  irg_text bytes;
  IRG_TRY(irg_lru_get(place, made.key, &bytes));
  assert_int_equal(bytes.length, ENTRY_BYTES);
  assert_memory_equal(bytes.data, made.bytes, ENTRY_BYTES);
  free(bytes.data);
  return true;
}

static int count_entries(void) {
  irg_strings names = {0};
  irg_error error;
  assert_ok(irg_folder_list(lru.folder, &names, &error), error);
  int count = 0;
  for (int i = 0; i < names.count; i++) count += strlen(names.items[i]) >= IRG_LRU_KEY_LENGTH;
  irg_strings_free(&names);
  return count;
}

static void the_least_recently_used_go_first(void **state) {
  (void)state;
  put_file("deep/shelf/notes.txt", "not ours");
  for (int i = 0; i < ROOM; i++) {
    put(lru, i);
    const struct timespec long_ago[] = {{.tv_sec = 1 + i}, {.tv_sec = 1 + i}};
    assert_int_equal(utimensat(AT_FDCWD, item_of(i).path, long_ago, 0), 0);
  }
  assert_true(has(lru, 0));
  put(lru, ROOM);
  assert_true(has(lru, 0) && has(lru, ROOM - 1) && has(lru, ROOM) && !has(lru, 1));
  assert_true(irg_path_exists("deep/shelf/notes.txt"));

  put((irg_lru){lru.folder, ON_DISK - 1}, 50);
  assert_true(!has(lru, 50) && has(lru, 0));
  put_file("deep/shelf/size", "");
  for (int i = 100; i < 150; i++) {
    put(lru, i);
    assert_true(count_entries() <= ROOM && has(lru, i));
  }
}

static void a_damaged_entry_is_absent(void **state) {
  (void)state;
  item made = item_of(1);
  put(lru, 1);
  irg_text file = {0};
  irg_error error;
  assert_ok(irg_file_read(made.path, &file, &error), error);
  for (size_t at = 0; at < file.length; at += at < 40 || at > ENTRY_BYTES ? 1 : 997) {
    put_bytes(made.path, (irg_view){file.data, at});
    assert_false(has(lru, 1));
    file.data[at] ^= 1;
    put_bytes(made.path, (irg_view){file.data, file.length});
    assert_false(has(lru, 1));
    file.data[at] ^= 1;
  }
  put_bytes(item_of(2).path, (irg_view){file.data, file.length});
  assert_false(has(lru, 2));
  put(lru, 1);
  assert_true(has(lru, 1));
  free(file.data);
}

static void a_folder_that_cannot_be_made_is_no_error(void **state) {
  (void)state;
  put_file("deep", "a file");
  put(lru, 1);
  assert_false(has(lru, 1));
}

static void what_a_killed_writer_left_goes_before_any_entry(void **state) {
  (void)state;
  for (int i = 0; i < ROOM; i++) put(lru, i);
  char *left_behind = irg_format("%s.1-1.partial", item_of(ROOM).path);
  put_file(left_behind, "");
  put(lru, ROOM);
  assert_false(irg_path_exists(left_behind));
  assert_true(has(lru, ROOM));
  free(left_behind);
}

static void writers_may_race_and_be_killed(void **state) {
  (void)state;
  enum { WRITERS = 3, KEYS = 2 * ROOM };
  for (int round = 0; round < 5; round++) {
    pid_t writers[WRITERS];
    for (int w = 0; w < WRITERS; w++) {
      writers[w] = fork();
      assert_true(writers[w] >= 0);
      if (writers[w]) continue;
      alarm(60);  // In case the test ends early.
      for (int i = w;; i = (i + 1) % KEYS) put(lru, i);
    }
    for (int found = 0, i = 0; found < 30; i = (i + 1) % KEYS) found += has(lru, i);
    for (int w = 0; w < WRITERS; w++) {
      kill(writers[w], SIGKILL);
      waitpid(writers[w], NULL, 0);
    }
    assert_true(count_entries() <= ROOM);
  }
  put(lru, 99);
  assert_true(has(lru, 99));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(the_least_recently_used_go_first),
      scratch_test(a_damaged_entry_is_absent),
      scratch_test(a_folder_that_cannot_be_made_is_no_error),
      scratch_test(what_a_killed_writer_left_goes_before_any_entry),
      scratch_test(writers_may_race_and_be_killed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
