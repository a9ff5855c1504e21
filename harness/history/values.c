#include "history/values.h"

#include <string.h>

int irg_bind_values(const irg_result *result, irg_sql_value out_parameters[IRG_MEASURE_COUNT],
                    char **out_text) {
  json_t *metrics = json_object();
  json_object_update(metrics, result->metrics);
  int count = 0;
  for (irg_measure measure = IRG_MEASURE_ACCURACY; measure < IRG_MEASURE_METRIC; measure++) {
    if (irg_measures[measure].has_column) {
      out_parameters[count++] = IRG_SQL_REAL(irg_result_value(result, measure));
    } else if (result->costs[measure]) {
      json_object_set_new(metrics, irg_measures[measure].key, json_integer(result->costs[measure]));
    }
  }
  *out_text = json_object_size(metrics) ? json_dumps(metrics, JSON_COMPACT) : NULL;
  json_decref(metrics);
  out_parameters[count++] = IRG_SQL_TEXT(*out_text);
  return count;
}

static void take_metric(irg_view name, double value, irg_value_taker *take, void *context) {
  irg_measure measure = IRG_MEASURE_METRIC;
  IRG_EACH_COST(cost) {
    if (!irg_measures[cost].has_column && irg_view_is(name, irg_measures[cost].key)) measure = cost;
  }
  if (measure == IRG_MEASURE_METRIC || value > 0) take(context, measure, name, value);
}

// Takes {"name":1,"other":2.5} as irgate writes it. A year has millions of these, and building a
// tree for each would take longer than all the rest of the gate. Returns where it stopped.
static const char *read_plain_metrics(const char *text, irg_value_taker *take, void *context) {
  for (char separator = '{'; text[0] == separator && text[1] == '"'; separator = ',') {
    irg_view name = {text + 2, strcspn(text + 2, "\"\\")};
    const char *rest = name.data + name.length;
    if (rest[0] != '"' || rest[1] != ':') break;
    char *end = NULL;
    double value = (double)strtoll(rest + 2, &end, 10);
    bool is_short_integer = end - rest < 18 && (*end == ',' || *end == '}');
    if (!is_short_integer) value = strtod(rest + 2, &end);
    if (end == rest + 2) break;
    take_metric(name, value, take, context);
    text = end;
  }
  return text;
}

void irg_read_values(sqlite3_stmt *row, int column, irg_value_taker *take, void *context) {
  for (irg_measure measure = IRG_MEASURE_ACCURACY; measure < IRG_MEASURE_METRIC; measure++) {
    if (!irg_measures[measure].has_column) continue;
    bool may_be_zero =
        measure == IRG_MEASURE_ACCURACY && sqlite3_column_type(row, column) != SQLITE_NULL;
    double value = sqlite3_column_double(row, column++);
    if (value > 0 || (may_be_zero && value == 0)) take(context, measure, (irg_view){0}, value);
  }
  const char *text = (const char *)sqlite3_column_text(row, column);
  if (text) text = read_plain_metrics(text, take, context);
  if (!text || !text[0] || text[0] == '}') return;
  char *rest = irg_format("{%s", text + 1);
  json_t *metrics = json_loads(rest, 0, NULL);
  free(rest);
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(metrics, name, value) {
    if (json_is_number(value))
      take_metric(irg_view_of(name), json_number_value(value), take, context);
  }
  json_decref(metrics);
}
