// What the cases of suites/iree cannot show: the honest variants, sizes past one block, and that
// the spelling in StableHLO computes the same.
#include "reference/engine_testing.h"

#include "ir/decompose.h"
#include "ir/verify.h"

static char *attention_text(const char *element, bool is_online, int queries, int keys) {
  return irg_format(
      "!q = tensor<2x%dx4x%s>\n!k = tensor<2x%dx4x%s>\n!m = tensor<%dx%dxi1>\n"
      "!o = tensor<%dx2x4xf32>\n!r = tensor<2x%dxf32>\n"
      "#r = affine_map<(b, m, n, d, k) -> (b, m)>\n"
      "func.func @main(%%q: !q, %%k: !k, %%v: !k, %%m: !m, %%o: !o, %%r: !r) -> !o {\n"
      "  %%s = arith.constant 0.75 : f32\n"
      "  %%a%s = iree_linalg_ext.%sattention {indexing_maps = [\n"
      "    affine_map<(b, m, n, d, k) -> (b, m, d)>, affine_map<(b, m, n, d, k) -> (b, k, d)>,\n"
      "    affine_map<(b, m, n, d, k) -> (b, k, n)>, affine_map<(b, m, n, d, k) -> ()>,\n"
      "    affine_map<(b, m, n, d, k) -> (m, k)>, affine_map<(b, m, n, d, k) -> (m, b, n)>%s]}\n"
      "    ins(%%q, %%k, %%v, %%s, %%m : !q, !k, !k, f32, !m) outs(%%o%s) {\n"
      "  ^bb0(%%score: f32):\n"
      "    %%key = iree_linalg_ext.index 2 : index\n"
      "    %%far = arith.sitofp %%key : i64 to f32\n"
      "    %%wave = math.sin %%far : f32\n"
      "    %%new = arith.addf %%score, %%wave : f32\n"
      "    iree_linalg_ext.yield %%new : f32\n"
      "  }\n"
      "  return %%a : !o\n}",
      queries, element, keys, element, queries, keys, queries, queries, is_online ? ":3" : "",
      is_online ? "online_" : "", is_online ? ", #r, #r" : "",
      is_online ? ", %r, %r : !o, !r, !r" : " : !o");
}

// The first of every row of booleans is true.
static void fill_inputs(test_run *run, const irg_function *function, uint64_t seed) {
  for (int i = 0; i < function->body.parameter_count; i++) {
    const irg_type *type = function->types[function->body.parameters[i]];
    irg_tensor *input = run->inputs[i] = test_zeros(type->element, type->shape);
    for (int64_t at = 0; at < input->count; at++) {
      uint64_t bits = irg_random_mix(seed + 1000003 * (uint64_t)i + (uint64_t)at);
      if (type->element == IRG_BOOL) {
        irg_tensor_set_code(input, at, bits % 4 || at % type->shape.dims[1] == 0);
      } else {
        irg_tensor_store_reals(input, at, 1, &(double){(double)(bits % 33) / 16 - 1});
      }
    }
  }
}

static irg_tensor *first_output(test_run *run, const irg_function *function) {
  irg_reference *reference = irg_reference_compile(function, &run->error);
  assert_ok(reference, run->error);
  assert_ok(irg_reference_run(reference, &run->options, run->inputs, run->outputs, &run->error),
            run->error);
  irg_reference_free(reference);
  irg_tensor *output = irg_tensor_retain(run->outputs[0]);
  irg_tensors_release(run->outputs, IRG_COUNT_OF(run->outputs));
  return output;
}

// In norm. Releases both.
static double distance(irg_tensor *truth, irg_tensor *other) {
  assert_true(irg_shape_equal(&truth->shape, &other->shape));
  double apart = 0;
  double size = 0;
  for (int64_t i = 0; i < truth->count; i++) {
    apart += pow(irg_tensor_number(truth, i) - irg_tensor_number(other, i), 2);
    size += pow(irg_tensor_number(truth, i), 2);
  }
  irg_tensor_release(truth);
  irg_tensor_release(other);
  return sqrt(apart / size);
}

