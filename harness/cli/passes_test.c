// `localize --passes` on dumps alone. ci/tools/checks/triage.py tries it on real compilers.
#include "cli/testing/sandbox.h"

#define T "tensor<64xf32>"

static const char *function(irg_sandbox *box, const char *name, const char *body) {
  return irg_sandbox_format(
      box, "func.func %s(%%x: " T ") -> " T " {\n  %s\n  return %%y : " T "\n}\n", name, body);
}

static const char *section(irg_sandbox *box, const char *heading, const char *text) {
  return irg_sandbox_format(box, "// -----// IR Dump %s //----- //\n%s\n", heading, text);
}

static const char *const logistic = "%y = stablehlo.logistic %x : " T;
#define EXPANDED(op)                                                                    \
  "%n = stablehlo.negate %x : " T "\n  %e = stablehlo.exponential %n : " T              \
  "\n  %o = stablehlo.constant dense<1.0> : " T "\n  %s = stablehlo." op " %o, %e : " T \
  "\n  %y = stablehlo.divide %o, %s : " T

static const json_t *localize(irg_sandbox *box, const char *path) {
  assert_irgate(box, 0, "localize", path, "--passes", "--json", "-");
  return json_object_get(box->report, "passes");
}

#define assert_pass(box, name) assert_string_equal(irg_json_get_text((box)->report, "pass"), name)

static void a_log_names_the_pass_in_each_spelling(void **state) {
  static const char *const headings[][2] = {
      {"After FoldPass: fold{level=2} ('func.func' operation: @main)", "fold"},
      {"After Fold (fold-all) ('builtin.module' operation)", "fold-all"},
      {"After mlir::Fold ('builtin.module' operation)", "mlir::Fold"},
      {"After Fold", "Fold"},
  };
  irg_sandbox *box = *state;
  const char *honest = irg_sandbox_format(
      box, "noise\n%s%s", section(box, "After A", function(box, "@main", logistic)),
      section(box, "After Expand", function(box, "@main", EXPANDED("add"))));
  irg_write_text("honest.log", honest);
  assert_int_equal(irg_json_get_integer(localize(box, "honest.log"), "checked"), 1);
  assert_true(json_is_null(json_object_get(box->report, "pass")));
  for (int i = 0; i < IRG_COUNT_OF(headings); i++) {
    const char *wrong = function(box, "@main", EXPANDED("maximum"));
    irg_write_text("a.log",
                   irg_sandbox_format(box, "%s%s%s", honest, section(box, headings[i][0], wrong),
                                      section(box, "After Later", wrong)));
    const json_t *details = localize(box, "a.log");
    assert_pass(box, headings[i][1]);
    assert_contains(irg_json_get_text(details, "diff"), "\n+  %s = stablehlo.maximum");
    assert_string_equal(irg_json_get_text(details, "dump"), "a.log:18");
  }
}

static void a_function_that_is_printed_alone_takes_its_place_in_the_module(void **state) {
  irg_sandbox *box = *state;
  const char *module = irg_sandbox_format(
      box, "module {\n%s%s}", function(box, "@main", "%y = call @f(%x) : (" T ") -> " T),
      function(box, "private @f", logistic));
  const char *honest = function(box, "private @f", EXPANDED("add"));
  const char *wrong = function(box, "private @f", EXPANDED("maximum"));
  irg_write_text("a.log",
                 irg_sandbox_format(box, "%s%s%s%s", section(box, "After A", module),
                                    section(box, "After B", honest), section(box, "After C", wrong),
                                    section(box, "After D", honest)));
  assert_true(irg_json_get_bool(localize(box, "a.log"), "recovers"));
  assert_pass(box, "C");
  irg_write_text("b.log", irg_sandbox_format(box, "%s%s%s", section(box, "Before A", module),
                                             section(box, "Before B", honest),
                                             section(box, "Before C", wrong)));
  localize(box, "b.log");
  assert_pass(box, "B");
}

