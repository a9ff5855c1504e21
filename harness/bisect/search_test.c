// The search, on rows of builds whose latency is made up, so that the steps are known.
#include "bisect/search.h"

#include "base/testing.h"

#include <math.h>

#include "base/random.h"

enum { MOST_BUILDS = 200, MOST_COMPARISONS = 400 };

typedef struct {
  int count, survey_size;
  double latency[MOST_BUILDS];
  bool is_unbuilt[MOST_BUILDS], is_wrong[MOST_BUILDS];
  // The first comparison of this pair says that, whatever is so.
  irg_build_pair misjudged;
  irg_conclusion misjudgement;

  irg_build_row row;
  irg_evidence evidence;
  char steps[2000];
  int comparisons, suspects;
} world;

static world flat_world(int count, int survey_size) {
  world self = {count, .survey_size = survey_size};
  for (int i = 0; i < count; i++) self.latency[i] = 1000;
  return self;
}

static void scale_from(world *self, int first, double factor) {
  for (int i = first; i < self->count; i++) self->latency[i] *= factor;
}

static json_t *entry(irg_measure measure, double before, double after, double change,
                     irg_conclusion conclusion) {
  json_t *object = json_pack("{ss si s[oo]}", "case", "a[0]", "measure", measure, "values",
                             irg_json_number(before), irg_json_number(after));
  if (!isnan(change)) {
    json_object_set_new(object, "opinion",
                        json_pack("{si sf}", "conclusion", conclusion, "change", change));
  }
  return object;
}

static irg_conclusion conclusion_of(double change) {
  return fabs(change) < 0.05 ? IRG_UNCHANGED : change > 0 ? IRG_WORSE : IRG_BETTER;
}

static void compare(world *self, const irg_bisect_request *request) {
  int a = request->builds.before;
  int b = request->builds.after;
  double before = self->is_wrong[a] ? NAN : self->latency[a];
  double after = self->is_wrong[b] ? NAN : self->latency[b];
  double change = request->measures >> IRG_MEASURE_LATENCY & 1 ? log(after / before) : NAN;
  if (a == self->misjudged.before && b == self->misjudged.after && self->misjudgement) {
    change = self->misjudgement == IRG_WORSE ? 0.1 : 0;
    self->misjudgement = IRG_NOT_MEASURED;
  }
  double worsening = request->measures >> IRG_MEASURE_STATUS & 1
                         ? (double)self->is_wrong[b] - self->is_wrong[a]
                         : NAN;
  json_t *entries =
      json_pack("[oo]",
                entry(IRG_MEASURE_STATUS, !self->is_wrong[a], !self->is_wrong[b], worsening,
                      conclusion_of(worsening)),
                entry(IRG_MEASURE_LATENCY, before, after, change, conclusion_of(change)));
  assert_true(irg_evidence_add(
      &self->evidence,
      json_pack("{si si si so so}", "before", a, "after", b, "measures", (int)request->measures,
                "filter", irg_json_text(request->filter), "entries", entries)));
}

static void append_step(char *list, irg_measure measure, int before, int after, bool is_worse) {
  sprintf(list + strlen(list), "%s%s %d-%d%c", list[0] ? ", " : "", irg_measure_name(measure),
          before, after, is_worse ? '+' : '-');
}

static const char *steps_of(world *self) {
  static char reason[] = "it does not build";
  for (int i = 0; i < self->count; i++) IRG_PUSH(self->row, (irg_build){0});
  self->evidence =
      (irg_evidence){self->count, .measures = 1U << IRG_MEASURE_STATUS | 1U << IRG_MEASURE_LATENCY};
  irg_bisection bisection = {&self->row, &self->evidence, self->survey_size};
  for (irg_bisect_request request; irg_bisection_next(&bisection, &request); free(request.filter)) {
    int a = request.builds.before;
    int b = request.builds.after;
    assert_true(!self->row.items[a].why_skipped && !self->row.items[b].why_skipped);
    if (self->is_unbuilt[a] || self->is_unbuilt[b]) {
      self->row.items[self->is_unbuilt[a] ? a : b].why_skipped = reason;
    } else {
      assert_true(++self->comparisons < MOST_COMPARISONS);
      compare(self, &request);
    }
  }
  irg_bisect_steps steps;
  irg_bisect_steps suspects;
  irg_bisection_conclude(&bisection, &steps, &suspects);
  for (int i = 0; i < steps.count; i++) {
    const irg_opinion *opinion = &steps.items[i].opinion;
    append_step(self->steps, steps.items[i].trail->measure, opinion->builds.before,
                opinion->builds.after, opinion->change > 0);
  }
  self->suspects = suspects.count;
  free(steps.items);
  free(suspects.items);
  free(self->row.items);
  irg_evidence_free(&self->evidence);
  return self->steps;
}

