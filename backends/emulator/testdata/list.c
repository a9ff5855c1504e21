// Prints each instruction of a code object after its address, or why the emulator lacks it.
#include <stdio.h>

#include "backends/emulator/object.h"
#include "base/file.h"

int main(int count, char **arguments) {
  irg_text file = {0};
  gfx_object object;
  irg_error error = {.message = "usage: irgate_gfx_list CODE_OBJECT"};
  bool ok = count == 2 && irg_file_read_raw(arguments[1], &file, &error) &&
            gfx_object_read((irg_view){file.data, file.length}, &object, &error) &&
            (object.kernels.count == 0 || gfx_kernel_prepare(object.kernels.items, &error));
  if (!ok) fprintf(stderr, "%s\n", error.message);
  for (int i = 0; ok && i + 1 < object.instructions.count; i++) {
    const gfx_instruction *each = &object.instructions.items[i];
    irg_text text = {0};
    if (each->opcode) gfx_print(each, &text);
    if (!each->opcode) gfx_explain_gap(&object, each, &error);
    printf("%X %s\n", each->address, each->opcode ? text.data : error.message);
    free(text.data);
  }
  if (ok) gfx_object_free(&object);
  free(file.data);
  return !ok;
}
