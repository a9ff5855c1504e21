#include "case/launch_data.h"

#include <string.h>

#include "base/file.h"
#include "case/value.h"
#include "kernel/syntax/types.h"
#include "tensor/data_file.h"

// A launch that was written on Windows may have its separators.
static char *resolve(const char *folder, const char *path) {
  char *joined = path[0] == '/' ? irg_duplicate(path) : irg_path_join(folder, path);
  if (irg_path_exists(joined)) return joined;
  for (char *c = joined; (c = strchr(c, '\\'));) *c = '/';
  return joined;
}

// NumPy's name for fp8 and bf16 tells only their width, so the binding's own types go first.
static irg_tensor *read_untyped(const char *path, const irg_dispatch_interface *interface,
                                int64_t binding, irg_error *error) {
  irg_text file = {0};
  if (!irg_file_read(path, &file, error)) return NULL;
  irg_view bytes = {file.data, file.length};
  irg_tensor *tensor = NULL;
  irg_element likeliest = IRG_I8;
  for (int i = 0; i < interface->subspans.count && !tensor; i++) {
    if (interface->subspans.items[i].binding != binding) continue;
    likeliest = interface->subspans.items[i].element;
    tensor = irg_data_parse(path, bytes, likeliest, NULL, error);
  }
  for (int element = 0; element < IRG_ELEMENT_COUNT && !tensor; element++) {
    bool is_narrow = element != IRG_BOOL && irg_elements[element].bits < 8;
    if (!is_narrow) tensor = irg_data_parse(path, bytes, element, NULL, error);
  }
  if (!tensor) tensor = irg_data_parse(path, bytes, likeliest, NULL, error);  // For its error.
  free(file.data);
  return tensor;
}

static irg_tensor *read_input(const irg_launch_input *input, const irg_dispatch *dispatch,
                              const char *folder, irg_error *error) {
  irg_view rest = irg_view_trim(irg_view_of(input->value));
  bool is_untyped = irg_view_starts_with(rest, "@");
  irg_view head = is_untyped ? irg_view_of("") : irg_view_split(&rest, '=');
  irg_type type = {0};
  if (!is_untyped && (!gpu_parse_shaped(head, &type.element, &type.shape, error) ||
                      !irg_shape_is_static(&type.shape))) {
    irg_fail(error, "write a value as @a.npy, 2x2xf32=@a.bin or 2x2xf32=1 2 3 4, not \"%.100s\"",
             input->value);
    return NULL;
  }
  if (!irg_view_consume(&rest, "@")) return irg_stored_value(input->value, &type, error);
  char *name = irg_view_duplicate(rest);
  char *path = resolve(folder, name);
  char *spelling = irg_format("%.*s=@%s", IRG_VIEW_ARGS(head), path);
  irg_tensor *tensor =
      is_untyped ? read_untyped(path, irg_dispatch_interface_of(dispatch), input->binding, error)
                 : irg_stored_value(spelling, &type, error);
  free(spelling);
  free(path);
  free(name);
  return tensor;
}

bool irg_launch_read_inputs(const irg_launch *launch, const irg_dispatch *dispatch,
                            const char *folder, irg_tensor **out_inputs, irg_error *error) {
  for (int i = 0; i < launch->inputs.count; i++) {
    out_inputs[i] = read_input(&launch->inputs.items[i], dispatch, folder, error);
    if (!out_inputs[i]) return irg_fail_within(error, "inputs[%d]", i);
  }
  return true;
}
