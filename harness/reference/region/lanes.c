#include "reference/region/lanes.h"

#include <string.h>

#include "base/map.h"
#include "reference/elementwise/kernel.h"
#include "reference/layout.h"
#include "reference/quantize.h"

// A kernel, or else an assertion, or else a look-up of one element.
typedef struct {
  irg_block_function kernel;
  const irg_block *asserted;
  irg_tensor *table;
  const irg_block *indices[IRG_MAX_RANK];
  const irg_block *operands[IRG_BLOCK_OPERANDS];
  irg_block *result;
} instruction;

// Each value of the region has a block, which holds it rounded to its storage type.
typedef struct irg_lane_program {
  IRG_VECTOR(irg_block *) blocks;  // The parameters' come first.
  irg_map block_indices;           // By the bytes of a value's number.
  IRG_VECTOR(instruction) instructions;
  IRG_VECTOR(const irg_block *) yields;
  irg_block staged;  // Listed elements, side by side and still encoded.
} lane_program;

static irg_element stored_element(const irg_step *step, irg_value value) {
  return irg_storage_element(step->options, irg_type_expressed(irg_frame_type(step->frame, value)));
}

irg_element irg_yield_element(const irg_step *step, const irg_region *region, int index) {
  return stored_element(step, region->yields[index]);
}

const irg_op *irg_region_sole_op(const irg_region *region) {
  if (region->parameter_count != 2 || region->op_count != 1 || region->yield_count != 1)
    return NULL;
  const irg_op *op = &region->ops[0];
  if (op->operand_count != 2 || region->yields[0] != op->first_result) return NULL;
  const irg_value *parameters = region->parameters;
  bool straight = op->operands[0] == parameters[0] && op->operands[1] == parameters[1];
  bool crossed = op->operands[0] == parameters[1] && op->operands[1] == parameters[0];
  return straight || crossed ? op : NULL;
}

static irg_view value_bytes(const irg_value *value) {
  return (irg_view){(const char *)value, sizeof *value};
}

// NULL unless the value is one plain element. `value` points into the module.
static irg_block *define(lane_program *program, const irg_step *step, const irg_value *value) {
  const irg_type *type = irg_frame_type(step->frame, *value);
  if (type->kind != IRG_TYPE_TENSOR || type->quantization || !irg_shape_is_static(&type->shape) ||
      irg_shape_count(&type->shape) != 1)
    return NULL;
  irg_block *block = IRG_NEW(irg_block, 1);
  irg_map_put(&program->block_indices, value_bytes(value), program->blocks.count);
  IRG_PUSH(program->blocks, block);
  return block;
}

static irg_block *define_constant(lane_program *program, const irg_step *step,
                                  const irg_value *value, const irg_tensor *scalar) {
  irg_block *block = define(program, step, value);
  if (!block) return NULL;
  irg_block_load(block, scalar, 0, 1);
  irg_block_spread(block, scalar->element, IRG_LANES);
  return block;
}

// What the region does not define, it captures from the frame.
static const irg_block *block_of(lane_program *program, const irg_step *step,
                                 const irg_value *value) {
  int index = irg_map_get(&program->block_indices, value_bytes(value));
  if (index != IRG_ABSENT) return program->blocks.items[index];
  return define_constant(program, step, value, irg_frame_value(step->frame, *value));
}

// NULL if the region defines it.
static irg_tensor *captured(const lane_program *program, const irg_step *step,
                            const irg_value *value) {
  bool is_own = irg_map_get(&program->block_indices, value_bytes(value)) != IRG_ABSENT;
  return is_own ? NULL : irg_frame_value(step->frame, *value);
}

static bool compile_look_up(lane_program *program, const irg_step *step, const irg_op *op) {
  instruction next = {.table = captured(program, step, op->operands)};
  for (int d = 0; d + 1 < op->operand_count; d++)
    IRG_TRY(next.indices[d] = block_of(program, step, &op->operands[1 + d]));
  next.result = define(program, step, &op->first_result);
  IRG_TRY(next.table && next.result);
  IRG_PUSH(program->instructions, next);
  return true;
}

