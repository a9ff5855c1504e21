// One step of gradient descent on a softmax over four embedded candidates, in the StableHLO that JAX
// wrote in 2022: integer lists as dense tensors, reducers spelled out, and `$` in names.
module @jit__train_step {
  func.func public @main(%arg0: tensor<16x8xf32> {mhlo.sharding = ""}, %arg1: tensor<4xi32> {mhlo.sharding = ""}, %arg2: tensor<6x8xf32> {mhlo.sharding = ""}) -> (tensor<f32>, tensor<16x8xf32>) {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [0] : (tensor<4xi32>) -> tensor<4x1xi32>
    %1 = "stablehlo.gather"(%arg0, %0) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = dense<[1, 8]> : tensor<2xi64>} : (tensor<16x8xf32>, tensor<4x1xi32>) -> tensor<4x8xf32>
    %2 = "stablehlo.dot_general"(%arg2, %1) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<6x8xf32>, tensor<4x8xf32>) -> tensor<6x4xf32>
    %3:2 = call @jit__train_step$log_softmax(%2) : (tensor<6x4xf32>) -> (tensor<6x4xf32>, tensor<6x4xf32>)
    %4 = "stablehlo.slice"(%3#0) {limit_indices = dense<[6, 1]> : tensor<2xi64>, start_indices = dense<0> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} : (tensor<6x4xf32>) -> tensor<6x1xf32>
    %5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.reduce(%4 init: %5) across dimensions = [0, 1] : (tensor<6x1xf32>, tensor<f32>) -> tensor<f32>
     reducer(%arg3: tensor<f32>, %arg4: tensor<f32>)  {
      %19 = stablehlo.add %arg3, %arg4 : tensor<f32>
      stablehlo.return %19 : tensor<f32>
    }
    %7 = stablehlo.negate %6 : tensor<f32>
    %8 = "stablehlo.iota"() {iota_dimension = 1 : i64} : () -> tensor<6x4xi32>
    %9 = stablehlo.constant dense<0> : tensor<6x4xi32>
    %10 = stablehlo.compare  EQ, %8, %9,  SIGNED : (tensor<6x4xi32>, tensor<6x4xi32>) -> tensor<6x4xi1>
    %11 = stablehlo.convert %10 : (tensor<6x4xi1>) -> tensor<6x4xf32>
    %12 = stablehlo.subtract %3#1, %11 : tensor<6x4xf32>
    %13 = "stablehlo.dot_general"(%12, %arg2) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<6x4xf32>, tensor<6x8xf32>) -> tensor<4x8xf32>
    %14 = stablehlo.constant dense<-5.000000e-01> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [] : (tensor<f32>) -> tensor<4x8xf32>
    %16 = stablehlo.multiply %13, %15 : tensor<4x8xf32>
    %17 = "stablehlo.scatter"(%arg0, %0, %16) ({
    ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
      %19 = stablehlo.add %arg3, %arg4 : tensor<f32>
      stablehlo.return %19 : tensor<f32>
    }) {indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false} : (tensor<16x8xf32>, tensor<4x1xi32>, tensor<4x8xf32>) -> tensor<16x8xf32>
    return %7, %17 : tensor<f32>, tensor<16x8xf32>
  }
  func.func private @jit__train_step$log_softmax(%arg0: tensor<6x4xf32>) -> (tensor<6x4xf32>, tensor<6x4xf32>) {
    %0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.reduce(%arg0 init: %0) across dimensions = [1] : (tensor<6x4xf32>, tensor<f32>) -> tensor<6xf32>
     reducer(%arg1: tensor<f32>, %arg2: tensor<f32>)  {
      %11 = stablehlo.maximum %arg1, %arg2 : tensor<f32>
      stablehlo.return %11 : tensor<f32>
    }
    %2 = stablehlo.broadcast_in_dim %1, dims = [0] : (tensor<6xf32>) -> tensor<6x4xf32>
    %3 = stablehlo.subtract %arg0, %2 : tensor<6x4xf32>
    %4 = stablehlo.exponential %3 : tensor<6x4xf32>
    %5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.reduce(%4 init: %5) across dimensions = [1] : (tensor<6x4xf32>, tensor<f32>) -> tensor<6xf32>
     reducer(%arg1: tensor<f32>, %arg2: tensor<f32>)  {
      %11 = stablehlo.add %arg1, %arg2 : tensor<f32>
      stablehlo.return %11 : tensor<f32>
    }
    %7 = stablehlo.broadcast_in_dim %6, dims = [0] : (tensor<6xf32>) -> tensor<6x4xf32>
    %8 = stablehlo.log %7 : tensor<6x4xf32>
    %9 = stablehlo.subtract %3, %8 : tensor<6x4xf32>
    %10 = stablehlo.divide %4, %7 : tensor<6x4xf32>
    return %9, %10 : tensor<6x4xf32>, tensor<6x4xf32>
  }
}
