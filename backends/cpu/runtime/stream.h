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

typedef struct {
  char *const *base;  // Where the buffer's address will be when steps run.
  int64_t offset;     // In bytes.
  int64_t period;     // The number of elements before it repeats.
  int element_bytes;
  bool dense;
  int rank;
  const cpu_axis *axes;  // At least one, the innermost first.
} cpu_stream;

// `offset` and `strides` count elements. Dimensions are merged where they can be.
cpu_stream cpu_stream_make(irg_arena *arena, char *const *base, int64_t offset, int element_bytes,
                           const irg_shape *shape, const int64_t *strides);

static inline char *cpu_stream_origin(const cpu_stream *stream) {
  return *stream->base + stream->offset;
}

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

// out[indices[i]] = source[i]
static inline void cpu_put(char *restrict out, const char *restrict source, const int64_t *indices,
                           int64_t count, int bytes) {
  CPU_WITH_WIDTH(bytes, for (int64_t i = 0; i < count; i++)
                            memcpy(out + indices[i] * width, source + i * width, width))
}

#endif
