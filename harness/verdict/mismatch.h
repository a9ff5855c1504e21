// Collects the elements of one output that miss their expected values, and words the report.
#ifndef IRGATE_VERDICT_MISMATCH_H
#define IRGATE_VERDICT_MISMATCH_H

#include <float.h>
#include <math.h>

#include "tensor/tensor.h"
#include "verdict/verdict.h"

enum { IRG_WORST_SHOWN = 4 };

typedef struct {
  int64_t element, position;
  double share, difference;
} irg_miss;

// Set the two tensors, of one type and shape, and zero the rest. Free it once it is reported.
typedef struct {
  const irg_tensor *actual, *expected;
  int64_t count;
  uint8_t *missed;                  // A bit for each element.
  irg_miss worst[IRG_WORST_SHOWN];  // The worst first.
} irg_mismatches;

// How far apart two numbers are: 0 for two NaNs or equal infinities, and infinite for any other
// pair that is not finite.
static inline double irg_distance(double a, double b) {
  if (isfinite(a) && isfinite(b)) return IRG_MIN(fabs(a - b), DBL_MAX);
  return a == b || (isnan(a) && isnan(b)) ? 0 : INFINITY;
}

// The same for the scalars at one position of two tensors of one kind. Unequal integers are at
// least 1 apart, however large.
double irg_scalar_distance(const irg_tensor *a, const irg_tensor *b, int64_t position);

// The same in steps of their float type, for two that are finite.
uint64_t irg_ulp_distance(const irg_tensor *a, const irg_tensor *b, int64_t position);

// `error` as a share of `bound`, where nothing of nothing is 0.
static inline double irg_budget_used(double error, double bound) {
  if (error == 0) return 0;
  return bound > 0 && isfinite(error) ? error / bound : INFINITY;
}

bool irg_has_nonzero(const irg_tensor *tensor);

// Counts a scalar towards the verdict's figures.
static inline void irg_verdict_measure(irg_verdict *verdict, double difference, double share) {
  if (isfinite(difference) && difference > verdict->max_abs) verdict->max_abs = difference;
  if (share > verdict->budget_used) verdict->budget_used = share;
}

// How many scalars are NaN or infinite.
int64_t irg_nonfinite_count(const irg_tensor *tensor);

// Positions are of scalars, and ascend.
void irg_mismatches_add(irg_mismatches *mismatches, int64_t position, double share);

void irg_mismatches_free(irg_mismatches *mismatches);

static inline bool irg_mismatches_has(const irg_mismatches *mismatches, int64_t element) {
  return mismatches->missed && (mismatches->missed[element / 8] >> element % 8 & 1);
}

// If there are any, fails the verdict with "SUBJECT: N of M elements COMPLAINT", the worst of them,
// their figures and their patterns. Without a subject, it spares the words.
void irg_mismatches_report(const irg_mismatches *mismatches, const char *subject,
                           const char *complaint, irg_verdict *verdict);

// What follows the first line of that report.
void irg_mismatches_detail(const irg_mismatches *mismatches, irg_verdict *verdict);

// Fails the verdict and returns false unless the two have one type and shape.
bool irg_verdict_require_type(irg_verdict *verdict, const char *subject, const irg_tensor *actual,
                              irg_element element, const irg_shape *shape);

#endif
