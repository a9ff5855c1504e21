#include "net/cache.h"

#include "net/net_testing.h"

// FIPS 180-2's digest of "abc".
#define ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
#define CACHED "cache/downloads/1/files/" ABC
#define WHOLE ANSWER(200, LENGTH(3), "abc")
#define CUT ANSWER(200, LENGTH(3), "a")
#define REST ANSWER(206, LENGTH(2) "Content-Range: bytes 1-2/3\r\n", "bc")

// With a `failure`, expects that message, and nothing in the cache. Free the server.
static test_server *download_from(const char *const *answers, const char *failure) {
  test_server *server = start_server(answers);
  char *header = (char[]){"Private-Token: secret"};
  irg_remote remote = {.url = server->url, .headers = {&header, 1, 1}, .sha256 = {ABC}};
  irg_error error;
  bool ok = irg_cache_download(&(irg_cache){0}, &remote, "abc.mlir", &error);
  stop_server(server);
  if (failure) {
    assert_false(ok || irg_path_exists(CACHED));
    assert_contains(error.message, failure);
    assert_null(strstr(error.message, "secret"));
  } else {
    assert_ok(ok, error);
    assert_file_holds(CACHED, "abc");
  }
  return server;
}

static void expect_requests(int count, const char *const *answers, const char *failure) {
  test_server *server = download_from(answers, failure);
  assert_int_equal(server->request_count, count);
  free(server);
}

static void a_file_is_downloaded_once_and_again_if_it_is_damaged(void **state) {
  (void)state;
  expect_requests(1, ANSWERS(WHOLE), NULL);
  setenv("IRGATE_OFFLINE", "1", 1);
  expect_requests(0, ANSWERS(WHOLE), NULL);

  put_file(CACHED, "abd");
  irg_error error;
  assert_false(irg_cache_download(&(irg_cache){0}, &(irg_remote){.sha256 = {ABC}}, "a", &error));
  assert_contains(error.message, "damaged in the cache, and irgate is offline");
  unsetenv("IRGATE_OFFLINE");
  expect_requests(1, ANSWERS(WHOLE), NULL);
}

static void wrong_bytes_stay_out(void **state) {
  (void)state;
  expect_requests(1, ANSWERS(ANSWER(200, LENGTH(3), "abd")), "not " ABC);
  expect_requests(1, ANSWERS(ANSWER(200, "", "ab")), "the 2 bytes that came");
  expect_requests(1, ANSWERS(ANSWER(200, LENGTH(0), "")), "the 0 bytes that came");
  expect_requests(1, ANSWERS(ANSWER(404, LENGTH(3), "abc"), WHOLE), "HTTP status 404");
  setenv("IRGATE_MAX_DOWNLOAD_MIB", "1", 1);
  expect_requests(1, ANSWERS(ANSWER(200, LENGTH(1048577), "a"), WHOLE), "IRGATE_MAX_DOWNLOAD_MIB");
}

static void a_cut_download_goes_on_where_it_stopped(void **state) {
  (void)state;
  test_server *server = download_from(ANSWERS(CUT, REST), NULL);
  assert_contains(server->requests[1], "Range: bytes=1-\r\n");
  free(server);
}

static void what_an_earlier_process_left_is_never_trusted(void **state) {
  (void)state;
  setenv("IRGATE_MAX_ATTEMPTS", "1", 1);
  const struct {
    const char *cut;
    const char *const *answers;
    int requests;
  } cases[] = {
      {CUT, ANSWERS(REST), 1},
      {CUT, ANSWERS(WHOLE), 1},  // The server knows no ranges.
      {CUT, ANSWERS(ANSWER(416, LENGTH(0), ""), WHOLE), 2},
      {ANSWER(200, LENGTH(3), "x"), ANSWERS(REST, WHOLE), 2},
      {ANSWER(200, LENGTH(4), "abc"), ANSWERS(WHOLE), 0},
  };
  for (int i = 0; i < IRG_COUNT_OF(cases); i++) {
    expect_requests(1, ANSWERS(cases[i].cut), "cannot fetch abc.mlir: http://127.0.0.1:");
    expect_requests(cases[i].requests, cases[i].answers, NULL);
    irg_remove_tree("cache");
  }
}

static void a_busy_server_is_tried_again_but_not_for_ever(void **state) {
  (void)state;
  setenv("IRGATE_MAX_ATTEMPTS", "2", 1);
  const char *busy = ANSWER(503, LENGTH(0), "");
  expect_requests(2, ANSWERS(busy, busy, WHOLE), "after 2 attempts: HTTP status 503");
}

static void a_silent_server_times_out(void **state) {
  (void)state;
  setenv("IRGATE_MAX_ATTEMPTS", "1", 1);
  setenv("IRGATE_MAX_STALL_SECONDS", "1", 1);
  free(download_from(ANSWERS(""), "timed out"));
}

static void headers_follow_a_redirect_only_within_their_origin(void **state) {
  (void)state;
  const char *const *mirrored = ANSWERS(WHOLE);
  test_server *mirror = start_server(mirrored);
  char *away = irg_format(ANSWER(302, "Location: %s\r\n", ""), mirror->url);
  test_server *server =
      download_from(ANSWERS(ANSWER(301, "Location: /b\r\n", "moved"), away), NULL);
  stop_server(mirror);
  assert_contains(server->requests[1], "GET /b ");
  assert_contains(server->requests[1], "Private-Token: secret");
  assert_contains(mirror->requests[0], "GET /secret");
  assert_null(strstr(mirror->requests[0], "Private-Token"));
  free(server);
  free(mirror);
  free(away);
}

static void a_redirect_leads_neither_to_a_local_file_nor_in_circles(void **state) {
  put_file("abc", "abc");
  char *local = irg_format(ANSWER(302, "Location: file://%s/abc\r\n", ""), (char *)*state);
  expect_requests(1, ANSWERS(local), "a redirect to file:// is not safe");
  free(local);
  const char *loop[MOST_REQUESTS + 1] = {0};
  for (int i = 0; i < MOST_REQUESTS; i++) loop[i] = ANSWER(302, "Location: /\r\n", "");
  expect_requests(11, loop, "more than 10 redirects");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      net_test(a_file_is_downloaded_once_and_again_if_it_is_damaged),
      net_test(wrong_bytes_stay_out),
      net_test(a_cut_download_goes_on_where_it_stopped),
      net_test(what_an_earlier_process_left_is_never_trusted),
      net_test(a_busy_server_is_tried_again_but_not_for_ever),
      net_test(a_silent_server_times_out),
      net_test(headers_follow_a_redirect_only_within_their_origin),
      net_test(a_redirect_leads_neither_to_a_local_file_nor_in_circles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
