#include "case/io_flags.h"

#include <math.h>
#include <string.h>

#include "base/file.h"

// The text from `start` on is a path.
static char *from_folder(const char *folder, irg_view value, const char *start) {
  if (!start || *start == '/') return irg_view_duplicate(value);
  return irg_format("%.*s%s/%.*s", (int)(start - value.data), value.data, folder,
                    (int)(value.data + value.length - start), start);
}

static const char *behind(irg_view value, const char *mark) {
  const char *found = irg_view_find(value, mark);
  return found ? found + strlen(mark) : NULL;
}

static bool read_threshold(irg_io_flags *flags, irg_view value, irg_error *error) {
  irg_bounds own = {0};
  char *text = irg_format("%.*s", IRG_VIEW_ARGS(value));
  bool ok = irg_bounds_parse(&own, "atol", text, error);
  free(text);
  if (ok) flags->bounds = (irg_bounds){true, .atol = fmax(own.atol, flags->bounds.atol)};
  return ok;
}

static bool read_flag(irg_io_flags *flags, const char *folder, irg_view line, irg_error *error) {
  irg_view name = irg_view_split(&line, '=');
  bool is_quoted =
      line.length > 1 && strchr("\"'", line.data[0]) && line.data[line.length - 1] == line.data[0];
  irg_view value = is_quoted ? (irg_view){line.data + 1, line.length - 2} : line;
  if (irg_view_is(name, "--input")) {
    IRG_PUSH(flags->inputs, from_folder(folder, value, behind(value, "@")));
  } else if (irg_view_is(name, "--expected_output")) {
    bool is_ignored = irg_view_is(value, "(ignored)");
    IRG_PUSH(flags->outputs, is_ignored ? NULL : from_folder(folder, value, behind(value, "@")));
  } else if (irg_view_is(name, "--parameters")) {
    const char *file = behind(value, "=");
    IRG_PUSH(flags->parameters, from_folder(folder, value, file ? file : value.data));
  } else if (irg_view_is(name, "--function")) {
    free(flags->function);
    flags->function = irg_view_duplicate(value);
  } else if (irg_view_starts_with(name, "--expected_") && irg_view_ends_with(name, "_threshold")) {
    return read_threshold(flags, value, error);
  } else if (!irg_view_among(name, "--module --device --device_allocator --output")) {
    return irg_fail(error, "irgate does not know the flag %.*s", IRG_VIEW_ARGS(name));
  }
  return true;
}

bool irg_io_flags_read(const char *folder, irg_io_flags *out_flags, irg_error *error) {
  *out_flags = (irg_io_flags){0};
  char *path = folder ? irg_path_join(folder, IRG_IO_FLAGS_NAME) : NULL;
  if (!path || !irg_path_exists(path)) {
    free(path);
    return true;
  }
  out_flags->path = path;
  irg_text text = {0};
  bool ok = irg_file_read_text(path, &text, error);
  irg_view rest = {text.data, text.length};
  if (ok && !irg_view_trim(rest).length) ok = irg_fail(error, "%s is empty", path);
  for (int number = 1; ok && rest.length; number++) {
    irg_view line = irg_view_trim(irg_view_split(&rest, '\n'));
    if (!line.length || irg_view_starts_with(line, "#") || irg_view_starts_with(line, "//"))
      continue;
    ok = read_flag(out_flags, folder, line, error) || irg_fail_within(error, "%s:%d", path, number);
  }
  free(text.data);
  return ok;
}

void irg_io_flags_free(irg_io_flags *flags) {
  irg_strings_free(&flags->inputs);
  irg_strings_free(&flags->outputs);
  irg_strings_free(&flags->parameters);
  free(flags->function);
  free(flags->path);
  *flags = (irg_io_flags){0};
}

bool irg_io_flags_have_file(const irg_io_flags *flags, const char *name) {
  const irg_strings *lists[] = {&flags->inputs, &flags->outputs};
  for (int i = 0; i < IRG_COUNT_OF(lists); i++) {
    for (int k = 0; k < lists[i]->count; k++) {
      const char *slash = lists[i]->items[k] ? strrchr(lists[i]->items[k], '/') : NULL;
      if (slash && strcmp(slash + 1, name) == 0) return true;
    }
  }
  return false;
}