static bool compile_size(lane_program *program, const irg_step *step, const irg_op *op) {
  const irg_tensor *tensor = captured(program, step, op->operands);
  irg_block *block = define(program, step, &op->first_result);
  IRG_TRY(tensor && block);
  int64_t size = tensor->shape.dims[irg_op_integer(op, IRG_ATTR_DIMENSION)];
  for (int lane = 0; lane < IRG_LANES; lane++) block->bits[lane] = (uint64_t)size;
  return size <= INT32_MAX;
}

static bool compile_op(lane_program *program, const irg_step *step, const irg_op *op) {
  if (op->opcode == IRG_OP_DYNAMIC_SLICE) return compile_look_up(program, step, op);
  if (op->opcode == IRG_OP_GET_DIMENSION_SIZE) return compile_size(program, step, op);
  if (op->opcode == IRG_OP_ASSERT) {
    instruction next = {.asserted = block_of(program, step, op->operands)};
    IRG_TRY(next.asserted);
    IRG_PUSH(program->instructions, next);
    return true;
  }
  if (op->opcode == IRG_OP_RESHAPE) {
    IRG_TRY(block_of(program, step, op->operands));
    irg_map_put(&program->block_indices, value_bytes(&op->first_result),
                irg_map_get(&program->block_indices, value_bytes(op->operands)));
    return true;
  }
  if (op->opcode == IRG_OP_CONSTANT) {
    const irg_attribute *value = irg_op_attribute(op, IRG_ATTR_VALUE);
    return value && define_constant(program, step, &op->first_result, value->tensor);
  }
  if (op->result_count != 1 || op->operand_count == 0) return false;
  instruction next = {0};
  irg_element operand = irg_frame_type(step->frame, op->operands[op->operand_count - 1])->element;
  irg_element result = irg_frame_type(step->frame, op->first_result)->element;
  IRG_TRY(irg_block_function_select(op, step->options, operand, result, &next.kernel));
  for (int k = 0; k < op->operand_count; k++) {
    next.operands[k] = block_of(program, step, &op->operands[k]);
    IRG_TRY(next.operands[k]);
  }
  next.result = define(program, step, &op->first_result);
  IRG_TRY(next.result);
  IRG_PUSH(program->instructions, next);
  return true;
}

static bool compile(lane_program *program, const irg_step *step, const irg_region *region) {
  for (int i = 0; i < region->parameter_count; i++) {
    IRG_TRY(define(program, step, &region->parameters[i]));
  }
  for (int i = 0; i < region->op_count; i++) IRG_TRY(compile_op(program, step, &region->ops[i]));
  for (int i = 0; i < region->yield_count; i++) {
    const irg_block *block = block_of(program, step, &region->yields[i]);
    IRG_TRY(block);
    IRG_PUSH(program->yields, block);
  }
  return true;
}

static void free_program(lane_program *program) {
  if (!program) return;
  for (int i = 0; i < program->blocks.count; i++) free(program->blocks.items[i]);
  free(program->blocks.items);
  irg_map_free(&program->block_indices);
  free(program->instructions.items);
  free(program->yields.items);
  free(program);
}

irg_lanes irg_lanes_open(const irg_step *step, const irg_region *region) {
  lane_program *program = IRG_NEW(lane_program, 1);
  if (!compile(program, step, region)) {
    free_program(program);
    program = NULL;
  }
  return (irg_lanes){
      .step = step,
      .region = region,
      .arguments = IRG_NEW(irg_place, region->parameter_count),
      .yields = IRG_NEW(irg_place, region->yield_count),
      .program = program,
  };
}

void irg_lanes_close(irg_lanes *lanes) {
  free_program(lanes->program);
  free(lanes->arguments);
  free(lanes->yields);
}

bool irg_lanes_stand_alone(const irg_lanes *lanes) {
  IRG_TRY(lanes->program);
  for (int i = 0; i < lanes->program->instructions.count; i++) {
    const instruction *each = &lanes->program->instructions.items[i];
    IRG_TRY(!each->asserted && !each->table);
  }
  return true;
}

static int64_t position_of(const irg_place *place, int64_t lane) {
  if (place->positions) return place->positions[lane];
  return place->is_shared ? place->first : place->first + lane;
}

