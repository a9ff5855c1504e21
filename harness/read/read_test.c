#include "base/testing.h"

#include "read/read.h"

#define IDENTITY "func.func @main(%a: tensor<f32>) -> tensor<f32> {\n  return %a : tensor<f32>\n}\n"

static irg_document parse(const char *text) {
  irg_document document;
  irg_error error;
  assert_ok(irg_document_parse("log.txt", irg_view_of(text), &document, &error), error);
  return document;
}

static irg_error refusal(irg_view text) {
  irg_document document;
  irg_error error;
  assert_false(irg_document_parse("bad.mlir", text, &document, &error));
  irg_document_free(&document);
  return error;
}

static void a_log_gives_its_whole_modules_and_warns_of_the_cut_one(void **state) {
  (void)state;
  irg_document log = parse(
      "Skip to content\nmodule of the week\n"
      "// -----// IR Dump After Inliner //----- //\n" IDENTITY
      "// -----// IR Dump After CSE //----- //\n"
      "func.func @main(%a: tensor<f32>) -> tensor<f32> {\n  %0 = \"mhlo.abs\"(%a) {x = \"}\nSign "
      "up\n");
  assert_true(log.is_log);
  assert_int_equal(log.modules.count, 2);
  assert_int_equal(log.modules.items[0].line, 4);
  assert_non_null(log.modules.items[0].module);
  assert_false(log.modules.items[1].complete);
  assert_int_equal(log.warnings.count, 1);
  assert_contains(log.warnings.items[0],
                  "log.txt:8: warning: the module that starts here is cut off");
  irg_document_free(&log);
}

static void a_module_behind_a_cut_one_is_still_found(void **state) {
  (void)state;
  irg_document log =
      parse("$ cat a b\nmodule {\n  func.func @f() {\n...\nmodule {\n" IDENTITY "}\n$ exit\n");
  assert_int_equal(log.modules.count, 2);
  assert_false(log.modules.items[0].complete);
  assert_non_null(log.modules.items[1].module);
  irg_document_free(&log);
}

static void modules_are_found_behind_markers_and_within_lines(void **state) {
  (void)state;
  irg_document log = parse(
      "## BEGIN_GRAPH\nHloModule a\nENTRY e {\n  x = f32[] parameter(0)\n## END_GRAPH\n"
      "compiling HloModule b, is_scheduled=true\n\nENTRY e {\n  x = f32[] parameter(0)\n}\n"
      "An HloModule is a list of computations.\n"
      "m.mlir:1:1: note: see current operation: " IDENTITY);
  assert_int_equal(log.modules.count, 3);
  assert_false(log.modules.items[0].complete);
  assert_int_equal(log.modules.items[1].line, 6);
  assert_string_equal(log.modules.items[1].format, "hlo");
  assert_string_equal(log.modules.items[2].format, "mlir");
  irg_document_free(&log);
}

static void a_fragment_says_what_it_lacks(void **state) {
  (void)state;
  irg_error error = refusal(irg_view_of(
      "  %2 = stablehlo.add %0, %arg1 : tensor<f32>\n"
      "  %3 = call @f(%2) : (tensor<f32>) -> tensor<f\n  %4 = stablehlo.abs %3 : tensor<f32>\n"));
  assert_contains(error.message, "fragment: 3 ops");
  assert_contains(
      error.message,
      "lacks the values %0, %arg1. It lacks the functions @f. These lines are cut short: 2\n");
}

static void a_wrong_function_fails_alone(void **state) {
  (void)state;
  irg_document file = parse("func.func @wrong() {\n  my.op { nested { } }\n  return\n}\n" IDENTITY);
  const irg_module *module = file.modules.items[0].module;
  assert_non_null(irg_module_find(module, "wrong")->failure);
  assert_null(irg_module_find(module, "main")->failure);
  irg_document_free(&file);
}

static void an_error_shows_its_line_with_a_caret(void **state) {
  (void)state;
  irg_document file =
      parse("func.func @main() {\r\n    %0 = mhlo.abs %x : tensor<f32>\r\n  return\r\n}\r\n");
  irg_error error = *irg_module_find(file.modules.items[0].module, "main")->failure;
  irg_document_explain(&file, &error);
  assert_string_equal(error.message,
                      "log.txt:2:19: error: %x is not defined\n"
                      "    %0 = mhlo.abs %x : tensor<f32>\n"
                      "                  ^");
  irg_document_free(&file);
}

static void what_is_no_module_says_what_it_is(void **state) {
  (void)state;
  assert_string_equal(refusal(irg_view_of(" \n")).message, "bad.mlir: error: the file is empty");
  assert_contains(refusal((irg_view){"\177ELF\0\0", 6}).message, "binary file");
  assert_contains(refusal((irg_view){"ML\xEFR\0", 5}).message, "MLIR bytecode");
  assert_contains(refusal(irg_view_of("Dear all,\n")).message, "found no module");
  assert_contains(refusal(irg_view_of("module {\n}\n")).message, "found no module");
  assert_contains(refusal(irg_view_of("module {\n" IDENTITY)).message,
                  "bad.mlir:1:1: error: this module is cut off");
}

static void a_line_that_a_diagnostic_quotes_is_no_fragment(void **state) {
  (void)state;
  irg_document log = parse(
      "m.mlir:2:8: error: no luck\n  %1 = stablehlo.abs %0 : tensor<f32>\n       ^\n" IDENTITY);
  assert_int_equal(log.modules.count, 1);
  assert_int_equal(log.warnings.count, 0);
  irg_document_free(&log);
}

static void a_generic_function_that_cannot_be_read_keeps_its_signature(void **state) {
  (void)state;
  irg_document file = parse(
      "\"func.func\"() <{function_type = (tensor<2xf32>) -> tensor<3xi8>, sym_name = \"f\"}> ({\n"
      "^bb0(%a: tensor<2xf32>):\n  %r = \"vendor.op\"(%a) : (tensor<2xf32>) -> tensor<3xi8>\n"
      "  \"func.return\"(%r) : (tensor<3xi8>) -> ()\n}) : () -> ()\n");
  const irg_function *function = file.modules.items[0].module->functions.items[0];
  assert_non_null(function->failure);
  assert_string_equal(irg_type_label(function->types[function->body.parameters[0]]).text,
                      "tensor<2xf32>");
  assert_string_equal(irg_type_label(function->types[function->body.yields[0]]).text,
                      "tensor<3xi8>");
  irg_document_free(&file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_log_gives_its_whole_modules_and_warns_of_the_cut_one),
      cmocka_unit_test(a_module_behind_a_cut_one_is_still_found),
      cmocka_unit_test(modules_are_found_behind_markers_and_within_lines),
      cmocka_unit_test(a_fragment_says_what_it_lacks),
      cmocka_unit_test(a_line_that_a_diagnostic_quotes_is_no_fragment),
      cmocka_unit_test(a_generic_function_that_cannot_be_read_keeps_its_signature),
      cmocka_unit_test(a_wrong_function_fails_alone),
      cmocka_unit_test(an_error_shows_its_line_with_a_caret),
      cmocka_unit_test(what_is_no_module_says_what_it_is),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
