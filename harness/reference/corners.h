// The corners in which the specification leaves the answer open, or makes a demand of the data. A
// run can note which it met, and give other answers there, which shows what depends on them.
#ifndef IRGATE_REFERENCE_CORNERS_H
#define IRGATE_REFERENCE_CORNERS_H

#include <stdbool.h>
#include <stdint.h>

enum {
  IRG_CORNER_DIVISION = 1 << 0,    // Of integers, by zero or with overflow. Some hardware traps.
  IRG_CORNER_SHIFT = 1 << 1,       // By the width or more.
  IRG_CORNER_CONVERSION = 1 << 2,  // Out of range, to a type that has no infinity.
  IRG_CORNER_ORDER = 1 << 3,       // Of ties in an unstable sort, or of a scatter's updates.
  IRG_CORNER_INIT = 1 << 4,        // A reduction's initial value is no identity.
  IRG_CORNER_WINDOW = 1 << 5,      // A scatter's is partly out of range.
  IRG_CORNER_SPREAD = 1 << 6,      // How far a NaN or an infinity spreads through zeros.
  IRG_CORNER_SIGN = 1 << 7,        // Of a computed zero or NaN.
  IRG_OPEN_CORNERS = (1 << 8) - 1,

  // These have no other answer.
  IRG_CORNER_OUT_OF_RANGE = 1 << 8,  // An index is, which StableHLO defines and others do not.
  IRG_CORNER_UNDEFINED = 1 << 9,     // The data breaks a promise, such as `unique_indices`.
  IRG_CORNER_NONFINITE = 1 << 10,    // Arithmetic gave NaN or an infinity.
  // Whether a value on the way overflows depends on how it is written.
  IRG_CORNER_MIDWAY = 1 << 11,
  // Integer arithmetic overflowed in a signed or a narrow type. Compilers mostly wrap there.
  IRG_CORNER_WRAP = 1 << 12,
};

typedef struct {
  uint64_t seed;         // 0 for the usual answers.
  _Atomic unsigned met;  // An op may run on several threads.
} irg_corners;

// Notes one, unless `corners` is NULL. Returns whether to give another answer than the usual.
static inline bool irg_corner_met(irg_corners *corners, unsigned corner) {
  if (corners && (corners->met & corner) != corner) corners->met |= corner;
  return corners && corners->seed;
}

#endif
