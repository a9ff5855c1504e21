// Elementwise ops, conversions and strided copies. A thread takes four neighbours of a row, with
// one load or store for all four wherever the operand's layout allows it.
#include "elements.h"
#include "functions.h"

using offsets = several<int32_t, HIP_MAP_WIDTH>;
using codes = several<uint64_t, HIP_MAP_WIDTH>;
using reals = several<double, HIP_MAP_WIDTH>;

// One thread's share. Past the end of its row it repeats the last element, and needs no branch.
struct share {
  const hip_map_arguments &arguments;
  position row;
  offsets columns;

  DEVICE explicit share(const hip_map_arguments &arguments, uint32_t index)
      : arguments(arguments), row(locate(arguments.space, index)) {
    UNROLL for (int i = 0; i < HIP_MAP_WIDTH; i++) {
      columns.at[i] = least(row.along[0] * HIP_MAP_WIDTH + i, arguments.row_length - 1);
    }
    row.along[0] = 0;
  }

  DEVICE offsets offsets_in(const hip_operand &operand) const {
    int32_t start = offset_of(row, operand.strides);
    return each([&](int32_t column) { return start + column * operand.strides[0]; }, columns);
  }

  DEVICE codes read(uint32_t input) const {
    if (input > 0 && input >= arguments.input_count) return {};
    return load_codes(arguments.inputs[input], offsets_in(arguments.inputs[input]));
  }

  DEVICE reals read_reals(uint32_t input) const {
    return decode_reals(arguments.inputs[0], read(input));
  }

  DEVICE codes read_integers(uint32_t input) const {
    return decode_integers(arguments.inputs[0], read(input));
  }

  DEVICE void write(const codes &results) const {
    store_codes(arguments.output, offsets_in(arguments.output), results);
  }
};

template <typename Function>
DEVICE void map(const hip_map_arguments &arguments, Function compute) {
  uint32_t index = group_index() * HIP_THREADS + thread_index();
  if (index >= arguments.space.count) return;
  share mine(arguments, index);
  mine.write(compute(mine));
}

KERNEL void move(hip_map_arguments arguments) {
  map(arguments, [&](const share &mine) {
    codes first = mine.read(0);
    if (arguments.operation == HIP_COPY) return first;
    return each([](uint64_t choice, uint64_t a, uint64_t b) { return choice ? a : b; }, first,
                mine.read(1), mine.read(2));
  });
}

// Saturates, and takes NaN to 0.
DEVICE uint64_t to_integer(double value, const hip_operand &to) {
  bool is_signed = to.format == HIP_SIGNED, is_negative = value < 0;
  uint64_t largest = ~uint64_t(0) >> (64 - 8 * to.bytes + is_signed);
  uint64_t limit = !is_negative ? largest : is_signed ? largest + 1 : 0;
  double size = value == value ? __builtin_fabs(value) : 0;
  uint64_t magnitude = size < 0x1p64 ? least(uint64_t(size), limit) : limit;
  return is_negative ? -magnitude : magnitude;
}

// Unless f64 is the goal, what it cannot hold is rounded to odd, as in `round_to_odd`.
DEVICE double to_real(uint64_t value, bool is_signed, bool is_final) {
  bool is_negative = is_signed && int64_t(value) < 0;
  uint64_t magnitude = is_negative ? -value : value;
  if (!is_final && magnitude >> 53)
    magnitude = (magnitude | ((magnitude & 0x7FF) + 0x7FF)) & ~0x7FFul;
  return is_negative ? -double(magnitude) : double(magnitude);
}

KERNEL void convert(hip_map_arguments arguments) {
  map(arguments, [&](const share &mine) {
    const hip_operand &from = arguments.inputs[0], &to = arguments.output;
    codes given =
        arguments.operation == HIP_IOTA
            ? each([](uint32_t offset) -> uint64_t { return offset; }, mine.offsets_in(from))
            : mine.read(0);
    reals values;
    if (is_real(from)) {
      values = decode_reals(from, given);
      if (!is_real(to) && to.format != HIP_BOOL) {
        return each([&](double x) { return to_integer(x, to); }, values);
      }
    } else {
      codes integers = decode_integers(from, given);
      if (!is_real(to)) return encode_integers(to, integers);
      bool is_signed = from.format == HIP_SIGNED, is_final = to.format == HIP_F64;
      values = each([&](uint64_t x) { return to_real(x, is_signed, is_final); }, integers);
    }
    return encode_reals(to, values);
  });
}

template <typename T>
DEVICE bool holds(uint32_t relations, T a, T b) {
  return relations & (a < b ? HIP_LESS : a == b ? HIP_EQUAL : a > b ? HIP_GREATER : HIP_UNORDERED);
}

// A row of a switch over operations: its result for each x of `a` and y of `b`.
#define EACH(type, expression) each([&](type x, type y) -> type { return expression; }, a, b)

