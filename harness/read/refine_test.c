#include "base/testing.h"

#include "ir/print.h"
#include "ir/refine.h"
#include "read/read.h"

// It reshapes ?x4 to (2 * FACTOR)x2, where FACTOR is `%n` or `%data`.
static char *refined_for(int64_t rows, const char *factor, bool *out_is_static) {
  char *source = irg_format(
      "func.func @main(%%x: tensor<?x4xf32>, %%data: tensor<i32>) -> tensor<?x2xf32> {\n"
      "  %%n = stablehlo.get_dimension_size %%x, dim = 0 : (tensor<?x4xf32>) -> tensor<i32>\n"
      "  %%two = stablehlo.constant dense<2> : tensor<i32>\n"
      "  %%m = stablehlo.multiply %s, %%two : tensor<i32>\n"
      "  %%a = stablehlo.reshape %%m : (tensor<i32>) -> tensor<1xi32>\n"
      "  %%b = stablehlo.reshape %%two : (tensor<i32>) -> tensor<1xi32>\n"
      "  %%s = stablehlo.concatenate %%a, %%b, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> "
      "tensor<2xi32>\n"
      "  %%r = stablehlo.dynamic_reshape %%x, %%s : (tensor<?x4xf32>, tensor<2xi32>) -> "
      "tensor<?x2xf32>\n"
      "  %%y = stablehlo.negate %%r : tensor<?x2xf32>\n"
      "  return %%y : tensor<?x2xf32>\n"
      "}\n",
      factor);
  irg_error error;
  irg_module *module = irg_read_program(irg_view_of(source), &error);
  assert_ok(module, error);
  const irg_shape shapes[] = {{2, {rows, 4}}, {0}};
  *out_is_static = irg_refine_shapes(module, module->functions.items[0], shapes);
  irg_text text = {0};
  irg_print_program(module->functions.items[0], false, &text);
  irg_module_free(module);
  free(source);
  return text.data;
}

static void sizes_that_follow_from_shapes_become_static(void **state) {
  (void)state;
  bool is_static = false;
  char *text = refined_for(3, "%n", &is_static);
  assert_true(is_static);
  assert_contains(text, "-> (tensor<6x2xf32>) {");
  assert_null(strstr(text, "dynamic_reshape"));
  assert_null(strchr(text, '?'));
  free(text);
}

static void sizes_that_depend_on_data_or_wrap_stay_dynamic(void **state) {
  (void)state;
  static const struct {
    int64_t rows;
    const char *factor;
  } cases[] = {{3, "%data"}, {INT32_MAX, "%n"}};
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    bool is_static = true;
    char *text = refined_for(cases[i].rows, cases[i].factor, &is_static);
    assert_false(is_static);
    assert_contains(text, "x4xf32>, %1: tensor<i32>) -> (tensor<?x2xf32>) {");
    assert_null(strstr(text, "?x4"));
    free(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sizes_that_follow_from_shapes_become_static),
      cmocka_unit_test(sizes_that_depend_on_data_or_wrap_stay_dynamic),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
