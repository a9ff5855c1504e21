// JUnit XML, in the subset that Jenkins' schema allows and GitLab reads. Every string may hold any
// bytes, and is copied.
#ifndef IRGATE_REPORTS_FORMAT_JUNIT_H
#define IRGATE_REPORTS_FORMAT_JUNIT_H

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"

typedef enum {
  IRG_JUNIT_PASSED,
  IRG_JUNIT_FAILED,   // It ran, and the outcome is wrong.
  IRG_JUNIT_BROKEN,   // It could not run: JUnit's <error>.
  IRG_JUNIT_SKIPPED,  // It neither proves anything nor fails the job.
  IRG_JUNIT_OUTCOME_COUNT,
} irg_junit_outcome;

// Only `name` is required.
typedef struct {
  const char *name;
  const char *class_name;  // The suite's name if NULL.
  irg_junit_outcome outcome;
  const char *type;     // A word for the kind of failure.
  const char *message;  // Its first line is the headline.
  const char *output;   // More to know about the test, whatever its outcome.
  double seconds;
} irg_junit_test;

// Zero-initialise it, begin a suite, add to it, and so on; then finish it.
typedef struct {
  irg_text closed_suites;
  int counts[IRG_JUNIT_OUTCOME_COUNT];
  struct {
    char *name;
    irg_text properties, tests;
    int counts[IRG_JUNIT_OUTCOME_COUNT];
    double seconds;
  } suite;
  irg_map name_uses;
  irg_arena arena;
} irg_junit;

void irg_junit_begin_suite(irg_junit *junit, const char *name);

// A NULL or empty value is left out.
void irg_junit_add_property(irg_junit *junit, const char *name, const char *value);

// GitLab drops a test whose class and name it has seen, so a repeated name gets " (2)" and so on.
void irg_junit_add_test(irg_junit *junit, const irg_junit_test *test);

// Adds a suite with one error, for a command that could not do all of its job.
void irg_junit_add_trouble(irg_junit *junit, const char *reason);

// Frees the builder. `title` names the whole document.
char *irg_junit_finish(irg_junit *junit, const char *title);

#endif
