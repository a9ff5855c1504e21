// Attributes as they are written, parsed into a tree that knows nothing of ops.
#include <inttypes.h>
#include <stdio.h>

#include "ir/geometry.h"
#include "read/mlir/parser.h"

mlir_attribute *mlir_add_item(mlir_parser *parser, mlir_attribute *parent, irg_view name) {
  mlir_attribute *item = IRG_ARENA_NEW(&parser->scratch, mlir_attribute, 1);
  item->name = name;
  item->location = parent->location;
  *(parent->last ? &parent->last->next : &parent->first) = item;
  return parent->last = item;
}

void mlir_add_integer(mlir_parser *parser, mlir_attribute *parent, const char *name,
                      int64_t value) {
  char digits[24];
  int length = sprintf(digits, "%" PRId64, value);
  mlir_attribute *item = mlir_add_item(parser, parent, irg_view_of(name));
  item->kind = MLIR_NUMBER;
  item->text = irg_view_of(irg_arena_text(&parser->scratch, digits, length));
}

mlir_attribute *mlir_add_list(mlir_parser *parser, mlir_attribute *parent, const char *name) {
  mlir_attribute *list = mlir_add_item(parser, parent, irg_view_of(name));
  list->kind = MLIR_LIST;
  return list;
}

mlir_attribute *mlir_take_item(mlir_attribute *parent, const char *names) {
  mlir_attribute *previous = NULL;
  for (mlir_attribute *item = parent->first; item; previous = item, item = item->next) {
    if (!irg_view_among(item->name.length ? item->name : irg_view_of("-"), names)) continue;
    *(previous ? &previous->next : &parent->first) = item->next;
    if (parent->last == item) parent->last = previous;
    return item;
  }
  return NULL;
}

static bool parse_items(mlir_parser *parser, const char *closer, mlir_attribute *list) {
  list->kind = MLIR_LIST;
  while (!mlir_accept(&parser->cursor, closer)) {
    IRG_TRY(mlir_parse_attribute(parser, true, mlir_add_item(parser, list, (irg_view){0})));
    if (!mlir_accept(&parser->cursor, ",")) return mlir_expect(parser, closer);
  }
  return true;
}

static bool parse_entries(mlir_parser *parser, const char *closer, mlir_attribute *dictionary) {
  mlir_cursor *cursor = &parser->cursor;
  dictionary->kind = MLIR_DICTIONARY;
  while (!mlir_accept(cursor, closer)) {
    irg_location location = mlir_location(cursor);
    irg_view name = mlir_take_word(cursor);
    if (name.length == 0 && !mlir_take_string(cursor, &name))
      return mlir_expected(parser, "an attribute's name");
    mlir_attribute *entry = mlir_add_item(parser, dictionary, name);
    if (mlir_accept(cursor, "=")) IRG_TRY(mlir_parse_attribute(parser, true, entry));
    entry->location = location;
    if (!mlir_accept(cursor, ",")) return mlir_expect(parser, closer);
  }
  return true;
}

// Recent MLIR prints a pretty op's properties as `<name = value, ...>`.
static bool starts_bare_properties(mlir_cursor ahead) {
  return mlir_accept(&ahead, "<") && mlir_take_word(&ahead).length && mlir_accept(&ahead, "=");
}

bool mlir_parse_dictionary(mlir_parser *parser, mlir_attribute *dictionary) {
  if (starts_bare_properties(parser->cursor)) {
    return mlir_expect(parser, "<") && parse_entries(parser, ">", dictionary) &&
           (!mlir_accept(&parser->cursor, "{") || parse_entries(parser, "}", dictionary));
  }
  if (mlir_accept(&parser->cursor, "<{"))
    return parse_entries(parser, "}", dictionary) && mlir_expect(parser, ">");
  return !mlir_accept(&parser->cursor, "{") || parse_entries(parser, "}", dictionary);
}

