// Expressions that are compiled for both the host and the card, so that the host's processor says
// what the card's instructions must give. Each runs on the vector unit, and on the scalar unit
// where that can do it.
#include "program.h"

enum { COUNT = 512 };

template <typename T>
BOTH T from_bits(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

// All NaNs are alike.
template <typename T>
BOTH uint64_t to_bits(T value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  if constexpr (__is_floating_point(T)) return value != value ? 1 : bits;
  return bits;
}

template <typename T, typename Function>
BOTH uint64_t apply(Function function, const uint64_t *inputs) {
  return to_bits(
      function(from_bits<T>(inputs[0]), from_bits<T>(inputs[1]), from_bits<T>(inputs[2])));
}

template <typename T, bool IS_UNIFORM, typename Function>
KERNEL evaluate(Function function, const uint64_t *__restrict inputs,
                uint64_t *__restrict outputs) {
  uint32_t i = IS_UNIFORM ? __builtin_amdgcn_workgroup_id_x() : thread_index();
  outputs[i] = apply<T>(function, inputs + 3 * i);
}

// Any bits, small numbers, or what is next to a power of two.
static uint64_t draw(size_t bytes) {
  uint64_t bits = draw_bits(), kind = draw_bits() % 8;
  return kind < 4   ? bits
         : kind < 6 ? bits >> draw_bits() % 64
                    : (uint64_t(kind - 6) << bits % (8 * bytes)) - bits / 64 % 3;
}

template <typename T, typename Function>
static void check(const char *what, Function function) {
  managed<uint64_t> inputs(3 * COUNT), outputs(2 * COUNT);
  for (int i = 0; i < 3 * COUNT; i++) inputs.at[i] = draw(sizeof(T));
  evaluate<T, false><<<1, COUNT>>>(function, inputs.at, outputs.at);
  evaluate<T, true><<<COUNT, 1>>>(function, inputs.at, outputs.at + COUNT);
  finish(what);
  for (int i = 0; i < 2 * COUNT; i++)
    expect_equal(what, i, outputs.at[i], apply<T>(function, inputs.at + i % COUNT * 3));
}

#define CHECK(expression) check<T>(#expression, [] BOTH(T a, T b, T c) { return expression; })
#define MIN(x, y) __builtin_elementwise_min(x, y)
#define MAX(x, y) __builtin_elementwise_max(x, y)

template <typename T>
static void check_integers() {
  constexpr int BITS = 8 * sizeof(T);
  CHECK(T(a * b + c - (a ^ ~b)));
  CHECK(T(T(a << (b & (BITS - 1))) + (a >> (c & (BITS - 1)))));
  CHECK(T(b == 0 || b == T(-1) ? c : a / b + 3 * (a % b)));
  CHECK(T(a / 7 + b % 10 + (c >> 3 & 31)));
  CHECK(T((a & b) | (~a & c)));
  CHECK((a < b) + 2 * (b >= c) + 4 * (a != c));
  CHECK(T(MIN(MIN(a, b), c) + 3 * MAX(MIN(a, b), MIN(MAX(a, b), c))));
  CHECK(uint64_t(a) * uint64_t(b) + uint64_t(c));
  CHECK(uint64_t((__int128)a * b >> BITS));
  CHECK(a ? __builtin_clzll(a) + 64 * __builtin_ctzll(a) + 4096 * __builtin_popcountll(b) : -1);
  CHECK(__builtin_bswap32(a) ^ __builtin_rotateleft32(b, c) ^ __builtin_bitreverse32(c));
  CHECK(float(a));
  CHECK(double(a));
}

template <typename T>
static void check_pairs() {
  CHECK(a * b + c);
  CHECK(a.yx - b.xx);
  CHECK(MAX(MIN(a, b), c));
  CHECK((a << (b & 15)) + (a >> (c & 15)));
  CHECK(__builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(b, c));
}

template <typename T>
static void check_reals() {
  CHECK(T(T(a * b) - c));
  CHECK(T(a / b));
  CHECK(T(-__builtin_elementwise_abs(a) + b));
  CHECK(__builtin_elementwise_sqrt(a));
  CHECK(T(__builtin_elementwise_floor(a) - __builtin_elementwise_ceil(b)));
  CHECK(T(__builtin_elementwise_rint(a) - __builtin_elementwise_trunc(b)));
  CHECK(a != a || b != b || a == b ? c : T(MIN(a, b) - MAX(a, b)));
  CHECK((a < b) + 2 * !(b >= c) + 4 * (a != c) + 8 * __builtin_isnormal(a) +
        16 * __builtin_isinf(b));
  CHECK(a > -30000 && a < 30000 ? int(a) + int64_t(a * T(1.5)) : 0);
  CHECK(_Float16(float(a)));
  CHECK(float(a) + double(b));
}

template <typename T>
static void check_fused() {
  CHECK(__builtin_elementwise_fma(a, b, c));
  CHECK(T(__builtin_ldexp(a, from_bits<int8_t>(to_bits(b)))));
}

// One element at a time, since a NaN among them would not be seen as one.
template <typename T>
static void check_real_pairs() {
  CHECK(((a + b.yx) * -c).x + ((a + b.yx) * -c).y);
  CHECK(__builtin_fmaf(a.x, b.y, float(c.y)));
}

extern "C" void check_arithmetic() {
  check_integers<int8_t>();
  check_integers<uint16_t>();
  check_integers<int16_t>();
  check_integers<uint32_t>();
  check_integers<int32_t>();
  check_integers<uint64_t>();
  check_integers<int64_t>();
  check_pairs<vector<int16_t, 2>>();
  check_pairs<vector<uint16_t, 2>>();
  check_reals<_Float16>();
  check_reals<float>();
  check_reals<double>();
  check_fused<float>();
  check_fused<double>();
  check_real_pairs<vector<_Float16, 2>>();
  check_real_pairs<vector<float, 2>>();
}
