// What stored values cannot show: the options, open corners, and sizes past one chunk of work.
#include "reference/engine_testing.h"

#define VECTOR_DOT                                                            \
  "dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], " \
  "rhs_contracting_dimensions = [0]>"

// The dot of `count` copies of `value` with as many ones.
static double dot_with_algorithm(uint64_t jitter_seed, int count, double value,
                                 const char *precision, int products, const char *accumulation) {
  test_run run = {.options.jitter_seed = jitter_seed};
  for (int side = 0; side < 2; side++) {
    run.inputs[side] = test_zeros(IRG_F32, (irg_shape){1, {count}});
    for (int i = 0; i < count; i++) ((float *)run.inputs[side]->data)[i] = side ? 1 : (float)value;
  }
  char *attributes =
      irg_format("{" VECTOR_DOT
                 ", algorithm = #stablehlo.dot_algorithm<lhs_precision_type = %s, "
                 "rhs_precision_type = %s, accumulation_type = %s, lhs_component_count = 1, "
                 "rhs_component_count = 1, num_primitive_operations = %d, "
                 "allow_imprecise_accumulation = false>}",
                 precision, precision, accumulation, products);
  run_op(&run, "dot_general", attributes, IRG_F32, &(irg_shape){0});
  double result = irg_tensor_number(run.outputs[0], 0);
  free(attributes);
  end_run(&run);
  return result;
}

static void only_jittered_runs_use_the_licence_of_an_algorithm(void **state) {
  (void)state;
  const double value = 1 + 0x1p-10 + 0x1p-14 + 0x1p-20;
  assert_true(dot_with_algorithm(0, 1, value, "bf16", 1, "f32") == value);
  assert_true(fabs(dot_with_algorithm(1, 1, value, "bf16", 1, "f32") - 1) < 0x1p-22);
  assert_true(fabs(dot_with_algorithm(1, 1, value, "tf32", 1, "f32") - 1 - 0x1p-10) < 0x1p-22);
  assert_true(fabs(dot_with_algorithm(1, 1, value, "bf16", 3, "f32") - value + 0x1p-20) < 0x1p-22);
  assert_true(fabs(dot_with_algorithm(1, 1, value, "bf16", 6, "f32") - value) < 0x1p-22);
  // At 4096, bf16 no longer notices a run of 16 ones.
  assert_true(dot_with_algorithm(0, 8000, 1, "bf16", 1, "bf16") == 8000);
  assert_true(fabs(dot_with_algorithm(1, 8000, 1, "bf16", 1, "bf16") - 4096) < 1);
}

static void sums_run_in_f32_unless_wide(void **state) {
  (void)state;
  test_run run = {.inputs = {test_reals(IRG_F32, NUMBERS(0x1p24, 1, 1, -0x1p24)),
                             test_reals(IRG_F32, NUMBERS(1, 1, 1, 1))}};
  run_op(&run, "dot_general", "{" VECTOR_DOT "}", IRG_F32, &(irg_shape){0});
  assert_numbers(run.outputs[0], NUMBERS(0));
  run.options.wide = true;
  run_op(&run, "dot_general", "{" VECTOR_DOT "}", IRG_F32, &(irg_shape){0});
  assert_numbers(run.outputs[0], NUMBERS(2));
  end_run(&run);
}

static void ragged_groups_stay_within_their_dimension(void **state) {
  (void)state;
  test_run run = {0};
  run_text(&run, "%s",
           "func.func @main() -> tensor<4xi32> {\n"
           "%x = stablehlo.constant dense<[1, 10, 100]> : tensor<3xi32>\n"
           "%sizes = stablehlo.constant dense<[-5, 1, 9223372036854775807, 2]> : tensor<4xi64>\n"
           "%y = \"chlo.ragged_dot\"(%x, %x, %sizes) {ragged_dot_dimension_numbers = "
           "#chlo.ragged_dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], "
           "lhs_ragged_dimensions = [0]>} : (tensor<3xi32>, tensor<3xi32>, tensor<4xi64>) -> "
           "tensor<4xi32>\nreturn %y : tensor<4xi32>\n}");
  assert_numbers(run.outputs[0], NUMBERS(0, 1, 10100, 0));
  end_run(&run);
}

