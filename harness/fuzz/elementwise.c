#include "fuzz/steps.h"

static const irg_element common_elements[] = {IRG_F32, IRG_F32, IRG_F64, IRG_F16, IRG_BF16,
                                              IRG_I32, IRG_I32, IRG_I8,  IRG_I16, IRG_I64,
                                              IRG_U8,  IRG_U16, IRG_U32, IRG_U64, IRG_BOOL};

irg_value irg_write_op_on(irg_draft *draft, irg_opcode opcode, irg_value x, irg_value y) {
  return irg_draft_like(draft, (irg_op){opcode, IRG_OPERANDS(x, y)});
}

static irg_value as_element(irg_draft *draft, irg_op op, irg_element element) {
  if (op.operands[0] == IRG_NO_VALUE) return IRG_NO_VALUE;
  return irg_draft_try(
      draft, op, irg_draft_type(draft, element, &irg_draft_data(draft, op.operands[0])->shape));
}

irg_value irg_write_convert(irg_draft *draft, irg_value x, irg_element element) {
  if (x == IRG_NO_VALUE || irg_draft_data(draft, x)->element == element) return x;
  return as_element(draft, (irg_op){IRG_OP_CONVERT, IRG_OPERANDS(x)}, element);
}

irg_value irg_write_comparison(irg_draft *draft, irg_direction direction, irg_value x,
                               irg_value y) {
  if (!irg_draft_is_exact(draft, x) || !irg_draft_is_exact(draft, y)) return IRG_NO_VALUE;
  irg_attribute attribute = irg_draft_number(draft, IRG_ATTR_DIRECTION, direction);
  return as_element(draft, (irg_op){IRG_OP_COMPARE, IRG_OPERANDS(x, y), IRG_ATTRIBUTES(attribute)},
                    IRG_BOOL);
}

static irg_value splat_like(irg_draft *draft, irg_value x, double number) {
  if (x == IRG_NO_VALUE) return IRG_NO_VALUE;
  const irg_tensor *data = irg_draft_data(draft, x);
  return irg_draft_splat(draft, data->element, &data->shape, number);
}

static irg_value earlier_like(irg_draft *draft, const irg_tensor *data) {
  int64_t start = irg_draft_between(draft, 0, draft->pool.count);
  for (int i = 0; i < draft->pool.count; i++) {
    irg_value value = draft->pool.items[(start + i) % draft->pool.count];
    const irg_tensor *other = irg_draft_data(draft, value);
    if (other->element == data->element && irg_shape_equal(&other->shape, &data->shape))
      return value;
  }
  return IRG_NO_VALUE;
}

irg_value irg_write_partner(irg_draft *draft, irg_value x) {
  // Simplifiers have rules for these.
  static const double telling[] = {0, 1, 1, -1, 2, 2, 3, 4, 7, 8, 0.5, 0.25, -2, 10, 31};
  if (x == IRG_NO_VALUE) return IRG_NO_VALUE;
  const irg_tensor *data = irg_draft_data(draft, x);
  int64_t kind = irg_draft_between(draft, 0, 7);
  irg_value earlier = kind < 2 ? earlier_like(draft, data) : IRG_NO_VALUE;
  if (earlier != IRG_NO_VALUE) return earlier;
  if (kind == 2 || kind == 3) return splat_like(draft, x, IRG_DRAFT_PICK(draft, telling));
  if (kind == 4 && data->shape.rank &&
      irg_element_is(data->element, IRG_KIND_INTEGER | IRG_KIND_FLOAT)) {
    int64_t along = irg_draft_between(draft, 0, data->shape.rank - 1);
    irg_attribute dimension = irg_draft_number(draft, IRG_ATTR_IOTA_DIMENSION, along);
    if (data->shape.dims[along] < 100) {
      return irg_draft_try(draft, (irg_op){IRG_OP_IOTA, IRG_ATTRIBUTES(dimension)},
                           irg_builder_type(&draft->builder, x));
    }
  }
  if (kind != 5) return irg_write_operand(draft, data->element, &data->shape);
  irg_shape shape = {0};
  int64_t dimensions[IRG_MAX_RANK];
  for (int d = 0; d < data->shape.rank; d++) {
    if (irg_draft_one_in(draft, 2)) continue;
    dimensions[shape.rank] = d;
    irg_shape_append(&shape, data->shape.dims[d]);
  }
  return irg_write_broadcast(draft, irg_draft_fresh(draft, data->element, &shape), &data->shape,
                             dimensions);
}

// A rounding of its operand could move the result by a whole step.
static bool jumps(irg_opcode opcode) {
  return irg_view_among(irg_view_of(irg_opcode_name(opcode)),
                        "floor ceil sign round_nearest_afz round_nearest_even remainder next_after "
                        "atan2 power");
}

// The op table lets integers be squared, which CHLO does not.
static unsigned kinds_of(irg_opcode opcode) {
  return opcode == IRG_OP_SQUARE ? IRG_KIND_INEXACT : irg_ops[opcode].kinds;
}

