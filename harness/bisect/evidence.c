#include "bisect/evidence.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "result/filter.h"

static json_t *value_json(const irg_result *result, irg_measure measure, const char *metric) {
  if (measure == IRG_MEASURE_STATUS) return json_integer(result->status);
  if (irg_status_is_failure(result->status)) return json_null();
  return irg_json_number(metric ? irg_json_get_number(result->metrics, metric)
                                : irg_result_value(result, measure));
}

static json_t *opinion_json(const irg_question *question) {
  const irg_decision *decision = &question->decision;
  bool is_status = question->measure == IRG_MEASURE_STATUS;
  bool is_slight =
      decision->conclusion == IRG_INCONCLUSIVE && fabs(decision->value) < question->least;
  const char *message = decision->value > 0 ? question->message : question->sides->message;
  return json_pack(
      "{si so so so si sb so}", "conclusion", is_slight ? IRG_UNCHANGED : decision->conclusion,
      "change", irg_json_number(decision->value), "from",
      irg_json_number(is_status ? question->statuses[IRG_BASE] : question->base), "to",
      irg_json_number(is_status ? question->statuses[IRG_HEAD] : irg_question_head(question)),
      "takes", question->count, "is_exact", question->is_exact, "message",
      irg_json_text(is_status ? message : NULL));
}

