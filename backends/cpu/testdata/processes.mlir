!f = tensor<f32>
!v = tensor<8xf32>
!t = !stablehlo.token
// -----
// Each collective, in a group of one.
func.func @main(%x: !v) -> tensor<8xf64> {
  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>} : (!v) -> !v
  %1 = "stablehlo.all_to_all"(%0) {split_dimension = 0 : i64, concat_dimension = 0 : i64, split_count = 1 : i64, replica_groups = dense<0> : tensor<1x1xi64>} : (!v) -> !v
  %2 = "stablehlo.collective_broadcast"(%1) {replica_groups = dense<0> : tensor<1x1xi64>} : (!v) -> !v
  %3 = "stablehlo.collective_permute"(%2) {source_target_pairs = dense<0> : tensor<1x2xi64>} : (!v) -> !v
  %4 = "stablehlo.reduce_scatter"(%3) ({
  ^bb0(%a: !f, %b: !f):
    %c = stablehlo.add %a, %b : !f
    stablehlo.return %c : !f
  }) {scatter_dimension = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>} : (!v) -> !v
  %5 = "stablehlo.all_reduce"(%4) ({
  ^bb0(%a: tensor<f64>, %b: tensor<f64>):
    %c = stablehlo.add %a, %b : tensor<f64>
    stablehlo.return %c : tensor<f64>
  }) {replica_groups = dense<> : tensor<0x0xi64>} : (!v) -> tensor<8xf64>
  return %5 : tensor<8xf64>
}
// -----
// Nobody's target gets zeros.
func.func @main(%x: !v) -> !v {
  %r = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<> : tensor<0x2xi64>} : (!v) -> !v
  return %r : !v
}
// -----
// Fails: names process 1, but the program runs on one
func.func @main(%x: !v) -> !v {
  %r = "stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>} : (!v) -> !v
  return %r : !v
}
// -----
// Each channel is a queue of its own.
func.func @main(%given: !v) -> !v {
  %result = "irgate.process_grid"(%given) ({
  ^bb0(%x: !v):
    %squares = stablehlo.multiply %x, %x : !v
    %t0 = stablehlo.after_all : !t
    %t1 = "stablehlo.send"(%x, %t0) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true} : (!v, !t) -> !t
    %t2 = "stablehlo.send"(%squares, %t1) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 2>, is_host_transfer = true} : (!v, !t) -> !t
    %t3 = "stablehlo.outfeed"(%x, %t2) : (!v, !t) -> !t
    %a, %t4 = "stablehlo.recv"(%t3) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 3>, is_host_transfer = true} : (!t) -> (!v, !t)
    %b, %t5 = "stablehlo.recv"(%t4) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>, is_host_transfer = true} : (!t) -> (!v, !t)
    %r = stablehlo.subtract %a, %b : !v
    stablehlo.return %r : !v
  }) {replica_count = 1 : i64, partition_count = 1 : i64} : (!v) -> !v
  return %result : !v
}
// -----
// Fails: waits for a value that nothing sends
func.func @main(%x: !v) -> !v {
  %t0 = stablehlo.after_all : !t
  %r, %t1 = "stablehlo.infeed"(%t0) : (!t) -> (!v, !t)
  return %r : !v
}
