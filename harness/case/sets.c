#include "case/sets.h"

#include <math.h>

#include "case/assertions.h"
#include "case/coverage.h"
#include "generate/input_set.h"
#include "tensor/access.h"
#include "verdict/mismatch.h"
#include "verdict/work.h"

// What the criteria of a case's sets may cost together, and the search for mixtures.
static const double sets_budget = 1.2e10, search_budget = 2e9;

enum { MOST_VARIANTS = 16, MOST_DRAWS = 128, MOST_MIXTURES = 16 };

typedef struct {
  irg_set_exam set;
  irg_tensor **inputs;
  char *name;
} held_set;

struct irg_sets {
  irg_sets_plan plan;
  bool *is_varied;
  char *case_key;
  irg_set_maker maker;
  irg_reference *reference;
  irg_coverage coverage;
  IRG_VECTOR(held_set *) made;

  int next_named, next_draw, draw_count, mixture_count;
  int affordable;  // How many more the budget allows.
  int left_out;    // For want of it.
};

static irg_exam exam_on(const irg_sets *self, irg_tensor *const *inputs) {
  const irg_exam *first = self->plan.first;
  return (irg_exam){.function = first->function,
                    .inputs = inputs,
                    .case_key = self->case_key,
                    .most_variants = MOST_VARIANTS,
                    .least_work = first->least_work,
                    .trip_limit = irg_trip_limit_for(first->strict->trip_count)};
}

static void free_held(const irg_sets *self, held_set *held) {
  irg_exam_free(&held->set.exam);
  irg_tensors_free(held->inputs, self->plan.program->inputs.count);
  free(held->name);
  free(held);
}

// Whether it takes a way that no earlier set took.
static bool try_ways(irg_sets *self, irg_tensor *const *inputs) {
  return irg_coverage_try(&self->coverage, self->reference, inputs,
                          exam_on(self, inputs).trip_limit);
}

irg_sets *irg_sets_new(irg_sets_plan plan) {
  const irg_program *program = plan.program;
  irg_sets *self = IRG_NEW(irg_sets, 1);
  *self = (irg_sets){plan, IRG_NEW(bool, program->inputs.count), .next_named = IRG_SET_COUNT};
  bool has_varied = false;
  for (int i = 0; plan.depth != IRG_DEPTH_NONE && i < program->argument_count; i++) {
    has_varied |= self->is_varied[i] = !plan.given[i] || plan.depth == IRG_DEPTH_ALL;
  }
  if (!has_varied) return self;
  // A set of one name has other data when stored inputs are varied too.
  self->case_key = irg_key_at_depth(plan.first->case_key, plan.depth);
  irg_exam sample = exam_on(self, plan.first->inputs);
  double affordable =
      plan.depth == IRG_DEPTH_ALL ? INT32_MAX : sets_budget / irg_exam_work(&sample, 0);
  self->affordable = (int)IRG_MIN(affordable, INT32_MAX);
  if (self->affordable) self->reference = irg_reference_compile(program->main, &(irg_error){0});
  if (!self->reference) {
    self->left_out = IRG_SET_COUNT;
    return self;
  }
  double draws =
      search_budget / fmax(irg_estimate_work(program->main, plan.first->inputs), sample.least_work);
  self->draw_count = plan.depth == IRG_DEPTH_ALL ? MOST_DRAWS : (int)IRG_MIN(draws, MOST_DRAWS);
  self->next_named = 0;
  self->maker = irg_set_maker_for(program, plan.first->inputs, self->is_varied, plan.seed);
  self->coverage = irg_coverage_of(program->main, self->is_varied);
  try_ways(self, plan.first->inputs);
  irg_coverage_keep(&self->coverage, true);
  return self;
}

void irg_sets_free(irg_sets *sets) {
  if (!sets) return;
  for (int i = 0; i < sets->made.count; i++) free_held(sets, sets->made.items[i]);
  free(sets->made.items);
  irg_coverage_free(&sets->coverage);
  irg_reference_free(sets->reference);
  irg_set_maker_free(&sets->maker);
  free(sets->case_key);
  free(sets->is_varied);
  free(sets);
}

static bool differs_from_first(const irg_sets *self, irg_tensor *const *inputs) {
  for (int i = 0; i < self->plan.program->inputs.count; i++) {
    if (inputs[i] != self->plan.first->inputs[i]) return true;
  }
  return false;
}

