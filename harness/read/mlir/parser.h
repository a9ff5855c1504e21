// What the parts of the MLIR reader share. An op is first parsed as it is written, into an
// `mlir_op`, and then lowered to the IR.
#ifndef IRGATE_READ_MLIR_PARSER_H
#define IRGATE_READ_MLIR_PARSER_H

#include "base/limits.h"
#include "base/map.h"
#include "ir/builder.h"
#include "read/mlir/cursor.h"
#include "read/xla/mesh.h"

typedef enum {
  MLIR_UNIT,
  MLIR_NUMBER,
  MLIR_WORD,  // A bare word or a string.
  MLIR_SYMBOL,
  MLIR_LIST,
  MLIR_DICTIONARY,     // Also the fields of a struct attribute.
  MLIR_DENSE,          // Without a tensor if its data is elided.
  MLIR_FUNCTION_TYPE,  // Two items, whose own have the types that it takes and gives.
  MLIR_OTHER,          // `text` is what stood between its angle brackets.
} mlir_attribute_kind;

typedef struct mlir_attribute {
  mlir_attribute_kind kind;
  irg_location location;
  irg_view name;  // Empty in a list, and for a pretty form's positional values.
  irg_view text;
  irg_view mnemonic;  // Of a dialect's attribute: what follows its `#`.
  const irg_type *type;
  irg_tensor *tensor;
  struct mlir_attribute *first, *last;  // Its items.
  struct mlir_attribute *next;
} mlir_attribute;

typedef struct mlir_parser mlir_parser;
typedef struct mlir_op mlir_op;
typedef struct mlir_row mlir_row;

// Adds IR ops that compute `op`, and gives their results.
typedef bool mlir_lowering(mlir_parser *parser, mlir_op *op, irg_values *results);

// What an op's name stands for.
typedef struct {
  irg_opcode opcode;
  mlir_lowering *lower;
  const mlir_row *row;  // If it is in a dialect's table: see dialect/site.h.
} mlir_meaning;

struct mlir_op {
  irg_view name;
  irg_location location;
  mlir_meaning meaning;
  bool is_pretty, has_parentheses;
  irg_values operands;
  irg_types result_types;
  IRG_VECTOR(irg_region) regions;
  mlir_attribute attributes;
};

// A name such as %x, which stands for one value or for several.
typedef struct {
  irg_view name;
  int first_slot, count;
  int shadowed;  // The binding that the name had before, or IRG_ABSENT.
} mlir_binding;

// The arguments of a dispatch are buffers, and its stores change what they hold.
typedef struct {
  const irg_values *buffers;
  irg_value *contents;
  int depth;  // Of its body, among the regions under construction.
} mlir_dispatch;

struct mlir_parser {
  mlir_cursor cursor;
  irg_error *error;
  irg_module *module;
  irg_builder builder;
  irg_arena scratch;
  int nesting, most_nesting;

  irg_map meanings_by_name, types_by_text, attribute_aliases, resources_by_name;
  IRG_VECTOR(mlir_meaning) meanings;
  irg_types types;
  IRG_VECTOR(mlir_attribute *) aliased_attributes;
  IRG_VECTOR(irg_view) resources;
  bool has_sought_resources;

  xla_meshes meshes;

  irg_map bindings_by_name;
  IRG_VECTOR(mlir_binding) bindings;
  irg_values slots;
  int scope_start;          // The first binding of the innermost region.
  mlir_dispatch *dispatch;  // The one whose body is being read, or NULL.
};

// parser.c: errors, and the names of values.

#define mlir_fail_at(parser, location, ...) \
  (irg_fail((parser)->error, __VA_ARGS__), irg_fail_at((parser)->error, location))
#define mlir_unsupported_at(parser, location, ...) \
  (irg_unsupported((parser)->error, __VA_ARGS__), irg_fail_at((parser)->error, location))

