// The host code on what it takes for a card: the emulator's functions, with some replaced.
#include "base/testing.h"

#include "backends/hip/executable.h"

static hipError_t find_no_device(unsigned flags) {
  (void)flags;
  return hipErrorNoDevice;
}

static hipError_t be_hip_5(int *out_version) {
  *out_version = 50731921;
  return hipSuccess;
}

static hipError_t be_mi250(hipDeviceProp_t *out_properties, int device) {
  (void)device;
  *out_properties = (hipDeviceProp_t){.name = "MI250", .gcnArchName = "gfx90a:sramecc+:xnack-"};
  return hipSuccess;
}

static hipError_t be_mi300(hipDeviceProp_t *out_properties, int device) {
  (void)device;
  *out_properties = (hipDeviceProp_t){.name = "MI300X", .gcnArchName = "gfx942:sramecc+:xnack-"};
  return hipSuccess;
}

static hipError_t take_a_while(float *out_ms, hipEvent_t start, hipEvent_t stop) {
  (void)start, (void)stop;
  *out_ms = 1.5F;
  return hipSuccess;
}

static hipError_t run_out_of_memory(void **out_address, size_t size) {
  (void)out_address, (void)size;
  return hipErrorOutOfMemory;
}

static hipError_t lose_the_stream(hipStream_t stream) {
  (void)stream;
  return hipErrorLaunchFailure;
}

static const gfx_controls *emulator;

static hip_device card(void) {
  hip_device device = {0};
  irg_error error;
  assert_ok(hip_runtime_load(IRGATE_BUILD_DIR "/backends/emulator/libamdhip64.so", &device.runtime,
                             &error),
            error);
  emulator = device.runtime.emulator;
  device.runtime.emulator = NULL;
  device.runtime.hipGetDeviceProperties = be_mi300;
  return device;
}

static void expect_refusal(hip_device device, int index, const char *part) {
  irg_error error;
  assert_false(hip_device_open(&device, index, &error));
  assert_contains(error.message, part);
  hip_device_close(&device);
}

static void it_says_why_a_card_will_not_do(void **state) {
  (void)state;
  hip_device none = card(), old = card(), other = card();
  none.runtime.hipInit = find_no_device;
  old.runtime.hipRuntimeGetVersion = be_hip_5;
  other.runtime.hipGetDeviceProperties = be_mi250;
  expect_refusal(none, 0, "no device: the HIP runtime loaded");
  expect_refusal(old, 0, "the runtime is HIP 5.7");
  expect_refusal(other, 0, "another chip: device 0 (MI250) is gfx90a,");
  expect_refusal(card(), 1, "no device 1: the HIP runtime finds 1");
}

static void it_says_why_a_library_will_not_do(void **state) {
  (void)state;
  hip_runtime runtime;
  irg_error error;
  assert_false(hip_runtime_load("./absent.so", &runtime, &error));
  assert_contains(error.message, "the HIP runtime does not load: ./absent.so");
  assert_false(hip_runtime_load("libm.so.6", &runtime, &error));
  assert_contains(error.message, "it lacks hipInit");
}

static hip_executable *compile(const hip_device *device, irg_error *error) {
  static const char text[] =
      "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {\n"
      "  %y = stablehlo.negate %x : tensor<3xf32>\n"
      "  return %y : tensor<3xf32>\n"
      "}\n";
  irg_backend_tensor input = {sizeof input, IRG_F32, 1, .dims = &(int64_t){3}};
  irg_backend_program program = {sizeof program, text, sizeof text - 1, .input_count = 1,
                                 .inputs = &(const irg_backend_tensor *){&input}};
  return hip_compile(device, &program, error);
}

static void a_card_is_named_and_timed_by_its_events(void **state) {
  (void)state;
  hip_device device = card();
  device.runtime.hipEventElapsedTime = take_a_while;
  irg_error error;
  assert_ok(hip_device_open(&device, 0, &error), error);
  assert_string_equal(device.description, "MI300X, HIP 6.0");
  hip_executable *executable = compile(&device, &error);
  assert_ok(executable, error);
  int64_t ns;
  assert_ok(hip_executable_run(executable, 1, &ns, &error), error);
  int64_t once = emulator->take_tally().instructions;
  assert_ok(hip_executable_run(executable, 4, &ns, &error), error);
  assert_true(once > 0);
  assert_int_equal(emulator->take_tally().instructions, 4 * once);
  assert_int_equal(ns, 1500000);

  device.runtime.hipStreamSynchronize = lose_the_stream;
  assert_false(hip_executable_run(executable, 1, &ns, &error));
  assert_string_equal(error.message, "hipStreamSynchronize gave hipErrorLaunchFailure (719)");
  hip_executable_free(executable);
  hip_device_close(&device);
}

static void running_out_of_memory_is_an_error(void **state) {
  (void)state;
  hip_device device = card();
  device.runtime.hipMalloc = run_out_of_memory;
  irg_error error;
  assert_ok(hip_device_open(&device, 0, &error), error);
  assert_null(compile(&device, &error));
  assert_int_equal(error.kind, IRG_ERROR_INVALID);
  assert_string_equal(error.message, "allocating 12 bytes: hipMalloc gave hipErrorOutOfMemory (2)");
  hip_device_close(&device);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_says_why_a_card_will_not_do),
      cmocka_unit_test(it_says_why_a_library_will_not_do),
      cmocka_unit_test(a_card_is_named_and_timed_by_its_events),
      cmocka_unit_test(running_out_of_memory_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
