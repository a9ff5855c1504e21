#include "bisect/search.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "result/filter.h"

// Past so many builds in which a measure cannot be taken, the rest between them are given up.
enum { MOST_DUDS = 8 };

// ---- What the comparisons of two builds say together

typedef struct {
  irg_build_pair builds;
  irg_conclusion conclusion;
  int votes, agreeing;
  irg_opinion opinion;
} span;

typedef IRG_VECTOR(span) spans;

static bool is_change(irg_conclusion conclusion) { return conclusion >= IRG_BETTER; }

static bool same_pair(irg_build_pair a, irg_build_pair b) {
  return a.before == b.before && a.after == b.after;
}

static bool lies_within(irg_build_pair inner, irg_build_pair outer) {
  return inner.before >= outer.before && inner.after <= outer.after && !same_pair(inner, outer);
}

static span vote(const irg_trail *trail, irg_build_pair builds) {
  span self = {.builds = builds};
  int counts[IRG_WORSE + 1] = {0};
  const irg_opinion *first = trail->opinions.items;
  for (int i = 0; i < trail->opinions.count; i++) {
    if (!same_pair(first[i].builds, builds)) continue;
    counts[first[i].conclusion]++;
    self.votes++;
  }
  irg_conclusion leading = counts[IRG_WORSE] >= counts[IRG_BETTER] ? IRG_WORSE : IRG_BETTER;
  int against = counts[IRG_UNCHANGED] + IRG_MIN(counts[IRG_WORSE], counts[IRG_BETTER]);
  self.agreeing = counts[leading];
  self.conclusion = self.votes == 0            ? IRG_NOT_MEASURED
                    : self.agreeing > against  ? leading
                    : self.agreeing == against ? IRG_INCONCLUSIVE
                                               : IRG_UNCHANGED;
  int takes = 0;
  for (int i = 0; i < trail->opinions.count; i++) {
    if (!same_pair(first[i].builds, builds) || (self.agreeing && first[i].conclusion != leading))
      continue;
    self.opinion = first[i];
    takes += first[i].takes;
  }
  self.opinion.takes = takes;
  return self;
}

// A search makes many comparisons, so one false alarm in hundreds would be common. A change that
// noise could have made must show in two of them.
static bool is_sure(const irg_trail *trail, const span *each) {
  return is_change(each->conclusion) &&
         (each->agreeing >= 2 || trail->measure == IRG_MEASURE_STATUS || each->opinion.is_exact ||
          fabs(each->opinion.change) >= log(1.5));
}

static bool wants_vote(const irg_trail *trail, const span *each) {
  return each->conclusion != IRG_UNCHANGED && !is_sure(trail, each) &&
         each->votes < (each->agreeing ? 3 : 2);
}

// ---- One trail

typedef struct {
  const irg_bisection *bisection;
  const irg_trail *trail;
  IRG_VECTOR(int) known;  // The builds in which it was measured.
  spans compared;         // Each pair of those that has votes.
} survey;

static bool is_known(const irg_trail *trail, int build) { return !isnan(trail->values[build]); }

static bool is_skipped(const irg_bisection *bisection, int build) {
  return bisection->builds->items[build].why_skipped;
}

static survey survey_trail(const irg_bisection *bisection, const irg_trail *trail) {
  survey self = {bisection, .trail = trail};
  for (int build = 0; build < bisection->builds->count; build++) {
    if (is_known(trail, build) && !is_skipped(bisection, build)) IRG_PUSH(self.known, build);
  }
  for (int i = 0; i < trail->opinions.count; i++) {
    irg_build_pair builds = trail->opinions.items[i].builds;
    bool is_new = is_known(trail, builds.before) && is_known(trail, builds.after);
    for (int k = 0; is_new && k < self.compared.count; k++)
      is_new = !same_pair(self.compared.items[k].builds, builds);
    if (is_new) IRG_PUSH(self.compared, vote(trail, builds));
  }
  return self;
}

static void survey_free(survey *self) {
  free(self->known.items);
  free(self->compared.items);
}

static irg_build_pair neighbours_at(const survey *self, int index) {
  return (irg_build_pair){self->known.items[index], self->known.items[index + 1]};
}

static bool holds_known(const survey *self, irg_build_pair builds) {
  for (int i = 0; i < self->known.count; i++) {
    if (self->known.items[i] > builds.before && self->known.items[i] < builds.after) return true;
  }
  return false;
}

static bool holds_change(const survey *self, irg_build_pair builds, irg_conclusion direction) {
  for (int i = 0; i < self->compared.count; i++) {
    const span *each = &self->compared.items[i];
    if (each->conclusion == direction && lies_within(each->builds, builds)) return true;
  }
  return false;
}

static bool is_quiet(const survey *self, irg_build_pair builds) {
  return !holds_change(self, builds, IRG_WORSE) && !holds_change(self, builds, IRG_BETTER);
}

