#include "generate/generate.h"

#include <math.h>

#include "base/random.h"
#include "case/case_testing.h"

enum { SEEDS = 10 };

typedef struct {
  double least, most, root_mean_square;
} extent;

static extent extent_of(const irg_tensor *tensor) {
  extent found = {INFINITY, -INFINITY, 0};
  for (int64_t i = 0; i < tensor->count; i++) {
    double value = irg_tensor_number(tensor, i);
    assert_true(isfinite(value));
    found.least = fmin(found.least, value);
    found.most = fmax(found.most, value);
    found.root_mean_square += value * value / (double)tensor->count;
  }
  found.root_mean_square = sqrt(found.root_mean_square);
  return found;
}

static void expect_within(const irg_tensor *tensor, double low, double high) {
  extent found = extent_of(tensor);
  if (found.least < low || found.most > high) {
    irg_test_fail("[%g, %g] is not within [%g, %g]", found.least, found.most, low, high);
  }
}

// For every seed the first attempt must make a real test, and `inspect` must be content with it.
static void for_each_seed(const char *text, void (*inspect)(const fixture *)) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    fixture self;
    open_case(&self, text, (irg_case_options){.seed = seed});
    assert_null(strstr(self.prepared->note, "attempt"));
    expect_verdict(&self, IRG_STATUS_PASS, "");
    inspect(&self);
    close_case(&self);
  }
}

static void inspect_scatter(const fixture *self) {
  const int32_t *pairs = self->prepared->inputs[1]->data;
  int previous = -1, widest = 0;
  for (size_t i = 0; i < 12; i++) {
    assert_in_range(pairs[2 * i], 0, 2);
    assert_in_range(pairs[2 * i + 1], 0, 49);
    int place = 50 * pairs[2 * i] + pairs[2 * i + 1];
    assert_true(place > previous);
    previous = place;
    widest = IRG_MAX(widest, pairs[2 * i + 1]);
  }
  assert_true(widest > 2);
}

static void indices_keep_their_promises(void **state) {
  (void)state;
  for_each_seed(
      "!t = tensor<3x50xf32>\n"
      "func.func @main(%x: !t, %i: tensor<12x2xi32>, %u: tensor<12xf32>) -> !t {\n"
      "%y = \"stablehlo.scatter\"(%x, %i, %u) ({\n"
      "^bb0(%a: tensor<f32>, %b: tensor<f32>):\nstablehlo.return %b : tensor<f32>\n"
      "}) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0, 1],"
      " scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>, indices_are_sorted = true,"
      " unique_indices = true} : (!t, tensor<12x2xi32>, tensor<12xf32>) -> !t\n"
      "return %y : !t\n}\n",
      inspect_scatter);
}

static void inspect_offset(const fixture *self) { expect_within(self->prepared->inputs[1], 0, 3); }

static void an_index_leaves_room_for_its_offset(void **state) {
  (void)state;
  for_each_seed(
      "func.func @main(%x: tensor<10xf32>, %i: tensor<i32>) -> tensor<4xf32> {\n"
      "%c = stablehlo.constant dense<3> : tensor<i32>\n"
      "%j = stablehlo.add %i, %c : tensor<i32>\n"
      "%y = stablehlo.dynamic_slice %x, %j, sizes = [4]"
      " : (tensor<10xf32>, tensor<i32>) -> tensor<4xf32>\n"
      "return %y : tensor<4xf32>\n}\n",
      inspect_offset);
}

static void inspect_domains(const fixture *self) {
  expect_within(self->prepared->inputs[0], 0.01, 10);
  expect_within(self->prepared->inputs[1], -0.99, 0.99);
  expect_within(self->prepared->inputs[2], 1, 100);
  expect_within(self->outputs[3], -2, 2);
}

