// Builds one function, op by op. It checks nothing: that is the verifier's job.
#ifndef IRGATE_IR_BUILDER_H
#define IRGATE_IR_BUILDER_H

#include "ir/module.h"

typedef IRG_VECTOR(irg_value) irg_values;
typedef IRG_VECTOR(const irg_type *) irg_types;
typedef IRG_VECTOR(irg_op) irg_op_vector;

// Within the initialiser of an `irg_op`.
#define IRG_OPERANDS(...)                       \
  .operands = (const irg_value[]){__VA_ARGS__}, \
  .operand_count = IRG_COUNT_OF(((const irg_value[]){__VA_ARGS__}))

// Zero-initialise it, apart from `module`.
typedef struct {
  irg_module *module;
  irg_types types;                 // By value.
  IRG_VECTOR(irg_op_vector) open;  // The regions under construction, outermost first.
} irg_builder;

// A value that no op defines, to be a region's parameter.
irg_value irg_builder_value(irg_builder *builder, const irg_type *type);

static inline const irg_type *irg_builder_type(const irg_builder *builder, irg_value value) {
  return builder->types.items[value];
}

void irg_builder_open_region(irg_builder *builder);
irg_region irg_builder_close_region(irg_builder *builder, const irg_value *parameters,
                                    int parameter_count, const irg_value *yields, int yield_count);

// Appends a copy of `op` to the innermost open region and returns its first result. The op's arrays
// are copied; what its attributes point to, and the types, must already belong to the module.
irg_value irg_builder_add(irg_builder *builder, const irg_op *op,
                          const irg_type *const *result_types);

// The same for the outermost region, where the op comes before those still under construction.
irg_value irg_builder_add_outermost(irg_builder *builder, const irg_op *op,
                                    const irg_type *const *result_types);

// Adds an op with one result and at most one attribute.
irg_value irg_builder_emit(irg_builder *builder, irg_opcode opcode, irg_location location,
                           const irg_value *operands, int operand_count,
                           const irg_attribute *attribute, const irg_type *type);

// Gives `function` its body and types, and leaves the builder ready for the next one.
void irg_builder_finish(irg_builder *builder, irg_region body, irg_function *function);

// Drops the function under construction.
void irg_builder_discard(irg_builder *builder);

// Parts that belong to the module.
irg_function *irg_module_add_function(irg_module *module, irg_view name, irg_location location);
const irg_type *irg_module_tensor_type(irg_module *module, irg_element element,
                                       const irg_shape *shape);
const irg_type *irg_module_copy_type(irg_module *module, const irg_type *type);
irg_attribute irg_module_list(irg_module *module, irg_key key, const int64_t *items, int count);
irg_attribute irg_module_integer(irg_module *module, irg_key key, int64_t value);
irg_attribute irg_module_copy_attribute(irg_module *module, const irg_attribute *attribute);

// Takes over the caller's reference.
irg_tensor *irg_module_keep(irg_module *module, irg_tensor *tensor);

#endif
