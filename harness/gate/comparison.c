#include "gate/comparison.h"

#include <math.h>
#include <string.h>

#include "base/estimate.h"
#include "base/map.h"
#include "base/statistics.h"

// What all cases have in common does not average out in their mean.
static const double shared_noise_in_turns = 0.005;

// A time that is measured once may have met anything, and nothing in the run tells whether it has.
static const double lone_time_noise = 0.2;

// Half of a 5% chance goes to the cases and half to their mean, and each half to two sides.
static const double chance = 0.05 / 4;

enum { ASSUMED_FREEDOM = 100, FEWEST_PEERS = 8 };

static const irg_observation *latest_of(const irg_entry *entry) {
  return entry->observations.items;
}

// Sides with one backend each are paired by case. Otherwise only shared backends count.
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

// That `other` lacks the entry is news, unless it was filtered or has not the backend.
static void add_unshared(irg_comparison *self, irg_pair pair, const irg_side *other,
                         const irg_map *other_backends) {
  irg_view backend = irg_view_of((pair.a ? pair.a : pair.b)->backend);
  if (!pairs_by_case(self) && irg_map_get(other_backends, backend) == IRG_ABSENT) return;
  self->unshared++;
  if (!other->is_filtered) IRG_PUSH(self->pairs, pair);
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
    } else if (order < 0) {
      add_unshared(self, (irg_pair){.a = &a[i]}, self->b, &b_backends);
    } else {
      add_unshared(self, (irg_pair){.b = &b[j]}, self->a, &a_backends);
    }
    i += order <= 0;
    j += order >= 0;
  }
  irg_map_free(&a_backends);
  irg_map_free(&b_backends);
}

// That of a mean, which has no pair, comes from the rules that name neither cases nor a backend.
static irg_ruling ruling_for(const irg_comparison *self, const irg_pair *pair, irg_measure measure,
                             const char *metric) {
  const irg_entry *entry = !pair ? NULL : pair->b ? pair->b : pair->a;
  return irg_policy_for(self->policy, entry ? entry->case_name : "", entry ? entry->backend : "",
                        measure, metric);
}

static void compare_results(const irg_comparison *self, irg_pair *pair) {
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
  pair->has_same_code = irg_same_hash(pair->a->code, pair->b->code) &&
                        irg_same_hash(pair->a->runtime, pair->b->runtime) &&
                        strcmp(pair->a->machine, pair->b->machine) == 0;
  irg_ruling ruling = ruling_for(self, pair, IRG_MEASURE_ACCURACY, NULL);
  if (ruling.action == IRG_ACTION_OFF || pair->is_rebased ||
      irg_status_is_failure(IRG_MIN(a->status, b->status)))
    return;
  double before = irg_to_scale(IRG_MEASURE_ACCURACY,
                               irg_entry_reading(pair->a, IRG_MEASURE_ACCURACY, NULL).value);
  double rise = irg_to_scale(IRG_MEASURE_ACCURACY,
                             irg_entry_reading(pair->b, IRG_MEASURE_ACCURACY, NULL).value) -
                before;
  if (!isfinite(rise)) return;
  pair->has_other_bounds = !irg_same_yardstick(pair->a->yardstick, pair->b->yardstick);
  if (pair->has_other_bounds) return;
  bool counts = fabs(rise) >= irg_least_rise(IRG_MEASURE_ACCURACY, before, ruling.least_effect);
  pair->accuracy = !counts ? IRG_UNCHANGED : rise > 0 ? IRG_WORSE : IRG_BETTER;
}

