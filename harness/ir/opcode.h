// Opcodes and attribute keys, and what their tables say of each.
#ifndef IRGATE_IR_OPCODE_H
#define IRGATE_IR_OPCODE_H

#include "ir/attribute_table.h"
#include "ir/op_table.h"
#include "tensor/element.h"

#define IRG_OPCODE_ENUMERATOR(opcode, ...) IRG_OP_##opcode,
typedef enum { IRG_OP_TABLE(IRG_OPCODE_ENUMERATOR) IRG_OP_COUNT } irg_opcode;

#define IRG_KEY_ENUMERATOR(key, ...) IRG_ATTR_##key,
typedef enum { IRG_ATTR_NONE, IRG_ATTRIBUTE_TABLE(IRG_KEY_ENUMERATOR) IRG_ATTR_COUNT } irg_key;

// The values of the ENUM attributes.
typedef enum { IRG_EQ, IRG_NE, IRG_GE, IRG_GT, IRG_LE, IRG_LT } irg_direction;
enum {
  IRG_COMPARE_NOTYPE,
  IRG_COMPARE_FLOAT,
  IRG_COMPARE_TOTALORDER,
  IRG_COMPARE_SIGNED,
  IRG_COMPARE_UNSIGNED,
};
enum { IRG_FFT, IRG_IFFT, IRG_RFFT, IRG_IRFFT };
enum { IRG_NO_TRANSPOSE, IRG_TRANSPOSE, IRG_ADJOINT };
enum { IRG_RNG_DEFAULT, IRG_RNG_THREE_FRY, IRG_RNG_PHILOX };
enum { IRG_RNG_UNIFORM, IRG_RNG_NORMAL };

enum {
  // Each result element depends on the operands' elements at its own index. The predicate of
  // `select` and the bounds of `clamp` may be scalars.
  IRG_TRAIT_ELEMENTWISE = 1,
  IRG_TRAIT_MOVES = 2,    // Copies elements without reading them; quantized ones stay as stored.
  IRG_TRAIT_PASSES = 4,   // Hands on whole values, which need not be tensors.
  IRG_TRAIT_SIZED = 8,    // Takes sizes as operands.
  IRG_TRAIT_GRID = 16,    // Depends on the other processes of its grid.
  IRG_TRAIT_SOURCE = 32,  // Gone from an extracted program.
};

enum { IRG_MANY = -1 };

typedef struct {
  irg_key key;
  bool required;
} irg_attribute_use;

typedef struct {
  const char *name;  // With its dialect.
  int operand_count, result_count, region_count;
  irg_element_kind kinds;  // Of the first operand; a quantized type counts as a float.
  unsigned traits;
  const irg_attribute_use *attributes;  // Ends with IRG_ATTR_NONE.
} irg_op_info;

extern const irg_op_info irg_ops[IRG_OP_COUNT];

static inline bool irg_opcode_has(irg_opcode opcode, unsigned traits) {
  return (irg_ops[opcode].traits & traits) != 0;
}

// Without the dialect: "dot_general".
const char *irg_opcode_name(irg_opcode opcode);

// Whether it may combine any number of operands in any order, rounding apart.
bool irg_opcode_commutes(irg_opcode opcode);

// How an attribute is held and spelled.
typedef enum {
  IRG_FORM_INTEGER,
  IRG_FORM_INT32,
  IRG_FORM_BOOL,
  IRG_FORM_UNIT,  // True by being there.
  IRG_FORM_ENUM,
  IRG_FORM_LIST,
  IRG_FORM_BOOLS,
  IRG_FORM_ENUMS,
  IRG_FORM_MATRIX,
  IRG_FORM_REAL,
  IRG_FORM_REAL32,
  IRG_FORM_TENSOR,
  IRG_FORM_WORD,
  IRG_FORM_SYMBOLS,
} irg_form;

typedef enum { IRG_GROUP_NONE, IRG_GROUP_DIMS, IRG_GROUP_ALGORITHM, IRG_GROUP_CHANNEL } irg_group;

typedef struct {
  const char *name;
  const char *pretty_name;
  irg_form form;
  irg_group group;
} irg_key_info;

extern const irg_key_info irg_keys[IRG_ATTR_COUNT];

// An enum attribute's tag, as in `#stablehlo<TAG WORD>`, and its words in the order of their
// values.
typedef struct {
  const char *tag;
  const char *words[7];
} irg_enum_spelling;

const irg_enum_spelling *irg_key_spelling(irg_key key);

// A struct attribute of an op, as in `NAME = #MNEMONIC<field = value, ...>`.
typedef struct {
  const char *name;
  const char *mnemonic;
} irg_group_spelling;

irg_group_spelling irg_group_spelling_of(irg_opcode opcode, irg_group group);

#endif
