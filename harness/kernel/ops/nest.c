#include "kernel/ops/nest.h"

#include "kernel/syntax/affine.h"

bool gpu_check_nest(gpu_check *check, gpu_nest *out_nest) {
  const gpu_op *op = check->op;
  *out_nest = (gpu_nest){0};
  GPU_REQUIRE(check, gpu_types_equal(gpu_operand_type(op, GPU_ACCUMULATOR), gpu_result_type(op)),
              "the accumulator and the result differ in type");
  mlir_cursor maps = gpu_items_of(gpu_attribute_text(op, "indexing_maps"));
  for (int operand = 0; operand <= GPU_ACCUMULATOR; operand++, mlir_accept(&maps, ",")) {
    const irg_shape *shape = &gpu_operand_type(op, operand)->shape;
    gpu_projection map;
    IRG_TRY(gpu_parse_projection(gpu_take_item(&maps), &map, check->error));
    GPU_REQUIRE(
        check,
        map.result_count <= shape->rank && (!operand || map.input_count == out_nest->loops.rank),
        "the map of operand %d does not suit it", operand);
    out_nest->loops.rank = map.input_count;
    for (int d = 0; d < map.result_count; d++) {
      int loop = map.inputs[d];
      if (loop == GPU_BROADCAST) continue;
      int64_t *size = &out_nest->loops.dims[loop];
      GPU_REQUIRE(check, !*size || *size == shape->dims[d],
                  "the operands differ in the size of loop %d", loop);
      *size = shape->dims[d];
      out_nest->strides[operand][loop] = irg_shape_product(shape, d + 1, shape->rank);
    }
    out_nest->tile_rows[operand] = (int)irg_shape_product(shape, map.result_count, shape->rank);
  }
  for (int loop = 0; loop < out_nest->loops.rank; loop++) {
    GPU_REQUIRE(check, out_nest->loops.dims[loop], "no operand gives the size of loop %d", loop);
  }
  return true;
}
