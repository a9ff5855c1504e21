#include "reference/math/exponential.h"

#include <math.h>

#include "base/macros.h"
#include "tensor/float_codec.h"

// Up to the first, the result is a normal double. Below the second it is zero, as under a mask.
static const double reach = 700, vanishing = -746;

// 2^n e^r, where n is the integer nearest to x / log(2), and Taylor's series gives e^r.
static double by_series(double x) {
  static const double inverse_factorials[] = {
      1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,       1.0 / 5040,
      1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
  // The high part is so short that its multiples are exact.
  const double log_2_high = 0x1.62e42feep-1, log_2_low = 0x1.a39ef35793c76p-33;
  const double anchor = 0x1.8p52;  // A sum with it is an integer, in its last bits.
  double anchored = x * M_LOG2E + anchor, n = anchored - anchor;
  double r = x - n * log_2_high - n * log_2_low, square = r * r;
  double even = 0, odd = 0;
  for (int k = IRG_COUNT_OF(inverse_factorials) - 2; k >= 0; k -= 2) {
    even = even * square + inverse_factorials[k];
    odd = odd * square + inverse_factorials[k + 1];
  }
  double power = 1 + (r + square * (even + r * odd));
  return irg_real_of(irg_bits_of(power) + (irg_bits_of(anchored) << 52));
}

static bool is_covered(double x) { return (fabs(x) <= reach) | (x < vanishing); }

// Returns whether all were covered.
IRG_VECTORIZED static bool raise_covered(const double *restrict exponents, int count,
                                         double *restrict out_powers) {
  int64_t covered = 0;
  for (int i = 0; i < count; i++) {
    double x = exponents[i];
    out_powers[i] = x < vanishing ? 0 : by_series(x);
    covered += is_covered(x);
  }
  return covered == count;
}

void irg_exponentials(const double *restrict exponents, int count, double *restrict out_powers) {
  if (raise_covered(exponents, count, out_powers)) return;
  for (int i = 0; i < count; i++) {
    if (!is_covered(exponents[i])) out_powers[i] = exp(exponents[i]);
  }
}
