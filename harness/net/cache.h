// The cache of downloads, by SHA-256. Only what matches its digest gets in, and it is checked again
// at each use. Any number of processes may share it. docs/reference/cases.md has the layout.
#ifndef IRGATE_NET_CACHE_H
#define IRGATE_NET_CACHE_H

#include "base/memory.h"
#include "net/http.h"
#include "net/tree.h"

typedef struct {
  char *url;
  irg_strings headers;  // "Name: value"
  irg_digest sha256;
  bool is_archive;
} irg_remote;

// A manifest may come from anyone, so it gets to read only the variables that were set for it.
#define IRG_REMOTE_VARIABLE_PREFIX "IRGATE_FETCH_"

void irg_remote_free(irg_remote *remote);

typedef struct {
  bool offline;    // IRGATE_OFFLINE does the same.
  FILE *progress;  // Or NULL.
  int downloaded, found;
} irg_cache;

// The absolute path at which the file, or the archive's tree, is or will be. Free it.
IRG_MUST_USE char *irg_cache_path(const irg_remote *remote, irg_error *error);

// Sees to it that it is there. `name` is for the progress and the error.
IRG_MUST_USE bool irg_cache_download(irg_cache *cache, const irg_remote *remote, const char *name,
                                     irg_error *error);

typedef struct {
  const char *name, *target;  // The target is absolute, and need not exist yet.
} irg_link;

// A folder that holds these links, which give cached files their names. Free the path.
IRG_MUST_USE char *irg_cache_view(const irg_link *links, int count, irg_error *error);

#endif
