#include "result/breakdown.h"

#include "base/testing.h"

static json_t *kernel(const char *name, int ns) {
  return json_pack("{ss si si}", "name", name, "calls", 1, "ns", ns);
}

static void kernels_are_paired_though_their_numbers_shift(void **state) {
  (void)state;
  json_t *before = json_pack("[oooo]", kernel("f_dispatch_0_matmul", 10), kernel("fusion.1", 5),
                             kernel("fusion.2", 7), kernel("gone", 3));
  json_t *after = json_pack("[oooo]", kernel("f_dispatch_0_pack", 4), kernel("fusion.9", 6),
                            kernel("f_dispatch_1_matmul", 90), kernel("fusion.1", 5));
  json_t *rows = irg_breakdowns_side_by_side(before, after);
  const struct {
    const char *name;
    int before_ns;
  } expected[] = {{"f_dispatch_1_matmul", 10},
                  {"f_dispatch_0_pack", 0},
                  {"fusion.1", 5},
                  {"fusion.9", 7},
                  {"gone", 3}};
  assert_int_equal(json_array_size(rows), IRG_COUNT_OF(expected));
  for (int i = 0; i < IRG_COUNT_OF(expected); i++) {
    assert_string_equal(irg_json_get_text(json_array_get(rows, i), "name"), expected[i].name);
    assert_int_equal(irg_json_get_integer(json_array_get(rows, i), "before_ns"),
                     expected[i].before_ns);
  }
  json_decref(rows);
  json_decref(after);
  json_decref(before);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(kernels_are_paired_though_their_numbers_shift)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
