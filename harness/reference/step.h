// What an evaluator is given: one op, with static shapes and no quantized arithmetic.
#ifndef IRGATE_REFERENCE_STEP_H
#define IRGATE_REFERENCE_STEP_H

#include "reference/reference.h"

// The values of one thread of execution.
typedef struct irg_frame irg_frame;

// A member of a process grid, defined in process/.
typedef struct irg_process irg_process;

// Operands and results are held in the storage type of their declared element: see rounding.h.
// Unless the op MOVES or PASSES, quantized operands arrive dequantized, the types say so, and
// results are quantized afterwards.
typedef struct {
  const irg_op *op;
  // The engine releases both afterwards, and the results only on failure.
  irg_tensor **operands;
  irg_tensor **results;
  const irg_type *const *operand_types;  // As declared, so take shapes from `operands`.
  const irg_type *const *result_types;   // Static, unless the op PASSES.
  const irg_reference_options *options;
  irg_frame *frame;
  irg_process *process;  // NULL outside a grid.
  irg_error *error;      // The engine adds the op's name and location.
} irg_step;

// Unless the op PASSES or is of a GRID, it is not called when every result is empty.
typedef bool irg_evaluator(irg_step *step);

// Each family has a table by opcode, with NULL for the ops of the others.
extern irg_evaluator *const irg_algebra_evaluators[IRG_OP_COUNT];  // With rng; without top_k.
extern irg_evaluator *const irg_process_evaluators[IRG_OP_COUNT];

// Releases `*tensor` and puts `replacement` there. False if that is NULL.
static inline bool irg_replace(irg_tensor **tensor, irg_tensor *replacement) {
  irg_tensor_release(*tensor);
  *tensor = replacement;
  return replacement != NULL;
}

// Allocates result `index`, not initialised, and returns it; NULL on failure.
IRG_MUST_USE irg_tensor *irg_step_allocate(irg_step *step, int index);

// Makes `value` result `index`, taking over the reference. False if it is NULL.
IRG_MUST_USE bool irg_step_give(irg_step *step, int index, irg_tensor *value);

// The same for a value with the result's elements in order, but of any shape and element type, such
// as an accumulator. It is converted as the result of arithmetic: perturbed and flushed if the
// options say so, and rounded once.
IRG_MUST_USE bool irg_step_give_rounded(irg_step *step, int index, irg_tensor *value);

// Takes an operand away from the step, to be overwritten: itself if nobody else can see it, else a
// copy. NULL on failure.
IRG_MUST_USE irg_tensor *irg_step_take_writable(irg_step *step, int index);

// Runs a region, which sees the frame's values. It takes over `arguments`, even if it fails, and
// sets them to NULL. `out_yields` may be the same array.
IRG_MUST_USE bool irg_frame_run(irg_frame *frame, const irg_region *region, irg_tensor **arguments,
                                irg_tensor **out_yields, irg_error *error);

const irg_function *irg_frame_function(const irg_frame *frame);
static inline const irg_type *irg_frame_type(const irg_frame *frame, irg_value value) {
  return irg_frame_function(frame)->types[value];
}

// Borrowed. NULL unless the value is live.
irg_tensor *irg_frame_value(const irg_frame *frame, irg_value value);

// Counts the `rng` ops that the frame has run, so that each draws other numbers.
uint64_t irg_frame_next_draw(irg_frame *frame);

// A frame for another thread, with references of its own to the values that `frame` has now.
irg_frame *irg_frame_fork(const irg_frame *frame, irg_process *process);
void irg_frame_free(irg_frame *frame);

// Applies a region over scalars at each index of `shape`. Each argument is borrowed, has that many
// elements or just one, and is promoted to its parameter's type. Gives a tensor for each yield.
IRG_MUST_USE bool irg_step_apply(irg_step *step, const irg_region *region,
                                 irg_tensor *const *arguments, const irg_shape *shape,
                                 irg_tensor **out_yields);

#endif
