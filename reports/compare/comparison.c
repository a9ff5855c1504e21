// A comparison in the terminal and in Markdown, which say the same in the same order.
#include "reports/compare/comparison.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reports/format/markdown.h"

enum { LONGEST_TABLE = 40, MOST_CHANGES = 200, MOST_OF_A_SIZE = 20 };

const char *irg_conclusion_word(irg_measure measure, irg_conclusion conclusion) {
  static const char *const words[] = {NULL, "inconclusive", "unchanged", "lower", "higher"};
  if (irg_measures[measure].unit != IRG_UNIT_NS || conclusion < IRG_BETTER)
    return words[conclusion];
  return conclusion == IRG_WORSE ? "slower" : "faster";
}

irg_phrase irg_comparison_headline(const irg_comparison *comparison) {
  bool is_worse = irg_comparison_has(comparison, IRG_WORSE);
  bool is_better = irg_comparison_has(comparison, IRG_BETTER);
  irg_phrase cases = irg_count_phrase(comparison->shared, "case");
  if (!is_worse && !is_better) {
    irg_conclusion latency =
        irg_find_ratio(&comparison->means, IRG_MEASURE_LATENCY, NULL).conclusion;
    return irg_phrase_of("No change found in %s%s", cases.text,
                         latency == IRG_INCONCLUSIVE   ? "; latency is inconclusive"
                         : latency == IRG_NOT_MEASURED ? "; latency was not compared"
                                                       : "");
  }
  const char *verdict = !is_better ? "worse" : is_worse ? "both better and worse" : "better";
  if (comparison->regressions + comparison->improvements == 0)
    return irg_phrase_of("B is %s on average over %s", verdict, cases.text);
  return irg_phrase_of("B is %s: %s and %s in %s", verdict,
                       irg_count_phrase(comparison->regressions, "regression").text,
                       irg_count_phrase(comparison->improvements, "improvement").text, cases.text);
}

typedef struct {
  const irg_entry *entry;
  irg_conclusion conclusion;
  irg_measure measure;
  double size;
  const char *word;
  irg_phrase a, b, ratio, interval;
  const char *metric;
} row;

typedef IRG_VECTOR(row) rows;

static irg_phrase status_phrase(const irg_entry *entry) {
  if (!entry) return irg_phrase_of("missing");
  const irg_observation *latest = entry->observations.items;
  return irg_phrase_of("%s%s", irg_status_name(latest->status),
                       latest->emulated ? " (emulated)" : "");
}

static irg_phrase interval_phrase(const irg_ratio *ratio) {
  if (ratio->low == ratio->high) return irg_phrase_of("exact");
  return irg_phrase_of("%.3f to %.4g", ratio->low, ratio->high);
}

static row ratio_row(const irg_entry *entry, const irg_ratio *ratio) {
  bool has_ratio = !isnan(ratio->ratio);
  return (row){entry,
               ratio->conclusion,
               ratio->measure,
               has_ratio ? fabs(log(ratio->ratio)) : INFINITY,
               irg_conclusion_word(ratio->measure, ratio->conclusion),
               irg_measure_phrase(ratio->measure, ratio->a),
               irg_measure_phrase(ratio->measure, ratio->b),
               has_ratio ? irg_phrase_of("%.3f", ratio->ratio) : (irg_phrase){""},
               has_ratio ? interval_phrase(ratio) : (irg_phrase){""},
               ratio->metric};
}

static irg_phrase accuracy_phrase(const irg_entry *entry) {
  return irg_measure_phrase(IRG_MEASURE_ACCURACY,
                            irg_entry_reading(entry, IRG_MEASURE_ACCURACY, NULL).value);
}

