// A place in MLIR text, and its tokens. There is no token stream: what `2x3xf32` or `a-b` is
// depends on who asks. Every function skips white space and comments first.
#ifndef IRGATE_READ_MLIR_CURSOR_H
#define IRGATE_READ_MLIR_CURSOR_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
  const char *at, *end;
  const char *line_start;
  int32_t line;
} mlir_cursor;

static inline mlir_cursor mlir_cursor_on(irg_view text) {
  return (mlir_cursor){text.data, text.data + text.length, text.data, 1};
}

// The next character, or 0 at the end.
char mlir_peek(mlir_cursor *cursor);
irg_location mlir_location(mlir_cursor *cursor);

// Returns the rest of the line, white space included, and moves to the next.
irg_view mlir_take_line(mlir_cursor *cursor);

// These consume the token only if it is next.
bool mlir_accept(mlir_cursor *cursor, const char *punctuation);
bool mlir_accept_word(mlir_cursor *cursor, const char *word);

// These return an empty view if no such token is next.
irg_view mlir_take_word(mlir_cursor *cursor);              // stablehlo.add
irg_view mlir_take_name(mlir_cursor *cursor, char sigil);  // %0, @"a b": without sigil or quotes
irg_view mlir_take_number(mlir_cursor *cursor);            // -1.5e+3, 0x7F

// Gives what stands between the quotes, escapes as they are.
bool mlir_take_string(mlir_cursor *cursor, irg_view *out_text);

// Skips from the bracket that is next to its partner. Fails if the text ends first.
bool mlir_skip_group(mlir_cursor *cursor);

// These fail with "expected WHAT, but found ...", at the cursor.
void mlir_describe_expected(mlir_cursor *cursor, const char *what, irg_error *error);
IRG_MUST_USE bool mlir_require(mlir_cursor *cursor, const char *punctuation, irg_error *error);

#endif
