// Releases as builds. pip lists and installs them, each in a virtual environment in the cache.
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/subprocess.h"
#include "base/system.h"
#include "builds/builds.h"
#include "run/spec.h"

typedef struct {
  const char *kind;
  const char *package, *companion;  // The second is followed by the version.
  const char *key, *place;          // The option that names an installation, and its path there.
} distribution;

static const distribution distributions[] = {
    // A patch of the compiler comes without a new runtime.
    {"iree", "iree-base-compiler", "iree-base-runtime<=", "bin", "bin"},
    {"xla", "jaxlib", "jax==", "python", "bin/python"},
};

static const distribution *distribution_of(irg_view kind) {
  for (int i = 0; i < IRG_COUNT_OF(distributions); i++) {
    if (irg_view_is(kind, distributions[i].kind) || irg_view_is(kind, distributions[i].package))
      return &distributions[i];
  }
  return NULL;
}

static bool is_version(irg_view text) {
  IRG_TRY(text.length && !irg_view_ends_with(text, "."));
  while (text.length) {
    int64_t number = 0;
    IRG_TRY(irg_view_to_integer(irg_view_split(&text, '.'), &number) && number >= 0);
  }
  return true;
}

// As far as the bound goes, so that 3.14 stands for 3.14.1 too.
static int order_to_bound(irg_view version, irg_view bound) {
  while (bound.length) {
    int64_t own = 0;
    int64_t other = 0;
    if (version.length) (void)!irg_view_to_integer(irg_view_split(&version, '.'), &own);
    (void)!irg_view_to_integer(irg_view_split(&bound, '.'), &other);
    if (own != other) return own < other ? -1 : 1;
  }
  return 0;
}

static irg_strings pip_in(const char *environment, const char *verb) {
  irg_strings argv = {0};
  irg_argv_add(&argv, "%s/bin/python", environment);
  static const char *const words[] = {"-m", "pip", "--disable-pip-version-check", "--no-input"};
  for (int i = 0; i < IRG_COUNT_OF(words); i++) irg_argv_add(&argv, "%s", words[i]);
  irg_argv_add(&argv, "%s", verb);
  return argv;
}

static bool create_environment(const char *environment, const char *log) {
  irg_strings argv = {0};
  const char *words[] = {"python3", "-m", "venv", "--clear", environment};
  for (int i = 0; i < IRG_COUNT_OF(words); i++) irg_argv_add(&argv, "%s", words[i]);
  return irg_run_logged(&argv, log);
}

// An environment counts only once it is whole, and only one process at a time makes it. `packages`
// may be empty. What went wrong is in the log.
static bool provide(const char *environment, const irg_strings *packages, const char *log) {
  char *mark = irg_path_join(environment, "irgate-installed");
  char *lock_path = irg_format("%s.lock", environment);
  int lock = irg_file_lock(lock_path, true);
  unlink(log);
  bool ok = irg_path_exists(mark);
  if (!ok && create_environment(environment, log)) {
    irg_strings install = pip_in(environment, "install");
    irg_argv_extend(&install, packages);
    ok = (packages->count == 0 || irg_run_logged(&install, log)) &&
         irg_file_write(mark, NULL, 0, &(irg_error){0});
    irg_strings_free(&install);
    if (!ok) irg_remove_tree(environment);
  }
  if (lock >= 0) close(lock);
  free(lock_path);
  free(mark);
  return ok;
}

static bool install_release(const irg_builds *builds, irg_build *build, irg_error *error) {
  (void)error;
  irg_view options = irg_view_of(builds->pattern);
  const distribution *from = distribution_of(irg_view_split(&options, ':'));
  char *environment = irg_format("%s/%s-%s", builds->folder, from->kind, build->name);
  char *log = irg_format("%s.log", environment);
  irg_strings packages = {0};
  irg_argv_add(&packages, "%s==%s", from->package, build->name);
  irg_argv_add(&packages, "%s%s", from->companion, build->name);
  if (provide(environment, &packages, log)) {
    char *place = irg_path_join(environment, from->place);
    irg_text spec = {0};
    irg_text_append(&spec, builds->pattern);
    irg_spec_append_option(&spec, from->key, place);
    build->spec = irg_text_take(&spec);
    free(place);
  } else {
    irg_build_skip(build, "it does not install", log);
  }
  irg_strings_free(&packages);
  free(log);
  free(environment);
  return true;
}

