// Random elements that suit a use. Only exactly rounded arithmetic goes into them, so a seed gives
// the same ones on every machine.
#ifndef IRGATE_GENERATE_FILL_H
#define IRGATE_GENERATE_FILL_H

#include "base/random.h"
#include "generate/use.h"

// For the values that their use leaves free. Where one makes a poor test, the next may not.
typedef enum {
  IRG_DISTRIBUTION_CENTRED,
  IRG_DISTRIBUTION_POSITIVE,
  IRG_DISTRIBUTION_SMALL,
  IRG_DISTRIBUTION_LARGE,
  IRG_DISTRIBUTION_SPARSE,  // Half are zero, as in paddings that are held as floats.
  IRG_DISTRIBUTION_COUNT,
} irg_distribution;

typedef struct {
  const irg_function *function;
  const irg_type *type;
  irg_use use;  // A size is `use.low`.
  irg_distribution distribution;
  bool keeps_to_fan_in;  // Even where many weights of 8 bits are then subnormal.
  int64_t dynamic_size;
  irg_random random;
} irg_filler;

void irg_fill(irg_filler *filler, irg_tensor *tensor);

#endif
