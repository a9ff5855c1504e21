// What only some targets do by design, such as TF32. Allowing it to all would blunt every verdict,
// so a backend or the user declares it. docs/reference/numerics.md describes each.
#ifndef IRGATE_REFERENCE_NUMERICS_H
#define IRGATE_REFERENCE_NUMERICS_H

#include "base/error.h"
#include "ir/module.h"

// A set of these. They are in the order in which a message names them.
typedef unsigned irg_numerics;
enum {
  IRG_TF32 = 1 << 0,
  IRG_BF16_PASSES = 1 << 1,
  IRG_NARROW_DOT = 1 << 2,
  IRG_TRUNCATING_DOT = 1 << 3,
  IRG_FAST_CONVOLUTION = 1 << 4,
  IRG_APPROXIMATE_MATH = 1 << 5,
  IRG_FINITE_ONLY = 1 << 6,
  IRG_STRICT = 1 << 7,  // No numerics of its own: it takes a backend's defaults away.
};

#define IRG_EACH_NUMERICS(one, set)                   \
  for (irg_numerics one = 1; one <= (set); one <<= 1) \
    if (one & (set))

// Adds those of a list such as "tf32,narrow_dot".
IRG_MUST_USE bool irg_numerics_parse(irg_view names, irg_numerics *numerics, irg_error *error);

typedef struct {
  char text[128];
} irg_numerics_names;

irg_numerics_names irg_numerics_named(irg_numerics numerics, const char *separator);

// What a backend may do: what is `declared` for it, and its `defaults` unless that says strict.
static inline irg_numerics irg_numerics_resolve(irg_numerics declared, irg_numerics defaults) {
  return (declared & IRG_STRICT ? declared : declared | defaults) & ~(irg_numerics)IRG_STRICT;
}

// Those that bear on an op, given its types, its `precision` and its `algorithm`.
irg_numerics irg_numerics_of_op(const irg_function *function, const irg_op *op);
irg_numerics irg_numerics_of_function(const irg_function *function);

// Of a contraction's operand 0 or 1.
typedef enum { IRG_PRECISION_DEFAULT, IRG_PRECISION_HIGH, IRG_PRECISION_HIGHEST } irg_precision;
irg_precision irg_op_precision(const irg_op *op, int operand);

#endif
