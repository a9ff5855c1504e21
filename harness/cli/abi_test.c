// What the optional parts of the backend ABI do to a result.
#include "cli/testing/sandbox.h"

#define DOUBLING                                            \
  "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {\n" \
  "  %y = stablehlo.add %x, %x : tensor<4xf32>\n"
#define END "  return %y : tensor<4xf32>\n}"

static void a_backend_may_keep_its_own_time_and_report(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("s/log.txt", "The compiler said:\n" DOUBLING END);
  irg_write_text("s/checked.mlir", DOUBLING "  check.expect_eq %y, %y : tensor<4xf32>\n" END);
  setenv("UNRULY_CLOCK_NS", "1234", 1);
  assert_irgate(box, 0, "run", "s/log.txt", "s/checked.mlir", "--backend", UNRULY, "--no-db",
                "--json", "-");
  unsetenv("UNRULY_CLOCK_NS");
  const json_t *result = irg_sandbox_result(box, "log");
  assert_int_equal(irg_json_get_integer(json_object_get(result, "latency_ns"), "median"), 1234);
  assert_int_equal(irg_json_get_integer(result, "compile_ns"), 777);
  assert_string_equal(irg_json_get_text(result, "source"), "original");
  const json_t *metrics = json_object_get(result, "metrics");
  assert_int_equal(json_object_size(metrics), 1);
  assert_int_equal(irg_json_get_number(metrics, "artifact_bytes"), strlen(DOUBLING END));
  assert_string_equal(irg_json_get_text(irg_sandbox_result(box, "checked"), "source"), "converted");
}

static void a_backend_that_only_compiles_never_passes(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "c", 4);
  assert_irgate(box, 0, "run", "c", "--backend", irg_unruly(box, "compiles_only=1,does=crash"),
                "--no-db", "--json", "-");
  const json_t *result = irg_sandbox_result(box, "c");
  irg_assert_result(result, "compiled", "compile", "");
  assert_non_null(json_object_get(result, "compile_ns"));
  assert_null(json_object_get(result, "latency_ns"));
}

static void a_tools_crash_keeps_its_command(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s/a", 4);
  irg_write_doubling_case(box, "s/b", 6);
  assert_irgate(box, 1, "run", "s", "--backend",
                irg_unruly(box, "does=lose_tool,in=compile,size=4"), "--jobs", "1", "--no-db",
                "--json", "-");
  irg_assert_result(irg_sandbox_result(box, "s/a"), "crash", "compile", "the tool aborted");
  assert_string_equal(irg_json_get_text(irg_sandbox_result(box, "s/a"), "reproduce"),
                      "tool --size 4");
  assert_null(json_object_get(irg_sandbox_result(box, "s/b"), "reproduce"));
}

static void failures_of_one_cause_are_shown_once(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s/a", 4);
  irg_write_doubling_case(box, "s/b", 16);
  assert_irgate(box, 1, "run", "s", "--backend", irg_unruly(box, "does=diagnose,in=compile"),
                "--no-db");
  assert_contains(box->out, "These 2 have one cause. The first:\n    no tile for 4xf32");
  assert_null(strstr(box->out, "16xf32"));
}

static void the_reference_is_weak_under_any_name(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_module(box, "m.mlir", 4);
  const char *spec = "plugin:path=" IRGATE_BUILD_DIR "/backends/reference.so";
  assert_irgate(box, 1, "run", "m.mlir", "--backend", spec, "--no-db", "--json", "-");
  irg_assert_result(irg_sandbox_result(box, "m"), "weak", "compare", "itself");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_backend_may_keep_its_own_time_and_report),
      irg_sandbox_test(a_backend_that_only_compiles_never_passes),
      irg_sandbox_test(a_tools_crash_keeps_its_command),
      irg_sandbox_test(failures_of_one_cause_are_shown_once),
      irg_sandbox_test(the_reference_is_weak_under_any_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
