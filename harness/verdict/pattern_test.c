#include "verdict/pattern.h"

#include <math.h>

#include "base/random.h"
#include "base/testing.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/check.h"

enum { SIDE = 16, COUNT = 2 * SIDE * SIDE };

// The value that a faulty backend gives at position `i`.
typedef double mistake(const double *right, int i);

static irg_verdict report_on(irg_element element, double size, mistake *make, uint64_t seed) {
  irg_error error;
  const irg_shape shape = {3, {2, SIDE, SIDE}};
  irg_tensor *tensors[] = {irg_tensor_new(element, &shape, &error),
                           irg_tensor_new(element, &shape, &error)};
  assert_ok(tensors[0] && tensors[1], error);
  irg_random random = irg_random_stream(seed, 0);
  double right[COUNT], wrong[COUNT];
  for (int i = 0; i < COUNT; i++) {
    right[i] = irg_float_round(element, size * irg_random_bell(&random));
  }
  for (int i = 0; i < COUNT; i++) wrong[i] = make(right, i);
  irg_tensor_store_reals(tensors[0], 0, COUNT, wrong);
  irg_tensor_store_reals(tensors[1], 0, COUNT, right);
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_bounds_judge((irg_bounds){.given = true}, "it", tensors[0], tensors[1], &verdict);
  irg_tensors_release(tensors, 2);
  assert_int_equal(verdict.status, IRG_STATUS_FAIL);
  return verdict;
}

#define MISTAKE(name, value) \
  static double name(const double *right, int i) { return value; }

// A number in [0, 1) that has nothing to do with its place or value.
static double chance(const double *right, int i) {
  irg_random random = irg_random_stream(irg_float_encode(IRG_F64, right[0]), i);
  return irg_random_uniform(&random);
}

MISTAKE(last_rows, right[i] + (i / SIDE % SIDE >= 13 ? chance(right, i) : 0))
MISTAKE(one_tile, i >= COUNT / 2 && i % SIDE / 4 == 1 ? 0 : right[i])
MISTAKE(one_lane, i % 4 == 3 ? NAN : right[i])
MISTAKE(scaled, right[i] * 0.125)
MISTAKE(barely_scaled, right[i] * 1.0001)
MISTAKE(vanished, right[i] * 0 + 1e-20 * chance(right, i))
MISTAKE(offset, right[i] - 0.5)
MISTAKE(stuck, right[i] * 0 + 7)
MISTAKE(flushed, fabs(right[i]) < 0x1p-14 ? 0 : right[i])
MISTAKE(other_flavour, irg_float_decode(IRG_F8E4M3FNUZ, irg_float_encode(IRG_F8E4M3FN, right[i])))
MISTAKE(overflowing, fabs(right[i]) == 448 ? NAN : right[i])
MISTAKE(transposed, right[i / (SIDE * SIDE) * SIDE * SIDE + i % SIDE * SIDE + i / SIDE % SIDE])
MISTAKE(shifted, right[(i + 1) % COUNT])
MISTAKE(shifted_rows, right[(i + COUNT - SIDE) % COUNT])
MISTAKE(shuffled, right[i * 37 % COUNT])
MISTAKE(in_bf16, irg_float_round(IRG_BF16, right[i]))
MISTAKE(noisy, right[i] + chance(right, i) - 0.5)
MISTAKE(scattered, right[i] + (chance(right, i) < 0.03 ? 10 * chance(right, i + COUNT) - 5 : 0))
MISTAKE(unrelated, 4 * chance(right, i) - 2)

static void each_mistake_is_named(void **state) {
  (void)state;
  const struct {
    irg_element element;
    double size;
    mistake *make;
    const char *words;
  } rows[] = {
      {IRG_F32, 1, last_rows, "pattern: only in the last rows (3 of 16)"},
      {IRG_F32, 1, one_tile, "the last slice (1 of 2) along dimension 0, columns 4 to 7"},
      {IRG_F32, 1, one_tile, "the wrong values are all zero"},
      {IRG_F32, 1, one_lane, "only in one column in 4, from 3 to 15"},
      {IRG_F32, 1, one_lane, "NaN: got 128, expected 0"},
      {IRG_F32, 1, scaled, "a constant factor of 0.125"},
      {IRG_F32, 1, vanished, "all next to zero"},
      {IRG_F64, 1e300, scaled, "a constant factor of 0.125"},
      {IRG_F32, 1, barely_scaled, "a constant factor of 1.0001"},
      {IRG_BF16, 1, offset, "a constant offset of -0."},
      {IRG_F32, 1, stuck, "the wrong values are all 7"},
      {IRG_F16, 1e-4, flushed, "subnormals were flushed"},
      {IRG_F8E4M3FNUZ, 8, other_flavour, "the other fp8 flavour, f8E4M3FN in place of f8E4M3FNUZ"},
      {IRG_F8E4M3FN, 400, overflowing, "one side saturates"},
      {IRG_F32, 1, transposed, "transposed"},
      {IRG_F32, 1, shifted, "the value of the element after it"},
      {IRG_F32, 1, shifted_rows, "the value of the row before it"},
      {IRG_F32, 1, shuffled, "the right values in another order"},
      {IRG_F32, 1, in_bf16, "only the precision of bf16"},
  };
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    irg_verdict verdict = report_on(rows[i].element, rows[i].size, rows[i].make, i);
    assert_contains(verdict.message, rows[i].words);
  }
}

static void chance_makes_no_pattern(void **state) {
  (void)state;
  mistake *const mistakes[] = {noisy, scattered, unrelated};
  const irg_element elements[] = {IRG_F64, IRG_F32, IRG_F16, IRG_BF16};
  for (int seed = 0; seed < 120; seed++) {
    irg_verdict verdict = report_on(elements[seed % 4], 1, mistakes[seed % 3], seed);
    if (strstr(verdict.message, "pattern")) irg_test_fail("seed %d: %s", seed, verdict.message);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_mistake_is_named),
      cmocka_unit_test(chance_makes_no_pattern),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
