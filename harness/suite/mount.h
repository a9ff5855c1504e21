// What a manifest says is at one of its paths, although it is in fact remote.
#ifndef IRGATE_SUITE_MOUNT_H
#define IRGATE_SUITE_MOUNT_H

#include "net/cache.h"

typedef enum {
  IRG_MOUNT_MODULE,
  IRG_MOUNT_ARCHIVE,
  IRG_MOUNT_CASE_FILES,  // Some or all of a case folder's files. The rest are local.
} irg_mount_kind;

typedef struct {
  char *path;  // From the manifest's folder.
  irg_remote remote;
} irg_mounted_file;

typedef struct {
  irg_mount_kind kind;
  char *path;  // From the manifest's folder: that of the file, or of its case folder.
  char *root;  // The folder of an archive that is mounted, or NULL for its top.
  IRG_VECTOR(irg_mounted_file) files;  // One, unless they are a case's.
} irg_mount;

// Whether a file of this name is part of a case folder: its model, an input or an output.
bool irg_name_is_case_file(const char *name);

// The real path that stands in for it, to free. `local_path` is where it is said to be. Only an
// archive is downloaded at once: the names of the others are known without.
IRG_MUST_USE char *irg_mount_open(const irg_mount *mount, const char *local_path, irg_cache *cache,
                                  irg_error *error);
IRG_MUST_USE bool irg_mount_download(const irg_mount *mount, irg_cache *cache, irg_error *error);

void irg_mount_free(irg_mount *mount);

#endif
