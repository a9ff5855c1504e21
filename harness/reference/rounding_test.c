// What each option does to floats, and what it leaves alone.
#include "reference/engine_testing.h"

#include "reference/rounding.h"
#include "tensor/float_codec.h"

static void run_elementwise(test_run *run, const char *name) {
  run_op(run, name, "", run->inputs[0]->element, &run->inputs[0]->shape);
}

static void an_integer_rounds_once(void **state) {
  (void)state;
  // Just above the midpoint of two f32s, by less than a double can tell.
  const int64_t value = (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1;
  test_run run = {.inputs = {test_zeros(IRG_I64, (irg_shape){1, {2}})}};
  irg_tensor_set_code(run.inputs[0], 0, value);
  irg_tensor_set_code(run.inputs[0], 1, -value);
  run_op(&run, "convert", "", IRG_F32, &run.inputs[0]->shape);
  assert_numbers(run.outputs[0], NUMBERS(0x1p60 + 0x1p37, -0x1p60 - 0x1p37));
  end_run(&run);
}

static void wide_rounds_only_where_the_program_says(void **state) {
  (void)state;
  static const char text[] =
      "func.func @main(%x: tensor<1xf32>, %y: tensor<1xf32>)\n"
      "    -> (tensor<1xf32>, tensor<1xbf16>, tensor<1xf32>, tensor<1xi32>, tensor<1xf32>) {\n"
      "  %sum = stablehlo.add %x, %y : tensor<1xf32>\n"
      "  %0 = stablehlo.convert %sum : (tensor<1xf32>) -> tensor<1xbf16>\n"
      "  %1 = stablehlo.reduce_precision %sum, format = e8m23 : tensor<1xf32>\n"
      "  %2 = stablehlo.bitcast_convert %sum : (tensor<1xf32>) -> tensor<1xi32>\n"
      "  %3 = \"chlo.next_after\"(%sum, %y) : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>\n"
      "  return %sum, %0, %1, %2, %3\n"
      "    : tensor<1xf32>, tensor<1xbf16>, tensor<1xf32>, tensor<1xi32>, tensor<1xf32>\n}";
  test_run run = {
      .inputs = {test_reals(IRG_F32, NUMBERS(1)), test_reals(IRG_F32, NUMBERS(0x1p-40))}};
  for (int wide = 0; wide < 2; wide++) {
    run.options.wide = wide;
    run_text(&run, "%s", text);
    assert_int_equal(run.outputs[0]->element, wide ? IRG_F64 : IRG_F32);
    assert_numbers(run.outputs[0], NUMBERS(wide ? 1 + 0x1p-40 : 1));
    assert_numbers(run.outputs[1], NUMBERS(1));
    assert_numbers(run.outputs[2], NUMBERS(1));
    assert_numbers(run.outputs[3], NUMBERS(0x3F800000));
    assert_numbers(run.outputs[4], NUMBERS(1 - 0x1p-24));
  }
  end_run(&run);
}

// In f32, 41 * (1 / 41) is just under 1. The reciprocal of a tiny divisor would overflow.
static void quotients_go_by_reciprocals_that_are_normal(void **state) {
  (void)state;
  const double tiny = 0x1p-140, nearly_one = 1 - 0x1p-24;
  const double values[][3] = {{41, 41, 41}, {41, 41, tiny}, {tiny, tiny, tiny}};
  for (int i = 0; i < IRG_COUNT_OF(values); i++) {
    test_run run = {
        .inputs = {test_reals(IRG_F32, 3, values[i]), test_reals(IRG_F32, 3, values[i])},
        .options = {.multiplies_by_reciprocal = true}};
    run_elementwise(&run, "divide");
    for (int k = 0; k < 3; k++)
      assert_true(irg_tensor_number(run.outputs[0], k) == (values[i][k] == 41 ? nearly_one : 1));
    end_run(&run);
  }
}

static double sum_of_ones(irg_reference_options options, irg_element element, int count,
                          double first) {
  test_run run = {.options = options};
  run.inputs[0] = test_zeros(element, (irg_shape){1, {count}});
  run.inputs[1] = test_zeros(element, (irg_shape){0});
  for (int i = 0; i < count; i++) {
    irg_tensor_set_code(run.inputs[0], i, irg_float_encode(element, i ? 1 : first));
  }
  const char *name = irg_element_name(element);
  char *rest = irg_format(
      "({^bb0(%%a: tensor<%s>, %%b: tensor<%s>):\n"
      "  %%c = stablehlo.add %%b, %%a : tensor<%s>\n"
      "  stablehlo.return %%c : tensor<%s>}) {dimensions = array<i64: 0>}",
      name, name, name, name);
  run_op(&run, "reduce", rest, element, &(irg_shape){0});
  double sum = irg_tensor_number(run.outputs[0], 0);
  free(rest);
  end_run(&run);
  return sum;
}

// After 2^24, an f32 drops each single one, but takes them in runs.
static void sums_run_in_f32_and_in_the_order_asked_for(void **state) {
  (void)state;
  const irg_reference_options plain = {0};
  const irg_reference_options blocked = {.summation = IRG_SUM_BLOCKED};
  const irg_reference_options backwards = {.summation = IRG_SUM_BLOCKED_BACKWARDS};
  assert_true(sum_of_ones(plain, IRG_BF16, 1024, 1) == 1024);
  assert_true(sum_of_ones(plain, IRG_F32, 3001, 0x1p24) == 0x1p24);
  assert_true(sum_of_ones(blocked, IRG_F32, 3000, 0x1p24) == 0x1p24 + 3000 - 1024);
  assert_true(sum_of_ones(backwards, IRG_F32, 3001, 0x1p24) == 0x1p24 + 3000);
  assert_true(sum_of_ones((irg_reference_options){.wide = true}, IRG_F32, 3000, 0x1p24) ==
              0x1p24 + 2999);
  const irg_reference_options in_short_runs = {.summation = IRG_SUM_BLOCKED, .shortens_runs = true};
  assert_true(sum_of_ones(in_short_runs, IRG_F32, 3000, 0x1p24) == 0x1p24 + 3000 - 1024);
  assert_true(sum_of_ones(in_short_runs, IRG_F64, 3000, 0x1p53) == 0x1p53 + 3000 - 32);
  assert_true(sum_of_ones(in_short_runs, IRG_F64, 40, 0x1p53) == 0x1p53 + 40 - 32);
}

static double window_of_ones(int count) {
  test_run run = {0};
  run.inputs[0] = test_zeros(IRG_F8E4M3FN, (irg_shape){1, {count}});
  run.inputs[1] = test_zeros(IRG_F8E4M3FN, (irg_shape){0});
  memset(run.inputs[0]->data, (int)irg_float_encode(IRG_F8E4M3FN, 1), count);
  char *rest = irg_format(
      "({^bb0(%%a: tensor<f8E4M3FN>, %%b: tensor<f8E4M3FN>):\n"
      "  %%c = stablehlo.add %%a, %%b : tensor<f8E4M3FN>\n"
      "  stablehlo.return %%c : tensor<f8E4M3FN>}) {window_dimensions = array<i64: %d>}",
      count);
  run_op(&run, "reduce_window", rest, IRG_F8E4M3FN, &(irg_shape){1, {1}});
  double sum = irg_tensor_number(run.outputs[0], 0);
  free(rest);
  end_run(&run);
  return sum;
}

// With three bits of mantissa, 16 + 1 rounds to 16.
static void only_small_windows_round_their_partial_sums(void **state) {
  (void)state;
  assert_true(window_of_ones(32) == 16);
  assert_true(window_of_ones(36) == 36);
}

static void reduce_precision_rounds_the_bits_of_the_declared_type(void **state) {
  (void)state;
  test_run run = {.inputs = {test_reals(IRG_F32, NUMBERS(1.5, 3, -0x1p-15, 0x1.8p15, NAN))}};
  run_op(&run, "reduce_precision", "{exponent_bits = 5 : i32, mantissa_bits = 0 : i32}", IRG_F32,
         &run.inputs[0]->shape);
  assert_numbers(run.outputs[0], NUMBERS(2, 2, -0.0, 0x1p15, INFINITY));
  end_run(&run);
}

static irg_tensor *random_reals(irg_random *random, irg_element element) {
  double values[2000];
  for (int i = 0; i < IRG_COUNT_OF(values); i++) values[i] = 0.5 + 9 * irg_random_uniform(random);
  return test_reals(element, IRG_COUNT_OF(values), values);
}

static irg_tensor *jittered(test_run *run, const char *name, uint64_t seed) {
  run->options.jitter_seed = seed;
  run_elementwise(run, name);
  return irg_tensor_retain(run->outputs[0]);
}

static void check_jitter(const char *name, irg_element element, int64_t most_ulps) {
  irg_random random = irg_random_stream(0, 0);
  test_run run = {0};
  for (int k = 0; k < 2; k++) run.inputs[k] = random_reals(&random, element);
  irg_tensor *results[] = {jittered(&run, name, 0), jittered(&run, name, 1),
                           jittered(&run, name, 1), jittered(&run, name, 2)};
  int64_t up = 0;
  int64_t down = 0;
  for (int64_t i = 0; i < results[0]->count; i++) {
    int64_t move = (int64_t)(irg_tensor_code(results[1], i) - irg_tensor_code(results[0], i));
    up = IRG_MAX(up, move);
    down = IRG_MAX(down, -move);
  }
  assert_int_equal(up, most_ulps);
  assert_int_equal(down, most_ulps);
  assert_memory_equal(results[1]->data, results[2]->data, irg_tensor_bytes(results[1]));
  assert_memory_not_equal(results[1]->data, results[3]->data, irg_tensor_bytes(results[1]));
  irg_tensors_release(results, IRG_COUNT_OF(results));
  end_run(&run);
}

static void jitter_is_bounded_and_follows_its_seed(void **state) {
  (void)state;
  for (irg_element element = IRG_F32; element <= IRG_F64; element++) {
    check_jitter("multiply", element, 1);
    check_jitter("divide", element, 2);
    check_jitter("power", element, 2);
  }
}

static void jitter_leaves_exact_results(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed < 20; seed++) {
    test_run run = {.options.jitter_seed = seed};
    run.inputs[0] = test_reals(IRG_F32, NUMBERS(6, 0, INFINITY, 0.1F));
    run.inputs[1] = test_reals(IRG_F32, NUMBERS(3, 5, 2, 2));
    run_elementwise(&run, "divide");
    assert_numbers(run.outputs[0], NUMBERS(2, 0, INFINITY, 0.05F));
    end_run(&run);

    run.inputs[0] = test_reals(IRG_F64, NUMBERS(0.1, 1 + 0x1p-50));
    run.inputs[1] = test_reals(IRG_F64, NUMBERS(0, 1));
    run_elementwise(&run, "add");
    assert_numbers(run.outputs[0], NUMBERS(0.1, 2 + 0x1p-50));
    end_run(&run);
  }
}

