// The attributes of ops that come in families, gathered with their defaults filled in. These are
// valid for ops that passed the verifier.
#ifndef IRGATE_IR_GEOMETRY_H
#define IRGATE_IR_GEOMETRY_H

#include "ir/module.h"

// One dimension of the window of a convolution, reduce_window or select_and_scatter.
typedef struct {
  int64_t size, stride;
  int64_t padding_low, padding_high;
  int64_t base_dilation, window_dilation;
  bool reversed;
} irg_window_axis;

// `axis` counts spatial dimensions for a convolution, whose window is as large as `kernel`. The
// other ops count all dimensions and pass NULL.
irg_window_axis irg_op_window_axis(const irg_op *op, int axis, const irg_shape *kernel);

// How many positions the window takes along an input of this size, which may be dynamic.
int64_t irg_window_count(const irg_window_axis *axis, int64_t input_size);

// The dimension numbers of a gather or a scatter, which mirror each other.
typedef struct {
  irg_list window_dims;       // offset_dims; update_window_dims
  irg_list collapsed_dims;    // collapsed_slice_dims; inserted_window_dims
  irg_list operand_batching;  // operand_batching_dims; input_batching_dims
  irg_list indices_batching;  // start_indices_batching_dims; scatter_indices_batching_dims
  irg_list index_map;         // start_index_map; scatter_dims_to_operand_dims
  int64_t index_vector_dim;
} irg_indexing;

irg_indexing irg_op_indexing(const irg_op *op);

// The dimension that a sort orders, made non-negative.
int irg_op_sort_dimension(const irg_op *op, int rank);

// How many of a scan's operands are scanned. The rest are its initial carries, and as many of its
// last results are the final ones.
int irg_op_scan_input_count(const irg_function *function, const irg_op *op);

// A convolution's attributes for its input, kernel and output: the dimensions labelled "bf", "io"
// and "bf", and then the spatial ones.
extern const irg_key irg_convolution_labels[3][3];

#endif
