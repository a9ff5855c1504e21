// Results are stored by shard and kept by series. A thread takes a few series at a time through all
// the shards, which keeps them in its processor's cache.
#include "history/points.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/map.h"
#include "base/parallel.h"
#include "history/values.h"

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
  const char *yardstick;           // Of the row being read.
  IRG_VECTOR(const char *) names;  // Of metrics and yardsticks.
  irg_map name_indices;
  bool failed;
  irg_error error;
};

irg_series *irg_series_seek(irg_series_cursor *cursor, int64_t id) {
  for (; cursor->left && (*cursor->next)->id < id; cursor->left--) cursor->next++;
  return cursor->left && (*cursor->next)->id == id ? *cursor->next : NULL;
}

static const char *intern_name(reader *self, irg_view name) {
  int index = irg_map_get(&self->name_indices, name);
  if (index != IRG_ABSENT) return self->names.items[index];
  pthread_mutex_lock(&self->all->arena_lock);
  const char *copy = irg_arena_text(&self->all->past->arena, name.data, name.length);
  pthread_mutex_unlock(&self->all->arena_lock);
  irg_map_put(&self->name_indices, irg_view_of(copy), self->names.count);
  IRG_PUSH(self->names, copy);
  return copy;
}

// Each column costs time in each of a year's millions of rows, so most shards leave two out.
#define RESULTS_QUERY(more)                                                            \
  "SELECT series, program, status, expected, yardstick, code, " IRG_VALUE_COLUMNS more \
  " FROM results WHERE shard = ? AND series BETWEEN ? AND ? ORDER BY series"
static const char plain_query[] = RESULTS_QUERY("");
static const char controlled_query[] = RESULTS_QUERY(", control_ratio, takes");

enum { SERIES, PROGRAM, STATUS, EXPECTED, YARDSTICK, CODE, VALUES };

// Before the latest point gets its accuracy. One that has none, such as a crash, changes nothing.
static void take_yardstick(reader *self, irg_series *series) {
  if (irg_same_yardstick(series->yardstick, self->yardstick)) return;
  series->yardstick = self->yardstick ? intern_name(self, irg_view_of(self->yardstick)) : NULL;
  series->points.items[series->points.count - 1].has_new_yardstick =
      irg_series_track(series, IRG_MEASURE_ACCURACY, NULL) != NULL;
}

// A series mostly has the metric already, and that is quicker to find than its name.
static const char *metric_named(reader *self, const irg_series *series, irg_view name) {
  for (int i = series->tracks.count - 1; i >= 0; i--) {
    const char *known = series->tracks.items[i].metric;
    if (known && strncmp(known, name.data, name.length) == 0 && !known[name.length]) return known;
  }
  return intern_name(self, name);
}

static void take_value(void *context, irg_measure measure, irg_view metric, double value) {
  reader *self = context;
  irg_series *series = *self->cursor.next;
  if (measure == IRG_MEASURE_ACCURACY && isfinite(value)) take_yardstick(self, series);
  irg_series_set_value(series, measure,
                       measure == IRG_MEASURE_METRIC ? metric_named(self, series, metric) : NULL,
                       value);
}

static void read_control_ratios(sqlite3_stmt *row, irg_series *series, int run) {
  int last = sqlite3_column_count(row) - 1;
  double ratio = sqlite3_column_double(row, last - 1);
  if (!(ratio > 0)) return;
  irg_series_set_value(series, IRG_MEASURE_LATENCY, IRG_AGAINST_CONTROL, ratio);
  const char *text = (const char *)sqlite3_column_text(row, last);
  json_t *takes = text ? json_loads(text, 0, NULL) : NULL;
  const json_t *list = json_object_get(takes, IRG_AGAINST_CONTROL);
  irg_control_takes taken = {.run = run};
  for (size_t i = 0; i < json_array_size(list) && taken.count < IRG_MOST_TAKES; i++) {
    double each = json_number_value(json_array_get(list, i));
    if (each > 0) taken.ratios[taken.count++] = each;
  }
  if (taken.count > 1) IRG_PUSH(series->takes, taken);
  json_decref(takes);
}

static uint32_t code_at(sqlite3_stmt *row) {
  const char *hex = (const char *)sqlite3_column_text(row, CODE);
  return hex ? (uint32_t)strtoull(hex, NULL, 16) : 0;
}

static void read_result(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = irg_series_seek(&self->cursor, sqlite3_column_int64(row, SERIES));
  if (!series) return;
  irg_point point = {self->all->past->shards.items[self->shard].run,
                     self->shard,
                     sqlite3_column_int(row, PROGRAM),
                     (uint8_t)irg_column_status(row, STATUS),
                     .expected = sqlite3_column_int(row, EXPECTED) != 0,
                     .code = code_at(row)};
  if (series->points.count) {
    // Shards that overlap give a series twice. The worse status counts.
    irg_point *latest = &series->points.items[series->points.count - 1];
    if (latest->run == point.run) {
      point.has_new_yardstick = latest->has_new_yardstick;  // The first one's values stay.
      if (point.status < latest->status) *latest = point;
      return;
    }
  }
  if (series->points.count == 0)
    irg_series_reserve(series, IRG_MIN(self->all->past->runs.count - point.run, MOST_RESERVED));
  irg_series_add_point(series, point);
  if (irg_status_is_failure(point.status)) return;  // What a failure cost says nothing.
  self->yardstick = (const char *)sqlite3_column_text(row, YARDSTICK);
  irg_read_values(row, VALUES, take_value, self);
  if (self->all->past->shards.items[self->shard].control)
    read_control_ratios(row, series, point.run);
}

static void read_block(void *context, int block, int thread) {
  sweep *all = context;
  reader *self = &all->readers[thread];
  irg_series **first = all->series.next + block * SERIES_AT_ONCE;
  int count = IRG_MIN(all->series.left - block * SERIES_AT_ONCE, SERIES_AT_ONCE);
  for (self->shard = 0; !self->failed && self->shard < all->past->shards.count; self->shard++) {
    self->cursor = (irg_series_cursor){first, count};
    const irg_past_shard *shard = &all->past->shards.items[self->shard];
    self->failed = !irg_database_query(
        self->history, shard->control ? controlled_query : plain_query,
        IRG_SQL_VALUES(IRG_SQL_INTEGER(shard->id), IRG_SQL_INTEGER(first[0]->id),
                       IRG_SQL_INTEGER(first[count - 1]->id)),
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
    free(each->names.items);
    irg_map_free(&each->name_indices);
  }
  free(all.readers);
  return ok;
}
