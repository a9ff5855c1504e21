#include "history/import.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/file.h"
#include "base/map.h"
#include "history/database.h"

bool irg_timestamp_parse(const char *text, irg_timestamp *out_timestamp) {
  struct tm fields = {0};
  const char *rest = strspn(text, "0123456789") == 4 ? strptime(text, "%Y-%m-%d", &fields) : NULL;
  if (rest && (*rest == 'T' || *rest == ' ')) rest = strptime(rest + 1, "%H:%M", &fields);
  if (rest && *rest == ':') rest = strptime(rest + 1, "%S", &fields);
  IRG_TRY(rest);
  char milliseconds[] = "000";
  if (*rest == '.') {
    size_t digits = strspn(++rest, "0123456789");
    memcpy(milliseconds, rest, IRG_MIN(digits, 3));
    rest += digits;
  }
  if (*rest) rest = strptime(rest, "%z", &fields);
  IRG_TRY(rest && !*rest);

  long offset = fields.tm_gmtoff;
  int day = fields.tm_mday;
  time_t seconds = timegm(&fields) - offset;
  IRG_TRY(fields.tm_mday == day && gmtime_r(&seconds, &fields));  // February has no 30th.
  size_t length = strftime(out_timestamp->text, sizeof out_timestamp->text, "%FT%T", &fields);
  snprintf(out_timestamp->text + length, sizeof out_timestamp->text - length, ".%sZ", milliseconds);
  return true;
}

static size_t length_of_non_number(const char *at) {
  static const char *const words[] = {"infinity", "inf", "nan"};
  size_t sign = *at == '-';
  for (int i = 0; i < IRG_COUNT_OF(words); i++) {
    if (strncasecmp(at + sign, words[i], strlen(words[i])) == 0) return sign + strlen(words[i]);
  }
  return 0;
}

// Google Benchmark writes NaN and Infinity, which JSON lacks, as for the spread of a counter of 0.
static char *with_nulls(const char *text) {
  irg_text json = {0};
  for (const char *at = text, *end = NULL; *at; at = end) {
    size_t skipped = length_of_non_number(at);
    end = at + IRG_MAX(skipped, 1);
    if (*at == '"') {
      while (*end && *end != '"') end += end[0] == '\\' && end[1] ? 2 : 1;
      end += *end != '\0';
    }
    irg_text_append_view(&json, skipped ? irg_view_of("null") : irg_view_between(at, end));
  }
  return irg_text_take(&json);
}

static json_t *read_document(const char *path, irg_error *error) {
  irg_text text;
  if (!irg_file_read_text(path, &text, error)) return NULL;
  char *json = with_nulls(text.data);
  free(text.data);
  json_error_t cause;
  json_t *document = json_loads(json, JSON_DECODE_INT_AS_REAL, &cause);
  free(json);
  if (!document) {
    irg_fail(error, "%s:%d:%d: %s", path, cause.line, cause.column, cause.text);
  }
  return document;
}

typedef struct {
  irg_result result;
  double family;
  int64_t median_ns, mean_ns;  // For a file that has only aggregates.
} benchmark;

typedef struct {
  const char *path;
  IRG_VECTOR(benchmark) benchmarks;
  irg_map names;
  irg_error *error;
} reader;

// "" for a measurement. Before 2018, only the name's ending told.
static const char *aggregate_of(const json_t *row) {
  const char *type = irg_json_get_text(row, "run_type");
  if (strcmp(type, "iteration") == 0) return "";
  const char *ending = strrchr(irg_json_get_text(row, "name"), '_');
  if (type[0]) return ending ? ending + 1 : type;
  return ending && irg_view_among(irg_view_of(ending + 1), "mean median stddev BigO RMS")
             ? ending + 1
             : "";
}

static bool read_time(const json_t *row, int64_t *out_ns, irg_error *error) {
  static const char *const units[] = {"ns", "us", "ms", "s"};
  const char *unit = json_object_get(row, "time_unit") ? irg_json_get_text(row, "time_unit") : "ns";
  double ns = irg_json_get_number(row, "real_time");
  int known = 0;
  for (; known < IRG_COUNT_OF(units) && strcmp(unit, units[known]) != 0; known++) ns *= 1000;
  if (known == IRG_COUNT_OF(units)) {
    return irg_fail(error, "\"time_unit\" must be ns, us, ms or s, not '%s'", unit);
  }
  if (!(ns >= 0 && ns < 1e18)) {
    return irg_fail(error, "\"real_time\" must be a number, from 0 to 30 years");
  }
  *out_ns = ns > 0 ? IRG_MAX((int64_t)(ns + 0.5), 1) : 0;
  return true;
}

// Raises `*count` to the row's, if it has one.
static bool read_count(const json_t *row, const char *key, int64_t *count, irg_error *error) {
  const json_t *given = json_object_get(row, key);
  double value = json_number_value(given);
  if (value >= 1) *count = IRG_MAX(*count, (int64_t)IRG_MIN(value, 1e18));
  return !json_is_string(given) || irg_fail(error, "\"%s\" must be a number", key);
}

static benchmark *find_benchmark(reader *self, irg_view name, double family) {
  int index = irg_map_get(&self->names, name);
  if (index != IRG_ABSENT && self->benchmarks.items) return &self->benchmarks.items[index];
  irg_result result = {
      .case_name = irg_view_duplicate(name),
      .file = irg_duplicate(self->path),
      .status = IRG_STATUS_PASS,
      .phase = IRG_PHASE_EXECUTE,
      .expected = true,
      .oracle = irg_duplicate("none"),
      .max_abs = NAN,
      .budget_used = NAN,
  };
  irg_map_put(&self->names, irg_view_of(result.case_name), self->benchmarks.count);
  IRG_PUSH(self->benchmarks, (benchmark){.result = result, .family = family});
  return &self->benchmarks.items[self->benchmarks.count - 1];
}

