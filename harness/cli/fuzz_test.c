// irgate fuzz, on irgate's own backends and on faults whose place is known.
#include "cli/testing/sandbox.h"

#include "base/file.h"
#include "base/scratch_testing.h"

static const json_t *findings(const irg_sandbox *box) {
  return json_object_get(box->report, "findings");
}

static void cpu_has_no_finding(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "fuzz", "--backend=cpu", "--output-dir=found", "--programs=300",
                "--json=-");
  assert_int_equal(irg_json_get_integer(json_object_get(box->report, "statuses"), "pass"), 300);
  assert_int_equal(json_array_size(findings(box)), 0);
}

static void a_planted_fault_is_one_small_finding(void **state) {
  static const char *const faults[][2] = {{"fault=scale,op=dot_general", "fail-dot_general"},
                                          {"fault=zeros,op=pad", "fail-pad"},
                                          {"fault=crash,op=sort", "crash-sort"}};
  irg_sandbox *box = *state;
  for (int i = 0; i < IRG_COUNT_OF(faults); i++) {
    const char *backend = irg_sandbox_format(box, "--backend=faulty:%s", faults[i][0]);
    const char *folder = irg_sandbox_format(box, "%d/%s", i, faults[i][1]);
    assert_irgate(box, 1, "fuzz", backend, "--output-dir", irg_sandbox_format(box, "%d", i),
                  "--programs=100", "--json=-");
    assert_int_equal(json_array_size(findings(box)), 1);
    const json_t *finding = json_array_get(findings(box), 0);
    assert_string_equal(irg_json_get_text(finding, "folder"), folder);
    assert_in_range(irg_json_get_integer(finding, "op_count"), 1, 3);
    assert_true(irg_path_exists(irg_sandbox_format(box, "%s/report.md", folder)));
    assert_irgate(box, 1, "run", folder, backend, "--no-db", "--no-bench");
    assert_irgate(box, 0, "run", folder, "--no-db", "--no-bench");
  }
}

#define FAULTY "--backend=faulty:fault=zeros,op=pad", "--programs=40"

static void a_seed_gives_the_same_finding_and_only_a_new_one_fails(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "fuzz", FAULTY, "--output-dir=a", "--expect=known.json", "--update-expect");
  assert_irgate(box, 1, "fuzz", FAULTY, "--output-dir=b");
  assert_shell(box, 0, "diff -r a b");
  assert_irgate(box, 0, "fuzz", FAULTY, "--output-dir=c", "--expect=known.json", "--seed=1");
  assert_contains(box->out, "1 expected finding");
  assert_irgate(box, 1, "fuzz", "--backend=faulty:fault=zeros,op=slice", "--programs=40",
                "--output-dir=d", "--expect=known.json");

  assert_irgate(box, 0, "run", "a", "--backend=faulty:fault=zeros,op=pad", "--no-db",
                "--expect=run.json", "--update-expect");
  assert_irgate(box, 0, "fuzz", FAULTY, "--output-dir=e", "--expect=run.json", "--seed=2");
  assert_irgate(box, 2, "fuzz", FAULTY, "--output-dir=a");
  assert_irgate(box, 2, "fuzz", "--backend=reference", "--output-dir=f");
}

static void programs_are_cut_from_a_model(void **state) {
  static const char network[] = IRGATE_SOURCE_DIR "/harness/triage/testdata/network_with_loop.mlir";
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "fuzz", "--backend=cpu", "--from", network, "--output-dir=a",
                "--programs=50");
  assert_irgate(box, 1, "fuzz", "--backend=faulty:fault=scale,op=tanh", "--from", network,
                "--output-dir=b", "--programs=30");
  assert_contains(box->out, "b/fail-tanh");
  assert_irgate(box, 2, "fuzz", "--backend=cpu", "--from=nowhere", "--output-dir=c");
}

#define SINE(size)                           \
  "!t = tensor<" size                        \
  "xf32>\nfunc.func @main(%x: !t) -> !t {\n" \
  "  %r = stablehlo.sine %x : !t\n  return %r : !t\n}\n"

static void a_cause_tells_two_bugs_of_one_name_apart(void **state) {
  irg_sandbox *box = *state;
  put_file(
      "known.json",
      "{\"format\": 1, \"backends\": {\"faulty\": [{\"status\": \"fail\", \"phase\": \"compare\", "
      "\"cause\": \"the wrong values are all zero\", \"cases\": [\"fail-sine\"]}]}}");
  put_file("sine.mlir", SINE("64"));
  assert_irgate(box, 0, "fuzz", "--backend=faulty:fault=zeros,op=sine", "--from=sine.mlir",
                "--output-dir=a", "--expect=known.json", "--programs=20");
  assert_irgate(box, 1, "fuzz", "--backend=faulty:fault=nan,op=sine", "--from=sine.mlir",
                "--output-dir=b", "--expect=known.json", "--programs=20");
  assert_contains(box->out, "b/fail-sine-of-another-cause");
}

static void models_get_static_shapes_and_what_is_left_out_is_named(void **state) {
  irg_sandbox *box = *state;
  assert_shell(box, 0, "mkdir models");
  put_file("models/dynamic.mlir", SINE("?"));
  put_file("models/huge.mlir", SINE("300000"));
  put_file("models/broken.mlir", "func.func @main(");
  // It soon avoids the only op, which ends the search and must not lose the finding.
  assert_irgate(box, 1, "fuzz", "--backend=faulty:fault=zeros,op=sine", "--from=models", "--dim=5",
                "--output-dir=a", "--json=a/report.json");
  assert_contains(box->err, "huge.mlir: 1 of 1 op, as some tensors have over");
  assert_contains(box->err, "broken.mlir");
  assert_contains(box->out, "left out all or part of 2 models");
  assert_shell(box, 0, "grep -q huge.mlir a/report.json && test -d a/fail-sine");
  assert_irgate(box, 2, "fuzz", "--backend=cpu", "--from=models/huge.mlir", "--output-dir=b");
}

static void a_failure_that_comes_once_is_a_finding(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 1, "fuzz", "--backend", irg_sandbox_format(box, "%s,once=1", FUSING),
                "--output-dir=b", "--programs=5");
  assert_contains(box->out, "b/fail-not-repeated");
  assert_irgate(box, 0, "run", "b", "--no-db", "--no-bench");
}

static void a_budget_ends_the_search(void **state) {
  irg_sandbox *box = *state;
  assert_irgate(box, 0, "fuzz", "--backend=cpu", "--output-dir=a", "--budget=0.001", "--json=-");
  assert_in_range(irg_json_get_integer(box->report, "programs"), 1, 100);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(cpu_has_no_finding),
      irg_sandbox_test(a_planted_fault_is_one_small_finding),
      irg_sandbox_test(a_seed_gives_the_same_finding_and_only_a_new_one_fails),
      irg_sandbox_test(programs_are_cut_from_a_model),
      irg_sandbox_test(a_cause_tells_two_bugs_of_one_name_apart),
      irg_sandbox_test(models_get_static_shapes_and_what_is_left_out_is_named),
      irg_sandbox_test(a_failure_that_comes_once_is_a_finding),
      irg_sandbox_test(a_budget_ends_the_search),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
