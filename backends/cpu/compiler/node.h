// Nodes are tensors as the compiler sees them. A node is a strided view of a buffer, or else lazy:
// a kernel applied to other nodes, which costs nothing until a step evaluates it inside its
// formula.
#ifndef IRGATE_CPU_COMPILER_NODE_H
#define IRGATE_CPU_COMPILER_NODE_H

#include "backends/cpu/compiler/builder.h"
#include "backends/cpu/runtime/formula.h"
#include "ir/module.h"

typedef struct cpu_node {
  irg_element element;
  irg_shape shape;
  bool constant;

  cpu_buffer *buffer;  // NULL unless it is a view.
  int64_t offset;      // Like the strides, in elements.
  int64_t strides[IRG_MAX_RANK];

  cpu_kernel *kernel;
  const cpu_routine *routine;  // In place of a kernel.
  int operand_count;           // 0 for a view, and for a parameter of a lambda.
  struct cpu_node **operands;
  int parameter;
  int height;  // Of the tree of calls.

  int number;  // Nonzero only while a formula is made.
} cpu_node;

// An elementwise function: `results` are built from the placeholders in `parameters`.
typedef struct {
  int parameter_count, result_count;
  cpu_node **parameters, **results;
} cpu_lambda;

static inline int64_t cpu_count(const cpu_node *node) { return irg_shape_count(&node->shape); }
static inline int cpu_bytes(const cpu_node *node) { return irg_element_bytes(node->element); }

static inline cpu_node **cpu_node_array(cpu_builder *builder, int count) {
  return IRG_ARENA_NEW(&builder->temporary, cpu_node *, count);
}
static inline cpu_node *cpu_node_clone(cpu_builder *builder, const cpu_node *node) {
  return IRG_ARENA_COPY(&builder->temporary, node, 1);
}

#define CPU_SHAPE(...) (&(irg_shape){IRG_COUNT_OF(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define CPU_LIST(...) \
  ((irg_list){IRG_COUNT_OF(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__}})
#define CPU_SCALAR_SHAPE (&(irg_shape){0})

// A list of dimensions under construction.
typedef struct {
  int count;
  int64_t items[IRG_MAX_RANK];
} cpu_dims;

static inline irg_list cpu_dims_list(const cpu_dims *dims) {
  return (irg_list){dims->count, dims->items};
}
void cpu_dims_append(cpu_dims *dims, irg_list more);
// Appends, in order, the dimensions below `rank` that are in neither list.
void cpu_dims_append_others(cpu_dims *dims, int rank, irg_list taken, irg_list also_taken);

// 0, 1, ...
cpu_dims cpu_leading_dims(int count);
// The permutation that moves one dimension to the end.
cpu_dims cpu_dimension_last(int rank, int dimension);
irg_shape cpu_shape_without(const irg_shape *shape, int64_t dimension);

// ---- view.c. Those that take a node first give it a buffer if it is lazy, except for a reshape.

cpu_node *cpu_view_of(cpu_builder *builder, cpu_buffer *buffer, irg_element element,
                      const irg_shape *shape);
cpu_node *cpu_allocate(cpu_builder *builder, irg_element element, const irg_shape *shape);
// For the caller to fill now, unless the builder has failed.
cpu_node *cpu_allocate_constant(cpu_builder *builder, irg_element element, const irg_shape *shape);
// `data` must outlive the executable.
cpu_node *cpu_literal(cpu_builder *builder, irg_element element, const irg_shape *shape,
                      const void *data);
cpu_node *cpu_iota(cpu_builder *builder, irg_element element, const irg_shape *shape,
                   int dimension);

cpu_node *cpu_reshape(cpu_builder *builder, cpu_node *node, const irg_shape *shape);
cpu_node *cpu_transpose(cpu_builder *builder, cpu_node *node, irg_list permutation);
cpu_node *cpu_untranspose(cpu_builder *builder, cpu_node *node, irg_list permutation);
cpu_node *cpu_broadcast(cpu_builder *builder, cpu_node *node, const irg_shape *shape,
                        irg_list dimensions);
cpu_node *cpu_splat(cpu_builder *builder, cpu_node *scalar, const irg_shape *shape);
// `size` elements along one dimension, `step` apart. The step may be negative.
cpu_node *cpu_slice(cpu_builder *builder, cpu_node *node, int dimension, int64_t start,
                    int64_t size, int64_t step);

cpu_node *cpu_first_element(cpu_builder *builder, const cpu_node *view);

bool cpu_is_dense(const cpu_node *view);
// Whether dimensions [first, last) of a view step through memory as a single one would.
bool cpu_merged_stride(const cpu_node *view, int first, int last, int64_t *out_stride);

