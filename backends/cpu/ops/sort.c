// A stable merge sort with any comparator. The merges of a pass advance together, so that the
// comparator runs on a block of pairs at a time.
#include "backends/cpu/ops/ops.h"

typedef struct {
  cpu_formula precedes;
  const cpu_stream *inputs, *outputs;  // Dense rows.
  int64_t count, length;               // Of all elements, and of a row.
  int64_t task_size;                   // Whole rows.
} sort_step;

// Of the runs [left, middle) and [right, end).
typedef struct {
  int64_t left, middle, right, end;
} merge;

typedef struct {
  merge merges[CPU_BLOCK];
  int64_t lefts[CPU_BLOCK], rights[CPU_BLOCK];
  char operands[];  // A block for each parameter.
} sort_scratch;

// Whether the head of each merge's right run must come before that of its left one.
static const uint8_t *compare_heads(const sort_step *step, const cpu_frame *frame,
                                    sort_scratch *scratch, const int64_t *order, int count) {
  for (int i = 0; i < count; i++) {
    scratch->lefts[i] = order[scratch->merges[i].left];
    scratch->rights[i] = order[scratch->merges[i].right];
  }
  for (int i = 0; i < step->precedes.parameter_count; i++) {
    const cpu_stream *input = &step->inputs[i / 2];
    char *block = scratch->operands + i * CPU_BLOCK_BYTES;
    cpu_take(block, cpu_stream_origin(input), i % 2 ? scratch->lefts : scratch->rights, count,
             input->element_bytes);
    frame->values[i] = block;
  }
  cpu_frame_evaluate(frame, 0, count, NULL);
  return cpu_frame_result(frame, 0);
}

// If a run is used up, copies what is left of the other.
static bool finish(const merge *m, const int64_t *order, int64_t *merged) {
  if (m->left < m->middle && m->right < m->end) return false;
  int64_t remaining = m->middle - m->left + m->end - m->right;
  memcpy(merged + m->end - remaining, order + (m->left < m->middle ? m->left : m->right),
         remaining * sizeof *order);
  return true;
}

static void merge_pass(const sort_step *step, const cpu_frame *frame, sort_scratch *scratch,
                       int64_t size, int64_t width, const int64_t *order, int64_t *merged) {
  int count = 0;
  for (int64_t next = 0; next < size || count > 0;) {
    while (next < size && count < CPU_BLOCK) {
      int64_t row_end = next - next % step->length + step->length;
      int64_t middle = IRG_MIN(next + width, row_end);
      scratch->merges[count] = (merge){next, middle, middle, IRG_MIN(middle + width, row_end)};
      next = scratch->merges[count].end;
      count += !finish(&scratch->merges[count], order, merged);
    }
    if (count == 0) continue;
    const uint8_t *right_first = compare_heads(step, frame, scratch, order, count);
    int kept = 0;
    for (int i = 0; i < count; i++) {
      merge m = scratch->merges[i];
      merged[m.left + m.right - m.middle] = right_first[i] ? scratch->rights[i] : scratch->lefts[i];
      m.right += right_first[i];
      m.left += !right_first[i];
      if (!finish(&m, order, merged)) scratch->merges[kept++] = m;
    }
    count = kept;
  }
}

static void run_sort(const void *context, int64_t task, const cpu_worker *worker) {
  const sort_step *step = context;
  int64_t first = task * step->task_size;
  int64_t size = IRG_MIN(step->count - first, step->task_size);
  cpu_frame frame = cpu_frame_open(&step->precedes, worker->scratch);
  sort_scratch *scratch = (sort_scratch *)(frame.memory + step->precedes.frame_bytes);
  int64_t *order =
      (int64_t *)(scratch->operands + step->precedes.parameter_count * CPU_BLOCK_BYTES);
  int64_t *merged = order + size;

  for (int64_t i = 0; i < size; i++) order[i] = first + i;
  for (int64_t width = 1; width < step->length; width *= 2) {
    merge_pass(step, &frame, scratch, size, width, order, merged);
    int64_t *previous = order;
    order = merged;
    merged = previous;
  }
  for (int i = 0; i < step->precedes.parameter_count / 2; i++) {
    cpu_take(cpu_stream_span(&step->outputs[i], first, size), cpu_stream_origin(&step->inputs[i]),
             order, size, step->inputs[i].element_bytes);
  }
}

// Replaces each node by itself sorted along its last dimension.
static void sort_rows(cpu_builder *builder, const cpu_lambda *precedes, cpu_node **nodes) {
  int count = precedes->parameter_count / 2;
  if (count == 0 || cpu_count(nodes[0]) == 0) return;
  for (int i = 0; i < count; i++) nodes[i] = cpu_dense(builder, nodes[i]);
  if (cpu_sort_by_key(builder, precedes, nodes)) return;
  cpu_stream *streams = IRG_ARENA_NEW(builder->arena, cpu_stream, 2 * count);
  for (int i = 0; i < count; i++) {
    streams[i] = cpu_stream_of(builder, nodes[i]);
    nodes[i] = cpu_allocate(builder, nodes[i]->element, &nodes[i]->shape);
    streams[count + i] = cpu_stream_of(builder, nodes[i]);
  }
  int64_t length = nodes[0]->shape.dims[nodes[0]->shape.rank - 1];
  sort_step step = {
      .precedes = cpu_formula_of_lambda(builder, precedes),
      .inputs = streams,
      .outputs = streams + count,
      .count = cpu_count(nodes[0]),
      .length = length,
      .task_size = IRG_CEIL_DIV(CPU_TASK_ELEMENTS, length) * length,
  };
  cpu_emit(builder, run_sort, &step, sizeof step, IRG_CEIL_DIV(step.count, step.task_size),
           step.precedes.frame_bytes + sizeof(sort_scratch) +
               2 * (count * (size_t)CPU_BLOCK_BYTES + step.task_size * sizeof(int64_t)));
}

void cpu_lower_sort(cpu_builder *builder, const cpu_op *op) {
  int count = op->source->result_count;
  int rank = op->operands[0]->shape.rank;
  cpu_dims order = cpu_dimension_last(rank, irg_op_sort_dimension(op->source, rank));
  cpu_lambda precedes = cpu_lambda_of_region(op->scope, &op->source->regions[0]);
  for (int i = 0; i < count; i++)
    op->results[i] = cpu_transpose(builder, op->operands[i], cpu_dims_list(&order));
  sort_rows(builder, &precedes, op->results);
  for (int i = 0; i < count; i++)
    op->results[i] = cpu_untranspose(builder, op->results[i], cpu_dims_list(&order));
}
