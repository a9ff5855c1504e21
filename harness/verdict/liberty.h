// What the liberties of a variant share. Each file that declares one here changes the operands or
// the results of an op as the variant runs.
#ifndef IRGATE_VERDICT_LIBERTY_H
#define IRGATE_VERDICT_LIBERTY_H

#include "verdict/variant.h"

// What is known of a value before any run.
typedef struct {
  bool is_given;           // An input or a constant, at most moved: no compiler holds it otherwise.
  bool is_uniform;         // One element, perhaps broadcast.
  const irg_op *producer;  // NULL for an argument, and for a result of control flow.
} irg_provenance;

// One for each value, to free.
irg_provenance *irg_find_provenance(const irg_function *function);

// One op, as it runs in one variant.
typedef struct {
  const irg_function *function;
  const irg_provenance *provenance;
  const irg_variant *variant;
  const irg_op *op;
  irg_tensor **tensors;  // Its operands, or its results.
  irg_error *error;
} irg_occasion;

static inline irg_element irg_declared(const irg_occasion *occasion, irg_value value) {
  return occasion->function->types[value]->element;
}

// A number in [-1, 1) that depends on the variant and on `key`.
double irg_occasion_draw(const irg_occasion *occasion, uint64_t key);

// A number that needs only half of its type's digits is taken to be exact.
bool irg_looks_exact(irg_element element, double value);

// Changes a block of scalars, of which the first is at `position`. It may run on several threads.
typedef void irg_block_edit(const void *context, double *values, int64_t position, int64_t count);

// Applies it to one of the occasion's tensors of floats, or to a copy if that is shared.
IRG_MUST_USE bool irg_occasion_edit(const irg_occasion *occasion, int index, irg_block_edit *edit,
                                    const void *context);

// narrowing.c
IRG_MUST_USE bool irg_narrow_operands(const irg_occasion *occasion);
IRG_MUST_USE bool irg_fold_factors(const irg_occasion *occasion);

// algebra.c, on operands.
IRG_MUST_USE bool irg_break_cancellations(const irg_occasion *occasion);
bool irg_rewrite_may_change_range(const irg_occasion *occasion);
IRG_MUST_USE bool irg_lean_reductions(const irg_occasion *occasion);  // On results.

// library_error.c
IRG_MUST_USE bool irg_add_library_error(const irg_occasion *occasion);

// To operands. A fast library reduces an angle in f32, so its error grows with the angle.
IRG_MUST_USE bool irg_blur_angles(const irg_occasion *occasion);

// special_values.c, for a variant that has `corners`.
IRG_MUST_USE bool irg_vary_special_operands(const irg_occasion *occasion);
void irg_note_special_results(const irg_occasion *occasion);

#endif
