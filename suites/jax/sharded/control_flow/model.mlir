module @jit_control_flow attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]> {stablehlo.mesh = {axes = [{name = "x", size = 2 : i64}, {name = "y", size = 2 : i64}]}}
  func.func public @main(%arg0: tensor<8x8xf32>) -> (tensor<8x8xf32> {jax.result_info = "result"}) {
    %0 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"x"}, {"y"}]>] out_shardings=[<@mesh, [{"x"}, {"y"}]>] manual_axes={"x", "y"} (%arg1: tensor<4x4xf32>) {
      %c = stablehlo.constant dense<2> : tensor<ui32>
      %c_0 = stablehlo.constant dense<2> : tensor<ui32>
      %1 = stablehlo.partition_id : tensor<ui32>
      %2 = stablehlo.divide %1, %c : tensor<ui32>
      %3 = stablehlo.remainder %2, %c_0 : tensor<ui32>
      %4 = stablehlo.convert %3 : (tensor<ui32>) -> tensor<i32>
      %c_1 = stablehlo.constant dense<0> : tensor<i32>
      %5:3 = stablehlo.while(%iterArg = %arg1, %iterArg_5 = %c_1, %iterArg_6 = %arg1) : tensor<4x4xf32>, tensor<i32>, tensor<4x4xf32>
      cond {
        %c_7 = stablehlo.constant dense<3> : tensor<i32>
        %11 = stablehlo.compare LT, %iterArg_5, %c_7, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %11 : tensor<i1>
      } do {
        %11 = func.call @closed_call(%iterArg, %iterArg_6) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
        %c_7 = stablehlo.constant dense<1> : tensor<i32>
        %12 = stablehlo.add %iterArg_5, %c_7 : tensor<i32>
        stablehlo.return %iterArg, %12, %11 : tensor<4x4xf32>, tensor<i32>, tensor<4x4xf32>
      }
      %c_2 = stablehlo.constant dense<1> : tensor<i32>
      %6 = stablehlo.add %c_2, %4 : tensor<i32>
      %c_3 = stablehlo.constant dense<0> : tensor<i32>
      %7:4 = stablehlo.while(%iterArg = %arg1, %iterArg_5 = %c_3, %iterArg_6 = %6, %iterArg_7 = %5#2) : tensor<4x4xf32>, tensor<i32>, tensor<i32>, tensor<4x4xf32>
      cond {
        %11 = stablehlo.compare LT, %iterArg_5, %iterArg_6, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %11 : tensor<i1>
      } do {
        %c_8 = stablehlo.constant dense<1> : tensor<i32>
        %11 = stablehlo.add %iterArg_5, %c_8 : tensor<i32>
        %12 = "stablehlo.all_reduce"(%iterArg_7) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
        ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
          %14 = stablehlo.add %arg2, %arg3 : tensor<f32>
          stablehlo.return %14 : tensor<f32>
        }) : (tensor<4x4xf32>) -> tensor<4x4xf32>
        %13 = stablehlo.add %12, %iterArg : tensor<4x4xf32>
        stablehlo.return %iterArg, %11, %iterArg_6, %13 : tensor<4x4xf32>, tensor<i32>, tensor<i32>, tensor<4x4xf32>
      }
      %c_4 = stablehlo.constant dense<0> : tensor<i32>
      %8 = stablehlo.compare EQ, %4, %c_4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %9 = stablehlo.convert %8 : (tensor<i1>) -> tensor<i32>
      %10 = "stablehlo.case"(%9) ({
        %11 = stablehlo.negate %7#3 : tensor<4x4xf32>
        stablehlo.return %11 : tensor<4x4xf32>
      }, {
        %11 = "stablehlo.all_reduce"(%7#3) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
        ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
          %13 = stablehlo.add %arg2, %arg3 : tensor<f32>
          stablehlo.return %13 : tensor<f32>
        }) : (tensor<4x4xf32>) -> tensor<4x4xf32>
        %12 = stablehlo.add %7#3, %11 : tensor<4x4xf32>
        stablehlo.return %12 : tensor<4x4xf32>
      }) : (tensor<i32>) -> tensor<4x4xf32>
      sdy.return %10 : tensor<4x4xf32>
    } : (tensor<8x8xf32>) -> tensor<8x8xf32>
    return %0 : tensor<8x8xf32>
  }
  func.func private @closed_call(%arg0: tensor<4x4xf32>, %arg1: tensor<4x4xf32>) -> tensor<4x4xf32> {
    %0 = "stablehlo.collective_permute"(%arg1) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1], [1, 0], [2, 3], [3, 2]]> : tensor<4x2xi64>}> : (tensor<4x4xf32>) -> tensor<4x4xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.multiply %1, %0 : tensor<4x4xf32>
    %3 = stablehlo.add %2, %arg0 : tensor<4x4xf32>
    return %3 : tensor<4x4xf32>
  }
}
