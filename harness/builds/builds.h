// Where the builds of a bisection come from: backends that are given, releases that are installed
// on demand, or commits that are built with the user's command.
#ifndef IRGATE_BUILDS_BUILDS_H
#define IRGATE_BUILDS_BUILDS_H

#include "base/error.h"
#include "bisect/row.h"

typedef struct irg_builds irg_builds;

// Gives the build a `spec` or skips it. Fails only if no other build could do better.
typedef bool irg_build_maker(const irg_builds *builds, irg_build *build, irg_error *error);

// Zero-initialise it, and free it whatever happens.
struct irg_builds {
  irg_build_row row;
  irg_build_maker *make;  // NULL if they are all there, as `given`.
  irg_strings given;
  bool are_commits;

  char *pattern;              // The SPEC from which each build's is made.
  char *folder;               // Where they are made.
  char *repository, *prefix;  // Its top, and the way from there to the folder that was named.
  char *origin;               // Its own remote's URL, or NULL.
  bool is_partial;            // It fetches files from there as it needs them.
  const char *command;
  bool rebuilds;  // What is in the folder already.
};

IRG_MUST_USE bool irg_builds_add_given(irg_builds *builds, const char *spec, irg_error *error);

// `range` is KIND==FROM..TO. `spec` has further options for each, or is NULL.
IRG_MUST_USE bool irg_builds_of_releases(irg_builds *builds, const char *range, const char *spec,
                                         irg_error *error);

typedef struct {
  const char *folder, *good, *bad, *command, *spec;
} irg_commit_range;

// The caller then sets `folder`.
IRG_MUST_USE bool irg_builds_of_commits(irg_builds *builds, irg_commit_range range,
                                        irg_error *error);

// Builds or installs it, unless that has been done, and sees whether it starts.
IRG_MUST_USE bool irg_builds_prepare(irg_builds *builds, int index, int64_t timeout_ns,
                                     irg_error *error);

void irg_builds_free(irg_builds *builds);

// ---- For the makers.

// Runs a program with `log` as its standard output and error. Frees the arguments.
bool irg_run_logged(irg_strings *argv, const char *log);

// Its last few lines, to free.
char *irg_log_ending(const char *log);

// Skips the build, for a reason that the end of the log explains.
void irg_build_skip(irg_build *build, const char *reason, const char *log);

#endif
