#include "net/round_trip.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/system.h"

// A server that sends less than this within the limit has stalled: a trickle is no better.
enum { SIGN_OF_LIFE_BYTES = 1024 };

typedef struct {
  const irg_round_trip *trip;
  const irg_libcurl *curl;
  CURL *handle;
  irg_error *error;
  bool gave_up;  // The error is set, and another attempt would end the same way.

  int64_t start;  // Where the body goes in the file; -1 until it begins.
  int64_t received, most_bytes;
  int64_t alive_ns, alive_bytes, stall_seconds;
} transfer;

static long status_of(const transfer *self) {
  long status = 0;  // It stays so for file://.
  self->curl->easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

static bool is_success(long status) { return status / 100 == 2 || status == 0; }

static bool fail_to_write(const transfer *self) {
  return irg_fail(self->error, "cannot store the download: %s", strerror(errno));
}

static bool check_size(const transfer *self, int64_t body_bytes) {
  return body_bytes <= self->most_bytes - self->start ||
         irg_past_limit(self->error, IRG_LIMIT_DOWNLOAD_MIB, "the download");
}

static bool begin_body(transfer *self) {
  self->start = status_of(self) == 206 ? self->trip->offset : 0;
  curl_off_t announced = 0;
  self->curl->easy_getinfo(self->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
  IRG_TRY(check_size(self, announced));
  return ftruncate(self->trip->file, self->start) == 0 || fail_to_write(self);
}

static bool store(transfer *self, const char *bytes, size_t length) {
  IRG_TRY(self->start >= 0 || begin_body(self));
  IRG_TRY(check_size(self, self->received + (int64_t)length));
  while (length) {
    ssize_t written = pwrite(self->trip->file, bytes, length, self->start + self->received);
    if (written < 0) return fail_to_write(self);
    bytes += written;
    length -= written;
    self->received += written;
  }
  return true;
}

static size_t on_data(char *bytes, size_t size, size_t count, void *context) {
  transfer *self = context;
  long status = status_of(self);
  // libcurl tells where a redirect leads only after its page, which does not count as progress.
  if (status / 100 == 3) return size * count;
  // Of an error page or the reply to a post, the status is all that we need.
  if (self->trip->document || !is_success(status)) return 0;
  self->gave_up = !store(self, bytes, size * count);
  return self->gave_up ? 0 : size * count;
}

static int on_progress(void *context, curl_off_t total, curl_off_t received, curl_off_t to_send,
                       curl_off_t sent) {
  (void)to_send, (void)sent;
  transfer *self = context;
  if (self->start >= 0) {
    irg_meter_update(self->trip->meter, self->start + received,
                     total > 0 ? self->start + total : 0);
  }
  if (self->received >= self->alive_bytes + SIGN_OF_LIFE_BYTES) {
    self->alive_bytes = self->received;
    self->alive_ns = irg_now_ns();
  }
  return (irg_now_ns() - self->alive_ns) / 1000000000 >= self->stall_seconds;
}

static void set_options(transfer *self) {
  const irg_round_trip *trip = self->trip;
  const irg_libcurl *curl = self->curl;
  CURL *handle = self->handle;
  curl->easy_setopt(handle, CURLOPT_URL, trip->url);
  curl->easy_setopt(handle, CURLOPT_HTTPHEADER, trip->headers);
  curl->easy_setopt(handle, CURLOPT_USERAGENT, "irgate/" IRGATE_VERSION);
  curl->easy_setopt(handle, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
  curl->easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
  curl->easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)self->stall_seconds);
  curl->easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_data);
  curl->easy_setopt(handle, CURLOPT_WRITEDATA, self);
  curl->easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl->easy_setopt(handle, CURLOPT_XFERINFODATA, self);
  curl->easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
  if (trip->document) curl->easy_setopt(handle, CURLOPT_POSTFIELDS, trip->document);

  // The curl program reads these variables, but its library does not.
  const char *authorities = getenv("CURL_CA_BUNDLE");
  if (!authorities || !authorities[0]) authorities = getenv("SSL_CERT_FILE");
  if (authorities && authorities[0]) curl->easy_setopt(handle, CURLOPT_CAINFO, authorities);

  if (trip->offset) {
    char range[32];
    snprintf(range, sizeof range, "%" PRId64 "-", trip->offset);
    curl->easy_setopt(handle, CURLOPT_RANGE, range);
  }
}

