// Results are stored by shard and kept by series. A thread takes a few series at a time through all
// the shards, which keeps them in its processor's cache.
#include "history/points.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/map.h"
#include "base/parallel.h"
#include "history/database.h"

enum { SERIES_AT_ONCE = 256, MOST_RESERVED = 512 };

typedef struct reader reader;

typedef struct {
  irg_past *past;
  pthread_mutex_t arena_lock;
  irg_series_cursor series;
  reader *readers;
} sweep;

// One thread's.
struct reader {
  sweep *all;
  irg_history *history;
  irg_series_cursor cursor;
  int shard;
  IRG_VECTOR(const char *) metrics;
  irg_map metric_indices;
  bool failed;
  irg_error error;
};

irg_series *irg_series_seek(irg_series_cursor *cursor, int64_t id) {
  for (; cursor->left && (*cursor->next)->id < id; cursor->left--) cursor->next++;
  return cursor->left && (*cursor->next)->id == id ? *cursor->next : NULL;
}

static const char *intern_metric(reader *self, irg_view name) {
  int index = irg_map_get(&self->metric_indices, name);
  if (index != IRG_ABSENT) return self->metrics.items[index];
  pthread_mutex_lock(&self->all->arena_lock);
  const char *copy = irg_arena_text(&self->all->past->arena, name.data, name.length);
  pthread_mutex_unlock(&self->all->arena_lock);
  irg_map_put(&self->metric_indices, irg_view_of(copy), self->metrics.count);
  IRG_PUSH(self->metrics, copy);
  return copy;
}

// Takes {"name":1,"other":2.5} as irgate writes it. A year has millions of these, and building a
// tree for each would take longer than all the rest of the gate.
static bool read_plain_metrics(reader *self, irg_series *series, const char *text) {
  for (char separator = '{'; text[0] == separator && text[1] == '"'; separator = ',') {
    irg_view name = {text + 2, strcspn(text + 2, "\"\\")};
    const char *rest = name.data + name.length;
    if (rest[0] != '"' || rest[1] != ':') return false;
    char *end = NULL;
    double value = (double)strtoll(rest + 2, &end, 10);
    bool is_short_integer = end - rest < 18 && (*end == ',' || *end == '}');
    if (!is_short_integer) value = strtod(rest + 2, &end);
    if (end == rest + 2) return false;
    irg_series_set_value(series, IRG_MEASURE_METRIC, intern_metric(self, name), value);
    text = end;
  }
  return text[0] == '}';
}

static void read_metrics(reader *self, irg_series *series, const char *text) {
  if (!text || read_plain_metrics(self, series, text)) return;
  json_t *metrics = json_loads(text, 0, NULL);
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(metrics, name, value) {
    if (!json_is_number(value)) continue;
    irg_series_set_value(series, IRG_MEASURE_METRIC, intern_metric(self, irg_view_of(name)),
                         json_number_value(value));
  }
  json_decref(metrics);
}

static const char results_query[] =
    "SELECT series, program, status, expected, budget_used, latency_quartile_ns, compile_ns,"
    "  peak_memory_bytes, metrics "
    "FROM results WHERE shard = ? AND series BETWEEN ? AND ? ORDER BY series";

enum { SERIES, PROGRAM, STATUS, EXPECTED, BUDGET, LATENCY, COMPILE, MEMORY, METRICS };

static void read_cost(irg_series *series, irg_measure measure, sqlite3_stmt *row, int column) {
  double value = sqlite3_column_double(row, column);
  if (value > 0) irg_series_set_value(series, measure, NULL, value);
}

static void read_result(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = irg_series_seek(&self->cursor, sqlite3_column_int64(row, SERIES));
  if (!series) return;
  irg_point point = {self->all->past->shards.items[self->shard].run, self->shard,
                     sqlite3_column_int(row, PROGRAM), (uint8_t)irg_column_status(row, STATUS),
                     sqlite3_column_int(row, EXPECTED) != 0};
  if (series->points.count) {
    // Shards that overlap give a series twice. The worse status counts.
    irg_point *latest = &series->points.items[series->points.count - 1];
    if (latest->run == point.run) {
      if (point.status < latest->status) *latest = point;
      return;
    }
  }
  if (series->points.count == 0)
    irg_series_reserve(series, IRG_MIN(self->all->past->runs.count - point.run, MOST_RESERVED));
  irg_series_add_point(series, point);
  if (point.status < IRG_STATUS_WEAK) return;  // What a failure cost says nothing.
  if (sqlite3_column_type(row, BUDGET) != SQLITE_NULL) {
    irg_series_set_value(series, IRG_MEASURE_ACCURACY, NULL,
                         fabs(sqlite3_column_double(row, BUDGET)));
  }
  read_cost(series, IRG_MEASURE_LATENCY, row, LATENCY);
  read_cost(series, IRG_MEASURE_COMPILE_TIME, row, COMPILE);
  read_cost(series, IRG_MEASURE_MEMORY, row, MEMORY);
  read_metrics(self, series, (const char *)sqlite3_column_text(row, METRICS));
}

static void read_block(void *context, int block, int thread) {
  sweep *all = context;
  reader *self = &all->readers[thread];
  irg_series **first = all->series.next + block * SERIES_AT_ONCE;
  int count = IRG_MIN(all->series.left - block * SERIES_AT_ONCE, SERIES_AT_ONCE);
  for (self->shard = 0; !self->failed && self->shard < all->past->shards.count; self->shard++) {
    self->cursor = (irg_series_cursor){first, count};
    self->failed = !irg_database_query(
        self->history, results_query,
        IRG_SQL_VALUES(IRG_SQL_INTEGER(all->past->shards.items[self->shard].id),
                       IRG_SQL_INTEGER(first[0]->id), IRG_SQL_INTEGER(first[count - 1]->id)),
        read_result, self, &self->error);
  }
}

// The other threads' connections may see a later state of the file. That differs only in results
// added to a shard that the past already has as unfinished, or in runs pruned meanwhile.
bool irg_read_points(irg_history *history, irg_past *past, irg_series_cursor series,
                     irg_error *error) {
  int wanted = irg_threads_for((int64_t)series.left * past->runs.count);
  sweep all = {past, PTHREAD_MUTEX_INITIALIZER, series, IRG_NEW(reader, wanted)};
  int threads = 0;
  for (; threads < wanted; threads++) {
    irg_history *own = threads ? irg_history_open(history->path, IRG_HISTORY_READ, error) : history;
    if (!own) break;
    all.readers[threads] = (reader){.all = &all, .history = own};
  }
  irg_parallel_for(IRG_CEIL_DIV(series.left, SERIES_AT_ONCE), threads, read_block, &all);
  bool ok = true;
  for (int i = 0; i < threads; i++) {
    reader *each = &all.readers[i];
    if (each->failed) *error = each->error;
    ok = ok && !each->failed;
    if (i) irg_history_close(each->history);
    free(each->metrics.items);
    irg_map_free(&each->metric_indices);
  }
  free(all.readers);
  return ok;
}
