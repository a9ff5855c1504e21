// Weights that stay narrow, against a run whose watcher makes it widen them all at the start.
#include "reference/holding.h"

#include "reference/engine_testing.h"

static const char stack_of_layers[] =
    "!w = tensor<3x40x1100xW>\n!x = tensor<5x1100xf32>\n!y = tensor<5x40xf32>\n!i = tensor<i32>\n"
    "func.func @main(%w: !w, %x: !x) -> (!y, tensor<1x1x1100xf32>) {\n"
    "  %zero = stablehlo.constant dense<0> : !i\n"
    "  %one = stablehlo.constant dense<1> : !i\n"
    "  %three = stablehlo.constant dense<3> : !i\n"
    "  %start = stablehlo.constant dense<0.0> : !y\n"
    "  %r:3 = stablehlo.while(%i = %zero, %stack = %w, %sum = %start) : !i, !w, !y cond {\n"
    "    %more = stablehlo.compare LT, %i, %three : (!i, !i) -> tensor<i1>\n"
    "    stablehlo.return %more : tensor<i1>\n"
    "  } do {\n"
    "    %a = stablehlo.dynamic_slice %stack, %i, %zero, %zero, sizes = [1, 40, 1100]\n"
    "        : (!w, !i, !i, !i) -> tensor<1x40x1100xW>\n"
    "    %b = stablehlo.reshape %a : (tensor<1x40x1100xW>) -> tensor<40x1100xW>\n"
    "    %c = stablehlo.convert %b : (tensor<40x1100xW>) -> tensor<40x1100xf32>\n"
    "    %d = stablehlo.dot_general %x, %c, contracting_dims = [1] x [1]\n"
    "        : (!x, tensor<40x1100xf32>) -> !y\n"
    "    %total = stablehlo.add %sum, %d : !y\n"
    "    %next = stablehlo.add %i, %one : !i\n"
    "    stablehlo.return %next, %stack, %total : !i, !w, !y\n"
    "  }\n"
    "  %row = stablehlo.slice %r#1 [0:1, 0:1, 0:1100] : (!w) -> tensor<1x1x1100xW>\n"
    "  %seen = stablehlo.convert %row : (tensor<1x1x1100xW>) -> tensor<1x1x1100xf32>\n"
    "  return %r#2, %seen : !y, tensor<1x1x1100xf32>\n"
    "}";

static irg_text with_weights_of(irg_element element) {
  irg_text text = {0};
  for (const char *at = stack_of_layers; *at; at++) {
    irg_text_append_view(&text,
                         *at == 'W' ? irg_view_of(irg_element_name(element)) : (irg_view){at, 1});
  }
  return text;
}

static irg_tensor *bells(irg_random *random, irg_element element, irg_shape shape,
                         double deviation) {
  irg_tensor *tensor = test_zeros(element, shape);
  for (int64_t i = 0; i < tensor->count; i++)
    irg_tensor_store_reals(tensor, i, 1, &(double){deviation * irg_random_bell(random)});
  return tensor;
}

static void note_weight(void *element, const irg_op *op, irg_tensor *const *operands,
                        irg_tensor *const *results) {
  (void)results;
  if (op->opcode == IRG_OP_DOT_GENERAL) *(irg_element *)element = operands[1]->element;
}

static void narrow_weights_give_the_same_bits(void **state) {
  (void)state;
  irg_random random = irg_random_stream(1, 0);
  for (int trial = 0; trial < 36; trial++) {
    irg_element element = (const irg_element[]){IRG_BF16, IRG_F16, IRG_F8E4M3FNUZ}[trial % 3],
                held = IRG_BOOL;
    irg_text text = with_weights_of(element);
    // Weights in bf16 are so small that most are subnormal.
    test_run narrow = {
        {.summation = trial / 3 % 3, .wide = trial / 9 % 2, .flush_subnormals = trial >= 18},
        .inputs = {bells(&random, element, (irg_shape){3, {3, 40, 1100}},
                         element == IRG_BF16 ? 0x1p-126 : 1),
                   bells(&random, IRG_F32, (irg_shape){2, {5, 1100}}, 0x1p40)}};
    test_run widened = narrow;
    widened.options.watcher = note_weight;
    widened.options.watcher_context = &held;
    run_text(&narrow, "%s", text.data);
    run_text(&widened, "%s", text.data);
    assert_int_equal(held, narrow.options.wide ? IRG_F64 : IRG_F32);
    for (int k = 0; k < 2; k++) {
      assert_int_equal(narrow.outputs[k]->element, held);
      assert_memory_equal(narrow.outputs[k]->data, widened.outputs[k]->data,
                          irg_tensor_bytes(widened.outputs[k]));
    }
    widened.options.keeps_excess = true;
    run_text(&widened, "%s", text.data);
    assert_int_equal(held, element);
    irg_tensors_release(widened.outputs, 2);
    end_run(&narrow);
    free(text.data);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(narrow_weights_give_the_same_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
