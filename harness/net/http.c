#include "net/http.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/text.h"
#include "net/round_trip.h"
#include "net/url.h"

enum { MOST_REDIRECTS = 10, FIRST_PAUSE_MS = 500, LONGEST_PAUSE_MS = 60000 };

bool irg_is_offline(void) {
  const char *value = getenv("IRGATE_OFFLINE");
  return value && value[0] && strcmp(value, "0") != 0;
}

static bool has_scheme(const char *url, const char *scheme) {
  irg_origin origin = irg_url_origin(url);
  irg_view rest = irg_view_of(origin.text);
  return irg_view_is(irg_view_split(&rest, ':'), scheme);
}

static bool check_redirect(const char *from, const char *to, int count, irg_error *error) {
  if (count > MOST_REDIRECTS) return irg_fail(error, "more than %d redirects", MOST_REDIRECTS);
  return has_scheme(to, "https") || (has_scheme(to, "http") && has_scheme(from, "http")) ||
         irg_fail(error, "a redirect to %s is not safe to follow",
                  irg_url_origin(to).text[0] ? irg_url_origin(to).text : "a malformed URL");
}

// libcurl could follow redirects, but would take headers such as PRIVATE-TOKEN to the new host.
static irg_answer attempt(irg_round_trip trip, irg_error *error) {
  irg_origin first = irg_url_origin(trip.url);
  irg_answer answer = irg_round_trip_perform(&trip, error);
  char *url = NULL;
  for (int count = 1; answer.kind == IRG_ANSWER_MOVED; count++) {
    bool follows = check_redirect(trip.url, answer.location, count, error);
    free(url);
    trip.url = url = answer.location;
    // A post's only header is its content type.
    if (!trip.document && strcmp(irg_url_origin(url).text, first.text) != 0) {
      trip.headers = NULL;
    }
    answer =
        follows ? irg_round_trip_perform(&trip, error) : (irg_answer){.kind = IRG_ANSWER_REFUSED};
  }
  free(url);
  return answer;
}

static int64_t size_of(int file) {
  struct stat status;
  return fstat(file, &status) == 0 ? status.st_size : 0;
}

static void pause_before_retry(irg_meter *meter, const char *cause, int64_t failures,
                               int64_t asked_seconds) {
  int64_t ms = (int64_t)FIRST_PAUSE_MS << IRG_CLAMP(failures - 1, 0, 16);
  ms = IRG_MIN(IRG_MAX(ms, IRG_MIN(asked_seconds, INT32_MAX) * 1000), LONGEST_PAUSE_MS);
  irg_meter_say(meter, "%s; trying again in %g s", cause, (double)ms / 1000);
  nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

static bool persist(irg_round_trip trip, bool resumes, irg_error *error) {
  // An attempt that brings this much more of a download does not count as a failure.
  const int64_t headway = 64 << 10;
  int64_t most_failures = irg_limit_value(IRG_LIMIT_ATTEMPTS);
  int64_t furthest = trip.offset = resumes ? size_of(trip.file) : 0;
  for (int64_t failures = 0, attempts = 1;; attempts++) {
    irg_answer answer = attempt(trip, error);
    if (answer.kind == IRG_ANSWER_DONE) return true;
    if (answer.kind == IRG_ANSWER_BAD_OFFSET) {
      trip.offset = 0;
      continue;
    }
    bool may_pass = answer.kind == IRG_ANSWER_TURNED_AWAY ||
                    (answer.kind == IRG_ANSWER_BROKEN && !trip.document);
    trip.offset = resumes ? size_of(trip.file) : 0;
    failures = trip.offset >= furthest + headway ? 0 : failures + 1;
    furthest = IRG_MAX(furthest, trip.offset);
    if (!may_pass || failures == most_failures) {
      if (attempts > 1) irg_error_prefix(error, "after %" PRId64 " attempts", attempts);
      return false;
    }
    pause_before_retry(trip.meter, error->message, failures, answer.wait_seconds);
  }
}

static bool add_header(irg_round_trip *trip, const char *written, const char *prefix,
                       irg_error *error) {
  char *header = irg_expand_variables(written, prefix, error);
  IRG_TRY(header);
  size_t name_length = strcspn(header, ": \t");
  bool is_valid = name_length && header[name_length] == ':' && !strpbrk(header, "\r\n");
  if (is_valid) trip->headers = trip->curl->slist_append(trip->headers, header);
  free(header);
  return is_valid || irg_fail(error, "a header must be one line, \"Name: value\"");
}

static bool send_request(const irg_request *request, irg_round_trip trip, bool resumes,
                         irg_error *error) {
  irg_libcurl curl;
  IRG_TRY(irg_libcurl_load(&curl, error));
  trip.curl = &curl;
  char *url = irg_expand_variables(request->url, request->variable_prefix, error);
  bool ok = url && irg_url_check(url, error);
  for (int i = 0; ok && i < request->header_count; i++) {
    ok = add_header(&trip, request->headers[i], request->variable_prefix, error);
  }
  if (ok) {
    bool is_local = has_scheme(url, "file");
    trip.url = url;
    if (is_local && trip.document) {
      ok = irg_fail(error, "only http and https take a post");
    } else if (!is_local && irg_is_offline()) {
      ok = irg_fail(error, "IRGATE_OFFLINE is set");
    } else {
      ok = persist(trip, resumes && !is_local, error);
    }
    if (!ok) irg_error_prefix(error, "%s", irg_url_origin(url).text);
  }
  irg_meter_clear(trip.meter);
  curl.slist_free_all(trip.headers);
  free(url);
  return ok;
}

bool irg_http_get(const irg_request *request, int file, bool resumes, irg_meter *meter,
                  irg_error *error) {
  return send_request(request, (irg_round_trip){.file = file, .meter = meter}, resumes, error);
}

bool irg_http_post_json(const char *url, const char *document, irg_error *error) {
  const char *header = "Content-Type: application/json";
  irg_request request = {.url = url, .headers = &header, .header_count = 1, .variable_prefix = ""};
  irg_round_trip trip = {.document = document, .file = -1, .meter = &(irg_meter){0}};
  return send_request(&request, trip, false, error);
}
