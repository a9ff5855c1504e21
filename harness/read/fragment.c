#include "read/fragment.h"

#include "base/map.h"
#include "base/memory.h"
#include "read/hlo/hlo.h"
#include "read/mlir/mlir.h"

enum { MOST_SHOWN = 8 };

// A list for a message, which names only its first few items.
typedef struct {
  irg_text text;
  int count;
} listing;

typedef struct {
  irg_map known;  // Values and symbols, with their sigils, that are defined or already listed.
  listing values, functions, cut_lines;
  int op_count;
} survey;

static void list(listing *items, irg_view item) {
  if (items->count++ >= MOST_SHOWN) return;
  irg_text_format(&items->text, "%s%.*s", items->count > 1 ? ", " : "", IRG_VIEW_ARGS(item));
}

static void append_listing(irg_text *message, const char *before, listing *items,
                           const char *after) {
  if (items->count) irg_text_format(message, "%s%s", before, items->text.data);
  if (items->count > MOST_SHOWN)
    irg_text_format(message, " and %d more", items->count - MOST_SHOWN);
  if (items->count) irg_text_append(message, after);
  free(items->text.data);
}

// A name is defined before an op's `=`, or before a parameter's type in brackets. Returns whether
// the line ends with a bracket open that no region explains.
static bool survey_line(survey *found, irg_view line) {
  mlir_cursor cursor = mlir_cursor_on(line);
  bool in_results = mlir_peek(&cursor) == '%';
  bool has_parameters = irg_view_starts_with(line, "^") || irg_view_starts_with(line, "reducer");
  int depth = 0;
  found->op_count += in_results;
  for (char c = mlir_peek(&cursor); c; c = mlir_peek(&cursor)) {
    const char *start = cursor.at;
    if (c == '%' || c == '@') {
      mlir_take_name(&cursor, c);
      irg_view name = irg_view_between(start, cursor.at);
      bool defines = in_results || has_parameters || mlir_peek(&cursor) == '=';
      if (!defines && irg_map_get(&found->known, name) == IRG_ABSENT)
        list(c == '%' ? &found->values : &found->functions, name);
      irg_map_put(&found->known, name, true);
    } else if (!mlir_accept(&cursor, "->") && !mlir_take_string(&cursor, &(irg_view){0})) {
      in_results &= c != '=';
      depth += (c == '(' || c == '<' || c == '[' || c == '{') -
               (c == ')' || c == '>' || c == ']' || c == '}');
      cursor.at++;
    }
  }
  // The line that ends a region goes on with its op's attributes and types.
  bool ends_region = irg_view_starts_with(line, "})");
  return (irg_view_starts_with(line, "%") || ends_region) && depth + 2 * ends_region > 0 &&
         !irg_view_ends_with(line, "{");
}

static void describe(survey *found, irg_error *description) {
  irg_text message = {0};
  irg_text_format(
      &message,
      "this is a fragment: %d op%s with no function around, so no arguments and no results",
      found->op_count, found->op_count == 1 ? "" : "s");
  append_listing(&message, ". It lacks the values ", &found->values, "");
  append_listing(&message, ". It lacks the functions ", &found->functions, "");
  append_listing(&message, ". These lines are cut short: ", &found->cut_lines, "");
  irg_fail(description, "%s", message.data);
  free(message.data);
}

void irg_describe_fragment(mlir_cursor *cursor, irg_error *out_description) {
  irg_location start = mlir_location(cursor);
  survey found = {0};
  bool is_lazy_ir = false;
  do {
    char *number = irg_format("%d", cursor->line);
    irg_view line = irg_view_trim(mlir_take_line(cursor));
    is_lazy_ir |=
        irg_view_contains(line, " aten::") || irg_view_contains(line, " xla::device_data");
    if (survey_line(&found, line)) list(&found.cut_lines, irg_view_of(number));
    free(number);
  } while (mlir_peek(cursor) && !mlir_starts_item(*cursor) && !hlo_starts_module(*cursor));
  describe(&found, out_description);
  irg_map_free(&found.known);
  if (is_lazy_ir) {
    irg_unsupported(
        out_description,
        "this is torch_xla's lazy tensor IR, not HLO. Dump with XLA_SAVE_TENSORS_FMT=hlo");
  }
  irg_error_locate(out_description, start);
}
