// `--against`, `--breakdown` and the bug report, on backends whose clocks are scripted.
#include "cli/testing/sandbox.h"

static const char network[] = IRGATE_SOURCE_DIR "/harness/triage/testdata/network_with_loop.mlir";

static void a_slower_op_is_found_and_kept(void **state) {
  irg_sandbox *box = *state;
  const char *slow = irg_paced(box, "having=stablehlo.tanh,clock=5e6");
  const char *quick = irg_paced(box, "clock=1e6");
  assert_irgate(box, 0, "localize", network, "--backend", slow, "--against", quick, "--json=-");
  assert_string_equal(irg_json_get_text(box->report, "op"), "tanh");
  assert_string_equal(irg_json_get_text(box->report, "status"), "pass");
  const json_t *against = json_object_get(box->report, "against");
  const json_t *row = json_array_get(json_object_get(against, "breakdown"), 0);
  assert_int_equal(irg_json_get_integer(row, "before_ns"), 1000000);
  assert_int_equal(irg_json_get_integer(row, "after_ns"), 5000000);
  assert_contains(box->err, "it takes 5 ms, 5 times the 1 ms of baseline");

  assert_irgate(box, 0, "reduce", network, "--backend", slow, "--against", quick,
                "--output-dir=bug");
  assert_contains(box->out, "from 16 ops to 1 ");
  assert_contains(irg_sandbox_read(box, "bug/report.md"), "# Slowdown, on ");
  assert_contains(irg_sandbox_read(box, "bug/report.md"), "| 1.00 ms | 5.00 ms |");
  assert_irgate(box, 1, "check", "bug", "--base", quick, "--head", slow);

  assert_irgate(box, 0, "localize", network, "--backend", quick, "--against", slow);
  assert_contains(box->out, "does no worse");
  assert_irgate(box, 2, "reduce", network, "--backend", quick, "--against", quick,
                "--output-dir=no");
}

static void a_less_accurate_op_is_found(void **state) {
  irg_sandbox *box = *state;
  const char *rough = "--backend=faulty:fault=scale,factor=1.0005,op=tanh";
  assert_irgate(box, 0, "localize", network, rough, "--against=cpu", "--atol=0.001", "--json=-");
  assert_string_equal(irg_json_get_text(box->report, "status"), "pass");
  assert_string_equal(irg_json_get_text(json_object_get(box->report, "against"), "kind"),
                      "accuracy");
  assert_string_equal(irg_json_get_text(box->report, "op"), "tanh");
  assert_irgate(box, 2, "localize", network, rough, "--kind=latency");
  assert_irgate(box, 2, "localize", network, rough, "--against=cpu", "--kind=memory");
}

static void a_bug_report_has_all_that_a_maintainer_asks_for(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "reduce", network, "--backend=faulty:fault=zeros,op=tanh",
                "--output-dir=bug");
  const char *report = irg_sandbox_read(box, "bug/report.md");
  assert_contains(report, "# Wrong result, on ");
  assert_contains(report, "\"stablehlo.tanh\"");
  assert_contains(report, "got 0, expected ");
  const char *command = strstr(report, "irgate run . ");
  assert_non_null(command);
  assert_shell(box, 1, "cd bug && %.*s", (int)strcspn(command, "\n"), command);
}

static void a_breakdown_is_recorded_if_it_is_asked_for(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s", 8);
  assert_irgate(box, 0, "run", "s", "--backend", irg_paced(box, "clock=2e6"));
  assert_irgate(box, 0, "run", "s", "--backend", irg_paced(box, "clock=2e6"), "--backend=cpu",
                "--breakdown");
  assert_contains(box->out, "whole<program>");
  assert_contains(box->out, "it cannot tell");
  assert_string_equal(
      irg_sandbox_sql(
          box, "irgate.db",
          "SELECT shard, breakdown ->> '$[0].ns' FROM results WHERE breakdown NOT NULL"),
      "2|2000000");
  assert_irgate(box, 2, "run", "s", "--breakdown", "--no-bench");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_slower_op_is_found_and_kept),
      irg_sandbox_test(a_less_accurate_op_is_found),
      irg_sandbox_test(a_bug_report_has_all_that_a_maintainer_asks_for),
      irg_sandbox_test(a_breakdown_is_recorded_if_it_is_asked_for),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
