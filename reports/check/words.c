#include <math.h>

#include "reports/check/check.h"

irg_review_section irg_review_section_at(const irg_review *review, int index) {
  const irg_review_section sections[IRG_REVIEW_SECTIONS] = {
      {&review->regressions, "regressions", "Regressions, confirmed", IRG_RED},
      {&review->warnings, "warnings", "Regressions that the configuration only warns of",
       IRG_YELLOW},
      {&review->suspects, "suspects", "Suspects, neither confirmed nor ruled out", IRG_YELLOW},
      {&review->expected, "expected", "Worse, as the expectations say", IRG_YELLOW},
      {&review->improvements, "improvements", "Improvements, confirmed", IRG_GREEN},
  };
  return sections[index];
}

irg_phrase irg_review_headline(const irg_review *review) {
  int regressions = review->regressions.count;
  int failing = review->failing.count;
  int open = 0;
  for (int i = 0; i < review->questions.count; i++) {
    const irg_question *each = &review->questions.items[i];
    open += each->measure == IRG_MEASURE_LATENCY && each->decision.conclusion == IRG_INCONCLUSIVE;
  }
  return irg_phrase_of(
      "%s: %s in %s%s%s%s%s%s%s",
      regressions       ? "FAILED"
      : review->working ? "OK"
                        : "NOTHING WORKS",
      regressions ? irg_count_phrase(regressions, "regression").text : "no regression",
      irg_count_phrase(review->run->results.count / IRG_SIDE_COUNT, "case").text,
      irg_count_clause(review->warnings.count, "warning").text,
      irg_count_clause(review->suspects.count, "suspect").text,
      irg_count_clause(review->expected.count, "expected failure").text,
      irg_count_clause(review->improvements.count, "improvement").text,
      failing ? irg_phrase_of(", %d failing on both sides", failing).text : "",
      open ? irg_phrase_of("; the latency of %d is inconclusive", open).text : "");
}

irg_phrase irg_question_phrase(const irg_question *question) {
  irg_measure measure = question->measure;
  if (measure != IRG_MEASURE_STATUS) {
    return irg_movement_phrase(measure, question->metric, question->base,
                               irg_question_head(question));
  }
  return irg_status_change_phrase(question->statuses[IRG_BASE], question->statuses[IRG_HEAD],
                                  question->decision.value > 0);
}

irg_phrase irg_evidence_phrase(const irg_question *question) {
  const irg_decision *decision = &question->decision;
  irg_phrase takes = irg_count_phrase(question->count, "take");
  if (question->measure != IRG_MEASURE_STATUS && !question->is_exact) {
    return irg_phrase_of("%+.1f%% to %+.1f%%, in %s", 100 * expm1(decision->low),
                         100 * expm1(decision->high), takes.text);
  }
  int agreeing = 0;
  for (int i = 0; i < question->count; i++)
    agreeing += question->takes[i].value * decision->value > 0;
  return agreeing == question->count ? irg_phrase_of("in %s", takes.text)
                                     : irg_phrase_of("in %d of %s", agreeing, takes.text);
}

char *irg_review_side_title(const irg_review *review, int side) {
  const irg_backend_record *backend = &review->run->backends.items[side];
  return irg_format("%s: %s, %s%s%s%s", backend->label, backend->kind, backend->version,
                    backend->options[0] ? ", " : "", backend->options,
                    backend->emulated ? " (emulated)" : "");
}

// The least change that counts, in the measure's unit; 0 if it has none.
static double floor_of(irg_measure measure) {
  return fmax(irg_measures[measure].least_rise, irg_measures[measure].least_lone_rise);
}

// As 1 ms on a compile of 2 ms is: it moves the mean, and is no change.
static bool is_under_the_floor(const irg_question *question) {
  return question->decision.conclusion == IRG_UNCHANGED && !question->has_same_code &&
         fabs(question->decision.value) > log1p(IRG_UNCHANGED_MARGIN) &&
         fabs(irg_question_head(question) - question->base) < floor_of(question->measure);
}

// NULL if no case has the measure.
static char *tally_of(const irg_review *review, irg_measure measure) {
  static const char *const words[] = {NULL, "inconclusive", "the same", "better", "worse"};
  int counts[IRG_WORSE + 1] = {0};
  int same_code = 0;
  int under_the_floor = 0;
  int count = 0;
  double sum = 0;
  for (int i = 0; i < review->questions.count; i++) {
    const irg_question *question = &review->questions.items[i];
    if (question->measure != measure) continue;
    count++;
    counts[question->decision.conclusion]++;
    same_code += question->has_same_code;
    under_the_floor += is_under_the_floor(question);
    sum += question->has_same_code ? 0 : question->decision.value;
  }
  if (count == 0) return NULL;
  irg_text text = {0};
  irg_text_append(&text, irg_capitalized(irg_measure_title(measure, NULL)).text);
  const char *separator = ":";
  for (irg_conclusion each = IRG_WORSE; each > IRG_NOT_MEASURED; each--) {
    if (counts[each] == 0) continue;
    irg_text_format(&text, "%s %d %s", separator, counts[each], words[each]);
    if (each == IRG_UNCHANGED && same_code)
      irg_text_format(&text, " (%d with the same code)", same_code);
    if (each == IRG_UNCHANGED && under_the_floor)
      irg_text_format(&text, " (%d moved, but by under %s)", under_the_floor,
                      irg_measure_phrase(measure, floor_of(measure)).text);
    separator = ",";
  }
  irg_text_format(&text, ". Geometric mean of head over base: %.3f.", exp(sum / count));
  return irg_text_take(&text);
}

static void add_count(irg_strings *tallies, const char *sentence, int count, const char *noun) {
  if (count) IRG_PUSH(*tallies, irg_format("%s %s.", sentence, irg_count_phrase(count, noun).text));
}

irg_strings irg_review_tallies(const irg_review *review) {
  irg_strings tallies = {0};
  for (irg_measure measure = IRG_MEASURE_LATENCY; measure < IRG_MEASURE_METRIC; measure++) {
    char *tally = tally_of(review, measure);
    if (!tally && measure == IRG_MEASURE_LATENCY)
      tally = irg_duplicate("Latency was not compared.");
    if (tally) IRG_PUSH(tallies, tally);
  }
  add_count(&tallies, "The configuration turns off a worse status in", review->muted, "case");
  add_count(&tallies, "The head no longer reports", review->unreported, "metric");
  if (review->suspects.count && review->wishes.count)
    IRG_PUSH(tallies,
             irg_duplicate("The budget ran out. A larger --budget may settle the suspects."));
  return tallies;
}