static void load(lane_program *program, const irg_place *place, int64_t lane, int count,
                 irg_block *block) {
  const irg_tensor *tensor = place->tensor;
  if (place->is_shared || count == 1) {
    irg_block_load(block, tensor, position_of(place, lane), 1);
    irg_block_spread(block, tensor->element, count);
  } else if (place->positions) {
    irg_tensor staged = {.element = tensor->element, .data = &program->staged};
    irg_copy_listed(count, tensor, place->positions + lane, &staged, NULL);
    irg_block_load(block, &staged, 0, count);
  } else {
    irg_block_load(block, tensor, place->first + lane, count);
  }
}

static void store(lane_program *program, const irg_place *place, int64_t lane, int count,
                  const irg_block *block) {
  if (place->positions && count > 1) {
    irg_tensor staged = {.element = place->tensor->element, .data = &program->staged};
    irg_block_store(block, &staged, 0, count);
    irg_copy_listed(count, &staged, NULL, place->tensor, place->positions + lane);
  } else {
    irg_block_store(block, place->tensor, position_of(place, lane), count);
  }
}

// Like rounding, it leaves alone a sum that a zero has not changed. Or it would wander at each one.
static void dither(const instruction *step, int count) {
  const irg_block_function *kernel = &step->kernel;
  const double *left = step->operands[0]->reals;
  double *results = step->result->reals, dithered[IRG_LANES];
  memcpy(dithered, results, count * sizeof *results);
  irg_dither(kernel->options->dither_seed, kernel->result, dithered, count);
  for (int i = 0; i < count; i++) {
    bool adds_zero =
        kernel->op->opcode == IRG_OP_ADD && (left[i] == 0 || step->operands[1]->reals[i] == 0);
    results[i] = adds_zero ? results[i] : dithered[i];
  }
}

// Nobody outside can round what a region keeps in excess, so it does that itself.
static void round_result(const instruction *step, int count) {
  const irg_block_function *kernel = &step->kernel;
  const irg_reference_options *options = kernel->options;
  bool rounds = kernel->entry.accuracy != IRG_EXACT || kernel->op->opcode == IRG_OP_CONVERT;
  if (rounds && options->keeps_excess && !options->wide && irg_is_narrow(kernel->result)) {
    if (options->dither_seed) {
      dither(step, count);
    } else {
      irg_block_round(step->result, kernel->result, count);
    }
  }
  irg_block_round(step->result, irg_storage_element(options, kernel->result), count);
}

static bool strike(const instruction *step, irg_tamper_stage stage, irg_block *block, int count) {
  const irg_block_function *kernel = &step->kernel;
  const irg_tamper *tamper = &kernel->options->tamper;
  irg_error error;
  irg_tensor *lanes = irg_tensor_new(irg_storage_element(kernel->options, kernel->result),
                                     &(irg_shape){1, {count}}, &error);
  IRG_TRY(lanes);
  irg_block_store(block, lanes, 0, count);
  bool ok = tamper->strike_in_lanes(tamper->context, kernel->op, stage, &lanes, 1, &error);
  if (ok) irg_block_load(block, lanes, 0, count);
  irg_tensor_release(lanes);
  return ok;
}

static bool run_kernel(const instruction *step, int count) {
  const irg_block_function *kernel = &step->kernel;
  const irg_block *operands[IRG_BLOCK_OPERANDS];
  memcpy((void *)operands, (const void *)step->operands, sizeof operands);
  bool is_struck = kernel->options->tamper.strike_in_lanes &&
                   kernel->entry.accuracy == IRG_LIBRARY && kernel->operand == kernel->result &&
                   irg_element_is(kernel->result, IRG_KIND_FLOAT);
  irg_block first;
  if (is_struck) {
    memcpy(first.reals, operands[0]->reals, count * sizeof *first.reals);
    IRG_TRY(strike(step, IRG_TAMPER_OPERANDS, &first, count));
    operands[0] = &first;
  }
  irg_block_function_run(kernel, operands, step->result, count);
  round_result(step, count);
  return !is_struck || strike(step, IRG_TAMPER_RESULTS, step->result, count);
}

static bool all_hold(const irg_block *block, int count) {
  for (int i = 0; i < count; i++) IRG_TRY(block->bits[i]);
  return true;
}

