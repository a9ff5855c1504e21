#include "base/statistics.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

int irg_ascending_integers(const void *left, const void *right) {
  int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
  return (a > b) - (a < b);
}

int irg_ascending_reals(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

int irg_ascending_strings(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// Moves the values below the pivot, or with `or_equal` those up to it, to the front, and counts
// them. It has no branch for noise to mispredict.
static int partition(double *values, int count, double pivot, bool or_equal) {
  int front = 0;
  for (int i = 0; i < count; i++) {
    double value = values[i];
    values[i] = values[front];
    values[front] = value;
    front += or_equal ? !(value > pivot) : value < pivot;
  }
  return front;
}

// Afterwards nothing before `rank` is larger than the value there, nor anything after it smaller.
static double select_rank(double *values, int count, int rank) {
  for (;;) {
    double pivot = values[count / 2];
    int below = partition(values, count, pivot, false);
    if (rank < below) {
      count = below;
      continue;
    }
    int up_to = below + partition(values + below, count - below, pivot, true);
    if (rank < up_to) return pivot;
    values += up_to;
    count -= up_to;
    rank -= up_to;
  }
}

double irg_median(double *values, int count) {
  double upper = select_rank(values, count, count / 2);
  return count % 2 ? upper : (select_rank(values, count / 2, count / 2 - 1) + upper) / 2;
}

double irg_lower_quartile(double *values, int count) {
  return select_rank(values, count, (count - 1) / 4);
}

double irg_robust_deviation(double *values, int count, double centre) {
  const double normal_quartile = 0.6744897501960817;
  for (int i = 0; i < count; i++) values[i] = fabs(values[i] - centre);
  return irg_median(values, count) / normal_quartile;
}

// Newton's method on the logarithm of the tail, which is concave, so it converges from anywhere.
double irg_normal_limit(double probability) {
  double z = 2;
  for (double step = 1; fabs(step) > 1e-9;) {
    double tail = erfc(z * M_SQRT1_2) / 2;
    double density = exp(-z * z / 2) / sqrt(2 * M_PI);
    step = log(tail / probability) * tail / density;
    z += step;
  }
  return z;
}

// Wallace's approximation.
double irg_z_of_t(double t, double freedom) {
  return copysign(sqrt((freedom - 0.5) * log1p(t * t / freedom)), t);
}

double irg_t_of_z(double z, double freedom) {
  return copysign(sqrt(freedom * expm1(z * z / (freedom - 0.5))), z);
}
