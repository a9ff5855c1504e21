// The emulator through HIP's functions, on the kernels of testdata/kernels.s.
#include "base/testing.h"

#include <elf.h>

#include "backends/hip/emulator/emulator.h"
#include "base/file.h"
#include "base/random.h"

enum { THREADS = 128 };

typedef struct {
  hip_runtime hip;
  irg_text image;
  hipStream_t stream;
  hipModule_t module;
  void *buffer;
  uint32_t words[THREADS];
} fixture;

static int set_up(void **state) {
  fixture *f = *state = IRG_NEW(fixture, 1);
  irg_error error;
  gfx_emulator_open(&f->hip);
  assert_ok(irg_file_read(HIP_CODE_DIR "/test_kernels.co", &f->image, &error), error);
  for (uint32_t i = 0; i < THREADS; i++) f->words[i] = i * i;
  return f->hip.hipStreamCreate(&f->stream) ||
         f->hip.hipModuleLoadData(&f->module, f->image.data) ||
         f->hip.hipMalloc(&f->buffer, sizeof f->words) ||
         f->hip.hipMemsetAsync(f->buffer, 0, sizeof f->words, f->stream) ||
         f->hip.hipMemcpyAsync(f->buffer, f->words, sizeof f->words, hipMemcpyHostToDevice,
                               f->stream);
}

static int tear_down(void **state) {
  fixture *f = *state;
  int failed = f->hip.hipFree(f->buffer) || f->hip.hipModuleUnload(f->module) ||
               f->hip.hipStreamDestroy(f->stream);
  free(f->image.data);
  free(f);
  return failed;
}

static hipError_t launch(fixture *f, const char *name, size_t argument_bytes) {
  hipFunction_t function;
  assert_int_equal(f->hip.hipModuleGetFunction(&function, f->module, name), hipSuccess);
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &f->buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &argument_bytes, HIP_LAUNCH_PARAM_END};
  return f->hip.hipModuleLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, 0, f->stream, NULL, extra);
}

static void a_sound_kernel_runs_and_is_counted(void **state) {
  fixture *f = *state;
  assert_int_equal(launch(f, "reverse", 8), hipSuccess);
  assert_int_equal(
      f->hip.hipMemcpyAsync(f->words, f->buffer, sizeof f->words, hipMemcpyDeviceToHost, f->stream),
      hipSuccess);
  for (int i = 0; i < THREADS; i++) assert_int_equal(f->words[THREADS - 1 - i], i * i);
  assert_int_equal(gfx_stream_take_counters(f->stream).instructions, 2 * 13);
  assert_int_equal(gfx_stream_take_counters(f->stream).instructions, 0);
}

static void each_mistake_is_named(void **state) {
  fixture *f = *state;
  static const char *const rows[][2] = {
      {"no_load_wait", "`ds_write_b32 v1, v2`: v2 is used before the s_waitcnt"},
      {"no_read_wait", "`global_store_dword v1, v2, s[2:3]`: v2 is used before the s_waitcnt"},
      {"no_store_wait", "`s_barrier`: a write to LDS has had no s_waitcnt"},
      {"no_barrier", "lane 0: it reads LDS at 0x1fc, which has not been written"},
      {"wait_too_short", "v3 is used before"},
      {"scalar_loads_in_any_order", "s4 is used before"},
      {"overwrites_a_load", "`v_mov_b32_e32 v2, 0`: v2 is used before"},
      {"writes_what_is_being_read", "lane 11: a race on LDS at 0x12c: wave 0 reads it"},
      {"both_write", "a race on LDS at 0x0: wave 0 writes it"},
      {"reads_past_the_end",
       "lane 63: out of bounds: it reads 4 bytes at offset 510 of a buffer of 512"},
      {"writes_before_the_start", "it writes 1 bytes at offset -1 of a buffer"},
      {"writes_its_arguments", "at offset 0 of read-only arguments"},
      {"writes_past_the_lds", "4 bytes at 0x200 of 512 bytes of LDS"},
      {"matrix_with_idle_lanes", "some lanes are inactive"},
      {"unknown_opcode", "does not know the instruction 7E045300"},
      {"unknown_modifier", "does not know v_add_f32 with an output modifier"},
      {"too_many_registers", "more than the kernel's 32 registers"},
      {"stray_branch", "leads to no instruction"},
      {"spills", "lacks scratch memory"},
      {"no_end", "runs past the end"},
  };
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    assert_int_equal(launch(f, rows[i][0], 8), hipErrorLaunchFailure);
    assert_contains(gfx_stream_fault(f->stream), rows[i][0]);
    assert_contains(gfx_stream_fault(f->stream), rows[i][1]);
  }
}

static void the_hosts_mistakes_are_refused_too(void **state) {
  fixture *f = *state;
  assert_int_equal(launch(f, "reverse", 4), hipErrorLaunchFailure);
  assert_contains(gfx_stream_fault(f->stream), "takes 8 bytes of arguments, not 4");
  assert_int_equal(f->hip.hipMemcpyAsync((char *)f->buffer + 1, f->words, sizeof f->words,
                                         hipMemcpyHostToDevice, f->stream),
                   hipErrorInvalidValue);
  hipModule_t module;
  f->image.data[offsetof(Elf64_Ehdr, e_flags)] = 0x3F;  // gfx90a
  assert_int_equal(f->hip.hipModuleLoadData(&module, f->image.data), hipErrorNoBinaryForGpu);
}

// What is not refused must be safe to decode and print, which the sanitizers see.
static void damaged_objects_are_refused_or_harmless(void **state) {
  const fixture *f = *state;
  irg_random random = irg_random_stream(8, 0);
  int refused = 0;
  for (int n = 0; n < 300; n++) {
    bool is_cut = n % 4 == 0;
    size_t size = is_cut ? irg_random_bits(&random) % f->image.length + 1 : f->image.length + 1;
    char *bytes = memcpy(IRG_NEW(char, size), f->image.data, size);
    for (int i = 0; i < 40; i++) bytes[irg_random_bits(&random) % size] ^= (char)(1 << i % 8);
    gfx_object object;
    irg_error error;
    bool is_read = gfx_object_read((irg_view){bytes, size - 1}, &object, &error);
    assert_false(is_cut && is_read);
    refused += !is_read;
    for (int i = 0; is_read && i < object.kernels.count; i++) {
      (void)!gfx_kernel_decode(&object.kernels.items[i], &error);
    }
    gfx_object_free(&object);
    free(bytes);
  }
  assert_in_range(refused, 75, 299);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_sound_kernel_runs_and_is_counted),
      TEST(each_mistake_is_named),
      TEST(the_hosts_mistakes_are_refused_too),
      TEST(damaged_objects_are_refused_or_harmless),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
