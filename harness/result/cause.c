#include "result/cause.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { LONGEST_CAUSE = 120 };

bool irg_cause_matches(const char *cause, const char *message) {
  irg_view rest = irg_view_of(message);
  for (irg_view parts = irg_view_of(cause); parts.length;) {
    irg_view part = irg_view_split(&parts, '*');
    const char *found = memmem(rest.data, rest.length, part.data, part.length);
    if (!found) return false;
    rest = irg_view_between(found + part.length, rest.data + rest.length);
  }
  return true;
}

bool irg_cause_matches_across_cases(const char *cause, const char *message) {
  if (strstr(cause, "output * (")) return true;
  char *loose = irg_duplicate(cause);
  for (char *word = loose; *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    if (strcspn(word, "0123456789") < length) memset(word, '*', length);
    word += length;
  }
  bool matches = irg_cause_matches(loose, message);
  free(loose);
  return matches;
}

// A tool's own diagnosis says more than the line that reports its exit.
static const char *find_diagnosis(const char *message) {
  const char *start = strstr(message, "Assertion ");
  const char *diagnosis = strcasestr(message, "error: ");
  if (!start) start = diagnosis ? diagnosis + strlen("error: ") : message;
  return start + strspn(start, " \n");
}

static irg_view telling_line(const char *message, irg_cause_scope scope) {
  const char *start = scope == IRG_CAUSE_OF_ONE_CASE ? find_diagnosis(message) : message;
  const char *end = strchrnul(start, '\n');
  // A diagnostic that was passed on has gained a place at each step.
  static const char marker[] = ": error: ";
  for (const char *inner; (inner = memmem(start, end - start, marker, strlen(marker)));) {
    start = inner + strlen(marker);
  }
  return irg_view_between(start, end);
}

static bool is_word_byte(char c) { return isalnum((unsigned char)c) || c == '_' || (c & 0x80); }

// The length of the path or number that starts at `at`, or 0. "f32" is neither.
static size_t varying_length(const char *line, const char *at, irg_cause_scope scope) {
  if (scope == IRG_CAUSE_ACROSS_CASES) {
    bool is_in_word = at > line && isalnum((unsigned char)at[-1]);
    return isdigit((unsigned char)*at) && !is_in_word ? strspn(at, "0123456789x") : 0;
  }
  if (at > line && is_word_byte(at[-1])) return 0;
  size_t word = strcspn(at, " \n'\"`()<>,");
  const char *colon = memchr(at, ':', word);
  bool is_place = colon && isdigit((unsigned char)colon[1]) && memchr(at, '.', colon - at);
  if (is_place || memchr(at, '/', word)) return word;
  if (!isdigit((unsigned char)at[*at == '-'])) return 0;
  char *end = NULL;
  (void)strtod(at, &end);
  return is_word_byte(*end) ? 0 : (size_t)(end - at);
}

char *irg_cause_of(const char *message, irg_cause_scope scope) {
  irg_view line = telling_line(message, scope);
  irg_text cause = {0};
  for (const char *at = line.data; at < line.data + line.length;) {
    size_t slack = *at == ' ' ? 0 : LONGEST_CAUSE / 2;  // Better to stop between words.
    bool is_full = scope == IRG_CAUSE_OF_ONE_CASE && cause.length >= LONGEST_CAUSE + slack;
    if (is_full && (*at & 0xC0) != 0x80) break;
    size_t varying = varying_length(line.data, at, scope);
    *irg_text_extend(&cause, 1) = (char)(varying ? '*' : *at);
    at += varying ? varying : 1;
  }
  while (cause.length && strchr("* ", cause.data[cause.length - 1])) cause.data[--cause.length] = 0;
  return irg_text_take(&cause);
}
