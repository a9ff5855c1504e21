#include "net/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/sha256.h"

enum { CHUNK_BYTES = 1 << 16 };

irg_digest irg_digest_bytes(irg_view bytes) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  if (bytes.length) sha256_update(&hash, bytes.length, (const uint8_t *)bytes.data);
  irg_digest digest;
  irg_hash_finish(&hash, digest.text);
  return digest;
}

static bool fail_to_read(const char *path, irg_error *error) {
  return irg_fail(error, "cannot read %s: %s", path, strerror(errno));
}

static bool hash_file(struct sha256_ctx *hash, const char *path, irg_error *error) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return fail_to_read(path, error);
  uint8_t *chunk = IRG_NEW(uint8_t, CHUNK_BYTES);
  ssize_t got = 0;
  while ((got = read(file, chunk, CHUNK_BYTES)) > 0) sha256_update(hash, got, chunk);
  bool ok = got == 0 || fail_to_read(path, error);
  free(chunk);
  close(file);
  return ok;
}

static bool hash_child(struct sha256_ctx *hash, const char *folder, const char *name,
                       irg_error *error) {
  char *path = irg_path_join(folder, name);
  char *target = IRG_NEW(char, PATH_MAX + 1);
  irg_digest digest = {0};
  bool ok = readlink(path, target, PATH_MAX) > 0 || irg_digest_path(path, &digest, error);
  irg_hash_text(hash, name);
  irg_hash_text(hash, target);
  irg_hash_text(hash, digest.text);
  free(target);
  free(path);
  return ok;
}

static int in_byte_order(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

static bool hash_folder(struct sha256_ctx *hash, const char *path, irg_error *error) {
  struct dirent **children = NULL;
  int count = scandir(path, &children, NULL, in_byte_order);
  bool ok = count >= 0 || fail_to_read(path, error);
  irg_hash_text(hash, "folder");
  for (int i = 0; i < count; i++) {
    const char *name = children[i]->d_name;
    if (ok && !irg_view_among(irg_view_of(name), ". ..")) ok = hash_child(hash, path, name, error);
    free(children[i]);
  }
  free(children);
  return ok;
}

bool irg_digest_path(const char *path, irg_digest *out_digest, irg_error *error) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  bool ok =
      irg_path_is_directory(path) ? hash_folder(&hash, path, error) : hash_file(&hash, path, error);
  irg_hash_finish(&hash, out_digest->text);
  return ok;
}
