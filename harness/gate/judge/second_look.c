#include "gate/judge/second_look.h"

#include <math.h>
#include <string.h>

#include "gate/judge/standing.h"
#include "gate/takes.h"

enum { TAKES_OF_A_TIME = 4, VALUES_LOOKED_AT = 48 };

static const irg_point *latest_point(const irg_watch *watch) {
  return &watch->series->points.items[watch->next_point - 1];
}

typedef struct {
  int count;
  double sum;
  bool is_most;
} same_code_values;

// Those among the level's latest before `end` that ran the latest point's code.
static same_code_values find_same_code(const irg_turn *self, const irg_level *level, int end) {
  const irg_series *series = self->watch->series;
  const irg_point *latest = latest_point(self->watch);
  same_code_values same = {0};
  if (self->watch->measure != IRG_MEASURE_LATENCY || !latest->code) return same;
  int first = IRG_MAX(end - VALUES_LOOKED_AT, 0);
  for (int i = first; i < end; i++) {
    const irg_point *point =
        &series->points.items[irg_series_point_by(series, level->items[i].run)];
    if (!irg_same_code(self->peers->judge->past, series, point, latest)) continue;
    same.count++;
    same.sum += level->items[i].value;
  }
  same.is_most = 2 * same.count > end - first;
  return same;
}

static bool has_code_of_level(const irg_turn *self, const irg_level *level) {
  return find_same_code(self, level, level->count).is_most;
}

// That the run before had the same code is not enough. A small step may have come with that run,
// and be seen only now.
bool irg_ran_same_code(const irg_turn *self, const irg_level *level, int begin) {
  same_code_values same = find_same_code(self, level, begin);
  if (same.count == 0) return false;
  double usual = irg_level_mean(level, 0, begin);
  double rise = irg_level_centre(level, begin, level->count, irg_reach_of(self)) - usual;
  return same.is_most || (same.sum / same.count - usual) / rise < 0.25;
}

// A surge that takes the control along is the machine's, up to a point. Beyond it, and with a
// steady probe, the two more likely share what got slower, or the control is not pinned.
static bool is_shared_surge(const irg_watch *watch, const irg_level *level, int begin) {
  const double *ratios = watch->ratios->values;
  double earlier = ratios[irg_series_point_by(watch->series, level->items[begin - 1].run)];
  return watch->is_proven && watch->value - irg_level_mean(level, 0, begin) >= log(4) &&
         !(ratios[watch->next_point - 1] >= 2 * earlier);
}

bool irg_is_explained(const irg_turn *self, const irg_level *level, int begin) {
  const irg_watch *watch = self->watch;
  return (watch->is_controlled && !is_shared_surge(watch, level, begin)) ||
         irg_ran_same_code(self, level, begin);
}

bool irg_follow_control(irg_watch *watch, const irg_past *past) {
  watch->is_controlled = false;
  if (!watch->ratios || isnan(watch->ratios->values[watch->next_point - 1])) return false;
  const char *control = past->shards.items[watch->shard].control;
  bool is_new = watch->control && strcmp(watch->control, control) != 0;
  watch->control = control;
  if (is_new) watch->controlled_runs = 0;
  watch->is_controlled = !watch->metric && watch->controlled_runs++ >= IRG_LEAST_HISTORY;
  return is_new;
}

static const irg_control_takes *takes_in(const irg_series *series, int run) {
  for (int i = series->takes.count - 1; i >= 0 && series->takes.items[i].run >= run; i--) {
    if (series->takes.items[i].run == run) return &series->takes.items[i];
  }
  return NULL;
}

