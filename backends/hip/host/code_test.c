// The machine code that ships, as the emulator and LLVM's tools each read it.
#include "base/testing.h"

#include <stdio.h>

#include "backends/emulator/object.h"
#include "backends/hip/host/code.h"
#include "base/file.h"

static void decode(const hip_code_object *code, gfx_object *object) {
  irg_error error;
  assert_ok(gfx_object_read(irg_view_between(code->start, code->end), object, &error), error);
  assert_true(object->kernels.count > 0);
  for (int i = 0; i < object->kernels.count; i++) {
    assert_ok(gfx_kernel_prepare(&object->kernels.items[i], &error), error);
  }
}

static int count_instructions(const gfx_kernel *kernel) {
  int count = 0;
  while (kernel->entry[count].address < kernel->address + kernel->code_bytes)
    assert_non_null(kernel->entry[count++].opcode);
  return count;
}

// The build writes these, if it has LLVM's tools.
static irg_text read_listing(const hip_code_object *code, const char *extension) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s.%s", HIP_CODE_DIR, code->name, extension);
  if (!irg_path_exists(path)) skip();
  irg_text text = {0};
  irg_error error;
  assert_ok(irg_file_read(path, &text, &error), error);
  return text;
}

// Instructions are listed as "\tTEXT // ADDRESS: WORDS".
static void expect_line(const gfx_instruction *instruction, irg_view line) {
  irg_text ours = {0};
  gfx_print(instruction, &ours);
  irg_view theirs = irg_view_trim(irg_view_split(&line, '/'));
  if (!irg_view_is(theirs, ours.data))
    irg_test_fail("%s\nis not\n%.*s", ours.data, IRG_VIEW_ARGS(theirs));
  assert_int_equal(strtoul(line.data + 1, NULL, 16), instruction->address);
  free(ours.data);
}

static int expect_kernel(const gfx_kernel *kernel, const irg_text *listing) {
  char *label = irg_format("<%s>:\n", kernel->name);
  const char *start = strstr(listing->data, label);
  assert_non_null(start);
  irg_view rest = irg_view_between(start + strlen(label), listing->data + listing->length);
  int count = count_instructions(kernel);
  for (int i = 0; i < count; i++) {
    expect_line(&kernel->entry[i], irg_view_split(&rest, '\n'));
  }
  // Only padding may follow.
  while (irg_view_starts_with(rest, "\ts_nop 0 ")) irg_view_split(&rest, '\n');
  assert_true(rest.length == 0 || irg_view_starts_with(rest, "\n"));
  free(label);
  return count;
}

static void the_decoder_agrees_with_llvm_on_every_instruction(void **state) {
  (void)state;
  int count = 0;
  for (const hip_code_object *code = hip_code_objects; code->name; code++) {
    irg_text listing = read_listing(code, "listing");
    gfx_object object;
    decode(code, &object);
    for (int i = 0; i < object.kernels.count; i++) {
      count += expect_kernel(&object.kernels.items[i], &listing);
    }
    gfx_object_free(&object);
    free(listing.data);
  }
  print_message("%d instructions\n", count);
}

static int count_zero_fields(const char *notes, const char *field) {
  int count = 0;
  for (const char *at = notes; (at = strstr(at, field)); at++) {
    count += strtol(at + strlen(field), NULL, 10) == 0;
  }
  return count;
}

static void nothing_is_spilled(void **state) {
  (void)state;
  for (const hip_code_object *code = hip_code_objects; code->name; code++) {
    irg_text notes = read_listing(code, "notes");
    gfx_object object;
    decode(code, &object);
    assert_int_equal(count_zero_fields(notes.data, ".sgpr_spill_count:"), object.kernels.count);
    assert_int_equal(count_zero_fields(notes.data, ".vgpr_spill_count:"), object.kernels.count);
    assert_int_equal(count_zero_fields(notes.data, ".private_segment_fixed_size:"),
                     object.kernels.count);
    gfx_object_free(&object);
    free(notes.data);
  }
}

// A SIMD has 512 registers a lane, and takes one wave of each workgroup.
static void two_workgroups_fit_a_compute_unit(void **state) {
  (void)state;
  for (const hip_code_object *code = hip_code_objects; code->name; code++) {
    gfx_object object;
    decode(code, &object);
    for (int i = 0; i < object.kernels.count; i++) {
      assert_in_range(object.kernels.items[i].lds_bytes, 0, GFX_LDS_BYTES / 2);
      assert_in_range(object.kernels.items[i].used_registers, 1, 512 / 2);
    }
    gfx_object_free(&object);
  }
}

static int count_uses(const char *kernel_name, const char *prefix) {
  int count = 0;
  for (const hip_code_object *code = hip_code_objects; code->name; code++) {
    if (!strstr(kernel_name, code->name)) continue;
    gfx_object object;
    decode(code, &object);
    const gfx_kernel *kernel = gfx_object_find(&object, kernel_name);
    for (int i = kernel ? count_instructions(kernel) - 1 : -1; i >= 0; i--) {
      count += irg_view_starts_with(irg_view_of(kernel->entry[i].opcode->name), prefix);
    }
    gfx_object_free(&object);
  }
  return count;
}

static void each_product_is_on_its_own_matrix_instruction(void **state) {
  (void)state;
  static const char *const rows[][2] = {
      {"gemm_e4m3_e4m3", "v_mfma_f32_32x32x16_fp8_fp8"},
      {"gemm_e4m3_e5m2", "v_mfma_f32_32x32x16_fp8_bf8"},
      {"gemm_e5m2_e4m3", "v_mfma_f32_32x32x16_bf8_fp8"},
      {"gemm_e5m2_e5m2", "v_mfma_f32_32x32x16_bf8_bf8"},
      {"gemm_f16", "v_mfma_f32_32x32x8_f16"},
      {"gemm_bf16", "v_mfma_f32_32x32x8_bf16"},
      {"gemm_f32", "v_mfma_f32_32x32x2_f32"},
      {"gemm_i8", "v_mfma_i32_32x32x16_i8"},
      {"attention_e4m3_64", "v_mfma_f32_32x32x16_fp8_fp8"},
      {"attention_e4m3_128", "v_mfma_f32_32x32x16_fp8_fp8"},
      {"attention_e5m2_64", "v_mfma_f32_32x32x16_bf8_bf8"},
      {"attention_e5m2_128", "v_mfma_f32_32x32x16_bf8_bf8"},
  };
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    int count = count_uses(rows[i][0], rows[i][1]);
    assert_true(count >= 16);
    assert_int_equal(count, count_uses(rows[i][0], "v_mfma"));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_decoder_agrees_with_llvm_on_every_instruction),
      cmocka_unit_test(nothing_is_spilled),
      cmocka_unit_test(two_workgroups_fit_a_compute_unit),
      cmocka_unit_test(each_product_is_on_its_own_matrix_instruction),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
