// The lowering of each op, and the pieces that ops are built from in common.
#ifndef IRGATE_CPU_OPS_OPS_H
#define IRGATE_CPU_OPS_OPS_H

#include "backends/cpu/compiler/lower.h"
#include "ir/geometry.h"

// Lowers any op, or fails as unsupported. Results are set unless the builder has failed.
cpu_lowering cpu_lower;

cpu_lowering cpu_lower_elementwise, cpu_lower_map;
cpu_lowering cpu_lower_constant, cpu_lower_iota, cpu_lower_bitcast_convert,
    cpu_lower_broadcast_in_dim, cpu_lower_concatenate, cpu_lower_get_dimension_size,
    cpu_lower_set_dimension_size, cpu_lower_pad, cpu_lower_reshape, cpu_lower_reverse,
    cpu_lower_slice, cpu_lower_transpose;
cpu_lowering cpu_lower_gather, cpu_lower_dynamic_slice, cpu_lower_dynamic_update_slice,
    cpu_lower_scatter;
cpu_lowering cpu_lower_reduce, cpu_lower_reduce_window, cpu_lower_select_and_scatter;
cpu_lowering cpu_lower_dot_general, cpu_lower_ragged_dot, cpu_lower_convolution;
cpu_lowering cpu_lower_sort, cpu_lower_top_k;
cpu_lowering cpu_lower_branch, cpu_lower_while, cpu_lower_scan, cpu_lower_optimization_barrier;
cpu_lowering cpu_lower_collective, cpu_lower_process_id, cpu_lower_process_grid, cpu_lower_send,
    cpu_lower_receive, cpu_lower_token;
cpu_lowering cpu_lower_batch_norm_inference, cpu_lower_batch_norm_training,
    cpu_lower_batch_norm_grad;
cpu_lowering cpu_lower_cholesky, cpu_lower_triangular_solve, cpu_lower_fft, cpu_lower_rng,
    cpu_lower_rng_bit_generator;

// For an eager builder. The last gives the op the yields of a region on its first operands.
cpu_lowering cpu_evaluate_while, cpu_evaluate_scan;
void cpu_evaluate_once(cpu_builder *builder, const cpu_op *op, const irg_region *region);

// These leave a node alone if the type is not quantized.
cpu_node *cpu_quantize(cpu_builder *builder, cpu_node *node, const irg_type *type);
cpu_node *cpu_dequantize(cpu_builder *builder, cpu_node *node, const irg_type *type);
cpu_node *cpu_zeros(cpu_builder *builder, const irg_type *type, const irg_shape *shape);

// The unsigned integers of as many bytes.
irg_element cpu_unsigned_like(irg_element element);

// `low` and `interior` are by dimension; `shape` is the result's, which implies the high padding.
cpu_node *cpu_pad(cpu_builder *builder, cpu_node *node, cpu_node *value, const int64_t *low,
                  const int64_t *interior, const irg_shape *shape);

// The windows of `node`, padded with `value`, as a view. Its dimensions are those of a window that
// are larger than 1, whose number goes to `out_window_rank`, then the window's position along each
// dimension of `node`.
cpu_node *cpu_windows(cpu_builder *builder, cpu_node *node, cpu_node *value,
                      const irg_window_axis *axes, int *out_window_rank);

// What a reduction combines with: a lambda from N totals and N elements to N totals.
typedef struct {
  cpu_lambda lambda;
  irg_opcode opcode;  // If it is just one commutative op; else IRG_OP_COUNT.
} cpu_reducer;

cpu_reducer cpu_reducer_of_op(cpu_builder *builder, irg_opcode opcode, irg_element element);
// A region of a single commutative op works in the wide type.
cpu_reducer cpu_reducer_of_region(cpu_scope *scope, const irg_region *region);

// Reduces the first `rank` dimensions of each input, in index order. `totals` go in as the initial
// values, scalar or whole, and come out as the results, in the reducer's types.
void cpu_fold(cpu_builder *builder, const cpu_reducer *reducer, cpu_node **inputs, int rank,
              cpu_node **totals);

// The same from scalars over any dimensions, in an order that is quicker and more accurate for long
// ones.
void cpu_reduce(cpu_builder *builder, const cpu_reducer *reducer, cpu_node **inputs,
                irg_list dimensions, cpu_node **totals);

// A dense view of `shape` for a step to update, which starts as `initial`.
cpu_node *cpu_fresh_totals(cpu_builder *builder, cpu_node *initial, const irg_shape *shape);

// As `cpu_reduce`, if the op is an argmax or an argmin of long rows. Else false.
bool cpu_find_arg_extreme(cpu_builder *builder, const cpu_op *op, const cpu_lambda *combine,
                          cpu_node **totals);

// From [line, length, width] to partial totals of the same form, at most an eighth as long.
cpu_node *cpu_shorten_columns(cpu_builder *builder, irg_opcode opcode, cpu_node *input);

// The result of a reduce_window in the reducer's type, if it is cumulative; else NULL.
cpu_node *cpu_cumulative(cpu_builder *builder, const cpu_reducer *reducer, cpu_node *input,
                         cpu_node *initial, const irg_window_axis *axes);

// Replaces dense views by themselves sorted along their rows, if the comparator only compares keys.
bool cpu_sort_by_key(cpu_builder *builder, const cpu_lambda *precedes, cpu_node **rows);

// Copies between a dense view and windows that lie `distances` elements from the view `window`, in
// either direction. NULL is a distance of 0.
void cpu_copy_windows(cpu_builder *builder, const cpu_node *window, cpu_node *distances,
                      const cpu_node *dense, bool into_windows);

// An index of any integer type as i64. The largest unsigned ones stay large.
cpu_node *cpu_index(cpu_builder *builder, cpu_node *node);

// One component of each index vector of a gather or a scatter, as i64, without that dimension.
cpu_node *cpu_index_component(cpu_builder *builder, cpu_node *indices, const irg_indexing *indexing,
                              int component);

// Combines each update, in order, into the element of its dense target at `positions`, unless that
// is negative. `combine` takes the targets' elements, then the updates'.
void cpu_scatter(cpu_builder *builder, const cpu_lambda *combine, cpu_node **targets,
                 cpu_node *positions, cpu_node **updates);

// `node` as a factor of a product that is summed in `element`. It has that type, unless that is f32
// and the node is stored as a narrower float.
cpu_node *cpu_factor(cpu_builder *builder, cpu_node *node, irg_element element);

// [batch..., rows..., inner...] times [batch..., inner..., columns...], both factors for one type.
// The result is [batch, rows, columns]. `lhs_overlaps` says that the left one is sliding windows.
cpu_node *cpu_matmul(cpu_builder *builder, cpu_node *lhs, cpu_node *rhs, int batch_rank,
                     int inner_rank, bool lhs_overlaps);

// Converts the op's first two operands to the type that their product is summed in.
void cpu_convert_factors(cpu_builder *builder, const cpu_op *op);

// The same for sums of `terms` products, but small integers may become floats. Returns the type to
// convert the sums to before they are converted to the result's.
irg_element cpu_prepare_factors(cpu_builder *builder, const cpu_op *op, int64_t terms);

// The product of two such nodes by the dimension numbers of `source`, under `shape`.
cpu_node *cpu_dot(cpu_builder *builder, const irg_op *source, cpu_node *lhs, cpu_node *rhs,
                  const irg_shape *shape);

#endif
