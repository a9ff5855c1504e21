// The steps that write a node to memory.
#include "backends/cpu/compiler/bands.h"
#include "backends/cpu/compiler/tape.h"

typedef struct {
  cpu_formula formula;
  cpu_stream destination;
  int64_t count;
  int block;
} store_step;

static void store_block(const store_step *step, const cpu_frame *frame, int64_t at, int count) {
  int64_t shift = cpu_stream_shift(&step->destination, frame->band);
  char *out = cpu_stream_span(&step->destination, at, count);
  cpu_frame_evaluate(frame, at, count, out ? out + shift : NULL);
  if (!out) cpu_stream_write(&step->destination, shift, at, count, cpu_frame_result(frame, 0));
}

static void store_range(const void *context, int64_t first, int64_t end, const cpu_worker *worker) {
  const store_step *step = context;
  cpu_frame frame = cpu_frame_open(&step->formula, worker->scratch);
  frame.band = worker->band;
  for (int64_t at = first; at < end; at += step->block)
    store_block(step, &frame, at, (int)IRG_MIN(end - at, step->block));
}

// Only a formula's first and last kernels touch memory, which would lie idle during the others. So
// the blocks ahead are fetched meanwhile, and are short, since only a few lines can be on their
// way.
static void store_from_afar(const store_step *step, int64_t first, int64_t end,
                            const cpu_worker *worker) {
  enum { BLOCK = 256, LEAD = 2 * BLOCK };
  const cpu_formula *formula = &step->formula;
  cpu_frame frame = cpu_frame_open(formula, worker->scratch);
  for (int64_t at = first; at < end; at += BLOCK) {
    for (int i = 0; i <= formula->load_count; i++) {
      const cpu_stream *stream =
          i < formula->load_count ? &formula->loads[i].stream : &step->destination;
      if (at + LEAD + BLOCK > stream->period) continue;
      const char *ahead = cpu_stream_span(stream, at + LEAD, BLOCK);
      for (int byte = 0; byte < BLOCK * stream->element_bytes; byte += CPU_ALIGNMENT)
        __builtin_prefetch(ahead + byte);
    }
    store_block(step, &frame, at, (int)IRG_MIN(end - at, BLOCK));
  }
}

// Whether it computes on plain arrays that are too large for a core's cache.
static bool reaches_far(const store_step *step) {
  enum { FEWEST_ELEMENTS = 1 << 19 };
  for (int i = 0; i < step->formula.load_count; i++) IRG_TRY(step->formula.loads[i].stream.dense);
  return step->destination.dense && step->count >= FEWEST_ELEMENTS && step->formula.call_count > 1;
}

static void run_store(const void *context, int64_t task, const cpu_worker *worker) {
  const store_step *step = context;
  int64_t size = step->block * (CPU_TASK_ELEMENTS / CPU_BLOCK);
  int64_t end = IRG_MIN(step->count, (task + 1) * size);
  if (reaches_far(step)) {
    store_from_afar(step, task * size, end, worker);
  } else {
    store_range(step, task * size, end, worker);
  }
}

// With a whole number of rows in each block, a row that repeats is read only once.
static int block_length(const cpu_formula *formula) {
  int64_t row = 1;
  for (int i = 0; i < formula->load_count; i++) {
    int64_t period = formula->loads[i].stream.period;
    if (period <= CPU_BLOCK) row = IRG_MAX(row, period);
  }
  return (int)(CPU_BLOCK - CPU_BLOCK % row);
}

typedef struct {
  cpu_stream source, destination;
  int64_t count, task_size;
} copy_step;

static void copy_range(const void *context, int64_t at, int64_t end, const cpu_worker *worker) {
  const copy_step *step = context;
  int64_t count = end - at;
  int64_t in_shift = cpu_stream_shift(&step->source, worker->band);
  int64_t out_shift = cpu_stream_shift(&step->destination, worker->band);
  char *out = cpu_stream_span(&step->destination, at, count);
  const char *in = cpu_stream_span(&step->source, at, count);
  if (in && out) {
    memcpy(out + out_shift, in + in_shift, count * step->source.element_bytes);
  } else if (out) {
    cpu_stream_read(&step->source, in_shift, at, count, out + out_shift);
  } else if (in) {
    cpu_stream_write(&step->destination, out_shift, at, count, in + in_shift);
  } else {
    for (; at < end; at += CPU_TASK_ELEMENTS) {
      int64_t length = IRG_MIN(end - at, CPU_TASK_ELEMENTS);
      cpu_stream_read(&step->source, in_shift, at, length, worker->scratch);
      cpu_stream_write(&step->destination, out_shift, at, length, worker->scratch);
    }
  }
}

