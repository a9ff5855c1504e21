// Seeded cases of the ops with regions, at sizes on both sides of a block, against plain loops.
#include "reference/engine_testing.h"

#define REGION(type, body) "({^bb0(%a: tensor<" type ">, %b: tensor<" type ">):\n" body "\n})"
#define BINARY(op) \
  REGION("i32", "%c = stablehlo." op " %a, %b : tensor<i32>\n stablehlo.return %c : tensor<i32>")

// 3a + b depends on the order of its terms.
#define HORNER(prologue, b)                                     \
  REGION("i32", prologue                                        \
         "%three = stablehlo.constant dense<3> : tensor<i32>\n" \
         "%c = stablehlo.multiply %a, %three : tensor<i32>\n"   \
         "%d = stablehlo.add %c, " b                            \
         " : tensor<i32>\n"                                     \
         "stablehlo.return %d : tensor<i32>")

static uint32_t horner(uint32_t a, uint32_t b) { return 3 * a + b; }
static uint32_t sum(uint32_t a, uint32_t b) { return a + b; }
static uint32_t maximum(uint32_t a, uint32_t b) { return (int32_t)a > (int32_t)b ? a : b; }

typedef struct {
  const char *region;
  uint32_t (*apply)(uint32_t a, uint32_t b);
} reducer;

// No kernel runs a barrier, so that region goes lane by lane.
static const reducer reducers[] = {
    {BINARY("add"), sum},
    {BINARY("maximum"), maximum},
    {HORNER("", "%b"), horner},
    {HORNER("%held = stablehlo.optimization_barrier %b : tensor<i32>\n", "%held"), horner},
};

static uint32_t *words(const irg_tensor *tensor) { return tensor->data; }

static void reduce_folds_in_index_order(void **state) {
  (void)state;
  for (int seed = 0; seed < 200; seed++) {
    irg_random random = irg_random_stream(seed, 0);
    const reducer *body = &reducers[seed % IRG_COUNT_OF(reducers)];
    irg_shape shape = random_shape(&random, pick(&random, 1, 4), seed % 9 != 0, 3);
    shape.dims[pick(&random, 0, shape.rank - 1)] = pick(&random, 1, 600);
    int64_t dimensions[IRG_MAX_RANK] = {0};
    random_permutation(&random, shape.rank, dimensions);
    irg_list reduced = {pick(&random, 0, shape.rank), dimensions};
    irg_shape kept = {0};
    for (int d = 0; d < shape.rank; d++) {
      if (!irg_list_has(reduced, d)) irg_shape_append(&kept, shape.dims[d]);
    }
    test_run run = {0};
    run.inputs[0] = test_integers(&random, IRG_I32, shape, -99999, 99999);
    run.inputs[1] = test_integers(&random, IRG_I32, (irg_shape){0}, -9, 9);
    char *rest =
        irg_format("%s {dimensions = %s}", body->region, array_of(reduced.count, dimensions).text);
    run_op(&run, "reduce", rest, IRG_I32, &kept);

    irg_tensor *expected = irg_tensor_splat(run.inputs[1], &kept, &run.error);
    assert_ok(expected, run.error);
    FOR_EACH_INDEX(&shape, index, position) {
      int64_t target = 0;
      for (int d = 0; d < shape.rank; d++) {
        if (!irg_list_has(reduced, d)) target = target * shape.dims[d] + index[d];
      }
      words(expected)[target] =
          body->apply(words(expected)[target], words(run.inputs[0])[position]);
    }
    assert_memory_equal(run.outputs[0]->data, expected->data, irg_tensor_bytes(expected));
    irg_tensor_release(expected);
    free(rest);
    end_run(&run);
  }
}

// Over two dimensions.
typedef struct {
  irg_shape input, size;
  int64_t strides[2], low[2], high[2], base_dilations[2], window_dilations[2];
} windows;

static irg_shape window_counts(const windows *w) {
  irg_shape counts = {0};
  for (int d = 0; d < 2; d++) {
    int64_t padded = w->low[d] + (w->input.dims[d] - 1) * w->base_dilations[d] + 1 + w->high[d];
    int64_t span = (w->size.dims[d] - 1) * w->window_dilations[d] + 1;
    irg_shape_append(&counts, padded < span ? 0 : (padded - span) / w->strides[d] + 1);
  }
  return counts;
}

