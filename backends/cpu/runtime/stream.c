#include "backends/cpu/runtime/stream.h"

cpu_stream cpu_stream_make(irg_arena *arena, const cpu_memory *memory, int64_t offset,
                           int element_bytes, const irg_shape *shape, const int64_t *strides) {
  cpu_axis axes[IRG_MAX_RANK];
  int rank = 0;
  bool empty = irg_shape_count(shape) == 0;
  for (int d = shape->rank - 1; d >= 0 && !empty; d--) {
    cpu_axis axis = {shape->dims[d], strides[d] * element_bytes};
    if (axis.size == 1) continue;
    if (rank > 0 && axis.stride == axes[rank - 1].size * axes[rank - 1].stride) {
      axes[rank - 1].size *= axis.size;
    } else {
      axes[rank++] = axis;
    }
  }
  // Starting over does the work of an outermost broadcast.
  if (rank > 0 && axes[rank - 1].stride == 0) rank--;
  if (rank == 0) axes[rank++] = (cpu_axis){1, element_bytes};

  int64_t period = 1;
  for (int d = 0; d < rank; d++) period *= axes[d].size;
  return (cpu_stream){
      .memory = memory,
      .offset = empty ? 0 : offset * element_bytes,
      .period = period,
      .element_bytes = element_bytes,
      .dense = rank == 1 && axes[0].stride == element_bytes,
      .rank = rank,
      .axes = IRG_ARENA_COPY(arena, axes, rank),
  };
}

int64_t cpu_stream_pieces(const cpu_stream *stream, int64_t count, int64_t buffer_bytes) {
  const cpu_axis *outermost = &stream->axes[stream->rank - 1];
  int64_t low = stream->offset;
  int64_t high = stream->offset + stream->element_bytes;
  for (const cpu_axis *axis = stream->axes; axis < outermost; axis++)
    *(axis->stride < 0 ? &low : &high) += (axis->size - 1) * axis->stride;
  bool is_in_step = stream->period == count && outermost->size * outermost->stride == buffer_bytes;
  return is_in_step && low >= 0 && high <= outermost->stride ? outermost->size : 1;
}

typedef struct {
  char *address;
  int64_t index[IRG_MAX_RANK];
} cursor;

static inline void seek(const cpu_stream *stream, int64_t position, cursor *out_cursor) {
  out_cursor->address = cpu_stream_origin(stream);
  int d = 0;
  do {
    const cpu_axis *axis = &stream->axes[d];
    out_cursor->index[d] = position % axis->size;
    out_cursor->address += out_cursor->index[d] * axis->stride;
    position /= axis->size;
  } while (++d < stream->rank);
}

static inline void next_row(const cpu_stream *stream, cursor *at) {
  at->address -= at->index[0] * stream->axes[0].stride;
  at->index[0] = 0;
  for (int d = 1; d < stream->rank; d++) {
    const cpu_axis *axis = &stream->axes[d];
    if (++at->index[d] < axis->size) {
      at->address += axis->stride;
      return;
    }
    at->address -= (axis->size - 1) * axis->stride;
    at->index[d] = 0;
  }
}

char *cpu_stream_locate(const cpu_stream *stream, int64_t position) {
  cursor at;
  seek(stream, position, &at);
  return at.address;
}

void cpu_stream_addresses(const cpu_stream *stream, int64_t shift, int64_t position, int64_t count,
                          const char **out_addresses) {
  cursor at;
  seek(stream, position, &at);
  for (int64_t done = 0; done < count; next_row(stream, &at)) {
    int64_t length = IRG_MIN(count - done, stream->axes[0].size - at.index[0]);
    for (int64_t i = 0; i < length; i++)
      out_addresses[done++] = at.address + (shift + i * stream->axes[0].stride);
  }
}

static inline void fill(char *restrict out, const char *restrict value, int64_t count, int bytes) {
  CPU_WITH_WIDTH(bytes, for (int64_t i = 0; i < count; i++) memcpy(out + i * width, value, width))
}

IRG_VECTORIZED void cpu_repeat_each(const char *values, int count, int64_t times, int bytes,
                                    char *out) {
  for (int64_t i = 0; i < count; i++)
    fill(out + i * times * bytes, values + i * bytes, times, bytes);
}

