// What only some targets do passes once it is declared.
#include "case/sitting_testing.h"
#include "tensor/float_codec.h"

#define DOT(element, attributes)                                                       \
  PROGRAM("32x32", element, "%x: !t, %y: !t", "!t",                                    \
          "%r = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0]" attributes \
          " : (!t, !t) -> !t\n")

static void multiply_with(const irg_task *task, irg_tensor *product, uint32_t kept_bits,
                          irg_element accumulator) {
  for (int at = 0; at < 1024; at++) {
    double sum = 0;
    for (int k = 0; k < 32; k++) {
      float factors[] = {(float)irg_tensor_number(task->program.inputs[0], at / 32 * 32 + k),
                         (float)irg_tensor_number(task->program.inputs[1], k * 32 + at % 32)};
      uint32_t bits[2];
      memcpy(bits, factors, sizeof bits);
      bits[0] &= kept_bits, bits[1] &= kept_bits;
      memcpy(factors, bits, sizeof bits);
      sum = irg_float_round(accumulator, sum + (double)factors[0] * factors[1]);
    }
    irg_tensor_store_reals(product, at, 1, &sum);
  }
}

static void use_tf32(const irg_task *task, irg_tensor **outputs) {
  multiply_with(task, outputs[0], 0xFFFFE000, IRG_F32);
}

static void use_narrow_sums(const irg_task *task, irg_tensor **outputs) {
  multiply_with(task, outputs[0], UINT32_MAX, IRG_BF16);
}

static void numerics_are_named_declared_and_needed(void **state) {
  (void)state;
  const char *dot = DOT("f32", "");
  expect_sitting(dot, (player){.alter = use_tf32}, IRG_STATUS_FAIL, "tf32 would explain");
  player on_cuda = {.examinee.defaults = IRG_TF32 | IRG_TRUNCATING_DOT, .alter = use_tf32};
  outcome seen = expect_sitting(dot, on_cuda, IRG_STATUS_PASS, "it needed the numerics tf32");
  assert_int_equal(seen.verdict.needed, IRG_TF32);
  seen = expect_sitting(dot, (player){.examinee = on_cuda.examinee}, IRG_STATUS_PASS, "");
  assert_int_equal(seen.verdict.needed, 0);
  assert_true(seen.verdict.detects >= sit(dot, (player){0}).verdict.detects);

  seen =
      expect_sitting(DOT("f32", ", precision = [HIGHEST, HIGHEST]"), on_cuda, IRG_STATUS_FAIL, "");
  assert_null(strstr(seen.verdict.message, "would explain"));
  on_cuda.examinee.declared = IRG_STRICT;
  expect_sitting(dot, on_cuda, IRG_STATUS_FAIL, "tf32");

  expect_sitting(DOT("bf16", ""), (player){.alter = use_narrow_sums}, IRG_STATUS_FAIL,
                 "narrow_dot");
  player narrow = {.options.numerics = IRG_NARROW_DOT, .alter = use_narrow_sums};
  expect_sitting(DOT("bf16", ""), narrow, IRG_STATUS_PASS, "needed");
  expect_sitting(dot, narrow, IRG_STATUS_FAIL, "");
}

static void use_f16_sums(const irg_task *task, irg_tensor **outputs) {
  multiply_with(task, outputs[0], UINT32_MAX, IRG_F16);
}

static void narrow_sums_get_no_data_that_overflows_midway(void **state) {
  (void)state;
  player narrow = {.options.numerics = IRG_NARROW_DOT, .alter = use_f16_sums};
  expect_sitting(DOT("f16", ""), narrow, IRG_STATUS_PASS, "needed");
}

static void approximate_math_covers_inverse_functions(void **state) {
  (void)state;
#define WITH_TWIN(op)                                                                         \
  {                                                                                           \
    UNARY("f32", "%r = " op " %x : !t -> !t\n"),                                              \
        UNARY("f32",                                                                          \
              SPLAT("k", "1.000003") "%0 = " op                                               \
                                     " %x : !t -> !t\n%r = stablehlo.multiply %0, %k : !t\n") \
  }
  const char *const twins[][2] = {WITH_TWIN("chlo.asin"), WITH_TWIN("chlo.atan")};
  for (int i = 0; i < IRG_COUNT_OF(twins); i++) {
    player who = {.twin = twins[i][1], .options.input_sets = IRG_DEPTH_NONE};
    expect_sitting(twins[i][0], who, IRG_STATUS_FAIL, "approximate_math would explain");
  }
}

static void approximate_math_may_reduce_angles_in_f32(void **state) {
  (void)state;
  const char *sine = UNARY("f32", "%r = stablehlo.sine %x : !t\n");
  player who = {.twin =
                    UNARY("f32", SPLAT("p", "6.2831853") "%0 = stablehlo.remainder %x, %p : !t\n"
                                                         "%r = stablehlo.sine %0 : !t\n")};
  expect_sitting(sine, who, IRG_STATUS_FAIL, "approximate_math would explain");
  who.options.numerics = IRG_APPROXIMATE_MATH;
  expect_sitting(sine, who, IRG_STATUS_PASS, "needed");
}

#define GENERIC(body)                                                                   \
  UNARY("f32",                                                                          \
        "%r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, "          \
        "affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]}" \
        " ins(%x : !t) outs(%x : !t) {\n^bb0(%a: f32, %o: f32):\n" body                 \
        "linalg.yield %y : f32\n} -> !t\n")

static void a_library_errs_as_much_within_a_generic(void **state) {
  (void)state;
  const char *sine = GENERIC("%y = math.sin %a : f32\n");
  player who = {.twin = GENERIC("%p = arith.constant 6.2831853 : f32\n"
                                "%b = arith.remf %a, %p : f32\n%y = math.sin %b : f32\n")};
  expect_sitting(sine, who, IRG_STATUS_FAIL, "approximate_math would explain");
  who.options.numerics = IRG_APPROXIMATE_MATH;
  expect_sitting(sine, who, IRG_STATUS_PASS, "needed");
}

static void finite_only_waives_nan_and_nothing_else(void **state) {
  (void)state;
  const char *relu = UNARY("f32", SPLAT("z", "0.0") "%r = stablehlo.maximum %x, %z : !t\n");
  player who = {
      .twin = UNARY("f32", SPLAT("z", "0.0") "%c = stablehlo.compare GT, %x, %z : (!t, !t) -> !p\n"
                                             "%r = stablehlo.select %c, %x, %z : !p, !t\n")};
  expect_sitting(relu, who, IRG_STATUS_FAIL, "finite_only would explain");
  who.options.numerics = IRG_FINITE_ONLY;
  assert_int_equal(expect_sitting(relu, who, IRG_STATUS_PASS, "").verdict.needed, IRG_FINITE_ONLY);
  who.twin = UNARY("f32", "%r = stablehlo.abs %x : !t\n");
  expect_sitting(relu, who, IRG_STATUS_FAIL, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(numerics_are_named_declared_and_needed),
      scratch_test(narrow_sums_get_no_data_that_overflows_midway),
      scratch_test(approximate_math_covers_inverse_functions),
      scratch_test(approximate_math_may_reduce_angles_in_f32),
      scratch_test(a_library_errs_as_much_within_a_generic),
      scratch_test(finite_only_waives_nan_and_nothing_else),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
