// What honest compilers do passes.
#include <math.h>

#include "base/random.h"
#include "case/sitting_testing.h"
#include "tensor/float_codec.h"

#define SUM(element, length, init)                                                        \
  PROGRAM("4x" length, element, "%x: !t", "tensor<4x" element ">",                        \
          "%k = stablehlo.constant dense<" init                                           \
          "> : !s\n"                                                                      \
          "%r = stablehlo.reduce(%x init: %k) applies stablehlo.add across dimensions = " \
          "[1] : (!t, !s) -> tensor<4x" element ">\n")

static void sum_in_bf16(const irg_task *task, irg_tensor **outputs) {
  for (int row = 0; row < 4; row++) {
    double sum = 0;
    for (int i = 599; i >= 0; i--) {
      sum = irg_float_round(IRG_BF16,
                            sum + irg_tensor_number(task->program.inputs[0], row * 600 + i));
    }
    irg_tensor_store_reals(outputs[0], row, 1, &sum);
  }
}

static void honest_liberties_pass(void **state) {
  (void)state;
  const char *const twins[][2] = {
      // A narrowing that is skipped, and one that is moved to another scale.
      {UNARY("f32",
             "%0 = stablehlo.convert %x : (!t) -> tensor<8x32xbf16>\n"
             "%1 = stablehlo.convert %0 : (tensor<8x32xbf16>) -> !t\n"
             "%r = stablehlo.tanh %1 : !t\n"),
       UNARY("f32", "%r = stablehlo.tanh %x : !t\n")},
      {UNARY("bf16", SPLAT("a", "0.3") SPLAT("b", "0.7") "%0 = stablehlo.multiply %x, %a : !t\n"
                                                         "%r = stablehlo.multiply %0, %b : !t\n"),
       UNARY("bf16", SPLAT("a", "0.3") SPLAT("b", "0.7") "%0 = stablehlo.multiply %a, %b : !t\n"
                                                         "%r = stablehlo.multiply %x, %0 : !t\n")},
      // A quotient as a product, which moves roundings across their boundaries.
      {UNARY("f16", SPLAT("c", "0.023") "%0 = stablehlo.divide %x, %c : !t\n"
                                        "%r = stablehlo.round_nearest_even %0 : !t\n"),
       UNARY("f16",
             SPLAT("c", "0.023") SPLAT("o", "1.0") "%i = stablehlo.divide %o, %c : !t\n"
                                                   "%0 = stablehlo.multiply %x, %i : !t\n%r = "
                                                   "stablehlo.round_nearest_even %0 : !t\n")},
      // A logarithm that undoes an exponential, and so never overflows.
      {UNARY("f32", "%0 = stablehlo.exponential %x : !t\n%r = stablehlo.log %0 : !t\n"),
       UNARY("f32", "%r = stablehlo.convert %x : !t\n")},
      // A power by way of its logarithm.
      {UNARY("f32", SPLAT("p", "2.5") "%r = stablehlo.power %x, %p : !t\n"),
       UNARY("f32",
             SPLAT("p", "2.5") "%0 = stablehlo.log %x : !t\n%1 = stablehlo.multiply %0, %p : !t\n"
                               "%r = stablehlo.exponential %1 : !t\n")},
  };
  for (uint64_t seed = 0; seed < 4; seed++) {
    for (int i = 0; i < IRG_COUNT_OF(twins); i++) {
      expect_sitting(twins[i][0], (player){.twin = twins[i][1], .options = {.seed = seed}},
                     IRG_STATUS_PASS, "");
    }
    expect_sitting(SUM("f32", "8192", "0.0"), (player){.options.seed = seed}, IRG_STATUS_PASS, "");
    outcome seen =
        sit(SUM("bf16", "600", "0.0"), (player){.options.seed = seed, .alter = sum_in_bf16});
    // The sum stalls on the first set, and not on `zeros`.
    assert_int_equal(seen.verdict.status, IRG_STATUS_PASS);
    assert_true(seen.verdict.detects < 0.1);
  }
}

