#include "cli/testing/sandbox.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "tensor/npy.h"

static void forget_ci_environment(void) {
  static const char *const names[] = {
      "GITHUB_SHA",
      "GITHUB_REF_NAME",
      "GITHUB_HEAD_REF",
      "GITHUB_BASE_REF",
      "CI_COMMIT_SHA",
      "CI_COMMIT_REF_NAME",
      "BUILDKITE_COMMIT",
      "BUILDKITE_BRANCH",
      "CIRCLE_SHA1",
      "CIRCLE_BRANCH",
      "GIT_COMMIT",
      "BRANCH_NAME",
      "GIT_DIR",
      "GIT_INDEX_FILE",
      "GIT_WORK_TREE",
      "NO_COLOR",
      "GITHUB_RUN_ID",
      "GITHUB_RUN_ATTEMPT",
      "CI_PIPELINE_ID",
      "SLURM_ARRAY_JOB_ID",
      "GITHUB_EVENT_NAME",
      "GITHUB_EVENT_PATH",
      "GITHUB_REPOSITORY",
      "CI_PIPELINE_SOURCE",
      "CI_MERGE_REQUEST_IID",
      "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
      "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
      "CI_EXTERNAL_PULL_REQUEST_IID",
      "BUILDKITE_PULL_REQUEST",
  };
  for (int i = 0; i < IRG_COUNT_OF(names); i++) unsetenv(names[i]);
}

