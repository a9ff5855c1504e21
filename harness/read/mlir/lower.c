// From an op as it was written to the IR: each attribute finds its key in the op table, in
// whichever of its spellings it came.
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "read/mlir/parser.h"
#include "tensor/access.h"

enum { MAX_ITEMS = 1 << 20 };

typedef IRG_VECTOR(int64_t) integers;
typedef IRG_VECTOR(irg_attribute) attribute_list;

static bool read_scalar(mlir_parser *parser, const mlir_attribute *attribute, irg_element element,
                        void *out_value) {
  irg_tensor scalar = {.element = element, .count = 1, .data = out_value};
  return irg_tensor_parse_scalar(&scalar, 0, attribute->text, parser->error) ||
         irg_fail_at(parser->error, attribute->location);
}

static bool wrong_form(mlir_parser *parser, const mlir_attribute *attribute, const char *wanted) {
  irg_view name = attribute->name.length ? attribute->name : irg_view_of("this");
  return mlir_fail_at(parser, attribute->location, "%.*s must be %s", IRG_VIEW_ARGS(name), wanted);
}

bool mlir_read_integer(mlir_parser *parser, const mlir_attribute *attribute, int64_t *out_value) {
  if (attribute->kind == MLIR_NUMBER) return read_scalar(parser, attribute, IRG_I64, out_value);
  *out_value = attribute->kind == MLIR_UNIT || irg_view_is(attribute->text, "true");
  return attribute->kind == MLIR_UNIT || irg_view_among(attribute->text, "true false") ||
         wrong_form(parser, attribute, "an integer");
}

// `GT`, `"GT"`, `#mhlo<"comparison_direction GT">` and the rest all end in the word that counts.
static bool read_enum(mlir_parser *parser, const mlir_attribute *attribute, irg_key key,
                      int64_t *out_value) {
  irg_view text = attribute->text;
  while (text.length && !isalnum((unsigned char)text.data[text.length - 1])) text.length--;
  size_t start = text.length;
  while (start && (isalnum((unsigned char)text.data[start - 1]) || text.data[start - 1] == '_'))
    start--;
  const char *const *words = irg_key_spelling(key)->words;
  for (*out_value = 0; text.length && words[*out_value]; ++*out_value) {
    if (irg_view_is((irg_view){text.data + start, text.length - start}, words[*out_value]))
      return true;
  }
  return mlir_fail_at(parser, attribute->location, "'%.*s' is not a %s",
                      IRG_VIEW_ARGS(attribute->text), irg_key_spelling(key)->tag);
}

static bool gather_dense(mlir_parser *parser, const mlir_attribute *attribute, integers *items,
                         int *columns) {
  const irg_tensor *tensor = attribute->tensor;
  const irg_shape *shape = &attribute->type->shape;
  int64_t count = irg_shape_count(shape);
  if (!tensor || !irg_element_is(tensor->element, IRG_KIND_BITS) ||
      count > MAX_ITEMS - items->count) {
    return wrong_form(parser, attribute, "a short list of integers");
  }
  for (int64_t i = 0; i < count; i++)
    IRG_PUSH(*items, irg_tensor_index(tensor, tensor->shape.rank ? i : 0));
  if (shape->rank == 2) *columns = (int)IRG_MIN(shape->dims[1], MAX_ITEMS);
  return true;
}

// Collects the integers or enums of a value, a list, or a list of rows of one length.
static bool gather(mlir_parser *parser, const mlir_attribute *attribute, irg_key key, int depth,
                   integers *items, int *columns) {
  if (attribute->kind == MLIR_DENSE) return gather_dense(parser, attribute, items, columns);
  if (attribute->kind == MLIR_OTHER && irg_keys[key].form == IRG_FORM_MATRIX) {
    return mlir_unsupported_at(parser, attribute->location, "this form of %s is not supported",
                               irg_keys[key].name);
  }
  if (attribute->kind != MLIR_LIST) {
    int64_t item = 0;
    IRG_TRY(irg_key_spelling(key)->tag ? read_enum(parser, attribute, key, &item)
                                       : mlir_read_integer(parser, attribute, &item));
    IRG_PUSH(*items, item);
    return true;
  }
  if (depth == 2 || items->count > MAX_ITEMS) return wrong_form(parser, attribute, "an integer");
  int before = items->count;
  for (const mlir_attribute *item = attribute->first; item; item = item->next) {
    IRG_TRY(gather(parser, item, key, depth + 1, items, columns));
  }
  if (depth == 0) return true;
  if (before == 0) *columns = items->count;
  return items->count - before == *columns ||
         wrong_form(parser, attribute, "as long as the other rows");
}

