// history import and history export.
#include "cli/testing/sandbox.h"

#include "base/file.h"
#include "history/import.h"

#define RESULTS                                                                    \
  "SELECT case_name, status, coalesce(latency_ns, ''), coalesce(samples_ns, ''), " \
  "coalesce(peak_memory_bytes, '') FROM measurements ORDER BY run, case_name"

static void write_benchmarks(irg_sandbox *box, const char *rows) {
  irg_write_text("b.json", irg_sandbox_format(box,
                                              "\xEF\xBB\xBF{\"context\": {\"date\": "
                                              "\"2026-03-01T01:30:00+02:00\"},\r\n"
                                              "\"benchmarks\": [%s]}",
                                              rows));
}

#define ROW(name, type, more) "{\"name\": \"" name "\", \"run_type\": \"" type "\", " more "}"
#define TIME(value, unit) "\"real_time\": " #value ", \"cpu_time\": 1, \"time_unit\": \"" unit "\""

static const char *const rows[] = {
    ROW("dot/8", "iteration", TIME(1.5, "ms") ", \"max_bytes_used\": 64, \"rate\": -Infinity"),
    ROW("NaN_mean", "iteration", TIME(2.5e2, "us")),
    ROW("dot/8", "iteration", TIME(0.0025, "s")),
    ROW("dot/8_mean", "aggregate", TIME(9, "ms")),
    ROW("dot/8_cv", "aggregate", TIME(NaN, "ms")),
    ROW("dot_BigO", "aggregate", "\"big_o\": \"N\""),
    ROW("only_mean", "aggregate", TIME(700, "ns")),
    ROW("only_median", "aggregate", TIME(600, "ns")),
    "{\"name\": \"old\", \"real_time\": 400}, {\"name\": \"old_stddev\", \"real_time\": 1}",
    ROW("flaky", "iteration", TIME(1, "ms")),
    ROW("flaky", "iteration", "\"error_occurred\": true, \"error_message\": \"no device\""),
    ROW("gpu", "iteration", "\"skipped\": true"),
};

static const char imported[] =
    "NaN_mean|pass|250000|[250000]|\n"
    "dot/8|pass|2000000|[1500000,2500000]|64\n"
    "flaky|error|||\n"
    "gpu|unsupported|||\n"
    "old|pass|400|[400]|\n"
    "only|pass|600|[600]|";

static void import_rows(irg_sandbox *box) {
  const char *all = rows[0];
  for (int i = 1; i < IRG_COUNT_OF(rows); i++) all = irg_sandbox_format(box, "%s,%s", all, rows[i]);
  write_benchmarks(box, all);
  assert_irgate(box, 0, "history", "import", "b.json", "--label=iree", "--machine=m");
}

static void a_file_becomes_one_run_once(void **state) {
  irg_sandbox *box = *state;
  import_rows(box);
  import_rows(box);
  assert_contains(box->out, "already there as run 1");
  assert_string_equal(irg_sandbox_sql(box, "irgate.db", RESULTS), imported);
  assert_irgate(box, 0, "history", "import", "b.json", "--time=2026-03-02", "--branch=main");
  assert_string_equal(
      irg_sandbox_sql(box, "irgate.db", "SELECT DISTINCT time, branch, backend FROM measurements"),
      "2026-02-28T23:30:00.000Z|local|iree\n2026-03-02T00:00:00.000Z|main|imported");
}

static void what_is_exported_imports_as_it_was(void **state) {
  irg_sandbox *box = *state;
  import_rows(box);
  assert_irgate(box, 0, "history", "export", "--backend=iree", "-o", "out.json");
  assert_irgate(box, 0, "history", "import", "out.json", "--db=again.db");
  assert_string_equal(irg_sandbox_sql(box, "again.db", RESULTS), imported);
  assert_irgate(box, 0, "history", "export", "--format=benchmark", "--filter=dot*");
  const json_t *median = json_array_get(json_object_get(box->report, "benchmarks"), 2);
  assert_string_equal(irg_json_get_text(median, "name"), "iree/dot/8_median");
  assert_true(irg_json_get_number(median, "real_time") == 2e6);
}

