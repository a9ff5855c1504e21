// The discrete Fourier transform of any length, in n log n time and double precision.
#ifndef IRGATE_REFERENCE_ALGEBRA_FOURIER_H
#define IRGATE_REFERENCE_ALGEBRA_FOURIER_H

#include <complex.h>

#include "reference/reference.h"

typedef struct {
  // Jitter moves the values after each pass as working in the declared type would.
  const irg_reference_options *options;
  irg_element declared;
  int64_t length;
  int64_t size;  // Of the transforms that are run: `length`, unless that has a large prime factor.
  irg_tensor *memory;
  double complex *line;  // The `length` values to transform.
  double complex *spare, *roots, *chirp, *filter;
} irg_fourier;

// `length` is positive. Only a plan that was made needs freeing.
IRG_MUST_USE bool irg_fourier_plan(const irg_reference_options *options, irg_element declared,
                                   int64_t length, irg_fourier *out_plan, irg_error *error);
void irg_fourier_free(irg_fourier *plan);

// Transforms `plan->line` in place. The inverse divides by the length.
void irg_fourier_transform(const irg_fourier *plan, bool inverse);

#endif
