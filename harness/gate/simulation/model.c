#include "gate/simulation/model.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"

// Box and Muller's. The tails matter here, and `irg_random_bell` has none.
double irg_model_normal(irg_random *random) {
  double radius = sqrt(-2 * log(1 - irg_random_uniform(random)));
  return radius * cos(2 * M_PI * irg_random_uniform(random));
}

void irg_model_samples(irg_random *random, double typical, double *out_samples) {
  for (int i = 0; i < IRG_MODEL_SAMPLES; i++) {
    out_samples[i] = typical * (1 + 0.01 * irg_random_bell(random));
    if (irg_random_uniform(random) < 0.1) out_samples[i] *= 1 + 2 * irg_random_uniform(random);
  }
}

// The next value of a standard normal process.
static double wander(const irg_noise_model *model, irg_random *random, double latest) {
  double kept = model->correlation;
  return kept * latest + sqrt(1 - kept * kept) * irg_model_normal(random);
}

static void add_night(irg_past *past, int night) {
  IRG_PUSH(past->runs,
           (irg_past_run){night + 1, "", "main", NULL, 1, night, .end_shard = night + 1});
  irg_past_shard shard = {night + 1, night, 1, "machine", .finished = true};
  IRG_PUSH(shard.backends, (irg_backend_record){"cpu", "cpu", "", "1", .emulated = false});
  IRG_PUSH(past->shards, shard);
}

irg_past irg_model_past(const irg_noise_model *model, uint64_t seed, int nights, int step_night,
                        double step) {
  irg_past past = {.baseline = "main"};
  irg_random random = irg_random_stream(seed, 0);
  double *shared = IRG_NEW(double, nights);
  for (int night = 0; night < nights; night++) {
    add_night(&past, night);
    shared[night] = wander(model, &random, night ? shared[night - 1] : irg_model_normal(&random));
  }
  for (int i = 0; i < model->series; i++) {
    irg_series series = {i + 1, irg_arena_adopt(&past.arena, irg_format("case%05d", i)), "cpu",
                         .machine = "machine"};
    double usual_ns = 1e4 * pow(1e4, irg_random_uniform(&random));
    // The first has the stated noise, so that a step in it is as hard to see in every trial.
    double noise = model->noise * exp(i ? model->diversity * irg_model_normal(&random) : 0);
    double own = irg_model_normal(&random);
    for (int night = 0; night < nights; night++) {
      own = wander(model, &random, own);
      double ns =
          usual_ns *
          exp(noise * (sqrt(model->shared) * shared[night] + sqrt(1 - model->shared) * own));
      if (irg_random_uniform(&random) < model->bad_nights)
        ns *= 1 + irg_random_uniform(&random) / 2;
      if (i == 0 && night >= step_night) ns *= step;
      double samples[IRG_MODEL_SAMPLES];
      irg_model_samples(&random, ns, samples);
      irg_series_add_point(&series,
                           (irg_point){night, night, 1, IRG_STATUS_PASS, .expected = true});
      irg_series_set_value(&series, IRG_MEASURE_LATENCY, NULL,
                           irg_lower_quartile(samples, IRG_MODEL_SAMPLES));
      irg_series_set_value(&series, IRG_MEASURE_COMPILE_TIME, NULL,
                           5e7 * exp(2 * noise * irg_model_normal(&random)));
    }
    IRG_PUSH(past.series, series);
  }
  free(shared);
  return past;
}
