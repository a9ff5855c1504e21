// Reads values out of attributes' text. Only the numbers and words count, not the wrappers, whose
// spelling changes between releases: `#gpu<dim x>` is now `#gpu.dim<x>`.
#ifndef IRGATE_KERNEL_SYNTAX_ATTRIBUTES_H
#define IRGATE_KERNEL_SYNTAX_ATTRIBUTES_H

#include "kernel/program.h"
#include "read/mlir/cursor.h"

// Takes what precedes the next comma or closing bracket that no bracket of its own encloses.
irg_view gpu_take_item(mlir_cursor *cursor);

// What stands in the first pair of square brackets, ready for `gpu_take_item`.
mlir_cursor gpu_items_of(irg_view text);

// An enum's value.
irg_view gpu_last_word(irg_view text);

// What follows `KEY =` within the text, as an item; empty if the key is not there.
irg_view gpu_field(irg_view text, const char *key);

// Every integer and boolean in the text, in order.
IRG_MUST_USE bool gpu_parse_integers(irg_view text, irg_arena *arena, irg_list *out_list,
                                     irg_error *error);

// The text of an attribute; empty if it is absent, and "unit" if it has no value.
irg_view gpu_attribute_text(const gpu_op *op, const char *name);

// The first integer of the text, or `fallback` if that is empty or has none.
int64_t gpu_integer_in(irg_view text, int64_t fallback);

static inline int64_t gpu_attribute_integer(const gpu_op *op, const char *name, int64_t fallback) {
  return gpu_integer_in(gpu_attribute_text(op, name), fallback);
}

// The place of the attribute's enum among the space-separated `words`.
IRG_MUST_USE bool gpu_attribute_choice(const gpu_op *op, const char *name, const char *words,
                                       int *out_choice, irg_error *error);

// Fills a tensor, in order, with a value of that shape: `1.5 : f32`, `dense<[1, 2]> : TYPE` or
// `dense<"0x0102"> : TYPE`.
IRG_MUST_USE bool gpu_parse_constant(irg_view text, const irg_shape *shape, irg_tensor *tensor,
                                     irg_error *error);

#endif
