#include "history/judge/watch.h"

#include <math.h>

#include "history/judge/scale.h"
#include "history/statistics.h"

enum { KEENEST_STEP = 10, LONGEST_STEP = 48, FEWEST_TO_REFIT = 16, LONGEST_BETWEEN_REFITS = 48 };

// Every run is a fresh look at a short step, whereas looks at long ones overlap.
static const double short_step_margin = 0.35;

// An improvement becomes the level that later runs are held to, and a false one would fail them
// all, so it must clear the limit by this much more.
static const double improvement_margin = 2;

// A standing regression is let go only this far below what raised it, so that it does not flicker.
static const double z_hysteresis = 0.6, effect_hysteresis = 0.75;

// The log-likelihood ratio at which a regression is mended.
static const double proof_of_mending = 8;

// One judgement of one value.
typedef struct {
  irg_watch *watch;
  irg_peers *peers;
  int run;
} turn;

static bool stands(const irg_watch *watch) { return watch->change >= 0; }

// How many of the level's values are from before any standing regression.
static int usual_count(const irg_watch *watch) {
  return stands(watch) ? watch->regressed : watch->level.count;
}

static double usual_of(const irg_watch *watch) {
  return irg_level_mean(&watch->level, 0, usual_count(watch));
}

static double reach_of(const turn *self) {
  return self->peers->reach * self->watch->noise.deviation;
}

static irg_change *change_of(const turn *self) {
  return &self->peers->changes.items[self->watch->change];
}

// Student's t allows for noise many times what a few runs have shown. Noise that is already large
// has no such room, so a gross rise is held against the noise as it was measured. That is 60% among
// a few series, 100% among 50, and 200% among thousands.
static double gross_rise(double z) { return fmax(log(1.6), z * z / 24); }

// How far each of `count` values must be above a level of `usual_count` to be a regression.
static double short_step_limit(const turn *self, int count, int usual_count) {
  const irg_watch *watch = self->watch;
  const irg_noise *noise = &watch->noise;
  double spike_z = watch->own.is_constant ? 0 : self->peers->spike_z[count - 1];
  double error = irg_noise_between(noise, count, usual_count);
  double normal = irg_t_of_z(self->peers->z + short_step_margin, noise->freedom) * error;
  normal = fmin(normal, fmax(gross_rise(self->peers->z), self->peers->z * error));
  double heavy = spike_z * irg_noise_between(noise, 1, usual_count);
  return fmax(count > 1 ? watch->least : watch->least_lone, fmax(normal, heavy));
}

// Of the step at `begin`, were the noise normal.
static double step_t(const irg_watch *watch, int begin) {
  const irg_level *level = &watch->level;
  return (irg_level_mean(level, begin, level->count) - irg_level_mean(level, 0, begin)) /
         irg_noise_between(&watch->noise, level->count - begin, begin);
}

// A regression may have grown or shrunk since `begin`. This is the first of the values at its
// present height.
static int present_height(const turn *self, int begin, int end) {
  const irg_level *level = &self->watch->level;
  double latest = level->items[end - 1].value;
  double limit = short_step_limit(self, 1, 1);
  if (fabs(latest - irg_level_centre(level, begin, end, reach_of(self))) < limit) return begin;
  int first = end - 1;
  while (first > begin && fabs(level->items[first - 1].value - latest) < limit) first--;
  return first;
}

// Says where the step at about `begin` is and how large, from the values before `end`. Returns the
// first at its present height.
static int describe(const turn *self, irg_change *change, int begin, int end) {
  const irg_watch *watch = self->watch;
  const irg_level *level = &watch->level;
  double before = irg_level_mean(level, 0, begin);
  double after = irg_level_centre(level, begin, end, reach_of(self));
  // If it has grown since, it is its start that is to be found.
  double first = level->items[begin].value;
  if (after > first && first - before >= short_step_limit(self, 1, begin)) after = first;
  irg_step_place place = irg_level_locate(level, end, before, after, watch->noise.deviation);
  change->last_before = level->items[place.best - 1].run;
  change->first_after = level->items[place.best].run;
  change->earliest = level->items[place.earliest - 1].run;
  change->latest = level->items[place.latest].run;
  change->before = irg_from_scale(change->kind, irg_level_mean(level, 0, place.best));
  int present = present_height(self, place.best, end);
  change->after =
      irg_from_scale(change->kind, irg_level_centre(level, present, end, reach_of(self)));
  return present;
}

