// What has no twin on the host: lanes and waves that work together, and the card's kinds of memory.
#include "program.h"

enum { LANES = 64 };

// Runs it on one wave, and expects of each lane what `expected` says.
#define CHECK_LANES(on_card, expected)                          \
  check_lanes(                                                  \
      #on_card, [] DEVICE(int lane) -> int { return on_card; }, \
      [](int lane) -> int { return expected; })

template <typename Function>
KERNEL on_lanes(Function function, int *results) {
  results[thread_index()] = function(thread_index());
}

template <typename Function, typename Expectation>
static void check_lanes(const char *what, Function function, Expectation expected) {
  managed<int> results(LANES);
  on_lanes<<<1, LANES>>>(function, results.at);
  finish(what);
  for (int lane = 0; lane < LANES; lane++)
    expect_equal(what, lane, results.at[lane], expected(lane));
}

#define DPP(old, value, control, rows, banks, reads_zero) \
  __builtin_amdgcn_update_dpp(old, value, control, rows, banks, reads_zero)

// The scan that LLVM's own atomic optimiser emits.
DEVICE static int running_sum(int x) {
  x += DPP(0, x, 0x111, 0xF, 0xF, false);
  x += DPP(0, x, 0x112, 0xF, 0xF, false);
  x += DPP(0, x, 0x114, 0xF, 0xF, false);
  x += DPP(0, x, 0x118, 0xF, 0xF, false);
  x += DPP(0, x, 0x142, 0xA, 0xF, false);
  return x + DPP(0, x, 0x143, 0xC, 0xF, false);
}

DEVICE static int odd_lanes_below(int lane) {
  uint64_t odd = __builtin_amdgcn_ballot_w64(lane & 1);
  return __builtin_amdgcn_mbcnt_hi(odd >> 32, __builtin_amdgcn_mbcnt_lo(odd, 0));
}

extern "C" void check_cross_lane() {
  CHECK_LANES(running_sum(lane), lane * (lane + 1) / 2);
  CHECK_LANES(DPP(-1, lane, 0x1B, 0xF, 0xF, false), lane ^ 3);
  CHECK_LANES(DPP(-1, lane, 0x102, 0xF, 0xF, false), lane % 16 < 14 ? lane + 2 : -1);
  CHECK_LANES(DPP(-1, lane, 0x102, 0xF, 0x7, true), lane % 16 < 12 ? lane + 2 : -1);
  CHECK_LANES(DPP(-1, lane, 0x121, 0xF, 0xF, false), lane % 16 ? lane - 1 : lane + 15);
  CHECK_LANES(DPP(-1, lane + 1, 0x138, 0xF, 0xF, true), lane);
  CHECK_LANES(DPP(-1, lane, 0x140, 0xF, 0xF, false), lane / 16 * 16 + 15 - lane % 16);
  CHECK_LANES(__builtin_amdgcn_ds_swizzle(lane, 0x101F), lane ^ 4);
  CHECK_LANES(__builtin_amdgcn_ds_bpermute(4 * (lane + 5), lane), (lane + 5) % LANES);
  CHECK_LANES(__builtin_amdgcn_ds_permute(4 * (lane + 5), lane), (lane + LANES - 5) % LANES);
  CHECK_LANES(__builtin_amdgcn_readlane(lane * lane, 9), 81);
  CHECK_LANES(odd_lanes_below(lane), lane / 2);
}

// Lane l brings `EACH` elements of row or column l % SIDE, as AMD's matrix instruction calculator
// has it.
template <int SIDE, int EACH, typename Element, typename Sum, typename Function>
KERNEL multiply(Function instruction, const int *a, const int *b, int *d) {
  constexpr int DEPTH = EACH * LANES / SIDE, WORDS = SIDE * SIDE / LANES;
  int lane = thread_index(), group = lane / SIDE;
  vector<Element, EACH> left, right;
  for (int e = 0; e < EACH; e++) {
    left[e] = Element(a[lane % SIDE * DEPTH + group * EACH + e]);
    right[e] = Element(b[(group * EACH + e) * SIDE + lane % SIDE]);
  }
  auto sums = instruction(left, right, vector<Sum, WORDS>(1));
  for (int r = 0; r < WORDS; r++) {
    int row = sizeof(Sum) == 8 ? 4 * r + group : (SIDE == 32 ? 8 * (r / 4) : 0) + 4 * group + r % 4;
    d[row * SIDE + lane % SIDE] = int(sums[r]);
  }
}

