// What goes wrong between processes. What goes right is in the conformance suite.
#include "reference/engine_testing.h"

#define VALUE "tensor<2xi32>"
#define TOKEN "!stablehlo.token"
#define CHANNEL "{channel_handle = #stablehlo.channel_handle<handle = 7, type = 1>}"

// Each of these reads %x and %t, and defines %y.
#define IDLE "%y = stablehlo.negate %x : " VALUE "\n"
#define ALL_REDUCE(groups, shape)                                                   \
  "%y = \"stablehlo.all_reduce\"(%x) ({\n^bb0(%a: tensor<i32>, %b: tensor<i32>):\n" \
  "%s = stablehlo.add %a, %b : tensor<i32>\nstablehlo.return %s : tensor<i32>\n"    \
  "}) {replica_groups = dense<" groups "> : tensor<" shape "xi64>} : (" VALUE ") -> " VALUE "\n"
#define SEND(type, value)                            \
  "%v = stablehlo.constant dense<" value "> : " type \
  "\n"                                               \
  "%u = \"stablehlo.send\"(%v, %t) " CHANNEL " : (" type ", " TOKEN ") -> " TOKEN "\n" IDLE
#define RECEIVE \
  "%y, %u = \"stablehlo.recv\"(%t) " CHANNEL " : (" TOKEN ") -> (" VALUE ", " TOKEN ")\n"
#define INFEED "%y, %u = \"stablehlo.infeed\"(%t) : (" TOKEN ") -> (" VALUE ", " TOKEN ")\n"

// Runs three replicas, each on [1, 2].
static bool try_grid(test_run *run, const char *first, const char *second, const char *third) {
  irg_text text = {0};
  irg_text_format(&text, "func.func @main() -> (" VALUE ", " VALUE ", " VALUE
                         ") {\n"
                         "%%x = stablehlo.constant dense<[1, 2]> : " VALUE
                         "\n"
                         "%%t = stablehlo.after_all : " TOKEN
                         "\n"
                         "%%r:3 = \"irgate.process_grid\"() (");
  const char *bodies[] = {first, second, third};
  for (int i = 0; i < IRG_COUNT_OF(bodies); i++) {
    irg_text_format(&text, "%s{\n%sstablehlo.return %%y : " VALUE "\n}", i ? ", " : "", bodies[i]);
  }
  irg_text_format(&text, ") {replica_count = 3 : i64, partition_count = 1 : i64} : () -> (" VALUE
                         ", " VALUE ", " VALUE
                         ")\n"
                         "return %%r#0, %%r#1, %%r#2 : " VALUE ", " VALUE ", " VALUE "\n}");
  bool ok = try_text(run, text.data);
  free(text.data);
  return ok;
}

static void assert_grid_fails(const char *first, const char *second, const char *third,
                              const char *message) {
  test_run run = {0};
  assert_false(try_grid(&run, first, second, third));
  assert_contains(run.error.message, message);
  assert_int_not_equal(run.error.location.line, 0);
  end_run(&run);
}

static void groups_may_differ_in_size(void **state) {
  (void)state;
  const char *body = ALL_REDUCE("[[2, 0], [1, -1]]", "2x2");
  test_run run = {0};
  assert_ok(try_grid(&run, body, body, body), run.error);
  assert_numbers(run.outputs[0], NUMBERS(2, 4));
  assert_numbers(run.outputs[1], NUMBERS(1, 2));
  assert_numbers(run.outputs[2], NUMBERS(2, 4));
  end_run(&run);
}

static void a_process_may_wait_for_a_later_one(void **state) {
  (void)state;
  test_run run = {0};
  assert_ok(try_grid(&run, RECEIVE, IDLE, SEND(VALUE, "5")), run.error);
  assert_numbers(run.outputs[0], NUMBERS(5, 5));
  end_run(&run);
}

static void a_deadlock_names_who_waits_for_whom(void **state) {
  (void)state;
  const char *sum = ALL_REDUCE("[[0, 1, 2]]", "1x3");
  assert_grid_fails(sum, IDLE, sum,
                    "replica 0, partition 0: all_reduce: deadlock: it waits for replica 1, "
                    "partition 0, which has ended");
  assert_grid_fails(sum, sum, RECEIVE, "replica 2, partition 0, which waits elsewhere");
  assert_grid_fails(sum, sum, ALL_REDUCE("[[2, 1, 0]]", "1x3"), "waits elsewhere");
  assert_grid_fails(RECEIVE, RECEIVE, SEND(VALUE, "5"), "no process is left to send on channel 7");
}

static void a_failing_process_ends_those_that_wait_for_it(void **state) {
  (void)state;
  assert_grid_fails(ALL_REDUCE("[[0, 1, 2]]", "1x3"), ALL_REDUCE("[[0, 1, 2, 3]]", "1x4"), IDLE,
                    "replica 1, partition 0: all_reduce: it names replica 3, but the program runs "
                    "on 3 replicas");
}

static void what_is_received_must_be_there_and_fit(void **state) {
  (void)state;
  assert_grid_fails(IDLE, INFEED, IDLE, "infeed: the infeed queue is empty");
  assert_grid_fails(SEND("tensor<3xi32>", "5"), RECEIVE, IDLE,
                    "it expects tensor<2xi32>, but received 3xi32");
}

static bool try_alone(test_run *run, const char *body) {
  char *text = irg_format("func.func @main() -> " VALUE
                          " {\n"
                          "%%x = stablehlo.constant dense<[1, 2]> : " VALUE
                          "\n"
                          "%%t = stablehlo.after_all : " TOKEN "\n%sreturn %%y : " VALUE "\n}",
                          body);
  bool ok = try_text(run, text);
  free(text);
  return ok;
}

static void outside_a_grid_a_process_is_alone(void **state) {
  (void)state;
  test_run run = {0};
  assert_ok(try_alone(&run, ALL_REDUCE("[[0]]", "1x1")), run.error);
  assert_numbers(run.outputs[0], NUMBERS(1, 2));
  assert_false(try_alone(&run, ALL_REDUCE("[[0, 1]]", "1x2")));
  assert_contains(run.error.message, "it names replica 1, but the program runs on 1 replica");
  assert_false(try_alone(&run, RECEIVE));
  assert_contains(run.error.message, "no process is left to send");
  end_run(&run);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(groups_may_differ_in_size),
      cmocka_unit_test(a_process_may_wait_for_a_later_one),
      cmocka_unit_test(a_deadlock_names_who_waits_for_whom),
      cmocka_unit_test(a_failing_process_ends_those_that_wait_for_it),
      cmocka_unit_test(what_is_received_must_be_there_and_fit),
      cmocka_unit_test(outside_a_grid_a_process_is_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
