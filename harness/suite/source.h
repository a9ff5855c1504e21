// A file of cases that has been found, with what its folder and its manifest say of it.
#ifndef IRGATE_SUITE_SOURCE_H
#define IRGATE_SUITE_SOURCE_H

#include "case/case.h"

typedef struct {
  char *path;     // Of the module file or log.
  char *name;     // Of its case. Where it holds several, each adds a suffix: see case_file.h.
  char *folder;   // The case folder that holds its stored inputs and outputs, or NULL.
  char *address;  // The PATH to give for it alone: `folder` or `path`, unless that is in the cache.
  int64_t dim;    // The size of dynamic dimensions that its manifest gives, or 0.
  irg_bounds bounds;       // Those that its manifest gives,
  irg_numerics numerics;   // and these too.
  irg_strings parameters;  // Likewise; each "[SCOPE=]FILE".
  // Why this is no usable case (an unreadable folder, two models in one), or NULL. Report it as an
  // error of the case `name`, in the phase `read`, without opening the file.
  char *failure;
} irg_source;

typedef IRG_VECTOR(irg_source) irg_sources;

// The flags' options, and the source's own where the flags are silent. Numerics add up.
irg_case_options irg_options_for_source(const irg_case_options *flags, const irg_source *source);

void irg_source_free(irg_source *source);
void irg_sources_free(irg_sources *sources);

#endif
