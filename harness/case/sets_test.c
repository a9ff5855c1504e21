// Each input set finds a bug that the first one hides, and none asks what a program cannot answer.
#include "case/sitting_testing.h"

#define SELECT_IF(direction, left, right, yes, no)         \
  "%c = stablehlo.compare " direction ", " left ", " right \
  " : (!t, !t) -> !p\n"                                    \
  "%r = stablehlo.select %c, " yes ", " no " : !p, !t\n"

#define NORMALISED(epsilon) \
  UNARY("f32", SPLAT("e", epsilon) "%0 = stablehlo.multiply %x, %x : !t\n"              \
                                   "%k = stablehlo.constant dense<0.0> : !s\n"          \
        "%m = stablehlo.reduce(%0 init: %k) applies stablehlo.add across dimensions = " \
        "[0, 1] : (!t, !s) -> !s\n%1 = stablehlo.broadcast_in_dim %m, dims = [] : (!s) -> !t\n" \
        "%2 = stablehlo.add %1, %e : !t\n%3 = stablehlo.rsqrt %2 : !t\n"                 \
        "%r = stablehlo.multiply %x, %3 : !t\n")

#define SLICE(body)                                                                  \
  PROGRAM("32", "f32", "%x: !t, %i: tensor<i32>", "tensor<4xf32>",                   \
          body                                                                       \
          "%r = stablehlo.dynamic_slice %x, %j, sizes = [4] : (!t, tensor<i32>) -> " \
          "tensor<4xf32>\n")

#define SCALED(body)                           \
  PROGRAM("64", "f32", "%x: !t, %g: !s", "!t", \
          "%b = stablehlo.broadcast_in_dim %g, dims = [] : (!s) -> !t\n" body)

static const char identity[] = UNARY("f32", "%r = stablehlo.abs %x : !t\n");

static void each_set_finds_its_bug(void **state) {
  (void)state;
  const char *const rows[][3] = {
      {"large", UNARY("bf16", "%r = stablehlo.sine %x : !t\n"),
       UNARY("bf16", SPLAT("l", "-4.0") SPLAT("h", "4.0") "%0 = stablehlo.clamp %l, %x, %h : !t\n"
                                                          "%r = stablehlo.sine %0 : !t\n")},
      {"ties", UNARY("f32", "%r = stablehlo.round_nearest_even %x : !t\n"),
       UNARY("f32", "%r = stablehlo.round_nearest_afz %x : !t\n")},
      {"integers", UNARY("ui32", SPLAT("k", "3") "%r = stablehlo.divide %x, %k : !t\n"),
       UNARY("ui32",
             SPLAT("k", "3") SPLAT("m", "2147483647") "%0 = stablehlo.and %x, %m : !t\n"
                                                      "%r = stablehlo.divide %0, %k : !t\n")},
      {"tiny", NORMALISED("1.0e-6"), NORMALISED("0.0")},
      {"minute", NORMALISED("1.0e-12"), NORMALISED("0.0")},
      {"nan", UNARY("f32", SPLAT("z", "0.0") "%r = stablehlo.maximum %x, %z : !t\n"),
       UNARY("f32", SPLAT("z", "0.0") SELECT_IF("GT", "%x", "%z", "%x", "%z"))},
      {"constants",
       UNARY("f32", SPLAT("k", "0.3") SPLAT("z", "0.0") SELECT_IF("GT", "%x", "%k", "%x", "%z")),
       UNARY("f32", SPLAT("k", "0.3") SPLAT("z", "0.0") SELECT_IF("GE", "%x", "%k", "%x", "%z"))},
      {"huge", identity,
       UNARY("f32", SPLAT("h", "65504.0") "%0 = stablehlo.abs %x : !t\n"
                                          "%r = stablehlo.minimum %0, %h : !t\n")},
      {"gains", SCALED("%0 = stablehlo.abs %x : !t\n%r = stablehlo.multiply %0, %b : !t\n"),
       SCALED("%0 = stablehlo.multiply %x, %b : !t\n%r = stablehlo.abs %0 : !t\n")},
      {"out_of_domain", UNARY("f32", "%r = stablehlo.sqrt %x : !t\n"),
       UNARY("f32", "%0 = stablehlo.abs %x : !t\n%r = stablehlo.sqrt %0 : !t\n")},
      {"out_of_range", SLICE("%j = stablehlo.convert %i : tensor<i32>\n"),
       SLICE("%n = stablehlo.constant dense<29> : tensor<i32>\n"
             "%j = stablehlo.remainder %i, %n : tensor<i32>\n")},
  };
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    char *title = irg_format("input set '%s'", rows[i][0]);
    outcome seen = expect_sitting(rows[i][1], (player){.twin = rows[i][2]}, IRG_STATUS_FAIL, title);
    assert_string_equal(seen.verdict.input_set, rows[i][0]);
    assert_int_equal(seen.compiles, 1);
    free(title);
    expect_sitting(rows[i][1],
                   (player){.twin = rows[i][2], .options = {.input_sets = IRG_DEPTH_NONE}},
                   IRG_STATUS_PASS, "");
    for (uint64_t seed = 1; seed <= 3; seed++) {
      expect_sitting(rows[i][1], (player){.options.seed = seed}, IRG_STATUS_PASS, "");
    }
  }
}