static void fuse_first_product(const irg_task *task, irg_tensor **outputs) {
  for (int64_t i = 0; i < outputs[0]->count; i++) {
    float x = (float)irg_tensor_number(task->program.inputs[0], i);
    float y = (float)irg_tensor_number(task->program.inputs[1], i);
    double sum = fmaf(0.9F, x, 0.1F * y), sign = isnan(sum) ? sum : (sum > 0) - (sum < 0);
    irg_tensor_store_reals(outputs[0], i, 1, &sign);
  }
}

// The set `constants` has 0.9 * 0.1 + 0.1 * -0.9.
static void a_fused_product_need_not_cancel(void **state) {
  (void)state;
  const char *text = PROGRAM("4096", "f32", "%x: !t, %y: !t", "!t",
                             SPLAT("a", "0.9") SPLAT("b", "0.1")
                             "%0 = stablehlo.multiply %a, %x : !t\n"
                             "%1 = stablehlo.multiply %b, %y : !t\n"
                             "%2 = stablehlo.add %0, %1 : !t\n%r = stablehlo.sign %2 : !t\n");
  expect_sitting(text, (player){.alter = fuse_first_product}, IRG_STATUS_PASS, "");
}

// As a BLAS does: in blocks, and with a fused multiply-add. Both operands are 4 rows of 512.
static void multiply_in_blocks(const irg_task *task, irg_tensor **outputs) {
  for (int at = 0; at < 16; at++) {
    float sums[2] = {0};
    for (int k = 0; k < 512; k++) {
      float x = (float)irg_tensor_number(task->program.inputs[0], at / 4 * 512 + k);
      float y = (float)irg_tensor_number(task->program.inputs[1], at % 4 * 512 + k);
      sums[k / 384] = fmaf(x, y, sums[k / 384]);
    }
    irg_tensor_store_reals(outputs[0], at, 1, &(double){sums[0] + sums[1]});
  }
}

static void equal_terms_may_round_the_same_way(void **state) {
  (void)state;
  const char *text = PROGRAM("4x512", "f32", "%x: !t, %y: !t", "tensor<4x4xf32>",
                             "%r = stablehlo.dot_general %x, %y, contracting_dims = [1] x [1] : "
                             "(!t, !t) -> tensor<4x4xf32>\n");
  float terms[4 * 512];
  for (int i = 0; i < IRG_COUNT_OF(terms); i++) terms[i] = 1;
  put_tensor("input_1.npy", IRG_F32, (irg_shape){2, {4, 512}}, terms);
  for (int value = 1; value <= 40; value++) {
    for (int i = 0; i < IRG_COUNT_OF(terms); i++) terms[i] = sqrtf((float)value + 0.5F);
    put_tensor("input_0.npy", IRG_F32, (irg_shape){2, {4, 512}}, terms);
    outcome seen = sit(text, (player){.options.folder = ".", .alter = multiply_in_blocks});
    assert_int_not_equal(seen.verdict.status, IRG_STATUS_FAIL);
  }
}

static void fuse_two_terms(const irg_task *task, irg_tensor **outputs) {
  const float *x = task->program.inputs[0]->data, *y = task->program.inputs[1]->data;
  for (int64_t at = 0; at < outputs[0]->count; at++) {
    const float *row = x + at / 64 * 2, *column = y + at % 64 * 2;
    ((float *)outputs[0]->data)[at] = fmaf(row[1], column[1], row[0] * column[0]);
  }
}

// Tiny sums, as under a mask, leave no floor to the bounds that would cover the residue.
static void opposite_terms_of_a_dot_need_not_cancel(void **state) {
  (void)state;
  const char *text = PROGRAM("64x2", "f32", "%x: !t, %y: !t", "tensor<64x64xf32>",
                             "%r = stablehlo.dot_general %x, %y, contracting_dims = [1] x [1] : "
                             "(!t, !t) -> tensor<64x64xf32>\n");
  for (uint64_t seed = 0; seed < 8; seed++) {
    irg_random random = irg_random_stream(seed, 0);
    float x[64 * 2], y[64 * 2];
    for (int i = 0; i < IRG_COUNT_OF(x); i++) {
      x[i] = (float)irg_random_bell(&random);
      y[i] = (float)irg_random_bell(&random) * (i < 2 ? 1 : 1e-20F);
    }
    x[1] = x[0];
    y[1] = -y[0];
    put_tensor("input_0.npy", IRG_F32, (irg_shape){2, {64, 2}}, x);
    put_tensor("input_1.npy", IRG_F32, (irg_shape){2, {64, 2}}, y);
    expect_sitting(text, (player){.options.folder = ".", .alter = fuse_two_terms}, IRG_STATUS_PASS,
                   "");
  }
}

