// Seeded, made-up histories, in which what is true is known.
#ifndef IRGATE_GATE_SIMULATION_MODEL_H
#define IRGATE_GATE_SIMULATION_MODEL_H

#include "base/random.h"
#include "history/series.h"

enum { IRG_MODEL_SAMPLES = 12 };

// How a machine varies. In every model a night's samples differ by 1%, and one in ten is an
// outlier, up to three times too slow.
typedef struct {
  const char *name;
  int series;
  double noise;        // The deviation of a series' logarithm between nights.
  double diversity;    // The deviation of the logarithm of `noise` between series.
  double shared;       // The share of the variance that all series have in common.
  double correlation;  // Between one night and the next.
  double bad_nights;   // The chance that a series' whole night is up to 50% slow.
} irg_noise_model;

double irg_model_normal(irg_random *random);

// Fills IRG_MODEL_SAMPLES.
void irg_model_samples(irg_random *random, double typical, double *out_samples);

// A past of the branch "main", with a passing result and a latency for each series and night. The
// compile time, 50 ms or so, has twice the noise. From `step_night`, counted from 0, the first
// series' latency is `step` times what it was.
irg_past irg_model_past(const irg_noise_model *model, uint64_t seed, int nights, int step_night,
                        double step);

#endif
