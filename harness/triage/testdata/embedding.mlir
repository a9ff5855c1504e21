// IREE makes this gather a `torch_index_select`, which does not clamp its indices.
func.func @main(%table: tensor<16x4xf32>, %tokens: tensor<8x1xi32>) -> tensor<8x4xf32> {
  %rows = "stablehlo.gather"(%table, %tokens) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>}> : (tensor<16x4xf32>, tensor<8x1xi32>) -> tensor<8x4xf32>
  return %rows : tensor<8x4xf32>
}