// A night is one take, so the noise between nights is that between takes. A little of it may be the
// night's own, which all its takes share.
static irg_take_rule rule_for(const irg_turn *self, int usual_count) {
  const double false_alarm_chance = 1e-3;
  const double shared = 0.2;
  const double most_trust = 8;
  const irg_watch *watch = self->watch;
  double deviation = watch->noise.deviation;
  return (irg_take_rule){
      .least = watch->least,
      .margin = fmax(log1p(IRG_UNCHANGED_MARGIN), watch->least),
      .deviation = deviation,
      .freedom = fmin(watch->noise.freedom, most_trust),
      .common_variance = deviation * deviation * (1.0 / usual_count + shared * shared),
      .chance = false_alarm_chance / self->peers->count,
      .fewest = 3,
  };
}

// Only high values are taken again. So one that is cleared joins the level as it first was, or the
// level would sink, and make a step of what is usual.
static double weigh_ratios(const irg_turn *self, const irg_level *level, bool is_last_run) {
  irg_watch *watch = self->watch;
  const irg_control_takes *ratios = takes_in(watch->series, self->run);
  if (!ratios && !is_last_run) return watch->value;
  double usual = irg_level_mean(level, 0, level->count);
  irg_take takes[IRG_MOST_TAKES] = {{watch->value - usual, 0}};
  int count = ratios ? ratios->count : 1;
  for (int i = 0; ratios && i < count; i++) takes[i].value = log(ratios->ratios[i]) - usual;
  irg_take_rule rule = rule_for(self, level->count);
  irg_decision decision = irg_decide(takes, count, &rule);
  if (is_last_run && decision.wants_more && decision.value > 0 && !has_code_of_level(self, level))
    watch->most_takes = IRG_MOST_TAKES;
  if (!ratios) return watch->value;
  watch->is_proven |= decision.conclusion == IRG_WORSE;
  watch->is_cleared = decision.conclusion != IRG_WORSE && decision.value < watch->least;
  watch->is_undecided = decision.conclusion == IRG_INCONCLUSIVE && !watch->is_cleared;
  return watch->is_cleared ? usual + takes[0].value : watch->value;
}

// A time's takes share the machine's mood, so they prove nothing. They only replace a bad one.
static bool is_out_of_line(const irg_turn *self, const irg_level *level) {
  const double deviations = 2.5;
  const double always = log(1.25);
  const irg_watch *watch = self->watch;
  double noise = deviations * irg_noise_between(&watch->noise, 1, level->count);
  return irg_watch_distance(watch) >= fmax(watch->least_lone, fmin(noise, always));
}

double irg_weigh_takes(const irg_turn *self) {
  irg_watch *watch = self->watch;
  bool is_last_run = self->run == self->peers->judge->last_run;
  const irg_level *level = irg_present_level(watch);
  if (irg_is_against_control(watch->measure, watch->metric))
    return weigh_ratios(self, level, is_last_run);
  if (is_last_run && irg_follows_machine(watch) && !watch->is_controlled &&
      is_out_of_line(self, level) && !has_code_of_level(self, level))
    watch->most_takes = TAKES_OF_A_TIME;
  return watch->value;
}

void irg_suspect_slow_takes(const irg_turn *self, double allowance) {
  const irg_watch *watch = self->watch;
  const irg_changes *suspects = &self->peers->suspects;
  double slow = watch->series->twice_reached_ns;
  bool is_told = watch->standing ||
                 (suspects->count && suspects->items[suspects->count - 1].series == watch->series);
  if (watch->measure != IRG_MEASURE_LATENCY || watch->metric || watch->is_controlled || is_told ||
      !(log(slow) - watch->value >= fmax(M_LN2, watch->least_lone) + allowance) ||
      has_code_of_level(self, &watch->level))
    return;
  irg_change suspect = irg_change_in(self, IRG_CHANGE_SUSPECT);
  suspect.last_before = suspect.earliest = latest_point(watch)[-1].run;
  suspect.first_after = suspect.latest = self->run;
  suspect.before = irg_typical_value(watch, &watch->level, 0, watch->level.count);
  suspect.after = slow;
  suspect.now = watch->measured;
  IRG_PUSH(self->peers->suspects, suspect);
}