// Fails with "expected WHAT, but found ...".
#define mlir_expected(parser, what) \
  (mlir_describe_expected(&(parser)->cursor, what, (parser)->error), irg_false())
#define mlir_expect(parser, punctuation) \
  mlir_require(&(parser)->cursor, punctuation, (parser)->error)
IRG_MUST_USE bool mlir_expect_group(mlir_parser *parser);
IRG_MUST_USE bool mlir_parse_integer(mlir_parser *parser, int64_t *out_value);

// Guards recursion. After a success, decrement `nesting` when done.
IRG_MUST_USE bool mlir_descend(mlir_parser *parser);

// Skips a `loc(...)` if one is next. One that our printer wrote replaces `*location`.
IRG_MUST_USE bool mlir_parse_trailing_location(mlir_parser *parser, irg_location *location);

// Opening returns what closing needs, which forgets the names defined in between.
int mlir_open_scope(mlir_parser *parser);
void mlir_close_scope(mlir_parser *parser, int outer);
IRG_MUST_USE bool mlir_define(mlir_parser *parser, irg_view name, irg_location location,
                              const irg_value *values, int count);
IRG_MUST_USE bool mlir_parse_operand(mlir_parser *parser, irg_values *operands);

// `%a, %b`, or nothing.
IRG_MUST_USE bool mlir_parse_operands(mlir_parser *parser, irg_values *operands);

// types.c

IRG_MUST_USE bool mlir_parse_type(mlir_parser *parser, const irg_type **out_type);
IRG_MUST_USE bool mlir_parse_types(mlir_parser *parser, irg_types *types);

// One type, or any number in parentheses, where each may carry attributes.
IRG_MUST_USE bool mlir_parse_type_group(mlir_parser *parser, irg_types *types);
void mlir_define_type_alias(mlir_parser *parser, irg_view name, const irg_type *type);

// attributes.c

// In a pretty form a colon starts the op's types, so a number there is not `typed`.
IRG_MUST_USE bool mlir_parse_attribute(mlir_parser *parser, bool typed, mlir_attribute *attribute);

// Adds the entries of `{...}` or `<{...}>` if one is next.
IRG_MUST_USE bool mlir_parse_dictionary(mlir_parser *parser, mlir_attribute *dictionary);

// `[b, 0, f]x[0, i, o]->[b, 0, f]`, as the fields that it stands for.
IRG_MUST_USE bool mlir_parse_convolution_layout(mlir_parser *parser, mlir_attribute *dictionary);

mlir_attribute *mlir_add_item(mlir_parser *parser, mlir_attribute *parent, irg_view name);
void mlir_add_integer(mlir_parser *parser, mlir_attribute *parent, const char *name, int64_t value);
mlir_attribute *mlir_add_list(mlir_parser *parser, mlir_attribute *parent, const char *name);

// Removes and returns the first item of one of the space-separated names, or NULL. A name of "-"
// stands for a positional one.
mlir_attribute *mlir_take_item(mlir_attribute *parent, const char *names);

// dense.c

// What follows `dense`, `dense_resource` or `opaque`, with its type.
IRG_MUST_USE bool mlir_parse_elements(mlir_parser *parser, irg_view keyword,
                                      mlir_attribute *attribute);

// body.c

// `%name: type`, with its attributes and location. It is defined in the open scope.
IRG_MUST_USE bool mlir_parse_parameter(mlir_parser *parser, irg_values *parameters);

// `^bb0(%a: type, ...):`, if one is next.
IRG_MUST_USE bool mlir_parse_label(mlir_parser *parser, irg_view *out_label,
                                   irg_values *parameters);

// Reads up to a branch, or up to and including a return, whose operands are `yields`.
IRG_MUST_USE bool mlir_parse_statements(mlir_parser *parser, irg_values *yields,
                                        bool *out_returned);

// `{ ops }`. Without a block label, its parameters are `parameters`, already defined.
IRG_MUST_USE bool mlir_parse_region(mlir_parser *parser, const irg_values *parameters,
                                    irg_region *out_region);

