// Each thread of a grid of 3x2 workgroups says where it is.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "grid"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %c3 = "arith.constant"() <{value = 3 : index}> : () -> index
  %c4 = "arith.constant"() <{value = 4 : index}> : () -> index
  %c5 = "arith.constant"() <{value = 5 : index}> : () -> index
  %c6 = "arith.constant"() <{value = 6 : index}> : () -> index
  %c7 = "arith.constant"() <{value = 7 : index}> : () -> index
  %0 = "gpu.block_id"() <{dimension = #gpu<dim y>}> : () -> index
  %1 = "gpu.block_id"() <{dimension = #gpu<dim x>}> : () -> index
  %2 = "gpu.thread_id"() <{dimension = #gpu<dim z>}> : () -> index
  %3 = "gpu.thread_id"() <{dimension = #gpu<dim y>}> : () -> index
  %4 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %5 = "affine.apply"(%1, %2, %3, %4) <{map = affine_map<(d0, d1, d2, d3) -> (d0 * 1000 + d1 * 100 + d2 * 10 + d3)>}> : (index, index, index, index) -> index
  %6 = "hal.interface.workgroup.id"() <{dimension = 1 : index}> : () -> index
  %7 = "hal.interface.workgroup.count"() <{dimension = 0 : index}> : () -> index
  %8 = "hal.interface.workgroup.size"() <{dimension = 2 : index}> : () -> index
  %9 = "gpu.grid_dim"() <{dimension = #gpu<dim y>}> : () -> index
  %10 = "gpu.block_dim"() <{dimension = #gpu<dim x>}> : () -> index
  %11 = "gpu.num_subgroups"() : () -> index
  %12 = "affine.max"(%4) <{map = affine_map<(d0) -> ((d0 - 2) ceildiv 2, -1)>}> : (index) -> index
  %13 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>
  %14 = "arith.index_cast"(%5) : (index) -> i16
  "memref.store"(%14, %13, %c0, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  %15 = "arith.index_cast"(%6) : (index) -> i16
  "memref.store"(%15, %13, %c1, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  %16 = "arith.index_cast"(%7) : (index) -> i16
  "memref.store"(%16, %13, %c2, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  %17 = "arith.index_cast"(%8) : (index) -> i16
  "memref.store"(%17, %13, %c3, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  %18 = "arith.index_cast"(%9) : (index) -> i16
  "memref.store"(%18, %13, %c4, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  %19 = "arith.index_cast"(%10) : (index) -> i16
  "memref.store"(%19, %13, %c5, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  %20 = "arith.index_cast"(%11) : (index) -> i16
  "memref.store"(%20, %13, %c6, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  %21 = "arith.index_cast"(%12) : (index) -> i16
  "memref.store"(%21, %13, %c7, %0, %1, %2, %3, %4) : (i16, memref<8x2x3x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [4, 3, 2] subgroup_size = 64>} : () -> ()
