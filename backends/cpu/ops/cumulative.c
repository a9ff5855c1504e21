// Cumulative sums and their like. Frameworks write them as a window as long as its dimension, which
// taken at its word costs the square of the length.
#include "backends/cpu/ops/ops.h"

// Up to this length, the window's own order and rounding are cheap enough to keep.
enum { LONGEST_WINDOW = 32 };

typedef struct {
  cpu_kernel *combine;
  irg_element element;
  cpu_stream in, out;  // Dense: [line, length, width].
  int64_t line_count, length, width, lines_per_task;
} cumulative_step;

static void run_cumulative(const void *context, int64_t task, const cpu_worker *worker) {
  (void)worker;
  const cumulative_step *step = context;
  int64_t row_bytes = step->width * step->in.element_bytes;
  int64_t first = task * step->lines_per_task;
  for (int64_t line = first; line < IRG_MIN(first + step->lines_per_task, step->line_count);
       line++) {
    const char *in = cpu_stream_origin(&step->in) + line * step->length * row_bytes;
    char *out = cpu_stream_origin(&step->out) + line * step->length * row_bytes;
    memcpy(out, in, row_bytes);
    for (int64_t at = row_bytes; at < step->length * row_bytes; at += row_bytes)
      step->combine(out + at, out + at - row_bytes, in + at, in, (int)step->width,
                    (int)step->element);
  }
}

// The one dimension along which each window reaches from an element to the same end, or -1.
static int cumulative_dimension(const irg_shape *shape, const irg_window_axis *axes) {
  int found = -1;
  for (int d = 0; d < shape->rank; d++) {
    const irg_window_axis *axis = &axes[d];
    if (axis->stride != 1 || axis->base_dilation != 1 || axis->window_dilation != 1 ||
        IRG_MIN(axis->padding_low, axis->padding_high) != 0 ||
        IRG_MAX(axis->padding_low, axis->padding_high) != axis->size - 1)
      return -1;
    if (axis->size == 1) continue;
    if (found >= 0 || axis->size != shape->dims[d] || axis->size <= LONGEST_WINDOW) return -1;
    found = d;
  }
  return found;
}

// Whether the padding changes nothing, however much of it a window holds.
static bool counts_once(cpu_builder *builder, irg_opcode opcode, cpu_node *initial) {
  if (opcode != IRG_OP_ADD && opcode != IRG_OP_XOR && opcode != IRG_OP_MULTIPLY) return true;
  IRG_TRY(initial->constant);
  cpu_node *is_identity = cpu_materialize(
      builder, cpu_compare_with(builder, IRG_EQ, initial, opcode == IRG_OP_MULTIPLY));
  return !builder->failed && *is_identity->buffer->memory.data;
}

cpu_node *cpu_cumulative(cpu_builder *builder, const cpu_reducer *reducer, cpu_node *input,
                         cpu_node *initial, const irg_window_axis *axes) {
  irg_shape shape = input->shape;
  int d = cumulative_dimension(&shape, axes);
  if (d < 0 || reducer->opcode == IRG_OP_COUNT || cpu_count(input) == 0) return NULL;
  cumulative_step step = {.element = reducer->lambda.parameters[0]->element,
                          .line_count = irg_shape_product(&shape, 0, d),
                          .length = shape.dims[d],
                          .width = irg_shape_product(&shape, d + 1, shape.rank)};
  step.combine = builder->kernels->op[reducer->opcode][step.element];
  initial = cpu_convert(builder, initial, step.element);
  if (!step.combine || step.width > INT32_MAX || !counts_once(builder, reducer->opcode, initial))
    return NULL;

  bool is_reversed = axes[d].padding_low == 0;
  if (is_reversed) input = cpu_slice(builder, input, d, step.length - 1, step.length, -1);
  input = cpu_dense(builder, cpu_binary(builder, reducer->opcode, initial,
                                        cpu_convert(builder, input, step.element)));
  cpu_node *result = cpu_allocate(builder, step.element, &shape);
  step.in = cpu_stream_of(builder, input);
  step.out = cpu_stream_of(builder, result);
  step.lines_per_task = IRG_CEIL_DIV(CPU_TASK_ELEMENTS, step.length * step.width);
  cpu_emit(builder, run_cumulative, &step, sizeof step,
           IRG_CEIL_DIV(step.line_count, step.lines_per_task), 0);
  return is_reversed ? cpu_slice(builder, result, d, step.length - 1, step.length, -1) : result;
}
