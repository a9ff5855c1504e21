// Whatever goes wrong in one case costs that case alone, and its result says what happened.
#include "cli/testing/sandbox.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

// The middle one has 6 elements. With one job, the same worker sees all three.
static void write_three_cases(irg_sandbox *box) {
  irg_write_doubling_case(box, "s/a", 4);
  irg_write_doubling_case(box, "s/b", 6);
  irg_write_doubling_case(box, "s/c", 8);
}

static void a_misbehaving_backend_costs_one_case(void **state) {
  static const struct {
    const char *options, *status, *phase, *message;
  } deeds[] = {
      {"does=crash", "crash", "execute", "signal 15 (Terminated). Its last output:\n  last \\x1B["},
      {"does=crash,in=compile", "crash", "compile", "the backend crashed"},
      {"does=crash,in=release", "crash", "execute", "releasing the program: the backend crashed"},
      {"does=crash,after=3", "crash", "execute", "while being timed: the backend crashed"},
      {"does=exit", "crash", "execute", "exited with status 0"},
      {"does=garble", "crash", "execute", "wrote to descriptor 3"},
      {"does=hang", "timeout", "execute", "the backend timed out after 2 s"},
      {"does=flood,in=compile", "timeout", "compile", "more and more"},
      {"does=fail", "error", "execute", "no luck"},
      {"does=refuse,in=compile", "unsupported", "compile",
       "s/b/model.mlir:2:8: error: add is beyond me\n"},
      {"does=refuse,after=2", "error", "execute", "while being timed: add is beyond me"},
      {"does=reserve_nothing", "fail", "compare", "wrote nothing to output 0"},
      {"does=write_nothing", "fail", "compare", "wrote nothing to output 0 (6xf32)"},
      {"does=write_half", "fail", "compare", "left 3 of the 6 elements of output 0"},
      {"does=reserve_too_much", "error", "execute", "output 0: "},
      {"does=misshape", "fail", "compare", "6x1xf32"},
      {"does=mistype", "fail", "compare", "6xi32"},
      {"does=triple", "fail", "compare", "output 0"},
      {"does=triple,after=2", "fail", "compare", "after repeated executions: "},
  };
  irg_sandbox *box = *state;
  write_three_cases(box);
  for (int i = 0; i < IRG_COUNT_OF(deeds); i++) {
    const char *spec = irg_sandbox_format(box, "%s,size=6,%s", UNRULY, deeds[i].options);
    const char *timeout = strcmp(deeds[i].status, "timeout") == 0 ? "2" : "60";
    assert_irgate(box, 1, "run", "s", "--backend", spec, "--jobs", "1", "--timeout", timeout,
                  "--json", "-");
    const json_t *victim = irg_sandbox_result(box, "s/b");
    irg_assert_result(victim, deeds[i].status, deeds[i].phase, deeds[i].message);
    assert_null(json_object_get(victim, "latency_ns"));
    assert_false(irg_json_get_bool(victim, "expected"));
    irg_assert_result(irg_sandbox_result(box, "s/a"), "pass", "compare", "");
    irg_assert_result(irg_sandbox_result(box, "s/c"), "pass", "compare", "");
  }
}

static void one_backend_does_not_harm_another(void **state) {
  irg_sandbox *box = *state;
  write_three_cases(box);
  assert_irgate(box, 1, "run", "s", "--backend",
                irg_sandbox_format(box, "bad=%s,does=crash,after=3", UNRULY), "--backend",
                irg_sandbox_format(box, "good=%s", UNRULY));
  assert_string_equal(irg_sandbox_sql(box, "irgate.db",
                                      "SELECT backend, status, count(*), count(latency_ns) FROM "
                                      "measurements GROUP BY 1, 2"),
                      "bad|crash|3|0\ngood|pass|3|3");
}

static void a_backends_output_stays_out_of_ours(void **state) {
  irg_sandbox *box = *state;
  write_three_cases(box);
  assert_irgate(box, 0, "run", "s", "--backend", irg_unruly(box, "does=chatter,in=compile"),
                "--json", "-");
  assert_non_null(box->report);
  assert_null(strstr(box->err, "more than"));
}

static void a_crash_in_closing_is_a_warning(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "a", 4);
  assert_irgate(box, 0, "run", "a", "--backend", irg_unruly(box, "does=crash,in=close"));
  assert_contains(box->err, "warning: closing plugin: the backend crashed");
}

