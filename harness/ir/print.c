#include "ir/print.h"

#include <inttypes.h>

#include "ir/geometry.h"
#include "ir/structured.h"
#include "tensor/access.h"

typedef struct {
  const irg_function *function;
  bool with_locations;
  irg_text *text;
  bool for_iree;
} printer;

// Floats are printed as their bits, which every parser reads back exactly.
static void print_element(const irg_tensor *tensor, int64_t position, irg_text *text) {
  if (irg_element_is(tensor->element, IRG_KIND_COMPLEX)) {
    irg_text_format(text, "(0x%" PRIX64 ", 0x%" PRIX64 ")", irg_tensor_code(tensor, 2 * position),
                    irg_tensor_code(tensor, 2 * position + 1));
  } else if (irg_element_is(tensor->element, IRG_KIND_FLOAT)) {
    irg_text_format(text, "0x%" PRIX64, irg_tensor_code(tensor, position));
  } else {
    irg_text_append(text, irg_tensor_element_label(tensor, position).text);
  }
}

static void print_elements(const irg_tensor *tensor, int dimension, int64_t *position,
                           irg_text *text) {
  if (dimension == tensor->shape.rank) {
    print_element(tensor, (*position)++, text);
    return;
  }
  irg_text_append(text, "[");
  for (int64_t i = 0; i < tensor->shape.dims[dimension]; i++) {
    if (i) irg_text_append(text, ", ");
    print_elements(tensor, dimension + 1, position, text);
  }
  irg_text_append(text, "]");
}

static void print_blob(const irg_tensor *tensor, irg_text *text) {
  const uint8_t *bytes = tensor->data;
  size_t count = irg_tensor_bytes(tensor);
  irg_text_append(text, "\"0x");
  char *digits = irg_text_extend(text, 2 * count);
  for (size_t i = 0; i < 2 * count; i++)
    digits[i] = "0123456789ABCDEF"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
  irg_text_append(text, "\"");
}

// Versions of MLIR differ on how a blob holds elements of under a byte, so those are always listed.
static void print_dense(const irg_tensor *tensor, const irg_type *type, irg_text *text) {
  enum { MOST_LISTED = 100 };
  irg_text_append(text, "dense<");
  if (tensor->count > MOST_LISTED && irg_elements[tensor->element].bits >= 8) {
    print_blob(tensor, text);
  } else if (tensor->count) {
    print_elements(tensor, 0, &(int64_t){0}, text);
  }
  irg_text_append(text, "> : ");
  irg_type_print(&(irg_type){.element = type->element, .shape = type->shape}, text);
}

static void print_item(const irg_op *op, irg_key key, int64_t item, irg_text *text) {
  const irg_enum_spelling *spelling = irg_key_spelling(key);
  irg_form form = irg_keys[key].form;
  if (spelling->tag) {
    irg_text_format(text, "#%s<%s %s>", op->opcode == IRG_OP_RAGGED_DOT ? "chlo" : "stablehlo",
                    spelling->tag, spelling->words[item]);
  } else if (form == IRG_FORM_BOOL || form == IRG_FORM_BOOLS) {
    irg_text_append(text, item ? "true" : "false");
  } else {
    irg_text_format(text, "%" PRId64, item);
  }
}

static void print_items(const irg_op *op, irg_key key, irg_list items, const char *before,
                        const char *after, irg_text *text) {
  irg_text_append(text, before);
  for (int i = 0; i < items.count; i++) {
    if (i) irg_text_append(text, ", ");
    print_item(op, key, items.items[i], text);
  }
  irg_text_append(text, after);
}

static void print_matrix(const irg_op *op, const irg_attribute *matrix, irg_text *text) {
  int columns = matrix->columns;
  int rows = columns ? matrix->list.count / columns : 0;
  irg_text_append(text, "dense<");
  for (int row = 0; row < rows; row++) {
    irg_list items = {columns, matrix->list.items + (ptrdiff_t)row * columns};
    print_items(op, matrix->key, items, row ? ", [" : "[[", row + 1 < rows ? "]" : "]]", text);
  }
  irg_text_format(text, "> : tensor<%dx%dxi64>", rows, columns);
}

