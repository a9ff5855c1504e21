// For tests that need files: a scratch folder that is the working directory while one runs.
#ifndef IRGATE_BASE_SCRATCH_TESTING_H
#define IRGATE_BASE_SCRATCH_TESTING_H

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/testing.h"

static inline int enter_scratch(void **state) {
  char *folder = irg_format("%s/scratch-XXXXXX", P_tmpdir);
  *state = folder;
  return mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static inline int leave_scratch(void **state) {
  int failed = chdir("/") || nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  free(*state);
  return failed;
}

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline void put_bytes(const char *path, irg_view bytes) {
  irg_error error;
  char *folder = irg_path_parent(path);
  assert_ok(irg_make_directories(folder, &error), error);
  free(folder);
  assert_ok(irg_file_write(path, &bytes, 1, &error), error);
}

static inline void put_file(const char *path, const char *text) {
  put_bytes(path, irg_view_of(text));
}

#endif
