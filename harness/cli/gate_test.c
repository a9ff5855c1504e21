// irgate gate, as users run it.
#include "cli/testing/nights.h"

static void a_failure_is_old_only_once_it_has_been_seen(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 1, RUN, "--backend", "faulty:fault=zeros");
  assert_irgate(box, 0, "gate");
  assert_contains(box->out, "2 series failed, with no earlier run");
  assert_null(strstr(box->out, "old or accepted"));
  assert_irgate(box, 1, RUN, "--backend", "faulty:fault=zeros");
  assert_irgate(box, 0, "gate");
  assert_contains(box->out, "2 series failed, which is old or accepted");
  assert_irgate(box, 0, RUN, "--backend", "faulty");
  assert_irgate(box, 0, "gate");
  assert_contains(box->out, "s/one on faulty: measured in 0 earlier runs");
}

static void a_wrong_result_fails_each_gate_until_it_is_accepted(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, RUN, "--backend", "faulty", "--commit", "good");
  assert_irgate(box, 0, "gate", "--json", "-");
  assert_listed(box, "unjudged", "s/one , s/two ");
  assert_irgate(box, 1, "gate", "--require-history");
  for (int i = 0; i < 2; i++) {
    assert_irgate(box, 1, RUN, "--backend", "faulty:fault=zeros", "--commit", i ? "later" : "bad");
    assert_irgate(box, 1, "gate", "--json", "-", "--junit", "gate.xml", "--markdown", "gate.md");
    assert_listed(box, "regressions", "s/one status, s/two status");
    assert_contains(box->err, "s/one on faulty: pass became fail");
    assert_contains(box->err, "between run 1 (good) and run 2 (bad)");
    assert_contains(box->err, "options went from '' to 'fault=zeros'");
    assert_contains(irg_sandbox_read(box, "gate.xml"), "failures=\"2\"");
    assert_contains(irg_sandbox_read(box, "gate.md"), "8 of 8 elements differ");
  }
  assert_irgate(box, 0, "gate", "--run", "1");
  assert_irgate(box, 2, "history", "accept", "s/one");
  assert_contains(box->err, "--reason");
  assert_irgate(box, 2, "history", "accept", "s/one", "s/tow", "--reason", "known");
  assert_contains(box->err, "s/tow");
  assert_irgate(box, 2, "history", "accept", "two", "--reason", "known");
  assert_contains(box->err, "did you mean 's/two'?");
  assert_irgate(box, 2, "history", "accept", "--all", "--kind", "latency", "--reason", "known");
  assert_irgate(box, 0, "history", "accept", "s/one", "--reason", "known");
  assert_irgate(box, 1, "gate", "--json", "-", "--replay");
  assert_listed(box, "regressions", "s/two status");
  assert_listed(box, "cleared", "s/one status");
  assert_int_equal(json_array_size(json_object_get(box->report, "replay")), 3);
  assert_contains(box->err, "2 of 3 runs fail the gate");

  assert_irgate(box, 0, "history", "prune", "--keep", "1");
  assert_contains(box->out, "Spared 2 runs");
  assert_irgate(box, 0, "history", "accept", "s/*", "--reason", "known");
  assert_irgate(box, 0, "history", "prune", "--keep", "1", "--dry-run");
  assert_irgate(box, 0, "history", "prune", "--keep", "1", "--before", "2001-01-01");
  assert_contains(box->out, "Removed 0 runs; 3 left");
  assert_irgate(box, 0, "history", "prune", "--keep", "1");
  assert_string_equal(
      irg_sandbox_sql(box, "irgate.db",
                      "SELECT DISTINCT run FROM measurements; PRAGMA foreign_key_check"),
      "3");
  assert_irgate(box, 0, "gate");
}