// Only a gain that is far below 1 turns this select, and no named set changes a gain's size.
#define GAINED(otherwise) \
  PROGRAM("64", "f32", "%x: !t, %g: !s", "!t",                                         \
          SPLAT("z", "0.01") "%b = stablehlo.broadcast_in_dim %g, dims = [] : (!s) -> !t\n" \
          "%0 = stablehlo.multiply %x, %b : !t\n%1 = stablehlo.abs %b : !t\n"           \
          SELECT_IF("GE", "%1", "%z", "%0", otherwise))

static void mixtures_turn_what_no_named_set_does(void **state) {
  (void)state;
  expect_sitting(GAINED("%x"), (player){.twin = GAINED("%z")}, IRG_STATUS_FAIL, "input set 'turn_");
}

#define STEPPED(body)                                   \
  PROGRAM("16", "f32", "%x: !t, %i: tensor<i32>", "!t", \
          "%l = stablehlo.constant dense<0> : tensor<i32>\n%n = stablehlo.negate %x : !t\n" body)
#define WARMED(direction)                                                                        \
  STEPPED("%k = stablehlo.constant dense<1000> : tensor<i32>\n%c = stablehlo.compare " direction \
          ", %i, %k : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"                                \
          "%r = stablehlo.select %c, %x, %n : tensor<i1>, !t\n")
#define BRANCH(value) "{\nstablehlo.return " value " : !t\n}"
#define SWITCHED(third) \
  STEPPED("%h = stablehlo.constant dense<4> : tensor<i32>\n"                                    \
          "%j = stablehlo.clamp %l, %i, %h : tensor<i32>\n%r = \"stablehlo.case\"(%j) ("        \
          BRANCH("%x") ", " BRANCH("%x") ", " BRANCH(third) ", " BRANCH("%x") ", " BRANCH("%x") \
          ") : (tensor<i32>) -> !t\n")

static void every_seed_finds_each_branch_and_each_boundary(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 8; seed++) {
    expect_sitting(SWITCHED("%x"), (player){SWITCHED("%n"), .options.seed = seed}, IRG_STATUS_FAIL,
                   "");
    expect_sitting(WARMED("LT"), (player){WARMED("LE"), .options.seed = seed}, IRG_STATUS_FAIL, "");
  }
}

#define MASKED(body) PROGRAM("16", "f32", "%x: !t, %m: !p", "!t", SPLAT("z", "0.0") body)

static void a_mask_meets_a_value_that_is_not_finite_on_every_seed(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 8; seed++) {
    player who = {.options.seed = seed,
                  .twin = MASKED("%0 = stablehlo.convert %m : (!p) -> !t\n"
                                 "%r = stablehlo.multiply %x, %0 : !t\n")};
    expect_sitting(MASKED("%r = stablehlo.select %m, %x, %z : !p, !t\n"), who, IRG_STATUS_FAIL,
                   "NaN: got");
  }
}

