#include "run/spec.h"

#include <string.h>

#include "base/file.h"
#include "base/system.h"

#define KIND_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static char *backends_folder(void) {
  char *program = irg_program_path();
  char *home = irg_path_parent(program ? program : ".");
  char *folder = irg_format("%s/backends", home);
  free(home);
  free(program);
  return folder;
}

// Reads up to the next comma that is not escaped, and past it.
static char *take_option(const char **cursor) {
  irg_text option = {0};
  const char *at = *cursor;
  for (; *at && *at != ','; at++) {
    if (at[0] == '\\' && at[1] == ',') at++;
    *irg_text_extend(&option, 1) = *at;
  }
  *cursor = *at ? at + 1 : at;
  return irg_text_take(&option);
}

static bool add_option(irg_backend_spec *spec, const char *option, irg_error *error) {
  const char *equals = strchr(option, '=');
  if (!equals || equals == option) {
    return irg_fail(error, "the option '%s' is not KEY=VALUE (write \\, for a comma in a value)",
                    option);
  }
  irg_view key = irg_view_between(option, equals);
  const char *value = equals + 1;
  if (strcmp(spec->kind, "plugin") == 0 && irg_view_is(key, "path")) {
    if (spec->library) return irg_fail(error, "'path' is given twice");
    // Without a slash, dlopen would search the system's folders.
    spec->library = irg_format("%s%s", strchr(value, '/') ? "" : "./", value);
    return true;
  }
  IRG_PUSH(spec->keys, irg_view_duplicate(key));
  IRG_PUSH(spec->values, irg_duplicate(value));
  return true;
}

static bool parse(irg_backend_spec *spec, irg_error *error) {
  irg_view options = irg_view_of(spec->text);
  irg_view kind = irg_view_split(&options, ':');
  irg_view label = irg_view_contains(kind, "=") ? irg_view_split(&kind, '=') : kind;
  spec->label = irg_view_duplicate(label);
  spec->kind = irg_view_duplicate(kind);
  spec->options = irg_view_duplicate(options);
  if (label.length == 0 || irg_view_contains(label, ",") || kind.length == 0 ||
      strspn(spec->kind, KIND_CHARACTERS) != kind.length) {
    return irg_fail(error,
                    "expected [LABEL=]KIND[:KEY=VALUE,...], such as cpu:threads=1 or "
                    "plugin:path=./libmine.so");
  }
  for (const char *cursor = spec->options; *cursor;) {
    char *option = take_option(&cursor);
    bool ok = add_option(spec, option, error);
    free(option);
    IRG_TRY(ok);
  }
  if (strcmp(spec->kind, "plugin") == 0) {
    return spec->library || irg_fail(error, "name its library, as in plugin:path=./libmine.so");
  }
  char *folder = backends_folder();
  spec->library = irg_format("%s/%s.so", folder, spec->kind);
  free(folder);
  return true;
}

bool irg_backend_spec_parse(const char *text, irg_backend_spec *out_spec, irg_error *error) {
  *out_spec = (irg_backend_spec){.text = irg_duplicate(text)};
  return parse(out_spec, error) || irg_fail_within(error, "backend '%s'", text);
}

void irg_backend_spec_free(irg_backend_spec *spec) {
  free(spec->text);
  free(spec->label);
  free(spec->kind);
  free(spec->options);
  free(spec->library);
  irg_strings_free(&spec->keys);
  irg_strings_free(&spec->values);
  *spec = (irg_backend_spec){0};
}

const char *irg_spec_without_label(const char *text) {
  const char *end = text + strcspn(text, "=:");
  return *end == '=' ? end + 1 : text;
}

irg_spec_options irg_spec_options_of(const char *text) {
  irg_spec_options options = {0};
  const char *colon = strchr(text, ':');
  for (const char *cursor = colon ? colon + 1 : ""; *cursor;) {
    char *option = take_option(&cursor);
    irg_view value = irg_view_of(option);
    IRG_PUSH(options.keys, irg_view_duplicate(irg_view_split(&value, '=')));
    IRG_PUSH(options.values, irg_view_duplicate(value));
    free(option);
  }
  return options;
}

void irg_spec_options_free(irg_spec_options *options) {
  irg_strings_free(&options->keys);
  irg_strings_free(&options->values);
}

void irg_spec_append_option(irg_text *text, const char *key, const char *value) {
  irg_view so_far = {text->data, text->length};
  bool is_open = irg_view_ends_with(so_far, ",") && !irg_view_ends_with(so_far, "\\,");
  const char *colon = irg_view_find(so_far, ":");
  irg_text_format(text, "%s%s=", !colon ? ":" : is_open || !colon[1] ? "" : ",", key);
  for (; *value; value++) irg_text_format(text, *value == ',' ? "\\%c" : "%c", *value);
}

void irg_backend_spec_set_environment(const irg_backend_spec *spec) {
  // `cpu` has threads of its own, and OpenBLAS would start another for each core. Other backends
  // may want theirs.
  if (strcmp(spec->kind, "cpu") == 0) setenv("OPENBLAS_NUM_THREADS", "1", true);
}

irg_strings irg_installed_backends(void) {
  char *folder = backends_folder();
  irg_strings names;
  (void)!irg_folder_list(folder, &names, &(irg_error){0});
  irg_strings kinds = {0};
  for (int i = 0; i < names.count; i++) {
    irg_view kind = {names.items[i], strspn(names.items[i], KIND_CHARACTERS)};
    if (strcmp(kind.data + kind.length, ".so") == 0) IRG_PUSH(kinds, irg_view_duplicate(kind));
  }
  irg_strings_free(&names);
  free(folder);
  return kinds;
}

bool irg_backend_spec_check_installed(const irg_backend_spec *spec, irg_error *error) {
  if (irg_path_exists(spec->library)) return true;
  if (strcmp(spec->kind, "plugin") == 0) return irg_fail(error, "there is no %s", spec->library);
  irg_strings kinds = irg_installed_backends();
  irg_text choices = {0};
  for (int i = 0; i < kinds.count; i++) irg_text_format(&choices, "%s, ", kinds.items[i]);
  irg_text_append(&choices, "plugin:path=FILE");
  irg_fail(error, "there is no such kind here; choose from %s", choices.data);
  free(choices.data);
  irg_strings_free(&kinds);
  return false;
}