static void sum_accurately(const irg_task *task, irg_tensor **outputs) {
  const irg_tensor *terms = task->program.inputs[0];
  int64_t length = terms->shape.dims[1];
  for (int64_t row = 0; row < outputs[0]->count; row++) {
    long double sum = 0;
    for (int64_t i = 0; i < length; i++) sum += irg_tensor_number(terms, row * length + i);
    ((double *)outputs[0]->data)[row] = (double)sum;
  }
}

// The truth is no wider, and equal terms make it drift alike from either end.
static void a_sum_in_f64_may_be_more_accurate_than_the_truth(void **state) {
  (void)state;
  const char *text =
      PROGRAM("4x1000", "f64", "%x: !t", "tensor<4xf64>",
              "%k = stablehlo.constant dense<0.0> : !s\n"
              "%r = stablehlo.reduce(%x init: %k) applies stablehlo.add across dimensions = [1] : "
              "(!t, !s) -> tensor<4xf64>\n");
  double terms[4 * 1000];
  for (int value = 1; value <= 10; value++) {
    for (int row = 0; row < 4; row++) {
      for (int i = 0; i < 1000; i++) terms[1000 * row + i] = sqrt(value + 0.5) / (1 + 6 * row);
    }
    put_tensor("input_0.npy", IRG_F64, (irg_shape){2, {4, 1000}}, terms);
    player accurate = {.options = {.folder = ".", .input_sets = IRG_DEPTH_NONE},
                       .alter = sum_accurately};
    expect_sitting(text, accurate, IRG_STATUS_PASS, "");
  }
}

// The norms are summed in lanes, and the products in order.
static void take_distances(const irg_task *task, irg_tensor **outputs) {
  const float *x = task->program.inputs[0]->data;
  for (int64_t at = 0; at < outputs[0]->count; at++) {
    const float *left = x + at / 50 * 16, *right = x + at % 50 * 16;
    float norms[2] = {0}, product = 0;
    for (int k = 0; k < 16; k++) {
      norms[k % 2] += left[k] * left[k] + right[k] * right[k];
      product += 2 * left[k] * right[k];
    }
    float square = norms[0] + norms[1] - product;
    ((float *)outputs[0]->data)[at] = square < 0 ? 0 : sqrtf(square);
  }
}

static void two_sums_of_the_same_terms_need_not_cancel(void **state) {
  (void)state;
  const char *text = "!d = tensor<50x50xf32>\n!n = tensor<50xf32>\n" PROGRAM(
      "50x16", "f32", "%x: !t", "!d",
      "%k = stablehlo.constant dense<0.0> : !s\n%zeros = stablehlo.constant dense<0.0> : !d\n"
      "%0 = stablehlo.multiply %x, %x : !t\n"
      "%1 = stablehlo.reduce(%0 init: %k) applies stablehlo.add across dimensions = [1] : "
      "(!t, !s) -> !n\n"
      "%2 = stablehlo.broadcast_in_dim %1, dims = [0] : (!n) -> !d\n"
      "%3 = stablehlo.broadcast_in_dim %1, dims = [1] : (!n) -> !d\n"
      "%4 = stablehlo.add %2, %3 : !d\n%5 = stablehlo.add %x, %x : !t\n"
      "%6 = stablehlo.dot_general %5, %x, contracting_dims = [1] x [1] : (!t, !t) -> !d\n"
      "%7 = stablehlo.subtract %4, %6 : !d\n%8 = stablehlo.maximum %7, %zeros : !d\n"
      "%r = stablehlo.sqrt %8 : !d\n");
  for (uint64_t seed = 0; seed < 6; seed++) {
    expect_sitting(text, (player){.options.seed = seed, .alter = take_distances}, IRG_STATUS_PASS,
                   "");
  }
}

