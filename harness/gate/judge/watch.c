#include "gate/judge/watch.h"

#include <math.h>

#include "gate/judge/second_look.h"
#include "gate/judge/standing.h"
#include "gate/judge/surge.h"

enum { FEWEST_TO_REFIT = 16, LONGEST_BETWEEN_REFITS = 48 };

// An improvement becomes the level that later runs are held to, and a false one would fail them
// all, so it must clear the limit by this much more.
static const double improvement_margin = 2;

// A rise that is short of a regression by no more than this much z is a suspect.
static const double suspicion_margin = 1;

static void set_least(irg_watch *watch) {
  // The least rises are in the measure's unit, which a ratio does not have.
  double usual =
      irg_is_against_control(watch->measure, watch->metric) ? INFINITY : irg_usual_of(watch);
  watch->least = irg_least_rise(watch->measure, usual, watch->least_effect);
  watch->least_lone = irg_least_lone_rise(watch->measure, usual, watch->least_effect);
}

static void restart_level(const irg_turn *self, int begin) {
  irg_watch *watch = self->watch;
  irg_level_restart(&watch->level, begin, irg_reach_of(self));
  watch->rise = watch->fall = 0;
  watch->latest_z = NAN;
  set_least(watch);
}

static void take_aside(irg_watch *watch) {
  irg_level old = watch->level;
  watch->level = watch->aside;
  watch->aside = old;
  watch->aside.count = 0;
}

// A step that is not the compiler's is the machine's. It is kept out of the level, unless it lasts.
static void absorb_step(const irg_turn *self, int begin, int aside_count) {
  irg_watch *watch = self->watch;
  watch->has_same_code = !watch->is_controlled && self->run == self->peers->judge->last_run;
  if (watch->level.count - begin > IRG_SHORT_STEP) {
    restart_level(self, begin);
    return;
  }
  double value = watch->level.items[--watch->level.count].value;
  watch->aside.count = aside_count;
  irg_level_add(&watch->aside, self->run, value, value, 0);
  if (watch->aside.count < IRG_LASTING_RUNS) return;
  take_aside(watch);
  restart_level(self, 0);
}

// The level's latest value is `deviations` above the rest. Returns where a rise begins, or 0, and
// deals with a fall itself.
static int look_for_step(const irg_turn *self, double deviations) {
  const double slack = 0.5;
  const double worth_a_search = 3.5;
  irg_watch *watch = self->watch;
  double bounded = IRG_CLAMP(deviations, -self->peers->reach, self->peers->reach);
  watch->rise = IRG_MAX(0, watch->rise + bounded - slack);
  watch->fall = IRG_MAX(0, watch->fall - bounded - slack);
  const irg_level *level = &watch->level;
  int begin = deviations > 1.5 ? irg_find_short_rise(self, level) : 0;
  if (!begin && watch->is_proven) begin = level->count - 1;
  if (!begin && deviations > 0 && watch->rise > worth_a_search) {
    begin = irg_find_long_step(self, level, 1, IRG_SHORT_STEP + 1, self->peers->z);
  }
  if (begin) return watch->is_cleared ? 0 : begin;
  begin = deviations < -IRG_SPIKE_Z ? irg_find_short_fall(self, level) : 0;
  if (!begin && deviations < 0 && watch->fall > 2 * worth_a_search) {
    begin =
        irg_find_long_step(self, level, -1, IRG_SHORT_STEP, self->peers->z + improvement_margin);
  }
  if (!begin) return 0;
  if (!irg_is_explained(self, level, begin)) {
    irg_standing_begin(self, begin);
    begin = irg_standing_end(self, IRG_CHANGE_IMPROVEMENT, NULL);
  }
  restart_level(self, begin);
  return 0;
}

// The last run's value has joined the level without being a regression. It is a suspect if only the
// allowance for spikes or for a short history has kept it from being one, if it has doubled, if its
// takes could not decide, or if it is the latest of a step that is nearly sure.
static void look_for_suspect(const irg_turn *self, double rise) {
  const irg_watch *watch = self->watch;
  const irg_level *level = &watch->level;
  if (level->count < 2 || rise < watch->least || watch->is_cleared) return;
  double enough =
      fmin(irg_plain_step_limit(self, level->count - 1), fmax(M_LN2, watch->least_lone));
  int begin = rise >= enough || watch->is_undecided
                  ? level->count - 1
                  : irg_find_long_step(self, level, 1, IRG_SHORT_STEP + 1,
                                       self->peers->z - suspicion_margin);
  if (!begin || irg_is_explained(self, level, begin)) return;
  irg_change suspect = irg_change_in(self, IRG_CHANGE_SUSPECT);
  irg_step_describe(self, level, &suspect, begin, level->count);
  IRG_PUSH(self->peers->suspects, suspect);
}

