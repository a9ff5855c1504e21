// Commits as builds. Two must exist at once to be timed in turns, so each is built in a clone of
// its own, which borrows the repository's objects and leaves no trace in it.
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/subprocess.h"
#include "base/workspace.h"
#include "builds/builds.h"
#include "net/tree.h"
#include "run/spec.h"

#define PLACEHOLDER "{build}"
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// A hook or a CI may have set these, and they would lead every git to the user's own checkout.
static irg_strings command_of(const char *const *words) {
  irg_strings argv = {0};
  const char *const *start =
      WORDS("env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE");
  for (; *start; start++) irg_argv_add(&argv, "%s", *start);
  for (; *words; words++) irg_argv_add(&argv, "%s", *words);
  return argv;
}

static bool perform(const char *const *words, const char *log) {
  irg_strings argv = command_of(words);
  return irg_run_logged(&argv, log);
}

// Gives the last line that git prints, to free, or NULL. Warnings come before it.
static char *ask_git(const char *const *words, irg_error *error) {
  irg_strings argv = command_of(words);
  irg_subprocess git = {0};
  bool is_started = irg_subprocess_start(&git, &argv, false, error);
  bool ok = is_started && irg_subprocess_wait(&git);
  irg_view line = irg_view_of("");
  for (irg_view rest = irg_subprocess_log(&git); rest.length;) line = irg_view_split(&rest, '\n');
  if (is_started && !ok) irg_fail(error, "%s", irg_subprocess_log(&git).data);
  if (!ok) error->message[strcspn(error->message, "\n")] = '\0';
  char *answer = ok ? irg_view_duplicate(line) : NULL;
  irg_subprocess_free(&git);
  irg_strings_free(&argv);
  return answer;
}

// ---- The row

static char *find_commit(const char *folder, const char *flag, const char *name, irg_error *error) {
  char *revision = irg_format("%s^{commit}", name);
  char *commit = ask_git(
      WORDS("git", "-C", folder, "rev-parse", "--verify", "--end-of-options", revision), error);
  if (!commit) irg_fail(error, "--%s %s: %s has no such commit", flag, name, folder);
  free(revision);
  return commit;
}

// Each line of `log` is "COMMIT PARENT...\tSUBJECT". The way from the last back to `good` keeps to
// first parents where it can, as the branch itself did.
static bool follow_parents(irg_builds *builds, irg_view log, const char *good, const char *bad) {
  IRG_VECTOR(irg_view) lines = {0};
  irg_map places = {0};
  while (log.length) {
    irg_view line = irg_view_split(&log, '\n');
    irg_map_put(&places, (irg_view){line.data, strcspn(line.data, " \t\n")}, lines.count);
    IRG_PUSH(lines, line);
  }
  bool has_arrived = false;
  for (int at = irg_map_get(&places, irg_view_of(bad)); at >= 0 && at < lines.count;) {
    irg_view subject = lines.items[at];
    irg_view parents = irg_view_split(&subject, '\t');
    irg_view commit = irg_view_split(&parents, ' ');
    IRG_PUSH(builds->row, (irg_build){irg_format("%.*s", IRG_VIEW_ARGS(commit)),
                                      .subject = irg_format("%.*s", IRG_VIEW_ARGS(subject))});
    has_arrived = irg_view_is(commit, good);
    for (at = IRG_ABSENT; !has_arrived && at == IRG_ABSENT && parents.length;)
      at = irg_map_get(&places, irg_view_split(&parents, ' '));
  }
  for (int low = 0, high = builds->row.count - 1; low < high; low++, high--) {
    irg_build newer = builds->row.items[low];
    builds->row.items[low] = builds->row.items[high];
    builds->row.items[high] = newer;
  }
  irg_map_free(&places);
  free(lines.items);
  return has_arrived && builds->row.count >= 2;
}

