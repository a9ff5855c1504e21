#include "verdict/criterion.h"

#include <math.h>
#include <stdio.h>

#include "base/parallel.h"
#include "tensor/access.h"
#include "verdict/mismatch.h"
#include "verdict/work.h"

// What the variants of one criterion may cost together: about half a second.
static const double work_budget = 2e9;

// A variant of less work is not worth a thread.
static const double threaded_work = 2e6;

// One run of more work than this takes several seconds.
static const double very_dear_work = 2e10;

enum {
  FEWEST_VARIANTS = 3,
  // An output with few elements shows little of its noise in one run.
  SMALL_OUTPUT = 64,
  FEWEST_VARIANTS_FOR_SMALL_OUTPUT = 8,
  WORK_PER_COMPARED_SCALAR = 64,
  MOST_FREE_VARIANTS = 24,
  DECISION_GAIN = 4,
  CORNER_RUNS = 6,
  VERY_DEAR_CORNER_RUNS = 2,
  MOST_SIDE_BY_SIDE = 4,                // Together they hold about twice what the truth did.
  MOST_SCALARS_SIDE_BY_SIDE = 1 << 24,  // Of the outputs.
};

bool irg_criterion_find_truth(irg_criterion *criterion, const irg_function *function,
                              const irg_reference *reference, irg_tensor *const *inputs,
                              irg_error *error) {
  int count = function->body.yield_count;
  criterion->output_count = count;
  criterion->tolerances = IRG_NEW(irg_tolerance *, count);
  criterion->variants = irg_variants_new(function, reference, inputs);
  irg_tensor **truths = IRG_NEW(irg_tensor *, count);
  irg_trip_meter trips = {.limit = criterion->trip_limit};
  bool ok =
      irg_variants_run_truth(criterion->variants, &trips, truths, &criterion->counted_work, error);
  criterion->trip_count = trips.count;
  for (int i = 0; ok && i < count; i++) {
    irg_element element = function->types[function->body.yields[i]]->element;
    criterion->tolerances[i] = irg_tolerance_new(truths[i], element, error);
    ok = criterion->tolerances[i] != NULL;
  }
  irg_tensors_free(truths, count);
  return ok;
}

typedef struct {
  double work;  // Of one variant, with its comparison.
  bool has_small_output;
} demand;

// The reference rounds or cuts the partial sums of these one at a time.
static demand demand_of(irg_criterion_options options) {
  double slowness = options.numerics & IRG_NARROW_DOT       ? 64
                    : options.numerics & IRG_TRUNCATING_DOT ? 8
                                                            : 1;
  return (demand){.work = slowness * options.work};
}

static void add_output(demand *total, irg_element element, const irg_shape *shape) {
  int64_t count = irg_shape_is_static(shape) ? irg_shape_count(shape) : SMALL_OUTPUT;
  total->work += WORK_PER_COMPARED_SCALAR * (double)count;
  total->has_small_output |= count < SMALL_OUTPUT && irg_element_is(element, IRG_KIND_INEXACT);
}

static int count_variants(demand total, irg_criterion_options options) {
  int fewest = total.has_small_output ? FEWEST_VARIANTS_FOR_SMALL_OUTPUT : FEWEST_VARIANTS;
  int most = options.most_variants ? options.most_variants : IRG_MAX_VARIANTS;
  if (total.has_small_output) most = IRG_MIN(2 * most, IRG_MAX_VARIANTS);
  return (int)fmax(fmin(work_budget / fmax(total.work, 1), most), fewest);
}

double irg_criterion_work(const irg_function *function, irg_tensor *const *inputs,
                          irg_criterion_options options) {
  options.work = fmax(options.work, irg_estimate_work(function, inputs));
  demand total = demand_of(options);
  for (int i = 0; i < function->body.yield_count; i++) {
    const irg_type *type = function->types[function->body.yields[i]];
    add_output(&total, type->element, &type->shape);
  }
  return (1 + count_variants(total, options)) * total.work;
}

// What one variant gave.
typedef struct {
  irg_variant variant;
  irg_corners corners;
  irg_variant_outcome outcome;
  irg_tensor **pinned, **unpinned;  // Its outputs with the truth's decisions, and with its own.
  bool has_run, has_gone_astray;
  irg_error error;
} sample;

typedef struct {
  irg_criterion *criterion;
  irg_criterion_options options;
  sample samples[MOST_SIDE_BY_SIDE];
  irg_error *error;
} study;

