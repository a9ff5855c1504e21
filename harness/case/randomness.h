// Which outputs depend on random numbers that the specification leaves to each backend.
#ifndef IRGATE_CASE_RANDOMNESS_H
#define IRGATE_CASE_RANDOMNESS_H

#include "ir/module.h"

enum {
  IRG_FROM_DEFAULT_BITS = 1,  // Of `rng_bit_generator` with the algorithm DEFAULT.
  IRG_FROM_RNG = 2,
  IRG_IS_RNG = 4,  // The numbers themselves, at most moved.
};

// A set of these for each value, to free.
uint8_t *irg_trace_randomness(const irg_function *function);

#endif