static void jitter_keeps_a_function_within_its_range(void **state) {
  (void)state;
  irg_random random = irg_random_stream(0, 1);
  test_run run = {.options.jitter_seed = 1, .inputs = {random_reals(&random, IRG_F32)}};
  run_elementwise(&run, "tanh");
  for (int64_t i = 0; i < run.outputs[0]->count; i++) {
    assert_true(irg_tensor_number(run.outputs[0], i) <= 1);
  }
  end_run(&run);
}

static void flushing_takes_operands_and_results_of_arithmetic(void **state) {
  (void)state;
  test_run run = {0};
  run.inputs[0] = test_reals(IRG_F32, NUMBERS(0x1p-130, -0x1p-100, 0x1p-126));
  run.inputs[1] = test_reals(IRG_F32, NUMBERS(0x1p30, 0x1p-30, 1));
  run_elementwise(&run, "multiply");
  assert_numbers(run.outputs[0], NUMBERS(0x1p-100, -0x1p-130, 0x1p-126));
  run.options.flush_subnormals = true;
  run_elementwise(&run, "multiply");
  assert_numbers(run.outputs[0], NUMBERS(0, -0.0, 0x1p-126));

  irg_tensors_release(&run.inputs[1], 1);
  run_elementwise(&run, "negate");
  assert_numbers(run.outputs[0], NUMBERS(-0x1p-130, 0x1p-100, -0x1p-126));
  end_run(&run);
}

// Series in users' histories rest on them. From the state 0, SplitMix64 first gives
// 0xE220A8397B1DCDAF.
static void shares_stay_those_of_splitmix64(void **state) {
  (void)state;
  double share = 0;
  irg_shares_by_magnitude(0x9E3779B97F4A7C15 ^ irg_bits_of(1.5), &(double){-1.5}, 1, &share);
  assert_true(share == 0x6220A8397B1DCp-51 - 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_integer_rounds_once),
      cmocka_unit_test(wide_rounds_only_where_the_program_says),
      cmocka_unit_test(quotients_go_by_reciprocals_that_are_normal),
      cmocka_unit_test(sums_run_in_f32_and_in_the_order_asked_for),
      cmocka_unit_test(only_small_windows_round_their_partial_sums),
      cmocka_unit_test(reduce_precision_rounds_the_bits_of_the_declared_type),
      cmocka_unit_test(jitter_is_bounded_and_follows_its_seed),
      cmocka_unit_test(shares_stay_those_of_splitmix64),
      cmocka_unit_test(jitter_leaves_exact_results),
      cmocka_unit_test(jitter_keeps_a_function_within_its_range),
      cmocka_unit_test(flushing_takes_operands_and_results_of_arithmetic),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
