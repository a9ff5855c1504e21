// Argmax and argmin as frameworks spell them, and regions that only look so, against the reference.
#include "base/testing.h"

#include <math.h>

#include "backends/cpu/testing/trial.h"
#include "base/random.h"

enum { ROWS = 40 };

// Each gives %value and %index, from the pairs %a, %i and %b, %j, and from %better.
static const char *const regions[] = {
    // The first NaN wins, and the first of a tie.
    "%nan = stablehlo.compare NE, %a, %a : (!v, !v) -> !b\n"
    "%left = stablehlo.or %better, %nan : !b\n"
    "%earlier = stablehlo.compare LT, %i, %j : (!i, !i) -> !b\n"
    "%first = stablehlo.and %tie, %earlier : !b\n"
    "%takes = stablehlo.or %left, %first : !b\n"
    "%value = stablehlo.select %left, %a, %b : !b, !v\n"
    "%index = stablehlo.select %takes, %i, %j : !b, !i\n",
    // Whatever follows a NaN replaces it, and the last of a tie wins.
    "%value = stablehlo.select %better, %a, %b : !b, !v\n"
    "%winner = stablehlo.select %better, %i, %j : !b, !i\n"
    "%last = stablehlo.maximum %i, %j : !i\n"
    "%index = stablehlo.select %tie, %last, %winner : !b, !i\n",
    // The index does not go with the value.
    "%value = stablehlo.select %better, %a, %b : !b, !v\n"
    "%index = stablehlo.maximum %i, %j : !i\n",
};

static char *program(const char *region, const char *type, const char *direction, int length) {
  return irg_format(
      "!v = tensor<%s>\n!i = tensor<i32>\n!b = tensor<i1>\n!x = tensor<%dx%dxf32>\n"
      "!vs = tensor<%dx%dx%s>\n!is = tensor<%dx%dxi32>\n!rv = tensor<%dx%s>\n!ri = tensor<%dxi32>\n"
      "func.func @main(%%x: !x) -> (!rv, !ri) {\n"
      "%%values = stablehlo.convert %%x : (!x) -> !vs\n"
      "%%indices = stablehlo.iota dim = 1 : !is\n"
      "%%zero = stablehlo.constant dense<0.0> : tensor<f32>\n"
      "%%start = stablehlo.convert %%zero : (tensor<f32>) -> !v\n"
      "%%none = stablehlo.constant dense<-1> : !i\n"
      "%%r:2 = stablehlo.reduce(%%values init: %%start), (%%indices init: %%none)\n"
      "across dimensions = [1] : (!vs, !is, !v, !i) -> (!rv, !ri)\n"
      "reducer(%%a: !v, %%b: !v) (%%i: !i, %%j: !i) {\n"
      "%%better = stablehlo.compare %s, %%a, %%b : (!v, !v) -> !b\n"
      "%%tie = stablehlo.compare EQ, %%a, %%b : (!v, !v) -> !b\n"
      "%sstablehlo.return %%value, %%index : !v, !i\n}\n"
      "return %%r#0, %%r#1 : !rv, !ri\n}\n",
      type, ROWS, length, ROWS, length, type, ROWS, length, ROWS, type, ROWS, direction, region);
}

// Rows with one value, with many ties and with few, and some with NaN or infinity.
static irg_tensor *draw_rows(int length, bool has_nans) {
  irg_tensor *rows = irg_tensor_new(IRG_F32, &(irg_shape){2, {ROWS, length}}, &(irg_error){0});
  irg_random random = irg_random_stream(length, 0);
  for (int r = 0; r < ROWS; r++) {
    float *row = (float *)rows->data + (ptrdiff_t)r * length;
    int64_t reach = (int64_t)(r % 4) * (r % 4) * (r % 4) * (r % 4);
    for (int i = 0; i < length; i++) row[i] = (float)irg_random_between(&random, -reach, reach);
    for (int i = 0; i < r % 5; i++)
      row[irg_random_between(&random, 0, length - 1)] = has_nans && r % 2 ? NAN : INFINITY;
  }
  return rows;
}

static void each_spelling_matches_the_reference(void **state) {
  (void)state;
  static const char *const types[] = {"f32", "bf16", "f64", "i8", "ui8", "i64"};
  static const int lengths[] = {128, 1024, 2100};
  for (int c = 0; c < IRG_COUNT_OF(regions) * IRG_COUNT_OF(types) * 2; c++) {
    int region = c / 2 / IRG_COUNT_OF(types);
    for (int l = 0; l < IRG_COUNT_OF(lengths); l++) {
      // A region that is not searched folds long rows in another order, which shows with NaN.
      cpu_trial trial = {program(regions[region], types[c / 2 % IRG_COUNT_OF(types)],
                                 c % 2 ? "LT" : "GT", lengths[l]),
                         1, 2, .inputs = {draw_rows(lengths[l], region < 2)}};
      cpu_outcome expected = cpu_trial_run_reference(&trial);
      cpu_expect_outcome(&trial, cpu_trial_run(&trial, (cpu_setup){.thread_count = 2}), &expected,
                         "the reduction");
      cpu_outcome_free(&expected);
      cpu_trial_free(&trial);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_spelling_matches_the_reference)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