// Any from the op table that needs no attribute and keeps its operands' type.
static irg_opcode draw_elementwise(irg_draft *draft, irg_value x, int operand_count) {
  irg_element element = irg_draft_data(draft, x)->element;
  irg_opcode choices[IRG_OP_COUNT];
  int count = 0;
  for (irg_opcode opcode = 0; opcode <= IRG_OP_ABS; opcode++) {
    if (irg_ops[opcode].operand_count == operand_count &&
        irg_element_is(element, kinds_of(opcode)) &&
        (irg_draft_is_exact(draft, x) || !jumps(opcode)))
      choices[count++] = opcode;
  }
  return count ? choices[irg_draft_between(draft, 0, count - 1)] : IRG_OP_ADD;
}

// Brings floats into (0, 1), or above 1, where most functions are defined.
static irg_value tamed(irg_draft *draft, irg_value x, bool is_small) {
  irg_value size = irg_draft_like(draft, (irg_op){IRG_OP_ABS, IRG_OPERANDS(x)});
  irg_value large = irg_write_op_on(draft, IRG_OP_ADD, size, splat_like(draft, x, 1.5));
  return is_small ? irg_write_op_on(draft, IRG_OP_DIVIDE, splat_like(draft, x, 1), large) : large;
}

irg_value irg_write_unary(irg_draft *draft, irg_value x) {
  irg_opcode opcode = draw_elementwise(draft, x, 1);
  bool may_tame =
      irg_element_is(irg_draft_data(draft, x)->element, IRG_KIND_FLOAT) && !jumps(opcode);
  irg_value result = IRG_NO_VALUE;
  for (int attempt = 0; result == IRG_NO_VALUE && attempt < (may_tame ? 3 : 1); attempt++) {
    irg_value operand = attempt ? tamed(draft, x, attempt == 2) : x;
    result = irg_draft_like(draft, (irg_op){opcode, IRG_OPERANDS(operand)});
  }
  return result;
}

irg_value irg_write_binary(irg_draft *draft, irg_value x) {
  static const irg_opcode usual[] = {IRG_OP_ADD, IRG_OP_SUBTRACT, IRG_OP_MULTIPLY, IRG_OP_DIVIDE};
  const irg_tensor *data = irg_draft_data(draft, x);
  irg_opcode opcode =
      irg_draft_one_in(draft, 3) ? IRG_DRAFT_PICK(draft, usual) : draw_elementwise(draft, x, 2);
  irg_value y = irg_write_partner(draft, x);
  bool is_swapped = irg_draft_one_in(draft, 3);
  irg_value result = jumps(opcode) && !irg_draft_is_exact(draft, y)
                         ? IRG_NO_VALUE
                         : irg_write_op_on(draft, opcode, is_swapped ? y : x, is_swapped ? x : y);
  if (result != IRG_NO_VALUE || data->element == IRG_BOOL) return result;
  // These are a fair divisor, exponent and distance of a shift.
  return irg_write_op_on(draft, opcode, x,
                         irg_draft_indices(draft, data->element, &data->shape, 1, 3));
}

irg_value irg_write_choice(irg_draft *draft, irg_value x) {
  irg_value y = irg_write_partner(draft, x);
  if (irg_draft_one_in(draft, 4)) {
    irg_value high = irg_write_op_on(draft, IRG_OP_MAXIMUM, y, splat_like(draft, x, 1));
    irg_value low = irg_write_op_on(draft, IRG_OP_MINIMUM, y, splat_like(draft, x, 0));
    return irg_draft_like(draft, (irg_op){IRG_OP_CLAMP, IRG_OPERANDS(low, x, high)});
  }
  irg_value test =
      irg_write_comparison(draft, (irg_direction)irg_draft_between(draft, IRG_EQ, IRG_LT), x, y);
  if (test != IRG_NO_VALUE && irg_draft_one_in(draft, 4)) return test;
  if (test == IRG_NO_VALUE)
    test = irg_draft_fresh(draft, IRG_BOOL, &irg_draft_data(draft, x)->shape);
  irg_value other = irg_draft_one_in(draft, 2) ? y : irg_write_partner(draft, x);
  return irg_draft_try(draft, (irg_op){IRG_OP_SELECT, IRG_OPERANDS(test, x, other)},
                       irg_builder_type(&draft->builder, x));
}

irg_value irg_write_conversion(irg_draft *draft, irg_value x) {
  irg_element from = irg_draft_data(draft, x)->element;
  irg_element to = IRG_DRAFT_PICK(draft, common_elements);
  if (!irg_draft_is_exact(draft, x) && !irg_element_is(to, IRG_KIND_FLOAT)) return IRG_NO_VALUE;
  if (to == from || irg_element_is(from, IRG_KIND_COMPLEX)) return IRG_NO_VALUE;
  if (irg_elements[to].bits != irg_elements[from].bits || !irg_element_is(to, IRG_KIND_INTEGER) ||
      irg_draft_one_in(draft, 2))
    return irg_write_convert(draft, x, to);
  return as_element(draft, (irg_op){IRG_OP_BITCAST_CONVERT, IRG_OPERANDS(x)}, to);
}

