// A running maximum of bytes, between two float stages. IREE 3.14 cannot compile it unsigned.
func.func @main(%image: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %unit = stablehlo.logistic %image : tensor<8x8xf32>
  %range = stablehlo.constant dense<255.0> : tensor<8x8xf32>
  %scaled = stablehlo.multiply %unit, %range : tensor<8x8xf32>
  %bytes = stablehlo.convert %scaled : (tensor<8x8xf32>) -> tensor<8x8xui8>
  %least = stablehlo.constant dense<0> : tensor<ui8>
  %highest = "stablehlo.reduce_window"(%bytes, %least) ({
  ^bb0(%a: tensor<ui8>, %b: tensor<ui8>):
    %larger = stablehlo.maximum %a, %b : tensor<ui8>
    stablehlo.return %larger : tensor<ui8>
  }) {window_dimensions = array<i64: 8, 1>, padding = dense<[[7, 0], [0, 0]]> : tensor<2x2xi64>}
      : (tensor<8x8xui8>, tensor<ui8>) -> tensor<8x8xui8>
  %floats = stablehlo.convert %highest : (tensor<8x8xui8>) -> tensor<8x8xf32>
  %root = stablehlo.sqrt %floats : tensor<8x8xf32>
  return %root : tensor<8x8xf32>
}