static void print_attribute(const printer *out, const irg_op *op, const irg_attribute *attribute) {
  irg_text *text = out->text;
  irg_key key = attribute->key;
  irg_list list = attribute->list;
  irg_text_format(text, "%s%s", irg_keys[key].name,
                  irg_keys[key].form == IRG_FORM_UNIT ? "" : " = ");
  switch (irg_keys[key].form) {
    case IRG_FORM_INTEGER: print_items(op, key, list, "", " : i64", text); break;
    case IRG_FORM_INT32: print_items(op, key, list, "", " : i32", text); break;
    case IRG_FORM_BOOL:
    case IRG_FORM_ENUM: print_items(op, key, list, "", "", text); break;
    case IRG_FORM_ENUMS: print_items(op, key, list, "[", "]", text); break;
    case IRG_FORM_LIST:
      print_items(op, key, list, list.count ? "array<i64: " : "array<i64", ">", text);
      break;
    case IRG_FORM_BOOLS:
      print_items(op, key, list, list.count ? "array<i1: " : "array<i1", ">", text);
      break;
    case IRG_FORM_MATRIX:
      if (key == IRG_ATTR_INDEXING_MAPS) {
        irg_print_indexing_maps(out->function, op, text);
      } else {
        print_matrix(op, attribute, text);
      }
      break;
    case IRG_FORM_REAL32: irg_text_format(text, "%.8e : f32", attribute->real); break;
    case IRG_FORM_TENSOR:
      print_dense(attribute->tensor, out->function->types[op->first_result], text);
      break;
    default: break;  // A unit has no value; the other forms are in groups, or on SOURCE ops.
  }
}

// Prints every field, absent ones as their defaults, since some parsers insist on all of them.
static void print_group(const irg_op *op, irg_group group, irg_text *text) {
  irg_group_spelling spelling = irg_group_spelling_of(op->opcode, group);
  bool is_convolution = op->opcode == IRG_OP_CONVOLUTION || op->opcode == IRG_OP_DYNAMIC_CONV;
  irg_text_format(text, "%s = #%s<%s", spelling.name, spelling.mnemonic,
                  is_convolution ? "raw " : "");
  const char *separator = "";
  for (const irg_attribute_use *use = irg_ops[op->opcode].attributes; use->key; use++) {
    if (irg_keys[use->key].group != group) continue;
    const irg_attribute *field = irg_op_attribute(op, use->key);
    irg_text_format(text, "%s%s = ", separator, irg_keys[use->key].name);
    separator = ", ";
    if (irg_keys[use->key].form == IRG_FORM_LIST) {
      print_items(op, use->key, irg_op_list(op, use->key), "[", "]", text);
    } else if (irg_keys[use->key].form == IRG_FORM_WORD) {
      irg_text_append(text, field ? field->words[0] : "f32");
    } else {
      print_item(op, use->key, irg_op_integer(op, use->key), text);
    }
  }
  irg_text_append(text, ">");
}

static void print_attributes(const printer *out, const irg_op *op) {
  const char *separator = " {";
  unsigned printed_groups = 0;
  for (const irg_attribute_use *use = irg_ops[op->opcode].attributes; use->key; use++) {
    const irg_attribute *attribute = irg_op_attribute(op, use->key);
    irg_group group = irg_keys[use->key].group;
    if ((!attribute && group != IRG_GROUP_DIMS) || printed_groups >> group & 1) continue;
    irg_text_append(out->text, separator);
    separator = ", ";
    if (group == IRG_GROUP_NONE) {
      print_attribute(out, op, attribute);
    } else {
      print_group(op, group, out->text);
      printed_groups |= 1U << group;
    }
  }
  if (op->opcode == IRG_OP_SCAN) {
    int inputs = irg_op_scan_input_count(out->function, op);
    int carries = op->operand_count - inputs;
    irg_text_format(
        out->text,
        ", operandSegmentSizes = array<i32: %d, %d>, resultSegmentSizes = array<i32: %d, %d>",
        inputs, carries, op->result_count - carries, carries);
  }
  if (separator[0] == ',') irg_text_append(out->text, "}");
}

typedef enum { NAMES = 1, TYPES = 2 } value_parts;

// `values` may be NULL for those that follow `first`.
static void print_values(const printer *out, const irg_value *values, irg_value first, int count,
                         value_parts parts) {
  for (int i = 0; i < count; i++) {
    irg_value value = values ? values[i] : first + i;
    if (i) irg_text_append(out->text, ", ");
    if (parts & NAMES) irg_text_format(out->text, "%%%d%s", value, parts & TYPES ? ": " : "");
    if (parts & TYPES) irg_type_print(out->function->types[value], out->text);
  }
}

static void print_list(const printer *out, const char *before, const irg_value *values, int count,
                       value_parts parts, const char *after) {
  irg_text_append(out->text, before);
  print_values(out, values, 0, count, parts);
  irg_text_append(out->text, after);
}

static void print_block(const printer *out, const irg_region *region, const char *dialect,
                        int depth);

