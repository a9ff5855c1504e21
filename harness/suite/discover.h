// A suite says which cases there are and what is expected of them: PATHs, manifests, remote files,
// shards and known failures. The parent process asks this, so no module is parsed here: a reader's
// crash must cost one case, and not the run.
#ifndef IRGATE_SUITE_DISCOVER_H
#define IRGATE_SUITE_DISCOVER_H

#include "net/cache.h"
#include "suite/share.h"
#include "suite/source.h"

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

#endif
