// inspect and convert, and the limits on what is read.
#include "cli/testing/sandbox.h"

#include "base/json.h"

#define PRODUCT                                                                           \
  "HloModule m\nENTRY e {\n  a = f32[2,3] parameter(0)\n  b = f32[3,4] constant({...})\n" \
  "  ROOT c = f32[2,4] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n}\n"

static const json_t *first(const json_t *object, const char *key) {
  return json_array_get(json_object_get(object, key), 0);
}

static void inspect_lists_whole_unsupported_and_cut_modules(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("a.log", "$ make\n" PRODUCT
                          "func.func @f(%a: tensor<2xi8>) {\n  my.op\n  return\n}\nHloModule "
                          "cut\nENTRY e {\n  a = f32[");
  assert_irgate(box, 0, "inspect", "a.log", "--json", "-");
  const json_t *modules = json_object_get(box->report, "modules");
  assert_int_equal(json_array_size(modules), 3);

  const json_t *product = first(json_array_get(modules, 0), "functions");
  assert_int_equal(irg_json_get_integer(json_array_get(modules, 0), "line"), 2);
  assert_string_equal(json_string_value(first(product, "results")), "tensor<2x4xf32>");
  assert_int_equal(irg_json_get_integer(json_object_get(product, "ops"), "dot_general"), 1);
  assert_true(irg_json_get_number(product, "flops") == 2 * 2 * 3 * 4);
  assert_true(irg_json_get_number(product, "peak_bytes") == 4 * (6 + 12 + 8));

  const json_t *foreign = json_array_get(modules, 1);
  assert_string_equal(json_string_value(first(first(foreign, "functions"), "arguments")),
                      "tensor<2xi8>");
  assert_contains(irg_json_get_text(first(foreign, "unsupported"), "message"), "a.log:9:3");
  assert_false(irg_json_get_bool(json_array_get(modules, 2), "complete"));

  assert_irgate(box, 0, "inspect", "a.log");
  assert_contains(box->out, "Module 2, line 12: hlo, cut off");
  irg_write_text("prose.txt", "Nothing to see.\n");
  assert_irgate(box, 2, "inspect", "prose.txt");
}

static const char *first_output(irg_sandbox *box, const char *path, const char *seed) {
  assert_irgate(box, 0, "exec", path, "--seed", seed, "--input", "2x3xf32=1 2 3 4 5 6");
  return irg_sandbox_format(box, "%.*s", (int)strcspn(box->out, "\n"), box->out);
}

static void convert_embeds_the_weights_of_a_seed(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("a.hlo", PRODUCT);
  assert_irgate(box, 0, "convert", "a.hlo", "--keep-elided");
  assert_contains(box->out, "dense_resource<__elided__> : tensor<3x4xf32>");
  assert_irgate(box, 0, "convert", "a.hlo", "--seed", "1", "-o", "one.mlir");
  assert_contains(box->err, "generated, from seed 1");
  assert_irgate(box, 0, "convert", "a.hlo", "--seed", "2", "-o", "two.mlir");
  assert_string_equal(first_output(box, "one.mlir", "0"), first_output(box, "one.mlir", "5"));
  assert_string_not_equal(first_output(box, "one.mlir", "0"), first_output(box, "two.mlir", "0"));
}

static void assert_refused_by(irg_sandbox *box, const char *variable, const char *path) {
  setenv(variable, "1", true);
  assert_irgate(box, 2, "exec", path);
  unsetenv(variable);
  assert_contains(box->err, "is past the limit of 1 ");
  assert_contains(box->err, variable);
}

static void limits_can_be_moved_and_say_how(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_module(box, "a.mlir", 300000);
  assert_refused_by(box, "IRGATE_MAX_TENSOR_MIB", "a.mlir");
  assert_refused_by(box, "IRGATE_MAX_NESTING", "a.mlir");
  assert_refused_by(box, "IRGATE_MAX_VALUES", "a.mlir");
  irg_write_text("large.mlir", irg_sandbox_format(box, "%*s", 1100000, ""));
  assert_refused_by(box, "IRGATE_MAX_FILE_MIB", "large.mlir");
  irg_write_text("endless.mlir", "func @main() {\n  br ^again\n^again:\n  br ^again\n}\n");
  assert_refused_by(box, "IRGATE_MAX_LOOP_SECONDS", "endless.mlir");

  setenv("IRGATE_MAX_NESTING", "lots", true);
  assert_irgate(box, 2, "exec", "a.mlir");
  unsetenv("IRGATE_MAX_NESTING");
  assert_contains(box->err, "IRGATE_MAX_NESTING must be a whole number");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(inspect_lists_whole_unsupported_and_cut_modules),
      irg_sandbox_test(convert_embeds_the_weights_of_a_seed),
      irg_sandbox_test(limits_can_be_moved_and_say_how),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
