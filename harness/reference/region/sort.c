// sort and top_k. Both order the positions of elements, and move the elements once.
#include "ir/geometry.h"
#include "reference/evaluators.h"
#include "reference/layout.h"
#include "reference/region/lanes.h"
#include "tensor/access.h"

// Two neighbouring runs of a list, on their way to one run of another.
typedef struct {
  int64_t left, left_end, right, right_end, out;
} merge;

// A bottom-up merge sort, which is stable, and ends whatever the comparator says. The merges of a
// pass are independent, so a block of them advances in lock step, with a lane for each.
typedef struct {
  irg_lanes comparator;
  int64_t *from, *to;  // Lists of positions, each line that is to be sorted side by side.
  int count;
  merge merges[IRG_LANES];
  int64_t lefts[IRG_LANES], rights[IRG_LANES];
  irg_tensor *right_goes_first;
} sorter;

// Advances every merge by an element, and retires those that have used up a run.
static bool advance(sorter *s) {
  for (int i = 0; i < s->count; i++) {
    s->lefts[i] = s->from[s->merges[i].left];
    s->rights[i] = s->from[s->merges[i].right];
  }
  IRG_TRY(irg_lanes_run(&s->comparator, s->count));
  const uint8_t *right_goes_first = s->right_goes_first->data;
  for (int i = s->count - 1; i >= 0; i--) {
    merge *m = &s->merges[i];
    bool right = right_goes_first[i];
    s->to[m->out++] = right ? s->rights[i] : s->lefts[i];
    m->right += right;
    m->left += !right;
    if (m->left < m->left_end && m->right < m->right_end) continue;
    while (m->left < m->left_end) s->to[m->out++] = s->from[m->left++];
    while (m->right < m->right_end) s->to[m->out++] = s->from[m->right++];
    *m = s->merges[--s->count];
  }
  return true;
}

static bool merge_runs(sorter *s, int64_t total, int64_t length, int64_t run) {
  for (int64_t line = 0; line < total; line += length) {
    for (int64_t first = line, end = line + length; first < end; first += 2 * run) {
      if (first + run >= end) {
        memcpy(s->to + first, s->from + first, (end - first) * sizeof(int64_t));
        continue;
      }
      while (s->count == IRG_LANES) IRG_TRY(advance(s));
      s->merges[s->count++] =
          (merge){first, first + run, first + run, IRG_MIN(first + 2 * run, end), first};
    }
  }
  while (s->count) IRG_TRY(advance(s));
  int64_t *merged = s->to;
  s->to = s->from;
  s->from = merged;
  return true;
}

static void list_lines(int64_t total, int64_t length, int64_t stride, int64_t *out_positions) {
  for (int64_t line = 0; line < total / length; line++) {
    int64_t first = line / stride * stride * length + line % stride;
    for (int64_t i = 0; i < length; i++) *out_positions++ = first + i * stride;
  }
}

static bool sort(irg_step *step, sorter *s) {
  const irg_shape *shape = &step->operands[0]->shape;
  int dimension = irg_op_sort_dimension(step->op, shape->rank);
  int64_t total = step->operands[0]->count;
  int64_t length = shape->dims[dimension];
  int64_t stride = irg_shape_product(shape, dimension + 1, shape->rank);
  irg_place *argument = s->comparator.arguments;
  for (int k = 0; k < step->op->operand_count; k++) {
    *argument++ = (irg_place){step->operands[k], .positions = s->rights};
    *argument++ = (irg_place){step->operands[k], .positions = s->lefts};
  }
  s->comparator.yields[0].tensor = s->right_goes_first;

  list_lines(total, length, stride, s->from);
  for (int64_t run = 1; run < length; run *= 2) IRG_TRY(merge_runs(s, total, length, run));
  list_lines(total, length, stride, s->to);
  for (int k = 0; k < step->op->operand_count; k++) {
    IRG_TRY(irg_step_allocate(step, k));
    irg_copy_listed(total, step->operands[k], s->from, step->results[k], s->to);
  }
  return true;
}

bool irg_evaluate_sort(irg_step *step) {
  int64_t total = step->operands[0]->count;
  irg_tensor *lists = irg_tensor_new(IRG_I64, &(irg_shape){2, {2, total}}, step->error);
  IRG_TRY(lists);
  sorter s = {
      .comparator = irg_lanes_open(step, &step->op->regions[0]),
      .from = lists->data,
      .to = (int64_t *)lists->data + total,
      .right_goes_first = irg_tensor_new(IRG_BOOL, &(irg_shape){1, {IRG_LANES}}, step->error),
  };
  bool ok = s.right_goes_first && sort(step, &s);
  irg_lanes_close(&s.comparator);
  irg_tensor_release(s.right_goes_first);
  irg_tensor_release(lists);
  return ok;
}

typedef struct {
  int64_t key;
  int64_t position;
} ranked;

static bool ranks_before(ranked a, ranked b) {
  return a.key != b.key ? a.key > b.key : a.position < b.position;
}

static int compare_ranks(const void *a, const void *b) {
  return ranks_before(*(const ranked *)b, *(const ranked *)a) -
         ranks_before(*(const ranked *)a, *(const ranked *)b);
}

static int64_t key_of(irg_element element, const irg_block *block, int lane) {
  if (irg_element_is(element, IRG_KIND_FLOAT)) return irg_total_order_key(block->reals[lane]);
  uint64_t bias = irg_element_is(element, IRG_KIND_SIGNED) ? 0 : UINT64_C(1) << 63;
  return (int64_t)(block->bits[lane] ^ bias);
}

// `best` has room for 2k. Whenever it fills, the worse half goes, and sets the bar for the rest.
static void rank_line(const irg_tensor *operand, int64_t start, int64_t length, int64_t k,
                      ranked *best) {
  int64_t count = 0;
  bool has_bar = false;
  for (int64_t first = 0; first < length; first += IRG_LANES) {
    irg_block block;
    int size = irg_block_size(length - first);
    irg_block_load(&block, operand, start + first, size);
    for (int i = 0; i < size; i++) {
      ranked next = {key_of(operand->element, &block, i), start + first + i};
      if (has_bar && !ranks_before(next, best[k - 1])) continue;
      best[count++] = next;
      if (count < 2 * k) continue;
      qsort(best, count, sizeof *best, compare_ranks);
      count = k;
      has_bar = true;
    }
  }
  qsort(best, count, sizeof *best, compare_ranks);
}

bool irg_evaluate_top_k(irg_step *step) {
  const irg_tensor *operand = step->operands[0];
  int64_t length = operand->shape.dims[operand->shape.rank - 1];
  int64_t k = irg_op_integer(step->op, IRG_ATTR_K);
  IRG_TRY(irg_step_allocate(step, 0) && irg_step_allocate(step, 1));
  irg_tensor *room = irg_tensor_new(IRG_I64, &(irg_shape){2, {2 * k, 2}}, step->error);
  IRG_TRY(room);
  ranked *best = room->data;
  for (int64_t start = 0, out = 0; start < operand->count; start += length) {
    rank_line(operand, start, length, k, best);
    for (int64_t i = 0; i < k; i++, out++) {
      irg_copy_listed(1, operand, &best[i].position, step->results[0], &out);
      irg_tensor_set_code(step->results[1], out, best[i].position - start);
    }
  }
  irg_tensor_release(room);
  return true;
}
