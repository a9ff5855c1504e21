// Manifests with remote files, which are file:// URLs here. ci/integration.d/fleet has a server.
#include "cli/testing/sandbox.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "suite/discover.h"

// An entry for the file `served`, which is in the working directory.
static const char *remote(irg_sandbox *box, const char *path, const char *served,
                          const char *more) {
  irg_digest digest;
  irg_error error;
  assert_ok(irg_digest_path(served, &digest, &error), error);
  return irg_sandbox_format(box,
                            "{\"path\": \"%s\", \"url\": \"file://%s/%s\", \"sha256\": \"%s\"%s}",
                            path, box->folder, served, digest.text, more);
}

static void write_manifest(irg_sandbox *box, const char *const *entries) {
  const char *cases = entries[0];
  while (*++entries) cases = irg_sandbox_format(box, "%s, %s", cases, *entries);
  irg_write_text("s/suite.json",
                 irg_sandbox_format(box, "{\"format\": 1, \"cases\": [%s]}", cases));
}

static void pack(irg_sandbox *box, const char *folder) {
  const char *const *words = IRG_WORDS("-czf", "www/zoo.tgz", "-C", "www", folder);
  assert_int_equal(irg_sandbox_wait(box, irg_sandbox_start("tar", words)), 0);
}

// A module, a local model with remote data, a remote case folder and an archive.
static void write_suite(irg_sandbox *box) {
  irg_write_doubling_module(box, "www/a.mlir", 2);
  irg_write_doubling_case(box, "www/case", 3);
  irg_write_doubling_module(box, "s/big/model.mlir", 3);
  irg_write_multiples("s/big/output_0.npy", 3, 7);  // Wrong, and overridden.
  irg_write_doubling_case(box, "www/zoo-1.0/x", 4);
  irg_write_doubling_module(box, "www/zoo-1.0/y.mlir", 5);
  pack(box, "zoo-1.0");
  write_manifest(box, IRG_WORDS("\".\"", remote(box, "far/a.mlir", "www/a.mlir", ""),
                                remote(box, "big/input_0.npy", "www/case/input_0.npy", ""),
                                remote(box, "./big/output_0.npy", "www/case/output_0.npy", ""),
                                remote(box, "far/c/model.mlir", "www/case/model.mlir", ""),
                                remote(box, "zoo", "www/zoo.tgz",
                                       ", \"unpack\": true, \"root\": \"zoo-1.0\"")));
}

// Each is a name, with "+" if it was compared with stored outputs.
static void expect_cases(irg_sandbox *box, const char *path, const char *expected) {
  assert_irgate(box, 0, "run", path, "--backend=reference", "--allow=weak", "--no-db", "--no-bench",
                "--json=-");
  const json_t *results = json_object_get(box->report, "results");
  const char *found = "";
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i);
    bool is_stored = strcmp(irg_json_get_text(result, "oracle"), "stored") == 0;
    found = irg_sandbox_format(box, "%s%s%s%s", found, i ? " " : "",
                               irg_json_get_text(result, "case"), is_stored ? "+" : "");
  }
  assert_string_equal(found, expected);
}

static void remote_files_are_where_the_manifest_puts_them(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  expect_cases(box, "s", "big+ far/a far/c zoo/x+ zoo/y");
  expect_cases(box, "s/far", "far/a far/c");
  expect_cases(box, "s/far/a.mlir", "far/a");
  expect_cases(box, "s/far/c/model.mlir", "far/c");
  expect_cases(box, "s/big/model.mlir", "big+");
  expect_cases(box, "s/zoo/x", "zoo/x+");
  assert_irgate(box, 2, "fetch", "s/zoo/z");
  assert_contains(box->err, "s/zoo/z: No such file");
  assert_false(irg_path_exists("s/far") || irg_path_exists("s/big/input_0.npy"));
}

static void a_remote_case_has_an_address_outside_the_cache(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  irg_sources sources;
  irg_error error;
  assert_ok(irg_discover(IRG_WORDS("s"), 1, &sources, &error), error);
  assert_int_equal(sources.count, 5);
  static const char *const addresses[] = {"s/big", "s/far/a.mlir", "s/far/c", "s/zoo/x",
                                          "s/zoo/y.mlir"};
  for (int i = 0; i < 5; i++) assert_string_equal(sources.items[i].address, addresses[i]);
  irg_sources_free(&sources);
}

