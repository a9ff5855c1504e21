// The backend through its ABI. What each op computes is tested by the conformance suite.
#include "base/testing.h"

#include "base/file.h"
#include "base/random.h"
#include "tensor/tensor.h"

typedef struct {
  void *backend, *executable;
  irg_backend_error error;
} fixture;

static irg_backend_code open_with(fixture *f, const char *key, const char *value) {
  *f = (fixture){.error.size = sizeof f->error};
  irg_backend_options options = {sizeof options, 1, &key, &value};
  return irgate_backend()->open(&options, &f->backend, &f->error);
}

static void close_fixture(const fixture *f) {
  if (f->executable) irgate_backend()->release(f->executable);
  irgate_backend()->close(f->backend);
}

static irg_backend_tensor tensor_of(irg_element element, const irg_shape *shape, const void *data) {
  return (irg_backend_tensor){sizeof(irg_backend_tensor),
                              element,
                              shape->rank,
                              shape->dims,
                              data,
                              irg_shape_count(shape) * irg_element_bytes(element)};
}

// Of up to two inputs, those from `first_weight` on are weights.
static irg_backend_code compile(fixture *f, const char *text, const irg_backend_tensor *inputs,
                                int count, int first_weight) {
  irg_backend_tensor declared[2] = {0};
  for (int i = 0; i < count; i++) {
    declared[i] = inputs[i];
    if (i < first_weight) declared[i].data = NULL;
  }
  irg_backend_program program = {.size = sizeof program,
                                 .text = text,
                                 .text_length = strlen(text),
                                 .input_count = count,
                                 .inputs = (const irg_backend_tensor *[]){declared, declared + 1}};
  return irgate_backend()->compile(f->backend, &program, &f->executable, &f->error);
}

static void compile_file(fixture *f, const char *path, const irg_backend_tensor *inputs, int count,
                         int first_weight) {
  irg_text text = {0};
  irg_error error;
  assert_ok(irg_file_read_text(path, &text, &error), error);
  assert_ok(compile(f, text.data, inputs, count, first_weight) == IRG_BACKEND_OK, f->error);
  free(text.data);
}

typedef struct {
  irg_backend_sink sink;
  irg_text bytes;
} collector;

static void *reserve(irg_backend_sink *sink, int32_t element, int32_t rank, const int64_t *dims) {
  size_t bytes = irg_element_bytes((irg_element)element);
  for (int d = 0; d < rank; d++) bytes *= dims[d];
  return irg_text_extend(&((collector *)sink)->bytes, bytes);
}

// The outputs of a second run, one after another. Free the result.
static irg_text run(fixture *f, const irg_backend_tensor *inputs, int output_count) {
  const irg_backend_table *table = irgate_backend();
  assert_ok(
      !table->bind(f->executable, (const irg_backend_tensor *[]){inputs, inputs + 1}, &f->error),
      f->error);
  for (int i = 0; i < 2; i++) assert_ok(!table->execute(f->executable, &f->error), f->error);
  collector outputs = {.sink = {sizeof outputs.sink, reserve}};
  for (int i = 0; i < output_count; i++)
    assert_ok(!table->fetch(f->executable, i, &outputs.sink, &f->error), f->error);
  return outputs.bytes;
}

static void expect_outputs(irg_text outputs, const void *expected, size_t bytes) {
  assert_int_equal(outputs.length, bytes);
  assert_memory_equal(outputs.data, expected, bytes);
  free(outputs.data);
}

static void bad_options_are_refused(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"thread", "2", "unknown option \"thread\""},
      {"threads", "0", "threads must be from 1"},
      {"threads", "2x", "not \"2x\""},
      {"disable", "magic", "hoisting, tapes, reuse or all, not \"magic\""},
      {"isa", "sse9", "generic, avx2 or avx512"},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    fixture f;
    assert_int_equal(open_with(&f, cases[i][0], cases[i][1]), IRG_BACKEND_FAILED);
    assert_contains(f.error.message, cases[i][2]);
  }
}

static void the_version_names_its_parts(void **state) {
  (void)state;
  fixture f;
  assert_ok(!open_with(&f, "isa", "generic"), f.error);
  irg_backend_description description = {.size = sizeof description};
  irgate_backend()->describe(f.backend, &description);
  assert_contains(description.version, "irgate " IRGATE_VERSION ", OpenBLAS 0.");
  assert_contains(description.version, ", generic");
  close_fixture(&f);
}

static void what_it_lacks_is_named_with_its_line(void **state) {
  (void)state;
  const char *text =
      "!f = tensor<f32>\n"
      "func.func @main(%a: !f) -> (!f, !f) {\n"
      "  %0:2 = \"irgate.process_grid\"(%a, %a)\n"
      "      ({^bb0(%b: !f): stablehlo.return %b : !f}, {^bb0(%c: !f): stablehlo.return %c : !f})\n"
      "      {replica_count = 2 : i64, partition_count = 1 : i64} : (!f, !f) -> (!f, !f)\n"
      "  return %0#0, %0#1 : !f, !f\n"
      "}";
  irg_shape scalar = {0};
  irg_backend_tensor input = tensor_of(IRG_F32, &scalar, NULL);
  fixture f;
  assert_ok(!open_with(&f, "threads", "1"), f.error);
  assert_int_equal(compile(&f, text, &input, 1, 1), IRG_BACKEND_UNSUPPORTED);
  assert_contains(f.error.message, "lacks a process_grid of 2");
  assert_int_equal(f.error.line, 3);
  close_fixture(&f);
}

