#include "base/testing.h"

#include <signal.h>

#include "backends/adapter/complaint.h"
#include "base/random.h"

static void the_first_diagnostic_is_the_first_line(void **state) {
  (void)state;
  static const struct {
    const char *output, *message;
    int line;
  } cases[] = {
      {"x.mlir:1:1: warning: an error: of no account\n"
       "failed to translate executables\n"
       "<source>:45778:10: error: 'func.func' op failed to distribute\r\n"
       "<source>:9:1: error: a later one\n",
       "'func.func' op failed to distribute", 45778},
      {"/tmp/a b/" IRG_ORIGINAL_FILE ":7:3: error: no good\n", "no good", 7},
      {"model.py:7:3: error: at a place of the producer's\n", "at a place of the producer's", 0},
      {"UNKNOWN: -:4:2: error: no such op", "no such op", 0},
      {"UNKNOWN: loc(\"<source>\":5:2): error: no such op", "no such op", 5},
      {"<source>:3:8: error: failed to legalize it: %0 = \"a.b\"() : () -> i1",
       "failed to legalize it", 3},
      {"iree-lld: error: undefined symbol: atan2\n>>> referenced by", "undefined symbol: atan2", 0},
      {"LLVM ERROR: out of memory\n", "LLVM ERROR: out of memory", 0},
      {"I1225 08:35:51.4 1 client.cc:5] fine\nF1225 08:35:51.5 1 shape.cc:57] Check failed: n > 0",
       "Check failed: n > 0", 0},
      {"EXEC @main\nc/hal/buffer.c:67: OUT_OF_RANGE; too far; while running; `sync func @main()`",
       "OUT_OF_RANGE; too far; while running", 0},
      {"INTERNAL: nothing that we know\nbut more", "INTERNAL: nothing that we know\nbut more", 0},
      {"error: \033[31mred", "\\x1B[31mred", 0},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    irg_complaint complaint = {0};
    assert_false(irg_complain_of_text(&complaint, irg_view_of(cases[i].output)));
    assert_string_equal(complaint.error.message, cases[i].message);
    assert_int_equal(complaint.error.location.line, cases[i].line);
    assert_int_equal(complaint.error.kind, IRG_ERROR_INVALID);
  }
}

static void only_a_missing_op_is_unsupported(void **state) {
  (void)state;
  irg_complaint complaint = {0};
  irg_complain_of_text(&complaint, irg_view_of("error: failed to legalize operation 'chlo.zeta'"));
  assert_int_equal(complaint.error.kind, IRG_ERROR_UNSUPPORTED);
  irg_complain_of_text(&complaint, irg_view_of("error: failed to legalize operation 'arith.addf'"));
  assert_int_equal(complaint.error.kind, IRG_ERROR_INVALID);
  irg_complain_of_status(&complaint, irg_view_of("UNIMPLEMENTED: cbrt of complex"));
  assert_true(complaint.error.kind == IRG_ERROR_UNSUPPORTED && complaint.unreadable);
  irg_complain_of_status(&complaint, irg_view_of("INTERNAL: a pass failed"));
  assert_true(complaint.error.kind == IRG_ERROR_INVALID && !complaint.unreadable);
}

static void a_launcher_does_not_hide_a_crash(void **state) {
  (void)state;
  static const struct {
    int exit_code;
    bool crashed;
  } cases[] = {{1, false}, {255, false}, {128 + SIGSEGV, true}, {256 - SIGABRT, true}};
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    irg_complaint complaint = {0};
    irg_complain_of_process(&complaint, "tool", &(irg_subprocess){.exit_code = cases[i].exit_code});
    assert_int_equal(complaint.crashed, cases[i].crashed);
  }
}

static void any_output_gives_printable_text(void **state) {
  (void)state;
  static const char *const pieces[] = {"error: ", "; ",       "ABORTED", "\n",          "F1",
                                       "] ",      "<source>", ":",       "99999999999", "\xff",
                                       "\a",      " ",        ": %"};
  irg_random random = {7};
  for (int round = 0; round < 3000; round++) {
    irg_subprocess process = {.exit_code = 1};
    for (int64_t left = irg_random_between(&random, 0, 12); left > 0; left--) {
      irg_text_append(&process.log,
                      pieces[irg_random_between(&random, 0, IRG_COUNT_OF(pieces) - 1)]);
    }
    irg_complaint complaint = {0};
    irg_complain_of_process(&complaint, "tool", &process);
    assert_null(strpbrk(complaint.error.message, "\xff\a"));
    assert_true(complaint.error.location.line >= 0);
    irg_subprocess_free(&process);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_first_diagnostic_is_the_first_line),
      cmocka_unit_test(only_a_missing_op_is_unsupported),
      cmocka_unit_test(a_launcher_does_not_hide_a_crash),
      cmocka_unit_test(any_output_gives_printable_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