static void begin_change(const turn *self, int begin) {
  irg_watch *watch = self->watch;
  irg_change change = {watch->series,       watch->kind,           watch->metric,
                       IRG_CHANGE_STANDING, .detected = self->run, .ended = -1};
  watch->change = self->peers->changes.count;
  IRG_PUSH(self->peers->changes, change);
  watch->regressed = begin;
  watch->mending = watch->level.count;
  watch->mended = 0;
}

static int end_change(const turn *self, irg_change_state state, int end) {
  irg_watch *watch = self->watch;
  irg_change *change = change_of(self);
  int present = describe(self, change, watch->regressed, end);
  change->state = state;
  change->ended = self->run;
  watch->change = -1;
  return present;
}

static void set_least(irg_watch *watch, const irg_judge *judge) {
  double least_effect = judge->gate->options.least_effect;
  watch->least = irg_least_rise(watch->kind, usual_of(watch), least_effect);
  watch->least_lone = irg_least_lone_rise(watch->kind, usual_of(watch), least_effect);
}

static void restart_level(const turn *self, int begin) {
  irg_watch *watch = self->watch;
  irg_level_restart(&watch->level, begin, reach_of(self));
  watch->rise = watch->fall = 0;
  watch->latest_z = NAN;
  set_least(watch, self->peers->judge);
}

// The first of the last few values, if each of them is too high; else 0.
static int find_short_step(const turn *self) {
  const irg_level *level = &self->watch->level;
  double lowest = INFINITY;
  for (int count = 1; count <= IRG_SHORT_STEP && count < level->count; count++) {
    int begin = level->count - count;
    lowest = fmin(lowest, level->items[begin].value);
    double rise = lowest - irg_level_mean(level, 0, begin);
    if (rise < self->watch->least) return 0;
    if (rise >= short_step_limit(self, count, begin)) return begin;
  }
  return 0;
}

// The same for values of which each is as far below the level as one above it would need to be.
static int find_short_fall(const turn *self) {
  const irg_level *level = &self->watch->level;
  int begin = level->count - IRG_SHORT_STEP;
  if (begin < 1) return 0;
  double ceiling = irg_level_mean(level, 0, begin) - short_step_limit(self, 1, begin);
  for (int i = begin; i < level->count; i++) {
    if (level->items[i].value > ceiling) return 0;
  }
  return begin;
}

// The gate is keenest on steps that are ten runs old. A younger one that is real will soon be
// surer, and an older one that is false would take as long to wear off as it took to build up.
static double toll(int count) {
  return fabs(log((double)count / KEENEST_STEP)) * (count < KEENEST_STEP ? 0.4 : 0.8);
}

// Where the level's end differs most surely from the rest, up (`sign` 1) or down (-1), if that is
// sure enough and large enough; else 0. The end is never the longer part: it would be the start
// that is odd.
static int find_long_step(const turn *self, int sign, int fewest, double least_z) {
  const irg_watch *watch = self->watch;
  const irg_level *level = &watch->level;
  int best = 0;
  double best_z = least_z;
  for (int count = fewest; count <= IRG_MIN(LONGEST_STEP, level->count / 2); count++) {
    double t = sign * step_t(watch, level->count - count);
    if (t <= best_z) continue;  // A z is never more than its t.
    double z = irg_z_of_t(t, watch->noise.freedom) - toll(count);
    if (z <= best_z) continue;
    best_z = z;
    best = level->count - count;
  }
  if (!best) return 0;
  double step =
      irg_level_centre(level, best, level->count, reach_of(self)) - irg_level_mean(level, 0, best);
  return sign * step >= watch->least ? best : 0;
}

