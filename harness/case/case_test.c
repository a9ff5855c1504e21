#include "case/case_testing.h"

static const char product[] =
    "func.func @main(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {\n"
    "  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]"
    " : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>\n"
    "  return %0 : tensor<2x2xf32>\n}\n";

static const irg_case_options defaults = {0}, in_folder = {.folder = "."};

static void put_matrix(const char *path, int64_t rows, const float *values) {
  put_tensor(path, IRG_F32, (irg_shape){2, {rows, 2}}, values);
}

static void expect_error(const char *text, irg_case_options options, const char *message) {
  fixture self;
  try_case(&self, text, options);
  assert_null(self.prepared);
  assert_contains(self.error.message, message);
  close_case(&self);
}

static void expect_status(const char *text, irg_status status, const char *message) {
  fixture self;
  open_case(&self, text, defaults);
  expect_verdict(&self, status, message);
  close_case(&self);
}

static void expect_suffixes(const char *text, const char *expected) {
  put_file("cases.mlir", text);
  irg_case_file file;
  irg_error error;
  assert_ok(irg_case_file_open("cases.mlir", NULL, NULL, &file, &error), error);
  irg_text found = {0};
  for (int i = 0; i < file.cases.count; i++) {
    irg_text_format(&found, "<%s>", file.cases.items[i].suffix);
  }
  assert_string_equal(found.data, expected);
  free(found.data);
  irg_case_file_close(&file);
}

#define FUNCTION(name) "func.func @" name "() {\n  return\n}\n"
#define SPLIT "// -----\n"

static void suffixes_tell_the_cases_of_a_file_apart(void **state) {
  (void)state;
  expect_suffixes(FUNCTION("f"), "<>");
  expect_suffixes(FUNCTION("f") FUNCTION("g"), "<#f><#g>");
  expect_suffixes(FUNCTION("main") SPLIT FUNCTION("f") SPLIT FUNCTION("main"), "<#0><#f><#2>");
  expect_suffixes(FUNCTION("f") FUNCTION("g") SPLIT FUNCTION("f") FUNCTION("g") FUNCTION("h"),
                  "<#0.f><#0.g><#1.f><#1.g><#h>");
}

static void exec_selects_a_module_and_a_function(void **state) {
  (void)state;
  put_file("cases.mlir", FUNCTION("f") SPLIT FUNCTION("f") FUNCTION("g"));
  irg_case_file file;
  irg_case_entry entry;
  irg_error error;
  assert_ok(irg_case_file_open("cases.mlir", NULL, NULL, &file, &error), error);
  assert_ok(irg_case_file_select(&file, -1, "g", &entry, &error), error);
  assert_int_equal(entry.module, 1);
  assert_ok(irg_case_file_select(&file, 1, NULL, &entry, &error), error);
  assert_string_equal(entry.function->name, "f");
  assert_false(irg_case_file_select(&file, 0, "g", &entry, &error));
  assert_contains(error.message, "no function @g; there are: @f");
  assert_false(irg_case_file_select(&file, 2, NULL, &entry, &error));
  assert_contains(error.message, "no module 2");
  irg_case_file_close(&file);
}

static void the_reference_judges_others_but_not_itself(void **state) {
  (void)state;
  fixture self;
  open_case(&self, product, (irg_case_options){.seed = 7});
  assert_string_equal(self.prepared->oracle, "reference");
  assert_string_equal(self.prepared->note, "generated 2 inputs from seed 7");
  assert_int_equal(self.prepared->use_count, 1);
  assert_int_equal(self.prepared->uses[0].opcode, IRG_OP_DOT_GENERAL);
  expect_verdict(&self, IRG_STATUS_PASS, "");
  irg_verdict verdict;
  irg_case_judge(self.test, self.outputs, (irg_examinee){.is_reference = true}, &verdict);
  assert_int_equal(verdict.status, IRG_STATUS_WEAK);

  ((float *)self.outputs[0]->data)[2] += 1e-4F;
  expect_verdict(&self, IRG_STATUS_FAIL, "1 of 4 elements are out of tolerance\n  [1, 0]: got");
  self.outputs[0]->shape = (irg_shape){1, {4}};
  expect_verdict(&self, IRG_STATUS_FAIL, "output 0: got 4xf32, expected 2x2xf32");
  close_case(&self);
}

