#include "gate/review.h"

#include <math.h>

#include "base/statistics.h"
#include "history/series.h"

// The chance that one look finds a change in any case where there is none, were the noise normal.
// A check takes several looks. Latency is what most checks are for, so it gets the most.
static double false_alarm_chance(irg_measure measure) {
  return measure == IRG_MEASURE_LATENCY ? 2e-3 : 3e-5;
}

// A status must be worse in so many takes, of at most so many. Two would often be the bad luck of a
// case that is flaky on both sides.
enum { WORSE_TAKES = 3, STATUS_TAKES = 5 };

// It is worse as an entry of the expectations says. A result that only compiled needs none to be
// `expected`.
static bool is_listed(const irg_result *result) { return result->expected && result->expectation; }

static bool matched(const irg_result *result) { return !irg_status_is_failure(result->status); }

// 1 if the head's status is worse, -1 if it is better.
static int status_change(const irg_run *run, const irg_result *sides) {
  irg_grade base = irg_grade_of(sides[IRG_BASE].status, run->backends.items[IRG_BASE].emulated);
  irg_grade head = irg_grade_of(sides[IRG_HEAD].status, run->backends.items[IRG_HEAD].emulated);
  return (head < base) - (head > base);
}

static double value_of(const irg_question *question, const irg_result *result) {
  return question->metric ? irg_json_get_number(result->metrics, question->metric)
                          : irg_result_value(result, question->measure);
}

static irg_take latency_take(const irg_result *sides) {
  irg_estimate ratio = irg_result_ratio(&sides[IRG_HEAD], &sides[IRG_BASE]);
  return (irg_take){ratio.value, ratio.variance};
}

// A base that now fails as the head did speaks for the head, as a worse base would.
static double status_again(const irg_question *question, double change, const irg_result *sides) {
  if (change > 0 && is_listed(&sides[IRG_HEAD])) return 0;
  bool does_so_too = question->takes[0].value > 0 &&
                     sides[IRG_BASE].status == question->sides[IRG_HEAD].status &&
                     sides[IRG_BASE].status != question->sides[IRG_BASE].status;
  return does_so_too ? -1 : change;
}

static void note_statuses(irg_question *question, const irg_result *sides) {
  const irg_result *head = &sides[IRG_HEAD];
  question->has_differed = true;
  question->statuses[IRG_BASE] = sides[IRG_BASE].status;
  question->statuses[IRG_HEAD] = head->status;
  question->message = head->message ? irg_duplicate(head->message) : NULL;
  question->reproduce = head->reproduce ? irg_duplicate(head->reproduce) : NULL;
}

// Does nothing if a side has not measured it.
static void add_take(irg_question *question, const irg_run *run, const irg_result *sides) {
  irg_measure measure = question->measure;
  irg_take take = {.value = status_change(run, sides)};
  if (measure == IRG_MEASURE_STATUS && question->count) {
    take.value = status_again(question, take.value, sides);
  } else if (measure != IRG_MEASURE_STATUS) {
    take.value = irg_to_scale(measure, value_of(question, &sides[IRG_HEAD])) -
                 irg_to_scale(measure, value_of(question, &sides[IRG_BASE]));
    if (!isfinite(take.value) || !matched(&sides[IRG_BASE]) || !matched(&sides[IRG_HEAD])) return;
    if (measure == IRG_MEASURE_LATENCY) take = latency_take(sides);
  }
  if (measure == IRG_MEASURE_STATUS && take.value != 0 && !question->has_differed)
    note_statuses(question, sides);
  if (question->count < IRG_MOST_TAKES) question->takes[question->count++] = take;
}

static void ask(irg_review *self, const irg_policy *policy, const irg_result *sides,
                irg_measure measure, const char *metric) {
  const irg_backend_record *backends = self->run->backends.items;
  irg_question question = {sides, measure, metric,
                           .ruling = irg_policy_for(policy, sides->case_name,
                                                    backends[IRG_HEAD].label, measure, metric)};
  if (question.ruling.action == IRG_ACTION_OFF) {
    self->muted += measure == IRG_MEASURE_STATUS && status_change(self->run, sides) > 0;
    return;
  }
  add_take(&question, self->run, sides);
  question.base = value_of(&question, &sides[IRG_BASE]);
  if (question.count == 0) {
    self->unreported += metric && matched(&sides[IRG_BASE]) && matched(&sides[IRG_HEAD]);
    return;
  }
  question.is_exact = measure == IRG_MEASURE_ACCURACY ||
                      irg_is_count(metric, question.base, value_of(&question, &sides[IRG_HEAD]));
  question.has_same_code = measure == IRG_MEASURE_LATENCY &&
                           irg_same_hash(sides[IRG_BASE].code, sides[IRG_HEAD].code) &&
                           irg_same_runtime(&backends[IRG_BASE], &backends[IRG_HEAD]);
  IRG_PUSH(self->questions, question);
}