// -1 in the padding.
static int64_t window_element(const windows *w, const int64_t *which, const int64_t *offset) {
  int64_t index[IRG_MAX_RANK] = {0};
  for (int d = 0; d < 2; d++) {
    int64_t at = which[d] * w->strides[d] + offset[d] * w->window_dilations[d] - w->low[d];
    index[d] = at % w->base_dilations[d] ? -1 : at / w->base_dilations[d];
  }
  return position_at(&w->input, index);
}

static windows random_windows(irg_random *random, int most_dilation) {
  windows w = {.input = random_shape(random, 2, 3, 30), .size = random_shape(random, 2, 1, 3)};
  for (int d = 0; d < 2; d++) {
    w.strides[d] = pick(random, 1, 3);
    w.low[d] = pick(random, -1, 2);
    w.high[d] = pick(random, -1, 2);
    w.base_dilations[d] = pick(random, 1, most_dilation);
    w.window_dilations[d] = pick(random, 1, most_dilation);
  }
  return w;
}

static irg_label window_attributes(const windows *w) {
  irg_label label;
  sprintf(label.text,
          "window_dimensions = %.50s, window_strides = %.50s, "
          "padding = dense<[[%d, %d], [%d, %d]]> : tensor<2x2xi64>",
          array_of(2, w->size.dims).text, array_of(2, w->strides).text, (int)w->low[0],
          (int)w->high[0], (int)w->low[1], (int)w->high[1]);
  return label;
}

static void check_reduce_window(irg_random *random, const windows *w, const reducer *body,
                                int64_t initial) {
  irg_shape counts = window_counts(w);
  test_run run = {0};
  run.inputs[0] = test_integers(random, IRG_I32, w->input, -99999, 99999);
  run.inputs[1] = test_integers(random, IRG_I32, (irg_shape){0}, initial, initial);
  char *rest = irg_format("%s {%s, base_dilations = %s, window_dilations = %s}", body->region,
                          window_attributes(w).text, array_of(2, w->base_dilations).text,
                          array_of(2, w->window_dilations).text);
  run_op(&run, "reduce_window", rest, IRG_I32, &counts);
  FOR_EACH_INDEX(&counts, which, position) {
    uint32_t expected = (uint32_t)initial;
    FOR_EACH_INDEX(&w->size, offset, term) {
      int64_t at = window_element(w, which, offset);
      expected = body->apply(expected, at < 0 ? (uint32_t)initial : words(run.inputs[0])[at]);
    }
    assert_int_equal(words(run.outputs[0])[position], expected);
  }
  free(rest);
  end_run(&run);
}

static void reduce_window_folds_padded_windows(void **state) {
  (void)state;
  for (int seed = 0; seed < 200; seed++) {
    irg_random random = irg_random_stream(seed, 1);
    windows w = random_windows(&random, 2);
    check_reduce_window(&random, &w, &reducers[seed % IRG_COUNT_OF(reducers)], seed % 3);
  }
}

// With an initial value of 1 the padding counts, and a sum may not take the short cut.
static void cumulative_windows_give_the_same(void **state) {
  (void)state;
  for (int seed = 0; seed < 16; seed++) {
    irg_random random = irg_random_stream(seed, 2);
    windows w = {{2, {3, 3}}, {2, {1, 1}}, {1, 1}, {0}, {0}, {1, 1}, {1, 1}};
    int dimension = seed & 1;
    w.input.dims[dimension] = w.size.dims[dimension] = 300;
    (seed & 2 ? w.low : w.high)[dimension] = 299;
    check_reduce_window(&random, &w, &reducers[seed >> 2 & 1], seed >> 3);
  }
}

static void select_and_scatter_picks_the_first_maximum(void **state) {
  (void)state;
  static const char regions[] =
      "({^bb0(%a: tensor<i32>, %b: tensor<i32>):\n"
      "  %c = stablehlo.compare GE, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
      "  stablehlo.return %c : tensor<i1>\n"
      "}, {^bb0(%a: tensor<i32>, %b: tensor<i32>):\n"
      "  %c = stablehlo.add %a, %b : tensor<i32>\n"
      "  stablehlo.return %c : tensor<i32>})";
  for (int seed = 0; seed < 100; seed++) {
    irg_random random = irg_random_stream(seed, 3);
    windows w = random_windows(&random, 1);
    irg_shape counts = window_counts(&w);
    test_run run = {0};
    run.inputs[0] = test_integers(&random, IRG_I32, w.input, 0, 4);
    run.inputs[1] = test_integers(&random, IRG_I32, counts, 1, 1000);
    run.inputs[2] = test_zeros(IRG_I32, (irg_shape){0});
    char *rest = irg_format("%s {%s}", regions, window_attributes(&w).text);
    run_op(&run, "select_and_scatter", rest, IRG_I32, &w.input);

    irg_tensor *expected = test_zeros(IRG_I32, w.input);
    const uint32_t *operand = words(run.inputs[0]);
    FOR_EACH_INDEX(&counts, which, position) {
      int64_t best = -1;
      FOR_EACH_INDEX(&w.size, offset, term) {
        int64_t at = window_element(&w, which, offset);
        if (at >= 0 && (best < 0 || operand[at] > operand[best])) best = at;
      }
      if (best >= 0) words(expected)[best] += words(run.inputs[1])[position];
    }
    assert_memory_equal(run.outputs[0]->data, expected->data, irg_tensor_bytes(expected));
    irg_tensor_release(expected);
    free(rest);
    end_run(&run);
  }
}

