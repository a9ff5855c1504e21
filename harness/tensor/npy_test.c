#include "base/testing.h"

#include <unistd.h>

#include "base/random.h"
#include "tensor/access.h"
#include "tensor/data_file.h"
#include "tensor/npy.h"

// A version 1 file, as NumPy's format document lays it out.
static irg_tensor *parse(const char *header, irg_view data, irg_element element, irg_error *error) {
  irg_text file = {0};
  irg_text_append_view(&file, (irg_view){"\x93NUMPY\x01\x00", 8});
  irg_text_append_view(&file, (irg_view){(const char[]){(char)strlen(header), 0}, 2});
  irg_text_append(&file, header);
  irg_text_append_view(&file, data);
  irg_tensor *tensor = irg_npy_parse((irg_view){file.data, file.length}, element, error);
  free(file.data);
  return tensor;
}

static void fortran_order_and_big_endian_come_out_row_major(void **state) {
  (void)state;
  irg_error error;
  irg_tensor *tensor = parse("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n",
                             (irg_view){"\0\1\0\4\0\2\0\5\0\3\1\6", 12}, IRG_I16, &error);
  assert_ok(tensor, error);
  const int16_t wanted[] = {1, 2, 3, 4, 5, 262};
  assert_memory_equal(tensor->data, wanted, sizeof wanted);
  irg_tensor_release(tensor);
}

static void wrong_files_are_refused_with_the_cause(void **state) {
  (void)state;
  irg_error error;
  const char *header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }\n";
  assert_null(parse(header, irg_view_of("1234"), IRG_F32, &error));
  assert_contains(error.message, "holds 4 bytes of data, but its shape [2] takes 8");
  assert_null(parse(header, irg_view_of("12345678"), IRG_I32, &error));
  assert_contains(error.message, "holds NumPy type 'f4', but the signature wants i32");
  assert_null(parse("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", irg_view_of(""),
                    IRG_F32, &error));
  assert_contains(error.message, "cannot read the .npy header");
  assert_null(irg_npy_parse(irg_view_of("PK\3\4 an archive"), IRG_F32, &error));
  assert_contains(error.message, "not a .npy file");
}

static void every_element_type_survives_a_file(void **state) {
  (void)state;
  char path[] = IRGATE_BUILD_DIR "/npy_test.XXXXXX";
  close(mkstemp(path));
  irg_random random = irg_random_stream(0, 0);
  for (int round = 0; round < 4 * IRG_ELEMENT_COUNT; round++) {
    irg_shape shape = {0};
    while (shape.rank < round / IRG_ELEMENT_COUNT)
      irg_shape_append(&shape, irg_random_between(&random, 0, 4));
    irg_error error;
    irg_tensor *written = irg_tensor_new(round % IRG_ELEMENT_COUNT, &shape, &error);
    assert_ok(written, error);
    for (int64_t i = 0; i < irg_tensor_scalar_count(written); i++)
      irg_tensor_set_code(written, i, irg_random_bits(&random));
    assert_ok(irg_npy_write(path, written, &error), error);
    irg_tensor *read = irg_data_read(path, written->element, NULL, &error);
    assert_ok(read, error);
    assert_true(irg_shape_equal(&read->shape, &shape));
    assert_memory_equal(read->data, written->data, irg_tensor_bytes(written));
    irg_tensor_release(read);
    irg_tensor_release(written);
  }
  unlink(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fortran_order_and_big_endian_come_out_row_major),
      cmocka_unit_test(wrong_files_are_refused_with_the_cause),
      cmocka_unit_test(every_element_type_survives_a_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