// As every case is, by a compiler that was given a bad flag.
static bool is_refused(const irg_result *result) {
  return result->status == IRG_STATUS_ERROR && result->phase == IRG_PHASE_COMPILE &&
         !result->expected;
}

irg_review irg_review_begin(const irg_run *run, const irg_policy *policy) {
  irg_review self = {run, .weighs_falls = policy->weighs_falls};
  for (int i = 0; i < run->results.count; i += IRG_SIDE_COUNT) {
    const irg_result *sides = &run->results.items[i];
    self.reached += sides->fingerprint && !(is_refused(sides) && is_refused(&sides[IRG_HEAD]));
    self.working += sides[IRG_BASE].status >= IRG_STATUS_COMPILED ||
                    sides[IRG_HEAD].status >= IRG_STATUS_COMPILED;
    ask(&self, policy, sides, IRG_MEASURE_STATUS, NULL);
    if (irg_same_yardstick(sides[IRG_BASE].yardstick, sides[IRG_HEAD].yardstick))
      ask(&self, policy, sides, IRG_MEASURE_ACCURACY, NULL);
    for (irg_measure measure = IRG_MEASURE_LATENCY; measure < IRG_MEASURE_METRIC; measure++)
      ask(&self, policy, sides, measure, NULL);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(sides->metrics, name, value)
        ask(&self, policy, sides, IRG_MEASURE_METRIC, name);
  }
  irg_review_decide(&self);
  return self;
}

static int case_of(const irg_review *self, const irg_question *question) {
  return (int)(question->sides - self->run->results.items) / IRG_SIDE_COUNT;
}