static bool append_log(const char *folder, const char *path, const char *option,
                       const char *revisions, irg_text *log, irg_error *error) {
  char *output = irg_format("--output=%s", path);
  char *answer = ask_git(WORDS("git", "-C", folder, "log", "--no-show-signature", output,
                               "--format=%H %P%x09%s", option, revisions, "--"),
                         error);
  irg_text part = {0};
  bool ok = answer && irg_file_read_raw(path, &part, error);
  irg_text_append(log, part.length ? part.data : "");
  free(part.data);
  free(answer);
  free(output);
  return ok;
}

static bool list_commits(irg_builds *builds, irg_commit_range range, const char *good,
                         const char *bad, irg_error *error) {
  irg_workspace scratch;
  IRG_TRY(irg_workspace_open(&scratch, error));
  char *path = irg_path_join(scratch.path, "log");
  char *between = irg_format("%s..%s", good, bad);
  irg_text log = {0};
  bool ok = append_log(range.folder, path, "--ancestry-path", between, &log, error) &&
            append_log(range.folder, path, "--max-count=1", good, &log, error) &&
            (follow_parents(builds, irg_text_view(&log), good, bad) ||
             irg_fail(error, "--bad %s does not come after --good %s", range.bad, range.good));
  free(log.data);
  free(between);
  free(path);
  irg_workspace_close(&scratch);
  return ok;
}

// ---- A build's SPEC

typedef struct {
  const irg_builds *builds;
  char *home;      // All that is this commit's.
  char *checkout;  // Its clone,
  char *start;     // and the folder there in which the command runs.
  char *log;
} site;

static bool is_top(const site *self, const char *path) {
  struct stat own;
  struct stat top;
  return stat(path, &own) == 0 && stat(self->builds->repository, &top) == 0 &&
         own.st_dev == top.st_dev && own.st_ino == top.st_ino;
}

// The same place in the clone, if it is in the user's checkout; else NULL.
static char *counterpart_of(const site *self, const char *path) {
  char *absolute = irg_path_absolute(path);
  char *found = NULL;
  // The place need not exist there, and the way to the checkout may lead through links.
  for (size_t end = strlen(absolute); end > 0 && !found; end--) {
    char separator = absolute[end];
    if (separator && separator != '/') continue;
    absolute[end] = '\0';
    bool is_within = is_top(self, absolute);
    absolute[end] = separator;
    if (is_within) found = irg_format("%s%s", self->checkout, absolute + end);
  }
  free(absolute);
  return found;
}

// A folder must look like one, or `target=cpu` would be taken for a folder of the sources.
static bool is_meant_as_path(const char *key, const char *value, const char *path) {
  return irg_path_is_regular(path) ||
         (irg_path_exists(path) && (strchr(value, '/') || strcmp(key, "bin") == 0));
}

static char *copy_path(const site *self, int option, const char *value) {
  return irg_format("%s/outside-%d-%s", self->home, option, basename(value));
}

// What an option's value is for this build, or NULL if that is the same for all.
static char *value_within(const site *self, int option, const char *key, const char *value) {
  const char *mark = strstr(value, PLACEHOLDER);
  if (mark) {
    return irg_format("%.*s%s%s", (int)(mark - value), value, self->start,
                      mark + strlen(PLACEHOLDER));
  }
  char *candidates[] = {value[0] && value[0] != '/' ? irg_path_join(self->start, value) : NULL,
                        strchr(value, '/') ? counterpart_of(self, value) : NULL,
                        copy_path(self, option, value)};
  char *found = NULL;
  for (int i = 0; i < IRG_COUNT_OF(candidates); i++) {
    bool is_inside = candidates[i] && (i > 0 || !irg_view_starts_with(irg_view_of(value), ".."));
    if (!found && is_inside && is_meant_as_path(key, value, candidates[i]))
      found = irg_duplicate(candidates[i]);
    free(candidates[i]);
  }
  return found;
}

// A build that does not yield what the SPEC names must not pass for one that has.
static bool is_output(const char *key) {
  return irg_view_among(irg_view_of(key), "path bin python plugin");
}

