#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "reports/run/run.h"
#include "result/cause.h"

// A longer table would push the failures off the screen, so it is cut down to the slowest.
enum { LONGEST_TABLE = 60, SLOWEST_SHOWN = 10, MESSAGE_INDENT = 4 };

static const char *text_or_empty(const char *text) { return text ? text : ""; }

static const char *label_of(const irg_run *run, const irg_result *result) {
  return run->backends.items[result->backend].label;
}

static void print_heading(const irg_console *console, const irg_run *run,
                          const irg_result *result) {
  irg_style style = result->expected                        ? IRG_DIM
                    : result->status >= IRG_STATUS_COMPILED ? IRG_RED
                                                            : irg_status_style(result->status);
  irg_console_write(console, style, irg_status_name(result->status));
  fputs("  ", console->stream);
  irg_console_write(console, IRG_BOLD, result->case_name);
  bool allowed = result->expected && result->status < IRG_STATUS_COMPILED;
  bool passed = result->status == IRG_STATUS_PASS;
  char *details = irg_format("  on %s%s%s%s", label_of(run, result), passed ? "" : ", in ",
                             passed ? "" : irg_phase_name(result->phase),
                             !allowed              ? ""
                             : result->expectation ? " (expected)"
                                                   : " (allowed)");
  irg_console_line(console, IRG_DIM, 0, details);
  free(details);
}

// Results of one cause are shown together, where the first of them would be.
typedef struct {
  const irg_result *result;
  int position, group;
} finding;

static int worst_first(const void *left, const void *right) {
  const finding *a = left;
  const finding *b = right;
  if (a->result->expected != b->result->expected) return a->result->expected - b->result->expected;
  if (a->result->status != b->result->status)
    return (int)a->result->status - (int)b->result->status;
  return a->group != b->group ? a->group - b->group : a->position - b->position;
}

// Two mismatches that start alike need not have one cause.
static char *group_key(const irg_result *result) {
  const char *message = text_or_empty(result->message);
  bool is_backends = result->phase == IRG_PHASE_COMPILE || result->phase == IRG_PHASE_EXECUTE;
  char *cause = is_backends && result->status == IRG_STATUS_ERROR
                    ? irg_cause_of(message, IRG_CAUSE_ACROSS_CASES)
                    : irg_duplicate(message);
  char *key = irg_format("%d %d %s\n%s", result->expected, result->status, cause,
                         text_or_empty(result->expectation));
  free(cause);
  return key;
}

static void print_command(const irg_console *console, const char *purpose, const char *command) {
  if (!command) return;
  irg_console_format(console, IRG_DIM, MESSAGE_INDENT, "%s: %s", purpose, command);
}

static void print_group(const irg_console *console, const irg_run *run, const finding *group,
                        int count) {
  const irg_result *first = group[0].result;
  bool differ = false;
  for (int i = 0; i < count; i++) {
    print_heading(console, run, group[i].result);
    differ |= strcmp(text_or_empty(first->message), text_or_empty(group[i].result->message)) != 0;
  }
  if (differ) {
    irg_console_format(console, IRG_DIM, MESSAGE_INDENT,
                       "These %d have one cause. The first:", count);
  }
  irg_console_lines(console, IRG_PLAIN, MESSAGE_INDENT, text_or_empty(first->message));
  if (count == 1 && first->phase == IRG_PHASE_COMPARE) {
    irg_console_lines(console, IRG_DIM, MESSAGE_INDENT, text_or_empty(first->generated));
  }
  irg_console_lines(console, first->expected ? IRG_DIM : IRG_YELLOW, MESSAGE_INDENT,
                    text_or_empty(first->expectation));
  if (!first->expected && first->localize) {
    print_command(console, "To find the op", first->localize);
    print_command(console, "To reproduce", first->reproduce);
  }
  fputc('\n', console->stream);
}

static void print_findings(const irg_console *console, const irg_run *run) {
  IRG_VECTOR(finding) findings = {0};
  irg_arena keys = {0};
  irg_map groups = {0};
  for (int i = 0; i < run->results.count; i++) {
    const irg_result *result = &run->results.items[i];
    if (result->status >= IRG_STATUS_COMPILED && !result->message && result->expected) continue;
    irg_view key = irg_view_of(irg_arena_adopt(&keys, group_key(result)));
    if (irg_map_get(&groups, key) == IRG_ABSENT) irg_map_put(&groups, key, i);
    IRG_PUSH(findings, (finding){result, i, irg_map_get(&groups, key)});
  }
  irg_map_free(&groups);
  irg_arena_free(&keys);
  if (findings.count) qsort(findings.items, findings.count, sizeof(finding), worst_first);
  for (int first = 0, end = 0; first < findings.count; first = end) {
    while (end < findings.count && findings.items[end].group == findings.items[first].group) end++;
    print_group(console, run, &findings.items[first], end - first);
  }
  free(findings.items);
}

