#include "triage/printed_ir.h"

#include <string.h>

#include "base/memory.h"

irg_view irg_symbol_in(irg_view line) {
  const char *at = irg_view_find(line, "@");
  const char *end = at;
  while (end && end < line.data + line.length && !strchr("( \r", *end)) end++;
  return at ? irg_view_between(at, end) : irg_view_of("");
}

// IREE turns one into the other.
static bool is_same_kind(irg_view a, irg_view b) {
  return irg_view_equal(a, b) || (irg_view_ends_with(a, ".func") && irg_view_ends_with(b, ".func"));
}

// The printer closes an op at the indentation at which it opened it.
irg_view irg_find_definition(irg_view module, irg_view kind, irg_view symbol) {
  while (module.length) {
    irg_view first = irg_view_split(&module, '\n');
    irg_view words = irg_view_trim(first);
    size_t indentation = words.data - first.data;
    bool has_body = irg_view_ends_with(words, "{");
    if (!is_same_kind(irg_view_split(&words, ' '), kind) ||
        !irg_view_equal(irg_symbol_in(words), symbol))
      continue;
    irg_view last = first;
    while (has_body && module.length) {
      last = irg_view_split(&module, '\n');
      if (last.length > indentation && last.data[indentation] == '}') break;
    }
    return irg_view_between(first.data, last.data + last.length);
  }
  return irg_view_of("");
}

static void append_indented(irg_text *text, irg_view lines, int indentation) {
  while (lines.length) {
    irg_view line = irg_view_split(&lines, '\n');
    irg_text_format(text, "%*s", indentation, "");
    irg_text_append_view(text, line);
    if (lines.length) irg_text_append(text, "\n");
  }
}

void irg_replace_definition(irg_text *module, irg_view kind, irg_view symbol, irg_view definition) {
  irg_view all = irg_text_view(module);
  const char *end = all.data + all.length;
  irg_view old = irg_find_definition(all, kind, symbol);
  irg_text spliced = {0};
  irg_text_append_view(&spliced, old.length ? irg_view_between(all.data, old.data) : all);
  append_indented(&spliced, definition, (int)(irg_view_trim(old).data - old.data));
  irg_text_append_view(
      &spliced, old.length ? irg_view_between(old.data + old.length, end) : irg_view_of("\n"));
  free(module->data);
  *module = spliced;
}

static const char *end_of_group(const char *open, const char *end) {
  int depth = 0;
  for (bool in_string = false; open < end && *open != '\n'; open++) {
    in_string ^= *open == '"' && open[-1] != '\\';
    if (in_string) continue;
    depth += (*open == '{' || *open == '(') - (*open == '}' || *open == ')');
    if (depth == 0) return open + 1;
  }
  return open;
}

char *irg_without_places(irg_view text) {
  static const char *const starts[] = {", metadata={", " loc("};
  irg_text plain = {0};
  while (text.length) {
    irg_view line = irg_view_split(&text, '\n');
    if (irg_view_starts_with(line, "#loc")) continue;
    for (int i = 0; i < IRG_COUNT_OF(starts); i++) {
      for (const char *found; (found = irg_view_find(line, starts[i]));) {
        const char *end = line.data + line.length;
        irg_text_append_view(&plain, irg_view_between(line.data, found));
        line = irg_view_between(end_of_group(found + strlen(starts[i]) - 1, end), end);
      }
    }
    irg_text_append_view(&plain, line);
    irg_text_append(&plain, "\n");
  }
  return irg_text_take(&plain);
}
