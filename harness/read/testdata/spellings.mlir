func.func @spelling_0(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xi1> {
  %r = stablehlo.compare GT, %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}
func.func @spelling_1(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xi1> {
  %r = "mhlo.compare"(%a, %b) {comparison_direction = "GT"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}
func.func @spelling_2(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xi1> {
  %r = "mhlo.compare"(%a, %b) {comparison_direction = #mhlo<"comparison_direction GT">} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}
func.func @spelling_3(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xi1> {
  %r = "mhlo.compare"(%a, %b) {comparison_direction = #mhlo<comparison_direction GT>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}
func.func @spelling_4(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xi1> {
  %r = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GT>}> {mhlo.sharding = "{replicated}"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1> loc("x.py":1:2)
  return %r : tensor<2xi1>
}
// -----
util.global private @weight = dense<[1.5, -2.0]> : tensor<2xf32>
flow.variable @old dense<[1.5, -2.0]> : tensor<2xf32> attributes {sym_visibility = "private"}
func.func @spelling_0() -> tensor<2xf32> {
  %r = stablehlo.constant dense<[1.5, -2.0]> : tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @spelling_1() -> tensor<2xf32> {
  %r = mhlo.constant dense<[0x3FC00000, 0xC0000000]> : tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @spelling_2() -> tensor<2xf32> {
  %r = constant dense<"0x0000C03F000000C0"> : tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @spelling_3() -> tensor<2xf32> {
  %r = arith.constant dense_resource<blob> : tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @spelling_4() -> tensor<2xf32> {
  %r = util.global.load @weight : tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @spelling_5() -> tensor<2xf32> {
  %p = flow.variable.address @old : !iree.ptr<tensor<2xf32>>
  %r = flow.variable.load.indirect %p : !iree.ptr<tensor<2xf32>> -> tensor<2xf32>
  return %r : tensor<2xf32>
}
{-# dialect_resources: {builtin: {blob: "0x040000000000C03F000000C0"}} #-}
// -----
func.func @spelling_0() -> tensor<9xi1> {
  %r = stablehlo.constant dense<[true, false, false, true, false, false, false, false, true]> : tensor<9xi1>
  return %r : tensor<9xi1>
}
func.func @spelling_1() -> tensor<9xi1> {
  %r = stablehlo.constant dense<"0x0901"> : tensor<9xi1>
  return %r : tensor<9xi1>
}
func.func @spelling_2() -> tensor<9xi1> {
  %r = stablehlo.constant dense<"0x010000010000000001"> : tensor<9xi1>
  return %r : tensor<9xi1>
}
// -----
func.func @spelling_0() -> tensor<2xi4> {
  %r = stablehlo.constant dense<[-1, 7]> : tensor<2xi4>
  return %r : tensor<2xi4>
}
func.func @spelling_1() -> tensor<2xi4> {
  %r = stablehlo.constant dense<[15, 7]> : tensor<2xi4>
  return %r : tensor<2xi4>
}
func.func @spelling_2() -> tensor<2xi4> {
  %r = stablehlo.constant dense<"0x0F07"> : tensor<2xi4>
  return %r : tensor<2xi4>
}
// -----
#two = array<i64: 2, 2>
func.func @spelling_0(%a: tensor<4x6xf32>) -> tensor<2x3xf32> {
  %r = stablehlo.slice %a [0:4:2, 0:6:2] : (tensor<4x6xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @spelling_1(%a: tensor<4x6xf32>) -> tensor<2x3xf32> {
  %r = "mhlo.slice"(%a) {start_indices = dense<0> : tensor<2xi64>, limit_indices = dense<[4, 6]> : tensor<2xi64>, strides = #two} : (tensor<4x6xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// -----
func.func @spelling_0(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
func.func @spelling_1(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %r = "mhlo.dot"(%a, %b) : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
func.func @spelling_2(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %r = "mhlo.dot_general"(%a, %b) {dot_dimension_numbers = {lhs_contracting_dimensions = dense<1> : tensor<1xi64>, rhs_contracting_dimensions = dense<0> : tensor<1xi64>, lhs_batching_dimensions = dense<> : tensor<0xi64>}} : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
// -----
func.func @spelling_0(%a: tensor<1x2x8xf32>, %b: tensor<3x2x4xf32>) -> tensor<1x4x4xf32> {
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[0, i, o]->[b, 0, f], window = {stride = [2], pad = [[1, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2x8xf32>, tensor<3x2x4xf32>) -> tensor<1x4x4xf32>
  return %r : tensor<1x4x4xf32>
}
func.func @spelling_1(%a: tensor<1x2x8xf32>, %b: tensor<3x2x4xf32>) -> tensor<1x4x4xf32> {
  %r = "mhlo.convolution"(%a, %b) {dimension_numbers = #mhlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 1, input_spatial_dimensions = [2], kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 2, kernel_spatial_dimensions = [0], output_feature_dimension = 2, output_spatial_dimensions = [1]>, window_strides = dense<2> : tensor<1xi64>, padding = dense<[[1, 0]]> : tensor<1x2xi64>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2x8xf32>, tensor<3x2x4xf32>) -> tensor<1x4x4xf32>
  return %r : tensor<1x4x4xf32>
}
// -----
func.func @spelling_0(%a: tensor<2x3xf32>, %b: tensor<f32>) -> tensor<2xf32> {
  %r = stablehlo.reduce(%a init: %b) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func @spelling_1(%a: tensor<2x3xf32>, %b: tensor<f32>) -> tensor<2xf32> {
  %r = stablehlo.reduce(%a init: %b) across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  reducer(%x: tensor<f32>, %y: tensor<f32>) {
    %s = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }
  return %r : tensor<2xf32>
}
func.func @spelling_2(%a: tensor<2x3xf32>, %b: tensor<f32>) -> tensor<2xf32> {
  %r = "mhlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %s = mhlo.add %x, %y : tensor<f32>
    "mhlo.return"(%s) : (tensor<f32>) -> ()
  }) {dimensions = dense<1> : tensor<1xi64>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
// -----
func.func @spelling_0(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %s = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %r = stablehlo.add %a, %s : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @spelling_1(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %r = chlo.broadcast_add %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @spelling_2(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %r = chlo.broadcast_add %a, %b {broadcast_dimensions = dense<1> : tensor<1xi64>} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @spelling_3(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %s = stablehlo.broadcast %b, sizes = [2] : (tensor<3xf32>) -> tensor<2x3xf32>
  %r = stablehlo.add %a, %s : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// -----
func.func @spelling_0(%a: tensor<2x5x3xf32>, %b: tensor<2x4xi32>) -> tensor<2x4x3xf32> {
  %r = "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 3>} : (tensor<2x5x3xf32>, tensor<2x4xi32>) -> tensor<2x4x3xf32>
  return %r : tensor<2x4x3xf32>
}
func.func @spelling_1(%a: tensor<2x5x3xf32>, %b: tensor<2x4xi32>) -> tensor<2x4x3xf32> {
  %r = "mhlo.torch_index_select"(%a, %b) {batch_dims = 1 : i64, dim = -2 : i64} : (tensor<2x5x3xf32>, tensor<2x4xi32>) -> tensor<2x4x3xf32>
  return %r : tensor<2x4x3xf32>
}
// -----
!flat = tensor<6xf32>
"func.func"() <{function_type = (!flat) -> tensor<2x3xf32>, sym_name = "reshape"}> ({
^bb0(%a: !flat):
  %r = "mhlo.reshape"(%a) : (!flat) -> tensor<2x3xf32>
  "func.return"(%r) : (tensor<2x3xf32>) -> ()
}) : () -> ()
func.func @spelling_0(%a: tensor<6xf32>) -> tensor<2x3xf32> {
  %r = stablehlo.reshape %a : (tensor<6xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @spelling_1(%a: tensor<6xf32>) -> tensor<2x3xf32> {
  %r = linalg.tensor_expand_shape %a [[0, 1]] : !flat into tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @spelling_2(%a: tensor<6xf32>) -> tensor<2x3xf32> {
  %t = stablehlo.tuple %a, %a : tuple<!flat, !flat>
  %m = stablehlo.get_tuple_element %t[1] : (tuple<!flat, !flat>) -> !flat
  %r = call @reshape(%m) : (tensor<6xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @spelling_3(%a: tensor<6xf32>) -> tensor<2x3xf32> {
  %v = hal.tensor.cast %a : !flat -> !hal.buffer_view
  %m = hal.tensor.cast %v : !hal.buffer_view -> !flat
  %r = stablehlo.composite "my.reshape" %m {decomposition = @reshape} : (tensor<6xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// -----
func.func @spelling_0(%a: tensor<i1>) -> tensor<i1> {
  %r = stablehlo.while(%i = %a) : tensor<i1> cond {
    stablehlo.return %i : tensor<i1>
  } do {
    %n = stablehlo.not %i : tensor<i1>
    stablehlo.return %n : tensor<i1>
  }
  return %r : tensor<i1>
}
func.func @spelling_1(%a: tensor<i1>) -> tensor<i1> {
  %r = "mhlo.while"(%a) ({
  ^bb0(%i: tensor<i1>):
    mhlo.return %i : tensor<i1>
  }, {
  ^bb0(%i: tensor<i1>):
    %n = mhlo.not %i : tensor<i1>
    mhlo.return %n : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return %r : tensor<i1>
}
// -----
func.func @spelling_0(%a: tensor<4xf32>, %b: tensor<2xf32>, %c: tensor<i32>) -> tensor<4xf32> {
  %r = stablehlo.dynamic_update_slice %a, %b, %c : (tensor<4xf32>, tensor<2xf32>, tensor<i32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func @spelling_1(%a: tensor<4xf32>, %b: tensor<2xf32>, %c: tensor<i32>) -> tensor<4xf32> {
  %r = "mhlo.dynamic-update-slice"(%a, %b, %c) : (tensor<4xf32>, tensor<2xf32>, tensor<i32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
func.func @spelling_0(%a: tensor<f32>) -> tensor<f32> {
  %r = stablehlo.reduce_precision %a, format = e5m10 : tensor<f32>
  return %r : tensor<f32>
}
func.func @spelling_1(%a: tensor<f32>) -> tensor<f32> {
  %r = "stablehlo.reduce_precision"(%a) {exponent_bits = 5 : i32, mantissa_bits = 10 : i32} : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
// -----
#query = affine_map<(m, k, j, n) -> (m, k)>
#key = affine_map<(m, k, j, n) -> (j, k)>
#value = affine_map<(m, k, j, n) -> (j, n)>
#scale = affine_map<(m, k, j, n) -> ()>
#result = affine_map<(m, k, j, n) -> (m, n)>
func.func @spelling_0(%x: tensor<2x4xf32>, %scale: f32) -> tensor<2x4xf32> {
  %r = iree_linalg_ext.attention {indexing_maps = [#query, #key, #value, #scale, #result]}
      ins(%x, %x, %x, %scale : tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, f32) outs(%x : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
func.func @spelling_1(%x: tensor<2x4xf32>, %scale: f32) -> tensor<2x4xf32> {
  %r = iree_linalg_ext.attention <{indexing_maps = [#query, #key, #value, #scale, #result]}>
      ins(%x, %x, %x, %scale : tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, f32) outs(%x : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
func.func @spelling_2(%x: tensor<2x4xf32>, %scale: f32) -> tensor<2x4xf32> {
  %r = iree_linalg_ext.attention <indexing_maps = [#query, #key, #value, #scale, #result]>
      ins(%x, %x, %x, %scale : tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, f32) outs(%x : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
