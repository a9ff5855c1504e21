// Attention of sizes that are worth bands, between ops that may join them.
#include "base/testing.h"

#include "backends/cpu/testing/trial.h"
#include "base/random.h"
#include "read/read.h"
#include "tensor/access.h"
#include "verdict/criterion.h"

enum { DEPTH = 40, VALUES = 24 };

static irg_tensor *random_tensor(irg_random *random, irg_element element, irg_shape shape) {
  irg_tensor *tensor = irg_tensor_new(element, &shape, &(irg_error){0});
  for (int64_t i = 0; i < tensor->count; i++) {
    if (element == IRG_BOOL) {
      irg_tensor_set_code(tensor, i, irg_random_between(random, 0, 7) != 0);
    } else {
      irg_tensor_store_reals(tensor, i, 1, &(double){irg_random_bell(random)});
    }
  }
  return tensor;
}

static cpu_trial trial_of(int seed) {
  static const int64_t query_counts[] = {1, 50, 128, 437};
  irg_random random = irg_random_stream(seed, 0);
  int64_t heads = irg_random_between(&random, 1, 9), queries = query_counts[seed % 4];
  int64_t keys = irg_random_between(&random, 20, seed % 5 ? 150 : 1100);
  bool shares_mask = seed % 3;
  cpu_trial trial = {.input_count = 4, .output_count = 1};
  trial.inputs[0] = random_tensor(&random, IRG_F16, (irg_shape){3, {heads, queries, DEPTH}});
  trial.inputs[1] = random_tensor(&random, IRG_F16, (irg_shape){3, {heads, keys, DEPTH}});
  trial.inputs[2] = random_tensor(&random, IRG_F16, (irg_shape){3, {heads, keys, VALUES}});
  trial.inputs[3] = random_tensor(
      &random, seed / 4 % 2 ? IRG_BOOL : IRG_F16,
      shares_mask ? (irg_shape){2, {queries, keys}} : (irg_shape){3, {heads, queries, keys}});
  trial.is_weight[3] = seed % 7 == 0;
  irg_text text = {0};
  for (int i = 0; i < trial.input_count; i++) {
    const irg_shape *shape = &trial.inputs[i]->shape;
    irg_text_format(&text, "!%c = tensor<", "qkvm"[i]);
    for (int d = 0; d < shape->rank; d++) irg_text_format(&text, "%dx", (int)shape->dims[d]);
    irg_text_format(&text, "%s>\n", trial.inputs[i]->element == IRG_BOOL ? "i1" : "f16");
  }
  irg_text_format(
      &text,
      "!y = tensor<%dx%dx%dxf32>\n"
      "func.func @main(%%q: !q, %%k: !k, %%v: !v, %%m: !m) -> !y {\n"
      "  %%scale = arith.constant 0.25 : f32\n"
      "  %%minus = stablehlo.negate %%q : !q\n"
      "  %%empty = tensor.empty() : !y\n"
      "  %%a = iree_linalg_ext.attention {indexing_maps = [\n"
      "      affine_map<(b, m, n, d, k) -> (b, m, d)>, affine_map<(b, m, n, d, k) -> (b, k, d)>,\n"
      "      affine_map<(b, m, n, d, k) -> (b, k, n)>, affine_map<(b, m, n, d, k) -> ()>,\n"
      "      affine_map<(b, m, n, d, k) -> (%s)>, affine_map<(b, m, n, d, k) -> (b, m, n)>]}\n"
      "      ins(%%minus, %%k, %%v, %%scale, %%m : !q, !k, !v, f32, !m) outs(%%empty : !y) {\n"
      "  ^bb0(%%score: f32):\n"
      "    iree_linalg_ext.yield %%score : f32\n"
      "  } -> !y\n"
      "  %%y = stablehlo.add %%a, %%a : !y\n"
      "  return %%y : !y\n}",
      (int)heads, (int)queries, VALUES, shares_mask ? "m, k" : "b, m, k");
  trial.text = text.data;
  return trial;
}

static void assert_passes(const cpu_trial *trial, const cpu_outcome *outcome) {
  assert_ok(outcome->ok, outcome->error);
  irg_error error;
  irg_module *module = irg_read_program(irg_view_of(trial->text), &error);
  assert_ok(module, error);
  irg_criterion criterion = {0};
  assert_ok(irg_criterion_find(&criterion, module->functions.items[0], trial->inputs,
                               (irg_criterion_options){.most_variants = 4}, &error),
            error);
  assert_true(irg_criterion_accepts(&criterion, outcome->outputs.items, NULL));
  irg_criterion_free(&criterion);
  irg_module_free(module);
}

static void it_agrees_with_the_reference_and_bands_change_no_bit(void **state) {
  (void)state;
  int banded = 0;
  for (int seed = 0; seed < 24; seed++) {
    cpu_trial trial = trial_of(seed);
    cpu_outcome plain =
        cpu_trial_run(&trial, (cpu_setup){.thread_count = 1, .disabled = 1U << CPU_BANDS});
    assert_passes(&trial, &plain);
    cpu_outcome outcome = cpu_trial_run(&trial, (cpu_setup){.thread_count = 2 + seed % 3});
    banded += (int)(outcome.applied >> CPU_BANDS & 1);
    cpu_expect_outcome(&trial, outcome, &plain, "in bands");
    cpu_outcome_free(&plain);
    cpu_trial_free(&trial);
  }
  assert_true(banded >= 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_agrees_with_the_reference_and_bands_change_no_bit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
