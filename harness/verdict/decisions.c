#include "verdict/decisions.h"

#include <math.h>

#include "reference/rounding.h"
#include "tensor/access.h"

// Past this, decisions are not recorded, and fall as they will.
static const size_t most_recorded_bytes = (size_t)1 << 30;

// One op's operands and then its results, for each time that it ran.
typedef struct {
  IRG_VECTOR(irg_tensor *) tensors;
  bool is_decision, is_recording;
} track;

struct irg_decisions {
  int value_count;
  track *tracks;  // By an op's first result.
  size_t recorded_bytes;
};

static bool is_float(const irg_function *function, irg_value value) {
  return irg_element_is(irg_type_expressed(function->types[value]), IRG_KIND_FLOAT) &&
         !function->types[value]->quantization;
}

// Its results are constant between its jumps.
static bool is_stepwise(const irg_op *op) {
  return op->opcode != IRG_OP_SORT && op->opcode != IRG_OP_TOP_K && !op->region_count &&
         op->opcode != IRG_OP_REMAINDER && op->opcode != IRG_OP_ATAN2;
}

static bool is_decision(const irg_function *function, const irg_op *op) {
  bool reads_floats = false, gives_bits = false;
  for (int k = 0; k < op->operand_count; k++) reads_floats |= is_float(function, op->operands[k]);
  for (int k = 0; k < op->result_count; k++) {
    gives_bits |= irg_element_is(function->types[op->first_result + k]->element, IRG_KIND_BITS);
  }
  switch (reads_floats ? op->opcode : IRG_OP_COUNT) {
    case IRG_OP_ATAN2:
    case IRG_OP_BITCAST_CONVERT:
    case IRG_OP_CEIL:
    case IRG_OP_COMPARE:
    case IRG_OP_FLOOR:
    case IRG_OP_REDUCE_PRECISION:
    case IRG_OP_REMAINDER:
    case IRG_OP_ROUND_NEAREST_AFZ:
    case IRG_OP_ROUND_NEAREST_EVEN:
    case IRG_OP_SELECT_AND_SCATTER:
    case IRG_OP_SIGN:
    case IRG_OP_TOP_K:
    case IRG_OP_UNIFORM_QUANTIZE: return true;
    case IRG_OP_CONVERT: {
      irg_element to = function->types[op->first_result]->element;
      return gives_bits || (irg_elements[to].bits <= 8 && !irg_is_narrow(to));
    }
    case IRG_OP_GENERIC:
    case IRG_OP_MAP:
    case IRG_OP_REDUCE:
    case IRG_OP_REDUCE_WINDOW:
    case IRG_OP_SORT: return gives_bits;
    default: return false;
  }
}

// Regions over single elements run as often as their data says, so no record would stay in step.
static void find_decisions(const irg_function *function, const irg_region *region, track *tracks) {
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    if (op->result_count) tracks[op->first_result].is_decision = is_decision(function, op);
    for (int r = 0; irg_opcode_has(op->opcode, IRG_TRAIT_PASSES) && r < op->region_count; r++) {
      find_decisions(function, &op->regions[r], tracks);
    }
  }
}

irg_decisions *irg_decisions_new(const irg_function *function) {
  irg_decisions *self = IRG_NEW(irg_decisions, 1);
  self->value_count = function->value_count;
  self->tracks = IRG_NEW(track, function->value_count);
  find_decisions(function, &function->body, self->tracks);
  return self;
}

void irg_decisions_free(irg_decisions *decisions) {
  if (!decisions) return;
  for (track *each = decisions->tracks; each < decisions->tracks + decisions->value_count; each++) {
    irg_tensors_free(each->tensors.items, each->tensors.count);
  }
  free(decisions->tracks);
  free(decisions);
}

static track *track_of(const irg_decisions *self, const irg_op *op) {
  track *found = op->result_count ? &self->tracks[op->first_result] : NULL;
  return found && found->is_decision ? found : NULL;
}

void irg_decisions_record(irg_decisions *decisions, const irg_op *op, irg_tamper_stage stage,
                          irg_tensor *const *tensors) {
  track *own = track_of(decisions, op);
  if (!own) return;
  bool has_run = stage == IRG_TAMPER_RESULTS;
  if (!has_run) own->is_recording = decisions->recorded_bytes < most_recorded_bytes;
  for (int k = 0; own->is_recording && k < (has_run ? op->result_count : op->operand_count); k++) {
    IRG_PUSH(own->tensors, irg_tensor_retain(tensors[k]));
    decisions->recorded_bytes += sizeof(irg_tensor) + irg_tensor_bytes(tensors[k]);
  }
}

