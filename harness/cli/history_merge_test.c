#include "cli/testing/sandbox.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "history/history.h"
#include "net/tree.h"

#define sql(path, query) irg_sandbox_sql(box, path, query)

static void write_cases(irg_sandbox *box) {
  for (int i = 0; i < 4; i++) irg_write_doubling_case(box, irg_sandbox_format(box, "s/%d", i), 2);
}

// Runs a shard of two into NAME.db. `flag` tells its run from others.
static void run_shard(irg_sandbox *box, const char *name, const char *shard, const char *flag) {
  assert_irgate(box, 0, "run", "s", "--backend=reference", "--no-bench", "--branch=main", "--shard",
                shard, "--db", irg_sandbox_format(box, "%s.db", name), flag);
}

static irg_digest digest_of(const char *path) {
  irg_digest digest;
  irg_error error;
  assert_ok(irg_digest_path(path, &digest, &error), error);
  return digest;
}

static void expect_refusal(irg_sandbox *box, const char *file, const char *message) {
  irg_digest before = digest_of("irgate.db");
  assert_irgate(box, 2, "history", "merge", "other.db", file);
  assert_contains(box->err, message);
  assert_string_equal(digest_of("irgate.db").text, before.text);
}

static void shards_join_in_any_order_and_only_once(void **state) {
  irg_sandbox *box = *state;
  write_cases(box);
  run_shard(box, "1", "1/2", "--run-key=k");
  run_shard(box, "2", "2/2", "--run-key=k");
  assert_irgate(box, 0, "history", "merge", "2.db");
  assert_contains(box->out, "run 1 has 1 of 2 finished shards");
  const char *url = irg_sandbox_format(box, "file://%s/1.db", box->folder);
  assert_irgate(box, 0, "history", "merge", url, "2.db", "--print-run");
  assert_string_equal(box->out, "1\n");
  assert_string_equal(
      sql("irgate.db", "SELECT run, case_name, status FROM measurements ORDER BY 2"),
      "1|s/0|pass\n1|s/1|pass\n1|s/2|pass\n1|s/3|pass");

  irg_digest before = digest_of("irgate.db");
  assert_irgate(box, 0, "history", "merge", "1.db", "2.db", "1.db", "irgate.db");
  assert_contains(box->out, "has all of this already");
  assert_string_equal(digest_of("irgate.db").text, before.text);
}

static void another_night_cannot_fill_a_gap(void **state) {
  irg_sandbox *box = *state;
  write_cases(box);
  setenv("GITHUB_RUN_ID", "7", 1);
  setenv("GITHUB_RUN_ATTEMPT", "1", 1);
  run_shard(box, "old", "2/2", "--commit=c");
  setenv("GITHUB_RUN_ATTEMPT", "2", 1);
  run_shard(box, "new", "1/2", "--commit=c");
  assert_irgate(box, 0, "history", "merge", "new.db", "old.db");
  assert_string_equal(sql("irgate.db",
                          "SELECT run_key, number FROM shards JOIN runs ON runs.id = run"
                          " ORDER BY run"),
                      "github-7-1|2\ngithub-7-2|1");
  assert_irgate(box, 1, "gate");
  assert_contains(box->out, "shard");
}

static void a_shard_that_does_not_fit_stops_the_whole_merge(void **state) {
  irg_sandbox *box = *state;
  write_cases(box);
  // So that the key is the one of last resort, wherever this test runs.
  unsetenv("BUILDKITE_BUILD_ID");
  unsetenv("CIRCLE_WORKFLOW_ID");
  unsetenv("BUILD_TAG");
  run_shard(box, "irgate", "1/2", NULL);
  run_shard(box, "other", "1/2", "--run-key=other");
  run_shard(box, "twin", "1/2", NULL);
  expect_refusal(box, "twin.db", "a different shard of that number");
  run_shard(box, "seed", "2/2", "--seed=1");
  expect_refusal(box, "seed.db", "another --seed");
  run_shard(box, "stale", "2/2", NULL);
  sql("stale.db", "UPDATE runs SET time = strftime('%Y-%m-%dT%H:%M:%fZ', time, '-1 day')");
  expect_refusal(box, "stale.db", "12 hours");

  expect_refusal(box, "absent.db", "absent.db: No such file");
  expect_refusal(box, "s/0/model.mlir", "is not an irgate history");
  assert_int_equal(truncate("twin.db", 20000), 0);
  expect_refusal(box, irg_sandbox_format(box, "file://%s/twin.db", box->folder),
                 "the URL in argument 2 is damaged");
}