static void judge_ordinary(const irg_turn *self, double value) {
  irg_watch *watch = self->watch;
  double usual = irg_usual_of(watch);
  double deviations = (value - usual) / irg_noise_between(&watch->noise, 1, irg_usual_count(watch));
  if (!watch->own.is_constant && !isnan(watch->latest_z))
    irg_tail_add(&self->peers->tail, 0, watch->latest_z, watch->latest_rise, value - usual);
  watch->latest_z = watch->standing ? NAN : deviations;
  watch->latest_rise = value - usual;
  int aside_count = watch->aside.count;
  watch->aside.count = 0;
  // A spike that further takes have cleared must not later pass for the start of a step.
  if (watch->is_cleared && value > usual + irg_reach_of(self)) value = watch->value;
  irg_level_add(&watch->level, self->run, value, usual, irg_reach_of(self));
  if (watch->standing) {
    irg_standing_follow(self);
    return;
  }
  int begin = look_for_step(self, deviations);
  if (begin && irg_is_explained(self, &watch->level, begin)) {
    absorb_step(self, begin, aside_count);
  } else if (begin) {
    irg_standing_begin(self, begin);
  } else if (self->run == self->peers->judge->last_run) {
    look_for_suspect(self, value - irg_usual_of(watch));
  }
}

// The machine's new speed is here to stay. Each series takes it differently, so each starts afresh;
// but a regression keeps its distance from its old level.
static void adopt_machine(const irg_turn *self, const irg_disturbance *disturbance) {
  irg_watch *watch = self->watch;
  if (watch->standing || watch->aside.count == 0) {
    irg_level_shift(&watch->level, disturbance->typical);
    if (watch->standing) irg_level_shift(&watch->standing->height, disturbance->typical);
  } else {
    take_aside(watch);
    restart_level(self, 0);
  }
  watch->aside.count = 0;
}

// A value from a disturbed machine is held to a wider limit, and is no evidence of anything else.
static void judge_disturbed(const irg_turn *self, const irg_disturbance *disturbance,
                            double value) {
  irg_watch *watch = self->watch;
  irg_level *level = &watch->level;
  double usual = irg_usual_of(watch);
  double excess = value - usual - irg_step_limit(self, 1, irg_usual_count(watch));
  bool is_high = excess >= disturbance->allowance || watch->is_proven;
  watch->latest_z = NAN;
  if (watch->standing && excess < 0 && disturbance->machine->ratio > 1) {
    // A slow machine can only have added to it, so a low value still speaks for a mend.
    if (value - usual < irg_standing_first_rise(self) / 2) judge_ordinary(self, value);
  } else if (watch->standing && watch->is_proven) {
    judge_ordinary(self, value);
  }
  if (watch->standing && !is_high && watch->standing->rests_on_disturbance)
    irg_standing_undo(self, IRG_CHANGE_WITHDRAWN);
  if (!watch->standing && is_high) {
    irg_level_add(level, self->run, value, usual, irg_reach_of(self));
    if (irg_is_explained(self, level, level->count - 1)) {
      absorb_step(self, level->count - 1, watch->aside.count);
    } else {
      irg_standing_begin(self, level->count - 1);
      watch->standing->rests_on_disturbance = true;
    }
  } else if (!watch->standing) {
    irg_level_add(&watch->aside, self->run, value, value, 0);
    watch->excused =
        excess >= 0 && !watch->is_controlled && self->run == self->peers->judge->last_run;
  }
  if (disturbance->machine->lasting) adopt_machine(self, disturbance);
}

// `end` is what becomes of a standing regression.
static void start_over(const irg_turn *self, irg_change_state end) {
  irg_watch *watch = self->watch;
  watch->has_new_bounds =
      end == IRG_CHANGE_LAPSED && (watch->own.count || watch->level.count >= IRG_LEAST_HISTORY);
  if (watch->standing) irg_standing_end(self, end, NULL);
  watch->level.count = watch->aside.count = watch->values_until_refit = 0;
  watch->own.count = watch->controlled_runs = 0;
}

static void copy_upcoming(irg_watch *watch) {
  for (int i = 0; i < IRG_UPCOMING; i++) {
    int index = watch->next_point + i;
    const irg_point *point =
        index < watch->series->points.count ? &watch->series->points.items[index] : NULL;
    watch->upcoming[i] = point
                             ? (irg_upcoming){point->run, point->shard, point->program,
                                              point->has_new_yardstick, watch->track->values[index]}
                             : (irg_upcoming){.run = -1};
  }
  // The next copy is from here.
  int next = watch->next_point + 2 * IRG_UPCOMING - 1;
  if (next >= watch->series->points.count) return;
  for (int i = 0; i < IRG_UPCOMING; i += 3)
    __builtin_prefetch(&watch->series->points.items[next - i], 0, 1);
  __builtin_prefetch(&watch->track->values[next], 0, 1);
}

