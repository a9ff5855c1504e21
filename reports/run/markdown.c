#include <inttypes.h>
#include <string.h>

#include "reports/format/console.h"
#include "reports/format/markdown.h"
#include "reports/run/run.h"

enum {
  MOST_IN_FULL = 10,
  MOST_UNEXPECTED_ROWS = 150,
  MOST_OTHER_ROWS = 20,
  MOST_BLUNT_ROWS = 5,
  LONGEST_HEADLINE = 160
};

static int worst_first(const void *left, const void *right) {
  const irg_result *a = *(const irg_result *const *)left;
  const irg_result *b = *(const irg_result *const *)right;
  return a->status != b->status ? (int)a->status - (int)b->status : (a > b) - (a < b);
}

static bool is_unexpected(const irg_result *result) { return !result->expected; }
static bool is_timed(const irg_result *result) { return result->samples_ns.count > 0; }
static bool is_excused(const irg_result *result) {
  return result->expected && result->status < IRG_STATUS_COMPILED;
}

static irg_result_list select_results(const irg_run *run, bool (*wanted)(const irg_result *),
                                      int (*order)(const void *, const void *)) {
  irg_result_list chosen = {0};
  for (int i = 0; i < run->results.count; i++) {
    if (wanted(&run->results.items[i])) IRG_PUSH(chosen, &run->results.items[i]);
  }
  if (chosen.count) qsort(chosen.items, chosen.count, sizeof *chosen.items, order);
  return chosen;
}

static void add_title(irg_markdown *markdown, const irg_run *run) {
  int unexpected = irg_run_count_unexpected(run);
  irg_phrase title = irg_phrase_of("✅ irgate: nothing unexpected");
  if (unexpected) {
    title = irg_phrase_of("❌ irgate: %s", irg_count_phrase(unexpected, "unexpected result").text);
  } else if (run->is_spare_shard) {
    title = irg_phrase_of("✅ irgate: no file is left for this shard");
  } else if (run->results.count == 0) {
    title = irg_phrase_of("❌ irgate: no case %s", run->filter ? "matches the filter" : "was found");
  }
  irg_markdown_heading(markdown, 2, title.text);
  irg_phrase name = run->id ? irg_phrase_of("Run %" PRId64, run->id) : irg_phrase_of("A run");
  const char *facts[][2] = {{" of ", run->commit},
                            {" on branch ", run->branch},
                            {", machine ", run->machine},
                            {", filter ", run->filter}};
  irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, name.text);
  for (int i = 0; i < IRG_COUNT_OF(facts); i++) {
    if (!facts[i][1]) continue;
    irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, facts[i][0]);
    irg_markdown_span(markdown, IRG_MARKDOWN_CODE, facts[i][1]);
  }
  irg_markdown_paragraph(markdown, irg_phrase_of(", seed %" PRId64 ", in %s.", run->seed,
                                                 irg_duration_phrase(run->duration_ns).text)
                                       .text);
}

static void add_backends(irg_markdown *markdown, const irg_run *run) {
  irg_markdown_table(markdown, "llll", "Backend,Results,Execution,Version");
  for (int i = 0; i < run->backends.count; i++) {
    const irg_backend_record *backend = &run->backends.items[i];
    int counts[IRG_STATUS_COUNT];
    irg_run_count(run, i, counts);
    irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, backend->label);
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, irg_tally_phrase(counts).text);
    irg_markdown_cell(markdown, backend->emulated ? IRG_MARKDOWN_BOLD : IRG_MARKDOWN_PLAIN,
                      counts[IRG_STATUS_COMPILED] ? "not run" : irg_backend_execution(backend));
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, backend->version);
  }
}

static irg_phrase outcome_phrase(const irg_result *result) {
  if (result->status >= IRG_STATUS_COMPILED) {
    return irg_phrase_of("%s", irg_status_name(result->status));
  }
  return irg_phrase_of("%s in %s", irg_status_name(result->status), irg_phase_name(result->phase));
}

static void add_in_full(irg_markdown *markdown, const irg_run *run, const irg_result *result) {
  irg_markdown_span(markdown, IRG_MARKDOWN_CODE, result->case_name);
  irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, " on ");
  irg_markdown_span(markdown, IRG_MARKDOWN_CODE, run->backends.items[result->backend].label);
  irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, ": ");
  irg_markdown_span(markdown, IRG_MARKDOWN_BOLD, outcome_phrase(result).text);
  if (result->expectation) irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, "; ");
  irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, result->expectation);
  irg_markdown_end_paragraph(markdown);
  if (result->message) irg_markdown_code_block(markdown, result->message);
  if (result->reproduce) irg_markdown_code_block(markdown, result->reproduce);
}

