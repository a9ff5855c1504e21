// Masked loads, stores, gathers and scatters.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "gather"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<32xf16, #hal.descriptor_type<storage_buffer>>
  %1 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %2 = "affine.apply"(%1) <{map = affine_map<(d0) -> (d0 * 4)>}> : (index) -> index
  %3 = "affine.min"(%2) <{map = affine_map<(d0) -> (4, 29 - d0)>}> : (index) -> index
  %4 = "vector.create_mask"(%3) : (index) -> vector<4xi1>
  %5 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<32xi32, #hal.descriptor_type<storage_buffer>>
  %6 = "vector.load"(%5, %2) : (memref<32xi32, #hal.descriptor_type<storage_buffer>>, index) -> vector<4xi32>
  %7 = "arith.constant"() <{value = dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf16>}> : () -> vector<4xf16>
  %8 = "vector.gather"(%0, %c0, %6, %4, %7) : (memref<32xf16, #hal.descriptor_type<storage_buffer>>, index, vector<4xi32>, vector<4xi1>, vector<4xf16>) -> vector<4xf16>
  %9 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<32xf16, #hal.descriptor_type<storage_buffer>>
  "vector.store"(%8, %9, %2) : (vector<4xf16>, memref<32xf16, #hal.descriptor_type<storage_buffer>>, index) -> ()
  %10 = "vector.maskedload"(%0, %2, %4, %7) : (memref<32xf16, #hal.descriptor_type<storage_buffer>>, index, vector<4xi1>, vector<4xf16>) -> vector<4xf16>
  %11 = "hal.interface.binding.subspan"(%c0) <{binding = 3 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<29xf16, #hal.descriptor_type<storage_buffer>>
  "vector.maskedstore"(%11, %2, %4, %10) : (memref<29xf16, #hal.descriptor_type<storage_buffer>>, index, vector<4xi1>, vector<4xf16>) -> ()
  %12 = "hal.interface.binding.subspan"(%c0) <{binding = 4 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<32xf16, #hal.descriptor_type<storage_buffer>>
  %13 = "arith.constant"() <{value = dense<0.0> : vector<4xf16>}> : () -> vector<4xf16>
  "vector.transfer_write"(%13, %12, %2) <{in_bounds = [true], permutation_map = affine_map<(d0) -> (d0)>, operandSegmentSizes = array<i32: 1, 1, 1, 0>}> : (vector<4xf16>, memref<32xf16, #hal.descriptor_type<storage_buffer>>, index) -> ()
  "gpu.barrier"() : () -> ()
  "vector.scatter"(%12, %c0, %6, %4, %10) : (memref<32xf16, #hal.descriptor_type<storage_buffer>>, index, vector<4xi32>, vector<4xi1>, vector<4xf16>) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [8, 1, 1] subgroup_size = 64>} : () -> ()