// One operand's `[b, 0, 1, f]`. `keys` are those of its two letters, then of its digits.
static bool parse_layout(mlir_parser *parser, const char letters[2], const irg_key keys[3],
                         mlir_attribute *dictionary) {
  mlir_cursor *cursor = &parser->cursor;
  irg_location location = mlir_location(cursor);
  int64_t places[2 + IRG_MAX_RANK] = {0};
  unsigned seen = 0;
  int rank = 0;
  IRG_TRY(mlir_expect(parser, "["));
  do {
    int64_t slot = mlir_peek(cursor) == letters[1];
    if (mlir_peek(cursor) == letters[slot]) {
      cursor->at++;
    } else {
      IRG_TRY(mlir_parse_integer(parser, &slot));
      slot = IRG_CLAMP(slot, 0, IRG_MAX_RANK - 1) + 2;
    }
    seen |= 1U << slot;
    places[slot] = rank++;
  } while (rank < IRG_MAX_RANK && mlir_accept(cursor, ","));
  if (rank < 2 || seen != (1U << rank) - 1) {
    return mlir_fail_at(parser, location, "a layout needs %c, %c and each spatial dimension once",
                        letters[0], letters[1]);
  }
  mlir_add_integer(parser, dictionary, irg_keys[keys[0]].name, places[0]);
  mlir_add_integer(parser, dictionary, irg_keys[keys[1]].name, places[1]);
  mlir_attribute *spatial = mlir_add_list(parser, dictionary, irg_keys[keys[2]].name);
  for (int i = 2; i < rank; i++) mlir_add_integer(parser, spatial, "", places[i]);
  return mlir_expect(parser, "]");
}

bool mlir_parse_convolution_layout(mlir_parser *parser, mlir_attribute *dictionary) {
  dictionary->kind = MLIR_DICTIONARY;
  return parse_layout(parser, "bf", irg_convolution_labels[0], dictionary) &&
         mlir_expect(parser, "x") &&
         parse_layout(parser, "io", irg_convolution_labels[1], dictionary) &&
         mlir_expect(parser, "->") &&
         parse_layout(parser, "bf", irg_convolution_labels[2], dictionary);
}

// Keeps the text of what we need not understand, or understand only as an enum.
static bool parse_other(mlir_parser *parser, mlir_attribute *attribute) {
  const char *begin = parser->cursor.at + 1;
  attribute->kind = MLIR_OTHER;
  IRG_TRY(mlir_expect_group(parser));
  attribute->text = irg_view_between(begin, parser->cursor.at - 1);
  return true;
}

static bool parse_dialect_attribute(mlir_parser *parser, mlir_attribute *attribute) {
  mlir_cursor *cursor = &parser->cursor;
  irg_view name = mlir_take_name(cursor, '#');
  if (cursor->at == cursor->end || *cursor->at != '<') {
    int alias = irg_map_get(&parser->attribute_aliases, name);
    mlir_attribute meaning = alias == IRG_ABSENT
                                 ? (mlir_attribute){.kind = MLIR_OTHER, .text = name}
                                 : *parser->aliased_attributes.items[alias];
    meaning.name = attribute->name;
    meaning.location = attribute->location;
    *attribute = meaning;
    return true;
  }
  irg_view mnemonic = attribute->mnemonic = name;
  if (!irg_view_among(irg_view_split(&mnemonic, '.'), "stablehlo mhlo chlo"))
    return parse_other(parser, attribute);
  if (irg_view_is(mnemonic, "bounds"))
    return mlir_expect(parser, "<") && parse_items(parser, ">", attribute);
  if (irg_view_is(mnemonic, "type_extensions")) {
    return mlir_expect(parser, "<") && mlir_expect(parser, "bounds") && mlir_expect(parser, "=") &&
           mlir_expect(parser, "[") && parse_items(parser, "]", attribute) &&
           mlir_expect(parser, ">");
  }
  if (!irg_view_among(mnemonic,
                      "conv dot dot_algorithm ragged_dot gather scatter channel_handle")) {
    return parse_other(parser, attribute);
  }
  IRG_TRY(mlir_expect(parser, "<"));
  if (mlir_peek(cursor) == '[')
    return mlir_parse_convolution_layout(parser, attribute) && mlir_expect(parser, ">");
  mlir_accept_word(cursor, "raw");
  return parse_entries(parser, ">", attribute);
}

