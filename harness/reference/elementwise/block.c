#include "reference/elementwise/block.h"

#include <math.h>

#include "tensor/access.h"
#include "tensor/float_codec.h"

void irg_block_load(irg_block *block, const irg_tensor *tensor, int64_t first, int count) {
  int parts = irg_part_count(tensor->element, 1);
  if (irg_element_is(tensor->element, IRG_KIND_BITS)) {
    irg_tensor_load_integers(tensor, first, count, block->bits);
  } else {
    irg_tensor_load_reals(tensor, first * parts, (int64_t)count * parts, block->reals);
  }
}

void irg_block_store(const irg_block *block, irg_tensor *tensor, int64_t first, int count) {
  int parts = irg_part_count(tensor->element, 1);
  if (irg_element_is(tensor->element, IRG_KIND_BITS)) {
    irg_tensor_store_integers(tensor, first, count, block->bits);
  } else {
    irg_tensor_store_reals(tensor, first * parts, (int64_t)count * parts, block->reals);
  }
}

void irg_block_round(irg_block *block, irg_element element, int count) {
  const irg_element_info *info = &irg_elements[element];
  irg_element part = irg_element_part(element);
  count = irg_part_count(element, count);
  if (info->kind == IRG_KIND_BOOL) {
    for (int i = 0; i < count; i++) block->bits[i] = block->bits[i] != 0;
  } else if (info->kind & IRG_KIND_INTEGER) {
    uint64_t mask = UINT64_MAX >> (64 - info->bits);
    uint64_t sign = info->kind == IRG_KIND_SIGNED ? mask / 2 + 1 : 0;
    for (int i = 0; i < count; i++) block->bits[i] = ((block->bits[i] & mask) ^ sign) - sign;
  } else {
    irg_floats_round(part, block->reals, count);
  }
}

void irg_block_spread(irg_block *block, irg_element element, int count) {
  if (irg_element_is(element, IRG_KIND_COMPLEX)) {
    for (int i = 1; i < count; i++) block->complexes[i] = block->complexes[0];
  } else {
    for (int i = 1; i < count; i++) block->bits[i] = block->bits[0];
  }
}

// Rounding to double and then to a narrower float would round twice. So for those, the bits that a
// double lacks are folded into one that it has, which is all that the second rounding needs.
static double real_from_integer(uint64_t bits, bool is_signed, bool narrower) {
  const uint64_t lacking = 0x7FF;
  bool negative = is_signed && bits >> 63;
  uint64_t magnitude = negative ? -bits : bits;
  if (narrower && magnitude >> 53 && magnitude & lacking) {
    magnitude = (magnitude & ~lacking) | (lacking + 1);
  }
  return negative ? -(double)magnitude : (double)magnitude;
}

static void integers_from_reals(const double *reals, int64_t stride, irg_element to, int count,
                                uint64_t *out_bits) {
  int64_t low = irg_element_min(to);
  uint64_t high = irg_element_max(to);
  for (int i = 0; i < count; i++) {
    double value = reals[i * stride];
    if (to == IRG_BOOL) {
      out_bits[i] = value != 0;
    } else if (value > 0) {
      out_bits[i] = value >= (double)high ? high : (uint64_t)value;
    } else {
      out_bits[i] = isnan(value) ? 0 : value <= (double)low ? low : (int64_t)value;
    }
  }
}

void irg_block_convert(const irg_block *block, irg_element from, irg_element to, int count,
                       irg_block *out_block) {
  bool from_bits = irg_element_is(from, IRG_KIND_BITS);
  bool to_bits = irg_element_is(to, IRG_KIND_BITS);
  int64_t from_parts = irg_part_count(from, 1);
  int64_t to_parts = irg_part_count(to, 1);
  if (from_bits == to_bits && from_parts == to_parts) {
    memcpy(out_block, block, count * to_parts * sizeof(double));
    return;
  }
  if (to_bits) {
    integers_from_reals(block->reals, from_parts, to, count, out_block->bits);
    return;
  }
  bool is_signed = irg_element_is(from, IRG_KIND_SIGNED);
  bool narrower = irg_element_part(to) != IRG_F64;
  for (int i = 0; i < count; i++) {
    out_block->reals[i * to_parts] = from_bits
                                         ? real_from_integer(block->bits[i], is_signed, narrower)
                                         : block->reals[i * from_parts];
    if (to_parts == 2) out_block->reals[i * to_parts + 1] = 0;
  }
}