static void an_endless_program_costs_one_case(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("two.mlir",
                 "func.func @endless(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %0 = stablehlo.while(%v = %x) : tensor<4xf32> cond {\n"
                 "    %yes = stablehlo.constant dense<true> : tensor<i1>\n"
                 "    stablehlo.return %yes : tensor<i1>\n"
                 "  } do {\n"
                 "    %n = stablehlo.negate %v : tensor<4xf32>\n"
                 "    stablehlo.return %n : tensor<4xf32>\n"
                 "  }\n"
                 "  return %0 : tensor<4xf32>\n"
                 "}\n"
                 "func.func @twice(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %0 = stablehlo.add %x, %x : tensor<4xf32>\n"
                 "  return %0 : tensor<4xf32>\n"
                 "}\n");
  assert_irgate(box, 1, "run", "two.mlir", "--backend", UNRULY, "--timeout", "2", "--json", "-");
  irg_assert_result(irg_sandbox_result(box, "two#endless"), "timeout", "reference",
                    "reference engine timed out");
  irg_assert_result(irg_sandbox_result(box, "two#twice"), "pass", "compare", "");
}

static void a_bad_file_costs_one_case(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("s/empty.mlir", "");
  irg_write_multiples("s/binary.mlir", 64, 1);
  irg_write_text("s/malformed.mlir", "func.func @main() {\n  %0 = = \n  return\n}\n");
  irg_write_doubling_module(box, "s/sound.mlir", 4);
  assert_irgate(box, 1, "run", "s", "--backend", UNRULY, "--json", "-");
  irg_assert_result(irg_sandbox_result(box, "s/empty"), "error", "read", "empty");
  irg_assert_result(irg_sandbox_result(box, "s/binary"), "error", "read", "s/binary.mlir");
  irg_assert_result(irg_sandbox_result(box, "s/malformed"), "error", "read", "s/malformed.mlir:2:");
  irg_assert_result(irg_sandbox_result(box, "s/sound"), "pass", "compare", "");
}

// The backend and its child hold this FIFO open for as long as they live.
static int open_sign_of_life(void) {
  assert_int_equal(mkfifo("alive", 0600), 0);
  return open("alive", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

// Gives 1 once they have started, and then 0 once they are gone.
static ssize_t await_news(int sign_of_life) {
  assert_int_equal(poll(&(struct pollfd){sign_of_life, POLLIN, 0}, 1, 60000), 1);
  return read(sign_of_life, &(char){0}, 1);
}

static void a_crash_is_seen_though_a_child_lives_on(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "a", 4);
  int sign_of_life = open_sign_of_life();
  assert_irgate(box, 1, "run", "a", "--backend", irg_unruly(box, "does=fork_and_crash"), "--json",
                "-");
  irg_assert_result(irg_sandbox_result(box, "a"), "crash", "execute", "signal 15");
  assert_int_equal(await_news(sign_of_life), 1);
  assert_int_equal(await_news(sign_of_life), 0);
  close(sign_of_life);
}

static void a_killed_run_keeps_its_results_and_leaves_no_process(void **state) {
  irg_sandbox *box = *state;
  write_three_cases(box);
  int sign_of_life = open_sign_of_life();
  pid_t run =
      irg_sandbox_start(IRGATE_PROGRAM, IRG_WORDS("run", "s", "--jobs", "1", "--backend",
                                                  irg_unruly(box, "does=fork_and_hang,size=8")));
  assert_int_equal(await_news(sign_of_life), 1);
  kill(run, SIGKILL);
  assert_int_equal(irg_sandbox_wait(box, run), -SIGKILL);
  assert_int_equal(await_news(sign_of_life), 0);
  close(sign_of_life);

  assert_irgate(box, 0, "history", "list");
  assert_contains(box->out, "2 pass (unfinished)");
  assert_string_equal(irg_sandbox_sql(box, "irgate.db", "PRAGMA integrity_check"), "ok");
  assert_irgate(box, 0, "run", "s", "--backend", UNRULY);
  assert_contains(box->out, "Recorded as run 2 in irgate.db");
}

static void nothing_else_runs_during_timing(void **state) {
  irg_sandbox *box = *state;
  for (int i = 1; i <= 12; i++) irg_write_doubling_case(box, irg_sandbox_format(box, "s/%d", i), i);
  assert_irgate(box, 0, "run", "s", "--jobs", "4", "--backend", irg_unruly(box, "lock=machine"));
  assert_string_equal(
      irg_sandbox_sql(box, "irgate.db", "SELECT count(*) FROM results WHERE latency_ns >= 1000000"),
      "12");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_misbehaving_backend_costs_one_case),
      irg_sandbox_test(one_backend_does_not_harm_another),
      irg_sandbox_test(a_backends_output_stays_out_of_ours),
      irg_sandbox_test(a_crash_in_closing_is_a_warning),
      irg_sandbox_test(an_endless_program_costs_one_case),
      irg_sandbox_test(a_bad_file_costs_one_case),
      irg_sandbox_test(a_crash_is_seen_though_a_child_lives_on),
      irg_sandbox_test(a_killed_run_keeps_its_results_and_leaves_no_process),
      irg_sandbox_test(nothing_else_runs_during_timing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
