// Reductions over any dimensions, in f64 or 64-bit integers. Each thread folds its terms four at a
// time, and then the threads of a group fold their totals through LDS.
#include "elements.h"

constexpr int WIDTH = HIP_MAP_WIDTH;

struct real_domain {
  using value = double;

  template <int N>
  static DEVICE auto decode(const hip_operand &from, const several<uint64_t, N> &codes) {
    return decode_reals(from, codes);
  }

  static DEVICE auto encode(const hip_operand &to, value total) {
    return encode_reals(to, several<value, 1>{total});
  }

  static DEVICE value fold(const hip_reduce_arguments &arguments, value a, value b) {
    switch (arguments.operation) {
      case HIP_ADD: return a + b;
      case HIP_MULTIPLY: return a * b;
      case HIP_MAXIMUM: return maximum(a, b);
      default: return minimum(a, b);
    }
  }
};

struct integer_domain {
  using value = uint64_t;

  template <int N>
  static DEVICE auto decode(const hip_operand &from, const several<uint64_t, N> &codes) {
    return decode_integers(from, codes);
  }

  static DEVICE auto encode(const hip_operand &to, value total) {
    return encode_integers(to, several<value, 1>{total});
  }

  static DEVICE value fold(const hip_reduce_arguments &arguments, value a, value b) {
    uint64_t bias = order_bias(arguments.input);
    switch (arguments.operation) {
      case HIP_ADD: return a + b;
      case HIP_MULTIPLY: return a * b;
      case HIP_MAXIMUM: return (a ^ bias) > (b ^ bias) ? a : b;
      case HIP_MINIMUM: return (a ^ bias) < (b ^ bias) ? a : b;
      case HIP_AND: return a & b;
      case HIP_OR: return a | b;
      default: return a ^ b;
    }
  }
};

template <typename Domain>
DEVICE auto fold_terms(const hip_reduce_arguments &arguments, int32_t start, uint32_t first,
                       uint32_t end, uint32_t step) {
  auto total = bits_as<typename Domain::value>(arguments.identity);
  for (uint32_t term = first; term < end; term += step) {
    several<int32_t, WIDTH> offsets;
    UNROLL for (int i = 0; i < WIDTH; i++) {
      position at = locate(arguments.terms, least(term + i, end - 1));
      offsets.at[i] = start + offset_of(at, arguments.term_strides);
    }
    auto values = Domain::decode(arguments.input, load_codes(arguments.input, offsets));
    UNROLL for (int i = 0; i < WIDTH; i++) {
      auto folded = Domain::fold(arguments, total, values.at[i]);
      total = term + i < end ? folded : total;
    }
  }
  return total;
}

template <typename Domain>
DEVICE void reduce(const hip_reduce_arguments &arguments) {
  SHARED typename Domain::value totals[HIP_THREADS];
  uint32_t thread = thread_index(), size = 1 << arguments.group_shift, member = thread & (size - 1);
  uint32_t segment = __builtin_amdgcn_workgroup_id_y();
  uint32_t output = (group_index() * HIP_THREADS + thread) >> arguments.group_shift;
  bool is_wanted = output < arguments.outputs.count;

  uint32_t first = segment * arguments.segment_length;
  uint32_t end = is_wanted ? least(first + arguments.segment_length, arguments.terms.count) : 0;
  int32_t start = offset_of(locate(arguments.outputs, output), arguments.input.strides);
  auto total = fold_terms<Domain>(arguments, start, first + member * WIDTH, end, size * WIDTH);

  for (uint32_t half = size / 2; half > 0; half /= 2) {
    if (member >= half && member < 2 * half) totals[thread] = total;
    synchronize();
    if (member < half) total = Domain::fold(arguments, total, totals[thread + half]);
  }
  if (!is_wanted || member != 0) return;
  if (arguments.has_initial) {
    auto initial = load_codes(arguments.initial, several<int32_t, 1>{0});
    total = Domain::fold(arguments, Domain::decode(arguments.initial, initial).at[0], total);
  }
  int32_t place = output * arguments.output.strides[0] + segment;
  store_codes(arguments.output, several<int32_t, 1>{place},
              Domain::encode(arguments.output, total));
}

KERNEL void reduce_real(hip_reduce_arguments arguments) { reduce<real_domain>(arguments); }
KERNEL void reduce_integer(hip_reduce_arguments arguments) { reduce<integer_domain>(arguments); }