// The player rounds each result, so a sum below the type's range is NaN.
static void an_overflow_in_fp8_may_win_a_maximum(void **state) {
  (void)state;
  const char *text = PROGRAM("64", "f8E4M3FN", "%x: !t, %y: !t", "!t",
                             "%0 = stablehlo.add %x, %x : !t\n%1 = stablehlo.minimum %0, %y : !t\n"
                             "%r = stablehlo.maximum %1, %x : !t\n");
  for (uint64_t seed = 0; seed < 4; seed++)
    expect_sitting(text, (player){.options.seed = seed}, IRG_STATUS_PASS, "");
}

// As a vector unit does, in lanes.
static void take_signs_of_sums(const irg_task *task, irg_tensor **outputs) {
  for (int row = 0; row < 256; row++) {
    float lanes[2] = {0};
    for (int i = 0; i < 6; i++)
      lanes[i % 2] += (float)irg_tensor_number(task->program.inputs[0], 6 * row + i);
    double sum = lanes[0] + lanes[1], sign = (sum > 0) - (sum < 0);
    irg_tensor_store_reals(outputs[0], row, 1, &sign);
  }
}

static void terms_that_cancel_may_leave_either_sign(void **state) {
  (void)state;
  const char *text =
      PROGRAM("256x6", "f32", "%x: !t", "tensor<256xf32>",
              "%k = stablehlo.constant dense<0.0> : !s\n"
              "%0 = stablehlo.reduce(%x init: %k) applies stablehlo.add across dimensions = [1] : "
              "(!t, !s) -> tensor<256xf32>\n%r = stablehlo.sign %0 : tensor<256xf32>\n");
  const float choices[] = {1, -1, 1 + 0x1p-23F, -1 + 0x1p-24F, 2 - 0x1p-23F, -2};
  for (uint64_t seed = 0; seed < 20; seed++) {
    irg_random random = irg_random_stream(seed, 0);
    float terms[256 * 6];
    for (int i = 0; i < IRG_COUNT_OF(terms); i++)
      terms[i] = choices[irg_random_between(&random, 0, 5)];
    put_tensor("input_0.npy", IRG_F32, (irg_shape){2, {256, 6}}, terms);
    expect_sitting(text, (player){.options.folder = ".", .alter = take_signs_of_sums},
                   IRG_STATUS_PASS, "");
  }
}

// With roots of unity that are off by 4 epsilons.
static void transform_with_rough_roots(const irg_task *task, irg_tensor **outputs) {
  for (int k = 0; k < 33; k++) {
    double parts[2] = {0};
    for (int n = 0; n < 64; n++) {
      double x = irg_tensor_number(task->program.inputs[0], n), angle = -M_PI * (k * n % 64) / 32;
      x *= 1 + (k * n % 16 ? 0x1p-21 : 0) * (k * n % 3 ? 1 : -1);
      parts[0] += x * cos(angle), parts[1] += x * sin(angle);
    }
    irg_tensor_store_reals(outputs[0], 2 * k, 2, parts);
  }
}

static void an_fft_may_have_roots_that_are_a_little_off(void **state) {
  (void)state;
  const char *text = PROGRAM(
      "64", "f32", "%x: !t", "tensor<33xcomplex<f32>>",
      "%r = stablehlo.fft %x, type = RFFT, length = [64] : (!t) -> tensor<33xcomplex<f32>>\n");
  for (uint64_t seed = 0; seed < 10; seed++) {
    player who = {.options = {.seed = seed, .input_sets = IRG_DEPTH_NONE},
                  .alter = transform_with_rough_roots};
    expect_sitting(text, who, IRG_STATUS_PASS, "");
  }
}

// The inputs sum to zero, which is the first term. A method by convolution leaves a residue there.
static void leave_a_residue(const irg_task *task, irg_tensor **outputs) {
  (void)task;
  irg_tensor_store_reals(outputs[0], 0, 1, &(double){cbrt(0x1p-22)});
}

