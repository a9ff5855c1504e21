// The manifests that a search for cases has come by, and what they say of an absolute path.
#ifndef IRGATE_SUITE_CATALOG_H
#define IRGATE_SUITE_CATALOG_H

#include "base/map.h"
#include "suite/manifest.h"

typedef struct {
  const char *path, *folder;  // Absolute.
  irg_manifest manifest;
  irg_map dims, bounds, numerics, parameters;  // The entries that give these, by absolute path.
  bool is_open;                                // Its entries are being visited.
} irg_suite;

typedef struct {
  const irg_mount *mount;
  const irg_suite *suite;
  const char *absolute;
  const char *real_path;  // NULL until it is opened.
} irg_mount_point;

// Zero-initialise it. What it gives lasts until it is freed.
typedef struct {
  IRG_VECTOR(irg_suite *) suites;
  IRG_VECTOR(irg_mount_point *) mounts;
  irg_map mounts_by_path;
  irg_arena arena;
} irg_catalog;

// Reads a manifest, the first time that it is asked for.
IRG_MUST_USE irg_suite *irg_catalog_load(irg_catalog *catalog, const char *path, irg_error *error);
void irg_catalog_free(irg_catalog *catalog);

// The mount that is at the path, and the innermost that is at it or above it; or NULL.
irg_mount_point *irg_catalog_mount_at(const irg_catalog *catalog, const char *absolute);
irg_mount_point *irg_catalog_mount_over(const irg_catalog *catalog, const char *absolute);

// Those of the innermost entry that covers the file and gives any. `suite` may be NULL.
int64_t irg_suite_dim(const irg_suite *suite, const char *absolute);
irg_bounds irg_suite_bounds(const irg_suite *suite, const char *absolute);
irg_numerics irg_suite_numerics(const irg_suite *suite, const char *absolute);
irg_strings irg_suite_parameters(const irg_suite *suite, const char *absolute);  // To free.

#endif
