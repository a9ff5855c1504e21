// irgate check, on backends whose clocks are scripted, so that no test depends on the machine.
#include "cli/testing/sandbox.h"

#include <unistd.h>

#include "base/file.h"

static void write_suite(irg_sandbox *box) {
  irg_write_doubling_case(box, "s/one", 8);
  irg_write_doubling_case(box, "s/two", 16);
}

// The options are the head's. Each process of its has the next value of a list.
#define assert_check(box, code, options, ...)                                                      \
  (unlink("count"), assert_irgate(box, code, "check", "s", "--jobs", "1", "--json", "-", "--base", \
                                  irg_paced(box, "clock=1e6"), "--head",                           \
                                  irg_paced(box, "counter=count," options), __VA_ARGS__))
#define AMPLE "--budget", "500"

static int processes(irg_sandbox *box) { return (int)strlen(irg_sandbox_read(box, "count")); }

static void what_is_the_same_is_not_taken_again(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 0, "clock=1.005e6", AMPLE, "--junit", "check.xml");
  assert_int_equal(processes(box), 1);
  assert_listed(box, "suspects", "");
  assert_contains(box->err, "Latency: 2 the same");
  assert_contains(box->err, "OK: no regression in 2 cases");
  assert_contains(irg_sandbox_read(box, "check.xml"), "failures=\"0\"");
  assert_false(irg_path_exists("irgate.db"));
}

static void a_slower_case_is_confirmed_in_fresh_processes(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 1, "only=two,clock=1.1e6", AMPLE, "--markdown", "check.md", "--junit",
               "check.xml", "--db", "check.db");
  assert_listed(box, "regressions", "s/two latency");
  assert_int_equal(processes(box), 4);
  assert_contains(irg_sandbox_read(box, "check.md"), "## Check FAILED: 1 regression in 2 cases");
  assert_contains(box->err, "s/two: latency rose 10.0%, from 1.00 ms to 1.10 ms");
  assert_contains(irg_sandbox_read(box, "check.xml"), "failures=\"1\"");
  assert_string_equal(
      irg_sandbox_sql(box, "check.db", "SELECT DISTINCT backend FROM measurements ORDER BY 1"),
      "base\nhead");

  assert_check(box, 0, "only=two,clock=1.1e6", AMPLE, "--least-effect", "15");
  assert_check(box, 0, "only=two,clock=0.8e6", AMPLE);
  assert_listed(box, "improvements", "s/two latency");
  assert_check(box, 1, "only=one,clock=1e6,compile=2e8", AMPLE);
  assert_listed(box, "regressions", "s/one compile_time");
}

static void one_slow_process_is_no_regression(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 0, "only=two,clock=2e6/1e6,compile=5e8/1e8", AMPLE);
  assert_listed(box, "suspects", "");
  assert_true(processes(box) > 1);
}

static void what_the_budget_leaves_open_is_a_suspect(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 0, "only=two,clock=2e6", "--budget", "0", "--junit", "check.xml");
  assert_listed(box, "suspects", "s/two latency");
  assert_contains(box->err, "OK: no regression in 2 cases, 1 suspect");
  assert_contains(box->err, "The budget ran out");
  assert_contains(irg_sandbox_read(box, "check.xml"), "skipped=\"1\"");
}

static void the_same_code_on_the_same_runtime_is_never_slower(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  // Both sides count their processes in one file, so only the one that starts second is slow.
  const char *both = irg_paced(box, "code=a,runtime=r,counter=count,clock=1e6/2e6");
  assert_irgate(box, 0, "check", "s", "--jobs", "1", "--base", both, "--head", both, "--json", "-",
                "--db", "irgate.db");
  assert_listed(box, "suspects", "");
  assert_contains(box->err, "2 with the same code");
  assert_irgate(box, 0, "compare", "base", "head", "--fail-on-regression");
  assert_contains(box->out, "2 cases ran the same code");
  irg_sandbox_sql(box, "irgate.db", "UPDATE backends SET runtime = label");
  assert_shell(box, 1,
               "irgate compare base head --fail-on-regression; one=$?; "
               "irgate compare head base --fail-on-regression; exit $((one + $?))");
}

static void a_new_failure_fails_whatever_the_budget(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 1, "check", "s", "--base", "faulty", "--head", "faulty:fault=zeros",
                "--budget", "0", "--no-bench", "--json", "-", "--markdown", "check.md");
  assert_listed(box, "regressions", "s/one status, s/two status");
  assert_contains(irg_sandbox_read(box, "check.md"), "8 of 8 elements differ");
  assert_irgate(box, 0, "check", "s", "--base", "faulty:fault=zeros", "--head", "faulty",
                "--no-bench", "--json", "-");
  assert_listed(box, "improvements", "s/one status, s/two status");
}

