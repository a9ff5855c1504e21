// The files in testdata were written by IREE, safetensors and NumPy themselves.
#include "base/testing.h"

#include <string.h>

#include "base/file.h"
#include "tensor/archive/archive.h"

#define DATA IRGATE_SOURCE_DIR "/harness/tensor/testdata/"

static const char *const single_files[] = {DATA "weights.irpa", DATA "weights.safetensors",
                                           DATA "stored.npz", DATA "deflated.npz"};
static const irg_shape four = {1, {4}};
static const float ramp[] = {1.5F, -2, 3, 4};

static irg_tensor *read_from(const char *path, const char *name, irg_element element,
                             const irg_shape *shape, irg_error *error) {
  irg_archive archive;
  assert_ok(irg_archive_open(path, &archive, error), *error);
  assert_null(irg_archive_find(&archive, "__metadata__"));
  irg_tensor *tensor = irg_archive_read(irg_archive_find(&archive, name), element, shape, error);
  irg_archive_close(&archive);
  return tensor;
}

static void assert_holds(const char *path, const char *name, irg_element element,
                         const void *bytes) {
  irg_error error;
  irg_tensor *tensor = read_from(path, name, element, &four, &error);
  assert_ok(tensor, error);
  assert_memory_equal(tensor->data, bytes, irg_tensor_bytes(tensor));
  irg_tensor_release(tensor);
}

static void every_format_gives_the_same_weights(void **state) {
  (void)state;
  for (int i = 0; i <= IRG_COUNT_OF(single_files); i++) {
    const char *path = i < IRG_COUNT_OF(single_files) ? single_files[i] : DATA "sharded.index.json";
    assert_holds(path, "ramp", IRG_F32, ramp);
    assert_holds(path, "codes", IRG_U8, "\1\2\310\4");
    assert_holds(path, "codes", IRG_I8, "\1\2\310\4");
  }
  assert_holds(DATA "weights.irpa", "halves", IRG_F32, (float[]){0.5F, 0.5F, 0.5F, 0.5F});
}

static void an_aligned_weight_is_not_copied(void **state) {
  (void)state;
  for (int i = 0; i < 2; i++) {
    irg_tensor *tensor = read_from(single_files[i], "ramp", IRG_F32, &four, &(irg_error){0});
    assert_true(tensor->owner && tensor->owner->is_mapped);
    assert_false(irg_tensor_is_exclusive(tensor));
    irg_tensor_release(tensor);
  }
}

static void packed_integers_get_a_byte_each(void **state) {
  (void)state;
  irg_tensor *tensor =
      read_from(DATA "weights.irpa", "codes", IRG_U4, &(irg_shape){1, {8}}, &(irg_error){0});
  assert_memory_equal(tensor->data, ((uint8_t[]){1, 0, 2, 0, 8, 12, 4, 0}), 8);
  irg_tensor_release(tensor);
}

static void a_transposed_weight_is_refused(void **state) {
  (void)state;
  static const char file[] =
      "\70\0\0\0\0\0\0\0"
      "{\"w\":{\"dtype\":\"U8\",\"shape\":[2,3],\"data_offsets\":[0,6]}} abcdef";
  irg_archive archive;
  irg_error error;
  assert_ok(irg_archive_parse((irg_view){file, sizeof file - 1}, &archive, &error), error);
  const irg_archive_entry *entry = irg_archive_find(&archive, "w");
  assert_null(irg_archive_read(entry, IRG_U8, &(irg_shape){2, {3, 2}}, &error));
  assert_contains(error.message, "it is 2x3xui8, but the module has 3x2xui8");
  irg_tensor *tensor = irg_archive_read(entry, IRG_U8, &(irg_shape){3, {2, 1, 3}}, &error);
  assert_memory_equal(tensor->data, "abcdef", 6);
  irg_tensor_release(tensor);
  irg_archive_close(&archive);
}

static void a_weight_of_another_size_or_type_is_refused(void **state) {
  (void)state;
  irg_error error;
  for (int i = 0; i < IRG_COUNT_OF(single_files); i++) {
    assert_null(read_from(single_files[i], "ramp", IRG_F32, &(irg_shape){1, {5}}, &error));
    assert_contains(error.message, "has 16 bytes, but 5xf32 takes 20");
    if (i) assert_null(read_from(single_files[i], "ramp", IRG_I32, &four, &error));
  }
}

static void a_cut_archive_is_refused_or_whole(void **state) {
  (void)state;
  for (int i = 0; i < IRG_COUNT_OF(single_files); i++) {
    irg_text file;
    irg_error error;
    assert_ok(irg_file_read_raw(single_files[i], &file, &error), error);
    for (size_t length = 0; length < file.length; length++) {
      irg_archive archive;
      if (irg_archive_parse((irg_view){file.data, length}, &archive, &error)) {
        assert_int_equal(i, 0);  // Only IRPA ends in padding.
        irg_tensor *tensor =
            irg_archive_read(irg_archive_find(&archive, "ramp"), IRG_F32, &four, &error);
        assert_memory_equal(tensor->data, ramp, sizeof ramp);
        irg_tensor_release(tensor);
      }
      irg_archive_close(&archive);
    }
    free(file.data);
  }
}

static void a_flipped_bit_in_an_npz_is_noticed(void **state) {
  (void)state;
  irg_text file;
  irg_error error;
  irg_archive archive;
  assert_ok(irg_file_read_raw(DATA "stored.npz", &file, &error), error);
  *(char *)memmem(file.data, file.length, ramp, sizeof ramp) ^= 1;
  assert_ok(irg_archive_parse((irg_view){file.data, file.length}, &archive, &error), error);
  assert_null(irg_archive_read(irg_archive_find(&archive, "ramp"), IRG_F32, &four, &error));
  assert_contains(error.message, "checksum");
  irg_archive_close(&archive);
  free(file.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_format_gives_the_same_weights),
      cmocka_unit_test(an_aligned_weight_is_not_copied),
      cmocka_unit_test(packed_integers_get_a_byte_each),
      cmocka_unit_test(a_transposed_weight_is_refused),
      cmocka_unit_test(a_weight_of_another_size_or_type_is_refused),
      cmocka_unit_test(a_cut_archive_is_refused_or_whole),
      cmocka_unit_test(a_flipped_bit_in_an_npz_is_noticed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
