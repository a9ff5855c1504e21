func.func @main(%a: tensor<f32>) {
  // error: %missing is not defined
  %r = stablehlo.negate %missing : tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: %a has only 1 results
  %r = stablehlo.negate %a#1 : tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: has 1 results, but names for 2
  %r:2 = stablehlo.negate %a : tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: is tensor<f32>, but is written as tensor<f16>
  %r = stablehlo.convert %a : (tensor<f16>) -> tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: expected an op, but found 'negate'
  %r = negate %a : tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // error: 'LESS' is not a comparison_direction
  %r = stablehlo.compare LESS, %a, %a : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // unsupported: the op stablehlo.frobnicate is not supported
  %r = stablehlo.frobnicate %a : tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // unsupported: the attribute saturate of stablehlo.convert
  %r = stablehlo.convert %a {saturate = true} : tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // unsupported: the custom call @lapack_sgetrf
  %r = stablehlo.custom_call @lapack_sgetrf(%a) : (tensor<f32>) -> tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // unsupported: the type i7 is not supported
  %r = stablehlo.convert %a : (tensor<f32>) -> tensor<i7>
  return
}
// -----
func.func @main(%a: tensor<f32>) {
  // unsupported: unknown rank
  %r = stablehlo.convert %a : (tensor<f32>) -> tensor<*xf32>
  return
}
// -----
func.func @main() {
  // error: this list must have 3 items
  %r = stablehlo.constant dense<[1, 2]> : tensor<3xi32>
  return
}
// -----
func.func @main() {
  // error: this list must have 2 items
  %r = stablehlo.constant dense<[[1, 2], [3, 4, 5]]> : tensor<2x2xi32>
  return
}
// -----
func.func @main() {
  // error: this list is too short
  %r = stablehlo.constant dense<[1]> : tensor<4000000000xi32>
  return
}
// -----
func.func @main() {
  // error: '256' is not a value of type i8
  %r = stablehlo.constant dense<256> : tensor<i8>
  return
}
// -----
func.func @main() {
  // error: '-1' is not a value of type ui8
  %r = stablehlo.constant dense<-1> : tensor<ui8>
  return
}
// -----
func.func @main() {
  // error: '1.5' is not a value of type i32
  %r = stablehlo.constant dense<1.5> : tensor<i32>
  return
}
// -----
func.func @main() {
  // error: takes 16 hex digits, but has 12
  %r = stablehlo.constant dense<"0x000000000000"> : tensor<2xf32>
  return
}
// -----
func.func @main() {
  // error: no hex digit
  %r = stablehlo.constant dense<"0x0G"> : tensor<i8>
  return
}
// -----
func.func @main() {
  // error: the rank is past the limit of 16
  %r = stablehlo.constant dense<0> : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xi8>
  return
}
// -----
func.func @main() {
  // error: past the limit of 2^48 elements
  %r = stablehlo.constant dense<0> : tensor<99999999999x99999999999xi8>
  return
}
// -----
func.func @main() {
  // error: past the limit of 200 levels
  %r = stablehlo.iota {a.b = [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]} : tensor<1xi8>
  return
}
// -----
func.func @main(%a: tensor<2xf32>) {
  // error: the scales or the bounds do not fit
  %r = stablehlo.uniform_quantize %a : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32:0, {0.5}>>
  return
}
// -----
// error: result 0 is declared tensor<i32>
func.func @main(%a: tensor<f32>) -> tensor<i32> {
  return %a : tensor<f32>
}
// -----
func.func @main(%a: tensor<f32>) {
  %r = stablehlo.negate %a : tensor<f32>
  // error: %r is defined twice
  %r = stablehlo.negate %a : tensor<f32>
  return
}
// -----
// error: this module is cut off
func.func @main(%a: tensor<f32>) {
  %r = stablehlo.neg
// -----
func.func @first() {
  return
}
// error: this is a fragment
fun.func @second() {
  return
}
// -----
func.func @main(%p: tensor<i1>) {
  "stablehlo.if"(%p) ({
    // unsupported: a check inside a loop, a branch
    check.expect_eq %p, %p : tensor<i1>
    stablehlo.return
  }, {
    stablehlo.return
  }) : (tensor<i1>) -> ()
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // error: loop d0 has the size 4, but dimension 0 of operand 1 has 3
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]} ins(%a : tensor<4xf32>) outs(%b : tensor<3xf32>) { ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> tensor<3xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // error: has the size 4, but is read from 0 to 4
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i)>, affine_map<(i) -> (i)>]} ins(%a : tensor<4xf32>) outs(%b : tensor<3xf32>) { ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> tensor<3xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // error: no operand gives loop d1 its size
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i)>]} ins(%a : tensor<4xf32>) outs(%b : tensor<3xf32>) { ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> tensor<3xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // error: '(i) -> (j)' is not an affine map
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (j)>, affine_map<(i) -> (i)>]} ins(%a : tensor<4xf32>) outs(%b : tensor<3xf32>) { ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> tensor<3xf32>
  return
}
// -----
func.func @main(%a: i32) {
  // error: arith.addf: is not defined on tensor<i32>
  %r = arith.addf %a, %a : i32
  return
}
// -----
func.func @main(%a: f32) {
  // unsupported: the mode upward is not supported
  %r = arith.truncf %a upward : f32 to f16
  return
}
// -----
func.func @main(%a: f32) {
  // unsupported: the attribute saturate is not supported
  %r = arith.addf %a, %a {saturate} : f32
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // error: gives tensor<2xf32>, but is declared to give tensor<3xf32>
  %r = tensor.extract_slice %a[0] [2] [1] : tensor<4xf32> to tensor<3xf32>
  return
}
// -----
func.func @main(%q: tensor<2x4xf32>, %k: tensor<3x5xf32>) {
  // error: loop d1 has the size 4, but dimension 1 of operand 1 has 5
  %r = iree_linalg_ext.attention ins(%q, %k, %k : tensor<2x4xf32>, tensor<3x5xf32>, tensor<3x5xf32>) outs(%q : tensor<2x4xf32>) -> tensor<2x4xf32>
  return
}
// -----
func.func @main(%a: tensor<4xf32>, %i: tensor<2x1xi32>, %o: tensor<2xf32>) {
  // error: dimension_map must hold dimensions below 1
  %r = iree_linalg_ext.gather dimension_map = [1] ins(%a, %i : tensor<4xf32>, tensor<2x1xi32>) outs(%o : tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%n: i32) {
  // error: takes an i1
  cf.assert %n, "never"
  return
}
// -----
func.func @main(%a: tensor<4xf32>) {
  // error: needs a region, and a result for each output
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>]} outs(%a : tensor<4xf32>) { ^bb0(%x: f32): linalg.yield %x : f32 }
  return
}
// -----
module {
  sdy.mesh @mesh = <["x"=2]>
  func.func @main(%a: tensor<4xf32>) {
    // error: a device gets tensor<2xf32>, but the body takes tensor<4xf32>
    %r = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%b: tensor<4xf32>) {
      sdy.return %b : tensor<4xf32>
    } : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}
