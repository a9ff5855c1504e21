// A prefix sum by shuffles, and each other exchange.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "shuffles"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c63 = "arith.constant"() <{value = 63 : index}> : () -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %c3 = "arith.constant"() <{value = 3 : index}> : () -> index
  %c4 = "arith.constant"() <{value = 4 : index}> : () -> index
  %0 = "gpu.subgroup_id"() : () -> index
  %1 = "gpu.lane_id"() : () -> index
  %2 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x64xi32, #hal.descriptor_type<storage_buffer>>
  %3 = "memref.load"(%2, %0, %1) : (memref<2x64xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> i32
  %4 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<5x2x64xi32, #hal.descriptor_type<storage_buffer>>
  %5 = "gpu.subgroup_size"() : () -> index
  %6 = "arith.index_cast"(%5) : (index) -> i32
  %7 = "arith.constant"() <{value = 1 : i32}> : () -> i32
  %8, %9 = "gpu.shuffle"(%3, %7, %6) <{mode = #gpu<shuffle_mode up>}> : (i32, i32, i32) -> (i32, i1)
  %10 = "arith.addi"(%3, %8) : (i32, i32) -> i32
  %11 = "arith.select"(%9, %10, %3) : (i1, i32, i32) -> i32
  %12 = "arith.constant"() <{value = 2 : i32}> : () -> i32
  %13, %14 = "gpu.shuffle"(%11, %12, %6) <{mode = #gpu<shuffle_mode up>}> : (i32, i32, i32) -> (i32, i1)
  %15 = "arith.addi"(%11, %13) : (i32, i32) -> i32
  %16 = "arith.select"(%14, %15, %11) : (i1, i32, i32) -> i32
  %17 = "arith.constant"() <{value = 4 : i32}> : () -> i32
  %18, %19 = "gpu.shuffle"(%16, %17, %6) <{mode = #gpu<shuffle_mode up>}> : (i32, i32, i32) -> (i32, i1)
  %20 = "arith.addi"(%16, %18) : (i32, i32) -> i32
  %21 = "arith.select"(%19, %20, %16) : (i1, i32, i32) -> i32
  %22 = "arith.constant"() <{value = 8 : i32}> : () -> i32
  %23, %24 = "gpu.shuffle"(%21, %22, %6) <{mode = #gpu<shuffle_mode up>}> : (i32, i32, i32) -> (i32, i1)
  %25 = "arith.addi"(%21, %23) : (i32, i32) -> i32
  %26 = "arith.select"(%24, %25, %21) : (i1, i32, i32) -> i32
  %27 = "arith.constant"() <{value = 16 : i32}> : () -> i32
  %28, %29 = "gpu.shuffle"(%26, %27, %6) <{mode = #gpu<shuffle_mode up>}> : (i32, i32, i32) -> (i32, i1)
  %30 = "arith.addi"(%26, %28) : (i32, i32) -> i32
  %31 = "arith.select"(%29, %30, %26) : (i1, i32, i32) -> i32
  %32 = "arith.constant"() <{value = 32 : i32}> : () -> i32
  %33, %34 = "gpu.shuffle"(%31, %32, %6) <{mode = #gpu<shuffle_mode up>}> : (i32, i32, i32) -> (i32, i1)
  %35 = "arith.addi"(%31, %33) : (i32, i32) -> i32
  %36 = "arith.select"(%34, %35, %31) : (i1, i32, i32) -> i32
  %37 = "arith.subi"(%c63, %1) : (index, index) -> index
  %38 = "arith.index_cast"(%37) : (index) -> i32
  %39 = "arith.constant"() <{value = 5 : i32}> : () -> i32
  %40, %41 = "gpu.shuffle"(%3, %39, %6) <{mode = #gpu<shuffle_mode xor>}> : (i32, i32, i32) -> (i32, i1)
  %42 = "arith.constant"() <{value = 3 : i32}> : () -> i32
  %43, %44 = "gpu.shuffle"(%3, %42, %6) <{mode = #gpu<shuffle_mode down>}> : (i32, i32, i32) -> (i32, i1)
  %45, %46 = "gpu.shuffle"(%3, %38, %6) <{mode = #gpu<shuffle_mode idx>}> : (i32, i32, i32) -> (i32, i1)
  %47 = "arith.constant"() <{value = 9 : i32}> : () -> i32
  %48 = "gpu.subgroup_broadcast"(%3, %47) <{broadcast_type = #gpu<broadcast specific_lane>}> : (i32, i32) -> i32
  "memref.store"(%36, %4, %c0, %0, %1) : (i32, memref<5x2x64xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "memref.store"(%40, %4, %c1, %0, %1) : (i32, memref<5x2x64xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "memref.store"(%43, %4, %c2, %0, %1) : (i32, memref<5x2x64xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "memref.store"(%45, %4, %c3, %0, %1) : (i32, memref<5x2x64xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "memref.store"(%48, %4, %c4, %0, %1) : (i32, memref<5x2x64xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [128, 1, 1] subgroup_size = 64>} : () -> ()
