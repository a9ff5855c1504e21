// top_k, and sorts whose comparator only compares an integer key of each side: by radix, and with
// no call of the comparator.
#include "backends/cpu/ops/ops.h"

enum {
  DIGIT_BITS = 8,
  DIGIT_COUNT = 1 << DIGIT_BITS,
  LONGEST_INSERTION = 48,
  SPARE_CANDIDATES = 16
};

typedef struct {
  uint64_t key;
  int64_t position;
} ranked;

static void insertion_sort(ranked *items, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    ranked moved = items[i];
    int64_t at = i;
    for (; at > 0 && items[at - 1].key > moved.key; at--) items[at] = items[at - 1];
    items[at] = moved;
  }
}

static void sort_by_digit(const ranked *items, ranked *out, int64_t count, int shift) {
  int64_t starts[DIGIT_COUNT + 1] = {0};
  for (int64_t i = 0; i < count; i++) starts[(items[i].key >> shift) % DIGIT_COUNT + 1]++;
  for (int digit = 0; digit < DIGIT_COUNT; digit++) starts[digit + 1] += starts[digit];
  for (int64_t i = 0; i < count; i++)
    out[starts[(items[i].key >> shift) % DIGIT_COUNT]++] = items[i];
}

// Stable.
static void sort(ranked *items, ranked *spare, int64_t count) {
  if (count <= LONGEST_INSERTION) {
    insertion_sort(items, count);
    return;
  }
  uint64_t varying = 0;
  for (int64_t i = 0; i < count; i++) varying |= items[i].key ^ items[0].key;
  ranked *from = items;
  for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
    if ((varying >> shift) % DIGIT_COUNT == 0) continue;
    ranked *to = from == items ? spare : items;
    sort_by_digit(from, to, count, shift);
    from = to;
  }
  if (from != items) memcpy(items, from, count * sizeof *items);
}

typedef struct {
  cpu_formula keys;
  cpu_stream positions;
  int64_t row_count, length, kept, capacity, rows_per_task;
} rank_step;

// Whenever the candidates fill their room, the best stay, and the last of those sets the bar.
static void rank_row(const rank_step *step, const cpu_frame *frame, int64_t row, ranked *items) {
  int64_t count = 0;
  bool has_bar = false;
  uint64_t bar = 0;
  for (int64_t at = row * step->length, end = at + step->length; at < end; at += CPU_BLOCK) {
    int length = (int)IRG_MIN(end - at, CPU_BLOCK);
    cpu_frame_evaluate(frame, at, length, NULL);
    const uint64_t *keys = cpu_frame_result(frame, 0);
    for (int i = 0; i < length; i++) {
      if (has_bar && keys[i] >= bar) continue;
      if (count == step->capacity) {
        sort(items, items + step->capacity, count);
        count = step->kept;
        has_bar = true;
        bar = items[count - 1].key;
      }
      items[count++] = (ranked){keys[i], at + i};
    }
  }
  sort(items, items + step->capacity, count);
  int64_t *out = (int64_t *)cpu_stream_origin(&step->positions) + row * step->kept;
  for (int64_t i = 0; i < step->kept; i++) out[i] = items[i].position;
}

static void run_rank(const void *context, int64_t task, const cpu_worker *worker) {
  const rank_step *step = context;
  cpu_frame frame = cpu_frame_open(&step->keys, worker->scratch);
  int64_t first = task * step->rows_per_task;
  for (int64_t row = first; row < IRG_MIN(first + step->rows_per_task, step->row_count); row++)
    rank_row(step, &frame, row, (ranked *)(frame.memory + step->keys.frame_bytes));
}

static cpu_node *rising_unsigned(cpu_builder *builder, cpu_node *keys, bool falls) {
  keys = cpu_widen(builder, keys);
  bool is_long = cpu_bytes(keys) == 8;
  uint64_t sign = irg_element_is(keys->element, IRG_KIND_SIGNED) ? 1ULL << (is_long ? 63 : 31) : 0;
  keys = cpu_bitcast(builder, keys, is_long ? IRG_U64 : IRG_U32);
  return cpu_convert(builder,
                     cpu_binary_with(builder, IRG_OP_XOR, keys, (int64_t)(falls ? ~sign : sign)),
                     IRG_U64);
}

