#include "base/testing.h"

#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "history/database.h"

#define PATH "history.db"

static int enter_empty_folder(void **state) {
  const char *temporary = getenv("TMPDIR");
  char *folder = *state = irg_format("%s/irgate-test-XXXXXX", temporary ? temporary : "/tmp");
  return mkdtemp(folder) ? chdir(folder) : -1;
}

// Fails if the history left anything beside its file.
static int leave_folder(void **state) {
  unlink(PATH);
  int outcome = rmdir(*state);
  free(*state);
  return outcome;
}

static int append_row(void *rows, int count, char **values, char **names) {
  (void)names;
  for (int i = 0; i < count; i++) irg_text_format(rows, "%s;", values[i] ? values[i] : "NULL");
  return 0;
}

static char *query(const char *sql) {
  sqlite3 *database = NULL;
  irg_text rows = {0};
  assert_int_equal(sqlite3_open(PATH, &database), SQLITE_OK);
  assert_int_equal(sqlite3_exec(database, sql, append_row, &rows, NULL), SQLITE_OK);
  sqlite3_close(database);
  return irg_text_take(&rows);
}

static void assert_rows(const char *sql, const char *expected) {
  char *rows = query(sql);
  assert_string_equal(rows, expected);
  free(rows);
}

// Results are named "ops/add", "ops/1", "ops/2" and so on.
static bool record_run(int result_count, irg_error *error) {
  irg_run run = {.branch = "main", .machine = "AMD EPYC, 2 cores"};
  IRG_PUSH(run.backends,
           (irg_backend_record){"serial", "cpu", "threads=1", "0.2.0", .emulated = false});
  irg_history *history = irg_history_open(PATH, IRG_HISTORY_WRITE, error);
  bool ok = history && irg_history_begin_shard(history, &run, NULL, error);
  for (int i = 0; ok && i < result_count; i++) {
    irg_result result = {
        .case_name = i ? irg_format("ops/%d", i) : irg_duplicate("ops/add"),
        .file = irg_duplicate("ops.mlir"),
        .fingerprint = irg_format("%064d", i),
        .status = IRG_STATUS_PASS,
        .max_abs = NAN,
    };
    for (int sample = 4; sample > 0; sample--) IRG_PUSH(result.samples_ns, INT64_C(10) * sample);
    ok = irg_history_add_result(history, &run, &result, error);
    irg_result_free(&result);
  }
  ok = ok && irg_history_finish_run(history, error);
  irg_history_close(history);
  irg_run_free(&run);
  return ok;
}

static void load_fixture(int version) {
  char *path = irg_format(IRGATE_SOURCE_DIR "/harness/history/testdata/version_%d.sql", version);
  irg_text script;
  irg_error error;
  assert_ok(irg_file_read(path, &script, &error), error);
  unlink(PATH);
  assert_rows(script.data, "");
  free(script.data);
  free(path);
}

static irg_run_list list_runs(void) {
  irg_error error;
  irg_history *history = irg_history_open(PATH, IRG_HISTORY_READ, &error);
  irg_run_list list;
  assert_ok(history && irg_history_list_runs(history, &list, &error), error);
  irg_history_close(history);
  return list;
}

static void every_version_opens_and_its_series_go_on(void **state) {
  (void)state;
  for (int version = 1; version <= irg_schema_version(); version++) {
    load_fixture(version);
    irg_run_list list = list_runs();
    assert_int_equal(list.runs.count, 2);
    const irg_run_summary *runs = list.runs.items;
    assert_true(runs[0].finished && !runs[1].finished);
    assert_string_equal(runs[0].backends, "serial");
    assert_string_equal(runs[1].commit, "");
    assert_int_equal(runs[0].counts[IRG_STATUS_PASS], 1);
    assert_int_equal(runs[0].counts[IRG_STATUS_ERROR], 1);
    assert_int_equal(runs[1].counts[IRG_STATUS_FAIL], 1);
    irg_run_list_free(&list);

    irg_error error;
    assert_ok(record_run(1, &error), error);
    assert_rows("SELECT count(*) FROM series", "2;");
    assert_rows(
        "SELECT run, version, max_abs, latency_ns, samples_ns FROM measurements "
        "WHERE case_name = 'ops/add' AND status = 'pass' ORDER BY run",
        "1;0.1.0;1.0e-07;200;[199,200,204];3;0.2.0;NULL;25;[40,30,20,10];");
  }
}

// This fails if a released migration is edited.
static void a_new_file_has_the_schema_of_a_migrated_one(void **state) {
  (void)state;
  const char *schema = "SELECT sql FROM sqlite_master ORDER BY name";
  irg_error error;
  assert_ok(record_run(0, &error), error);
  char *fresh = query(schema);
  for (int version = 1; version <= irg_schema_version(); version++) {
    load_fixture(version);
    assert_ok(record_run(0, &error), error);
    assert_rows(schema, fresh);
  }
  free(fresh);
}

static void a_reader_sees_what_is_written_after_an_upgrade(void **state) {
  (void)state;
  load_fixture(1);
  irg_error error;
  irg_history *reader = irg_history_open(PATH, IRG_HISTORY_READ, &error);
  assert_ok(reader, error);
  json_t *detail = irg_history_read_detail(reader, 1, 1, &error);
  assert_ok(detail, error);
  assert_null(json_object_get(detail, "needed"));
  json_decref(detail);

  assert_ok(record_run(1, &error), error);
  assert_rows("UPDATE results SET needed = 'tf32' WHERE shard = 3", "");
  detail = irg_history_read_detail(reader, 3, 1, &error);
  assert_ok(detail, error);
  assert_string_equal(irg_json_get_text(detail, "needed"), "tf32");
  json_decref(detail);
  irg_history_close(reader);
}

