#include "result/measure.h"

#include <string.h>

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
