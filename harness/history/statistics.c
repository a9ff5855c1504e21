#include "history/statistics.h"

#include <math.h>

// Hoare's selection: afterwards nothing before `rank` is larger than it, nor anything after
// smaller.
static double select_rank(double *values, int count, int rank) {
  for (int low = 0, high = count - 1; low < high;) {
    double pivot = values[rank];
    int left = low;
    int right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      double held = values[left];
      values[left++] = values[right];
      values[right--] = held;
    }
    if (right < rank) low = left;
    if (left > rank) high = right;
  }
  return values[rank];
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

double irg_normal_limit(double probability) {
  double low = -40;
  double high = 40;
  while (high - low > 1e-7) {
    double middle = (low + high) / 2;
    *(erfc(middle * M_SQRT1_2) / 2 > probability ? &low : &high) = middle;
  }
  return low;
}

// Wallace's approximation.
double irg_z_of_t(double t, double freedom) {
  return copysign(sqrt((freedom - 0.5) * log1p(t * t / freedom)), t);
}

double irg_t_of_z(double z, double freedom) {
  return copysign(sqrt(freedom * expm1(z * z / (freedom - 0.5))), z);
}
