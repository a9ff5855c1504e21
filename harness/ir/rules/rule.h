// Shape rules. A rule checks one op against the constraints of the specification, and fills in the
// result sizes that its operands decide, so verifying and inferring shapes are one piece of code.
#ifndef IRGATE_IR_RULES_RULE_H
#define IRGATE_IR_RULES_RULE_H

#include <inttypes.h>

#include "ir/geometry.h"

// When a rule is called, the counts, kinds and required attributes of the op table already hold.
typedef struct {
  const irg_function *function;
  const irg_op *op;
  const irg_type *const *operands;
  irg_type *results;  // As declared, for the rule to refine.
  irg_error *error;
} irg_rule;

// NOLINTBEGIN(readability-redundant-declaration): ops share rules.
#define IRG_DECLARE_RULE(opcode, name, operands, results, regions, kinds, traits, rule, ...) \
  bool irg_rule_##rule(const irg_rule *);
IRG_OP_TABLE(IRG_DECLARE_RULE)
// NOLINTEND(readability-redundant-declaration)

// Checks the op table's columns, then the op's rule.
IRG_MUST_USE bool irg_rule_apply(const irg_rule *rule);

// `constraint` is the specification's label, such as "C3", or NULL.
void irg_rule_describe(const irg_rule *rule, const char *constraint, const char *format, ...)
    IRG_PRINTF(3, 4);

// Returns false from the calling rule unless `condition` holds.
#define REQUIRE(condition, constraint, ...) \
  IRG_TRY((condition) || (irg_rule_describe(rule, constraint, __VA_ARGS__), irg_false()))

#define SHAPE(shape) irg_shape_label(shape).text
#define TYPE(type) irg_type_label(type).text

static inline const irg_shape *irg_rule_shape(const irg_rule *rule, int operand) {
  return &rule->operands[operand]->shape;
}

static inline const irg_type *irg_rule_type_of(const irg_rule *rule, irg_value value) {
  return rule->function->types[value];
}

// -1 unless the type is quantized per axis.
static inline int irg_quantized_axis(const irg_type *type) {
  return type->quantization ? type->quantization->axis : -1;
}

// Merges what two agreeing shapes know into the first.
void irg_shape_refine(irg_shape *shape, const irg_shape *other);

// The result has this shape.
bool irg_require_result(const irg_rule *rule, int result, const irg_shape *shape,
                        const char *constraint);

// Operands [first, last) have one shape.
bool irg_require_one_shape(const irg_rule *rule, int first, int last, const char *constraint,
                           irg_shape *out_shape);

// Arithmetic sees one element type in both. Quantization parameters may differ.
bool irg_require_same_element(const irg_rule *rule, const irg_type *a, const irg_type *b,
                              const char *constraint);

// Stored elements mean the same in both, so they can be copied from one to the other.
bool irg_require_same_storage(const irg_rule *rule, const irg_type *a, const irg_type *b,
                              const char *constraint);

// The integer attribute is a dimension of a tensor of this rank.
bool irg_require_dimension(const irg_rule *rule, irg_key key, int rank, const char *constraint);

// The list attribute holds distinct dimensions of a tensor of this rank, none of them in the mask
// `*taken`, to which they are added. `taken` may be NULL.
bool irg_require_dimensions(const irg_rule *rule, irg_key key, int rank,
                            const char *range_constraint, const char *unique_constraint,
                            unsigned *taken);

// The list attribute has this many items.
bool irg_require_length(const irg_rule *rule, irg_key key, int length, const char *constraint);

bool irg_require_integers(const irg_rule *rule, int operand);
bool irg_require_scalar(const irg_rule *rule, int operand, irg_element_kind kinds);

// The region combines two of each of `count` scalars into one. The operands from `first` on promote
// to those scalars' types, which are also the results' element types.
bool irg_require_combiner(const irg_rule *rule, const irg_region *region, int first, int count,
                          const char *constraint);

// The window attributes have `rank` items and are positive, and the window fits the limits.
typedef struct {
  const char *dimensions, *strides, *base_dilations, *window_dilations, *padding;
} irg_window_constraints;
bool irg_require_window(const irg_rule *rule, int rank, const irg_window_constraints *constraints);

// The number of windows along an axis, once its extents are known to be within the limits.
bool irg_require_window_count(const irg_rule *rule, const irg_window_axis *axis, int64_t input_size,
                              int64_t *out_count);

// Checks a convolution or a gather whose padding or slice sizes may be operands, and so unknown.
bool irg_check_convolution(const irg_rule *rule, bool padding_is_known);
bool irg_check_gather(const irg_rule *rule, irg_list slice_sizes);

#endif