static void run_copy(const void *context, int64_t task, const cpu_worker *worker) {
  const copy_step *step = context;
  copy_range(step, task * step->task_size, IRG_MIN(step->count, (task + 1) * step->task_size),
             worker);
}

// A transpose takes enough rows at a time to use all of each cache line that it reads.
static int64_t least_copy(const cpu_stream *source) {
  bool transposes = source->rank > 1 && source->axes[1].stride == source->element_bytes &&
                    source->axes[0].stride != 0;
  return transposes ? source->axes[0].size * (CPU_ALIGNMENT / source->element_bytes) : 1;
}

static void emit_copy(cpu_builder *builder, cpu_node *destination, cpu_node *view) {
  copy_step step = {.source = cpu_stream_of(builder, view),
                    .destination = cpu_stream_of(builder, destination),
                    .count = cpu_count(destination)};
  int64_t least = least_copy(&step.source);
  step.task_size = IRG_CEIL_DIV(CPU_TASK_ELEMENTS, least) * least;
  cpu_emit(builder, run_copy, &step, sizeof step, IRG_CEIL_DIV(step.count, step.task_size),
           (size_t)CPU_TASK_ELEMENTS * cpu_bytes(view));
  cpu_offer_step(builder, (cpu_division){copy_range, step.count, 1, least});
  cpu_offer_access(builder, &step.source, step.count, false);
  cpu_offer_access(builder, &step.destination, step.count, true);
}

void cpu_store(cpu_builder *builder, cpu_node *destination, cpu_node *node) {
  if (cpu_tape_store(builder, destination, node)) return;
  if (node->buffer) {
    emit_copy(builder, destination, node);
    return;
  }
  store_step step = {.formula = cpu_formula_of(builder, &node, 1),
                     .destination = cpu_stream_of(builder, destination),
                     .count = cpu_count(destination)};
  step.block = block_length(&step.formula);
  cpu_emit(builder, run_store, &step, sizeof step,
           IRG_CEIL_DIV(step.count, step.block * (CPU_TASK_ELEMENTS / CPU_BLOCK)),
           step.formula.frame_bytes);
  cpu_offer_step(builder, (cpu_division){store_range, step.count, 1, 1});
  cpu_offer_loads(builder, &step.formula, step.count);
  cpu_offer_access(builder, &step.destination, step.count, true);
}

cpu_node *cpu_copy(cpu_builder *builder, cpu_node *node) {
  cpu_node *copy = cpu_allocate(builder, node->element, &node->shape);
  cpu_store(builder, copy, node);
  return copy;
}

static cpu_node *copy_or_fold(cpu_builder *builder, cpu_node *node) {
  bool was_folding = builder->folding;
  builder->folding |= node->constant;
  cpu_node *copy = cpu_copy(builder, node);
  builder->folding = was_folding;
  return copy;
}

cpu_node *cpu_materialize(cpu_builder *builder, cpu_node *node) {
  if (!node->buffer) *node = *copy_or_fold(builder, node);
  return node;
}

cpu_node *cpu_dense(cpu_builder *builder, cpu_node *node) {
  return cpu_is_dense(cpu_materialize(builder, node)) ? node : copy_or_fold(builder, node);
}

cpu_node *cpu_dense_early(cpu_builder *builder, cpu_node *view) {
  cpu_detour detour = cpu_begin_early(builder, view->buffer);
  cpu_node *dense = cpu_dense(builder, view);
  cpu_end_early(builder, &detour);
  return dense;
}

const char *cpu_constant_data(cpu_builder *builder, cpu_node *node) {
  node = cpu_dense(builder, node);
  return builder->failed ? NULL : node->buffer->memory.data + node->offset * cpu_bytes(node);
}
