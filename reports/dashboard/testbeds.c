#include <math.h>
#include <string.h>

#include "base/map.h"
#include "reports/dashboard/data.h"

// A trend is the geometric mean over a testbed's series, chained from run to run: each series adds
// only its own steps, so a case that joins, leaves or is rewritten does not move it.
typedef struct {
  double log_steps;
  int measured;
  int joined, left;  // Series whose first step is here; those whose last was in the run before.
} trend_cell;

typedef struct {
  int shard;  // One that ran this testbed, plus 1; 0 if none did.
  int counts[IRG_STATE_COUNT];
  int unexpected;
  trend_cell trends[IRG_MEASURE_COUNT];
} testbed_run;

typedef struct {
  const irg_series *first_series;
  testbed_run *runs;  // One for each of the past's, and one more.
} testbed;

static void add_steps(testbed *self, const irg_series *series, irg_measure trend) {
  const irg_track *track = irg_series_track(series, trend, NULL);
  int previous = -1;
  for (int i = 0; track && i < series->points.count; i++) {
    if (!(track->values[i] > 0)) continue;
    const irg_point *point = &series->points.items[i];
    trend_cell *cell = &self->runs[point->run].trends[trend];
    cell->measured++;
    if (previous < 0) {
      self->runs[point->run + 1].trends[trend].joined++;
    } else if (series->points.items[previous].program == point->program) {
      cell->log_steps += log(track->values[i] / track->values[previous]);
    }
    previous = i;
  }
  if (previous >= 0) self->runs[series->points.items[previous].run + 1].trends[trend].left++;
}

static void add_series(testbed *self, const irg_past *past, const irg_series *series) {
  for (int i = 0; i < series->points.count; i++) {
    const irg_point *point = &series->points.items[i];
    testbed_run *run = &self->runs[point->run];
    run->shard = point->shard + 1;
    run->counts[irg_point_state(past, series, point)]++;
    run->unexpected += !point->expected;
  }
  for (irg_measure trend = IRG_MEASURE_LATENCY; trend < IRG_MEASURE_METRIC; trend++)
    add_steps(self, series, trend);
}

static json_t *trend_json(const testbed *self, int run_count, irg_measure trend) {
  double *levels = IRG_NEW(double, run_count);
  int count = 0;
  int alive = 0;
  double level = 0;
  for (int i = 0; i < run_count; i++) {
    const trend_cell *cell = &self->runs[i].trends[trend];
    alive += cell->joined - cell->left;
    if (alive) level += cell->log_steps / alive;
    if (self->runs[i].shard) levels[count++] = cell->measured ? exp(level) : NAN;
  }
  json_t *packed = irg_packed_json(levels, count);
  free(levels);
  return packed;
}

static bool same_build(const irg_backend_record *a, const irg_backend_record *b) {
  return strcmp(a->kind, b->kind) == 0 && strcmp(a->version, b->version) == 0 &&
         strcmp(a->options, b->options) == 0 && a->emulated == b->emulated;
}

static json_t *versions_json(const testbed *self, const irg_past *past) {
  json_t *versions = json_array();
  const irg_backend_record *last = NULL;
  for (int i = 0; i < past->runs.count; i++) {
    if (!self->runs[i].shard) continue;
    const irg_backend_record *backend = irg_shard_backend(
        &past->shards.items[self->runs[i].shard - 1], self->first_series->backend);
    if (!backend || (last && same_build(last, backend))) continue;
    json_array_append_new(
        versions, json_pack("{si so so so sb}", "run", i, "kind", irg_json_text(backend->kind),
                            "version", irg_json_text(backend->version), "options",
                            irg_json_text(backend->options), "emulated", backend->emulated));
    last = backend;
  }
  return versions;
}

static json_t *results_json(const testbed *self, int run_count) {
  json_t *results = json_array();
  for (int i = 0; i < run_count; i++) {
    const testbed_run *run = &self->runs[i];
    if (!run->shard) continue;
    json_t *counts = json_array();
    for (int state = 0; state < IRG_STATE_COUNT; state++) {
      json_array_append_new(counts, json_integer(run->counts[state]));
    }
    json_array_append_new(results, json_pack("{si si so}", "run", i, "unexpected", run->unexpected,
                                             "counts", counts));
  }
  return results;
}

static json_t *testbed_json(const testbed *self, const irg_past *past) {
  json_t *trends = json_object();
  for (irg_measure trend = IRG_MEASURE_LATENCY; trend < IRG_MEASURE_METRIC; trend++) {
    json_object_set_new(trends, irg_measure_name(trend), trend_json(self, past->runs.count, trend));
  }
  return json_pack("{so so so so so}", "backend", irg_json_text(self->first_series->backend),
                   "machine", irg_json_text(self->first_series->machine), "versions",
                   versions_json(self, past), "results", results_json(self, past->runs.count),
                   "trends", trends);
}

json_t *irg_testbeds_json(const irg_past *past, int *out_testbeds) {
  IRG_VECTOR(testbed) testbeds = {0};
  irg_arena arena = {0};
  irg_map by_name = {0};
  for (int i = 0; i < past->series.count; i++) {
    const irg_series *series = &past->series.items[i];
    if (series->points.count == 0) continue;
    const char *name =
        irg_arena_adopt(&arena, irg_format("%s\n%s", series->backend, series->machine));
    int index = testbeds.count ? irg_map_get(&by_name, irg_view_of(name)) : IRG_ABSENT;
    if (index == IRG_ABSENT) {
      index = testbeds.count;
      irg_map_put(&by_name, irg_view_of(name), index);
      IRG_PUSH(testbeds,
               (testbed){series, IRG_ARENA_NEW(&arena, testbed_run, past->runs.count + 1)});
    }
    out_testbeds[i] = index;
    add_series(&testbeds.items[index], past, series);
  }
  json_t *list = json_array();
  for (int i = 0; i < testbeds.count; i++)
    json_array_append_new(list, testbed_json(&testbeds.items[i], past));
  free(testbeds.items);
  irg_map_free(&by_name);
  irg_arena_free(&arena);
  return list;
}