static void terms_of_an_fft_need_not_cancel_to_zero(void **state) {
  (void)state;
  put_tensor("input_0.npy", IRG_F32, (irg_shape){1, {7}}, (float[]){9, 16, -25, 3, -1, 5, -7});
  const char *text = PROGRAM(
      "7", "f32", "%x: !t", "!t",
      "%0 = stablehlo.complex %x, %x : tensor<7xcomplex<f32>>\n"
      "%1 = stablehlo.fft %0, type = FFT, length = [7] : (tensor<7xcomplex<f32>>) -> "
      "tensor<7xcomplex<f32>>\n"
      "%2 = stablehlo.real %1 : (tensor<7xcomplex<f32>>) -> !t\n%r = stablehlo.cbrt %2 : !t\n");
  player who = {.options = {.folder = ".", .input_sets = IRG_DEPTH_NONE, .stages = IRG_DEPTH_NONE},
                .alter = leave_a_residue};
  expect_sitting(text, who, IRG_STATUS_PASS, "");
}

static void a_scatter_may_round_what_it_adds_to(void **state) {
  (void)state;
  // The update all but cancels the product, whose rounding is then all that is left.
  const char *text = PROGRAM(
      "1", "bf16", "%x: !t", "!t",
      SPLAT("u", "-1.015625")
      "%i = stablehlo.constant dense<0> : tensor<1xi32>\n%0 = stablehlo.multiply %x, %x : !t\n"
      "%r = \"stablehlo.scatter\"(%0, %i, %u) <{scatter_dimension_numbers = "
      "#stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], "
      "index_vector_dim = 1>}> ({\n^bb0(%a: !s, %b: !s):\n%c = stablehlo.add %a, %b : !s\n"
      "stablehlo.return %c : !s\n}) : (!t, tensor<1xi32>, !t) -> !t\n");
  put_tensor("input_0.npy", IRG_BF16, (irg_shape){1, {1}}, (uint16_t[]){0x3F81});  // 1 + 2^-7.
  player who = {.options = {.folder = ".", .input_sets = IRG_DEPTH_NONE}};
  assert_false(irg_status_is_failure(sit(text, who).verdict.status));
}

static void a_complex_product_may_be_made_of_real_ones(void **state) {
  (void)state;
#define REAL_PART(body) PROGRAM("4096", "f32", "%a: !t, %b: !t, %c: !t, %d: !t", "!t", body)
  const char *text = REAL_PART(
      "%0 = stablehlo.complex %a, %b : tensor<4096xcomplex<f32>>\n"
      "%1 = stablehlo.complex %c, %d : tensor<4096xcomplex<f32>>\n"
      "%2 = stablehlo.multiply %0, %1 : tensor<4096xcomplex<f32>>\n"
      "%r = stablehlo.real %2 : (tensor<4096xcomplex<f32>>) -> !t\n");
  const char *twin = REAL_PART(
      "%0 = stablehlo.multiply %a, %c : !t\n%1 = stablehlo.multiply %b, %d : !t\n"
      "%r = stablehlo.subtract %0, %1 : !t\n");
  for (uint64_t seed = 0; seed < 5; seed++) {
    outcome seen =
        expect_sitting(text, (player){.options.seed = seed, .twin = twin}, IRG_STATUS_PASS, "");
    assert_true(seen.verdict.detects < 1e-5);
  }
}

static void overflow_before_the_zero(const irg_task *task, irg_tensor **outputs) {
  (void)task;
  irg_tensor_store_reals(outputs[0], 0, 1, &(double){NAN});
}

static void a_product_may_overflow_before_it_meets_a_zero(void **state) {
  (void)state;
  const char *text =
      PROGRAM("3x4", "f32", "%x: !t", "tensor<3xf32>",
              "%k = stablehlo.constant dense<1.0> : !s\n%r = stablehlo.reduce(%x init: %k) applies "
              "stablehlo.multiply across dimensions = [1] : (!t, !s) -> tensor<3xf32>\n");
  player who = {.options = {.folder = ".", .input_sets = IRG_DEPTH_NONE},
                .alter = overflow_before_the_zero};
  float factors[] = {0, 1e20F, 1e20F, 1e20F, 1e9F, 1e-9F, 1e9F, 3e-9F, 1e9F, 1e-9F, 1e9F, 5e-9F};
  put_tensor("input_0.npy", IRG_F32, (irg_shape){2, {3, 4}}, factors);
  expect_sitting(text, who, IRG_STATUS_PASS, "open");
  put_tensor("input_0.npy", IRG_F32, (irg_shape){2, {3, 4}},
             (float[]){0, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3});
  expect_sitting(text, who, IRG_STATUS_FAIL, "");
}

