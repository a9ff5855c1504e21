// How sharp a verdict is, on the whole and stage by stage.
#include <math.h>

#include "case/sitting_testing.h"
#include "tensor/float_codec.h"

static double planted_factor;

static void scale_first_output(const irg_task *task, irg_tensor **outputs) {
  (void)task;
  scale_tensor(outputs[0], planted_factor);
}

static void an_error_of_what_it_detects_fails(void **state) {
  (void)state;
  const char *const programs[] = {
      UNARY("f32", "%r = stablehlo.tanh %x : !t\n"),
      UNARY("bf16", "%0 = stablehlo.cosine %x : !t\n%r = stablehlo.multiply %0, %x : !t\n"),
      UNARY("f16", "%0 = stablehlo.logistic %x : !t\n%r = stablehlo.add %0, %x : !t\n"),
  };
  for (uint64_t seed = 0; seed < 9; seed++) {
    const char *text = programs[seed % IRG_COUNT_OF(programs)];
    player who = {.options.seed = seed};
    double detects = expect_sitting(text, who, IRG_STATUS_PASS, "").verdict.detects;
    assert_true(detects > 0 && detects < 0.02);
    who.alter = scale_first_output;
    planted_factor = 1 + (seed % 2 ? 2 : -2) * detects;
    expect_sitting(text, who, IRG_STATUS_FAIL, "");
    planted_factor = 1 + detects / 8;
    expect_sitting(text, who, IRG_STATUS_PASS, "");
  }
}

static void a_blunt_pass_is_weak(void **state) {
  (void)state;
  const char *text = UNARY("f32", "%r = stablehlo.tanh %x : !t\n");
  expect_sitting(text, (player){.options.bounds = {true, .rtol = 0.3}}, IRG_STATUS_WEAK, "blunt");
  outcome seen =
      expect_sitting(text, (player){.options.bounds = {true, .rtol = 0.1}}, IRG_STATUS_PASS, "");
  assert_true(seen.verdict.detects >= 0.1 && seen.verdict.detects < 0.125);
}

#define MULTIPLY_ADD(body) PROGRAM("4096", "bf16", "%x: !t, %y: !t, %z: !t", "!t", body)

// Only the product is cut short, and by less than its rounding's bound.
static void a_bias_under_the_noise_fails(void **state) {
  (void)state;
  const char *twin = MULTIPLY_ADD(
      "%a = stablehlo.convert %x : (!t) -> tensor<4096xf32>\n"
      "%b = stablehlo.convert %y : (!t) -> tensor<4096xf32>\n"
      "%0 = stablehlo.multiply %a, %b : tensor<4096xf32>\n"
      "%1 = stablehlo.bitcast_convert %0 : (tensor<4096xf32>) -> tensor<4096xui32>\n"
      "%m = stablehlo.constant dense<4294901760> : tensor<4096xui32>\n"
      "%2 = stablehlo.and %1, %m : tensor<4096xui32>\n"
      "%3 = stablehlo.bitcast_convert %2 : (tensor<4096xui32>) -> tensor<4096xf32>\n"
      "%4 = stablehlo.convert %3 : (tensor<4096xf32>) -> !t\n%r = stablehlo.add %4, %z : !t\n");
  expect_sitting(
      MULTIPLY_ADD("%0 = stablehlo.multiply %x, %y : !t\n%r = stablehlo.add %0, %z : !t\n"),
      (player){.twin = twin}, IRG_STATUS_FAIL, "mean signed error, towards zero");
}

// Each element goes to one of two experts, by two scores in bf16 that are now and then too close
// to call.
static void a_flip_widens_no_other_bound(void **state) {
  (void)state;
  const char *text =
      PROGRAM("4096", "bf16", "%x: !t, %y: !t", "!t",
              "%a = stablehlo.sine %x : !t\n%b = stablehlo.cosine %y : !t\n"
              "%c = stablehlo.compare GT, %a, %b : (!t, !t) -> !p\n%n = stablehlo.negate %a : !t\n"
              "%r = stablehlo.select %c, %n, %b : !p, !t\n");
  player who = {.options.input_sets = IRG_DEPTH_NONE};
  expect_sitting(text, who, IRG_STATUS_PASS, "that rounding flips");
  who.alter = scale_first_output;
  planted_factor = 1.04;
  expect_sitting(text, who, IRG_STATUS_FAIL, "");
}