static void stored_outputs_are_the_oracle(void **state) {
  (void)state;
  put_matrix("input_0.npy", 2, (const float[]){0.1F, 0.2F, 0.3F, 0.4F});
  put_matrix("input_1.npy", 2, (const float[]){0.5F, 0.6F, 0.7F, 0.8F});
  for (int altered = 0; altered < 2; altered++) {
    put_matrix("output_0.npy", 2, (const float[]){0.19F, 0.22F, 0.43F, altered ? 0.50001F : 0.5F});
    fixture self;
    open_case(&self, product, in_folder);
    assert_string_equal(self.prepared->oracle, "stored");
    assert_int_equal(self.prepared->generator_version, 0);
    expect_verdict(&self, altered ? IRG_STATUS_FAIL : IRG_STATUS_PASS, altered ? "[1, 1]" : "");
    close_case(&self);
  }
}

static void a_folder_must_fit_the_signature(void **state) {
  (void)state;
  const float values[6] = {1, 2, 3, 4, 5, 6};
  put_matrix("input_1.npy", 2, values);
  expect_error(product, in_folder, "input_0.npy is missing");
  put_matrix("input_0.npy", 3, values);
  expect_error(product, in_folder, "input_0.npy: it is 3x2xf32");
  put_matrix("input_0.npy", 2, values);
  put_matrix("output_1.npy", 2, values);
  expect_error(product, in_folder, "output_1.npy is one too many");
  assert_int_equal(rename("output_1.npy", "output_0.npy"), 0);
  assert_int_equal(remove("input_1.npy"), 0);
  expect_error(product, in_folder, "input_1.npy is missing, and the stored outputs depend on it");
}

static void the_fingerprint_follows_the_data_and_not_the_layout(void **state) {
  (void)state;
  char *moved = irg_format("// A comment.\n\n%s", product);
  fixture first, second, reseeded;
  open_case(&first, product, defaults);
  open_case(&second, moved, (irg_case_options){.without_oracle = true});
  open_case(&reseeded, product, (irg_case_options){.seed = 1});
  assert_int_equal(strlen(first.prepared->fingerprint), 64);
  assert_string_equal(first.prepared->fingerprint, second.prepared->fingerprint);
  assert_string_not_equal(first.prepared->fingerprint, reseeded.prepared->fingerprint);
  close_case(&first);
  close_case(&second);
  close_case(&reseeded);
  free(moved);
}

#define UNARY(body) \
  "!t = tensor<16xf32>\nfunc.func @main(%x: !t) -> !t {\n" body "\nreturn %y : !t\n}\n"

static void a_test_that_cannot_fail_is_weak(void **state) {
  (void)state;
  expect_status(FUNCTION("main"), IRG_STATUS_WEAK, "nothing to compare");
  expect_status(UNARY("%y = stablehlo.subtract %x, %x : !t"), IRG_STATUS_WEAK, "all zeros");
  expect_status(UNARY("%y = stablehlo.divide %x, %x : !t"), IRG_STATUS_WEAK, "other inputs");
  expect_status(UNARY("%0 = stablehlo.subtract %x, %x : !t\n%y = stablehlo.divide %0, %0 : !t"),
                IRG_STATUS_WEAK, "all NaN");
}

static void other_data_is_tried_first(void **state) {
  (void)state;
  fixture self;
  open_case(&self,
            UNARY("%c = stablehlo.constant dense<5.0> : !t\n%y = stablehlo.maximum %x, %c : !t"),
            defaults);
  expect_verdict(&self, IRG_STATUS_PASS, "");
  assert_contains(self.prepared->note, "attempt");
  close_case(&self);
}

