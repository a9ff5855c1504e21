#include "cli/testing/sandbox.h"

#define RUN_EXPECTING "run", "double", "--no-db", "--no-bench", "--expect", "known.json"

static void a_known_compile_error_that_becomes_a_wrong_result_is_news(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "double", 4);
  const char *broken = irg_sandbox_format(box, "b=%s", irg_unruly(box, "does=fail,in=compile"));
  assert_irgate(box, 2, RUN_EXPECTING, "--backend", broken);
  assert_contains(box->err, "known.json");
  assert_irgate(box, 0, RUN_EXPECTING, "--backend", broken, "--update-expect");
  assert_irgate(box, 0, RUN_EXPECTING, "--backend", broken);

  assert_irgate(box, 1, RUN_EXPECTING, "--backend", "b=faulty:fault=zeros");
  assert_contains(box->out, "expected error in compile, but got fail in compare");
  assert_irgate(box, 1, RUN_EXPECTING, "--backend", "b=faulty", "--allow", "error");
  assert_contains(box->out, "but it passed");

  assert_irgate(box, 0, RUN_EXPECTING, "--backend", "b=faulty", "--update-expect");
  assert_irgate(box, 1, RUN_EXPECTING, "--backend", broken);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_known_compile_error_that_becomes_a_wrong_result_is_news),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