static void add_rows(rows *all, const irg_pair *pair, bool shows_every_latency) {
  const irg_entry *entry = pair->b ? pair->b : pair->a;
  static const char *const words[] = {"new", "changed", NULL, "better", "worse"};
  if (pair->status != IRG_UNCHANGED) {
    IRG_PUSH(*all, (row){entry, pair->status, IRG_MEASURE_STATUS, 0, words[pair->status],
                         status_phrase(pair->a), .b = status_phrase(pair->b)});
  }
  if (!pair->a || !pair->b) return;
  if (pair->accuracy >= IRG_BETTER) {
    IRG_PUSH(*all, (row){entry, pair->accuracy, IRG_MEASURE_ACCURACY, 0, words[pair->accuracy],
                         accuracy_phrase(pair->a), .b = accuracy_phrase(pair->b)});
  }
  for (int i = 0; i < pair->ratios.count; i++) {
    const irg_ratio *ratio = &pair->ratios.items[i];
    if (ratio->conclusion >= IRG_BETTER ||
        (shows_every_latency && ratio->measure == IRG_MEASURE_LATENCY)) {
      IRG_PUSH(*all, ratio_row(entry, ratio));
    }
  }
}

static int group_order(const row *a, const row *b) {
  int order =
      (int)IRG_MAX(b->conclusion, IRG_UNCHANGED) - (int)IRG_MAX(a->conclusion, IRG_UNCHANGED);
  return order ? order : irg_measure_order(a->measure, a->metric, b->measure, b->metric);
}

static int worst_first(const void *left, const void *right) {
  const row *a = left;
  const row *b = right;
  int order = group_order(a, b);
  if (!order) order = (a->size < b->size) - (a->size > b->size);
  if (!order) order = strcmp(a->entry->case_name, b->entry->case_name);
  return order ? order : strcmp(a->entry->backend, b->entry->backend);
}

// A new release changes nearly every size, so sizes have room of their own and crowd nothing out.
static rows rows_of(const irg_comparison *comparison, int *out_hidden) {
  rows all = {0};
  for (int i = 0; i < comparison->pairs.count; i++) {
    add_rows(&all, &comparison->pairs.items[i], comparison->pairs.count <= LONGEST_TABLE);
  }
  if (all.count) qsort(all.items, all.count, sizeof(row), worst_first);
  rows shown = {0};
  for (int i = 0, others = 0; i < all.count; i++) {
    const row *each = &all.items[i];
    bool is_size =
        each->measure > IRG_MEASURE_LATENCY && irg_measures[each->measure].unit != IRG_UNIT_NS;
    if (is_size ? i < MOST_OF_A_SIZE || group_order(each - MOST_OF_A_SIZE, each)
                : others++ < MOST_CHANGES)
      IRG_PUSH(shown, *each);
  }
  *out_hidden = all.count - shown.count;
  free(all.items);
  return shown;
}

static irg_phrase title_of(const row *each) {
  return each->measure == IRG_MEASURE_ACCURACY
             ? irg_phrase_of("%s", irg_measures[each->measure].heading)
             : irg_measure_title(each->measure, each->metric);
}

// Free it.
static char *describe_side(const char *letter, const irg_side *side) {
  irg_text text = {0};
  const irg_entry *first = side->entries.items;
  irg_text_format(&text, "%s: %s", letter, side->name);
  if (side->runs.count > 1) irg_text_format(&text, ", %d runs", side->runs.count);
  if (side->label)
    irg_text_format(&text, " (%s, %s%s%s)", side->label, first->version,
                    first->options[0] ? ", " : "", first->options);
  return irg_text_take(&text);
}

typedef IRG_VECTOR(irg_phrase) sentences;

static void add_mean(sentences *all, const irg_comparison *comparison, const irg_ratio *mean) {
  int counts[IRG_WORSE + 1] = {0};
  for (int i = 0; i < comparison->pairs.count; i++) {
    counts[irg_find_ratio(&comparison->pairs.items[i].ratios, mean->measure, mean->metric)
               .conclusion]++;
  }
  irg_phrase tally = {""};
  for (irg_conclusion each = IRG_WORSE; each > IRG_NOT_MEASURED; each--) {
    if (counts[each] == 0) continue;
    tally = irg_phrase_of("%s%s%d %s", tally.text, tally.text[0] ? ", " : "", counts[each],
                          irg_conclusion_word(mean->measure, each));
  }
  irg_phrase title = irg_measure_title(mean->measure, mean->metric);
  if (!mean->metric) title = irg_capitalized(title);
  IRG_PUSH(*all, irg_phrase_of("%s, geometric mean of B/A: %.3f (%s), %s. Cases: %s.", title.text,
                               mean->ratio, interval_phrase(mean).text,
                               irg_conclusion_word(mean->measure, mean->conclusion), tally.text));
}

