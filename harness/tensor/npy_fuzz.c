#include "base/fuzzing.h"
#include "tensor/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (int element = 0; element < IRG_ELEMENT_COUNT; element++) {
    irg_tensor_release(
        irg_npy_parse((irg_view){(const char *)data, size}, element, &(irg_error){0}));
  }
  return 0;
}
