// Other people's ways to lay out a case: named weights, flags files, configs, dumps and bundles.
#include "cli/testing/sandbox.h"

#define DATA IRGATE_SOURCE_DIR "/harness/tensor/testdata/"
#define RUN "run", "s", "--no-db", "--no-bench", "--json", "-"

static const char *status_of(irg_sandbox *box, const char *name) {
  return irg_json_get_text(irg_sandbox_result(box, name), "status");
}

// The archives' ramp is 1.5, -2, 3, 4.
static void write_weighted(irg_sandbox *box, const char *folder, const char *key) {
  irg_write_text(
      irg_sandbox_format(box, "%s/model.mlir", folder),
      irg_sandbox_format(box,
                         "util.global private @w = #stream.parameter.named<\"model\"::\"%s\">"
                         " : tensor<4xf32>\n"
                         "func.func @main(%%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                         "  %%w = util.global.load @w : tensor<4xf32>\n"
                         "  %%y = arith.mulf %%x, %%w : tensor<4xf32>\n"
                         "  return %%y : tensor<4xf32>\n}\n",
                         key));
  irg_write_text(irg_sandbox_format(box, "%s/run_module_io_flags.txt", folder),
                 "--input=4xf32=1 2 3 4\r\n\r\n--expected_output=\"4xf32=1.5 -4 9 16\"\r\n");
}

static void weights_come_from_the_folder_a_manifest_or_a_flag(void **state) {
  irg_sandbox *box = *state;
  write_weighted(box, "s/a", "ramp");
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/a"), "error", "read",
                    "depend on the weight \"ramp\"");
  assert_irgate(box, 0, RUN, "--parameters", ("model=" DATA "sharded.index.json"));
  assert_irgate(box, 1, RUN, "--parameters", ("other=" DATA "weights.irpa"));
  irg_assert_result(irg_sandbox_result(box, "s/a"), "error", "read", "has the scope \"model\"");
  assert_irgate(box, 2, RUN, "--parameters", "absent.irpa");

  assert_shell(box, 0, "cp '%sweights.safetensors' s/a/model.safetensors", DATA);
  assert_irgate(box, 0, RUN);
  assert_shell(box, 0, "cp '%sdeflated.npz' s/a", DATA);
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/a"), "error", "read", "is in both");
  irg_write_text("s/suite.json", "{\"format\": 1, \"parameters\": \"model=a/deflated.npz\"}");
  assert_irgate(box, 0, RUN);
}

static void a_bad_archive_or_weight_costs_one_case(void **state) {
  irg_sandbox *box = *state;
  write_weighted(box, "s/good", "ramp");
  write_weighted(box, "s/missing", "slope");
  write_weighted(box, "s/small", "codes");
  write_weighted(box, "s/cut", "ramp");
  assert_shell(box, 0,
               "for each in s/*; do cp '%sweights.irpa' $each; done; "
               "truncate -s 200 s/cut/weights.irpa",
               DATA);
  assert_irgate(box, 1, RUN);
  assert_string_equal(status_of(box, "s/good"), "pass");
  irg_assert_result(irg_sandbox_result(box, "s/missing"), "error", "read",
                    "the weight \"slope\" is not in s/missing/weights.irpa");
  irg_assert_result(irg_sandbox_result(box, "s/small"), "error", "read", "has 4 bytes, but 4xf32");
  irg_assert_result(irg_sandbox_result(box, "s/cut"), "error", "read",
                    "weights.irpa: it is cut off");
}

static void weights_are_never_passed_over_in_silence(void **state) {
  irg_sandbox *box = *state;
  write_weighted(box, "s/a", "ramp");
  assert_shell(box, 0,
               "rm s/a/*.txt; cp s/a/model.mlir s/loose.mlir; cp '%sweights.irpa' s/loose.irpa",
               DATA);
  assert_irgate(box, 0, RUN);
  assert_contains(irg_json_get_text(irg_sandbox_result(box, "s/a"), "message"),
                  "weights were generated");
  assert_null(
      strstr(irg_json_get_text(irg_sandbox_result(box, "s/loose"), "message"), "generated"));
  irg_write_text("s/a/weights.gguf", "GGUF");
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/a"), "error", "read",
                    "weights.gguf may hold the weights");
  irg_write_doubling_case(box, "t/plain", 4);
  assert_irgate(box, 0, "run", "t", "--no-db", "--no-bench", "--parameters", (DATA "weights.irpa"));
  assert_contains(box->out, "the parameters were not used");
  irg_write_text("t/plain/run_module_io.json", "{}");
  assert_irgate(box, 0, "run", "t", "--no-db", "--no-bench");
  assert_contains(box->out, "run_module_io.json was not read");
}

static void a_file_that_is_named_after_a_scope_serves_no_other(void **state) {
  irg_sandbox *box = *state;
  irg_write_text(
      "s/a/model.mlir",
      "util.global private @u = #stream.parameter.named<\"unet\"::\"ramp\"> : tensor<4xf32>\n"
      "util.global private @v = #stream.parameter.named<\"vae\"::\"ramp\"> : tensor<4xf32>\n"
      "func.func @main() -> tensor<4xf32> {\n"
      "  %u = util.global.load @u : tensor<4xf32>\n"
      "  %v = util.global.load @v : tensor<4xf32>\n"
      "  %y = arith.addf %u, %v : tensor<4xf32>\n"
      "  return %y : tensor<4xf32>\n}\n");
  assert_shell(box, 0, "cp '%sweights.irpa' s/a/unet.irpa", DATA);
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/a"), "error", "read", "has the scope \"vae\"");
  assert_shell(box, 0, "cp '%sweights.irpa' s/a/vae.irpa", DATA);
  assert_irgate(box, 0, RUN);
}

