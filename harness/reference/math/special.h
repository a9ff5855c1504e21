// The real functions of StableHLO and CHLO that the C library lacks. Their errors are measured in
// docs/internals/accuracy.md. Poles and arguments outside a domain give what CHLO's decompositions
// give.
#ifndef IRGATE_REFERENCE_MATH_SPECIAL_H
#define IRGATE_REFERENCE_MATH_SPECIAL_H

double irg_logistic(double x);
double irg_erf_inv(double x);
double irg_bessel_i1e(double x);

// Safe in threads. Positive infinity at the poles and at both infinities.
double irg_lgamma(double x);

// NaN at the poles, which are zero and the negative integers.
double irg_digamma(double x);

// The nth derivative of digamma. NaN unless `n` is a natural number.
double irg_polygamma(double n, double x);

// Hurwitz's zeta: the sum of (q + k)^-x over k = 0, 1, ... NaN for x < 1, and for q <= 0 unless `x`
// is an integer. At a pole in `q` it is infinite for an even `x`, and NaN for an odd one.
double irg_zeta(double x, double q);

#endif