// A measure gets takes only while it is open: looking again and again at one that is settled would
// sooner or later find something.
void irg_review_add(irg_review *review, const irg_wish *wish,
                    const irg_result sides[IRG_SIDE_COUNT]) {
  int index = wish->index;
  int first = 0;
  for (int end = review->questions.count; first < end;) {
    int middle = (first + end) / 2;
    if (case_of(review, &review->questions.items[middle]) < index) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  for (int i = first; i < review->questions.count; i++) {
    irg_question *question = &review->questions.items[i];
    if (case_of(review, question) != index) break;
    // A timing alone tells of a status only if it went wrong.
    bool tells = question->measure == IRG_MEASURE_STATUS
                     ? wish->judges || !matched(&sides[IRG_BASE]) || !matched(&sides[IRG_HEAD])
                     : question->decision.conclusion == IRG_INCONCLUSIVE;
    if (tells) add_take(question, review->run, sides);
    question->tries++;
  }
}

// A head that fails now and then is worse, if the base never does.
static irg_decision decide_status(const irg_question *question) {
  int worse = 0;
  int better = 0;
  for (int i = 0; i < question->count; i++) {
    worse += question->takes[i].value > 0;
    better += question->takes[i].value < 0;
  }
  irg_decision decision = {IRG_INCONCLUSIVE, .value = worse ? 1 : -1};
  if (worse + better == 0) return (irg_decision){.conclusion = IRG_UNCHANGED};
  if (is_listed(&question->sides[IRG_HEAD]) && question->takes[0].value > 0) return decision;
  if (worse && better) return decision;
  if (worse >= WORSE_TAKES || better >= 2) {
    decision.conclusion = worse ? IRG_WORSE : IRG_BETTER;
  } else {
    decision.wants_more =
        worse ? WORSE_TAKES - worse <= STATUS_TAKES - question->count : question->count < 2;
  }
  return decision;
}

// What all the cases together say of a measure.
typedef struct {
  int count;
  double deviation;    // How much takes differ beyond their own variance.
  double common_rise;  // That of most first takes, if chance does not explain it; else infinite.
} peers;

// At first there is only how the cases differ from each other, which real changes add to. That
// costs takes, and hides nothing.
static peers survey_peers(const irg_review *self, irg_measure measure) {
  enum { FEWEST = 4, ENOUGH = 8 };
  IRG_VECTOR(double) firsts = {0};
  IRG_VECTOR(double) differences = {0};
  IRG_VECTOR(double) variances = {0};
  peers found = {.common_rise = INFINITY};
  for (int i = 0; i < self->questions.count; i++) {
    const irg_question *each = &self->questions.items[i];
    found.count += each->measure == measure;
    if (each->measure != measure || each->is_exact) continue;
    IRG_PUSH(firsts, each->takes[0].value);
    for (int k = 0; k < each->count; k++) {
      IRG_PUSH(variances, each->takes[k].variance);
      if (k) IRG_PUSH(differences, (each->takes[k].value - each->takes[k - 1].value) * M_SQRT1_2);
    }
  }
  double scatter = 0;
  if (differences.count >= FEWEST)
    scatter = irg_robust_deviation(differences.items, differences.count, 0);
  if (firsts.count >= FEWEST) {
    double centre = irg_median(firsts.items, firsts.count);
    double spread = irg_robust_deviation(firsts.items, firsts.count, centre);
    if (differences.count < ENOUGH) scatter = fmax(scatter, spread);
    if (centre > fmax(log1p(IRG_UNCHANGED_MARGIN), 4 * spread / sqrt(firsts.count)))
      found.common_rise = centre;
  }
  double own = variances.count ? irg_median(variances.items, variances.count) : 0;
  free(firsts.items);
  free(differences.items);
  free(variances.items);
  found.deviation = sqrt(fmax(scatter * scatter - own, 0));
  return found;
}

static irg_take_rule rule_for(const irg_question *question, const peers *others) {
  const double trust = 6;
  irg_measure measure = question->measure;
  double scaled = irg_to_scale(measure, question->base);
  double least = irg_least_rise(measure, scaled, question->ruling.least_effect);
  double chance = false_alarm_chance(measure) / others->count;
  if (question->is_exact) return (irg_take_rule){least, least, .chance = chance, .fewest = 2};
  double assumed = irg_least_noise(measure, question->base);
  double lone = irg_least_lone_rise(measure, scaled, question->ruling.least_effect);
  // A cost is measured once a take, so to know it closely takes many. That is worth it only where a
  // policy asks, or where all the cases have risen.
  double rough = irg_is_cost(measure) && !question->ruling.has_own_least_effect
                     ? fmin(4 * assumed, others->common_rise)
                     : 0;
  // Processes differ far less in their quickest executions than in their usual ones.
  return (irg_take_rule){
      .least = least,
      .margin = fmax(fmax(log1p(IRG_UNCHANGED_MARGIN), rough), fmax(lone, least + assumed)),
      .deviation = fmax(measure == IRG_MEASURE_LATENCY ? assumed / 2 : assumed, others->deviation),
      .freedom = trust,
      .wary_deviation = assumed,
      .chance = chance,
      .fewest = 3,
  };
}

static void decide_measure(irg_review *self, irg_measure measure) {
  peers others = survey_peers(self, measure);
  for (int i = 0; i < self->questions.count; i++) {
    irg_question *question = &self->questions.items[i];
    if (question->measure != measure || question->decision.conclusion > IRG_INCONCLUSIVE) continue;
    irg_take_rule rule = rule_for(question, &others);
    rule.weighs_falls = self->weighs_falls;
    question->decision = irg_decide(question->takes, question->count, &rule);
    question->least = rule.least;
    if (!question->has_same_code) continue;
    question->decision.conclusion = IRG_UNCHANGED;
    question->decision.wants_more = false;
  }
}

static void list_question(irg_review *self, const irg_question *question) {
  const irg_result *head = &question->sides[IRG_HEAD];
  const irg_decision *decision = &question->decision;
  bool is_status = question->measure == IRG_MEASURE_STATUS;
  bool was_worse = question->takes[0].value > 0;
  bool is_open = decision->conclusion == IRG_INCONCLUSIVE && decision->value >= question->least;
  if (decision->conclusion == IRG_WORSE && question->ruling.action == IRG_ACTION_WARN) {
    IRG_PUSH(self->warnings, question);
  } else if (decision->conclusion == IRG_WORSE) {
    IRG_PUSH(self->regressions, question);
  } else if (decision->conclusion == IRG_BETTER) {
    // Another way to fail is no good news.
    if (question->statuses[IRG_HEAD] >= IRG_STATUS_COMPILED || !is_status)
      IRG_PUSH(self->improvements, question);
  } else if (is_open && is_status && was_worse && is_listed(head)) {
    IRG_PUSH(self->expected, question);
  } else if (is_open) {
    IRG_PUSH(self->suspects, question);
  }
  if (is_status && !was_worse && !head->expected && head->status < IRG_STATUS_COMPILED)
    IRG_PUSH(self->failing, head);
}

// Verdicts come first, and then the rises that are nearest to being sure.
static void wish_for(irg_review *self, const irg_question *question) {
  const irg_decision *decision = &question->decision;
  bool is_verdict = question->measure < IRG_MEASURE_LATENCY;
  double sureness = decision->value / fmax(decision->high - decision->value, question->least);
  irg_wish wish = {case_of(self, question), is_verdict || question->metric,
                   is_verdict && decision->value > 0, .urgency = sureness};
  if (is_verdict) wish.urgency = wish.is_due ? INFINITY : 0;
  irg_wish *last = self->wishes.count ? &self->wishes.items[self->wishes.count - 1] : NULL;
  if (last && last->index == wish.index) {
    last->judges |= wish.judges;
    last->is_due |= wish.is_due;
    last->urgency = fmax(last->urgency, wish.urgency);
  } else {
    IRG_PUSH(self->wishes, wish);
  }
}

static int most_urgent_first(const void *left, const void *right) {
  const irg_wish *a = left;
  const irg_wish *b = right;
  return a->urgency != b->urgency ? (a->urgency < b->urgency ? 1 : -1) : a->index - b->index;
}

// A change needs several takes. So that a short budget is not spread too thin for any, what stands
// out most has the next round to itself.
static void put_first_things_first(irg_wishes *wishes) {
  const double standing_out = 0.75;
  if (wishes->count == 0) return;
  qsort(wishes->items, wishes->count, sizeof(irg_wish), most_urgent_first);
  double least = fmin(wishes->items[0].urgency / 2, standing_out);
  while (least > 0 && wishes->items[wishes->count - 1].urgency < least) wishes->count--;
}

static int largest_first(const void *left, const void *right) {
  const irg_question *a = *(const irg_question *const *)left;
  const irg_question *b = *(const irg_question *const *)right;
  if (a->measure != b->measure) return (int)a->measure - (int)b->measure;
  double difference = fabs(b->decision.value) - fabs(a->decision.value);
  return difference != 0 ? (difference > 0) - (difference < 0) : (a > b) - (a < b);
}

void irg_review_decide(irg_review *review) {
  irg_question_list *lists[] = {&review->regressions, &review->warnings, &review->suspects,
                                &review->improvements, &review->expected};
  for (int i = 0; i < IRG_COUNT_OF(lists); i++) lists[i]->count = 0;
  review->failing.count = review->wishes.count = 0;
  for (irg_measure measure = IRG_MEASURE_ACCURACY; measure < IRG_MEASURE_COUNT; measure++)
    decide_measure(review, measure);
  for (int i = 0; i < review->questions.count; i++) {
    irg_question *question = &review->questions.items[i];
    if (question->measure == IRG_MEASURE_STATUS) question->decision = decide_status(question);
    list_question(review, question);
    if (question->decision.wants_more && question->tries < IRG_MOST_TAKES)
      wish_for(review, question);
  }
  put_first_things_first(&review->wishes);
  for (int i = 0; i < IRG_COUNT_OF(lists); i++) {
    if (lists[i]->count)
      qsort(lists[i]->items, lists[i]->count, sizeof *lists[i]->items, largest_first);
  }
}

double irg_question_head(const irg_question *question) {
  if (question->is_exact) return value_of(question, &question->sides[IRG_HEAD]);
  return irg_from_scale(question->measure,
                        irg_to_scale(question->measure, question->base) + question->decision.value);
}

void irg_review_free(irg_review *review) {
  for (int i = 0; i < review->questions.count; i++) {
    free(review->questions.items[i].message);
    free(review->questions.items[i].reproduce);
  }
  free(review->questions.items);
  free(review->regressions.items);
  free(review->warnings.items);
  free(review->suspects.items);
  free(review->improvements.items);
  free(review->expected.items);
  free(review->failing.items);
  free(review->wishes.items);
  *review = (irg_review){0};
}
