// A tolerance as tolerance.c derives it, tolerance_judge.c applies it and tolerance_store.c saves
// it.
#ifndef IRGATE_VERDICT_TOLERANCE_STATE_H
#define IRGATE_VERDICT_TOLERANCE_STATE_H

#include <math.h>

#include "tensor/access.h"
#include "verdict/tolerance.h"

enum {
  IRG_BINADES = 2048,
  IRG_ELEMENT_MULTIPLE = 6,  // Of the noise, for the bound on one element.
};

typedef enum {
  IRG_STEADY,
  IRG_FLIPS,        // It jumps between variants, as an argmax near a tie does.
  IRG_OVERFLOWING,  // It is finite in some variants only.
  IRG_OPEN,         // It depends on an answer that the specification leaves open.
} irg_behaviour;

// Norms and sums are in units of the typical magnitude, so that squares neither overflow nor
// vanish.
typedef struct {
  double noise_norm;    // That of the worst variant.
  double norm;          // Of the errors of steady scalars,
  double flip_norm;     // and of those that flip.
  double bias;          // Of the sum of all errors, each counted away from zero; 0 for no bound.
  double widest;        // The bound on one scalar, with its last rounding; not in units.
  double largest_flip;  // Relative to `irg_flip_scale`.
  int64_t flip_count;   // Of the scalars that flipped or overflowed in an honest variant.
  int64_t open_count;
  int64_t stray_allowance;
  double sharpness;  // What it detects around its truth, once that is known; else 0.
} irg_derived;

struct irg_tolerance {
  irg_tensor *truth, *expected;
  int64_t count;  // Of scalars.
  bool is_inexact;
  double typical_magnitude, nonzero_count;  // Of the truth.
  int64_t nonfinite_count;                  // Of the expected scalars.
  double largest_magnitude;  // A truth beyond it is nowhere near the range of the declared type.

  struct irg_evidence *evidence;  // NULL once settled.

  // Both are NULL for an exact output.
  uint8_t *behaviours;
  double *noise;  // By binade of the truth.
  irg_derived derived;

  irg_bounds override;
};

// One that knows only its truth, and nothing that takes a pass over that.
irg_tolerance *irg_tolerance_around(irg_tensor *truth, irg_element element, irg_error *error);

// The size of a scalar's truth, or 0 if it is not finite.
// Both parts of a complex number have the size of the larger, because their errors do.
static inline double irg_magnitude_at(const irg_tolerance *tolerance, int64_t position) {
  const irg_tensor *truth = tolerance->truth;
  double magnitude = fabs(irg_tensor_number(truth, position));
  if (irg_element_is(truth->element, IRG_KIND_COMPLEX)) {
    double other = fabs(irg_tensor_number(truth, position ^ 1));
    if (isfinite(other) && other > magnitude) magnitude = other;
  }
  return magnitude <= tolerance->largest_magnitude ? magnitude : 0;
}

double irg_flip_scale(const irg_tolerance *tolerance, int64_t position);
double irg_element_bound(const irg_tolerance *tolerance, int64_t position);

static inline double irg_square_in_units(const irg_tolerance *tolerance, double value) {
  double scaled = value / tolerance->typical_magnitude;
  return scaled * scaled;
}

// An error in units, with its sign turned so that it is positive if it points away from zero.
static inline double irg_away_from_zero(const irg_tolerance *tolerance, int64_t position,
                                        double error) {
  double truth = irg_tensor_number(tolerance->truth, position);
  return truth == 0 ? 0 : (truth < 0 ? -error : error) / tolerance->typical_magnitude;
}

static inline bool irg_has_noise(const irg_tolerance *tolerance) {
  return tolerance->noise && tolerance->noise[0] > 0;
}

#endif
