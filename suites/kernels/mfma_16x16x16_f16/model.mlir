// One wave multiplies two matrices with two instructions.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "mfma_16x16x16_f16"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<16x32xf16, #hal.descriptor_type<storage_buffer>>
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<32x16xf16, #hal.descriptor_type<storage_buffer>>
  %2 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<16x16xf32, #hal.descriptor_type<storage_buffer>>
  %3 = "gpu.lane_id"() : () -> index
  %4, %5 = "affine.delinearize_index"(%3) <{static_basis = array<i64: 4, 16>}> : (index) -> (index, index)
  %6 = "arith.constant"() <{value = dense<0.0> : vector<4xf32>}> : () -> vector<4xf32>
  %7 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 0)>}> : (index) -> index
  %8 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %9 = "vector.transfer_read"(%0, %5, %7, %8) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x32xf16, #hal.descriptor_type<storage_buffer>>, index, index, f16) -> vector<4xf16>
  %10 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %11 = "vector.transfer_read"(%1, %7, %5, %10) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<32x16xf16, #hal.descriptor_type<storage_buffer>>, index, index, f16) -> vector<4xf16>
  %12 = "amdgpu.mfma"(%9, %11, %6) <{blocks = 1 : i32, k = 16 : i32, m = 16 : i32, n = 16 : i32}> : (vector<4xf16>, vector<4xf16>, vector<4xf32>) -> vector<4xf32>
  %13 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 16)>}> : (index) -> index
  %14 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %15 = "vector.transfer_read"(%0, %5, %13, %14) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x32xf16, #hal.descriptor_type<storage_buffer>>, index, index, f16) -> vector<4xf16>
  %16 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %17 = "vector.transfer_read"(%1, %13, %5, %16) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<32x16xf16, #hal.descriptor_type<storage_buffer>>, index, index, f16) -> vector<4xf16>
  %18 = "amdgpu.mfma"(%15, %17, %12) <{blocks = 1 : i32, k = 16 : i32, m = 16 : i32, n = 16 : i32}> : (vector<4xf16>, vector<4xf16>, vector<4xf32>) -> vector<4xf32>
  %19 = "vector.extract"(%18) <{static_position = array<i64: 0>}> : (vector<4xf32>) -> f32
  %20 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 0)>}> : (index) -> index
  "memref.store"(%19, %2, %20, %5) : (f32, memref<16x16xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %21 = "vector.extract"(%18) <{static_position = array<i64: 1>}> : (vector<4xf32>) -> f32
  %22 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 1)>}> : (index) -> index
  "memref.store"(%21, %2, %22, %5) : (f32, memref<16x16xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %23 = "vector.extract"(%18) <{static_position = array<i64: 2>}> : (vector<4xf32>) -> f32
  %24 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 2)>}> : (index) -> index
  "memref.store"(%23, %2, %24, %5) : (f32, memref<16x16xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %25 = "vector.extract"(%18) <{static_position = array<i64: 3>}> : (vector<4xf32>) -> f32
  %26 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 3)>}> : (index) -> index
  "memref.store"(%25, %2, %26, %5) : (f32, memref<16x16xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [64, 1, 1] subgroup_size = 64>} : () -> ()
