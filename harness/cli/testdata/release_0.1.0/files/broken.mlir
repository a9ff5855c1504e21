func.func @foreign(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = vendor.magic %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
func.func @wrong(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = stablehlo.add %x, %unknown : tensor<4xf32>
  return %y : tensor<4xf32>
}
