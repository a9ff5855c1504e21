#include "gate/takes.h"

#include <math.h>

#include "base/estimate.h"
#include "base/statistics.h"
#include "result/result.h"

// That a rise of the whole margin is called the same, at one look.
static const double chance_of_missing = 0.008;

// How many of the takes may have met a burst: none of up to four, and one of each three more.
static int most_spoiled(int count) { return IRG_MAX(count - 2, 0) / 3; }

static double variance_of(const irg_take *take, const irg_take_rule *rule) {
  const double steadiest = 1e-18;
  return fmax(take->variance + rule->deviation * rule->deviation, steadiest);
}

// Whether they are as close together as the rule expects, but for the few that may be spoiled.
static bool are_in_accord(const irg_take *takes, int count, const irg_take_rule *rule,
                          double median) {
  double misfits[IRG_MOST_TAKES] = {0};
  for (int i = 0; i < count; i++) {
    misfits[i] = pow(takes[i].value - median, 2) / variance_of(&takes[i], rule);
  }
  qsort(misfits, count, sizeof *misfits, irg_ascending_reals);
  int kept = count - most_spoiled(count);
  double sum = 0;
  for (int i = 0; i < kept; i++) sum += misfits[i];
  return sum <= 4 * kept;
}

// The weighted mean, whose variance is scaled by how well the takes agree. One take in a bad
// process must neither make a change nor hide one, so each is drawn in towards their median. Of a
// case that is far noisier than the rule expects, the rule says little.
static irg_estimate pool(const irg_take *takes, int count, const irg_take_rule *rule,
                         double most_trust) {
  const double reach = 2.5;
  const double least_trust = 2;
  double values[IRG_MOST_TAKES] = {0};
  double weights[IRG_MOST_TAKES] = {0};
  for (int i = 0; i < count; i++) values[i] = takes[i].value;
  double median = irg_median(values, count);
  double scatter = irg_robust_deviation(values, count, median);
  double weight = 0;
  double sum = 0;
  for (int i = 0; i < count; i++) {
    double variance = variance_of(&takes[i], rule);
    double furthest = reach * fmax(sqrt(variance), scatter);
    values[i] = IRG_CLAMP(takes[i].value, median - furthest, median + furthest);
    weights[i] = 1 / variance;
    weight += weights[i];
    sum += weights[i] * values[i];
  }
  irg_estimate mean = {.value = sum / weight};
  double misfit = 0;
  for (int i = 0; i < count; i++) misfit += weights[i] * pow(values[i] - mean.value, 2);
  double trust =
      are_in_accord(takes, count, rule, median) ? most_trust : fmin(most_trust, least_trust);
  double freedom = trust + count - 1;
  if (freedom > 0)
    irg_estimate_add_doubt(&mean, sqrt((trust + misfit) / freedom / weight), freedom);
  irg_estimate_add_doubt(&mean, sqrt(rule->common_variance), rule->freedom);
  return mean;
}

// Bursts are not normal, and two alike can outvote a third take. So whatever the test says, a
// change must show in all that cannot be spoiled.
static bool nearly_all_show(const irg_take *takes, int count, double change) {
  int dissenting = 0;
  for (int i = 0; i < count; i++) dissenting += takes[i].value / change < 0.25;
  return dissenting <= most_spoiled(count);
}

// No burst triples one side again and again. If that happens, the change strikes only some
// processes, and this is the plain mean; else 0.
static double intermittent_rise(const irg_take *takes, int count) {
  int tripled = 0;
  double sum = 0;
  for (int i = 0; i < count; i++) {
    tripled += takes[i].value >= log(3);
    sum += takes[i].value;
  }
  return tripled >= 2 && count - tripled > tripled ? sum / count : 0;
}

// A steady case among noisy ones need not bear their doubt, once it has enough takes of its own.
static double least_sure_change(const irg_take *takes, int count, const irg_take_rule *rule,
                                const irg_estimate *mean) {
  enum { ENOUGH_ALONE = 5 };
  double margin = irg_estimate_margin(mean, rule->chance);
  if (count < ENOUGH_ALONE) return margin;
  irg_estimate alone = pool(takes, count, rule, 0);
  return fmin(margin, irg_estimate_margin(&alone, rule->chance));
}

static double doubt_of_sameness(const irg_take *takes, int count, irg_take_rule rule) {
  rule.deviation = fmax(rule.deviation, rule.wary_deviation);
  return irg_normal_limit(chance_of_missing) *
         sqrt(pool(takes, count, &rule, rule.freedom).variance);
}

irg_decision irg_decide(const irg_take *takes, int count, const irg_take_rule *rule) {
  irg_estimate mean = pool(takes, count, rule, rule->freedom);
  double size = fabs(mean.value);
  double usual = irg_estimate_margin(&mean, 0.025);
  irg_decision decision = {IRG_INCONCLUSIVE, mean.value, mean.value - usual,
                           .high = mean.value + usual};
  double doubt = doubt_of_sameness(takes, count, *rule);
  // Three takes of a noisy case now and then agree by chance, but not on so large a change.
  int fewest = rule->fewest + (rule->freedom > 0 && size < log(1.5));
  double rise = rule->weighs_falls ? size : mean.value;
  double lurking = intermittent_rise(takes, count);
  if (count >= fewest && size >= fmax(rule->least, least_sure_change(takes, count, rule, &mean)) &&
      nearly_all_show(takes, count, mean.value)) {
    decision.conclusion = mean.value > 0 ? IRG_WORSE : IRG_BETTER;
  } else if (lurking > fmax(mean.value, rule->least)) {
    decision.value = lurking;
    decision.high = fmax(decision.high, lurking);
  } else if (size + doubt < rule->margin) {
    decision.conclusion = IRG_UNCHANGED;
  } else if (rise > -rule->margin) {
    // Once there have been a few, more go only to what still looks like a rise.
    decision.wants_more =
        rise + doubt >= rule->margin && (count <= rule->fewest || rise >= rule->least);
  } else {
    decision.wants_more = count <= rule->fewest;  // Good news fails no job, so it gets little time.
  }
  decision.wants_more &= count < IRG_MOST_TAKES;
  return decision;
}
