// An entry is a file named by its key: the bytes, and a checksum of the key and the bytes.
#include "base/lru.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/sha256.h"

enum { DISK_BLOCK = 4096, LOCK_PATIENCE_MS = 2000 };

static void digest_of(const char *key, const irg_view *parts, int part_count,
                      uint8_t out_digest[SHA256_DIGEST_SIZE]) {
  struct sha256_ctx hash;
  sha256_init(&hash);
  sha256_update(&hash, IRG_LRU_KEY_LENGTH, (const uint8_t *)key);
  irg_hash_in_pieces(&hash, parts, part_count);
  sha256_digest(&hash, SHA256_DIGEST_SIZE, out_digest);
}

static bool unwrap(const char *key, irg_text *file) {
  IRG_TRY(file->length >= SHA256_DIGEST_SIZE);
  file->length -= SHA256_DIGEST_SIZE;
  uint8_t digest[SHA256_DIGEST_SIZE];
  digest_of(key, &(irg_view){file->data, file->length}, 1, digest);
  return memcmp(digest, file->data + file->length, sizeof digest) == 0;
}

bool irg_lru_get(irg_lru lru, const char *key, irg_text *out_bytes) {
  char *path = irg_path_join(lru.folder, key);
  irg_error ignored;
  *out_bytes = (irg_text){0};
  bool ok = irg_file_read_raw(path, out_bytes, &ignored) && unwrap(key, out_bytes);
  if (ok) utimensat(AT_FDCWD, path, NULL, 0);
  if (!ok) free(irg_text_take(out_bytes));
  free(path);
  return ok;
}

static int64_t on_disk(int64_t bytes) { return IRG_CEIL_DIV(bytes, DISK_BLOCK) * DISK_BLOCK; }

typedef struct {
  const char *name;
  int64_t bytes, used_ns;
} entry;

static int by_last_use(const void *a, const void *b) {
  int64_t left = ((const entry *)a)->used_ns, right = ((const entry *)b)->used_ns;
  return (left > right) - (left < right);
}

// Removes the oldest entries until at most `room` bytes are left, and returns how many are. Writers
// hold the lock, so a partial entry is a killed one's, and goes too. No other file is ever removed.
static int64_t evict(const char *folder, int descriptor, int64_t room) {
  irg_strings names = {0};
  irg_error ignored;
  (void)!irg_folder_list(folder, &names, &ignored);
  entry *entries = IRG_NEW(entry, names.count);
  int count = 0;
  int64_t total = 0;
  for (int i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    if (strspn(name, "0123456789abcdef") != IRG_LRU_KEY_LENGTH) continue;
    if (irg_view_ends_with(irg_view_of(name), ".partial")) unlinkat(descriptor, name, 0);
    struct stat status;
    if (name[IRG_LRU_KEY_LENGTH] || fstatat(descriptor, name, &status, 0) != 0) continue;
    entries[count] = (entry){name, on_disk(status.st_size),
                             status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec};
    total += entries[count++].bytes;
  }
  qsort(entries, count, sizeof *entries, by_last_use);
  for (int i = 0; i < count && total > room; i++) {
    if (unlinkat(descriptor, entries[i].name, 0) == 0) total -= entries[i].bytes;
  }
  free(entries);
  irg_strings_free(&names);
  return total;
}

// A holder that is stopped must not stop every other run.
static bool lock(int descriptor) {
  for (int waited_ms = 0; waited_ms < LOCK_PATIENCE_MS; waited_ms++) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) return true;  // A file system without locks only loosens the limit.
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  return false;
}

// The file `size` holds a total that is never too low, since it is raised before each write. So the
// folder is listed only when it may be full, and then a quarter of it is cleared.
static bool reserve(irg_lru lru, int folder, int tally, int64_t bytes) {
  int64_t total = 0;
  bool is_known = pread(tally, &total, sizeof total, 0) == sizeof total && total >= 0;
  if (!is_known) total = evict(lru.folder, folder, INT64_MAX);
  if (total > lru.limit_bytes - bytes) {
    total = evict(lru.folder, folder, IRG_MAX(lru.limit_bytes / 4 * 3 - bytes, 0));
  }
  IRG_TRY(total <= lru.limit_bytes - bytes);
  total += bytes;
  return pwrite(tally, &total, sizeof total, 0) == sizeof total;
}

static void write_entry(const char *folder, const char *key, const irg_view *parts, int count,
                        const uint8_t *digest) {
  irg_view *all = IRG_NEW(irg_view, count + 1);
  for (int i = 0; i < count; i++) all[i] = parts[i];
  all[count] = (irg_view){(const char *)digest, SHA256_DIGEST_SIZE};
  char *path = irg_path_join(folder, key);
  irg_error ignored;
  (void)!irg_file_write(path, all, count + 1, &ignored);
  free(path);
  free(all);
}

void irg_lru_put(irg_lru lru, const char *key, const irg_view *parts, int part_count) {
  int64_t bytes = SHA256_DIGEST_SIZE;
  for (int i = 0; i < part_count; i++) bytes += (int64_t)parts[i].length;
  irg_error ignored;
  if (on_disk(bytes) > lru.limit_bytes || !irg_make_directories(lru.folder, &ignored)) return;
  int folder = open(lru.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  int tally = openat(folder, "size", O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (tally >= 0) {
    uint8_t digest[SHA256_DIGEST_SIZE];
    digest_of(key, parts, part_count, digest);
    if (lock(tally) && reserve(lru, folder, tally, on_disk(bytes))) {
      write_entry(lru.folder, key, parts, part_count, digest);
    }
    close(tally);
  }
  close(folder);
}