// Compilers store these types and compute in wider ones, so they are made, moved and read back.
irg_value irg_write_narrowing(irg_draft *draft, irg_value x) {
  static const irg_element floats[] = {IRG_F8E4M3FN, IRG_F8E4M3FN,      IRG_F8E4M3FNUZ,
                                       IRG_F8E5M2,   IRG_F8E5M2FNUZ,    IRG_F8E4M3,
                                       IRG_F8E3M4,   IRG_F8E4M3B11FNUZ, IRG_F4E2M1FN};
  static const irg_element integers[] = {IRG_I4, IRG_U4, IRG_I4, IRG_U4, IRG_I2, IRG_U2};
  irg_element from = irg_draft_data(draft, x)->element;
  if (!irg_draft_is_exact(draft, x) || irg_element_is(from, IRG_KIND_COMPLEX)) return IRG_NO_VALUE;
  bool is_float = irg_element_is(from, IRG_KIND_FLOAT);
  if (is_float && irg_draft_one_in(draft, 5)) {
    irg_attribute exponent =
        irg_draft_number(draft, IRG_ATTR_EXPONENT_BITS, irg_draft_between(draft, 4, 8));
    irg_attribute mantissa =
        irg_draft_number(draft, IRG_ATTR_MANTISSA_BITS, irg_draft_between(draft, 2, 10));
    return irg_draft_like(draft, (irg_op){IRG_OP_REDUCE_PRECISION, IRG_OPERANDS(x),
                                          IRG_ATTRIBUTES(exponent, mantissa)});
  }
  irg_value narrow = irg_write_convert(
      draft, x, is_float ? IRG_DRAFT_PICK(draft, floats) : IRG_DRAFT_PICK(draft, integers));
  if (narrow != IRG_NO_VALUE && irg_draft_one_in(draft, 2))
    narrow = irg_write_movement(draft, narrow);
  // Without the barrier, a compiler may drop the pair of conversions.
  if (irg_draft_one_in(draft, 2))
    narrow = irg_draft_like(draft, (irg_op){IRG_OP_OPTIMIZATION_BARRIER, IRG_OPERANDS(narrow)});
  return irg_write_convert(draft, narrow, from);
}

irg_value irg_write_complex(irg_draft *draft, irg_value x) {
  static const irg_opcode ways_back[] = {IRG_OP_REAL, IRG_OP_IMAG, IRG_OP_ABS};
  static const irg_opcode arithmetic[] = {IRG_OP_ADD, IRG_OP_MULTIPLY, IRG_OP_DIVIDE};
  irg_element part = irg_draft_data(draft, x)->element;
  if (part != IRG_F32 && part != IRG_F64) return IRG_NO_VALUE;
  irg_value y = irg_write_partner(draft, x);
  irg_value z = as_element(draft, (irg_op){IRG_OP_COMPLEX, IRG_OPERANDS(x, y)},
                           part == IRG_F32 ? IRG_C64 : IRG_C128);
  if (z == IRG_NO_VALUE) return z;
  const irg_shape *shape = &irg_draft_data(draft, z)->shape;
  if (shape->rank && irg_draft_one_in(draft, 2)) {
    irg_attribute type =
        irg_draft_number(draft, IRG_ATTR_FFT_TYPE, irg_draft_between(draft, IRG_FFT, IRG_IFFT));
    irg_attribute length =
        irg_draft_list(draft, IRG_ATTR_FFT_LENGTH, &shape->dims[shape->rank - 1], 1);
    z = irg_draft_like(draft, (irg_op){IRG_OP_FFT, IRG_OPERANDS(z), IRG_ATTRIBUTES(type, length)});
  } else {
    irg_value other = irg_write_partner(draft, z);
    z = irg_write_op_on(draft, IRG_DRAFT_PICK(draft, arithmetic), z, other);
  }
  return as_element(draft, (irg_op){IRG_DRAFT_PICK(draft, ways_back), IRG_OPERANDS(z)}, part);
}

irg_value irg_write_map(irg_draft *draft, irg_value x) {
  static const int64_t all[IRG_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const irg_tensor *data = irg_draft_data(draft, x);
  irg_value y = irg_write_partner(draft, x);
  irg_region body =
      irg_draft_combiner(draft, irg_draw_combination(draft, data->element), data->element);
  irg_attribute dimensions = irg_draft_list(draft, IRG_ATTR_DIMENSIONS, all, data->shape.rank);
  return irg_draft_like(draft, (irg_op){IRG_OP_MAP, IRG_OPERANDS(x, y), IRG_ATTRIBUTES(dimensions),
                                        .region_count = 1, .regions = &body});
}