static bool same_metric(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

// `questions` are those of its case.
static json_t *entry_json(const irg_result *sides, irg_question_list questions, irg_measure measure,
                          const char *metric) {
  json_t *entry =
      json_pack("{so si so s[oo]}", "case", irg_json_text(sides->case_name), "measure", measure,
                "metric", irg_json_text(metric), "values", value_json(sides, measure, metric),
                value_json(&sides[IRG_HEAD], measure, metric));
  for (int i = 0; i < questions.count; i++) {
    if (questions.items[i]->measure == measure && same_metric(questions.items[i]->metric, metric))
      json_object_set_new(entry, "opinion", opinion_json(questions.items[i]));
  }
  return entry;
}

static void add_entries(json_t *entries, const irg_result *sides, irg_question_list questions) {
  for (irg_measure measure = 0; measure < IRG_MEASURE_METRIC; measure++) {
    if (measure != IRG_MEASURE_MISSING)
      json_array_append_new(entries, entry_json(sides, questions, measure, NULL));
  }
  json_t *metrics = json_object();
  for (int side = 0; side < IRG_SIDE_COUNT; side++)
    json_object_update(metrics, sides[side].metrics);
  const char *name = NULL;
  const json_t *value = NULL;
  json_object_foreach(metrics, name, value)
      json_array_append_new(entries, entry_json(sides, questions, IRG_MEASURE_METRIC, name));
  json_decref(metrics);
}

json_t *irg_evidence_record(const irg_bisect_request *request, const irg_review *review) {
  json_t *entries = json_array();
  const irg_results *results = &review->run->results;
  irg_question_list questions = {0};
  for (int i = 0, next = 0; i < results->count; i += IRG_SIDE_COUNT) {
    const irg_result *sides = &results->items[i];
    questions.count = 0;
    while (next < review->questions.count && review->questions.items[next].sides == sides)
      IRG_PUSH(questions, &review->questions.items[next++]);
    add_entries(entries, sides, questions);
  }
  free(questions.items);
  return json_pack("{si si si so so}", "before", request->builds.before, "after",
                   request->builds.after, "measures", (int)request->measures, "filter",
                   irg_json_text(request->filter), "entries", entries);
}

// Its names lie in a record, which the evidence keeps.
static irg_trail *trail_of(irg_evidence *self, const char *case_name, irg_measure measure,
                           const char *metric) {
  char *key =
      irg_format("%d %zu %s%s", measure, strlen(case_name), case_name, metric ? metric : "");
  int place = irg_map_get(&self->places, irg_view_of(key));
  if (place != IRG_ABSENT) {
    free(key);
    return self->trails.items[place];
  }
  irg_trail *trail = IRG_ARENA_NEW(&self->arena, irg_trail, 1);
  *trail = (irg_trail){
      case_name, metric, measure,
      measure == IRG_MEASURE_STATUS ? trail : trail_of(self, case_name, IRG_MEASURE_STATUS, NULL),
      .values = IRG_ARENA_NEW(&self->arena, double, self->build_count)};
  for (int i = 0; i < self->build_count; i++) trail->values[i] = NAN;
  irg_map_put(&self->places, irg_view_of(irg_arena_adopt(&self->arena, key)), self->trails.count);
  IRG_PUSH(self->trails, trail);
  return trail;
}

static void add_entry(irg_evidence *self, irg_build_pair builds, const json_t *entry) {
  int64_t measure = irg_json_get_integer(entry, "measure");
  irg_trail *trail = trail_of(self, irg_json_get_text(entry, "case"),
                              (irg_measure)IRG_CLAMP(measure, 0, IRG_MEASURE_METRIC),
                              json_string_value(json_object_get(entry, "metric")));
  for (int side = 0; side < IRG_SIDE_COUNT; side++) {
    const json_t *value = json_array_get(json_object_get(entry, "values"), side);
    double *known = &trail->values[side == IRG_BASE ? builds.before : builds.after];
    if (isnan(*known) && json_is_number(value)) *known = json_number_value(value);
  }
  const json_t *opinion = json_object_get(entry, "opinion");
  if (!opinion) return;
  int64_t conclusion = irg_json_get_integer(opinion, "conclusion");
  IRG_PUSH(
      trail->opinions,
      (irg_opinion){builds, (irg_conclusion)IRG_CLAMP(conclusion, IRG_INCONCLUSIVE, IRG_WORSE),
                    irg_json_get_number(opinion, "change"), irg_json_get_number(opinion, "from"),
                    irg_json_get_number(opinion, "to"), (int)irg_json_get_integer(opinion, "takes"),
                    irg_json_get_bool(opinion, "is_exact"), irg_json_get_text(opinion, "message")});
}

bool irg_evidence_add(irg_evidence *evidence, json_t *record) {
  int64_t before = irg_json_get_integer(record, "before");
  int64_t after = irg_json_get_integer(record, "after");
  if (before < 0 || before >= after || after >= evidence->build_count) {
    json_decref(record);
    return false;
  }
  if (!evidence->records) evidence->records = json_array();
  json_array_append_new(evidence->records, record);
  irg_build_pair builds = {(int)before, (int)after};
  const char *filter = json_string_value(json_object_get(record, "filter"));
  if (!filter) IRG_PUSH(evidence->surveyed, builds);

  int earlier_count = evidence->trails.count;
  int *earlier_opinions = IRG_NEW(int, earlier_count);
  for (int i = 0; i < earlier_count; i++)
    earlier_opinions[i] = evidence->trails.items[i]->opinions.count;
  const json_t *entries = json_object_get(record, "entries");
  for (size_t i = 0; i < json_array_size(entries); i++)
    add_entry(evidence, builds, json_array_get(entries, i));
  // What was asked and not answered has had its turn too, or the search would ask for ever.
  int64_t measures = irg_json_get_integer(record, "measures");
  for (int i = 0; i < evidence->trails.count; i++) {
    irg_trail *trail = evidence->trails.items[i];
    if (measures >> trail->measure & 1 && irg_filter_selects(filter, trail->case_name) &&
        trail->opinions.count == (i < earlier_count ? earlier_opinions[i] : 0))
      IRG_PUSH(trail->opinions, (irg_opinion){builds, IRG_NOT_MEASURED, .message = ""});
  }
  free(earlier_opinions);
  return true;
}

bool irg_evidence_has_build(const irg_evidence *evidence, int build) {
  for (int i = 0; i < evidence->trails.count; i++) {
    if (!isnan(evidence->trails.items[i]->values[build])) return true;
  }
  return false;
}

void irg_evidence_free(irg_evidence *evidence) {
  for (int i = 0; i < evidence->trails.count; i++) free(evidence->trails.items[i]->opinions.items);
  free(evidence->trails.items);
  free(evidence->surveyed.items);
  irg_map_free(&evidence->places);
  irg_arena_free(&evidence->arena);
  json_decref(evidence->records);
}
