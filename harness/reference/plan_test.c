// That every op can run, and that values live, die and are overwritten when they should.
#include "reference/engine_testing.h"

#include "reference/elementwise/kernel.h"
#include "reference/plan.h"

static void every_op_has_an_evaluator(void **state) {
  (void)state;
  for (irg_opcode opcode = 0; opcode < IRG_OP_COUNT; opcode++) {
    bool has_static_twin = irg_opcode_has(opcode, IRG_TRAIT_SIZED) && opcode != IRG_OP_RNG &&
                           opcode != IRG_OP_SET_DIMENSION_SIZE;
    bool never_runs =
        has_static_twin || (irg_opcode_has(opcode, IRG_TRAIT_SOURCE) && opcode != IRG_OP_ASSERT);
    if (!irg_evaluator_of(opcode) != never_runs) irg_test_fail("%s", irg_ops[opcode].name);
  }
}

static void every_elementwise_op_has_a_kernel_for_each_of_its_types(void **state) {
  (void)state;
  const irg_reference_options options = {0};
  for (irg_opcode opcode = 0; opcode < IRG_OP_COUNT; opcode++) {
    if (!irg_opcode_has(opcode, IRG_TRAIT_ELEMENTWISE)) continue;
    for (int element = 0; element < IRG_ELEMENT_COUNT; element++) {
      irg_op op = {.opcode = opcode};
      irg_block_function kernel;
      if (irg_element_is(element, irg_ops[opcode].kinds) &&
          !irg_block_function_select(&op, &options, element, element, &kernel)) {
        irg_test_fail("%s on %s", irg_ops[opcode].name, irg_element_name(element));
      }
    }
  }
}

// One trip sets element 0 to 7, inside a branch. It returns the loop's result, and `also`.
static void run_loop(test_run *run, const char *also) {
  irg_tensor_release(run->inputs[0]);
  run->inputs[0] = test_reals(IRG_F32, NUMBERS(1, 2, 3));
  run_text(run,
           "func.func @main(%%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {\n"
           "  %%start = stablehlo.negate %%x : tensor<3xf32>\n"
           "  %%zero = stablehlo.constant dense<0> : tensor<i32>\n"
           "  %%seven = stablehlo.constant dense<7.0> : tensor<1xf32>\n"
           "  %%yes = stablehlo.constant dense<true> : tensor<i1>\n"
           "  %%r:2 = stablehlo.while(%%go = %%yes, %%v = %%start) : tensor<i1>, tensor<3xf32>\n"
           "  cond { stablehlo.return %%go : tensor<i1> } do {\n"
           "    %%w = \"stablehlo.if\"(%%go) ({\n"
           "      %%u = stablehlo.dynamic_update_slice %%v, %%seven, %%zero\n"
           "        : (tensor<3xf32>, tensor<1xf32>, tensor<i32>) -> tensor<3xf32>\n"
           "      stablehlo.return %%u : tensor<3xf32>\n"
           "    }, { stablehlo.return %%v : tensor<3xf32> }) : (tensor<i1>) -> tensor<3xf32>\n"
           "    %%stop = stablehlo.not %%go : tensor<i1>\n"
           "    stablehlo.return %%stop, %%w : tensor<i1>, tensor<3xf32>\n"
           "  }\n"
           "  return %%r#1, %s : tensor<3xf32>, tensor<3xf32>\n}",
           also);
  assert_numbers(run->outputs[0], NUMBERS(7, -2, -3));
  assert_numbers(run->inputs[0], NUMBERS(1, 2, 3));
}

static void note_negation(void *context, const irg_op *op, irg_tensor *const *results) {
  if (op->opcode == IRG_OP_NEGATE) *(void **)context = results[0]->data;
}

static void a_loop_updates_its_state_in_place(void **state) {
  (void)state;
  void *start = NULL;
  test_run run = {.options = {.observer = note_negation, .observer_context = (void *)&start}};
  run_loop(&run, "%x");
  assert_ptr_equal(run.outputs[0]->data, start);
  end_run(&run);
}

static void a_value_that_is_still_needed_is_not_overwritten(void **state) {
  (void)state;
  test_run run = {0};
  run_loop(&run, "%start");
  assert_numbers(run.outputs[1], NUMBERS(-1, -2, -3));
  end_run(&run);
}

