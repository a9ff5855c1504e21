// Seeded random numbers (SplitMix64). They use no math library, so a seed gives the same numbers on
// every machine.
#ifndef IRGATE_BASE_RANDOM_H
#define IRGATE_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
  uint64_t state;
} irg_random;

#define IRG_RANDOM_STEP UINT64_C(0x9E3779B97F4A7C15)
#define IRG_MIX_FIRST_FACTOR UINT64_C(0xBF58476D1CE4E5B9)
#define IRG_MIX_SECOND_FACTOR UINT64_C(0x94D049BB133111EB)

// The two halves of a mix, for loops that are quicker apart.
static inline uint64_t irg_mix_first(uint64_t bits) {
  return (bits ^ bits >> 30) * IRG_MIX_FIRST_FACTOR;
}
static inline uint64_t irg_mix_rest(uint64_t bits) {
  bits = (bits ^ bits >> 27) * IRG_MIX_SECOND_FACTOR;
  return bits ^ bits >> 31;
}

static inline uint64_t irg_random_mix(uint64_t bits) { return irg_mix_rest(irg_mix_first(bits)); }

// The high bits, spread over [-1, 1). Before AVX-512, vectors cannot convert so wide an integer.
static inline double irg_signed_fraction(uint64_t bits) {
  union {
    uint64_t bits;
    double real;
  } two_to_four = {UINT64_C(1) << 62 | bits >> 12};
  return two_to_four.real - 3;
}

// One of a seed's independent streams.
static inline irg_random irg_random_stream(uint64_t seed, uint64_t stream) {
  return (irg_random){irg_random_mix(irg_random_mix(seed + 1) + stream)};
}

// What the generator will be after so many draws.
static inline irg_random irg_random_after(irg_random random, uint64_t draws) {
  return (irg_random){random.state + draws * IRG_RANDOM_STEP};
}

static inline uint64_t irg_random_bits(irg_random *random) {
  *random = irg_random_after(*random, 1);
  return irg_random_mix(random->state);
}

// In [low, high].
static inline int64_t irg_random_between(irg_random *random, int64_t low, int64_t high) {
  return low + (int64_t)(irg_random_bits(random) % ((uint64_t)high - (uint64_t)low + 1));
}

// The numbers below `count`, in a random order.
static inline void irg_random_permutation(irg_random *random, int64_t *out_order, int count) {
  for (int i = 0; i < count; i++) {
    int64_t other = irg_random_between(random, 0, i);
    out_order[i] = other == i ? i : out_order[other];
    out_order[other] = i;
  }
}

// In [0, 1).
static inline double irg_random_uniform(irg_random *random) {
  return (double)(irg_random_bits(random) >> 11) * 0x1p-53;
}

// Nearly normal, with deviation 1 and no value beyond 3: the sum of three uniforms. A float holds
// it exactly.
static inline double irg_random_bell(irg_random *random) {
  uint64_t bits = irg_random_bits(random);
  uint64_t sum = (bits & 0x1FFFFF) + (bits >> 21 & 0x1FFFFF) + (bits >> 42 & 0x1FFFFF);
  return ((double)sum + 1.5) * 0x1p-20 - 3;
}

// The same, so many times over, on vectors.
void irg_random_bells(irg_random *random, int64_t count, float *out_bells);

#endif
