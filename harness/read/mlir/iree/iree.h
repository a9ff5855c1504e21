// What the lowerings of IREE's input dialects share: linalg, tensor, arith, scf and their kin.
#ifndef IRGATE_READ_MLIR_IREE_IREE_H
#define IRGATE_READ_MLIR_IREE_IREE_H

#include "read/mlir/affine.h"
#include "read/mlir/dialect/site.h"

extern const mlir_row iree_arith_ops[], iree_math_ops[], iree_affine_ops[], iree_tensor_ops[],
    iree_slice_ops[], iree_pack_ops[], iree_scf_ops[], iree_linalg_ops[], iree_named_ops[],
    iree_attention_ops[], iree_runtime_ops[], iree_dispatch_ops[], iree_ordering_ops[],
    iree_indexed_ops[], iree_arithmetic_ext_ops[];

#define IREE_ELEMENTWISE_SYNTAX "%* flags {} : T"
#define IREE_CAST_SYNTAX "% flags {} : T to R"
#define IREE_STRUCTURED_SYNTAX \
  "keys {} ?ins ( %* ?: T ; ) ; outs ( %* : T ) keys ?{ body ; ?-> R ; keys"

#define IREE_EXT_OPERANDS "?ins ( %* : T ) ; outs ( %* : T )"

// ---- runtime.c

// If the first operand is imported from a buffer view, asserts that its dynamic sizes are the
// operands behind it.
void iree_tie_sizes(mlir_site *site);

// ---- tensor.c

// The same bits under another type and shape. Narrow elements are packed from the low bits up.
IRG_MUST_USE bool iree_reinterpret(mlir_site *site, irg_value bits, irg_element to,
                                   const site_extents *sizes, irg_value *out_result);

// ---- slice.c. Each list has an item for each dimension of `tensor`.

irg_value iree_extract(mlir_site *site, irg_value tensor, const irg_value *indices);
irg_value iree_slice(mlir_site *site, irg_value tensor, const site_extents *offsets,
                     const site_extents *sizes, const site_extents *strides);
irg_value iree_pad(mlir_site *site, irg_value tensor, irg_value padding, const site_extents *low,
                   const site_extents *high, const site_extents *interior);
irg_value iree_insert(mlir_site *site, irg_value update, irg_value tensor,
                      const site_extents *offsets, const site_extents *sizes,
                      const site_extents *strides);

// The offsets, the sizes and the strides of a window in operand `tensor`. Those that are computed
// are the operands behind that.
enum { IREE_OFFSETS, IREE_SIZES, IREE_STRIDES };
IRG_MUST_USE bool iree_take_window(mlir_site *site, int tensor, site_extents out_lists[3]);

// The window, without those of its dimensions of size 1 that the declared result lacks.
irg_value iree_slice_as_declared(mlir_site *site, irg_value tensor, const site_extents lists[3]);
site_extents iree_repeated(int count, int64_t number);

// ---- arith.c

// Converts as linalg does, taking signless integers as signed or as unsigned.
irg_value iree_cast(mlir_site *site, irg_value operand, irg_element element, bool is_unsigned);

// A signed quotient rounded down (-1) or up (1).
irg_value iree_divide_rounding(mlir_site *site, irg_value lhs, irg_value rhs, int direction);

// ---- affine.c

IRG_MUST_USE bool iree_read_map(mlir_site *site, const mlir_attribute *attribute,
                                mlir_map *out_map);

// `inputs` are the dimensions, then the symbols.
irg_value iree_map_result(mlir_site *site, const mlir_map *map, int result,
                          const irg_value *inputs);

// Adds the map's rows to the site's nest. False, with nothing added, unless it is linear.
bool iree_add_linear_map(mlir_site *site, const mlir_map *map);

// ---- region.c

// Opens a region with a new scalar parameter for each operand of the site's nest.
irg_value *iree_open_body(mlir_site *site);
irg_region iree_close_body(mlir_site *site, const irg_value *parameters, const irg_value *yields,
                           int yield_count);

// Room for values, which lasts while the module is read.
irg_value *iree_value_array(mlir_site *site, int count);

// What `linalg.index` is until the op around it makes it a parameter: an iota of rank 0.
irg_value iree_loop_index(mlir_site *site, int loop);
irg_loop_set iree_indexed_loops(mlir_site *site, const irg_region *region);

bool iree_region_reads(const irg_region *region, irg_value value);

// Copies a region's ops to where the builder is. `indices` has a value for each indexed loop, or is
// NULL to leave them. Fails unless the region takes and yields as many values as given.
IRG_MUST_USE bool iree_inline(mlir_site *site, const irg_region *region, const irg_value *arguments,
                              int argument_count, const irg_value *indices, irg_value *out_yields,
                              int yield_count);

// ---- nest.c

// Adds a row for a dimension that is one loop, and returns it. Loop -1 gives a row of zeros.
int64_t *iree_add_row(mlir_site *site, int loop);

// Adds an operand whose dimensions are the loops that are not in `skipped`.
void iree_add_operand(mlir_site *site, irg_value operand, irg_loop_set skipped);

// Reads `indexing_maps`, which is a list of `count` maps over the same loops.
IRG_MUST_USE bool iree_read_maps(mlir_site *site, const mlir_attribute *list, int count,
                                 mlir_map **out_maps);

// Adds the site's operands with these maps, which must be linear.
IRG_MUST_USE bool iree_add_mapped_operands(mlir_site *site, const mlir_attribute *list);

// The numbers from 0 along one dimension.
irg_value iree_iota(mlir_site *site, const site_extents *sizes, int dimension, irg_element element);

irg_attribute iree_nest_maps(mlir_site *site);

// Gives the results of the nest as a generic op, or as the contraction that it is.
IRG_MUST_USE bool iree_give_nest(mlir_site *site, irg_region body);

// Whether sums in this type are what dot_general and convolution compute. Those keep narrow floats
// in f32 as they go, while linalg rounds each step.
static inline bool iree_sums_exactly(irg_element element) {
  return irg_element_is(element, IRG_KIND_INTEGER) || irg_elements[element].bits >= 32;
}

#endif
