// A loop nest of virtual instructions, and its transpose.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "inner_tiled"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x16x2x32xf16, #hal.descriptor_type<storage_buffer>>
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<1x16x2x32xf16, #hal.descriptor_type<storage_buffer>>
  %2 = "gpu.lane_id"() : () -> index
  %3, %4 = "affine.delinearize_index"(%2) <{static_basis = array<i64: 4, 16>}> : (index) -> (index, index)
  %5 = "affine.apply"(%3) <{map = affine_map<(d0) -> (d0 * 8)>}> : (index) -> index
  %6 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %7 = "vector.transfer_read"(%0, %c0, %4, %c0, %5, %6) <{in_bounds = [true, true, true], permutation_map = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>, operandSegmentSizes = array<i32: 1, 4, 1, 0>}> : (memref<2x16x2x32xf16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, f16) -> vector<2x2x8xf16>
  %8 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %9 = "vector.transfer_read"(%1, %c0, %4, %c0, %5, %8) <{in_bounds = [true, true, true], permutation_map = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>, operandSegmentSizes = array<i32: 1, 4, 1, 0>}> : (memref<1x16x2x32xf16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, f16) -> vector<1x2x8xf16>
  %10 = "affine.apply"(%3) <{map = affine_map<(d0) -> (d0 * 4)>}> : (index) -> index
  %11 = "arith.constant"() <{value = dense<0.0> : vector<2x1x4xf32>}> : () -> vector<2x1x4xf32>
  %12 = "iree_codegen.inner_tiled"(%7, %9, %11) <{indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>], kind = #iree_gpu.virtual_mma_layout<VMFMA_F32_16x16x32_F16>}> : (vector<2x2x8xf16>, vector<1x2x8xf16>, vector<2x1x4xf32>) -> vector<2x1x4xf32>
  %13 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x1x16x16xf32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%12, %13, %c0, %c0, %10, %4) <{in_bounds = [true, true, true], permutation_map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>, operandSegmentSizes = array<i32: 1, 1, 4, 0>}> : (vector<2x1x4xf32>, memref<2x1x16x16xf32, #hal.descriptor_type<storage_buffer>>, index, index, index, index) -> ()
  %14 = "arith.constant"() <{value = dense<0.0> : vector<2x1x4xf32>}> : () -> vector<2x1x4xf32>
  %15 = "iree_codegen.inner_tiled"(%7, %9, %14) <{indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>], kind = #iree_gpu.virtual_mma_layout<VMFMA_F32_16x16x32_F16, col_major = true>}> : (vector<2x2x8xf16>, vector<1x2x8xf16>, vector<2x1x4xf32>) -> vector<2x1x4xf32>
  %16 = "hal.interface.binding.subspan"(%c0) <{binding = 3 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x1x16x16xf32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%15, %16, %c0, %c0, %4, %10) <{in_bounds = [true, true, true], permutation_map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, operandSegmentSizes = array<i32: 1, 1, 4, 0>}> : (vector<2x1x4xf32>, memref<2x1x16x16xf32, #hal.descriptor_type<storage_buffer>>, index, index, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [64, 1, 1] subgroup_size = 64>} : () -> ()
