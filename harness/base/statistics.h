// Order statistics, and the distributions that limits are drawn from.
#ifndef IRGATE_BASE_STATISTICS_H
#define IRGATE_BASE_STATISTICS_H

// Orders for qsort.
int irg_ascending_integers(const void *left, const void *right);  // Of int64_t.
int irg_ascending_reals(const void *left, const void *right);
int irg_ascending_strings(const void *left, const void *right);  // Of char *.

// These reorder `values`, of which there is at least one.
double irg_median(double *values, int count);

// Interference only ever adds time, so this is what the gate judges of a run's samples: it stands
// until three in four are disturbed.
double irg_lower_quartile(double *values, int count);

// The standard deviation, were the values normal, from their median distance to `centre`. It
// overwrites them.
double irg_robust_deviation(double *values, int count, double centre);

// The z that a standard normal variable exceeds with this probability, from 1e-30 to 0.999999.
double irg_normal_limit(double probability);

// Between Student's t with `freedom` degrees of freedom, at least 1, and the z that is as likely.
double irg_z_of_t(double t, double freedom);
double irg_t_of_z(double z, double freedom);

#endif