static bool is_covered(const survey *self, irg_build_pair builds) {
  for (int i = 0; i < self->compared.count; i++) {
    const span *each = &self->compared.items[i];
    if (each->conclusion == IRG_UNCHANGED && lies_within(builds, each->builds) &&
        is_quiet(self, each->builds))
      return true;
  }
  return false;
}

// It changed, and none of its parts did.
static bool is_unexplained(const survey *self, const span *each) {
  return is_change(each->conclusion) && holds_known(self, each->builds) &&
         !holds_change(self, each->builds, each->conclusion);
}

static bool is_tried(const survey *self, int build) {
  return is_skipped(self->bisection, build) || is_known(self->trail->status, build);
}

// The middle of the longest stretch that has not been tried, or -1. One end of `range` may lie
// beyond the row, and then only the stretch at the other counts.
static int choose_between(const survey *self, irg_build_pair range) {
  bool has_ends[] = {range.before >= 0, range.after < self->bisection->builds->count};
  int duds = 0;
  for (int build = range.before + 1; build < range.after; build++) duds += is_tried(self, build);
  bool goes_inside = has_ends[0] && has_ends[1] && duds < MOST_DUDS;
  int chosen = -1;
  for (int low = range.before, high = low + 1, longest = 1; high <= range.after; high++) {
    if (high < range.after && !is_tried(self, high)) continue;
    bool counts =
        goes_inside || (low == range.before && has_ends[0]) || (high == range.after && has_ends[1]);
    if (counts && high - low > longest) {
      longest = high - low;
      chosen = (low + high) / 2;
    }
    low = high;
  }
  return chosen;
}

// What a trail may want, the first first. Each sets the pair if it does.

static bool fill_gap(const survey *self, irg_build_pair *out_builds) {
  for (int i = 0; i + 1 < self->known.count; i++) {
    *out_builds = neighbours_at(self, i);
    span each = vote(self->trail, *out_builds);
    if (each.votes == 0 ? !is_covered(self, *out_builds)
                        : each.conclusion == IRG_INCONCLUSIVE && wants_vote(self->trail, &each))
      return true;
  }
  return false;
}

static bool narrow(const survey *self, irg_build_pair *out_builds) {
  for (int i = 0; i + 1 < self->known.count; i++) {
    irg_build_pair builds = neighbours_at(self, i);
    *out_builds = (irg_build_pair){builds.before, choose_between(self, builds)};
    if (out_builds->after >= 0 && is_change(vote(self->trail, builds).conclusion)) return true;
  }
  return false;
}

// Where an end of the row cannot be measured, a step may lie on the way to it.
static bool widen(const survey *self, irg_build_pair *out_builds) {
  IRG_TRY(self->known.count && !self->trail->metric);
  int first = self->known.items[0];
  int last = self->known.items[self->known.count - 1];
  *out_builds = (irg_build_pair){choose_between(self, (irg_build_pair){-1, first}), first};
  if (out_builds->before >= 0) return true;
  irg_build_pair rest = {last, self->bisection->builds->count};
  *out_builds = (irg_build_pair){last, choose_between(self, rest)};
  return out_builds->after >= 0;
}

static bool confirm(const survey *self, irg_build_pair *out_builds) {
  for (int i = 0; i + 1 < self->known.count; i++) {
    *out_builds = neighbours_at(self, i);
    span each = vote(self->trail, *out_builds);
    if (each.votes && wants_vote(self->trail, &each)) return true;
  }
  return false;
}

// That finds a drift, and a step that one comparison has missed.
static bool compare_ends(const survey *self, irg_build_pair *out_builds) {
  IRG_TRY(self->known.count > 2 && self->trail->measure != IRG_MEASURE_STATUS);
  *out_builds = (irg_build_pair){self->known.items[0], self->known.items[self->known.count - 1]};
  return is_quiet(self, *out_builds) && vote(self->trail, *out_builds).votes == 0;
}

// Of a change whose parts show none, either the whole or one of the parts was misjudged.
static bool insist(const survey *self, irg_build_pair *out_builds) {
  for (int i = 0; i < self->compared.count; i++) {
    const span *whole = &self->compared.items[i];
    *out_builds = whole->builds;
    if (whole->agreeing && is_quiet(self, whole->builds) && wants_vote(self->trail, whole))
      return true;
    if (!is_unexplained(self, whole) || whole->opinion.is_exact) continue;
    for (int k = 0; k + 1 < self->known.count; k++) {
      *out_builds = neighbours_at(self, k);
      if (lies_within(*out_builds, whole->builds) && vote(self->trail, *out_builds).votes < 2)
        return true;
    }
  }
  return false;
}

// ---- All trails

