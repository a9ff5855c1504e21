// The backends of outside compilers, with shell scripts in the compilers' place.
#include "cli/testing/sandbox.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define IREE_WITH(options) ("iree:bin=" IMPOSTORS options)
#define XLA_WITH(options) ("xla:python=" IMPOSTORS "/python" options)
#define IREE IREE_WITH("")

enum { PATIENCE_MS = 60000 };

// `remark` is on the op's line, 2.
static void write_identity(irg_sandbox *box, const char *path, int count, const char *remark) {
  irg_write_text(path,
                 irg_sandbox_format(box,
                                    "func.func @main(%%x: tensor<%dxf32>) -> tensor<%dxf32> {\n"
                                    "  %%0 = stablehlo.convert %%x : tensor<%dxf32> // %s\n"
                                    "  return %%0 : tensor<%dxf32>\n"
                                    "}\n",
                                    count, count, count, remark, count));
}

// Returns the reading end of the FIFO that the impostors' children hold.
static int prepare_for(const char *tool, const char *deed) {
  setenv("TOOL", tool, true);
  setenv("DEED", deed, true);
  assert_int_equal(mkdir("temporary", 0700), 0);
  assert_int_equal(mkfifo("alive", 0600), 0);
  int alive = open("alive", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  assert_true(alive >= 0);
  return alive;
}

static ssize_t await_byte(int alive) {
  assert_int_equal(poll(&(struct pollfd){alive, POLLIN, 0}, 1, PATIENCE_MS), 1);
  return read(alive, &(char){0}, 1);
}

static void assert_no_process_is_left(int alive) {
  while (await_byte(alive) > 0) continue;
  close(alive);
  assert_int_equal(unlink("alive"), 0);
}

#define IN_TEMPORARY(...) IRG_WORDS("TMPDIR=temporary", IRGATE_PROGRAM, __VA_ARGS__)

static void run_suite(irg_sandbox *box, const char *spec, const char *status) {
  const char *timeout = strcmp(status, "timeout") == 0 ? "2" : "60";
  pid_t irgate = irg_sandbox_start(
      "env", IN_TEMPORARY("run", "s", "--backend", spec, "--jobs", "1", "--no-bench", "--no-db",
                          "--timeout", timeout, "--json", "-"));
  assert_int_equal(irg_sandbox_wait(box, irgate), 1);
}

static void a_misbehaving_iree_costs_one_case_and_leaves_nothing(void **state) {
  static const struct {
    const char *tool, *deed, *status, *phase, *message;
  } deeds[] = {
      {"iree-compile", "abort", "crash", "compile",
       "Assertion `isLegal(op)' failed.\niree-compile crashed with signal 15"},
      {"iree-compile", "shout", "error", "compile", "s/b.mlir:2:8: error: the last word\n"},
      {"iree-compile", "sulk", "error", "compile", "iree-compile succeeded, but wrote nothing"},
      {"iree-run-module", "abort", "crash", "execute", "iree-run-module crashed with signal 15"},
      {"iree-run-module", "hang", "timeout", "execute", "timed out"},
      {"iree-run-module", "sulk", "error", "execute", "left an output unwritten"},
  };
  irg_sandbox *box = *state;
  write_identity(box, "s/a.mlir", 4, "");
  write_identity(box, "s/b.mlir", 6, "");
  write_identity(box, "s/c.mlir", 8, "");
  for (int i = 0; i < IRG_COUNT_OF(deeds); i++) {
    int alive = prepare_for(deeds[i].tool, deeds[i].deed);
    run_suite(box, IREE, deeds[i].status);
    irg_assert_result(irg_sandbox_result(box, "s/a"), "pass", "compare", "");
    irg_assert_result(irg_sandbox_result(box, "s/b"), deeds[i].status, deeds[i].phase,
                      deeds[i].message);
    irg_assert_result(irg_sandbox_result(box, "s/c"), "pass", "compare", "");
    assert_int_equal(rmdir("temporary"), 0);
    assert_no_process_is_left(alive);
  }
}

static void a_misbehaving_jaxlib_is_replaced_and_leaves_nothing(void **state) {
  static const struct {
    const char *deed, *status, *message;
  } deeds[] = {{"abort", "crash", "XLA crashed with signal 15"},
               {"sulk", "crash", "XLA exited with status 0"},
               {"flood", "timeout", "timed out"}};
  irg_sandbox *box = *state;
  write_identity(box, "s/a.mlir", 4, "");
  write_identity(box, "s/b.mlir", 4, "");
  for (int i = 0; i < IRG_COUNT_OF(deeds); i++) {
    int alive = prepare_for("python", deeds[i].deed);
    run_suite(box, XLA_WITH(",source=converted"), deeds[i].status);
    irg_assert_result(irg_sandbox_result(box, "s/a"), deeds[i].status, "compile", deeds[i].message);
    irg_assert_result(irg_sandbox_result(box, "s/b"), "unsupported", "compile", "a fresh server");
    assert_int_equal(rmdir("temporary"), 0);
    assert_no_process_is_left(alive);
    assert_int_equal(unlink("started"), 0);
  }
}

static void killing_irgate_leaves_nothing(void **state) {
  irg_sandbox *box = *state;
  write_identity(box, "b.mlir", 6, "");
  int alive = prepare_for("iree-compile", "hang");
  pid_t irgate =
      irg_sandbox_start("env", IN_TEMPORARY("run", "b.mlir", "--backend", IREE, "--no-db"));
  assert_int_equal(await_byte(alive), 1);
  kill(irgate, SIGKILL);
  assert_int_equal(irg_sandbox_wait(box, irgate), -SIGKILL);
  assert_no_process_is_left(alive);
  for (int waited_ms = 0; rmdir("temporary") != 0; waited_ms++) {
    assert_true(waited_ms < PATIENCE_MS);
    usleep(1000);
  }
}

static void a_missing_compiler_stops_the_run_with_advice(void **state) {
  static const char *const refusals[][2] = {
      {"iree:bin=nowhere", "pip install iree-base-compiler"},
      {"xla:python=nowhere/python", "pip install jax"},
      {"pjrt", "pip install xla-cpu-pjrt"},
      {"pjrt:plugin=./nowhere.so", "pip install xla-cpu-pjrt"},
      {"pjrt:plugin=libm.so.6", "exports no GetPjrtApi"},
      {IREE_WITH(",target=gfx942"), "add mode=compile"},
      {IREE_WITH(",target=tpu"), "not 'tpu'"},
      {IREE_WITH(",mode=walk"), "the choices are: run compile"},
      {IREE_WITH(",bin=again"), "'bin' is given twice"},
      {IREE_WITH(",threads=0"), "threads is a number"},
      {XLA_WITH(",flag=xla_dump_to=x"), "starts with --"},
  };
  irg_sandbox *box = *state;
  write_identity(box, "a.mlir", 4, "");
  for (int i = 0; i < IRG_COUNT_OF(refusals); i++) {
    assert_irgate(box, 2, "run", "a.mlir", "--backend", refusals[i][0]);
    assert_contains(box->err, refusals[i][1]);
  }
}

static void backends_tries_the_installations_that_it_is_given(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "backends", "--backend", IREE_WITH(",mode=compile"));
  assert_contains(box->out, "iree  compiles only  IREE 0.0.1");
  assert_irgate(box, 2, "backends", "--backend", IREE, "--backend", "pjrt");
  assert_contains(box->out, "pip install xla-cpu-pjrt");
}

