// Every kind of reduction, over strided clusters of lanes.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "clusters"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %c3 = "arith.constant"() <{value = 3 : index}> : () -> index
  %c4 = "arith.constant"() <{value = 4 : index}> : () -> index
  %c5 = "arith.constant"() <{value = 5 : index}> : () -> index
  %c6 = "arith.constant"() <{value = 6 : index}> : () -> index
  %c7 = "arith.constant"() <{value = 7 : index}> : () -> index
  %c8 = "arith.constant"() <{value = 8 : index}> : () -> index
  %0 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<128xi32, #hal.descriptor_type<storage_buffer>>
  %2 = "memref.load"(%1, %0) : (memref<128xi32, #hal.descriptor_type<storage_buffer>>, index) -> i32
  %3 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<9x128xi32, #hal.descriptor_type<storage_buffer>>
  %4 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op add>}> : (i32) -> i32
  "memref.store"(%4, %3, %c0, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %5 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op mul>}> : (i32) -> i32
  "memref.store"(%5, %3, %c1, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %6 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op xor>}> : (i32) -> i32
  "memref.store"(%6, %3, %c2, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %7 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op and>}> : (i32) -> i32
  "memref.store"(%7, %3, %c3, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %8 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op or>}> : (i32) -> i32
  "memref.store"(%8, %3, %c4, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %9 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op minsi>}> : (i32) -> i32
  "memref.store"(%9, %3, %c5, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %10 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op minui>}> : (i32) -> i32
  "memref.store"(%10, %3, %c6, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %11 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op maxsi>}> : (i32) -> i32
  "memref.store"(%11, %3, %c7, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %12 = "gpu.subgroup_reduce"(%2) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op maxui>}> : (i32) -> i32
  "memref.store"(%12, %3, %c8, %0) : (i32, memref<9x128xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %13 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<128xf32, #hal.descriptor_type<storage_buffer>>
  %14 = "memref.load"(%13, %0) : (memref<128xf32, #hal.descriptor_type<storage_buffer>>, index) -> f32
  %15 = "hal.interface.binding.subspan"(%c0) <{binding = 3 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<6x128xf32, #hal.descriptor_type<storage_buffer>>
  %16 = "gpu.subgroup_reduce"(%14) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op add>}> : (f32) -> f32
  "memref.store"(%16, %15, %c0, %0) : (f32, memref<6x128xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %17 = "gpu.subgroup_reduce"(%14) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op mul>}> : (f32) -> f32
  "memref.store"(%17, %15, %c1, %0) : (f32, memref<6x128xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %18 = "gpu.subgroup_reduce"(%14) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op minnumf>}> : (f32) -> f32
  "memref.store"(%18, %15, %c2, %0) : (f32, memref<6x128xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %19 = "gpu.subgroup_reduce"(%14) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op maxnumf>}> : (f32) -> f32
  "memref.store"(%19, %15, %c3, %0) : (f32, memref<6x128xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %20 = "gpu.subgroup_reduce"(%14) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op minimumf>}> : (f32) -> f32
  "memref.store"(%20, %15, %c4, %0) : (f32, memref<6x128xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %21 = "gpu.subgroup_reduce"(%14) <{cluster_size = 4 : i32, cluster_stride = 8 : i32, op = #gpu<all_reduce_op maximumf>}> : (f32) -> f32
  "memref.store"(%21, %15, %c5, %0) : (f32, memref<6x128xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [128, 1, 1] subgroup_size = 64>} : () -> ()
