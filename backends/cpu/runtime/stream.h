// A stream is the elements of a strided view, in row-major order. It starts over after its last
// element, so a scalar is a stream of any length.
#ifndef IRGATE_CPU_RUNTIME_STREAM_H
#define IRGATE_CPU_RUNTIME_STREAM_H

#include <string.h>

#include "base/memory.h"
#include "tensor/shape.h"

typedef struct {
  int64_t size, stride;  // The stride is in bytes, and may be zero or negative.
} cpu_axis;

// Where a buffer is when steps run.
typedef struct {
  char *data;
  int64_t row_bytes;  // Not 0 if each thread holds only a band of its rows at a time.
} cpu_memory;

// The band that a thread is working on: see compiler/bands.h.
typedef struct {
  int64_t thread_offset, first_row;
} cpu_band;

typedef struct {
  const cpu_memory *memory;
  int64_t offset;  // In bytes.
  int64_t period;  // The number of elements before it repeats.
  int element_bytes;
  bool dense;
  int rank;
  const cpu_axis *axes;  // At least one, the innermost first.
} cpu_stream;

// `offset` and `strides` count elements. Dimensions are merged where they can be.
cpu_stream cpu_stream_make(irg_arena *arena, const cpu_memory *memory, int64_t offset,
                           int element_bytes, const irg_shape *shape, const int64_t *strides);

static inline char *cpu_stream_origin(const cpu_stream *stream) {
  return stream->memory->data + stream->offset;
}

// What a step that may run in bands adds to each address of the stream.
static inline int64_t cpu_stream_shift(const cpu_stream *stream, cpu_band band) {
  int64_t row_bytes = stream->memory->row_bytes;
  return row_bytes ? band.thread_offset - band.first_row * row_bytes : 0;
}

// Into how many equal pieces `count` elements of the stream and its buffer can both be cut, so that
// each piece of the first lies in its own piece of the second.
int64_t cpu_stream_pieces(const cpu_stream *stream, int64_t count, int64_t buffer_bytes);

// The address of one element.
char *cpu_stream_locate(const cpu_stream *stream, int64_t position);

// The address of `count` elements from `position` on, or NULL if they are not consecutive.
static inline char *cpu_stream_span(const cpu_stream *stream, int64_t position, int64_t count) {
  if (stream->dense && position + count <= stream->period) {
    return cpu_stream_origin(stream) + position * stream->element_bytes;
  }
  const cpu_axis *inner = stream->axes;
  bool consecutive =
      inner->stride == stream->element_bytes && position % inner->size + count <= inner->size;
  return consecutive || count == 1 ? cpu_stream_locate(stream, position) : NULL;
}

// These move `count` elements from `position` on to or from dense memory. `shift` displaces the
// whole view, in bytes.
void cpu_stream_read(const cpu_stream *stream, int64_t shift, int64_t position, int64_t count,
                     void *out);
void cpu_stream_write(const cpu_stream *stream, int64_t shift, int64_t position, int64_t count,
                      const void *values);

void cpu_stream_addresses(const cpu_stream *stream, int64_t shift, int64_t position, int64_t count,
                          const char **out_addresses);

// out[i][j] = in[j][i], for `rows` values of i and `columns` of j. The strides are in bytes.
void cpu_transpose_block(char *out, int64_t out_stride, const char *in, int64_t in_stride,
                         int64_t rows, int64_t columns, int bytes);

// Runs `statement` with `width` as a constant, so that a memcpy of that many bytes is one move.
#define CPU_WITH_WIDTH(bytes, statement) \
  switch (bytes) {                       \
    case 1: {                            \
      const int64_t width = 1;           \
      statement;                         \
    } break;                             \
    case 2: {                            \
      const int64_t width = 2;           \
      statement;                         \
    } break;                             \
    case 4: {                            \
      const int64_t width = 4;           \
      statement;                         \
    } break;                             \
    case 8: {                            \
      const int64_t width = 8;           \
      statement;                         \
    } break;                             \
    default: {                           \
      const int64_t width = 16;          \
      statement;                         \
    }                                    \
  }

// out[i] = source[indices[i]]
static inline void cpu_take(char *restrict out, const char *restrict source, const int64_t *indices,
                            int64_t count, int bytes) {
  CPU_WITH_WIDTH(bytes, for (int64_t i = 0; i < count; i++)
                            memcpy(out + i * width, source + indices[i] * width, width))
}

// Writes each of `count` values so many `times` in a row.
void cpu_repeat_each(const char *values, int count, int64_t times, int bytes, char *out);

// out[indices[i]] = source[i]
static inline void cpu_put(char *restrict out, const char *restrict source, const int64_t *indices,
                           int64_t count, int bytes) {
  CPU_WITH_WIDTH(bytes, for (int64_t i = 0; i < count; i++)
                            memcpy(out + indices[i] * width, source + i * width, width))
}

#endif
