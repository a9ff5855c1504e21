// Reductions along lines, against the same terms laid out in columns.
#include "reference/engine_testing.h"

#include "reference/layout.h"

static irg_tensor *draw_terms(irg_random *random, irg_element element, irg_shape shape) {
  static const double specials[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0, 0x1p-130, -0x1p-130};
  irg_tensor *terms = test_zeros(element, shape);
  for (int64_t i = 0; i < terms->count; i++) {
    int64_t line = i / shape.dims[1];
    double value = line % 3 == 2 ? specials[pick(random, 4, 7)] : irg_random_bell(random);
    if (line % 3 == 1 && pick(random, 0, shape.dims[1]) == 0) value = specials[pick(random, 0, 3)];
    irg_tensor_store_reals(terms, i, 1, &value);
  }
  return terms;
}

static void reduce(test_run *run, const char *op, int dimension) {
  const irg_tensor *terms = run->inputs[0];
  const char *type = irg_element_name(terms->element);
  run_text(run,
           "!t = tensor<%s>\n!s = tensor<%s>\n!r = tensor<%dx%s>\n"
           "func.func @main(%%x: !t) -> !r {\n"
           "  %%init = stablehlo.constant dense<-0.0> : !s\n"
           "  %%r = stablehlo.reduce(%%x init: %%init) applies stablehlo.%s\n"
           "      across dimensions = [%d] : (!t, !s) -> !r\n"
           "  return %%r : !r\n}",
           irg_tensor_label(terms).text, type, (int)terms->shape.dims[1 - dimension], type, op,
           dimension);
}

static void lines_give_the_bits_of_columns(void **state) {
  (void)state;
  irg_random random = irg_random_stream(1, 0);
  for (int trial = 0; trial < 162; trial++) {
    const char *op = (const char *[]){"add", "maximum", "minimum"}[trial % 3];
    irg_element element = (const irg_element[]){IRG_F32, IRG_F64, IRG_BF16}[trial / 3 % 3];
    irg_reference_options options = {
        .summation = trial / 9 % 3, .flush_subnormals = trial / 27 % 2, .wide = trial >= 108};
    irg_shape shape = {2, {pick(&random, 2, 20), pick(&random, 64, trial % 2 ? 100 : 2500)}};
    test_run lines = {options, .inputs = {draw_terms(&random, element, shape)}};
    test_run columns = {
        options, .inputs = {irg_transposed(lines.inputs[0], (int64_t[]){1, 0}, &lines.error)}};
    reduce(&lines, op, 1);
    reduce(&columns, op, 0);
    double expected[20];
    irg_tensor_load_reals(columns.outputs[0], 0, shape.dims[0], expected);
    assert_numbers(lines.outputs[0], (int)shape.dims[0], expected);
    end_run(&lines);
    end_run(&columns);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(lines_give_the_bits_of_columns)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