irg_replay irg_replay_of(const irg_decisions *decisions) {
  return (irg_replay){decisions, IRG_NEW(int, decisions->value_count), false};
}

static bool strays(const irg_tensor *operand, const irg_tensor *truth) {
  for (int64_t i = 0; i < operand->count; i++) {
    double value = irg_tensor_number(operand, i), true_value = irg_tensor_number(truth, i);
    if (value != true_value && !(isnan(value) && isnan(true_value))) return true;
  }
  return false;
}

typedef struct {
  const irg_tensor *truth;
  int gain;
} amplifier;

// Equal values stray equally, so ties stay ties.
static void amplify(const void *context, double *values, int64_t position, int64_t count) {
  const amplifier *self = context;
  for (int64_t i = 0; i < count; i++) {
    double truth = irg_tensor_number(self->truth, position + i);
    if (isfinite(values[i] - truth)) values[i] = truth + self->gain * (values[i] - truth);
  }
}

static bool replay_operands(irg_replay *self, const irg_occasion *occasion,
                            irg_tensor *const *truths) {
  const irg_op *op = occasion->op;
  int gain = occasion->variant->decision_gain;
  // The first operand of select_and_scatter does nothing but choose.
  bool only_chooses = op->opcode == IRG_OP_SELECT_AND_SCATTER;
  for (int k = 0; k < (only_chooses ? 1 : op->operand_count); k++) {
    const irg_tensor *operand = occasion->tensors[k];
    if (!is_float(occasion->function, op->operands[k]) ||
        !irg_shape_equal(&operand->shape, &truths[k]->shape) || !strays(operand, truths[k])) {
      continue;
    }
    self->strays = true;
    if (gain == 1 || (gain == 0 && !only_chooses)) continue;
    IRG_TRY(irg_occasion_edit(occasion, k, amplify, &(amplifier){truths[k], gain}));
  }
  return true;
}

typedef struct {
  const irg_tensor *truth;
  const irg_tensor *periods;  // NULL for a full turn.
} unwrapper;

static void unwrap(const void *context, double *values, int64_t position, int64_t count) {
  const unwrapper *self = context;
  for (int64_t i = 0; i < count; i++) {
    double period = self->periods ? irg_tensor_number(self->periods, position + i) : 2 * M_PI;
    double turns = nearbyint((irg_tensor_number(self->truth, position + i) - values[i]) / period);
    if (isnormal(turns)) values[i] += turns * period;
  }
}

static bool pin_results(const irg_occasion *occasion, irg_tensor *const *record) {
  const irg_op *op = occasion->op;
  for (int k = 0; k < op->result_count; k++) {
    irg_tensor **result = &occasion->tensors[k], *truth = record[op->operand_count + k];
    if (!irg_shape_equal(&(*result)->shape, &truth->shape)) continue;
    if (op->opcode == IRG_OP_REMAINDER || op->opcode == IRG_OP_ATAN2) {
      unwrapper how = {truth, op->opcode == IRG_OP_REMAINDER ? record[1] : NULL};
      IRG_TRY(irg_occasion_edit(occasion, k, unwrap, &how));
    } else if (is_stepwise(op) || irg_element_is(truth->element, IRG_KIND_BITS)) {
      irg_tensor *pinned = irg_converted(truth, (*result)->element, occasion->error);
      IRG_TRY(pinned);
      irg_tensor_release(*result);
      *result = pinned;
    }
  }
  return true;
}

bool irg_replay_op(irg_replay *replay, const irg_occasion *occasion, irg_tamper_stage stage) {
  const irg_op *op = occasion->op;
  const track *own = track_of(replay->decisions, op);
  if (!own || replay->cursors[op->first_result] >= own->tensors.count) return true;
  irg_tensor *const *record = own->tensors.items + replay->cursors[op->first_result];
  if (stage == IRG_TAMPER_OPERANDS) return replay_operands(replay, occasion, record);
  replay->cursors[op->first_result] += op->operand_count + op->result_count;
  return occasion->variant->decision_gain || pin_results(occasion, record);
}