static bool convert_integers(mlir_parser *parser, const mlir_attribute *attribute,
                             irg_attribute *out) {
  irg_form form = irg_keys[out->key].form;
  bool is_list = form == IRG_FORM_LIST || form == IRG_FORM_BOOLS || form == IRG_FORM_ENUMS ||
                 form == IRG_FORM_MATRIX;
  integers items = {0};
  int columns = 0;
  bool ok = gather(parser, attribute, out->key, 0, &items, &columns) &&
            (is_list || items.count == 1 || wrong_form(parser, attribute, "one value")) &&
            (form != IRG_FORM_MATRIX || (columns ? items.count % columns : items.count) == 0 ||
             wrong_form(parser, attribute, "a list of rows"));
  *out = irg_module_list(parser->module, out->key, items.items, items.count);
  out->columns = columns;
  free(items.items);
  return ok;
}

static bool convert_real(mlir_parser *parser, const mlir_attribute *attribute, irg_attribute *out) {
  if (attribute->kind != MLIR_NUMBER) return wrong_form(parser, attribute, "a number");
  irg_element element = irg_keys[out->key].form == IRG_FORM_REAL32 ? IRG_F32 : IRG_F64;
  if (attribute->type && irg_element_is(attribute->type->element, IRG_KIND_FLOAT))
    element = attribute->type->element;
  irg_tensor *scalar = irg_tensor_new(element, &(irg_shape){0}, parser->error);
  bool ok = scalar && read_scalar(parser, attribute, element, scalar->data);
  if (ok) out->real = irg_tensor_number(scalar, 0);
  irg_tensor_release(scalar);
  return ok && (isfinite(out->real) || wrong_form(parser, attribute, "finite"));
}

// One name, a list of them, or a list of rows of them.
static bool convert_words(mlir_parser *parser, const mlir_attribute *attribute,
                          irg_attribute *out) {
  IRG_VECTOR(const char *) words = {0};
  const mlir_attribute *rows = attribute->kind == MLIR_LIST ? attribute->first : attribute;
  bool ok = true;
  for (const mlir_attribute *row = rows; row; row = row == attribute ? NULL : row->next) {
    int before = words.count;
    const mlir_attribute *word = row->kind == MLIR_LIST ? row->first : row;
    for (; word; word = word == row ? NULL : word->next) {
      ok &= word->kind == MLIR_SYMBOL || word->kind == MLIR_WORD;
      IRG_PUSH(words, irg_arena_text(&parser->module->arena, word->text.data, word->text.length));
    }
    if (row == rows) out->columns = words.count;
    ok &= words.count - before == out->columns;
  }
  out->list.count = words.count;
  out->words = IRG_ARENA_COPY(&parser->module->arena, words.items, words.count);
  free(words.items);
  if (irg_keys[out->key].form == IRG_FORM_WORD) {
    irg_element element = IRG_F32;
    return irg_view_is(attribute->text, "tf32") ||
           irg_element_from_name(attribute->text, &element) ||
           wrong_form(parser, attribute, "an element type");
  }
  return ok || wrong_form(parser, attribute, "made of symbols");
}

bool mlir_convert_attribute(mlir_parser *parser, const mlir_attribute *attribute, irg_key key,
                            irg_attribute *out_attribute) {
  *out_attribute = (irg_attribute){
      .key = key, .tensor = irg_keys[key].form == IRG_FORM_TENSOR ? attribute->tensor : NULL};
  switch (irg_keys[key].form) {
    case IRG_FORM_TENSOR: return attribute->tensor || wrong_form(parser, attribute, "dense data");
    case IRG_FORM_REAL:
    case IRG_FORM_REAL32: return convert_real(parser, attribute, out_attribute);
    case IRG_FORM_WORD:
    case IRG_FORM_SYMBOLS: return convert_words(parser, attribute, out_attribute);
    default: return convert_integers(parser, attribute, out_attribute);
  }
}

// A name with a dialect's prefix is discardable by MLIR's rules. The others are listed one by one.
static bool leaves_values_alone(irg_view name) {
  return irg_view_contains(name, ".") || irg_view_starts_with(name, "_") ||
         irg_view_among(name,
                        "name metadata sharding frontend_attributes xla_shape layout result_layout "
                        "minor_to_major "
                        "result_accuracy known_expanding_dimensions known_nonexpanding_dimensions "
                        "infeed_config outfeed_config is_associative scan_dim_size no_inline "
                        "arg_attrs res_attrs composite_attributes version operandSegmentSizes "
                        "resultSegmentSizes operand_segment_sizes");
}

static const irg_attribute *with_key(const attribute_list *attributes, irg_key key) {
  return irg_op_attribute(
      &(irg_op){.attribute_count = attributes->count, .attributes = attributes->items}, key);
}

// Early MHLO wrote some dimension numbers both in their struct and beside it.
static bool repeats(const irg_attribute *earlier, const irg_attribute *later) {
  irg_list a = earlier->list;
  irg_list b = later->list;
  return a.items && b.items && a.count == b.count &&
         memcmp(a.items, b.items, a.count * sizeof *a.items) == 0;
}