static bool is_elsewhere(const site *self, const char *value) {
  char *counterpart = value[0] == '/' ? counterpart_of(self, value) : NULL;
  bool elsewhere = value[0] == '/' ? !counterpart : !strchr(value, '/') && !strstr(value, ".so");
  free(counterpart);
  return elsewhere;
}

// A link may lead all builds to one place. A virtual environment's python is meant to be one.
static bool check_is_own(const site *self, const char *key, const char *path, irg_error *error) {
  char *real = strcmp(key, "python") != 0 ? realpath(path, NULL) : NULL;
  char *home = realpath(self->home, NULL);
  bool ok =
      !real || !home || irg_view_starts_with(irg_view_of(real), home) ||
      irg_fail(error, "%s leads out of the commit's checkout, to %s, which all builds would share",
               path, real);
  free(home);
  free(real);
  return ok;
}

static bool name_build(const site *self, irg_build *build, irg_error *error) {
  irg_spec_options options = irg_spec_options_of(self->builds->pattern);
  irg_text spec = {0};
  irg_text digests = {0};
  irg_text_format(&spec, "%.*s", (int)strcspn(self->builds->pattern, ":"), self->builds->pattern);
  bool ok = true;
  bool is_own = false;
  bool has_only_files = true;
  for (int i = 0; ok && i < options.keys.count; i++) {
    const char *key = options.keys.items[i];
    const char *value = options.values.items[i];
    char *own = value_within(self, i, key, value);
    if (!own && !build->why_skipped && is_output(key) && !is_elsewhere(self, value))
      build->why_skipped = irg_format("its build leaves no %s", value);
    irg_spec_append_option(&spec, key, own ? own : value);
    if (!own) continue;
    irg_digest digest = {""};
    is_own = true;
    has_only_files &= irg_path_is_regular(own) && strcmp(key, "python") != 0 &&
                      irg_digest_path(own, &digest, error);
    irg_text_append(&digests, digest.text);
    ok = check_is_own(self, key, own, error);
    free(own);
  }
  irg_spec_options_free(&options);
  if (ok && is_own && !build->why_skipped) build->spec = irg_text_take(&spec);
  if (build->spec && has_only_files) build->digest = irg_text_take(&digests);
  free(digests.data);
  free(spec.data);
  return ok &&
         (build->spec || build->why_skipped ||
          irg_fail(error,
                   "--backend %s names nothing in a commit's checkout, so all builds would be the "
                   "same. Give a path that is relative to it, as in iree:bin=build/tools",
                   self->builds->pattern));
}

// ---- Building

static bool is_newer(const char *path, struct timespec than) {
  struct stat status;
  IRG_TRY(stat(path, &status) == 0 && S_ISREG(status.st_mode));
  return status.st_ctim.tv_sec != than.tv_sec ? status.st_ctim.tv_sec > than.tv_sec
                                              : status.st_ctim.tv_nsec >= than.tv_nsec;
}

// The next build would overwrite a file that this one has written outside its checkout.
static bool keep_outside_files(const site *self, struct timespec start) {
  irg_spec_options options = irg_spec_options_of(self->builds->pattern);
  bool ok = true;
  for (int i = 0; ok && i < options.values.count; i++) {
    const char *value = options.values.items[i];
    char *copy = copy_path(self, i, value);
    if (value[0] == '/' && is_newer(value, start))
      ok = perform(WORDS("cp", value, copy), self->log);
    free(copy);
  }
  irg_spec_options_free(&options);
  return ok;
}

#define IN_CLONE(...) perform(WORDS("git", "-C", self->checkout, __VA_ARGS__), self->log)