static void a_captured_value_outlives_each_call_of_its_region(void **state) {
  (void)state;
  static const char *const uses[] = {"stablehlo.abs %offset",
                                     "stablehlo.optimization_barrier %offset"};
  for (int i = 0; i < IRG_COUNT_OF(uses); i++) {
    test_run run = {.inputs = {test_reals(IRG_F32, NUMBERS(1, 2, 3))}};
    run_text(&run,
             "func.func @main(%%x: tensor<3xf32>) -> tensor<3xf32> {\n"
             "  %%five = stablehlo.constant dense<5.0> : tensor<f32>\n"
             "  %%offset = stablehlo.add %%five, %%five : tensor<f32>\n"
             "  %%r = \"stablehlo.map\"(%%x) ({^bb0(%%a: tensor<f32>):\n"
             "    %%b = %s : tensor<f32>\n"
             "    %%c = stablehlo.add %%b, %%a : tensor<f32>\n"
             "    stablehlo.return %%c : tensor<f32>\n"
             "  }) {dimensions = array<i64: 0>} : (tensor<3xf32>) -> tensor<3xf32>\n"
             "  return %%r : tensor<3xf32>\n}",
             uses[i]);
    assert_numbers(run.outputs[0], NUMBERS(11, 12, 13));
    end_run(&run);
  }
}

static void double_selections(void *context, const irg_op *op, irg_tensor *const *results) {
  (void)context;
  if (op->opcode == IRG_OP_SELECT) *(float *)results[0]->data *= 2;
}

static void an_observer_cannot_rescale_an_input_through_a_result(void **state) {
  (void)state;
  test_run run = {{.observer = double_selections}, .inputs = {test_reals(IRG_F32, NUMBERS(3))}};
  run_text(&run, "%s",
           "func.func @main(%x: tensor<1xf32>) -> tensor<1xf32> {\n"
           "  %yes = stablehlo.constant dense<true> : tensor<i1>\n"
           "  %r = stablehlo.select %yes, %x, %x : tensor<i1>, tensor<1xf32>\n"
           "  return %r : tensor<1xf32>\n}");
  assert_numbers(run.outputs[0], NUMBERS(6));
  assert_numbers(run.inputs[0], NUMBERS(3));
  end_run(&run);
}

static void shapes_that_do_not_fit_are_errors(void **state) {
  (void)state;
  static const char text[] =
      "func.func @main(%x: tensor<?xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {\n"
      "  %r = stablehlo.add %x, %y : (tensor<?xf32>, tensor<2xf32>) -> tensor<2xf32>\n"
      "  return %r : tensor<2xf32>\n}";
  irg_tensor *two = test_reals(IRG_F32, NUMBERS(1, 2));
  irg_tensor *three = test_reals(IRG_F32, NUMBERS(1, 2, 3));
  test_run run = {.inputs = {two, two}};
  assert_ok(try_text(&run, text), run.error);
  assert_numbers(run.outputs[0], NUMBERS(2, 4));

  run.inputs[0] = three;
  assert_false(try_text(&run, text));
  assert_contains(run.error.message, "add");
  assert_int_equal(run.error.location.line, 2);

  run.inputs[0] = two;
  run.inputs[1] = three;
  assert_false(try_text(&run, text));
  assert_contains(run.error.message, "argument 1 has the shape [3]");
  end_run(&run);
}

static void a_dynamic_window_is_moved_to_where_it_fits(void **state) {
  (void)state;
  test_run run = {.inputs = {test_reals(IRG_F32, NUMBERS(1, 2, 3))}};
  const int64_t start_limit_stride[] = {2, 4, 1};
  for (int i = 0; i < 3; i++) {
    run.inputs[1 + i] = test_zeros(IRG_I64, (irg_shape){1, {1}});
    irg_tensor_set_code(run.inputs[1 + i], 0, start_limit_stride[i]);
  }
  run_op(&run, "real_dynamic_slice", "", IRG_F32, &(irg_shape){1, {IRG_DYNAMIC}});
  assert_numbers(run.outputs[0], NUMBERS(2, 3));
  end_run(&run);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_has_an_evaluator),
      cmocka_unit_test(every_elementwise_op_has_a_kernel_for_each_of_its_types),
      cmocka_unit_test(a_loop_updates_its_state_in_place),
      cmocka_unit_test(a_value_that_is_still_needed_is_not_overwritten),
      cmocka_unit_test(a_captured_value_outlives_each_call_of_its_region),
      cmocka_unit_test(an_observer_cannot_rescale_an_input_through_a_result),
      cmocka_unit_test(shapes_that_do_not_fit_are_errors),
      cmocka_unit_test(a_dynamic_window_is_moved_to_where_it_fits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
