#include "reference/region/fold.h"

#include "reference/rounding.h"

// XLA adds a small window of narrow floats in their own type, and stored results depend on that. A
// large one would stall, as a bf16 sum of ones does at 256.
static bool rounds_partial_sums(const irg_step *step, irg_element element) {
  const int64_t small_window = 32;
  if (irg_element_bytes(element) > 2) return false;
  if (step->options->sums_narrowly) return true;
  if (step->op->opcode != IRG_OP_REDUCE_WINDOW) return false;
  irg_list sizes = irg_op_list(step->op, IRG_ATTR_WINDOW_DIMENSIONS);
  int64_t terms = 1;
  for (int d = 0; d < sizes.count && terms <= small_window; d++) terms *= sizes.items[d];
  return terms <= small_window;
}

static irg_fold_kind classify(const irg_step *step) {
  const irg_op *op = irg_region_sole_op(&step->op->regions[0]);
  const irg_type *type = op ? irg_frame_type(step->frame, op->first_result) : NULL;
  if (!op || type->quantization) return IRG_FOLD_IN_ORDER;
  bool exact = irg_element_is(type->element, IRG_KIND_BITS);
  switch (op->opcode) {
    case IRG_OP_ADD:
      if (exact) return IRG_FOLD_ANY_ORDER;
      return rounds_partial_sums(step, type->element) ? IRG_FOLD_IN_ORDER : IRG_FOLD_SUM;
    case IRG_OP_MULTIPLY: return exact ? IRG_FOLD_ANY_ORDER : IRG_FOLD_IN_ORDER;
    case IRG_OP_MAXIMUM:
    case IRG_OP_MINIMUM:
      return irg_element_is(type->element, IRG_KIND_COMPLEX) ? IRG_FOLD_IN_ORDER
                                                             : IRG_FOLD_ANY_ORDER;
    case IRG_OP_AND:
    case IRG_OP_OR:
    case IRG_OP_XOR: return IRG_FOLD_ANY_ORDER;
    default: return IRG_FOLD_IN_ORDER;
  }
}

static irg_tensor *promoted(const irg_fold *fold, irg_tensor *operand, int index) {
  const irg_step *step = fold->step;
  irg_element declared = step->result_types[index]->element;
  if (fold->kind != IRG_FOLD_SUM) {
    return irg_converted(operand, irg_storage_element(step->options, declared), step->error);
  }
  return irg_converted_operand(step->options, operand, declared,
                               irg_sum_element(step->options, declared), step->error);
}

bool irg_fold_open(irg_step *step, irg_fold *out_fold) {
  int width = step->op->result_count;
  *out_fold = (irg_fold){
      .step = step,
      .kind = classify(step),
      .width = width,
      .lanes = irg_lanes_open(step, &step->op->regions[0]),
      .inputs = IRG_NEW(irg_tensor *, width),
      .initials = IRG_NEW(irg_tensor *, width),
      .accumulators = IRG_NEW(irg_tensor *, width),
  };
  for (int k = 0; k < width; k++) {
    IRG_TRY(out_fold->inputs[k] = promoted(out_fold, step->operands[k], k));
    IRG_TRY(out_fold->initials[k] = promoted(out_fold, step->operands[width + k], k));
    IRG_TRY(out_fold->accumulators[k] = irg_tensor_splat(
                out_fold->initials[k], &step->result_types[k]->shape, step->error));
  }
  return true;
}

bool irg_fold_close(irg_fold *fold, bool ok) {
  for (int k = 0; ok && k < fold->width; k++) {
    irg_tensor *result = irg_tensor_retain(fold->accumulators[k]);
    ok = fold->kind == IRG_FOLD_SUM ? irg_step_give_rounded(fold->step, k, result)
                                    : irg_step_give(fold->step, k, result);
  }
  irg_lanes_close(&fold->lanes);
  irg_tensors_free(fold->inputs, fold->width);
  irg_tensors_free(fold->initials, fold->width);
  irg_tensors_free(fold->accumulators, fold->width);
  return ok;
}

// The terms of one pass of a sum, in parts of complex numbers.
typedef struct {
  int64_t row_count, length;
  int64_t run_length;  // 0 to add each row straight to the totals.
  bool backwards;
  bool running;  // There is a row of totals for each row of terms.
} summation;

