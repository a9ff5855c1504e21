// Each instruction set's tiles, on whole numbers, whose sums are exact in any order.
#include "base/testing.h"

#include "backends/cpu/runtime/gemm.h"
#include "base/random.h"

enum { MOST_M = 20, MOST_K = 800, MOST_N = 300, UNTOUCHED = 7777 };

typedef struct {
  cpu_gemm_scratch scratch;
  float lhs[MOST_M * MOST_K], rhs[MOST_K * MOST_N], out[MOST_M * MOST_N + 1];
  uint16_t narrow_rhs[MOST_K * MOST_N];
  float packed[MOST_K * (MOST_N + CPU_TILE_MOST_COLUMNS)];
} workspace;

static void check_product(const cpu_kernels *kernels, workspace *w, int seed) {
  irg_random random = irg_random_stream(seed, 0);
  int m = (int)irg_random_between(&random, 1, MOST_M);
  int k = (int)irg_random_between(&random, 1, seed % 5 ? 40 : MOST_K);
  int n = (int)irg_random_between(&random, 1, MOST_N);
  bool is_narrow = seed & 1;
  bool is_packed = seed & 4;
  int row = seed & 2 ? 1 : n;
  int column = seed & 2 ? k : 1;
  int bytes = is_narrow ? 2 : 4;
  cpu_blocking blocking = cpu_blocking_of(&kernels->tile, k, n, CPU_GEMM_MOST_DEPTH);
  cpu_gemm gemm = {
      .blocking = &blocking,
      .row_count = m,
      .end_column = n,
      .matrix = {is_narrow ? (char *)w->narrow_rhs : (char *)w->rhs,
                 row * bytes,
                 column * bytes,
                 bytes,
                 {is_narrow ? kernels->convert[IRG_BF16][IRG_F32] : NULL, IRG_BF16}},
      .packed = is_packed ? w->packed : NULL,
      .out = w->out,
  };
  for (int64_t block = 0; is_packed && block < cpu_block_count(&blocking); block++)
    cpu_pack_block(&blocking, &gemm.matrix, block, w->packed, &w->scratch);
  for (int i = 0; i < m; i++) w->scratch.rows[i] = (const char *)(w->lhs + i * k);
  for (int i = 0; i <= m * n; i++) w->out[i] = UNTOUCHED;
  cpu_gemm_run(&gemm, &w->scratch);

  for (int i = 0; i < m * n; i++) {
    float sum = 0;
    for (int t = 0; t < k; t++) sum += w->lhs[i / n * k + t] * w->rhs[t * row + i % n * column];
    if (w->out[i] != sum)
      irg_test_fail("seed %d: element %d is %g, not %g", seed, i, w->out[i], sum);
  }
  assert_true(w->out[m * n] == UNTOUCHED);
}

static void products_of_any_shape_and_layout_are_right(void **state) {
  static cpu_kernels kernels;
  static workspace w;
  irg_error error;
  if (!cpu_kernels_load(*state, &kernels, &error)) skip();
  irg_random random = irg_random_stream(0, 1);
  for (int i = 0; i < IRG_COUNT_OF(w.lhs); i++)
    w.lhs[i] = (float)irg_random_between(&random, -9, 9);
  for (int i = 0; i < IRG_COUNT_OF(w.rhs); i++)
    w.rhs[i] = (float)irg_random_between(&random, -9, 9);
  kernels.convert[IRG_F32][IRG_BF16](w.narrow_rhs, w.rhs, NULL, NULL, IRG_COUNT_OF(w.rhs),
                                     IRG_BF16);
  for (int seed = 0; seed < 120; seed++) check_product(&kernels, &w, seed);
}

#define TEST_FOR(isa) \
  cmocka_unit_test_prestate(products_of_any_shape_and_layout_are_right, (void *)isa)

int main(void) {
  const struct CMUnitTest tests[] = {TEST_FOR("generic"), TEST_FOR("avx2"), TEST_FOR("avx512")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
