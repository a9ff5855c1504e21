// The backend as users meet it. What each op computes is tested by the suites.
#include "cli/testing/sandbox.h"

#define EMULATOR "hip:device=emulator"

static const json_t *run_module(irg_sandbox *box, int exit_code, const char *signature,
                                const char *body) {
  irg_write_text("case.mlir",
                 irg_sandbox_format(box, "func.func @main%s {\n%s\n}\n", signature, body));
  assert_irgate(box, exit_code, "run", "case.mlir", "--backend", EMULATOR, "--no-db", "--json",
                "-");
  return irg_sandbox_result(box, "case");
}

static int64_t metric(const json_t *result, const char *name) {
  const json_t *value = json_object_get(json_object_get(result, "metrics"), name);
  assert_true(json_is_number(value));
  return (int64_t)json_number_value(value);
}

static void an_emulated_result_has_counts_and_no_latency(void **state) {
  const json_t *result = run_module(
      *state, 0,
      "(%a: tensor<128x256xf8E4M3FNUZ>, %b: tensor<256x256xf8E4M3FNUZ>) -> tensor<128x256xf32>",
      "%r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [1]\n"
      "  : (tensor<128x256xf8E4M3FNUZ>, tensor<256x256xf8E4M3FNUZ>) -> tensor<128x256xf32>\n"
      "return %r : tensor<128x256xf32>");
  assert_string_equal(irg_json_get_text(result, "status"), "pass");
  assert_string_equal(irg_json_get_text(result, "execution"), "emulated");
  assert_false(json_is_object(json_object_get(result, "latency_ns")));
  assert_int_equal(metric(result, "launches"), 1);
  assert_int_equal(metric(result, "matrix_instructions"), 128 * 256 * 256 / (32 * 32 * 16));
  assert_true(metric(result, "instructions") > metric(result, "matrix_instructions"));
  assert_int_equal(metric(result, "lds_bytes"), 2 * 128 * 128);
  assert_in_range(metric(result, "vector_registers"), 64, 256);
}

static void views_and_constants_cost_no_launch(void **state) {
  const json_t *result = run_module(
      *state, 0, "(%x: tensor<8x4xf32>) -> tensor<4x8xf32>",
      "%i = stablehlo.iota dim = 1 : tensor<4x8xf32>\n"
      "%s = stablehlo.sine %i : tensor<4x8xf32>\n"
      "%t = stablehlo.transpose %x, dims = [1, 0] : (tensor<8x4xf32>) -> tensor<4x8xf32>\n"
      "%r = stablehlo.add %s, %t : tensor<4x8xf32>\n"
      "return %r : tensor<4x8xf32>");
  assert_int_equal(metric(result, "launches"), 1);
}

static void what_has_no_kernel_is_named(void **state) {
  irg_assert_result(run_module(*state, 1, "(%x: tensor<4xf32>) -> tensor<4xf32>",
                               "%r = stablehlo.cbrt %x : tensor<4xf32>\nreturn %r : tensor<4xf32>"),
                    "unsupported", "compile",
                    "case.mlir:2:6: error: the hip backend has no kernel for cbrt");
  irg_assert_result(run_module(*state, 1, "(%x: tensor<4xf8E4M3FN>) -> tensor<4xf8E4M3FN>",
                               "%r = stablehlo.abs %x : tensor<4xf8E4M3FN>\n"
                               "return %r : tensor<4xf8E4M3FN>"),
                    "unsupported", "compile", "no kernel for abs on f8E4M3FN");
}

static void bad_options_are_refused(void **state) {
  irg_sandbox *box = *state;
  static const char *const rows[][2] = {
      {"hip:devise=0", "unknown option \"devise\""},
      {"hip:device=-1", "a card's number or \"emulator\", not \"-1\""},
      {"hip:library=./absent.so", "the HIP runtime does not load"},
      {EMULATOR ",library=libm.so.6", "which the emulator does not use"},
      {EMULATOR ",code=absent.co", "absent.co"},
      {EMULATOR ",code=case.mlir", "case.mlir: it is not a linked code object"},
  };
  irg_write_doubling_module(box, "case.mlir", 4);
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    assert_irgate(box, 2, "run", "case.mlir", "--backend", rows[i][0], "--no-db");
    assert_contains(box->err, rows[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(an_emulated_result_has_counts_and_no_latency),
      irg_sandbox_test(views_and_constants_cost_no_launch),
      irg_sandbox_test(what_has_no_kernel_is_named),
      irg_sandbox_test(bad_options_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