irg_watch irg_watch_of(const irg_series *series, const irg_track *track, irg_envelope *envelopes,
                       double least_effect) {
  irg_watch watch = {series,    track->measure, track->metric,   track,
                     envelopes, least_effect,   .measured = NAN, .too_few = -1};
  if (track->measure == IRG_MEASURE_LATENCY)
    watch.ratios = irg_series_track(series, IRG_MEASURE_LATENCY, IRG_AGAINST_CONTROL);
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
    start_over(&(irg_turn){watch, peers, run}, IRG_CHANGE_REBASED);
  } else if (point.has_new_yardstick && watch->measure == IRG_MEASURE_ACCURACY) {
    start_over(&(irg_turn){watch, peers, run}, IRG_CHANGE_LAPSED);
  }
  if (watch->ratios && irg_follow_control(watch, peers->judge->past) && watch->metric)
    start_over(&(irg_turn){watch, peers, run}, IRG_CHANGE_LAPSED);
  if (point.program) watch->program = point.program;
  if (isnan(point.measured)) return false;
  double previous = watch->value;
  if (point.measured != watch->measured)
    watch->value = irg_to_scale(watch->measure, point.measured);
  watch->measured = point.measured;
  watch->is_proven = watch->is_cleared = watch->is_undecided = false;
  peers->leaps += irg_is_leap(watch, watch->value - previous);

  // After a step, the noise from before it serves until the new level has enough values.
  int fewest = IRG_CLAMP(watch->own.count, IRG_LEAST_HISTORY, FEWEST_TO_REFIT);
  if (watch->values_until_refit <= 0 && !watch->standing && watch->level.count >= fewest) {
    watch->is_new = watch->own.count == 0;
    set_least(watch);
    watch->own = irg_own_noise_of(&watch->level, watch->least);
    watch->values_until_refit = refit_interval(watch->level.count);
  }
  return true;
}

void irg_watch_begin(irg_watch *watch, irg_peers *peers) {
  const irg_level *level = &watch->level;
  watch->is_new = false;
  watch->noise = irg_noise_of(&watch->own, &peers->noise, watch->least);
  restart_level(&(irg_turn){watch, peers, .run = -1}, 0);
  for (int i = 0; !watch->own.is_constant && i < level->count - 1; i++) {
    double rise = level->items[i].value - irg_usual_of(watch);
    irg_tail_add(&peers->tail, level->count - 2 - i, rise / watch->noise.deviation, rise,
                 level->items[i + 1].value - irg_usual_of(watch));
  }
}

double irg_watch_distance(const irg_watch *watch) {
  const irg_level *level = irg_present_level(watch);
  return watch->own.count ? watch->value - irg_level_mean(level, 0, level->count) : NAN;
}

static irg_envelope envelope_of(const irg_turn *self, const irg_disturbance *disturbance) {
  const irg_watch *watch = self->watch;
  irg_measure measure = watch->measure;
  double usual = irg_usual_of(watch);
  double limit = irg_step_limit(self, 1, irg_usual_count(watch));
  double allowance = disturbance ? disturbance->allowance : 0;
  return (irg_envelope){(float)irg_from_scale(measure, usual),
                        (float)irg_from_scale(measure, usual - limit),
                        (float)irg_from_scale(measure, usual + limit + allowance)};
}

// A least effect that hides a doubling is the user's own choice, and a count has no noise.
static bool is_blind(const irg_turn *self, const irg_disturbance *disturbance) {
  const irg_watch *watch = self->watch;
  int count = irg_usual_count(watch);
  // Where a ratio to the control is taken again, spikes hide nothing.
  bool is_retaken =
      irg_is_against_control(watch->measure, watch->metric) && watch->series->takes.count;
  double limit = is_retaken ? irg_plain_step_limit(self, count) : irg_step_limit(self, 1, count);
  if (disturbance) limit += disturbance->allowance;
  return watch->measure != IRG_MEASURE_ACCURACY && !watch->is_controlled &&
         watch->least_lone < M_LN2 && limit > M_LN2;
}

void irg_watch_judge(irg_watch *watch, irg_peers *peers, const irg_disturbance *disturbance) {
  irg_turn self = {watch, peers, peers->judge->past->shards.items[watch->shard].run};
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
  if (watch->envelopes) watch->envelopes[watch->next_point - 1] = envelope_of(&self, disturbance);
  if (self.run == peers->judge->last_run) watch->is_blind = is_blind(&self, disturbance);
  value = irg_weigh_takes(&self);
  if (disturbance) {
    judge_disturbed(&self, disturbance, value);
  } else {
    if (watch->standing) watch->standing->rests_on_disturbance = false;
    judge_ordinary(&self, value);
  }
  if (self.run == peers->judge->last_run)
    irg_suspect_slow_takes(&self, disturbance ? disturbance->allowance : 0);
}

