// A suite says which cases there are and what is expected of them: PATHs, manifests, remote files,
// shards and known failures. The parent process asks this, so no module is parsed here: a reader's
// crash must cost one case, and not the run.
#ifndef IRGATE_SUITE_DISCOVER_H
#define IRGATE_SUITE_DISCOVER_H

#include "case/case.h"
#include "net/cache.h"
#include "suite/share.h"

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

// Gives the sources in the order of `paths`, and within a tree by name. A file that is reached
// twice under one name counts once. Fails on a missing path, a bad manifest, or two files of one
// name. Remote files are downloaded, with progress on standard error. Always free the sources.
IRG_MUST_USE bool irg_discover(const char *const *paths, int path_count, irg_sources *out_sources,
                               irg_error *error);

// The same for a share of the sources. Of the others' remote files, only archives are downloaded.
typedef struct {
  irg_share share;
  irg_cache cache;
  // Set by the call:
  int count_in_all_shards;
  irg_digest listing;  // Of the names in all shards.
} irg_discovery;

IRG_MUST_USE bool irg_discover_share(irg_discovery *discovery, const char *const *paths,
                                     int path_count, irg_sources *out_sources, irg_error *error);

// The flags' options, and the source's own where the flags are silent. Numerics add up.
irg_case_options irg_options_for_source(const irg_case_options *flags, const irg_source *source);

void irg_sources_free(irg_sources *sources);

#endif
