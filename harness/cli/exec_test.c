#include "cli/testing/sandbox.h"

#include "base/file.h"
#include "tensor/data_file.h"

static void inputs_come_from_flags_then_the_folder(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "a", 3);
  assert_irgate(box, 0, "exec", "a");
  assert_contains(box->out, "output 0: 3xf32=2 4 6\n");
  assert_irgate(box, 0, "exec", "a", "--input", "3xf32=5 -1 0.25");
  assert_contains(box->out, "output 0: 3xf32=10 -2 0.5\n");
  assert_irgate(box, 0, "exec", "a", "--input", "@a/output_0.npy", "--backend", UNRULY);
  assert_contains(box->out, "output 0: 3xf32=4 8 12\n");
  assert_false(irg_path_exists("output_0.npy") || irg_path_exists("irgate.db"));
}

static void generating_in_place_of_a_misnamed_input_is_warned_of(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "a", 3);
  assert_int_equal(rename("a/input_0.npy", "a/input0.npy"), 0);
  assert_irgate(box, 0, "exec", "a");
  assert_contains(box->err, "warning: a/input0.npy is data that the case does not use");
  assert_irgate(box, 0, "exec", "a", "--input", "@a/input0.npy");
  assert_string_equal(box->err, "");
}

static void a_long_output_is_summarised_and_written_whole(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "a", 100);
  assert_irgate(box, 0, "exec", "a", "--output-dir", "new/folder");
  assert_contains(box->out, "100xf32=2 4 6 8 10 12 14 16 ...\n  min 2, max 200, mean 101\n");
  irg_error error;
  irg_tensor *output = irg_data_read("new/folder/output_0.npy", IRG_F32, NULL, &error);
  assert_ok(output, error);
  assert_int_equal(output->count, 100);
  assert_true(((float *)output->data)[99] == 200);
  irg_tensor_release(output);
}

static const char *first_line_for_seed(irg_sandbox *box, const char *seed) {
  assert_irgate(box, 0, "exec", "a.mlir", "--seed", seed);
  return irg_sandbox_format(box, "%.*s", (int)strcspn(box->out, "\n"), box->out);
}

static void missing_inputs_are_generated_from_the_seed(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_module(box, "a.mlir", 4);
  const char *first = first_line_for_seed(box, "1");
  assert_contains(box->out, "seed 1");
  assert_string_equal(first_line_for_seed(box, "1"), first);
  assert_string_not_equal(first_line_for_seed(box, "2"), first);
}

static void a_module_and_a_function_can_be_chosen(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("a.mlir",
                 "func.func @main(%x: tensor<i32>) -> tensor<i32> {\n"
                 "  %0 = stablehlo.negate %x : tensor<i32>\n  return %0 : tensor<i32>\n}\n"
                 "// -----\n"
                 "func.func @main(%x: tensor<i32>) -> tensor<i32> {\n"
                 "  %0 = stablehlo.add %x, %x : tensor<i32>\n  return %0 : tensor<i32>\n}\n"
                 "func.func @square(%x: tensor<i32>) -> tensor<i32> {\n"
                 "  %0 = stablehlo.multiply %x, %x : tensor<i32>\n  return %0 : tensor<i32>\n}\n");
  assert_irgate(box, 0, "exec", "a.mlir", "--input", "i32=7");
  assert_contains(box->out, "i32=-7\n");
  assert_irgate(box, 0, "exec", "a.mlir", "--input", "i32=7", "--module", "1");
  assert_contains(box->out, "i32=14\n");
  assert_irgate(box, 0, "exec", "a.mlir", "--input", "i32=7", "--function", "square");
  assert_contains(box->out, "i32=49\n");
  assert_irgate(box, 2, "exec", "a.mlir", "--module", "2");
  assert_irgate(box, 2, "exec", "a.mlir", "--function", "cube");
  assert_contains(box->err, "cube");
}

static void failures_are_explained_and_write_nothing(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s/a", 4);
  irg_write_doubling_case(box, "s/b", 4);
  irg_write_text("empty.mlir", "");
  assert_irgate(box, 2, "exec", "empty.mlir");
  assert_contains(box->err, "empty.mlir");
  assert_irgate(box, 2, "exec", "s");
  assert_contains(box->err, "name one module");
  assert_irgate(box, 2, "exec", "s/a", "--input", "3xf32=1 2 3");
  assert_contains(box->err, "3xf32");
  assert_irgate(box, 2, "exec", "s/a", "--backend", irg_unruly(box, "does=refuse"));
  assert_contains(box->err, "s/a/model.mlir:2:8: error: add is beyond me\n");
  assert_irgate(box, 2, "exec", "s/a", "--backend", irg_unruly(box, "does=crash"));
  assert_contains(box->err, "the backend crashed");
  assert_irgate(box, 2, "exec", "s/a", "--backend", irg_unruly(box, "does=write_half"),
                "--output-dir", "out");
  assert_contains(box->err, "unwritten");
  assert_false(irg_path_exists("out/output_0.npy"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(inputs_come_from_flags_then_the_folder),
      irg_sandbox_test(generating_in_place_of_a_misnamed_input_is_warned_of),
      irg_sandbox_test(a_long_output_is_summarised_and_written_whole),
      irg_sandbox_test(missing_inputs_are_generated_from_the_seed),
      irg_sandbox_test(a_module_and_a_function_can_be_chosen),
      irg_sandbox_test(failures_are_explained_and_write_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
