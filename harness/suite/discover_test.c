#include "suite/discover.h"

#include <sys/stat.h>

#include "base/scratch_testing.h"

static void touch(const char *paths) {
  for (irg_view rest = irg_view_of(paths); rest.length;) {
    irg_view word = irg_view_split(&rest, ' ');
    char *path = irg_format("%.*s", IRG_VIEW_ARGS(word));
    put_file(path, "");
    free(path);
  }
}

// Each source is its name, then "/" for a case folder, "=DIM", and "!" for a failure.
static void expect_sources(const char *path, const char *second_path, const char *expected) {
  const char *paths[] = {path, second_path};
  irg_sources sources;
  irg_error error;
  assert_ok(irg_discover(paths, second_path ? 2 : 1, &sources, &error), error);
  irg_text found = {0};
  for (int i = 0; i < sources.count; i++) {
    const irg_source *source = &sources.items[i];
    irg_text_format(&found, "%s%s%s", i ? " " : "", source->name, source->folder ? "/" : "");
    if (source->dim) irg_text_format(&found, "=%d", (int)source->dim);
    if (source->failure) irg_text_append(&found, "!");
    assert_true(source->failure || irg_path_exists(source->path));
  }
  assert_string_equal(found.length ? found.data : "", expected);
  free(found.data);
  irg_sources_free(&sources);
}

static void expect_refusal(const char *path, const char *message) {
  irg_sources sources;
  irg_error error;
  assert_false(irg_discover(&path, 1, &sources, &error));
  assert_contains(error.message, message);
  irg_sources_free(&sources);
}

static void names_start_at_the_last_component(void **state) {
  (void)state;
  touch("t/b.hlo t/a.v2.mlir t/logs/c.LOG.gz t/notes.md t/.hidden.mlir t/CMakeLists.txt");
  touch("t/net/model.mlir t/net/model.py t/net/input_0.npy t/net/extra.txt");
  const char *all = "t/a.v2 t/b t/logs/c t/net/ t/net/extra";
  expect_sources("t", NULL, all);
  expect_sources("./t//", "t", all);
  expect_sources("t/logs/..", NULL, all);
  expect_sources("t/notes.md", "t/logs/c.LOG.gz", "notes c");
  expect_sources("t/net/model.mlir", NULL, "net/");
  assert_int_equal(chdir("t"), 0);
  expect_sources(".", NULL, all);
}

static void a_python_environment_is_walked_only_if_it_is_named(void **state) {
  (void)state;
  touch("t/a.mlir t/jax/pyvenv.cfg t/jax/lib/top_level.txt");
  expect_sources("t", NULL, "t/a");
  expect_sources("t/jax", NULL, "jax/lib/top_level");
}

static void names_start_at_the_nearest_manifest(void **state) {
  (void)state;
  touch("s/a.mlir s/deep/b.mlir s/deep/c/model.hlo s/inner/d.mlir");
  put_file("s/suite.json", "{\"format\": 1, \"description\": \"all\"}");
  put_file("s/inner/suite.json", "{\"format\": 1}");
  expect_sources("s", NULL, "a deep/b deep/c/ d");
  expect_sources("s/suite.json", NULL, "a deep/b deep/c/ d");
  expect_sources("s/deep/b.mlir", "s/deep/c/model.hlo", "deep/b deep/c/");
  assert_int_equal(chdir("s/deep"), 0);
  expect_sources("b.mlir", NULL, "deep/b");
}

static void a_manifest_chooses_cases_and_sizes(void **state) {
  (void)state;
  touch("s/a.mlir s/left_out.mlir s/dyn/b.mlir s/dyn/c.mlir outside.mlir");
  put_file("s/suite.json",
           "{\"format\": 1, \"cases\": [{\"path\": \"dyn\", \"dim\": 5}, \"./a.mlir\","
           " {\"path\": \"dyn\\\\c.mlir\", \"dim\": 7}, \"../outside.mlir\", \"suite.json\"]}");
  expect_sources("s", NULL, "dyn/b=5 dyn/c=7 a outside");
  expect_sources("s/dyn/b.mlir", NULL, "dyn/b=5");
  put_file("s/nightly.json", "{\"format\": 1, \"cases\": [\"left_out.mlir\"]}");
  expect_sources("s/nightly.json", NULL, "left_out");
}