// A run that goes astray, such as a loop that no longer ends, shows that the data is on an edge.
static bool run_otherwise(const irg_criterion *criterion, sample *usual, irg_variant variant,
                          irg_tensor **out_outputs) {
  bool ok = irg_variants_run(criterion->variants, variant, out_outputs, &(irg_variant_outcome){0},
                             &(irg_error){0});
  for (int i = 0; ok && i < criterion->output_count; i++) {
    ok = irg_shape_equal(&out_outputs[i]->shape, &usual->pinned[i]->shape);
  }
  usual->has_gone_astray |= !ok;
  if (!ok) irg_tensors_release(out_outputs, criterion->output_count);
  return ok;
}

// Each variant runs with the truth's decisions, for its noise. If any of them might have fallen
// otherwise, it runs again with its own. Two in three such runs exaggerate, one each way, so that
// they meet the flips that a backend may have and no honest variant had.
static void run_samples(void *context, int64_t first, int64_t end) {
  static const int gains[] = {1, DECISION_GAIN, -DECISION_GAIN};
  study *self = context;
  for (sample *own = self->samples + first; own < self->samples + end; own++) {
    irg_variant *variant = &own->variant;
    own->has_run = irg_variants_run(self->criterion->variants, *variant, own->pinned, &own->outcome,
                                    &own->error);
    variant->decision_gain = variant->is_plain ? 1 : gains[variant->number % IRG_COUNT_OF(gains)];
    if (own->has_run && own->outcome.decisions_stray && variant->number < MOST_FREE_VARIANTS)
      run_otherwise(self->criterion, own, *variant, own->unpinned);
  }
}

static bool observe_corners(const study *self, sample *usual) {
  const irg_criterion *criterion = self->criterion;
  uint64_t runs = self->options.work > very_dear_work ? VERY_DEAR_CORNER_RUNS : CORNER_RUNS;
  irg_tensor **other = IRG_NEW(irg_tensor *, criterion->output_count);
  bool ok = true;
  for (uint64_t seed = 1; ok && seed <= runs; seed++) {
    irg_variant variant = usual->variant;
    variant.corners = &(irg_corners){.seed = seed};
    if (!run_otherwise(criterion, usual, variant, other)) continue;
    for (int i = 0; ok && i < criterion->output_count; i++) {
      ok = irg_tolerance_observe_corners(criterion->tolerances[i], other[i],
                                         usual->unpinned[i] ? usual->unpinned[i] : usual->pinned[i],
                                         self->error);
    }
    irg_tensors_release(other, criterion->output_count);
  }
  free(other);
  return ok;
}

static bool observe(const study *self, sample *own) {
  irg_criterion *criterion = self->criterion;
  if (!own->has_run) {
    *self->error = own->error;
    return false;
  }
  for (int i = 0; i < criterion->output_count; i++) {
    irg_tolerance *tolerance = criterion->tolerances[i];
    IRG_TRY(irg_tolerance_observe(tolerance, own->pinned[i], own->outcome.gain, self->error));
    IRG_TRY(!own->unpinned[i] ||
            irg_tolerance_observe_jumps(tolerance, own->unpinned[i], own->pinned[i],
                                        own->variant.decision_gain != 1, self->error));
  }
  IRG_TRY(!(own->corners.met & IRG_OPEN_CORNERS) || observe_corners(self, own));
  criterion->corners |= own->corners.met | (own->has_gone_astray ? IRG_CORNER_UNDEFINED : 0);
  return true;
}

// They run side by side and are observed in order, so the bounds do not depend on the cores.
static bool observe_variants(study *self, int first, int count) {
  int outputs = self->criterion->output_count;
  for (int i = 0; i < count; i++) {
    sample *own = &self->samples[i];
    bool notes_corners = first + i == 0 && !self->options.is_plain;
    *own = (sample){.variant = {first + i, self->options.numerics, self->options.is_plain,
                                .corners = notes_corners ? &own->corners : NULL},
                    .pinned = IRG_NEW(irg_tensor *, outputs),
                    .unpinned = IRG_NEW(irg_tensor *, outputs)};
  }
  irg_share_out(count, self->options.work < threaded_work ? count : 1, run_samples, self);
  bool ok = true;
  for (int i = 0; i < count; i++) {
    ok = ok && observe(self, &self->samples[i]);
    irg_tensors_free(self->samples[i].pinned, outputs);
    irg_tensors_free(self->samples[i].unpinned, outputs);
  }
  return ok;
}