static bool parse_after_word(mlir_parser *parser, irg_view word, mlir_attribute *attribute) {
  mlir_cursor *cursor = &parser->cursor;
  if (irg_view_among(word, "dense dense_resource opaque"))
    return mlir_parse_elements(parser, word, attribute);
  if (irg_view_is(word, "array")) {
    IRG_TRY(mlir_expect(parser, "<"));
    mlir_take_word(cursor);
    mlir_accept(cursor, ":");
    return parse_items(parser, ">", attribute);
  }
  if (cursor->at < cursor->end && (*cursor->at == '<' || *cursor->at == '('))
    return parse_other(parser, attribute);
  attribute->kind = irg_view_is(word, "unit") ? MLIR_UNIT : MLIR_WORD;
  attribute->text = word;
  return true;
}

static bool parse_type_items(mlir_parser *parser, mlir_attribute *list) {
  irg_types types = {0};
  bool ok = mlir_parse_type_group(parser, &types);
  for (int i = 0; i < types.count; i++)
    mlir_add_item(parser, list, (irg_view){0})->type = types.items[i];
  free(types.items);
  return ok;
}

static bool parse_function_type(mlir_parser *parser, mlir_attribute *attribute) {
  attribute->kind = MLIR_FUNCTION_TYPE;
  return parse_type_items(parser, mlir_add_item(parser, attribute, (irg_view){0})) &&
         mlir_expect(parser, "->") &&
         parse_type_items(parser, mlir_add_item(parser, attribute, (irg_view){0}));
}

static bool parse_untyped(mlir_parser *parser, mlir_attribute *attribute) {
  mlir_cursor *cursor = &parser->cursor;
  switch (mlir_peek(cursor)) {
    case '[': return mlir_expect(parser, "[") && parse_items(parser, "]", attribute);
    case '{': return mlir_parse_dictionary(parser, attribute);
    case '<': return mlir_expect(parser, "<") && parse_entries(parser, ">", attribute);
    case '#': return parse_dialect_attribute(parser, attribute);
    case '(': return parse_function_type(parser, attribute);
    case '!': attribute->kind = MLIR_OTHER; return mlir_parse_type(parser, &attribute->type);
    case '?': attribute->kind = MLIR_OTHER; return mlir_expect(parser, "?");
    case '"':
      attribute->kind = MLIR_WORD;
      return mlir_take_string(cursor, &attribute->text) ||
             mlir_fail_at(parser, attribute->location, "this string does not end on its line");
    case '@':
      attribute->kind = MLIR_SYMBOL;
      do {
        attribute->text = mlir_take_name(cursor, '@');
      } while (mlir_accept(cursor, "::"));
      return true;
    default: break;
  }
  attribute->kind = MLIR_NUMBER;
  attribute->text = mlir_take_number(cursor);
  if (attribute->text.length) return true;
  irg_view word = mlir_take_word(cursor);
  return word.length ? parse_after_word(parser, word, attribute)
                     : mlir_expected(parser, "an attribute");
}

bool mlir_parse_attribute(mlir_parser *parser, bool typed, mlir_attribute *attribute) {
  attribute->location = mlir_location(&parser->cursor);
  IRG_TRY(mlir_descend(parser) && parse_untyped(parser, attribute));
  parser->nesting--;
  bool takes_type = typed && (attribute->kind == MLIR_NUMBER || attribute->kind == MLIR_OTHER);
  return !takes_type || !mlir_accept(&parser->cursor, ":") ||
         mlir_parse_type(parser, &attribute->type);
}
