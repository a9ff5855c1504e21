#include "base/estimate.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/statistics.h"

void irg_estimate_add_doubt(irg_estimate *estimate, double deviation, double freedom) {
  estimate->variance += deviation * deviation;
  estimate->variance_doubt += pow(deviation, 4) / fmax(freedom, 1);
}

void irg_estimate_add(irg_estimate *sum, const irg_estimate *term, double weight) {
  sum->value += weight * term->value;
  sum->variance += weight * weight * term->variance;
  sum->variance_doubt += pow(weight, 4) * term->variance_doubt;
}

double irg_estimate_margin(const irg_estimate *estimate, double chance) {
  if (estimate->variance == 0) return 0;
  double freedom = estimate->variance * estimate->variance / estimate->variance_doubt;
  return irg_t_of_z(irg_normal_limit(chance), IRG_CLAMP(freedom, 2, 1e4)) *
         sqrt(estimate->variance);
}

// Where a normal sample of this rank is expected, by Blom's formula.
static double normal_score(int rank, int count) {
  return -irg_normal_limit((rank + 0.625) / (count + 0.25));
}

double irg_spread_of_time(const double *samples_ns, int count) {
  if (count < 2) return 0;
  double *sorted = IRG_NEW(double, count);
  memcpy(sorted, samples_ns, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, irg_ascending_reals);
  int low = count / 16;
  int middle = IRG_MAX((count - 1) / 2, 1);
  double distance = log(sorted[middle] / sorted[low]);
  free(sorted);
  return distance / (normal_score(middle, count) - normal_score(low, count));
}

irg_estimate irg_estimate_time(const double *samples_ns, int count) {
  const double quartile_error = 1.36;  // Times the deviation over the root of the count.
  double *logs = IRG_NEW(double, count);
  for (int i = 0; i < count; i++) logs[i] = log(samples_ns[i]);
  irg_estimate estimate = {.value = irg_lower_quartile(logs, count)};
  irg_estimate_add_doubt(
      &estimate, quartile_error * irg_spread_of_time(samples_ns, count) / sqrt(count), count / 2.0);
  free(logs);
  return estimate;
}

static double *sorted_log_ratios(const double *a_ns, const double *b_ns, int count) {
  double *logs = IRG_NEW(double, count);
  for (int i = 0; i < count; i++) logs[i] = log(b_ns[i] / a_ns[i]);
  qsort(logs, count, sizeof *logs, irg_ascending_reals);
  return logs;
}

// Its error is Yuen's, from the values that are left when the ends are drawn in.
irg_estimate irg_estimate_trimmed_ratio(const double *a_ns, const double *b_ns, int count) {
  double *logs = sorted_log_ratios(a_ns, b_ns, count);
  int cut = 3 * count / 10;
  int kept = count - 2 * cut;
  double sum = 0;
  for (int i = cut; i < count - cut; i++) sum += logs[i];
  double centre = (sum + cut * (logs[cut] + logs[count - 1 - cut])) / count;
  double squares = 0;
  for (int i = 0; i < count; i++)
    squares += pow(logs[IRG_CLAMP(i, cut, count - 1 - cut)] - centre, 2);
  free(logs);
  irg_estimate estimate = {.value = sum / kept};
  if (kept > 1) irg_estimate_add_doubt(&estimate, sqrt(squares / kept / (kept - 1)), kept - 1);
  return estimate;
}

irg_estimate irg_estimate_paired_ratio(const double *a_ns, const double *b_ns, int count) {
  const double median_error = 1.253;
  double *logs = sorted_log_ratios(a_ns, b_ns, count);
  irg_estimate estimate = {.value = (logs[(count - 1) / 2] + logs[count / 2]) / 2};
  // The quartiles, unlike the median distance, notice ratios that fall into two groups.
  int low = count / 4;
  int high = count - 1 - low;
  double deviation = count > 1 ? (logs[high] - logs[low]) / (2 * normal_score(high, count)) : 0;
  irg_estimate_add_doubt(&estimate, median_error * deviation / sqrt(IRG_MAX(count - 1, 1)),
                         count / 2.0);
  free(logs);
  return estimate;
}
