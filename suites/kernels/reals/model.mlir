// Every op on floats.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "reals"}> ({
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
  %c34 = "arith.constant"() <{value = 34 : index}> : () -> index
  %c35 = "arith.constant"() <{value = 35 : index}> : () -> index
  %c36 = "arith.constant"() <{value = 36 : index}> : () -> index
  %c37 = "arith.constant"() <{value = 37 : index}> : () -> index
  %c38 = "arith.constant"() <{value = 38 : index}> : () -> index
  %c39 = "arith.constant"() <{value = 39 : index}> : () -> index
  %c40 = "arith.constant"() <{value = 40 : index}> : () -> index
  %c41 = "arith.constant"() <{value = 41 : index}> : () -> index
  %c42 = "arith.constant"() <{value = 42 : index}> : () -> index
  %c43 = "arith.constant"() <{value = 43 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xf32, #hal.descriptor_type<storage_buffer>>
  %1 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %2 = "ub.poison"() <{value = #ub.poison}> : () -> f32
  %3 = "vector.transfer_read"(%0, %1, %c0, %2) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, f32) -> vector<4xf32>
  %4 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<2x4xf32, #hal.descriptor_type<storage_buffer>>
  %5 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %6 = "ub.poison"() <{value = #ub.poison}> : () -> f32
  %7 = "vector.transfer_read"(%4, %5, %c0, %6) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 0>}> : (memref<2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, f32) -> vector<4xf32>
  %8 = "arith.constant"() <{value = dense<-1.0> : vector<4xf32>}> : () -> vector<4xf32>
  %9 = "arith.constant"() <{value = dense<2.0> : vector<4xf32>}> : () -> vector<4xf32>
  %10 = "math.absf"(%3) : (vector<4xf32>) -> vector<4xf32>
  %11 = "math.round"(%3) : (vector<4xf32>) -> vector<4xf32>
  %12 = "math.roundeven"(%3) : (vector<4xf32>) -> vector<4xf32>
  %13 = "math.rsqrt"(%3) : (vector<4xf32>) -> vector<4xf32>
  %14 = "math.erf"(%3) : (vector<4xf32>) -> vector<4xf32>
  %15 = "math.erfc"(%3) : (vector<4xf32>) -> vector<4xf32>
  %16 = "math.ceil"(%3) : (vector<4xf32>) -> vector<4xf32>
  %17 = "math.floor"(%3) : (vector<4xf32>) -> vector<4xf32>
  %18 = "math.trunc"(%3) : (vector<4xf32>) -> vector<4xf32>
  %19 = "math.sqrt"(%3) : (vector<4xf32>) -> vector<4xf32>
  %20 = "math.cbrt"(%3) : (vector<4xf32>) -> vector<4xf32>
  %21 = "math.exp"(%3) : (vector<4xf32>) -> vector<4xf32>
  %22 = "math.exp2"(%3) : (vector<4xf32>) -> vector<4xf32>
  %23 = "math.expm1"(%3) : (vector<4xf32>) -> vector<4xf32>
  %24 = "math.log"(%3) : (vector<4xf32>) -> vector<4xf32>
  %25 = "math.log2"(%3) : (vector<4xf32>) -> vector<4xf32>
  %26 = "math.log10"(%3) : (vector<4xf32>) -> vector<4xf32>
  %27 = "math.log1p"(%3) : (vector<4xf32>) -> vector<4xf32>
  %28 = "math.sin"(%3) : (vector<4xf32>) -> vector<4xf32>
  %29 = "math.cos"(%3) : (vector<4xf32>) -> vector<4xf32>
  %30 = "math.tan"(%3) : (vector<4xf32>) -> vector<4xf32>
  %31 = "math.sinh"(%3) : (vector<4xf32>) -> vector<4xf32>
  %32 = "math.cosh"(%3) : (vector<4xf32>) -> vector<4xf32>
  %33 = "math.tanh"(%3) : (vector<4xf32>) -> vector<4xf32>
  %34 = "math.asin"(%3) : (vector<4xf32>) -> vector<4xf32>
  %35 = "math.acos"(%3) : (vector<4xf32>) -> vector<4xf32>
  %36 = "math.atan"(%3) : (vector<4xf32>) -> vector<4xf32>
  %37 = "arith.addf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %38 = "arith.subf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %39 = "arith.mulf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %40 = "arith.divf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %41 = "arith.remf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %42 = "arith.maximumf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %43 = "arith.minimumf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %44 = "arith.maxnumf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %45 = "arith.minnumf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %46 = "arith.negf"(%3) : (vector<4xf32>) -> vector<4xf32>
  %47 = "math.powf"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %48 = "arith.constant"() <{value = dense<-3> : vector<4xi32>}> : () -> vector<4xi32>
  %49 = "math.fpowi"(%3, %48) : (vector<4xf32>, vector<4xi32>) -> vector<4xf32>
  %50 = "math.atan2"(%3, %7) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %51 = "math.copysign"(%7, %8) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %52 = "math.fma"(%3, %7, %9) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %53 = "vector.fma"(%3, %9, %7) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %54 = "math.clampf"(%3, %8, %9) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %55 = "hal.interface.binding.subspan"(%c0) <{binding = 2 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>
  %56 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  "vector.transfer_write"(%10, %55, %c0, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%11, %55, %c1, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%12, %55, %c2, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%13, %55, %c3, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%14, %55, %c4, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%15, %55, %c5, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%16, %55, %c6, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%17, %55, %c7, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%18, %55, %c8, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%19, %55, %c9, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%20, %55, %c10, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%21, %55, %c11, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%22, %55, %c12, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%23, %55, %c13, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%24, %55, %c14, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%25, %55, %c15, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%26, %55, %c16, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%27, %55, %c17, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%28, %55, %c18, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%29, %55, %c19, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%30, %55, %c20, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%31, %55, %c21, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%32, %55, %c22, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%33, %55, %c23, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%34, %55, %c24, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%35, %55, %c25, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%36, %55, %c26, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%37, %55, %c27, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%38, %55, %c28, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%39, %55, %c29, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%40, %55, %c30, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%41, %55, %c31, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%42, %55, %c32, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%43, %55, %c33, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%44, %55, %c34, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%45, %55, %c35, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%46, %55, %c36, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%47, %55, %c37, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%49, %55, %c38, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%50, %55, %c39, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%51, %55, %c40, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%52, %55, %c41, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%53, %55, %c42, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%54, %55, %c43, %56, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xf32>, memref<44x2x4xf32, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  %57 = "arith.cmpf"(%3, %7) <{predicate = 0 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %58 = "arith.cmpf"(%3, %7) <{predicate = 1 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %59 = "arith.cmpf"(%3, %7) <{predicate = 2 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %60 = "arith.cmpf"(%3, %7) <{predicate = 3 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %61 = "arith.cmpf"(%3, %7) <{predicate = 4 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %62 = "arith.cmpf"(%3, %7) <{predicate = 5 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %63 = "arith.cmpf"(%3, %7) <{predicate = 6 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %64 = "arith.cmpf"(%3, %7) <{predicate = 7 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %65 = "arith.cmpf"(%3, %7) <{predicate = 8 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %66 = "arith.cmpf"(%3, %7) <{predicate = 9 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %67 = "arith.cmpf"(%3, %7) <{predicate = 10 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %68 = "arith.cmpf"(%3, %7) <{predicate = 11 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %69 = "arith.cmpf"(%3, %7) <{predicate = 12 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %70 = "arith.cmpf"(%3, %7) <{predicate = 13 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %71 = "arith.cmpf"(%3, %7) <{predicate = 14 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %72 = "arith.cmpf"(%3, %7) <{predicate = 15 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
  %73 = "math.isnan"(%3) : (vector<4xf32>) -> vector<4xi1>
  %74 = "math.isinf"(%3) : (vector<4xf32>) -> vector<4xi1>
  %75 = "math.isfinite"(%3) : (vector<4xf32>) -> vector<4xi1>
  %76 = "arith.extui"(%57) : (vector<4xi1>) -> vector<4xi8>
  %77 = "arith.extui"(%58) : (vector<4xi1>) -> vector<4xi8>
  %78 = "arith.extui"(%59) : (vector<4xi1>) -> vector<4xi8>
  %79 = "arith.extui"(%60) : (vector<4xi1>) -> vector<4xi8>
  %80 = "arith.extui"(%61) : (vector<4xi1>) -> vector<4xi8>
  %81 = "arith.extui"(%62) : (vector<4xi1>) -> vector<4xi8>
  %82 = "arith.extui"(%63) : (vector<4xi1>) -> vector<4xi8>
  %83 = "arith.extui"(%64) : (vector<4xi1>) -> vector<4xi8>
  %84 = "arith.extui"(%65) : (vector<4xi1>) -> vector<4xi8>
  %85 = "arith.extui"(%66) : (vector<4xi1>) -> vector<4xi8>
  %86 = "arith.extui"(%67) : (vector<4xi1>) -> vector<4xi8>
  %87 = "arith.extui"(%68) : (vector<4xi1>) -> vector<4xi8>
  %88 = "arith.extui"(%69) : (vector<4xi1>) -> vector<4xi8>
  %89 = "arith.extui"(%70) : (vector<4xi1>) -> vector<4xi8>
  %90 = "arith.extui"(%71) : (vector<4xi1>) -> vector<4xi8>
  %91 = "arith.extui"(%72) : (vector<4xi1>) -> vector<4xi8>
  %92 = "arith.extui"(%73) : (vector<4xi1>) -> vector<4xi8>
  %93 = "arith.extui"(%74) : (vector<4xi1>) -> vector<4xi8>
  %94 = "arith.extui"(%75) : (vector<4xi1>) -> vector<4xi8>
  %95 = "hal.interface.binding.subspan"(%c0) <{binding = 3 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>
  %96 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  "vector.transfer_write"(%76, %95, %c0, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%77, %95, %c1, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%78, %95, %c2, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%79, %95, %c3, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%80, %95, %c4, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%81, %95, %c5, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%82, %95, %c6, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%83, %95, %c7, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%84, %95, %c8, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%85, %95, %c9, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%86, %95, %c10, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%87, %95, %c11, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%88, %95, %c12, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%89, %95, %c13, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%90, %95, %c14, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%91, %95, %c15, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%92, %95, %c16, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%93, %95, %c17, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "vector.transfer_write"(%94, %95, %c18, %96, %c0) <{in_bounds = [true], permutation_map = affine_map<(d0, d1, d2) -> (d2)>, operandSegmentSizes = array<i32: 1, 1, 3, 0>}> : (vector<4xi8>, memref<19x2x4xi8, #hal.descriptor_type<storage_buffer>>, index, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [2, 1, 1] subgroup_size = 64>} : () -> ()
