#include "suite/discover.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/map.h"
#include "case/folder.h"
#include "net/url.h"
#include "suite/catalog.h"
#include "suite/names.h"

// A folder that is being walked, and those around it.
typedef struct trail {
  const struct trail *outer;
  struct stat status;
} trail;

// Where a visit is. Names start at `absolute + name_start`. In a mount, `path` leads into the
// cache, and `absolute` stays where the manifest puts it.
typedef struct {
  const char *path, *absolute;
  const char *alias;  // In a mount, a PATH that leads here by way of the manifest; or NULL.
  size_t name_start;
  bool keeps_extension;    // In its name, which would otherwise be that of a file beside it.
  const irg_suite *suite;  // The nearest, or NULL.
  const trail *trail;
  const irg_mount *awaits;  // To be downloaded before the path leads anywhere, or NULL.
} place;

typedef struct {
  irg_sources *sources;
  IRG_VECTOR(const irg_mount *) awaited;  // For each source.
  irg_map names;
  int64_t reached_count;  // Of sources, be they known already or behind a loop.
  irg_catalog catalog;
  irg_cache *cache;
  irg_arena arena;
  irg_error *error;
} finder;

static bool visit_path(finder *self, const char *path, const irg_suite *lister, const trail *outer);

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Leads `where`, which is at the mount or within it, to what stands in for it.
static bool enter_mount(finder *self, irg_mount_point *point, place *where) {
  if (!point->real_path) {
    char *real_path = irg_mount_open(point->mount, where->path, self->cache, self->error);
    IRG_TRY(real_path);
    point->real_path = irg_arena_adopt(&self->arena, real_path);
  }
  // Only a manifest of the usual name is found from a path in it.
  if (!where->alias && !strcmp(irg_path_name(point->suite->path), IRG_MANIFEST_NAME)) {
    where->alias = where->path;
  }
  const char *within = where->absolute + strlen(point->absolute);
  where->path = irg_arena_adopt(&self->arena, irg_format("%s%s", point->real_path, within));
  if (point->mount->kind != IRG_MOUNT_ARCHIVE) where->awaits = point->mount;
  return true;
}

static place place_within(finder *self, place folder, const char *name) {
  folder.path = irg_arena_adopt(&self->arena, irg_path_join(folder.path, name));
  folder.absolute = irg_arena_adopt(&self->arena, irg_path_join(folder.absolute, name));
  if (folder.alias) folder.alias = irg_arena_adopt(&self->arena, irg_path_join(folder.alias, name));
  return folder;
}

// `folder` is the case folder or NULL. The name is that of `folder`, else of `file`.
static bool add_source(finder *self, const place *file, const place *folder, const char *failure) {
  const place *named = folder ? folder : file;
  char *name = irg_duplicate(named->name_start < strlen(named->absolute)
                                 ? named->absolute + named->name_start
                                 : irg_path_name(named->absolute));
  if (!folder && !file->keeps_extension) name[irg_stem_length(name)] = '\0';
  self->reached_count++;

  int earlier = irg_map_get(&self->names, irg_view_of(name));
  if (earlier != IRG_ABSENT) {
    free(name);
    const irg_source *other = &self->sources->items[earlier];
    struct stat mine, theirs;
    return !strcmp(file->path, other->path) ||
           (!stat(file->path, &mine) && !stat(other->path, &theirs) &&
            is_same_file(&mine, &theirs)) ||
           irg_fail(self->error,
                    "two cases are named %s: %s and %s; rename one, or give a folder above both",
                    other->name, other->path, file->path);
  }
  irg_map_put(&self->names, irg_view_of(name), self->sources->count);
  irg_source source = {
      .path = irg_duplicate(file->path),
      .name = name,
      .folder = folder ? irg_duplicate(folder->path) : NULL,
      .address = irg_duplicate(named->alias ? named->alias : named->path),
      .dim = irg_suite_dim(file->suite, file->absolute),
      .bounds = irg_suite_bounds(file->suite, file->absolute),
      .numerics = irg_suite_numerics(file->suite, file->absolute),
      .parameters = irg_suite_parameters(file->suite, file->absolute),
      .failure = failure ? irg_duplicate(failure) : NULL,
  };
  IRG_PUSH(*self->sources, source);
  IRG_PUSH(self->awaited, file->awaits);
  return true;
}

