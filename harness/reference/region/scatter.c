// scatter and select_and_scatter. Updates queue up in a wave, which runs as lanes, until one comes
// whose target is already in it. So each target sees its updates in order.
#include "base/statistics.h"
#include "reference/evaluators.h"
#include "reference/indexing.h"
#include "reference/region/lanes.h"
#include "reference/rounding.h"
#include "tensor/float_codec.h"

// Targets are told apart by their remainder. A false match only ends a wave early.
enum { TARGET_CLASSES = 4093 };

typedef struct {
  int64_t target, source;
} update;

typedef IRG_VECTOR(update) update_log;

typedef struct {
  irg_lanes lanes;
  int count;
  int64_t targets[IRG_LANES];
  int64_t sources[IRG_LANES];
  bool is_queued[TARGET_CLASSES];
  update_log *log;  // Of all updates, if it is not NULL.
} wave;

// It updates the step's results, which exist by now.
static void wave_open(wave *queue, const irg_step *step, const irg_region *region,
                      irg_tensor *const *updates) {
  *queue = (wave){.lanes = irg_lanes_open(step, region)};
  int width = step->op->result_count;
  for (int k = 0; k < width; k++) {
    queue->lanes.yields[k] = (irg_place){step->results[k], .positions = queue->targets};
    queue->lanes.arguments[k] = queue->lanes.yields[k];
    queue->lanes.arguments[width + k] = (irg_place){updates[k], .positions = queue->sources};
  }
}

// An operand that is held in excess is rounded only where it is updated.
static void round_targets(const wave *queue) {
  const irg_step *step = queue->lanes.step;
  const irg_reference_options *options = step->options;
  if (!options->keeps_excess || options->wide || options->dither_seed) return;
  for (int k = 0; k < step->op->result_count; k++) {
    irg_element declared = step->result_types[k]->element;
    if (!irg_is_narrow(declared) || step->results[k]->element != IRG_F32) continue;
    float *held = step->results[k]->data;
    for (const int64_t *target = queue->targets; target < queue->targets + queue->count; target++)
      held[*target] = (float)irg_float_round(declared, held[*target]);
  }
}

static bool wave_run(wave *queue) {
  round_targets(queue);
  int count = queue->count;
  queue->count = 0;
  for (int i = 0; i < count; i++) queue->is_queued[queue->targets[i] % TARGET_CLASSES] = false;
  return irg_lanes_run(&queue->lanes, count);
}

static bool wave_add(wave *queue, int64_t target, int64_t source) {
  bool *is_queued = &queue->is_queued[target % TARGET_CLASSES];
  if (*is_queued || queue->count == IRG_LANES) IRG_TRY(wave_run(queue));
  *is_queued = true;
  if (queue->log) IRG_PUSH(*queue->log, (update){target, source});
  queue->targets[queue->count] = target;
  queue->sources[queue->count++] = source;
  return true;
}

static bool wave_close(wave *queue, bool ok) {
  ok = ok && wave_run(queue);
  irg_lanes_close(&queue->lanes);
  return ok;
}

// Only the elements of a window that lie outside the operand are dropped. HLO drops all of it.
static bool scatter_window(wave *queue, const irg_windows *windows, int64_t which,
                           const irg_shape *operand, const irg_layout *dense) {
  int64_t start[IRG_MAX_RANK];
  int64_t first_source = irg_windows_locate(windows, which, start);
  int64_t first_target = 0;
  irg_shape inside = windows->window;
  for (int d = 0; d < operand->rank; d++) {
    int64_t skipped = IRG_MAX(-start[d], 0);
    inside.dims[d] = IRG_MIN(inside.dims[d], operand->dims[d] - start[d]) - skipped;
    if (inside.dims[d] <= 0) return true;
    first_source += skipped * windows->window_strides[d];
    first_target += (start[d] + skipped) * dense->strides[d];
  }
  if (!irg_shape_equal(&inside, &windows->window) &&
      irg_corner_met(queue->lanes.step->options->corners, IRG_CORNER_WINDOW)) {
    return true;
  }
  int64_t index[IRG_MAX_RANK] = {0};
  do {
    int64_t source = first_source;
    int64_t target = first_target;
    for (int d = 0; d < operand->rank; d++) {
      source += index[d] * windows->window_strides[d];
      target += index[d] * dense->strides[d];
    }
    IRG_TRY(wave_add(queue, target, source));
  } while (irg_shape_next_index(&inside, index));
  return true;
}

