#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

irg_view irg_view_of(const char *text) { return (irg_view){text, strlen(text)}; }

irg_view irg_view_between(const char *begin, const char *end) {
  return (irg_view){begin, (size_t)(end - begin)};
}

irg_view irg_view_trim(irg_view view) {
  while (view.length && isspace((unsigned char)view.data[0])) view.data++, view.length--;
  while (view.length && isspace((unsigned char)view.data[view.length - 1])) view.length--;
  return view;
}

irg_view irg_view_head(irg_view view, size_t limit) {
  if (view.length <= limit) return view;
  while (limit > 0 && (view.data[limit] & 0xC0) == 0x80) limit--;
  return (irg_view){view.data, limit};
}

char *irg_view_duplicate(irg_view view) { return irg_format("%.*s", (int)view.length, view.data); }

bool irg_view_equal(irg_view a, irg_view b) {
  return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

bool irg_view_is(irg_view view, const char *text) {
  return irg_view_equal(view, irg_view_of(text));
}

bool irg_view_starts_with(irg_view view, const char *prefix) {
  size_t length = strlen(prefix);
  return length <= view.length && irg_view_is((irg_view){view.data, length}, prefix);
}

bool irg_view_ends_with(irg_view view, const char *suffix) {
  size_t length = strlen(suffix);
  return length <= view.length && memcmp(view.data + view.length - length, suffix, length) == 0;
}

const char *irg_view_find(irg_view view, const char *needle) {
  return view.length ? memmem(view.data, view.length, needle, strlen(needle)) : NULL;
}

bool irg_view_consume(irg_view *view, const char *prefix) {
  if (!irg_view_starts_with(*view, prefix)) return false;
  *view = irg_view_between(view->data + strlen(prefix), view->data + view->length);
  return true;
}

irg_view irg_view_split(irg_view *view, char separator) {
  if (view->length == 0) return *view;
  const char *end = view->data + view->length;
  const char *found = memchr(view->data, separator, view->length);
  irg_view head = irg_view_between(view->data, found ? found : end);
  *view = irg_view_between(found ? found + 1 : end, end);
  return head;
}

bool irg_view_among(irg_view view, const char *words) {
  for (irg_view rest = irg_view_of(words); rest.length;) {
    if (irg_view_equal(irg_view_split(&rest, ' '), view)) return true;
  }
  return false;
}

bool irg_glob_matches(const char *glob, const char *name) {
  return !glob || strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

bool irg_parse_integer(const char *text, int64_t low, int64_t high, int64_t *out_value) {
  char *end = NULL;
  errno = 0;
  long long value = strtoll(text, &end, 10);
  if (errno || end == text || *end || value < low || value > high) return false;
  *out_value = value;
  return true;
}

bool irg_view_to_integer(irg_view text, int64_t *out_value) {
  char digits[24] = {0};
  if (text.length == 0 || text.length >= sizeof digits) return false;
  memcpy(digits, text.data, text.length);
  return irg_parse_integer(digits, INT64_MIN, INT64_MAX, out_value);
}

char *irg_text_extend(irg_text *text, size_t length) {
  if (!text->data || text->length + length >= text->capacity) {
    text->capacity = IRG_MAX(2 * text->capacity, text->length + length + 64);
    char *larger = irg_allocate(text->capacity, 1);
    if (text->data) memcpy(larger, text->data, text->length);
    free(text->data);
    text->data = larger;
  }
  text->length += length;
  text->data[text->length] = '\0';
  return text->data + text->length - length;
}

void irg_text_append_view(irg_text *text, irg_view suffix) {
  char *destination = irg_text_extend(text, suffix.length);
  if (suffix.length) memcpy(destination, suffix.data, suffix.length);
}

void irg_text_append(irg_text *text, const char *suffix) {
  irg_text_append_view(text, irg_view_of(suffix));
}

void irg_text_format(irg_text *text, const char *format, ...) {
  va_list arguments;
  va_list again;
  va_start(arguments, format);
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, arguments);
  if (length > 0) vsnprintf(irg_text_extend(text, length), (size_t)length + 1, format, again);
  va_end(again);
  va_end(arguments);
}

// The length of the printable character that starts `bytes`, or 0.
static size_t printable_length(const unsigned char *bytes, size_t available) {
  if (bytes[0] < 0x80) return bytes[0] == '\n' || (bytes[0] >= ' ' && bytes[0] != 0x7F);
  size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
  if (bytes[0] < 0xC2 || bytes[0] > 0xF4 || length > available) return 0;
  uint32_t code = bytes[0] & (0x7FU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3F);
  }
  static const uint32_t least[] = {[2] = 0xA0, [3] = 0x800, [4] = 0x10000};
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void irg_text_append_printable(irg_text *text, irg_view view) {
  const unsigned char *bytes = (const unsigned char *)view.data;
  for (size_t i = 0; i < view.length;) {
    size_t length = printable_length(bytes + i, view.length - i);
    if (length) {
      irg_text_append_view(text, (irg_view){view.data + i, length});
      i += length;
    } else {
      irg_text_format(text, "\\x%02X", bytes[i++]);
    }
  }
}

char *irg_text_take(irg_text *text) {
  char *data = text->data ? text->data : irg_duplicate("");
  *text = (irg_text){0};
  return data;
}

static void append_quoted(irg_text *text, irg_view word) {
  irg_text_append(text, "'");
  for (const char *at = word.data; at < word.data + word.length; at++) {
    irg_text_append_view(text, *at == '\'' ? irg_view_of("'\\''") : (irg_view){at, 1});
  }
  irg_text_append(text, "'");
}

static bool is_one_printable_line(irg_view word) {
  for (size_t i = 0, length = 0; i < word.length; i += length) {
    length = printable_length((const unsigned char *)word.data + i, word.length - i);
    IRG_TRY(length && word.data[i] != '\n');
  }
  return true;
}

// Reports would show such bytes as \xNN, which no shell turns back, and dash has no $'...'.
static void append_through_printf(irg_text *text, irg_view word) {
  irg_text_append(text, "\"$(printf '");
  for (size_t i = 0; i < word.length; i++) {
    unsigned char byte = word.data[i];
    bool is_safe = byte >= ' ' && byte < 0x7F && !strchr("%\\'!", byte) && (i || byte != '-');
    irg_text_format(text, is_safe ? "%c" : "\\%03o", byte);
  }
  irg_text_append(text, "')\"");
}

void irg_text_append_shell_word(irg_text *text, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  irg_view head = irg_view_of(word);
  if (head.length && strspn(word, plain) == head.length) {
    irg_text_append(text, word);
  } else if (is_one_printable_line(head)) {
    append_quoted(text, head);
  } else {
    while (irg_view_ends_with(head, "\n")) head.length--;  // $(...) would drop these.
    append_through_printf(text, head);
    if (word[head.length]) append_quoted(text, irg_view_of(word + head.length));
  }
}

void irg_text_append_shell_path(irg_text *text, const char *path) {
  if (path[0] == '-') irg_text_append(text, "./");
  irg_text_append_shell_word(text, path);
}