// Submodules are found by way of the origin, and so are the files that a partial clone lacks. git
// may succeed without those, hence the last step.
static bool check_out(const site *self, const char *commit, irg_error *error) {
  const irg_builds *builds = self->builds;
  if (perform(WORDS("git", "clone", "--quiet", "--shared", "--no-checkout", "--origin=origin",
                    builds->repository, self->checkout),
              self->log) &&
      (!builds->origin || IN_CLONE("config", "remote.origin.url", builds->origin)) &&
      (!builds->is_partial || IN_CLONE("config", "remote.origin.promisor", "true")) &&
      IN_CLONE("checkout", "--quiet", "--detach", commit) &&
      IN_CLONE("diff", "--quiet", "--diff-filter=D", "HEAD"))
    return true;
  char *why = irg_log_ending(self->log);
  irg_fail(error, "cannot check out %s:\n%s", commit, why);
  free(why);
  return false;
}

// A build is marked with its command, so that a search which resumes need not repeat it. One that
// has failed is tried again, since the cause may have been mended.
static bool build_afresh(const site *self, irg_build *build, const char *mark, irg_error *error) {
  irg_remove_tree(self->home);
  struct stat checked_out = {0};
  IRG_TRY(irg_make_directories(self->home, error) && check_out(self, build->name, error));
  stat(self->checkout, &checked_out);
  const char *command = self->builds->command;
  if (perform(WORDS("sh", "-c", "cd \"$1\" && exec sh -c \"$2\"", "sh", self->start, command),
              self->log) &&
      keep_outside_files(self, checked_out.st_ctim))
    return irg_file_write_text(mark, irg_duplicate(command), error);
  irg_build_skip(build, "it does not build", self->log);
  return true;
}

static bool holds(const char *path, const char *command) {
  irg_text text = {0};
  bool is_same =
      irg_file_read_raw(path, &text, &(irg_error){0}) && irg_view_is(irg_text_view(&text), command);
  free(text.data);
  return is_same;
}

static bool build_commit(const irg_builds *builds, irg_build *build, irg_error *error) {
  site self = {builds, .home = irg_path_join(builds->folder, build->name)};
  self.checkout = irg_path_join(self.home, "checkout");
  self.start = irg_format("%s%s%.*s", self.checkout, builds->prefix[0] ? "/" : "",
                          (int)strlen(builds->prefix) - (builds->prefix[0] != 0), builds->prefix);
  self.log = irg_path_join(self.home, "build.log");
  char *mark = irg_path_join(self.home, "built");
  build->is_reused = !builds->rebuilds && holds(mark, builds->command);
  bool ok = (build->is_reused || build_afresh(&self, build, mark, error)) &&
            (build->why_skipped || name_build(&self, build, error));
  char *paths[] = {self.home, self.checkout, self.start, self.log, mark};
  for (int i = 0; i < IRG_COUNT_OF(paths); i++) free(paths[i]);
  return ok;
}

bool irg_builds_of_commits(irg_builds *builds, irg_commit_range range, irg_error *error) {
  irg_backend_spec spec;
  bool is_spec = irg_backend_spec_parse(range.spec, &spec, error);
  irg_backend_spec_free(&spec);
  IRG_TRY(is_spec);
  builds->make = build_commit;
  builds->are_commits = true;
  builds->pattern = irg_duplicate(irg_spec_without_label(range.spec));
  builds->command = range.command;
  builds->prefix = ask_git(WORDS("git", "-C", range.folder, "rev-parse", "--show-prefix"), error);
  if (!builds->prefix) return irg_fail_within(error, "--git %s", range.folder);
  // A bare repository has no top.
  builds->repository =
      ask_git(WORDS("git", "-C", range.folder, "rev-parse", "--show-toplevel"), error);
  if (!builds->repository) builds->repository = irg_path_absolute(range.folder);
  builds->origin = ask_git(WORDS("git", "-C", range.folder, "config", "remote.origin.url"), error);
  char *promisor =
      ask_git(WORDS("git", "-C", range.folder, "config", "remote.origin.promisor"), error);
  builds->is_partial = promisor && strcmp(promisor, "true") == 0;
  free(promisor);
  char *good = find_commit(range.folder, "good", range.good, error);
  char *bad = good ? find_commit(range.folder, "bad", range.bad, error) : NULL;
  bool ok = bad && list_commits(builds, range, good, bad, error);
  free(good);
  free(bad);
  return ok;
}
