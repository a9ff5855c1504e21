// Places where memory that is updated in place, or carried by a loop, is still needed elsewhere.
func.func @main(%a: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %nine = stablehlo.constant dense<9> : tensor<1xi32>

  // A fused reader comes before the update in the text, but is evaluated after it.
  %doubled = stablehlo.add %a, %a : tensor<3xi32>
  %negated = stablehlo.negate %doubled : tensor<3xi32>
  %updated = stablehlo.dynamic_update_slice %doubled, %nine, %one : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
  %difference = stablehlo.add %negated, %updated : tensor<3xi32>

  // The update is a view of what it overwrites.
  %squares = stablehlo.multiply %a, %a : tensor<3xi32>
  %backward = stablehlo.reverse %squares, dims = [0] : tensor<3xi32>
  %mirrored = stablehlo.dynamic_update_slice %squares, %backward, %zero : (tensor<3xi32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi32>

  // The state swaps, reverses itself, and adds an update of an outer value that each step reads anew.
  %outer = stablehlo.negate %a : tensor<3xi32>
  %loop:5 = stablehlo.while(%i = %zero, %x = %a, %y = %updated, %r = %a, %sum = %a) : tensor<i32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
  cond {
    %more = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %marked = stablehlo.dynamic_update_slice %outer, %nine, %i : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    %total = stablehlo.add %sum, %marked : tensor<3xi32>
    %reversed = stablehlo.reverse %r, dims = [0] : tensor<3xi32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %y, %x, %reversed, %total : tensor<i32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
  }
  return %difference, %mirrored, %loop#1, %loop#2, %loop#3, %loop#4 : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}
