#include "suite/mount.h"

#include <string.h>

#include "base/file.h"
#include "case/folder.h"
#include "case/io_flags.h"

typedef IRG_VECTOR(irg_link) links;

bool irg_name_is_case_file(const char *name) {
  return irg_name_is_model(name) || irg_name_is_data(name) || irg_name_holds_weights(name) ||
         strcmp(name, IRG_IO_FLAGS_NAME) == 0;
}

bool irg_mount_download(const irg_mount *mount, irg_cache *cache, irg_error *error) {
  for (int i = 0; i < mount->files.count; i++) {
    const irg_mounted_file *file = &mount->files.items[i];
    IRG_TRY(irg_cache_download(cache, &file->remote, file->path, error));
  }
  return true;
}

static char *open_archive(const irg_mount *mount, irg_cache *cache, irg_error *error) {
  if (!irg_mount_download(mount, cache, error)) return NULL;
  char *tree = irg_cache_path(&mount->files.items[0].remote, error);
  if (!tree || !mount->root) return tree;
  char *root = irg_path_join(tree, mount->root);
  free(tree);
  if (irg_path_is_directory(root)) return root;
  irg_fail(error, "the archive for %s has no folder %s", mount->path, mount->root);
  free(root);
  return NULL;
}

static void add_link(links *all, const char *name, const char *target, irg_arena *arena) {
  IRG_PUSH(*all, (irg_link){irg_arena_text(arena, name, strlen(name)),
                            irg_arena_text(arena, target, strlen(target))});
}

// Where a file is both local and remote, the pinned one counts.
static bool link_local_files(links *all, const char *folder, irg_arena *arena, irg_error *error) {
  if (!irg_path_is_directory(folder)) return true;
  int remote_count = all->count;
  char *absolute = irg_path_absolute(folder);
  irg_strings names;
  bool ok = irg_folder_list(folder, &names, error);
  for (int i = 0; ok && i < names.count; i++) {
    // Misnamed data comes along, to be refused as it would be in a local folder.
    bool is_wanted =
        irg_name_is_case_file(names.items[i]) || irg_name_suggests_data(names.items[i]);
    for (int j = 0; j < remote_count; j++) {
      is_wanted &= strcmp(all->items[j].name, names.items[i]) != 0;
    }
    char *target = irg_path_join(absolute, names.items[i]);
    if (is_wanted) add_link(all, names.items[i], target, arena);
    free(target);
  }
  irg_strings_free(&names);
  free(absolute);
  return ok;
}

static char *open_view(const irg_mount *mount, const char *local_path, irg_error *error) {
  irg_arena arena = {0};
  links all = {0};
  bool ok = true;
  for (int i = 0; ok && i < mount->files.count; i++) {
    char *cached = irg_cache_path(&mount->files.items[i].remote, error);
    ok = cached != NULL;
    if (ok) add_link(&all, irg_path_name(mount->files.items[i].path), cached, &arena);
    free(cached);
  }
  if (ok && mount->kind == IRG_MOUNT_CASE_FILES) {
    ok = link_local_files(&all, local_path, &arena, error);
  }
  char *view = ok ? irg_cache_view(all.items, all.count, error) : NULL;
  free(all.items);
  irg_arena_free(&arena);
  return view;
}

char *irg_mount_open(const irg_mount *mount, const char *local_path, irg_cache *cache,
                     irg_error *error) {
  if (mount->kind == IRG_MOUNT_ARCHIVE) return open_archive(mount, cache, error);
  char *view = open_view(mount, local_path, error);
  if (!view || mount->kind == IRG_MOUNT_CASE_FILES) return view;
  char *module = irg_path_join(view, irg_path_name(mount->files.items[0].path));
  free(view);
  return module;
}

void irg_mount_free(irg_mount *mount) {
  for (int i = 0; i < mount->files.count; i++) {
    free(mount->files.items[i].path);
    irg_remote_free(&mount->files.items[i].remote);
  }
  free(mount->files.items);
  free(mount->path);
  free(mount->root);
}