static void add_omissions(sentences *all, const irg_comparison *comparison, const char *letter,
                          const irg_side *side) {
  int left_out = side->entries.count;
  for (int i = 0; i < comparison->pairs.count; i++) {
    const irg_pair *pair = &comparison->pairs.items[i];
    left_out -= (side == comparison->a ? pair->a : pair->b) != NULL;
  }
  if (left_out) {
    IRG_PUSH(*all,
             irg_phrase_of(
                 "Not compared: %s of %s, as the other side was filtered or lacks the backend.",
                 irg_count_phrase(left_out, "result").text, letter));
  }
  if (side->later_run) {
    IRG_PUSH(*all, irg_phrase_of("Not compared: the later run %" PRId64
                                 " of %s's backend, which lacks the other backend.",
                                 side->later_run, letter));
  }
}

static bool has_changed_metric(const irg_comparison *comparison) {
  for (int i = 0; i < comparison->pairs.count; i++) {
    const irg_pair *pair = &comparison->pairs.items[i];
    for (int k = 0; k < pair->ratios.count; k++) {
      if (pair->ratios.items[k].metric && pair->ratios.items[k].conclusion >= IRG_BETTER)
        return true;
    }
  }
  return false;
}

static sentences sentences_of(const irg_comparison *comparison, int hidden_rows) {
  sentences all = {0};
  if (hidden_rows > 0)
    IRG_PUSH(all, irg_phrase_of("%s left out; --json has all.",
                                irg_count_phrase(hidden_rows, "row").text));
  for (int i = 0; i < comparison->means.count; i++)
    add_mean(&all, comparison, &comparison->means.items[i]);
  if (irg_find_ratio(&comparison->means, IRG_MEASURE_LATENCY, NULL).conclusion !=
      IRG_NOT_MEASURED) {
    IRG_PUSH(all,
             irg_phrase_of("Latencies are lower quartiles, where 'run' shows medians. For backends "
                           "of one run, B/A is the median ratio of samples taken in turns."));
  }
  int rebased = 0;
  int other_bounds = 0;
  int elsewhere = 0;
  int same_code = 0;
  for (int i = 0; i < comparison->pairs.count; i++) {
    const irg_pair *pair = &comparison->pairs.items[i];
    rebased += pair->is_rebased;
    same_code += pair->has_same_code && !pair->is_rebased;
    other_bounds += pair->has_other_bounds;
    elsewhere += pair->a && pair->b && strcmp(pair->a->machine, pair->b->machine) != 0;
  }
  if (!comparison->a->is_whole || !comparison->b->is_whole) {
    IRG_PUSH(all, irg_phrase_of("%s is unfinished or lacks a shard.",
                                comparison->b->is_whole ? "A" : "B"));
  }
  add_omissions(&all, comparison, "A", comparison->a);
  add_omissions(&all, comparison, "B", comparison->b);
  if (rebased) {
    IRG_PUSH(all,
             irg_phrase_of("The program or data of %s changed, so only the status is compared.",
                           irg_count_phrase(rebased, "case").text));
  }
  if (other_bounds) {
    IRG_PUSH(
        all,
        irg_phrase_of(
            "The error of %s is not compared: irgate's bounds or the declared numerics differ.",
            irg_count_phrase(other_bounds, "case").text));
  }
  if (elsewhere)
    IRG_PUSH(all, irg_phrase_of("%s ran on different machines.",
                                irg_count_phrase(elsewhere, "case").text));
  if (fabs(log(comparison->machine_ratio)) > 0.05) {
    IRG_PUSH(all,
             irg_phrase_of(
                 "The calibration probe took %.2f times as long for B, which widens the intervals.",
                 comparison->machine_ratio));
  }
  if (same_code) {
    IRG_PUSH(all, irg_phrase_of(
                      "%s ran the same code on the same runtime, which is no change in latency.",
                      irg_count_phrase(same_code, "case").text));
  }
  if (has_changed_metric(comparison))
    IRG_PUSH(all, irg_phrase_of("A backend's metric that is higher in B counts as a regression, "
                                "unless a policy turns it off."));
  if (comparison->in_one_process) {
    IRG_PUSH(all,
             irg_phrase_of("Each side was timed in one process, so the noise between processes "
                           "is assumed. 'irgate check' measures it."));
  }
  if (comparison->assumed) {
    IRG_PUSH(all, irg_phrase_of("For %s, the noise between runs is assumed, for lack of history. "
                                "Two backends in one run are timed in turns, which is surer.",
                                irg_count_phrase(comparison->assumed, "case").text));
  }
  return all;
}

