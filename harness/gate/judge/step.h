// Looking for steps in a watch's level, and measuring them. Nothing here changes the watch.
#ifndef IRGATE_GATE_JUDGE_STEP_H
#define IRGATE_GATE_JUDGE_STEP_H

#include "gate/judge/watch.h"

// A watch in one run.
typedef struct {
  irg_watch *watch;
  irg_peers *peers;
  int run;
} irg_turn;

// How far from its level a value may count for in a mean.
static inline double irg_reach_of(const irg_turn *self) {
  return self->peers->reach * self->watch->noise.deviation;
}

// How far each of `count` values must be above a level of `usual_count` to be a regression.
double irg_step_limit(const irg_turn *self, int count, int usual_count);

// Says where the step at about `begin` is and how large, from the values before `end`. Returns the
// first at its present height.
int irg_step_describe(const irg_turn *self, irg_change *change, int begin, int end);

// The first of the last few values, if each of them is too high; else 0.
int irg_find_short_rise(const irg_turn *self);

// The same for values of which each is as far below the level as one above it would need to be.
int irg_find_short_fall(const irg_turn *self);

// Where the level's end differs most surely from the rest, up (`sign` 1) or down (-1), if that is
// sure enough and large enough; else 0. The end is never the longer part: it would be the start
// that is odd.
int irg_find_long_step(const irg_turn *self, int sign, int fewest, double least_z);

// By how much the z of the step at `begin` is over what it takes to raise one.
double irg_step_surplus(const irg_turn *self, int begin);

#endif
