#include "net/notify.h"

#include "base/json.h"
#include "net/net_testing.h"

// The text that the webhook gets. Free it.
static char *deliver(const char *text) {
  const char *const *answers = ANSWERS(ANSWER(200, LENGTH(2), "ok"));
  test_server *server = start_server(answers);
  irg_error error;
  assert_ok(irg_notify(server->url, text, &error), error);
  stop_server(server);
  assert_contains(server->requests[0], "Content-Type: application/json");
  json_t *message = json_loads(strchr(server->requests[0], '{'), 0, NULL);
  char *delivered = irg_duplicate(irg_json_get_text(message, "text"));
  json_decref(message);
  free(server);
  return delivered;
}

static void names_stay_text(void **state) {
  (void)state;
  char *text = deliver("<!channel> & \"a\"\n\x1b\xff");
  assert_string_equal(text, "&lt;!channel&gt; &amp; \"a\"\n\\x1B\\xFF");
  free(text);
}

static void a_long_text_is_cut_between_characters(void **state) {
  (void)state;
  irg_text euros = {0};
  for (int i = 0; i < 2000; i++) irg_text_append(&euros, "\xE2\x82\xAC");
  char *text = deliver(euros.data);
  assert_in_range(strlen(text), 3000, 4000);
  assert_contains(text, "\xE2\x82\xAC\n(cut short)");
  free(text);
  free(euros.data);
}

// After a 500 the message may have been posted, and after a 302 it would be lost.
static void a_failure_is_told_without_the_url_and_is_not_repeated(void **state) {
  (void)state;
  static const char *const failures[] = {ANSWER(500, LENGTH(6), "secret"),
                                         ANSWER(302, "Location: /secret\r\n", ""), "secret"};
  for (int i = 0; i < IRG_COUNT_OF(failures); i++) {
    const char *const *answers = ANSWERS(failures[i], ANSWER(200, LENGTH(0), ""));
    test_server *server = start_server(answers);
    irg_error error;
    assert_false(irg_notify(server->url, "red", &error));
    stop_server(server);
    assert_int_equal(server->request_count, 1);
    assert_contains(error.message, "not delivered: http://127.0.0.1:");
    assert_null(strstr(error.message, "secret"));
    free(server);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      net_test(names_stay_text),
      net_test(a_long_text_is_cut_between_characters),
      net_test(a_failure_is_told_without_the_url_and_is_not_repeated),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