static void a_slow_case_and_a_slow_machine_are_told_apart(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  for (int run = 1; run <= 9; run++) {
    assert_irgate(box, 0, RUN, "--backend", "reference");
    set_times(box, run, "true", 1000000);
  }
  sql(box, "UPDATE shards SET calibration_ns = 1e7");
  set_times(box, 9, "case_name = 's/two'", 1300000);
  assert_irgate(box, 1, "gate", "--json", "-");
  assert_listed(box, "regressions", "s/two latency");
  assert_contains(box->err, "from 1.00 ms to 1.30 ms");
  assert_irgate(box, 0, "gate", "--least-effect", "50%");

  set_times(box, 9, "true", 1300000);
  sql(box, "UPDATE shards SET calibration_ns = 1.3e7 WHERE id = 9");
  assert_irgate(box, 0, "gate", "--json", "-");
  assert_true(irg_json_get_bool(box->report, "slow_machine"));
  assert_contains(box->err, "Slow machine: the calibration probe took 30% more time");
}

static void a_fixed_expected_failure_is_not_failing(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, RUN, "--backend", "faulty:fault=zeros", "--expect", "known.json",
                "--update-expect");
  assert_irgate(box, 1, RUN, "--backend", "faulty", "--expect", "known.json");
  assert_irgate(box, 0, "gate", "--json", "-");
  assert_listed(box, "failing", "");
  assert_listed(box, "fixed", "s/one , s/two ");
  assert_null(strstr(box->err, "all along"));
}

static void an_incomplete_run_fails(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, RUN);
  assert_irgate(box, 0, RUN, "--shard", "1/2", "--run-key", "night");
  assert_irgate(box, 1, "gate", "--json", "-", "--junit", "gate.xml");
  assert_contains(box->err, "shard 2/2 is missing");
  assert_listed(box, "regressions", "");
  assert_contains(irg_sandbox_read(box, "gate.xml"), "failures=\"1\"");
  assert_irgate(box, 2, RUN, "--shard", "1/2", "--run-key", "night");
  assert_irgate(box, 0, RUN, "--shard", "2/2", "--run-key", "night");
  assert_irgate(box, 0, "gate");
  sql(box, "UPDATE shards SET finished = NULL WHERE number = 2");
  assert_irgate(box, 1, "gate");
  assert_contains(box->out, "shard 2/2 is unfinished");
}

static void assert_no_controls(const char *text) { assert_null(strpbrk(text, "\033\007\r")); }

static void users_text_stays_text(void **state) {
  irg_sandbox *box = *state;
  const char *nasty = "=cmd|<script>\"'`]]>\033[2J\007\r%s%n";
  irg_write_doubling_case(box, irg_sandbox_format(box, "s/%s", nasty), 8);
  assert_irgate(box, 0, RUN, "--backend", "faulty", "--commit", nasty, "--machine", nasty);
  assert_irgate(box, 1, RUN, "--backend", "faulty:fault=zeros", "--commit", nasty, "--machine",
                nasty);
  for (int accepted = 0; accepted < 2; accepted++) {
    assert_irgate(box, !accepted, "gate", "--replay", "--json", "-", "--junit", "gate.xml",
                  "--markdown", "gate.md");
    assert_contains(irg_sandbox_listed(box, "changes"), "s/=cmd|<script>\"'`]]>\\x1");
    assert_no_controls(box->err);
    assert_no_controls(irg_sandbox_read(box, "gate.xml"));
    assert_no_controls(irg_sandbox_read(box, "gate.md"));
    assert_null(strstr(irg_sandbox_read(box, "gate.xml"), "<script"));
    if (accepted) break;
    assert_contains(irg_sandbox_read(box, "gate.md"), "s/=cmd&#124;\\<script\\>");
    assert_irgate(box, 0, "history", "accept", "--all", "--reason", nasty);
    assert_no_controls(box->out);
  }
  assert_irgate(box, 0, "compare", "1", "2", "--markdown", "-");
  assert_no_controls(box->out);
  assert_no_controls(box->err);
  assert_contains(box->out, "s/=cmd&#124;\\<script\\>");
}