static void a_flat_row_has_no_step_and_costs_little(void **state) {
  (void)state;
  world self = flat_world(MOST_BUILDS, 5);
  assert_string_equal(steps_of(&self), "");
  assert_int_equal(self.comparisons, 5);
}

static void a_change_that_is_undone_shows_in_the_survey(void **state) {
  (void)state;
  world self = flat_world(14, 17);
  scale_from(&self, 7, 20);
  scale_from(&self, 11, 0.05);
  self.is_wrong[10] = true;
  assert_string_equal(steps_of(&self), "status 9-10+, status 10-11-, latency 6-7+, latency 9-11-");
}

static void one_misjudged_comparison_changes_nothing(void **state) {
  (void)state;
  const irg_build_pair pairs[] = {{15, 31}, {15, 23}, {19, 21}, {19, 20}};
  for (int i = 0; i < IRG_COUNT_OF(pairs); i++) {
    world missing = flat_world(64, 5);
    scale_from(&missing, 20, 1.1);
    missing.misjudged = pairs[i];
    missing.misjudgement = IRG_UNCHANGED;
    assert_string_equal(steps_of(&missing), "latency 19-20+");
    assert_int_equal(missing.misjudgement, IRG_NOT_MEASURED);
  }
  const int sizes[] = {64, 5};
  for (int i = 0; i < IRG_COUNT_OF(sizes); i++) {
    world alarmed = flat_world(sizes[i], 5);
    alarmed.misjudged = (irg_build_pair){0, (sizes[i] - 1) / 4};
    alarmed.misjudgement = IRG_WORSE;
    assert_string_equal(steps_of(&alarmed), "");
    assert_int_equal(alarmed.misjudgement, IRG_NOT_MEASURED);
    assert_int_equal(alarmed.suspects, 0);
  }
}

static void a_drift_is_laid_at_no_single_build(void **state) {
  (void)state;
  world self = flat_world(10, 17);
  for (int i = 1; i < self.count; i++) scale_from(&self, i, 1.02);
  assert_string_equal(steps_of(&self), "latency 0-9+");
}

static void append_true_steps(const world *self, irg_measure measure, char *list) {
  bool is_status = measure == IRG_MEASURE_STATUS;
  for (int i = 0, last = -1; i < self->count; i++) {
    if (self->is_unbuilt[i] || (!is_status && self->is_wrong[i])) continue;
    if (last >= 0 && (is_status ? self->is_wrong[i] != self->is_wrong[last]
                                : self->latency[i] != self->latency[last]))
      append_step(list, measure, last, i, true);
    last = i;
  }
}

static void every_rise_is_found_among_builds_that_fail(void **state) {
  (void)state;
  irg_random random = irg_random_stream(22, 0);
  for (int round = 0; round < 500; round++) {
    world self = flat_world((int)irg_random_between(&random, 12, MOST_BUILDS), 5);
    int last = self.count - 1;
    for (int rises = (int)irg_random_between(&random, 0, 3); rises > 0; rises--)
      scale_from(&self, (int)irg_random_between(&random, 1, last), 1.1);
    for (int unbuilt = 0; unbuilt < self.count / 10; unbuilt++)
      self.is_unbuilt[irg_random_between(&random, 0, last)] = true;
    for (int i = (int)irg_random_between(&random, 1, 2L * last); i <= last; i++)
      self.is_wrong[i] = true;
    char expected[sizeof self.steps] = "";
    append_true_steps(&self, IRG_MEASURE_STATUS, expected);
    append_true_steps(&self, IRG_MEASURE_LATENCY, expected);
    assert_string_equal(steps_of(&self), expected);
    assert_true(self.comparisons < 70);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_flat_row_has_no_step_and_costs_little),
      cmocka_unit_test(a_change_that_is_undone_shows_in_the_survey),
      cmocka_unit_test(one_misjudged_comparison_changes_nothing),
      cmocka_unit_test(a_drift_is_laid_at_no_single_build),
      cmocka_unit_test(every_rise_is_found_among_builds_that_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
