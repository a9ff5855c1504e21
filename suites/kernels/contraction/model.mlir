// Each thread multiplies two small matrices.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "contraction"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x2x3xf16, #hal.descriptor_type<storage_buffer>>
  %2 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %3 = "vector.transfer_read"(%1, %0, %c0, %c0, %2) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1, d2) -> (d1, d2)>, operandSegmentSizes = array<i32: 1, 3, 1, 0>}> : (memref<4x2x3xf16, #hal.descriptor_type<storage_buffer>>, index, index, index, f16) -> vector<2x3xf16>
  %4 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x5x3xf16, #hal.descriptor_type<storage_buffer>>
  %5 = "ub.poison"() <{value = #ub.poison}> : () -> f16
  %6 = "vector.transfer_read"(%4, %0, %c0, %c0, %5) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1, d2) -> (d1, d2)>, operandSegmentSizes = array<i32: 1, 3, 1, 0>}> : (memref<4x5x3xf16, #hal.descriptor_type<storage_buffer>>, index, index, index, f16) -> vector<5x3xf16>
  %7 = "arith.constant"() <{value = dense<1.0> : vector<2x5xf32>}> : () -> vector<2x5xf32>
  %8 = "vector.contract"(%3, %6, %7) <{indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]}> : (vector<2x3xf16>, vector<5x3xf16>, vector<2x5xf32>) -> vector<2x5xf32>
  %9 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x2x5xf32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%8, %9, %0, %c0, %c0) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1, d2) -> (d1, d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<2x5xf32>, memref<4x2x5xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [4, 1, 1] subgroup_size = 64>} : () -> ()