static void the_innermost_bounds_count(void **state) {
  (void)state;
  touch("s/a.mlir s/loose/b.mlir s/loose/c.mlir");
  put_file("s/suite.json",
           "{\"format\": 1, \"ulp\": 2, \"cases\": [{\"path\": \"loose\", \"atol\": 0.5}, \".\","
           " {\"path\": \"loose/c.mlir\", \"rtol\": 0.25}, {\"path\": \"loose\", \"dim\": 3}]}");
  irg_sources sources;
  irg_error error;
  const char *paths[] = {"s/a.mlir", "s/loose"};
  assert_ok(irg_discover(paths, 2, &sources, &error), error);
  static const char *const expected[] = {"ulp 2", "atol 0.5", "rtol 0.25"};
  assert_int_equal(sources.count, 3);
  for (int i = 0; i < 3; i++) {
    assert_string_equal(irg_bounds_label(sources.items[i].bounds, "", ", ").text, expected[i]);
  }
  assert_int_equal(sources.items[2].dim, 3);
  irg_sources_free(&sources);
}

static void bad_manifests_are_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"{\"format\": 1, \"case\": []}", "s/suite.json: unknown key \"case\""},
      {"{\"format\": 2}", "has format 2"},
      {"[]", "not a suite manifest"},
      {"{\"format\": 1,", "s/suite.json:1"},
      {"{\"format\": 1, \"cases\": \"a\"}", "must be an array"},
      {"{\"format\": 1, \"cases\": [3]}", "cases[0]: expected a path"},
      {"{\"format\": 1, \"cases\": [{\"path\": \".\", \"dims\": 1}]}", "unknown key \"dims\""},
      {"{\"format\": 1, \"cases\": [{\"path\": \".\", \"dim\": 0}]}", "\"dim\" must be"},
      {"{\"format\": 1, \"cases\": [\"gone.mlir\"]}", "s/gone.mlir: No such file"},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    put_file("s/suite.json", cases[i][0]);
    expect_refusal("s", cases[i][1]);
  }
}

static void nothing_is_dropped_silently(void **state) {
  (void)state;
  touch("t/both/model.mlir t/both/model.hlo t/orphan/output_0.npy");
  touch("t/odd/model.stablehlo t/odd/input_0.npy");
  assert_int_equal(symlink("nowhere", "t/dangling.mlir"), 0);
  assert_int_equal(mkfifo("t/pipe.log", 0600), 0);
  expect_sources("t", NULL, "t/both/! t/dangling! t/odd/ t/orphan/! t/pipe!");
  touch("u/a.mlir u/a.hlo");
  expect_refusal("u", "two cases are named u/a");
  expect_refusal("missing", "missing: No such file");
}

static void links_are_followed_but_not_in_circles(void **state) {
  (void)state;
  touch("t/sub/a.mlir elsewhere/b.mlir");
  assert_int_equal(symlink("..", "t/sub/up"), 0);
  assert_int_equal(symlink("self", "t/self"), 0);
  assert_int_equal(symlink("../elsewhere", "t/linked"), 0);
  expect_sources("t", NULL, "t/linked/b t/sub/a");
  put_file("t/suite.json", "{\"format\": 1, \"cases\": [\"sub\", \"linked\"]}");
  expect_sources("t", NULL, "sub/a linked/b");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(names_start_at_the_last_component),
      scratch_test(a_python_environment_is_walked_only_if_it_is_named),
      scratch_test(names_start_at_the_nearest_manifest),
      scratch_test(a_manifest_chooses_cases_and_sizes),
      scratch_test(the_innermost_bounds_count),
      scratch_test(bad_manifests_are_refused),
      scratch_test(nothing_is_dropped_silently),
      scratch_test(links_are_followed_but_not_in_circles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
