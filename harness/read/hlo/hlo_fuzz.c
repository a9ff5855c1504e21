#include "read/hlo/hlo.h"
#include "read/reader_fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *text = (const char *)data;
  irg_module *module =
      hlo_read_module(&(mlir_cursor){text, text + size, text, 1}, &(irg_error){0}, &(irg_error){0});
  if (module) exercise_module(module);
  irg_module_free(module);
  return 0;
}
