// Reads the kernels in a text, and runs those that it can on bindings full of ones.
#include <string.h>

#include "base/fuzzing.h"
#include "kernel/launch.h"
#include "kernel/overflow.h"

enum { MOST_BINDINGS = 4, MOST_CONSTANTS = 64, BINDING_BYTES = 4096, MOST_WORK = 1 << 18 };

static void run(const irg_dispatch *dispatch, irg_warnings *warnings) {
  const irg_dispatch_interface *interface = irg_dispatch_interface_of(dispatch);
  irg_launch launch = {0};
  for (int i = 0; i < 3; i++) {
    launch.workgroups[i] = interface->needs_grid ? 2 : 0;
    launch.workgroup_size[i] = interface->workgroup_size[0] ? 0 : 4;
  }
  for (int i = 0; i < IRG_MIN(interface->constant_count, MOST_CONSTANTS); i++) {
    IRG_PUSH(launch.constants, (uint32_t)i);
  }
  uint8_t bytes[BINDING_BYTES];
  memset(bytes, 1, sizeof bytes);
  irg_tensor *inputs[MOST_BINDINGS];
  for (int i = 0; i < MOST_BINDINGS; i++) {
    inputs[i] = irg_tensor_borrow(IRG_U8, &(irg_shape){1, {BINDING_BYTES}}, bytes);
    IRG_PUSH(launch.inputs, (irg_launch_input){.binding = i});
  }
  irg_error error;
  if (irg_launch_check(&launch, dispatch, inputs, &error)) {
    (void)!irg_launch_run(&launch, dispatch, inputs, MOST_WORK, NULL, warnings, &error);
  }
  irg_tensors_release(inputs, MOST_BINDINGS);
  irg_launch_free(&launch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  irg_found_module whole = {.line = 1, .complete = true};
  irg_document document = {.modules = {&whole, 1, 1}};
  irg_text_append_view(&document.text, (irg_view){(const char *)data, size});
  irg_dispatch_sites sites = irg_find_dispatches(&document);
  for (int i = 0; i < sites.count; i++) {
    irg_error error;
    irg_warnings warnings = {0};
    irg_dispatch *dispatch = irg_dispatch_read(&sites.items[i], &error);
    if (dispatch) {
      irg_find_dispatch_overflows(dispatch, &warnings);
      run(dispatch, &warnings);
    }
    irg_dispatch_free(dispatch);
    free(warnings.items);
  }
  free(sites.items);
  free(document.text.data);
  return 0;
}