static void after_a_fetch_no_server_is_needed(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 2, "fetch", "s", "--offline");
  assert_contains(box->err, "cannot fetch zoo: it is not in the cache, and irgate is offline");
  assert_irgate(box, 0, "fetch", "s/suite.json");
  assert_string_equal(box->out, "5 remote files: 5 downloaded, 0 already in the cache\n");
  irg_remove_tree("www");
  assert_int_equal(rename(".cache", "moved"), 0);
  setenv("IRGATE_CACHE_DIR", "moved", 1);
  assert_irgate(box, 0, "fetch", "s", "--offline");
  expect_cases(box, "s", "big+ far/a far/c zoo/x+ zoo/y");
}

static void a_shard_fetches_only_its_own_files_and_the_archives(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  assert_irgate(box, 0, "fetch", "s", "--shard", "2/5");
  assert_string_equal(box->err, "zoo: downloading\nfar/a.mlir: downloading\n");
}

static void an_altered_tree_is_unpacked_again(void **state) {
  irg_sandbox *box = *state;
  write_suite(box);
  expect_cases(box, "s/zoo/y.mlir", "zoo/y");
  assert_int_equal(unlink(irg_json_get_text(irg_sandbox_result(box, "zoo/y"), "file")), 0);
  expect_cases(box, "s/zoo", "zoo/x+ zoo/y");
  assert_contains(box->err, "zoo: the copy in the cache is damaged");
}

static void an_archive_may_have_a_manifest_of_its_own(void **state) {
  irg_sandbox *box = *state;
  irg_write_doubling_module(box, "www/t/a.mlir", 2);
  irg_write_doubling_module(box, "www/t/left_out.mlir", 2);
  irg_write_text("www/t/suite.json", "{\"format\": 1, \"cases\": [\"a.mlir\"]}");
  pack(box, "t");
  write_manifest(
      box, IRG_WORDS(remote(box, "zoo", "www/zoo.tgz", ", \"unpack\": true, \"root\": \"t\"")));
  expect_cases(box, "s", "a");
  expect_cases(box, "s/zoo/a.mlir", "a");
}

#define PIN "\"sha256\": \"00000000000000000000000000000000000000000000000000000000000000AB\""
#define URL "\"url\": \"file:///secret\", "

static void bad_entries_are_refused_without_their_secrets(void **state) {
  irg_sandbox *box = *state;
  static const char *const cases[][2] = {
      {"\"file:///secret\"", "a URL goes in \"url\""},
      {"{\"path\": \"a\", " URL "\"sha256\": \"ab\"}", "cases[0]: a \"url\" needs a \"sha256\""},
      {"{\"path\": \"a\", " PIN "}", "\"sha256\" needs a \"url\""},
      {"{\"path\": \"../a\", " URL PIN "}", "within the manifest's folder"},
      {"{\"path\": \"a\", \"url\": \"secret\", " PIN "}", "not a well-formed"},
      {"{\"path\": \"a\", \"url\": \"file:///a.zip?secret\", " PIN "}", "give \"unpack\": true"},
      {"{\"path\": \"a\", \"root\": \"b\", " URL PIN "}", "a folder within an archive"},
      {"{\"path\": \"a\", \"headers\": [\"secret\"], " URL PIN "}", "an object of strings"},
      {"{\"path\": \"a\", \"headers\": {\"A\": \"secret\\nB: c\"}, " URL PIN "}", "one line"},
      {"{\"path\": \"a\", \"url\": \"file://${HOME}\", " PIN "}", "start with IRGATE_FETCH_"},
      {"{\"path\": \"a\", " URL PIN "}, {\"path\": \"./a\", " URL PIN "}", "already supplies a"},
      {"{\"path\": \"a\", \"url\" \"file:///secret\"}", "s/suite.json:1:"},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    write_manifest(box, IRG_WORDS(cases[i][0]));
    assert_irgate(box, 2, "fetch", "s");
    assert_contains(box->err, cases[i][1]);
    assert_null(strstr(box->err, "secret"));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      irg_sandbox_test(remote_files_are_where_the_manifest_puts_them),
      irg_sandbox_test(a_remote_case_has_an_address_outside_the_cache),
      irg_sandbox_test(after_a_fetch_no_server_is_needed),
      irg_sandbox_test(a_shard_fetches_only_its_own_files_and_the_archives),
      irg_sandbox_test(an_altered_tree_is_unpacked_again),
      irg_sandbox_test(an_archive_may_have_a_manifest_of_its_own),
      irg_sandbox_test(bad_entries_are_refused_without_their_secrets),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
