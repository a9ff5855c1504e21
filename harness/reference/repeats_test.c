// Broadcasts that stay compact, against the same ones written out.
#include "reference/repeats.h"

#include "reference/engine_testing.h"

static bool count_compact(void *count, const irg_op *op, irg_tamper_stage stage,
                          irg_tensor **tensors, int tensor_count, irg_error *error) {
  (void)tensor_count, (void)error;
  if (op->opcode == IRG_OP_SUBTRACT && stage == IRG_TAMPER_OPERANDS)
    *(int *)count += tensors[1]->count < tensors[0]->count;
  return true;
}

static void compact_broadcasts_give_the_same_bits(void **state) {
  (void)state;
  static const int sizes[] = {1, 3, 33, 70};
  irg_random random = irg_random_stream(1, 0);
  int compact_count = 0;
  for (int trial = 0; trial < 200; trial++) {
    irg_shape whole = {0}, part = {0};
    int64_t dimensions[3];
    for (int d = 0; d < 3; d++) {
      irg_shape_append(&whole, sizes[pick(&random, 0, 2 + (d == trial % 3))]);
      if (pick(&random, 0, 1)) continue;
      dimensions[part.rank] = d;
      irg_shape_append(&part, pick(&random, 0, 3) ? whole.dims[d] : 1);
    }
    irg_element element = trial % 2 ? IRG_BF16 : IRG_F32;
    int64_t one = trial % 2 ? 0x3F80 : 0x3F800000;
    test_run compact = {{.wide = trial % 3 == 0,
                         .keeps_excess = true,
                         .jitter_seed = trial % 4,
                         .tamper = {.strike = count_compact, .context = &compact_count}},
                        .inputs = {test_integers(&random, element, whole, one, one + one / 64),
                                   test_integers(&random, element, part, one, one + one / 64)}};
    char *text = irg_format(
        "!w = tensor<%s>\n!p = tensor<%s>\n"
        "func.func @main(%%x: !w, %%p: !p) -> (!w, !w, !w) {\n"
        "  %%b = stablehlo.broadcast_in_dim %%p, dims = [%s] : (!p) -> !w\n"
        "  %%d = stablehlo.subtract %%x, %%b : !w\n"
        "  %%s = stablehlo.multiply %%b, %%b : !w\n"
        "  %%q = stablehlo.divide %%b, %%x : !w\n",
        irg_tensor_label(compact.inputs[0]).text, irg_tensor_label(compact.inputs[1]).text,
        joined(part.rank, dimensions).text);
    run_text(&compact, "%s  return %%d, %%s, %%q : !w, !w, !w\n}", text);
    // Any other use has it written out.
    test_run written = {compact.options, .inputs = {compact.inputs[0], compact.inputs[1]}};
    written.options.tamper = (irg_tamper){0};
    run_text(&written,
             "%s  %%n = stablehlo.negate %%b : !w\n  return %%d, %%s, %%q : !w, !w, !w\n}", text);
    for (int k = 0; k < 3; k++) {
      assert_true(irg_shape_equal(&compact.outputs[k]->shape, &whole));
      assert_memory_equal(compact.outputs[k]->data, written.outputs[k]->data,
                          irg_tensor_bytes(written.outputs[k]));
    }
    irg_tensors_release(written.outputs, 3);
    end_run(&compact);
    free(text);
  }
  assert_in_range(compact_count, 50, 190);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(compact_broadcasts_give_the_same_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
