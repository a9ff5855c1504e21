#include "case/bundle.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "case/value.h"
#include "read/extension.h"

static bool read_location(const char *functions, const json_t *location, const irg_type *type,
                          irg_tensor **out_input, irg_error *error) {
  const char *kind = irg_json_get_text(location, "type_");
  if (strcmp(kind, "input_arg") == 0) return true;
  if (!irg_view_among(irg_view_of(kind), "parameter constant"))
    return irg_fail(error, "\"type_\" must be input_arg, parameter or constant");
  char *file = strcmp(kind, "parameter") == 0
                   ? irg_format("@%s/../data/%s", functions, irg_json_get_text(location, "name"))
                   : irg_format("@%s/../constants/%" PRId64, functions,
                                irg_json_get_integer(location, "position"));
  *out_input = irg_stored_value(file, type, error);
  free(file);
  return *out_input != NULL;
}

bool irg_bundle_inputs(const char *module_path, const irg_program *program, irg_tensor **inputs,
                       irg_error *error) {
  char *path = irg_format("%.*s.meta", (int)irg_stem_length(module_path), module_path);
  char *absolute = irg_path_absolute(path);
  char *functions = irg_path_parent(absolute);
  bool is_bundle =
      irg_view_ends_with(irg_view_of(functions), "/functions") && irg_path_exists(path);
  json_t *meta = is_bundle ? irg_json_read(path, error) : NULL;
  const json_t *locations = json_object_get(meta, "input_locations");
  bool ok = !is_bundle ||
            (meta && ((int)json_array_size(locations) == program->argument_count ||
                      irg_fail(error, "%s has %zu input_locations, but the function takes %d", path,
                               json_array_size(locations), program->argument_count)));
  for (int i = 0; ok && is_bundle && i < program->argument_count; i++) {
    ok = inputs[i] ||
         read_location(functions, json_array_get(locations, i), irg_program_input_type(program, i),
                       &inputs[i], error) ||
         irg_fail_within(error, "%s: input_locations[%d]", path, i);
  }
  json_decref(meta);
  free(functions);
  free(absolute);
  free(path);
  return ok;
}
