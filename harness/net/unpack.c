// Links are made last, in folders that were made before: so no write can pass through one.
#include "net/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/memory.h"
#include "net/libraries.h"

enum {
  CHUNK_BYTES = 1 << 16,
  BLOCK_BYTES = 4096,  // What any member takes of the disk, so that empty ones count as well.
};

typedef struct {
  char *name, *path, *target;
} pending_link;

typedef struct {
  const irg_libarchive *library;
  struct archive *archive;
  char *root;  // Absolute, and free of links.
  int64_t bytes_left;
  char *chunk;
  IRG_VECTOR(pending_link) links;
  irg_error *error;
} unpacker;

static bool fail_to_read(const unpacker *self) {
  const char *cause = self->library->error_string(self->archive);
  return irg_fail(self->error, "not a sound tar or zip archive: %s", cause ? cause : "cut off");
}

static bool fail_to_write(const unpacker *self) {
  return irg_fail(self->error, "cannot unpack it: %s", strerror(errno));
}

static bool spend(unpacker *self, int64_t bytes) {
  self->bytes_left -= bytes;
  return self->bytes_left >= 0 ||
         irg_past_limit(self->error, IRG_LIMIT_DOWNLOAD_MIB, "the unpacked archive");
}

static bool stays_inside(const char *name) {
  for (irg_view rest = irg_view_of(name); rest.length;) {
    if (irg_view_is(irg_view_split(&rest, '/'), "..")) return false;
  }
  return name[0] != '/';
}

static bool write_file(unpacker *self, const char *path) {
  int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!file) return fail_to_write(self);
  bool ok = true;
  for (la_ssize_t got = 0;
       ok && (got = self->library->read_data(self->archive, self->chunk, CHUNK_BYTES));) {
    ok = got < 0 ? fail_to_read(self)
                 : spend(self, got) && (fwrite(self->chunk, got, 1, file) || fail_to_write(self));
  }
  return (fclose(file) == 0 || !ok || fail_to_write(self)) && ok;
}

static bool write_hard_link(const unpacker *self, const char *path, const char *target) {
  if (!stays_inside(target)) return irg_fail(self->error, "the link leads out of the archive");
  char *original = irg_path_join(self->root, target);
  bool ok = link(original, path) == 0 || fail_to_write(self);
  free(original);
  return ok;
}

static bool write_member(unpacker *self, struct archive_entry *entry, const char *name,
                         const char *path) {
  if (self->library->entry_filetype(entry) == AE_IFDIR)
    return irg_make_directories(path, self->error);
  char *parent = irg_path_parent(path);
  bool has_parent = irg_make_directories(parent, self->error);
  free(parent);
  IRG_TRY(has_parent);
  unlink(path);  // As with tar, the later of two members of one name stays.

  const char *original = self->library->entry_hardlink(entry);
  const char *target = self->library->entry_symlink(entry);
  if (original) return write_hard_link(self, path, original);
  if (self->library->entry_filetype(entry) == AE_IFREG) return write_file(self, path);
  if (!target) return irg_fail(self->error, "it is not a file, a folder or a link");
  IRG_PUSH(self->links,
           (pending_link){irg_duplicate(name), irg_duplicate(path), irg_duplicate(target)});
  return true;
}

static bool unpack_member(unpacker *self, struct archive_entry *entry) {
  const char *name = self->library->entry_pathname(entry);
  if (!name || !name[0] || strlen(name) >= PATH_MAX) {
    return irg_fail(self->error, "a member of the archive has no usable name");
  }
  char *path = irg_format("%s/%s", self->root, name);
  bool ok = (stays_inside(name) || irg_fail(self->error, "the name leads out of the archive")) &&
            spend(self, BLOCK_BYTES) && write_member(self, entry, name, path);
  free(path);
  return ok || irg_fail_within(self->error, "member %.200s", name);
}

static bool unpack_members(unpacker *self, const char *archive_path) {
  self->library->read_support_filter_gzip(self->archive);
  self->library->read_support_filter_bzip2(self->archive);
  self->library->read_support_filter_xz(self->archive);
  self->library->read_support_filter_zstd(self->archive);
  self->library->read_support_format_tar(self->archive);
  self->library->read_support_format_zip(self->archive);
  if (self->library->read_open_filename(self->archive, archive_path, CHUNK_BYTES) != ARCHIVE_OK) {
    return fail_to_read(self);
  }
  for (;;) {
    struct archive_entry *entry = NULL;
    int code = self->library->read_next_header(self->archive, &entry);
    if (code == ARCHIVE_EOF) return true;
    if (code != ARCHIVE_OK && code != ARCHIVE_WARN) return fail_to_read(self);
    IRG_TRY(unpack_member(self, entry));
  }
}

static bool leads_inside(const unpacker *self, const pending_link *link) {
  char *real = realpath(link->path, NULL);
  irg_view rest = irg_view_of(real ? real : "");
  bool is_inside = link->target[0] != '/' && irg_view_consume(&rest, self->root) &&
                   (!rest.length || rest.data[0] == '/');
  free(real);
  return is_inside;
}

static bool make_links(const unpacker *self) {
  const pending_link *links = self->links.items;
  for (int i = 0; i < self->links.count; i++) {
    if (symlink(links[i].target, links[i].path) == 0) continue;
    return irg_fail(self->error, "member %.200s: cannot make the link: %s", links[i].name,
                    strerror(errno));
  }
  for (int i = 0; i < self->links.count; i++) {
    if (leads_inside(self, &links[i])) continue;
    return irg_fail(self->error, "member %.200s: the link leads out of the archive, or nowhere",
                    links[i].name);
  }
  return true;
}

bool irg_unpack_archive(const char *archive_path, const char *folder, irg_error *error) {
  irg_libarchive library;
  IRG_TRY(irg_libarchive_load(&library, error));
  char *root = mkdir(folder, 0777) == 0 ? realpath(folder, NULL) : NULL;
  if (!root) return irg_fail(error, "cannot create the folder %s: %s", folder, strerror(errno));
  // libarchive gives names in the locale's encoding, and the C locale has only ASCII.
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  locale_t before = uselocale(utf8);
  unpacker self = {
      .library = &library,
      .archive = library.read_new(),
      .root = root,
      .bytes_left = irg_limit_value(IRG_LIMIT_DOWNLOAD_MIB) << 20,
      .chunk = IRG_NEW(char, CHUNK_BYTES),
      .error = error,
  };
  bool ok = unpack_members(&self, archive_path) && make_links(&self);
  library.read_free(self.archive);
  uselocale(before);
  if (utf8) freelocale(utf8);
  for (int i = 0; i < self.links.count; i++) {
    free(self.links.items[i].name);
    free(self.links.items[i].path);
    free(self.links.items[i].target);
  }
  free(self.links.items);
  free(self.chunk);
  free(root);
  return ok;
}
