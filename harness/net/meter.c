#include "net/meter.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"

enum { BAR_WIDTH = 20, BAR_NAME_WIDTH = 28, BAR_PERIOD_MS = 100, LINE_PERIOD_MS = 5000 };

static char *printable(const char *text) {
  irg_text shown = {0};
  irg_text_append_printable(&shown, irg_view_of(text));
  char *line = irg_text_take(&shown);
  for (char *c = strchr(line, '\n'); c; c = strchr(c, '\n')) *c = ' ';
  return line;
}

static bool can_draw(FILE *stream) {
  const char *terminal = getenv("TERM");
  return isatty(fileno(stream)) && terminal && strcmp(terminal, "dumb") != 0;
}

static void draw(irg_meter *meter, int64_t bytes, int64_t total, const char *amount) {
  char bar[BAR_WIDTH + 1] = {0};
  memset(bar, '.', BAR_WIDTH);
  if (total > 0) memset(bar, '#', IRG_MIN(bytes, total) * BAR_WIDTH / total);
  char *name = printable(meter->name);
  fprintf(meter->stream, "\r[%s] %s  %.*s\033[K", bar, amount, BAR_NAME_WIDTH, name);
  fflush(meter->stream);
  free(name);
  meter->has_bar = true;
}

void irg_meter_update(irg_meter *meter, int64_t bytes, int64_t total) {
  if (!meter->stream) return;
  int64_t now_ns = irg_now_ns();
  if (!meter->shown_ns) meter->shown_ns = now_ns;
  int64_t waited_ms = (now_ns - meter->shown_ns) / 1000000;
  if (waited_ms < BAR_PERIOD_MS) return;
  bool draws = can_draw(meter->stream);
  if (!draws && waited_ms < LINE_PERIOD_MS) return;
  meter->shown_ns = now_ns;

  irg_text amount = {0};
  irg_text_format(&amount, "%.1f", (double)bytes / 1e6);
  if (total > 0) irg_text_format(&amount, " of %.1f", (double)total / 1e6);
  irg_text_append(&amount, " MB");
  if (draws) {
    draw(meter, bytes, total, amount.data);
  } else {
    irg_meter_say(meter, "%s", amount.data);
  }
  free(amount.data);
}

void irg_meter_say(irg_meter *meter, const char *format, ...) {
  if (!meter->stream) return;
  irg_meter_clear(meter);
  char text[1024];
  IRG_FORMAT_INTO(text, format);
  char *name = printable(meter->name);
  char *line = printable(text);
  fprintf(meter->stream, "%s: %s\n", name, line);
  free(line);
  free(name);
}

void irg_meter_clear(irg_meter *meter) {
  if (!meter->has_bar) return;
  fputs("\r\033[K", meter->stream);
  fflush(meter->stream);
  meter->has_bar = false;
}
