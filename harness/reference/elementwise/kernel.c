// Choosing and running kernels, and the loops that serve every kind of element.
#include "reference/elementwise/kernel.h"

#include <math.h>

#include "base/random.h"
#include "tensor/float_codec.h"

// The outcomes of a comparison, as bits.
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
#define OUTCOME(x, y) (((x) < (y)) * LESS + ((x) == (y)) * EQUAL + ((x) > (y)) * GREATER)

static unsigned compare_integers(const irg_block_function *kernel, uint64_t x, uint64_t y) {
  return kernel->is_signed ? OUTCOME((int64_t)x, (int64_t)y) : OUTCOME(x, y);
}

static unsigned compare_reals(const irg_block_function *kernel, double x, double y) {
  if (kernel->total_order) return OUTCOME(irg_total_order_key(x), irg_total_order_key(y));
  return isunordered(x, y) ? UNORDERED : OUTCOME(x, y);
}

static unsigned compare_complexes(const irg_block_function *kernel, double complex x,
                                  double complex y) {
  unsigned outcome = compare_reals(kernel, creal(x), creal(y));
  return outcome == EQUAL ? compare_reals(kernel, cimag(x), cimag(y)) : outcome;
}

IRG_DEFINE_LOOP(compare_integers, bits, bits,
                (compare_integers(kernel, x, y) & kernel->accepted) != 0)
IRG_DEFINE_LOOP(compare_reals, reals, bits, (compare_reals(kernel, x, y) & kernel->accepted) != 0)
IRG_DEFINE_LOOP(compare_complexes, complexes, bits,
                (compare_complexes(kernel, x, y) & kernel->accepted) != 0)
IRG_DEFINE_LOOP(select_words, bits, bits, z ^ ((y ^ z) & -x))
IRG_DEFINE_LOOP(select_complexes, complexes, complexes, in[0]->bits[i] ? y : z)

static void loop_copy(const irg_block_function *kernel, const irg_block *const *in,
                      irg_block *restrict out, int count) {
  memcpy(out, in[0], irg_part_count(kernel->result, count) * sizeof(double));
}

static void loop_convert(const irg_block_function *kernel, const irg_block *const *in,
                         irg_block *restrict out, int count) {
  irg_block_convert(in[0], kernel->operand, kernel->result, count, out);
  irg_element to = irg_element_part(kernel->result);
  if (kernel->options->keeps_excess && (irg_is_narrow(to) || to == IRG_F32)) {
    double largest = irg_float_largest(to);
    for (int i = 0; i < irg_part_count(kernel->result, count); i++) {
      if (fabs(out->reals[i]) > largest) out->reals[i] = irg_float_round(to, out->reals[i]);
    }
  } else if (kernel->options->wide) {
    irg_block_round(out, kernel->result, count);
  }
}

IRG_DEFINE_LOOP(encode, reals, bits, irg_float_encode(kernel->operand, x))

static irg_loop *prepare_comparison(irg_block_function *kernel) {
  static const unsigned accepted[] = {
      [IRG_EQ] = EQUAL,           [IRG_NE] = LESS | GREATER | UNORDERED,
      [IRG_GE] = GREATER | EQUAL, [IRG_GT] = GREATER,
      [IRG_LE] = LESS | EQUAL,    [IRG_LT] = LESS,
  };
  int64_t type = irg_op_integer(kernel->op, IRG_ATTR_COMPARE_TYPE);
  kernel->accepted = accepted[irg_op_integer(kernel->op, IRG_ATTR_DIRECTION)];
  kernel->total_order = type == IRG_COMPARE_TOTALORDER;
  kernel->is_signed &= type != IRG_COMPARE_UNSIGNED;
  if (irg_element_is(kernel->operand, IRG_KIND_BITS)) return loop_compare_integers;
  return irg_element_is(kernel->operand, IRG_KIND_FLOAT) ? loop_compare_reals
                                                         : loop_compare_complexes;
}

static irg_loop_entry choose_loop(irg_block_function *kernel) {
  bool is_complex = irg_element_is(kernel->operand, IRG_KIND_COMPLEX);
  irg_loop *loop = NULL;
  switch (kernel->op->opcode) {
    case IRG_OP_COMPARE: loop = prepare_comparison(kernel); break;
    case IRG_OP_SELECT: loop = is_complex ? loop_select_complexes : loop_select_words; break;
    case IRG_OP_CONVERT: loop = loop_convert; break;
    case IRG_OP_UNIFORM_QUANTIZE:
    case IRG_OP_UNIFORM_DEQUANTIZE:
    case IRG_OP_BROADCAST_IN_DIM:
    case IRG_OP_RESHAPE: loop = loop_copy; break;
    case IRG_OP_BITCAST_CONVERT:
      // Only to integers, as in the keys of a sort: not every code of a float survives decoding.
      if (is_complex || !irg_element_is(kernel->result, IRG_KIND_INTEGER)) break;
      loop = irg_element_is(kernel->operand, IRG_KIND_FLOAT) ? loop_encode : loop_copy;
      break;
    default:
      if (is_complex) return irg_complex_loops[kernel->op->opcode];
      return irg_element_is(kernel->operand, IRG_KIND_FLOAT)
                 ? irg_real_loops[kernel->op->opcode]
                 : irg_integer_loops[kernel->op->opcode];
  }
  return (irg_loop_entry){loop, IRG_EXACT};
}

