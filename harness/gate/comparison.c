#include "gate/comparison.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/statistics.h"
#include "gate/estimate.h"
#include "gate/judge/scale.h"

// Samples say nothing of what differs from one process to the next, such as where its memory lies.
// These are the least deviations allowed for that, in one time or, for a pair in turns, in a ratio.
static const double process_noise = 0.015, process_noise_ns = 40, compile_noise = 0.07,
                    compile_noise_ns = 3e6;

// What all cases have in common does not average out in their mean.
static const double shared_noise_in_turns = 0.005;

// Half of a 5% chance goes to the cases and half to their mean, and each half to two sides.
static const double chance = 0.05 / 4;

enum { ASSUMED_FREEDOM = 100, FEWEST_PEERS = 8 };

static const irg_observation *latest_of(const irg_entry *entry) {
  return entry->observations.items;
}

// Sides with one backend each are paired by case. Otherwise, only the backends that both have
// count.
static bool pairs_by_case(const irg_comparison *self) { return self->a->label && self->b->label; }

static int compare_entries(const irg_comparison *self, const irg_entry *a, const irg_entry *b) {
  int order = strcmp(a->case_name, b->case_name);
  return order || pairs_by_case(self) ? order : strcmp(a->backend, b->backend);
}

static irg_map backends_of(const irg_side *side) {
  irg_map labels = {0};
  for (int i = 0; i < side->entries.count; i++)
    irg_map_put(&labels, irg_view_of(side->entries.items[i].backend), i);
  return labels;
}

// Whether it is news that `other` lacks the entry.
static bool is_missed(const irg_comparison *self, const irg_entry *entry, const irg_side *other,
                      const irg_map *other_backends) {
  return !other->is_filtered &&
         (pairs_by_case(self) ||
          irg_map_get(other_backends, irg_view_of(entry->backend)) != IRG_ABSENT);
}

static void pair_up(irg_comparison *self) {
  irg_map a_backends = backends_of(self->a);
  irg_map b_backends = backends_of(self->b);
  const irg_entry *a = self->a->entries.items;
  const irg_entry *b = self->b->entries.items;
  for (int i = 0, j = 0; i < self->a->entries.count || j < self->b->entries.count;) {
    int order = i == self->a->entries.count   ? 1
                : j == self->b->entries.count ? -1
                                              : compare_entries(self, &a[i], &b[j]);
    if (order == 0) {
      IRG_PUSH(self->pairs, (irg_pair){.a = &a[i], .b = &b[j]});
      self->shared++;
    } else if (order < 0 && is_missed(self, &a[i], self->b, &b_backends)) {
      IRG_PUSH(self->pairs, (irg_pair){.a = &a[i]});
    } else if (order > 0 && is_missed(self, &b[j], self->a, &a_backends)) {
      IRG_PUSH(self->pairs, (irg_pair){.b = &b[j]});
    }
    i += order <= 0;
    j += order >= 0;
  }
  irg_map_free(&a_backends);
  irg_map_free(&b_backends);
}

static void compare_results(irg_pair *pair, double least_effect) {
  if (!pair->a || !pair->b) {
    pair->status = pair->a ? IRG_WORSE : IRG_NOT_MEASURED;
    return;
  }
  const irg_observation *a = latest_of(pair->a);
  const irg_observation *b = latest_of(pair->b);
  int change =
      (int)irg_grade_of(b->status, b->emulated) - (int)irg_grade_of(a->status, a->emulated);
  pair->status = change < 0               ? IRG_WORSE
                 : change > 0             ? IRG_BETTER
                 : a->status == b->status ? IRG_UNCHANGED
                                          : IRG_INCONCLUSIVE;
  pair->is_rebased = a->program && b->program && a->program != b->program;
  if (pair->is_rebased || IRG_MIN(a->status, b->status) < IRG_STATUS_WEAK) return;
  double before = irg_to_scale(IRG_MEASURE_ACCURACY, a->budget_used);
  double rise = irg_to_scale(IRG_MEASURE_ACCURACY, b->budget_used) - before;
  if (!isfinite(rise)) return;
  bool counts = fabs(rise) >= irg_least_rise(IRG_MEASURE_ACCURACY, before, least_effect);
  pair->accuracy = !counts ? IRG_UNCHANGED : rise > 0 ? IRG_WORSE : IRG_BETTER;
}

// A pair's ratio of one measure, before the doubts that its peers raise.
typedef struct {
  irg_ratio *ratio;
  irg_estimate estimate;
  double shared_noise;
  bool is_in_turns;
} measurement;