static bool look_up(lane_program *program, const instruction *step, int count) {
  const irg_shape *shape = &step->table->shape;
  int64_t positions[IRG_LANES] = {0};
  for (int d = 0; d < shape->rank; d++) {
    for (int i = 0; i < count; i++) {
      IRG_TRY(step->indices[d]->bits[i] < (uint64_t)shape->dims[d]);
      positions[i] = positions[i] * shape->dims[d] + (int64_t)step->indices[d]->bits[i];
    }
  }
  load(program, &(irg_place){step->table, .positions = positions}, 0, count, step->result);
  return true;
}

// It stores nothing, and leaves the block to the frame, if an assertion fails or an index is out of
// bounds.
static bool run_block(const irg_lanes *lanes, int64_t lane, int count) {
  lane_program *program = lanes->program;
  for (int i = 0; i < lanes->region->parameter_count; i++) {
    irg_block *block = program->blocks.items[i];
    irg_element element = stored_element(lanes->step, lanes->region->parameters[i]);
    load(program, &lanes->arguments[i], lane, count, block);
    if (lanes->arguments[i].tensor->element != element) irg_block_round(block, element, count);
  }
  for (int i = 0; i < program->instructions.count; i++) {
    const instruction *next = &program->instructions.items[i];
    IRG_TRY(next->asserted ? all_hold(next->asserted, count)
            : next->table  ? look_up(program, next, count)
                           : run_kernel(next, count));
  }
  for (int i = 0; i < program->yields.count; i++) {
    store(program, &lanes->yields[i], lane, count, program->yields.items[i]);
  }
  return true;
}

// `values` has room for the arguments and for the yields. The caller releases what is left in it.
static bool run_lane(const irg_lanes *lanes, int64_t lane, irg_tensor **values) {
  const irg_shape scalar = {0};
  irg_error *error = lanes->step->error;
  for (int i = 0; i < lanes->region->parameter_count; i++) {
    const irg_place *place = &lanes->arguments[i];
    int64_t position = position_of(place, lane);
    values[i] = irg_tensor_new(place->tensor->element, &scalar, error);
    IRG_TRY(values[i]);
    irg_copy_listed(1, place->tensor, &position, values[i], NULL);
  }
  IRG_TRY(irg_step_run_dequantized(lanes->step, lanes->region, values, values));
  for (int i = 0; i < lanes->region->yield_count; i++) {
    irg_block block;
    irg_block_load(&block, values[i], 0, 1);
    irg_block_store(&block, lanes->yields[i].tensor, position_of(&lanes->yields[i], lane), 1);
  }
  return true;
}

static bool run_one_by_one(const irg_lanes *lanes, int64_t first, int64_t end) {
  int room = IRG_MAX(lanes->region->parameter_count, lanes->region->yield_count);
  irg_tensor **values = IRG_NEW(irg_tensor *, room);
  bool ok = true;
  for (int64_t lane = first; ok && lane < end; lane++) {
    ok = run_lane(lanes, lane, values);
    irg_tensors_release(values, room);
  }
  free(values);
  return ok;
}

bool irg_lanes_run(irg_lanes *lanes, int64_t count) {
  if (!lanes->program) return run_one_by_one(lanes, 0, count);
  for (int64_t lane = 0; lane < count; lane += IRG_LANES) {
    int size = irg_block_size(count - lane);
    IRG_TRY(run_block(lanes, lane, size) || run_one_by_one(lanes, lane, lane + size));
  }
  return true;
}

bool irg_step_apply(irg_step *step, const irg_region *region, irg_tensor *const *arguments,
                    const irg_shape *shape, irg_tensor **out_yields) {
  irg_lanes lanes = irg_lanes_open(step, region);
  for (int i = 0; i < region->parameter_count; i++) {
    lanes.arguments[i] = (irg_place){arguments[i], .is_shared = arguments[i]->count == 1};
  }
  bool ok = true;
  for (int i = 0; ok && i < region->yield_count; i++) {
    lanes.yields[i].tensor = irg_tensor_new(irg_yield_element(step, region, i), shape, step->error);
    ok = lanes.yields[i].tensor != NULL;
  }
  ok = ok && irg_lanes_run(&lanes, irg_shape_count(shape));
  for (int i = 0; i < region->yield_count; i++) {
    if (ok) {
      out_yields[i] = lanes.yields[i].tensor;
    } else {
      irg_tensor_release(lanes.yields[i].tensor);
    }
  }
  irg_lanes_close(&lanes);
  return ok;
}