// The first sum is 4 ULP short of a point halfway between two bf16 values, in either order of its
// terms. A backend that is that much less exact rounds it up. The second sum is far from any.
static void a_sum_near_a_rounding_boundary_may_go_either_way(void **state) {
  (void)state;
  put_matrix("input_0.npy", 2, (const float[]){0x1.01p-1F, 0x1.00fffp-1F, 0.7F, 0.8F});
  put_matrix("input_1.npy", 2, (const float[]){1, 0, 1, 1});
  fixture self;
  open_case(&self,
            "!t = tensor<2x2xf32>\n"
            "func.func @main(%a: !t, %b: !t) -> !t {\n"
            "%0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!t, !t) -> !t\n"
            "%1 = stablehlo.reduce_precision %0, format = e8m7 : !t\n"
            "return %1 : !t\n}\n",
            in_folder);
  float *results = self.outputs[0]->data;
  assert_true(results[0] == 1);
  results[0] += 0x1p-7F;
  expect_verdict(&self, IRG_STATUS_PASS, "set aside");
  results[2] += 0x1p-7F;
  expect_verdict(&self, IRG_STATUS_FAIL, "[1, 0]");
  close_case(&self);
}

#define CHECKED(body)                         \
  "!t = tensor<2xf32>\nfunc.func @main() {\n" \
  "%x = stablehlo.constant dense<[1.0, 2.0]> : !t\n" body "\nreturn\n}\n"

static void two_computed_sides_do_not_pass_on_zeros(void **state) {
  (void)state;
  fixture self;
  open_case(&self,
            CHECKED("%a = stablehlo.add %x, %x : !t\n%n = stablehlo.negate %x : !t\n"
                    "%b = stablehlo.subtract %x, %n : !t\ncheck.expect_eq %a, %b : !t"),
            defaults);
  assert_string_equal(self.prepared->oracle, "checks");
  expect_verdict(&self, IRG_STATUS_PASS, "");
  for (int i = 0; i < self.prepared->output_count; i++) {
    memset(self.outputs[i]->data, 0, irg_tensor_bytes(self.outputs[i]));
  }
  expect_verdict(&self, IRG_STATUS_FAIL, "the expected side of the check at line 7");
  close_case(&self);

  expect_status(CHECKED("%a = stablehlo.subtract %x, %x : !t\n%b = stablehlo.add %a, %a : !t\n"
                        "check.expect_eq %a, %b : !t"),
                IRG_STATUS_WEAK, "all zeros");
  expect_status(CHECKED("%a = stablehlo.subtract %x, %x : !t\n"
                        "check.expect_eq_const %a, dense<0.0> : !t"),
                IRG_STATUS_PASS, "");
}

// Were it seen, its bounds would be cached under the key of the data that was read.
static void a_file_that_changes_later_does_not_change_the_case(void **state) {
  (void)state;
  enum { COUNT = 1 << 17 };
  float *ones = IRG_NEW(float, COUNT);
  for (int i = 0; i < COUNT; i++) ones[i] = 1;
  static const char *const files[] = {"input_0.npy", "output_0.npy"};
  for (int i = 0; i < 2; i++) put_tensor(files[i], IRG_F32, (irg_shape){1, {COUNT}}, ones);
  fixture self;
  open_case(&self,
            "!t = tensor<131072xf32>\nfunc.func @main(%x: !t) -> !t {\n"
            "  %r = stablehlo.abs %x : !t\n  return %r : !t\n}\n",
            (irg_case_options){.folder = "."});
  for (int i = 0; i < 2; i++) assert_int_equal(truncate(files[i], 0), 0);
  assert_memory_equal(self.prepared->inputs[0]->data, ones, COUNT * sizeof *ones);
  expect_verdict(&self, IRG_STATUS_PASS, "");
  close_case(&self);
  free(ones);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(a_file_that_changes_later_does_not_change_the_case),
      scratch_test(suffixes_tell_the_cases_of_a_file_apart),
      scratch_test(exec_selects_a_module_and_a_function),
      scratch_test(the_reference_judges_others_but_not_itself),
      scratch_test(stored_outputs_are_the_oracle),
      scratch_test(a_folder_must_fit_the_signature),
      scratch_test(the_fingerprint_follows_the_data_and_not_the_layout),
      scratch_test(a_test_that_cannot_fail_is_weak),
      scratch_test(other_data_is_tried_first),
      scratch_test(a_sum_near_a_rounding_boundary_may_go_either_way),
      scratch_test(two_computed_sides_do_not_pass_on_zeros),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