static void add_names(irg_markdown *markdown, const irg_run *run, const irg_result *result) {
  irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, result->case_name);
  irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, run->backends.items[result->backend].label);
}

static void add_why(irg_markdown *markdown, const irg_result *result) {
  if (result->expectation && result->expectation[0]) {
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, result->expectation);
    return;
  }
  const char *message = result->message ? result->message : "";
  irg_view line = {message, strcspn(message, "\n")};
  irg_view head = irg_view_head(line, LONGEST_HEADLINE);
  irg_phrase headline =
      irg_phrase_of("%.*s%s", IRG_VIEW_ARGS(head), head.length < line.length ? "…" : "");
  irg_markdown_cell(markdown, IRG_MARKDOWN_CODE, headline.text);
}

static void add_rows(irg_markdown *markdown, const irg_run *run, const irg_result_list *results,
                     int first, int most) {
  if (first >= results->count) return;
  int end = IRG_MIN(results->count, first + most);
  irg_markdown_table(markdown, "llll", "Case,Backend,Outcome,Why");
  for (int i = first; i < end; i++) {
    add_names(markdown, run, results->items[i]);
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, outcome_phrase(results->items[i]).text);
    add_why(markdown, results->items[i]);
  }
  if (end == results->count) return;
  irg_markdown_paragraph(markdown, irg_phrase_of("And %d more.", results->count - end).text);
}

static void add_unexpected(irg_markdown *markdown, const irg_run *run) {
  irg_result_list results = select_results(run, is_unexpected, worst_first);
  if (results.count) irg_markdown_heading(markdown, 3, "Unexpected");
  for (int i = 0; i < IRG_MIN(results.count, MOST_IN_FULL); i++) {
    add_in_full(markdown, run, results.items[i]);
  }
  add_rows(markdown, run, &results, MOST_IN_FULL, MOST_UNEXPECTED_ROWS);
  free(results.items);
}

static void add_excused(irg_markdown *markdown, const irg_run *run) {
  irg_result_list results = select_results(run, is_excused, worst_first);
  if (results.count) {
    irg_markdown_heading(markdown, 3, irg_phrase_of("Expected or allowed: %d", results.count).text);
  }
  add_rows(markdown, run, &results, 0, MOST_OTHER_ROWS);
  free(results.items);
}

static void add_timings(irg_markdown *markdown, const irg_run *run) {
  irg_result_list results = select_results(run, is_timed, irg_slowest_first);
  if (results.count) {
    irg_phrase some =
        irg_phrase_of("Timings: the %d slowest of %d", MOST_OTHER_ROWS, results.count);
    irg_markdown_heading(markdown, 3, results.count > MOST_OTHER_ROWS ? some.text : "Timings");
    irg_phrase alignments = {"llr"};
    irg_phrase titles = {"Case,Backend,Latency"};
    IRG_EACH_COST(cost) {
      alignments = irg_phrase_of("%sr", alignments.text);
      titles =
          irg_phrase_of("%s,%s", titles.text, irg_capitalized(irg_measure_title(cost, NULL)).text);
    }
    irg_markdown_table(markdown, alignments.text, titles.text);
  }
  for (int i = 0; i < IRG_MIN(results.count, MOST_OTHER_ROWS); i++) {
    const irg_result *result = results.items[i];
    add_names(markdown, run, result);
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN,
                      irg_duration_phrase(irg_result_median_ns(result)).text);
    IRG_EACH_COST(cost) {
      irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN,
                        irg_measure_phrase(cost, irg_result_value(result, cost)).text);
    }
  }
  free(results.items);
}

static void add_bluntest(irg_markdown *markdown, const irg_run *run) {
  irg_result_list passes = irg_bluntest_passes(run);
  if (passes.count) {
    irg_markdown_heading(markdown, 3, "The bluntest passes");
    irg_markdown_table(markdown, "llrl", "Case,Backend,Detects an error of,Numerics needed");
  }
  for (int i = 0; i < IRG_MIN(passes.count, MOST_BLUNT_ROWS); i++) {
    const irg_result *result = passes.items[i];
    add_names(markdown, run, result);
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, irg_relative_error_label(result->detects).text);
    irg_markdown_cell(markdown, IRG_MARKDOWN_PLAIN, result->needed ? result->needed : "");
  }
  free(passes.items);
}

char *irg_run_markdown(const irg_run *run) {
  irg_markdown markdown = {0};
  add_title(&markdown, run);
  add_backends(&markdown, run);
  add_unexpected(&markdown, run);
  add_timings(&markdown, run);
  add_bluntest(&markdown, run);
  add_excused(&markdown, run);
  return irg_markdown_finish(&markdown);
}
