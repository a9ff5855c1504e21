#include "case/trial.h"

#include <math.h>

#include "base/parallel.h"
#include "case/assertions.h"
#include "generate/fill.h"
#include "verdict/weakness.h"
#include "verdict/work.h"

// A program of more work than this is dear to run, and is tried on less data.
static const double dear_work = 2e8;

enum { MOST_ATTEMPTS = 16, DEAR_ATTEMPTS = 3, OTHER_DRAWS = 16, DEAR_OTHER_DRAWS = 2 };

typedef struct {
  irg_trial *trial;
  const irg_program *program;
  irg_tensor *const *stored;
  irg_reference *reference;
  double work;
  irg_chore chore;
  bool is_chore_done, has_truth, has_tolerances;  // For the present data.
  irg_tensor **first_others;  // The outputs of the first other draw, if it has run early.
  irg_error *error;
} search;

static bool lacks(const irg_generation *generation, int first_input) {
  for (int i = first_input; i < generation->program->inputs.count; i++) {
    if (!generation->given[i]) return true;
  }
  return false;
}

static bool compile(search *self) {
  if (!self->reference) self->reference = irg_reference_compile(self->program->main, self->error);
  return self->reference != NULL;
}

static bool draw_data(search *self, int attempt) {
  irg_trial *trial = self->trial;
  irg_criterion_free(&trial->criterion);
  irg_tensors_release(trial->inputs, self->program->inputs.count);
  trial->generation.attempt = attempt;
  trial->weakness = NULL;
  self->is_chore_done = false;
  IRG_TRY(irg_generate(&trial->generation, trial->inputs, self->error));
  self->work = irg_estimate_work(self->program->main, trial->inputs);
  if (!lacks(&trial->generation, self->program->argument_count)) return true;
  IRG_TRY(compile(self) && irg_find_weight_factors(&trial->generation, self->reference,
                                                   trial->inputs, trial->factors, self->error));
  irg_rescale_weights(trial->inputs, trial->factors, self->program->inputs.count);
  return true;
}

// Data that the module rules out is drawn again, from the next distribution.
static bool make_data(search *self, int attempt) {
  int draws = lacks(&self->trial->generation, 0) ? IRG_DISTRIBUTION_COUNT : 1;
  for (int draw = 0; draw < draws; draw++) {
    IRG_TRY(draw_data(self, attempt + draw * (MOST_ATTEMPTS * IRG_DISTRIBUTION_COUNT + 1)));
    if (irg_check_assertions(self->program, self->trial->inputs, self->error)) return true;
  }
  return draws > 1 &&
         irg_fail_within(self->error,
                         "the module rules out the data, however the generated part is drawn");
}

static void find_truth_or_do_chore(void *context, int64_t first, int64_t end) {
  search *self = context;
  if (first == 0) {
    self->has_truth = irg_criterion_find_truth(&self->trial->criterion, self->program->main,
                                               self->reference, self->trial->inputs, self->error);
  }
  if (end == 2) self->chore.run(self->chore.context);
}

// Two whole tasks keep the cores busier than the ops of one run do.
static bool find_truth(search *self) {
  IRG_TRY(compile(self));
  bool does_chore = !self->is_chore_done && self->work > dear_work;
  self->is_chore_done |= does_chore;
  irg_share_out(1 + does_chore, 1, find_truth_or_do_chore, self);
  return self->has_truth;
}

// `--dim` is for the dimensions that no input fixes. Whether a given argument fixes those of a
// generated one shows only in a run.
static bool find_first_truth(search *self) {
  if (find_truth(self)) return true;
  irg_generation *generation = &self->trial->generation;
  bool has_dynamic_given = false;
  for (int i = 0; i < self->program->argument_count; i++) {
    has_dynamic_given |= generation->given[i] &&
                         !irg_shape_is_static(&irg_program_input_type(self->program, i)->shape);
  }
  if (!generation->dim || !has_dynamic_given) return false;
  generation->dim = 0;
  return make_data(self, 0) && find_truth(self);
}