static void bad_files_leave_no_history(void **state) {
  irg_sandbox *box = *state;
  static const char *const cases[][2] = {
      {"", "holds no benchmark"},
      {"{", "b.json:2:"},
      {"3", "benchmarks[0]: expected an object"},
      {ROW("a", "iteration", TIME(1, "min")), "\"time_unit\" must be"},
      {ROW("a", "iteration", TIME(-1, "ns")), "\"real_time\" must be"},
      {ROW("a", "iteration", TIME(NaN, "ns")), "\"real_time\" must be"},
      {ROW("a", "iteration", TIME("1", "ns")), "\"real_time\" must be"},
      {ROW("a", "iteration", TIME(1, "ns") ", \"iterations\": \"9\""), "\"iterations\" must be"},
      {ROW("a", "iteration", TIME(1, "ns") ", \"family_index\": 0") ","  //
       ROW("a", "iteration", TIME(1, "ns") ", \"family_index\": 1"),
       "two benchmarks are named a"},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    write_benchmarks(box, cases[i][0]);
    assert_irgate(box, 2, "history", "import", "b.json");
    assert_contains(box->err, cases[i][1]);
  }
  assert_false(irg_path_exists("irgate.db"));
}

static void times_are_iso_8601(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"2024-02-29 23:59:58", "2024-02-29T23:59:58.000Z"},
      {"2024-12-31T20:00-0530", "2025-01-01T01:30:00.000Z"},
      {"2024-01-02T03:04:05.67Z", "2024-01-02T03:04:05.670Z"},
      {"2023-02-29", NULL},
      {"01/02/24 03:04:05", NULL},
      {"24-01-02", NULL},
      {"2024-01-02T03:04:05 PST", NULL},
      {"now", NULL},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    irg_timestamp stamp;
    assert_int_equal(irg_timestamp_parse(cases[i][0], &stamp), cases[i][1] != NULL);
    if (cases[i][1]) assert_string_equal(stamp.text, cases[i][1]);
  }
}

static void no_text_in_a_csv_is_a_formula(void **state) {
  irg_sandbox *box = *state;
  static const char *const cases[][2] = {
      {"=cmd|' /C calc'!A0", ",'=cmd|' /C calc'!A0,"}, {" +1", ",' +1,"},
      {"@a,\\\"b\\\"", ",\"'@a,\"\"b\"\"\","},         {"a;-1\\n=2", ",\"a;'-1\n'=2\","},
      {"\\t=1\\r\\u001b", ",\\x09=1\\x0D\\x1B,"},      {"a=b<script>", ",a=b<script>,"},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    write_benchmarks(box,
                     irg_sandbox_format(box, ROW("%s", "iteration", TIME(1, "us")), cases[i][0]));
    assert_irgate(box, 0, "history", "import", "b.json", "--branch=-b", "--machine=m");
  }
  assert_irgate(box, 0, "history", "export");
  assert_contains(box->out, "run,time,commit,branch,machine,case,backend,");
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    const char *row = irg_sandbox_format(box, "\r\n%d,2026-02-28T23:30:00.000Z,,'-b,m%simported,",
                                         i + 1, cases[i][1]);
    assert_contains(box->out, row);
  }
}

static void an_export_that_fails_overwrites_nothing(void **state) {
  irg_sandbox *box = *state;
  import_rows(box);
  assert_irgate(box, 2, "history", "export", "-o", "./irgate.db");
  assert_irgate(box, 2, "history", "export", "-o", "b.json", "--run=9");
  assert_contains(box->err, "has no run 9");
  assert_irgate(box, 2, "history", "export", "-o", "b.json", "--backend=typo");
  assert_irgate(box, 2, "history", "export", "-o", "/dev/full");
  assert_irgate(box, 0, "history", "import", "b.json", "--label=iree", "--machine=m");
  assert_contains(box->out, "already there");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_file_becomes_one_run_once),
      irg_sandbox_test(what_is_exported_imports_as_it_was),
      irg_sandbox_test(bad_files_leave_no_history),
      cmocka_unit_test(times_are_iso_8601),
      irg_sandbox_test(no_text_in_a_csv_is_a_formula),
      irg_sandbox_test(an_export_that_fails_overwrites_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
