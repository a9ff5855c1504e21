// Reads one array through each kind of view.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "views"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %c10 = "arith.constant"() <{value = 10 : index}> : () -> index
  %c16 = "arith.constant"() <{value = 16 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<8x12xi32, #hal.descriptor_type<storage_buffer>>
  %1 = "memref.assume_alignment"(%0) <{alignment = 64 : i32}> : (memref<8x12xi32, #hal.descriptor_type<storage_buffer>>) -> memref<8x12xi32, #hal.descriptor_type<storage_buffer>>
  %2 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %3 = "affine.apply"(%2) <{map = affine_map<(d0) -> (d0 * 2)>}> : (index) -> index
  %4 = "memref.subview"(%1, %3) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808, 1>, static_sizes = array<i64: 1, 3>, static_strides = array<i64: 1, 3>}> : (memref<8x12xi32, #hal.descriptor_type<storage_buffer>>, index) -> memref<3xi32, strided<[3], offset: ?>, #hal.descriptor_type<storage_buffer>>
  %5 = "ub.poison"() <{value = #ub.poison}> : () -> i32
  %6 = "vector.transfer_read"(%4, %c0, %5) <{in_bounds = [true], permutation_map = affine_map<(d0) -> (d0)>, operandSegmentSizes = array<i32: 1, 1, 1, 0>}> : (memref<3xi32, strided<[3], offset: ?>, #hal.descriptor_type<storage_buffer>>, index, i32) -> vector<3xi32>
  %7 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x3xi32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%6, %7, %2, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<3xi32>, memref<4x3xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %8 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<3xi32, #gpu.address_space<private>>
  "memref.copy"(%4, %8) : (memref<3xi32, strided<[3], offset: ?>, #hal.descriptor_type<storage_buffer>>, memref<3xi32, #gpu.address_space<private>>) -> ()
  %9 = "vector.load"(%8, %c1) : (memref<3xi32, #gpu.address_space<private>>, index) -> vector<2xi32>
  %10 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x2xi32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%9, %10, %2, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<2xi32>, memref<4x2xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %11 = "memref.expand_shape"(%1) <{reassociation = [[0, 1], [2, 3]], static_output_shape = array<i64: 4, 2, 3, 4>}> : (memref<8x12xi32, #hal.descriptor_type<storage_buffer>>) -> memref<4x2x3x4xi32, #hal.descriptor_type<storage_buffer>>
  %12 = "ub.poison"() <{value = #ub.poison}> : () -> i32
  %13 = "vector.transfer_read"(%11, %2, %c1, %c0, %c2, %12) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2, d3) -> (d2)>, operandSegmentSizes = array<i32: 1, 4, 1, 0>}> : (memref<4x2x3x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, index, index, i32) -> vector<3xi32>
  %14 = "hal.interface.binding.subspan"(%c0) <{binding = 3 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x3xi32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%13, %14, %2, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<3xi32>, memref<4x3xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %15 = "memref.collapse_shape"(%11) <{reassociation = [[0], [1, 2, 3]]}> : (memref<4x2x3x4xi32, #hal.descriptor_type<storage_buffer>>) -> memref<4x24xi32, #hal.descriptor_type<storage_buffer>>
  %16 = "memref.cast"(%15) : (memref<4x24xi32, #hal.descriptor_type<storage_buffer>>) -> memref<4x?xi32, #hal.descriptor_type<storage_buffer>>
  %17 = "ub.poison"() <{value = #ub.poison}> : () -> i32
  %18 = "vector.transfer_read"(%16, %2, %c10, %17) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1) -> (0, d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<4x?xi32, #hal.descriptor_type<storage_buffer>>, index, index, i32) -> vector<2x4xi32>
  %19 = "hal.interface.binding.subspan"(%c0) <{binding = 4 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x2x4xi32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%18, %19, %2, %c0, %c0) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1, d2) -> (d1, d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<2x4xi32>, memref<4x2x4xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  %20 = "memref.reinterpret_cast"(%1) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 5>, static_sizes = array<i64: 4, 8>, static_strides = array<i64: 1, 12>}> : (memref<8x12xi32, #hal.descriptor_type<storage_buffer>>) -> memref<4x8xi32, strided<[1, 12], offset: 5>, #hal.descriptor_type<storage_buffer>>
  %21 = "ub.poison"() <{value = #ub.poison}> : () -> i32
  %22 = "vector.transfer_read"(%20, %2, %c0, %21) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<4x8xi32, strided<[1, 12], offset: 5>, #hal.descriptor_type<storage_buffer>>, index, index, i32) -> vector<8xi32>
  %23 = "hal.interface.binding.subspan"(%c0) <{binding = 5 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x8xi32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%22, %23, %2, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<8xi32>, memref<4x8xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %24 = "vector.constant_mask"() <{mask_dim_sizes = array<i64: 1, 2>}> : () -> vector<2x3xi1>
  %25 = "arith.constant"() <{value = 7 : i32}> : () -> i32
  %26 = "vector.transfer_read"(%1, %2, %c0, %25, %24) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1) -> (d1, d0)>, operandSegmentSizes = array<i32: 1, 2, 1, 1>}> : (memref<8x12xi32, #hal.descriptor_type<storage_buffer>>, index, index, i32, vector<2x3xi1>) -> vector<3x2xi32>
  %27 = "hal.interface.binding.subspan"(%c0) <{binding = 6 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x3x2xi32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%26, %27, %2, %c0, %c0) <{in_bounds = [true, true], permutation_map = affine_map<(d0, d1, d2) -> (d1, d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<3x2xi32>, memref<4x3x2xi32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  %28 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<64xi8, #gpu.address_space<workgroup>>
  %29 = "memref.view"(%28, %c16) : (memref<64xi8, #gpu.address_space<workgroup>>, index) -> memref<4xi32, #gpu.address_space<workgroup>>
  %30 = "memref.load"(%1, %2, %c0) : (memref<8x12xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> i32
  "memref.store"(%30, %29, %2) : (i32, memref<4xi32, #gpu.address_space<workgroup>>, index) -> ()
  "gpu.barrier"() : () -> ()
  %31 = "affine.apply"(%2) <{map = affine_map<(d0) -> (28 - d0 * 4)>}> : (index) -> index
  %32 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %33 = "vector.transfer_read"(%28, %31, %32) <{in_bounds = [true], permutation_map = affine_map<(d0) -> (d0)>, operandSegmentSizes = array<i32: 1, 1, 1, 0>}> : (memref<64xi8, #gpu.address_space<workgroup>>, index, i8) -> vector<4xi8>
  %34 = "vector.bitcast"(%33) : (vector<4xi8>) -> vector<1xi32>
  %35 = "hal.interface.binding.subspan"(%c0) <{binding = 7 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<4x1xi32, #hal.descriptor_type<storage_buffer>>
  "vector.transfer_write"(%34, %35, %2, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<1xi32>, memref<4x1xi32, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [4, 1, 1] subgroup_size = 64>} : () -> ()
