#include "base/testing.h"

#include <unistd.h>
#include <zlib.h>

#include "base/file.h"

static int make_file(void **path) {
  *path = strdup(IRGATE_BUILD_DIR "/file_test.XXXXXX");
  return *path ? close(mkstemp(*path)) : -1;
}

static int remove_file(void **path) {
  unlink(*path);
  free(*path);
  return 0;
}

static void assert_reads_as(const char *path, const char *wanted) {
  irg_error error;
  irg_text text;
  assert_ok(irg_file_read_text(path, &text, &error), error);
  assert_string_equal(text.data, wanted);
  assert_int_equal(text.length, strlen(wanted));
  free(text.data);
}

static void encodings_give_the_same_text(void **path) {
  const irg_view files[] = {{"a\xC3\xA9", 3},
                            {"\xEF\xBB\xBF"
                             "a\xC3\xA9",
                             6},
                            {"\xFF\xFE"
                             "a\0\xE9\0",
                             6},
                            {"\xFE\xFF\0a\0\xE9", 6}};
  for (int i = 0; i < IRG_COUNT_OF(files); i++) {
    irg_error error;
    assert_ok(irg_file_write(*path, &files[i], 1, &error), error);
    assert_reads_as(*path, "a\xC3\xA9");
  }
}

static void timestamps_and_colours_go_and_lines_stay(void **path) {
  irg_view log = irg_view_of(
      "2026-01-02T03:04:05.1234567Z   a\n[03:04:05] \033[1;31mb\033[0m\n"
      "2026-01-02 03:04:05.678: I dump.cc:12] c\nI0102 03:04:05.678  77 dump.cc:12] d\n"
      "Jan  2 03:04:05 e\n2026-01-02T03:04:05Z\n[1, 2]\n12:34 f");
  irg_error error;
  assert_ok(irg_file_write(*path, &log, 1, &error), error);
  assert_reads_as(*path, "  a\nb\nc\nd\ne\n\n[1, 2]\n12:34 f");
}

static void lines_may_end_in_carriage_returns_alone(void **path) {
  irg_error error;
  assert_ok(irg_file_write(*path, &(irg_view){"a\rb\r", 4}, 1, &error), error);
  assert_reads_as(*path, "a\nb\n");
}

static void gzip_is_unpacked_and_a_cut_one_is_refused(void **path) {
  gzFile packed = gzopen(*path, "wb");
  gzputs(packed, "module {}\n");
  gzclose(packed);
  assert_reads_as(*path, "module {}\n");

  irg_error error;
  irg_text text;
  assert_int_equal(truncate(*path, 16), 0);
  assert_false(irg_file_read(*path, &text, &error));
  assert_contains(error.message, "damaged or cut off");
}

static void errors_name_the_path_and_the_cause(void **state) {
  (void)state;
  irg_error error;
  irg_text text;
  assert_false(irg_file_read("no/such.mlir", &text, &error));
  assert_string_equal(error.message, "no/such.mlir: No such file or directory");
  assert_false(irg_file_write("/dev/full", &(irg_view){"x", 1}, 1, &error));
  assert_string_equal(error.message, "cannot write /dev/full: No space left on device");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(encodings_give_the_same_text, make_file, remove_file),
      cmocka_unit_test_setup_teardown(lines_may_end_in_carriage_returns_alone, make_file,
                                      remove_file),
      cmocka_unit_test_setup_teardown(gzip_is_unpacked_and_a_cut_one_is_refused, make_file,
                                      remove_file),
      cmocka_unit_test_setup_teardown(timestamps_and_colours_go_and_lines_stay, make_file,
                                      remove_file),
      cmocka_unit_test(errors_name_the_path_and_the_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
