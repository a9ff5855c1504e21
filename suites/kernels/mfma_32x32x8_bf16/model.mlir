// One wave multiplies two matrices with two instructions.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "mfma_32x32x8_bf16"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<32x16xbf16, #hal.descriptor_type<storage_buffer>>
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<16x32xbf16, #hal.descriptor_type<storage_buffer>>
  %2 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<32x32xf32, #hal.descriptor_type<storage_buffer>>
  %3 = "gpu.lane_id"() : () -> index
  %4, %5 = "affine.delinearize_index"(%3) <{static_basis = array<i64: 2, 32>}> : (index) -> (index, index)
  %6 = "arith.constant"() <{value = dense<0.0> : vector<16xf32>}> : () -> vector<16xf32>
  %7 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 0)>}> : (index) -> index
  %8 = "ub.poison"() <{value = #ub.poison}> : () -> bf16
  %9 = "vector.transfer_read"(%0, %5, %7, %8) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<32x16xbf16, #hal.descriptor_type<storage_buffer>>, index, index, bf16) -> vector<4xbf16>
  %10 = "ub.poison"() <{value = #ub.poison}> : () -> bf16
  %11 = "vector.transfer_read"(%1, %7, %5, %10) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x32xbf16, #hal.descriptor_type<storage_buffer>>, index, index, bf16) -> vector<4xbf16>
  %12 = "amdgpu.mfma"(%9, %11, %6) <{blocks = 1 : i32, k = 8 : i32, m = 32 : i32, n = 32 : i32}> : (vector<4xbf16>, vector<4xbf16>, vector<16xf32>) -> vector<16xf32>
  %13 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 8)>}> : (index) -> index
  %14 = "ub.poison"() <{value = #ub.poison}> : () -> bf16
  %15 = "vector.transfer_read"(%0, %5, %13, %14) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<32x16xbf16, #hal.descriptor_type<storage_buffer>>, index, index, bf16) -> vector<4xbf16>
  %16 = "ub.poison"() <{value = #ub.poison}> : () -> bf16
  %17 = "vector.transfer_read"(%1, %13, %5, %16) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<16x32xbf16, #hal.descriptor_type<storage_buffer>>, index, index, bf16) -> vector<4xbf16>
  %18 = "amdgpu.mfma"(%15, %17, %12) <{blocks = 1 : i32, k = 8 : i32, m = 32 : i32, n = 32 : i32}> : (vector<4xbf16>, vector<4xbf16>, vector<16xf32>) -> vector<16xf32>
  %19 = "vector.extract"(%18) <{static_position = array<i64: 0>}> : (vector<16xf32>) -> f32
  %20 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 0)>}> : (index) -> index
  "memref.store"(%19, %2, %20, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %21 = "vector.extract"(%18) <{static_position = array<i64: 1>}> : (vector<16xf32>) -> f32
  %22 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 1)>}> : (index) -> index
  "memref.store"(%21, %2, %22, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %23 = "vector.extract"(%18) <{static_position = array<i64: 2>}> : (vector<16xf32>) -> f32
  %24 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 2)>}> : (index) -> index
  "memref.store"(%23, %2, %24, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %25 = "vector.extract"(%18) <{static_position = array<i64: 3>}> : (vector<16xf32>) -> f32
  %26 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 3)>}> : (index) -> index
  "memref.store"(%25, %2, %26, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %27 = "vector.extract"(%18) <{static_position = array<i64: 4>}> : (vector<16xf32>) -> f32
  %28 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 8)>}> : (index) -> index
  "memref.store"(%27, %2, %28, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %29 = "vector.extract"(%18) <{static_position = array<i64: 5>}> : (vector<16xf32>) -> f32
  %30 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 9)>}> : (index) -> index
  "memref.store"(%29, %2, %30, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %31 = "vector.extract"(%18) <{static_position = array<i64: 6>}> : (vector<16xf32>) -> f32
  %32 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 10)>}> : (index) -> index
  "memref.store"(%31, %2, %32, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %33 = "vector.extract"(%18) <{static_position = array<i64: 7>}> : (vector<16xf32>) -> f32
  %34 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 11)>}> : (index) -> index
  "memref.store"(%33, %2, %34, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %35 = "vector.extract"(%18) <{static_position = array<i64: 8>}> : (vector<16xf32>) -> f32
  %36 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 16)>}> : (index) -> index
  "memref.store"(%35, %2, %36, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %37 = "vector.extract"(%18) <{static_position = array<i64: 9>}> : (vector<16xf32>) -> f32
  %38 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 17)>}> : (index) -> index
  "memref.store"(%37, %2, %38, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %39 = "vector.extract"(%18) <{static_position = array<i64: 10>}> : (vector<16xf32>) -> f32
  %40 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 18)>}> : (index) -> index
  "memref.store"(%39, %2, %40, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %41 = "vector.extract"(%18) <{static_position = array<i64: 11>}> : (vector<16xf32>) -> f32
  %42 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 19)>}> : (index) -> index
  "memref.store"(%41, %2, %42, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %43 = "vector.extract"(%18) <{static_position = array<i64: 12>}> : (vector<16xf32>) -> f32
  %44 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 24)>}> : (index) -> index
  "memref.store"(%43, %2, %44, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %45 = "vector.extract"(%18) <{static_position = array<i64: 13>}> : (vector<16xf32>) -> f32
  %46 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 25)>}> : (index) -> index
  "memref.store"(%45, %2, %46, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %47 = "vector.extract"(%18) <{static_position = array<i64: 14>}> : (vector<16xf32>) -> f32
  %48 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 26)>}> : (index) -> index
  "memref.store"(%47, %2, %48, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %49 = "vector.extract"(%18) <{static_position = array<i64: 15>}> : (vector<16xf32>) -> f32
  %50 = "affine.apply"(%4) <{map = affine_map<(d0) -> (d0 * 4 + 27)>}> : (index) -> index
  "memref.store"(%49, %2, %50, %5) : (f32, memref<32x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [64, 1, 1] subgroup_size = 64>} : () -> ()
