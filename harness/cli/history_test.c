// history accept, prune and list, and the requests that they and the gate refuse.
#include "cli/testing/nights.h"

#include "base/file.h"

static void bad_requests_are_refused_and_change_nothing(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 2, "gate");
  assert_irgate(box, 2, "history", "prune", "--keep", "1");
  assert_irgate(box, 2, "history", "accept", "--all", "--reason", "none");
  assert_false(irg_path_exists("irgate.db"));
  write_suite(box);
  assert_irgate(box, 0, "run", "s", "--no-bench");
  assert_irgate(box, 0, "gate");
  assert_contains(box->out, "the baseline, 'main', has no earlier run");
  assert_irgate(box, 2, "gate", "--run", "7");
  assert_contains(box->err, "has no run 7");
  assert_irgate(box, 2, "gate", "--least-effect", "nan");
  assert_irgate(box, 2, "gate", "--junit", "./irgate.db");
  assert_irgate(box, 2, "history", "prune");
  assert_irgate(box, 2, "history", "prune", "--before", "yesterday");
  assert_irgate(box, 0, "gate", "--run", "1", "--notify", "nonsense://");
  assert_contains(box->err, "warning");
  sql(box, "PRAGMA user_version = 99");
  assert_irgate(box, 2, "history", "prune", "--keep", "0");
  assert_irgate(box, 2, "gate");
  assert_contains(box->err, "newer irgate");
}

static void an_acceptance_does_not_cover_later_runs_of_the_same_date(void **state) {
  irg_sandbox *box = *state;
  import_a_step(box, "main");
  assert_irgate(box, 0, "history", "accept", "dot", "--reason", "known");
  import_time(box, "a", "main", 150001);
  assert_irgate(box, 0, "gate");
  import_time(box, "a", "main", 400000);
  assert_irgate(box, 1, "gate");
}

static void report_and_prune_follow_the_only_branch(void **state) {
  irg_sandbox *box = *state;
  import_a_step(box, "local");
  assert_irgate(box, 0, "report", "--output-dir", "out");
  assert_contains(box->out, "9 runs, with the baseline 'local'");
  assert_irgate(box, 0, "report", "--output-dir", "out", "--baseline", "main");
  assert_contains(box->out, "1 run, with the baseline 'main'");
  assert_irgate(box, 0, "history", "prune", "--keep", "1");
  assert_contains(box->out, "Spared 8 runs");
  assert_irgate(box, 0, "history", "accept", "dot", "--reason", "known", "--baseline", "local");
  assert_irgate(box, 0, "history", "prune", "--keep", "5");
  assert_null(strstr(box->out, "too short"));
  assert_irgate(box, 0, "history", "prune", "--keep", "4");
  assert_contains(box->out, "too short");
}

static void the_runs_are_listed_for_scripts(void **state) {
  irg_sandbox *box = *state;
  for (int i = 0; i < 2; i++) import_time(box, "a", i ? "pr" : "main", 100000);
  assert_irgate(box, 0, "history", "list", "--json", "-");
  const json_t *runs = json_object_get(box->report, "runs");
  assert_int_equal(json_array_size(runs), 2);
  const json_t *last = json_array_get(runs, 1);
  assert_int_equal(irg_json_get_number(last, "run"), 2);
  assert_string_equal(irg_json_get_text(last, "branch"), "pr");
  assert_true(irg_json_get_bool(last, "complete"));
  assert_int_equal(irg_json_get_number(json_object_get(last, "counts"), "pass"), 1);
  assert_irgate(box, 2, "history", "list", "--json", "irgate.db");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(bad_requests_are_refused_and_change_nothing),
      irg_sandbox_test(an_acceptance_does_not_cover_later_runs_of_the_same_date),
      irg_sandbox_test(report_and_prune_follow_the_only_branch),
      irg_sandbox_test(the_runs_are_listed_for_scripts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
