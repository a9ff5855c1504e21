// Each thread takes its own branches and trips.
// Written by suites/generate/kernels. The outputs are NumPy's.
"func.func"() <{function_type = () -> (), sym_name = "divergence"}> ({
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c1 = "arith.constant"() <{value = 1 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %0 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
  %1 = "hal.interface.binding.subspan"(%c0) <{binding = 0 : index, descriptor_flags = 0 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<3x96xi64, #hal.descriptor_type<storage_buffer>>
  %12 = "arith.addi"(%0, %c1) : (index, index) -> index
  %13, %14 = "scf.while"(%12, %c0) ({
  ^bb0(%2: index, %3: index):
    %4 = "arith.cmpi"(%2, %c1) <{predicate = 1 : i64}> : (index, index) -> i1
    "scf.condition"(%4, %2, %3) : (i1, index, index) -> ()
  }, {
  ^bb0(%5: index, %6: index):
    %7 = "arith.index_cast"(%5) : (index) -> i1
    %10 = "scf.if"(%7) ({
      %8 = "affine.apply"(%5) <{map = affine_map<(d0) -> (d0 * 3 + 1)>}> : (index) -> index
      "scf.yield"(%8) : (index) -> ()
    }, {
      %9 = "affine.apply"(%5) <{map = affine_map<(d0) -> (d0 floordiv 2)>}> : (index) -> index
      "scf.yield"(%9) : (index) -> ()
    }) : (i1) -> index
    %11 = "arith.addi"(%6, %c1) : (index, index) -> index
    "scf.yield"(%10, %11) : (index, index) -> ()
  }) : (index, index) -> (index, index)
  %15 = "affine.apply"(%0) <{map = affine_map<(d0) -> (d0 mod 5)>}> : (index) -> index
  %16 = "affine.apply"(%0) <{map = affine_map<(d0) -> (d0 mod 3 + 1)>}> : (index) -> index
  %20 = "scf.for"(%15, %0, %16, %c0) ({
  ^bb0(%17: index, %18: index):
    %19 = "arith.addi"(%18, %17) : (index, index) -> index
    "scf.yield"(%19) : (index) -> ()
  }) : (index, index, index, index) -> index
  %21 = "arith.index_cast"(%0) : (index) -> i1
  %23 = "scf.if"(%21) ({
    %22 = "gpu.subgroup_reduce"(%0) <{op = #gpu<all_reduce_op add>}> : (index) -> index
    "scf.yield"(%22) : (index) -> ()
  }, {
    "scf.yield"(%0) : (index) -> ()
  }) : (i1) -> index
  %24 = "arith.index_cast"(%14) : (index) -> i64
  "memref.store"(%24, %1, %c0, %0) : (i64, memref<3x96xi64, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %25 = "arith.index_cast"(%20) : (index) -> i64
  "memref.store"(%25, %1, %c1, %0) : (i64, memref<3x96xi64, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  %26 = "arith.index_cast"(%23) : (index) -> i64
  "memref.store"(%26, %1, %c2, %0) : (i64, memref<3x96xi64, #hal.descriptor_type<storage_buffer>>, index, index) -> ()
  "func.return"() : () -> ()
}) {translation_info = #iree_codegen.translation_info<pipeline = None workgroup_size = [96, 1, 1] subgroup_size = 64>} : () -> ()
