#include "cli/provenance.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/pull_request.h"

static const char *variable(const char *name) {
  const char *value = name ? getenv(name) : NULL;
  return value && value[0] ? value : NULL;
}

static char *first_variable(const char *const *names) {
  for (; *names; names++) {
    const char *value = variable(*names);
    if (value) return irg_duplicate(value);
  }
  return NULL;
}

// What `git SUBCOMMAND --quiet OPTION HEAD` prints, or NULL if it fails.
static char *ask_git(char *subcommand, char *option) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return NULL;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  char *words[] = {(char[]){"git"}, subcommand,       (char[]){"--quiet"},
                   option,          (char[]){"HEAD"}, NULL};
  pid_t git = 0;
  bool started = posix_spawnp(&git, words[0], &actions, NULL, words, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  char output[1024];
  size_t length = 0;
  for (ssize_t got = 0; (got = read(ends[0], output + length, sizeof output - length)) > 0;) {
    length += got;
  }
  close(ends[0]);
  int status = 0;
  if (!started || waitpid(git, &status, 0) != git || status != 0) return NULL;
  irg_view answer = irg_view_trim((irg_view){output, length});
  return answer.length ? irg_view_duplicate(answer) : NULL;
}

char *irg_detect_commit(void) {
  static const char *const names[] = {"GITHUB_SHA",  "CI_COMMIT_SHA", "BUILDKITE_COMMIT",
                                      "CIRCLE_SHA1", "GIT_COMMIT",    NULL};
  char *commit = irg_pull_request_commit();
  if (!commit) commit = first_variable(names);
  return commit ? commit : ask_git((char[]){"rev-parse"}, (char[]){"--verify"});
}

char *irg_detect_branch(void) {
  static const char *const names[] = {"GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "BUILDKITE_BRANCH",
                                      "CIRCLE_BRANCH",   "BRANCH_NAME",        NULL};
  char *branch = irg_pull_request_branch();
  if (!branch) branch = first_variable(names);
  if (!branch) branch = ask_git((char[]){"symbolic-ref"}, (char[]){"--short"});
  return branch ? branch : irg_duplicate("local");
}

char *irg_detect_run_key(const char *commit) {
  static const struct {
    const char *engine, *run, *detail;
  } engines[] = {
      {"github", "GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT"},
      {"gitlab", "CI_PIPELINE_ID", NULL},
      {"buildkite", "BUILDKITE_BUILD_ID", NULL},
      {"circleci", "CIRCLE_WORKFLOW_ID", NULL},
      {"jenkins", "BUILD_TAG", NULL},
      {"slurm", "SLURM_ARRAY_JOB_ID", "SLURM_CLUSTER_NAME"},
  };
  for (int i = 0; i < IRG_COUNT_OF(engines); i++) {
    const char *run = variable(engines[i].run);
    const char *detail = variable(engines[i].detail);
    if (!run) continue;
    return irg_format("%s-%s%s%s", engines[i].engine, run, detail ? "-" : "", detail ? detail : "");
  }
  return irg_duplicate(commit ? commit : "local");
}