DEVICE reals compute_reals(const hip_map_arguments &arguments, const reals &a, const reals &b) {
  switch (arguments.operation) {
    case HIP_ADD: return EACH(double, x + y);
    case HIP_SUBTRACT: return EACH(double, x - y);
    case HIP_MULTIPLY: return EACH(double, x *y);
    case HIP_DIVIDE: return EACH(double, x / y);
    case HIP_MAXIMUM: return EACH(double, maximum(x, y));
    case HIP_MINIMUM: return EACH(double, minimum(x, y));
    case HIP_NEGATE: return EACH(double, -x);
    case HIP_ABS: return EACH(double, __builtin_fabs(x));
    case HIP_SIGN: return EACH(double, x > 0 ? 1 : x < 0 ? -1 : x);
    case HIP_COMPARE: return EACH(double, holds(arguments.relations, x, y));
    case HIP_FLOOR: return EACH(double, __builtin_floor(x));
    case HIP_CEIL: return EACH(double, __builtin_ceil(x));
    case HIP_ROUND_EVEN: return EACH(double, __builtin_rint(x));
    case HIP_ROUND_AWAY: return EACH(double, __builtin_round(x));
    case HIP_SQRT: return EACH(double, __builtin_sqrt(x));
    case HIP_IS_FINITE: return EACH(double, __builtin_fabs(x) < INFINITE);
    default: __builtin_unreachable();
  }
}

KERNEL void map_real(hip_map_arguments arguments) {
  map(arguments, [&](const share &mine) {
    reals results = compute_reals(arguments, mine.read_reals(0), mine.read_reals(1));
    return encode_reals(arguments.output, results);
  });
}

DEVICE reals compute_functions(uint32_t operation, const reals &a, const reals &b) {
  switch (operation) {
    case HIP_RSQRT: return EACH(double, reciprocal_root(x));
    case HIP_EXP: return EACH(double, exponentiate(x).value);
    case HIP_EXPM1: return EACH(double, exponentiate(x).minus_one);
    case HIP_LOG: return EACH(double, logarithm(x));
    case HIP_LOG1P: return EACH(double, logarithm_of_one_plus(x));
    case HIP_LOGISTIC: return EACH(double, logistic(x));
    case HIP_TANH: return EACH(double, hyperbolic_tangent(x));
    case HIP_SINE:
    case HIP_COSINE: return EACH(double, sine(x, operation == HIP_COSINE));
    case HIP_POWER: return EACH(double, power(x, y));
    case HIP_ERF: return EACH(double, error_function(x));
    default: __builtin_unreachable();
  }
}

KERNEL void map_function(hip_map_arguments arguments) {
  map(arguments, [&](const share &mine) {
    reals results = compute_functions(arguments.operation, mine.read_reals(0), mine.read_reals(1));
    return encode_reals(arguments.output, results);
  });
}

// As XLA has it, x / 0 is all ones and x % 0 is x.
DEVICE uint64_t divide(uint64_t x, uint64_t y, bool is_signed, bool wants_remainder) {
  bool x_is_negative = is_signed && int64_t(x) < 0, y_is_negative = is_signed && int64_t(y) < 0;
  uint64_t size = (x_is_negative ? -x : x) / (y == 0 ? 1 : y_is_negative ? -y : y);
  uint64_t quotient = y == 0 ? ~uint64_t(0) : x_is_negative != y_is_negative ? -size : size;
  return wants_remainder ? x - quotient * y : quotient;
}

DEVICE codes compute_integers(const hip_map_arguments &arguments, const codes &a, const codes &b) {
  const hip_operand &from = arguments.inputs[0];
  uint64_t bias = order_bias(from), bits = 8 * from.bytes;
  uint64_t ones = from.format == HIP_BOOL ? 1 : ~uint64_t(0) >> (64 - bits);
  switch (arguments.operation) {
    case HIP_ADD: return EACH(uint64_t, x + y);
    case HIP_SUBTRACT: return EACH(uint64_t, x - y);
    case HIP_MULTIPLY: return EACH(uint64_t, x * y);
    case HIP_DIVIDE:
    case HIP_REMAINDER:
      return EACH(uint64_t, divide(x, y, bias, arguments.operation == HIP_REMAINDER));
    case HIP_MAXIMUM: return EACH(uint64_t, (x ^ bias) > (y ^ bias) ? x : y);
    case HIP_MINIMUM: return EACH(uint64_t, (x ^ bias) < (y ^ bias) ? x : y);
    case HIP_NEGATE: return EACH(uint64_t, -x);
    case HIP_ABS: return EACH(uint64_t, int64_t(x) < 0 ? -x : x);
    case HIP_SIGN: return EACH(uint64_t, int64_t(x) < 0 ? -1 : x != 0);
    case HIP_COMPARE: return EACH(uint64_t, holds(arguments.relations, x ^ bias, y ^ bias));
    case HIP_AND: return EACH(uint64_t, x & y);
    case HIP_OR: return EACH(uint64_t, x | y);
    case HIP_XOR: return EACH(uint64_t, x ^ y);
    case HIP_NOT: return EACH(uint64_t, x ^ ones);
    case HIP_SHIFT_LEFT: return EACH(uint64_t, y < bits ? x << y : 0);
    case HIP_SHIFT_RIGHT_LOGICAL: return EACH(uint64_t, y < bits ? (x & ones) >> y : 0);
    case HIP_SHIFT_RIGHT_ARITHMETIC:
      return EACH(uint64_t, sign_extend(x, from.bytes) >> least(y, uint64_t(63)));
    default: __builtin_unreachable();
  }
}

KERNEL void map_integer(hip_map_arguments arguments) {
  map(arguments, [&](const share &mine) {
    codes results = compute_integers(arguments, mine.read_integers(0), mine.read_integers(1));
    return encode_integers(arguments.output, results);
  });
}
