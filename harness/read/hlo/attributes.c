// From the text of an instruction's attributes to the keys of the op table.
#include <math.h>
#include <string.h>
#include <strings.h>

#include "read/hlo/parser.h"

typedef IRG_VECTOR(int64_t) integers;

// HLO's names where they are not StableHLO's. One name may stand for a different key in each op.
static const struct {
  const char *name;
  irg_key key;
} other_names[] = {
    {"dimensions", IRG_ATTR_DIMENSION},
    {"dimensions", IRG_ATTR_BROADCAST_DIMENSIONS},
    {"dimensions", IRG_ATTR_PERMUTATION},
    {"dimensions", IRG_ATTR_ALL_GATHER_DIM},
    {"dimensions", IRG_ATTR_SCATTER_DIMENSION},
    {"dimensions", IRG_ATTR_SPLIT_DIMENSION},
    {"lhs_batch_dims", IRG_ATTR_LHS_BATCHING},
    {"rhs_batch_dims", IRG_ATTR_RHS_BATCHING},
    {"lhs_contracting_dims", IRG_ATTR_LHS_CONTRACTING},
    {"rhs_contracting_dims", IRG_ATTR_RHS_CONTRACTING},
    {"lhs_ragged_dims", IRG_ATTR_LHS_RAGGED},
    {"rhs_group_dims", IRG_ATTR_RHS_GROUP},
    {"operand_precision", IRG_ATTR_PRECISION},
    {"dynamic_slice_sizes", IRG_ATTR_SLICE_SIZES},
    {"direction", IRG_ATTR_DIRECTION},
    {"type", IRG_ATTR_COMPARE_TYPE},
    {"algorithm", IRG_ATTR_RNG_ALGORITHM},
    {"distribution", IRG_ATTR_RNG_DISTRIBUTION},
    {"channel_id", IRG_ATTR_CHANNEL_ID},
};

// Those that have a grammar of their own, and stand for several keys.
static const struct {
  const char *name;
  bool (*convert)(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text);
} composites[] = {{"slice", hlo_convert_slice},
                  {"padding", hlo_convert_padding},
                  {"window", hlo_convert_window},
                  {"dim_labels", hlo_convert_labels}};

static bool leaves_values_alone(irg_view name) {
  return irg_view_among(
      name,
      "metadata sharding frontend_attributes backend_config control-predecessors statistics origin "
      "parameter_replication kind constrain_layout operand_layout_constraints "
      "output_to_operand_aliasing "
      "result_accuracy cross_program_prefetch_index async_execution_thread is_composite "
      "api_version "
      "custom_call_has_side_effect infeed_config outfeed_config outfeed_shape domain schedule");
}

bool hlo_take_attribute(hlo_parser *parser, const char *name, irg_view *out_text) {
  for (int i = 0; i < parser->attributes.count; i++) {
    hlo_attribute *attribute = &parser->attributes.items[i];
    if (!irg_view_is(attribute->name, name)) continue;
    attribute->is_taken = true;
    *out_text = attribute->text;
    return true;
  }
  return false;
}

void hlo_set_list(hlo_parser *parser, irg_key key, const int64_t *items, int count) {
  IRG_PUSH(parser->converted, irg_module_list(parser->module, key, items, count));
}

void hlo_set_default(hlo_parser *parser, irg_key key, int64_t value) {
  irg_op so_far = {.attribute_count = parser->converted.count,
                   .attributes = parser->converted.items};
  if (!irg_op_attribute(&so_far, key)) hlo_set_list(parser, key, &value, 1);
}

// An integer, a boolean, or one of the key's words, which HLO may write as `rng_philox`.
static bool take_item(mlir_cursor *text, irg_key key, int64_t *out_item) {
  const char *const *words = irg_key_spelling(key)->words;
  irg_view word = mlir_take_word(text);
  if (!words[0]) {
    *out_item = irg_view_is(word, "true");
    return word.length ? irg_view_among(word, "true false") : hlo_take_integer(text, out_item);
  }
  irg_view_consume(&word, "rng_");
  for (*out_item = 0; words[*out_item]; ++*out_item) {
    if (strlen(words[*out_item]) == word.length &&
        strncasecmp(words[*out_item], word.data, word.length) == 0)
      return true;
  }
  return false;
}

