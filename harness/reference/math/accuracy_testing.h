// What the tests of accuracy share: seeded arguments, the engine's own loops, and errors in ULPs.
#ifndef IRGATE_REFERENCE_MATH_ACCURACY_TESTING_H
#define IRGATE_REFERENCE_MATH_ACCURACY_TESTING_H

#include "base/testing.h"

#include <math.h>
#include <mpfr.h>

#include "base/random.h"
#include "reference/elementwise/kernel.h"
#include "tensor/float_codec.h"

// IRGATE_ACCURACY_SAMPLES asks for more arguments than the quick default.
static inline long irg_sample_count(void) {
  const char *text = getenv("IRGATE_ACCURACY_SAMPLES");
  return text ? strtol(text, NULL, 10) : 600;
}

typedef struct {
  double low, high;
} irg_range;

// A third are uniform. The rest crowd towards an end of the range or a small integer, where
// functions have their roots, poles and branch points, at every scale from the range's own down.
static inline double irg_sample(irg_random *random, irg_range range, irg_element element) {
  for (;;) {
    double width = range.high - range.low;
    double value = range.low + width * irg_random_uniform(random);
    if (irg_random_between(random, 0, 2) > 0) {
      const double anchors[] = {range.low, range.high, 0, 0, 0, 1, -1, 2};
      int exponent = (int)irg_random_between(random, -40, ilogb(width));
      value = anchors[irg_random_between(random, 0, IRG_COUNT_OF(anchors) - 1)] +
              ldexp(2 * irg_random_uniform(random) - 1, exponent);
    }
    value = irg_float_round(element, value);
    if (value > range.low && value < range.high && value != 0) return value;
  }
}

// Runs an elementwise op on one element. A complex one has two parts, and a real one the first.
static inline void irg_run_once(irg_opcode opcode, irg_element element, const double x[2],
                                const double y[2], double out_parts[2]) {
  irg_op op = {.opcode = opcode, .operand_count = irg_ops[opcode].operand_count};
  irg_reference_options options = {0};
  irg_block_function kernel;
  if (!irg_block_function_select(&op, &options, element, element, &kernel))
    irg_test_fail("no loop");
  irg_block first, second, result;
  memcpy(first.reals, x, 2 * sizeof *x);
  memcpy(second.reals, y, 2 * sizeof *y);
  result.reals[1] = 0;
  irg_block_function_run(&kernel, (const irg_block *[]){&first, &second, &second}, &result, 1);
  for (int i = 0; i < 2; i++) {
    out_parts[i] = irg_float_round(irg_element_part(element), result.reals[i]);
  }
}

// In the last place of `exact`, or of `least` if that is larger. Overwrites `exact`.
static inline double irg_ulp_error(irg_element element, double actual, mpfr_t exact, double least) {
  double nearest = mpfr_get_d(exact, MPFR_RNDN), expected = irg_float_round(element, nearest);
  if (!isfinite(expected) || !isfinite(actual)) {
    return actual == expected || (isnan(actual) && isnan(expected)) ? 0 : INFINITY;
  }
  mpfr_sub_d(exact, exact, actual, MPFR_RNDN);
  mpfr_div_d(exact, exact, irg_float_ulp(element, fmax(fabs(nearest), least)), MPFR_RNDN);
  return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

// Prints a row of docs/internals/accuracy.md, and says whether it is within bounds.
static inline bool irg_report_accuracy(irg_opcode opcode, double single, double twice,
                                       double bound) {
  bool ok = single <= 0.501 && twice <= bound;
  print_message("| `%s` | %.2f | %.2f |%s\n", irg_opcode_name(opcode), single, twice,
                ok ? "" : " out of bounds");
  return ok;
}

#endif
