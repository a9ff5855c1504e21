// The emulator through HIP's functions, on the kernels of testdata/kernels.s.
#include "base/testing.h"

#include <elf.h>
#include <hip/hip_runtime_api.h>

#include "backends/emulator/dispatch.h"
#include "base/file.h"
#include "base/random.h"

enum { THREADS = 128 };

extern const gfx_controls irgate_emulator_controls;
static const gfx_controls *const controls = &irgate_emulator_controls;

typedef struct {
  irg_text image;
  hipModule_t module;
  void *buffer;
  uint32_t words[THREADS];
  irg_error fault;
} fixture;

static int set_up(void **state) {
  fixture *f = *state = IRG_NEW(fixture, 1);
  assert_ok(irg_file_read(GFX_BUILD_DIR "/kernels.co", &f->image, &f->fault), f->fault);
  for (uint32_t i = 0; i < THREADS; i++) f->words[i] = i * i;
  controls->supervise(true);
  controls->take_tally();
  return hipModuleLoadData(&f->module, f->image.data) || hipMalloc(&f->buffer, sizeof f->words) ||
         hipMemcpy(f->buffer, f->words, sizeof f->words, hipMemcpyHostToDevice);
}

static int tear_down(void **state) {
  fixture *f = *state;
  int failed = hipFree(f->buffer) || hipModuleUnload(f->module);
  free(f->image.data);
  free(f);
  return failed;
}

static hipError_t launch_groups(fixture *f, const char *name, size_t argument_bytes,
                                unsigned groups) {
  hipFunction_t function;
  assert_int_equal(hipModuleGetFunction(&function, f->module, name), hipSuccess);
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &f->buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &argument_bytes, HIP_LAUNCH_PARAM_END};
  hipError_t code =
      hipModuleLaunchKernel(function, groups, 1, 1, THREADS, 1, 1, 0, NULL, NULL, extra);
  assert_int_equal(hipDeviceSynchronize(), code);
  assert_int_equal(controls->take_fault(&f->fault), code == hipErrorLaunchFailure);
  assert_int_equal(hipMemcpy(f->words, f->buffer, sizeof f->words, hipMemcpyDeviceToHost),
                   hipSuccess);
  return code;
}

static hipError_t launch(fixture *f, const char *name) {
  return launch_groups(f, name, sizeof f->buffer, 1);
}

static void a_sound_kernel_runs_and_is_counted(void **state) {
  fixture *f = *state;
  assert_int_equal(launch(f, "reverse"), hipSuccess);
  for (int i = 0; i < THREADS; i++) assert_int_equal(f->words[THREADS - 1 - i], i * i);
  gfx_tally tally = controls->take_tally();
  assert_int_equal(tally.instructions, 2 * 14);
  assert_int_equal(tally.bytes_moved, 2 * sizeof f->words);
  assert_int_equal(tally.lds_bytes, 512);
  assert_int_equal(controls->take_tally().instructions, 0);
}

static void expect_faults(fixture *f, const char *const (*rows)[2], int count) {
  for (int i = 0; i < count; i++) {
    assert_int_equal(launch(f, rows[i][0]), hipErrorLaunchFailure);
    assert_contains(f->fault.message, rows[i][0]);
    assert_contains(f->fault.message, rows[i][1]);
    assert_int_equal(f->fault.kind == IRG_ERROR_UNSUPPORTED, strstr(rows[i][0], "unknown") != NULL);
  }
}

static void each_mistake_is_named_in_any_code(void **state) {
  static const char *const rows[][2] = {
      {"no_load_wait", "`ds_write_b32 v1, v2`: v2 is used before the s_waitcnt"},
      {"no_read_wait", "`global_store_dword v1, v2, s[2:3]`: v2 is used before the s_waitcnt"},
      {"wait_too_short", "v3 is used before"},
      {"scalar_loads_in_any_order", "s4 is used before"},
      {"overwrites_a_load", "`v_mov_b32_e32 v2, 0`: v2 is used before"},
      {"writes_what_is_being_read", "lane 11: a race on LDS at 0x12c: wave 0 reads it"},
      {"both_write", "a race on LDS at 0x0: wave 0 writes it"},
      {"reads_a_page_on", "it reads 4 bytes at offset 4096 of a buffer of 512"},
      {"writes_past_the_end",
       "lane 63: out of bounds: it writes 4 bytes at offset 512 of a buffer of 512"},
      {"writes_before_the_start", "it writes 1 bytes at offset -1 of a buffer"},
      {"writes_its_arguments", "at offset 0 of read-only arguments"},
      {"writes_past_the_lds", "4 bytes at 0x200 of 512 bytes of LDS"},
      {"writes_past_its_scratch", "4 bytes at 0x10 of 16 bytes of scratch"},
      {"unknown_opcode", "does not know v_lerp_u8"},
      {"unknown_modifier", "does not know v_add_f32 with an output modifier"},
      {"too_many_registers", "more than the kernel's 32 registers"},
      {"stray_branch", "leads to no instruction"},
      {"aborts", "the kernel aborts"},
      {"no_end", "runs past the end"},
  };
  expect_faults(*state, rows, IRG_COUNT_OF(rows));
  controls->supervise(false);
  expect_faults(*state, rows, IRG_COUNT_OF(rows));
}

