#include "read/relocate.h"

#include <string.h>

typedef IRG_VECTOR(irg_location) place_list;  // By line of the lowered text, from 0.

// An op with a region has its location at its end, so a line without one takes the next.
static place_list find_places(irg_view text, const char *source_name) {
  char *marker = irg_format("\"%s\":", source_name);
  place_list places = {0};
  IRG_PUSH(places, (irg_location){0});
  while (text.length) {
    irg_view line = irg_view_trim(irg_view_split(&text, '\n'));
    bool is_label = irg_view_starts_with(line, "^");  // Its locations are those of its arguments.
    const char *found = is_label ? NULL : irg_view_find(line, marker);
    char *end = NULL;
    irg_location place = {found ? (int32_t)strtol(found + strlen(marker), &end, 10) : 0, 1};
    if (end && *end == ':') place.column = (int32_t)strtol(end + 1, NULL, 10);
    IRG_PUSH(places, place);
  }
  for (int line = places.count - 2; line > 0; line--) {
    if (places.items[line].line == 0) places.items[line] = places.items[line + 1];
  }
  free(marker);
  return places;
}

// Nobody else has seen the module yet, so it may still change.
static void move(const place_list *places, const irg_location *location) {
  bool is_known = location->line > 0 && location->line < places->count;
  *(irg_location *)location = is_known ? places->items[location->line] : (irg_location){0};
}

static bool move_op(const irg_op *op, void *places) {
  move(places, &op->location);
  return true;
}

void irg_relocate_modules(irg_document *document, const char *source_name) {
  place_list places = find_places(irg_text_view(&document->text), source_name);
  for (int m = 0; m < document->modules.count; m++) {
    const irg_found_module *found = &document->modules.items[m];
    if (found->failure) move(&places, &found->failure->location);
    for (int f = 0; found->module && f < found->module->functions.count; f++) {
      const irg_function *function = found->module->functions.items[f];
      move(&places, &function->location);
      if (function->failure) move(&places, &function->failure->location);
      irg_region_walk(&function->body, move_op, &places);
    }
  }
  free(places.items);
}
