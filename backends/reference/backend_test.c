#include "base/testing.h"

#include "irgate/backend.h"

// (x + 2^-30) - x
static const char program_text[] =
    "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n"
    "  %tiny = stablehlo.constant dense<0x30800000> : tensor<f32>\n"
    "  %sum = stablehlo.add %x, %tiny : tensor<f32>\n"
    "  %rest = stablehlo.subtract %sum, %x : tensor<f32>\n"
    "  return %rest : tensor<f32>\n}";

typedef struct {
  irg_backend_sink sink;
  float value;
} scalar_sink;

static void *reserve_scalar(irg_backend_sink *sink, int32_t element, int32_t rank,
                            const int64_t *dims) {
  (void)dims;
  assert_int_equal(element, IRG_F32);
  assert_int_equal(rank, 0);
  return &((scalar_sink *)sink)->value;
}

static irg_backend_code open_with(const char *key, const char *value, void **out_backend,
                                  irg_backend_error *error) {
  irg_backend_options options = {sizeof options, 1, &key, &value};
  return irgate_backend()->open(&options, out_backend, error);
}

static float run_at(const char *precision) {
  const irg_backend_table *table = irgate_backend();
  irg_backend_error error = {.size = sizeof error};
  _Alignas(64) const float one = 1;
  irg_backend_tensor input = {sizeof input, IRG_F32, .data = &one, .byte_count = sizeof one};
  const irg_backend_tensor *inputs[] = {&input};
  irg_backend_program program = {.size = sizeof program,
                                 .text = program_text,
                                 .text_length = strlen(program_text),
                                 .input_count = 1,
                                 .inputs = inputs,
                                 .output_count = 1};
  scalar_sink output = {{sizeof output.sink, reserve_scalar}, -1};
  void *backend = NULL;
  void *executable = NULL;
  assert_ok(!open_with("precision", precision, &backend, &error), error);
  assert_ok(!table->compile(backend, &program, &executable, &error), error);
  assert_ok(!table->bind(executable, inputs, &error), error);
  for (int i = 0; i < 2; i++) assert_ok(!table->execute(executable, &error), error);
  assert_ok(!table->fetch(executable, 0, &output.sink, &error), error);
  table->release(executable);
  table->close(backend);
  return output.value;
}

static void wide_outputs_have_their_declared_type(void **state) {
  (void)state;
  assert_true(run_at("declared") == 0);
  assert_true(run_at("wide") == 0x1p-30F);
}

static void unknown_options_are_refused(void **state) {
  (void)state;
  irg_backend_error error = {.size = sizeof error};
  void *backend = NULL;
  assert_int_equal(open_with("threads", "2", &backend, &error), IRG_BACKEND_FAILED);
  assert_contains(error.message, "'threads'");
  assert_int_equal(open_with("precision", "double", &backend, &error), IRG_BACKEND_FAILED);
  assert_contains(error.message, "'double'");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(wide_outputs_have_their_declared_type),
      cmocka_unit_test(unknown_options_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