static void arguments_stay_in_their_domains(void **state) {
  (void)state;
  for_each_seed(
      "!f = tensor<8x8xf32>\n!i = tensor<64xi32>\n"
      "func.func @main(%a: !f, %b: !f, %d: !i, %n: !i, %m: !f) -> (!f, !f, !i, !f) {\n"
      "%t = stablehlo.transpose %a, dims = [1, 0] : (!f) -> !f\n"
      "%0 = stablehlo.log %t : !f\n%1 = chlo.asin %b : !f -> !f\n"
      "%2 = stablehlo.divide %n, %d : !i\n%3 = stablehlo.cholesky %m, lower = true : !f\n"
      "return %0, %1, %2, %3 : !f, !f, !i, !f\n}\n",
      inspect_domains);
}

static void inspect_loop(const fixture *self) {
  expect_within(self->prepared->inputs[0], 0, 1);
  expect_within(self->prepared->inputs[1], 2, 10);
  expect_within(self->prepared->inputs[2], 1, 2);
}

static void loops_run_a_few_times(void **state) {
  (void)state;
  for_each_seed(
      "!i = tensor<i64>\n!f = tensor<4xf32>\n"
      "func.func @main(%start: !i, %end: !i, %step: !i, %x: !f) -> !f {\n"
      "%r:3 = stablehlo.while(%i = %start, %n = %end, %v = %x) : !i, !i, !f\ncond {\n"
      "%p = stablehlo.compare LT, %i, %n, SIGNED : (!i, !i) -> tensor<i1>\n"
      "stablehlo.return %p : tensor<i1>\n} do {\n"
      "%j = stablehlo.add %i, %step : !i\n"
      "%w = stablehlo.sine %v : !f\nstablehlo.return %j, %n, %w : !i, !i, !f\n}\n"
      "return %r#2 : !f\n}\n",
      inspect_loop);
}

static void inspect_attention(const fixture *self) {
  extent mask = extent_of(self->prepared->inputs[2]);
  assert_true(mask.least == 0 && mask.most == 1);
  double deviation = extent_of(self->outputs[1]).root_mean_square;
  assert_true(deviation > 1 && deviation < 3);
}

static void logits_are_masked_and_far_from_flat(void **state) {
  (void)state;
  for_each_seed(
      "!q = tensor<16x64xf8E4M3FNUZ>\n!s = tensor<16x16xf32>\n!r = tensor<16xf32>\n"
      "func.func @main(%q: !q, %k: !q, %m: tensor<16x16xi32>) -> (!r, !s) {\n"
      "%0 = stablehlo.dot_general %q, %k, contracting_dims = [1] x [1] : (!q, !q) -> !s\n"
      "%scale = stablehlo.constant dense<0.125> : !s\n%1 = stablehlo.multiply %0, %scale : !s\n"
      "%2 = stablehlo.convert %m : (tensor<16x16xi32>) -> !s\n"
      "%big = stablehlo.constant dense<-1.0e4> : !s\n%3 = stablehlo.multiply %2, %big : !s\n"
      "%4 = stablehlo.add %1, %3 : !s\n%low = stablehlo.constant dense<0xFF800000> : tensor<f32>\n"
      "%5 = stablehlo.reduce(%4 init: %low) applies stablehlo.maximum across dimensions = [1]"
      " : (!s, tensor<f32>) -> !r\nreturn %5, %1 : !r, !s\n}\n",
      inspect_attention);
}

static void inspect_embedding(const fixture *self) {
  double size = extent_of(self->outputs[1]).root_mean_square;
  assert_true(size > 1 && size < 2.5);
}