static void what_cannot_be_run_is_owned_up_to(void **state) {
  irg_sandbox *box = *state;
  const char *start =
      irg_sandbox_format(box, "%s%s", section(box, "After A", function(box, "@main", logistic)),
                         section(box, "After B", function(box, "@main", "%y = mine.op %x : " T)));
  irg_write_text("a.log", start);
  assert_irgate(box, 2, "localize", "a.log", "--passes");
  assert_contains(box->err, "no two dumps of one module that irgate can run; after B: ");
  irg_write_text("a.log", irg_sandbox_format(box, "%s%s", start,
                                             section(box, "After C",
                                                     function(box, "@main", EXPANDED("maximum")))));
  localize(box, "a.log");
  assert_pass(box, "C");
  assert_contains(box->err, "It may also be one just before, which was not checked: B.");
  irg_write_text(
      "a.log", irg_sandbox_format(box, "%s%s", start, section(box, "After C Failed (c)", "junk")));
  assert_true(irg_json_get_bool(localize(box, "a.log"), "failed"));
  assert_pass(box, "c");
  irg_write_text("plain.mlir", function(box, "@main", logistic));
  assert_irgate(box, 2, "localize", "plain.mlir", "--passes");
  assert_irgate(box, 2, "localize", "plain.mlir", "--passes", "--backend=faulty:fault=zeros");
  assert_contains(box->err, "faulty cannot show its passes");
}

static void a_fault_that_needs_other_data_is_found(void **state) {
  irg_sandbox *box = *state;
  const char *clamped =
      "%m = stablehlo.constant dense<20.0> : " T "\n  %y = stablehlo.minimum %x, %m : " T;
  irg_write_text("a.log",
                 irg_sandbox_format(
                     box, "%s%s", section(box, "After A", function(box, "@main", clamped)),
                     section(box, "After B",
                             function(box, "@main", "%y = stablehlo.reshape %x : (" T ") -> " T))));
  localize(box, "a.log");
  assert_pass(box, "B");
}

static const char *sum_of(irg_sandbox *box, const char *type, const char *body) {
  return irg_sandbox_format(
      box,
      "func.func @main(%%x: tensor<8x512x%s>, %%w: tensor<512x8x%s>) -> tensor<8x8x%s> {\n%s\n"
      "  return %%y : tensor<8x8x%s>\n}",
      type, type, type, body, type);
}

static void steps_that_round_are_not_blamed_but_a_conversion_is(void **state) {
  irg_sandbox *box = *state;
  const char *dot = sum_of(
      box, "bf16",
      "%y = stablehlo.dot %x, %w : (tensor<8x512xbf16>, tensor<512x8xbf16>) -> tensor<8x8xbf16>");
  const char *matmul = sum_of(
      box, "bf16",
      "%z = arith.constant dense<0.0> : tensor<8x8xbf16>\n%y = linalg.matmul ins(%x, %w : "
      "tensor<8x512xbf16>, tensor<512x8xbf16>) outs(%z : tensor<8x8xbf16>) -> tensor<8x8xbf16>");
  irg_write_text("a.log", irg_sandbox_format(box, "%s%s", section(box, "After A", dot),
                                             section(box, "After Lower", matmul)));
  assert_string_equal(irg_json_get_text(localize(box, "a.log"), "narrowing"), "Lower");
  assert_pass(box, "");

  const char *demoted = "%h = stablehlo.convert %x : (" T
                        ") -> tensor<64xbf16>\n"
                        "  %f = stablehlo.convert %h : (tensor<64xbf16>) -> " T
                        "\n"
                        "  %y = stablehlo.logistic %f : " T;
  const char *other =
      irg_sandbox_format(box, "module {\n%s}", function(box, "@jit", EXPANDED("maximum")));
  irg_write_text(
      "a.log",
      irg_sandbox_format(
          box, "%s%s%s", section(box, "After A", function(box, "@main", logistic)),
          section(box, "After Nested", other),
          section(box, "After Demote",
                  irg_sandbox_format(box, "module {\n%s}", function(box, "@main", demoted)))));
  localize(box, "a.log");
  assert_pass(box, "Demote");
  assert_contains(box->err, "passed over 1 of other modules");
}

