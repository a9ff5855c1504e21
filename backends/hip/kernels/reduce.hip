// Reductions over any dimensions, in f64 or 64-bit integers. Each thread works out its terms and
// folds them four at a time, and then the threads of a group fold their totals through LDS.
#include "program.h"

template <int N>
DEVICE several<uint64_t, N> widen(hip_type type, const several<uint64_t, N> &codes) {
  if (!is_real(type)) return decode_integers(type, codes);
  return each([](double value) { return bits_as<uint64_t>(value); }, decode_reals(type, codes));
}

DEVICE several<uint64_t, 1> narrow(hip_type type, uint64_t total) {
  return is_real(type) ? encode_reals(type, several<double, 1>{bits_as<double>(total)})
                       : encode_integers(type, several<uint64_t, 1>{total});
}

DEVICE double fold_reals(uint32_t operation, double a, double b) {
  switch (operation) {
    case HIP_ADD: return a + b;
    case HIP_MULTIPLY: return a * b;
    case HIP_MAXIMUM: return maximum(a, b);
    default: return minimum(a, b);
  }
}

DEVICE uint64_t fold(const hip_reduce_arguments &arguments, uint64_t a, uint64_t b) {
  if (is_real(arguments.term_type))
    return bits_as<uint64_t>(
        fold_reals(arguments.operation, bits_as<double>(a), bits_as<double>(b)));
  uint64_t bias = order_bias(arguments.term_type);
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

DEVICE uint64_t fold_terms(const hip_reduce_arguments &arguments, position output, uint32_t first,
                           uint32_t end, uint32_t step) {
  uint64_t total = arguments.identity;
  for (uint32_t index = first; index < end; index += step) {
    share mine(arguments.terms, index, output);
    codes terms = widen(arguments.term_type, run(arguments.terms, mine));
    UNROLL for (uint32_t i = 0; i < HIP_MAP_WIDTH; i++) total =
        fold(arguments, total, i < mine.count ? terms.at[i] : arguments.identity);
  }
  return total;
}

KERNEL __attribute__((amdgpu_waves_per_eu(2))) void reduce(hip_reduce_arguments arguments) {
  SHARED uint64_t totals[HIP_THREADS];
  uint32_t thread = thread_index(), size = 1 << arguments.group_shift, member = thread & (size - 1);
  uint32_t segment = __builtin_amdgcn_workgroup_id_y();
  uint32_t output = (group_index() * HIP_THREADS + thread) >> arguments.group_shift;
  bool is_wanted = output < arguments.outputs.count;

  uint32_t first = segment * arguments.segment_length;
  uint32_t end =
      is_wanted ? least(first + arguments.segment_length, arguments.terms.space.count) : 0;
  uint64_t total =
      fold_terms(arguments, locate(arguments.outputs, output), first + member, end, size);

  for (uint32_t half = size / 2; half > 0; half /= 2) {
    if (member >= half && member < 2 * half) totals[thread] = total;
    synchronize();
    if (member < half) total = fold(arguments, total, totals[thread + half]);
  }
  if (!is_wanted || member != 0) return;
  if (arguments.initial.address) {
    auto initial = load_codes(arguments.initial, several<int32_t, 1>{0});
    total = fold(arguments, widen(arguments.term_type, initial).at[0], total);
  }
  int32_t place = output * arguments.segment_count + segment;
  store_codes(arguments.output, several<int32_t, 1>{place}, narrow(arguments.output_type, total));
}
