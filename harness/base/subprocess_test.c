#include "base/testing.h"

#include <signal.h>

#include "base/subprocess.h"

static irg_subprocess start(const char *script, const char *argument, bool with_channel) {
  irg_strings argv = {0};
  const char *const words[] = {"sh", "-c", script, "sh", argument};
  for (int i = 0; i < IRG_COUNT_OF(words); i++) irg_argv_add(&argv, "%s", words[i]);
  irg_subprocess process = {0};
  irg_error error;
  assert_ok(irg_subprocess_start(&process, &argv, with_channel, &error), error);
  irg_strings_free(&argv);
  return process;
}

static void arguments_output_and_exit_code_cross(void **state) {
  (void)state;
  irg_subprocess process = start("printf %s \"$1\"; echo ' too' >&2; exit 3", "a 'b' $c *", false);
  assert_false(irg_subprocess_wait(&process));
  assert_string_equal(process.log.data, "a 'b' $c * too\n");
  assert_int_equal(process.exit_code, 3);
  assert_true(process.elapsed_ns > 0 && process.peak_memory_bytes > 0);
  irg_subprocess_free(&process);
}

static void a_flood_keeps_its_start_and_its_end(void **state) {
  (void)state;
  irg_subprocess process = start("echo first; yes | head -c 9000000; echo last", "", false);
  assert_true(irg_subprocess_wait(&process));
  assert_true(process.log.length < 1000000);
  assert_true(irg_view_starts_with(irg_subprocess_log(&process), "first\n"));
  assert_true(irg_view_ends_with(irg_subprocess_log(&process), "y\nlast\n"));
  irg_subprocess_free(&process);
}

static void the_channel_works_while_the_child_talks(void **state) {
  (void)state;
  irg_subprocess process =
      start("yes | head -c 500000; head -c 5 <&3 >&3; kill -TERM $$", "", true);
  char echo[6] = "";
  assert_true(irg_subprocess_send(&process, "hello", 5) &&
              irg_subprocess_receive(&process, echo, 5));
  assert_string_equal(echo, "hello");
  assert_false(irg_subprocess_receive(&process, echo, 1));
  assert_false(irg_subprocess_wait(&process));
  assert_int_equal(process.signal, SIGTERM);
  assert_false(irg_subprocess_send(&process, "more", 4));
  irg_subprocess_free(&process);
}

static void a_missing_program_is_named(void **state) {
  (void)state;
  irg_strings argv = {0};
  irg_argv_add(&argv, "./no such program");
  irg_subprocess process = {0};
  irg_error error;
  assert_false(irg_subprocess_start(&process, &argv, true, &error));
  assert_contains(error.message, "cannot run ./no such program: No such file");
  assert_null(irg_find_executable(argv.items[0]));
  irg_strings_free(&argv);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arguments_output_and_exit_code_cross),
      cmocka_unit_test(a_flood_keeps_its_start_and_its_end),
      cmocka_unit_test(the_channel_works_while_the_child_talks),
      cmocka_unit_test(a_missing_program_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
