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
      cmocka_unit_test_setup_teardown(gzip_is_unpacked_and_a_cut_one_is_refused, make_file,
                                      remove_file),
      cmocka_unit_test(errors_name_the_path_and_the_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
