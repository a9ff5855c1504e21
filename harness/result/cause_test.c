#include "base/testing.h"

#include "base/macros.h"
#include "result/cause.h"

#define FFT_ERROR "/tmp/x1/in.mlir:3:8: error: failed to legalize operation 'stablehlo.fft'"

static void a_cause_leaves_out_what_varies(void **state) {
  (void)state;
  static const char *const examples[][2] = {
      {"iree-compile exited with 1\n" FFT_ERROR "\n  %0 = fft",
       "failed to legalize operation 'stablehlo.fft'"},
      {"output 0: 3 of 128 elements differ, by -1.5e-03\n  [4]: 1",
       "output *: * of * elements differ, by"},
      {"cannot load /tmp/ab12/m.vmfb for f8E4M3FN on 4x4xi8",
       "cannot load * for f8E4M3FN on 4x4xi8"},
      {"model.mlir:41:8: no such op", "* no such op"},
      {"SIGABRT\nopt: A.cpp:12: f(): Assertion `rank > 0' failed.", "Assertion `rank > *' failed."},
      {"", ""},
  };
  for (int i = 0; i < IRG_COUNT_OF(examples); i++) {
    char *cause = irg_cause_of(examples[i][0], IRG_CAUSE_OF_ONE_CASE);
    assert_string_equal(cause, examples[i][1]);
    free(cause);
  }
  assert_false(irg_cause_matches("b*a", "ab"));
}

static void failures_of_one_cause_may_differ_in_places_and_sizes(void **state) {
  (void)state;
  static const struct {
    const char *a, *b;
    bool are_one;
  } examples[] = {
      {"a.mlir:2:8: error: no tile for 4x8xf32", "b.mlir:9:1: error: no tile for 16xf32", true},
      {"a.mlir: error: <stdin>:3:4: error: no tile", "no tile", true},
      {"fusion_3 took 12ms", "fusion_41 took 7ms", true},
      {"no tile for 4xf32", "no tile for 4xf16", false},
      {"no kernel for add/sub", "no kernel for f32/f64", false},
      {"ValueError: bad", "TypeError: bad", false},
      {"no pattern: internal error: see the log", "deadlock: internal error: see the log", false},
      {"cannot lower add\nerror: it failed", "out of registers\nerror: it failed", false},
  };
  for (int i = 0; i < IRG_COUNT_OF(examples); i++) {
    char *a = irg_cause_of(examples[i].a, IRG_CAUSE_ACROSS_CASES);
    char *b = irg_cause_of(examples[i].b, IRG_CAUSE_ACROSS_CASES);
    if ((strcmp(a, b) == 0) != examples[i].are_one) irg_test_fail("\"%s\" and \"%s\"", a, b);
    free(a);
    free(b);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cause_leaves_out_what_varies),
      cmocka_unit_test(failures_of_one_cause_may_differ_in_places_and_sizes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
