#include "base/testing.h"

#include <fcntl.h>

#include "reports/format/console.h"

static void amounts_have_three_digits(void **state) {
  (void)state;
  assert_string_equal(irg_duration_phrase(7).text, "7 ns");
  assert_string_equal(irg_duration_phrase(9996).text, "10.0 µs");
  assert_string_equal(irg_duration_phrase(999499).text, "999 µs");
  assert_string_equal(irg_duration_phrase(999500).text, "1.00 ms");
  assert_string_equal(irg_duration_phrase(INT64_C(7200000000000)).text, "7200 s");
  assert_string_equal(irg_bytes_phrase(312400000).text, "312 MB");
}

static void a_table_aligns_characters_and_drops_empty_columns(void **state) {
  (void)state;
  static const char *const cells[] = {"a\nb", "", "1 µs", "", "c", "", "100 ms", "x"};
  char *text = NULL;
  size_t length = 0;
  irg_console console = {.stream = open_memstream(&text, &length)};
  irg_table table = {.alignments = "llrl"};
  irg_table_add_titles(&table, "name,unused,time,note");
  for (int i = 0; i < IRG_COUNT_OF(cells); i++) irg_table_add(&table, IRG_RED, cells[i]);
  irg_table_flush(&table, &console);
  fclose(console.stream);
  assert_string_equal(text,
                      "name      time  note\n"
                      "a\\x0Ab    1 µs\n"
                      "c       100 ms  x\n");
  free(text);
}

static void colour_is_for_terminals_that_want_it(void **state) {
  (void)state;
  FILE *terminal = fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w");
  FILE *file = tmpfile();
  if (!terminal || !file) irg_test_fail("cannot open a terminal and a file");
  setenv("TERM", "xterm", 1);
  unsetenv("NO_COLOR");
  assert_true(irg_console_on(terminal).has_colour);
  assert_false(irg_console_on(file).has_colour);
  setenv("NO_COLOR", "1", 1);
  assert_false(irg_console_on(terminal).has_colour);
  assert_true(irg_console_on(terminal).is_terminal);
  fclose(terminal);
  fclose(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(amounts_have_three_digits),
      cmocka_unit_test(a_table_aligns_characters_and_drops_empty_columns),
      cmocka_unit_test(colour_is_for_terminals_that_want_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