static void an_index_in_the_folder_names_the_shards(void **state) {
  irg_sandbox *box = *state;
  write_weighted(box, "s/a", "ramp");
  assert_shell(box, 0,
               "for each in one copy; do cp '%sweights.safetensors' s/a/$each.safetensors; done",
               DATA);
  const char *index = "s/a/model.safetensors.index.json";
  irg_write_text(index, "{\"weight_map\": {\"ramp\": \"one.safetensors\"}}");
  assert_irgate(box, 0, RUN);
  irg_write_text(index, "{\"weight_map\": {\"ramp\": \"lost.safetensors\"}}");
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/a"), "error", "read", "lost.safetensors");
}

static void a_flags_file_leaves_no_data_unused(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_case(box, "s/both", 4);
  irg_write_text("s/both/run_module_io_flags.txt", "--input=4xf32=1\n--expected_output=4xf32=2\n");
  irg_write_text("s/lost/run_module_io_flags.txt", "--input=4xf32=1\n");
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/both"), "error", "read", "lists other files");
  irg_assert_result(irg_sandbox_result(box, "s/lost"), "error", "read", "but no model.*");
}

static void a_flags_file_gives_the_data_and_the_function(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("s/a/model.mlir",
                 "func.func @halve(%x: tensor<2xui8>) -> (tensor<2xui8>, tensor<2xui8>) {\n"
                 "  %two = stablehlo.constant dense<2> : tensor<2xui8>\n"
                 "  %y = stablehlo.divide %x, %two : tensor<2xui8>\n"
                 "  return %y, %x : tensor<2xui8>, tensor<2xui8>\n}\n"
                 "func.func @other() { return }\n");
  irg_write_text("s/a/input_0.bin", "\310\6");
  const char *start = "--function=halve\n--input=2xi8=@input_0.bin\n--expected_output=2xi8=";
  const char *flags = "s/a/run_module_io_flags.txt";
  irg_write_text(flags, irg_sandbox_format(box, "%s100 3\n--expected_output=(ignored)", start));
  assert_irgate(box, 0, RUN);
  assert_string_equal(irg_json_get_text(irg_sandbox_result(box, "s/a"), "oracle"), "stored");
  irg_write_text(flags, irg_sandbox_format(box, "%s100 4\n--expected_output=(ignored)", start));
  assert_irgate(box, 1, RUN);
  assert_string_equal(status_of(box, "s/a"), "fail");
  irg_write_text(flags, irg_sandbox_format(box, "%s100 3\n", start));
  assert_irgate(box, 1, RUN);
  irg_assert_result(irg_sandbox_result(box, "s/a"), "error", "read", "the function has 2 results");
  irg_write_text(flags, "--function=halve\n--inptu=2xi8=1\n");
  assert_irgate(box, 1, "run", "s", "--no-db");
  assert_contains(box->out, "run_module_io_flags.txt:2: irgate does not know the flag --inptu");
  irg_write_text(flags, "");
  assert_irgate(box, 1, "run", "s", "--no-db");
  assert_contains(box->out, "run_module_io_flags.txt is empty");
}

static void a_dumps_side_files_are_no_cases(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_module(box, "s/module_0001.f.before_optimizations.txt", 4);
  irg_write_text("s/module_0001.f.cpu_after_optimizations-buffer-assignment.txt", "Total: 0\n");
  irg_write_text("s/module_0001.f.cpu_after_optimizations-live-range.txt", "HloLiveRange\n");
  assert_irgate(box, 0, RUN);
  assert_int_equal(json_array_size(json_object_get(box->report, "results")), 1);
}

static void a_bundle_supplies_its_weights_and_constants(void **state) {
  irg_sandbox *box = *state;
  irg_write_text("s/functions/forward.mlir",
                 "func.func @main(%w: tensor<2xf32>, %c: tensor<2xf32>, %x: tensor<2xf32>)"
                 " -> tensor<2xf32> {\n"
                 "  %y = stablehlo.subtract %w, %c : tensor<2xf32>\n"
                 "  return %y : tensor<2xf32>\n}\n");
  irg_write_text("s/functions/forward.meta",
                 "{\"input_locations\": [{\"type_\": \"parameter\", \"name\": \"fc.weight\"},"
                 " {\"type_\": \"constant\", \"position\": 0}, {\"type_\": \"input_arg\"}]}");
  irg_write_multiples("s/data/fc.weight", 2, 10);
  irg_write_multiples("s/constants/0", 2, 3);
  assert_irgate(box, 0, "exec", "s");
  assert_contains(box->out, "2xf32=7 14");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(weights_come_from_the_folder_a_manifest_or_a_flag),
      irg_sandbox_test(a_bad_archive_or_weight_costs_one_case),
      irg_sandbox_test(weights_are_never_passed_over_in_silence),
      irg_sandbox_test(a_file_that_is_named_after_a_scope_serves_no_other),
      irg_sandbox_test(an_index_in_the_folder_names_the_shards),
      irg_sandbox_test(a_flags_file_leaves_no_data_unused),
      irg_sandbox_test(a_flags_file_gives_the_data_and_the_function),
      irg_sandbox_test(a_dumps_side_files_are_no_cases),
      irg_sandbox_test(a_bundle_supplies_its_weights_and_constants),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
