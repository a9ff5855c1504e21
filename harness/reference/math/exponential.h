// e^x on whole blocks, for the softmaxes that take much of a verdict's time.
#ifndef IRGATE_REFERENCE_MATH_EXPONENTIAL_H
#define IRGATE_REFERENCE_MATH_EXPONENTIAL_H

// Within 2 ULP of a double, which is ample for a narrower type.
void irg_exponentials(const double *restrict exponents, int count, double *restrict out_powers);

#endif
