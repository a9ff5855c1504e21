// Every kind of step that is cut into tasks, at sizes that do not divide evenly. No function here
// depends on the instruction set.
func.func @main(%a: tensor<301x203xf32>, %b: tensor<203x530xf32>) -> (tensor<301x530xf32>, tensor<301xf32>, tensor<203xf32>, tensor<301x203xf32>, tensor<301x530xf32>, tensor<301x102xcomplex<f32>>, tensor<301x203xf8E4M3FN>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %product = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<301x203xf32>, tensor<203x530xf32>) -> tensor<301x530xf32>
  %squares = stablehlo.multiply %product, %product : tensor<301x530xf32>
  %rows = stablehlo.reduce(%squares init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<301x530xf32>, tensor<f32>) -> tensor<301xf32>
  %turned = stablehlo.transpose %b, dims = [1, 0] : (tensor<203x530xf32>) -> tensor<530x203xf32>
  %columns = stablehlo.reduce(%turned init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<530x203xf32>, tensor<f32>) -> tensor<203xf32>
  %sorted = "stablehlo.sort"(%a) <{dimension = 0 : i64}> ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %less = stablehlo.compare LT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<301x203xf32>) -> tensor<301x203xf32>
  %indices = stablehlo.convert %rows : (tensor<301xf32>) -> tensor<301xi32>
  %count = stablehlo.constant dense<203> : tensor<301xi32>
  %wrapped = stablehlo.remainder %indices, %count : tensor<301xi32>
  %taken = "stablehlo.gather"(%b, %wrapped) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 530>}> : (tensor<203x530xf32>, tensor<301xi32>) -> tensor<301x530xf32>
  %spectrum = stablehlo.fft %a, type = RFFT, length = [203] : (tensor<301x203xf32>) -> tensor<301x102xcomplex<f32>>
  %scales = stablehlo.broadcast_in_dim %columns, dims = [1] : (tensor<203xf32>) -> tensor<301x203xf32>
  %scaled = stablehlo.multiply %a, %scales : tensor<301x203xf32>
  %narrow = stablehlo.convert %scaled : (tensor<301x203xf32>) -> tensor<301x203xf8E4M3FN>
  return %product, %rows, %columns, %sorted, %taken, %spectrum, %narrow : tensor<301x530xf32>, tensor<301xf32>, tensor<203xf32>, tensor<301x203xf32>, tensor<301x530xf32>, tensor<301x102xcomplex<f32>>, tensor<301x203xf8E4M3FN>
}
