!f = tensor<f32>
!i = tensor<i32>
!v = tensor<8xf32>
!any = tensor<?xf32>
// -----
// A size that is computed from floats.
func.func @main(%x: !v) -> !any {
  %zero = stablehlo.constant dense<0.0> : !f
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (!v, !f) -> !f
  %count = stablehlo.convert %sum : (!f) -> !i
  %shape = stablehlo.reshape %count : (!i) -> tensor<1xi32>
  %r = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> !any
  return %r : !any
}
// -----
// A loop whose state grows, with a branch whose results differ in shape.
func.func @main(%x: !v) -> !any {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %three = stablehlo.constant dense<3> : !i
  %first = stablehlo.convert %x : (!v) -> !any
  %r:2 = stablehlo.while(%i = %zero, %list = %first) : !i, !any cond {
    %more = stablehlo.compare LT, %i, %three : (!i, !i) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %longer = "stablehlo.case"(%i) ({
      %a = stablehlo.concatenate %list, %x, dim = 0 : (!any, !v) -> !any
      stablehlo.return %a : !any
    }, {
      %squares = stablehlo.multiply %list, %list : !any
      %b = stablehlo.concatenate %list, %squares, dim = 0 : (!any, !any) -> !any
      stablehlo.return %b : !any
    }) : (!i) -> !any
    %next = stablehlo.add %i, %one : !i
    stablehlo.return %next, %longer : !i, !any
  }
  return %r#1 : !any
}
// -----
// A scan and a dimension that grows, in a program whose shapes depend on data.
func.func @main(%x: !v) -> !any {
  %one = stablehlo.constant dense<1.0> : !f
  %s:2 = "chlo.scan"(%x, %one) ({
  ^bb0(%item: !f, %carry: !f):
    %sum = stablehlo.add %item, %carry : !f
    stablehlo.return %carry, %sum : !f, !f
  }) {dimension = 0 : i64, is_reverse = true, operandSegmentSizes = array<i32: 1, 1>, resultSegmentSizes = array<i32: 1, 1>} : (!v, !f) -> (!v, !f)
  %size = stablehlo.convert %s#1 : (!f) -> !i
  %list = stablehlo.convert %s#0 : (!v) -> !any
  %r = stablehlo.set_dimension_size %list, %size, dim = 0 : (!any, !i) -> !any
  return %r : !any
}
// -----
// A loop inside a map, on a value from outside.
func.func @main(%x: !v) -> !v {
  %zero = stablehlo.constant dense<0.0> : !f
  %limit = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (!v, !f) -> !f
  %r = "stablehlo.map"(%x) ({
  ^bb0(%a: !f):
    %grown = stablehlo.while(%v = %a) : !f cond {
      %less = stablehlo.compare LT, %v, %limit : (!f, !f) -> tensor<i1>
      stablehlo.return %less : tensor<i1>
    } do {
      %four = stablehlo.constant dense<4.0> : !f
      %next = stablehlo.add %v, %four : !f
      stablehlo.return %next : !f
    }
    stablehlo.return %grown : !f
  }) {dimensions = array<i64: 0>} : (!v) -> !v
  return %r : !v
}
// -----
// A comparator that works on whole tensors: it sums the squares, each capped by that side.
func.func @main(%x: !v) -> !v {
  %squares = stablehlo.multiply %x, %x : !v
  %r = "stablehlo.sort"(%x) ({
  ^bb0(%a: !f, %b: !f):
    %zero = stablehlo.constant dense<0.0> : !f
    %as = stablehlo.broadcast_in_dim %a, dims = [] : (!f) -> !v
    %bs = stablehlo.broadcast_in_dim %b, dims = [] : (!f) -> !v
    %am = stablehlo.minimum %as, %squares : !v
    %bm = stablehlo.minimum %bs, %squares : !v
    %difference = stablehlo.subtract %am, %bm : !v
    %sum = stablehlo.reduce(%difference init: %zero) applies stablehlo.add across dimensions = [0] : (!v, !f) -> !f
    %greater = stablehlo.compare GT, %sum, %zero : (!f, !f) -> tensor<i1>
    stablehlo.return %greater : tensor<i1>
  }) {dimension = 0 : i64, is_stable = true} : (!v) -> !v
  return %r : !v
}
// -----
// A branch inside a reducer of two values, on enough rows for several threads.
func.func @main(%x: !v) -> tensor<1100xf32> {
  %zero = stablehlo.constant dense<0.0> : !f
  %pair = stablehlo.slice %x [1:3] : (!v) -> tensor<2xf32>
  %a = stablehlo.broadcast_in_dim %pair, dims = [1] : (tensor<2xf32>) -> tensor<1100x2xf32>
  %b = stablehlo.iota dim = 0 : tensor<1100x2xf32>
  %r:2 = "stablehlo.reduce"(%a, %b, %zero, %zero) ({
  ^bb0(%best: !f, %total: !f, %item: !f, %weight: !f):
    %wins = stablehlo.compare GT, %item, %best : (!f, !f) -> tensor<i1>
    %next:2 = "stablehlo.if"(%wins) ({
      %product = stablehlo.multiply %item, %weight : !f
      stablehlo.return %item, %product : !f, !f
    }, {
      stablehlo.return %best, %total : !f, !f
    }) : (tensor<i1>) -> (!f, !f)
    stablehlo.return %next#0, %next#1 : !f, !f
  }) {dimensions = array<i64: 1>} : (tensor<1100x2xf32>, tensor<1100x2xf32>, !f, !f) -> (tensor<1100xf32>, tensor<1100xf32>)
  %sum = stablehlo.add %r#0, %r#1 : tensor<1100xf32>
  return %sum : tensor<1100xf32>
}
// -----
// Fails: -4
func.func @main(%x: !v) -> !v {
  %r = "stablehlo.map"(%x) ({
  ^bb0(%a: !f):
    %zero = stablehlo.constant dense<0.0> : !f
    %square = stablehlo.multiply %a, %a : !f
    %cube = stablehlo.multiply %square, %a : !f
    %odd = stablehlo.add %cube, %square : !f
    %size = stablehlo.maximum %odd, %a : !f
    %count = stablehlo.convert %size : (!f) -> !i
    %shape = stablehlo.reshape %count : (!i) -> tensor<1xi32>
    %list = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> !any
    %sum = stablehlo.reduce(%list init: %zero) applies stablehlo.add across dimensions = [0] : (!any, !f) -> !f
    stablehlo.return %sum : !f
  }) {dimensions = array<i64: 0>} : (!v) -> !v
  return %r : !v
}
