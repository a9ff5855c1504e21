// From text to programs: which functions are cases, and what is lifted in and out of them.
#include "base/testing.h"

#include "ir/program.h"
#include "read/read.h"
#include "tensor/access.h"

#define PAIR "tensor<2xf32>"
#define ONE_TWO "stablehlo.constant dense<[1.0, 2.0]> : " PAIR "\n"

static void assert_entries(const char *text, const char *wanted) {
  irg_document document;
  irg_error error;
  assert_ok(irg_document_parse("test.mlir", irg_view_of(text), &document, &error), error);
  int count = 0;
  const irg_function **entries = irg_module_entries(document.modules.items[0].module, &count);
  irg_text names = {0};
  for (int i = 0; i < count; i++) irg_text_format(&names, "@%s", entries[i]->name);
  assert_string_equal(names.data, wanted);
  free(names.data);
  free(entries);
  irg_document_free(&document);
}

static irg_program extract(const char *text) {
  irg_document document;
  irg_program program;
  irg_error error;
  assert_ok(irg_document_parse("test.mlir", irg_view_of(text), &document, &error), error);
  const irg_module *module = document.modules.items[0].module;
  assert_ok(irg_program_extract(module, irg_module_find(module, "main"), &program, &error), error);
  irg_document_free(&document);
  return program;
}

static void cases_are_main_and_whatever_may_hold_checks(void **state) {
  (void)state;
  assert_entries(
      "func @main() { return }\n func @helper() { return }\n"
      "func @test() { %a = " ONE_TWO " check.expect_eq %a, %a : " PAIR
      "\n return }\n"
      "func @broken() { my.op\n return }",
      "@main@test@broken");
  assert_entries(
      "func @a() { call @b() : () -> ()\n return }\n func @b() { return }\n"
      "func @c() { return }\n func private @d() { return }",
      "@a@c");
  assert_entries("func private @dumped() { return }", "@dumped");
}

static void test_data_goes_in_and_checks_come_out(void **state) {
  (void)state;
  irg_program program =
      extract("func private @inputs() -> " PAIR " { %a = " ONE_TWO " return %a : " PAIR
              " }\n"
              "func @main() { %a = call @inputs() : () -> " PAIR "\n %b = " ONE_TWO
              "%sum = stablehlo.add %a, %b : " PAIR
              "\n %want = stablehlo.constant dense<[2.0, 4.0]> : " PAIR
              "\n"
              "stablehlo.custom_call @check.expect_close(%want, %sum) : (" PAIR ", " PAIR
              ") -> ()\n return }");
  assert_int_equal(program.inputs.count, 1);
  assert_int_equal(program.inputs.items[0].role, IRG_INPUT_TEST_DATA);
  assert_int_equal(program.result_count, 0);
  assert_int_equal(program.main->body.op_count, 2);
  assert_int_equal(program.main->body.yields[0], program.main->body.ops[1].first_result);
  const irg_check *check = program.checks.items;
  assert_int_equal(check->rule, IRG_CHECK_ULP);
  assert_int_equal(check->max_ulp, 3);
  assert_true(irg_tensor_number(check->expected, 1) == 4);
  irg_program_free(&program);
}

static void scalars_and_sizes_stay_constants(void **state) {
  (void)state;
  irg_program program =
      extract("func @main() { %a = " ONE_TWO
              "%low = stablehlo.constant dense<0.0> : tensor<f32>\n"
              "%size = stablehlo.constant dense<[2]> : tensor<1xi32>\n"
              "%b = stablehlo.dynamic_broadcast_in_dim %low, %size, dims = [] : (tensor<f32>, "
              "tensor<1xi32>) -> " PAIR
              "\n"
              "%c = stablehlo.add %a, %b : " PAIR
              "\n check.expect_eq_const %c, dense<[1.0, 2.0]> : " PAIR "\n return }");
  assert_int_equal(program.inputs.count, 1);
  assert_int_equal(program.inputs.items[0].value->count, 2);
  irg_program_free(&program);
}

static void each_check_dialect_has_its_own_rules(void **state) {
  (void)state;
  irg_program program =
      extract("func @main() { %a = " ONE_TWO "check.expect_eq %a, %a : " PAIR
              "\n check.expect_eq(%a, %a) : " PAIR
              "\n"
              "check.expect_almost_eq %a, %a : " PAIR
              "\n check.expect_almost_eq %a, %a, tolerance = 0.5 : " PAIR
              "\n"
              "check.expect_almost_eq(%a, %a, rtol 0.25) : " PAIR
              "\n"
              "stablehlo.custom_call @check.expect_almost_eq(%a, %a) : (" PAIR ", " PAIR
              ") -> ()\n"
              "check.expect_close %a, %a : " PAIR ", " PAIR "\n check.expect_all_true(%a) : " PAIR
              "\n return }");
  const irg_check *checks = program.checks.items;
  assert_int_equal(checks[0].rule, IRG_CHECK_EQUAL);
  assert_int_equal(checks[1].rule, IRG_CHECK_SAME_BYTES);
  assert_true(checks[2].atol == 1e-4 && checks[3].atol == 0.5 && checks[5].atol == 1e-3);
  assert_true(checks[4].atol == 1e-4 && checks[4].rtol == 0.25);
  assert_int_equal(checks[6].max_ulp, 1);
  assert_int_equal(checks[7].rule, IRG_CHECK_NONZERO);
  irg_program_free(&program);
}

static void an_elided_weight_is_one_input_however_often_it_is_loaded(void **state) {
  (void)state;
  irg_program program =
      extract("util.global @w = dense_resource<__elided__> : " PAIR
              "\n"
              "func @main(%t: tuple<tensor<i8>, !stablehlo.token, tuple<tensor<i16>>>) -> " PAIR
              " {\n"
              "%a = util.global.load @w : " PAIR "\n %b = util.global.load @w : " PAIR
              "\n"
              "%c = stablehlo.add %a, %b : " PAIR "\n return %c : " PAIR " }");
  assert_int_equal(program.argument_count, 2);
  assert_int_equal(irg_program_input_type(&program, 1)->element, IRG_I16);
  assert_int_equal(program.inputs.count, 3);
  assert_int_equal(program.inputs.items[2].role, IRG_INPUT_ELIDED);
  irg_program_free(&program);
}

static void each_replica_has_its_own_arguments_and_results(void **state) {
  (void)state;
  irg_program program =
      extract("module attributes {mhlo.num_replicas = 3 : i32} { func @main(%a: " PAIR
              ") -> tensor<ui32> {\n"
              "%id = stablehlo.replica_id : tensor<ui32>\n return %id : tensor<ui32> } }");
  assert_int_equal(program.argument_count, 3);
  assert_int_equal(program.result_count, 3);
  assert_int_equal(program.main->body.ops[0].opcode, IRG_OP_PROCESS_GRID);
  irg_program_free(&program);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cases_are_main_and_whatever_may_hold_checks),
      cmocka_unit_test(test_data_goes_in_and_checks_come_out),
      cmocka_unit_test(scalars_and_sizes_stay_constants),
      cmocka_unit_test(each_check_dialect_has_its_own_rules),
      cmocka_unit_test(an_elided_weight_is_one_input_however_often_it_is_loaded),
      cmocka_unit_test(each_replica_has_its_own_arguments_and_results),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