static bool find_tolerances(search *self) {
  return irg_criterion_find_tolerances(&self->trial->criterion,
                                       (irg_criterion_options){.work = self->work}, self->error);
}

// The outputs for other inputs, to free. NULL if the program cannot run on those, or loops far
// longer, which tells them apart too.
static irg_tensor **run_other_draw(const search *self, int draw) {
  const irg_trial *trial = self->trial;
  irg_tensor **inputs = IRG_NEW(irg_tensor *, self->program->inputs.count);
  irg_tensor **outputs = IRG_NEW(irg_tensor *, trial->criterion.output_count);
  irg_trip_meter trips = {.limit = irg_trip_limit_for(trial->criterion.trip_count)};
  irg_reference_options options = {.summation = IRG_SUM_BLOCKED, .trips = &trips};
  irg_error ignored;
  bool ok = irg_generate_others(&trial->generation, trial->inputs, draw, inputs, &ignored) &&
            irg_reference_run(self->reference, &options, inputs, outputs, &ignored);
  irg_tensors_free(inputs, self->program->inputs.count);
  if (ok) return outputs;
  irg_tensors_free(outputs, trial->criterion.output_count);
  return NULL;
}

static bool accepts_other_draw(const search *self, int draw) {
  const irg_criterion *criterion = &self->trial->criterion;
  bool is_ready = draw == 0 && self->first_others;
  irg_tensor **outputs = is_ready ? self->first_others : run_other_draw(self, draw);
  bool accepts = outputs && irg_criterion_accepts(criterion, outputs, self->stored);
  if (!is_ready) irg_tensors_free(outputs, criterion->output_count);
  return accepts;
}

// A small result, such as one boolean, may be the same for other inputs by chance.
static bool find_weakness(search *self) {
  irg_trial *trial = self->trial;
  IRG_TRY(
      irg_criterion_find_weakness(&trial->criterion, self->stored, &trial->weakness, self->error));
  if (trial->weakness || !self->program->argument_count) return true;
  for (int draw = 0; draw < (self->work > dear_work ? DEAR_OTHER_DRAWS : OTHER_DRAWS); draw++) {
    if (!accepts_other_draw(self, draw)) return true;
  }
  trial->weakness = "the outputs for other inputs would pass";
  return true;
}

static void run_variants_or_other_draw(void *context, int64_t first, int64_t end) {
  search *self = context;
  if (first == 0) self->has_tolerances = find_tolerances(self);
  if (end == 2) self->first_others = run_other_draw(self, 0);
}

static bool prove(search *self) {
  bool draws_early = self->work > dear_work && self->program->argument_count;
  irg_share_out(1 + draws_early, 1, run_variants_or_other_draw, self);
  bool ok = self->has_tolerances && find_weakness(self);
  irg_tensors_free(self->first_others, self->trial->criterion.output_count);
  self->first_others = NULL;
  return ok;
}

// Data is passed over for what it is, and not for the liberties that some compilers take with it,
// such as a sum that stalls in bf16. Further input sets make up for those, and a series in the
// history keeps its data when they change.
static bool is_weak_in_itself(const search *self) {
  irg_trial plain = {.generation = self->trial->generation, .inputs = self->trial->inputs};
  search other = *self;
  other.trial = &plain;
  other.error = &(irg_error){0};
  irg_criterion_options options = {.work = self->work, .is_plain = true};
  bool is_weak = !find_truth(&other) ||
                 !irg_criterion_find_tolerances(&plain.criterion, options, other.error) ||
                 !find_weakness(&other) || plain.weakness;
  irg_criterion_free(&plain.criterion);
  return is_weak;
}

static int count_attempts(double work) {
  if (work > dear_work) return DEAR_ATTEMPTS;
  return work > dear_work / 100 ? IRG_DISTRIBUTION_COUNT : MOST_ATTEMPTS;
}