// Whether the order of updates by this op makes no difference, but in rounding.
static bool commutes(const irg_op *op) {
  return op && (irg_opcode_commutes(op->opcode) || op->opcode == IRG_OP_SUBTRACT);
}

static int by_target(const void *left, const void *right) {
  const update *a = left, *b = right;
  return a->target != b->target ? irg_ascending_integers(&a->target, &b->target)
                                : irg_ascending_integers(&a->source, &b->source);
}

// Where updates that differ meet, any may win. The other answer is one that did not.
static void vary_winners(const irg_step *step, irg_tensor *const *updates, update_log *log) {
  if (log->count) qsort(log->items, log->count, sizeof *log->items, by_target);
  for (int first = 0, end = 0; first < log->count; first = end) {
    int64_t target = log->items[first].target;
    while (end < log->count && log->items[end].target == target) end++;
    for (int k = 0; k < step->op->result_count; k++) {
      irg_tensor *result = step->results[k];
      const update *loser = NULL;
      bool differ = false;
      for (int i = first; updates[k]->element == result->element && i < end; i++) {
        const update *each = &log->items[i];
        differ |=
            !irg_same_elements(updates[k], each->source, updates[k], log->items[first].source);
        bool is_wanted = !loser || step->options->corners->seed % 2;
        if (is_wanted && !irg_same_elements(updates[k], each->source, result, target)) loser = each;
      }
      if (differ && irg_corner_met(step->options->corners, IRG_CORNER_ORDER)) {
        irg_copy_listed(1, updates[k], &loser->source, result, &target);
      }
    }
  }
}

bool irg_evaluate_scatter(irg_step *step) {
  const irg_region *body = &step->op->regions[0];
  int width = step->op->result_count;
  for (int k = 0; k < width; k++) {
    irg_element element = irg_yield_element(step, body, k);
    IRG_TRY(irg_step_give(step, k,
                          step->operands[k]->element == element
                              ? irg_step_take_writable(step, k)
                              : irg_converted(step->operands[k], element, step->error)));
  }
  irg_tensor *const *updates = step->operands + width + 1;
  if (updates[0]->count == 0) return true;
  const irg_shape *shape = &step->results[0]->shape;
  irg_layout dense = irg_dense_layout(shape);
  irg_windows windows =
      irg_windows_of(step->op, shape->rank, step->operands[width], &updates[0]->shape);
  irg_windows_note_corners(&windows, step->op, shape, step->options->corners);
  const irg_op *sole = irg_region_sole_op(body);
  bool backwards =
      step->options->summation == IRG_SUM_BLOCKED_BACKWARDS && sole && sole->opcode == IRG_OP_ADD;
  update_log log = {0};
  wave queue;
  wave_open(&queue, step, body, updates);
  if (step->options->corners && !commutes(sole)) queue.log = &log;
  bool ok = true;
  for (int64_t i = 0; ok && i < windows.count; i++) {
    ok = scatter_window(&queue, &windows, backwards ? windows.count - 1 - i : i, shape, &dense);
  }
  ok = wave_close(&queue, ok);
  if (ok) vary_winners(step, updates, &log);
  free(log.items);
  return ok;
}

enum { NOWHERE = -1 };

// A block of windows, each of which is choosing an element of the operand.
typedef struct {
  irg_lanes select;
  irg_tensor *keeps;  // What `select` says of each contest.
  irg_window_axis axes[IRG_MAX_RANK];
  irg_shape window;  // As much of one as the operand can fill.
  int count;
  int64_t corners[IRG_LANES][IRG_MAX_RANK];
  int64_t chosen[IRG_LANES];
} selection;

