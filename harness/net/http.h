// Requests, with retries, redirects and the environment's proxies. No error or line of progress
// holds a header, or more of a URL than its origin.
#ifndef IRGATE_NET_HTTP_H
#define IRGATE_NET_HTTP_H

#include "base/error.h"
#include "net/meter.h"

// The URL and the headers may use ${NAME} for the variables whose names start with
// `variable_prefix`. Headers are "Name: value", and go to the URL's own origin only.
typedef struct {
  const char *url;
  const char *const *headers;
  int header_count;
  const char *variable_prefix;
} irg_request;

// Leaves the body in the file. If it `resumes`, what the file holds is taken for the body's start:
// only a checksum can tell whether that was so.
IRG_MUST_USE bool irg_http_get(const irg_request *request, int file, bool resumes, irg_meter *meter,
                               irg_error *error);

// Tries again only where the server cannot have acted on it. The URL may use any variable.
IRG_MUST_USE bool irg_http_post_json(const char *url, const char *document, irg_error *error);

// Whether IRGATE_OFFLINE is set. Both requests then fail.
bool irg_is_offline(void);

#endif
