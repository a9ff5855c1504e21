// How often the gate is wrong, on histories of a model. Trial `i` has the seed `i`.
#ifndef IRGATE_GATE_SIMULATION_STUDY_H
#define IRGATE_GATE_SIMULATION_STUDY_H

#include "gate/simulation/model.h"

// The share of quiet nights that fail the gate, among those with enough history to be judged.
double irg_study_quiet(const irg_noise_model *model, int trials, int nights);

// The first is a share of the trials, and the others are shares of those caught.
typedef struct {
  double caught;     // Within the nights given.
  double flickered;  // It then passed again, up to 20 nights after those.
  double located;    // The range of runs that the gate names holds the step.
} irg_power;

// A step in one series after 30 nights.
irg_power irg_study_step(const irg_noise_model *model, int trials, double step, int within_nights);

// Comparisons of two sides whose cases differ by `noise` between processes, the first of which is
// `step` times slower in B. Gives the shares of trials that find it, and that find anything else.
typedef struct {
  double found, mistaken;
} irg_comparison_rates;

irg_comparison_rates irg_study_comparison(int cases, double noise, bool in_turns, double step,
                                          int trials);

#endif