// Padding is never chosen, so `offset` counts from a window's first element within the operand.
static int64_t position_in(const selection *block, int which, const irg_shape *shape,
                           const int64_t *offset) {
  int64_t position = 0;
  for (int d = 0; d < shape->rank; d++) {
    int64_t corner = block->corners[which][d];
    int64_t coordinate = IRG_MAX(corner, 0) + offset[d];
    if (coordinate >= IRG_MIN(corner + block->axes[d].size, shape->dims[d])) return NOWHERE;
    position = position * shape->dims[d] + coordinate;
  }
  return position;
}

// In each window, the element at `offset` challenges the one chosen so far.
static bool contest(selection *block, irg_tensor *operand, const int64_t *offset) {
  int64_t holders[IRG_LANES];
  int64_t challengers[IRG_LANES];
  int windows[IRG_LANES];
  int count = 0;
  for (int w = 0; w < block->count; w++) {
    int64_t position = position_in(block, w, &operand->shape, offset);
    if (block->chosen[w] == NOWHERE) {
      block->chosen[w] = position;
    } else if (position != NOWHERE) {
      holders[count] = block->chosen[w];
      challengers[count] = position;
      windows[count++] = w;
    }
  }
  block->select.arguments[0] = (irg_place){operand, .positions = holders};
  block->select.arguments[1] = (irg_place){operand, .positions = challengers};
  block->select.yields[0] = (irg_place){.tensor = block->keeps};
  IRG_TRY(irg_lanes_run(&block->select, count));
  for (int i = 0; i < count; i++) {
    if (!((const uint8_t *)block->keeps->data)[i]) block->chosen[windows[i]] = challengers[i];
  }
  return true;
}

static bool select_all(selection *block, irg_tensor *operand, const irg_tensor *source,
                       wave *queue) {
  int64_t index[IRG_MAX_RANK] = {0};
  for (int64_t first = 0; first < source->count; first += IRG_LANES) {
    block->count = irg_block_size(source->count - first);
    for (int w = 0; w < block->count; w++, irg_shape_next_index(&source->shape, index)) {
      block->chosen[w] = NOWHERE;
      for (int d = 0; d < source->shape.rank; d++) {
        block->corners[w][d] = index[d] * block->axes[d].stride - block->axes[d].padding_low;
      }
    }
    int64_t offset[IRG_MAX_RANK] = {0};
    do {
      IRG_TRY(contest(block, operand, offset));
    } while (irg_shape_next_index(&block->window, offset));
    for (int w = 0; w < block->count; w++) {
      if (block->chosen[w] != NOWHERE) IRG_TRY(wave_add(queue, block->chosen[w], first + w));
    }
  }
  return true;
}

bool irg_evaluate_select_and_scatter(irg_step *step) {
  const irg_region *regions = step->op->regions;
  irg_tensor *operand = step->operands[0];
  irg_tensor *initial =
      irg_converted(step->operands[2], irg_yield_element(step, &regions[1], 0), step->error);
  IRG_TRY(initial);
  bool ok = irg_step_give(step, 0, irg_tensor_splat(initial, &operand->shape, step->error));
  irg_tensor_release(initial);
  IRG_TRY(ok);

  selection *block = IRG_NEW(selection, 1);
  block->select = irg_lanes_open(step, &regions[0]);
  block->keeps = irg_tensor_new(IRG_BOOL, &(irg_shape){1, {IRG_LANES}}, step->error);
  for (int d = 0; d < operand->shape.rank; d++) {
    block->axes[d] = irg_op_window_axis(step->op, d, NULL);
    irg_shape_append(&block->window, IRG_MIN(block->axes[d].size, operand->shape.dims[d]));
  }
  wave queue;
  wave_open(&queue, step, &regions[1], &step->operands[1]);
  ok = wave_close(&queue, block->keeps && select_all(block, operand, step->operands[1], &queue));
  irg_tensor_release(block->keeps);
  irg_lanes_close(&block->select);
  free(block);
  return ok;
}
