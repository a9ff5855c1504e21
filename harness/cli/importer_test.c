// Importers, played by a script. ci/tools/checks/importing.py has the real ones.
#include "cli/testing/sandbox.h"

#define RUN "run", "s", "--no-db", "--no-bench", "--json", "-"
#define IMPORTER "--importer", "iree:bin=bin"

// It lowers `tosa.add` to the module in lowered.mlir, and misbehaves on other ops.
static void write_importer(irg_sandbox *box) {
  irg_write_text("bin/iree-compile",
                 "#!/bin/sh\n"
                 "[ \"$1\" = --version ] && exec echo 'IREE compiler version 9.1 @ abc'\n"
                 "printf . >>calls\n"
                 "grep -q tosa.crash \"$1\" && kill -SEGV $$\n"
                 "grep -q tosa.hang \"$1\" && exec sleep 1000\n"
                 "grep -q tosa.odd \"$1\" && echo \"$1:2:8: error: no such op\" && exit 1\n"
                 "sed \"s|SOURCE|$1|\" lowered.mlir >\"$3\"\n");
  irg_write_text("lowered.mlir",
                 "\n\n\nfunc.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                 "  %y = arith.addf %x, %x : tensor<4xf32> loc(\"SOURCE\":2:8)\n"
                 "  return %y : tensor<4xf32>\n}\n");
  assert_shell(box, 0, "chmod +x bin/iree-compile");
}

static void write_tosa(irg_sandbox *box, const char *op) {
  irg_write_doubling_case(box, irg_sandbox_format(box, "s/%s", op), 4);
  irg_write_text(irg_sandbox_format(box, "s/%s/model.mlir", op),
                 irg_sandbox_format(
                     box,
                     "func.func @main(%%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                     "  %%y = tosa.%s %%x, %%x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>\n"
                     "  return %%y : tensor<4xf32>\n}\n",
                     op));
}

static void an_import_is_named_and_made_once(void **state) {
  irg_sandbox *box = *state;
  write_importer(box);
  write_tosa(box, "add");
  write_tosa(box, "odd");
  for (int i = 0; i < 2; i++) {
    assert_irgate(box, 1, RUN, IMPORTER);
    const json_t *result = irg_sandbox_result(box, "s/add");
    assert_string_equal(irg_json_get_text(result, "status"), "pass");
    assert_string_equal(irg_json_get_text(result, "importer"), "IREE 9.1");
    irg_assert_result(irg_sandbox_result(box, "s/odd"), "unsupported", "read",
                      "s/odd/model.mlir:2:8: error: the importer cannot lower it: no such op");
    assert_string_equal(irg_sandbox_read(box, "calls"), "..");
  }
}

static void a_lowered_op_has_the_place_of_the_users_own(void **state) {
  irg_sandbox *box = *state;
  write_importer(box);
  write_tosa(box, "add");
  assert_irgate(box, 0, "localize", "s/add", IMPORTER, "--backend", "faulty:fault=zeros");
  assert_contains(box->out, "model.mlir:2:8");
  assert_contains(box->out, "tosa.add");
}

static void a_verdict_says_that_the_importer_is_not_beyond_doubt(void **state) {
  irg_sandbox *box = *state;
  write_importer(box);
  write_tosa(box, "add");
  assert_shell(box, 0, "cp s/add/input_0.npy s/add/output_0.npy");
  assert_irgate(box, 1, RUN, IMPORTER);
  irg_assert_result(irg_sandbox_result(box, "s/add"), "fail", "compare", "the importer lowered it");
  assert_shell(box, 0, "rm s/add/output_0.npy");
  assert_irgate(box, 0, RUN, IMPORTER, "--no-cache");
  assert_contains(box->out, "only stored outputs can check");
  assert_string_equal(irg_sandbox_read(box, "calls"), "..");
}

static void an_importer_that_crashes_or_hangs_costs_one_case(void **state) {
  irg_sandbox *box = *state;
  write_importer(box);
  write_tosa(box, "add");
  write_tosa(box, "crash");
  write_tosa(box, "hang");
  assert_irgate(box, 1, RUN, IMPORTER, "--timeout", "5");
  assert_string_equal(irg_json_get_text(irg_sandbox_result(box, "s/add"), "status"), "pass");
  irg_assert_result(irg_sandbox_result(box, "s/crash"), "error", "read",
                    "the importer iree-compile crashed with SIGSEGV");
  irg_assert_result(irg_sandbox_result(box, "s/hang"), "error", "read",
                    "the importer iree-compile was stopped after 4 s");
}

static void without_an_importer_the_message_says_how_to_get_one(void **state) {
  irg_sandbox *box = *state;
  write_tosa(box, "add");
  assert_shell(box, 0,
               "printf '\\10\\7\\0' >s/net.onnx; printf 'ML\\357R\\0vhlo' >s/portable.mlirbc");
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/add"), "unsupported", "read",
                    "pip install iree-base-compiler onnx`, and add --importer iree:bin=");
  irg_assert_result(irg_sandbox_result(box, "s/net"), "unsupported", "read", "an ONNX model");
  irg_assert_result(irg_sandbox_result(box, "s/portable"), "unsupported", "read",
                    "pip install jax");
  assert_irgate(box, 2, RUN, "--importer", "cpu");
  assert_irgate(box, 2, RUN, IMPORTER);
  assert_contains(box->err, "there is no program bin/iree-compile");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(an_import_is_named_and_made_once),
      irg_sandbox_test(a_lowered_op_has_the_place_of_the_users_own),
      irg_sandbox_test(a_verdict_says_that_the_importer_is_not_beyond_doubt),
      irg_sandbox_test(an_importer_that_crashes_or_hangs_costs_one_case),
      irg_sandbox_test(without_an_importer_the_message_says_how_to_get_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