// Adds the folder as a case, if it has a model or the data for one.
static bool add_case_folder(finder *self, const place *folder, const irg_strings *names) {
  irg_case_names found = irg_find_case_names(names);
  const char *const *models = found.models;
  if (models[0] && !models[1]) {
    place model = place_within(self, *folder, models[0]);
    return add_source(self, &model, folder, NULL);
  }
  if (!models[0] && !found.data) return true;
  char *failure =
      models[0] ? irg_format("%s: error: a case folder holds one model, but here are %s and %s",
                             folder->path, models[0], models[1])
                : irg_format(
                      "%s: error: the folder has stored inputs or outputs, but no model.*, so "
                      "%s is not used",
                      folder->path, found.data);
  return add_source(self, folder, folder, irg_arena_adopt(&self->arena, failure));
}

// The mount that supplies some of the folder's case, or NULL.
static irg_mount_point *mounted_case(const finder *self, const char *absolute) {
  irg_mount_point *point = irg_catalog_mount_at(&self->catalog, absolute);
  return point && point->mount->kind == IRG_MOUNT_CASE_FILES ? point : NULL;
}

static bool add_mounted_case(finder *self, irg_mount_point *point, place folder) {
  IRG_TRY(enter_mount(self, point, &folder));
  irg_strings names;
  bool ok =
      irg_folder_list(folder.path, &names, self->error) && add_case_folder(self, &folder, &names);
  irg_strings_free(&names);
  return ok;
}

static bool visit_suite(finder *self, const char *path, irg_suite *opened, const trail *outer) {
  self->reached_count += opened->is_open;
  if (opened->is_open) return true;
  opened->is_open = true;
  const char *folder = irg_arena_adopt(&self->arena, irg_path_parent(path));
  for (int i = 0; i < opened->manifest.entries.count; i++) {
    const char *entry = opened->manifest.entries.items[i].path;
    if (entry[0] != '/') {
      entry =
          strcmp(entry, ".") ? irg_arena_adopt(&self->arena, irg_path_join(folder, entry)) : folder;
    }
    if (!visit_path(self, entry, opened, outer)) return irg_fail_within(self->error, "%s", path);
  }
  opened->is_open = false;
  return true;
}

static bool visit_folder(finder *self, place folder, const struct stat *status);

// It is often made beside the models, and its packages are full of .txt files.
static bool is_python_environment(finder *self, const place *folder) {
  return irg_path_exists(irg_arena_adopt(&self->arena, irg_path_join(folder->path, "pyvenv.cfg")));
}

static bool visit_child(finder *self, const place *folder, const irg_strings *names, int index) {
  const char *name = names->items[index];
  place child = place_within(self, *folder, name);
  irg_mount_point *point = irg_catalog_mount_at(&self->catalog, child.absolute);
  if (point && point->mount->kind != IRG_MOUNT_CASE_FILES) {
    IRG_TRY(enter_mount(self, point, &child));
    if (child.awaits) return add_source(self, &child, NULL, NULL);
  }
  bool is_module = irg_name_is_module(name);
  struct stat status;
  const char *problem = stat(child.path, &status) ? strerror(errno) : NULL;
  if (!problem && S_ISDIR(status.st_mode)) {
    return is_python_environment(self, &child) || visit_folder(self, child, &status);
  }
  if (is_module && irg_name_is_model(name)) return true;
  if (!problem && !is_module) return true;
  child.keeps_extension = irg_has_twin(names, index);
  if (child.keeps_extension && irg_extension_of(name) == IRG_EXTENSION_BINARY) return true;
  // A broken link without an extension may have been a folder of cases.
  if (problem && !is_module && (errno == ELOOP || strchr(name, '.'))) return true;
  if (!problem && !S_ISREG(status.st_mode)) problem = "not a regular file";
  return add_source(
      self, &child, NULL,
      problem ? irg_arena_adopt(&self->arena, irg_format("%s: error: %s", child.path, problem))
              : NULL);
}

