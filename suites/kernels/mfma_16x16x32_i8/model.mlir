// One wave multiplies two matrices with two instructions.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "mfma_16x16x32_i8"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<16x64xi8, #hal.descriptor_type<storage_buffer>>
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<64x16xi8, #hal.descriptor_type<storage_buffer>>
  %2 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<16x16xi32, #hal.descriptor_type<storage_buffer>>
  %3 = "gpu.lane_id"() : () -> index
  %4, %5 = "affine.delinearize_index"(%3) <{static_basis = array<i64: 4, 16>}> : (index) -> (index, index)
  %6 = "arith.constant"() <{value = dense<0> : vector<4xi32>}> : () -> vector<4xi32>
  %7 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 8 + 0)>}> : (index) -> index
  %8 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %9 = "vector.transfer_read"(%0, %5, %7, %8) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x64xi8, #hal.descriptor_type<storage_buffer>>, index, index, i8) -> vector<8xi8>
  %10 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %11 = "vector.transfer_read"(%1, %7, %5, %10) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<64x16xi8, #hal.descriptor_type<storage_buffer>>, index, index, i8) -> vector<8xi8>
  %12 = "amdgpu.mfma"(%9, %11, %6) <{blocks = 1 : i32, k = 32 : i32, m = 16 : i32, n = 16 : i32}> : (vector<8xi8>, vector<8xi8>, vector<4xi32>) -> vector<4xi32>
  %13 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 8 + 32)>}> : (index) -> index
  %14 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %15 = "vector.transfer_read"(%0, %5, %13, %14) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x64xi8, #hal.descriptor_type<storage_buffer>>, index, index, i8) -> vector<8xi8>
  %16 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %17 = "vector.transfer_read"(%1, %13, %5, %16) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<64x16xi8, #hal.descriptor_type<storage_buffer>>, index, index, i8) -> vector<8xi8>
  %18 = "amdgpu.mfma"(%15, %17, %12) <{blocks = 1 : i32, k = 32 : i32, m = 16 : i32, n = 16 : i32}> : (vector<8xi8>, vector<8xi8>, vector<4xi32>) -> vector<4xi32>
  %19 = "vector.extract"(%18) <{static_position = array<i64: 0>}> : (vector<4xi32>) -> i32
  %20 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 0)>}> : (index) -> index
  "memref.store"(%19, %2, %20, %5) : (i32, memref<16x16xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %21 = "vector.extract"(%18) <{static_position = array<i64: 1>}> : (vector<4xi32>) -> i32
  %22 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 1)>}> : (index) -> index
  "memref.store"(%21, %2, %22, %5) : (i32, memref<16x16xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %23 = "vector.extract"(%18) <{static_position = array<i64: 2>}> : (vector<4xi32>) -> i32
  %24 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 2)>}> : (index) -> index
  "memref.store"(%23, %2, %24, %5) : (i32, memref<16x16xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %25 = "vector.extract"(%18) <{static_position = array<i64: 3>}> : (vector<4xi32>) -> i32
  %26 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 3)>}> : (index) -> index
  "memref.store"(%25, %2, %26, %5) : (i32, memref<16x16xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [64, 1, 1] subgroup_size = 64>} : () -> ()
