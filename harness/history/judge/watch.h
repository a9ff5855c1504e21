// A watch follows one measure of one series through the runs, and records its changes.
#ifndef IRGATE_HISTORY_JUDGE_WATCH_H
#define IRGATE_HISTORY_JUDGE_WATCH_H

#include "history/judge/judge.h"
#include "history/judge/noise.h"

// This many values in a row can be a regression by each being high. More are judged by their mean.
enum { IRG_SHORT_STEP = 3 };

// What one run holds all of a watch's peers to.
typedef struct {
  irg_peer_noise peers;
  irg_tail tail;
  double z;                        // What a step must reach, were the noise normal.
  double spike_z[IRG_SHORT_STEP];  // What each of 1, 2 or 3 values must reach, given the tail.
  double reach;                    // In deviations: see `irg_tail_reach`.
} irg_limits;

// What a machine that is not at its usual speed has done to the peers in one shard.
typedef struct {
  const irg_machine_shift *machine;
  double typical;    // How far they moved.
  double allowance;  // How much further than usual each may be above its level.
} irg_disturbance;

typedef struct {
  const irg_series *series;
  const irg_track *track;
  irg_band *bands;  // NULL if they are not kept.

  // The latest point that was taken up; -1 before the first.
  int point, shard;
  int32_t program;
  double measured, value;  // In the measure's unit, and on its scale.

  irg_level level;
  irg_level aside;           // The latest values, while the machine is not at its usual speed.
  double least, least_lone;  // The smallest change that matters, in several runs and in one.
  irg_own_noise own;
  int values_until_refit;
  bool is_new;  // Its noise has just been fitted for the first time.
  irg_noise noise;
  double latest_z;    // NaN if the latest value was not an ordinary one.
  double rise, fall;  // Cumulative sums, which tell when a search for a step is worth its time.

  // While a regression stands.
  int change;     // Among the gate's; -1 for none.
  int regressed;  // The level's first value that is part of it.
  int mending;    // Its first value that looks mended, and the log-likelihood ratio since.
  double mended;
  bool rests_on_disturbance;  // No run at the machine's usual speed has shown it.
} irg_watch;

// A run takes these steps in turn, each for all the peers before the next.

// Tells whether the watch has a value in the run, and keeps its own noise up to date.
bool irg_watch_take_up(irg_watch *watch, irg_judge *judge, const irg_limits *limits, int run);

// If it `is_new`: now that the peers' noise is known, finds the outliers among its first values.
void irg_watch_begin(irg_watch *watch, irg_judge *judge, irg_limits *limits);

// How far above its level the point is; NaN if that is not known or a regression stands.
double irg_watch_distance(const irg_watch *watch);

// `disturbance` is NULL for none.
void irg_watch_judge(irg_watch *watch, irg_judge *judge, irg_limits *limits,
                     const irg_disturbance *disturbance);

// Applies any acceptance of this run, with or without a value in it.
void irg_watch_accept(irg_watch *watch, irg_judge *judge, const irg_limits *limits, int run);

// After the last run.
void irg_watch_finish(irg_watch *watch, irg_judge *judge, const irg_limits *limits);

#endif
