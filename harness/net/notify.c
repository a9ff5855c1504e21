#include "net/notify.h"

#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "net/http.h"

enum { MOST_BYTES = 3500 };  // Slack asks for messages of under 4,000 characters.

// The whole lines that fit, or else the whole characters.
static irg_view part_that_fits(irg_view text) {
  if (text.length <= MOST_BYTES) return text;
  const char *end = memrchr(text.data, '\n', MOST_BYTES);
  return end ? irg_view_between(text.data, end) : irg_view_head(text, MOST_BYTES);
}

// Unescaped, a case named <!channel> would wake everyone.
static char *slack_text(const char *text) {
  irg_text printable = {0};
  irg_text_append_printable(&printable, irg_view_of(text));
  irg_view shown = part_that_fits(irg_text_view(&printable));
  irg_text escaped = {0};
  for (size_t i = 0; i < shown.length; i++) {
    switch (shown.data[i]) {
      case '&': irg_text_append(&escaped, "&amp;"); break;
      case '<': irg_text_append(&escaped, "&lt;"); break;
      case '>': irg_text_append(&escaped, "&gt;"); break;
      default: *irg_text_extend(&escaped, 1) = shown.data[i];
    }
  }
  if (shown.length < printable.length) irg_text_append(&escaped, "\n(cut short)");
  free(printable.data);
  return irg_text_take(&escaped);
}

bool irg_notify(const char *url, const char *text, irg_error *error) {
  char *escaped = slack_text(text);
  json_t *message = json_pack("{s:s, s:b}", "text", escaped, "mrkdwn", false);
  char *document = json_dumps(message, JSON_COMPACT);
  bool sent =
      document ? irg_http_post_json(url, document, error) : irg_fail(error, "out of memory");
  free(document);
  json_decref(message);
  free(escaped);
  return sent || irg_fail_within(error, "the notification was not delivered");
}
