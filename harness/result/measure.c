#include "result/measure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { IN_METRICS, COLUMN };
#define AS_ROW(id, storage, ...) [IRG_MEASURE_##id] = {storage == COLUMN, __VA_ARGS__},

const irg_measure_info irg_measures[IRG_MEASURE_COUNT] = {
    [IRG_MEASURE_STATUS] = {.name = "status", .title = "status"},
    [IRG_MEASURE_MISSING] = {.name = "missing"},
    IRG_MEASURE_TABLE(AS_ROW)};

bool irg_measure_from_name(const char *name, irg_measure *out_measure) {
  for (*out_measure = 0; *out_measure < IRG_MEASURE_COUNT; ++*out_measure) {
    if (strcmp(name, irg_measure_name(*out_measure)) == 0) return true;
  }
  return false;
}

int irg_measure_order(irg_measure a, const char *a_metric, irg_measure b, const char *b_metric) {
  if (a != b || a_metric == b_metric) return (int)a - (int)b;
  return strcmp(a_metric ? a_metric : "", b_metric ? b_metric : "");
}

// An exact result uses none of its tolerance, and differences far below this share mean nothing.
static const double accuracy_offset = 0.01;

// A metric may be zero or negative. asinh is a logarithm but for values around this size.
static const double metric_unit = 1e-9;

double irg_to_scale(irg_measure measure, double value) {
  if (isnan(value)) return NAN;
  if (measure == IRG_MEASURE_METRIC) return asinh(IRG_CLAMP(value, -1e290, 1e290) / metric_unit);
  return log(measure == IRG_MEASURE_ACCURACY ? value + accuracy_offset : value);
}

double irg_from_scale(irg_measure measure, double scaled) {
  if (measure == IRG_MEASURE_METRIC) return sinh(scaled) * metric_unit;
  if (measure != IRG_MEASURE_ACCURACY) return exp(scaled);
  double value = exp(scaled) - accuracy_offset;
  return value > 1e-12 ? value : 0;
}

double irg_least_noise(irg_measure measure, double value) {
  const irg_measure_info *info = &irg_measures[measure];
  return hypot(info->noise.share, fmin(info->noise.amount / value, info->noise.most));
}

bool irg_is_count(const char *metric, double a, double b) {
  return metric && a == floor(a) && b == floor(b) &&
         !irg_view_ends_with(irg_view_of(metric), "_ns");
}

double irg_least_rise(irg_measure measure, double scaled, double least_effect) {
  const irg_measure_info *info = &irg_measures[measure];
  double share = fmax(least_effect, info->least_effect);
  return log1p(info->least_rise > 0 ? fmax(share, info->least_rise / exp(scaled)) : share);
}

double irg_least_lone_rise(irg_measure measure, double scaled, double least_effect) {
  double least = irg_least_rise(measure, scaled, least_effect);
  double lone = irg_measures[measure].least_lone_rise;
  return lone > 0 ? fmax(least, log1p(lone / exp(scaled))) : least;
}

irg_share_label irg_relative_error_label(double share) {
  irg_share_label label;
  if (share >= 0.995) {
    (void)snprintf(label.text, sizeof label.text, "100%%");
  } else if (share >= 1e-4) {
    (void)snprintf(label.text, sizeof label.text, "%.2g%%", 100 * share);
  } else {
    (void)snprintf(label.text, sizeof label.text, "%.2g", share);
  }
  return label;
}
