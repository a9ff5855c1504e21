#include "case/value.h"

#include "base/scratch_testing.h"
#include "tensor/access.h"
#include "tensor/npy.h"

static irg_type type_of(irg_element element, int rank, int64_t first, int64_t second) {
  return (irg_type){.element = element, .shape = {rank, {first, second}}};
}

static void expect_read(const char *spelling, irg_type type, const char *expected) {
  irg_error error;
  irg_tensor *tensor = irg_stored_value(spelling, &type, &error);
  assert_ok(tensor, error);
  irg_text text = {0};
  irg_text_append(&text, irg_tensor_label(tensor).text);
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) {
    irg_text_format(&text, " %g", irg_tensor_number(tensor, i));
  }
  assert_string_equal(text.data, expected);
  free(text.data);
  irg_tensor_release(tensor);
}

static void expect_refusal(const char *spelling, irg_type type, const char *message) {
  irg_error error;
  assert_null(irg_stored_value(spelling, &type, &error));
  assert_contains(error.message, message);
}

static void literals(void **state) {
  (void)state;
  irg_type matrix = type_of(IRG_I32, 2, IRG_DYNAMIC, 2), scalar = type_of(IRG_F32, 0, 0, 0);
  expect_read("2x2xi32=1 2 3 -4", matrix, "2x2xi32 1 2 3 -4");
  expect_read("2x2xi32=[1, 2][3, 4]", matrix, "2x2xi32 1 2 3 4");
  expect_read("1x2xi32=7", matrix, "1x2xi32 7 7");
  expect_read("1x2xi32", matrix, "1x2xi32 0 0");
  expect_read("f32=1.5", scalar, "f32 1.5");
  expect_read("2.5", scalar, "f32 2.5");
  expect_read("2xcomplex<f32>=(1,2)", type_of(IRG_C64, 1, 2, 0), "2xcomplex<f32> 1 2 1 2");
  expect_refusal("2x2xi32=1 2 3", matrix, "takes 4 numbers");
  expect_refusal("2x3xi32=1", matrix, "it is 2x3xi32, but the function has tensor<?x2xi32>");
  expect_refusal("2x2xf32=1", matrix, "it is 2x2xf32");
  expect_refusal("2x2xint=1", matrix, "\"int\" is not an element type");
  expect_refusal("1x2xi32=1 two", matrix, "two");
  expect_refusal("", scalar, "not an element type");
}

static void files(void **state) {
  (void)state;
  irg_type fp8 = type_of(IRG_F8E4M3FNUZ, 1, 2, 0);
  put_file("a.bin", "\x40\xC8");
  expect_read("2xf8E4M3FNUZ=@a.bin", fp8, "2xf8E4M3FNUZ 1 -2");
  expect_read("4xi4=@a.bin", type_of(IRG_I4, 1, 4, 0), "4xi4 0 4 -8 -4");
  expect_refusal("2xf32=@a.bin", type_of(IRG_F32, 1, 2, 0), "has 2 bytes, but 2xf32 takes 8");
  expect_refusal("@gone.npy", fp8, "gone.npy");

  irg_error error;
  irg_tensor *tensor = irg_tensor_borrow(fp8.element, &fp8.shape, "\x40\xC8");
  assert_ok(irg_npy_write("a.npy", tensor, &error), error);
  irg_tensor_release(tensor);
  expect_read("@a.npy", fp8, "2xf8E4M3FNUZ 1 -2");
  expect_refusal("@a.npy", type_of(fp8.element, 1, 3, 0), "a.npy: it is 2xf8E4M3FNUZ");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(literals), scratch_test(files)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