// The table is also the weights of a product that would rather have it much smaller.
static void a_table_that_makes_its_own_logits_is_scaled_for_them(void **state) {
  (void)state;
  for_each_seed(
      "!h = tensor<32x32xf32>\n!r = tensor<32xf32>\n"
      "func.func @main(%table: tensor<64x32xf32>) -> (!r, !h, !h) {\n"
      "%a = stablehlo.slice %table [0:32, 0:32] : (tensor<64x32xf32>) -> !h\n"
      "%b = stablehlo.slice %table [32:64, 0:32] : (tensor<64x32xf32>) -> !h\n"
      "%0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [1] : (!h, !h) -> !h\n"
      "%low = stablehlo.constant dense<0xFF800000> : tensor<f32>\n"
      "%1 = stablehlo.reduce(%0 init: %low) applies stablehlo.maximum across dimensions = [1]"
      " : (!h, tensor<f32>) -> !r\n"
      "%2 = stablehlo.dot_general %0, %a, contracting_dims = [0] x [0] : (!h, !h) -> !h\n"
      "return %1, %0, %2 : !r, !h, !h\n}\n",
      inspect_embedding);
}

static void inspect_deep(const fixture *self) {
  assert_true(self->prepared->is_weight[1] && !self->prepared->is_weight[0]);
  double size = extent_of(self->outputs[0]).root_mean_square;
  assert_true(size > 0.5 && size < 2);
}

// Each layer multiplies by 100, which no look at the weights' own op could foresee.
static void elided_weights_are_rescaled(void **state) {
  (void)state;
  enum { LAYERS = 30 };
  irg_text text = {0};
  irg_text_append(&text,
                  "!t = tensor<16x16xf32>\nfunc.func @main(%x0: !t) -> !t {\n"
                  "%c = stablehlo.constant dense<100.0> : !t\n");
  for (int i = 0; i < LAYERS; i++) {
    irg_text_format(&text,
                    "%%w%d = stablehlo.constant dense_resource<__elided__> : !t\n"
                    "%%s%d = stablehlo.multiply %%x%d, %%c : !t\n"
                    "%%x%d = stablehlo.dot_general %%s%d, %%w%d, contracting_dims = [1] x [0]"
                    " : (!t, !t) -> !t\n",
                    i, i, i, i + 1, i, i);
  }
  irg_text_format(&text, "return %%x%d : !t\n}\n", LAYERS);
  for_each_seed(text.data, inspect_deep);
  free(text.data);
}

static void expect_size(const char *text, irg_case_options options, int64_t size) {
  fixture self;
  open_case(&self, text, options);
  assert_int_equal(self.outputs[0]->shape.dims[0], size);
  close_case(&self);
}

static void dynamic_sizes_come_from_inputs_or_dim(void **state) {
  (void)state;
  const char *polymorphic =
      "!t = tensor<?xf32>\nfunc.func @main(%n: tensor<i64>, %x: !t) -> !t {\n"
      "%s = stablehlo.reshape %n : (tensor<i64>) -> tensor<1xi64>\n"
      "%i = stablehlo.dynamic_iota %s, dim = 0 : (tensor<1xi64>) -> !t\n"
      "%y = stablehlo.add %x, %i : !t\nreturn %y : !t\n}\n";
  const char *scalar = "i64=3", *vector = "2xf32=1 2";
  expect_size(polymorphic, (irg_case_options){0}, IRG_DEFAULT_DIM);
  expect_size(polymorphic, (irg_case_options){.dim = 5}, 5);
  expect_size(polymorphic,
              (irg_case_options){.dim = 5, .input_values = &scalar, .input_value_count = 1}, 3);
  const char *pair =
      "!t = tensor<?xf32>\nfunc.func @main(%a: !t, %b: !t) -> !t {\n"
      "%y = stablehlo.add %a, %b : !t\nreturn %y : !t\n}\n";
  irg_case_options given = {
      .dim = 5, .input_values = &vector, .input_value_count = 1, .without_oracle = true};
  expect_size(pair, given, 2);
}