// The level's latest value is `deviations` above the rest.
static void look_for_step(const turn *self, double deviations) {
  const double slack = 0.5;
  const double worth_a_search = 3.5;
  irg_watch *watch = self->watch;
  double bounded = IRG_CLAMP(deviations, -self->peers->reach, self->peers->reach);
  watch->rise = IRG_MAX(0, watch->rise + bounded - slack);
  watch->fall = IRG_MAX(0, watch->fall - bounded - slack);
  int begin = deviations > 1.5 ? find_short_step(self) : 0;
  if (!begin && deviations > 0 && watch->rise > worth_a_search) {
    begin = find_long_step(self, 1, IRG_SHORT_STEP + 1, self->peers->z);
  }
  if (begin) {
    begin_change(self, begin);
    return;
  }
  begin = deviations < -IRG_SPIKE_Z ? find_short_fall(self) : 0;
  if (!begin && deviations < 0 && watch->fall > 2 * worth_a_search) {
    begin = find_long_step(self, -1, IRG_SHORT_STEP, self->peers->z + improvement_margin);
  }
  if (!begin) return;
  begin_change(self, begin);
  restart_level(self, end_change(self, IRG_CHANGE_IMPROVEMENT, watch->level.count));
}

// The regression's values leave the level, and those since it looked mended stay.
static void mend(const turn *self, irg_change_state state) {
  irg_watch *watch = self->watch;
  end_change(self, state, watch->mending);
  irg_level_remove(&watch->level, watch->regressed, watch->mending);
  watch->rise = 0;
}

// The level's latest value is `rise` above the usual, while a regression stands.
static void follow_regression(const turn *self, double rise) {
  irg_watch *watch = self->watch;
  const irg_level *level = &watch->level;
  const irg_noise *noise = &watch->noise;
  double step =
      irg_level_centre(level, watch->regressed, watch->mending, reach_of(self)) - usual_of(watch);
  bool is_high = rise >= short_step_limit(self, 1, watch->regressed);
  // A step is first seen when chance adds to it, so it is taken at less than it looks.
  double doubt = 2 * noise->deviation / sqrt(watch->mending - watch->regressed);
  double sure = fmax(step - doubt, step / 2) / noise->deviation;
  double evidence = sure * (sure / 2 - fmax(rise / noise->deviation, -1));
  watch->mended = is_high ? 0 : fmax(0, watch->mended + evidence);
  if (watch->mended == 0) watch->mending = level->count;
  bool is_plainly_small = watch->own.is_constant && rise < effect_hysteresis * watch->least;
  if (watch->mended >= proof_of_mending || is_plainly_small) {
    watch->mending = IRG_MIN(watch->mending, level->count - 1);
    mend(self, IRG_CHANGE_MENDED);
    return;
  }
  bool is_doubtful =
      rise < 2.5 * noise->deviation &&
      irg_z_of_t(step_t(watch, watch->regressed), noise->freedom) <
          self->peers->z +
              toll(IRG_CLAMP(level->count - watch->regressed, KEENEST_STEP, LONGEST_STEP)) -
              z_hysteresis;
  if (!is_high && (is_doubtful || step < effect_hysteresis * watch->least)) {
    end_change(self, IRG_CHANGE_WITHDRAWN, watch->mending);
  }
}

static void judge_ordinary(const turn *self, double value) {
  irg_watch *watch = self->watch;
  double usual = usual_of(watch);
  double deviations = (value - usual) / irg_noise_between(&watch->noise, 1, usual_count(watch));
  if (!watch->own.is_constant && !isnan(watch->latest_z))
    irg_tail_add(&self->peers->tail, 0, watch->latest_z, watch->latest_rise, value - usual);
  watch->latest_z = stands(watch) ? NAN : deviations;
  watch->latest_rise = value - usual;
  watch->aside.count = 0;
  irg_level_add(&watch->level, self->run, value, usual, reach_of(self));
  if (stands(watch)) {
    follow_regression(self, value - usual);
  } else {
    look_for_step(self, deviations);
  }
}

static void take_aside(irg_watch *watch) {
  irg_level old = watch->level;
  watch->level = watch->aside;
  watch->aside = old;
  watch->aside.count = 0;
}