// In a blocked sum, `run` gathers the rows since the totals were last brought up to date.
#define DEFINE_SUM(name, type)                                                            \
  static void name(const summation *sum, const void *terms, void *totals) {               \
    for (int64_t first = 0; first < sum->length; first += IRG_LANES) {                    \
      int count = irg_block_size(sum->length - first);                                    \
      type total[IRG_LANES];                                                              \
      type run[IRG_LANES];                                                                \
      for (int i = 0; i < count; i++) {                                                   \
        total[i] = sum->run_length ? ((type *)totals)[first + i] : (type)-0.0;            \
        run[i] = sum->run_length ? (type)-0.0 : ((type *)totals)[first + i];              \
      }                                                                                   \
      for (int64_t r = 0, due = sum->run_length; r < sum->row_count; r++) {               \
        int64_t at = (sum->backwards ? sum->row_count - 1 - r : r) * sum->length + first; \
        for (int i = 0; i < count; i++) run[i] += ((const type *)terms)[at + i];          \
        for (int i = 0; sum->running && i < count; i++) {                                 \
          ((type *)totals)[at + i] = total[i] + run[i];                                   \
        }                                                                                 \
        if (r + 1 != due) continue;                                                       \
        due += sum->run_length;                                                           \
        for (int i = 0; i < count; i++) total[i] += run[i], run[i] = (type)-0.0;          \
      }                                                                                   \
      for (int i = 0; !sum->running && i < count; i++) {                                  \
        ((type *)totals)[first + i] = total[i] + run[i];                                  \
      }                                                                                   \
    }                                                                                     \
  }

DEFINE_SUM(sum_floats, float)
DEFINE_SUM(sum_doubles, double)

static void add_rows(const irg_fold *fold, summation sum, const irg_tensor *rows, int64_t first) {
  sum.length *= irg_part_count(rows->element, 1);
  sum.run_length = irg_sum_run(fold->step->options, rows->element);
  void *totals = irg_tensor_at(fold->accumulators[0], first);
  (irg_element_part(rows->element) == IRG_F32 ? sum_floats : sum_doubles)(&sum, rows->data, totals);
}

// targets[target...] = body(lefts[left...], rights[right...])
static bool combine(irg_fold *fold, int64_t count, irg_tensor *const *lefts, int64_t left,
                    irg_tensor *const *rights, int64_t right, irg_tensor *const *targets,
                    int64_t target) {
  for (int k = 0; k < fold->width; k++) {
    fold->lanes.arguments[k] = (irg_place){lefts[k], .first = left};
    fold->lanes.arguments[fold->width + k] = (irg_place){rights[k], .first = right};
    fold->lanes.yields[k] = (irg_place){targets[k], .first = target};
  }
  return irg_lanes_run(&fold->lanes, count);
}

static bool fold_in_order(irg_fold *fold, irg_tensor *const *rows, int64_t row_count,
                          int64_t length, int64_t first) {
  irg_tensor **totals = fold->accumulators;
  for (int64_t r = 0; r < row_count; r++) {
    IRG_TRY(combine(fold, length, totals, first, rows, r * length, totals, first));
  }
  return true;
}

// Short rows would leave most lanes idle, so groups of them are first folded as one long row.
static bool fold_in_groups(irg_fold *fold, irg_tensor *rows, int64_t row_count, int64_t length,
                           int64_t first) {
  int64_t group_rows = IRG_LANES / length;
  int64_t group = group_rows * length;
  irg_tensor *partial = irg_tensor_new(rows->element, &(irg_shape){1, {group}}, fold->step->error);
  IRG_TRY(partial);
  memcpy(partial->data, rows->data, irg_tensor_bytes(partial));
  bool ok = true;
  for (int64_t at = group; ok && at < row_count * length; at += group) {
    int64_t count = IRG_MIN(group, row_count * length - at);
    ok = combine(fold, count, &partial, 0, &rows, at, &partial, 0);
  }
  ok = ok && fold_in_order(fold, &partial, group_rows, length, first);
  irg_tensor_release(partial);
  return ok;
}

bool irg_fold_rows(irg_fold *fold, irg_tensor *const *rows, int64_t row_count, int64_t length,
                   int64_t first) {
  if (fold->kind == IRG_FOLD_SUM) {
    bool backwards = fold->step->options->summation == IRG_SUM_BLOCKED_BACKWARDS;
    add_rows(fold, (summation){row_count, length, .backwards = backwards}, rows[0], first);
    return true;
  }
  if (fold->kind == IRG_FOLD_ANY_ORDER && length < IRG_LANES && row_count > IRG_LANES) {
    return fold_in_groups(fold, rows[0], row_count, length, first);
  }
  return fold_in_order(fold, rows, row_count, length, first);
}

bool irg_fold_running(irg_fold *fold, irg_tensor *const *rows, int64_t row_count, int64_t length,
                      bool backwards) {
  if (fold->kind == IRG_FOLD_SUM) {
    add_rows(fold, (summation){row_count, length, .backwards = backwards, .running = true}, rows[0],
             0);
    return true;
  }
  irg_tensor **totals = fold->accumulators;
  int64_t previous = backwards ? (row_count - 1) * length : 0;
  for (int64_t r = 0; r < row_count; r++) {
    int64_t at = (backwards ? row_count - 1 - r : r) * length;
    IRG_TRY(backwards ? combine(fold, length, rows, at, totals, previous, totals, at)
                      : combine(fold, length, totals, previous, rows, at, totals, at));
    previous = at;
  }
  return true;
}