static bool visit_folder(finder *self, place folder, const struct stat *status) {
  for (const trail *step = folder.trail; step; step = step->outer) {
    if (!is_same_file(&step->status, status)) continue;
    self->reached_count++;
    return true;
  }
  const char *manifest =
      irg_arena_adopt(&self->arena, irg_path_join(folder.path, IRG_MANIFEST_NAME));
  bool is_listed =
      folder.suite && folder.suite->is_open && !strcmp(folder.suite->folder, folder.absolute);
  if (!is_listed && irg_path_exists(manifest)) {
    irg_suite *own = irg_catalog_load(&self->catalog, manifest, self->error);
    if (!own) return false;
    // A link back to a suite that is being visited is a loop as well.
    for (int i = 0; i < self->catalog.suites.count; i++) {
      struct stat other;
      const irg_suite *known = self->catalog.suites.items[i];
      if (known->is_open && !stat(known->folder, &other) && is_same_file(&other, status)) {
        self->reached_count++;
        return true;
      }
    }
    return visit_suite(self, manifest, own, folder.trail);
  }

  trail here = {folder.trail, *status};
  folder.trail = &here;
  irg_strings names;
  irg_error unreadable;
  bool ok = false;
  if (!irg_folder_list(folder.path, &names, &unreadable)) {
    ok = add_source(self, &folder, &folder, unreadable.message);
  } else {
    irg_mount_point *point = mounted_case(self, folder.absolute);
    ok = point ? add_mounted_case(self, point, folder) : add_case_folder(self, &folder, &names);
  }
  for (int i = 0; ok && i < names.count; i++) ok = visit_child(self, &folder, &names, i);
  irg_strings_free(&names);
  return ok;
}

// Finds the nearest manifest at or above `start`, and so where names begin.
static bool locate(finder *self, place *start, const irg_suite *lister) {
  start->name_start = irg_path_name(start->absolute) - start->absolute;
  start->suite = lister;
  for (const char *folder = start->absolute; strcmp(folder, "/") != 0 && strcmp(folder, ".") != 0;
       folder = irg_arena_adopt(&self->arena, irg_path_parent(folder))) {
    if (!lister || strcmp(lister->folder, folder) != 0) {
      const char *manifest =
          irg_arena_adopt(&self->arena, irg_path_join(folder, IRG_MANIFEST_NAME));
      if (!irg_path_exists(manifest)) continue;
      start->suite = irg_catalog_load(&self->catalog, manifest, self->error);
      if (!start->suite) return false;
    }
    start->name_start = strlen(folder) + 1;
    break;
  }
  return true;
}

// A model that is named directly is still its folder's case, if the folder has data or is part of
// a suite.
static bool visit_file(finder *self, place file, const irg_suite *lister) {
  if (!irg_name_is_model(irg_path_name(file.absolute))) return add_source(self, &file, NULL, NULL);
  place folder = {.path = irg_arena_adopt(&self->arena, irg_path_parent(file.path)),
                  .absolute = irg_arena_adopt(&self->arena, irg_path_parent(file.absolute))};
  if (file.alias) folder.alias = irg_arena_adopt(&self->arena, irg_path_parent(file.alias));
  IRG_TRY(locate(self, &folder, lister));
  irg_mount_point *point = mounted_case(self, folder.absolute);
  if (point) return add_mounted_case(self, point, folder);
  irg_strings names;
  IRG_TRY(irg_folder_list(folder.path, &names, self->error));
  bool is_case_folder = folder.suite || irg_has_case_data(&names);
  irg_strings_free(&names);
  return add_source(self, &file, is_case_folder ? &folder : NULL, NULL);
}

// A mount needs no local folder, so that a walk may not come by it.
static bool visit_mounts_below(finder *self, const place *folder, bool *out_has_any) {
  for (int i = 0; i < self->catalog.mounts.count; i++) {
    const irg_mount_point *point = self->catalog.mounts.items[i];
    irg_view rest = irg_view_of(point->absolute);
    bool is_below = irg_view_consume(&rest, folder->absolute) && irg_view_consume(&rest, "/");
    if (!is_below || point->suite != folder->suite) continue;
    *out_has_any = true;
    const char *path = irg_arena_adopt(&self->arena, irg_path_join(folder->path, rest.data));
    IRG_TRY(visit_path(self, path, folder->suite, folder->trail));
  }
  return true;
}

