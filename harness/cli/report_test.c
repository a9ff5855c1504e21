// What `report` writes and refuses. ci/integration.d/dashboard tests the page in a browser.
#include "cli/testing/sandbox.h"

#include <glob.h>

#include "base/file.h"

static const char *text_of(irg_sandbox *box, const char *path) {
  irg_error error;
  irg_text text;
  assert_ok(irg_file_read(path, &text, &error), error);
  const char *copy = irg_arena_text(&box->arena, text.data, text.length);
  free(text.data);
  return copy;
}

static size_t count_files(const char *pattern) {
  glob_t found = {0};
  size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
  globfree(&found);
  return count;
}

static void record_a_run(irg_sandbox *box, const char *folder) {
  irg_write_doubling_case(box, folder, 4);
  assert_irgate(box, 0, "run", folder, "--backend", "reference", "--no-bench", "--branch", "main");
}

static void a_small_history_is_one_file_in_which_names_stay_data(void **state) {
  irg_sandbox *box = *state;
  record_a_run(box, "<!--<script>");
  assert_irgate(box, 0, "report", "--output-dir", "a/b", "--title", "</script>");
  assert_contains(box->out, "a/b/index.html");
  assert_int_equal(count_files("a/b/*"), 1);
  const char *page = text_of(box, "a/b/index.html");
  assert_contains(page, "\"\\u003c!--\\u003cscript>\"");
  assert_contains(page, "\"title\":\"\\u003c/script>\"");
}

static void only_an_earlier_dashboard_is_replaced(void **state) {
  irg_sandbox *box = *state;
  record_a_run(box, "double");
  irg_write_text("site/index.html", "<h1>Our home page</h1>");
  assert_irgate(box, 2, "report", "--output-dir", "site");
  assert_contains(box->err, "site/index.html is not a dashboard");
  assert_string_equal(text_of(box, "site/index.html"), "<h1>Our home page</h1>");

  assert_irgate(box, 0, "report", "--output-dir", "out");
  irg_write_text("out/data/irgate-0123456789abcdef-7.js", "stale");
  irg_write_text("out/data/irgate-notes.js", "mine");
  assert_irgate(box, 0, "report", "--output-dir", "out");
  assert_int_equal(count_files("out/data/*"), 1);
  assert_string_equal(text_of(box, "out/data/irgate-notes.js"), "mine");
}

static void what_cannot_be_reported_is_refused(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 2, "report", "--output-dir", "out");
  assert_contains(box->err, "irgate.db");
  record_a_run(box, "double");
  assert_irgate(box, 2, "report");
  assert_contains(box->err, "--output-dir");
  assert_irgate(box, 2, "report", "--output-dir", "out", "--run", "9");
  assert_contains(box->err, "9");
  assert_irgate(box, 2, "report", "--output-dir", "out", "--repository", "javascript:alert(1)");
  assert_contains(box->err, "https://");
  assert_irgate(box, 2, "report", "--output-dir", "out", "--repository",
                "https://a:b@example.com/c");
  assert_contains(box->err, "password");
  assert_irgate(box, 2, "report", "--output-dir", "irgate.db");
  assert_int_equal(count_files("out"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_small_history_is_one_file_in_which_names_stay_data),
      irg_sandbox_test(only_an_earlier_dashboard_is_replaced),
      irg_sandbox_test(what_cannot_be_reported_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
