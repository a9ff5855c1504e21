#include "ir/opcode.h"

#include <string.h>

// The tables' short words.
enum {
  MANY = IRG_MANY,
  NONE = 0,
  ELEMENTWISE = IRG_TRAIT_ELEMENTWISE,
  MOVES = IRG_TRAIT_MOVES,
  PASSES = IRG_TRAIT_PASSES,
  SIZED = IRG_TRAIT_SIZED,
  GRID = IRG_TRAIT_GRID,
  SOURCE = IRG_TRAIT_SOURCE,
  IRG_KIND_NEGATABLE = IRG_KIND_SIGNED | IRG_KIND_INEXACT,
  IRG_KIND_ORDERED = IRG_KIND_BITS | IRG_KIND_FLOAT,
};
// clang-format off
#define NEED(key) {IRG_ATTR_##key, true}
#define MAY(key) {IRG_ATTR_##key, false}
#define NO_ATTRIBUTES {IRG_ATTR_NONE, false}

#define OP_INFO(opcode, name, operands, results, regions, kinds, traits, rule, ...) \
  {name, operands, results, regions, (irg_element_kind)IRG_KIND_##kinds, traits, \
   (const irg_attribute_use[]){__VA_ARGS__, NO_ATTRIBUTES}},
#define KEY_INFO(key, name, pretty_name, form, group) \
  [IRG_ATTR_##key] = {name, pretty_name, IRG_FORM_##form, IRG_GROUP_##group},
// clang-format on

const irg_op_info irg_ops[IRG_OP_COUNT] = {IRG_OP_TABLE(OP_INFO)};
const irg_key_info irg_keys[IRG_ATTR_COUNT] = {IRG_ATTRIBUTE_TABLE(KEY_INFO)};

const char *irg_opcode_name(irg_opcode opcode) { return strchr(irg_ops[opcode].name, '.') + 1; }

bool irg_opcode_commutes(irg_opcode opcode) {
  return opcode == IRG_OP_ADD || opcode == IRG_OP_MULTIPLY || opcode == IRG_OP_MAXIMUM ||
         opcode == IRG_OP_MINIMUM || opcode == IRG_OP_AND || opcode == IRG_OP_OR ||
         opcode == IRG_OP_XOR;
}

const irg_enum_spelling *irg_key_spelling(irg_key key) {
  static const irg_enum_spelling spellings[IRG_ATTR_COUNT] = {
      [IRG_ATTR_DIRECTION] = {"comparison_direction", {"EQ", "NE", "GE", "GT", "LE", "LT"}},
      [IRG_ATTR_COMPARE_TYPE] = {"comparison_type",
                                 {"NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"}},
      [IRG_ATTR_PRECISION] = {"precision", {"DEFAULT", "HIGH", "HIGHEST"}},
      [IRG_ATTR_FFT_TYPE] = {"fft_type", {"FFT", "IFFT", "RFFT", "IRFFT"}},
      [IRG_ATTR_TRANSPOSE_A] = {"transpose", {"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"}},
      [IRG_ATTR_RNG_ALGORITHM] = {"rng_algorithm", {"DEFAULT", "THREE_FRY", "PHILOX"}},
      [IRG_ATTR_RNG_DISTRIBUTION] = {"rng_distribution", {"UNIFORM", "NORMAL"}},
  };
  return &spellings[key];
}

irg_group_spelling irg_group_spelling_of(irg_opcode opcode, irg_group group) {
  if (group == IRG_GROUP_ALGORITHM) {
    return (irg_group_spelling){"algorithm", "stablehlo.dot_algorithm"};
  }
  if (group == IRG_GROUP_CHANNEL) {
    return (irg_group_spelling){"channel_handle", "stablehlo.channel_handle"};
  }
  switch (opcode) {
    case IRG_OP_DOT_GENERAL: return (irg_group_spelling){"dot_dimension_numbers", "stablehlo.dot"};
    case IRG_OP_RAGGED_DOT:
      return (irg_group_spelling){"ragged_dot_dimension_numbers", "chlo.ragged_dot"};
    case IRG_OP_SCATTER:
      return (irg_group_spelling){"scatter_dimension_numbers", "stablehlo.scatter"};
    case IRG_OP_GATHER:
    case IRG_OP_DYNAMIC_GATHER:
      return (irg_group_spelling){"dimension_numbers", "stablehlo.gather"};
    default: return (irg_group_spelling){"dimension_numbers", "stablehlo.conv"};
  }
}
