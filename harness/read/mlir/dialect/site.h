// The framework for a dialect whose ops become several of the IR's. A dialect is a table with a row
// for each op: its names, its pretty form, and a lowering. What every op needs is checked around
// the lowering, so that it can be short, and so that no attribute is dropped unread. To add a
// dialect, name its table in ../dialects.c.
#ifndef IRGATE_READ_MLIR_DIALECT_SITE_H
#define IRGATE_READ_MLIR_DIALECT_SITE_H

#include "ir/structured.h"
#include "read/mlir/parser.h"

// A structured op under construction.
typedef struct {
  int loop_count;
  irg_values operands;
  IRG_VECTOR(int64_t) rows;  // Of its maps.
} mlir_nest;

// One op while it is lowered. Its operands and declared results are tensors, unless its row says
// otherwise.
typedef struct {
  mlir_parser *parser;
  mlir_op *op;
  const mlir_row *row;
  const irg_value *operands;
  int operand_count;
  irg_values *results;
  bool failed;  // In a function that returns a value, which then is a harmless one.
  mlir_nest nest;
} mlir_site;

typedef bool site_lowering(mlir_site *site);

enum {
  SITE_DECLARES_RESULT = 1,
  SITE_HAS_REGIONS = 2,
  SITE_VARIADIC = 4,
  SITE_TAKES_ANY_TYPE = 8,  // Such as fences and buffer views.
};

// A table ends with a row without names.
struct mlir_row {
  const char *names;
  const char *syntax;  // Of the pretty form: see syntax.c.
  int operand_count;   // The least, if it is variadic.
  unsigned flags;
  site_lowering *lower;
  irg_opcode opcode;  // These are for the lowering to interpret.
  int variant;
  const char *detail;
};

// ---- site.c

// That of every op whose meaning has a row.
mlir_lowering mlir_lower_by_row;

void site_describe(mlir_site *site, irg_error_kind kind, const char *format, ...) IRG_PRINTF(3, 4);

// These return false from the caller, with a message that names the op, unless `condition` holds.
#define SITE_REQUIRE(condition, ...) \
  IRG_TRY((condition) || (site_describe(site, IRG_ERROR_INVALID, __VA_ARGS__), irg_false()))
#define SITE_SUPPORT(condition, ...) \
  IRG_TRY((condition) || (site_describe(site, IRG_ERROR_UNSUPPORTED, __VA_ARGS__), irg_false()))

static inline const irg_type *site_type(const mlir_site *site, irg_value value) {
  return irg_builder_type(&site->parser->builder, value);
}
static inline const irg_shape *site_shape(const mlir_site *site, irg_value value) {
  return &site_type(site, value)->shape;
}
static inline irg_element site_element(const mlir_site *site, irg_value value) {
  return site_type(site, value)->element;
}
static inline const irg_type *site_declared(const mlir_site *site) {
  return site->op->result_types.items[0];
}
static inline irg_value site_last_operand(const mlir_site *site) {
  return site->operands[site->operand_count - 1];
}
static inline bool site_give(mlir_site *site, irg_value result) {
  IRG_PUSH(*site->results, result);
  return true;
}

// A lowering takes the attributes that it understands; any other that may matter is refused.
static inline mlir_attribute *site_take(mlir_site *site, const char *names) {
  return mlir_take_item(&site->op->attributes, names);
}

// At most IRG_MAX_RANK integers. An absent list is empty.
IRG_MUST_USE bool site_take_list(mlir_site *site, const char *names, irg_list *out_list);

// One that is absent leaves `*flag` as it is.
IRG_MUST_USE bool site_take_flag(mlir_site *site, const char *names, int64_t *flag);
// A required integer in [0, limit).
IRG_MUST_USE bool site_take_below(mlir_site *site, const char *names, int limit, int *out_value);

// Lowers an elementwise op of these dialects by its name, as part of this one.
IRG_MUST_USE bool site_apply(mlir_site *site, irg_view name, mlir_attribute attributes,
                             const irg_value *operands, int count, irg_element element,
                             irg_value *out_result);

// ---- syntax.c

// Reads everything behind the op's name, and gives what its generic form would.
IRG_MUST_USE bool mlir_parse_syntax(mlir_parser *parser, mlir_op *op, const char *syntax);

// ---- emit.c. Nothing here checks types: that is the verifier's job.

#define SITE_VALUES(...) \
  (const irg_value[]){__VA_ARGS__}, IRG_COUNT_OF(((const irg_value[]){__VA_ARGS__}))

const irg_type *site_type_of(mlir_site *site, irg_element element, const irg_shape *shape);
irg_attribute site_list(mlir_site *site, irg_key key, const int64_t *items, int count);

// An op with one result. The attributes end with one that has no key.
irg_value site_emit(mlir_site *site, irg_opcode opcode, const irg_value *operands, int count,
                    const irg_attribute *attributes, const irg_type *type);

// Adds `op` at the site's location, and gives its results.
bool site_give_op(mlir_site *site, irg_op op, const irg_type *const *result_types);

irg_value site_unary(mlir_site *site, irg_opcode opcode, irg_value operand);
irg_value site_binary(mlir_site *site, irg_opcode opcode, irg_value lhs, irg_value rhs);
irg_value site_compare(mlir_site *site, irg_direction direction, irg_value lhs, irg_value rhs);
irg_value site_select(mlir_site *site, irg_value predicate, irg_value on_true, irg_value on_false);
irg_value site_convert(mlir_site *site, irg_value operand, irg_element element);
irg_value site_scalar(mlir_site *site, irg_element element, double number);

// `number` with the type and the shape of `like`.
irg_value site_like(mlir_site *site, irg_value like, double number);

// The permutation is valid.
irg_value site_transpose(mlir_site *site, irg_value operand, const int64_t *permutation);

// ---- extent.c

// A size or an offset, which is known now or else is a scalar.
#define SITE_UNKNOWN INT64_MIN
typedef struct {
  int64_t known;
  irg_value value;
} site_extent;

typedef struct {
  int count;
  site_extent items[IRG_MAX_RANK];
} site_extents;

static inline site_extent site_known(int64_t number) { return (site_extent){number, 0}; }
static inline site_extent site_unknown(irg_value value) {
  return (site_extent){SITE_UNKNOWN, value};
}

irg_value site_extent_value(mlir_site *site, site_extent extent);
irg_value site_extents_vector(mlir_site *site, const site_extents *extents);
bool site_extents_are_known(const site_extents *extents);
irg_shape site_extents_shape(const site_extents *sizes);

// ADD, SUBTRACT, MULTIPLY or DIVIDE.
site_extent site_combine(mlir_site *site, irg_opcode opcode, site_extent a, site_extent b);

site_extent site_size(mlir_site *site, irg_value tensor, int dimension);
site_extents site_sizes(mlir_site *site, irg_value tensor);

// A list attribute whose unknown items are the operands from `*next` on.
IRG_MUST_USE bool site_take_extents(mlir_site *site, const char *name, int *next,
                                    site_extents *out_extents);

// The declared result's sizes, whose dynamic ones are the last operands. At least `others` operands
// come before those.
IRG_MUST_USE bool site_declared_sizes(mlir_site *site, int others, site_extents *out_sizes);

irg_value site_reshape(mlir_site *site, irg_value operand, const site_extents *sizes);
irg_value site_broadcast(mlir_site *site, irg_value operand, irg_list dimensions,
                         const site_extents *sizes);
irg_value site_splat(mlir_site *site, irg_value scalar, const site_extents *sizes);

#endif
