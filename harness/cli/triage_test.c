// `localize` and `reduce`, on faults whose place is known.
#include "cli/testing/sandbox.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"

static const char network[] = IRGATE_SOURCE_DIR "/harness/triage/testdata/network_with_loop.mlir";

static void assert_blames(const json_t *finding, const char *op, int line) {
  assert_string_equal(irg_json_get_text(finding, "op"), op);
  assert_int_equal(irg_json_get_integer(finding, "line"), line);
}

static const json_t *item(const irg_sandbox *box, const char *list, int index) {
  return json_array_get(json_object_get(box->report, list), index);
}

// Ops of the kinds in `names` on 6x6 matrices, the Nth at line N + 2. Each reads the one before it.
static void write_chain(const char *const *names, int count, irg_random *random) {
  irg_text text = {0};
  irg_text_append(
      &text, "func.func @main(%v0: tensor<6x6xf32>, %w: tensor<6x6xf32>) -> tensor<6x6xf32> {\n");
  for (int i = 0; i < count; i++) {
    irg_text_format(&text, "  %%v%d = \"stablehlo.%s\"(%%v%d", i + 1, names[i], i);
    bool is_binary = irg_view_among(irg_view_of(names[i]), "add subtract");
    if (is_binary && i)
      irg_text_format(&text, ", %%v%d", (int)irg_random_between(random, 0, i - 1));
    if (is_binary && !i) irg_text_append(&text, ", %w");
    irg_text_format(&text, ") : (tensor<6x6xf32>%s) -> tensor<6x6xf32>\n",
                    is_binary ? ", tensor<6x6xf32>" : "");
  }
  irg_text_format(&text, "  return %%v%d : tensor<6x6xf32>\n}\n", count);
  irg_write_text("chain.mlir", text.data);
  free(text.data);
}

static int count_ops(const char *path) {
  irg_text text;
  irg_error error;
  assert_ok(irg_file_read(path, &text, &error), error);
  int count = 0;
  for (const char *at = text.data; (at = strstr(at, " = \"stablehlo.")); at++) count++;
  free(text.data);
  return count;
}

static void a_fault_anywhere_in_a_random_program_is_found_and_kept(void **state) {
  static const char *const kinds[] = {"add", "sine", "tanh", "cosine"};
  static const char *const faults[] = {"scale", "zeros", "nan", "swap", "crash"};
  enum { LENGTH = 24 };
  irg_sandbox *box = *state;
  irg_random random = irg_random_stream(11, 0);
  for (int round = 0; round < IRG_COUNT_OF(faults); round++) {
    const char *names[LENGTH];
    for (int i = 0; i < LENGTH; i++) names[i] = kinds[irg_random_between(&random, 0, 3)];
    write_chain(names, LENGTH, &random);
    int victim = (int)irg_random_between(&random, 0, LENGTH - 1);
    const char *spec =
        irg_sandbox_format(box, "faulty:fault=%s,line=%d", faults[round], victim + 2);
    assert_irgate(box, 0, "localize", "chain.mlir", "--backend", spec, "--json", "-");
    assert_blames(box->report, names[victim], victim + 2);
    assert_in_range(irg_json_get_integer(box->report, "backend_runs"), 2, 7);

    assert_irgate(box, 0, "reduce", "chain.mlir", "--backend", spec, "--output-dir", faults[round]);
    assert_int_equal(count_ops(irg_sandbox_format(box, "%s/model.mlir", faults[round])), 1);
    assert_irgate(box, 1, "run", faults[round], "--backend", spec, "--no-bench", "--no-db");
    assert_irgate(box, 0, "run", faults[round], "--backend", "cpu", "--no-bench", "--no-db");
  }
}

static void an_op_of_linalg_has_the_name_that_the_file_gives_it(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("a.mlir",
                 "!m = tensor<4x4xf32>\n"
                 "func.func @main(%a: !m, %b: !m, %c: !m) -> !m {\n"
                 "  %r = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m\n"
                 "  return %r : !m\n}\n");
  assert_irgate(box, 0, "localize", "a.mlir", "--backend", "faulty:fault=nan,op=dot_general",
                "--json", "-");
  assert_blames(box->report, "matmul", 3);
}

static void it_goes_into_a_loop(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "localize", network, "--backend", "faulty:fault=nan,line=16", "--json",
                "-");
  assert_blames(box->report, "logistic", 16);
  assert_blames(item(box, "within", 0), "while", 7);
  assert_int_equal(irg_json_get_integer(item(box, "within", 0), "trip"), 1);
  assert_contains(box->err, "%squashed = stablehlo.logistic");
  assert_contains(box->err, "The backend makes NaN here");
}

