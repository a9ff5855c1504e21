// irgate compare, as users run it.
#include "cli/testing/nights.h"

#include <stdio.h>

static void compare_takes_backends_runs_and_commits(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, RUN, "--backend", "old=faulty", "--backend", "new=faulty", "--commit",
                "abcdef1");
  set_times(box, 1, "true", 1000000);
  assert_irgate(box, 0, "compare", "old", "new", "--fail-on-regression", "--json", "-");
  assert_string_equal(irg_json_get_text(box->report, "verdict"), "unchanged");
  set_times(box, 1, "backend = 'new' AND case_name = 's/two'", 1100000);
  assert_irgate(box, 1, "compare", "old", "new", "--fail-on-regression", "--json", "-");
  assert_listed(box, "regressions", "s/two latency");
  assert_in_range(
      (int)(1000 * irg_json_get_number(json_object_get(box->report, "latency"), "ratio")), 1048,
      1049);
  assert_irgate(box, 0, "compare", "new", "old", "--fail-on-regression", "--json", "-");
  assert_listed(box, "improvements", "s/two latency");

  assert_irgate(box, 1, "run", "s/one", "--no-bench", "--backend", "other=faulty:fault=nan");
  assert_irgate(box, 2, "compare", "1", "2");
  assert_contains(box->err, "in common");
  assert_int_equal(rename("s/two", "s/three"), 0);
  assert_irgate(box, 1, RUN, "--backend", "old=faulty:fault=zeros", "--commit", "abcdef2");
  assert_irgate(box, 0, "compare", "abcdef1", "run:3", "--json", "-", "--markdown", "out.md");
  assert_listed(box, "regressions", "s/one status, s/two missing");
  assert_contains(irg_sandbox_read(box, "out.md"), "s/three");
  assert_irgate(box, 2, "compare", "abcd", "1");
  assert_contains(box->err, "2 commits start with 'abcd'");
  assert_irgate(box, 2, "compare", "1", "nobody");
  assert_contains(box->err, "'nobody' is no run, commit or backend");
}

static void compare_sees_memory_and_a_backends_metrics(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  for (int i = 0; i < 2; i++) assert_irgate(box, 0, RUN);
  sql(box,
      "UPDATE results SET peak_memory_bytes = 1e8, metrics = "
      "'{\"artifact_bytes\":1000,\"spills\":0,"
      "\"kernel_ns\":1000,\"watts\":10.5,\"a \\\"b\\\"\":2}';"
      "UPDATE results SET peak_memory_bytes = 1.5e8, metrics = '{\"a \\\"b\\\"\":1,\"spills\":3,"
      "\"artifact_bytes\":1030,\"kernel_ns\":1030,\"watts\":10.9}' WHERE shard = 2 AND series ="
      " (SELECT id FROM series WHERE case_name = 's/two');"
      // A slow machine explains no size.
      "UPDATE shards SET calibration_ns = id * 1e7");
  assert_irgate(box, 1, "compare", "1", "2", "--fail-on-regression", "--json", "-");
  assert_listed(box, "regressions", "s/two memory, s/two metric, s/two metric");
  assert_listed(box, "improvements", "s/two metric");
  const json_t *two = json_array_get(json_object_get(box->report, "cases"), 1);
  assert_true(irg_json_get_number(json_object_get(two, "memory"), "b_bytes") == 1.5e8);
  const json_t *metrics = json_object_get(two, "metrics");
  const char *const verdicts[][2] = {{"artifact_bytes", "higher"},
                                     {"spills", "higher"},
                                     {"a \"b\"", "lower"},
                                     {"kernel_ns", "inconclusive"},
                                     {"watts", "inconclusive"}};
  for (int i = 0; i < IRG_COUNT_OF(verdicts); i++) {
    assert_string_equal(irg_json_get_text(json_object_get(metrics, verdicts[i][0]), "verdict"),
                        verdicts[i][1]);
  }
  assert_true(json_is_null(json_object_get(json_object_get(metrics, "spills"), "ratio")));
  assert_contains(box->err, "Peak memory, geometric mean of B/A: 1.225");
  assert_contains(box->err, "100 MB  150 MB");

  sql(box, "UPDATE results SET peak_memory_bytes = 1.03e8, status = 'fail' WHERE shard = 2");
  assert_irgate(box, 0, "compare", "1", "2", "--json", "-");
  assert_listed(box, "regressions", "s/one status, s/two status");
}

