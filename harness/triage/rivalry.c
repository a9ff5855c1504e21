#include "triage/rivalry.h"

#include <math.h>

#include "run/attempt.h"

enum { MOST_TAKES = 5 };

// Less than this is within what two processes of one build differ by.
static const double least_ratio = 1.04;

static double ratio_of(irg_scores scores) {
  return scores.values[IRG_SUSPECT] / scores.values[IRG_RIVAL];
}

static double loss_of(irg_scores scores) {
  return scores.values[IRG_SUSPECT] - scores.values[IRG_RIVAL];
}

static bool take(const irg_rivalry *self, const irg_message *program, int number,
                 irg_scores *out_scores, irg_error *error) {
  irg_result results[IRG_RIVALRY_SIDES] = {{.status = IRG_STATUS_PASS},
                                           {.status = IRG_STATUS_PASS}};
  irg_attempt attempt = {&(irg_examiner){.source = NULL},
                         program,
                         IRG_RIVALRY_SIDES,
                         self->backends,
                         results,
                         .oracle = -1};
  irg_attempt_time(
      &attempt, (irg_timing_plan){400000000, 96, .is_for_ratios = true, .is_reversed = number % 2});
  bool ok = true;
  for (int side = 0; side < IRG_RIVALRY_SIDES; side++) {
    (void)!irg_backend_release(&self->backends[side], &(irg_failure){0});
    ok = ok && (results[side].samples_ns.count ||
                irg_fail(error, "%s cannot be timed%s%s", self->backends[side].spec->label,
                         results[side].message ? ": " : "",
                         results[side].message ? results[side].message : ""));
  }
  if (ok) {
    double rival_ns = irg_result_value(&results[IRG_RIVAL], IRG_MEASURE_LATENCY);
    double ratio = exp(irg_result_ratio(&results[IRG_SUSPECT], &results[IRG_RIVAL]).value);
    *out_scores = (irg_scores){{rival_ns * ratio, rival_ns}};
  }
  for (int side = 0; side < IRG_RIVALRY_SIDES; side++) irg_result_free(&results[side]);
  return ok;
}

static int by_ratio(const void *left, const void *right) {
  double difference = ratio_of(*(const irg_scores *)left) - ratio_of(*(const irg_scores *)right);
  return (difference > 0) - (difference < 0);
}

// No burst makes one side half again as slow, so a take that far from the bar needs no second.
static bool is_plain(irg_scores scores, double bar) {
  return fabs(log(ratio_of(scores) / bar)) > log(1.5);
}

bool irg_rivalry_time_whole(irg_rivalry *rivalry, const irg_message *program, bool *out_is_slower,
                            irg_error *error) {
  irg_scores takes[MOST_TAKES];
  int count = 0;
  int slower = 0;
  for (int plain = 0; count < MOST_TAKES && count - slower < 2 && plain < 2; count++) {
    for (int side = 0; count && side < IRG_RIVALRY_SIDES; side++)
      (void)!irg_worker_stop(&rivalry->backends[side].worker, &(irg_failure){0});
    IRG_TRY(take(rivalry, program, count, &takes[count], error));
    slower += ratio_of(takes[count]) >= least_ratio;
    plain += is_plain(takes[count], 1);
  }
  qsort(takes, count, sizeof *takes, by_ratio);
  rivalry->whole = takes[count / 2];
  *out_is_slower = slower >= 2 && count - slower < 2;
  return true;
}

bool irg_rivalry_is_slower(const irg_rivalry *rivalry, const irg_message *program, int op_count,
                           irg_scores *out_scores) {
  // Below this, a program's time is mostly that of calling it.
  const double least_loss_ns = 20000;
  double bar = fmax(sqrt(ratio_of(rivalry->whole)), least_ratio);
  double whole_loss_ns = loss_of(rivalry->whole);
  double share = rivalry->wants_share ? (double)op_count / IRG_MAX(rivalry->op_count, 1) : 0;
  double loss_ns = fmax(share * whole_loss_ns / 2, fmin(least_loss_ns, whole_loss_ns / 4));
  int votes[2] = {0};
  while (votes[true] < 3 && votes[false] < 2) {
    irg_scores scores;
    IRG_TRY(take(rivalry, program, votes[true] + votes[false], &scores, &(irg_error){0}));
    bool is_slower = ratio_of(scores) >= bar && loss_of(scores) >= loss_ns;
    if (is_slower) *out_scores = scores;
    if (is_plain(scores, bar)) return is_slower;
    votes[is_slower]++;
  }
  return votes[true] == 3;
}

bool irg_is_less_accurate(irg_scores scores) {
  double rival = irg_to_scale(IRG_MEASURE_ACCURACY, scores.values[IRG_RIVAL]);
  return irg_to_scale(IRG_MEASURE_ACCURACY, scores.values[IRG_SUSPECT]) - rival >=
         irg_least_rise(IRG_MEASURE_ACCURACY, rival, 0);
}

void irg_rivalry_describe(const irg_rivalry *rivalry, irg_scores scores, irg_error *out_detail) {
  const char *rival = rivalry->backends[IRG_RIVAL].spec->label;
  const double *values = scores.values;
  if (rivalry->measure == IRG_MEASURE_ACCURACY) {
    irg_fail(out_detail, "it uses %.1f%% of the tolerance, and %s uses %.1f%%",
             100 * values[IRG_SUSPECT], rival, 100 * values[IRG_RIVAL]);
  } else {
    irg_fail(out_detail, "it takes %.3g ms, %.3g times the %.3g ms of %s",
             values[IRG_SUSPECT] / 1e6, ratio_of(scores), values[IRG_RIVAL] / 1e6, rival);
  }
}