static void it_goes_into_a_call_and_the_branch_that_is_taken(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("m.mlir",
                 "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %no = stablehlo.constant dense<false> : tensor<i1>\n"
                 "  %y = \"stablehlo.if\"(%no) ({ stablehlo.return %x : tensor<4xf32> }, {\n"
                 "    %z = func.call @f(%x) : (tensor<4xf32>) -> tensor<4xf32>\n"
                 "    stablehlo.return %z : tensor<4xf32>\n"
                 "  }) : (tensor<i1>) -> tensor<4xf32>\n"
                 "  return %y : tensor<4xf32>\n}\n"
                 "func.func private @f(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %a = stablehlo.sine %x : tensor<4xf32>\n"
                 "  %b = stablehlo.tanh %a : tensor<4xf32>\n"
                 "  return %b : tensor<4xf32>\n}\n");
  assert_irgate(box, 0, "localize", "m.mlir", "--backend", "faulty:fault=scale,op=sine", "--json",
                "-");
  assert_blames(box->report, "sine", 10);
  assert_blames(item(box, "within", 0), "if", 3);
  assert_int_equal(irg_json_get_integer(item(box, "within", 0), "region"), 1);
}

static void a_loop_that_is_itself_at_fault_loses_its_body(void **state) {
  irg_sandbox *box = *state;
  const char *spec = "faulty:fault=scale,op=while";
  assert_irgate(box, 0, "localize", network, "--backend", spec, "--json", "-");
  assert_blames(box->report, "while", 7);
  assert_irgate(box, 0, "reduce", network, "--backend", spec, "--output-dir", "small");
  assert_int_equal(count_ops("small/model.mlir"), 6);  // The loop, and five that count its trips.
  assert_contains(irg_sandbox_read(box, "small/report.md"), "input 0 (2x2xf32): ");
  assert_irgate(box, 1, "run", "small", "--backend", spec, "--no-bench", "--no-db");
  assert_contains(box->out, "(2x2xf32)");
}

static void a_fault_of_two_ops_names_both(void **state) {
  static const char *const names[] = {"sine",     "add",  "negate", "tanh",
                                      "subtract", "sine", "add",    "sine"};
  irg_sandbox *box = *state;
  irg_random random = irg_random_stream(1, 0);
  write_chain(names, IRG_COUNT_OF(names), &random);
  assert_irgate(box, 0, "localize", "chain.mlir", "--backend", FUSING, "--json", "-");
  assert_int_equal(json_array_size(json_object_get(box->report, "group")), 2);
  assert_blames(item(box, "group", 0), "tanh", 5);
  assert_blames(item(box, "group", 1), "subtract", 6);
  assert_irgate(box, 0, "reduce", "chain.mlir", "--backend", FUSING, "--output-dir", "small");
  assert_int_equal(count_ops("small/model.mlir"), 2);
}

static void a_nan_of_the_program_is_traced_past_one_that_is_masked(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("m.mlir",
                 "func.func @main() -> tensor<2xf32> {\n"
                 "  %x = stablehlo.constant dense<[-1.0, 4.0]> : tensor<2xf32>\n"
                 "  %masked = stablehlo.sqrt %x : tensor<2xf32>\n"
                 "  %finite = stablehlo.is_finite %masked : (tensor<2xf32>) -> tensor<2xi1>\n"
                 "  %safe = stablehlo.select %finite, %masked, %x : tensor<2xi1>, tensor<2xf32>\n"
                 "  %born = stablehlo.log %safe : tensor<2xf32>\n"
                 "  %heir = stablehlo.add %born, %x : tensor<2xf32>\n"
                 "  return %heir : tensor<2xf32>\n}\n");
  assert_irgate(box, 0, "localize", "m.mlir", "--backend", "cpu", "--json", "-");
  assert_blames(box->report, "log", 6);
  assert_string_equal(irg_json_get_text(json_object_get(box->report, "nonfinite"), "value"), "nan");
}

