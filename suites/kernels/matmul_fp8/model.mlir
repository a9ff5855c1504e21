// Two workgroups of four waves multiply fp8 matrices, through workgroup memory.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "matmul_fp8"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c96 = "arith.constant"() <{value = 96 : index}> : () -> index
  %c32 = "arith.constant"() <{value = 32 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<64x96xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<96x32xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>
  %2 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<64x32xf32, #hal.descriptor_type<storage_buffer>>
  %3 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>
  %4 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>
  %5 = "gpu.thread_id"() <{dimension = #gpu<dim y>}> : () -> index
  %6 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %7 = "affine.linearize_index"(%5, %6) <{disjoint, operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 2, 128>}> : (index, index) -> index
  %8, %9 = "affine.delinearize_index"(%7) <{static_basis = array<i64: 32, 8>}> : (index) -> (index, index)
  %10 = "affine.apply"(%9) <{map = affine_map<(d0) -> (d0 * 4)>}> : (index) -> index
  %11, %12, %13, %14 = "affine.delinearize_index"(%7) <{static_basis = array<i64: 2, 2, 4, 16>}> : (index) -> (index, index, index, index)
  %15 = "affine.apply"(%12, %14) <{map = affine_map<(d0, d1) -> (d0 * 16 + d1)>}> : (index, index) -> index
  "scf.forall"() <{mapping = [#iree_codegen.workgroup_mapping<x>], operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 32>, staticUpperBound = array<i64: 64>}> ({
  ^bb0(%16: index):
    %17 = "arith.constant"() <{value = dense<0.0> : vector<4xf32>}> : () -> vector<4xf32>
    %34 = "scf.for"(%c0, %c96, %c32, %17) ({
    ^bb0(%18: index, %19: vector<4xf32>):
      %20 = "arith.addi"(%16, %8) : (index, index) -> index
      %21 = "arith.addi"(%18, %10) : (index, index) -> index
      %22 = "ub.poison"() <{value = #ub.poison}> : () -> f8E4M3FNUZ
      %23 = "vector.transfer_read"(%0, %20, %21, %22) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<64x96xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>, index, index, f8E4M3FNUZ) -> vector<4xf8E4M3FNUZ>
      %24 = "arith.addi"(%18, %8) : (index, index) -> index
      %25 = "ub.poison"() <{value = #ub.poison}> : () -> f8E4M3FNUZ
      %26 = "vector.transfer_read"(%1, %24, %10, %25) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<96x32xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>, index, index, f8E4M3FNUZ) -> vector<4xf8E4M3FNUZ>
      "gpu.barrier"() : () -> ()
      "vector.transfer_write"(%23, %3, %8, %10) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<4xf8E4M3FNUZ>, memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>, index, index) -> ()
      "vector.transfer_write"(%26, %4, %8, %10) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<4xf8E4M3FNUZ>, memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>, index, index) -> ()
      "amdgpu.lds_barrier"() : () -> ()
      %27 = "affine.apply"(%13) <{map = affine_map<(d0) -> (d0 * 8)>}> : (index) -> index
      %28 = "affine.apply"(%11, %14) <{map = affine_map<(d0, d1) -> (d0 * 16 + d1)>}> : (index, index) -> index
      %29 = "ub.poison"() <{value = #ub.poison}> : () -> f8E4M3FNUZ
      %30 = "vector.transfer_read"(%3, %28, %27, %29) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>, index, index, f8E4M3FNUZ) -> vector<8xf8E4M3FNUZ>
      %31 = "ub.poison"() <{value = #ub.poison}> : () -> f8E4M3FNUZ
      %32 = "vector.transfer_read"(%4, %27, %15, %31) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>, index, index, f8E4M3FNUZ) -> vector<8xf8E4M3FNUZ>
      %33 = "amdgpu.mfma"(%30, %32, %19) <{blocks = 1 : i32, k = 32 : i32, m = 16 : i32, n = 16 : i32}> : (vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>) -> vector<4xf32>
      "scf.yield"(%33) : (vector<4xf32>) -> ()
    }) : (index, index, index, vector<4xf32>) -> vector<4xf32>
    %35 = "affine.apply"(%16, %11, %13) <{map = affine_map<(d0, d1, d2) -> (d0 + d1 * 16 + d2 * 4)>}> : (index, index, index) -> index
    "vector.transfer_write"(%34, %2, %35, %15) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<4xf32>, memref<64x32xf32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
    "scf.forall.in_parallel"() ({
    ^bb0:
    }) : () -> ()
  }) : () -> ()
  "memref.dealloc"(%3) : (memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>) -> ()
  "memref.dealloc"(%4) : (memref<32x32xf8E4M3FNUZ, #gpu.address_space<workgroup>>) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [128, 2, 1] subgroup_size = 64>} : () -> ()
