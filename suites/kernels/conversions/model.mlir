// Roundings, overflows and changes of width.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "conversions"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %c3 = "arith.constant"() <{value = 3 : index}> : () -> index
  %c4 = "arith.constant"() <{value = 4 : index}> : () -> index
  %c5 = "arith.constant"() <{value = 5 : index}> : () -> index
  %c6 = "arith.constant"() <{value = 6 : index}> : () -> index
  %c7 = "arith.constant"() <{value = 7 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xf32, #hal.descriptor_type<storage_buffer>>
  %1 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %2 = "ub.poison"() <{value = #ub.poison}> : () -> f32
  %3 = "vector.transfer_read"(%0, %1, %c0, %2) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, f32) -> vector<4xf32>
  %4 = "arith.truncf"(%3) : (vector<4xf32>) -> vector<4xf8E4M3FNUZ>
  %5 = "arith.extf"(%4) : (vector<4xf8E4M3FNUZ>) -> vector<4xf32>
  %6 = "arith.truncf"(%3) : (vector<4xf32>) -> vector<4xf8E5M2FNUZ>
  %7 = "arith.extf"(%6) : (vector<4xf8E5M2FNUZ>) -> vector<4xf32>
  %8 = "arith.truncf"(%3) : (vector<4xf32>) -> vector<4xf8E4M3FN>
  %9 = "arith.extf"(%8) : (vector<4xf8E4M3FN>) -> vector<4xf32>
  %10 = "arith.truncf"(%3) : (vector<4xf32>) -> vector<4xf8E5M2>
  %11 = "arith.extf"(%10) : (vector<4xf8E5M2>) -> vector<4xf32>
  %12 = "arith.truncf"(%3) : (vector<4xf32>) -> vector<4xbf16>
  %13 = "arith.extf"(%12) : (vector<4xbf16>) -> vector<4xf32>
  %14 = "arith.truncf"(%3) : (vector<4xf32>) -> vector<4xf16>
  %15 = "arith.extf"(%14) : (vector<4xf16>) -> vector<4xf32>
  %16 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xi32, #hal.descriptor_type<storage_buffer>>
  %17 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %18 = "ub.poison"() <{value = #ub.poison}> : () -> i32
  %19 = "vector.transfer_read"(%16, %17, %c0, %18) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, i32) -> vector<4xi32>
  %20 = "arith.sitofp"(%19) : (vector<4xi32>) -> vector<4xf32>
  %21 = "arith.uitofp"(%19) : (vector<4xi32>) -> vector<4xf32>
  %22 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>
  %23 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  "vector.transfer_write"(%5, %22, %c0, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%7, %22, %c1, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%9, %22, %c2, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%11, %22, %c3, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%13, %22, %c4, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%15, %22, %c5, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%20, %22, %c6, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%21, %22, %c7, %23, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<8x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  %24 = "hal.interface.binding.subspan"(%c0) <{binding = 3 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xf32, #hal.descriptor_type<storage_buffer>>
  %25 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %26 = "ub.poison"() <{value = #ub.poison}> : () -> f32
  %27 = "vector.transfer_read"(%24, %25, %c0, %26) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, f32) -> vector<4xf32>
  %28 = "arith.trunci"(%19) : (vector<4xi32>) -> vector<4xi8>
  %29 = "arith.negf"(%27) : (vector<4xf32>) -> vector<4xf32>
  %30 = "arith.fptosi"(%29) : (vector<4xf32>) -> vector<4xi32>
  %31 = "arith.fptoui"(%27) : (vector<4xf32>) -> vector<4xi32>
  %32 = "arith.bitcast"(%3) : (vector<4xf32>) -> vector<4xi32>
  %33 = "arith.extsi"(%28) : (vector<4xi8>) -> vector<4xi32>
  %34 = "arith.extui"(%28) : (vector<4xi8>) -> vector<4xi32>
  %35 = "hal.interface.binding.subspan"(%c0) <{binding = 4 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<5x2x4xi32, #hal.descriptor_type<storage_buffer>>
  %36 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  "vector.transfer_write"(%30, %35, %c0, %36, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi32>, memref<5x2x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%31, %35, %c1, %36, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi32>, memref<5x2x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%32, %35, %c2, %36, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi32>, memref<5x2x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%33, %35, %c3, %36, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi32>, memref<5x2x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%34, %35, %c4, %36, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi32>, memref<5x2x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [2, 1, 1] subgroup_size = 64>} : () -> ()