static void compare_allows_for_a_count_that_varies(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s/one", 8);
  for (int i = 0; i < 8; i++) assert_irgate(box, 0, RUN);
  sql(box, "UPDATE results SET metrics = json_object('cycles', 1000 + shard % 2 * 100)");
  assert_irgate(box, 0, "compare", "8", "7", "--fail-on-regression");
  sql(box, "UPDATE results SET metrics = json_object('cycles', 1000 + (shard = 7) * 100)");
  assert_irgate(box, 1, "compare", "8", "7", "--fail-on-regression");
  // Steady growth is no noise.
  sql(box, "UPDATE results SET metrics = json_object('cycles', 1000 + shard * 100)");
  assert_irgate(box, 1, "compare", "1", "2", "--fail-on-regression");
}

static void write_many_cases(irg_sandbox *box, int count) {
  for (int i = 0; i < count; i++)
    irg_write_doubling_case(box, irg_sandbox_format(box, "s/%d", i), 2);
}

static void compare_allows_for_the_memory_that_other_cases_leave_behind(void **state) {
  irg_sandbox *box = *state;
  write_many_cases(box, 67);
  assert_irgate(box, 0, RUN, "--filter", "s/9");
  for (int i = 0; i < 2; i++) assert_irgate(box, 0, RUN);
  // As jaxlib had it after 66 other cases.
  sql(box, "UPDATE results SET peak_memory_bytes = iif(shard = 2, 228e6, 206e6)");
  assert_irgate(box, 0, "compare", "1", "2", "--fail-on-regression");
  sql(box, "UPDATE results SET peak_memory_bytes = 412e6 WHERE shard = 3");
  assert_irgate(box, 1, "compare", "1", "3", "--fail-on-regression");
  sql(box, "UPDATE results SET peak_memory_bytes = 206e6 WHERE shard = 3");
  assert_irgate(box, 1, "compare", "3", "2", "--fail-on-regression");
}

static void sizes_do_not_crowd_a_status_out_of_a_comparison(void **state) {
  irg_sandbox *box = *state;
  write_many_cases(box, 210);
  for (int i = 0; i < 2; i++) assert_irgate(box, 0, RUN);
  sql(box,
      "UPDATE results SET metrics = json_object('artifact_bytes', 100 * shard);"
      "UPDATE results SET status = 'error' WHERE shard = 1 AND series = 1");
  assert_irgate(box, 0, "compare", "1", "2", "--markdown", "c.md");
  assert_contains(box->out, "error  pass");
  assert_contains(box->out, "189 rows left out");
  assert_contains(irg_sandbox_read(box, "c.md"), "| error | pass |");
}

static void compare_says_what_it_did_not_compare(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  for (int i = 0; i < 2; i++) assert_irgate(box, 0, RUN);
  assert_irgate(box, 0, "compare", "1", "2");
  assert_contains(box->out, "latency was not compared");
  assert_string_equal(box->err, "");
  assert_irgate(box, 0, "compare", "cpu", "cpu");
  assert_contains(box->err, "A and B share their results");
  assert_null(strstr(box->out, "Not compared"));

  assert_irgate(box, 0, RUN, "--backend", "cpu", "--backend", "faulty");
  assert_irgate(box, 1, RUN, "--backend", "faulty:fault=zeros");
  assert_irgate(box, 0, "compare", "3", "1");
  assert_contains(box->out, "Not compared: 2 results of A");
  assert_irgate(box, 0, "compare", "cpu", "faulty");
  assert_contains(box->out, "Not compared: the later run 4 of B's backend");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(compare_takes_backends_runs_and_commits),
      irg_sandbox_test(compare_sees_memory_and_a_backends_metrics),
      irg_sandbox_test(compare_allows_for_a_count_that_varies),
      irg_sandbox_test(compare_allows_for_the_memory_that_other_cases_leave_behind),
      irg_sandbox_test(sizes_do_not_crowd_a_status_out_of_a_comparison),
      irg_sandbox_test(compare_says_what_it_did_not_compare),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
