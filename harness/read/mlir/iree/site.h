// What the lowerings of IREE's input dialects share.
#ifndef IRGATE_READ_MLIR_IREE_SITE_H
#define IRGATE_READ_MLIR_IREE_SITE_H

#include "ir/structured.h"
#include "read/mlir/iree/iree.h"

typedef struct iree_op iree_op;

// A structured op under construction.
typedef struct {
  int loop_count;
  irg_values operands;
  IRG_VECTOR(int64_t) rows;  // Of its maps.
} iree_nest;

// One op while it is lowered. Its operands and its declared results are tensors.
typedef struct {
  mlir_parser *parser;
  mlir_op *op;
  const iree_op *row;
  const irg_value *operands;
  int operand_count;
  irg_values *results;
  bool failed;  // In a function that returns a value, which then is a harmless one.
  iree_nest nest;
} iree_site;

typedef bool iree_lowering(iree_site *site);

enum { IREE_DECLARES_RESULT = 1, IREE_HAS_REGIONS = 2, IREE_VARIADIC = 4 };

// A table ends with a row without names.
struct iree_op {
  const char *names;
  const char *syntax;  // Of the pretty form: see syntax.c.
  int operand_count;   // The least, if it is variadic.
  unsigned flags;
  iree_lowering *lower;
  irg_opcode opcode;  // These are for the lowering to interpret.
  int variant;
  const char *detail;
};

extern const iree_op iree_arith_ops[], iree_math_ops[], iree_affine_ops[], iree_tensor_ops[],
    iree_slice_ops[], iree_pack_ops[], iree_scf_ops[], iree_linalg_ops[], iree_named_ops[],
    iree_attention_ops[];

#define IREE_ELEMENTWISE_SYNTAX "%* flags {} : T"
#define IREE_CAST_SYNTAX "% flags {} : T to R"
#define IREE_STRUCTURED_SYNTAX \
  "keys {} ?ins ( %* ?: T ; ) ; outs ( %* : T ) keys ?{ body ; ?-> R ; keys"

// ---- site.c

// The row of an op whose meaning is `iree_lower`.
const iree_op *iree_find_op(const mlir_parser *parser, irg_view name);

void iree_describe(iree_site *site, irg_error_kind kind, const char *format, ...) IRG_PRINTF(3, 4);

// These return false from the caller, with a message that names the op, unless `condition` holds.
#define IREE_REQUIRE(condition, ...) \
  IRG_TRY((condition) || (iree_describe(site, IRG_ERROR_INVALID, __VA_ARGS__), irg_false()))
#define IREE_SUPPORT(condition, ...) \
  IRG_TRY((condition) || (iree_describe(site, IRG_ERROR_UNSUPPORTED, __VA_ARGS__), irg_false()))

static inline const irg_type *iree_type(const iree_site *site, irg_value value) {
  return irg_builder_type(&site->parser->builder, value);
}
static inline const irg_shape *iree_shape(const iree_site *site, irg_value value) {
  return &iree_type(site, value)->shape;
}
static inline irg_element iree_element(const iree_site *site, irg_value value) {
  return iree_type(site, value)->element;
}
static inline const irg_type *iree_declared(const iree_site *site) {
  return site->op->result_types.items[0];
}
static inline irg_value iree_last_operand(const iree_site *site) {
  return site->operands[site->operand_count - 1];
}
static inline bool iree_give(iree_site *site, irg_value result) {
  IRG_PUSH(*site->results, result);
  return true;
}

// A lowering takes the attributes that it understands; any other that may matter is refused.
static inline mlir_attribute *iree_take(iree_site *site, const char *names) {
  return mlir_take_item(&site->op->attributes, names);
}

// At most IRG_MAX_RANK integers. An absent list is empty.
IRG_MUST_USE bool iree_take_list(iree_site *site, const char *names, irg_list *out_list);

// A required integer in [0, limit).
IRG_MUST_USE bool iree_take_below(iree_site *site, const char *names, int limit, int *out_value);

// Lowers an elementwise op of these dialects by its name, as part of this one.
IRG_MUST_USE bool iree_apply(iree_site *site, irg_view name, mlir_attribute attributes,
                             const irg_value *operands, int count, irg_element element,
                             irg_value *out_result);

// ---- emit.c. Nothing here checks types: that is the verifier's job.

#define IREE_VALUES(...) \
  (const irg_value[]){__VA_ARGS__}, IRG_COUNT_OF(((const irg_value[]){__VA_ARGS__}))

const irg_type *iree_type_of(iree_site *site, irg_element element, const irg_shape *shape);
irg_attribute iree_list(iree_site *site, irg_key key, const int64_t *items, int count);

// An op with one result. The attributes end with one that has no key.
irg_value iree_emit(iree_site *site, irg_opcode opcode, const irg_value *operands, int count,
                    const irg_attribute *attributes, const irg_type *type);

// Adds `op` at the site's location, and gives its results.
bool iree_give_op(iree_site *site, irg_op op, const irg_type *const *result_types);

irg_value iree_unary(iree_site *site, irg_opcode opcode, irg_value operand);
irg_value iree_binary(iree_site *site, irg_opcode opcode, irg_value lhs, irg_value rhs);
irg_value iree_compare(iree_site *site, irg_direction direction, irg_value lhs, irg_value rhs);
irg_value iree_select(iree_site *site, irg_value predicate, irg_value on_true, irg_value on_false);
irg_value iree_convert(iree_site *site, irg_value operand, irg_element element);
irg_value iree_scalar(iree_site *site, irg_element element, double number);

// `number` with the type and the shape of `like`.
irg_value iree_like(iree_site *site, irg_value like, double number);