static void what_a_card_lets_pass_is_a_fault_only_in_our_own_code(void **state) {
  static const char *const rows[][2] = {
      {"no_store_wait", "`s_barrier`: a write to LDS has had no s_waitcnt"},
      {"reads_unwritten_lds", "lane 0: it reads LDS at 0x0, which has not been written"},
      {"reads_past_the_lds", "4 bytes at 0x200 of 512 bytes of LDS"},
      {"matrix_with_idle_lanes", "some lanes are inactive"},
      {"reads_past_the_end",
       "lane 63: out of bounds: it reads 4 bytes at offset 510 of a buffer of 512"},
  };
  fixture *f = *state;
  expect_faults(f, rows, IRG_COUNT_OF(rows));
  controls->supervise(false);
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) assert_int_equal(launch(f, rows[i][0]), hipSuccess);
  // The last of them stores what it read.
  assert_int_equal(f->words[THREADS - 1] >> 16, 0xFFFF);
  assert_int_equal(launch(f, "no_barrier"), hipErrorLaunchFailure);
  assert_contains(f->fault.message, "a race on LDS");
}

static void waves_may_share_a_value_or_a_word_of_lds(void **state) {
  assert_int_equal(launch(*state, "both_write_the_same"), hipSuccess);
  assert_int_equal(launch(*state, "both_write_their_own_byte"), hipSuccess);
}

// The buffer is said to end in the middle of thread 2's pair of words.
static void a_buffer_reads_zeros_past_its_end_word_by_word(void **state) {
  fixture *f = *state;
  assert_int_equal(launch(f, "sums_pairs_of_a_short_buffer"), hipSuccess);
  const uint32_t sums[THREADS] = {0 + 1, 4 + 9, 16};
  assert_memory_equal(f->words, sums, sizeof sums);
}

static void the_first_workgroup_that_faults_is_named_on_any_number_of_cores(void **state) {
  fixture *f = *state;
  for (int i = 0; i < 20; i++) {
    assert_int_equal(launch_groups(f, "aborts_from_group_50_on", sizeof f->buffer, 200),
                     hipErrorLaunchFailure);
    assert_contains(f->fault.message, "faults in workgroup (50, 0, 0)");
  }
}

static void the_hosts_mistakes_are_refused_too(void **state) {
  fixture *f = *state;
  assert_int_equal(launch_groups(f, "reverse", 4, 1), hipErrorLaunchFailure);
  assert_contains(f->fault.message, "takes 8 bytes of arguments, not 4");
  assert_int_equal(
      hipMemcpy((char *)f->buffer + 1, f->words, sizeof f->words, hipMemcpyHostToDevice),
      hipErrorInvalidValue);
  assert_int_equal(hipFree(f->words), hipErrorInvalidValue);
  assert_int_equal(hipSetDevice(1), hipErrorInvalidDevice);
  assert_int_equal(hipSetDevice(0), hipSuccess);
  assert_int_equal(hipGetLastError(), hipErrorInvalidDevice);
  assert_int_equal(hipGetLastError(), hipSuccess);
  hipModule_t module;
  f->image.data[offsetof(Elf64_Ehdr, e_flags)] = 0x3F;  // gfx90a
  assert_int_equal(hipModuleLoadData(&module, f->image.data), hipErrorNoBinaryForGpu);
}

static void rows_are_copied_and_filled_by_their_pitch(void **state) {
  fixture *f = *state;
  void *rows, *start;
  size_t pitch, size;
  assert_int_equal(hipMallocPitch(&rows, &pitch, 12, 3), hipSuccess);
  assert_int_equal(hipMemGetAddressRange(&start, &size, (char *)rows + 5), hipSuccess);
  assert_true(start == rows && size == 3 * pitch);
  assert_int_equal(hipMemcpy2D(rows, pitch, f->words, 12, 12, 3, hipMemcpyHostToDevice),
                   hipSuccess);
  assert_int_equal(hipMemset2D(rows, pitch, 0, 4, 3), hipSuccess);
  assert_int_equal(hipMemcpy2D(f->words, 8, rows, pitch, 8, 3, hipMemcpyDeviceToHost), hipSuccess);
  assert_memory_equal(f->words, ((const uint32_t[]){0, 1, 0, 16, 0, 49}), 24);
  assert_int_equal(hipMemset2D(rows, pitch, 0, 4, 4), hipErrorInvalidValue);
  assert_int_equal(hipFree(rows), hipSuccess);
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
    for (int i = 0; i <= n % 40; i++) bytes[irg_random_bits(&random) % size] ^= (char)(1 << i % 8);
    gfx_object object;
    irg_error error;
    bool is_read = gfx_object_read((irg_view){bytes, size - 1}, &object, &error);
    assert_false(is_cut && is_read);
    refused += !is_read;
    for (int i = 0; is_read && i < object.kernels.count; i++) {
      (void)!gfx_kernel_prepare(&object.kernels.items[i], &error);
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
      TEST(each_mistake_is_named_in_any_code),
      TEST(what_a_card_lets_pass_is_a_fault_only_in_our_own_code),
      TEST(waves_may_share_a_value_or_a_word_of_lds),
      TEST(a_buffer_reads_zeros_past_its_end_word_by_word),
      TEST(the_first_workgroup_that_faults_is_named_on_any_number_of_cores),
      TEST(the_hosts_mistakes_are_refused_too),
      TEST(rows_are_copied_and_filled_by_their_pitch),
      TEST(damaged_objects_are_refused_or_harmless),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