bool irg_criterion_find_tolerances(irg_criterion *criterion, irg_criterion_options options,
                                   irg_error *error) {
  int outputs = criterion->output_count;
  options.work = fmax(options.work, criterion->counted_work);
  demand total = demand_of(options);
  int64_t scalars = 0;
  for (int i = 0; i < outputs; i++) {
    const irg_tensor *expected = irg_tolerance_expected(criterion->tolerances[i]);
    add_output(&total, expected->element, &expected->shape);
    scalars += irg_tensor_scalar_count(expected);
  }
  study self = {criterion, options, .error = error};
  int count = irg_variants_differ(criterion->variants) ? count_variants(total, options) : 1;
  int at_once = scalars > MOST_SCALARS_SIDE_BY_SIDE ? 1 : MOST_SIDE_BY_SIDE;
  bool ok = true;
  for (int first = 0; ok && first < count; first += at_once)
    ok = observe_variants(&self, first, IRG_MIN(count - first, at_once));
  irg_variants_free(criterion->variants);
  criterion->variants = NULL;
  for (int i = 0; ok && i < outputs; i++) {
    irg_tolerance_settle(criterion->tolerances[i]);
    if (options.numerics & IRG_FINITE_ONLY) irg_tolerance_open_nonfinite(criterion->tolerances[i]);
  }
  return ok;
}

bool irg_criterion_find(irg_criterion *criterion, const irg_function *function,
                        irg_tensor *const *inputs, irg_criterion_options options,
                        irg_error *error) {
  options.work = fmax(options.work, irg_estimate_work(function, inputs));
  irg_reference *reference = irg_reference_compile(function, error);
  bool ok = reference && irg_criterion_find_truth(criterion, function, reference, inputs, error) &&
            irg_criterion_find_tolerances(criterion, options, error);
  irg_reference_free(reference);
  return ok;
}

void irg_criterion_free(irg_criterion *criterion) {
  for (int i = 0; i < criterion->output_count; i++) irg_tolerance_free(criterion->tolerances[i]);
  free(criterion->tolerances);
  irg_variants_free(criterion->variants);
  *criterion = (irg_criterion){0};
}

void irg_criterion_override(irg_criterion *criterion, irg_bounds bounds) {
  criterion->is_overridden = bounds.given;
  for (int i = 0; i < criterion->output_count; i++)
    irg_tolerance_override(criterion->tolerances[i], bounds);
}

// Failures come first in the message, before the notes of outputs that passed.
void irg_criterion_judge(const irg_criterion *criterion, irg_tensor *const *outputs,
                         irg_tensor *const *stored, irg_verdict *verdict) {
  irg_verdict notes = {0};
  bool fails_in_integers = false;
  for (int i = 0; i < criterion->output_count; i++) {
    if (!outputs[i]) continue;
    char subject[32];
    (void)snprintf(subject, sizeof subject, "output %d", i);
    irg_verdict own = {.status = IRG_STATUS_PASS};
    irg_tolerance_judge(criterion->tolerances[i], subject, outputs[i], stored ? stored[i] : NULL,
                        &own);
    irg_verdict_measure(verdict, own.max_abs, own.budget_used);
    verdict->widest_bound = fmax(verdict->widest_bound, own.widest_bound);
    verdict->unjudged_count += own.unjudged_count;
    bool failed = own.status != IRG_STATUS_PASS;
    if (failed) verdict->status = own.status;
    fails_in_integers |= failed && irg_element_is(outputs[i]->element, IRG_KIND_INTEGER);
    if (verdict->factor == 0) verdict->factor = own.factor;
    if (own.message[0]) irg_verdict_say(failed ? verdict : &notes, "%s", own.message);
  }
  if (notes.message[0]) irg_verdict_say(verdict, "%s", notes.message);
  if (fails_in_integers && criterion->corners & IRG_CORNER_WRAP) {
    irg_verdict_say(verdict,
                    "integers overflow on this data; irgate expects them to wrap around, "
                    "which StableHLO does not promise");
  }
}

bool irg_criterion_accepts(const irg_criterion *criterion, irg_tensor *const *outputs,
                           irg_tensor *const *stored) {
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  for (int i = 0; i < criterion->output_count && verdict.status == IRG_STATUS_PASS; i++) {
    irg_tolerance_judge(criterion->tolerances[i], NULL, outputs[i], stored ? stored[i] : NULL,
                        &verdict);
  }
  return verdict.status == IRG_STATUS_PASS && !irg_criterion_leaves_unjudged(criterion, &verdict);
}

bool irg_criterion_leaves_unjudged(const irg_criterion *criterion, const irg_verdict *verdict) {
  int64_t scalars = 0;
  for (int i = 0; i < criterion->output_count; i++) {
    scalars += irg_tensor_scalar_count(irg_tolerance_expected(criterion->tolerances[i]));
  }
  return 2 * verdict->unjudged_count > scalars;
}

double irg_criterion_nonfinite_share(const irg_criterion *criterion) {
  double worst = 0;
  for (int i = 0; i < criterion->output_count; i++) {
    const irg_tensor *expected = irg_tolerance_expected(criterion->tolerances[i]);
    int64_t count = irg_tensor_scalar_count(expected);
    int64_t nonfinite = irg_tolerance_nonfinite_count(criterion->tolerances[i]);
    if (nonfinite) worst = fmax(worst, (double)nonfinite / (double)count);
  }
  return worst;
}
