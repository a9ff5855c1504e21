// How the options bear on floats: the type that holds them, jitter and flushing. And conversions.
#ifndef IRGATE_REFERENCE_ROUNDING_H
#define IRGATE_REFERENCE_ROUNDING_H

#include "reference/reference.h"

// Whether it is a float type that compilers compute in a wider one, and may leave unrounded. Those
// of fewer than 8 bits, and E8M0, are only ever the result of quantizing.
static inline bool irg_is_narrow(irg_element element) {
  return element >= IRG_F8E3M4 && element <= IRG_F16 && element != IRG_F8E8M0FNU;
}

// The element type in which values of a declared type are held.
static inline irg_element irg_storage_element(const irg_reference_options *options,
                                              irg_element declared) {
  if (!options->wide) return options->keeps_excess && irg_is_narrow(declared) ? IRG_F32 : declared;
  if (!irg_element_is(declared, IRG_KIND_INEXACT)) return declared;
  return irg_element_is(declared, IRG_KIND_FLOAT) ? IRG_F64 : IRG_C128;
}

// The element type in which sums of a declared type run. Integers sum as they are.
static inline irg_element irg_sum_element(const irg_reference_options *options,
                                          irg_element declared) {
  irg_element storage = irg_storage_element(options, declared);
  return irg_element_is(storage, IRG_KIND_FLOAT) && storage != IRG_F64 ? IRG_F32 : storage;
}

// So many elements of an elementwise pass are worth a thread.
enum { IRG_ELEMENT_GRAIN = 1 << 16 };

// The most terms that a blocked summation adds in one run.
enum { IRG_SUM_RUN = 1024, IRG_SHORT_SUM_RUN = 32 };

// How many terms go into a run of sums of this type, or 0 if they are added in order.
static inline int64_t irg_sum_run(const irg_reference_options *options, irg_element sums) {
  if (options->summation == IRG_SUM_IN_ORDER) return 0;
  bool is_short = options->shortens_runs && irg_element_part(sums) == IRG_F64;
  return is_short ? IRG_SHORT_SUM_RUN : IRG_SUM_RUN;
}

// How far jitter may move an inexact result, in ULPs of f32 (of f64, for f64).
typedef enum { IRG_EXACT = 0, IRG_BASIC = 1, IRG_LIBRARY = 2 } irg_accuracy;

// For each of a block's values, a number in [-1, 1) that depends only on `key` and its magnitude.
// These numbers help to choose a case's data, so other ones would end series in users' histories.
void irg_shares_by_magnitude(uint64_t key, const double *values, int count, double *out_shares);

// Jitters results that are about to be rounded to `declared`, or the parts of such. What f32 holds
// exactly counts as exact. The move depends only on the seed and the value, so ties stay ties.
void irg_jitter(const irg_reference_options *options, irg_element declared, irg_accuracy accuracy,
                double *values, int64_t count);

// Moves what `element` cannot hold by as much as rounding to it might, but at random: a rounding
// that a compiler has moved elsewhere. Like jitter, it keeps ties and passes no power of two.
void irg_dither(uint64_t seed, irg_element element, double *values, int64_t count);

// The magnitude below which the options flush values of `declared` to zero, or 0.
double irg_least_unflushed(const irg_reference_options *options, irg_element declared);

bool irg_would_flush(const irg_reference_options *options, irg_element declared,
                     const double *values, int64_t count);

// Zeroes the subnormals of `declared`, if the options flush them and it is a type that flushes.
void irg_flush(const irg_reference_options *options, irg_element declared, double *values,
               int64_t count);

// The `convert` op: rounds once, saturates floats to integers, and drops imaginary parts. Gives a
// new reference to `source` itself if that is of the type.
IRG_MUST_USE irg_tensor *irg_converted(irg_tensor *source, irg_element element, irg_error *error);

// The same for an operand of arithmetic, whose subnormals the options may flush.
IRG_MUST_USE irg_tensor *irg_converted_operand(const irg_reference_options *options,
                                               irg_tensor *source, irg_element declared,
                                               irg_element element, irg_error *error);

#endif