template <int SIDE, int EACH, typename Element, typename Sum, typename Function>
static void check_product(const char *what, Function instruction) {
  constexpr int DEPTH = EACH * LANES / SIDE;
  managed<int> a(SIDE * DEPTH), b(SIDE * DEPTH), d(SIDE * SIDE);
  for (int i = 0; i < SIDE * DEPTH; i++)
    a.at[i] = int(draw_bits() % 31) - 15, b.at[i] = int(draw_bits() % 31) - 15;
  multiply<SIDE, EACH, Element, Sum><<<1, LANES>>>(instruction, a.at, b.at, d.at);
  finish(what);
  for (int i = 0; i < SIDE * SIDE; i++) {
    int sum = 1;
    for (int k = 0; k < DEPTH; k++) sum += a.at[i / SIDE * DEPTH + k] * b.at[k * SIDE + i % SIDE];
    expect_equal(what, i, d.at[i], sum);
  }
}

#define CHECK_PRODUCT(name, SIDE, EACH, Element, Operand, Sum)                       \
  check_product<SIDE, EACH, Element, Sum>(#name, [] DEVICE(auto a, auto b, auto c) { \
    return __builtin_amdgcn_mfma_##name(__builtin_bit_cast(Operand, a),              \
                                        __builtin_bit_cast(Operand, b), c, 0, 0, 0); \
  })

extern "C" void check_matrices() {
  using halves = vector<_Float16, 4>;
  using singles = vector<float, 2>;
  CHECK_PRODUCT(f32_16x16x4f32, 16, 1, float, float, float);
  CHECK_PRODUCT(f32_16x16x8_xf32, 16, 2, float, singles, float);
  CHECK_PRODUCT(f32_32x32x4_xf32, 32, 2, float, singles, float);
  CHECK_PRODUCT(f32_16x16x16f16, 16, 4, _Float16, halves, float);
  CHECK_PRODUCT(i32_16x16x32_i8, 16, 8, int8_t, int64_t, int);
  CHECK_PRODUCT(f64_16x16x4f64, 16, 1, double, double, double);
}

DEVICE int weights[8];

// Its pointer may lead to any kind of memory.
DEVICE __attribute__((noinline)) static int weigh(const int *values, int index) {
  return values[index] * weights[index];
}

struct totals {
  int sum, largest;
  float count;
};

KERNEL use_every_memory(const int *table, totals *all) {
  extern SHARED int shared[];
  int thread = thread_index() +
               4 * (__builtin_amdgcn_workitem_id_y() + 5 * __builtin_amdgcn_workitem_id_z());
  int own[8];
  for (int i = 0; i < 8; i++) own[i] = thread + i;
  if (thread < 8)
    shared[thread] = __builtin_amdgcn_workgroup_id_y() + __builtin_amdgcn_workgroup_size_z();
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  int value = weigh(thread % 3 == 0 ? own : thread % 3 == 1 ? shared : table, thread % 8);
  __atomic_fetch_add(&all->sum, value, __ATOMIC_SEQ_CST);
  __atomic_fetch_max(&all->largest, value, __ATOMIC_RELAXED);
  __atomic_fetch_add(&all->count, 1.0f, __ATOMIC_RELAXED);
}

extern "C" void check_memory() {
  const int factors[8] = {3, -1, 4, 1, -5, 9, 2, 6};
  hipMemcpyToSymbol(weights, factors, sizeof factors, 0, 1);
  managed<int> table(8);
  managed<totals> all(1);
  totals expected = *all.at = {};
  for (int i = 0; i < 8; i++) table.at[i] = 100 + i;
  use_every_memory<<<dim3(1, 9), dim3(4, 5, 7), 8 * sizeof(int)>>>(table.at, all.at);
  finish("memory");
  for (int i = 0; i < 9 * 140; i++) {
    int thread = i % 140, index = thread % 8;
    int value = (thread % 3 == 0   ? thread + index
                 : thread % 3 == 1 ? i / 140 + 7
                                   : 100 + index) *
                factors[index];
    expected = {expected.sum + value, value > expected.largest ? value : expected.largest,
                expected.count + 1};
  }
  expect_equal("sum", 0, all.at->sum, expected.sum);
  expect_equal("largest", 0, all.at->largest, expected.largest);
  expect_equal("count", 0, int(all.at->count), int(expected.count));
}
