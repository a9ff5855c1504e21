!f = tensor<f32>
!i = tensor<i32>
!v = tensor<8xf32>
!q = tensor<!quant.uniform<i8:f32, 0.5:3>>
!qv = tensor<8x!quant.uniform<i8:f32, 0.5:3>>
// -----
// rng draws anew in each round of a loop, and the same in each run.
func.func @main(%x: !v) -> !v {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %three = stablehlo.constant dense<3> : !i
  %shape = stablehlo.constant dense<8> : tensor<1xi64>
  %low = stablehlo.constant dense<1.0> : tensor<bf16>
  %high = stablehlo.constant dense<1.03125> : tensor<bf16>
  %mean = stablehlo.constant dense<2.0> : !f
  %r:2 = stablehlo.while(%i = %zero, %sum = %x) : !i, !v cond {
    %more = stablehlo.compare LT, %i, %three : (!i, !i) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %a = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<bf16>, tensor<bf16>, tensor<1xi64>) -> tensor<8xbf16>
    %b = stablehlo.rng %mean, %mean, %shape, distribution = NORMAL : (!f, !f, tensor<1xi64>) -> !v
    %c = stablehlo.rng %zero, %three, %shape, distribution = UNIFORM : (!i, !i, tensor<1xi64>) -> tensor<8xi32>
    %af = stablehlo.convert %a : (tensor<8xbf16>) -> !v
    %cf = stablehlo.convert %c : (tensor<8xi32>) -> !v
    %ab = stablehlo.multiply %af, %b : !v
    %abc = stablehlo.add %ab, %cf : !v
    %total = stablehlo.add %sum, %abc : !v
    %next = stablehlo.add %i, %one : !i
    stablehlo.return %next, %total : !i, !v
  }
  return %r#1 : !v
}
// -----
// Random bits as floats, from a state of 32-bit words; then as i4, from ThreeFry.
func.func @main(%x: !v) -> tensor<18xf64> {
  %words = stablehlo.bitcast_convert %x : (!v) -> tensor<8xui32>
  %state = stablehlo.slice %words [0:6] : (tensor<8xui32>) -> tensor<6xui32>
  %next, %a = stablehlo.rng_bit_generator %state, algorithm = PHILOX : (tensor<6xui32>) -> (tensor<6xui32>, tensor<5xf16>)
  %pairs = stablehlo.reshape %next : (tensor<6xui32>) -> tensor<3x2xui32>
  %long = stablehlo.bitcast_convert %pairs : (tensor<3x2xui32>) -> tensor<3xui64>
  %short = stablehlo.slice %long [0:2] : (tensor<3xui64>) -> tensor<2xui64>
  %last, %b = stablehlo.rng_bit_generator %short, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<7xi4>)
  %af = stablehlo.convert %a : (tensor<5xf16>) -> tensor<5xf64>
  %bf = stablehlo.convert %b : (tensor<7xi4>) -> tensor<7xf64>
  %lf = stablehlo.convert %next : (tensor<6xui32>) -> tensor<6xf64>
  %r = stablehlo.concatenate %af, %bf, %lf, dim = 0 : (tensor<5xf64>, tensor<7xf64>, tensor<6xf64>) -> tensor<18xf64>
  return %r : tensor<18xf64>
}
// -----
// Quantized regions: a map, a sort, a window, a scatter and a reduction.
func.func @main(%x: !v) -> tensor<9xf32> {
  %q = stablehlo.uniform_quantize %x : (!v) -> !qv
  %one = stablehlo.constant dense<1.0> : !f
  %initial = stablehlo.uniform_quantize %one : (!f) -> !q
  %mapped = "stablehlo.map"(%q) ({
  ^bb0(%a: !q):
    %third = stablehlo.cbrt %a : !q
    %c = stablehlo.multiply %a, %third : !q
    stablehlo.return %c : !q
  }) {dimensions = array<i64: 0>} : (!qv) -> !qv
  %sorted = "stablehlo.sort"(%mapped) ({
  ^bb0(%a: !q, %b: !q):
    %c = stablehlo.compare GT, %a, %b : (!q, !q) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) {dimension = 0 : i64} : (!qv) -> !qv
  %pooled = "stablehlo.reduce_window"(%sorted, %initial) ({
  ^bb0(%a: !q, %b: !q):
    %c = stablehlo.add %a, %b : !q
    stablehlo.return %c : !q
  }) {window_dimensions = array<i64: 2>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (!qv, !q) -> !qv
  %column = stablehlo.reshape %x : (!v) -> tensor<8x1xf32>
  %indices = stablehlo.convert %column : (tensor<8x1xf32>) -> tensor<8x1xi32>
  %scattered = "stablehlo.scatter"(%pooled, %indices, %q) ({
  ^bb0(%a: !q, %b: !q):
    %c = stablehlo.subtract %a, %b : !q
    stablehlo.return %c : !q
  }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (!qv, tensor<8x1xi32>, !qv) -> !qv
  %total = "stablehlo.reduce"(%scattered, %initial) ({
  ^bb0(%a: !q, %b: !q):
    %c = stablehlo.add %a, %b : !q
    stablehlo.return %c : !q
  }) {dimensions = array<i64: 0>} : (!qv, !q) -> !q
  %all = stablehlo.uniform_dequantize %scattered : (!qv) -> !v
  %sum = stablehlo.uniform_dequantize %total : (!q) -> !f
  %last = stablehlo.reshape %sum : (!f) -> tensor<1xf32>
  %r = stablehlo.concatenate %all, %last, dim = 0 : (!v, tensor<1xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
// -----
// Floats are multiplied as floats, whatever the result is.
func.func @main(%x: !v) -> !f {
  %scale = stablehlo.constant dense<0.3> : !v
  %fractions = stablehlo.multiply %x, %scale : !v
  %product = stablehlo.dot_general %fractions, %fractions, contracting_dims = [0] x [0] : (!v, !v) -> !i
  %r = stablehlo.convert %product : (!i) -> !f
  return %r : !f
}
// -----
func.func @main(%x: !v) -> tensor<2x2x2xf32> {
  %a = stablehlo.reshape %x : (!v) -> tensor<2x2x2xf32>
  %sizes = stablehlo.constant dense<1> : tensor<2xi32>
  %r = "chlo.ragged_dot"(%a, %a, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = []>} : (tensor<2x2x2xf32>, tensor<2x2x2xf32>, tensor<2xi32>) -> tensor<2x2x2xf32>
  return %r : tensor<2x2x2xf32>
}
// -----
func.func @main(%x: !v) -> !v {
  %from = stablehlo.convert %x : (!v) -> tensor<8xf8E8M0FNU>
  %toward = stablehlo.constant dense<2.0> : tensor<8xf8E8M0FNU>
  %next = chlo.next_after %from, %toward : tensor<8xf8E8M0FNU>, tensor<8xf8E8M0FNU> -> tensor<8xf8E8M0FNU>
  %r = stablehlo.convert %next : (tensor<8xf8E8M0FNU>) -> !v
  return %r : !v
}
// -----
// top_k of a long row with many ties, which makes it drop candidates again and again.
func.func @main(%x: !v) -> tensor<2x40xf32> {
  %repeated = stablehlo.broadcast_in_dim %x, dims = [2] : (!v) -> tensor<2x200x8xf32>
  %ramp = stablehlo.iota dim = 1 : tensor<2x200x8xf32>
  %rising = stablehlo.add %repeated, %ramp : tensor<2x200x8xf32>
  %rows = stablehlo.reshape %rising : (tensor<2x200x8xf32>) -> tensor<2x1600xf32>
  %values, %indices = chlo.top_k(%rows, k = 20) : tensor<2x1600xf32> -> (tensor<2x20xf32>, tensor<2x20xi32>)
  %places = stablehlo.convert %indices : (tensor<2x20xi32>) -> tensor<2x20xf32>
  %r = stablehlo.concatenate %values, %places, dim = 1 : (tensor<2x20xf32>, tensor<2x20xf32>) -> tensor<2x40xf32>
  return %r : tensor<2x40xf32>
}
// -----
func.func @main(%x: !v) -> !v {
  %squares = stablehlo.multiply %x, %x : !v
  %z = stablehlo.complex %squares, %x : tensor<8xcomplex<f32>>
  %divisor = stablehlo.constant dense<(3.0, 2.0)> : tensor<8xcomplex<f32>>
  %rest = stablehlo.remainder %z, %divisor : tensor<8xcomplex<f32>>
  %r = stablehlo.real %rest : (tensor<8xcomplex<f32>>) -> !v
  return %r : !v
}
// -----
// The factorial of such an order overflows, though the result does not.
func.func @main(%x: !v) -> !v {
  %orders = stablehlo.constant dense<[100.0, 171.0, 200.0, 201.0, 300.0, 1038.0, 1000.0, 200.0]> : !v
  %places = stablehlo.constant dense<[40.0, 64.0, 97.0, 70.0, 105.0, 1038.0, 369.0, 1.0]> : !v
  %0 = stablehlo.add %places, %x : !v
  %1 = chlo.polygamma %orders, %0 : !v, !v -> !v
  return %1 : !v
}
