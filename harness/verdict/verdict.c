#include "verdict/verdict.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void irg_verdict_say(irg_verdict *verdict, const char *format, ...) {
  static const char more[] = "\n...";
  if (irg_view_ends_with(irg_view_of(verdict->message), more)) return;
  char line[sizeof verdict->message - 2 * sizeof more];
  IRG_FORMAT_INTO(line, format);

  size_t used = strlen(verdict->message);
  size_t room = sizeof verdict->message - used;
  if (1 + strlen(line) + sizeof more > room) {
    memcpy(verdict->message + used, more, sizeof more);
  } else {
    (void)snprintf(verdict->message + used, room, "%s%s", used ? "\n" : "", line);
  }
}

void irg_verdict_add(irg_verdict *verdict, const char *format, ...) {
  char *message = verdict->message, line[sizeof verdict->message - 256];
  IRG_FORMAT_INTO(line, format);
  size_t used = strlen(message), room = sizeof verdict->message - strlen(line) - 2;
  if (used > room) {
    const char *last_break = memrchr(message, '\n', room);
    used = last_break ? (size_t)(last_break - message) : room;
  }
  (void)snprintf(message + used, sizeof verdict->message - used, "%s%s", used ? "\n" : "", line);
}
