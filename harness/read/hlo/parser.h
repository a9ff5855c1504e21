// What the parts of the HLO reader share. An instruction is parsed with its attributes left as
// text, and then lowered to ops of the same meaning.
#ifndef IRGATE_READ_HLO_PARSER_H
#define IRGATE_READ_HLO_PARSER_H

#include "base/map.h"
#include "ir/builder.h"
#include "read/mlir/cursor.h"
#include "read/xla/mesh.h"

// A type, and how its elements lie in memory. Only `bitcast` lets that show.
typedef struct {
  const irg_type *type;
  // What stood between the braces; empty for row-major. A tuple has its first member's.
  irg_view layout;
} hlo_shape;

typedef struct {
  irg_value value;
  irg_view layout;
} hlo_operand;

typedef struct {
  irg_view name, text;
  bool is_taken;
} hlo_attribute;

typedef IRG_VECTOR(hlo_attribute) hlo_attributes;

// What an instruction of a `shard_map` stands for: `width` values on each device.
typedef struct {
  xla_devices devices;
  int width;
  const irg_value *values;
} hlo_blocks;

typedef struct {
  mlir_cursor cursor;
  irg_error *error, *warning;
  irg_module *module;
  irg_builder builder;
  irg_map opcodes;       // By StableHLO's names.
  irg_map computations;  // Name to the index of its function.
  irg_map names;         // Of this computation's instructions, to an index into `defined`.
  IRG_VECTOR(hlo_operand) defined;
  xla_meshes meshes;
  IRG_VECTOR(hlo_blocks) blocks;  // Of this computation.
  irg_map blocks_by_value;

  // The instruction at hand, and the op that it is becoming.
  irg_view opcode;
  hlo_shape shape;
  irg_location location;
  irg_view first_layout;  // Of its first operand.
  irg_values operands;
  hlo_attributes attributes;
  IRG_VECTOR(irg_attribute) converted;
  IRG_VECTOR(irg_region) regions;
} hlo_parser;

// An error in the instruction at hand.
#define hlo_fail(parser, ...) \
  (irg_fail((parser)->error, __VA_ARGS__), irg_fail_at((parser)->error, (parser)->location))
#define hlo_unsupported(parser, ...) \
  (irg_unsupported((parser)->error, __VA_ARGS__), irg_fail_at((parser)->error, (parser)->location))

static inline const irg_type *hlo_operand_type(const hlo_parser *parser, int operand) {
  return irg_builder_type(&parser->builder, parser->operands.items[operand]);
}

// syntax.c

#define hlo_expected(parser, what) \
  (mlir_describe_expected(&(parser)->cursor, what, (parser)->error), irg_false())
#define hlo_expect(parser, punctuation) \
  mlir_require(&(parser)->cursor, punctuation, (parser)->error)

// `add.3` or `%get-tuple-element.1`, without the percent sign. Empty if none is next.
irg_view hlo_take_name(mlir_cursor *cursor);

// A decimal integer, which here may run into letters, as in `3x3`.
bool hlo_take_integer(mlir_cursor *cursor, int64_t *out_value);

bool hlo_starts_shape(mlir_cursor cursor);
IRG_MUST_USE bool hlo_parse_shape(hlo_parser *parser, hlo_shape *out_shape);

// Any number of `, name=value`.
IRG_MUST_USE bool hlo_parse_attributes(mlir_cursor *cursor, hlo_attributes *attributes);

// literal.c

// What stands in the parentheses of a constant.
IRG_MUST_USE bool hlo_parse_literal(hlo_parser *parser, const irg_type *type, irg_value *out_value);

// attributes.c

// The text of an attribute of the instruction at hand, which now counts as understood.
bool hlo_take_attribute(hlo_parser *parser, const char *name, irg_view *out_text);
void hlo_set_list(hlo_parser *parser, irg_key key, const int64_t *items, int count);
void hlo_set_default(hlo_parser *parser, irg_key key, int64_t value);

// Converts those not yet taken for an op of this opcode. One that may change values and is not
// understood makes the op unsupported.
IRG_MUST_USE bool hlo_convert_attributes(hlo_parser *parser, irg_opcode opcode);

// windows.c: `slice=`, `padding=`, `window=`, `dim_labels=` and `replica_groups=`.

bool hlo_convert_slice(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text);
bool hlo_convert_padding(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text);
bool hlo_convert_window(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text);
bool hlo_convert_labels(hlo_parser *parser, irg_opcode opcode, mlir_cursor *text);
bool hlo_convert_iota_groups(hlo_parser *parser, mlir_cursor *text);
bool hlo_convert_mesh_groups(hlo_parser *parser, mlir_cursor *text);

// lower.c

void hlo_learn_opcodes(hlo_parser *parser);
IRG_MUST_USE bool hlo_lower(hlo_parser *parser, irg_value *out_value);

IRG_MUST_USE bool hlo_lower_identity(hlo_parser *parser, irg_value *out_value);

// Adds the op that the instruction has become, with its operands, attributes and regions. Several
// results are gathered into the tuple that the instruction declares.
IRG_MUST_USE bool hlo_finish_op(hlo_parser *parser, irg_opcode opcode, irg_value *out_value);

#define hlo_emit(parser, opcode, ...) \
  irg_builder_emit(&(parser)->builder, opcode, (parser)->location, __VA_ARGS__)

// A constant of integers, of rank 1.
IRG_MUST_USE bool hlo_emit_vector(hlo_parser *parser, const int64_t *items, int count,
                                  irg_value *out_value);

// Fails unless the instruction has this many operands, all of them arrays.
IRG_MUST_USE bool hlo_require_arrays(hlo_parser *parser, int count);

// calls.c: instructions that name computations.

// Adds a region that calls the computation of this attribute, if the instruction has it.
IRG_MUST_USE bool hlo_add_region(hlo_parser *parser, const char *attribute, bool unpacks_tuple);
IRG_MUST_USE bool hlo_lower_call(hlo_parser *parser, irg_value *out_value);
IRG_MUST_USE bool hlo_lower_conditional(hlo_parser *parser, irg_value *out_value);

// custom_calls.c

// From the attributes of the module's line.
void hlo_learn_meshes(hlo_parser *parser);
IRG_MUST_USE bool hlo_lower_custom_call(hlo_parser *parser, irg_value *out_value);

// Whether the instruction works on each device's blocks in a `shard_map`.
bool hlo_is_on_blocks(hlo_parser *parser);
IRG_MUST_USE bool hlo_lower_on_blocks(hlo_parser *parser, irg_value *out_value);

// differences.c: instructions that mean something else than their namesakes in StableHLO.

IRG_MUST_USE bool hlo_lower_bitcast(hlo_parser *parser, irg_value *out_value);
IRG_MUST_USE bool hlo_lower_scatter(hlo_parser *parser, irg_value *out_value);
IRG_MUST_USE bool hlo_lower_top_k(hlo_parser *parser, irg_value *out_value);

#endif
