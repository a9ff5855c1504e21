#include "net/url.h"

#include "base/testing.h"

static void only_the_origin_is_shown(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"https://me:secret@Example.com/secret/secret?secret#secret", "https://example.com"},
      {"HTTP://example.com:8080?secret", "http://example.com:8080"},
      {"https://example.com:443/", "https://example.com"},
      {"http://[::1]:81/secret", "http://[::1]:81"},
      {"file:///secret", "file://"},
      {"https://me:sec/ret@example.com/", ""},
      {"secret", ""},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    assert_string_equal(irg_url_origin(cases[i][0]).text, cases[i][1]);
  }
}

static void three_schemes_are_taken(void **state) {
  (void)state;
  irg_error error;
  assert_ok(irg_url_check("https://example.com/a%20b", &error), error);
  assert_ok(irg_url_check("file:///a", &error), error);
  static const char *const refused[] = {"ftp://secret/", "secret.example.com/a", "http://", "",
                                        "https://example.com/a secret"};
  for (int i = 0; i < IRG_COUNT_OF(refused); i++) {
    assert_false(irg_url_check(refused[i], &error));
    assert_null(strstr(error.message, "secret"));
  }
  assert_false(irg_is_url("shards/http://a.db"));
}

static void variables_expand_once_and_only_with_their_prefix(void **state) {
  (void)state;
  setenv("TEST_TOKEN", "${TEST_TOKEN}\n", 1);
  irg_error error;
  char *text = irg_expand_variables("$a ${TEST_TOKEN}/${TEST_TOKEN}}", "TEST_", &error);
  assert_string_equal(text, "$a ${TEST_TOKEN}/${TEST_TOKEN}}");
  free(text);
  setenv("TEST_TOKEN", "abc", 1);
  text = irg_expand_variables("Bearer ${TEST_TOKEN}", "", &error);
  assert_string_equal(text, "Bearer abc");
  free(text);

  static const char *const refused[][2] = {
      {"${PATH}", "start with TEST_"},
      {"${TEST_UNSET}", "TEST_UNSET is not set"},
      {"${TEST_TOKEN", "expected a variable's name and }"},
  };
  for (int i = 0; i < IRG_COUNT_OF(refused); i++) {
    assert_null(irg_expand_variables(refused[i][0], "TEST_", &error));
    assert_contains(error.message, refused[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_the_origin_is_shown),
      cmocka_unit_test(three_schemes_are_taken),
      cmocka_unit_test(variables_expand_once_and_only_with_their_prefix),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