static void what_no_set_reached_is_reported(void **state) {
  (void)state;
  expect_sitting(UNARY("f32", SPLAT("z", "0.0") "%a = stablehlo.abs %x : !t\n" SELECT_IF(
                                  "LT", "%a", "%z", "%z", "%x")),
                 (player){0}, IRG_STATUS_PASS,
                 "in all input sets, the select at line 8 is never true");
}

static void stored_inputs_are_varied_on_request(void **state) {
  (void)state;
  float values[256];
  for (int i = 0; i < 256; i++) values[i] = (float)(i - 100) / 64;
  put_tensor("input_0.npy", IRG_F32, (irg_shape){2, {8, 32}}, values);
  const char *twin = UNARY("f32", SPLAT("h", "9.0") "%0 = stablehlo.abs %x : !t\n"
                                                    "%r = stablehlo.minimum %0, %h : !t\n");
  assert_int_equal(
      expect_sitting(identity, (player){.twin = twin, .options.folder = "."}, IRG_STATUS_PASS, "")
          .sets,
      0);
  expect_sitting(identity,
                 (player){.twin = twin, .options = {.folder = ".", .input_sets = IRG_DEPTH_ALL}},
                 IRG_STATUS_FAIL, "input set 'large'");
}

static void require_unique_indices(const irg_task *task, irg_tensor **outputs) {
  (void)outputs;
  const irg_tensor *indices = task->program.inputs[1];
  for (int64_t i = 0; i < indices->count; i++) {
    for (int64_t k = 0; k < i; k++) {
      int64_t index = irg_tensor_index(indices, i);
      assert_true(index != irg_tensor_index(indices, k) || index < 0 || index >= 16);
    }
  }
}

static void require_index_in_bounds(const irg_task *task, irg_tensor **outputs) {
  (void)outputs;
  assert_in_range(irg_tensor_index(task->program.inputs[1], 0), 0, 31);
}

static void require_nonzero_divisors(const irg_task *task, irg_tensor **outputs) {
  (void)outputs;
  for (int i = 0; i < 256; i++) assert_true(irg_tensor_number(task->program.inputs[1], i) != 0);
}

static void sets_keep_what_the_program_promises(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 5; seed++) {
    expect_sitting(
        PROGRAM("16", "f32", "%x: !t, %i: tensor<6x1xi32>, %u: tensor<6xf32>", "!t",
                "%r = \"stablehlo.scatter\"(%x, %i, %u) <{unique_indices = true, "
                "scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], "
                "scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({\n"
                "^bb0(%a: !s, %b: !s):\nstablehlo.return %b : !s\n"
                "}) : (!t, tensor<6x1xi32>, tensor<6xf32>) -> !t\n"),
        (player){.options.seed = seed, .alter = require_unique_indices}, IRG_STATUS_PASS, "");
    expect_sitting(PROGRAM("32", "f32", "%x: !t, %i: index", "!s",
                           "%0 = tensor.extract %x[%i] : !t\n%r = tensor.from_elements %0 : !s\n"),
                   (player){.options.seed = seed, .alter = require_index_in_bounds},
                   IRG_STATUS_PASS, "");
    expect_sitting(
        PROGRAM("256", "i32", "%x: !t, %y: !t", "!t", "%r = stablehlo.divide %x, %y : !t\n"),
        (player){.options.seed = seed, .alter = require_nonzero_divisors}, IRG_STATUS_PASS, "");
  }
}

static void explicit_bounds_stay_with_the_first_set(void **state) {
  (void)state;
  player who = {.options.bounds = {true, .atol = 1e-3}};
  assert_int_equal(expect_sitting(identity, who, IRG_STATUS_PASS, "").sets, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(each_set_finds_its_bug),
      scratch_test(mixtures_turn_what_no_named_set_does),
      scratch_test(every_seed_finds_each_branch_and_each_boundary),
      scratch_test(a_mask_meets_a_value_that_is_not_finite_on_every_seed),
      scratch_test(what_no_set_reached_is_reported),
      scratch_test(stored_inputs_are_varied_on_request),
      scratch_test(sets_keep_what_the_program_promises),
      scratch_test(explicit_bounds_stay_with_the_first_set),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