// A build that is skipped gives way to one of the next, towards the middle.
static int surveyed_build(const irg_bisection *self, int index, int size) {
  enum { MOST_MOVES = 2 };
  int last = self->builds->count - 1;
  int build = (int)((int64_t)index * last / (size - 1));
  int way = 2 * index < size - 1 ? 1 : -1;
  for (int moves = 0; moves < MOST_MOVES && is_skipped(self, build); moves++)
    build = IRG_CLAMP(build + way, 0, last);
  return is_skipped(self, build) ? -1 : build;
}

static bool go_on_surveying(const irg_bisection *self, irg_build_pair *out_builds) {
  int size = IRG_MIN(self->survey_size, self->builds->count);
  for (int i = 0, before = -1; i < size; i++) {
    *out_builds = (irg_build_pair){before, surveyed_build(self, i, size)};
    if (out_builds->after <= before) continue;
    bool is_done = before < 0;
    for (int k = 0; !is_done && k < self->evidence->surveyed.count; k++)
      is_done = same_pair(self->evidence->surveyed.items[k], *out_builds);
    if (!is_done) return true;
    before = out_builds->after;
  }
  return false;
}

static bool is_sought(const irg_bisection *self, const irg_trail *trail) {
  return self->evidence->measures >> trail->measure & 1;
}

static void add_case(irg_text *filter, const char *name) {
  if (filter->length && irg_filter_selects(filter->data, name)) return;
  if (filter->length) *irg_text_extend(filter, 1) = IRG_FILTER_SEPARATOR;
  irg_filter_append_literal(filter, name);
}

// One comparison serves all the trails that want the same pair as the first.
static bool gather(const irg_bisection *self, bool (*wants)(const survey *, irg_build_pair *),
                   irg_bisect_request *request) {
  irg_text filter = {0};
  for (int i = 0; i < self->evidence->trails.count; i++) {
    const irg_trail *trail = self->evidence->trails.items[i];
    if (!is_sought(self, trail)) continue;
    survey each = survey_trail(self, trail);
    irg_build_pair builds;
    if (wants(&each, &builds) && (!request->measures || same_pair(builds, request->builds))) {
      request->builds = builds;
      request->measures |= 1U << trail->measure;
      add_case(&filter, trail->case_name);
    }
    survey_free(&each);
  }
  request->filter = filter.data;
  return request->measures;
}

bool irg_bisection_next(const irg_bisection *bisection, irg_bisect_request *out_request) {
  static bool (*const wishes[])(const survey *, irg_build_pair *) = {
      fill_gap, narrow, widen, confirm, compare_ends, insist};
  *out_request = (irg_bisect_request){.measures = bisection->evidence->measures};
  if (go_on_surveying(bisection, &out_request->builds)) return true;
  out_request->measures = 0;
  for (int i = 0; i < IRG_COUNT_OF(wishes); i++) {
    if (gather(bisection, wishes[i], out_request)) return true;
  }
  return false;
}

static int in_order_of_reports(const void *left, const void *right) {
  const irg_bisect_step *a = left;
  const irg_bisect_step *b = right;
  int order =
      irg_measure_order(a->trail->measure, a->trail->metric, b->trail->measure, b->trail->metric);
  if (!order) order = strcmp(a->trail->case_name, b->trail->case_name);
  return order ? order : a->opinion.builds.before - b->opinion.builds.before;
}

static void conclude_trail(const survey *self, irg_bisect_steps *steps,
                           irg_bisect_steps *suspects) {
  for (int i = 0; i < self->compared.count; i++) {
    const span *each = &self->compared.items[i];
    irg_bisect_step step = {self->trail, each->opinion, holds_known(self, each->builds)};
    if (each->conclusion == IRG_UNCHANGED || (step.is_gradual && !is_unexplained(self, each)))
      continue;
    // A status cannot creep, so that one comes and goes.
    bool is_flaky = step.is_gradual && self->trail->measure == IRG_MEASURE_STATUS;
    irg_bisect_steps *list = is_sure(self->trail, each) && !is_flaky ? steps : suspects;
    IRG_PUSH(*list, step);
  }
}

void irg_bisection_conclude(const irg_bisection *bisection, irg_bisect_steps *out_steps,
                            irg_bisect_steps *out_suspects) {
  irg_bisect_steps *lists[] = {out_steps, out_suspects};
  *out_steps = *out_suspects = (irg_bisect_steps){0};
  for (int i = 0; i < bisection->evidence->trails.count; i++) {
    const irg_trail *trail = bisection->evidence->trails.items[i];
    if (!is_sought(bisection, trail)) continue;
    survey each = survey_trail(bisection, trail);
    conclude_trail(&each, out_steps, out_suspects);
    survey_free(&each);
  }
  for (int i = 0; i < IRG_COUNT_OF(lists); i++) {
    if (lists[i]->count)
      qsort(lists[i]->items, lists[i]->count, sizeof(irg_bisect_step), in_order_of_reports);
  }
}
