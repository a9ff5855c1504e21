#include "triage/dispatch_call.h"

#include "base/testing.h"

static const char module[] =
    "#map = affine_map<(d0) -> (d0)>\n"
    "module {\n"
    "  flow.executable private @e10 {\n  }\n"
    "  flow.executable private @e1 {\n    builtin.module {\n    }\n  }\n"
    "}\n";

static void a_call_stands_alone_with_its_sizes_and_scalars(void **state) {
  (void)state;
  irg_dispatch_call call;
  assert_true(irg_dispatch_call_parse(
      irg_view_of(
          "    %9:2 = flow.dispatch @e1::@entry[%n, %c4](%3#1, %i, %3#1) : "
          "(tensor<2x?xf32>{%n}, i32, tensor<2x?xf32>{%n}) -> (%3#1{%n}, tensor<?xi8>{%n})"),
      &call));
  const float elements[6] = {0};
  const int32_t scalar = -7;
  irg_tensor *operands[] = {irg_tensor_borrow(IRG_F32, &(irg_shape){2, {2, 3}}, elements),
                            irg_tensor_borrow(IRG_I32, &(irg_shape){0}, &scalar)};
  char *alone = irg_dispatch_call_alone(&call, irg_view_of(module), operands);
  assert_string_equal(
      alone,
      "#map = affine_map<(d0) -> (d0)>\n"
      "module {\n"
      "  flow.executable private @e1 {\n    builtin.module {\n    }\n  }\n"
      "  func.func @main(%v0: tensor<2x?xf32>) -> (tensor<2x?xf32>, tensor<?xi8>) {\n"
      "    %v1 = arith.constant -7 : i32\n"
      "    %d2 = arith.constant 1 : index\n"
      "    %v2 = tensor.dim %v0, %d2 : tensor<2x?xf32>\n"
      "    %v3 = arith.constant 4 : index\n"
      "    %r:2 = flow.dispatch @e1::@entry[%v2, %v3](%v0, %v1, %v0) : "
      "(tensor<2x?xf32>{%v2}, i32, tensor<2x?xf32>{%v2}) -> (%v0{%v2}, tensor<?xi8>{%v2})\n"
      "    return %r#0, %r#1 : tensor<2x?xf32>, tensor<?xi8>\n"
      "  }\n"
      "}\n");
  free(alone);
  irg_tensors_release(operands, 2);
  assert_null(irg_dispatch_call_alone(&call, irg_view_of(module), operands));
  irg_dispatch_call_free(&call);
}

static void a_call_that_is_cut_off_is_none(void **state) {
  (void)state;
  static const char line[] = "%0 = flow.dispatch @e::@f(%a) : (tensor<2xf32>) -> tensor<2xf32>";
  for (size_t length = 0; length < (size_t)(strstr(line, "-> ") - line) + 10; length++) {
    irg_dispatch_call call;
    assert_false(irg_dispatch_call_parse((irg_view){line, length}, &call));
    irg_dispatch_call_free(&call);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_call_stands_alone_with_its_sizes_and_scalars),
      cmocka_unit_test(a_call_that_is_cut_off_is_none),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
