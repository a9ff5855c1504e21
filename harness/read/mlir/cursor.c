#include "read/mlir/cursor.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_word_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

static bool looks_at(const mlir_cursor *cursor, const char *text) {
  return irg_view_starts_with(irg_view_between(cursor->at, cursor->end), text);
}

irg_view mlir_take_line(mlir_cursor *cursor) {
  irg_view rest = irg_view_between(cursor->at, cursor->end);
  irg_view line = irg_view_split(&rest, '\n');
  if (rest.data > line.data + line.length) {
    cursor->line++;
    cursor->line_start = rest.data;
  }
  cursor->at = rest.data;
  return line;
}

// HLO's `/*index=5*/`. One that does not end soon, on its line, is taken for prose.
static bool skip_block_comment(mlir_cursor *cursor) {
  enum { LONGEST = 400 };
  const char *close =
      memmem(cursor->at + 2, IRG_MIN(cursor->end - cursor->at - 2, LONGEST), "*/", 2);
  if (!close || memchr(cursor->at, '\n', close - cursor->at)) return false;
  cursor->at = close + 2;
  return true;
}

char mlir_peek(mlir_cursor *cursor) {
  while (cursor->at < cursor->end) {
    char c = *cursor->at;
    if (c == ' ' || c == '\t' || c == '\r') {
      cursor->at++;
    } else if (c == '\n' || (c == '/' && looks_at(cursor, "//"))) {
      mlir_take_line(cursor);
    } else if (c == '/' && looks_at(cursor, "/*")) {
      if (!skip_block_comment(cursor)) return c;
    } else if (c == '\xC2' && looks_at(cursor, "\xC2\xA0")) {
      cursor->at += 2;  // Web pages indent with no-break spaces.
    } else {
      return c;
    }
  }
  return '\0';
}

irg_location mlir_location(mlir_cursor *cursor) {
  mlir_peek(cursor);
  return (irg_location){cursor->line,
                        (int32_t)IRG_MIN(cursor->at - cursor->line_start + 1, INT32_MAX)};
}

bool mlir_accept(mlir_cursor *cursor, const char *punctuation) {
  if (mlir_peek(cursor) != punctuation[0] || !looks_at(cursor, punctuation)) return false;
  cursor->at += strlen(punctuation);
  return true;
}

bool mlir_accept_word(mlir_cursor *cursor, const char *word) {
  if (mlir_peek(cursor) != word[0]) return false;
  mlir_cursor ahead = *cursor;
  if (!irg_view_is(mlir_take_word(&ahead), word)) return false;
  *cursor = ahead;
  return true;
}

irg_view mlir_take_word(mlir_cursor *cursor) {
  char first = mlir_peek(cursor);
  const char *begin = cursor->at;
  if (isalpha((unsigned char)first) || first == '_') {
    while (cursor->at < cursor->end && is_word_character(*cursor->at)) cursor->at++;
  }
  return irg_view_between(begin, cursor->at);
}

irg_view mlir_take_name(mlir_cursor *cursor, char sigil) {
  if (mlir_peek(cursor) != sigil) return (irg_view){cursor->at, 0};
  irg_view name = {++cursor->at, 0};
  if (looks_at(cursor, "\"") && mlir_take_string(cursor, &name)) return name;
  while (cursor->at < cursor->end &&
         (is_word_character(*cursor->at) || (*cursor->at == '-' && !looks_at(cursor, "->")))) {
    cursor->at++;
  }
  return irg_view_between(name.data, cursor->at);
}

irg_view mlir_take_number(mlir_cursor *cursor) {
  char first = mlir_peek(cursor);
  const char *begin = cursor->at;
  if (!isdigit((unsigned char)first) && first != '-' && first != '+') return (irg_view){begin, 0};
  for (cursor->at++; cursor->at < cursor->end; cursor->at++) {
    char c = *cursor->at;
    bool exponent_sign = (c == '-' || c == '+') && tolower((unsigned char)cursor->at[-1]) == 'e';
    if (!isalnum((unsigned char)c) && c != '.' && !exponent_sign) break;
  }
  return irg_view_between(begin, cursor->at);
}

bool mlir_take_string(mlir_cursor *cursor, irg_view *out_text) {
  if (mlir_peek(cursor) != '"') return false;
  const char *begin = cursor->at + 1;
  for (const char *from = begin;;) {
    const char *quote = memchr(from, '"', cursor->end - from);
    if (!quote || memchr(from, '\n', quote - from)) return false;
    const char *escapes = quote;
    while (escapes > begin && escapes[-1] == '\\') escapes--;
    from = quote + 1;
    if ((quote - escapes) % 2) continue;
    *out_text = irg_view_between(begin, quote);
    cursor->at = from;
    return true;
  }
}

bool mlir_skip_group(mlir_cursor *cursor) {
  static const char pairs[] = "(){}[]<>";
  char open = mlir_peek(cursor);
  const char *pair = open ? strchr(pairs, open) : NULL;
  if (!pair) return false;
  int64_t depth = 0;
  for (char c = open; c; c = mlir_peek(cursor)) {
    irg_view string;
    if (c == '"') {
      if (!mlir_take_string(cursor, &string)) mlir_take_line(cursor);
    } else if (!mlir_accept(cursor, "->")) {
      cursor->at++;
      depth += (c == open) - (c == pair[1]);
      if (depth == 0) return true;
    }
  }
  return false;
}

void mlir_describe_expected(mlir_cursor *cursor, const char *what, irg_error *error) {
  irg_text found = {0};
  if (mlir_peek(cursor)) {
    const char *end = cursor->at + 1;
    while (end < cursor->end && end - cursor->at < 40 && is_word_character(*end)) end++;
    irg_text_append(&found, "'");
    irg_text_append_printable(&found, irg_view_between(cursor->at, end));
  }
  irg_text_append(&found, found.length ? "'" : "the end of the text");
  irg_fail(error, "expected %s, but found %s", what, found.data);
  irg_error_locate(error, mlir_location(cursor));
  free(found.data);
}

bool mlir_require(mlir_cursor *cursor, const char *punctuation, irg_error *error) {
  if (mlir_accept(cursor, punctuation)) return true;
  char quoted[16];
  snprintf(quoted, sizeof quoted, "'%s'", punctuation);
  mlir_describe_expected(cursor, quoted, error);
  return false;
}