static void refuse_offset(const irg_task *task, irg_tensor **outputs) {
  (void)outputs;
  assert_true(task->is_stage || strcmp(task->input_set, "offset") != 0);
}

// x^3 - 3x^2y + 3xy^2 - y^3, which is harmless until x and y are large and close.
static void no_set_leaves_a_result_without_a_digit(void **state) {
  (void)state;
  const char *text = PROGRAM(
      "64", "f32", "%x: !t, %y: !t", "!t",
      SPLAT("k", "3.0") "%xx = stablehlo.multiply %x, %x : !t\n%yy = stablehlo.multiply %y, %y : !t\n"
      "%0 = stablehlo.multiply %k, %yy : !t\n%1 = stablehlo.add %xx, %0 : !t\n"
      "%2 = stablehlo.multiply %k, %xx : !t\n%3 = stablehlo.add %yy, %2 : !t\n"
      "%4 = stablehlo.multiply %x, %1 : !t\n%5 = stablehlo.multiply %y, %3 : !t\n"
      "%r = stablehlo.subtract %4, %5 : !t\n");
  assert_true(sit(text, (player){.alter = refuse_offset}).sets > 3);
}

static void require_finite_terms(const irg_task *task, irg_tensor **outputs) {
  (void)outputs;
  const irg_tensor *x = task->program.inputs[0];
  for (int64_t i = 0; !task->is_stage && i < x->count; i++) {
    double factor = 1e18 * irg_tensor_number(x, i);
    assert_true(!isfinite(factor) || factor * factor <= irg_float_largest(IRG_F32));
  }
}

static void no_set_makes_the_terms_of_a_dot_overflow(void **state) {
  (void)state;
  const char *text = PROGRAM(
      "8x8", "f32", "%x: !t", "!t",
      SPLAT("k", "1.0e18") "%0 = stablehlo.multiply %x, %k : !t\n"
      "%r = stablehlo.dot_general %0, %0, contracting_dims = [1] x [1] : (!t, !t) -> !t\n");
  assert_true(sit(text, (player){.alter = require_finite_terms}).sets > 3);
  text = PROGRAM(
      "8x8", "bf16", "%x: !t", "!t",
      SPLAT("k", "1.0e18") "%0 = stablehlo.multiply %x, %k : !t\n"
      "%r = stablehlo.dot_general %0, %0, contracting_dims = [1] x [1] : (!t, !t) -> !t\n");
  assert_true(sit(text, (player){.alter = require_finite_terms}).sets > 3);
}

static void an_init_may_be_applied_again_which_proves_little(void **state) {
  (void)state;
  expect_sitting(SUM("i32", "9", "7"), (player){0}, IRG_STATUS_PASS, "");
  expect_sitting(SUM("i32", "9", "7"), (player){.twin = SUM("i32", "9", "21")}, IRG_STATUS_WEAK,
                 "open");
  expect_sitting(SUM("i32", "9", "0"), (player){.twin = SUM("i32", "9", "21")}, IRG_STATUS_FAIL,
                 "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(honest_liberties_pass),
      scratch_test(a_fused_product_need_not_cancel),
      scratch_test(equal_terms_may_round_the_same_way),
      scratch_test(opposite_terms_of_a_dot_need_not_cancel),
      scratch_test(a_sum_in_f64_may_be_more_accurate_than_the_truth),
      scratch_test(two_sums_of_the_same_terms_need_not_cancel),
      scratch_test(an_overflow_in_fp8_may_win_a_maximum),
      scratch_test(terms_that_cancel_may_leave_either_sign),
      scratch_test(an_fft_may_have_roots_that_are_a_little_off),
      scratch_test(terms_of_an_fft_need_not_cancel_to_zero),
      scratch_test(a_scatter_may_round_what_it_adds_to),
      scratch_test(a_complex_product_may_be_made_of_real_ones),
      scratch_test(a_product_may_overflow_before_it_meets_a_zero),
      scratch_test(no_set_leaves_a_result_without_a_digit),
      scratch_test(no_set_makes_the_terms_of_a_dot_overflow),
      scratch_test(an_init_may_be_applied_again_which_proves_little),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
