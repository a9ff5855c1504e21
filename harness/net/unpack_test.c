#include "net/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include "base/random.h"
#include "net/net_testing.h"

// `kind` is that of `ls -l`, or 'h' for a hard link. `text` is the contents or the target.
typedef struct {
  char kind;
  const char *name, *text;
} member;

#define MEMBERS(...) ((const member[]){__VA_ARGS__, {0}})

static void write_archive(const char *path, const member *members) {
  struct archive *archive = archive_write_new();
  assert_int_equal(archive_write_set_format_filter_by_ext(archive, path), ARCHIVE_OK);
  assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
  for (const member *each = members; each->kind; each++) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, each->name);
    archive_entry_set_mode(entry, 04777 | (each->kind == 'd'   ? AE_IFDIR
                                           : each->kind == 'l' ? AE_IFLNK
                                           : each->kind == 'p' ? AE_IFIFO
                                                               : AE_IFREG));
    if (each->kind == 'l') archive_entry_set_symlink(entry, each->text);
    if (each->kind == 'h') archive_entry_set_hardlink(entry, each->text);
    size_t size = each->kind == '-' ? strlen(each->text) : 0;
    archive_entry_set_size(entry, (la_int64_t)size);
    assert_true(archive_write_header(archive, entry) >= ARCHIVE_WARN);
    if (size) archive_write_data(archive, each->text, size);
    archive_entry_free(entry);
  }
  archive_write_free(archive);
}

static void each_format_unpacks(void **state) {
  (void)state;
  static const char *const paths[] = {"a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz", "a.zip"};
  for (int i = 0; i < IRG_COUNT_OF(paths); i++) {
    write_archive(paths[i], MEMBERS({'d', "./", ""}, {'l', "b/link", "../a/caf\xC3\xA9"},
                                    {'-', "./a/caf\xC3\xA9", "one"}, {'-', "empty", ""}));
    irg_error error;
    assert_ok(irg_unpack_archive(paths[i], "tree", &error), error);
    assert_file_holds("tree/b/link", "one");
    assert_file_holds("tree/empty", "");
    struct stat status;
    assert_int_equal(stat("tree/empty", &status), 0);
    assert_int_equal(status.st_mode & 07333, 0);
    irg_remove_tree("tree");
  }
}

// Unpacks it beside a folder that it must not touch.
static bool unpack_safely(const member *members, irg_error *error) {
  unlink("a.tar");
  write_archive("a.tar", members);
  if (mkdir("box", 0777) == 0 && mkdir("box/out", 0777) == 0) put_file("box/out/file", "mine");
  irg_digest before;
  irg_digest after;
  assert_ok(irg_digest_path("box", &before, error), *error);
  bool ok = irg_unpack_archive("a.tar", "box/tree", error);
  for (const member *each = members; ok && each->kind; each++) {
    char *path = irg_path_join("box/tree", each->name);
    char *real = realpath(path, NULL);
    assert_contains(real, "/box/tree");
    free(real);
    free(path);
  }
  irg_remove_tree("box/tree");
  assert_true(irg_digest_path("box", &after, &(irg_error){0}));
  assert_string_equal(before.text, after.text);
  return ok;
}

static void nothing_leads_out(void **state) {
  char *absolute = irg_format("%s/box/out/file", (char *)*state);
  const member *const archives[] = {
      MEMBERS({'-', "../out/file", "theirs"}),
      MEMBERS({'-', "a/../../out/new", "theirs"}),
      MEMBERS({'-', absolute, "theirs"}),
      MEMBERS({'l', "a", "../out"}, {'-', "a/file", "theirs"}),
      MEMBERS({'l', "a", "../out"}, {'l', "a/new", "file"}),
      MEMBERS({'l', "a", "../out/file"}, {'-', "a", "theirs"}),
      MEMBERS({'l', "a", absolute}),
      MEMBERS({'l', "a", "."}, {'l', "b", "a/../out"}),
      MEMBERS({'h', "a", "../out/file"}),
      MEMBERS({'h', "a", absolute}),
      MEMBERS({'p', "pipe", ""}),
  };
  for (int i = 0; i < IRG_COUNT_OF(archives); i++) {
    irg_error error;
    assert_false(unpack_safely(archives[i], &error));
    assert_contains(error.message, "member ");
  }
  free(absolute);
}

static void no_mix_of_members_leads_out(void **state) {
  (void)state;
  static const char *const names[] = {"a", "b", "a/b", "a/file", "b/out/file", "a/b/file"};
  static const char *const targets[] = {"a", "b", ".", "..", "../out", "a/..", "../out/file"};
  irg_random random = irg_random_stream(1, 0);
  int accepted = 0;
  for (int trial = 0; trial < 120; trial++) {
    member members[4] = {0};
    for (int i = 0; i < 3; i++) {
      members[i].kind = "--dllh"[irg_random_between(&random, 0, 5)];
      members[i].name = names[irg_random_between(&random, 0, IRG_COUNT_OF(names) - 1)];
      members[i].text = targets[irg_random_between(&random, 0, IRG_COUNT_OF(targets) - 1)];
    }
    accepted += unpack_safely(members, &(irg_error){0});
  }
  assert_in_range(accepted, 5, 115);
}

static void a_bomb_and_a_cut_archive_are_refused(void **state) {
  (void)state;
  char *large = memset(IRG_NEW(char, (1 << 20) + 1), 'x', 1 << 20);
  write_archive("a.tar.gz", MEMBERS({'-', "large", large}));
  write_archive("cut.tar", MEMBERS({'-', "large", large}));
  free(large);
  irg_error error;
  assert_int_equal(truncate("cut.tar", 20000), 0);
  assert_false(irg_unpack_archive("cut.tar", "cut", &error));
  assert_contains(error.message, "not a sound tar or zip archive");
  setenv("IRGATE_MAX_DOWNLOAD_MIB", "1", 1);
  assert_false(irg_unpack_archive("a.tar.gz", "bomb", &error));
  assert_contains(error.message, "IRGATE_MAX_DOWNLOAD_MIB");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      net_test(each_format_unpacks),
      net_test(nothing_leads_out),
      net_test(no_mix_of_members_leads_out),
      net_test(a_bomb_and_a_cut_archive_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
