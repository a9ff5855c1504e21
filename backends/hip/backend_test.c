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

static void a_chain_is_one_launch_and_so_is_a_sum_of_one(void **state) {
  const json_t *result = run_module(
      *state, 0, "(%x: tensor<8x40xf32>, %b: tensor<40xf32>) -> tensor<8x40xf32>",
      "%w = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<40xf32>) -> tensor<8x40xf32>\n"
      "%s = stablehlo.subtract %x, %w : tensor<8x40xf32>\n"
      "%e = stablehlo.exponential %s : tensor<8x40xf32>\n"
      "%z = stablehlo.constant dense<0.0> : tensor<f32>\n"
      "%t = stablehlo.reduce(%e init: %z) applies stablehlo.add across dimensions = [1]\n"
      "  : (tensor<8x40xf32>, tensor<f32>) -> tensor<8xf32>\n"
      "%u = stablehlo.broadcast_in_dim %t, dims = [0] : (tensor<8xf32>) -> tensor<8x40xf32>\n"
      "%d = stablehlo.divide %e, %u : tensor<8x40xf32>\n"
      "%r = stablehlo.tanh %d : tensor<8x40xf32>\n"
      "return %r : tensor<8x40xf32>");
  assert_int_equal(metric(result, "launches"), 2);
  assert_int_equal(metric(result, "spills"), 0);
}

static void a_thin_product_is_not_padded_to_a_whole_tile(void **state) {
  const json_t *result =
      run_module(*state, 0, "(%a: tensor<2x64xf16>, %b: tensor<256x64xf16>) -> tensor<2x256xf32>",
                 "%r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [1]\n"
                 "  : (tensor<2x64xf16>, tensor<256x64xf16>) -> tensor<2x256xf32>\n"
                 "return %r : tensor<2x256xf32>");
  assert_int_equal(metric(result, "matrix_instructions"), 32 * 256 * 64 / (32 * 32 * 8));
}

static void a_long_running_sum_is_not_a_sum_for_each_element(void **state) {
  static const char *const paddings[] = {"1999, 0", "0, 1999"};
  for (int i = 0; i < IRG_COUNT_OF(paddings); i++) {
    const json_t *result =
        run_module(*state, 0, "(%x: tensor<2000xf32>) -> tensor<2000xf32>",
                   irg_sandbox_format(*state,
                                      "%%z = stablehlo.constant dense<0.0> : tensor<f32>\n"
                                      "%%r = \"stablehlo.reduce_window\"(%%x, %%z) ({\n"
                                      "^bb0(%%a: tensor<f32>, %%b: tensor<f32>):\n"
                                      "  %%s = stablehlo.add %%a, %%b : tensor<f32>\n"
                                      "  stablehlo.return %%s : tensor<f32>\n"
                                      "}) {window_dimensions = array<i64: 2000>,\n"
                                      "    padding = dense<[[%s]]> : tensor<1x2xi64>}\n"
                                      "  : (tensor<2000xf32>, tensor<f32>) -> tensor<2000xf32>\n"
                                      "return %%r : tensor<2000xf32>",
                                      paddings[i]));
    assert_true(metric(result, "bytes_moved") < 2000 * 2000);
  }
}

static void a_complex_number_over_zero_is_infinite(void **state) {
  run_module(*state, 0, "()",
             "%x = util.unfoldable_constant dense<(1.0, -2.0)> : tensor<complex<f32>>\n"
             "%y = util.unfoldable_constant dense<(0.0, 0.0)> : tensor<complex<f32>>\n"
             "%r = stablehlo.divide %x, %y : tensor<complex<f32>>\n"
             "check.expect_eq_const %r, dense<(0x7F800000, 0xFF800000)> : tensor<complex<f32>>\n"
             "return");
}

static void what_has_no_kernel_is_named(void **state) {
  irg_assert_result(run_module(*state, 1, "(%x: tensor<4xf64>) -> tensor<4xf64>",
                               "%r = stablehlo.cbrt %x : tensor<4xf64>\nreturn %r : tensor<4xf64>"),
                    "unsupported", "compile",
                    "case.mlir:2:6: error: the hip backend has no kernel for cbrt on f64");
  irg_assert_result(run_module(*state, 1, "(%x: tensor<4xf8E3M4>) -> tensor<4xf8E3M4>",
                               "%r = stablehlo.abs %x : tensor<4xf8E3M4>\n"
                               "return %r : tensor<4xf8E3M4>"),
                    "unsupported", "compile", "no kernel for abs on f8E3M4");
}

static void the_emulator_is_known_under_any_name(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "backends", "--backend",
                "hip:library=" IRGATE_BUILD_DIR "/backends/emulator/libamdhip64.so.7");
  assert_contains(box->out, "emulated");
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
      irg_sandbox_test(a_chain_is_one_launch_and_so_is_a_sum_of_one),
      irg_sandbox_test(a_thin_product_is_not_padded_to_a_whole_tile),
      irg_sandbox_test(a_long_running_sum_is_not_a_sum_for_each_element),
      irg_sandbox_test(a_complex_number_over_zero_is_infinite),
      irg_sandbox_test(what_has_no_kernel_is_named),
      irg_sandbox_test(the_emulator_is_known_under_any_name),
      irg_sandbox_test(bad_options_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