// Where the first `kept` of each row are in the whole tensor, once it is sorted by integer keys.
static cpu_node *ranked_positions(cpu_builder *builder, cpu_node *keys, bool falls,
                                  const irg_shape *shape, int64_t kept) {
  irg_shape result = *shape;
  result.dims[shape->rank - 1] = kept;
  cpu_node *positions = cpu_allocate(builder, IRG_I64, &result);
  if (cpu_count(positions) == 0) return positions;
  keys = rising_unsigned(builder, keys, falls);
  int64_t length = shape->dims[shape->rank - 1];
  rank_step step = {
      .keys = cpu_formula_of(builder, &keys, 1),
      .positions = cpu_stream_of(builder, positions),
      .row_count = cpu_count(positions) / kept,
      .length = length,
      .kept = kept,
      .capacity = IRG_MIN(2 * kept + SPARE_CANDIDATES, length),
      .rows_per_task = IRG_CEIL_DIV(CPU_TASK_ELEMENTS, length),
  };
  cpu_emit(builder, run_rank, &step, sizeof step, IRG_CEIL_DIV(step.row_count, step.rows_per_task),
           step.keys.frame_bytes + 2 * step.capacity * sizeof(ranked));
  return positions;
}

static cpu_node *taken(cpu_builder *builder, const cpu_node *dense, cpu_node *positions) {
  cpu_node *result = cpu_allocate(builder, dense->element, &positions->shape);
  cpu_copy_windows(builder, cpu_first_element(builder, dense), positions, result, false);
  return result;
}

void cpu_lower_top_k(cpu_builder *builder, const cpu_op *op) {
  cpu_node *values = cpu_dense(builder, op->operands[0]);
  int last = values->shape.rank - 1;
  cpu_node *positions = ranked_positions(builder, cpu_order_key(builder, values), true,
                                         &values->shape, op->result_types[0].shape.dims[last]);
  op->results[0] = taken(builder, values, positions);
  op->results[1] = cpu_convert(
      builder, cpu_binary_with(builder, IRG_OP_REMAINDER, positions, values->shape.dims[last]),
      op->result_types[1].element);
}

typedef struct {
  const cpu_lambda *lambda;
  cpu_node **rows;
  int budget;  // A node is visited once for each path to it.
} key_search;

static bool are_same_scalar(const cpu_node *a, const cpu_node *b) {
  int bytes = cpu_bytes(a);
  if (a->buffer == b->buffer && a->offset == b->offset) return true;
  return a->constant && b->constant &&
         !memcmp(a->buffer->memory.data + a->offset * bytes,
                 b->buffer->memory.data + b->offset * bytes, bytes);
}

// If `left` is to the left parameters what `right` is to the right ones, that function of the rows.
static cpu_node *mirrored(cpu_builder *builder, key_search *search, cpu_node *left,
                          const cpu_node *right) {
  if (--search->budget < 0 || left->element != right->element || left->routine ||
      left->kernel != right->kernel || left->parameter != right->parameter ||
      !left->buffer != !right->buffer)
    return NULL;
  if (left->buffer) return are_same_scalar(left, right) ? left : NULL;
  cpu_node **parameters = search->lambda->parameters;
  for (int i = 0; i < search->lambda->parameter_count; i += 2) {
    if (left == parameters[i] && right == parameters[i + 1]) return search->rows[i / 2];
  }
  cpu_node *operands[3] = {0};
  for (int i = 0; i < left->operand_count; i++) {
    operands[i] = mirrored(builder, search, left->operands[i], right->operands[i]);
    if (!operands[i]) return NULL;
  }
  return operands[0] ? cpu_apply(builder, left->kernel, left->parameter, left->element, operands[0],
                                 operands[1], operands[2])
                     : NULL;
}

bool cpu_sort_by_key(cpu_builder *builder, const cpu_lambda *precedes, cpu_node **rows) {
  const cpu_node *test = precedes->results[0];
  IRG_TRY(!builder->failed && test->operand_count == 2 && test->kernel);
  irg_element element = test->operands[0]->element;
  bool falls = test->kernel == builder->kernels->compare[IRG_GT][element];
  IRG_TRY(irg_element_is(element, IRG_KIND_INTEGER) &&
          (falls || test->kernel == builder->kernels->compare[IRG_LT][element]));
  key_search search = {precedes, rows, 1000};
  cpu_node *keys = mirrored(builder, &search, test->operands[0], test->operands[1]);
  IRG_TRY(keys);
  irg_shape shape = rows[0]->shape;
  cpu_node *positions = ranked_positions(builder, keys, falls, &shape, shape.dims[shape.rank - 1]);
  for (int i = 0; i < precedes->parameter_count / 2; i++)
    rows[i] = taken(builder, rows[i], positions);
  return true;
}