// One item, or any number in braces.
static bool take_items(mlir_cursor *text, irg_key key, integers *items) {
  bool braced = mlir_accept(text, "{");
  if (braced && mlir_accept(text, "}")) return true;
  do {
    int64_t item = 0;
    IRG_TRY(take_item(text, key, &item));
    IRG_PUSH(*items, item);
  } while (braced && mlir_accept(text, ","));
  return !braced || mlir_accept(text, "}");
}

// `{{0,1},{2,3}}`
static bool take_rows(mlir_cursor *text, irg_key key, integers *items, int *columns) {
  IRG_TRY(mlir_accept(text, "{"));
  for (int rows = 1; !mlir_accept(text, "}"); rows++) {
    IRG_TRY((rows == 1 || mlir_accept(text, ",")) && mlir_peek(text) == '{' &&
            take_items(text, key, items));
    if (rows == 1) *columns = items->count;
    IRG_TRY(items->count == (int64_t)rows * *columns);
  }
  return true;
}

static bool convert_real(hlo_parser *parser, irg_key key, mlir_cursor *text) {
  char *digits = irg_format("%.*s", IRG_VIEW_ARGS(irg_view_between(text->at, text->end)));
  char *end = NULL;
  irg_attribute attribute = {.key = key, .real = strtof(digits, &end)};
  text->at += end - digits;
  free(digits);
  IRG_PUSH(parser->converted, attribute);
  return isfinite(attribute.real);
}

static bool convert(hlo_parser *parser, irg_key key, mlir_cursor *text) {
  irg_form form = irg_keys[key].form;
  if (form == IRG_FORM_REAL32) return convert_real(parser, key, text);
  if (key == IRG_ATTR_REPLICA_GROUPS && mlir_peek(text) == '[')
    return hlo_convert_iota_groups(parser, text);
  if (key == IRG_ATTR_REPLICA_GROUPS && mlir_accept_word(text, "mesh"))
    return hlo_convert_mesh_groups(parser, text);
  integers items = {0};
  int columns = 0;
  bool ok = form == IRG_FORM_MATRIX ? take_rows(text, key, &items, &columns)
                                    : take_items(text, key, &items);
  bool is_single = form == IRG_FORM_INTEGER || form == IRG_FORM_INT32 || form == IRG_FORM_BOOL ||
                   form == IRG_FORM_UNIT || form == IRG_FORM_ENUM;
  ok = ok &&
       (is_single ? items.count == 1
                  : form == IRG_FORM_LIST || form == IRG_FORM_ENUMS || form == IRG_FORM_MATRIX);
  if (ok && !(form == IRG_FORM_UNIT && items.items[0] == 0)) {
    hlo_set_list(parser, key, items.items, items.count);
    parser->converted.items[parser->converted.count - 1].columns = columns;
  }
  free(items.items);
  return ok;
}

static irg_key find_key(irg_opcode opcode, irg_view name) {
  for (const irg_attribute_use *use = irg_ops[opcode].attributes; use->key; use++) {
    if (irg_view_is(name, irg_keys[use->key].name)) return use->key;
    for (int i = 0; i < IRG_COUNT_OF(other_names); i++) {
      if (other_names[i].key == use->key && irg_view_is(name, other_names[i].name)) return use->key;
    }
  }
  return IRG_ATTR_NONE;
}

static bool convert_attribute(hlo_parser *parser, irg_opcode opcode,
                              const hlo_attribute *attribute) {
  mlir_cursor text = mlir_cursor_on(attribute->text);
  for (int i = 0; i < IRG_COUNT_OF(composites); i++) {
    if (irg_view_is(attribute->name, composites[i].name))
      return composites[i].convert(parser, opcode, &text) && !mlir_peek(&text);
  }
  irg_key key = find_key(opcode, attribute->name);
  return key && convert(parser, key, &text) && !mlir_peek(&text);
}

bool hlo_convert_attributes(hlo_parser *parser, irg_opcode opcode) {
  for (int i = 0; i < parser->attributes.count; i++) {
    hlo_attribute *attribute = &parser->attributes.items[i];
    if (attribute->is_taken || leaves_values_alone(attribute->name)) continue;
    attribute->is_taken = true;
    if (convert_attribute(parser, opcode, attribute)) continue;
    return hlo_unsupported(parser, "%.*s with %.*s=%.*s is not supported",
                           IRG_VIEW_ARGS(parser->opcode), IRG_VIEW_ARGS(attribute->name),
                           IRG_VIEW_ARGS(attribute->text));
  }
  return true;
}
