// Compilers compute bf16, f16 and fp8 in f32, and round where it suits them: after each op, only
// between fusions, or at another scale, as flash attention does. So variants hold such values
// unrounded, and each op that reads one rounds it, dithers it, or takes it as it is.
#include <math.h>

#include "base/random.h"
#include "reference/region/lanes.h"
#include "reference/rounding.h"
#include "tensor/float_codec.h"
#include "verdict/liberty.h"

// Rounding before such an op is rounding after it. Leaving that to the next op keeps a value equal
// to the maximum that it is.
static bool commutes_with_rounding(const irg_op *op) {
  switch (op->opcode) {
    case IRG_OP_ABS:
    case IRG_OP_CLAMP:
    case IRG_OP_MAXIMUM:
    case IRG_OP_MINIMUM:
    case IRG_OP_NEGATE:
    case IRG_OP_SELECT: return true;
    case IRG_OP_REDUCE:
    case IRG_OP_REDUCE_WINDOW: {
      const irg_op *body = irg_region_sole_op(op->regions);
      return body && commutes_with_rounding(body);
    }
    default: return irg_opcode_has(op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES);
  }
}

typedef struct {
  irg_element element;
  uint64_t dither_seed;
} narrowing;

static void narrow(const void *context, double *values, int64_t position, int64_t count) {
  (void)position;
  const narrowing *self = context;
  if (self->dither_seed) {
    irg_dither(self->dither_seed, self->element, values, count);
    return;
  }
  irg_floats_round(self->element, values, count);
}

static void overflow(const void *context, double *values, int64_t position, int64_t count) {
  (void)position;
  const narrowing *self = context;
  double largest = irg_float_largest(self->element);
  for (int64_t i = 0; i < count; i++) {
    if (fabs(values[i]) > largest) values[i] = irg_float_round(self->element, values[i]);
  }
}

// In a type without infinities, what is too large is NaN, which wins both a maximum and a minimum.
static bool overflow_may_spread(const irg_occasion *occasion, irg_element element) {
  irg_specials specials = irg_elements[element].specials;
  return (specials == IRG_SPECIALS_NAN_ALL_ONES || specials == IRG_SPECIALS_NAN_SIGN_ONLY) &&
         !occasion->variant->is_plain &&
         !irg_opcode_has(occasion->op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES);
}

bool irg_narrow_operands(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  int number = occasion->variant->is_plain ? 0 : occasion->variant->number;
  bool skips_some = number % 4 == 2 || number % 8 == 7;
  bool dithers = number % 2 || (number && number % 8 == 0);
  bool commutes = commutes_with_rounding(op);
  if (skips_some && irg_occasion_draw(occasion, (uint64_t)op->first_result) < 0) return true;
  // A scatter reads only the elements that it updates, and its body rounds those.
  for (int k = op->opcode == IRG_OP_SCATTER ? op->result_count : 0; k < op->operand_count; k++) {
    narrowing how = {irg_declared(occasion, op->operands[k]), dithers ? (uint64_t)number : 0};
    if (!irg_is_narrow(how.element) || occasion->provenance[op->operands[k]].is_given) continue;
    if (irg_is_narrow(occasion->tensors[k]->element)) continue;  // A weight that is only widened.
    if (commutes && !overflow_may_spread(occasion, how.element)) continue;
    IRG_TRY(irg_occasion_edit(occasion, k, commutes ? overflow : narrow, &how));
  }
  return true;
}

typedef struct {
  irg_element element;
  double factor;
} folding;

static void refold(const void *context, double *values, int64_t position, int64_t count) {
  (void)position;
  const folding *self = context;
  for (int64_t i = 0; i < count; i++) {
    if (irg_float_round(self->element, values[i]) != values[i]) values[i] *= self->factor;
  }
}

// `(x * a) * b` may become `x * (a * b)`, whose one rounding moves every element the same way.
bool irg_fold_factors(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  if (op->opcode != IRG_OP_MULTIPLY || occasion->variant->number % 4 != 3) return true;
  irg_element element = irg_declared(occasion, op->first_result);
  irg_provenance left = occasion->provenance[op->operands[0]];
  irg_provenance right = occasion->provenance[op->operands[1]];
  bool may_fold = (left.is_uniform && !right.is_given) || (right.is_uniform && !left.is_given);
  if (!may_fold || (element != IRG_BF16 && element != IRG_F16)) return true;
  double error = irg_occasion_draw(occasion, ~(uint64_t)op->first_result);
  return irg_occasion_edit(occasion, 0, refold,
                           &(folding){element, 1 + error * irg_float_ulp(element, 1) / 2});
}
