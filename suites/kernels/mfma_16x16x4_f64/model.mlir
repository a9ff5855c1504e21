// One wave multiplies two matrices with two instructions.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "mfma_16x16x4_f64"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<16x8xf64, #hal.descriptor_type<storage_buffer>>
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<8x16xf64, #hal.descriptor_type<storage_buffer>>
  %2 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<16x16xf64, #hal.descriptor_type<storage_buffer>>
  %3 = "gpu.lane_id"() : () -> index
  %4, %5 = "affine.delinearize_index"(%3) <{static_basis = array<i64: 4, 16>}> : (index) -> (index, index)
  %6 = "arith.constant"() <{value = dense<0.0> : vector<4xf64>}> : () -> vector<4xf64>
  %7 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 1 + 0)>}> : (index) -> index
  %8 = "ub.poison"() <{value = #ub.poison}> : () -> f64
  %9 = "vector.transfer_read"(%0, %5, %7, %8) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x8xf64, #hal.descriptor_type<storage_buffer>>, index, index, f64) -> vector<1xf64>
  %10 = "ub.poison"() <{value = #ub.poison}> : () -> f64
  %11 = "vector.transfer_read"(%1, %7, %5, %10) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<8x16xf64, #hal.descriptor_type<storage_buffer>>, index, index, f64) -> vector<1xf64>
  %12 = "vector.extract"(%9) <{static_position = array<i64: 0>}> : (vector<1xf64>) -> f64
  %13 = "vector.extract"(%11) <{static_position = array<i64: 0>}> : (vector<1xf64>) -> f64
  %14 = "amdgpu.mfma"(%12, %13, %6) <{blocks = 1 : i32, k = 4 : i32, m = 16 : i32, n = 16 : i32}> : (f64, f64, vector<4xf64>) -> vector<4xf64>
  %15 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 1 + 4)>}> : (index) -> index
  %16 = "ub.poison"() <{value = #ub.poison}> : () -> f64
  %17 = "vector.transfer_read"(%0, %5, %15, %16) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x8xf64, #hal.descriptor_type<storage_buffer>>, index, index, f64) -> vector<1xf64>
  %18 = "ub.poison"() <{value = #ub.poison}> : () -> f64
  %19 = "vector.transfer_read"(%1, %15, %5, %18) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<8x16xf64, #hal.descriptor_type<storage_buffer>>, index, index, f64) -> vector<1xf64>
  %20 = "vector.extract"(%17) <{static_position = array<i64: 0>}> : (vector<1xf64>) -> f64
  %21 = "vector.extract"(%19) <{static_position = array<i64: 0>}> : (vector<1xf64>) -> f64
  %22 = "amdgpu.mfma"(%20, %21, %14) <{blocks = 1 : i32, k = 4 : i32, m = 16 : i32, n = 16 : i32}> : (f64, f64, vector<4xf64>) -> vector<4xf64>
  %23 = "vector.extract"(%22) <{static_position = array<i64: 0>}> : (vector<4xf64>) -> f64
  %24 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 + 0)>}> : (index) -> index
  "memref.store"(%23, %2, %24, %5) : (f64, memref<16x16xf64, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %25 = "vector.extract"(%22) <{static_position = array<i64: 1>}> : (vector<4xf64>) -> f64
  %26 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 + 4)>}> : (index) -> index
  "memref.store"(%25, %2, %26, %5) : (f64, memref<16x16xf64, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %27 = "vector.extract"(%22) <{static_position = array<i64: 2>}> : (vector<4xf64>) -> f64
  %28 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 + 8)>}> : (index) -> index
  "memref.store"(%27, %2, %28, %5) : (f64, memref<16x16xf64, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %29 = "vector.extract"(%22) <{static_position = array<i64: 3>}> : (vector<4xf64>) -> f64
  %30 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 + 12)>}> : (index) -> index
  "memref.store"(%29, %2, %30, %5) : (f64, memref<16x16xf64, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [64, 1, 1] subgroup_size = 64>} : () -> ()