static const char *text_of(irg_sandbox *box, const char *path) {
  irg_text text;
  irg_error error;
  assert_ok(irg_file_read(path, &text, &error), error);
  const char *kept = irg_sandbox_format(box, "%s", text.data);
  free(text.data);
  return kept;
}

static void flags_arrive_as_they_are_and_replace_ours(void **state) {
  irg_sandbox *box = *state;
  write_identity(box, "a.mlir", 4, "");
  assert_irgate(
      box, 0, "run", "a.mlir", "--no-bench", "--backend",
      IREE_WITH(
          ",flag=--pipeline=a(b\\,c) $(touch ran); *,flag=--iree-llvmcpu-target-cpu=generic"));
  const char *arguments = text_of(box, "arguments");
  assert_contains(arguments,
                  "\n--pipeline=a(b,c) $(touch ran); *\n--iree-llvmcpu-target-cpu=generic\n");
  assert_null(strstr(arguments, "=host"));
  assert_false(irg_path_exists("ran"));
}

static void compiling_alone_is_never_a_pass(void **state) {
  irg_sandbox *box = *state;
  write_identity(box, "a.mlir", 4, "");
  assert_irgate(box, 0, "run", "a.mlir", "--backend", IREE_WITH(",target=gfx942,mode=compile"),
                "--json", "-");
  const json_t *result = irg_sandbox_result(box, "a");
  irg_assert_result(result, "compiled", "compile", "");
  assert_null(json_object_get(result, "latency_ns"));
  assert_true(irg_json_get_integer(result, "compile_ns") > 0);
  assert_true(irg_json_get_number(json_object_get(result, "metrics"), "artifact_bytes") == 8);
  assert_contains(box->out, "IREE 0.0.1 @ 012345678");
  // This release knows only the older flag.
  assert_contains(text_of(box, "arguments"), "\n--iree-hip-target=gfx942\n");
}

