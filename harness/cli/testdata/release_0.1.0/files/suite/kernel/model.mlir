"func.func"() <{function_type = () -> (), sym_name = "narrow"}> ({
  %0 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %1 = "hal.interface.binding.subspan"() {binding = 0} : () -> memref<4xf32, 1>
  %2 = "hal.interface.binding.subspan"() {binding = 1} : () -> memref<4xf8E4M3FNUZ, 1>
  %3 = "memref.load"(%1, %0) : (memref<4xf32, 1>, index) -> f32
  %4 = "arith.constant"() <{value = 4.480000e+02 : f32}> : () -> f32
  %5 = "arith.minimumf"(%3, %4) : (f32, f32) -> f32
  %6 = "arith.truncf"(%5) : (f32) -> f8E4M3FNUZ
  "memref.store"(%6, %2, %0) : (f8E4M3FNUZ, memref<4xf8E4M3FNUZ, 1>, index) -> ()
  "func.return"() : () -> ()
}) {gpu.known_block_size = array<i32: 4, 1, 1>} : () -> ()