// The median distance of the samples from their median, as a share of it.
static double spread_of(const irg_result *result) {
  int64_t median = irg_result_median_ns(result);
  irg_result distances = {0};
  for (int i = 0; i < result->samples_ns.count; i++) {
    IRG_PUSH(distances.samples_ns, llabs(result->samples_ns.items[i] - median));
  }
  double spread = (double)irg_result_median_ns(&distances) / (double)median;
  irg_result_free(&distances);
  return spread;
}

static irg_phrase budget_phrase(const irg_result *result) {
  if (result->max_abs == 0) return irg_phrase_of("exact");
  if (!isfinite(result->budget_used)) return (irg_phrase){""};
  if (result->budget_used < 0.01) return irg_phrase_of("<1%%");
  return irg_phrase_of("%.0f%%", 100 * result->budget_used);
}

static void add_row(irg_table *table, const irg_run *run, const irg_result *result) {
  bool timed = result->samples_ns.count > 0;
  irg_table_add(table, irg_status_style(result->status), irg_status_name(result->status));
  irg_table_add(table, IRG_PLAIN, result->case_name);
  irg_table_add(table, IRG_PLAIN, label_of(run, result));
  irg_table_add(table, IRG_PLAIN, text_or_empty(result->oracle));
  irg_table_add(table, IRG_PLAIN, budget_phrase(result).text);
  irg_table_add(table, IRG_PLAIN,
                result->has_detects ? irg_relative_error_label(result->detects).text : "");
  irg_table_add(table, IRG_BOLD,
                timed ? irg_duration_phrase(irg_result_median_ns(result)).text : "");
  irg_table_add(table, IRG_DIM,
                timed ? irg_phrase_of("±%.1f%%", 100 * spread_of(result)).text : "");
  IRG_EACH_COST(cost) {
    irg_table_add(table, IRG_PLAIN, irg_measure_phrase(cost, irg_result_value(result, cost)).text);
  }
}

static void print_matches(const irg_console *console, const irg_run *run) {
  IRG_VECTOR(const irg_result *) rows = {0};
  int timed = 0;
  for (int i = 0; i < run->results.count; i++) {
    const irg_result *result = &run->results.items[i];
    timed += result->samples_ns.count > 0;
    if (result->status >= IRG_STATUS_COMPILED || result->samples_ns.count) IRG_PUSH(rows, result);
  }
  if (rows.count > LONGEST_TABLE) {
    qsort(rows.items, rows.count, sizeof *rows.items, irg_slowest_first);
    rows.count = IRG_MIN(timed, SLOWEST_SHOWN);
    if (timed) {
      irg_console_format(console, IRG_PLAIN, 0,
                         "The %d slowest of %d (--json has all):", rows.count, timed);
    }
  }
  if (rows.count) {
    irg_phrase alignments = {"llllrrrr"};
    irg_phrase titles = {",case,backend,oracle,tolerance used,detects,latency,"};
    IRG_EACH_COST(cost) {
      alignments = irg_phrase_of("%sr", alignments.text);
      titles = irg_phrase_of("%s,%s", titles.text, irg_measures[cost].heading);
    }
    irg_table table = {.alignments = alignments.text};
    irg_table_add_titles(&table, titles.text);
    for (int i = 0; i < rows.count; i++) add_row(&table, run, rows.items[i]);
    irg_table_flush(&table, console);
    fputc('\n', console->stream);
  }
  free(rows.items);
}

void irg_report_results(const irg_console *console, const irg_run *run) {
  print_findings(console, run);
  print_matches(console, run);
}

static void print_backends(const irg_console *console, const irg_run *run) {
  irg_table table = {.alignments = "llll"};
  for (int i = 0; i < run->backends.count; i++) {
    const irg_backend_record *backend = &run->backends.items[i];
    int counts[IRG_STATUS_COUNT];
    irg_run_count(run, i, counts);
    irg_table_add(&table, IRG_BOLD, backend->label);
    irg_table_add(&table, irg_status_style(irg_worst_status(counts)),
                  irg_tally_phrase(counts).text);
    irg_table_add(&table, IRG_YELLOW, backend->emulated ? "emulated" : "");
    irg_table_add(&table, IRG_PLAIN, backend->version);
  }
  irg_table_flush(&table, console);
}

