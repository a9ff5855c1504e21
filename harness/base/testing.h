// What every test file includes first: cmocka, after the headers that it needs.
#ifndef IRGATE_BASE_TESTING_H
#define IRGATE_BASE_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Ends the test with a message. The abort is never reached; it tells analyzers that nothing
// follows.
#define irg_test_fail(...) \
  do {                     \
    fail_msg(__VA_ARGS__); \
    abort();               \
  } while (0)

// `call` returns true or a pointer; otherwise the test fails with `error`'s message.
#define assert_ok(call, error)                                    \
  do {                                                            \
    if (!(call)) irg_test_fail("%s: %s", #call, (error).message); \
  } while (0)

#define assert_contains(text, part)                                                \
  do {                                                                             \
    if (!strstr(text, part)) irg_test_fail("\"%s\" is not in \"%s\"", part, text); \
  } while (0)

#endif
