// The open corners of elementwise ops.
#include <math.h>

#include "base/random.h"
#include "reference/elementwise/kernel.h"

static unsigned integer_corner(const irg_block_function *kernel, uint64_t x, uint64_t y) {
  switch (kernel->op->opcode) {
    case IRG_OP_DIVIDE:
    case IRG_OP_REMAINDER: {
      bool overflows =
          kernel->is_signed && y == UINT64_MAX && (int64_t)x == irg_element_min(kernel->operand);
      return y == 0 || overflows ? IRG_CORNER_DIVISION : 0;
    }
    default: return y >= (uint64_t)irg_elements[kernel->operand].bits ? IRG_CORNER_SHIFT : 0;
  }
}

// Over the seeds, every bit of the answer changes.
static uint64_t other_integer(const irg_corners *corners, uint64_t usual, uint64_t operand) {
  return corners->seed == 1 ? ~usual : irg_random_mix(irg_random_mix(corners->seed) ^ operand);
}

static void vary_conversion(const irg_block_function *kernel, const irg_block *in, irg_block *out,
                            int count) {
  irg_corners *corners = kernel->options->corners;
  irg_element to = kernel->result;
  if (!irg_element_is(kernel->operand, IRG_KIND_FLOAT)) return;
  if (irg_element_is(to, IRG_KIND_INTEGER)) {
    double low = (double)irg_element_min(to), high = (double)irg_element_max(to) + 1;
    for (int i = 0; i < count; i++) {
      double whole = trunc(in->reals[i]);
      if ((whole >= low && whole < high) || !irg_corner_met(corners, IRG_CORNER_CONVERSION))
        continue;
      out->bits[i] = other_integer(corners, out->bits[i], in->bits[i]);
    }
  } else if (irg_element_is(to, IRG_KIND_FLOAT) && irg_elements[to].specials != IRG_SPECIALS_IEEE) {
    double largest = irg_float_largest(to);
    for (int i = 0; i < count; i++) {
      double value = in->reals[i];
      if (fabs(value) > largest && isnan(irg_float_round(to, value)) &&
          irg_corner_met(corners, IRG_CORNER_CONVERSION)) {
        out->reals[i] = copysign(largest, value);
      }
    }
  }
}

static bool power_wraps(const irg_block_function *kernel, const irg_block *const *in, int count) {
  for (int i = 0; i < count; i++) {
    uint64_t x = in[0]->bits[i], y = in[1]->bits[i];
    double size = kernel->is_signed ? pow(fabs((double)(int64_t)x), (double)(int64_t)y)
                                    : pow((double)x, (double)y);
    if (size >= (double)irg_element_max(kernel->operand) + 1) return true;
  }
  return false;
}

// Sums and products of wide unsigned types are left out: hashes rest on their wrapping.
static bool wraps(const irg_block_function *kernel, const irg_block *const *in, int count) {
  irg_element element = kernel->operand;
  IRG_TRY(irg_element_is(element, IRG_KIND_INTEGER));
  if (kernel->op->opcode == IRG_OP_POWER) return power_wraps(kernel, in, count);
  IRG_TRY(kernel->is_signed || irg_elements[element].bits < 32);
  for (int i = 0; i < count; i++) {
    int64_t x = (int64_t)in[0]->bits[i], y = (int64_t)in[1]->bits[i], exact = 0;
    bool overflows = false;
    switch (kernel->op->opcode) {
      case IRG_OP_ABS: overflows = x < 0 && __builtin_sub_overflow(0, x, &exact); break;
      case IRG_OP_ADD: overflows = __builtin_add_overflow(x, y, &exact); break;
      case IRG_OP_MULTIPLY: overflows = __builtin_mul_overflow(x, y, &exact); break;
      case IRG_OP_NEGATE: overflows = __builtin_sub_overflow(0, x, &exact); break;
      case IRG_OP_SUBTRACT: overflows = __builtin_sub_overflow(x, y, &exact); break;
      default: return false;
    }
    if (overflows || exact < irg_element_min(element) || exact > (int64_t)irg_element_max(element))
      return true;
  }
  return false;
}

// Compilers turn a product with a mask into a select, and fold one with a constant zero.
static void vary_product(irg_corners *corners, const irg_block *const *in, irg_block *out,
                         int count) {
  for (int i = 0; i < count; i++) {
    if (isnan(out->reals[i]) && (in[0]->reals[i] == 0 || in[1]->reals[i] == 0) &&
        irg_corner_met(corners, IRG_CORNER_SPREAD)) {
      out->reals[i] = 0;
    }
  }
}

void irg_block_function_vary_corners(const irg_block_function *kernel, const irg_block *const *in,
                                     irg_block *out, int count) {
  irg_corners *corners = kernel->options->corners;
  bool is_inexact = kernel->entry.accuracy != IRG_EXACT;
  bool is_finite =
      !is_inexact || !irg_floats_nonfinite_count(out->reals, irg_part_count(kernel->result, count));
  switch (kernel->op->opcode) {
    case IRG_OP_CONVERT: vary_conversion(kernel, in[0], out, count); break;
    case IRG_OP_MULTIPLY:
      if (is_finite || !irg_element_is(kernel->operand, IRG_KIND_FLOAT)) break;
      vary_product(corners, in, out, count);
      is_finite = !irg_floats_nonfinite_count(out->reals, count);
      break;
    case IRG_OP_DIVIDE:
    case IRG_OP_REMAINDER:
    case IRG_OP_SHIFT_LEFT:
    case IRG_OP_SHIFT_RIGHT_ARITHMETIC:
    case IRG_OP_SHIFT_RIGHT_LOGICAL:
      for (int i = 0; irg_element_is(kernel->operand, IRG_KIND_INTEGER) && i < count; i++) {
        unsigned corner = integer_corner(kernel, in[0]->bits[i], in[1]->bits[i]);
        if (!corner || !irg_corner_met(corners, corner)) continue;
        out->bits[i] = other_integer(corners, out->bits[i], in[0]->bits[i]);
      }
      break;
    default: break;
  }
  if (wraps(kernel, in, count)) irg_corner_met(corners, IRG_CORNER_WRAP);
  if (!is_finite) irg_corner_met(corners, IRG_CORNER_NONFINITE);
}