// These two are for the step that is emitted next: emit no other in between.
cpu_stream cpu_stream_of(cpu_builder *builder, const cpu_node *view);
// Only dimensions [first, last), with the others at 0.
cpu_stream cpu_stream_of_dims(cpu_builder *builder, const cpu_node *view, int first, int last);

// ---- expression.c. Operands have the same number of elements, or just one. Each result is rounded
// to its type, so fusion never changes a value.

// A kernel on up to three operands; the others are NULL.
cpu_node *cpu_apply(cpu_builder *builder, cpu_kernel *kernel, int parameter, irg_element element,
                    cpu_node *first, cpu_node *second, cpu_node *third);
// It is never folded.
cpu_node *cpu_apply_routine(cpu_builder *builder, const cpu_routine *routine, irg_element element,
                            cpu_node **operands, int count);

cpu_node *cpu_integer(cpu_builder *builder, irg_element element, int64_t value);
cpu_node *cpu_real(cpu_builder *builder, irg_element element, double value);
cpu_node *cpu_convert(cpu_builder *builder, cpu_node *node, irg_element element);
cpu_node *cpu_widen(cpu_builder *builder, cpu_node *node);
// To a type of the same number of bytes.
cpu_node *cpu_bitcast(cpu_builder *builder, cpu_node *node, irg_element element);
cpu_node *cpu_unary(cpu_builder *builder, irg_opcode opcode, cpu_node *operand);
cpu_node *cpu_binary(cpu_builder *builder, irg_opcode opcode, cpu_node *lhs, cpu_node *rhs);
// The right operand is a number, of the left one's type.
cpu_node *cpu_binary_with(cpu_builder *builder, irg_opcode opcode, cpu_node *lhs, int64_t rhs);
cpu_node *cpu_compare(cpu_builder *builder, irg_direction direction, cpu_node *lhs, cpu_node *rhs);
cpu_node *cpu_compare_with(cpu_builder *builder, irg_direction direction, cpu_node *lhs,
                           int64_t rhs);
cpu_node *cpu_select(cpu_builder *builder, cpu_node *predicate, cpu_node *on_true,
                     cpu_node *on_false);
cpu_node *cpu_clamp(cpu_builder *builder, cpu_node *low, cpu_node *node, cpu_node *high);
cpu_node *cpu_reduce_precision(cpu_builder *builder, cpu_node *node, int precision);
// Integers that compare as floats do in IEEE 754's total order. Other types stay as they are.
cpu_node *cpu_order_key(cpu_builder *builder, cpu_node *node);

// A lambda whose parameters are placeholders of these types. The caller fills in the results.
cpu_lambda cpu_lambda_new(cpu_builder *builder, const irg_element *parameters, int parameter_count,
                          int result_count);

// ---- fuse.c

typedef IRG_VECTOR(cpu_node *) cpu_nodes;

// What some results are made from. Until it is freed, its nodes are numbered from 1, loads first.
typedef struct {
  cpu_nodes loads, calls;  // Each call comes after its operands.
  int widest;              // Element, in bytes.
  bool has_routine;
} cpu_schedule;

cpu_schedule cpu_schedule_of(cpu_node *const *results, int count);
void cpu_schedule_free(cpu_schedule *order);

// For the step that is emitted next: emit no other in between.
cpu_formula cpu_formula_of_lambda(cpu_builder *builder, const cpu_lambda *lambda);
cpu_formula cpu_formula_of(cpu_builder *builder, cpu_node **results, int count);

// ---- store.c

// Emits a step that writes `node` to a view, which shares no element with what `node` reads.
void cpu_store(cpu_builder *builder, cpu_node *destination, cpu_node *node);
// A dense view of a new buffer, for steps to overwrite.
cpu_node *cpu_copy(cpu_builder *builder, cpu_node *node);
// Turns a lazy node into a view, for all its users, and returns it. A constant is computed now.
cpu_node *cpu_materialize(cpu_builder *builder, cpu_node *node);
// The same, but copies a view that is not dense.
cpu_node *cpu_dense(cpu_builder *builder, cpu_node *node);
// For a view that the caller only reads. The copy is made before the loop, if the view is known.
cpu_node *cpu_dense_early(cpu_builder *builder, cpu_node *view);
// The elements of a constant, in order; NULL if the builder has failed.
const char *cpu_constant_data(cpu_builder *builder, cpu_node *node);

// ---- layout.c

// Like cpu_materialize, but the view need not be dense: it is laid out as its operands are.
cpu_node *cpu_lay_out(cpu_builder *builder, cpu_node *node);
// A node with the same elements, which is quick to go through in order.
cpu_node *cpu_for_reading(cpu_builder *builder, cpu_node *node);

#endif
