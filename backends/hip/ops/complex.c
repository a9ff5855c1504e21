// Arithmetic on complex<f32>, by its parts. In f64 no square of one overflows or vanishes.
#include <math.h>

#include "backends/hip/ops/ops.h"

static hip_view half_of(hip_plan *plan, hip_view view, int index) {
  hip_view bits = hip_with(plan, HIP_SHIFT_RIGHT_LOGICAL, hip_as(view, IRG_U64), 32 * index);
  return hip_convert(plan, hip_as(hip_convert(plan, bits, IRG_U32), IRG_F32), IRG_F64);
}

hip_parts hip_parts_of(hip_plan *plan, hip_view view) {
  if (view.element == IRG_C64) return (hip_parts){half_of(plan, view, 0), half_of(plan, view, 1)};
  hip_view zero = hip_real(plan, 0);
  return (hip_parts){hip_convert(plan, view, IRG_F64),
                     hip_view_broadcast(&zero, &view.shape, NULL)};
}

static hip_view bits_of(hip_plan *plan, hip_view part) {
  return hip_convert(plan, hip_as(hip_convert(plan, part, IRG_F32), IRG_U32), IRG_U64);
}

hip_view hip_complex(hip_plan *plan, hip_parts parts) {
  hip_view high = hip_with(plan, HIP_SHIFT_LEFT, bits_of(plan, parts.imaginary), 32);
  return hip_as(hip_binary(plan, HIP_OR, bits_of(plan, parts.real), high), IRG_C64);
}

// a b + c d, or a b - c d.
static hip_view products(hip_plan *plan, hip_view a, hip_view b, hip_operation operation,
                         hip_view c, hip_view d) {
  return hip_binary(plan, operation, hip_binary(plan, HIP_MULTIPLY, a, b),
                    hip_binary(plan, HIP_MULTIPLY, c, d));
}

static hip_parts multiply(hip_plan *plan, hip_parts x, hip_parts y) {
  return (hip_parts){products(plan, x.real, y.real, HIP_SUBTRACT, x.imaginary, y.imaginary),
                     products(plan, x.real, y.imaginary, HIP_ADD, x.imaginary, y.real)};
}

static hip_parts conjugate(hip_plan *plan, hip_parts x) {
  return (hip_parts){x.real, hip_unary(plan, HIP_NEGATE, x.imaginary)};
}

static hip_view square_of_size(hip_plan *plan, hip_parts x) {
  return products(plan, x.real, x.real, HIP_ADD, x.imaginary, x.imaginary);
}

static hip_parts by_part(hip_plan *plan, hip_operation operation, hip_parts x, hip_parts y) {
  return (hip_parts){hip_binary(plan, operation, x.real, y.real),
                     hip_binary(plan, operation, x.imaginary, y.imaginary)};
}

static hip_parts both(hip_view part) { return (hip_parts){part, part}; }

static hip_view equals(hip_plan *plan, hip_view part, double value) {
  return hip_compare(plan, hip_unary(plan, HIP_ABS, part), HIP_EQUAL, hip_real(plan, value));
}

// Even if its other part is NaN.
static hip_view is_infinite(hip_plan *plan, hip_parts x) {
  return hip_binary(plan, HIP_OR, equals(plan, x.real, INFINITY),
                    equals(plan, x.imaginary, INFINITY));
}

static hip_parts choose(hip_plan *plan, hip_view choice, hip_parts x, hip_parts y) {
  return (hip_parts){hip_select(plan, choice, x.real, y.real),
                     hip_select(plan, choice, x.imaginary, y.imaginary)};
}

// As C has it, what is not zero over zero is infinite, and what is finite over infinity is zero.
static hip_parts divide(hip_plan *plan, hip_parts x, hip_parts y) {
  hip_view square = square_of_size(plan, y);
  hip_parts quotient =
      by_part(plan, HIP_DIVIDE, multiply(plan, x, conjugate(plan, y)), both(square));
  quotient =
      choose(plan, equals(plan, square, 0), by_part(plan, HIP_DIVIDE, x, both(y.real)), quotient);
  hip_view vanishing = hip_binary(plan, HIP_MULTIPLY, square_of_size(plan, x), hip_real(plan, 0));
  return choose(plan, is_infinite(plan, y), both(vanishing), quotient);
}

static hip_parts exponential(hip_plan *plan, hip_parts x) {
  hip_parts turn = {hip_unary(plan, HIP_COSINE, x.imaginary),
                    hip_unary(plan, HIP_SINE, x.imaginary)};
  hip_parts result = by_part(plan, HIP_MULTIPLY, both(hip_unary(plan, HIP_EXP, x.real)), turn);
  result.imaginary = hip_select(plan, equals(plan, x.imaginary, 0), x.imaginary, result.imaginary);
  return result;
}

static hip_view magnitude(hip_plan *plan, hip_parts x) {
  return hip_select(plan, is_infinite(plan, x), hip_real(plan, INFINITY),
                    hip_unary(plan, HIP_SQRT, square_of_size(plan, x)));
}

// False unless the op has a complex result, and is known.
static bool compute_parts(hip_plan *plan, irg_opcode opcode, hip_parts x, hip_parts y,
                          hip_parts *out) {
  switch (opcode) {
    case IRG_OP_ADD: *out = by_part(plan, HIP_ADD, x, y); break;
    case IRG_OP_SUBTRACT: *out = by_part(plan, HIP_SUBTRACT, x, y); break;
    case IRG_OP_MULTIPLY:
    case IRG_OP_SQUARE: *out = multiply(plan, x, y); break;
    case IRG_OP_DIVIDE: *out = divide(plan, x, y); break;
    case IRG_OP_NEGATE:
      *out = conjugate(plan, (hip_parts){hip_unary(plan, HIP_NEGATE, x.real), x.imaginary});
      break;
    case IRG_OP_CONJ: *out = conjugate(plan, x); break;
    case IRG_OP_EXPONENTIAL: *out = exponential(plan, x); break;
    case IRG_OP_COMPLEX: *out = (hip_parts){x.real, y.real}; break;
    case IRG_OP_CONVERT: *out = x; break;
    default: return false;
  }
  return true;
}

static bool compute_real(hip_plan *plan, irg_opcode opcode, hip_parts x, hip_view *out) {
  switch (opcode) {
    case IRG_OP_ABS: *out = magnitude(plan, x); break;
    case IRG_OP_IMAG: *out = x.imaginary; break;
    case IRG_OP_REAL: *out = x.real; break;
    default: return false;
  }
  return true;
}

bool hip_lower_complex(const hip_op *op) {
  const irg_op *source = op->source;
  IRG_TRY(irg_opcode_has(source->opcode, IRG_TRAIT_ELEMENTWISE) && source->opcode != IRG_OP_SELECT);
  irg_element element = op->result_types->element;
  IRG_TRY(element == IRG_C64 || op->operands->element == IRG_C64);
  hip_plan *plan = op->plan;
  hip_parts x = hip_parts_of(plan, op->operands[0]), result;
  hip_parts y = source->operand_count > 1 ? hip_parts_of(plan, op->operands[1]) : x;
  if (element == IRG_C64 && compute_parts(plan, source->opcode, x, y, &result)) {
    *op->results = hip_complex(plan, result);
  } else if (compute_real(plan, source->opcode, x, &result.real)) {
    *op->results = hip_convert(plan, result.real, element);
  } else {
    hip_refuse(plan, "on %s", irg_element_name(IRG_C64));
  }
  return true;
}
