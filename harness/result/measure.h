// What can get worse from one run to the next; lower is better. This one table drives the store,
// the gate, `compare`, the reports and the dashboard, so that none of them can overlook a measure.
//
// A new measure is a row before METRIC, kept IN_METRICS so that the schema stays as it is. Its
// value is what is reported under its key after timing, by the backend or by run/host_role.c.
#ifndef IRGATE_RESULT_MEASURE_H
#define IRGATE_RESULT_MEASURE_H

#include <stdbool.h>

// X(ID, COLUMN or IN_METRICS, KEY, the other members of irg_measure_info)
// clang-format off
#define IRG_MEASURE_TABLE(X) \
  /* Any change in the order of a sum moves the worst element's error by tens of percent. */ \
  X(ACCURACY, COLUMN, "budget_used", "accuracy", "error", "tolerance used", IRG_UNIT_SHARE, \
    .statistic = "worst element", .least_effect = 0.5, .least_rise = 0.05) \
  X(LATENCY, COLUMN, "latency_quartile_ns", "latency", "latency", "latency", IRG_UNIT_NS, \
    .statistic = "lower quartile", .least_rise = 5, .noise = {0.015, 40, 0.15}) \
  /* It is measured once a run, and a busy machine can take the core away for 25 ms. */ \
  X(COMPILE_TIME, COLUMN, "compile_ns", "compile_time", "compile time", "compile", IRG_UNIT_NS, \
    .statistic = "quickest compile", \
    .least_rise = 2e6, .least_lone_rise = 25e6, .noise = {0.07, 3e6, 0.5}) \
  /* A worker keeps some of what its earlier cases allocated: jaxlib a third of a megabyte each. */ \
  X(MEMORY, COLUMN, "peak_memory_bytes", "memory", "peak memory", "memory", IRG_UNIT_BYTES, \
    .statistic = "most resident", \
    .least_rise = 4 << 20, .noise = {0.03, 2 << 20, 0.5, 256 << 10}) \
  /* Any other figure of a backend's, known by its own name. Counts have no noise. */ \
  X(METRIC, IN_METRICS, "", "metric", "metric", "metric", IRG_UNIT_NONE, .noise = {0.07})
// clang-format on

#define IRG_AS_MEASURE(id, ...) IRG_MEASURE_##id,
typedef enum {
  IRG_MEASURE_STATUS,  // These two get worse too, but are no numbers: they have only names.
  IRG_MEASURE_MISSING,
  IRG_MEASURE_TABLE(IRG_AS_MEASURE) IRG_MEASURE_COUNT,
} irg_measure;

// For a message: "status, missing, accuracy, ...".
#define IRG_AS_LISTED_NAME(id, storage, key, name, ...) ", " name
#define IRG_MEASURE_NAMES "status, missing" IRG_MEASURE_TABLE(IRG_AS_LISTED_NAME)

// A cost is a positive whole number that is measured once, while a case is timed.
static inline bool irg_is_cost(irg_measure measure) {
  return measure > IRG_MEASURE_LATENCY && measure < IRG_MEASURE_METRIC;
}
#define IRG_EACH_COST(cost) \
  for (irg_measure cost = IRG_MEASURE_LATENCY + 1; irg_is_cost(cost); cost++)

// Times, and only they, follow the machine's speed.
typedef enum { IRG_UNIT_NONE, IRG_UNIT_SHARE, IRG_UNIT_NS, IRG_UNIT_BYTES } irg_unit;

typedef struct {
  bool has_column;              // In the history. Otherwise it is stored among the metrics.
  const char *key;              // Its name there, and a cost's in `run --json` and the backend ABI.
  const char *name;             // The `kind` of a change, in JSON and in acceptances.
  const char *title, *heading;  // For a sentence, and for a narrow column.
  irg_unit unit;
  const char *statistic;  // What a run's one value is, or NULL.

  // A smaller rise is no regression: as a share, in the unit, and in the unit if one run shows it.
  double least_effect, least_rise, least_lone_rise;

  // The deviation between two processes that is assumed: a share of the value, and an amount
  // in the unit that counts for at most `most` of the value; and an amount for each case that only
  // one of them may have run before.
  struct {
    double share, amount, most, inherited;
  } noise;
} irg_measure_info;

extern const irg_measure_info irg_measures[IRG_MEASURE_COUNT];

static inline const char *irg_measure_name(irg_measure measure) {
  return irg_measures[measure].name;
}
static inline bool irg_is_time(irg_measure measure) {
  return irg_measures[measure].unit == IRG_UNIT_NS;
}
bool irg_measure_from_name(const char *name, irg_measure *out_measure);

// In place of a metric's name, this marks a latency that is a ratio to the control's.
#define IRG_AGAINST_CONTROL "control_ratio"
static inline bool irg_is_against_control(irg_measure measure, const char *metric) {
  return measure == IRG_MEASURE_LATENCY && metric;
}

// By measure, and then by the name of the metric, which other measures lack.
int irg_measure_order(irg_measure a, const char *a_metric, irg_measure b, const char *b_metric);

// A relative error as people say it: "4.2%", "0.03%", "1.2e-07".
typedef struct {
  char text[16];
} irg_share_label;

irg_share_label irg_relative_error_label(double share);

// Measures are judged on a logarithmic scale, so that noise and effects are shares of the value.
double irg_to_scale(irg_measure measure, double value);
double irg_from_scale(irg_measure measure, double scaled);

// The least deviation between two processes that is assumed of a value, on that scale. Samples say
// nothing of what differs between them, such as where their memory lies.
double irg_least_noise(irg_measure measure, double value);

// A metric in whole numbers counts something, unless its name says that it is a time.
bool irg_is_count(const char *metric, double a, double b);

// The smallest rise from `scaled` that matters.
double irg_least_rise(irg_measure measure, double scaled, double least_effect);

// The same for a rise that only one run has shown.
double irg_least_lone_rise(irg_measure measure, double scaled, double least_effect);

#endif