// -----
module {
  sdy.mesh @mesh = <["x"=2]>
  func.func @main(%a: tensor<4xf32>) {
    // error: gives tensor<4xf32>, but is declared to give tensor<2xf32>
    %r = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%b: tensor<2xf32>) {
      sdy.return %b : tensor<2xf32>
    } : (tensor<4xf32>) -> tensor<2xf32>
    return
  }
}
// -----
module {
  sdy.mesh @mesh = <["x"=2]>
  func.func @main(%a: tensor<4xf32>) {
    // error: a sharding of rank 2 does not fit
    %r = sdy.manual_computation(%a) in_shardings=[<@mesh, [{}, {"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%b: tensor<2xf32>) {
      sdy.return %b : tensor<2xf32>
    } : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}
// -----
module {
  sdy.mesh @mesh = <["x"=2]>
  func.func @main(%a: tensor<4xf32>) {
    // unsupported: a shard_map with the shardings
    %r = sdy.manual_computation(%a) in_shardings=[<@mesh, [{}], unreduced={"x"}>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%b: tensor<2xf32>) {
      sdy.return %b : tensor<2xf32>
    } : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}
// -----
func.func @main(%a: tensor<f32>) {
  // unsupported: with results, which Python code computes
  %r = stablehlo.custom_call @xla_ffi_python_cpu_callback(%a) : (tensor<f32>) -> tensor<f32>
  return
}
// -----
func.func @main(%a: tensor<9xf32>, %b: tensor<f32>) {
  // unsupported: ApproxTopK is not supported where it approximates
  %r = stablehlo.custom_call @ApproxTopK(%a, %b) {mhlo.backend_config = {recall_target = 0.9 : f32}} : (tensor<9xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
func.func @main(%a: tensor<2x2xf32>) {
  // error: uplo must be the code of one of the letters UL
  %r:2 = stablehlo.custom_call @lapack_spotrf_ffi(%a) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<i32>)
  return
}