// The history compares runs by the generator's version, so the same version must give the same
// data.
static void the_version_pins_the_data(void **state) {
  (void)state;
  fixture self;
  open_case(
      &self,
      "!t = tensor<8x8xf32>\n"
      "func.func @main(%x: !t, %p: tensor<8x8xi1>, %n: tensor<8xi16>) -> (!t, tensor<8xi16>) {\n"
      "%w = stablehlo.constant dense_resource<__elided__> : !t\n"
      "%0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!t, !t) -> !t\n"
      "%1 = stablehlo.select %p, %0, %x : tensor<8x8xi1>, !t\n"
      "return %1, %n : !t, tensor<8xi16>\n}\n",
      (irg_case_options){.seed = 3});
  uint64_t digest = 0;
  for (int i = 0; i < self.prepared->input_count; i++) {
    const irg_tensor *input = self.prepared->inputs[i];
    for (int64_t k = 0; k < input->count; k++) {
      digest = irg_random_mix(digest + irg_tensor_code(input, k));
    }
  }
  assert_int_equal(self.prepared->generator_version, 1);
  assert_int_equal(digest, 0xE1F00C4DBF1959C2);
  close_case(&self);
}

static void threads_draw_what_one_would(void **state) {
  (void)state;
  fixture self;
  try_case(&self,
           "func.func @main(%x: tensor<1200003xf64>) -> tensor<1xf64> {\n"
           "  %0 = stablehlo.slice %x [5:6] : (tensor<1200003xf64>) -> tensor<1xf64>\n"
           "  return %0 : tensor<1xf64>\n}",
           (irg_case_options){.seed = 7});
  assert_ok(self.prepared, self.error);
  const irg_tensor *input = self.prepared->inputs[0];
  irg_random random = irg_random_stream(7, 0);
  for (int64_t i = 0; i < input->count; i++)
    assert_true(irg_tensor_number(input, i) == irg_random_bell(&random));
  close_case(&self);
}

// With weights of normal size, the square of the product is past the range of fp8.
static void a_wide_layer_in_fp8_gets_weights_of_its_fan_in(void **state) {
  (void)state;
  fixture self;
  open_case(
      &self,
      "!w = tensor<16384x16xf8E4M3FNUZ>\n!y = tensor<4x16xf32>\n"
      "func.func @main(%w: !w) -> tensor<f32> {\n"
      "  %x = stablehlo.constant dense<1.0> : tensor<4x16384xf8E4M3FNUZ>\n"
      "  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]\n"
      "      : (tensor<4x16384xf8E4M3FNUZ>, !w) -> !y\n"
      "  %1 = stablehlo.multiply %0, %0 : !y\n"
      "  %2 = stablehlo.convert %1 : (!y) -> tensor<4x16xf8E4M3FNUZ>\n"
      "  %3 = stablehlo.convert %2 : (tensor<4x16xf8E4M3FNUZ>) -> !y\n"
      "  %zero = stablehlo.constant dense<0.0> : tensor<f32>\n"
      "  %4 = stablehlo.reduce(%3 init: %zero) applies stablehlo.add across dimensions = [0, 1]\n"
      "      : (!y, tensor<f32>) -> tensor<f32>\n"
      "  return %4 : tensor<f32>\n}",
      (irg_case_options){0});
  assert_contains(self.prepared->note, "attempt 21");
  expect_verdict(&self, IRG_STATUS_PASS, "");
  close_case(&self);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(indices_keep_their_promises),
      scratch_test(an_index_leaves_room_for_its_offset),
      scratch_test(arguments_stay_in_their_domains),
      scratch_test(loops_run_a_few_times),
      scratch_test(logits_are_masked_and_far_from_flat),
      scratch_test(a_table_that_makes_its_own_logits_is_scaled_for_them),
      scratch_test(elided_weights_are_rescaled),
      scratch_test(dynamic_sizes_come_from_inputs_or_dim),
      scratch_test(the_version_pins_the_data),
      scratch_test(threads_draw_what_one_would),
      scratch_test(a_wide_layer_in_fp8_gets_weights_of_its_fan_in),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
