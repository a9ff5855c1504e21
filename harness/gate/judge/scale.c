#include "gate/judge/scale.h"

#include <math.h>

// An exact result uses none of its tolerance, and differences far below this share mean nothing.
static const double accuracy_offset = 0.01;

// A metric may be zero or negative. asinh is a logarithm but for values around this size.
static const double metric_unit = 1e-9;

double irg_to_scale(irg_measure measure, double value) {
  if (measure == IRG_MEASURE_METRIC) return asinh(IRG_CLAMP(value, -1e290, 1e290) / metric_unit);
  return log(measure == IRG_MEASURE_ACCURACY ? value + accuracy_offset : value);
}

double irg_from_scale(irg_measure measure, double scaled) {
  if (measure == IRG_MEASURE_METRIC) return sinh(scaled) * metric_unit;
  if (measure != IRG_MEASURE_ACCURACY) return exp(scaled);
  double value = exp(scaled) - accuracy_offset;
  return value > 1e-12 ? value : 0;
}

double irg_least_rise(irg_measure measure, double scaled, double least_effect) {
  // What the clock's rounding, one interruption, or one of the allocator's whims is worth.
  const double least_latency_ns = 5;
  const double least_compile_ns = 2e6;
  const double least_memory_bytes = 4 << 20;
  // Any change in the order of a sum moves the worst element's error by tens of percent.
  const double least_error_growth = 0.5;
  switch (measure) {
    case IRG_MEASURE_ACCURACY: return log1p(fmax(least_effect, least_error_growth));
    case IRG_MEASURE_COMPILE_TIME: return log1p(fmax(least_effect, least_compile_ns / exp(scaled)));
    case IRG_MEASURE_MEMORY: return log1p(fmax(least_effect, least_memory_bytes / exp(scaled)));
    case IRG_MEASURE_LATENCY: return log1p(fmax(least_effect, least_latency_ns / exp(scaled)));
    default: return log1p(least_effect);
  }
}

// Compile time is measured once a run, and a busy machine can take the core away for this long.
double irg_least_lone_rise(irg_measure measure, double scaled, double least_effect) {
  const double longest_interruption_ns = 25e6;
  double least = irg_least_rise(measure, scaled, least_effect);
  if (measure != IRG_MEASURE_COMPILE_TIME) return least;
  return fmax(least, log1p(longest_interruption_ns / exp(scaled)));
}