// The same for a dispatch. The region yields what each of its parameters holds in the end.
IRG_MUST_USE bool mlir_parse_dispatch_region(mlir_parser *parser, const irg_values *parameters,
                                             irg_region *out_region);

// `(operand types) -> result types`, or a list of types on either side.
IRG_MUST_USE bool mlir_parse_signature(mlir_parser *parser, mlir_op *op);

// global.c

// What follows a global's keyword. It becomes a function that returns its first value, or fails.
IRG_MUST_USE bool mlir_parse_global(mlir_parser *parser, irg_view *out_name,
                                    irg_function *out_function);

static inline bool mlir_names_weight(const mlir_attribute *attribute) {
  return irg_view_among(attribute->mnemonic, "stream.parameter.named flow.parameter.named");
}
IRG_MUST_USE bool mlir_lower_named_weight(mlir_parser *parser, const mlir_attribute *named,
                                          irg_location location, irg_values *results);

// blocks.c

bool mlir_starts_branch(mlir_cursor cursor);

// Reads the branch that ends a region's first block, and all its other blocks.
IRG_MUST_USE bool mlir_parse_blocks(mlir_parser *parser, irg_values *yields);

// pretty.c

// Everything behind the op's name.
IRG_MUST_USE bool mlir_parse_pretty_op(mlir_parser *parser, mlir_op *op);

// dialects.c

void mlir_learn_dialects(mlir_parser *parser);
IRG_MUST_USE bool mlir_find_meaning(mlir_parser *parser, irg_view name, irg_location location,
                                    mlir_meaning *out_meaning);

// lower.c

// As one op of its meaning's opcode, whose row in the op table says which attributes it has.
mlir_lowering mlir_lower_directly;

// The attribute as a whole number.
IRG_MUST_USE bool mlir_read_integer(mlir_parser *parser, const mlir_attribute *attribute,
                                    int64_t *out_value);

// The attribute as the IR holds one of this key.
IRG_MUST_USE bool mlir_convert_attribute(mlir_parser *parser, const mlir_attribute *attribute,
                                         irg_key key, irg_attribute *out_attribute);

#define mlir_emit(parser, ...) irg_builder_emit(&(parser)->builder, __VA_ARGS__)

// Adds a constant of a static type whose every element has these bits.
IRG_MUST_USE bool mlir_emit_splat(mlir_parser *parser, irg_location location, const irg_type *type,
                                  uint64_t code, irg_value *out_value);

// Fails unless the op has this many operands and results, all of them tensors.
IRG_MUST_USE bool mlir_require_tensors(mlir_parser *parser, const mlir_op *op, int operand_count,
                                       int result_count);

// sugar.c: ops that are shorthand for others.

mlir_lowering mlir_lower_async_done, mlir_lower_broadcast, mlir_lower_constant, mlir_lower_dot,
    mlir_lower_dynamic_conv, mlir_lower_global_load, mlir_lower_index_select,
    mlir_lower_without_attributes;

// legacy.c

// Lowers any op by its meaning, once it is brought into today's form.
mlir_lowering mlir_lower_any_year;
mlir_lowering mlir_lower_einsum, mlir_lower_named_rng, mlir_lower_top_k;

// broadcasting.c

mlir_lowering mlir_lower_broadcasting, mlir_lower_constant_like;

// checks.c

mlir_lowering mlir_lower_check, mlir_lower_custom_call;

// xla_calls.c

// A custom call that only XLA's runtime has.
IRG_MUST_USE bool mlir_lower_xla_call(mlir_parser *parser, mlir_op *op, irg_view target,
                                      irg_values *results);

// shardy.c

// The line of an `sdy.mesh`.
void mlir_parse_mesh(mlir_parser *parser);
IRG_MUST_USE bool mlir_parse_shardy_op(mlir_parser *parser, mlir_op *op);
mlir_lowering mlir_lower_shardy;

#endif