static void accept(const irg_turn *self, const irg_acceptance *acceptance) {
  irg_watch *watch = self->watch;
  const irg_level *level = &watch->level;
  if (!watch->standing) {
    // With other options, or after pruning, the step may not have shown yet. It never must.
    if (watch->own.count && level->count) restart_level(self, level->count - 1);
    return;
  }
  // Another branch's acceptance holds for its later runs, but only for as much as it accepted.
  double beyond =
      level->items[level->count - 1].value - irg_to_scale(acceptance->measure, acceptance->value);
  if (!irg_past_is_baseline(self->peers->judge->past, self->run) &&
      beyond >= irg_step_limit(self, 1, 1))
    return;
  restart_level(self, irg_standing_end(self, IRG_CHANGE_ACCEPTED, acceptance->reason));
}

// Another branch's acceptance is applied to its latest run, whose bounds may be newer. So may
// those of the baseline that it is carried over to.
static bool is_of_other_bounds(const irg_turn *self, const irg_acceptance *acceptance) {
  return acceptance->measure == IRG_MEASURE_ACCURACY &&
         (acceptance->is_foreign || !irg_past_is_baseline(self->peers->judge->past, self->run)) &&
         !irg_same_yardstick(acceptance->yardstick, self->watch->series->yardstick);
}

// It serves once, and only for a step to the value that it accepted.
static bool is_carried_over(const irg_turn *self, const irg_acceptance *acceptance) {
  const irg_watch *watch = self->watch;
  if (!watch->standing || watch->carried == acceptance) return false;
  const irg_level *height = &watch->standing->height;
  double distance = irg_level_mean(height, 0, height->count) -
                    irg_to_scale(acceptance->measure, acceptance->value);
  return irg_judge_may_carry(self->peers->judge, acceptance, height->items[0].run, self->run) &&
         fabs(distance) < irg_step_limit(self, 1, 1);
}

// The latency behind an accepted ratio is accepted with it, or it would fail once the control goes.
static void follow_accepted_ratio(const irg_turn *self, const irg_acceptance *acceptance) {
  irg_watch *watch = self->watch;
  if (!watch->is_controlled || watch->standing || !watch->own.count || acceptance->is_foreign ||
      acceptance->run != self->run ||
      !irg_is_against_control(acceptance->measure, acceptance->metric))
    return;
  if (watch->aside.count) take_aside(watch);
  restart_level(self, watch->level.count - 1);
}

void irg_watch_accept(irg_watch *watch, irg_peers *peers, int run) {
  irg_turn self = {watch, peers, run};
  for (int i = 0; i < watch->series->acceptances.count; i++) {
    const irg_acceptance *acceptance = &watch->series->acceptances.items[i];
    follow_accepted_ratio(&self, acceptance);
    if ((!acceptance->is_foreign && acceptance->run != run) ||
        irg_measure_order(acceptance->measure, acceptance->metric, watch->measure, watch->metric) ||
        is_of_other_bounds(&self, acceptance) ||
        (acceptance->is_foreign && !is_carried_over(&self, acceptance)))
      continue;
    if (acceptance->is_foreign) watch->carried = acceptance;
    accept(&self, acceptance);
    return;
  }
}

// Whether the baseline's last run matched without this measure, which it had until lately.
static bool has_gone_unmeasured(const irg_turn *self) {
  const irg_watch *watch = self->watch;
  int last = watch->series->points.count - 1;
  const irg_point *point = &watch->series->points.items[last];
  IRG_TRY(point->run == self->run && !irg_status_is_failure(point->status) &&
          isnan(watch->track->values[last]) && watch->own.count &&
          irg_past_is_baseline(self->peers->judge->past, self->run) &&
          watch->measure != IRG_MEASURE_ACCURACY &&
          !irg_is_against_control(watch->measure, watch->metric));
  for (int i = IRG_MAX(last - IRG_LASTING_RUNS, 0); i < last; i++) {
    if (!isnan(watch->track->values[i])) return true;
  }
  return false;
}

void irg_watch_finish(irg_watch *watch, irg_peers *peers) {
  irg_turn self = {watch, peers, peers->judge->last_run};
  watch->is_blind |= has_gone_unmeasured(&self);
  if (watch->standing) irg_standing_end(&self, IRG_CHANGE_STANDING, NULL);
  free(watch->level.items);
  free(watch->aside.items);
}
