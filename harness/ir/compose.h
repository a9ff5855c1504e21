// Short ways to build one op out of several, on tensors of static shape. Nothing here checks types:
// that is the verifier's job. But every dimension that is named must exist.
#ifndef IRGATE_IR_COMPOSE_H
#define IRGATE_IR_COMPOSE_H

#include "ir/builder.h"

typedef struct {
  irg_builder *builder;
  irg_location location;
  irg_error *error;
  bool failed;  // In a function that returns a value, which then is a harmless one.
} irg_composer;

static inline const irg_type *compose_type(const irg_composer *self, irg_value value) {
  return irg_builder_type(self->builder, value);
}
static inline const irg_shape *compose_shape(const irg_composer *self, irg_value value) {
  return &compose_type(self, value)->shape;
}

// Whether the helpers below can take a value of this type.
bool compose_takes(const irg_type *type);

// The attributes, which may be NULL, end with one that has no key.
irg_value compose_op(irg_composer *self, irg_opcode opcode, const irg_value *operands, int count,
                     const irg_attribute *attributes, irg_element element, const irg_shape *shape);

// A constant's value, which the module keeps.
irg_tensor *irg_module_scalar(irg_module *module, irg_element element, double number,
                              irg_error *error);

irg_value compose_splat(irg_composer *self, irg_element element, const irg_shape *shape,
                        double number);
irg_value compose_like(irg_composer *self, irg_value like, double number);
irg_value compose_iota(irg_composer *self, const irg_shape *shape, int dimension);  // Of i32.
irg_value compose_unary(irg_composer *self, irg_opcode opcode, irg_value operand);
irg_value compose_binary(irg_composer *self, irg_opcode opcode, irg_value lhs, irg_value rhs);
irg_value compose_compare(irg_composer *self, irg_direction direction, irg_value lhs,
                          irg_value rhs);
irg_value compose_select(irg_composer *self, irg_value predicate, irg_value on_true,
                         irg_value on_false);
irg_value compose_convert(irg_composer *self, irg_value operand, irg_element element);
irg_value compose_reshape(irg_composer *self, irg_value operand, const irg_shape *shape);

// `added` has a bit for each dimension of `shape` that the operand lacks.
irg_value compose_broadcast(irg_composer *self, irg_value operand, const irg_shape *shape,
                            unsigned added);

// Folds the dimensions that have a bit in `removed` with a binary op.
irg_value compose_reduce(irg_composer *self, irg_opcode opcode, irg_value operand, double initial,
                         unsigned removed);

irg_value compose_slice(irg_composer *self, irg_value operand, int dimension, int64_t start,
                        int64_t size);
irg_value compose_concatenate(irg_composer *self, const irg_value *parts, int count, int dimension);

#endif
