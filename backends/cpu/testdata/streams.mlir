!f = tensor<f32>
!v = tensor<8xf32>
// -----
// 1 row times bf16 that lies in columns.
func.func @main(%x: !v) -> tensor<1x75xf32> {
  %s = stablehlo.slice %x [2:3] : (!v) -> tensor<1xf32>
  %three = stablehlo.reshape %s : (tensor<1xf32>) -> !f
  %i = stablehlo.iota dim = 0 : tensor<277575xf32>
  %seven = stablehlo.constant dense<7.0> : tensor<277575xf32>
  %r = stablehlo.remainder %i, %seven : tensor<277575xf32>
  %t = stablehlo.broadcast_in_dim %three, dims = [] : (!f) -> tensor<277575xf32>
  %flat = stablehlo.subtract %r, %t : tensor<277575xf32>
  %wide = stablehlo.reshape %flat : (tensor<277575xf32>) -> tensor<75x3701xf32>
  %narrow = stablehlo.convert %wide : (tensor<75x3701xf32>) -> tensor<75x3701xbf16>
  %w = stablehlo.optimization_barrier %narrow : tensor<75x3701xbf16>
  %first = stablehlo.slice %flat [1:3702] : (tensor<277575xf32>) -> tensor<3701xf32>
  %rows = stablehlo.reshape %first : (tensor<3701xf32>) -> tensor<1x3701xf32>
  %a = stablehlo.convert %rows : (tensor<1x3701xf32>) -> tensor<1x3701xbf16>
  %y = stablehlo.dot_general %a, %w, contracting_dims = [1] x [1]
      : (tensor<1x3701xbf16>, tensor<75x3701xbf16>) -> tensor<1x75xf32>
  return %y : tensor<1x75xf32>
}
// -----
// 2 rows times f32 that lies in rows.
func.func @main(%x: !v) -> tensor<2x7501xf32> {
  %s = stablehlo.slice %x [2:3] : (!v) -> tensor<1xf32>
  %three = stablehlo.reshape %s : (tensor<1xf32>) -> !f
  %i = stablehlo.iota dim = 0 : tensor<622583xf32>
  %seven = stablehlo.constant dense<7.0> : tensor<622583xf32>
  %r = stablehlo.remainder %i, %seven : tensor<622583xf32>
  %t = stablehlo.broadcast_in_dim %three, dims = [] : (!f) -> tensor<622583xf32>
  %flat = stablehlo.subtract %r, %t : tensor<622583xf32>
  %wide = stablehlo.reshape %flat : (tensor<622583xf32>) -> tensor<83x7501xf32>
  %narrow = stablehlo.convert %wide : (tensor<83x7501xf32>) -> tensor<83x7501xf32>
  %w = stablehlo.optimization_barrier %narrow : tensor<83x7501xf32>
  %first = stablehlo.slice %flat [1:167] : (tensor<622583xf32>) -> tensor<166xf32>
  %rows = stablehlo.reshape %first : (tensor<166xf32>) -> tensor<2x83xf32>
  %a = stablehlo.convert %rows : (tensor<2x83xf32>) -> tensor<2x83xf32>
  %y = stablehlo.dot_general %a, %w, contracting_dims = [1] x [0]
      : (tensor<2x83xf32>, tensor<83x7501xf32>) -> tensor<2x7501xf32>
  return %y : tensor<2x7501xf32>
}
// -----
// A loop whose windows and scatters are small enough for its tape. One scatter falls outside.
func.func @main(%x: !v) -> !v {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %end = stablehlo.constant dense<11> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %state = %x) : tensor<i32>, !v cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %reversed = stablehlo.reverse %state, dims = [0] : !v
    %window = stablehlo.dynamic_slice %reversed, %i, sizes = [3] : (!v, tensor<i32>) -> tensor<3xf32>
    %at = stablehlo.reshape %i : (tensor<i32>) -> tensor<1xi32>
    %scattered = "stablehlo.scatter"(%state, %at, %window) ({
    ^bb0(%old: !f, %new: !f):
      %difference = stablehlo.subtract %new, %old : !f
      stablehlo.return %difference : !f
    }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0],
        scatter_dims_to_operand_dims = [0], index_vector_dim = 0>} : (!v, tensor<1xi32>, tensor<3xf32>) -> !v
    %pair = stablehlo.slice %window [0:3:2] : (tensor<3xf32>) -> tensor<2xf32>
    %next = stablehlo.add %i, %two : tensor<i32>
    %updated = stablehlo.dynamic_update_slice %scattered, %pair, %next : (!v, tensor<2xf32>, tensor<i32>) -> !v
    stablehlo.return %next, %updated : tensor<i32>, !v
  }
  return %r#1 : !v
}
// -----
// Neighbouring terms cancel. Summed apart, they would grow until they round.
func.func @main(%x: !v) -> tensor<1x16xf32> {
  %s = stablehlo.slice %x [6:7] : (!v) -> tensor<1xf32>
  %ones = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<1xf32>) -> tensor<1x4096xf32>
  %k = stablehlo.iota dim = 0 : tensor<4096x16xf32>
  %minus = stablehlo.constant dense<-1.0> : tensor<4096x16xf32>
  %signs = stablehlo.power %minus, %k : tensor<4096x16xf32>
  %large = stablehlo.constant dense<1048577.0> : tensor<4096x16xf32>
  %terms = stablehlo.multiply %signs, %large : tensor<4096x16xf32>
  %one = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<1xf32>) -> tensor<4096x16xf32>
  %w = stablehlo.add %terms, %one : tensor<4096x16xf32>
  %y = stablehlo.dot_general %ones, %w, contracting_dims = [1] x [0]
      : (tensor<1x4096xf32>, tensor<4096x16xf32>) -> tensor<1x16xf32>
  return %y : tensor<1x16xf32>
}
// -----
// Neighbouring terms cancel. Summed apart, they would grow until they round.
func.func @main(%x: !v) -> tensor<1x16xf32> {
  %s = stablehlo.slice %x [6:7] : (!v) -> tensor<1xf32>
  %ones = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<1xf32>) -> tensor<1x4096xf32>
  %k = stablehlo.iota dim = 1 : tensor<16x4096xf32>
  %minus = stablehlo.constant dense<-1.0> : tensor<16x4096xf32>
  %signs = stablehlo.power %minus, %k : tensor<16x4096xf32>
  %large = stablehlo.constant dense<1048577.0> : tensor<16x4096xf32>
  %terms = stablehlo.multiply %signs, %large : tensor<16x4096xf32>
  %one = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<1xf32>) -> tensor<16x4096xf32>
  %w = stablehlo.add %terms, %one : tensor<16x4096xf32>
  %y = stablehlo.dot_general %ones, %w, contracting_dims = [1] x [1]
      : (tensor<1x4096xf32>, tensor<16x4096xf32>) -> tensor<1x16xf32>
  return %y : tensor<1x16xf32>
}
// -----
// Arrays that outgrow the cache, and end within a block.
!far = tensor<530003xf32>
func.func @main(%x: !v) -> !far {
  %s = stablehlo.slice %x [2:3] : (!v) -> tensor<1xf32>
  %three = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<1xf32>) -> !far
  %i = stablehlo.iota dim = 0 : !far
  %sum = stablehlo.add %i, %three : !far
  %held = stablehlo.optimization_barrier %sum : !far
  %product = stablehlo.multiply %held, %three : !far
  %y = stablehlo.subtract %product, %held : !far
  return %y : !far
}
// -----
// 32 rows times bf16 that lies in columns, which goes on the left.
func.func @main(%x: !v) -> tensor<32x515xf32> {
  %s = stablehlo.slice %x [2:3] : (!v) -> tensor<1xf32>
  %three = stablehlo.reshape %s : (tensor<1xf32>) -> !f
  %i = stablehlo.iota dim = 0 : tensor<309515xf32>
  %seven = stablehlo.constant dense<7.0> : tensor<309515xf32>
  %r = stablehlo.remainder %i, %seven : tensor<309515xf32>
  %t = stablehlo.broadcast_in_dim %three, dims = [] : (!f) -> tensor<309515xf32>
  %flat = stablehlo.subtract %r, %t : tensor<309515xf32>
  %wide = stablehlo.reshape %flat : (tensor<309515xf32>) -> tensor<515x601xf32>
  %narrow = stablehlo.convert %wide : (tensor<515x601xf32>) -> tensor<515x601xbf16>
  %w = stablehlo.optimization_barrier %narrow : tensor<515x601xbf16>
  %a = stablehlo.slice %w [3:35, 0:601] : (tensor<515x601xbf16>) -> tensor<32x601xbf16>
  %y = stablehlo.dot_general %a, %w, contracting_dims = [1] x [1]
      : (tensor<32x601xbf16>, tensor<515x601xbf16>) -> tensor<32x515xf32>
  return %y : tensor<32x515xf32>
}