static void write_hlo(irg_sandbox *box, const char *name, const char *constant, const char *op) {
  irg_write_text(irg_sandbox_format(box, "d/%s.txt", name),
                 irg_sandbox_format(box,
                                    "HloModule m\n\nENTRY main {\n  x = f32[64] parameter(0)\n"
                                    "  %s = f32[64] constant({...})\n"
                                    "  ROOT y = f32[64] %s(x, %s), metadata={op_name=\"a}\"}\n}\n",
                                    constant, op, constant));
}

static void a_folder_of_xla_is_gone_through_module_by_module(void **state) {
  irg_sandbox *box = *state;
  write_hlo(box, "module_0000.other.before_optimizations", "c", "multiply");
  write_hlo(box, "module_0000.other.cpu_after_optimizations", "c", "multiply");
  irg_write_text("d/module_0000.other.cpu_after_optimizations-live-range.txt", "no IR");
  write_hlo(box, "module_0002.f.g.before_optimizations", "c", "add");
  write_hlo(box, "module_0002.f.g.0001.main.after_dce.before_fold", "c", "add");
  // The data of a new constant is not known, so the pass that made it cannot be judged.
  write_hlo(box, "module_0002.f.g.0002.main.after_fold.before_cse", "negated", "subtract");
  write_hlo(box, "module_0002.f.g.0009.after_layout.after_cse.before_algsimp", "negated",
            "subtract");
  localize(box, "d");
  assert_pass(box, "");
  assert_contains(box->err, "fold: it has a new constant, whose data is elided");
  write_hlo(box, "module_0002.f.g.0010.after_layout.after_algsimp.before_dce", "negated", "add");
  write_hlo(box, "module_0002.f.g.cpu_after_optimizations", "negated", "add");
  assert_contains(irg_json_get_text(localize(box, "d"), "diff"),
                  "+  ROOT y = f32[64] add(x, negated)\n");
  assert_pass(box, "algsimp");

  irg_write_text("d/module_0002.f.g.debug_options", "xla_dump_hlo_pass_re: \"cse\"\n");
  localize(box, "d");
  assert_pass(box, "algsimp");  // The dump before it says that it comes next.
  assert_shell(box, 0, "rm d/*.0009.*");
  localize(box, "d");
  assert_pass(box, "");
  assert_contains(box->err, "not every pass was dumped");
  write_hlo(box, "module_0002.f.g.0001.main.after_cse.before_fold", "c", "multiply");
  assert_irgate(box, 2, "localize", "d", "--passes");
  assert_contains(box->err, "mixes the dumps of two runs");
}

static void the_compiles_of_one_log_are_kept_apart(void **state) {
  irg_sandbox *box = *state;
  const char *bodies[] = {logistic, "%y = math.sin %x : " T, "%y = stablehlo.tanh %x : " T};
  const char *names[][3] = {{"a", "b", "c"}, {"a", "b", "b"}};
  for (int round = 0; round < IRG_COUNT_OF(names); round++) {
    const char *log = "";
    for (int i = 0; i < 2 * IRG_COUNT_OF(bodies); i++) {
      const char *module = irg_sandbox_format(box, "module @%s {\n%s}", names[round][i / 2],
                                              function(box, "@main", bodies[i / 2]));
      log = irg_sandbox_format(box, "%s%s", log, section(box, "After A", module));
    }
    irg_write_text("a.log", log);
    assert_shell(box, 0, "sed 's/^/12: /' a.log > ctest.log");
    assert_int_equal(irg_json_get_integer(localize(box, round ? "a.log" : "ctest.log"), "checked"),
                     3);
    assert_pass(box, "");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(a_log_names_the_pass_in_each_spelling),
      irg_sandbox_test(a_function_that_is_printed_alone_takes_its_place_in_the_module),
      irg_sandbox_test(what_cannot_be_run_is_owned_up_to),
      irg_sandbox_test(a_fault_that_needs_other_data_is_found),
      irg_sandbox_test(steps_that_round_are_not_blamed_but_a_conversion_is),
      irg_sandbox_test(the_compiles_of_one_log_are_kept_apart),
      irg_sandbox_test(a_folder_of_xla_is_gone_through_module_by_module),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
