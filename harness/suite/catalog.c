#include "suite/catalog.h"

#include <string.h>

#include "base/file.h"
#include "case/weights.h"

static const char *absolute_within(irg_catalog *catalog, const char *folder, const char *path) {
  char *joined = irg_path_join(folder, path);
  const char *kept = irg_arena_adopt(&catalog->arena, irg_path_absolute(joined));
  free(joined);
  return kept;
}

static void index_suite(irg_catalog *catalog, irg_suite *suite) {
  for (int i = 0; i < suite->manifest.entries.count; i++) {
    const irg_manifest_entry *entry = &suite->manifest.entries.items[i];
    irg_view key = irg_view_of(absolute_within(catalog, suite->folder, entry->path));
    if (entry->dim) irg_map_put(&suite->dims, key, i);
    if (entry->bounds.given) irg_map_put(&suite->bounds, key, i);
    if (entry->has_numerics) irg_map_put(&suite->numerics, key, i);
    if (entry->parameters.count) irg_map_put(&suite->parameters, key, i);
  }
  for (int i = 0; i < suite->manifest.mounts.count; i++) {
    irg_mount_point *point = IRG_ARENA_NEW(&catalog->arena, irg_mount_point, 1);
    point->mount = &suite->manifest.mounts.items[i];
    point->suite = suite;
    point->absolute = absolute_within(catalog, suite->folder, point->mount->path);
    irg_map_put(&catalog->mounts_by_path, irg_view_of(point->absolute), catalog->mounts.count);
    IRG_PUSH(catalog->mounts, point);
  }
}

irg_suite *irg_catalog_load(irg_catalog *catalog, const char *path, irg_error *error) {
  const char *absolute = absolute_within(catalog, ".", path);
  for (int i = 0; i < catalog->suites.count; i++) {
    if (!strcmp(catalog->suites.items[i]->path, absolute)) return catalog->suites.items[i];
  }
  irg_suite *suite = IRG_ARENA_NEW(&catalog->arena, irg_suite, 1);
  suite->path = absolute;
  suite->folder = irg_arena_adopt(&catalog->arena, irg_path_parent(absolute));
  IRG_PUSH(catalog->suites, suite);
  if (!irg_manifest_read(path, &suite->manifest, error)) return NULL;
  index_suite(catalog, suite);
  return suite;
}

void irg_catalog_free(irg_catalog *catalog) {
  for (int i = 0; i < catalog->suites.count; i++) {
    irg_manifest_free(&catalog->suites.items[i]->manifest);
    irg_map_free(&catalog->suites.items[i]->dims);
    irg_map_free(&catalog->suites.items[i]->bounds);
    irg_map_free(&catalog->suites.items[i]->numerics);
    irg_map_free(&catalog->suites.items[i]->parameters);
  }
  free(catalog->suites.items);
  free(catalog->mounts.items);
  irg_map_free(&catalog->mounts_by_path);
  irg_arena_free(&catalog->arena);
}

// The value for the path, or else for the nearest folder above it that has one.
static int find_innermost(const irg_map *by_path, const char *absolute) {
  for (size_t length = strlen(absolute); length; length--) {
    if (absolute[length] && absolute[length] != '/') continue;
    int found = irg_map_get(by_path, (irg_view){absolute, length});
    if (found != IRG_ABSENT) return found;
  }
  return IRG_ABSENT;
}

irg_mount_point *irg_catalog_mount_at(const irg_catalog *catalog, const char *absolute) {
  int index = irg_map_get(&catalog->mounts_by_path, irg_view_of(absolute));
  return index == IRG_ABSENT ? NULL : catalog->mounts.items[index];
}

irg_mount_point *irg_catalog_mount_over(const irg_catalog *catalog, const char *absolute) {
  int index = find_innermost(&catalog->mounts_by_path, absolute);
  return index == IRG_ABSENT ? NULL : catalog->mounts.items[index];
}

int64_t irg_suite_dim(const irg_suite *suite, const char *absolute) {
  int entry = suite ? find_innermost(&suite->dims, absolute) : IRG_ABSENT;
  return entry == IRG_ABSENT ? 0 : suite->manifest.entries.items[entry].dim;
}

irg_bounds irg_suite_bounds(const irg_suite *suite, const char *absolute) {
  if (!suite) return (irg_bounds){0};
  int entry = find_innermost(&suite->bounds, absolute);
  return entry == IRG_ABSENT ? suite->manifest.bounds : suite->manifest.entries.items[entry].bounds;
}

irg_strings irg_suite_parameters(const irg_suite *suite, const char *absolute) {
  irg_strings found = {0};
  if (!suite) return found;
  int entry = find_innermost(&suite->parameters, absolute);
  const irg_strings *written = entry == IRG_ABSENT
                                   ? &suite->manifest.parameters
                                   : &suite->manifest.entries.items[entry].parameters;
  for (int i = 0; i < written->count; i++) {
    const char *file = irg_parameters_file(written->items[i]);
    IRG_PUSH(found,
             irg_format("%.*s%s%s%s", (int)(file - written->items[i]), written->items[i],
                        file[0] == '/' ? "" : suite->folder, file[0] == '/' ? "" : "/", file));
  }
  return found;
}

irg_numerics irg_suite_numerics(const irg_suite *suite, const char *absolute) {
  if (!suite) return 0;
  int entry = find_innermost(&suite->numerics, absolute);
  return entry == IRG_ABSENT ? suite->manifest.numerics
                             : suite->manifest.entries.items[entry].numerics;
}
