// Inside the history: how the table of measures is stored, in columns and among the metrics.
#ifndef IRGATE_HISTORY_VALUES_H
#define IRGATE_HISTORY_VALUES_H

#include "base/text.h"
#include "history/database.h"

// For a list in SQL: each measure's column, and then the metrics.
#define IRG_SQL_COLUMN(text) text ", "
#define IRG_SQL_IN_METRICS(text)
#define IRG_SQL_AS_NAME(id, storage, key, ...) IRG_SQL_##storage(key)
#define IRG_SQL_AS_PARAMETER(id, storage, ...) IRG_SQL_##storage("?")
#define IRG_VALUE_COLUMNS IRG_MEASURE_TABLE(IRG_SQL_AS_NAME) "metrics"

// All of a result but its keys. The values come last.
#define IRG_RESULT_COLUMNS                                                                  \
  "status, expected, phase, file, oracle, max_abs, latency_ns, batch, samples_ns, source, " \
  "generated, expectation, message, reproduce, localize, detects, needed, input_set, "      \
  "yardstick, code, control_ratio, takes, breakdown, " IRG_VALUE_COLUMNS
#define IRG_RESULT_PARAMETERS                                                                \
  "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, " IRG_MEASURE_TABLE( \
      IRG_SQL_AS_PARAMETER) "?"

// Sets a parameter for each of IRG_VALUE_COLUMNS, and counts them. Free `*out_text` afterwards.
int irg_bind_values(const irg_result *result, irg_sql_value out_parameters[IRG_MEASURE_COUNT],
                    char **out_text);

// Shows `take` each value that was measured, from the IRG_VALUE_COLUMNS that start at `column`.
// `metric` means something only for IRG_MEASURE_METRIC.
typedef void irg_value_taker(void *context, irg_measure measure, irg_view metric, double value);
void irg_read_values(sqlite3_stmt *row, int column, irg_value_taker *take, void *context);

#endif
