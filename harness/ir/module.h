// The IR: one small SSA form with StableHLO's meaning, into which every dialect is read.
//
// A module owns all its parts and does not change once verified. Values are numbered within their
// function, so an analysis is an array indexed by value.
#ifndef IRGATE_IR_MODULE_H
#define IRGATE_IR_MODULE_H

#include "base/map.h"
#include "base/memory.h"
#include "ir/opcode.h"
#include "ir/type.h"

typedef int32_t irg_value;

typedef struct {
  int count;
  const int64_t *items;
} irg_list;

// The key's form says which members are set.
typedef struct {
  irg_key key;
  irg_list list;  // Single integers, booleans and enums too. A matrix is row-major.
  int columns;    // Of a matrix, or of a table of symbols.
  double real;
  irg_tensor *tensor;        // Of rank 0 if one element stands for all.
  const char *const *words;  // `list.count` of them.
} irg_attribute;

// One block. It may use the values of the regions around it.
typedef struct {
  int parameter_count, op_count, yield_count;
  const irg_value *parameters;
  const struct irg_op *ops;
  const irg_value *yields;
} irg_region;

typedef struct irg_op {
  irg_opcode opcode;
  irg_location location;  // In the user's file, through every rewrite.
  int operand_count, result_count, attribute_count, region_count;
  irg_value first_result;  // The others follow it.
  const irg_value *operands;
  const irg_attribute *attributes;
  const irg_region *regions;
} irg_op;

// What is left out that a test of the compiler might have been meant to cover.
typedef enum {
  IRG_OMITS_SHARDINGS = 1,
  IRG_OMITS_CALLBACKS = 2,
  IRG_OMITS_MUTATION = 4,     // Of an argument.
  IRG_OMITS_WEIGHTS = 8,      // No archive has the named ones.
  IRG_OMITS_PARAMETERS = 16,  // Archives were given, but it names no weights.
  IRG_OMITS_IO_JSON = 32,     // Which iree-test-suites has beside a case of `torch_ops`.
  IRG_OMITS_LOWERING = 64,    // What was read is an importer's work, which may be wrong.
} irg_omission;

typedef struct {
  const char *name;
  irg_location location;
  bool is_public;
  bool is_called;
  bool is_initializer;  // It runs before any entry, and stores to globals.
  // Why the body could not be read, or NULL. Only the cases that reach this function fail with it.
  // Its body then tells no more than its signature, and that only if `types` is set.
  const irg_error *failure;
  irg_region body;
  int value_count;
  const irg_type *const *types;  // By value.
} irg_function;

typedef struct {
  irg_arena arena;
  IRG_VECTOR(irg_function *) functions;
  irg_map function_indices;          // By name. Of two with one name, the later.
  IRG_VECTOR(irg_tensor *) tensors;  // The references that its attributes hold.
  int replica_count, partition_count;
  unsigned omissions;
  // Without these, each of a module's cases would search all of its functions.
  bool names_weights, has_initializers;
} irg_module;

irg_module *irg_module_new(void);
void irg_module_free(irg_module *module);

// NULL if there is none.
const irg_function *irg_module_find(const irg_module *module, const char *name);

// NULL if the op lacks it. A constant without a VALUE had its data elided.
const irg_attribute *irg_op_attribute(const irg_op *op, irg_key key);

// An absent list is empty.
irg_list irg_op_list(const irg_op *op, irg_key key);

// Also reads booleans and enums.
int64_t irg_op_integer_or(const irg_op *op, irg_key key, int64_t fallback);
static inline int64_t irg_op_integer(const irg_op *op, irg_key key) {
  return irg_op_integer_or(op, key, 0);
}

double irg_op_real_or(const irg_op *op, irg_key key, double fallback);

// The operands from this one on hold sizes. Only a SIZED op has any.
int irg_op_first_size_operand(const irg_op *op);

// The position of `item`, or -1.
int irg_list_find(irg_list list, int64_t item);
static inline bool irg_list_has(irg_list list, int64_t item) {
  return irg_list_find(list, item) >= 0;
}

// Whether the op, or one within it, has this opcode.
bool irg_op_holds(const irg_op *op, irg_opcode opcode);

// Calls `visit` on each value that the op reads, or that is read in its regions.
void irg_op_visit_uses(const irg_op *op, void (*visit)(irg_value value, void *context),
                       void *context);

// Calls `visit` on each op of the region, nested ones after their parent, until it returns false.
bool irg_region_walk(const irg_region *region, bool (*visit)(const irg_op *op, void *context),
                     void *context);

#endif