static void a_shard_that_was_merged_while_it_ran_is_completed(void **state) {
  irg_sandbox *box = *state;
  irg_error error;
  irg_history *history = irg_history_open("live.db", IRG_HISTORY_WRITE, &error);
  irg_backend_record backend = {"cpu", "cpu", "", "1", .emulated = false};
  irg_run run = {.branch = "main", .machine = "m", .backends = {&backend, 1, 1}};
  irg_result result = {.case_name = (char[]){"a"}, .file = (char[]){"a.mlir"}};
  assert_ok(history && irg_history_begin_shard(history, &run, NULL, &error) &&
                irg_history_add_result(history, &run, &result, &error),
            error);
  assert_irgate(box, 0, "history", "merge", "live.db");
  assert_contains(box->out, "0 of 1 finished shard");
  assert_irgate(box, 0, "history", "merge", "live.db");
  assert_contains(box->out, "has all of this already");

  result.case_name[0] = 'b';
  assert_ok(irg_history_add_result(history, &run, &result, &error) &&
                irg_history_finish_run(history, &error),
            error);
  irg_history_close(history);
  assert_irgate(box, 0, "history", "merge", "live.db");
  assert_contains(box->out, "1 of 1 finished shard");
  assert_string_equal(sql("irgate.db", "SELECT run, case_name FROM measurements"), "1|a\n1|b");
}

// It goes by the schema, so a table or a column that the merge does not know fails here.
static void every_column_of_every_table_arrives(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s", 2);
  assert_irgate(box, 0, "run", "s", "--backend=reference", "--no-bench", "--db=a.db");
  sql("a.db",
      "INSERT INTO acceptances (uid, series, kind, branch, run_time, time, reason) "
      "VALUES ('u', 1, 'latency', 'main', 't1', 't2', 'why')");
  irg_view columns = irg_view_of(
      sql("a.db",
          "SELECT 'UPDATE ' || t.name || ' SET ' || c.name || ' = coalesce(' || c.name || "
          "', ' || (c.cid + 100) || ')' FROM sqlite_master t, pragma_table_info(t.name) c "
          "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"));
  while (columns.length) {
    irg_view update = irg_view_split(&columns, '\n');
    sql("a.db", irg_sandbox_format(box, "%.*s", IRG_VIEW_ARGS(update)));
  }
  assert_irgate(box, 0, "history", "merge", "a.db", "a.db");
  irg_view tables = irg_view_of(sql("a.db", "SELECT name FROM sqlite_master WHERE type = 'table'"));
  while (tables.length) {
    irg_view table = irg_view_split(&tables, '\n');
    const char *query = irg_sandbox_format(box, "SELECT * FROM %.*s", IRG_VIEW_ARGS(table));
    assert_string_not_equal(sql("a.db", query), "");
    assert_string_equal(sql("irgate.db", query), sql("a.db", query));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(shards_join_in_any_order_and_only_once),
      irg_sandbox_test(another_night_cannot_fill_a_gap),
      irg_sandbox_test(a_shard_that_does_not_fit_stops_the_whole_merge),
      irg_sandbox_test(a_shard_that_was_merged_while_it_ran_is_completed),
      irg_sandbox_test(every_column_of_every_table_arrives),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
