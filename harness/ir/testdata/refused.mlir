func.func @main(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // error: operand shapes differ, [2] and [3] (constraint C1)
  %r = "stablehlo.add"(%a, %b) : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  // error: element types differ
  %r = "stablehlo.add"(%a, %b) : (tensor<2xf32>, tensor<2xf16>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%a: tensor<2xf32>) {
  // error: takes 2 operands, not 1
  %r = "stablehlo.add"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%a: tensor<2xi32>) {
  // error: is not defined on tensor<2xi32>
  %r = "stablehlo.sine"(%a) : (tensor<2xi32>) -> tensor<2xi32>
  return
}
// -----
func.func @main(%a: tensor<2xcomplex<f32>>) {
  // error: the result holds f32
  %r = "stablehlo.abs"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xf64>
  return
}
// -----
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // error: lacks the attribute comparison_direction
  %r = "stablehlo.compare"(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return
}
// -----
func.func @main(%a: tensor<2xi32>, %b: tensor<2xi32>) {
  // error: (constraint C3)
  %r = "stablehlo.compare"(%a, %b) {comparison_direction = "LT", compare_type = "FLOAT"} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return
}
// -----
func.func @main(%a: tensor<3xi1>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  // error: (constraint C1)
  %r = "stablehlo.select"(%a, %b, %c) : (tensor<3xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%a: tensor<f32>, %b: tensor<2xf32>, %c: tensor<3xf32>) {
  // error: (constraint C2)
  %r = "stablehlo.clamp"(%a, %b, %c) : (tensor<f32>, tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%a: tensor<2x3xi8>) {
  // error: the last dimension of [2, 3] must be 4
  %r = "stablehlo.bitcast_convert"(%a) : (tensor<2x3xi8>) -> tensor<2xi32>
  return
}
// -----
func.func @main(%a: tensor<3xf32>) {
  // error: (constraint C5)
  %r = "stablehlo.broadcast_in_dim"(%a) {broadcast_dimensions = array<i64: 1>} : (tensor<3xf32>) -> tensor<3x2xf32>
  return
}
// -----
func.func @main(%a: tensor<3xf32>) {
  // error: (constraint C3)
  %r = "stablehlo.broadcast_in_dim"(%a) {broadcast_dimensions = array<i64: 2>} : (tensor<3xf32>) -> tensor<3x2xf32>
  return
}
// -----
func.func @main(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // error: (constraint C2)
  %r = "stablehlo.concatenate"(%a, %b) {dimension = 0 : i64} : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x3xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<i32>) {
  // error: (constraint C4)
  %r = "stablehlo.dynamic_slice"(%a, %b) {slice_sizes = array<i64: 5>} : (tensor<4xf32>, tensor<i32>) -> tensor<5xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<5xf32>, %c: tensor<i32>) {
  // error: (constraint C6)
  %r = "stablehlo.dynamic_update_slice"(%a, %b, %c) : (tensor<4xf32>, tensor<5xf32>, tensor<i32>) -> tensor<4xf32>
  return
}
// -----
func.func @main() {
  // error: (constraint C1)
  %r = "stablehlo.iota"() {iota_dimension = 1 : i64} : () -> tensor<4xi32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<f32>) {
  // error: padded to a negative size
  %r = "stablehlo.pad"(%a, %b) {edge_padding_low = array<i64: -5>, edge_padding_high = array<i64: 0>, interior_padding = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<f32>) {
  // error: past the limit
  %r = "stablehlo.pad"(%a, %b) {edge_padding_low = array<i64: 9223372036854775807>, edge_padding_high = array<i64: 1>, interior_padding = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}
// -----
func.func @main(%a: tensor<6xf32>) {
  // error: (constraint C2)
  %r = "stablehlo.reshape"(%a) : (tensor<6xf32>) -> tensor<2x4xf32>
  return
}
// -----
func.func @main(%a: tensor<2x2xf32>) {
  // error: (constraint C2)
  %r = "stablehlo.reverse"(%a) {dimensions = array<i64: 0, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>) {
  // error: 2:5 is outside dimension 0 of [4] (constraint C3)
  %r = "stablehlo.slice"(%a) {start_indices = array<i64: 2>, limit_indices = array<i64: 5>, strides = array<i64: 1>} : (tensor<4xf32>) -> tensor<3xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>) {
  // error: (constraint C4)
  %r = "stablehlo.slice"(%a) {start_indices = array<i64: 0>, limit_indices = array<i64: 4>, strides = array<i64: 0>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @main(%a: tensor<2x3xf32>) {
  // error: the result has the shape [3, 2]
  %r = "stablehlo.transpose"(%a) {permutation = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func.func @main(%a: tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>) {
  // error: the quantized axis does not follow
  %r = "stablehlo.transpose"(%a) {permutation = array<i64: 1, 0>} : (tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
  return
}
// -----
func.func @main(%a: tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>) {
  // error: per-axis quantized
  %r = "stablehlo.reverse"(%a) {dimensions = array<i64: 0>} : (tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>) -> tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
  return
}
// -----
func.func @main(%a: tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  // error: (constraint C1)
  %r = "stablehlo.reshape"(%a) : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x1x!quant.uniform<i8:f32, 0.25>>
  return
}
// -----
func.func @main(%a: tensor<4x3xf32>, %b: tensor<2x1xi32>) {
  // error: (constraint C21)
  %r = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<4x3xf32>, tensor<2x1xi32>) -> tensor<2x4xf32>
  return
}
// -----
func.func @main(%a: tensor<4x3xf32>, %b: tensor<2x1xi32>) {
  // error: (constraint C9)
  %r = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 2, 3>} : (tensor<4x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  return
}
// -----
func.func @main(%a: tensor<0x3xf32>, %b: tensor<2x1xi32>) {
  // error: a collapsed slice is empty
  %r = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 0, 3>} : (tensor<0x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  return
}
// -----
func.func @main(%a: tensor<4x3xf32>, %b: tensor<2x1xi32>) {
  // error: (constraint C19)
  %r = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [2], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>} : (tensor<4x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  return
}
// -----
func.func @main(%a: tensor<4x3xf32>, %b: tensor<2x2xi32>) {
  // error: (constraint C3)
  %r = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>} : (tensor<4x3xf32>, tensor<2x2xi32>) -> tensor<2x3xf32>
  return
}
// -----
func.func @main(%a: tensor<4x3xf32>, %b: tensor<2x1xi32>, %c: tensor<2x4xf32>) {
  // error: (constraint C4)
  %r = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    stablehlo.return %x : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<4x3xf32>, tensor<2x1xi32>, tensor<2x4xf32>) -> tensor<4x3xf32>
  return
}
// -----
func.func @main(%a: tensor<4x3xf32>, %b: tensor<2x1xi32>, %c: tensor<2x3xf32>) {
  // error: cannot be promoted
  %r = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f16>, %y: tensor<f16>):
    stablehlo.return %x : tensor<f16>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<4x3xf32>, tensor<2x1xi32>, tensor<2x3xf32>) -> tensor<4x3xf16>
  return
}
// -----
func.func @main(%a: tensor<2x128xf32>, %b: tensor<64x2xf32>) {
  // error: dot_general: contracting sizes differ, 128 and 64 (constraint C10)
  %r = "stablehlo.dot_general"(%a, %b) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (tensor<2x128xf32>, tensor<64x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
func.func @main(%a: tensor<2x4xf32>, %b: tensor<4x2xf32>) {
  // error: (constraint C6)
  %r = "stablehlo.dot_general"(%a, %b) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [0]>} : (tensor<2x4xf32>, tensor<4x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
func.func @main(%a: tensor<1x8x4xf32>, %b: tensor<3x3x2xf32>) {
  // error: (constraint C14)
  %r = "stablehlo.convolution"(%a, %b) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x4xf32>, tensor<3x3x2xf32>) -> tensor<1x6x2xf32>
  return
}
// -----
func.func @main(%a: tensor<1x8x4xf32>, %b: tensor<3x4x2xf32>) {
  // error: (constraint C21)
  %r = "stablehlo.convolution"(%a, %b) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, batch_group_count = 1 : i64, feature_group_count = 0 : i64} : (tensor<1x8x4xf32>, tensor<3x4x2xf32>) -> tensor<1x6x2xf32>
  return
}
// -----
func.func @main(%a: tensor<1x8x4xf32>, %b: tensor<3x4x2xf32>) {
  // error: (constraint C25)
  %r = "stablehlo.convolution"(%a, %b) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x4xf32>, tensor<3x4x2xf32>) -> tensor<1x8x2xf32>
  return
}
// -----
func.func @main(%a: tensor<1x8x4xf32>, %b: tensor<3x4x2xf32>, %c: tensor<1x2xi32>) {
  // error: window_strides has 2 items, not 1
  %r = "stablehlo.dynamic_conv"(%a, %b, %c) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64, window_strides = array<i64: 1, 2>} : (tensor<1x8x4xf32>, tensor<3x4x2xf32>, tensor<1x2xi32>) -> tensor<1x?x2xf32>
  return
}
// -----
func.func @main(%a: tensor<6xf32>, %b: tensor<3xi32>) {
  // error: must have the shape [2]
  %r = "stablehlo.dynamic_reshape"(%a, %b) : (tensor<6xf32>, tensor<3xi32>) -> tensor<?x?xf32>
  return
}
// -----
func.func @main(%a: tensor<2x3xf32>) {
  // error: (constraint C3)
  %r = "stablehlo.cholesky"(%a) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func.func @main(%a: tensor<2x2xf32>, %b: tensor<3x1xf32>) {
  // error: (constraint C3)
  %r = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false, transpose_a = "NO_TRANSPOSE"} : (tensor<2x2xf32>, tensor<3x1xf32>) -> tensor<3x1xf32>
  return
}
// -----
func.func @main(%a: tensor<8xf32>) {
  // error: (constraint C4)
  %r = "stablehlo.fft"(%a) {fft_type = "RFFT", fft_length = array<i64: 16>} : (tensor<8xf32>) -> tensor<9xcomplex<f32>>
  return
}
// -----
func.func @main(%a: tensor<2x3xf32>, %b: tensor<2xf32>, %c: tensor<3xf32>) {
  // error: (constraint C3)
  %r:3 = "stablehlo.batch_norm_training"(%a, %b, %c) {epsilon = 0.001 : f32, feature_index = 1 : i64} : (tensor<2x3xf32>, tensor<2xf32>, tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
func.func @main(%a: tensor<1xui64>) {
  // error: (constraint C2)
  %r:2 = "stablehlo.rng_bit_generator"(%a) {rng_algorithm = "PHILOX"} : (tensor<1xui64>) -> (tensor<1xui64>, tensor<4xui32>)
  return
}
// -----
func.func @main(%a: tensor<4xf32>) {
  // error: k is 5
  %r:2 = "chlo.top_k"(%a) {k = 5 : i64} : (tensor<4xf32>) -> (tensor<5xf32>, tensor<5xi32>)
  return
}
// -----
func.func @main(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // error: (constraint C4)
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    stablehlo.return %x : tensor<f32>
  }) {dimensions = array<i64: 2>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<f32>) {
  // error: must be positive
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    stablehlo.return %x : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>) {
  // error: (constraint C5)
  %r = "stablehlo.sort"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    stablehlo.return %x : tensor<f32>
  }) {dimension = 0 : i64} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @main(%a: tensor<2xf32>) {
  // error: (constraint C2)
  %r = "stablehlo.all_gather"(%a) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 0]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @main(%a: tensor<2xf32>) {
  // error: leaves out a process
  %r = "stablehlo.all_gather"(%a) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 2]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @main(%a: tensor<f32>, %b: tensor<i32>) {
  // error: (constraint C2)
  %r = stablehlo.while(%i = %a) : tensor<f32> cond {
    %go = stablehlo.constant dense<true> : tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return %b : tensor<i32>
  }
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: there is no function @missing
  %r = call @missing(%a) : (tensor<f32>) -> tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: calls are recursive
  call @main(%a) : (tensor<f32>) -> ()
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: call: has tensor<f32> where @f has tensor<i32>
  call @f(%a) : (tensor<f32>) -> ()
  return
}
func.func private @f(%a: tensor<i32>) {
  return
}
