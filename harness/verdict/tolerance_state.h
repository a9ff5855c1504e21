// A tolerance as tolerance.c derives it and tolerance_store.c saves it.
#ifndef IRGATE_VERDICT_TOLERANCE_STATE_H
#define IRGATE_VERDICT_TOLERANCE_STATE_H

#include "verdict/tolerance.h"

enum { IRG_BINADES = 2048 };

// What the variants did to one scalar.
typedef struct {
  double largest, second;  // Deviations from the truth.
  uint8_t variant;         // That of the largest.
} irg_deviation;

struct irg_tolerance {
  irg_tensor *truth, *expected;
  int64_t count;  // Of scalars.
  bool is_inexact;
  // Norms are summed in this unit, so that squares neither overflow nor vanish.
  double typical_magnitude;

  int variant_count;
  bool exaggerates[IRG_MAX_VARIANTS];
  irg_deviation *deviations;  // NULL while nothing has deviated, and once settled.
  double worst_variant_norm;

  // Both are NULL for an exact output.
  uint8_t *behaviours;
  double *noise;  // By binade of the truth.
  double norm_bound;
  double largest_flip;  // Relative to `flip_scale`.
  int64_t flip_count, stray_allowance;

  irg_bounds override;
};

#endif
