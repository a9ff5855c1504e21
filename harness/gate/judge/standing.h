// A regression while it stands: the step that raised it, any further steps on top of that, and
// whether it is mended. Each step is a change of its own, since each has its own commit to blame.
#ifndef IRGATE_GATE_JUDGE_STANDING_H
#define IRGATE_GATE_JUDGE_STANDING_H

#include "gate/judge/step.h"

// It names values by their index in the watch's level.
typedef struct {
  int change;  // Among the peers'.
  int begin;
  bool is_described;  // For good: the series has since left the height that the step took it to.
} irg_standing_step;

struct irg_standing {
  IRG_VECTOR(irg_standing_step) steps;
  // The values since the series last moved, which a further step stands out from.
  irg_level height;
  int mending;                // The first value that looks mended,
  double mended;              // and the log-likelihood ratio since.
  bool rests_on_disturbance;  // No run at the machine's usual speed has shown it.
};

// How many of the level's values are from before any standing regression.
static inline int irg_usual_count(const irg_watch *watch) {
  return watch->standing ? watch->standing->steps.items[0].begin : watch->level.count;
}

// What the next value is held against: the height while a regression stands, and else the level.
static inline const irg_level *irg_present_level(const irg_watch *watch) {
  return watch->standing ? &watch->standing->height : &watch->level;
}

static inline double irg_usual_of(const irg_watch *watch) {
  return irg_level_mean(&watch->level, 0, irg_usual_count(watch));
}

// The level's values from `begin` are a step.
void irg_standing_begin(const irg_turn *self, int begin);

// Takes in the level's latest value, which may end the regression or add a step to it.
void irg_standing_follow(const irg_turn *self);

// How far above the usual the first step took the series.
double irg_standing_first_rise(const irg_turn *self);

// Gives every step this state, which for IRG_CHANGE_STANDING is the end of the past. Returns the
// first value at the series' present height. `reason` may be NULL.
int irg_standing_end(const irg_turn *self, irg_change_state state, const char *reason);

// Ends it as if it had never been: its values leave the level, and those since it looked mended
// stay.
void irg_standing_undo(const irg_turn *self, irg_change_state state);

#endif