#define MARGIN(direction)                                                                   \
  "!m = tensor<256x16xf32>\n" PROGRAM(                                                      \
      "256", "f32", "%x: !m, %y: !m", "!t",                                                 \
      "%k = stablehlo.constant dense<0.0> : !s\n%z = stablehlo.constant dense<0.0> : !t\n"  \
      "%a = stablehlo.reduce(%x init: %k) applies stablehlo.add across dimensions = [1] : " \
      "(!m, !s) -> !t\n"                                                                    \
      "%b = stablehlo.reduce(%y init: %k) applies stablehlo.add across dimensions = [1] : " \
      "(!m, !s) -> !t\n"                                                                    \
      "%m = stablehlo.maximum %a, %b : !t\n%d = stablehlo.subtract %m, %a : !t\n"           \
      "%c = stablehlo.compare " direction                                                   \
      ", %d, %z : (!t, !t) -> !p\n"                                                         \
      "%r = stablehlo.select %c, %a, %b : !p, !t\n")

// Where the maximum picks `a`, the margin is zero in whatever order a compiler adds.
static void a_difference_that_is_zero_by_selection_is_exact(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 3; seed++) {
    expect_sitting(MARGIN("GT"), (player){.options.seed = seed}, IRG_STATUS_PASS, "");
    expect_sitting(MARGIN("GT"), (player){.twin = MARGIN("GE"), .options.seed = seed},
                   IRG_STATUS_FAIL, "");
  }
}

enum { LAYERS = 12 };

static char *deep_model(void) {
  irg_text text = {0};
  irg_text_append(&text,
                  "!t = tensor<8x32xbf16>\n!w = tensor<32x32xbf16>\nfunc.func @main(%h0: !t");
  for (int i = 0; i < LAYERS; i++) irg_text_format(&text, ", %%w%d: !w", i);
  irg_text_append(&text, ") -> !t {\n");
  for (int i = 0; i < LAYERS; i++) {
    irg_text_format(
        &text,
        "%%t%d = stablehlo.tanh %%h%d : !t\n%%h%d = stablehlo.dot_general %%t%d, %%w%d, "
        "contracting_dims = [1] x [0] : (!t, !w) -> !t\n",
        i, i, i + 1, i, i);
  }
  irg_text_format(&text, "return %%h%d : !t\n}\n", LAYERS);
  return irg_text_take(&text);
}

static void scale_seventh_stage(const irg_task *task, irg_tensor **outputs) {
  if (task->is_stage && strstr(task->title, "stage 7 ")) scale_tensor(outputs[0], 1.03);
}

static void like_layers_are_compiled_once_and_all_checked(void **state) {
  (void)state;
  char *text = deep_model();
  player who = {.options.input_sets = IRG_DEPTH_NONE};
  outcome seen = expect_sitting(text, who, IRG_STATUS_PASS, "checked 12 of 12 stages");
  assert_int_equal(seen.compiles, 2);
  who.examinee.reads_locations = true;
  assert_int_equal(sit(text, who).compiles, 1 + LAYERS);
  who.alter = scale_seventh_stage;
  expect_sitting(text, who, IRG_STATUS_FAIL,
                 "stage 7 (lines 16 to 17, up to the dot_general at line 17)");
  who.options.stages = IRG_DEPTH_NONE;
  assert_int_equal(expect_sitting(text, who, IRG_STATUS_PASS, "").stages, 0);
  free(text);
}

// The last stage is dear enough for the cache. It is like the first, so the budget takes it, but
// not the two before it: each has a factor, and so a form, of its own.
static char *model_of_many_forms(void) {
  enum { FORMS = 65 };
  irg_text text = {0};
  irg_text_append(
      &text,
      "!t = tensor<8x32xbf16>\n!w = tensor<32x32xbf16>\n!v = tensor<32x32768xbf16>\n"
      "!y = tensor<8x32768xf32>\nfunc.func @main(%h0: !t, %w: !w, %v: !v) -> (!y, !y) {\n"
      "%first = stablehlo.dot_general %h0, %v, contracting_dims = [1] x [0] : (!t, !v) -> !y\n");
  for (int i = 0; i < FORMS; i++) {
    irg_text_format(
        &text,
        "%%k%d = stablehlo.constant dense<%d.0> : tensor<bf16>\n"
        "%%b%d = stablehlo.broadcast_in_dim %%k%d, dims = [] : (tensor<bf16>) -> !t\n"
        "%%m%d = stablehlo.multiply %%h%d, %%b%d : !t\n%%t%d = stablehlo.tanh %%m%d : !t\n"
        "%%h%d = stablehlo.dot_general %%t%d, %%w, contracting_dims = [1] x [0] : (!t, !w) -> !t\n",
        i, i + 2, i, i, i, i, i, i, i, i + 1, i);
  }
  irg_text_format(
      &text,
      "%%last = stablehlo.dot_general %%h%d, %%v, contracting_dims = [1] x [0] : (!t, !v) -> !y\n"
      "return %%first, %%last : !y, !y\n}\n",
      FORMS);
  return irg_text_take(&text);
}