static void each_bind_may_bring_other_sizes(void **state) {
  (void)state;
  const char *text =
      "func.func @main(%size: tensor<1xi32>) -> tensor<?xi32> {\n"
      "  %0 = stablehlo.dynamic_iota %size, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>\n"
      "  return %0 : tensor<?xi32>\n"
      "}";
  int32_t size = 0;
  irg_shape shape = {1, {1}};
  irg_backend_tensor input = tensor_of(IRG_I32, &shape, &size);
  fixture f;
  assert_ok(!open_with(&f, "threads", "1"), f.error);
  assert_ok(!compile(&f, text, &input, 1, 1), f.error);
  for (size = 4; size > 1; size--)
    expect_outputs(run(&f, &input, 1), (int32_t[]){0, 1, 2, 3}, size * sizeof size);
  size = -1;
  assert_int_equal(
      irgate_backend()->bind(f.executable, (const irg_backend_tensor *[]){&input}, &f.error),
      IRG_BACKEND_FAILED);
  close_fixture(&f);
}

static void updates_in_place_spare_what_is_still_needed(void **state) {
  (void)state;
  static const int32_t values[] = {1, 2, 3};
  static const int32_t expected[][3] = {{0, 5, 0}, {9, 4, 1}, {2, 9, 6},
                                        {1, 2, 3}, {3, 2, 1}, {8, 7, 6}};
  irg_shape shape = {1, {3}};
  irg_backend_tensor input = tensor_of(IRG_I32, &shape, values);
  for (int first_weight = 0; first_weight <= 1; first_weight++) {
    fixture f;
    assert_ok(!open_with(&f, "threads", "1"), f.error);
    compile_file(&f, IRGATE_SOURCE_DIR "/backends/cpu/testdata/aliasing.mlir", &input, 1,
                 first_weight);
    expect_outputs(run(&f, &input, IRG_COUNT_OF(expected)), expected, sizeof expected);
    close_fixture(&f);
  }
}

// The initial value is no identity, and must count once however the work is cut.
static void long_reductions_see_each_element_once(void **state) {
  (void)state;
  enum { LENGTH = 70001 };
  const char *text =
      "!wide = tensor<2x70001xi32>\n"
      "!tall = tensor<70001x2xi32>\n"
      "func.func @main(%a: !wide) -> (tensor<2xi32>, tensor<2xi32>) {\n"
      "  %init = stablehlo.constant dense<5> : tensor<i32>\n"
      "  %b = stablehlo.reshape %a : (!wide) -> !tall\n"
      "  %0 = stablehlo.reduce(%a init: %init) applies stablehlo.add across dimensions = [1]\n"
      "      : (!wide, tensor<i32>) -> tensor<2xi32>\n"
      "  %1 = stablehlo.reduce(%b init: %init) applies stablehlo.add across dimensions = [0]\n"
      "      : (!tall, tensor<i32>) -> tensor<2xi32>\n"
      "  return %0, %1 : tensor<2xi32>, tensor<2xi32>\n"
      "}";
  static int32_t values[2 * LENGTH];
  int32_t expected[] = {5, 5, 5, 5};
  for (int i = 0; i < 2 * LENGTH; i++) {
    values[i] = i % 997 + 1;
    expected[i / LENGTH] += values[i];
    expected[2 + i % 2] += values[i];
  }
  irg_shape shape = {2, {2, LENGTH}};
  irg_backend_tensor input = tensor_of(IRG_I32, &shape, values);
  fixture f;
  assert_ok(!open_with(&f, "threads", "2"), f.error);
  assert_ok(!compile(&f, text, &input, 1, 1), f.error);
  expect_outputs(run(&f, &input, 2), expected, sizeof expected);
  close_fixture(&f);
}

static void results_do_not_depend_on_threads_vector_width_or_folding(void **state) {
  (void)state;
  static const struct {
    const char *key, *value;
    int first_weight;
  } variants[] = {{"threads", "1", 2}, {"threads", "2", 2}, {"threads", "3", 1},
                  {"threads", "7", 2}, {"threads", "4", 0}, {"disable", "bands", 2},
                  {"isa", "avx2", 2},  {"isa", "avx512", 2}};
  static float values[(301 + 530) * 203];
  irg_random random = irg_random_stream(0, 0);
  for (int i = 0; i < IRG_COUNT_OF(values); i++) values[i] = (float)irg_random_bell(&random);
  irg_shape shapes[] = {{2, {301, 203}}, {2, {203, 530}}};
  irg_backend_tensor inputs[] = {tensor_of(IRG_F32, &shapes[0], values),
                                 tensor_of(IRG_F32, &shapes[1], values + 301 * 203)};

  irg_text first = {0};
  for (int i = 0; i < IRG_COUNT_OF(variants); i++) {
    fixture f;
    irg_backend_code code = open_with(&f, variants[i].key, variants[i].value);
    if (code == IRG_BACKEND_UNSUPPORTED) continue;  // This processor lacks the instruction set.
    assert_ok(code == IRG_BACKEND_OK, f.error);
    compile_file(&f, IRGATE_SOURCE_DIR "/backends/cpu/testdata/parallel.mlir", inputs, 2,
                 variants[i].first_weight);
    if (i == 0) first = run(&f, inputs, 7);
    expect_outputs(run(&f, inputs, 7), first.data, first.length);
    close_fixture(&f);
  }
  free(first.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_options_are_refused),
      cmocka_unit_test(the_version_names_its_parts),
      cmocka_unit_test(what_it_lacks_is_named_with_its_line),
      cmocka_unit_test(each_bind_may_bring_other_sizes),
      cmocka_unit_test(updates_in_place_spare_what_is_still_needed),
      cmocka_unit_test(long_reductions_see_each_element_once),
      cmocka_unit_test(results_do_not_depend_on_threads_vector_width_or_folding),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
