// Estimates of the logarithm of a time, or of a ratio of times, with their uncertainty.
#ifndef IRGATE_BASE_ESTIMATE_H
#define IRGATE_BASE_ESTIMATE_H

// Zero-initialise it, and add its sources of doubt.
typedef struct {
  double value, variance;
  double variance_doubt;  // Welch and Satterthwaite's sum, which gives the degrees of freedom.
} irg_estimate;

void irg_estimate_add_doubt(irg_estimate *estimate, double deviation, double freedom);

// Adds `weight` times an independent estimate.
void irg_estimate_add(irg_estimate *sum, const irg_estimate *term, double weight);

// Half the width of the interval that the truth is above with probability `chance`, and below too.
double irg_estimate_margin(const irg_estimate *estimate, double chance);

// The deviation of the logarithms of samples, from their faster half, which outliers do not reach.
double irg_spread_of_time(const double *samples_ns, int count);

// Of the lower quartile of at least one sample.
irg_estimate irg_estimate_time(const double *samples_ns, int count);

// Of the median of `b[i] / a[i]`, for samples that were taken in turns.
irg_estimate irg_estimate_paired_ratio(const double *a_ns, const double *b_ns, int count);

// Of their trimmed mean, which needs fewer pairs if outliers are few.
irg_estimate irg_estimate_trimmed_ratio(const double *a_ns, const double *b_ns, int count);

#endif
