#include "suite/discover.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/map.h"
#include "suite/folder.h"
#include "suite/manifest.h"

// A manifest, with its entries by absolute path.
typedef struct {
  const char *path, *folder;  // Absolute.
  irg_manifest manifest;
  irg_map entries;
  bool is_open;  // Its entries are being visited.
} suite;

// A folder that is being walked, and those around it.
typedef struct trail {
  const struct trail *outer;
  struct stat status;
} trail;

// Where a visit is. Names start at `absolute + name_start`.
typedef struct {
  const char *path, *absolute;
  size_t name_start;
  const suite *suite;  // The nearest, or NULL.
  const trail *trail;
} place;

typedef struct {
  irg_sources *sources;
  irg_map names;
  IRG_VECTOR(suite *) suites;
  irg_arena arena;
  irg_error *error;
} finder;

static bool visit_path(finder *self, const char *path, const suite *lister, const trail *outer);

// Moves an allocated string into the arena.
static char *keep(finder *self, char *text) {
  char *kept = irg_arena_text(&self->arena, text, strlen(text));
  free(text);
  return kept;
}

static const char *last_component(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static suite *load_suite(finder *self, const char *path) {
  const char *absolute = keep(self, irg_path_absolute(path));
  for (int i = 0; i < self->suites.count; i++) {
    if (!strcmp(self->suites.items[i]->path, absolute)) return self->suites.items[i];
  }
  suite *loaded = IRG_ARENA_NEW(&self->arena, suite, 1);
  *loaded = (suite){.path = absolute, .folder = keep(self, irg_path_parent(absolute))};
  IRG_PUSH(self->suites, loaded);
  if (!irg_manifest_read(path, &loaded->manifest, self->error)) return NULL;
  for (int i = 0; i < loaded->manifest.count; i++) {
    const char *entry = loaded->manifest.items[i].path;
    if (entry[0] != '/') entry = keep(self, irg_path_join(loaded->folder, entry));
    irg_map_put(&loaded->entries, irg_view_of(keep(self, irg_path_absolute(entry))), i);
  }
  return loaded;
}

// That of the innermost entry that covers the file and gives one.
static int64_t find_dim(const suite *owner, const char *absolute) {
  for (size_t length = strlen(absolute); owner && length; length--) {
    if (absolute[length] && absolute[length] != '/') continue;
    int entry = irg_map_get(&owner->entries, (irg_view){absolute, length});
    if (entry != IRG_ABSENT && owner->manifest.items[entry].dim) {
      return owner->manifest.items[entry].dim;
    }
  }
  return 0;
}

static place place_within(finder *self, place folder, const char *name) {
  folder.path = keep(self, irg_path_join(folder.path, name));
  folder.absolute = keep(self, irg_path_join(folder.absolute, name));
  return folder;
}

// `folder` is the case folder or NULL. The name is that of `folder`, else of `file`.
static bool add_source(finder *self, const place *file, const place *folder, const char *failure) {
  const place *named = folder ? folder : file;
  char *name = irg_duplicate(named->name_start < strlen(named->absolute)
                                 ? named->absolute + named->name_start
                                 : last_component(named->absolute));
  if (!folder) name[irg_stem_length(name)] = '\0';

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
  IRG_PUSH(*self->sources, (irg_source){
                               .path = irg_duplicate(file->path),
                               .name = name,
                               .folder = folder ? irg_duplicate(folder->path) : NULL,
                               .dim = find_dim(file->suite, file->absolute),
                               .failure = failure ? irg_duplicate(failure) : NULL,
                           });
  return true;
}

static bool holds_data(const irg_names *names) {
  for (int i = 0; i < names->count; i++) {
    if (irg_name_data_index(names->items[i], "input") >= 0) return true;
    if (irg_name_data_index(names->items[i], "output") >= 0) return true;
  }
  return false;
}

// Adds the folder as a case, if it has a model or the data for one. A model of an unknown extension
// counts only beside data, and where there is no other.
static bool add_case_folder(finder *self, const place *folder, const irg_names *names) {
  const char *models[2] = {0};
  bool has_data = holds_data(names);
  for (int pass = 0; pass <= has_data && !models[0]; pass++) {
    for (int i = 0; i < names->count; i++) {
      const char *name = names->items[i];
      if (irg_name_is_model(name) && (pass || irg_name_is_module(name))) {
        models[models[0] != NULL] = name;
      }
    }
  }
  if (models[0] && !models[1]) {
    place model = place_within(self, *folder, models[0]);
    return add_source(self, &model, folder, NULL);
  }
  if (!models[0] && !has_data) return true;
  char *failure =
      models[0] ? irg_format("%s: error: a case folder holds one model, but here are %s and %s",
                             folder->path, models[0], models[1])
                : irg_format("%s: error: the folder has stored inputs or outputs, but no model.*",
                             folder->path);
  return add_source(self, folder, folder, keep(self, failure));
}

static bool visit_suite(finder *self, const char *path, suite *opened, const trail *outer) {
  if (opened->is_open) return true;
  opened->is_open = true;
  const char *folder = keep(self, irg_path_parent(path));
  for (int i = 0; i < opened->manifest.count; i++) {
    const char *entry = opened->manifest.items[i].path;
    if (entry[0] != '/') {
      entry = strcmp(entry, ".") ? keep(self, irg_path_join(folder, entry)) : folder;
    }
    if (!visit_path(self, entry, opened, outer)) return irg_fail_within(self->error, "%s", path);
  }
  opened->is_open = false;
  return true;
}

static bool visit_folder(finder *self, place folder, const struct stat *status);

static bool visit_child(finder *self, const place *folder, const char *name) {
  place child = place_within(self, *folder, name);
  bool is_module = irg_name_is_module(name);
  struct stat status;
  const char *problem = stat(child.path, &status) ? strerror(errno) : NULL;
  if (!problem && S_ISDIR(status.st_mode)) return visit_folder(self, child, &status);
  if (is_module && irg_name_is_model(name)) return true;
  if (!problem && !is_module) return true;
  // A broken link without an extension may have been a folder of cases.
  if (problem && !is_module && (errno == ELOOP || strchr(name, '.'))) return true;
  if (!problem && !S_ISREG(status.st_mode)) problem = "not a regular file";
  return add_source(self, &child, NULL,
                    problem ? keep(self, irg_format("%s: error: %s", child.path, problem)) : NULL);
}

static bool visit_folder(finder *self, place folder, const struct stat *status) {
  for (const trail *step = folder.trail; step; step = step->outer) {
    if (is_same_file(&step->status, status)) return true;
  }
  const char *manifest = keep(self, irg_path_join(folder.path, IRG_MANIFEST_NAME));
  bool is_listed =
      folder.suite && folder.suite->is_open && !strcmp(folder.suite->folder, folder.absolute);
  if (!is_listed && irg_path_exists(manifest)) {
    suite *own = load_suite(self, manifest);
    if (!own) return false;
    // A link back to a suite that is being visited is a loop as well.
    for (int i = 0; i < self->suites.count; i++) {
      struct stat other;
      const suite *known = self->suites.items[i];
      if (known->is_open && !stat(known->folder, &other) && is_same_file(&other, status)) {
        return true;
      }
    }
    return visit_suite(self, manifest, own, folder.trail);
  }

  trail here = {folder.trail, *status};
  folder.trail = &here;
  irg_names names;
  irg_error unreadable;
  bool ok = irg_folder_list(folder.path, &names, &unreadable)
                ? add_case_folder(self, &folder, &names)
                : add_source(self, &folder, &folder, unreadable.message);
  for (int i = 0; ok && i < names.count; i++) ok = visit_child(self, &folder, names.items[i]);
  irg_names_free(&names);
  return ok;
}

// Finds the nearest manifest at or above `start`, and so where names begin.
static bool locate(finder *self, place *start, const suite *lister) {
  start->name_start = last_component(start->absolute) - start->absolute;
  start->suite = lister;
  for (const char *folder = start->absolute; strcmp(folder, "/") != 0 && strcmp(folder, ".") != 0;
       folder = keep(self, irg_path_parent(folder))) {
    if (!lister || strcmp(lister->folder, folder) != 0) {
      const char *manifest = keep(self, irg_path_join(folder, IRG_MANIFEST_NAME));
      if (!irg_path_exists(manifest)) continue;
      start->suite = load_suite(self, manifest);
      if (!start->suite) return false;
    }
    start->name_start = strlen(folder) + 1;
    break;
  }
  return true;
}

// A model that is named directly is still its folder's case, if the folder has data or is part of
// a suite.
static bool visit_file(finder *self, place file, const suite *lister) {
  if (!irg_name_is_model(last_component(file.absolute))) return add_source(self, &file, NULL, NULL);
  place folder = {.path = keep(self, irg_path_parent(file.path)),
                  .absolute = keep(self, irg_path_parent(file.absolute))};
  IRG_TRY(locate(self, &folder, lister));
  irg_names names;
  IRG_TRY(irg_folder_list(folder.path, &names, self->error));
  bool is_case_folder = folder.suite || holds_data(&names);
  irg_names_free(&names);
  return add_source(self, &file, is_case_folder ? &folder : NULL, NULL);
}

// `lister` is the suite whose manifest gave the path, or NULL.
static bool visit_path(finder *self, const char *path, const suite *lister, const trail *outer) {
  struct stat status;
  if (stat(path, &status)) return irg_fail(self->error, "%s: %s", path, strerror(errno));
  if (!S_ISDIR(status.st_mode) && !strcasecmp(path + irg_stem_length(path), ".json")) {
    suite *named = load_suite(self, path);
    return named && visit_suite(self, path, named, outer);
  }
  place start = {.path = path, .absolute = keep(self, irg_path_absolute(path)), .trail = outer};
  IRG_TRY(locate(self, &start, lister));
  return S_ISDIR(status.st_mode) ? visit_folder(self, start, &status)
                                 : visit_file(self, start, lister);
}

bool irg_discover(const char *const *paths, int path_count, irg_sources *out_sources,
                  irg_error *error) {
  *out_sources = (irg_sources){0};
  finder self = {.sources = out_sources, .error = error};
  bool ok = true;
  for (int i = 0; ok && i < path_count; i++) ok = visit_path(&self, paths[i], NULL, NULL);
  for (int i = 0; i < self.suites.count; i++) {
    irg_manifest_free(&self.suites.items[i]->manifest);
    irg_map_free(&self.suites.items[i]->entries);
  }
  free(self.suites.items);
  irg_map_free(&self.names);
  irg_arena_free(&self.arena);
  return ok;
}

void irg_sources_free(irg_sources *sources) {
  for (int i = 0; i < sources->count; i++) {
    irg_source *source = &sources->items[i];
    free(source->path);
    free(source->name);
    free(source->folder);
    free(source->failure);
  }
  free(sources->items);
  *sources = (irg_sources){0};
}