// Where a stable sort by `key` puts element `i` of a line.
static int64_t rank_of(const int32_t *line, int64_t length, int64_t stride, int64_t i,
                       int32_t (*key)(int32_t)) {
  int64_t rank = 0;
  for (int64_t j = 0; j < length; j++) {
    int32_t difference = key(line[j * stride]) - key(line[i * stride]);
    rank += difference < 0 || (difference == 0 && j < i);
  }
  return rank;
}

static int32_t hundreds(int32_t value) { return value / 100; }
static int32_t descending(int32_t value) { return -value; }

static void sort_is_stable(void **state) {
  (void)state;
  static const char by_hundreds[] =
      REGION("i32",
             "%hundred = stablehlo.constant dense<100> : tensor<i32>\n"
             "%x = stablehlo.divide %a, %hundred : tensor<i32>\n"
             "%y = stablehlo.divide %b, %hundred : tensor<i32>\n"
             "%c = stablehlo.compare LT, %x, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
             "stablehlo.return %c : tensor<i1>");
  for (int seed = 0; seed < 40; seed++) {
    irg_random random = irg_random_stream(seed, 4);
    irg_shape shape = random_shape(&random, 3, 1, 3);
    int dimension = seed % 3;
    int64_t length = shape.dims[dimension] = pick(&random, 1, 400);
    int64_t stride = irg_shape_product(&shape, dimension + 1, 3);
    test_run run = {.inputs = {test_integers(&random, IRG_I32, shape, -2000, 2000)}};
    char *rest = irg_format("%s {dimension = %d : i64}", by_hundreds, dimension - 3 * (seed & 1));
    run_op(&run, "sort", rest, IRG_I32, &shape);
    FOR_EACH_INDEX(&shape, index, position) {
      int64_t first = position - index[dimension] * stride;
      const int32_t *line = (const int32_t *)run.inputs[0]->data + first;
      int64_t rank = rank_of(line, length, stride, index[dimension], hundreds);
      assert_same_element(run.outputs[0], first + rank * stride, run.inputs[0], position);
    }
    free(rest);
    end_run(&run);
  }
}

static void top_k_prefers_the_earlier_of_equals(void **state) {
  (void)state;
  for (int seed = 0; seed < 40; seed++) {
    irg_random random = irg_random_stream(seed, 5);
    int length = pick(&random, 1, 400);
    int k = pick(&random, 1, seed & 1 ? length : IRG_MIN(length, 5));
    test_run run = {.inputs = {test_integers(&random, IRG_I32, (irg_shape){1, {length}}, -50, 50)}};
    run_text(&run,
             "func.func @main(%%x: tensor<%dxi32>) -> (tensor<%dxi32>, tensor<%dxi32>) {\n"
             "  %%r:2 = \"chlo.top_k\"(%%x) {k = %d : i64}"
             "    : (tensor<%dxi32>) -> (tensor<%dxi32>, tensor<%dxi32>)\n"
             "  return %%r#0, %%r#1 : tensor<%dxi32>, tensor<%dxi32>\n}",
             length, k, k, k, length, k, k, k, k);
    for (int i = 0; i < length; i++) {
      int64_t rank = rank_of(run.inputs[0]->data, length, 1, i, descending);
      if (rank >= k) continue;
      assert_same_element(run.outputs[0], rank, run.inputs[0], i);
      assert_int_equal(irg_tensor_index(run.outputs[1], rank), i);
    }
    end_run(&run);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reduce_folds_in_index_order),
      cmocka_unit_test(reduce_window_folds_padded_windows),
      cmocka_unit_test(cumulative_windows_give_the_same),
      cmocka_unit_test(select_and_scatter_picks_the_first_maximum),
      cmocka_unit_test(sort_is_stable),
      cmocka_unit_test(top_k_prefers_the_earlier_of_equals),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