static bool generates_byte_floats(const irg_generation *generation) {
  for (int i = 0; i < generation->program->inputs.count; i++) {
    irg_element element = irg_program_input_type(generation->program, i)->element;
    if (!generation->given[i] && irg_element_is(element, IRG_KIND_FLOAT) &&
        irg_elements[element].bits <= 8)
      return true;
  }
  return false;
}

static bool is_finite_with_small_weights(search *self) {
  return generates_byte_floats(&self->trial->generation) && make_data(self, IRG_FAN_IN_ATTEMPT) &&
         find_truth(self) && irg_criterion_nonfinite_share(&self->trial->criterion) == 0;
}

// Takes the first attempt whose outputs are finite and prove something; failing that, the most
// finite of those that were passed over for not being so; failing that, any.
static bool search_for_proof(search *self) {
  irg_trial *trial = self->trial;
  IRG_TRY(find_first_truth(self));
  if (!lacks(&trial->generation, 0)) return prove(self);

  int attempts = count_attempts(self->work), fallback = -1;
  double least_share = INFINITY;
  bool is_weak = false;
  for (int attempt = 0; attempt < attempts; attempt++) {
    is_weak = false;
    if (attempt && !(make_data(self, attempt) && find_truth(self))) continue;
    double share = irg_criterion_nonfinite_share(&trial->criterion);
    if (share == 0) {
      IRG_TRY(prove(self));
      if (!trial->weakness || !is_weak_in_itself(self)) return true;
      is_weak = true;
    } else if (share < least_share) {
      least_share = share;
      fallback = attempt;
    }
  }
  if (is_weak && fallback < 0) return true;
  if (least_share == 1 && is_finite_with_small_weights(self)) return prove(self);
  return make_data(self, IRG_MAX(fallback, 0)) && find_truth(self) && prove(self);
}

static bool pursue(search *self, irg_goal goal) {
  IRG_TRY(make_data(self, 0));
  switch (goal) {
    case IRG_GOAL_ANY_DATA: return true;
    case IRG_GOAL_GOOD_DATA:
      if (!lacks(&self->trial->generation, 0) || self->work > dear_work) return true;
      // A backend may well run what the reference cannot.
      return search_for_proof(self) || make_data(self, 0);
    case IRG_GOAL_CRITERION: return find_first_truth(self) && find_tolerances(self);
    default: return search_for_proof(self);
  }
}

irg_trial irg_trial_new(const irg_generation *generation) {
  int count = generation->program->inputs.count;
  return (irg_trial){.generation = *generation,
                     .inputs = IRG_NEW(irg_tensor *, count),
                     .factors = IRG_NEW(double, count)};
}

bool irg_trial_search(const irg_generation *generation, irg_goal goal, irg_chore chore,
                      irg_trial *out_trial, irg_error *error) {
  *out_trial = irg_trial_new(generation);
  search self = {
      .trial = out_trial, .program = generation->program, .chore = chore, .error = error};
  bool ok = pursue(&self, goal);
  if (ok && !self.is_chore_done) chore.run(chore.context);
  irg_reference_free(self.reference);
  return ok;
}

bool irg_trial_prove(irg_trial *trial, irg_tensor *const *stored, irg_error *error) {
  const irg_program *program = trial->generation.program;
  search self = {.trial = trial,
                 .program = program,
                 .stored = stored,
                 .work = irg_estimate_work(program->main, trial->inputs),
                 .error = error};
  bool ok = compile(&self) && find_weakness(&self);
  irg_reference_free(self.reference);
  return ok;
}

void irg_trial_free(irg_trial *trial) {
  if (trial->inputs) irg_tensors_free(trial->inputs, trial->generation.program->inputs.count);
  free(trial->factors);
  irg_criterion_free(&trial->criterion);
  *trial = (irg_trial){0};
}