// A pair's ratio of one measure, before the doubts that its peers raise.
typedef struct {
  irg_pair *pair;
  irg_ratio ratio;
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

// Returns the deviation that it added.
static double add_noise_between_runs(irg_estimate *estimate, const irg_reading *latency, double ns,
                                     int runs) {
  double least = irg_least_noise(IRG_MEASURE_LATENCY, ns);
  double deviation = fmax(latency->noise, least) / sqrt(runs);
  irg_estimate_add_doubt(estimate, deviation,
                         latency->noise > least ? latency->noise_freedom : ASSUMED_FREEDOM);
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
  irg_ratio ratio = {IRG_MEASURE_LATENCY, .a = exp(before.value), .b = exp(after.value)};
  // Imported results have no program, and were not taken in turns.
  measurement one = {pair, ratio, .is_in_turns = a->shard == b->shard && a->program};
  if (one.is_in_turns) {
    // One pair of processes cannot show how another would differ. But a program whose samples vary
    // depends on how its threads are placed, and its processes vary by about as much.
    one.estimate = irg_estimate_paired_ratio(a->samples_ns, b->samples_ns,
                                             IRG_MIN(a->sample_count, b->sample_count));
    double unsteadiness = hypot(irg_spread_of_time(a->samples_ns, a->sample_count),
                                irg_spread_of_time(b->samples_ns, b->sample_count));
    irg_estimate_add_doubt(
        &one.estimate, fmax(irg_least_noise(ratio.measure, fmin(ratio.a, ratio.b)), unsteadiness),
        ASSUMED_FREEDOM);
    one.shared_noise = fmax(shared_noise_in_turns, unsteadiness / 2);
    self->in_one_process += !pair->has_same_code;
  } else {
    irg_reading in_a = irg_entry_reading(pair->a, ratio.measure, NULL);
    irg_reading in_b = irg_entry_reading(pair->b, ratio.measure, NULL);
    irg_estimate_add(&one.estimate, &after, 1);
    irg_estimate_add(&one.estimate, &before, -1);
    one.shared_noise = hypot(add_noise_between_runs(&one.estimate, &in_a, ratio.a, runs_before),
                             add_noise_between_runs(&one.estimate, &in_b, ratio.b, runs_after));
    self->uninterleaved++;
    self->assumed += in_a.noise_freedom == 0 && in_b.noise_freedom == 0;
  }
  IRG_PUSH(*all, one);
}

static bool is_count(const irg_ratio *ratio) {
  return irg_is_count(ratio->metric, ratio->a, ratio->b);
}

// A cost or a metric, of which a run has one value.
static void measure_once(const irg_comparison *self, irg_pair *pair, const irg_reading *a,
                         measurements *all) {
  const irg_measure_info *info = &irg_measures[a->measure];
  irg_reading b = irg_entry_reading(pair->b, a->measure, a->metric);
  bool failed =
      irg_status_is_failure(IRG_MIN(latest_of(pair->a)->status, latest_of(pair->b)->status));
  if (!isfinite(a->value - b.value) || (a->metric && failed)) return;
  double least = fmin(a->value, b.value);
  double rise = least > 0 ? log(b.value) - log(a->value)
                          : irg_to_scale(a->measure, b.value) - irg_to_scale(a->measure, a->value);
  measurement one = {pair,
                     {a->measure, a->metric, .a = a->value, .b = b.value},
                     {.value = rise},
                     .is_in_turns = latest_of(pair->a)->shard == latest_of(pair->b)->shard};
  double deviation = 0;
  if (!is_count(&one.ratio)) {
    double inherited = least > 0 ? log1p(self->unshared * info->noise.inherited / least) : 0;
    one.shared_noise = hypot(info->noise.share, inherited);
    deviation = hypot(irg_least_noise(a->measure, least), inherited);
  }
  if (irg_is_time(a->measure) && one.is_in_turns) {
    deviation = hypot(deviation, lone_time_noise);
    one.shared_noise = hypot(one.shared_noise, lone_time_noise / 2);
  }
  // Times vary with the machine, which the probe and the other cases allow for.
  if (info->unit != IRG_UNIT_NS) deviation = fmax(deviation, hypot(a->noise, b.noise));
  irg_estimate_add_doubt(&one.estimate, deviation, ASSUMED_FREEDOM);
  IRG_PUSH(*all, one);
}

// How much the cases' ratios differ from each other. That bounds the noise from above; where two
// compilers really differ from case to case it is far above, so it counts only so far.
static double scatter_of(const measurement *all, int count) {
  if (count < FEWEST_PEERS) return 0;
  double *values = IRG_NEW(double, count);
  for (int i = 0; i < count; i++) values[i] = all[i].estimate.value;
  double scatter = irg_robust_deviation(values, count, irg_median(values, count));
  free(values);
  return fmin(scatter, all[0].is_in_turns ? 0.04 : 0.12);
}

// A machine that was slower for B may explain that much of a time's ratio, a little more, or none.
static void conclude(const irg_comparison *self, irg_ratio *ratio, const irg_estimate *estimate,
                     double own_chance, double least_effect) {
  bool is_time = irg_measures[ratio->measure].unit == IRG_UNIT_NS;
  double machine = is_time ? 1.25 * log(self->machine_ratio) : 0;
  double margin = irg_estimate_margin(estimate, own_chance);
  double size = fabs(estimate->value);
  double low = estimate->value - margin - fmax(machine, 0);
  double high = estimate->value + margin - fmin(machine, 0);
  double least = fmin(ratio->a, ratio->b);
  ratio->ratio = least > 0 ? exp(estimate->value) : NAN;
  ratio->low = least > 0 ? exp(low) : NAN;
  ratio->high = least > 0 ? exp(high) : NAN;
  if ((low > 0 || high < 0) &&
      size >=
          irg_least_lone_rise(ratio->measure, irg_to_scale(ratio->measure, least), least_effect)) {
    ratio->conclusion = estimate->value > 0 ? IRG_WORSE : IRG_BETTER;
  } else {
    double most = fmax(size, fabs(estimate->value - machine)) + irg_estimate_margin(estimate, 0.05);
    ratio->conclusion =
        most < log1p(fmax(IRG_UNCHANGED_MARGIN, least_effect)) ? IRG_UNCHANGED : IRG_INCONCLUSIVE;
  }
}

static void tally(irg_comparison *self, irg_conclusion conclusion, irg_action action) {
  if (action == IRG_ACTION_OFF) return;
  self->fails |= conclusion == IRG_WORSE && action == IRG_ACTION_FAIL;
  self->regressions += conclusion == IRG_WORSE;
  self->improvements += conclusion == IRG_BETTER;
}

// Gives each pair its ratio of one measure, and the comparison the mean of those that are positive.
static void conclude_all(irg_comparison *self, measurement *all, int count) {
  int positive = 0;
  for (int i = 0; i < count; i++) positive += fmin(all[i].ratio.a, all[i].ratio.b) > 0;
  double scatter = scatter_of(all, count);
  double weight = 1.0 / IRG_MAX(positive, 1);
  double shared_noise = 0;
  bool only_warns = false;  // Of a case, which alone may have moved the mean.
  irg_estimate mean = {0};
  irg_ratio overall = {all->ratio.measure, all->ratio.metric, .a = 1, .b = 1};
  for (measurement *each = all; each < all + count; each++) {
    double unexplained = is_count(&each->ratio) ? 0 : scatter * scatter - each->estimate.variance;
    irg_estimate_add_doubt(&each->estimate, sqrt(fmax(unexplained, 0)), count / 2.0);
    irg_ruling ruling = ruling_for(self, each->pair, each->ratio.measure, each->ratio.metric);
    conclude(self, &each->ratio, &each->estimate, chance / count, ruling.least_effect);
    if (each->ratio.measure == IRG_MEASURE_LATENCY && each->pair->has_same_code) {
      each->ratio.conclusion = IRG_UNCHANGED;
      each->estimate = (irg_estimate){0};
      each->shared_noise = 0;
    }
    only_warns |= ruling.action == IRG_ACTION_WARN;
    IRG_PUSH(each->pair->ratios, each->ratio);
    tally(self, each->ratio.conclusion, ruling.action);
    if (isnan(each->ratio.ratio)) continue;
    irg_estimate_add(&mean, &each->estimate, weight);
    shared_noise += weight * each->shared_noise;
    overall.a *= pow(each->ratio.a, weight);
    overall.b *= pow(each->ratio.b, weight);
  }
  irg_estimate_add_doubt(&mean, shared_noise * sqrt(1 - weight), ASSUMED_FREEDOM);
  conclude(self, &overall, &mean, chance,
           ruling_for(self, NULL, overall.measure, overall.metric).least_effect);
  self->fails |= positive && overall.conclusion == IRG_WORSE && !only_warns;
  if (positive) IRG_PUSH(self->means, overall);
}

static int ratio_order(const irg_ratio *a, const irg_ratio *b) {
  return irg_measure_order(a->measure, a->metric, b->measure, b->metric);
}

static int by_measure(const void *left, const void *right) {
  const measurement *a = left;
  const measurement *b = right;
  int order = ratio_order(&a->ratio, &b->ratio);
  return order ? order : (a->pair > b->pair) - (a->pair < b->pair);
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

irg_comparison irg_compare_sides(const irg_side *a, const irg_side *b, const irg_policy *policy) {
  irg_comparison self = {.a = a, .b = b, .policy = policy};
  pair_up(&self);
  if (self.pairs.count == 0) return self;
  self.machine_ratio = machine_ratio_of(&self);
  measurements all = {0};
  for (irg_pair *pair = self.pairs.items; pair < self.pairs.items + self.pairs.count; pair++) {
    compare_results(&self, pair);
    irg_measure kind = pair->b ? IRG_MEASURE_STATUS : IRG_MEASURE_MISSING;
    tally(&self, pair->status, ruling_for(&self, pair, kind, NULL).action);
    tally(&self, pair->accuracy, ruling_for(&self, pair, IRG_MEASURE_ACCURACY, NULL).action);
    if (!pair->a || !pair->b || pair->is_rebased) continue;
    if (ruling_for(&self, pair, IRG_MEASURE_LATENCY, NULL).action != IRG_ACTION_OFF)
      measure_latency(&self, pair, &all);
    for (int i = 0; i < pair->a->readings.count; i++) {
      const irg_reading *reading = &pair->a->readings.items[i];
      if (reading->measure > IRG_MEASURE_LATENCY &&
          ruling_for(&self, pair, reading->measure, reading->metric).action != IRG_ACTION_OFF)
        measure_once(&self, pair, reading, &all);
    }
  }
  if (all.count) qsort(all.items, all.count, sizeof *all.items, by_measure);
  for (int first = 0, end = 0; first < all.count; first = end) {
    while (end < all.count && ratio_order(&all.items[first].ratio, &all.items[end].ratio) == 0)
      end++;
    conclude_all(&self, all.items + first, end - first);
  }
  free(all.items);
  return self;
}

irg_ratio irg_find_ratio(const irg_ratios *ratios, irg_measure measure, const char *metric) {
  irg_ratio wanted = {measure, .metric = metric};
  for (int i = 0; i < ratios->count; i++) {
    if (ratio_order(&ratios->items[i], &wanted) == 0) return ratios->items[i];
  }
  return wanted;
}

bool irg_comparison_has(const irg_comparison *comparison, irg_conclusion conclusion) {
  for (int i = 0; i < comparison->means.count; i++) {
    if (comparison->means.items[i].conclusion == conclusion) return true;
  }
  return (conclusion == IRG_WORSE ? comparison->regressions : comparison->improvements) > 0;
}

void irg_comparison_free(irg_comparison *comparison) {
  for (int i = 0; i < comparison->pairs.count; i++) free(comparison->pairs.items[i].ratios.items);
  free(comparison->pairs.items);
  free(comparison->means.items);
  *comparison = (irg_comparison){0};
}
