// An elementwise op as a loop over blocks. Whole tensors and the lanes of regions both run these.
#ifndef IRGATE_REFERENCE_ELEMENTWISE_KERNEL_H
#define IRGATE_REFERENCE_ELEMENTWISE_KERNEL_H

#include "reference/elementwise/block.h"
#include "reference/rounding.h"

enum { IRG_BLOCK_OPERANDS = 3 };

typedef struct irg_block_function irg_block_function;

// All three inputs can be read, whatever the op's arity. None is `out`.
typedef void irg_loop(const irg_block_function *kernel, const irg_block *const *in,
                      irg_block *restrict out, int count);

typedef struct {
  irg_loop *loop;
  irg_accuracy accuracy;
} irg_loop_entry;

struct irg_block_function {
  irg_loop_entry entry;
  const irg_op *op;
  const irg_reference_options *options;
  irg_element operand, result;  // As declared; `operand` is that of the last one.
  bool flushes;
  // Of a comparison: the outcomes that make it true, and how it reads its operands.
  unsigned accepted;
  bool is_signed, total_order;
};

// By opcode, for the kinds of operand that their names say.
extern const irg_loop_entry irg_integer_loops[IRG_OP_COUNT];
extern const irg_loop_entry irg_real_loops[IRG_OP_COUNT];
extern const irg_loop_entry irg_complex_loops[IRG_OP_COUNT];

// False if the op has no loop for these types. Besides the elementwise ops there are loops for
// those that move a scalar.
IRG_MUST_USE bool irg_block_function_select(const irg_op *op, const irg_reference_options *options,
                                            irg_element operand, irg_element result,
                                            irg_block_function *out_kernel);

// Reads one block for each operand. The results are perturbed as the options say, and are still to
// be stored or rounded.
void irg_block_function_run(const irg_block_function *kernel, const irg_block *const *operands,
                            irg_block *out, int count);

// Notes the open corners that a block met, and gives the answers there that the options ask for.
void irg_block_function_vary_corners(const irg_block_function *kernel, const irg_block *const *in,
                                     irg_block *out, int count);

// Defines loop_NAME, which sets the `to` member of each lane to an expression of `x`, `y`, `z` and
// `kernel`.
#define IRG_DEFINE_LOOP(name, from, to, ...)                                            \
  static void loop_##name(const irg_block_function *kernel, const irg_block *const *in, \
                          irg_block *restrict out, int count) {                         \
    for (int i = 0; i < count; i++) {                                                   \
      __typeof__(out->from[0]) x = in[0]->from[i];                                      \
      __typeof__(out->from[0]) y = in[1]->from[i];                                      \
      __typeof__(out->from[0]) z = in[2]->from[i];                                      \
      (void)kernel, (void)x, (void)y, (void)z;                                          \
      out->to[i] = (__VA_ARGS__);                                                       \
    }                                                                                   \
  }

#endif