static bool is_plain(const irg_op *op, void *context) {
  (void)context;
  return !irg_op_attribute(op, IRG_ATTR_INDEXING_MAPS);
}

// From the wide result to that of a variant, or of the decomposed function. Frees the text.
static double departure(char *text, irg_reference_options variant, bool decomposes) {
  test_run run = {.options.wide = true};
  irg_module *module = irg_read_program(irg_view_of(text), &run.error);
  assert_ok(module, run.error);
  irg_function *function = module->functions.items[0];
  assert_false(irg_region_walk(&function->body, is_plain, NULL));
  fill_inputs(&run, function, 7);
  irg_tensor *truth = first_output(&run, function);
  if (decomposes) {
    irg_decompose_structured_ops(module, function);
    assert_true(irg_region_walk(&function->body, is_plain, NULL));
    assert_ok(irg_verify_function(function, &run.error), run.error);
  }
  run.options = variant;
  double result = distance(truth, first_output(&run, function));
  end_run(&run);
  irg_module_free(module);
  free(text);
  return result;
}

static void only_jitter_rounds_weights_to_the_values_type(void **state) {
  (void)state;
  const irg_reference_options jitter = {.jitter_seed = 1};
  assert_true(departure(attention_text("f8E4M3FNUZ", false, 9, 64), (irg_reference_options){0},
                        false) < 1e-5);
  double rounded = departure(attention_text("f8E4M3FNUZ", false, 9, 64), jitter, false);
  assert_true(rounded > 0.005 && rounded < 0.05);
  assert_true(departure(attention_text("f32", false, 9, 64), jitter, false) < 1e-5);
}

static void attention_agrees_with_its_spelling_in_stablehlo(void **state) {
  (void)state;
  static const int sizes[][2] = {{1, 1}, {33, 7}, {70, 1100}};
  for (int i = 0; i < 4 * IRG_COUNT_OF(sizes); i++) {
    char *text = attention_text(i & 1 ? "f8E5M2" : "f16", i & 2, sizes[i / 4][0], sizes[i / 4][1]);
    assert_true(departure(text, (irg_reference_options){0}, true) < 1e-5);
  }
}

static char *reduction_text(const char *combiner, int rows, int length) {
  return irg_format(
      "!x = tensor<%dx%dxf32>\n!r = tensor<%dxf32>\n"
      "func.func @main(%%x: !x, %%r: !r) -> !r {\n"
      "  %%third = arith.constant 0.3333 : f32\n"
      "  %%y = linalg.reduce ins(%%x : !x) outs(%%r : !r) dimensions = [0] (%%a: f32, %%t: f32) {\n"
      "    %%term = arith.addf %%a, %%third : f32\n"
      "    %%next = arith.%s %%t, %%term : f32\n"
      "    linalg.yield %%next : f32\n"
      "  }\n"
      "  return %%y : !r\n}",
      length, rows, rows, combiner);
}

static void reductions_agree_with_their_spelling_in_stablehlo(void **state) {
  (void)state;
  static const char *const combiners[] = {"addf", "mulf", "maximumf", "minimumf"};
  for (int i = 0; i < IRG_COUNT_OF(combiners); i++)
    assert_true(departure(reduction_text(combiners[i], 1500, 3), (irg_reference_options){0}, true) <
                1e-6);
}

static void blocked_sums_of_a_long_axis_stay_near_the_truth(void **state) {
  (void)state;
  const irg_reference_options blocked = {.summation = IRG_SUM_BLOCKED_BACKWARDS};
  double running = departure(reduction_text("addf", 1, 200000), (irg_reference_options){0}, false);
  assert_true(departure(reduction_text("addf", 1, 200000), blocked, false) < running / 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_jitter_rounds_weights_to_the_values_type),
      cmocka_unit_test(attention_agrees_with_its_spelling_in_stablehlo),
      cmocka_unit_test(reductions_agree_with_their_spelling_in_stablehlo),
      cmocka_unit_test(blocked_sums_of_a_long_axis_stay_near_the_truth),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
