#include "verdict/variant.h"

#include "verdict/decisions.h"
#include "verdict/shake.h"
#include "verdict/work.h"

struct irg_variants {
  const irg_function *function;
  const irg_reference *reference;
  irg_tensor *const *inputs;
  irg_provenance *provenance;
  irg_decisions *decisions;
  uint64_t trip_count;  // Of the truth.
  double work;
};

typedef struct {
  const irg_variants *variants;
  irg_variant variant;
  irg_replay replay;
} variant_run;

static irg_occasion occasion_in(const variant_run *run, const irg_op *op, irg_tensor **tensors,
                                irg_error *error) {
  return (irg_occasion){
      run->variants->function, run->variants->provenance, &run->variant, op, tensors, error};
}

irg_variants *irg_variants_new(const irg_function *function, const irg_reference *reference,
                               irg_tensor *const *inputs) {
  irg_variants *self = IRG_NEW(irg_variants, 1);
  *self = (irg_variants){function, reference, inputs, irg_find_provenance(function),
                         .decisions = irg_decisions_new(function)};
  return self;
}

void irg_variants_free(irg_variants *variants) {
  if (!variants) return;
  irg_decisions_free(variants->decisions);
  free(variants->provenance);
  free(variants);
}

static bool record(void *context, const irg_op *op, irg_tamper_stage stage, irg_tensor **tensors,
                   int count, irg_error *error) {
  (void)count, (void)error;
  irg_variants *self = context;
  irg_decisions_record(self->decisions, op, stage, tensors);
  if (stage == IRG_TAMPER_RESULTS) self->work += irg_counted_work(op, tensors);
  return true;
}

bool irg_variants_run_truth(irg_variants *variants, irg_trip_meter *trips, irg_tensor **out_outputs,
                            double *out_work, irg_error *error) {
  irg_reference_options options = {
      .wide = true,
      .keeps_excess = true,
      .tamper = {.strike = record, .context = variants},
      .trips = trips,
  };
  IRG_TRY(irg_reference_run(variants->reference, &options, variants->inputs, out_outputs, error));
  variants->trip_count = trips->count;
  *out_work = variants->work;
  return true;
}

static bool is_inexact(const irg_function *function, irg_value value) {
  const irg_type *type = function->types[value];
  return type->kind == IRG_TYPE_TENSOR &&
         irg_element_is(irg_type_expressed(type), IRG_KIND_INEXACT);
}

// What a scatter computes is in its region.
static bool leaves_floats_alone(const irg_op *op, void *function) {
  if (irg_opcode_has(op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES) ||
      op->opcode == IRG_OP_SCATTER) {
    return true;
  }
  for (int k = 0; k < op->operand_count; k++) IRG_TRY(!is_inexact(function, op->operands[k]));
  for (int k = 0; k < op->result_count; k++) IRG_TRY(!is_inexact(function, op->first_result + k));
  return true;
}

bool irg_variants_differ(const irg_variants *variants) {
  const irg_function *function = variants->function;
  return !irg_region_walk(&function->body, leaves_floats_alone, (void *)function);
}

static bool take_liberties(void *context, const irg_op *op, irg_tamper_stage stage,
                           irg_tensor **tensors, int count, irg_error *error) {
  (void)count;
  variant_run *self = context;
  const irg_variant *variant = &self->variant;
  irg_occasion occasion = occasion_in(self, op, tensors, error);
  if (stage == IRG_TAMPER_OPERANDS) {
    return irg_break_cancellations(&occasion) && irg_narrow_operands(&occasion) &&
           irg_blur_angles(&occasion) && irg_replay_op(&self->replay, &occasion, stage) &&
           (!variant->corners || irg_vary_special_operands(&occasion));
  }
  if (variant->corners) irg_note_special_results(&occasion);
  return irg_replay_op(&self->replay, &occasion, stage) &&
         (variant->is_plain || (irg_fold_factors(&occasion) && irg_lean_reductions(&occasion) &&
                                irg_add_library_error(&occasion)));
}

static bool approximate(void *context, const irg_op *op, irg_tamper_stage stage,
                        irg_tensor **tensors, int count, irg_error *error) {
  (void)count;
  const variant_run *self = context;
  irg_occasion occasion = occasion_in(self, op, tensors, error);
  if (stage == IRG_TAMPER_OPERANDS) return irg_blur_angles(&occasion);
  return self->variant.is_plain || irg_add_library_error(&occasion);
}

// The periods differ, so that liberties meet in many ways. The first three variants take them all.
static irg_reference_options options_of(const irg_variant *variant) {
  int number = variant->number;
  bool is_free = !variant->is_plain;
  irg_summation even = number % 4 == 0 && is_free ? IRG_SUM_IN_ORDER : IRG_SUM_BLOCKED;
  return (irg_reference_options){
      .keeps_excess = true,
      .summation = number % 2 ? IRG_SUM_BLOCKED_BACKWARDS : even,
      // In f64 the truth drifts as the longer runs do, and an accurate backend does not.
      .shortens_runs = is_free && number % 4 >= 2,
      .fuses_products = is_free && (number % 4 == 1 || number % 4 == 2),
      .sums_narrowly = is_free && (number % 4 == 1 || number % 4 == 2 || number % 8 == 4),
      .jitter_seed = (uint64_t)number,
      .flush_subnormals = number % 4 == 1,
      .dither_seed = is_free && number % 2 ? (uint64_t)number : 0,
      .multiplies_by_reciprocal = is_free && (number % 4 == 1 || number % 8 == 4),
      .numerics = variant->numerics,
      .corners = variant->corners,
      .observer = number % 3 == 2 ? irg_shake : NULL,
      .observes_regions = true,
  };
}

bool irg_variants_run(const irg_variants *variants, irg_variant variant, irg_tensor **out_outputs,
                      irg_variant_outcome *out_outcome, irg_error *error) {
  variant_run run = {variants, variant, irg_replay_of(variants->decisions)};
  irg_shaker shaker = {.seed = (uint64_t)variant.number};
  irg_trip_meter trips = {.limit = irg_trip_limit_for(variants->trip_count)};
  irg_reference_options options = options_of(&variant);
  options.observer_context = &shaker;
  options.tamper =
      (irg_tamper){.strike = take_liberties, .strike_in_lanes = approximate, .context = &run};
  options.trips = &trips;
  bool ok = irg_reference_run(variants->reference, &options, variants->inputs, out_outputs, error);
  *out_outcome = (irg_variant_outcome){shaker.has_shaken ? IRG_SHAKE_GAIN : 1, run.replay.strays};
  free(run.replay.cursors);
  return ok;
}