// Hardware that flushes subnormals still moves them, and flips their signs, untouched.
static bool is_arithmetic(const irg_block_function *kernel) {
  switch (kernel->op->opcode) {
    case IRG_OP_ABS:
    case IRG_OP_COMPLEX:
    case IRG_OP_CONJ:
    case IRG_OP_IMAG:
    case IRG_OP_NEGATE:
    case IRG_OP_NEXT_AFTER:
    case IRG_OP_REAL:
    case IRG_OP_REDUCE_PRECISION:
    case IRG_OP_SELECT: return false;
    default:
      return irg_opcode_has(kernel->op->opcode, IRG_TRAIT_ELEMENTWISE) && !kernel->total_order;
  }
}

bool irg_block_function_select(const irg_op *op, const irg_reference_options *options,
                               irg_element operand, irg_element result,
                               irg_block_function *out_kernel) {
  *out_kernel = (irg_block_function){
      .op = op,
      .options = options,
      .operand = operand,
      .result = result,
      .is_signed = irg_element_is(operand, IRG_KIND_SIGNED),
  };
  out_kernel->entry = choose_loop(out_kernel);
  out_kernel->flushes = options->flush_subnormals && is_arithmetic(out_kernel);
  return out_kernel->entry.loop != NULL;
}

// No wider type shows whether an f64 result is exact, but the residuals of these ops do.
static bool leaves_no_residual(irg_opcode opcode, double x, double y, double result) {
  switch (opcode) {
    case IRG_OP_ADD: return result - x == y && result - y == x;
    case IRG_OP_SUBTRACT: return x - result == y && result + y == x;
    case IRG_OP_MULTIPLY: return fma(x, y, -result) == 0;
    case IRG_OP_SQUARE: return fma(x, x, -result) == 0;
    case IRG_OP_DIVIDE: return fma(result, y, -x) == 0;
    case IRG_OP_SQRT: return fma(result, result, -x) == 0;
    default: return false;
  }
}

static void jitter(const irg_block_function *kernel, const irg_block *const *in, irg_block *out,
                   int count) {
  const irg_reference_options *options = kernel->options;
  irg_opcode opcode = kernel->op->opcode;
  bool by_parts = kernel->operand == IRG_C128 && kernel->entry.accuracy == IRG_BASIC;
  count = irg_part_count(kernel->result, count);
  if (kernel->operand != IRG_F64 && !by_parts) {
    irg_jitter(options, kernel->result, kernel->entry.accuracy, out->reals, count);
    return;
  }
  for (int i = 0; i < count; i++) {
    if (leaves_no_residual(opcode, in[0]->reals[i], in[1]->reals[i], out->reals[i])) continue;
    irg_jitter(options, IRG_F64, kernel->entry.accuracy, &out->reals[i], 1);
  }
}

// No hardware computes in 8 bits.
static irg_element arithmetic_element(irg_element declared) {
  return irg_elements[declared].bits <= 8 ? IRG_F16 : declared;
}

IRG_VECTORIZED static void multiply_by_reciprocal(irg_element element, const irg_block *const *in,
                                                  irg_block *restrict out, int count) {
  const double *dividends = in[0]->reals, *divisors = in[1]->reals;
  // Dividing is slow, and a whole row often has one divisor.
  if (count > 1 && memcmp(divisors, divisors + 1, (count - 1) * sizeof *divisors) == 0) {
    double reciprocal = irg_float_round(element, 1 / divisors[0]);
    for (int i = 0; i < count; i++) out->reals[i] = dividends[i] * reciprocal;
    if (isnormal(reciprocal)) return;
  }
  double reciprocals[IRG_LANES];
  for (int i = 0; i < count; i++) reciprocals[i] = 1 / divisors[i];
  irg_floats_round(element, reciprocals, count);
  for (int i = 0; i < count; i++) {
    out->reals[i] =
        isnormal(reciprocals[i]) ? dividends[i] * reciprocals[i] : dividends[i] / divisors[i];
  }
}

// A library function of a narrow type may be made of several ops of that type.
static void compute(const irg_block_function *kernel, const irg_block *const *in, irg_block *out,
                    int count) {
  const irg_reference_options *options = kernel->options;
  bool is_composite =
      kernel->entry.accuracy == IRG_LIBRARY && irg_element_is(kernel->result, IRG_KIND_FLOAT);
  bool divides = kernel->op->opcode == IRG_OP_DIVIDE;
  irg_element element = arithmetic_element(kernel->result);
  if (is_composite && divides && options->multiplies_by_reciprocal) {
    multiply_by_reciprocal(element, in, out, count);
    return;
  }
  kernel->entry.loop(kernel, in, out, count);
  if (is_composite && !divides && options->dither_seed && irg_is_narrow(element))
    irg_dither(irg_random_mix(options->dither_seed), element, out->reals, count);
}

void irg_block_function_run(const irg_block_function *kernel, const irg_block *const *operands,
                            irg_block *out, int count) {
  const irg_reference_options *options = kernel->options;
  const irg_block *in[IRG_BLOCK_OPERANDS];
  irg_block flushed[IRG_BLOCK_OPERANDS];
  for (int k = 0; k < IRG_BLOCK_OPERANDS; k++) {
    bool exists = k == 0 || k < kernel->op->operand_count;
    in[k] = exists ? operands[k] : in[0];
    if (!exists || !kernel->flushes) continue;
    int parts = irg_part_count(kernel->operand, count);
    if (!irg_would_flush(options, kernel->operand, in[k]->reals, parts)) continue;
    memcpy(&flushed[k], in[k], parts * sizeof(double));
    irg_flush(options, kernel->operand, flushed[k].reals, parts);
    in[k] = &flushed[k];
  }
  compute(kernel, in, out, count);
  if (options->corners) irg_block_function_vary_corners(kernel, in, out, count);
  if (options->jitter_seed && kernel->entry.accuracy != IRG_EXACT) jitter(kernel, in, out, count);
  if (kernel->flushes) {
    irg_flush(options, kernel->result, out->reals, irg_part_count(kernel->result, count));
  }
}