static void our_text_stands_in_only_for_one_that_is_unreadable(void **state) {
  irg_sandbox *box = *state;
  write_identity(box, "s/a.mlir", 4, "");
  write_identity(box, "s/b.mlir", 4, "unreadable");
  write_identity(box, "s/it's c.mlir", 4, "undistributable");
  assert_irgate(box, 1, "run", "s", "--backend", IREE, "--no-bench", "--jobs", "1", "--json", "-");
  assert_string_equal(irg_json_get_text(irg_sandbox_result(box, "s/a"), "source"), "original");
  assert_string_equal(irg_json_get_text(irg_sandbox_result(box, "s/b"), "source"), "converted");
  const json_t *failure = irg_sandbox_result(box, "s/it's c");
  irg_assert_result(failure, "error", "compile",
                    "s/it's c.mlir:2:8: error: 'func.func' op failed to distribute\n"
                    "op: stablehlo.convert\ntext: original");
  assert_contains(irg_json_get_text(failure, "reproduce"), "cat 's/it'\\''s c.mlir' | ");

  assert_irgate(box, 1, "run", "s/b.mlir", "--backend", IREE_WITH(",source=original"), "--json",
                "-");
  irg_assert_result(irg_sandbox_result(box, "b"), "error", "compile", "not registered");
}

static void convert_prints_what_a_compiler_got(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("log.txt",
                 "Some words before.\n"
                 "module {\n"
                 "  func.func @main() -> tensor<2000xf32> {\n"
                 "    %w = stablehlo.constant dense_resource<__elided__> : tensor<2000xf32>\n"
                 "    %0 = stablehlo.negate %w : tensor<2000xf32>\n"
                 "    return %0 : tensor<2000xf32>\n"
                 "  }\n"
                 "}\n"
                 "Some words after.\n");
  assert_irgate(box, 0, "convert", "log.txt", "--lifted");
  assert_contains(box->out, ": tensor<2000xf32>) -> (tensor<2000xf32>) {\n");
  assert_contains(box->out, "loc(\"<source>\":5:10)");
  assert_null(strstr(box->out, "constant"));
  assert_irgate(box, 0, "convert", "log.txt", "--original");
  assert_contains(box->out, "%0 = stablehlo.negate %w");
  assert_null(strstr(box->out, "Some words"));
  assert_irgate(box, 2, "convert", "log.txt", "--original", "--lifted");
}

static void attention_stays_an_op_for_iree_alone(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("a.mlir",
                 "!t = tensor<1x2x4xf32>\n"
                 "func.func @main(%x: !t, %s: tensor<f32>) -> (!t, tensor<?x2x4xf32>) {\n"
                 "  %scale = tensor.extract %s[] : tensor<f32>\n"
                 "  %0 = iree_linalg_ext.attention ins(%x, %x, %x, %scale : !t, !t, !t, f32)\n"
                 "       outs(%x : !t) -> !t\n"
                 "  %1 = tensor.cast %0 : !t to tensor<?x2x4xf32>\n"
                 "  %2 = util.optimization_barrier %1 : tensor<?x2x4xf32>\n"
                 "  return %0, %2 : !t, tensor<?x2x4xf32>\n"
                 "}\n");
  assert_irgate(box, 0, "convert", "a.mlir");
  assert_null(strstr(box->out, "attention"));
  assert_null(strchr(box->out, '?'));  // The barrier's result has its operand's type.
  assert_irgate(box, 0, "convert", "a.mlir", "--for-iree", "-o", "b.mlir");
  assert_contains(text_of(box, "b.mlir"), "tensor<1x2x4xf32>, f32, tensor<1x2x4xf32>) ->");
  assert_irgate(box, 0, "exec", "a.mlir", "--input", "1x2x4xf32=1 0 2 0 0 1 0 1", "--input",
                "f32=1");
  const char *expected = box->out;
  assert_irgate(box, 0, "exec", "b.mlir", "--input", "1x2x4xf32=1 0 2 0 0 1 0 1", "--input",
                "f32=1");
  assert_memory_equal(box->out, expected, strcspn(expected, "\n"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_misbehaving_iree_costs_one_case_and_leaves_nothing),
      irg_sandbox_test(a_misbehaving_jaxlib_is_replaced_and_leaves_nothing),
      irg_sandbox_test(killing_irgate_leaves_nothing),
      irg_sandbox_test(a_missing_compiler_stops_the_run_with_advice),
      irg_sandbox_test(backends_tries_the_installations_that_it_is_given),
      irg_sandbox_test(flags_arrive_as_they_are_and_replace_ours),
      irg_sandbox_test(compiling_alone_is_never_a_pass),
      irg_sandbox_test(our_text_stands_in_only_for_one_that_is_unreadable),
      irg_sandbox_test(convert_prints_what_a_compiler_got),
      irg_sandbox_test(attention_stays_an_op_for_iree_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
