#include "base/fuzzing.h"
#include "tensor/archive/archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const irg_element elements[] = {IRG_BOOL, IRG_I4, IRG_U8, IRG_F32};
  irg_archive archive;
  irg_error error;
  bool ok = irg_archive_parse((irg_view){(const char *)data, size}, &archive, &error);
  for (int i = 0; ok && i < archive.entries.count; i++) {
    for (int k = 0; k < IRG_COUNT_OF(elements); k++) {
      irg_tensor *tensor =
          irg_archive_read(&archive.entries.items[i], elements[k], &(irg_shape){1, {4}}, &error);
      irg_tensor_release(tensor ? irg_tensor_clone(tensor, &error) : NULL);
      irg_tensor_release(tensor);
    }
  }
  irg_archive_close(&archive);
  return 0;
}