typedef IRG_VECTOR(measurement) measurements;

// The mean over an entry's runs. Returns how many were timed.
static int estimate_latency(const irg_entry *entry, irg_estimate *out_estimate) {
  int count = 0;
  for (int i = 0; i < entry->observations.count; i++)
    count += entry->observations.items[i].sample_count > 0;
  *out_estimate = (irg_estimate){0};
  for (int i = 0; i < entry->observations.count; i++) {
    const irg_observation *each = &entry->observations.items[i];
    if (each->sample_count == 0) continue;
    irg_estimate one = irg_estimate_time(each->samples_ns, each->sample_count);
    irg_estimate_add(out_estimate, &one, 1.0 / count);
  }
  return count;
}

static double least_noise(double log_ns) {
  return hypot(process_noise, fmin(process_noise_ns / exp(log_ns), 0.15));
}

// Returns the deviation that it added.
static double add_noise_between_runs(irg_estimate *estimate, const irg_entry *entry, double log_ns,
                                     int runs) {
  double least = least_noise(log_ns);
  double deviation = fmax(entry->noise, least) / sqrt(runs);
  irg_estimate_add_doubt(estimate, deviation,
                         entry->noise > least ? entry->noise_freedom : ASSUMED_FREEDOM);
  return deviation;
}

static void measure_latency(irg_comparison *self, irg_pair *pair, measurements *all) {
  const irg_observation *a = latest_of(pair->a);
  const irg_observation *b = latest_of(pair->b);
  if (a->sample_count == 0 || b->sample_count == 0) return;
  irg_estimate before;
  irg_estimate after;
  int runs_before = estimate_latency(pair->a, &before);
  int runs_after = estimate_latency(pair->b, &after);
  pair->latency = (irg_ratio){.a = exp(before.value), .b = exp(after.value)};
  // Imported results have no program, and were not taken in turns.
  measurement one = {&pair->latency, .is_in_turns = a->shard == b->shard && a->program};
  if (one.is_in_turns) {
    one.estimate = irg_estimate_paired_ratio(a->samples_ns, b->samples_ns,
                                             IRG_MIN(a->sample_count, b->sample_count));
    irg_estimate_add_doubt(&one.estimate, least_noise(fmin(before.value, after.value)),
                           ASSUMED_FREEDOM);
    one.shared_noise = shared_noise_in_turns;
  } else {
    irg_estimate_add(&one.estimate, &after, 1);
    irg_estimate_add(&one.estimate, &before, -1);
    one.shared_noise =
        hypot(add_noise_between_runs(&one.estimate, pair->a, before.value, runs_before),
              add_noise_between_runs(&one.estimate, pair->b, after.value, runs_after));
    self->uninterleaved++;
    self->assumed += pair->a->noise_freedom == 0 && pair->b->noise_freedom == 0;
  }
  IRG_PUSH(*all, one);
}

static void measure_compile_time(irg_pair *pair, measurements *all) {
  const irg_observation *a = latest_of(pair->a);
  const irg_observation *b = latest_of(pair->b);
  if (!(a->compile_ns > 0 && b->compile_ns > 0)) return;
  pair->compile_time = (irg_ratio){.a = a->compile_ns, .b = b->compile_ns};
  measurement one = {&pair->compile_time,
                     {.value = log(b->compile_ns / a->compile_ns)},
                     compile_noise,
                     a->shard == b->shard};
  double interruption = fmin(compile_noise_ns / fmin(a->compile_ns, b->compile_ns), 0.5);
  irg_estimate_add_doubt(&one.estimate, hypot(compile_noise, interruption), ASSUMED_FREEDOM);
  IRG_PUSH(*all, one);
}

// How much the cases' ratios differ from each other. That bounds the noise from above; where two
// compilers really differ from case to case it is far above, so it counts only so far.
static double scatter_of(const measurements *all) {
  if (all->count < FEWEST_PEERS) return 0;
  double *values = IRG_NEW(double, all->count);
  for (int i = 0; i < all->count; i++) values[i] = all->items[i].estimate.value;
  double scatter = irg_robust_deviation(values, all->count, irg_median(values, all->count));
  free(values);
  return fmin(scatter, all->items[0].is_in_turns ? 0.04 : 0.12);
}

