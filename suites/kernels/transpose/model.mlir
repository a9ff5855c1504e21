// Transposes a ragged matrix of dynamic size, 5 GiB into its binding, tile by tile.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "transpose"}> ({
  %c32 = "arith.constant"() <{value = 32 : index}> : () -> index
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.constant.load"() <{ordinal = 0 : index}> : () -> i32
  %1 = "arith.index_castui"(%0) : (i32) -> index
  %2 = "hal.interface.constant.load"() <{ordinal = 1 : index}> : () -> i32
  %3 = "arith.index_castui"(%2) : (i32) -> index
  %4 = "hal.interface.constant.load"() <{ordinal = 2 : index}> : () -> i32
  %5 = "arith.index_castui"(%4) : (i32) -> index
  %6 = "util.assume.int"(%5) <{assumptions = [[#util.int.assumption<umin = 1, umax = 4096>]]}> : (index) -> index
  %7 = "arith.shli"(%3, %c32) : (index, index) -> index
  %8 = "arith.ori"(%1, %7) : (index, index) -> index
  %9 = "hal.interface.binding.subspan"(%8, %6) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 1>}> : (index, index) -> memref<?x37xbf16, strided<[37, 1], offset: ?>, #hal.descriptor_type<storage_buffer>>
  %10 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<37x45xbf16, #hal.descriptor_type<storage_buffer>>
  %11 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<32x33xbf16, #gpu.address_space<workgroup>>
  %12 = "memref.subview"(%11) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 32, 32>, static_strides = array<i64: 1, 1>}> : (memref<32x33xbf16, #gpu.address_space<workgroup>>) -> memref<32x32xbf16, strided<[33, 1]>, #gpu.address_space<workgroup>>
  %13 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %14, %15 = "affine.delinearize_index"(%13) <{static_basis = array<i64: 32, 4>}> : (index) -> (index, index)
  %16 = "affine.apply"(%15) <{map = affine_map<(d0) -> (d0 * 8)>}> : (index) -> index
  %17 = "memref.dim"(%9, %c0) : (memref<?x37xbf16, strided<[37, 1], offset: ?>, #hal.descriptor_type<storage_buffer>>, index) -> index
  "scf.forall"(%17) <{mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>], operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0, 0>, staticStep = array<i64: 32, 32>, staticUpperBound = array<i64: -9223372036854775808, 37>}> ({
  ^bb0(%18: index, %19: index):
    %20 = "arith.addi"(%18, %14) : (index, index) -> index
    %21 = "arith.addi"(%19, %16) : (index, index) -> index
    %22 = "arith.constant"() <{value = 0.0 : bf16}> : () -> bf16
    %23 = "vector.transfer_read"(%9, %20, %21, %22) <{in_bounds = [false, false], permutation_map = affine_map<(d0, d1) -> (d0, d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<?x37xbf16, strided<[37, 1], offset: ?>, #hal.descriptor_type<storage_buffer>>, index, index, bf16) -> vector<1x8xbf16>
    "vector.transfer_write"(%23, %12, %14, %16) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1) -> (d0, d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<1x8xbf16>, memref<32x32xbf16, strided<[33, 1]>, #gpu.address_space<workgroup>>, index, index) -> ()
    "gpu.barrier"() : () -> ()
    %24 = "arith.addi"(%19, %14) : (index, index) -> index
    %25 = "arith.addi"(%18, %16) : (index, index) -> index
    %26 = "ub.poison"() <{value = #ub.poison}> : () -> bf16
    %27 = "vector.transfer_read"(%12, %16, %14, %26) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1) -> (d1, d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<32x32xbf16, strided<[33, 1]>, #gpu.address_space<workgroup>>, index, index, bf16) -> vector<1x8xbf16>
    "vector.transfer_write"(%27, %10, %24, %25) <{in_bounds = [false, false], permutation_map = affine_map<(d0, d1) -> (d0, d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<1x8xbf16>, memref<37x45xbf16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
    "scf.forall.in_parallel"() ({
    ^bb0:
    }) : () -> ()
  }) : (index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [128, 1, 1] subgroup_size = 64>} : () -> ()
