// Two waves share each row, whose end is masked.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "softmax"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %0 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<3x301xf32, #hal.descriptor_type<storage_buffer>>
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 1 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<3x301xf32, #hal.descriptor_type<storage_buffer>>
  %2 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<2xf32, #gpu.address_space<workgroup>>
  %3 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %4 = "affine.apply"(%3) <{map = affine_map<(d0) -> (d0 * 4)>}> : (index) -> index
  %5 = "affine.apply"(%4) <{map = affine_map<(d0) -> (-d0 + 301)>}> : (index) -> index
  %6 = "vector.create_mask"(%5) : (index) -> vector<4xi1>
  "scf.forall"() <{mapping = [#iree_codegen.workgroup_mapping<x>], operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 3>}> ({
  ^bb0(%7: index):
    %8 = "arith.constant"() <{value = 0xFF800000 : f32}> : () -> f32
    %9 = "vector.transfer_read"(%0, %7, %4, %8, %6) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 2, 1, 1>}> : (memref<3x301xf32, #hal.descriptor_type<storage_buffer>>, index, index, f32, vector<4xi1>) -> vector<4xf32>
    %10 = "vector.reduction"(%9) <{kind = #vector.kind<maximumf>}> : (vector<4xf32>) -> f32
    %11 = "gpu.subgroup_reduce"(%10) <{op = #gpu<all_reduce_op maximumf>}> : (f32) -> f32
    "gpu.barrier"() : () -> ()
    %12 = "gpu.lane_id"() : () -> index
    %13 = "arith.cmpi"(%12, %c0) <{predicate = 0 : i64}> : (index, index) -> i1
    "scf.if"(%13) ({
      %14 = "gpu.subgroup_id"() : () -> index
      "memref.store"(%11, %2, %14) : (f32, memref<2xf32, #gpu.address_space<workgroup>>, index) -> ()
      "scf.yield"() : () -> ()
    }, {
}) : (i1) -> ()
    "gpu.barrier"() : () -> ()
    %15 = "ub.poison"() <{value = #ub.poison}> : () -> f32
    %16 = "vector.transfer_read"(%2, %c0, %15) <{in_bounds = [true], permutation_map = affine_map<(d0) -> (d0)>, operandSegmentSizes = array<i32: 1, 1, 1, 0>}> : (memref<2xf32, #gpu.address_space<workgroup>>, index, f32) -> vector<2xf32>
    %17 = "vector.reduction"(%16) <{kind = #vector.kind<maximumf>}> : (vector<2xf32>) -> f32
    %18 = "vector.broadcast"(%17) : (f32) -> vector<4xf32>
    %19 = "arith.subf"(%9, %18) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %20 = "math.exp"(%19) : (vector<4xf32>) -> vector<4xf32>
    %21 = "vector.reduction"(%20) <{kind = #vector.kind<add>}> : (vector<4xf32>) -> f32
    %22 = "gpu.subgroup_reduce"(%21) <{op = #gpu<all_reduce_op add>}> : (f32) -> f32
    "gpu.barrier"() : () -> ()
    %23 = "gpu.lane_id"() : () -> index
    %24 = "arith.cmpi"(%23, %c0) <{predicate = 0 : i64}> : (index, index) -> i1
    "scf.if"(%24) ({
      %25 = "gpu.subgroup_id"() : () -> index
      "memref.store"(%22, %2, %25) : (f32, memref<2xf32, #gpu.address_space<workgroup>>, index) -> ()
      "scf.yield"() : () -> ()
    }, {
}) : (i1) -> ()
    "gpu.barrier"() : () -> ()
    %26 = "ub.poison"() <{value = #ub.poison}> : () -> f32
    %27 = "vector.transfer_read"(%2, %c0, %26) <{in_bounds = [true], permutation_map = affine_map<(d0) -> (d0)>, operandSegmentSizes = array<i32: 1, 1, 1, 0>}> : (memref<2xf32, #gpu.address_space<workgroup>>, index, f32) -> vector<2xf32>
    %28 = "vector.reduction"(%27) <{kind = #vector.kind<add>}> : (vector<2xf32>) -> f32
    %29 = "vector.broadcast"(%28) : (f32) -> vector<4xf32>
    %30 = "arith.divf"(%20, %29) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    "vector.transfer_write"(%30, %1, %7, %4, %6) <{in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>, operandSegmentSizes = array<i32: 1, 1, 2, 1>}> : (vector<4xf32>, memref<3x301xf32, #hal.descriptor_type<storage_buffer>>, index, index, vector<4xi1>) -> ()
    "scf.forall.in_parallel"() ({
    ^bb0:
    }) : () -> ()
  }) : () -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [128, 1, 1] subgroup_size = 64>} : () -> ()
