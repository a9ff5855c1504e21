// Every rearrangement of a vector.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "vectors"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c24 = "arith.constant"() <{value = 24 : index}> : () -> index
  %c28 = "arith.constant"() <{value = 28 : index}> : () -> index
  %c52 = "arith.constant"() <{value = 52 : index}> : () -> index
  %c56 = "arith.constant"() <{value = 56 : index}> : () -> index
  %c80 = "arith.constant"() <{value = 80 : index}> : () -> index
  %c104 = "arith.constant"() <{value = 104 : index}> : () -> index
  %c109 = "arith.constant"() <{value = 109 : index}> : () -> index
  %c117 = "arith.constant"() <{value = 117 : index}> : () -> index
  %c119 = "arith.constant"() <{value = 119 : index}> : () -> index
  %c121 = "arith.constant"() <{value = 121 : index}> : () -> index
  %c125 = "arith.constant"() <{value = 125 : index}> : () -> index
  %c127 = "arith.constant"() <{value = 127 : index}> : () -> index
  %0 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x2x3x4xi16, #hal.descriptor_type<storage_buffer>>
  %2 = "ub.poison"() <{value = #ub.poison}> : () -> i16
  %3 = "vector.transfer_read"(%1, %0, %c0, %c0, %c0, %2) <{in_bounds = [true, true, true], permutation_map = affine_map<(d0, d1, d2, d3) -> (d1, d2, d3)>, operandSegmentSizes = array<i32: 1, 4, 1, 0>}> : (memref<2x2x3x4xi16, #hal.descriptor_type<storage_buffer>>, index, index, index, index, i16) -> vector<2x3x4xi16>
  %4 = "vector.transpose"(%3) <{permutation = array<i64: 2, 0, 1>}> : (vector<2x3x4xi16>) -> vector<4x2x3xi16>
  %5 = "vector.extract"(%3, %0) <{static_position = array<i64: 1, -9223372036854775808>}> : (vector<2x3x4xi16>, index) -> vector<4xi16>
  %6 = "vector.insert"(%5, %3, %0) <{static_position = array<i64: -9223372036854775808, 2>}> : (vector<4xi16>, vector<2x3x4xi16>, index) -> vector<2x3x4xi16>
  %7 = "vector.extract_strided_slice"(%3) <{offsets = [0, 1, 2], sizes = [2, 2, 1], strides = [1, 1, 1]}> : (vector<2x3x4xi16>) -> vector<2x2x1xi16>
  %8 = "vector.broadcast"(%7) : (vector<2x2x1xi16>) -> vector<2x2x2x3xi16>
  %9 = "vector.insert_strided_slice"(%7, %3) <{offsets = [0, 0, 3], strides = [1, 1, 1]}> : (vector<2x2x1xi16>, vector<2x3x4xi16>) -> vector<2x3x4xi16>
  %10 = "vector.step"() : () -> vector<4xindex>
  %11 = "arith.index_cast"(%10) : (vector<4xindex>) -> vector<4xi16>
  %12 = "vector.shuffle"(%5, %11) <{mask = array<i64: 7, 0, 0, 5, 2>}> : (vector<4xi16>, vector<4xi16>) -> vector<5xi16>
  %13 = "vector.interleave"(%5, %11) : (vector<4xi16>, vector<4xi16>) -> vector<8xi16>
  %14, %15 = "vector.deinterleave"(%5) : (vector<4xi16>) -> (vector<2xi16>, vector<2xi16>)
  %16, %17, %18, %19 = "vector.to_elements"(%5) : (vector<4xi16>) -> (i16, i16, i16, i16)
  %20 = "vector.from_elements"(%19, %18, %17, %16) : (i16, i16, i16, i16) -> vector<2x2xi16>
  %21 = "vector.splat"(%17) : (i16) -> vector<2xi16>
  %22 = "arith.constant"() <{value = dense<"0x6400C8002C01"> : vector<3xi16>}> : () -> vector<3xi16>
  %23 = "vector.multi_reduction"(%3, %22) <{kind = #vector.kind<add>, reduction_dims = array<i64: 0, 2>}> : (vector<2x3x4xi16>, vector<3xi16>) -> vector<3xi16>
  %24 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x130xi16, #hal.descriptor_type<storage_buffer>>
  %25 = "vector.shape_cast"(%4) : (vector<4x2x3xi16>) -> vector<24xi16>
  "vector.transfer_write"(%25, %24, %0, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<24xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %26 = "vector.shape_cast"(%5) : (vector<4xi16>) -> vector<4xi16>
  "vector.transfer_write"(%26, %24, %0, %c24) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<4xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %27 = "vector.shape_cast"(%6) : (vector<2x3x4xi16>) -> vector<24xi16>
  "vector.transfer_write"(%27, %24, %0, %c28) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<24xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %28 = "vector.shape_cast"(%7) : (vector<2x2x1xi16>) -> vector<4xi16>
  "vector.transfer_write"(%28, %24, %0, %c52) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<4xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %29 = "vector.shape_cast"(%8) : (vector<2x2x2x3xi16>) -> vector<24xi16>
  "vector.transfer_write"(%29, %24, %0, %c56) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<24xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %30 = "vector.shape_cast"(%9) : (vector<2x3x4xi16>) -> vector<24xi16>
  "vector.transfer_write"(%30, %24, %0, %c80) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<24xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %31 = "vector.shape_cast"(%12) : (vector<5xi16>) -> vector<5xi16>
  "vector.transfer_write"(%31, %24, %0, %c104) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<5xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %32 = "vector.shape_cast"(%13) : (vector<8xi16>) -> vector<8xi16>
  "vector.transfer_write"(%32, %24, %0, %c109) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<8xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %33 = "vector.shape_cast"(%14) : (vector<2xi16>) -> vector<2xi16>
  "vector.transfer_write"(%33, %24, %0, %c117) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<2xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %34 = "vector.shape_cast"(%15) : (vector<2xi16>) -> vector<2xi16>
  "vector.transfer_write"(%34, %24, %0, %c119) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<2xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %35 = "vector.shape_cast"(%20) : (vector<2x2xi16>) -> vector<4xi16>
  "vector.transfer_write"(%35, %24, %0, %c121) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<4xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %36 = "vector.shape_cast"(%21) : (vector<2xi16>) -> vector<2xi16>
  "vector.transfer_write"(%36, %24, %0, %c125) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<2xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %37 = "vector.shape_cast"(%23) : (vector<3xi16>) -> vector<3xi16>
  "vector.transfer_write"(%37, %24, %0, %c127) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 0>}> : (vector<3xi16>, memref<2x130xi16, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [2, 1, 1] subgroup_size = 64>} : () -> ()