// A machine that was slower for B may explain that much of a ratio, or a little more, or none.
static void conclude(const irg_comparison *self, irg_ratio *ratio, irg_measure measure,
                     const irg_estimate *estimate, double own_chance) {
  double machine = 1.25 * log(self->machine_ratio);
  double margin = irg_estimate_margin(estimate, own_chance);
  double size = fabs(estimate->value);
  ratio->ratio = exp(estimate->value);
  ratio->low = exp(estimate->value - margin - fmax(machine, 0));
  ratio->high = exp(estimate->value + margin - fmin(machine, 0));
  if ((ratio->low > 1 || ratio->high < 1) &&
      size >= irg_least_lone_rise(measure, log(fmin(ratio->a, ratio->b)), self->least_effect)) {
    ratio->conclusion = estimate->value > 0 ? IRG_WORSE : IRG_BETTER;
  } else {
    double most = fmax(size, fabs(estimate->value - machine)) + irg_estimate_margin(estimate, 0.05);
    ratio->conclusion = most < log1p(fmax(IRG_UNCHANGED_MARGIN, self->least_effect))
                            ? IRG_UNCHANGED
                            : IRG_INCONCLUSIVE;
  }
}

// Frees the measurements, and gives their geometric mean.
static irg_ratio conclude_all(const irg_comparison *self, measurements *all, irg_measure measure) {
  if (all->count == 0) return (irg_ratio){0};
  double scatter = scatter_of(all);
  double weight = 1.0 / all->count;
  double shared_noise = 0;
  irg_estimate mean = {0};
  irg_ratio overall = {.a = 1, .b = 1};
  for (measurement *each = all->items; each < all->items + all->count; each++) {
    irg_estimate_add_doubt(&each->estimate,
                           sqrt(fmax(scatter * scatter - each->estimate.variance, 0)),
                           all->count / 2.0);
    irg_estimate_add(&mean, &each->estimate, weight);
    conclude(self, each->ratio, measure, &each->estimate, chance * weight);
    shared_noise += weight * each->shared_noise;
    overall.a *= pow(each->ratio->a, weight);
    overall.b *= pow(each->ratio->b, weight);
  }
  irg_estimate_add_doubt(&mean, shared_noise * sqrt(1 - weight), ASSUMED_FREEDOM);
  conclude(self, &overall, measure, &mean, chance);
  free(all->items);
  return overall;
}

static double machine_ratio_of(const irg_comparison *self) {
  double sum = 0;
  int count = 0;
  for (const irg_pair *pair = self->pairs.items; pair < self->pairs.items + self->pairs.count;
       pair++) {
    if (!pair->a || !pair->b) continue;
    double logarithm = log(latest_of(pair->b)->calibration_ns / latest_of(pair->a)->calibration_ns);
    if (!isfinite(logarithm)) continue;
    sum += logarithm;
    count++;
  }
  return count ? exp(sum / count) : 1;
}

static void tally(irg_comparison *self, irg_conclusion conclusion) {
  self->regressions += conclusion == IRG_WORSE;
  self->improvements += conclusion == IRG_BETTER;
}

irg_comparison irg_compare_sides(const irg_side *a, const irg_side *b, double least_effect) {
  irg_comparison self = {.a = a, .b = b, .least_effect = least_effect};
  pair_up(&self);
  if (self.pairs.count == 0) return self;
  self.machine_ratio = machine_ratio_of(&self);
  measurements latencies = {0};
  measurements compile_times = {0};
  for (irg_pair *pair = self.pairs.items; pair < self.pairs.items + self.pairs.count; pair++) {
    compare_results(pair, least_effect);
    if (!pair->a || !pair->b || pair->is_rebased) continue;
    measure_latency(&self, pair, &latencies);
    measure_compile_time(pair, &compile_times);
  }
  self.latency = conclude_all(&self, &latencies, IRG_MEASURE_LATENCY);
  self.compile_time = conclude_all(&self, &compile_times, IRG_MEASURE_COMPILE_TIME);
  for (const irg_pair *pair = self.pairs.items; pair < self.pairs.items + self.pairs.count;
       pair++) {
    tally(&self, pair->status);
    tally(&self, pair->accuracy);
    tally(&self, pair->latency.conclusion);
    tally(&self, pair->compile_time.conclusion);
  }
  return self;
}

bool irg_comparison_has(const irg_comparison *comparison, irg_conclusion conclusion) {
  return (conclusion == IRG_WORSE ? comparison->regressions : comparison->improvements) > 0 ||
         comparison->latency.conclusion == conclusion ||
         comparison->compile_time.conclusion == conclusion;
}

void irg_comparison_free(irg_comparison *comparison) {
  free(comparison->pairs.items);
  *comparison = (irg_comparison){0};
}
