#include "builds/builds.h"

#include <string.h>

#include "base/file.h"
#include "base/subprocess.h"
#include "run/backend.h"

static bool has_name(const irg_builds *builds, const char *name) {
  for (int i = 0; i < builds->row.count; i++) {
    if (strcmp(builds->row.items[i].name, name) == 0) return true;
  }
  return false;
}

// Builds are mostly of one kind, so one without a label goes by its whole SPEC.
bool irg_builds_add_given(irg_builds *builds, const char *spec, irg_error *error) {
  const char *bare = irg_spec_without_label(spec);
  irg_backend_spec parsed;
  bool ok = irg_backend_spec_parse(spec, &parsed, error);
  const char *name = bare == spec ? spec : parsed.label;
  ok = ok && (!has_name(builds, name) ||
              irg_fail(error, "two builds are named '%s'; give each a label of its own", name));
  if (ok) {
    IRG_PUSH(builds->row, (irg_build){.name = irg_duplicate(name)});
    IRG_PUSH(builds->given, irg_duplicate(bare));
  }
  irg_backend_spec_free(&parsed);
  return ok;
}

static void skip_unless_it_starts(irg_build *build, int64_t timeout_ns) {
  irg_backend_spec spec = {0};
  irg_backend backend = irg_backend_for(&spec, timeout_ns);
  irg_failure failure;
  if (!irg_backend_spec_parse(build->spec, &spec, &failure.error) ||
      !irg_backend_open(&backend, &failure)) {
    build->why_skipped = irg_format("it does not start: %s", failure.error.message);
    free(build->spec);
    build->spec = NULL;
  }
  (void)!irg_backend_close(&backend, &failure);
  irg_backend_spec_free(&spec);
}

bool irg_builds_prepare(irg_builds *builds, int index, int64_t timeout_ns, irg_error *error) {
  irg_build *build = &builds->row.items[index];
  if (builds->make) {
    IRG_TRY(builds->make(builds, build, error));
  } else {
    build->spec = irg_duplicate(builds->given.items[index]);
  }
  if (build->spec) skip_unless_it_starts(build, timeout_ns);
  return true;
}

void irg_builds_free(irg_builds *builds) {
  for (int i = 0; i < builds->row.count; i++) {
    irg_build *build = &builds->row.items[i];
    free(build->name);
    free(build->subject);
    free(build->spec);
    free(build->digest);
    free(build->why_skipped);
  }
  free(builds->row.items);
  irg_strings_free(&builds->given);
  free(builds->pattern);
  free(builds->folder);
  free(builds->repository);
  free(builds->prefix);
  free(builds->origin);
}

bool irg_run_logged(irg_strings *argv, const char *log) {
  irg_subprocess process = {0};
  irg_strings watched = {0};
  // It has a process group of its own, which ends when we hang up, however we come to do that.
  const char *words[] = {"setsid", "sh", "-c", "(read -r _ <&3; kill 0) & exec \"$@\" 3<&-", "sh"};
  for (int i = 0; i < IRG_COUNT_OF(words); i++) irg_argv_add(&watched, "%s", words[i]);
  irg_argv_extend(&watched, argv);
  irg_argv_log_to(&watched, log);
  bool ok = irg_subprocess_start(&process, &watched, true, &(irg_error){0}) &&
            !irg_subprocess_receive(&process, &(char){0}, 1) && irg_subprocess_wait(&process);
  irg_strings_free(&watched);
  irg_subprocess_free(&process);
  irg_strings_free(argv);
  return ok;
}

char *irg_log_ending(const char *log) {
  enum { LINES = 4, MOST_BYTES = 600 };
  irg_text text = {0};
  (void)!irg_file_read_raw(log, &text, &(irg_error){0});
  irg_view all = irg_view_trim(irg_text_view(&text));
  const char *end = all.data + all.length;
  const char *start = end;
  for (int lines = 0; start > all.data && end - start < MOST_BYTES; start--) {
    if (start[-1] == '\n' && ++lines == LINES) break;
  }
  char *ending = irg_format("%.*s", (int)(end - start), start);
  free(text.data);
  return ending;
}

void irg_build_skip(irg_build *build, const char *reason, const char *log) {
  char *ending = irg_log_ending(log);
  build->why_skipped = irg_format("%s%s%s", reason, ending[0] ? ":\n" : "", ending);
  free(ending);
}
