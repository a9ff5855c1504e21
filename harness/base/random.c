#include "base/random.h"

#include "base/macros.h"

typedef uint64_t wholes __attribute__((vector_size(32)));
typedef uint32_t halves __attribute__((vector_size(32)));
typedef int32_t integers __attribute__((vector_size(32)));
typedef float singles __attribute__((vector_size(32), aligned(4), may_alias));

enum { LANES = 8, MOST_VECTORS = 32 };

// The mix and the bell of random.h. After the last product it works on the halves of the bits, of
// which a vector holds twice as many. A processor overlaps the rounds of short loops better.
IRG_VECTORIZED static void draw_bells(uint64_t state, int count, singles *out_bells) {
  wholes bits[2 * MOST_VECTORS];
  // In this order, the shuffles below need not cross the middle of a vector.
  wholes states = state + (wholes){1, 2, 5, 6} * IRG_RANDOM_STEP;
  for (int i = 0; i < count; i++, states += LANES * IRG_RANDOM_STEP) {
    wholes others = states + 2 * IRG_RANDOM_STEP;
    bits[2 * i] = (states ^ states >> 30) * IRG_MIX_FIRST_FACTOR;
    bits[2 * i + 1] = (others ^ others >> 30) * IRG_MIX_FIRST_FACTOR;
  }
  for (int i = 0; i < 2 * count; i++) bits[i] = (bits[i] ^ bits[i] >> 27) * IRG_MIX_SECOND_FACTOR;
  for (int i = 0; i < count; i++) {
    halves a = (halves)bits[2 * i], b = (halves)bits[2 * i + 1];
    halves low = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
    halves high = __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
    low ^= low >> 31 | high << 1;
    halves middle = low >> 21 | (high ^ high >> 31) << 11;
    halves sum = (low & 0x1FFFFF) + (middle & 0x1FFFFF) + (high >> 10 & 0x1FFFFF);
    out_bells[i] = __builtin_convertvector((integers)sum, singles) * 0x1p-20F - (3 - 0x3p-21F);
  }
}

void irg_random_bells(irg_random *random, int64_t count, float *out_bells) {
  while (count >= LANES) {
    int vectors = (int)IRG_MIN(count / LANES, MOST_VECTORS), drawn = vectors * LANES;
    draw_bells(random->state, vectors, (singles *)out_bells);
    *random = irg_random_after(*random, (uint64_t)drawn);
    out_bells += drawn;
    count -= drawn;
  }
  for (int i = 0; i < count; i++) out_bells[i] = (float)irg_random_bell(random);
}
