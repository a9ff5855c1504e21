// Shapes, and walking over their indices.
#ifndef IRGATE_TENSOR_SHAPE_H
#define IRGATE_TENSOR_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

#ifndef IRG_MAX_RANK
#define IRG_MAX_RANK 16
#endif
_Static_assert(IRG_MAX_RANK <= 30, "sets of dimensions are masks of 32 bits");

enum { IRG_DYNAMIC = -1 };  // The size of a dimension that only a run decides.

// No shape that passes `irg_shape_is_sane` has more elements, so products of sizes cannot overflow.
#define IRG_MAX_ELEMENTS (INT64_C(1) << 48)

typedef struct {
  int rank;
  int64_t dims[IRG_MAX_RANK];
} irg_shape;

static inline void irg_shape_append(irg_shape *shape, int64_t size) {
  shape->dims[shape->rank++] = size;
}

// Whether every size is dynamic or non-negative, and their product, zeros apart, is in the limit.
bool irg_shape_is_sane(const irg_shape *shape);
bool irg_shape_is_static(const irg_shape *shape);
bool irg_shape_equal(const irg_shape *a, const irg_shape *b);

// Whether the two may turn out equal once dynamic sizes are known.
static inline bool irg_sizes_agree(int64_t a, int64_t b) {
  return a == b || a == IRG_DYNAMIC || b == IRG_DYNAMIC;
}
bool irg_shapes_agree(const irg_shape *a, const irg_shape *b);

// The product of the sizes of dimensions [first, last) of a static shape.
int64_t irg_shape_product(const irg_shape *shape, int first, int last);
static inline int64_t irg_shape_count(const irg_shape *shape) {
  return irg_shape_product(shape, 0, shape->rank);
}

// Row-major strides, in elements.
void irg_shape_strides(const irg_shape *shape, int64_t out_strides[IRG_MAX_RANK]);

// Steps `index` in row-major order. After the last one it wraps to zeros and returns false.
static inline bool irg_shape_next_index(const irg_shape *shape, int64_t *index) {
  for (int d = shape->rank - 1; d >= 0; d--) {
    if (++index[d] < shape->dims[d]) return true;
    index[d] = 0;
  }
  return false;
}

// Short text for messages, returned by value: `printf("%s", irg_shape_label(&shape).text)`.
typedef struct {
  char text[25 * IRG_MAX_RANK];
} irg_label;

// "[2, ?, 4]"
irg_label irg_shape_label(const irg_shape *shape);

// The coordinates of the element at a row-major position, as "[1, 0, 3]".
irg_label irg_position_label(const irg_shape *shape, int64_t position);

// Takes the "2x?x4x" off the front of a type.
IRG_MUST_USE bool irg_take_dimensions(irg_view *text, irg_shape *out_shape, irg_error *error);

#endif
