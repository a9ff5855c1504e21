#include "reference/math/exponential.h"

#include <math.h>

#include "base/macros.h"
#include "tensor/float_codec.h"

// Up to the first, the result is a normal double. Below the second it is zero, as under a mask.
static const double reach = 700, vanishing = -746;

static const double anchor = 0x1.8p52;  // A sum with it is an integer, in its last bits.

// e^x is 2^n e^r, where n is the integer nearest to x / log(2).
static double anchored_n(double x) { return x * M_LOG2E + anchor; }

static double remainder_of(double x) {
  // The high part is so short that its multiples are exact.
  const double log_2_high = 0x1.62e42feep-1, log_2_low = 0x1.a39ef35793c76p-33;
  double n = anchored_n(x) - anchor;
  return x - n * log_2_high - n * log_2_low;
}

// Of an even number of coefficients, the lowest first. Two chains are quicker than one.
static double polynomial(const double *coefficients, int count, double x) {
  double square = x * x, even = coefficients[count - 2], odd = coefficients[count - 1];
  _Pragma("GCC unroll 16") for (int k = count - 4; k >= 0; k -= 2) {
    even = even * square + coefficients[k];
    odd = odd * square + coefficients[k + 1];
  }
  return even + x * odd;
}

static double by_series(double r) {
  static const double inverse_factorials[] = {
      1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,       1.0 / 5040,
      1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
  return 1 + (r + r * r * polynomial(inverse_factorials, IRG_COUNT_OF(inverse_factorials), r));
}

static bool is_covered(double x) { return (fabs(x) <= reach) | (x < vanishing); }

// Returns whether all were covered. A processor overlaps the rounds of short loops better.
IRG_VECTORIZED static bool raise_covered(const double *restrict exponents, int count,
                                         double *restrict out_powers) {
  int64_t covered = 0;
  for (int i = 0; i < count; i++) out_powers[i] = remainder_of(exponents[i]);
  for (int i = 0; i < count; i++) out_powers[i] = by_series(out_powers[i]);
  for (int i = 0; i < count; i++) {
    double x = exponents[i];
    uint64_t bits = irg_bits_of(out_powers[i]) + (irg_bits_of(anchored_n(x)) << 52);
    out_powers[i] = x < vanishing ? 0 : irg_real_of(bits);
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

// The fit below holds up to this magnitude. On the negative side, erfc is 2 from there on.
static const double fit_end = 6, fit_centre = 2.5;

IRG_VECTORIZED static bool complement_covered(const double *restrict operands, int count,
                                              double *restrict out_results) {
  // Chebyshev's interpolation of erfc(x) e^(x^2) (x + c), in (x - c) / (x + c).
  static const double fit[] = {
      1.054031820305718,       -0.8046518494391487,     0.4539141166480948,
      -0.1712511452460753,     0.02836155013211916,     0.00839304430395319,
      -0.004818785526797696,   -0.00043920830295218657, 0.0007026937569745558,
      5.830826615157658e-05,   -0.00011260471534362197, -1.95354106628336e-05,
      1.8240292071918834e-05,  6.764590048667247e-06,   -2.305406469208981e-06,
      -1.9641885540463377e-06, -7.278215667459744e-08,  3.81957288030642e-07,
      1.6916744791247636e-07,  2.5341610627299304e-08};
  double scratch[IRG_MOST_AT_ONCE] = {0}, powers[IRG_MOST_AT_ONCE];
  for (int i = 0; i < count; i++)
    scratch[i] = -IRG_MIN(operands[i] * operands[i], fit_end * fit_end);
  raise_covered(scratch, count, powers);
  for (int i = 0; i < count; i++) {
    double x = fabs(operands[i]), reciprocal = 1 / (x + fit_centre);
    scratch[i] = (x - fit_centre) * reciprocal;
    powers[i] *= reciprocal;
  }
  for (int i = 0; i < count; i++) powers[i] *= polynomial(fit, IRG_COUNT_OF(fit), scratch[i]);
  int64_t covered = 0;
  for (int i = 0; i < count; i++) {
    double x = operands[i], tail = x < -fit_end ? 0 : fabs(x) < 0x1p-56 ? 1 : powers[i];
    out_results[i] = x < 0 ? 2 - tail : tail;
    covered += x <= fit_end;
  }
  return covered == count;
}

void irg_error_complements(const double *restrict operands, int count,
                           double *restrict out_results) {
  if (complement_covered(operands, count, out_results)) return;
  for (int i = 0; i < count; i++) {
    if (!(operands[i] <= fit_end)) out_results[i] = erfc(operands[i]);
  }
}