// The table may be cut short, and it is the bluntest pass that limits what a green run proves.
static void print_sharpness(const irg_console *console, const irg_run *run) {
  irg_result_list passes = irg_bluntest_passes(run);
  if (passes.count > 1) {
    const irg_result *bluntest = passes.items[0];
    bool is_checked = bluntest->oracle && strcmp(bluntest->oracle, "checks") == 0;
    irg_console_format(console, IRG_DIM, 0,
                       "The loosest tolerance that passed detects an error of %s: %s on %s%s.",
                       irg_relative_error_label(bluntest->detects).text, bluntest->case_name,
                       label_of(run, bluntest), is_checked ? ", by the module's own checks" : "");
  }
  free(passes.items);
}

static void note_importers(const irg_console *console, const irg_run *run) {
  json_t *counts = json_object();
  for (int i = 0; i < run->results.count; i += run->backends.count) {
    const char *importer = run->results.items[i].importer;
    if (!importer) continue;
    json_object_set_new(counts, importer, json_integer(irg_json_get_integer(counts, importer) + 1));
  }
  const char *importer = NULL;
  const json_t *count = NULL;
  json_object_foreach(counts, importer, count) {
    irg_console_format(console, IRG_DIM, 0, "%s imported %s.", importer,
                       irg_count_phrase((int)json_integer_value(count), "case").text);
  }
  json_decref(counts);
}

static void print_origins(const irg_console *console, const irg_run *run) {
  int generated = 0;
  int cached = 0;
  for (int i = 0; i < run->results.count; i++) {
    const irg_result *result = &run->results.items[i];
    generated += result->backend == 0 && result->generated;
    cached += result->backend == 0 && result->is_cached;
  }
  if (generated) {
    irg_console_format(console, IRG_DIM, 0, "Data for %s was generated from seed %" PRId64 ".",
                       irg_count_phrase(generated, "case").text, run->seed);
  }
  note_importers(console, run);
  if (cached) {
    irg_console_format(console, IRG_DIM, 0, "Expected values for %s came from the cache.",
                       irg_count_phrase(cached, "case").text);
  }
}

void irg_report_summary(const irg_console *console, const irg_run *run, const char *history_path) {
  if (run->is_spare_shard) {
    irg_console_write(console, IRG_GREEN, "OK");
    fputs(": there are more shards than files, and none is left for this one.\n", console->stream);
    return;
  }
  if (run->results.count == 0) {
    irg_console_write(console, IRG_RED, "FAILED");
    fputs(run->filter ? ": no case matches the filter.\n" : ": no case was found.\n",
          console->stream);
    return;
  }
  print_backends(console, run);
  print_sharpness(console, run);
  print_origins(console, run);
  int unexpected = irg_run_count_unexpected(run);
  irg_console_write(console, unexpected ? IRG_RED : IRG_GREEN, unexpected ? "FAILED" : "OK");
  fprintf(
      console->stream, ": %s in %s, %s.",
      irg_count_phrase(run->results.count / run->backends.count, "case").text,
      irg_duration_phrase(run->duration_ns).text,
      unexpected ? irg_count_phrase(unexpected, "unexpected result").text : "nothing unexpected");
  if (history_path) {
    fprintf(console->stream, " Recorded as run %" PRId64 " in ", run->id);
    irg_console_write(console, IRG_PLAIN, history_path);
    fputc('.', console->stream);
  }
  fputc('\n', console->stream);
}

void irg_report_run_list(const irg_console *console, const irg_run_list *list) {
  if (list->runs.count == 0) {
    fputs("No run has been recorded.\n", console->stream);
    return;
  }
  irg_table table = {.alignments = "rllllll"};
  irg_table_add_titles(&table, "run,time (UTC),commit,branch,backends,results,machine");
  for (int i = 0; i < list->runs.count; i++) {
    const irg_run_summary *run = &list->runs.items[i];
    irg_phrase time = irg_phrase_of("%.19s", run->time);
    char *separator = strchr(time.text, 'T');
    if (separator) *separator = ' ';
    irg_phrase results = irg_phrase_of("%s%s", irg_tally_phrase(run->counts).text,
                                       run->finished ? "" : " (unfinished)");
    irg_table_add(&table, IRG_BOLD, irg_phrase_of("%" PRId64, run->id).text);
    irg_table_add(&table, IRG_PLAIN, time.text);
    irg_table_add(&table, IRG_PLAIN, irg_commit_phrase(run->commit).text);
    irg_table_add(&table, IRG_PLAIN, run->branch);
    irg_table_add(&table, IRG_PLAIN, run->backends);
    irg_table_add(&table,
                  run->finished ? irg_status_style(irg_worst_status(run->counts)) : IRG_YELLOW,
                  results.text);
    irg_table_add(&table, IRG_PLAIN, run->machine);
  }
  irg_table_flush(&table, console);
}
