// Two dense layers around a loop that runs once. jaxlib 0.10.2 runs that loop zero times.
func.func @main(%x: tensor<8x16xf32>, %w0: tensor<16x32xf32>, %w1: tensor<32x32xf32>,
                %w2: tensor<32x4xf32>) -> (tensor<8x4xf32>, tensor<8xf32>) {
  %hidden = stablehlo.dot %x, %w0 : (tensor<8x16xf32>, tensor<16x32xf32>) -> tensor<8x32xf32>
  %active = stablehlo.tanh %hidden : tensor<8x32xf32>
  %first = stablehlo.constant dense<0> : tensor<i32>
  %loop:2 = stablehlo.while(%i = %first, %state = %active) : tensor<i32>, tensor<8x32xf32>
  cond {
    %limit = stablehlo.constant dense<1> : tensor<i32>
    %more = stablehlo.compare LT, %i, %limit, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %step = stablehlo.constant dense<9> : tensor<i32>
    %next = stablehlo.add %i, %step : tensor<i32>
    %mixed = stablehlo.dot %state, %w1 : (tensor<8x32xf32>, tensor<32x32xf32>) -> tensor<8x32xf32>
    %squashed = stablehlo.logistic %mixed : tensor<8x32xf32>
    %residual = stablehlo.add %state, %squashed : tensor<8x32xf32>
    stablehlo.return %next, %residual : tensor<i32>, tensor<8x32xf32>
  }
  %logits = stablehlo.dot %loop#1, %w2 : (tensor<8x32xf32>, tensor<32x4xf32>) -> tensor<8x4xf32>
  %scores = stablehlo.logistic %logits : tensor<8x4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%scores init: %zero) applies stablehlo.add across dimensions = [1]
      : (tensor<8x4xf32>, tensor<f32>) -> tensor<8xf32>
  return %scores, %total : tensor<8x4xf32>, tensor<8xf32>
}
