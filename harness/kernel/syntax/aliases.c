#include "kernel/syntax/aliases.h"

#include <string.h>

#include "kernel/syntax/attributes.h"

enum { DEEPEST = 16, MOST_EXPANDED_BYTES = 64 << 20 };

static void read_definitions(gpu_aliases *aliases) {
  while (aliases->unread.length) {
    mlir_cursor line = mlir_cursor_on(irg_view_split(&aliases->unread, '\n'));
    irg_view name = mlir_take_name(&line, '#');
    if (!name.length || !mlir_accept(&line, "=")) continue;
    irg_map_put(&aliases->places, name, aliases->definitions.count);
    IRG_PUSH(aliases->definitions, gpu_take_item(&line));
  }
}

static bool expand(gpu_aliases *aliases, irg_view text, int depth, irg_text *expansion) {
  aliases->expanded_bytes += text.length + 1;
  IRG_TRY(depth < DEEPEST && aliases->expanded_bytes < MOST_EXPANDED_BYTES);
  for (const char *sigil = NULL; (sigil = memchr(text.data, '#', text.length));) {
    mlir_cursor cursor = mlir_cursor_on(irg_view_between(sigil, text.data + text.length));
    irg_view name = mlir_take_name(&cursor, '#');
    const char *end = cursor.at;
    bool is_dialect = irg_view_contains(name, ".") || (end < cursor.end && *end == '<');
    if (!is_dialect) read_definitions(aliases);
    int place = is_dialect ? IRG_ABSENT : irg_map_get(&aliases->places, name);
    irg_text_append_view(expansion, irg_view_between(text.data, place == IRG_ABSENT ? end : sigil));
    if (place != IRG_ABSENT) {
      IRG_TRY(expand(aliases, aliases->definitions.items[place], depth + 1, expansion));
    }
    text = irg_view_between(end, cursor.end);
  }
  irg_text_append_view(expansion, text);
  return true;
}

bool gpu_expand_aliases(gpu_aliases *aliases, irg_arena *arena, irg_view *text, irg_error *error) {
  if (!irg_view_contains(*text, "#")) return true;
  irg_text expansion = {0};
  bool ok = expand(aliases, *text, 0, &expansion);
  if (ok)
    *text =
        (irg_view){irg_arena_copy(arena, expansion.data, expansion.length, 1), expansion.length};
  free(expansion.data);
  return ok || irg_fail(error, "the aliases nest more than %d deep, or come to more than %d MiB",
                        DEEPEST, MOST_EXPANDED_BYTES >> 20);
}

void gpu_aliases_free(gpu_aliases *aliases) {
  irg_map_free(&aliases->places);
  free(aliases->definitions.items);
}
