// The complex functions of StableHLO and CHLO. They work in long double, so that each part of a
// result is accurate by itself, and nothing overflows on the way to a finite result. Branch cuts
// and special values are those of C's Annex G.
#ifndef IRGATE_REFERENCE_MATH_COMPLEX_MATH_H
#define IRGATE_REFERENCE_MATH_COMPLEX_MATH_H

#include <complex.h>

// C11's CMPLX, which glibc hides from Clang.
static inline double complex irg_complex(double real, double imaginary) {
  return __builtin_complex(real, imaginary);
}

double irg_complex_abs(double complex z);

double complex irg_complex_acos(double complex z);
double complex irg_complex_acosh(double complex z);
double complex irg_complex_asin(double complex z);
double complex irg_complex_asinh(double complex z);
double complex irg_complex_atan(double complex z);
double complex irg_complex_atanh(double complex z);
double complex irg_complex_cbrt(double complex z);
double complex irg_complex_cos(double complex z);
double complex irg_complex_cosh(double complex z);
double complex irg_complex_exp(double complex z);
double complex irg_complex_expm1(double complex z);
double complex irg_complex_log(double complex z);
double complex irg_complex_log1p(double complex z);
double complex irg_complex_logistic(double complex z);
double complex irg_complex_rsqrt(double complex z);
double complex irg_complex_sign(double complex z);
double complex irg_complex_sin(double complex z);
double complex irg_complex_sinh(double complex z);
double complex irg_complex_sqrt(double complex z);
double complex irg_complex_square(double complex z);
double complex irg_complex_tan(double complex z);
double complex irg_complex_tanh(double complex z);

double complex irg_complex_atan2(double complex y, double complex x);
double complex irg_complex_divide(double complex a, double complex b);
double complex irg_complex_multiply(double complex a, double complex b);
double complex irg_complex_power(double complex base, double complex exponent);

// The spec leaves this open. As for reals, it is a - trunc(a / b) * b, truncating each part.
double complex irg_complex_remainder(double complex a, double complex b);

#endif
