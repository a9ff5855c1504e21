#include "reference/layout.h"

#include <string.h>

#include "base/parallel.h"

// A strided copy reduced to its fewest loops, innermost first. There are always at least two.
typedef struct {
  int count;
  struct loop {
    int64_t size, from, to;
  } loops[IRG_MAX_RANK + 2];
} loop_nest;

irg_layout irg_dense_layout(const irg_shape *shape) {
  irg_layout layout = {0};
  irg_shape_strides(shape, layout.strides);
  return layout;
}

static loop_nest merge_loops(const irg_shape *shape, const irg_layout *from, const irg_layout *to) {
  loop_nest nest = {0};
  for (int d = shape->rank - 1; d >= 0; d--) {
    struct loop next = {shape->dims[d], from->strides[d], to->strides[d]};
    struct loop *inner = nest.count ? &nest.loops[nest.count - 1] : NULL;
    if (next.size == 1) continue;
    if (inner && next.from == inner->from * inner->size && next.to == inner->to * inner->size) {
      inner->size *= next.size;
    } else {
      nest.loops[nest.count++] = next;
    }
  }
  while (nest.count < 2) nest.loops[nest.count++] = (struct loop){1, 1, 1};
  return nest;
}

// A transposition reads cache lines across its rows, so the loop that walks along them goes second.
static void put_contiguous_reads_second(loop_nest *nest) {
  for (int i = 2; i < nest->count; i++) {
    if (nest->loops[i].from != 1) continue;
    struct loop second = nest->loops[1];
    nest->loops[1] = nest->loops[i];
    nest->loops[i] = second;
  }
}

IRG_FOR_EACH_WIDTH void copy_plane(int64_t width, struct loop inner, struct loop outer,
                                   const char *source, char *target) {
  if (inner.from == 1 && inner.to == 1) {
    for (int64_t row = 0; row < outer.size; row++) {
      memcpy(target + row * outer.to * width, source + row * outer.from * width,
             inner.size * width);
    }
    return;
  }
  int64_t tile = outer.from == 1 && inner.from != 0 ? 16 : inner.size;
  for (int64_t first = 0; first < inner.size; first += tile) {
    int64_t count = IRG_MIN(tile, inner.size - first);
    int64_t row = 0;
    bool weaves = outer.from == 1 && inner.to == 1 && count % IRG_WOVEN_ROWS == 0;
    for (; weaves && row + IRG_WOVEN_STRETCH <= outer.size; row += IRG_WOVEN_STRETCH) {
      for (int64_t i = first; i < first + count; i += IRG_WOVEN_ROWS) {
        irg_weave(width, source + (row + i * inner.from) * width, inner.from,
                  target + (row * outer.to + i) * width, outer.to);
      }
    }
    for (; row < outer.size; row++) {
      const char *restrict from = source + (row * outer.from + first * inner.from) * width;
      char *restrict to = target + (row * outer.to + first * inner.to) * width;
      if (inner.from == 0 && inner.to == 1) {
        for (int64_t i = 0; i < count; i++) memcpy(to + i * width, from, width);
        continue;
      }
      for (int64_t i = 0; i < count; i++) {
        memcpy(to + i * inner.to * width, from + i * inner.from * width, width);
      }
    }
  }
}

IRG_VECTORIZED
static void copy_box(const irg_shape *shape, const irg_tensor *source, const irg_layout *from,
                     irg_tensor *target, const irg_layout *to) {
  loop_nest nest = merge_loops(shape, from, to);
  put_contiguous_reads_second(&nest);
  int64_t index[IRG_MAX_RANK + 2] = {0};
  int64_t read = from->offset;
  int64_t write = to->offset;
  for (;;) {
    IRG_WITH_CONSTANT_WIDTH(irg_element_bytes(source->element), copy_plane, nest.loops[0],
                            nest.loops[1], irg_tensor_at(source, read),
                            irg_tensor_at(target, write));
    int d = 2;
    for (; d < nest.count && ++index[d] == nest.loops[d].size; d++) {
      index[d] = 0;
      read -= (nest.loops[d].size - 1) * nest.loops[d].from;
      write -= (nest.loops[d].size - 1) * nest.loops[d].to;
    }
    if (d == nest.count) return;
    read += nest.loops[d].from;
    write += nest.loops[d].to;
  }
}

typedef struct {
  const irg_shape *shape;
  const irg_tensor *source;
  irg_tensor *target;
  const irg_layout *from, *to;
  int dimension;  // The one that threads divide.
} strided_copy;

static void copy_slab(void *context, int64_t first, int64_t end) {
  const strided_copy *self = context;
  irg_shape shape = *self->shape;
  irg_layout from = *self->from, to = *self->to;
  shape.dims[self->dimension] = end - first;
  from.offset += first * from.strides[self->dimension];
  to.offset += first * to.strides[self->dimension];
  copy_box(&shape, self->source, &from, self->target, &to);
}

void irg_copy_strided(const irg_shape *shape, const irg_tensor *source, const irg_layout *from,
                      irg_tensor *target, const irg_layout *to) {
  enum { GRAIN = 1 << 18, FEWEST_SLICES = 32 };  // Fewer would split the lines of a transposition.
  int64_t count = irg_shape_count(shape);
  if (count <= GRAIN) {
    if (count) copy_box(shape, source, from, target, to);
    return;
  }
  int d = 0;
  while (shape->dims[d] == 1) d++;
  int64_t slices = IRG_CEIL_DIV(GRAIN, count / shape->dims[d]);
  irg_share_out(shape->dims[d], from->strides[d] == 1 ? IRG_MAX(slices, FEWEST_SLICES) : slices,
                copy_slab, &(strided_copy){shape, source, target, from, to, d});
}