// Gives "3.14.0, 3.13.0, ...", the newest first.
static bool list_releases(const char *folder, const distribution *from, irg_text *log_text,
                          irg_view *out_list, irg_error *error) {
  static const char heading[] = "Available versions: ";
  char *environment = irg_path_join(folder, "pip");
  char *log = irg_format("%s/list-%d.log", folder, getpid());
  irg_strings list = pip_in(environment, "index");
  irg_argv_add(&list, "versions");
  irg_argv_add(&list, "%s", from->package);
  bool is_listed = provide(environment, &(irg_strings){0}, log) && irg_run_logged(&list, log) &&
                   irg_file_read_raw(log, log_text, error) && log_text->length;
  const char *start = is_listed ? strstr(log_text->data, heading) : NULL;
  if (start) {
    irg_view rest = irg_view_of(start + strlen(heading));
    *out_list = irg_view_split(&rest, '\n');
  } else {
    char *why = irg_log_ending(log);
    irg_fail(error, "cannot list the releases of %s, which takes python3 with venv:\n%s",
             from->package, why);
    free(why);
  }
  unlink(log);
  irg_strings_free(&list);
  free(log);
  free(environment);
  return start;
}

static int oldest_first(const void *left, const void *right) {
  return strverscmp(((const irg_build *)left)->name, ((const irg_build *)right)->name);
}

static bool add_releases(irg_builds *builds, const distribution *from, irg_view first,
                         irg_view last, irg_error *error) {
  irg_text log = {0};
  irg_view all = {0};
  bool ok = list_releases(builds->folder, from, &log, &all, error);
  for (irg_view rest = all; rest.length;) {
    irg_view version = irg_view_trim(irg_view_split(&rest, ','));
    if (is_version(version) && order_to_bound(version, first) >= 0 &&
        order_to_bound(version, last) <= 0)
      IRG_PUSH(builds->row, (irg_build){.name = irg_format("%.*s", IRG_VIEW_ARGS(version))});
  }
  ok =
      ok && (builds->row.count >= 2 ||
             irg_fail(error, "fewer than two releases of %s are in that range; the latest are %.*s",
                      from->package, IRG_VIEW_ARGS(all)));
  if (ok) qsort(builds->row.items, builds->row.count, sizeof(irg_build), oldest_first);
  free(log.data);
  return ok;
}

static bool check_options(const char *text, const distribution *from, irg_error *error) {
  irg_backend_spec spec;
  bool ok = irg_backend_spec_parse(text, &spec, error) &&
            (strcmp(spec.kind, from->kind) == 0 ||
             irg_fail(error, "--backend gives options for each release, so its kind must be %s",
                      from->kind));
  for (int i = 0; ok && i < spec.keys.count; i++) {
    ok = strcmp(spec.keys.items[i], from->key) != 0 ||
         irg_fail(error, "leave %s= out of --backend: each release has its own", from->key);
  }
  irg_backend_spec_free(&spec);
  return ok;
}

bool irg_builds_of_releases(irg_builds *builds, const char *range, const char *spec,
                            irg_error *error) {
  const char *equals = strstr(range, "==");
  const char *dots = equals ? strstr(equals, "..") : NULL;
  const distribution *from = dots ? distribution_of(irg_view_between(range, equals)) : NULL;
  if (!from || !is_version(irg_view_between(equals + 2, dots)) ||
      !is_version(irg_view_of(dots + 2)))
    return irg_fail(error, "--releases takes iree==FROM..TO or xla==FROM..TO, not '%s'", range);
  IRG_TRY(!spec || check_options(spec, from, error));
  builds->make = install_release;
  builds->pattern = irg_duplicate(spec ? irg_spec_without_label(spec) : from->kind);
  char *folder = irg_cache_folder("releases");
  if (!folder) return irg_fail(error, "set IRGATE_CACHE_DIR to a folder for the releases");
  builds->folder = irg_path_absolute(folder);
  free(folder);
  return irg_make_directories(builds->folder, error) &&
         add_releases(builds, from, irg_view_between(equals + 2, dots), irg_view_of(dots + 2),
                      error);
}