static void a_results_sharpness_is_stored(void **state) {
  (void)state;
  irg_run run = {.branch = "main", .machine = "m"};
  IRG_PUSH(run.backends, (irg_backend_record){"cpu", "cpu", "", "1", .emulated = false});
  IRG_PUSH(run.results, (irg_result){.case_name = irg_duplicate("a"),
                                     .file = irg_duplicate("a"),
                                     .has_detects = true,
                                     .detects = 0.5,
                                     .needed = irg_duplicate("tf32"),
                                     .yardstick = irg_duplicate("2 tf32")});
  IRG_PUSH(run.results, (irg_result){.case_name = irg_duplicate("b"),
                                     .file = irg_duplicate("b"),
                                     .input_set = irg_duplicate("large")});
  irg_error error;
  irg_history *history = irg_history_open(PATH, IRG_HISTORY_WRITE, &error);
  assert_ok(history && irg_history_add_run(history, &run, &error), error);
  irg_history_close(history);
  irg_run_free(&run);
  assert_rows("SELECT detects, needed, input_set, yardstick FROM measurements ORDER BY case_name",
              "0.5;tf32;NULL;2 tf32;NULL;NULL;large;NULL;");
}

static void assert_refused_untouched(irg_history_access access, const char *message_part) {
  irg_error error;
  irg_text before;
  irg_text after;
  assert_ok(irg_file_read(PATH, &before, &error), error);
  assert_null(irg_history_open(PATH, access, &error));
  assert_contains(error.message, PATH);
  assert_contains(error.message, message_part);
  assert_ok(irg_file_read(PATH, &after, &error), error);
  assert_int_equal(before.length, after.length);
  assert_memory_equal(before.data, after.data, before.length);
  free(before.data);
  free(after.data);
}

static void assert_always_refused(const char *message_part) {
  assert_refused_untouched(IRG_HISTORY_READ, message_part);
  assert_refused_untouched(IRG_HISTORY_WRITE, message_part);
  assert_int_equal(unlink(PATH), 0);
}

static void overwrite(const char *mode, long offset, int count) {
  FILE *file = fopen(PATH, mode);
  if (!file || fseek(file, offset, SEEK_SET) != 0) irg_test_fail("cannot open " PATH);
  for (int i = 0; i < count; i++) fputc('x', file);
  assert_int_equal(fclose(file), 0);
}

static void foreign_and_newer_files_are_refused_untouched(void **state) {
  (void)state;
  overwrite("wb", 0, 1);
  assert_always_refused("not an irgate history");
  overwrite("wb", 0, 5000);
  assert_always_refused("not an irgate history");
  assert_rows("CREATE TABLE recipes (name)", "");
  assert_always_refused("another program's database");

  irg_error error;
  assert_ok(record_run(1, &error), error);
  assert_rows("PRAGMA user_version = 1000", "");
  assert_always_refused("newer irgate");
}

static void a_damaged_file_is_refused_untouched(void **state) {
  (void)state;
  enum { PAGE_BYTES = 4096 };
  irg_error error;
  assert_ok(record_run(300, &error), error);
  assert_int_equal(truncate(PATH, 20L * PAGE_BYTES), 0);
  assert_always_refused("damaged");

  // Appending a run would never touch this page.
  assert_ok(record_run(300, &error), error);
  overwrite("r+b", 20L * PAGE_BYTES, PAGE_BYTES);
  assert_refused_untouched(IRG_HISTORY_WRITE, "damaged");
}

static void writers_that_start_at_once_lose_nothing(void **state) {
  (void)state;
  enum { WRITERS = 8, RESULTS = 50, REPEATS = 5 };
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    unlink(PATH);
    for (int i = 0; i < WRITERS; i++) {
      if (fork() != 0) continue;
      irg_error error;
      bool ok = record_run(RESULTS, &error);
      if (!ok) fprintf(stderr, "%s\n", error.message);
      _exit(!ok);
    }
    for (int i = 0; i < WRITERS; i++) {
      int status = -1;
      wait(&status);
      assert_int_equal(status, 0);
    }
    assert_rows(
        "SELECT count(*), count(DISTINCT series), count(DISTINCT program) FROM results;"
        "SELECT count(DISTINCT uid), count(finished) FROM shards; PRAGMA integrity_check",
        "400;50;50;8;8;ok;");
  }
}

#define test_in_folder(test) cmocka_unit_test_setup_teardown(test, enter_empty_folder, leave_folder)

int main(void) {
  const struct CMUnitTest tests[] = {
      test_in_folder(every_version_opens_and_its_series_go_on),
      test_in_folder(a_new_file_has_the_schema_of_a_migrated_one),
      test_in_folder(a_reader_sees_what_is_written_after_an_upgrade),
      test_in_folder(a_results_sharpness_is_stored),
      test_in_folder(foreign_and_newer_files_are_refused_untouched),
      test_in_folder(a_damaged_file_is_refused_untouched),
      test_in_folder(writers_that_start_at_once_lose_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
