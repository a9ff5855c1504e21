// Writing a file so that a failure, or an interruption, leaves what it held.
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"

enum { MOST_LINKS = 40 };

// The number of /dev/fd/N, however its folder is spelled; else -1.
static int named_descriptor(const char *path) {
  char *folder = irg_path_parent(path);
  char *real = realpath(folder, NULL);
  char *own = realpath("/proc/self/fd", NULL);
  int64_t number = -1;
  bool is_own = real && own && strcmp(real, own) == 0 &&
                irg_parse_integer(irg_path_name(path), 0, INT_MAX, &number);
  free(own);
  free(real);
  free(folder);
  return is_own ? (int)number : -1;
}

// Where the path's links end, be there a file or not. Free it.
static char *follow_links(const char *path) {
  char *target = irg_duplicate(path);
  for (int links = 0; links < MOST_LINKS && named_descriptor(target) < 0; links++) {
    char next[PATH_MAX] = {0};
    if (readlink(target, next, sizeof next - 1) < 0) break;
    char *folder = irg_path_parent(target);
    free(target);
    target = irg_path_join(folder, next);
    free(folder);
  }
  return target;
}

int irg_file_descriptor(const char *path) {
  if (strcmp(path, "-") == 0) return STDOUT_FILENO;
  char *target = follow_links(path);
  int descriptor = named_descriptor(target);
  free(target);
  struct stat file;
  if (descriptor >= 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return descriptor;
  for (descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
    struct stat standard;
    if (fstat(descriptor, &standard) != 0) continue;
    if (standard.st_dev == file.st_dev && standard.st_ino == file.st_ino) return descriptor;
  }
  return -1;
}

typedef struct {
  const char *path;  // As the user gave it.
  irg_file_writer *write;
  const void *context;
  irg_error *error;
} job;

static bool fail_to_write(const char *path, irg_error *error) {
  return irg_fail(error, "cannot write %s: %s", path, strerror(errno));
}

// Closes the descriptor, which is negative if it could not be opened.
static bool write_descriptor(const job *self, int descriptor) {
  FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
  if (!stream) {
    fail_to_write(self->path, self->error);
    if (descriptor >= 0) close(descriptor);
    return false;
  }
  bool ok = self->write(self->context, stream, self->error);
  bool is_whole = !ferror(stream);
  is_whole &= fclose(stream) == 0;
  return ok && (is_whole || fail_to_write(self->path, self->error));
}

// Whoever could use the earlier file can use this one, as far as we may arrange it.
static void inherit_access(int descriptor, const struct stat *earlier) {
  if (fchown(descriptor, earlier->st_uid, earlier->st_gid) != 0) {
    (void)!fchown(descriptor, (uid_t)-1, earlier->st_gid);
  }
  fchmod(descriptor, earlier->st_mode & ACCESSPERMS);
}

// `earlier` is NULL if there is no file yet.
static bool replace(const job *self, const struct stat *earlier) {
  char *target = follow_links(self->path);
  // Processes of different containers may have one id.
  char *partial = irg_format("%s.%d-%" PRIx64 ".partial", target, (int)getpid(), irg_now_ns());
  sigset_t before = irg_hold_interruptions();
  int descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor >= 0 && earlier) inherit_access(descriptor, earlier);
  bool ok = write_descriptor(self, descriptor) &&
            (rename(partial, target) == 0 || fail_to_write(self->path, self->error));
  if (!ok) unlink(partial);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  free(partial);
  free(target);
  return ok;
}

bool irg_file_stream(const char *path, irg_file_writer *write, const void *context,
                     irg_error *error) {
  job self = {path, write, context, error};
  int descriptor = irg_file_descriptor(path);
  if (descriptor >= 0) {
    fflush(stdout);
    return write_descriptor(&self, fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  }
  struct stat status;
  if (stat(path, &status) != 0) {
    return errno == ENOENT ? replace(&self, NULL) : fail_to_write(path, error);
  }
  // A rename would replace a device or a pipe.
  return S_ISREG(status.st_mode) ? replace(&self, &status)
                                 : write_descriptor(&self, open(path, O_WRONLY | O_CLOEXEC));
}

static bool write_parts(const void *context, FILE *stream, irg_error *error) {
  (void)error;
  const irg_view *const *range = context;
  for (const irg_view *part = range[0]; part < range[1] && !ferror(stream); part++) {
    if (part->length) fwrite(part->data, part->length, 1, stream);
  }
  return true;
}

bool irg_file_write(const char *path, const irg_view *parts, int part_count, irg_error *error) {
  return irg_file_stream(path, write_parts, (const irg_view *[]){parts, parts + part_count}, error);
}

bool irg_file_write_text(const char *path, char *text, irg_error *error) {
  irg_view whole = irg_view_of(text);
  bool ok = irg_file_write(path, &whole, 1, error);
  free(text);
  return ok;
}

bool irg_file_check_writable(const char *path, irg_error *error) {
  int descriptor = irg_file_descriptor(path);
  if (descriptor >= 0) return fcntl(descriptor, F_GETFD) >= 0 || fail_to_write(path, error);
  struct stat status;
  if (stat(path, &status) == 0) {
    if (S_ISDIR(status.st_mode)) return irg_fail(error, "cannot write %s: it is a folder", path);
    if (access(path, W_OK) != 0) return fail_to_write(path, error);
    if (!S_ISREG(status.st_mode)) return true;
  }
  char *target = follow_links(path);
  char *folder = irg_path_parent(target);
  bool ok = access(folder, W_OK) == 0 || fail_to_write(path, error);
  free(folder);
  free(target);
  return ok;
}

static int remove_below_top(const char *path, const struct stat *status, int kind, struct FTW *at) {
  (void)status, (void)kind;
  if (at->level > 0) remove(path);
  return 0;
}

void irg_empty_folder(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  nftw(path, remove_below_top, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void irg_remove_tree(const char *path) {
  irg_empty_folder(path);
  remove(path);
}

int irg_file_lock(const char *path, bool waits) {
  int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0 || flock(file, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0) return file;
  close(file);
  return -1;
}