static const char *explain_status(long status) {
  switch (status) {
    case 401:
    case 403: return " (credentials are missing or wrong)";
    case 404:
    case 410: return " (not found)";
    case 407: return " (the proxy wants credentials)";
    case 429: return " (too many requests)";
    default: return "";
  }
}

static irg_answer interpret_status(const transfer *self, long status) {
  irg_fail(self->error, "HTTP status %ld%s", status, explain_status(status));
  const char *location = NULL;
  self->curl->easy_getinfo(self->handle, CURLINFO_REDIRECT_URL, &location);
  // After any other redirect, a post would arrive as a get, without its document.
  bool may_follow = !self->trip->document || status == 307 || status == 308;
  if (status / 100 == 3 && location && may_follow) {
    return (irg_answer){.kind = IRG_ANSWER_MOVED, .location = irg_duplicate(location)};
  }
  curl_off_t wait = 0;
  self->curl->easy_getinfo(self->handle, CURLINFO_RETRY_AFTER, &wait);
  irg_answer answer = {.kind = IRG_ANSWER_REFUSED, .wait_seconds = wait};
  if (status / 100 == 5 && status != 501) answer.kind = IRG_ANSWER_BROKEN;
  if (status == 408 || status == 429 || status == 503) answer.kind = IRG_ANSWER_TURNED_AWAY;
  if (status == 416 && self->trip->offset) answer.kind = IRG_ANSWER_BAD_OFFSET;
  return answer;
}

// libcurl's detailed messages are left out, because some quote a URL or a proxy's password.
static irg_answer_kind interpret_failure(const transfer *self, CURLcode code) {
  long cause = 0;
  self->curl->easy_getinfo(self->handle, CURLINFO_OS_ERRNO, &cause);
  irg_fail(self->error, "%s%s%s", self->curl->easy_strerror(code), cause ? ": " : "",
           cause ? strerror((int)cause) : "");
  switch (code) {
    case CURLE_ABORTED_BY_CALLBACK:
    case CURLE_OPERATION_TIMEDOUT:
      irg_limit_describe(self->error, IRG_LIMIT_STALL_SECONDS, "timed out: the server's silence");
      return IRG_ANSWER_BROKEN;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR: return IRG_ANSWER_TURNED_AWAY;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM: return IRG_ANSWER_BROKEN;
    default: return IRG_ANSWER_REFUSED;
  }
}

static irg_answer interpret(transfer *self, CURLcode code) {
  if (self->gave_up) return (irg_answer){.kind = IRG_ANSWER_REFUSED};
  long status = status_of(self);
  long tunnel_status = 0;
  self->curl->easy_getinfo(self->handle, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
  if (!is_success(tunnel_status)) {
    irg_answer answer = interpret_status(self, tunnel_status);
    irg_error_prefix(self->error, "the proxy");
    return answer;
  }
  if (status >= 300) return interpret_status(self, status);
  if (self->trip->document && status / 100 == 2) return (irg_answer){.kind = IRG_ANSWER_DONE};
  if (code != CURLE_OK) return (irg_answer){.kind = interpret_failure(self, code)};
  bool is_whole = self->start >= 0 || begin_body(self);  // An empty body has not begun.
  return (irg_answer){.kind = is_whole ? IRG_ANSWER_DONE : IRG_ANSWER_REFUSED};
}

irg_answer irg_round_trip_perform(const irg_round_trip *trip, irg_error *error) {
  transfer self = {
      .trip = trip,
      .curl = trip->curl,
      .handle = trip->curl->easy_init(),
      .error = error,
      .start = -1,
      .most_bytes = irg_limit_value(IRG_LIMIT_DOWNLOAD_MIB) << 20,
      .alive_ns = irg_now_ns(),
      .stall_seconds = irg_limit_value(IRG_LIMIT_STALL_SECONDS),
  };
  if (!self.handle) {
    irg_fail(error, "libcurl cannot start");
    return (irg_answer){.kind = IRG_ANSWER_REFUSED};
  }
  set_options(&self);
  irg_answer answer = interpret(&self, self.curl->easy_perform(self.handle));
  self.curl->easy_cleanup(self.handle);
  return answer;
}
