// A long reduction by one commutative op down the columns of [line, length, width], which reads its
// input once and in order. Narrow rows are taken several at a time, as one wide row.
#include "backends/cpu/ops/ops.h"

enum { CHUNK = 64, LEAST_SHRINKING = 8 };

typedef struct {
  cpu_formula elements;
  cpu_kernel *combine;
  irg_element element;
  cpu_stream partial;  // Dense: [line, chunk, span].
  int64_t line_size, span, chunk_count, block_count;
} column_step;

static void run_columns(const void *context, int64_t task, const cpu_worker *worker) {
  const column_step *step = context;
  int bytes = step->partial.element_bytes;
  int64_t column = task % step->block_count * CPU_BLOCK;
  int64_t part = task / step->block_count;
  int64_t chunk = part % step->chunk_count;
  int64_t line_start = part / step->chunk_count * step->line_size;
  int64_t at = line_start + chunk * CHUNK * step->span + column;
  // The last chunk of a line also takes what is left over.
  int64_t end =
      chunk == step->chunk_count - 1 ? line_start + step->line_size : at + CHUNK * step->span;
  int width = (int)IRG_MIN(step->span - column, CPU_BLOCK);

  cpu_frame frame = cpu_frame_open(&step->elements, worker->scratch);
  char *totals = frame.memory + step->elements.frame_bytes;
  char *next = totals + CPU_BLOCK_BYTES;
  cpu_frame_evaluate(&frame, at, width, NULL);
  memcpy(totals, cpu_frame_result(&frame, 0), (size_t)width * bytes);
  while ((at += step->span) < end) {
    int count = (int)IRG_MIN(end - at, width);
    cpu_frame_evaluate(&frame, at, count, NULL);
    step->combine(next, totals, cpu_frame_result(&frame, 0), totals, count, (int)step->element);
    memcpy(next + count * bytes, totals + count * bytes, (size_t)(width - count) * bytes);
    char *previous = totals;
    totals = next;
    next = previous;
  }
  cpu_stream_write(&step->partial, 0, part * step->span + column, width, totals);
}

cpu_node *cpu_shorten_columns(cpu_builder *builder, irg_opcode opcode, cpu_node *input) {
  const int64_t *dims = input->shape.dims;
  int64_t rows = IRG_CLAMP(CPU_BLOCK / dims[2], 1, dims[1] / LEAST_SHRINKING);
  int64_t chunk_count = IRG_MAX(dims[1] / (rows * CHUNK), 1);
  cpu_node *partial =
      cpu_allocate(builder, input->element, CPU_SHAPE(dims[0], chunk_count * rows, dims[2]));
  column_step step = {
      .elements = cpu_formula_of(builder, &input, 1),
      .combine = builder->kernels->op[opcode][input->element],
      .element = input->element,
      .partial = cpu_stream_of(builder, partial),
      .line_size = dims[1] * dims[2],
      .span = rows * dims[2],
      .chunk_count = chunk_count,
      .block_count = IRG_CEIL_DIV(rows * dims[2], CPU_BLOCK),
  };
  cpu_emit(builder, run_columns, &step, sizeof step, dims[0] * chunk_count * step.block_count,
           step.elements.frame_bytes + 2 * CPU_BLOCK_BYTES);
  return partial;
}
