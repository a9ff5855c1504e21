// Every op on integers, as signed and as unsigned ones.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "integers"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %c3 = "arith.constant"() <{value = 3 : index}> : () -> index
  %c4 = "arith.constant"() <{value = 4 : index}> : () -> index
  %c5 = "arith.constant"() <{value = 5 : index}> : () -> index
  %c6 = "arith.constant"() <{value = 6 : index}> : () -> index
  %c7 = "arith.constant"() <{value = 7 : index}> : () -> index
  %c8 = "arith.constant"() <{value = 8 : index}> : () -> index
  %c9 = "arith.constant"() <{value = 9 : index}> : () -> index
  %c10 = "arith.constant"() <{value = 10 : index}> : () -> index
  %c11 = "arith.constant"() <{value = 11 : index}> : () -> index
  %c12 = "arith.constant"() <{value = 12 : index}> : () -> index
  %c13 = "arith.constant"() <{value = 13 : index}> : () -> index
  %c14 = "arith.constant"() <{value = 14 : index}> : () -> index
  %c15 = "arith.constant"() <{value = 15 : index}> : () -> index
  %c16 = "arith.constant"() <{value = 16 : index}> : () -> index
  %c17 = "arith.constant"() <{value = 17 : index}> : () -> index
  %c18 = "arith.constant"() <{value = 18 : index}> : () -> index
  %c19 = "arith.constant"() <{value = 19 : index}> : () -> index
  %c20 = "arith.constant"() <{value = 20 : index}> : () -> index
  %c21 = "arith.constant"() <{value = 21 : index}> : () -> index
  %c22 = "arith.constant"() <{value = 22 : index}> : () -> index
  %c23 = "arith.constant"() <{value = 23 : index}> : () -> index
  %c24 = "arith.constant"() <{value = 24 : index}> : () -> index
  %c25 = "arith.constant"() <{value = 25 : index}> : () -> index
  %c26 = "arith.constant"() <{value = 26 : index}> : () -> index
  %c27 = "arith.constant"() <{value = 27 : index}> : () -> index
  %c28 = "arith.constant"() <{value = 28 : index}> : () -> index
  %c29 = "arith.constant"() <{value = 29 : index}> : () -> index
  %c30 = "arith.constant"() <{value = 30 : index}> : () -> index
  %c31 = "arith.constant"() <{value = 31 : index}> : () -> index
  %c32 = "arith.constant"() <{value = 32 : index}> : () -> index
  %c33 = "arith.constant"() <{value = 33 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xi8, #hal.descriptor_type<storage_buffer>>
  %1 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %2 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %3 = "vector.transfer_read"(%0, %1, %c0, %2) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, i8) -> vector<4xi8>
  %4 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xi8, #hal.descriptor_type<storage_buffer>>
  %5 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %6 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %7 = "vector.transfer_read"(%4, %5, %c0, %6) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, i8) -> vector<4xi8>
  %8 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xi8, #hal.descriptor_type<storage_buffer>>
  %9 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %10 = "ub.poison"() <{value = #ub.poison}> : () -> i8
  %11 = "vector.transfer_read"(%8, %9, %c0, %10) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, i8) -> vector<4xi8>
  %12 = "arith.addi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %13 = "arith.subi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %14 = "arith.muli"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %15 = "arith.andi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %16 = "arith.ori"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %17 = "arith.xori"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %18 = "arith.maxsi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %19 = "arith.minsi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %20 = "arith.maxui"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %21 = "arith.minui"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %22 = "arith.divui"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %23 = "arith.remui"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %24 = "arith.ceildivui"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %25 = "arith.divsi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %26 = "arith.remsi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %27 = "arith.floordivsi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %28 = "arith.ceildivsi"(%3, %7) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %29 = "arith.shli"(%3, %11) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %30 = "arith.shrui"(%3, %11) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %31 = "arith.shrsi"(%3, %11) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %32 = "math.absi"(%3) : (vector<4xi8>) -> vector<4xi8>
  %33 = "math.ctpop"(%3) : (vector<4xi8>) -> vector<4xi8>
  %34 = "math.ctlz"(%3) : (vector<4xi8>) -> vector<4xi8>
  %35 = "math.cttz"(%3) : (vector<4xi8>) -> vector<4xi8>
  %36 = "arith.cmpi"(%3, %7) <{predicate = 0 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %37 = "arith.extsi"(%36) : (vector<4xi1>) -> vector<4xi8>
  %38 = "arith.cmpi"(%3, %7) <{predicate = 1 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %39 = "arith.extsi"(%38) : (vector<4xi1>) -> vector<4xi8>
  %40 = "arith.cmpi"(%3, %7) <{predicate = 2 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %41 = "arith.extsi"(%40) : (vector<4xi1>) -> vector<4xi8>
  %42 = "arith.cmpi"(%3, %7) <{predicate = 3 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %43 = "arith.extsi"(%42) : (vector<4xi1>) -> vector<4xi8>
  %44 = "arith.cmpi"(%3, %7) <{predicate = 4 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %45 = "arith.extsi"(%44) : (vector<4xi1>) -> vector<4xi8>
  %46 = "arith.cmpi"(%3, %7) <{predicate = 5 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %47 = "arith.extsi"(%46) : (vector<4xi1>) -> vector<4xi8>
  %48 = "arith.cmpi"(%3, %7) <{predicate = 6 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %49 = "arith.extsi"(%48) : (vector<4xi1>) -> vector<4xi8>
  %50 = "arith.cmpi"(%3, %7) <{predicate = 7 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %51 = "arith.extsi"(%50) : (vector<4xi1>) -> vector<4xi8>
  %52 = "arith.cmpi"(%3, %7) <{predicate = 8 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %53 = "arith.extsi"(%52) : (vector<4xi1>) -> vector<4xi8>
  %54 = "arith.cmpi"(%3, %7) <{predicate = 9 : i64}> : (vector<4xi8>, vector<4xi8>) -> vector<4xi1>
  %55 = "arith.extsi"(%54) : (vector<4xi1>) -> vector<4xi8>
  %56 = "hal.interface.binding.subspan"(%c0) <{binding = 3 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>
  %57 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  "vector.transfer_write"(%12, %56, %c0, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%13, %56, %c1, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%14, %56, %c2, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%15, %56, %c3, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%16, %56, %c4, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%17, %56, %c5, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%18, %56, %c6, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%19, %56, %c7, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%20, %56, %c8, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%21, %56, %c9, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%22, %56, %c10, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%23, %56, %c11, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%24, %56, %c12, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%25, %56, %c13, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%26, %56, %c14, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%27, %56, %c15, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%28, %56, %c16, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%29, %56, %c17, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%30, %56, %c18, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%31, %56, %c19, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%32, %56, %c20, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%33, %56, %c21, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%34, %56, %c22, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%35, %56, %c23, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%37, %56, %c24, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%39, %56, %c25, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%41, %56, %c26, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%43, %56, %c27, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%45, %56, %c28, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%47, %56, %c29, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%49, %56, %c30, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%51, %56, %c31, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%53, %56, %c32, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%55, %56, %c33, %57, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<34x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [2, 1, 1] subgroup_size = 64>} : () -> ()
