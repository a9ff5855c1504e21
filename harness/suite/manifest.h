// suite.json: which cases a suite has. docs/reference/cases.md describes the format.
#ifndef IRGATE_SUITE_MANIFEST_H
#define IRGATE_SUITE_MANIFEST_H

#include "reference/numerics.h"
#include "suite/mount.h"
#include "verdict/bounds.h"

#define IRG_MANIFEST_NAME "suite.json"

typedef struct {
  char *path;   // As written: relative to the manifest's folder, or absolute.
  int64_t dim;  // 0 if not given.
  irg_bounds bounds;
  irg_numerics numerics;
  bool has_numerics;       // Even an empty list replaces an outer one.
  irg_strings parameters;  // Each "[SCOPE=]FILE", from the manifest's folder.
} irg_manifest_entry;

typedef struct {
  IRG_VECTOR(irg_manifest_entry) entries;
  IRG_VECTOR(irg_mount) mounts;  // Each is at the path of an entry.
  irg_bounds bounds;             // For the cases that no entry gives any.
  irg_numerics numerics;         // Likewise.
  irg_strings parameters;        // Likewise.
} irg_manifest;

// One that lists no cases has the single entry ".". Free the manifest in either case.
IRG_MUST_USE bool irg_manifest_read(const char *path, irg_manifest *out_manifest, irg_error *error);
void irg_manifest_free(irg_manifest *manifest);

#endif
