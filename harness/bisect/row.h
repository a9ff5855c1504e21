// `irgate bisect` looks for the builds of a compiler at which a measure stepped. This is the row of
// builds that it looks among; evidence.h has what is known of them, and search.h what to try next.
// docs/guides/bisect.md explains the method.
#ifndef IRGATE_BISECT_ROW_H
#define IRGATE_BISECT_ROW_H

#include "base/memory.h"

typedef struct {
  char *name;     // A label, a release or a commit.
  char *subject;  // Of a commit; else NULL.
  // At most one of these is set, once it has been prepared.
  char *spec;         // Without a label.
  char *why_skipped;  // It does not build, or does not start.
  bool is_reused;     // An earlier search made it.
  char *digest;       // Of what a commit's SPEC names, if that is only files; else NULL.
} irg_build;

typedef IRG_VECTOR(irg_build) irg_build_row;  // Oldest first.

#endif