// Rounding leaves no digit of an output, as in a solve of a matrix that is all but singular. Such
// errors have no bound: one implementation in a hundred is a hundred times further off.
static bool is_chaotic(const irg_criterion *criterion, const irg_criterion *first) {
  for (int i = 0; i < criterion->output_count; i++) {
    double usual = irg_tolerance_relative_noise(first->tolerances[i]);
    if (irg_tolerance_relative_noise(criterion->tolerances[i]) > fmax(0.25, 1000 * usual))
      return true;
  }
  return false;
}

// Data on which the program has no meaning, may trap or loops far longer is no test of a compiler.
// What the first set does already is the program's own affair.
static bool admit(const irg_sets *self, irg_exam *exam) {
  IRG_TRY(irg_check_assertions(self->plan.program, exam->inputs, &(irg_error){0}));
  const irg_criterion *criterion = irg_exam_criterion(exam, 0, &(irg_error){0});
  IRG_TRY(criterion);
  const irg_criterion *first = self->plan.first->strict;
  unsigned corners = criterion->corners & ~first->corners;
  exam->is_nonfinite =
      corners & IRG_CORNER_NONFINITE || irg_criterion_nonfinite_share(criterion) > 0;
  for (int i = 0; i < self->plan.program->inputs.count; i++) {
    exam->is_nonfinite |=
        exam->inputs[i] != self->plan.first->inputs[i] && irg_nonfinite_count(exam->inputs[i]) > 0;
  }
  return !(corners & (IRG_CORNER_UNDEFINED | IRG_CORNER_DIVISION | IRG_CORNER_MIDWAY)) &&
         !is_chaotic(criterion, first) &&
         (self->plan.clamps_indices || !(corners & IRG_CORNER_OUT_OF_RANGE));
}

// Makes the next candidate. Returns whether it is worth a criterion.
static bool propose(irg_sets *self, held_set *held) {
  irg_error ignored;
  if (self->next_named < IRG_SET_COUNT) {
    irg_input_set set = (irg_input_set)self->next_named++;
    held->name = irg_duplicate(irg_input_set_name(set));
    held->set.description = irg_input_set_description(set);
    IRG_TRY(irg_make_input_set(&self->maker, set, held->inputs, &ignored) &&
            differs_from_first(self, held->inputs));
    self->left_out += !self->affordable;
    if (self->affordable) try_ways(self, held->inputs);
    return self->affordable;
  }
  int draw = self->next_draw++;
  held->name = irg_format("turn_%d", draw + 1);
  held->set.description = "a mixture of the others that turns a branch";
  return irg_make_mixed_set(&self->maker, draw, held->inputs, &ignored) &&
         try_ways(self, held->inputs);
}

static bool has_candidates(const irg_sets *self) {
  return self->next_named < IRG_SET_COUNT ||
         (self->affordable && self->next_draw < self->draw_count &&
          self->mixture_count < MOST_MIXTURES && !irg_coverage_is_complete(&self->coverage));
}

irg_set_exam *irg_sets_get(irg_sets *sets, int index) {
  while (index >= sets->made.count && has_candidates(sets)) {
    held_set *held = IRG_NEW(held_set, 1);
    held->inputs = IRG_NEW(irg_tensor *, sets->plan.program->inputs.count);
    held->set.exam = exam_on(sets, held->inputs);
    bool is_worthy = propose(sets, held);
    held->set.exam.name = held->name;
    sets->affordable -= is_worthy;
    if (!is_worthy || !admit(sets, &held->set.exam)) {
      free_held(sets, held);
      continue;
    }
    bool is_mixture = sets->next_draw > 0;
    irg_coverage_keep(&sets->coverage, is_mixture || !held->set.exam.is_nonfinite);
    sets->mixture_count += is_mixture;
    IRG_PUSH(sets->made, held);
  }
  return index < sets->made.count ? &sets->made.items[index]->set : NULL;
}

void irg_sets_note_gaps(const irg_sets *sets, irg_verdict *verdict) {
  irg_text gaps = {0};
  irg_coverage_describe_gaps(&sets->coverage, &gaps);
  if (gaps.length) irg_verdict_add(verdict, "in all input sets, %s", gaps.data);
  free(gaps.data);
  if (!sets->left_out) return;
  irg_verdict_add(verdict, "%s input sets are beyond the budget: --input-sets all runs them",
                  sets->made.count ? "some further" : "all further");
}