IRG_FOR_EACH_WIDTH void copy_each(int64_t width, int64_t count, const char *source,
                                  const int64_t *from, char *target, const int64_t *to) {
  for (int64_t i = 0; i < count; i++) {
    memcpy(target + (to ? to[i] : i) * width, source + (from ? from[i] : i) * width, width);
  }
}

void irg_copy_listed(int64_t count, const irg_tensor *source, const int64_t *from,
                     irg_tensor *target, const int64_t *to) {
  IRG_WITH_CONSTANT_WIDTH(irg_element_bytes(source->element), copy_each, count, source->data, from,
                          target->data, to);
}

static bool is_contiguous(const irg_shape *shape, const irg_layout *layout) {
  int64_t expected = 1;
  for (int d = shape->rank - 1; d >= 0; d--) {
    if (shape->dims[d] != 1 && layout->strides[d] != expected) return false;
    expected *= shape->dims[d];
  }
  return true;
}

irg_tensor *irg_strided(irg_tensor *source, const irg_shape *shape, const irg_layout *from,
                        irg_error *error) {
  if (!irg_tensor_check_size(source->element, shape, error)) return NULL;
  // A small view would keep a large source alive, and stop it from being updated in place.
  int64_t count = irg_shape_count(shape);
  if (count && count == source->count && is_contiguous(shape, from)) {
    return irg_tensor_view(source, from->offset, shape);
  }
  irg_tensor *target = irg_tensor_new(source->element, shape, error);
  irg_layout dense = irg_dense_layout(shape);
  if (target) irg_copy_strided(shape, source, from, target, &dense);
  return target;
}

irg_tensor *irg_transposed(irg_tensor *source, const int64_t *permutation, irg_error *error) {
  irg_layout dense = irg_dense_layout(&source->shape);
  irg_layout from = {0};
  irg_shape shape = {0};
  for (int d = 0; d < source->shape.rank; d++) {
    from.strides[d] = dense.strides[permutation[d]];
    irg_shape_append(&shape, source->shape.dims[permutation[d]]);
  }
  return irg_strided(source, &shape, &from, error);
}

static irg_tensor *sliced(irg_tensor *source, const int64_t *start, const irg_shape *shape,
                          irg_error *error) {
  irg_layout from = irg_dense_layout(&source->shape);
  for (int d = 0; d < shape->rank; d++) from.offset += start[d] * from.strides[d];
  return irg_strided(source, shape, &from, error);
}

irg_tensor *irg_sliced_along(irg_tensor *source, int dimension, int64_t start, int64_t size,
                             irg_error *error) {
  int64_t starts[IRG_MAX_RANK] = {0};
  irg_shape shape = source->shape;
  starts[dimension] = start;
  shape.dims[dimension] = size;
  return sliced(source, starts, &shape, error);
}

irg_tensor *irg_padded(const irg_tensor *source, const irg_tensor *value, const int64_t *low,
                       const int64_t *high, const int64_t *interior, irg_error *error) {
  irg_shape shape = source->shape;
  for (int d = 0; d < shape.rank; d++) {
    shape.dims[d] += low[d] + high[d] + IRG_MAX(shape.dims[d] - 1, 0) * interior[d];
  }
  irg_tensor *target = value ? irg_tensor_splat(value, &shape, error)
                             : irg_tensor_zeros(source->element, &shape, error);
  if (!target) return NULL;

  // Negative padding cuts elements off, so only the box of those that survive is copied.
  irg_shape kept = source->shape;
  irg_layout from = irg_dense_layout(&source->shape);
  irg_layout to = irg_dense_layout(&shape);
  for (int d = 0; d < shape.rank; d++) {
    int64_t step = kept.dims[d] > 1 ? interior[d] + 1 : 1;
    int64_t first = low[d] < 0 ? IRG_CEIL_DIV(-low[d], step) : 0;
    kept.dims[d] -= first + (high[d] < 0 ? IRG_CEIL_DIV(-high[d], step) : 0);
    if (kept.dims[d] <= 0) return target;
    from.offset += first * from.strides[d];
    to.offset += (low[d] + first * step) * to.strides[d];
    if (kept.dims[d] > 1) to.strides[d] *= step;
  }
  irg_copy_strided(&kept, source, &from, target, &to);
  return target;
}

irg_tensor *irg_concatenated(irg_tensor *const *parts, int count, int dimension, irg_error *error) {
  irg_shape shape = parts[0]->shape;
  for (int i = 1; i < count; i++) shape.dims[dimension] += parts[i]->shape.dims[dimension];
  irg_tensor *target = irg_tensor_new(parts[0]->element, &shape, error);
  if (!target) return NULL;
  irg_layout to = irg_dense_layout(&shape);
  for (int i = 0; i < count; i++) {
    irg_layout from = irg_dense_layout(&parts[i]->shape);
    irg_copy_strided(&parts[i]->shape, parts[i], &from, target, &to);
    to.offset += parts[i]->shape.dims[dimension] * to.strides[dimension];
  }
  return target;
}