int irg_sandbox_enter(void **state) {
  irg_sandbox *box = *state = IRG_NEW(irg_sandbox, 1);
  const char *temporary = getenv("TMPDIR");
  if (!temporary) temporary = "/tmp";
  forget_ci_environment();
  setenv("GIT_CEILING_DIRECTORIES", temporary, 1);
  box->folder = irg_format("%s/irgate-test-XXXXXX", temporary);
  if (!mkdtemp(box->folder)) return -1;
  setenv("IRGATE_CACHE_DIR", irg_sandbox_format(box, "%s/.cache", box->folder), 1);
  return chdir(box->folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

int irg_sandbox_leave(void **state) {
  irg_sandbox *box = *state;
  int outcome = nftw(box->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  json_decref(box->report);
  irg_arena_free(&box->arena);
  free(box->folder);
  free(box);
  return outcome;
}

const char *irg_sandbox_format(irg_sandbox *box, const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) irg_test_fail("out of memory");
  return irg_arena_adopt(&box->arena, text);
}

pid_t irg_sandbox_start(const char *program, const char *const *words) {
  IRG_VECTOR(char *) argv = {0};
  IRG_PUSH(argv, irg_duplicate(program));
  for (; *words; words++) IRG_PUSH(argv, irg_duplicate(*words));
  IRG_PUSH(argv, NULL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int flags = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, ".out", flags, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ".err", flags, 0600);
  pid_t process = 0;
  int cause = posix_spawnp(&process, program, &actions, NULL, argv.items, environ);
  posix_spawn_file_actions_destroy(&actions);
  for (int i = 0; i < argv.count; i++) free(argv.items[i]);
  free(argv.items);
  if (cause) irg_test_fail("cannot start %s: %s", program, strerror(cause));
  return process;
}

const char *irg_sandbox_read(irg_sandbox *box, const char *path) {
  irg_text text;
  irg_error error;
  assert_ok(irg_file_read(path, &text, &error), error);
  return irg_arena_adopt(&box->arena, irg_text_take(&text));
}

int irg_sandbox_wait(irg_sandbox *box, pid_t process) {
  int status = 0;
  assert_int_equal(waitpid(process, &status, 0), process);
  box->out = irg_sandbox_read(box, ".out");
  box->err = irg_sandbox_read(box, ".err");
  json_decref(box->report);
  box->report = json_loads(box->out, 0, NULL);
  // A worker's leak would otherwise be a mere warning.
  if (strstr(box->err, "Sanitizer")) irg_test_fail("%s", box->err);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void irg_sandbox_expect(irg_sandbox *box, int exit_code, const char *const *words) {
  int actual = irg_sandbox_wait(box, irg_sandbox_start(IRGATE_PROGRAM, words));
  if (actual != exit_code) {
    irg_test_fail("exit code %d, not %d:\n%s\n%s", actual, exit_code, box->err, box->out);
  }
}

void irg_sandbox_shell(irg_sandbox *box, int exit_code, const char *line) {
  const char *script = irg_sandbox_format(box, "PATH=${0%%/*}:$PATH; %s", line);
  int actual =
      irg_sandbox_wait(box, irg_sandbox_start("sh", IRG_WORDS("-c", script, IRGATE_PROGRAM)));
  if (actual != exit_code) {
    irg_test_fail("%s: exit code %d, not %d:\n%s\n%s", line, actual, exit_code, box->err, box->out);
  }
}

static void make_parent(const char *path) {
  irg_error error;
  char *parent = irg_path_parent(path);
  assert_ok(irg_make_directories(parent, &error), error);
  free(parent);
}

void irg_write_text(const char *path, const char *text) {
  make_parent(path);
  irg_error error;
  assert_ok(irg_file_write(path, (irg_view[]){irg_view_of(text)}, 1, &error), error);
}

void irg_write_multiples(const char *path, int count, float factor) {
  make_parent(path);
  irg_error error;
  irg_tensor *tensor = irg_tensor_new(IRG_F32, &(irg_shape){1, {count}}, &error);
  assert_ok(tensor, error);
  for (int i = 0; i < count; i++) ((float *)tensor->data)[i] = factor * (float)(i + 1);
  assert_ok(irg_npy_write(path, tensor, &error), error);
  irg_tensor_release(tensor);
}

void irg_write_doubling_module(irg_sandbox *box, const char *path, int count) {
  const char *type = irg_sandbox_format(box, "tensor<%dxf32>", count);
  irg_write_text(path, irg_sandbox_format(box,
                                          "func.func @main(%%x: %s) -> %s {\n"
                                          "  %%0 = stablehlo.add %%x, %%x : %s\n"
                                          "  return %%0 : %s\n}\n",
                                          type, type, type, type));
}

void irg_write_doubling_case(irg_sandbox *box, const char *folder, int count) {
  irg_write_doubling_module(box, irg_sandbox_format(box, "%s/model.mlir", folder), count);
  irg_write_multiples(irg_sandbox_format(box, "%s/input_0.npy", folder), count, 1);
  irg_write_multiples(irg_sandbox_format(box, "%s/output_0.npy", folder), count, 2);
}

const json_t *irg_sandbox_result(const irg_sandbox *box, const char *name) {
  const json_t *results = json_object_get(box->report, "results");
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i);
    if (strcmp(irg_json_get_text(result, "case"), name) == 0) return result;
  }
  irg_test_fail("there is no result for %s in %s", name, box->out);
}

void irg_assert_result(const json_t *result, const char *status, const char *phase,
                       const char *message_part) {
  assert_contains(irg_json_get_text(result, "message"), message_part);
  assert_string_equal(irg_json_get_text(result, "status"), status);
  assert_string_equal(irg_json_get_text(result, "phase"), phase);
}

static int append_row(void *context, int count, char **values, char **names) {
  (void)names;
  irg_text *rows = context;
  if (rows->length) irg_text_append(rows, "\n");
  for (int i = 0; i < count; i++) {
    irg_text_format(rows, "%s%s", i ? "|" : "", values[i] ? values[i] : "NULL");
  }
  return 0;
}

const char *irg_sandbox_sql(irg_sandbox *box, const char *path, const char *sql) {
  sqlite3 *database = NULL;
  irg_text rows = {0};
  if (sqlite3_open(path, &database) != SQLITE_OK ||
      sqlite3_exec(database, sql, append_row, &rows, NULL) != SQLITE_OK) {
    irg_test_fail("%s: %s", sql, sqlite3_errmsg(database));
  }
  sqlite3_close(database);
  return irg_arena_adopt(&box->arena, irg_text_take(&rows));
}

const char *irg_sandbox_listed(irg_sandbox *box, const char *key) {
  const json_t *list = json_object_get(box->report, key);
  assert_true(json_is_array(list));
  const char *text = "";
  for (size_t i = 0; i < json_array_size(list); i++) {
    const json_t *item = json_array_get(list, i);
    text = irg_sandbox_format(box, "%s%s%s %s", text, i ? ", " : "",
                              irg_json_get_text(item, "case"), irg_json_get_text(item, "kind"));
  }
  return text;
}