static void fail(irg_result *result, irg_status status, const char *message) {
  if (status >= result->status) return;
  result->status = status;
  result->expected = false;
  free(result->message);
  result->message = irg_duplicate(message);
}

static bool read_measurement(const json_t *row, irg_result *result, irg_error *error) {
  int64_t ns = 0;
  int64_t iterations = 0;
  IRG_TRY(read_time(row, &ns, error) && read_count(row, "iterations", &iterations, error));
  IRG_PUSH(result->samples_ns, ns);
  result->batch = (int)IRG_MIN(iterations, INT32_MAX);
  IRG_EACH_COST(cost) IRG_TRY(read_count(row, irg_measures[cost].key, &result->costs[cost], error));
  return read_count(row, "max_bytes_used", &result->costs[IRG_MEASURE_MEMORY], error);
}

static bool read_row(reader *self, const json_t *row) {
  irg_view name = irg_view_of(irg_json_get_text(row, "name"));
  if (!name.length) return irg_fail(self->error, "expected an object with a \"name\"");
  const char *aggregate = aggregate_of(row);
  bool is_median = strcmp(aggregate, "median") == 0;
  if (aggregate[0] && !is_median && strcmp(aggregate, "mean") != 0) return true;
  if (aggregate[0] && name.length > strlen(aggregate) + 1) name.length -= strlen(aggregate) + 1;

  double family = irg_json_get_number(row, "family_index");
  benchmark *known = find_benchmark(self, name, family);
  irg_result *result = &known->result;
  if (islessgreater(family, known->family)) {
    return irg_fail(self->error, "two benchmarks are named %s", result->case_name);
  }
  if (irg_json_get_bool(row, "error_occurred")) {
    fail(result, IRG_STATUS_ERROR, irg_json_get_text(row, "error_message"));
  } else if (irg_json_get_bool(row, "skipped")) {
    fail(result, IRG_STATUS_UNSUPPORTED, irg_json_get_text(row, "skip_message"));
  } else if (aggregate[0]) {
    return read_time(row, is_median ? &known->median_ns : &known->mean_ns, self->error);
  } else {
    return read_measurement(row, result, self->error);
  }
  return true;
}

static bool read_rows(reader *self, const json_t *rows) {
  if (!json_is_array(rows)) {
    return irg_fail(self->error, "not Google Benchmark's JSON: it has no \"benchmarks\" array");
  }
  for (size_t i = 0; i < json_array_size(rows); i++) {
    if (read_row(self, json_array_get(rows, i))) continue;
    return irg_fail_within(self->error, "benchmarks[%zu]", i);
  }
  return self->benchmarks.count > 0 || irg_fail(self->error, "it holds no benchmark");
}

static irg_result conclude(const benchmark *known) {
  irg_result result = known->result;
  if (!result.samples_ns.count) {
    IRG_PUSH(result.samples_ns, known->median_ns ? known->median_ns : known->mean_ns);
  }
  for (int i = 0; result.status == IRG_STATUS_PASS && i < result.samples_ns.count; i++) {
    if (result.samples_ns.items[i] == 0) fail(&result, IRG_STATUS_ERROR, "its \"real_time\" is 0");
  }
  if (result.status != IRG_STATUS_PASS) result.samples_ns.count = result.batch = 0;
  return result;
}

bool irg_read_benchmarks(const char *path, irg_run *run, char **out_date, irg_error *error) {
  *out_date = NULL;
  json_t *document = read_document(path, error);
  IRG_TRY(document);
  const char *date = irg_json_get_text(json_object_get(document, "context"), "date");
  if (date[0]) *out_date = irg_duplicate(date);
  reader self = {.path = path, .error = error};
  bool ok = read_rows(&self, json_object_get(document, "benchmarks"));
  for (int i = 0; i < self.benchmarks.count; i++) {
    IRG_PUSH(run->results, conclude(&self.benchmarks.items[i]));
  }
  free(self.benchmarks.items);
  irg_map_free(&self.names);
  json_decref(document);
  return ok || irg_fail_within(error, "%s", path);
}

static bool find_recorded(irg_history *history, const irg_run *run, const irg_result *result,
                          int64_t *out_id, irg_error *error) {
  *out_id = 0;
  return irg_database_run(
      history,
      "SELECT run FROM runs CROSS JOIN shards ON run = runs.id CROSS JOIN series"
      " CROSS JOIN results ON shard = shards.id AND series = series.id"
      " WHERE branch = ? AND time = ? AND commit_id IS ? AND finished NOT NULL"
      " AND case_name = ? AND backend = ? AND series.machine = ? AND status = ? AND latency_ns IS "
      "?",
      IRG_SQL_VALUES(IRG_SQL_TEXT(run->branch), IRG_SQL_TEXT(run->time), IRG_SQL_TEXT(run->commit),
                     IRG_SQL_TEXT(result->case_name), IRG_SQL_TEXT(run->backends.items[0].label),
                     IRG_SQL_TEXT(run->machine), IRG_SQL_TEXT(irg_status_name(result->status)),
                     irg_sql_nonzero(irg_result_median_ns(result))),
      out_id, error);
}

bool irg_history_import(irg_history *history, irg_run *run, bool *out_is_new, irg_error *error) {
  *out_is_new = false;
  for (int i = 0; !*out_is_new && i < run->results.count; i++) {
    IRG_TRY(find_recorded(history, run, &run->results.items[i], &run->id, error));
    *out_is_new = run->id == 0;
  }
  return !*out_is_new || irg_history_add_run(history, run, error);
}