static void a_cached_stage_is_judged_on_the_data_that_it_is_fed(void **state) {
  (void)state;
  char *text = model_of_many_forms();
  setenv("IRGATE_CACHE_DIR", "cache", true);
  player who = {.options = {.input_sets = IRG_DEPTH_NONE, .uses_cache = true}};
  for (int round = 0; round < 3; round++) {
    who.options.stages = round == 1 ? IRG_DEPTH_ALL : IRG_DEPTH_AUTO;
    outcome seen = sit(text, who);
    assert_int_not_equal(seen.verdict.status, IRG_STATUS_FAIL);
    assert_int_equal(seen.stages, round == 1 ? 67 : 65);
  }
  free(text);
}

static void scale_last_trip(const irg_task *task, irg_tensor **outputs) {
  if (!task->is_stage || !strstr(task->title, "trip 20 ")) return;
  if (outputs[0]->element == IRG_BF16) scale_tensor(outputs[0], 1.03);
}

static void loops_are_entered(void **state) {
  (void)state;
  const char *text = PROGRAM(
      "32x32", "bf16", "%x: !t, %w: !t", "!t",
      "%z = stablehlo.constant dense<0> : tensor<i32>\n"
      "%l:2 = stablehlo.while(%i = %z, %h = %x) : tensor<i32>, !t cond {\n"
      "%n = stablehlo.constant dense<20> : tensor<i32>\n"
      "%c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
      "stablehlo.return %c : tensor<i1>\n} do {\n%t = stablehlo.tanh %h : !t\n"
      "%d = stablehlo.dot_general %t, %w, contracting_dims = [1] x [0] : (!t, !t) -> !t\n"
      "%o = stablehlo.constant dense<1> : tensor<i32>\n%j = stablehlo.add %i, %o : tensor<i32>\n"
      "stablehlo.return %j, %d : tensor<i32>, !t\n}\n%r = stablehlo.negate %l#1 : !t\n");
  player who = {.options.input_sets = IRG_DEPTH_NONE};
  assert_int_equal(expect_sitting(text, who, IRG_STATUS_PASS, "stages").compiles, 4);
  who.alter = scale_last_trip;
  expect_sitting(text, who, IRG_STATUS_FAIL, "in trip 20 of the loop at line 6");
}

static void round_to_bf16(const irg_task *task, irg_tensor **outputs) {
  (void)task;
  for (int64_t i = 0; outputs[0]->element == IRG_F32 && i < outputs[0]->count; i++) {
    double value = irg_float_round(IRG_BF16, irg_tensor_number(outputs[0], i));
    irg_tensor_store_reals(outputs[0], i, 1, &value);
  }
}

static void a_rounding_to_fp8_hides_nothing_behind_it(void **state) {
  (void)state;
  const char *text = PROGRAM("32x32", "f32", "%x: !t", "!t",
                             "%0 = stablehlo.tanh %x : !t\n"
                             "%1 = stablehlo.convert %0 : (!t) -> tensor<32x32xf8E4M3FN>\n"
                             "%r = stablehlo.dot_general %1, %1, contracting_dims = [1] x [0] : "
                             "(tensor<32x32xf8E4M3FN>, tensor<32x32xf8E4M3FN>) -> !t\n");
  player who = {.options.input_sets = IRG_DEPTH_NONE};
  expect_sitting(text, who, IRG_STATUS_PASS, "checked 2 of 2 stages");
  who.alter = round_to_bf16;
  expect_sitting(text, who, IRG_STATUS_FAIL, "stage 2 (the dot_general at line 7)");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(an_error_of_what_it_detects_fails),
      scratch_test(a_blunt_pass_is_weak),
      scratch_test(a_bias_under_the_noise_fails),
      scratch_test(a_flip_widens_no_other_bound),
      scratch_test(a_difference_that_is_zero_by_selection_is_exact),
      scratch_test(like_layers_are_compiled_once_and_all_checked),
      scratch_test(a_cached_stage_is_judged_on_the_data_that_it_is_fed),
      scratch_test(loops_are_entered),
      scratch_test(a_rounding_to_fp8_hides_nothing_behind_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
