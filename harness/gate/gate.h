// Whether results got worse: against a history (here), or A against B (comparison.h). Machines are
// noisy, so limits come from each series' own past. The gate goes through that past run by run, as
// if each were tonight's, and keeps no state, so one history always gives one verdict.
// docs/guides/gate.md explains the method.
#ifndef IRGATE_GATE_GATE_H
#define IRGATE_GATE_GATE_H

#include "gate/policy.h"
#include "history/upkeep.h"

#define IRG_DEFAULT_BASELINE "main"

enum { IRG_LEAST_HISTORY = 5 };  // A measure is judged once it has this many earlier values.

typedef struct {
  irg_policy policy;
  bool requires_history;
  bool excuses_new_cases;    // From that.
  bool carries_acceptances;  // Those of other branches cover the same step on the baseline.
  irg_action inherited;      // What another branch does about the baseline's regressions.
  bool keeps_envelopes;
  const char *commit;    // The run must be of it, or NULL.
  double max_age_hours;  // The run must be no older, or 0.
} irg_gate_options;

typedef enum {
  IRG_CHANGE_STANDING,  // A regression that fails the gate.
  IRG_CHANGE_MENDED,
  IRG_CHANGE_WITHDRAWN,  // Later runs did not bear it out.
  IRG_CHANGE_ACCEPTED,
  IRG_CHANGE_REBASED,  // The program changed while the regression stood.
  IRG_CHANGE_LAPSED,   // What it was measured against, its yardstick or the control, changed.
  IRG_CHANGE_IMPROVEMENT,
  IRG_CHANGE_SUSPECT,  // A rise that is neither confirmed nor ruled out.
} irg_change_state;

const char *irg_change_state_name(irg_change_state state);

// A change point. It borrows from the past, and names runs by their index there.
typedef struct {
  const irg_series *series;
  irg_measure measure;
  const char *metric;
  irg_change_state state;
  const char *reason;  // If it was accepted.
  bool only_warns;     // By the policy.

  int last_before, first_after;  // The runs on either side: the last good and the first bad.
  int earliest, latest;          // Noise blurs a small step: it lies after one and by the other.
  int detected;                  // The first run whose gate showed it.
  int ended;                     // The first whose gate no longer did; -1 while it stands.

  irg_status status_before, status_after;  // For a status. After a missing case there is none.
  // For a measure: values that were measured on either side. If the series has moved since by less
  // than would be a change of its own, `now` is where it is; otherwise that is `after`.
  double before, after, now;
} irg_change;

typedef IRG_VECTOR(irg_change) irg_changes;

// Whether a run answers for a regression, and whether it fails for it.
bool irg_change_counts_in_run(const irg_past *past, const irg_change *change, int run);
bool irg_change_fails_run(const irg_past *past, const irg_change *change, int run);

// Whether the last run brought a regression to light. If that run is not the baseline's, it must
// also be the first to have it.
bool irg_change_is_new(const irg_past *past, const irg_change *change);

// The regressions that began between the same two runs, and so most likely with the same commit.
typedef struct {
  int last_before, first_after;
  IRG_VECTOR(const irg_change *) changes;  // Worst first.
} irg_change_group;

// A series of the last run with too little history for some of what it measured.
typedef struct {
  const irg_series *series;
  unsigned measures;  // Bit `1 << measure` for each that was not judged.
  int history;        // The fewest earlier values that one of them has.
  bool fails;         // History is required of it.
} irg_unjudged;

// A series whose last run would not have failed had these measures doubled: they are too noisy, or
// were not taken.
typedef struct {
  const irg_series *series;
  unsigned measures;  // Bit `1 << measure` for each.
} irg_blind;

// A series whose times are out of line, so that another take would tell more.
typedef struct {
  const irg_series *series;
  int most_takes;
} irg_doubt;

// Why the run is not the one that was to be judged.
typedef enum {
  IRG_RUN_IS_WANTED,
  IRG_RUN_OF_OTHER_COMMIT,
  IRG_RUN_TOO_OLD,
  IRG_BASELINE_TOO_OLD,
} irg_staleness;

// A shard whose calibration probe was out of the ordinary.
typedef struct {
  int shard;
  double ratio;  // Of the probe's time to its usual time.
  bool lasting;  // It has stayed so, and is the usual from here on.
} irg_machine_shift;

typedef struct {
  int number;
  bool unfinished;  // Otherwise it is absent.
} irg_missing_shard;

// What the gate expected of a track at each of its points; NaN where it did not judge.
typedef struct {
  float usual, low, high;  // One value above `high` is a regression by itself.
} irg_envelope;

typedef IRG_VECTOR(const irg_series *) irg_series_list;

typedef struct {
  const irg_past *past;
  irg_gate_options options;

  // Of the whole past. Changes are sorted by series and measure, and then by time.
  irg_changes changes;
  IRG_VECTOR(irg_machine_shift) machine_shifts;
  irg_envelope ***envelopes;  // [series][track][point], with `keeps_envelopes`.

  // Of the last run.
  irg_changes regressions;  // The standing changes that count against it, worst measure first.
  IRG_VECTOR(irg_change_group) groups;  // The regressions again, the latest beginning first.
  irg_changes elsewhere;                // Those that stand in series which it does not answer for.
  irg_changes warnings;                 // Those that would count against it, but for the policy.
  irg_changes suspects;
  IRG_VECTOR(irg_blind) blind;
  irg_staleness staleness;
  IRG_VECTOR(irg_missing_shard) missing_shards;
  IRG_VECTOR(irg_unjudged) unjudged;
  irg_series_list rebased;     // Their program or data changed, so their measures start again.
  irg_series_list new_bounds;  // Their accuracy has too few values since its yardstick changed.
  irg_series_list excused;    // They were over their limit by no more than a slow machine explains.
  irg_series_list failing;    // Their result is unexpected, but no regression.
  irg_series_list fixed;      // They match, though they are listed as failing.
  irg_series_list muted;      // Their status is worse, but a policy turns that off.
  irg_series_list same_code;  // Their latency is over its limit, but they ran the same code.
  IRG_VECTOR(irg_doubt) doubts;
  int lacking_history;  // How many of `unjudged` fail it.
  int series_count;
  bool was_machine_slow;  // In any of its shards.

  irg_arena arena;
} irg_gate;

// The past has at least one run, and outlives the gate.
irg_gate irg_gate_judge(const irg_past *past, irg_gate_options options);
bool irg_gate_passes(const irg_gate *gate);

// False if no series of the last run has an earlier result, so that passing says nothing.
bool irg_gate_has_history(const irg_gate *gate);

// How the gate judges one of the past's runs, given the acceptances made since.
typedef struct {
  int regressions;
  int raised, mended, accepted;  // In this run. Any other end counts as mended.
  bool passes;
} irg_replayed_run;

// One for each run. Free them.
irg_replayed_run *irg_gate_replay(const irg_gate *gate);

void irg_gate_free(irg_gate *gate);

// Records that these regressions of the past's last run are intended.
IRG_MUST_USE bool irg_gate_accept(irg_history *history, const irg_past *past,
                                  const irg_changes *regressions, const char *reason,
                                  irg_error *error);

// Spares the runs that a standing regression rests on, so that pruning cannot turn a gate green.
irg_sparing irg_gate_spare_evidence;

#endif
