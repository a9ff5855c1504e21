// e^x and erfc on whole blocks, for the softmaxes and GELUs that take much of a verdict's time.
#ifndef IRGATE_REFERENCE_MATH_EXPONENTIAL_H
#define IRGATE_REFERENCE_MATH_EXPONENTIAL_H

// Within 2 ULP of a double, which is ample for a narrower type.
void irg_exponentials(const double *restrict exponents, int count, double *restrict out_powers);

enum { IRG_MOST_AT_ONCE = 256 };

// Of at most so many. Each is within 64 ULP of a double.
void irg_error_complements(const double *restrict operands, int count,
                           double *restrict out_results);

#endif
