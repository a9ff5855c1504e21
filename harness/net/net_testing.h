// For the tests of this folder: a scratch folder with its own cache, and a server on loopback that
// gives set answers.
#ifndef IRGATE_NET_NET_TESTING_H
#define IRGATE_NET_NET_TESTING_H

#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/scratch_testing.h"
#include "net/tree.h"

static inline int enter_net_scratch(void **state) {
  setenv("IRGATE_CACHE_DIR", "cache", 1);
  setenv("no_proxy", "*", 1);
  unsetenv("IRGATE_OFFLINE");
  unsetenv("IRGATE_MAX_ATTEMPTS");
  unsetenv("IRGATE_MAX_DOWNLOAD_MIB");
  unsetenv("IRGATE_MAX_STALL_SECONDS");
  return enter_scratch(state);
}

#define net_test(test) cmocka_unit_test_setup_teardown(test, enter_net_scratch, leave_scratch)

static inline void assert_file_holds(const char *path, const char *expected) {
  irg_text text;
  irg_error error;
  assert_ok(irg_file_read(path, &text, &error), error);
  assert_string_equal(text.data, expected);
  free(text.data);
}

enum { MOST_REQUESTS = 12, REQUEST_BYTES = 8192 };

// Each connection gets the next answer, and is then closed. After an empty answer, it is held until
// the client gives up.
typedef struct {
  const char *const *answers;  // The last is NULL.
  int listener;
  pthread_t thread;
  char url[100];  // Its path and query hold the word "secret".
  char requests[MOST_REQUESTS][REQUEST_BYTES];
  int request_count;
} test_server;

static inline bool is_whole_request(const char *request) {
  const char *body = strstr(request, "\r\n\r\n");
  const char *length = strstr(request, "Content-Length: ");
  return body && (!length || strlen(body + 4) >= strtoul(strchr(length, ' '), NULL, 10));
}

static inline void *serve(void *context) {
  test_server *server = context;
  for (const char *const *answer = server->answers; *answer; answer++) {
    int client = accept(server->listener, NULL, NULL);
    if (client < 0) break;
    char *request = server->requests[server->request_count++];
    for (size_t length = 0; !is_whole_request(request);) {
      ssize_t got = read(client, request + length, REQUEST_BYTES - 1 - length);
      if (got <= 0) break;
      length += got;
    }
    send(client, *answer, strlen(*answer), MSG_NOSIGNAL);
    if (!**answer) recv(client, (char[1]){0}, 1, 0);
    close(client);
  }
  return NULL;
}

static inline test_server *start_server(const char *const *answers) {
  test_server *server = IRG_NEW(test_server, 1);
  server->answers = answers;
  server->listener = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  assert_false(bind(server->listener, (struct sockaddr *)&address, size) ||
               listen(server->listener, MOST_REQUESTS) ||
               getsockname(server->listener, (struct sockaddr *)&address, &size));
  snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/secret?key=secret",
           ntohs(address.sin_port));
  assert_int_equal(pthread_create(&server->thread, NULL, serve, server), 0);
  return server;
}

// Its requests may be read from now on. Free it.
static inline void stop_server(test_server *server) {
  shutdown(server->listener, SHUT_RDWR);
  pthread_join(server->thread, NULL);
  close(server->listener);
}

#define ANSWERS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ANSWER(status, headers, body) \
  "HTTP/1.1 " #status " X\r\nConnection: close\r\n" headers "\r\n" body
#define LENGTH(bytes) "Content-Length: " #bytes "\r\n"

#endif