// A positional value is the op's first enum or symbol that is still missing.
static irg_key find_key(irg_opcode opcode, const mlir_attribute *attribute,
                        const attribute_list *found) {
  for (const irg_attribute_use *use = irg_ops[opcode].attributes; use->key; use++) {
    const irg_key_info *info = &irg_keys[use->key];
    irg_form positional = attribute->kind == MLIR_SYMBOL ? IRG_FORM_SYMBOLS : IRG_FORM_ENUM;
    if (attribute->name.length ? irg_view_is(attribute->name, info->name) ||
                                     irg_view_is(attribute->name, info->pretty_name)
                               : info->form == positional && !with_key(found, use->key)) {
      return use->key;
    }
  }
  return IRG_ATTR_NONE;
}

static bool convert_entries(mlir_parser *parser, const mlir_op *op,
                            const mlir_attribute *dictionary, attribute_list *attributes) {
  for (const mlir_attribute *entry = dictionary->first; entry; entry = entry->next) {
    if (entry->kind == MLIR_DICTIONARY && dictionary == &op->attributes &&
        irg_view_among(entry->name,
                       "window algorithm channel_handle dimension_numbers dot_dimension_numbers "
                       "scatter_dimension_numbers ragged_dot_dimension_numbers")) {
      IRG_TRY(convert_entries(parser, op, entry, attributes));
      continue;
    }
    irg_key key = find_key(op->meaning.opcode, entry, attributes);
    bool names_composite =
        op->meaning.opcode == IRG_OP_CALL && !entry->name.length && entry->kind == MLIR_WORD;
    if (!key && (leaves_values_alone(entry->name) || names_composite)) continue;
    if (!key && !entry->name.length) {
      return mlir_fail_at(parser, entry->location, "%.*s has no place for this",
                          IRG_VIEW_ARGS(op->name));
    }
    if (!key) {
      return mlir_unsupported_at(parser, entry->location,
                                 "the attribute %.*s of %.*s is not supported",
                                 IRG_VIEW_ARGS(entry->name), IRG_VIEW_ARGS(op->name));
    }

    irg_attribute attribute;
    IRG_TRY(mlir_convert_attribute(parser, entry, key, &attribute));
    const irg_attribute *earlier = with_key(attributes, key);
    if (earlier && !repeats(earlier, &attribute))
      return mlir_fail_at(parser, entry->location, "%s is given twice", irg_keys[key].name);
    bool is_unset = irg_keys[key].form == IRG_FORM_UNIT && !irg_list_has(attribute.list, 1);
    if (!earlier && !is_unset) IRG_PUSH(*attributes, attribute);
  }
  return true;
}

bool mlir_lower_directly(mlir_parser *parser, mlir_op *op, irg_values *results) {
  attribute_list attributes = {0};
  bool ok = convert_entries(parser, op, &op->attributes, &attributes);
  if (ok) {
    irg_op lowered = {op->meaning.opcode,
                      op->location,
                      op->operands.count,
                      op->result_types.count,
                      attributes.count,
                      op->regions.count,
                      .operands = op->operands.items,
                      .attributes = attributes.items,
                      .regions = op->regions.items};
    irg_value first = irg_builder_add(&parser->builder, &lowered, op->result_types.items);
    for (int i = 0; i < lowered.result_count; i++) IRG_PUSH(*results, first + i);
  }
  free(attributes.items);
  return ok;
}

bool mlir_emit_splat(mlir_parser *parser, irg_location location, const irg_type *type,
                     uint64_t code, irg_value *out_value) {
  irg_attribute value = {IRG_ATTR_VALUE,
                         .tensor = irg_tensor_zeros(type->element, &(irg_shape){0}, parser->error)};
  IRG_TRY(value.tensor);
  irg_tensor_set_code(irg_module_keep(parser->module, value.tensor), 0, code);
  *out_value = mlir_emit(parser, IRG_OP_CONSTANT, location, NULL, 0, &value, type);
  return true;
}

bool mlir_require_tensors(mlir_parser *parser, const mlir_op *op, int operand_count,
                          int result_count) {
  bool ok = op->operands.count == operand_count && op->result_types.count == result_count;
  for (int i = 0; ok && i < operand_count; i++) {
    ok = irg_builder_type(&parser->builder, op->operands.items[i])->kind == IRG_TYPE_TENSOR;
  }
  for (int i = 0; ok && i < result_count; i++)
    ok = op->result_types.items[i]->kind == IRG_TYPE_TENSOR;
  return ok || mlir_fail_at(parser, op->location, "%.*s takes %d tensors and gives %d",
                            IRG_VIEW_ARGS(op->name), operand_count, result_count);
}
