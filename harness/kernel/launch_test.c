#include "base/testing.h"

#include "kernel/launch.h"

static void format_1_is_still_read(void **state) {
  (void)state;
  irg_error error;
  json_t *document =
      irg_json_read(IRGATE_SOURCE_DIR "/harness/kernel/testdata/launch_1.json", &error);
  irg_launch launch;
  assert_ok(document && irg_launch_parse(document, &launch, &error), error);
  assert_int_equal(launch.module, 2);
  assert_string_equal(launch.function, "main_dispatch_0");
  assert_memory_equal(launch.workgroups, ((int64_t[]){3, 2, 1}), sizeof launch.workgroups);
  assert_memory_equal(launch.workgroup_size, ((int64_t[]){64, 2, 1}), sizeof launch.workgroup_size);
  assert_memory_equal(launch.constants.items, ((uint32_t[]){7, UINT32_MAX, UINT32_MAX}), 12);
  assert_int_equal(launch.inputs.items[0].offset, 7837595392);
  assert_string_equal(launch.inputs.items[1].value, "2xf32=1 2");
  const irg_launch_output *outputs = launch.outputs.items;
  assert_string_equal(irg_tensor_type_label(outputs[0].element, &outputs[0].shape).text,
                      "4x8xf8E4M3FNUZ");
  assert_true(outputs[0].binding == 2 && outputs[0].offset == 64 && !outputs[0].has_tolerance);
  assert_true(outputs[1].atol == 0.5 && outputs[1].rtol == 0.25 && outputs[1].ulp == 2);
  irg_launch_free(&launch);
  json_decref(document);
}

static void a_wrong_launch_names_its_member(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"[]", "it must be an object"},
      {"{}", "it lists no \"outputs\""},
      {"{\"format\": 2, \"novelty\": 1}", "it has format 2, but this irgate reads format 1"},
      {"{\"output\": []}", "unknown member \"output\""},
      {"{\"constants\": [1, 0.5]}", "constants[1]: it must be a whole number"},
      {"{\"constants\": [4294967296]}", "constants[0]: it must be a whole number"},
      {"{\"workgroups\": [0]}", "workgroups[0]: it must be a whole number from 1"},
      {"{\"inputs\": {}}", "\"inputs\" must be a list"},
      {"{\"inputs\": [{\"value\": \"f32=1\"}]}", "inputs[0]: \"binding\" is missing"},
      {"{\"inputs\": [{\"binding\": 0, \"offset\": -4}]}", "inputs[0]: \"offset\": it must be"},
      {"{\"outputs\": [{\"binding\": 0, \"type\": \"?xf32\"}]}",
       "outputs[0]: \"type\" must be like"},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    json_t *document = json_loads(cases[i][0], 0, NULL);
    irg_launch launch;
    irg_error error;
    assert_false(irg_launch_parse(document, &launch, &error));
    assert_contains(error.message, cases[i][1]);
    irg_launch_free(&launch);
    json_decref(document);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(format_1_is_still_read),
      cmocka_unit_test(a_wrong_launch_names_its_member),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