// The machine's new speed is here to stay. Each series takes it differently, so each starts afresh;
// but a regression keeps its distance from its old level.
static void adopt_machine(const turn *self, const irg_disturbance *disturbance) {
  irg_watch *watch = self->watch;
  if (stands(watch) || watch->aside.count == 0) {
    irg_level_shift(&watch->level, disturbance->typical);
  } else {
    take_aside(watch);
    restart_level(self, 0);
  }
  watch->aside.count = 0;
}

// A value from a disturbed machine is held to a wider limit, and is no evidence of anything else.
static void judge_disturbed(const turn *self, const irg_disturbance *disturbance, double value) {
  irg_watch *watch = self->watch;
  irg_level *level = &watch->level;
  double usual = usual_of(watch);
  double excess = value - usual - short_step_limit(self, 1, usual_count(watch));
  bool is_high = excess >= disturbance->allowance;
  watch->latest_z = NAN;
  if (stands(watch) && excess < 0 && disturbance->machine->ratio > 1) {
    // A slow machine can only have added to it, so a low value still speaks for a mend.
    double step = irg_level_centre(level, watch->regressed, watch->mending, reach_of(self)) - usual;
    if (value - usual < step / 2) judge_ordinary(self, value);
  }
  if (stands(watch) && !is_high && watch->rests_on_disturbance) mend(self, IRG_CHANGE_WITHDRAWN);
  if (!stands(watch) && is_high) {
    irg_level_add(level, self->run, value, usual, reach_of(self));
    begin_change(self, level->count - 1);
    watch->rests_on_disturbance = true;
  } else if (!stands(watch)) {
    irg_level_add(&watch->aside, self->run, value, value, 0);
    if (excess >= 0 && self->run == self->peers->judge->last_run) {
      watch->excused = true;
    }
  }
  if (disturbance->machine->lasting) adopt_machine(self, disturbance);
}

static void start_over(const turn *self) {
  irg_watch *watch = self->watch;
  if (stands(watch)) end_change(self, IRG_CHANGE_REBASED, watch->level.count);
  watch->level.count = watch->aside.count = watch->values_until_refit = 0;
  watch->own.count = 0;
}

static void copy_upcoming(irg_watch *watch) {
  for (int i = 0; i < IRG_UPCOMING; i++) {
    int index = watch->next_point + i;
    const irg_point *point =
        index < watch->series->points.count ? &watch->series->points.items[index] : NULL;
    watch->upcoming[i] = point ? (irg_upcoming){point->run, point->shard, point->program,
                                                watch->track->values[index]}
                               : (irg_upcoming){.run = -1};
  }
}

irg_watch irg_watch_of(const irg_series *series, const irg_track *track, irg_band *bands) {
  irg_watch watch = {series, track->kind,     track->metric, track,
                     bands,  .measured = NAN, .too_few = -1, .change = -1};
  copy_upcoming(&watch);
  return watch;
}

// The more values there are, the less the next one changes.
static int refit_interval(int count) {
  return IRG_CLAMP((count - 32) / 3, 1 + IRG_MIN(count, 48) / 12, LONGEST_BETWEEN_REFITS);
}

bool irg_watch_take_up(irg_watch *watch, irg_peers *peers, int run) {
  irg_upcoming point = watch->upcoming[watch->next_point % IRG_UPCOMING];
  if (point.run != run) return false;
  if (++watch->next_point % IRG_UPCOMING == 0) copy_upcoming(watch);
  watch->shard = point.shard;
  if (point.program && watch->program && point.program != watch->program) {
    start_over(&(turn){watch, peers, run});
  }
  if (point.program) watch->program = point.program;
  if (isnan(point.measured)) return false;
  if (point.measured != watch->measured) watch->value = irg_to_scale(watch->kind, point.measured);
  watch->measured = point.measured;

  // After a step, the noise from before it serves until the new level has enough values.
  int fewest = IRG_CLAMP(watch->own.count, IRG_LEAST_HISTORY, FEWEST_TO_REFIT);
  if (watch->values_until_refit <= 0 && !stands(watch) && watch->level.count >= fewest) {
    watch->is_new = watch->own.count == 0;
    set_least(watch, peers->judge);
    watch->own = irg_own_noise_of(&watch->level, watch->least);
    watch->values_until_refit = refit_interval(watch->level.count);
  }
  return true;
}

