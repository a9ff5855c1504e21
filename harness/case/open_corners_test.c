// Where more than one answer is right, each of them passes and no other does.
#include "case/sitting_testing.h"

// The reference keeps ties in their order. This turns each run of them around.
static void reverse_ties(const irg_task *task, irg_tensor **outputs) {
  (void)task;
  const int8_t *keys = outputs[0]->data;
  int8_t *values = outputs[1]->data;
  for (int first = 0, end = 0; first < 64; first = end) {
    while (end < 64 && keys[end] == keys[first]) end++;
    for (int low = first, high = end - 1; low < high; low++, high--) {
      int8_t held = values[low];
      values[low] = values[high];
      values[high] = held;
    }
  }
}

#define SORT(is_stable)                                                                            \
  "!t = tensor<64xi8>\n!s = tensor<i8>\nfunc.func @main(%k: !t, %v: !t) -> (!t, !t) {\n"           \
  "%r:2 = \"stablehlo.sort\"(%k, %v) <{dimension = 0 : i64, is_stable = " is_stable                \
  "}> ({\n"                                                                                        \
  "^bb0(%a: !s, %b: !s, %c: !s, %d: !s):\n"                                                        \
  "%0 = stablehlo.compare LT, %a, %b : (!s, !s) -> tensor<i1>\nstablehlo.return %0 : tensor<i1>\n" \
  "}) : (!t, !t) -> (!t, !t)\nreturn %r#0, %r#1 : !t, !t\n}\n"

static void only_a_stable_sort_must_keep_ties(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 10; seed++) {
    player who = {.options.seed = seed, .alter = reverse_ties};
    expect_sitting(SORT("false"), who, IRG_STATUS_PASS, "that the specification leaves open");
    expect_sitting(SORT("true"), who, IRG_STATUS_FAIL, "output 1");
  }
}

static void expect_stored(const char *text, const int32_t *output, irg_status status) {
  put_tensor("output_0.npy", IRG_I32, (irg_shape){1, {4}}, output);
  expect_sitting(text, (player){.options.folder = "."}, status,
                 status == IRG_STATUS_FAIL ? "the backend is with the reference" : "");
}

static void open_corners_take_any_answer_and_excuse_nothing_else(void **state) {
  (void)state;
  const irg_shape four = {1, {4}};
  put_tensor("input_0.npy", IRG_I32, four, (int32_t[]){7, 8, 9, 10});
  put_tensor("input_1.npy", IRG_I32, four, (int32_t[]){2, 0, 2, 40});
  const char *divide =
      PROGRAM("4", "i32", "%x: !t, %y: !t", "!t", "%r = stablehlo.divide %x, %y : !t\n");
  expect_stored(divide, (int32_t[]){3, 12345, 4, 0}, IRG_STATUS_PASS);
  expect_stored(divide, (int32_t[]){3, 12345, 5, 0}, IRG_STATUS_FAIL);
  const char *shift =
      PROGRAM("4", "i32", "%x: !t, %y: !t", "!t", "%r = stablehlo.shift_left %x, %y : !t\n");
  expect_stored(shift, (int32_t[]){28, 8, 36, 2560}, IRG_STATUS_PASS);
  expect_stored(shift, (int32_t[]){28, 9, 36, 2560}, IRG_STATUS_FAIL);
  const char *scatter = PROGRAM(
      "4", "i32", "%x: !t, %i: !t", "!t",
      SPLAT("z", "0") "%r = \"stablehlo.scatter\"(%z, %i, %x) <{scatter_dimension_numbers = "
      "#stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], "
      "index_vector_dim = 1>}> ({\n^bb0(%a: !s, %b: !s):\nstablehlo.return %b : !s\n}) : (!t, !t, !t) -> !t\n");
  expect_stored(scatter, (int32_t[]){8, 0, 7, 0}, IRG_STATUS_PASS);
  expect_stored(scatter, (int32_t[]){8, 0, 7, 10}, IRG_STATUS_FAIL);
}

static void a_failure_that_may_rest_on_overflow_says_so(void **state) {
  (void)state;
  const char *text = PROGRAM("2", "i8", "%x: !t", "!t", "%r = stablehlo.add %x, %x : !t\n");
  player who = {.twin = PROGRAM("2", "i8", "%x: !t", "!t", "%r = stablehlo.abs %x : !t\n"),
                .options.folder = "."};
  put_tensor("input_0.npy", IRG_I8, (irg_shape){1, {2}}, (int8_t[]){64, 1});
  expect_sitting(text, who, IRG_STATUS_FAIL, "integers overflow");
  put_tensor("input_0.npy", IRG_I8, (irg_shape){1, {2}}, (int8_t[]){63, -64});
  assert_null(strstr(expect_sitting(text, who, IRG_STATUS_FAIL, "").verdict.message, "overflow"));
}

static void a_backend_may_side_with_stored_outputs(void **state) {
  (void)state;
  const irg_shape four = {1, {4}};
  put_tensor("input_0.npy", IRG_F32, four, (float[]){1, -2, 3, -4});
  put_tensor("output_0.npy", IRG_F32, four, (float[]){-1, 2, -3, 4});
  const char *text = PROGRAM("4", "f32", "%x: !t", "!t", "%r = stablehlo.abs %x : !t\n");
  player who = {.twin = PROGRAM("4", "f32", "%x: !t", "!t", "%r = stablehlo.negate %x : !t\n"),
                .options.folder = "."};
  expect_sitting(text, who, IRG_STATUS_PASS, "the backend is with the stored outputs");
  who.twin = PROGRAM("4", "f32", "%x: !t", "!t", "%r = stablehlo.sine %x : !t\n");
  expect_sitting(text, who, IRG_STATUS_FAIL, "the backend is with neither");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(only_a_stable_sort_must_keep_ties),
      scratch_test(open_corners_take_any_answer_and_excuse_nothing_else),
      scratch_test(a_failure_that_may_rest_on_overflow_says_so),
      scratch_test(a_backend_may_side_with_stored_outputs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
