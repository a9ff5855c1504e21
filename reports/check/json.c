// The document of `check --json`.
#include <math.h>

#include "reports/check/check.h"
#include "reports/run/run.h"

enum { FORMAT = 1 };

static json_t *values_json(const irg_question *question) {
  if (question->measure == IRG_MEASURE_STATUS) {
    return json_pack("{ss ss so so}", "before", irg_status_name(question->statuses[IRG_BASE]),
                     "after", irg_status_name(question->statuses[IRG_HEAD]), "message",
                     irg_json_text(question->message), "reproduce",
                     irg_json_text(question->reproduce));
  }
  double head = irg_question_head(question);
  json_t *values = json_pack("{so so so}", "before", irg_json_number(question->base), "after",
                             irg_json_number(head), "ratio",
                             irg_json_number(question->base > 0 ? head / question->base : NAN));
  if (question->is_exact) return values;
  json_t *ratios = json_array();
  for (int i = 0; i < question->count; i++)
    json_array_append_new(ratios, irg_json_number(exp(question->takes[i].value)));
  json_object_update_new(
      values, json_pack("{so so so}", "low", irg_json_number(exp(question->decision.low)), "high",
                        irg_json_number(exp(question->decision.high)), "ratios", ratios));
  return values;
}

static json_t *question_json(const irg_question *question) {
  static const char *const verdicts[] = {NULL, "inconclusive", "unchanged", "better", "worse"};
  json_t *object =
      json_pack("{so ss so* ss so si}", "case", irg_json_text(question->sides->case_name), "kind",
                irg_measure_name(question->measure), "metric",
                question->metric ? irg_json_text(question->metric) : NULL, "verdict",
                verdicts[question->decision.conclusion], "summary",
                irg_json_text(irg_question_phrase(question).text), "takes", question->count);
  json_object_update_new(object, values_json(question));
  if (question->measure == IRG_MEASURE_LATENCY)
    json_object_set_new(object, "same_code", json_boolean(question->has_same_code));
  return object;
}

static json_t *failing_json(const irg_result_list *failing) {
  json_t *list = json_array();
  for (int i = 0; i < failing->count; i++) {
    const irg_result *result = failing->items[i];
    json_array_append_new(list, json_pack("{so ss so}", "case", irg_json_text(result->case_name),
                                          "status", irg_status_name(result->status), "message",
                                          irg_json_text(result->message)));
  }
  return list;
}

json_t *irg_review_json(const irg_review *review) {
  const irg_run *run = review->run;
  json_t *document = json_pack("{si sb so so so so si}", "format", FORMAT, "passed",
                               review->regressions.count == 0, "summary",
                               irg_json_text(irg_review_headline(review).text), "run",
                               run->id ? json_integer(run->id) : json_null(), "base",
                               irg_backend_json(&run->backends.items[IRG_BASE]), "head",
                               irg_backend_json(&run->backends.items[IRG_HEAD]), "case_count",
                               run->results.count / IRG_SIDE_COUNT);
  for (int i = 0; i < IRG_REVIEW_SECTIONS; i++) {
    irg_review_section section = irg_review_section_at(review, i);
    json_t *list = json_array();
    for (int j = 0; j < section.questions->count; j++)
      json_array_append_new(list, question_json(section.questions->items[j]));
    json_object_set_new(document, section.key, list);
  }
  json_object_set_new(document, "failing", failing_json(&review->failing));
  json_t *measures = json_array();
  for (int i = 0; i < review->questions.count; i++) {
    if (review->questions.items[i].measure != IRG_MEASURE_STATUS)
      json_array_append_new(measures, question_json(&review->questions.items[i]));
  }
  json_object_set_new(document, "measures", measures);
  return document;
}