static void a_convolution_of_many_chunks_meets_its_definition(void **state) {
  (void)state;
  enum { BATCH = 3, LENGTH = 700, FEATURES = 20, TAPS = 9, GROUPS = 2, OUTPUTS = 6 };
  irg_random random = irg_random_stream(1, 0);
  irg_shape input = {3, {BATCH, FEATURES * GROUPS, LENGTH}},
            kernel = {3, {OUTPUTS, FEATURES, TAPS}};
  irg_shape output = {3, {BATCH, OUTPUTS, LENGTH}};
  test_run run = {.inputs = {test_integers(&random, IRG_I32, input, -99, 99),
                             test_integers(&random, IRG_I32, kernel, -99, 99)}};
  run_op(&run, "convolution",
         "{dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, padding = "
         "dense<[[3, 5]]> : tensor<1x2xi64>, feature_group_count = 2, batch_group_count = 1}",
         IRG_I32, &output);
  FOR_EACH_INDEX(&output, at, position) {
    int64_t sum = 0, first_feature = at[1] / (OUTPUTS / GROUPS) * FEATURES;
    for (int64_t i = 0; i < FEATURES * TAPS; i++) {
      int64_t index[IRG_MAX_RANK] = {at[0], first_feature + i / TAPS, at[2] + i % TAPS - 3};
      int64_t source = position_at(&input, index);
      if (source < 0) continue;
      sum += irg_tensor_index(run.inputs[0], source) *
             irg_tensor_index(run.inputs[1], at[1] * FEATURES * TAPS + i);
    }
    assert_int_equal(irg_tensor_index(run.outputs[0], position), sum);
  }
  end_run(&run);
}

static void a_matrix_without_a_cholesky_factor_spoils_only_itself(void **state) {
  (void)state;
  irg_shape shape = {3, {2, 2, 2}};
  test_run run = {.inputs = {test_zeros(IRG_F32, shape)}};
  irg_tensor_store_reals(run.inputs[0], 0, NUMBERS(1, 2, 2, 1, 4, NAN, 2, 10));
  run_op(&run, "cholesky", "{lower = true}", IRG_F32, &shape);
  assert_numbers(run.outputs[0], NUMBERS(NAN, NAN, NAN, NAN, 2, 0, 1, 3));
  end_run(&run);
}

enum { DRAWS = 20000 };

// Two draws with the bounds, or the mean and deviation, 1 and 3.
static void draw_twice(test_run *run, const char *distribution, const char *element) {
  irg_text text = {0};
  irg_text_format(&text,
                  "!s = tensor<%s>\n!r = tensor<%dx%s>\nfunc.func @main() -> (!r, !r) {\n"
                  "%%a = stablehlo.constant dense<1> : !s\n%%b = stablehlo.constant dense<3> : !s\n"
                  "%%n = stablehlo.constant dense<%d> : tensor<1xi64>\n",
                  element, DRAWS, element, DRAWS);
  for (int i = 0; i < 2; i++) {
    irg_text_format(&text,
                    "%%r%d = stablehlo.rng %%a, %%b, %%n, distribution = %s : "
                    "(!s, !s, tensor<1xi64>) -> !r\n",
                    i, distribution);
  }
  run_text(run, "%sreturn %%r0, %%r1 : !r, !r\n}", text.data);
  free(text.data);
}

static void assert_draws(const char *distribution, const char *element, double mean,
                         double variance, double low, double high) {
  test_run run = {0}, wide = {.options = {.wide = true, .jitter_seed = 1}};
  draw_twice(&run, distribution, element);
  draw_twice(&wide, distribution, element);
  double sum = 0, squares = 0, products = 0;
  for (int i = 0; i < DRAWS; i++) {
    double value = irg_tensor_number(run.outputs[0], i);
    assert_true(value >= low && value < high && value == irg_tensor_number(wide.outputs[0], i));
    sum += value - mean;
    squares += (value - mean) * (value - mean);
    products += (value - mean) * (irg_tensor_number(run.outputs[1], i) - mean);
  }
  assert_true(fabs(sum / DRAWS) < 0.05 * sqrt(variance));
  assert_true(fabs(squares / DRAWS - variance) < 0.05 * variance);
  assert_true(fabs(products / DRAWS) < 0.05 * variance);
  end_run(&run);
  end_run(&wide);
}

static void rng_draws_anew_in_each_op_and_alike_in_each_run(void **state) {
  (void)state;
  assert_draws("UNIFORM", "bf16", 2, 1.0 / 3, 1, 3);
  assert_draws("UNIFORM", "i8", 1.5, 0.25, 1, 3);
  assert_draws("NORMAL", "f32", 1, 9, -INFINITY, INFINITY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_jittered_runs_use_the_licence_of_an_algorithm),
      cmocka_unit_test(sums_run_in_f32_unless_wide),
      cmocka_unit_test(ragged_groups_stay_within_their_dimension),
      cmocka_unit_test(a_convolution_of_many_chunks_meets_its_definition),
      cmocka_unit_test(a_matrix_without_a_cholesky_factor_spoils_only_itself),
      cmocka_unit_test(rng_draws_anew_in_each_op_and_alike_in_each_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