static irg_style style_of(irg_conclusion conclusion) {
  return conclusion == IRG_WORSE ? IRG_RED : conclusion == IRG_BETTER ? IRG_GREEN : IRG_DIM;
}

void irg_report_comparison(const irg_console *console, const irg_comparison *comparison) {
  for (int i = 0; i < 2; i++) {
    char *side = i ? describe_side("B", comparison->b) : describe_side("A", comparison->a);
    irg_console_line(console, IRG_BOLD, 0, side);
    free(side);
  }
  fputc('\n', console->stream);
  int hidden = 0;
  rows all = rows_of(comparison, &hidden);
  if (all.count) {
    irg_table table = {.alignments = "llllrrrl"};
    irg_table_add_titles(&table, ",case,backend,measure,A,B,B/A,interval");
    for (const row *each = all.items; each < all.items + all.count; each++) {
      irg_table_add(&table, style_of(each->conclusion), each->word);
      irg_table_add(&table, IRG_PLAIN, each->entry->case_name);
      irg_table_add(&table, IRG_PLAIN, comparison->b->label ? "" : each->entry->backend);
      irg_table_add(&table, IRG_PLAIN, title_of(each).text);
      irg_table_add(&table, IRG_PLAIN, each->a.text);
      irg_table_add(&table, IRG_PLAIN, each->b.text);
      irg_table_add(&table, IRG_BOLD, each->ratio.text);
      irg_table_add(&table, IRG_DIM, each->interval.text);
    }
    irg_table_flush(&table, console);
    fputc('\n', console->stream);
  }
  sentences notes = sentences_of(comparison, hidden);
  for (int i = 0; i < notes.count; i++)
    irg_console_line(console, IRG_PLAIN, 0, notes.items[i].text);
  irg_console_line(console, irg_comparison_has(comparison, IRG_WORSE) ? IRG_RED : IRG_GREEN, 0,
                   irg_comparison_headline(comparison).text);
  free(notes.items);
  free(all.items);
}

char *irg_comparison_markdown(const irg_comparison *comparison) {
  irg_markdown markdown = {0};
  irg_markdown_heading(&markdown, 2, irg_comparison_headline(comparison).text);
  for (int i = 0; i < 2; i++) {
    char *side = i ? describe_side("B", comparison->b) : describe_side("A", comparison->a);
    irg_markdown_span(&markdown, IRG_MARKDOWN_CODE, side);
    irg_markdown_end_paragraph(&markdown);
    free(side);
  }
  int hidden = 0;
  rows all = rows_of(comparison, &hidden);
  sentences notes = sentences_of(comparison, hidden);
  for (int i = 0; i < notes.count; i++) irg_markdown_paragraph(&markdown, notes.items[i].text);
  if (all.count)
    irg_markdown_table(&markdown, "llllrrrl", "Finding,Case,Backend,Measure,A,B,B/A,Interval");
  for (int i = 0; i < all.count; i++) {
    const row *each = &all.items[i];
    irg_markdown_cell(&markdown,
                      each->conclusion == IRG_WORSE ? IRG_MARKDOWN_BOLD : IRG_MARKDOWN_PLAIN,
                      each->word);
    irg_markdown_cell(&markdown, IRG_MARKDOWN_CODE, each->entry->case_name);
    irg_markdown_cell(&markdown, IRG_MARKDOWN_CODE, each->entry->backend);
    irg_phrase title = title_of(each);
    const char *cells[] = {title.text, each->a.text, each->b.text, each->ratio.text,
                           each->interval.text};
    for (int j = 0; j < IRG_COUNT_OF(cells); j++)
      irg_markdown_cell(&markdown, IRG_MARKDOWN_PLAIN, cells[j]);
  }
  free(notes.items);
  free(all.items);
  return irg_markdown_finish(&markdown);
}
