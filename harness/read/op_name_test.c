#include "base/testing.h"

#include "read/op_name.h"

static bool names(int line, int column, const char *expected) {
  irg_view text = irg_view_of(
      "%a = linalg.matmul ins(%x)\r\n%b = \"tensor.extract\"(%a)\n%c = stablehlo.dot %a\n"
      "complex.3 = c64[] complex(a, b)");
  return irg_view_is(irg_lowered_op_at(text, (irg_location){line, column}), expected);
}

static void only_ops_that_the_reader_lowers_are_named(void **state) {
  (void)state;
  assert_true(names(1, 6, "linalg.matmul"));
  assert_true(names(2, 6, "tensor.extract"));
  assert_true(names(3, 6, ""));
  assert_true(names(4, 1, ""));
  assert_true(names(1, 0, ""));
  assert_true(names(1, 99, ""));
  assert_true(names(9, 1, ""));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_ops_that_the_reader_lowers_are_named)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
