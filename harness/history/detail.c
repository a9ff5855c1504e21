// One result in full, for the dashboard.
#include "base/text.h"
#include "history/values.h"

// A reader's double would round a large seed.
static const char detail_query[] =
    "SELECT phase, file, oracle, max_abs, latency_ns, batch, samples_ns, source, generated,"
    "  expectation, message, reproduce, localize, fingerprint, ops, CAST(seed AS TEXT) AS seed, "
    "dim, detects, needed, input_set, yardstick, code, takes, breakdown," IRG_VALUE_COLUMNS
    " FROM results JOIN shards ON shards.id = shard"
    "  LEFT JOIN programs ON programs.id = program WHERE shard = ? AND series = ?";

enum { VALUES = 24 };

static json_t *column_json(sqlite3_stmt *row, int column) {
  switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER: return json_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT: return irg_json_number(sqlite3_column_double(row, column));
    default: break;
  }
  const char *text = (const char *)sqlite3_column_text(row, column);
  bool holds_json =
      irg_view_among(irg_view_of(sqlite3_column_name(row, column)), "samples_ns ops breakdown");
  return holds_json ? json_loads(text, 0, NULL) : irg_json_text(text);
}

static void take_value(void *detail, irg_measure measure, irg_view metric, double value) {
  (void)metric;
  if (measure == IRG_MEASURE_METRIC) return;
  json_object_set_new(detail, irg_measures[measure].key, irg_json_number(value));
}

static void read_row(sqlite3_stmt *row, void *detail) {
  for (int column = 0; column < VALUES; column++) {
    if (sqlite3_column_type(row, column) == SQLITE_NULL) continue;
    json_object_set_new(detail, sqlite3_column_name(row, column), column_json(row, column));
  }
  irg_read_values(row, VALUES, take_value, detail);
}

json_t *irg_history_read_detail(irg_history *history, int64_t shard_id, int64_t series_id,
                                irg_error *error) {
  json_t *detail = json_object();
  if (irg_database_query(history, detail_query,
                         IRG_SQL_VALUES(IRG_SQL_INTEGER(shard_id), IRG_SQL_INTEGER(series_id)),
                         read_row, detail, error)) {
    return detail;
  }
  json_decref(detail);
  return NULL;
}