static void a_failure_that_comes_once_is_a_suspect_and_thrice_a_regression(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 0, "only=two,clock=1e6,fails=1/0", AMPLE);
  assert_listed(box, "suspects", "s/two status");
  assert_contains(box->err, "pass became error (in 1 of 4 takes)");
  assert_check(box, 1, "only=two,clock=1e6,fails=1/0/1/0/1", AMPLE);
  assert_check(box, 0, "only=two,clock=1e6,fails=1/1/0", AMPLE);
  // It shows only while a time is being confirmed.
  assert_check(box, 1, "only=two,clock=2e6,fails=0/1", AMPLE);
  assert_listed(box, "regressions", "s/two status");
}

static void a_head_that_only_compiles_is_worse(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 1, "clock=1e6,compiles_only=1", AMPLE);
  assert_listed(box, "regressions", "s/one status, s/two status");
}

static void a_slowdown_in_every_other_process_is_not_the_same(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 0, "only=two,clock=2e7/1e6/2e7/1e6/1e6/2e7/1e6", AMPLE);
  assert_listed(box, "suspects", "s/two latency");
}

static void a_small_rise_of_every_compile_is_found(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  irg_write_doubling_case(box, "s/three", 4);
  irg_write_doubling_case(box, "s/four", 2);
  assert_check(box, 1, "clock=1e6,compile=1.3e8", AMPLE);
  assert_contains(box->err, "Compile time: 4 worse.");
}

static void a_mean_that_tiny_changes_have_moved_is_explained(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, "check", "s", "--base", irg_paced(box, "clock=1e6,compile=1e6"), "--head",
                irg_paced(box, "clock=1e6,compile=2e6"), AMPLE);
  assert_contains(box->out, "Compile time: 2 the same (2 moved, but by under 25.0 ms).");
}

static void an_old_or_expected_failure_is_told_and_does_not_fail(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
#define BROKEN "--head", "faulty:fault=zeros", "--no-bench", "--json", "-"
  assert_irgate(box, 0, "check", "s", "--base", "faulty:fault=zeros", BROKEN);
  assert_contains(box->err, "NOTHING WORKS: no regression in 2 cases, 2 failing on both sides");
  assert_irgate(box, 0, "run", "s", "--backend", "faulty:fault=zeros", "--filter", "s/one",
                "--no-db", "--expect", "known.json", "--update-expect");
  assert_irgate(box, 0, "check", "s", "--base", "faulty:fault=zeros", BROKEN, "--expect",
                "known.json");
  assert_listed(box, "failing", "s/two ");
  assert_irgate(box, 1, "check", "s", "--base", "faulty", BROKEN, "--expect", "known.json");
  assert_listed(box, "expected", "s/one status");
  assert_listed(box, "regressions", "s/two status");
}

static void a_check_that_compared_nothing_is_not_green(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 2, "check", "s", "--head", "faulty");
  assert_contains(box->err, "give --base and --head");
  assert_irgate(box, 2, "check", "s", "--base", "faulty", "--head", "faulty", "--filter", "none");
  assert_contains(box->err, "no case matches the filter");
  irg_write_text("broken.mlir", "func.func @main(");
  assert_irgate(box, 2, "check", "broken.mlir", "--base", "faulty", "--head", "faulty");
  assert_contains(box->err, "no case could be read and compiled");
  assert_irgate(box, 2, "check", "s", "--base", "faulty", "--head", "faulty", "--budget", "-1");
}

static void a_filter_that_adds_no_case_is_named(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_check(box, 0, "clock=1e6", "--filter", "s/one", "--filter", "s/tow");
  assert_contains(box->err, "warning: no case matches --filter 's/tow'");
  assert_null(strstr(box->err, "'s/one'"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(what_is_the_same_is_not_taken_again),
      irg_sandbox_test(a_slower_case_is_confirmed_in_fresh_processes),
      irg_sandbox_test(one_slow_process_is_no_regression),
      irg_sandbox_test(what_the_budget_leaves_open_is_a_suspect),
      irg_sandbox_test(the_same_code_on_the_same_runtime_is_never_slower),
      irg_sandbox_test(a_new_failure_fails_whatever_the_budget),
      irg_sandbox_test(a_failure_that_comes_once_is_a_suspect_and_thrice_a_regression),
      irg_sandbox_test(a_head_that_only_compiles_is_worse),
      irg_sandbox_test(a_slowdown_in_every_other_process_is_not_the_same),
      irg_sandbox_test(a_small_rise_of_every_compile_is_found),
      irg_sandbox_test(a_mean_that_tiny_changes_have_moved_is_explained),
      irg_sandbox_test(an_old_or_expected_failure_is_told_and_does_not_fail),
      irg_sandbox_test(a_check_that_compared_nothing_is_not_green),
      irg_sandbox_test(a_filter_that_adds_no_case_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
