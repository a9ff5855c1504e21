// GPU kernels through exec, run and inspect, and the warnings that they share with tensor programs.
#include "cli/testing/sandbox.h"

#include "base/file.h"

// Narrows the 4 floats of binding 0 to fp8 at line 9, and widens them again into binding 1.
#define KERNEL(name)                                                                         \
  "\"func.func\"() <{function_type = () -> (), sym_name = \"" name                           \
  "\"}> ({\n"                                                                                \
  "%0 = \"gpu.thread_id\"() <{dimension = #gpu<dim x>}> : () -> index\n"                     \
  "%1 = \"hal.interface.constant.load\"() {ordinal = 0 : index} : () -> index\n"             \
  "%2 = \"hal.interface.binding.subspan\"(%1) {binding = 0} : (index) -> memref<4xf32, 1>\n" \
  "%3 = \"hal.interface.binding.subspan\"() {binding = 1} : () -> memref<4xf32, 1>\n"        \
  "%4 = \"memref.load\"(%2, %0) : (memref<4xf32, 1>, index) -> f32\n"                        \
  "%5 = \"arith.constant\"() <{value = 4.480000e+02 : f32}> : () -> f32\n"                   \
  "%6 = \"arith.minimumf\"(%4, %5) : (f32, f32) -> f32\n"                                    \
  "%7 = \"arith.truncf\"(%6) : (f32) -> f8E4M3FNUZ\n"                                        \
  "%8 = \"arith.extf\"(%7) : (f8E4M3FNUZ) -> f32\n"                                          \
  "\"memref.store\"(%8, %3, %0) : (f32, memref<4xf32, 1>, index) -> ()\n"                    \
  "\"func.return\"() : () -> ()\n"                                                           \
  "}) {gpu.known_block_size = array<i32: 4, 1, 1>} : () -> ()\n"

// As a compiler's error has it: the kernel starts at line 5.
#define LOG                                                                           \
  "a.mlir:4:1: error: 'func.func' op failed to distribute\n%1 = my.attention %0\n^\n" \
  "a.mlir:4:1: note: see current operation:\n" KERNEL("first") KERNEL("second")

static void write_launch(irg_sandbox *box, const char *path, const char *value, const char *type) {
  irg_write_text(
      path,
      irg_sandbox_format(box,
                         "{\"constants\": [4000000000], \"inputs\": [{\"binding\": 0, \"offset\": "
                         "4000000000, \"value\": \"%s\"}], \"outputs\": [{\"binding\": 1, "
                         "\"type\": \"%s\"}]}",
                         value, type));
}

static void a_kernel_runs_straight_from_a_log(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("error.txt", LOG);
  irg_write_multiples("data/x.npy", 4, 8.5F);
  write_launch(box, "data/go.json", "@x.npy", "2x2xf32");
  assert_irgate(box, 0, "exec", "error.txt", "--launch", "data/go.json", "--output-dir", "out");
  assert_contains(box->out, "output 0: 2x2xf32=8 16 26 32\n");
  assert_string_equal(box->err, "");
  assert_true(irg_path_exists("out/output_0.npy"));

  write_launch(box, "go.json", "4xf32=1 2 inf 4", "4xf32");
  assert_irgate(box, 0, "exec", "error.txt", "--launch", "go.json");
  assert_contains(box->err, "error.txt:13:6: warning: arith.truncf makes NaN in %7 from 448");
  assert_irgate(box, 0, "exec", "error.txt", "--launch", "go.json", "--function", "second");
  assert_contains(box->err, "error.txt:26:6: warning");
  assert_irgate(box, 2, "exec", "error.txt", "--launch", "go.json", "--function", "third");
  assert_contains(box->err, "there are: @first in module");
}

static void a_launch_that_does_not_suit_is_refused(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("k.mlir", KERNEL("k"));
  assert_irgate(box, 2, "exec", "k.mlir");
  assert_contains(box->err, "k.mlir: error: this is a GPU kernel, which needs a launch");
  static const char *const cases[][3] = {
      {"4xf64=1", "4xf32",
       "go.json: error: inputs[0]: it is of f64, but the kernel takes binding 0 for f32"},
      {"4xf32=1", "4xi32", "go.json: error: outputs[0]: it is of i32"},
      {"@lost.npy", "4xf32", "lost.npy"},
      {"1 2 3 4", "4xf32", "write a value as"},
      {"3xf32=1", "4xf32", "k.mlir:6:6: error: memref.load: it reads %2[3], which is unwritten"},
      {"4xf32=1", "5xf32", "the kernel left element [4] of output 0 unwritten"},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    write_launch(box, "go.json", cases[i][0], cases[i][1]);
    assert_irgate(box, 2, "exec", "k.mlir", "--launch", "go.json");
    assert_contains(box->err, cases[i][2]);
  }
  irg_write_doubling_module(box, "tensors.mlir", 4);
  assert_irgate(box, 2, "exec", "tensors.mlir", "--launch", "go.json");
  assert_contains(box->err, "no GPU kernel");
}

