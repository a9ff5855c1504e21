#include "backends/cpu/runtime/stream.h"

cpu_stream cpu_stream_make(irg_arena *arena, char *const *base, int64_t offset, int element_bytes,
                           const irg_shape *shape, const int64_t *strides) {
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
      .base = base,
      .offset = empty ? 0 : offset * element_bytes,
      .period = period,
      .element_bytes = element_bytes,
      .dense = rank == 1 && axes[0].stride == element_bytes,
      .rank = rank,
      .axes = IRG_ARENA_COPY(arena, axes, rank),
  };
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

static inline void fill(char *restrict out, const char *restrict value, int64_t count, int bytes) {
  CPU_WITH_WIDTH(bytes, for (int64_t i = 0; i < count; i++) memcpy(out + i * width, value, width))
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

void cpu_stream_read(const cpu_stream *stream, int64_t shift, int64_t position, int64_t count,
                     void *out) {
  int bytes = stream->element_bytes;
  if (stream->period == 1) {
    fill(out, cpu_stream_origin(stream) + shift, count, bytes);
    return;
  }
  cursor at;
  seek(stream, position, &at);
  for (int64_t done = 0; done < count; next_row(stream, &at)) {
    int64_t length = IRG_MIN(count - done, stream->axes[0].size - at.index[0]);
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