static inline void copy_row(char *restrict out, int64_t out_stride, const char *restrict in,
                            int64_t in_stride, int64_t count, int bytes) {
  if (out_stride == bytes && in_stride == bytes) {
    memcpy(out, in, count * bytes);
  } else if (out_stride == bytes && in_stride == 0) {
    fill(out, in, count, bytes);
  } else {
    CPU_WITH_WIDTH(bytes, for (int64_t i = 0; i < count; i++)
                              memcpy(out + i * out_stride, in + i * in_stride, width))
  }
}

typedef uint32_t quad __attribute__((vector_size(16)));

static inline void transpose_quads(char *out, int64_t out_stride, const char *in,
                                   int64_t in_stride) {
  quad a, b, c, d;
  memcpy(&a, in, sizeof a);
  memcpy(&b, in + in_stride, sizeof b);
  memcpy(&c, in + 2 * in_stride, sizeof c);
  memcpy(&d, in + 3 * in_stride, sizeof d);
  quad halves[] = {{a[0], b[0], a[1], b[1]},
                   {c[0], d[0], c[1], d[1]},
                   {a[2], b[2], a[3], b[3]},
                   {c[2], d[2], c[3], d[3]}};
  for (int i = 0; i < 4; i += 2) {
    quad low = {halves[i][0], halves[i][1], halves[i + 1][0], halves[i + 1][1]};
    quad high = {halves[i][2], halves[i][3], halves[i + 1][2], halves[i + 1][3]};
    memcpy(out + i * out_stride, &low, sizeof low);
    memcpy(out + (i + 1) * out_stride, &high, sizeof high);
  }
}

void cpu_transpose_block(char *out, int64_t out_stride, const char *in, int64_t in_stride,
                         int64_t rows, int64_t columns, int bytes) {
  enum { SIDE = 16 };  // Few enough lines on either side to stay in the cache.
  for (int64_t first = 0; first < columns; first += SIDE) {
    int64_t count = IRG_MIN(columns - first, SIDE);
    char *to = out + first * bytes;
    const char *from = in + first * in_stride;
    int64_t i = 0;
    for (; bytes == 4 && count % 4 == 0 && i + 4 <= rows; i += 4) {
      for (int64_t j = 0; j < count; j += 4)
        transpose_quads(to + i * out_stride + j * 4, out_stride, from + j * in_stride + i * 4,
                        in_stride);
    }
    for (; i < rows; i++)
      copy_row(to + i * out_stride, bytes, from + i * bytes, in_stride, count, bytes);
  }
}

// How many whole rows from the cursor on are the columns of a matrix with consecutive rows.
static inline int64_t transposed_rows(const cpu_stream *stream, const cursor *at, int64_t count) {
  const cpu_axis *axes = stream->axes;
  if (stream->rank < 2 || at->index[0] != 0 || axes[1].stride != stream->element_bytes ||
      axes[0].stride == 0 || axes[0].stride == stream->element_bytes)
    return 0;
  return IRG_MIN(count / axes[0].size, axes[1].size - at->index[1]);
}

IRG_VECTORIZED void cpu_stream_read(const cpu_stream *stream, int64_t shift, int64_t position,
                                    int64_t count, void *out) {
  int bytes = stream->element_bytes;
  if (stream->period == 1) {
    fill(out, cpu_stream_origin(stream) + shift, count, bytes);
    return;
  }
  cursor at;
  seek(stream, position, &at);
  for (int64_t done = 0; done < count; next_row(stream, &at)) {
    int64_t length = IRG_MIN(count - done, stream->axes[0].size - at.index[0]);
    int64_t rows = transposed_rows(stream, &at, count - done);
    if (rows > 1) {
      cpu_transpose_block((char *)out + done * bytes, length * bytes, at.address + shift,
                          stream->axes[0].stride, rows, length, bytes);
      at.index[1] += rows - 1;
      at.address += (rows - 1) * bytes;
      done += rows * length;
      continue;
    }
    copy_row((char *)out + done * bytes, bytes, at.address + shift, stream->axes[0].stride, length,
             bytes);
    done += length;
  }
}

void cpu_stream_write(const cpu_stream *stream, int64_t shift, int64_t position, int64_t count,
                      const void *values) {
  int bytes = stream->element_bytes;
  cursor at;
  seek(stream, position, &at);
  for (int64_t done = 0; done < count; next_row(stream, &at)) {
    int64_t length = IRG_MIN(count - done, stream->axes[0].size - at.index[0]);
    copy_row(at.address + shift, stream->axes[0].stride, (const char *)values + done * bytes, bytes,
             length, bytes);
    done += length;
  }
}
