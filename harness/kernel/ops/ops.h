// The ops of kernel IR. Each family is a file, with a table that has a row for each of its ops.
#ifndef IRGATE_KERNEL_OPS_OPS_H
#define IRGATE_KERNEL_OPS_OPS_H

#include "kernel/machine.h"
#include "kernel/syntax/attributes.h"

// What verifying an op has at hand.
typedef struct {
  gpu_op *op;
  irg_arena *arena;
  irg_dispatch_interface *interface;
  irg_error *error;
} gpu_check;

// What an op does to a constant on its way to a conversion: see overflow.h.
typedef enum {
  GPU_FLOW_NONE,
  GPU_FLOW_CONSTANT,
  GPU_FLOW_MOVES,
  GPU_FLOW_CONVERTS,
  GPU_FLOW_SELECTS,
  GPU_FLOW_ADDS,
  GPU_FLOW_SUBTRACTS,
  GPU_FLOW_NEGATES,
  GPU_FLOW_SCALES,
  GPU_FLOW_MAXIMUM,
  GPU_FLOW_MINIMUM,
  GPU_FLOW_CLAMPS,
  GPU_FLOW_VIEWS,
  GPU_FLOW_WRITES,
  GPU_FLOW_CONTROL,
} gpu_flow;

typedef struct gpu_op_info {
  const char *name;
  // "OPERANDS:RESULTS", and ":N" if it has N regions. A letter for each: `f` floats and `i`
  // integers, as a scalar or a vector; `n` either; `v` a vector; `x` one integer; `m` a memref;
  // `.` anything. `*` after a letter stands for any number of them.
  const char *signature;
  const char *attributes;  // Those that it reads, or that change no value.
  // Checks all that running relies on, and may leave a plan in the op. Either may be NULL.
  bool (*verify)(gpu_check *check);
  bool (*run)(gpu_machine *machine, const gpu_op *op);
  gpu_flow flow;
  int variant;  // For the family's own use.
} gpu_op_info;

// The last row has no name.
extern const gpu_op_info gpu_arith_ops[], gpu_control_ops[], gpu_index_ops[], gpu_matrix_ops[],
    gpu_memref_ops[], gpu_reduce_ops[], gpu_transfer_ops[], gpu_vector_ops[];

// NULL if there is none.
const gpu_op_info *gpu_find_op(irg_view name);

// Every op in turn; NULL after the last.
const gpu_op_info *gpu_op_at(int index);

bool gpu_op_is(const gpu_op *op, const char *name);
bool gpu_is_terminator(const gpu_op *op);

IRG_MUST_USE bool gpu_verify(irg_dispatch *dispatch, gpu_op *op, irg_error *error);

// For `verify` functions.

#define GPU_REQUIRE(check, condition, ...)                          \
  do {                                                              \
    if (!(condition)) return irg_fail((check)->error, __VA_ARGS__); \
  } while (0)

#define GPU_PLAN(check, type) ((type *)((check)->op->plan = IRG_ARENA_NEW((check)->arena, type, 1)))

// An absent list is empty.
static inline bool gpu_check_list(gpu_check *check, const char *name, irg_list *out_list) {
  return gpu_parse_integers(gpu_attribute_text(check->op, name), check->arena, out_list,
                            check->error);
}

// Operands `first` to `first + count` exist, and each is one integer.
IRG_MUST_USE bool gpu_check_indices(gpu_check *check, int first, int count);

// A list of which some items are given by operands.
typedef struct {
  irg_list items;
  int first_operand;
} gpu_mixed_list;

// Takes the operands from `*next_operand` on, and moves that past them.
IRG_MUST_USE bool gpu_check_mixed(gpu_check *check, const char *name, int *next_operand,
                                  gpu_mixed_list *out_list);

// Gives at most IRG_MAX_RANK items.
void gpu_resolve(const gpu_machine *machine, const gpu_op *op, const gpu_mixed_list *list,
                 int thread, int64_t *out_items);

// For ops whose results are their first operands.
IRG_MUST_USE bool gpu_verify_identity(gpu_check *check);
IRG_MUST_USE bool gpu_run_identity(gpu_machine *machine, const gpu_op *op);

// For ops whose plan is their one result's elements, the same for all threads. This gives the
// zeroed elements to fill.
irg_tensor *gpu_plan_constant(gpu_check *check);
IRG_MUST_USE bool gpu_run_constant(gpu_machine *machine, const gpu_op *op);

// The bits of a value that is not defined: NaN, or an integer that makes a bad index.
uint64_t gpu_poison(irg_element element);

// `arith.cmpf`'s predicate as the set of outcomes that make it true.
enum { GPU_LESS = 1, GPU_EQUAL = 2, GPU_GREATER = 4, GPU_UNORDERED = 8 };
unsigned gpu_accepted_outcomes(const gpu_op *comparison);

// As `arith.maximumf` and `arith.minimumf`: NaN wins, and -0 is below 0.
double gpu_maximum(double x, double y);
double gpu_minimum(double x, double y);

#endif
