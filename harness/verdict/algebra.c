// Rewrites that are exact in algebra and not in floats. Their errors are mostly within the jitter
// of a variant. They are not where the program as written is exact, or leaves the range of its
// type.
#include <math.h>

#include "ir/verify.h"
#include "reference/elementwise/block.h"
#include "reference/region/lanes.h"
#include "reference/repeats.h"
#include "reference/rounding.h"
#include "reference/step.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/liberty.h"

static bool comes_from(const irg_occasion *occasion, int operand, irg_opcode opcode) {
  const irg_op *producer = occasion->provenance[occasion->op->operands[operand]].producer;
  return producer && producer->opcode == opcode;
}

typedef struct {
  irg_element element;
  double direction;
  const irg_tensor *other;  // Only values of this one's magnitude move.
  const irg_shape *shape;
} nudge;

static void move_by_an_ulp(const void *context, double *values, int64_t position, int64_t count) {
  const nudge *self = context;
  double others[IRG_LANES];
  irg_load_repeated(self->other, self->shape, position, count, others);
  for (int64_t i = 0; i < count; i++) {
    double value = values[i];
    if (fabs(others[i]) != fabs(value) || irg_looks_exact(self->element, value)) continue;
    values[i] += self->direction * copysign(irg_float_ulp(self->element, value), value);
  }
}

IRG_VECTORIZED static bool any_cancel(irg_tensor *const *pair, const irg_shape *shape) {
  double left[IRG_LANES], right[IRG_LANES];
  int64_t found = 0, total = irg_shape_count(shape);
  for (int64_t first = 0; first < total && !found; first += IRG_LANES) {
    int count = irg_block_size(total - first);
    irg_load_repeated(pair[0], shape, first, count, left);
    irg_load_repeated(pair[1], shape, first, count, right);
    for (int i = 0; i < count; i++) found += (fabs(left[i]) == fabs(right[i])) & (left[i] != 0);
  }
  return found;
}

static bool nudge_operand(const irg_occasion *occasion, int operand) {
  irg_tensor **pair = occasion->tensors;
  const irg_shape *shape = &occasion->function->types[occasion->op->first_result]->shape;
  if (irg_op_is_dynamic(occasion->function, occasion->op)) {
    if (!irg_shape_equal(&pair[0]->shape, &pair[1]->shape)) return true;
    shape = &pair[1 - operand]->shape;
  }
  if (!any_cancel(pair, shape)) return true;
  nudge how = {irg_declared(occasion, occasion->op->operands[operand]),
               occasion->variant->number % 4 == 1 ? 1 : -1, pair[1 - operand], shape};
  return irg_replace(&pair[operand], irg_written_out(pair[operand], shape, occasion->error)) &&
         irg_occasion_edit(occasion, operand, move_by_an_ulp, &how);
}

bool irg_break_cancellations(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  if (occasion->variant->is_plain || occasion->variant->number % 2 == 0 || op->operand_count != 2)
    return true;
  irg_element element = irg_declared(occasion, op->operands[0]);
  if (!irg_element_is(element, IRG_KIND_FLOAT) || irg_elements[element].bits < 16) return true;
  if (op->opcode == IRG_OP_DIVIDE) {
    // Whether `d * (1 / d)` is 1 hangs on the last bit of a divisor that each computes its own way.
    return irg_is_narrow(element) || occasion->provenance[op->operands[1]].is_given ||
           nudge_operand(occasion, 1);
  }
  // A fused multiply-add does not round its product, which then no longer cancels.
  for (int k = 0; k < 2 && (op->opcode == IRG_OP_ADD || op->opcode == IRG_OP_SUBTRACT); k++) {
    if (comes_from(occasion, k, IRG_OP_MULTIPLY)) return nudge_operand(occasion, k);
  }
  return true;
}

typedef struct {
  irg_element element;
  double factor;
} leaning;

static void lean(const void *context, double *values, int64_t position, int64_t count) {
  (void)position;
  const leaning *self = context;
  for (int64_t i = 0; i < count; i++) {
    double moved = values[i] * self->factor;
    if (fabs(moved) <= irg_float_largest(self->element) &&
        !irg_looks_exact(self->element, values[i]))
      values[i] = moved;
  }
}

// A variant adds a dot and a reduction of the same terms in one order, and a compiler need not.
// Their difference, as on the diagonal of a matrix of distances, may then have either sign. It is
// the sum that moves, and not the difference, so what is zero by selection stays zero.
bool irg_lean_reductions(const irg_occasion *occasion) {
  enum { EPSILONS = 2 };
  const irg_op *op = occasion->op;
  int number = occasion->variant->number;
  if (op->opcode != IRG_OP_REDUCE || number % 2 == 0) return true;
  const irg_op *body = irg_region_sole_op(op->regions);
  irg_element element = irg_declared(occasion, op->first_result);
  if (!body || body->opcode != IRG_OP_ADD || (element != IRG_F32 && element != IRG_F64))
    return true;
  double move = (number % 4 == 1 ? EPSILONS : -EPSILONS) * irg_float_ulp(element, 1);
  return irg_occasion_edit(occasion, 0, lean, &(leaning){element, 1 + move});
}

static bool is_a_power(const irg_occasion *occasion, int operand) {
  return comes_from(occasion, operand, IRG_OP_EXPONENTIAL) ||
         comes_from(occasion, operand, IRG_OP_POWER);
}

// Whether an operand, to the power given, has overflowed or underflowed anywhere.
static bool is_out_of_range(const irg_occasion *occasion, int operand, int power) {
  irg_element element = irg_declared(occasion, occasion->op->operands[operand]);
  const irg_tensor *tensor = occasion->tensors[operand];
  for (int64_t i = 0; irg_element_is(element, IRG_KIND_FLOAT) && i < tensor->count; i++) {
    double magnitude = fabs(irg_tensor_number(tensor, i));
    if (power == 2 && !isnormal(magnitude)) continue;
    if (power == 2) magnitude *= magnitude;
    if (magnitude > irg_float_largest(element) || magnitude < irg_float_smallest_normal(element))
      return true;
  }
  return false;
}

bool irg_rewrite_may_change_range(const irg_occasion *occasion) {
  switch (occasion->op->opcode) {
    case IRG_OP_LOG:    // log(exp(x)) is x,
    case IRG_OP_POWER:  // and a power of a power is one.
      return is_a_power(occasion, 0) && is_out_of_range(occasion, 0, 1);
    case IRG_OP_MULTIPLY:  // So is a product of powers.
      return is_a_power(occasion, 0) && is_a_power(occasion, 1) &&
             (is_out_of_range(occasion, 0, 1) || is_out_of_range(occasion, 1, 1));
    case IRG_OP_SQRT: {  // sqrt(x * x) is abs(x).
      const irg_op *square = occasion->provenance[occasion->op->operands[0]].producer;
      return comes_from(occasion, 0, IRG_OP_MULTIPLY) &&
             square->operands[0] == square->operands[1] && is_out_of_range(occasion, 0, 1);
    }
    case IRG_OP_DIVIDE:  // a / exp(b) is a * exp(-b), and a / b / c is a / (b * c).
      return (is_a_power(occasion, 1) && is_out_of_range(occasion, 1, 1)) ||
             (comes_from(occasion, 0, IRG_OP_DIVIDE) && is_out_of_range(occasion, 1, 2));
    default: return false;
  }
}