static void the_commands_that_run_prints_work(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("it's two.mlir",
                 "func.func @a(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %y = stablehlo.sine %x : tensor<4xf32>\n  return %y : tensor<4xf32>\n}\n"
                 "func.func @b(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %y = stablehlo.tanh %x : tensor<4xf32>\n  return %y : tensor<4xf32>\n}\n");
  assert_irgate(box, 1, "run", ".", "--backend", "faulty:fault=scale", "--seed", "5", "--no-db",
                "--json", "-");
  const json_t *result = json_array_get(json_object_get(box->report, "results"), 1);
  const char *message = irg_sandbox_format(box, "%s", irg_json_get_text(result, "message"));
  const char *shell = "irgate() { \"$0\" \"$@\"; }; ";
  const char *localize =
      irg_sandbox_format(box, "%s%s --json -", shell, irg_json_get_text(result, "localize"));
  const char *reproduce =
      irg_sandbox_format(box, "%s%s --json -", shell, irg_json_get_text(result, "reproduce"));
  assert_contains(box->err, "To find the op: irgate localize ");

  assert_int_equal(irg_sandbox_wait(box, irg_sandbox_start("/bin/sh", IRG_WORDS("-c", reproduce,
                                                                                IRGATE_PROGRAM))),
                   1);
  assert_int_equal(json_array_size(json_object_get(box->report, "results")), 1);
  assert_string_equal(irg_json_get_text(item(box, "results", 0), "message"), message);
  assert_int_equal(irg_sandbox_wait(box, irg_sandbox_start(
                                             "/bin/sh", IRG_WORDS("-c", localize, IRGATE_PROGRAM))),
                   0);
  assert_blames(box->report, "tanh", 6);
}

static void no_op_is_blamed_for_a_pass_or_for_a_wrong_stored_output(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "c", 4);
  assert_irgate(box, 0, "localize", "c", "--backend", "cpu", "--json", "-");
  assert_true(json_is_null(json_object_get(box->report, "op")));
  assert_irgate(box, 2, "reduce", "c", "--backend", "cpu", "--output-dir", "small");
  assert_contains(box->err, "does not fail");

  irg_write_multiples("c/output_0.npy", 4, 3);
  assert_irgate(box, 0, "localize", "c", "--backend", "cpu", "--json", "-");
  assert_true(json_is_null(json_object_get(box->report, "op")));
  assert_contains(box->err, "expected values are wrong");
  assert_irgate(box, 2, "reduce", "c", "--backend", "cpu", "--output-dir", "small");
  assert_false(irg_path_exists("small/model.mlir"));

  assert_irgate(box, 2, "reduce", "c", "--backend", "faulty:fault=nan", "--output-dir", "c");
  assert_contains(box->err, "c is not empty");
  assert_true(irg_path_exists("c/input_0.npy"));
}

static void a_crash_at_an_op_that_nothing_needs_is_found(void **state) {
  irg_sandbox *box = *state;
  const char *spec = "faulty:fault=crash,line=2";
  irg_write_text("m.mlir",
                 "func.func @main(%x: tensor<4xf32>, %t: !stablehlo.token) -> tensor<4xf32> {\n"
                 "  %unused = stablehlo.cosine %x : tensor<4xf32>\n"
                 "  %later = stablehlo.after_all %t : !stablehlo.token\n"
                 "  %y = stablehlo.sine %x : tensor<4xf32>\n"
                 "  return %y : tensor<4xf32>\n}\n");
  assert_irgate(box, 0, "localize", "m.mlir", "--backend", spec, "--json", "-");
  assert_blames(box->report, "cosine", 2);
  assert_irgate(box, 0, "reduce", "m.mlir", "--backend", spec, "--output-dir", "small");
  assert_int_equal(count_ops("small/model.mlir"), 1);

  // A token is no output, so this op is dead in the reduced case too, and must stay there.
  assert_irgate(box, 0, "reduce", "m.mlir", "--backend", "faulty:fault=crash,line=3",
                "--output-dir", "token");
  assert_contains(box->out, "still crash");
}

static void a_loop_is_not_shrunk_into_one_that_never_ends(void **state) {
  irg_sandbox *box = *state;
  irg_write_text(
      "m.mlir",
      "!i = tensor<i32>\n!t = tensor<8xf32>\nfunc.func @main(%x: !t) -> !t {\n"
      "%zero = stablehlo.constant dense<0> : !i\n"
      "%r:2 = stablehlo.while(%n = %zero, %v = %x) : !i, !t cond {\n"
      "  %go = stablehlo.compare EQ, %n, %zero : (!i, !i) -> tensor<i1>\n"
      "  stablehlo.return %go : tensor<i1> } do {\n"
      "  %last = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 1]> : tensor<8xi32>\n"
      "  %m = stablehlo.reduce(%last init: %n) applies stablehlo.add across dimensions = [0]\n"
      "    : (tensor<8xi32>, !i) -> !i\n"
      "  stablehlo.return %m, %v : !i, !t }\nreturn %r#1 : !t\n}\n");
  assert_irgate(box, 0, "reduce", "m.mlir", "--backend", "faulty:fault=scale,op=while,result=1",
                "--output-dir", "small");
  assert_contains(box->out, "(8xf32)");
}