void irg_watch_begin(irg_watch *watch, irg_peers *peers) {
  const irg_level *level = &watch->level;
  watch->is_new = false;
  watch->noise = irg_noise_of(&watch->own, &peers->noise, watch->least);
  restart_level(&(turn){watch, peers, .run = -1}, 0);
  for (int i = 0; !watch->own.is_constant && i < level->count - 1; i++) {
    double rise = level->items[i].value - usual_of(watch);
    irg_tail_add(&peers->tail, level->count - 2 - i, rise / watch->noise.deviation, rise,
                 level->items[i + 1].value - usual_of(watch));
  }
}

double irg_watch_distance(const irg_watch *watch) {
  return watch->own.count && !stands(watch) ? watch->value - usual_of(watch) : NAN;
}

static irg_band band_of(const turn *self, const irg_disturbance *disturbance) {
  const irg_watch *watch = self->watch;
  irg_kind kind = watch->kind;
  double usual = usual_of(watch);
  double limit = short_step_limit(self, 1, usual_count(watch));
  double allowance = disturbance ? disturbance->allowance : 0;
  return (irg_band){(float)irg_from_scale(kind, usual), (float)irg_from_scale(kind, usual - limit),
                    (float)irg_from_scale(kind, usual + limit + allowance)};
}

void irg_watch_judge(irg_watch *watch, irg_peers *peers, const irg_disturbance *disturbance) {
  turn self = {watch, peers, peers->judge->past->shards.items[watch->shard].run};
  double value = watch->value;
  watch->values_until_refit--;
  if (watch->own.count == 0) {
    if (self.run == peers->judge->last_run) {
      watch->too_few = watch->level.count;
    }
    if (!disturbance) watch->aside.count = 0;
    irg_level_add(disturbance ? &watch->aside : &watch->level, self.run, value, value, 0);
    if (disturbance && disturbance->machine->lasting) take_aside(watch);
    return;
  }
  watch->noise = irg_noise_of(&watch->own, &peers->noise, watch->least);
  if (watch->bands) watch->bands[watch->next_point - 1] = band_of(&self, disturbance);
  if (disturbance) {
    judge_disturbed(&self, disturbance, value);
  } else {
    watch->rests_on_disturbance = false;
    judge_ordinary(&self, value);
  }
}

static void accept(const turn *self, const irg_acceptance *acceptance) {
  irg_watch *watch = self->watch;
  const irg_level *level = &watch->level;
  if (!stands(watch)) {
    // With other options, or after pruning, the step may not have shown yet. It never must.
    if (watch->own.count && level->count) restart_level(self, level->count - 1);
    return;
  }
  // Another branch's acceptance holds for its later runs, but only for as much as it accepted.
  double beyond =
      level->items[level->count - 1].value - irg_to_scale(acceptance->kind, acceptance->value);
  if (!irg_past_is_baseline(self->peers->judge->past, self->run) &&
      beyond >= short_step_limit(self, 1, 1))
    return;
  change_of(self)->reason = acceptance->reason;
  restart_level(self, end_change(self, IRG_CHANGE_ACCEPTED, level->count));
}

void irg_watch_accept(irg_watch *watch, irg_peers *peers, int run) {
  for (int i = 0; i < watch->series->acceptances.count; i++) {
    const irg_acceptance *acceptance = &watch->series->acceptances.items[i];
    if (acceptance->run == run && acceptance->kind == watch->kind &&
        irg_same_metric(acceptance->metric, watch->metric)) {
      accept(&(turn){watch, peers, run}, acceptance);
      return;
    }
  }
}

void irg_watch_finish(irg_watch *watch, irg_peers *peers) {
  turn self = {watch, peers, peers->judge->last_run};
  if (stands(watch)) describe(&self, change_of(&self), watch->regressed, watch->level.count);
  free(watch->level.items);
  free(watch->aside.items);
}