// The permutation is valid.
irg_value iree_transpose(iree_site *site, irg_value operand, const int64_t *permutation);

// ---- extent.c

// A size or an offset, which is known now or else is a scalar.
#define IREE_UNKNOWN INT64_MIN
typedef struct {
  int64_t known;
  irg_value value;
} iree_extent;

typedef struct {
  int count;
  iree_extent items[IRG_MAX_RANK];
} iree_extents;

static inline iree_extent iree_known(int64_t number) { return (iree_extent){number, 0}; }
static inline iree_extent iree_unknown(irg_value value) {
  return (iree_extent){IREE_UNKNOWN, value};
}

irg_value iree_extent_value(iree_site *site, iree_extent extent);
irg_value iree_extents_vector(iree_site *site, const iree_extents *extents);
bool iree_extents_are_known(const iree_extents *extents);
irg_shape iree_extents_shape(const iree_extents *sizes);

// ADD, SUBTRACT, MULTIPLY or DIVIDE.
iree_extent iree_combine(iree_site *site, irg_opcode opcode, iree_extent a, iree_extent b);

iree_extent iree_size(iree_site *site, irg_value tensor, int dimension);
iree_extents iree_sizes(iree_site *site, irg_value tensor);

// A list attribute whose unknown items are the operands from `*next` on.
IRG_MUST_USE bool iree_take_extents(iree_site *site, const char *name, int *next,
                                    iree_extents *out_extents);

// The declared result's sizes, whose dynamic ones are the last operands. At least `others` operands
// come before those.
IRG_MUST_USE bool iree_declared_sizes(iree_site *site, int others, iree_extents *out_sizes);

irg_value iree_reshape(iree_site *site, irg_value operand, const iree_extents *sizes);
irg_value iree_broadcast(iree_site *site, irg_value operand, irg_list dimensions,
                         const iree_extents *sizes);
irg_value iree_splat(iree_site *site, irg_value scalar, const iree_extents *sizes);

// ---- slice.c. Each list has an item for each dimension of `tensor`.

irg_value iree_extract(iree_site *site, irg_value tensor, const irg_value *indices);
irg_value iree_slice(iree_site *site, irg_value tensor, const iree_extents *offsets,
                     const iree_extents *sizes, const iree_extents *strides);
irg_value iree_pad(iree_site *site, irg_value tensor, irg_value padding, const iree_extents *low,
                   const iree_extents *high, const iree_extents *interior);
iree_extents iree_repeated(int count, int64_t number);

// ---- arith.c

// Converts as linalg does, taking signless integers as signed or as unsigned.
irg_value iree_cast(iree_site *site, irg_value operand, irg_element element, bool is_unsigned);

// A signed quotient rounded down (-1) or up (1).
irg_value iree_divide_rounding(iree_site *site, irg_value lhs, irg_value rhs, int direction);

// ---- affine.c

typedef struct {
  int dimension_count, symbol_count, result_count;
  const struct iree_affine *results[IRG_MAX_RANK];
} iree_map;

IRG_MUST_USE bool iree_read_map(iree_site *site, const mlir_attribute *attribute,
                                iree_map *out_map);

// `inputs` are the dimensions, then the symbols.
irg_value iree_map_result(iree_site *site, const iree_map *map, int result,
                          const irg_value *inputs);

// Adds the map's rows to the site's nest. False, with nothing added, unless it is linear.
bool iree_add_linear_map(iree_site *site, const iree_map *map);

// ---- region.c

// Opens a region with a new scalar parameter for each operand of the site's nest.
irg_value *iree_open_body(iree_site *site);
irg_region iree_close_body(iree_site *site, const irg_value *parameters, const irg_value *yields,
                           int yield_count);

// Room for values, which lasts while the module is read.
irg_value *iree_value_array(iree_site *site, int count);

// What `linalg.index` is until the op around it makes it a parameter: an iota of rank 0.
irg_value iree_loop_index(iree_site *site, int loop);
irg_loop_set iree_indexed_loops(iree_site *site, const irg_region *region);

bool iree_region_reads(const irg_region *region, irg_value value);

// Copies a region's ops to where the builder is. `indices` has a value for each indexed loop, or is
// NULL to leave them. Fails unless the region takes and yields as many values as given.
IRG_MUST_USE bool iree_inline(iree_site *site, const irg_region *region, const irg_value *arguments,
                              int argument_count, const irg_value *indices, irg_value *out_yields,
                              int yield_count);

// ---- nest.c

// Adds a row for a dimension that is one loop, and returns it. Loop -1 gives a row of zeros.
int64_t *iree_add_row(iree_site *site, int loop);

// Adds an operand whose dimensions are the loops that are not in `skipped`.
void iree_add_operand(iree_site *site, irg_value operand, irg_loop_set skipped);

// Reads `indexing_maps`, which is a list of `count` maps over the same loops.
IRG_MUST_USE bool iree_read_maps(iree_site *site, const mlir_attribute *list, int count,
                                 iree_map **out_maps);

// Adds the site's operands with these maps, which must be linear.
IRG_MUST_USE bool iree_add_mapped_operands(iree_site *site, const mlir_attribute *list);

irg_attribute iree_nest_maps(iree_site *site);

// Gives the results of the nest as a generic op, or as the contraction that it is.
IRG_MUST_USE bool iree_give_nest(iree_site *site, irg_region body);

// Whether sums in this type are what dot_general and convolution compute. Those keep narrow floats
// in f32 as they go, while linalg rounds each step.
static inline bool iree_sums_exactly(irg_element element) {
  return irg_element_is(element, IRG_KIND_INTEGER) || irg_elements[element].bits >= 32;
}

#endif
