// IREE 3.14 turns a float just under 2^-6 into 0, where f8E4M3FN has 2^-6. The sum keeps the
// conversion in a dispatch of its own, behind one that is right.
func.func @main(%x: tensor<64x64xf32>, %y: tensor<4096xf32>) -> (tensor<64xf32>, tensor<4096xf8E4M3FN>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
      : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32>
  %limit = stablehlo.constant dense<0.0155> : tensor<4096xf32>
  %small = stablehlo.minimum %y, %limit : tensor<4096xf32>
  %narrow = stablehlo.convert %small : (tensor<4096xf32>) -> tensor<4096xf8E4M3FN>
  return %sums, %narrow : tensor<64xf32>, tensor<4096xf8E4M3FN>
}