// `*out_is_there` is false for a path that is neither local nor mounted.
static bool visit_place(finder *self, place start, const irg_suite *lister, bool *out_is_there) {
  *out_is_there = true;
  irg_mount_point *point = irg_catalog_mount_over(&self->catalog, start.absolute);
  if (point && point->mount->kind == IRG_MOUNT_MODULE && !strcmp(point->absolute, start.absolute)) {
    return enter_mount(self, point, &start) && add_source(self, &start, NULL, NULL);
  }
  if (point && point->mount->kind == IRG_MOUNT_ARCHIVE) {
    IRG_TRY(enter_mount(self, point, &start));
    // An archive's own manifest names its cases.
    if (irg_path_exists(
            irg_arena_adopt(&self->arena, irg_path_join(point->real_path, IRG_MANIFEST_NAME)))) {
      return visit_path(self, start.path, NULL, start.trail);
    }
  }
  struct stat status;
  if (!stat(start.path, &status)) {
    return S_ISDIR(status.st_mode) ? visit_folder(self, start, &status)
                                   : visit_file(self, start, lister);
  }
  point = mounted_case(self, start.absolute);
  if (point) return add_mounted_case(self, point, start);
  if (irg_name_is_model(irg_path_name(start.absolute)) &&
      mounted_case(self, irg_arena_adopt(&self->arena, irg_path_parent(start.absolute)))) {
    return visit_file(self, start, lister);
  }
  *out_is_there = false;
  return true;
}

// Whoever names a path expects cases of it. An empty one is often a download or a checkout that
// failed, and the other paths must not pass for the whole suite.
static bool add_emptiness(finder *self, const place *empty) {
  char *failure = irg_format("%s: error: there is no case in it", empty->path);
  return add_source(self, empty, empty, irg_arena_adopt(&self->arena, failure));
}

// `lister` is the suite whose manifest gave the path, or NULL.
static bool visit_path(finder *self, const char *path, const irg_suite *lister,
                       const trail *outer) {
  if (irg_is_url(path)) {
    return irg_fail(self->error, "a URL cannot be a PATH: pin it in a manifest, by its SHA-256");
  }
  struct stat status;
  int absence = stat(path, &status) ? errno : 0;
  int64_t reached_before = self->reached_count;
  place start = {.path = path,
                 .absolute = irg_arena_adopt(&self->arena, irg_path_absolute(path)),
                 .trail = outer};
  if (!absence && !S_ISDIR(status.st_mode) && !strcasecmp(path + irg_stem_length(path), ".json")) {
    irg_suite *named = irg_catalog_load(&self->catalog, path, self->error);
    IRG_TRY(named && visit_suite(self, path, named, outer));
    start.name_start = irg_path_name(start.absolute) - start.absolute;
  } else {
    bool is_there = false;
    IRG_TRY(locate(self, &start, lister) && visit_place(self, start, lister, &is_there));
    if (!lister || !is_there) IRG_TRY(visit_mounts_below(self, &start, &is_there));
    if (!is_there)
      return irg_fail(self->error, "%s: %s", path, strerror(absence ? absence : ENOENT));
  }
  return self->reached_count > reached_before || add_emptiness(self, &start);
}

// Drops the sources that are not the share's, and downloads what the rest await.
static bool keep_share(finder *self, irg_discovery *discovery) {
  irg_source *sources = self->sources->items;
  int count = self->awaited.count;
  const char **names = IRG_ARENA_NEW(&self->arena, const char *, count);
  for (int i = 0; i < count; i++) names[i] = sources[i].name;
  bool *is_chosen = IRG_ARENA_NEW(&self->arena, bool, count);
  discovery->count_in_all_shards = irg_share_choose(&discovery->share, names, count, is_chosen);
  discovery->listing = irg_share_digest(&discovery->share, names, count);

  bool ok = true;
  self->sources->count = 0;
  for (int i = 0; i < count; i++) {
    if (!is_chosen[i]) {
      irg_source_free(&sources[i]);
      continue;
    }
    sources[self->sources->count++] = sources[i];
    const irg_mount *awaited = self->awaited.items[i];
    if (ok && awaited) ok = irg_mount_download(awaited, self->cache, self->error);
  }
  return ok;
}

bool irg_discover_share(irg_discovery *discovery, const char *const *paths, int path_count,
                        irg_sources *out_sources, irg_error *error) {
  *out_sources = (irg_sources){0};
  finder self = {.sources = out_sources, .cache = &discovery->cache, .error = error};
  bool ok = true;
  for (int i = 0; ok && i < path_count; i++) ok = visit_path(&self, paths[i], NULL, NULL);
  ok = ok && keep_share(&self, discovery);
  irg_catalog_free(&self.catalog);
  free(self.awaited.items);
  irg_map_free(&self.names);
  irg_arena_free(&self.arena);
  return ok;
}

bool irg_discover(const char *const *paths, int path_count, irg_sources *out_sources,
                  irg_error *error) {
  irg_discovery everything = {.cache = {.progress = stderr}};
  return irg_discover_share(&everything, paths, path_count, out_sources, error);
}