static void a_filter_that_names_a_file_answers_for_its_cases(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, RUN);
  sql(box, "UPDATE series SET case_name = 's/one#gone' WHERE case_name = 's/two'");
  assert_irgate(box, 0, RUN, "--filter", "s/one");
  assert_irgate(box, 1, "gate", "--json", "-");
  assert_listed(box, "regressions", "s/one#gone missing");
}

static void a_spare_shard_is_green_in_its_reports(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, RUN, "--shard", "3/3", "--junit", "run.xml", "--markdown", "-");
  assert_contains(box->out, "✅");
  assert_contains(irg_sandbox_read(box, "run.xml"), "<skipped");
  assert_null(strstr(irg_sandbox_read(box, "run.xml"), "<error"));
}

static void a_regression_of_another_backend_is_mentioned(void **state) {
  irg_sandbox *box = *state;
  import_a_step(box, "main");
  import_time(box, "b", "main", 100000);
  assert_irgate(box, 0, "gate", "--json", "-");
  assert_listed(box, "elsewhere", "dot latency");
  assert_contains(box->err, "dot on a: latency rose 50.0%");
  assert_irgate(box, 1, "gate", "--run", "9", "--json", "-");
  assert_listed(box, "elsewhere", "");
}

static void a_history_without_the_baseline_is_not_called_ok(void **state) {
  irg_sandbox *box = *state;
  import_a_step(box, "local");
  assert_irgate(box, 0, "gate");
  assert_contains(box->out, "NOT JUDGED");
  assert_contains(box->out, "give --baseline local");
  assert_irgate(box, 2, "history", "accept", "dot", "--reason", "known");
  assert_contains(box->err, "--baseline");
  assert_irgate(box, 1, "gate", "--baseline", "local");
  assert_contains(box->out, "--reason TEXT --baseline local");
}

static void new_bounds_are_no_change_of_the_compiler(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  for (int i = 0; i < 8; i++) assert_irgate(box, 0, RUN, "--backend", "reference");
  sql(box,
      "UPDATE results SET yardstick = iif(shard < 7, NULL, '2'), compile_ns = NULL,"
      " peak_memory_bytes = NULL, budget_used = CASE shard WHEN 8 THEN 0.6 WHEN 7 THEN 0.2 ELSE "
      "0.002 END");
  assert_irgate(box, 0, "gate", "--run", "7", "--require-history", "--json", "-", "--junit",
                "gate.xml");
  assert_listed(box, "new_bounds", "s/one , s/two ");
  assert_listed(box, "rebased", "");
  assert_contains(box->err, "2 series not yet judged for accuracy");
  assert_contains(irg_sandbox_read(box, "gate.xml"), "skipped=\"2\"");

  assert_irgate(box, 0, "compare", "6", "7", "--fail-on-regression");
  assert_contains(box->out, "The error of 2 cases is not compared");
  assert_irgate(box, 0, "compare", "7", "6", "--json", "-");
  assert_listed(box, "improvements", "");
  assert_irgate(box, 1, "compare", "7", "8", "--fail-on-regression", "--json", "-");
  assert_listed(box, "regressions", "s/one accuracy, s/two accuracy");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_failure_is_old_only_once_it_has_been_seen),
      irg_sandbox_test(a_wrong_result_fails_each_gate_until_it_is_accepted),
      irg_sandbox_test(a_slow_case_and_a_slow_machine_are_told_apart),
      irg_sandbox_test(a_fixed_expected_failure_is_not_failing),
      irg_sandbox_test(an_incomplete_run_fails),
      irg_sandbox_test(users_text_stays_text),
      irg_sandbox_test(a_filter_that_names_a_file_answers_for_its_cases),
      irg_sandbox_test(a_spare_shard_is_green_in_its_reports),
      irg_sandbox_test(a_regression_of_another_backend_is_mentioned),
      irg_sandbox_test(a_history_without_the_baseline_is_not_called_ok),
      irg_sandbox_test(new_bounds_are_no_change_of_the_compiler),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
