#include "backends/cpu/runtime/formula.h"

#include "backends/cpu/runtime/pool.h"

size_t cpu_frame_header_bytes(const cpu_formula *formula) {
  size_t value_count = (size_t)formula->parameter_count + formula->load_count + formula->call_count;
  return cpu_aligned(formula->load_count * sizeof(struct cpu_loaded) +
                     value_count * sizeof(void *));
}

static inline const void *load_block(const cpu_frame *frame, int index, int64_t position,
                                     int count) {
  const cpu_load *load = &frame->formula->loads[index];
  const cpu_stream *stream = &load->stream;
  int64_t phase = position < stream->period ? position
                  : stream->period == 1     ? 0
                                            : position % stream->period;
  const char *in_place = cpu_stream_span(stream, phase, count);
  int64_t shift = cpu_stream_shift(stream, frame->band);
  if (in_place) return in_place + shift;

  char *block = frame->memory + load->register_offset;
  struct cpu_loaded *loaded = &frame->loaded[index];
  if (loaded->count < count || loaded->phase != phase) {
    cpu_stream_read(stream, shift, phase, count, block);
    *loaded = (struct cpu_loaded){phase, count};
  }
  return block;
}

void cpu_frame_evaluate(const cpu_frame *frame, int64_t position, int count, void *last_out) {
  const cpu_formula *formula = frame->formula;
  const void **values = frame->values;
  const void **next = values + formula->parameter_count;
  for (int i = 0; i < formula->load_count; i++) *next++ = load_block(frame, i, position, count);
  for (int i = 0; i < formula->call_count; i++) {
    const cpu_call *call = &formula->calls[i];
    void *out =
        last_out && i == formula->call_count - 1 ? last_out : frame->memory + call->register_offset;
    const int *operands = call->operands;
    if (call->kernel) {
      call->kernel(out, values[operands[0]], values[operands[1]], values[operands[2]], count,
                   call->parameter);
    } else {
      call->routine->run(call->routine, out, values, operands, count);
    }
    *next++ = out;
  }
}
