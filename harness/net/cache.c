#include "net/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "net/unpack.h"

void irg_remote_free(irg_remote *remote) {
  irg_strings_free(&remote->headers);
  free(remote->url);
  *remote = (irg_remote){0};
}

// Makes the folder of that `kind`, and gives the path of `name` in it.
static char *place(const char *kind, const char *name, irg_error *error) {
  char *downloads = irg_cache_folder("downloads");
  if (!downloads) {
    irg_fail(error, "there is no folder for downloads: set IRGATE_CACHE_DIR");
    return NULL;
  }
  char *folder = irg_format("%s/1/%s", downloads, kind);  // 1 is the version of the layout.
  char *absolute = NULL;
  if (irg_make_directories(folder, error) && !(absolute = realpath(folder, NULL))) {
    irg_fail(error, "%s: %s", folder, strerror(errno));
  }
  char *path = absolute ? irg_path_join(absolute, name) : NULL;
  free(absolute);
  free(folder);
  free(downloads);
  return path;
}

char *irg_cache_path(const irg_remote *remote, irg_error *error) {
  return place(remote->is_archive ? "trees" : "files", remote->sha256.text, error);
}

typedef struct {
  const irg_remote *remote;
  char *path;
  char *seal;     // The file with a tree's digest.
  char *partial;  // The download, until it is known to be right.
  irg_meter meter;
  irg_error *error;
} entry;

static bool fail_to_write(const char *path, irg_error *error) {
  return irg_fail(error, "cannot write %s: %s", path, strerror(errno));
}

static bool has_digest(const char *path, const char *expected) {
  irg_digest digest;
  return irg_digest_path(path, &digest, &(irg_error){0}) && strcmp(digest.text, expected) == 0;
}

static bool is_sound(const entry *self) {
  if (!self->remote->is_archive) return has_digest(self->path, self->remote->sha256.text);
  irg_text seal;
  IRG_TRY(irg_file_read(self->seal, &seal, &(irg_error){0}));
  bool matches = has_digest(self->path, seal.data);
  free(seal.data);
  return matches;
}

static bool download_into(entry *self, int file) {
  const irg_remote *remote = self->remote;
  irg_request request = {remote->url, (const char *const *)remote->headers.items,
                         remote->headers.count, IRG_REMOTE_VARIABLE_PREFIX};
  off_t kept = lseek(file, 0, SEEK_END);
  if (kept > 0 && has_digest(self->partial, remote->sha256.text)) return true;
  irg_meter_say(&self->meter, kept > 0 ? "resuming its download" : "downloading");
  IRG_TRY(irg_http_get(&request, file, true, &self->meter, self->error));
  irg_digest actual;
  IRG_TRY(irg_digest_path(self->partial, &actual, self->error));
  if (strcmp(actual.text, remote->sha256.text) == 0) return true;

  off_t size = lseek(file, 0, SEEK_END);
  if (ftruncate(file, 0) != 0) return fail_to_write(self->partial, self->error);
  if (kept > 0) return download_into(self, file);  // What was kept may have been the wrong part.
  return irg_fail(self->error, "the %lld bytes that came have the SHA-256 %s, not %s",
                  (long long)size, actual.text, remote->sha256.text);
}

static bool download(entry *self) {
  int file = open(self->partial, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return fail_to_write(self->partial, self->error);
  bool ok = download_into(self, file);
  if (!ok && lseek(file, 0, SEEK_END) == 0) unlink(self->partial);
  return (close(file) == 0 || !ok || fail_to_write(self->partial, self->error)) && ok;
}

static bool move_in(const entry *self, const char *staged) {
  irg_remove_tree(self->path);
  return rename(staged, self->path) == 0 || fail_to_write(self->path, self->error);
}

static bool install_file(const entry *self) {
  IRG_TRY(move_in(self, self->partial));
  chmod(self->path, 0444);
  return true;
}

static bool install_tree(const entry *self) {
  char *staged = irg_format("%s.tree", self->partial);
  irg_remove_tree(staged);
  irg_digest digest;
  bool ok = irg_unpack_archive(self->partial, staged, self->error) &&
            irg_digest_path(staged, &digest, self->error) &&
            irg_file_write(self->seal, (irg_view[]){irg_view_of(digest.text)}, 1, self->error) &&
            move_in(self, staged);
  irg_remove_tree(staged);
  unlink(self->partial);
  free(staged);
  return ok;
}

// Returns a descriptor whose closing releases it, or -1.
static int lock(entry *self) {
  char *path = irg_format("%s.lock", self->partial);
  int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    irg_meter_say(&self->meter, "waiting for another process to download it");
    while (flock(file, LOCK_EX) != 0 && errno == EINTR) continue;
  }
  if (file < 0) fail_to_write(path, self->error);
  free(path);
  return file;
}

static bool obtain(irg_cache *cache, entry *self) {
  if (is_sound(self)) {
    cache->found++;
    return true;
  }
  bool is_damaged = irg_path_exists(self->path);
  if (cache->offline || irg_is_offline()) {
    return irg_fail(self->error, "it is %s the cache, and irgate is offline; run 'irgate fetch' %s",
                    is_damaged ? "damaged in" : "not in", "where there is a network");
  }
  self->partial = place("partial", self->remote->sha256.text, self->error);
  int held = self->partial ? lock(self) : -1;
  IRG_TRY(held >= 0);
  bool ok = is_sound(self);  // Another process may have downloaded it meanwhile.
  if (ok) {
    cache->found++;
  } else {
    if (is_damaged) irg_meter_say(&self->meter, "the copy in the cache is damaged");
    ok = download(self) && (self->remote->is_archive ? install_tree(self) : install_file(self));
    cache->downloaded += ok;
  }
  close(held);
  return ok;
}

bool irg_cache_download(irg_cache *cache, const irg_remote *remote, const char *name,
                        irg_error *error) {
  entry self = {
      .remote = remote,
      .path = irg_cache_path(remote, error),
      .meter = {.stream = cache->progress, .name = name},
      .error = error,
  };
  if (self.path) self.seal = irg_format("%s.seal", self.path);
  bool ok = self.path && obtain(cache, &self);
  free(self.partial);
  free(self.seal);
  free(self.path);
  return ok || irg_fail_within(error, "cannot fetch %s", name);
}

// Each link is made in place. Whoever else makes this view makes the same ones.
static bool make_link(const char *view, const irg_link *link, irg_error *error) {
  char *path = irg_path_join(view, link->name);
  bool ok = symlink(link->target, path) == 0 || errno == EEXIST || fail_to_write(path, error);
  free(path);
  return ok;
}

char *irg_cache_view(const irg_link *links, int count, irg_error *error) {
  irg_text listing = {0};
  for (int i = 0; i < count; i++) {
    irg_text_append_view(&listing, (irg_view){links[i].name, strlen(links[i].name) + 1});
    irg_text_append_view(&listing, (irg_view){links[i].target, strlen(links[i].target) + 1});
  }
  irg_digest key = irg_digest_bytes(irg_text_view(&listing));
  free(listing.data);
  key.text[24] = '\0';  // This path appears in messages.

  char *view = place("views", key.text, error);
  bool ok = view && irg_make_directories(view, error);
  for (int i = 0; ok && i < count; i++) ok = make_link(view, &links[i], error);
  if (ok) return view;
  free(view);
  return NULL;
}
