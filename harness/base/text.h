// String views and a string builder.
#ifndef IRGATE_BASE_TEXT_H
#define IRGATE_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

// Borrowed bytes, not terminated.
typedef struct {
  const char *data;
  size_t length;
} irg_view;

// The arguments for "%.*s". The length is capped, because views of bad input end up in messages.
#define IRG_VIEW_ARGS(view) (int)IRG_MIN((view).length, 200), (view).data

irg_view irg_view_of(const char *text);
irg_view irg_view_between(const char *begin, const char *end);
irg_view irg_view_trim(irg_view view);
// At most `limit` bytes of its start, without cutting a UTF-8 character.
irg_view irg_view_head(irg_view view, size_t limit);
// As a string, to free.
char *irg_view_duplicate(irg_view view) __attribute__((returns_nonnull));
bool irg_view_equal(irg_view a, irg_view b);
bool irg_view_is(irg_view view, const char *text);
bool irg_view_starts_with(irg_view view, const char *prefix);
bool irg_view_ends_with(irg_view view, const char *suffix);
const char *irg_view_find(irg_view view, const char *needle);  // NULL if it is not there.
static inline bool irg_view_contains(irg_view view, const char *needle) {
  return irg_view_find(view, needle) != NULL;
}

// Removes `prefix` if the view starts with it.
bool irg_view_consume(irg_view *view, const char *prefix);

// Returns what precedes the first `separator`, or everything, and leaves the rest in `view`.
irg_view irg_view_split(irg_view *view, char separator);

// Whether `view` is one of the space-separated `words`.
bool irg_view_among(irg_view view, const char *words);

// Any name matches NULL. A name with brackets in it, copied from a report, matches itself.
bool irg_glob_matches(const char *glob, const char *name);

// Accepts a whole decimal integer in [low, high], and nothing else.
IRG_MUST_USE bool irg_parse_integer(const char *text, int64_t low, int64_t high,
                                    int64_t *out_value);
IRG_MUST_USE bool irg_view_to_integer(irg_view text, int64_t *out_value);

// A growing string. Zero-initialise it, and free `data`, which is terminated once it exists.
typedef struct {
  char *data;
  size_t length, capacity;
} irg_text;

// What it holds now. Its `data` is never NULL.
static inline irg_view irg_text_view(const irg_text *text) {
  return (irg_view){text->data ? text->data : "", text->length};
}

// Adds `length` bytes for the caller to fill.
char *irg_text_extend(irg_text *text, size_t length);
void irg_text_append(irg_text *text, const char *suffix);
void irg_text_append_view(irg_text *text, irg_view suffix);
void irg_text_format(irg_text *text, const char *format, ...) IRG_PRINTF(2, 3);

// Appends `view` as valid UTF-8 with no control characters but line feeds, so that users' text can
// neither break a JSON document nor drive a terminal. Other bytes become `\xNN`.
void irg_text_append_printable(irg_text *text, irg_view view);

// Appends `word` so that a POSIX shell reads it as one word, quoting it only if need be. What is
// appended is printable, so that it still works when it is copied from a report.
void irg_text_append_shell_word(irg_text *text, const char *word);

// The same for a path, which a program must not take for an option.
void irg_text_append_shell_path(irg_text *text, const char *path);

// Hands over the string, never NULL, and empties the builder.
char *irg_text_take(irg_text *text) __attribute__((returns_nonnull));

#endif
