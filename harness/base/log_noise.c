#include "base/log_noise.h"

#include <ctype.h>
#include <string.h>

// Consumes text that fits `pattern`, in which `9` stands for a digit and `#` for any number of
// them.
static bool consume_pattern(irg_view *line, const char *pattern) {
  size_t at = 0;
  for (; *pattern; pattern++) {
    if (*pattern == '#') {
      while (at < line->length && isdigit((unsigned char)line->data[at])) at++;
    } else if (at < line->length && (*pattern == '9' ? isdigit((unsigned char)line->data[at])
                                                     : line->data[at] == *pattern)) {
      at++;
    } else {
      return false;
    }
  }
  *line = (irg_view){line->data + at, line->length - at};
  return true;
}

static bool consume_any(irg_view *line, const char *const *patterns, int count) {
  for (int i = 0; i < count; i++) {
    if (consume_pattern(line, patterns[i])) return true;
  }
  return false;
}

#define CONSUME_ANY(line, ...) \
  consume_any(line, (const char *[]){__VA_ARGS__}, IRG_COUNT_OF(((const char *[]){__VA_ARGS__})))

// `2026-01-02T03:04:05.678Z`, `[03:04:05]`, `Jan 02 03:04:05` and their kin.
static bool consume_timestamp(irg_view *line) {
  irg_view rest = *line;
  bool bracketed = irg_view_consume(&rest, "[");
  irg_view month = {rest.data, IRG_MIN(rest.length, 3)};
  if (month.length && isupper((unsigned char)month.data[0]) &&
      irg_view_among(month, "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")) {
    rest = (irg_view){rest.data + 3, rest.length - 3};
    IRG_TRY(CONSUME_ANY(&rest, " 99 ", "  9 "));
  } else {
    CONSUME_ANY(&rest, "9999-99-99T", "9999-99-99 ", "9999/99/99 ", "I9999 ", "W9999 ", "E9999 ");
  }
  IRG_TRY(consume_pattern(&rest, "99:99:99"));
  CONSUME_ANY(&rest, ".9#", ",9#");
  CONSUME_ANY(&rest, "Z", "+99:99", "-99:99", "+9999", "-9999");
  IRG_TRY(!bracketed || irg_view_consume(&rest, "]"));
  irg_view_consume(&rest, ":");
  *line = rest;
  return true;
}

// What follows the time in the logs of XLA and TensorFlow: ` I file.cc:12]`, ` 1234 file.cc:12]`.
static void consume_source_place(irg_view *line) {
  irg_view rest = irg_view_trim(*line);
  if (!CONSUME_ANY(&rest, "I ", "W ", "E ", "9# ")) return;
  irg_view place = irg_view_split(&rest, ' ');
  if (!irg_view_contains(place, ".cc:") || !irg_view_ends_with(place, "]")) return;
  *line = irg_view_between(place.data + place.length, line->data + line->length);
}

static irg_view without_stamp(irg_view line) {
  if (!consume_timestamp(&line)) return line;
  consume_source_place(&line);
  irg_view_consume(&line, " ");
  return line;
}

// An escape sequence of the kind that sets a colour: ESC, `[`, parameters, and a letter.
static void strip_colours(irg_text *text) {
  char *out = memchr(text->data, '\033', text->length);
  if (!out) return;
  const char *end = text->data + text->length;
  for (const char *in = out; in < end;) {
    size_t length = in[0] == '\033' && in[1] == '[' ? 2 + strspn(in + 2, "0123456789;:?") : 0;
    if (length && isalpha((unsigned char)in[length])) {
      in += length + 1;
    } else {
      *out++ = *in++;
    }
  }
  *out = '\0';
  text->length = out - text->data;
}

void irg_strip_log_noise(irg_text *text) {
  if (text->length == 0) return;
  strip_colours(text);
  char *out = text->data;
  for (irg_view rest = {text->data, text->length}; rest.length;) {
    irg_view line = without_stamp(irg_view_split(&rest, '\n'));
    size_t length = rest.data - line.data;  // With its line feed.
    if (out != line.data) memmove(out, line.data, length);
    out += length;
  }
  *out = '\0';
  text->length = out - text->data;
}