static void a_folder_with_a_launch_is_one_case(void **state) {
  irg_sandbox *box = *state;
  static const char *const names[] = {"right", "wrong", "faulty", "bare"};
  for (int i = 0; i < IRG_COUNT_OF(names); i++) {
    irg_write_text(irg_sandbox_format(box, "s/%s/model.log", names[i]), LOG);
    write_launch(box, irg_sandbox_format(box, "s/%s/launch.json", names[i]),
                 i == 2 ? "2xf32=1 2" : "4xf32=1 2 3 4", "4xf32");
    if (i < 3)
      irg_write_multiples(irg_sandbox_format(box, "s/%s/output_0.npy", names[i]), 4,
                          i ? 1.001F : 1);
  }
  assert_irgate(box, 1, "run", "s", "--backend", "reference", "--json", "-");
  assert_int_equal(json_array_size(json_object_get(box->report, "results")), 4);
  irg_assert_result(irg_sandbox_result(box, "s/right"), "pass", "compare", "");
  irg_assert_result(irg_sandbox_result(box, "s/wrong"), "fail", "compare", "4 of 4 elements");
  irg_assert_result(irg_sandbox_result(box, "s/faulty"), "error", "execute",
                    "model.log:10:6: error");
  irg_assert_result(irg_sandbox_result(box, "s/bare"), "weak", "compare", "no output_0.npy");
  assert_irgate(box, 1, "run", "s/right", "--backend", "cpu", "--no-db", "--json", "-");
  irg_assert_result(irg_sandbox_result(box, "right"), "unsupported", "compile", "reference");
  assert_irgate(box, 0, "exec", "s/right");
  assert_contains(box->out, "4xf32=1 2 3 4\n");
  irg_write_multiples("s/right/output_0.npy", 3, 1);
  assert_irgate(box, 1, "run", "s/right", "--backend", "reference", "--no-db");
  assert_contains(box->out, "output_0.npy is 3xf32, but the launch has 4xf32");
}

static void inspect_describes_a_kernel_and_its_overflow(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("k.mlir", KERNEL("k"));
  assert_irgate(box, 0, "inspect", "k.mlir");
  assert_contains(box->out, "4x1x1 threads, waves of 64");
  assert_contains(box->out, "k.mlir:9:6: warning: the constant 448 of line 7 can reach");
  assert_irgate(box, 0, "inspect", "k.mlir", "--json", "-");
  const json_t *module = json_array_get(json_object_get(box->report, "modules"), 0);
  assert_int_equal(json_array_size(json_object_get(module, "unsupported")), 0);
  assert_int_equal(
      irg_json_get_integer(json_array_get(json_object_get(module, "warnings"), 0), "line"), 9);
}

// The mask is narrowed at line 5, or clamped first. A final select hides the NaN.
static void write_masking(irg_sandbox *box, const char *narrowed) {
  irg_write_text("m.mlir",
                 irg_sandbox_format(
                     box,
                     "func.func @main(%%p: tensor<2xi1>, %%x: tensor<2xf32>) -> tensor<2xf32> {\n"
                     "  %%c = stablehlo.constant dense<0xFF800000> : tensor<2xf32>\n"
                     "  %%m = stablehlo.select %%p, %%c, %%x : tensor<2xi1>, tensor<2xf32>\n"
                     "  %%s = stablehlo.maximum %%m, %%x : tensor<2xf32>\n"
                     "  %%n = stablehlo.convert %s : (tensor<2xf32>) -> tensor<2xf8E4M3FN>\n"
                     "  %%w = stablehlo.convert %%n : (tensor<2xf8E4M3FN>) -> tensor<2xf32>\n"
                     "  %%r = stablehlo.select %%p, %%x, %%w : tensor<2xi1>, tensor<2xf32>\n"
                     "  return %%r : tensor<2xf32>\n}\n",
                     narrowed));
}

static void tensor_programs_get_both_warnings_too(void **state) {
  irg_sandbox *box = *state;
  write_masking(box, "%m");
  assert_irgate(box, 0, "exec", "m.mlir", "--input", "2xi1=0 1", "--input", "2xf32=1 2");
  assert_contains(box->out, "2xf32=1 2\n");
  assert_contains(box->err,
                  "m.mlir:5:8: warning: stablehlo.convert makes NaN from -inf: f8E4M3FN "
                  "has no infinity (in 1 of 2 elements, first at [1])\n");
  assert_null(strstr(box->err, "m.mlir:6"));
  assert_irgate(box, 0, "exec", "m.mlir", "--input", "2xi1=0", "--input", "2xf32=nan 2");
  assert_string_equal(box->err, "");
  assert_irgate(box, 0, "exec", "m.mlir", "--input", "2xi1=1", "--backend",
                "reference:nans=ignore");
  assert_string_equal(box->err, "");
  assert_irgate(box, 0, "inspect", "m.mlir");
  assert_contains(box->out, "m.mlir:5:8: warning: the constant -inf of line 2 can reach");
  write_masking(box, "%s");
  assert_irgate(box, 0, "inspect", "m.mlir");
  assert_null(strstr(box->out, "warning"));
}

static void a_nan_within_a_loop_is_laid_to_its_own_op(void **state) {
  irg_sandbox *box = *state;
  irg_write_text(
      "l.mlir",
      "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n"
      "  %r = stablehlo.while(%v = %x) : tensor<f32> cond {\n"
      "    %c = stablehlo.compare EQ, %v, %v : (tensor<f32>, tensor<f32>) -> tensor<i1>\n"
      "    stablehlo.return %c : tensor<i1>\n  } do {\n"
      "    %l = stablehlo.log %v : tensor<f32>\n"
      "    stablehlo.return %l : tensor<f32>\n  }\n  return %r : tensor<f32>\n}\n");
  assert_irgate(box, 0, "exec", "l.mlir", "--input", "f32=1");
  assert_contains(box->err, "l.mlir:6:10: warning: stablehlo.log makes NaN from -inf\n");
  assert_null(strstr(box->err, "l.mlir:2"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_kernel_runs_straight_from_a_log),
      irg_sandbox_test(a_launch_that_does_not_suit_is_refused),
      irg_sandbox_test(a_folder_with_a_launch_is_one_case),
      irg_sandbox_test(inspect_describes_a_kernel_and_its_overflow),
      irg_sandbox_test(tensor_programs_get_both_warnings_too),
      irg_sandbox_test(a_nan_within_a_loop_is_laid_to_its_own_op),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
