// The `irgate bisect` that would narrow a regression down, from what the history knows of its runs.
#include <inttypes.h>
#include <string.h>

#include "reports/gate/gate.h"
#include "result/filter.h"

// "3.8.0" of "IREE 3.8.0rc20250923 @ 192e1ba", or an empty view.
static irg_view release_of(const irg_backend_record *backend) {
  irg_view version = irg_view_of(backend->version);
  if (!irg_view_among(irg_view_of(backend->kind), "iree xla") ||
      !(irg_view_consume(&version, "IREE ") || irg_view_consume(&version, "jaxlib ")))
    return irg_view_of("");
  irg_view number = {version.data, strspn(version.data, "0123456789.")};
  return irg_view_ends_with(number, ".") ? irg_view_of("") : number;
}

// `left_out` are the keys of the options that are not wanted.
static void append_backend(irg_text *words, const irg_backend_record *backend,
                           const char *left_out) {
  irg_text spec = {0};
  irg_text_append(&spec, backend->kind);
  const char *separator = ":";
  for (const char *start = backend->options, *end = start; *start; start = end += *end == ',') {
    while (*end && (*end != ',' || (end > start && end[-1] == '\\'))) end++;
    if (irg_view_among((irg_view){start, strcspn(start, "=")}, left_out)) continue;
    irg_text_format(&spec, "%s%.*s", separator, (int)(end - start), start);
    separator = ",";
  }
  if (separator[0] == ',' || !left_out[0]) {
    irg_append_flag(words, "backend", spec.data);
  }
  free(spec.data);
}

static bool append_builds(irg_text *words, const irg_past *past, const irg_change *change) {
  const irg_backend_record *before = irg_backend_in_run(past, change->series, change->earliest);
  const irg_backend_record *after = irg_backend_in_run(past, change->series, change->latest);
  IRG_TRY(before && after);
  const char *good = past->runs.items[change->earliest].commit;
  const char *bad = past->runs.items[change->latest].commit;
  irg_view first = release_of(before);
  irg_view last = release_of(after);
  if (first.length && last.length && !irg_view_equal(first, last) &&
      strverscmp(first.data, last.data) < 0) {
    irg_text_format(words, " --releases %s==%.*s..%.*s", after->kind, IRG_VIEW_ARGS(first),
                    IRG_VIEW_ARGS(last));
    append_backend(words, after, "bin python");
  } else if (strcmp(before->options, after->options) != 0) {
    append_backend(words, before, "");
    append_backend(words, after, "");
  } else if (good && bad && !irg_commits_agree(good, bad)) {
    irg_text_append(words, " --git .");
    irg_append_flag(words, "good", irg_commit_phrase(good).text);
    irg_append_flag(words, "bad", irg_commit_phrase(bad).text);
    irg_text_append(words, " --build \"$BUILD\"");
    append_backend(words, after, "");
  } else {
    return false;
  }
  return true;
}

char *irg_bisect_suggestion(const irg_past *past, const irg_change *change) {
  const irg_series *series = change->series;
  if (!series->file || change->measure == IRG_MEASURE_MISSING) return NULL;
  irg_text words = {0};
  irg_text_append(&words, "irgate bisect ");
  const char *suffix = strrchr(series->case_name, '#');
  irg_append_case(&words, series->file,
                  suffix && !strchr(suffix, '/') && !strstr(series->file, suffix) ? suffix : "");
  if (!append_builds(&words, past, change)) {
    free(words.data);
    return NULL;
  }
  irg_text_format(&words, " --kind %s", irg_measure_name(change->measure));
  const irg_point *last = &series->points.items[series->points.count - 1];
  const irg_past_shard *shard = &past->shards.items[last->shard];
  if (shard->seed) irg_text_format(&words, " --seed %" PRId64, shard->seed);
  if (shard->dim) irg_text_format(&words, " --dim %" PRId64, shard->dim);
  // A yardstick is the version of the bounds, and then the numerics.
  const char *numerics = series->yardstick ? strchr(series->yardstick, ' ') : NULL;
  if (numerics) {
    irg_append_flag(&words, "numerics", numerics + 1);
  }
  return irg_text_take(&words);
}
