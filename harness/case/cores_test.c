// A program that is large enough for every part of a verdict to use threads.
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case/sitting_testing.h"

static const char layers[] =
    "!x = tensor<400x384xbf16>\n!w = tensor<384x384xbf16>\n!s = tensor<bf16>\n!r = "
    "tensor<400xbf16>\n"
    "func.func @main(%x: !x, %u: !w, %v: !w) -> !x {\n"
    "  %0 = stablehlo.dot_general %x, %u, contracting_dims = [1] x [1] : (!x, !w) -> !x\n"
    "  %1 = stablehlo.tanh %0 : !x\n"
    "  %zero = stablehlo.constant dense<0.0> : !s\n"
    "  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.maximum across dimensions = [1]\n"
    "      : (!x, !s) -> !r\n"
    "  %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (!r) -> !x\n"
    "  %4 = stablehlo.multiply %1, %3 : !x\n"
    "  %5 = stablehlo.dot_general %4, %v, contracting_dims = [1] x [0] : (!x, !w) -> !x\n"
    "  return %5 : !x\n}";

static outcome sit_layers(void) {
  return sit(layers, (player){.options = {.input_sets = IRG_DEPTH_NONE, .stages = IRG_DEPTH_ALL}});
}

// A process counts its cores once, so the child must come first.
static void one_core_gives_the_verdict_of_all(void **state) {
  (void)state;
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  pid_t child = fork();
  if (child == 0) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0) _exit(1);
    outcome alone = sit_layers();
    _exit(write(ends[1], &alone, sizeof alone) != sizeof alone);
  }
  close(ends[1]);
  outcome alone;
  assert_int_equal(waitpid(child, NULL, 0), child);
  assert_int_equal(read(ends[0], &alone, sizeof alone), sizeof alone);
  close(ends[0]);

  outcome together = sit_layers();
  assert_int_equal(together.verdict.status, IRG_STATUS_PASS);
  assert_int_equal(together.stages, 2);
  assert_true(together.verdict.budget_used > 0);
  assert_true(together.verdict.budget_used == alone.verdict.budget_used);
  assert_true(together.verdict.widest_bound == alone.verdict.widest_bound);
  assert_true(together.verdict.detects == alone.verdict.detects);
  assert_string_equal(together.verdict.message, alone.verdict.message);
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(one_core_gives_the_verdict_of_all)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
