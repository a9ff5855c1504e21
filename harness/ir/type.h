// The types of IR values.
#ifndef IRGATE_IR_TYPE_H
#define IRGATE_IR_TYPE_H

#include "tensor/tensor.h"

typedef struct {
  irg_element expressed;
  int64_t storage_min, storage_max;
  int axis;   // -1 for one scale for the whole tensor.
  int count;  // Of scales and of zero points.
  const double *scales;
  const int64_t *zero_points;
} irg_quantization;

typedef enum {
  IRG_TYPE_TENSOR,
  IRG_TYPE_TOKEN,   // Engines hold it as the empty tensor that `element` and `shape` describe.
  IRG_TYPE_TUPLE,   // Futures are tuples too. None is left in an extracted program.
  IRG_TYPE_OPAQUE,  // A runtime's wrapper, such as `!hal.buffer_view`. None is left either.
} irg_type_kind;

typedef struct irg_type {
  irg_type_kind kind;
  irg_element element;  // The storage type, if quantized.
  irg_shape shape;
  const int64_t *bounds;  // NULL, or the most that each dynamic dimension may be, or IRG_DYNAMIC.
  const irg_quantization *quantization;  // NULL if not quantized.
  int member_count;
  const struct irg_type *const *members;
} irg_type;

extern const irg_type irg_token_type;

// The element type that arithmetic sees: the expressed type, if quantized.
static inline irg_element irg_type_expressed(const irg_type *type) {
  return type->quantization ? type->quantization->expressed : type->element;
}

// Equal, apart from dynamic sizes and quantization parameters.
bool irg_types_agree(const irg_type *a, const irg_type *b);

// Whether a tensor of this static shape can be a value of the type.
bool irg_type_admits(const irg_type *type, const irg_shape *shape);

// As MLIR spells it.
void irg_type_print(const irg_type *type, irg_text *text);
irg_label irg_type_label(const irg_type *type);

#endif