static void end_statement(const printer *out, const irg_op *op) {
  if (out->with_locations) {
    irg_text_format(out->text, " loc(\"" IRG_SOURCE_LOCATION_NAME "\":%d:%d)", op->location.line,
                    op->location.column);
  }
  irg_text_append(out->text, "\n");
}

static void print_iree_attention(const printer *out, const irg_op *op, int depth) {
  irg_text *text = out->text;
  const irg_type *const *types = out->function->types;
  irg_value result = op->first_result;
  irg_value scale = op->operands[IRG_SCALE];
  const char *scale_type = irg_element_name(types[scale]->element);
  const char *score_type = irg_element_name(types[op->regions->parameters[0]]->element);
  const irg_value *rest = op->operands + IRG_MASK;
  int rest_count = op->operand_count - IRG_MASK;

  irg_text_format(text, "%*s%%scale%d = \"tensor.extract\"(%%%d) : (tensor<%s>) -> (%s)", 2 * depth,
                  "", result, scale, scale_type, scale_type);
  end_statement(out, op);
  irg_text_format(text, "%*s%%%d = \"%s\"", 2 * depth, "", result, irg_ops[op->opcode].name);
  print_list(out, "(", op->operands, IRG_SCALE, NAMES, "");
  irg_text_format(text, ", %%scale%d", result);
  print_list(out, ", ", rest, rest_count, NAMES, ") <{indexing_maps = ");
  irg_print_indexing_maps(out->function, op, text);
  irg_text_format(text, "}> ({\n%*s^bb0(%%score%d: %s):\n", 2 * depth, "", result, score_type);
  irg_text_format(text, "%*s  \"iree_linalg_ext.yield\"(%%score%d) : (%s) -> ()\n%*s})", 2 * depth,
                  "", result, score_type, 2 * depth, "");
  print_list(out, " : (", op->operands, IRG_SCALE, TYPES, ", ");
  irg_text_append(text, scale_type);
  print_list(out, ", ", rest, rest_count, TYPES, ") -> (");
  print_list(out, "", &result, 1, TYPES, ")");
  end_statement(out, op);
}

static void print_op(const printer *out, const irg_op *op, int depth) {
  irg_text *text = out->text;
  irg_text_format(text, "%*s", 2 * depth, "");
  print_values(out, NULL, op->first_result, op->result_count, NAMES);
  irg_text_format(text, "%s\"%s\"", op->result_count ? " = " : "", irg_ops[op->opcode].name);
  print_list(out, "(", op->operands, op->operand_count, NAMES, ")");
  for (int i = 0; i < op->region_count; i++) {
    const irg_region *region = &op->regions[i];
    irg_text_format(text, "%s{\n%*s", i ? ", " : " (", 2 * depth, "");
    print_list(out, "^bb0(", region->parameters, region->parameter_count, NAMES | TYPES, "):\n");
    print_block(out, region, "stablehlo", depth + 1);
    irg_text_format(text, "%*s}%s", 2 * depth, "", i + 1 == op->region_count ? ")" : "");
  }
  if (op->opcode == IRG_OP_CONSTANT && op->attribute_count == 0) {
    irg_text_append(text, " {value = dense_resource<__elided__> : ");
    print_values(out, NULL, op->first_result, 1, TYPES);
    irg_text_append(text, "}");
  }
  print_attributes(out, op);
  print_list(out, " : (", op->operands, op->operand_count, TYPES, ") -> (");
  print_values(out, NULL, op->first_result, op->result_count, TYPES);
  irg_text_append(text, ")");
  end_statement(out, op);
}

static void print_block(const printer *out, const irg_region *region, const char *dialect,
                        int depth) {
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    bool is_irees = out->for_iree && op->opcode == IRG_OP_ATTENTION;
    (is_irees ? print_iree_attention : print_op)(out, op, depth);
  }
  irg_text_format(out->text, "%*s\"%s.return\"", 2 * depth, "", dialect);
  print_list(out, "(", region->yields, region->yield_count, NAMES, ")");
  print_list(out, " : (", region->yields, region->yield_count, TYPES, ") -> ()\n");
}

static void print_function(const printer *out) {
  const irg_region *body = &out->function->body;
  print_list(out, "func.func @main(", body->parameters, body->parameter_count, NAMES | TYPES, ")");
  print_list(out, " -> (", body->yields, body->yield_count, TYPES, ") {\n");
  print_block(out, body, "func", 1);
  irg_text_append(out->text, "}\n");
}

void irg_print_program(const irg_function *function, bool with_locations, irg_text *text) {
  print_function(&(printer){function, with_locations, text, .for_iree = false});
}

void irg_print_for_iree(const irg_function *function, bool with_locations, irg_text *text) {
  print_function(&(printer){function, with_locations, text, .for_iree = true});
}
