// A random program while it is written. Each op runs on the reference as it is added, and is taken
// back unless its result is defined, finite and modest. So the writers of ops need not know when an
// op is safe: they try.
#ifndef IRGATE_FUZZ_DRAFT_H
#define IRGATE_FUZZ_DRAFT_H

#include "base/random.h"
#include "case/subgraph.h"
#include "ir/builder.h"
#include "reference/corners.h"

// By opcode: bit `1 << element` for each type of first operand or result that is to be avoided.
typedef struct {
  uint32_t elements[IRG_OP_COUNT];
} irg_gaps;

void irg_gaps_add(irg_gaps *gaps, const irg_function *function, const irg_op *op);

// StableHLO says what an index out of range does.
static inline bool irg_stays_on_defined_ground(unsigned corners_met) {
  return !(corners_met & ~(unsigned)IRG_CORNER_OUT_OF_RANGE);
}

// Whatever is given this gives it back.
enum { IRG_NO_VALUE = -1 };

typedef struct {
  irg_tensor *data;  // In a loop, that of the first trip. NULL in a region over single elements.
  int depth;         // Of the region that defines it.
  // Every honest compiler has these very bits, so a comparison or a floor of it cannot flip.
  bool is_exact;
} irg_draft_value;

typedef struct {
  irg_random random;
  const irg_gaps *gaps;
  int64_t most_elements;
  irg_subgraph subgraph;
  irg_builder builder;
  IRG_VECTOR(irg_draft_value) values;
  irg_values parameters;
  irg_values pool;  // Those in scope that later steps may use.
} irg_draft;

void irg_draft_begin(irg_draft *out_draft, irg_random random, const irg_gaps *gaps,
                     int64_t most_elements);

// Gives the program of these outputs, without what they do not need, and frees the draft. Free the
// program in either case.
IRG_MUST_USE bool irg_draft_finish(irg_draft *draft, const irg_values *outputs,
                                   irg_subgraph *out_program);

// ---- Chance. C leaves the order of arguments open, so no expression may draw twice.

static inline int64_t irg_draft_between(irg_draft *draft, int64_t low, int64_t high) {
  return irg_random_between(&draft->random, low, high);
}
static inline bool irg_draft_one_in(irg_draft *draft, int count) {
  return irg_draft_between(draft, 1, count) == 1;
}
#define IRG_DRAFT_PICK(draft, array) (array)[irg_draft_between(draft, 0, IRG_COUNT_OF(array) - 1)]

// At most `most`, and often next to the edge of a tile.
int64_t irg_draft_size(irg_draft *draft, int64_t most);
irg_shape irg_draft_shape(irg_draft *draft, int rank);

// ---- Values

static inline irg_tensor *irg_draft_data(const irg_draft *draft, irg_value value) {
  return draft->values.items[value].data;
}
static inline bool irg_draft_is_exact(const irg_draft *draft, irg_value value) {
  return value != IRG_NO_VALUE && draft->values.items[value].is_exact;
}

// These two take over the tensor.
irg_value irg_draft_input_of(irg_draft *draft, irg_tensor *data);
irg_value irg_draft_constant_of(irg_draft *draft, irg_tensor *data, const irg_shape *shape);

irg_value irg_draft_splat(irg_draft *draft, irg_element element, const irg_shape *shape,
                          double number);

// Random data, mostly as an argument and else as a constant, which a compiler can fold.
irg_value irg_draft_fresh(irg_draft *draft, irg_element element, const irg_shape *shape);

// The same of whole numbers from `low` to `high`.
irg_value irg_draft_indices(irg_draft *draft, irg_element element, const irg_shape *shape,
                            int64_t low, int64_t high);

// ---- Ops

#define IRG_ATTRIBUTES(...)                     \
  .attributes = (irg_attribute[]){__VA_ARGS__}, \
  .attribute_count = IRG_COUNT_OF(((irg_attribute[]){__VA_ARGS__}))

static inline irg_attribute irg_draft_list(irg_draft *draft, irg_key key, const int64_t *items,
                                           int count) {
  return irg_module_list(draft->builder.module, key, items, count);
}
static inline irg_attribute irg_draft_number(irg_draft *draft, irg_key key, int64_t number) {
  return irg_module_integer(draft->builder.module, key, number);
}

static inline const irg_type *irg_draft_type(irg_draft *draft, irg_element element,
                                             const irg_shape *shape) {
  return irg_module_tensor_type(draft->builder.module, element, shape);
}

// A result of this type gets its sizes from the reference.
const irg_type *irg_draft_open_type(irg_draft *draft, irg_element element, int rank);

// Gives the op's first result, if it stays.
irg_value irg_draft_try_all(irg_draft *draft, irg_op op, const irg_type *const *result_types);
irg_value irg_draft_try(irg_draft *draft, irg_op op, const irg_type *result_type);

// The same for a result of the first operand's type.
irg_value irg_draft_like(irg_draft *draft, irg_op op);

// Opens a region of control flow, in which each parameter stands for one of these values.
void irg_draft_enter(irg_draft *draft, const irg_value *stand_ins, int count,
                     irg_value *out_parameters);

// A region that applies one op to two scalars, or compares them.
enum { IRG_MOST_COMPARED = 2 };
irg_region irg_draft_combiner(irg_draft *draft, irg_opcode opcode, irg_element element);
irg_region irg_draft_comparator(irg_draft *draft, irg_direction direction,
                                const irg_element *elements, int count);

#endif