static void an_op_that_gives_zeros_keeps_what_makes_a_real_test(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("m.mlir",
                 "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %a = stablehlo.sine %x : tensor<4xf32>\n"
                 "  %zeros = stablehlo.subtract %a, %a : tensor<4xf32>\n"
                 "  %b = stablehlo.add %a, %zeros : tensor<4xf32>\n"
                 "  %c = stablehlo.tanh %b : tensor<4xf32>\n"
                 "  %unused = stablehlo.cosine %c : tensor<4xf32>\n"
                 "  return %c : tensor<4xf32>\n}\n");
  assert_irgate(box, 0, "reduce", "m.mlir", "--backend", "faulty:fault=nan,line=3", "--output-dir",
                "small");
  assert_int_equal(count_ops("small/model.mlir"), 2);
  assert_irgate(box, 0, "run", "small", "--backend", "cpu", "--no-bench", "--no-db");
}

static void a_fault_of_a_later_execution_is_found(void **state) {
  irg_sandbox *box = *state;
  const char *spec = UNRULY ",does=triple,after=2";
  irg_write_doubling_case(box, "c", 4);
  assert_irgate(box, 0, "localize", "c", "--backend", spec, "--json", "-");
  assert_string_equal(irg_json_get_text(box->report, "op"), "add");
  assert_contains(box->err, "after repeated executions");
}

static void a_file_without_a_failure_is_cleared_as_a_whole(void **state) {
  irg_sandbox *box = *state;
  irg_write_text(
      "m.mlir",
      "func.func @a(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }\n"
      "func.func @b(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }\n");
  assert_irgate(box, 0, "localize", "m.mlir", "--backend", "cpu");
  assert_contains(box->out, "m.mlir does not fail on cpu in any of 2 cases");
}

// Each run that shows a hang takes the whole time-out, which leaves time to interrupt.
static void an_interrupted_reduction_leaves_a_case(void **state) {
  irg_sandbox *box = *state;
  pid_t process = irg_sandbox_start(
      IRGATE_PROGRAM, IRG_WORDS("reduce", network, "--backend", "faulty:fault=hang,line=5",
                                "--timeout", "1", "--output-dir", "small"));
  for (int wait = 0; wait < 60000 && !irg_path_exists("small/model.mlir"); wait++) usleep(1000);
  kill(process, SIGINT);
  assert_int_equal(irg_sandbox_wait(box, process), -SIGINT);
  assert_irgate(box, 1, "run", "small", "--backend", "faulty:fault=nan,line=5", "--no-bench",
                "--no-db");
  assert_irgate(box, 0, "run", "small", "--backend", "cpu", "--no-bench", "--no-db");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_fault_anywhere_in_a_random_program_is_found_and_kept),
      irg_sandbox_test(an_op_of_linalg_has_the_name_that_the_file_gives_it),
      irg_sandbox_test(it_goes_into_a_loop),
      irg_sandbox_test(it_goes_into_a_call_and_the_branch_that_is_taken),
      irg_sandbox_test(a_loop_that_is_itself_at_fault_loses_its_body),
      irg_sandbox_test(a_fault_of_two_ops_names_both),
      irg_sandbox_test(a_nan_of_the_program_is_traced_past_one_that_is_masked),
      irg_sandbox_test(the_commands_that_run_prints_work),
      irg_sandbox_test(no_op_is_blamed_for_a_pass_or_for_a_wrong_stored_output),
      irg_sandbox_test(a_crash_at_an_op_that_nothing_needs_is_found),
      irg_sandbox_test(a_loop_is_not_shrunk_into_one_that_never_ends),
      irg_sandbox_test(an_op_that_gives_zeros_keeps_what_makes_a_real_test),
      irg_sandbox_test(a_fault_of_a_later_execution_is_found),
      irg_sandbox_test(a_file_without_a_failure_is_cleared_as_a_whole),
      irg_sandbox_test(an_interrupted_reduction_leaves_a_case),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
