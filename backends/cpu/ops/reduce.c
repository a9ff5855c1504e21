// Reductions. Rows go through a kernel when the region is one op that has one. Everything else is a
// fold: the region runs on a block of totals at a time, once for each reduced index.
#include "backends/cpu/compiler/bands.h"
#include "backends/cpu/ops/ops.h"

enum {
  LONGEST_FOLD = 512,  // Beyond this, chunks are reduced first: rounding errors then grow slowly,
  CHUNK = 64,          // and a few totals become a block of them.
  SEGMENT = 2 * CPU_TASK_ELEMENTS,
};

cpu_reducer cpu_reducer_of_op(cpu_builder *builder, irg_opcode opcode, irg_element element) {
  cpu_lambda lambda = cpu_lambda_new(builder, (irg_element[]){element, element}, 2, 1);
  lambda.results[0] = cpu_binary(builder, opcode, lambda.parameters[0], lambda.parameters[1]);
  return (cpu_reducer){lambda, opcode};
}

cpu_reducer cpu_reducer_of_region(cpu_scope *scope, const irg_region *region) {
  const irg_op *op = region->ops;
  if (region->parameter_count == 2 && region->op_count == 1 && irg_opcode_commutes(op->opcode) &&
      region->yields[0] == op->first_result &&
      !scope->function->types[op->first_result]->quantization) {
    const irg_value *a = op->operands;
    const irg_value *b = region->parameters;
    if ((a[0] == b[0] && a[1] == b[1]) || (a[0] == b[1] && a[1] == b[0])) {
      irg_element element = scope->function->types[op->first_result]->element;
      return cpu_reducer_of_op(scope->builder, op->opcode,
                               element == IRG_BOOL ? element : cpu_wide_element(element));
    }
  }
  return (cpu_reducer){cpu_lambda_of_region(scope, region), IRG_OP_COUNT};
}

typedef struct {
  cpu_formula elements, combine;
  const cpu_stream *totals;  // Dense.
  int64_t total_count, length;
  int block;  // Totals in a task.
} fold_step;

static void run_fold(const void *context, int64_t task, const cpu_worker *worker) {
  const fold_step *step = context;
  int count = step->combine.result_count;
  int64_t first = task * step->block;
  int block = (int)IRG_MIN(step->total_count - first, step->block);
  cpu_frame elements = cpu_frame_open(&step->elements, worker->scratch);
  cpu_frame combine = cpu_frame_open(&step->combine, elements.memory + step->elements.frame_bytes);
  // Two sets of blocks take turns, since a result may be another total as it was.
  char *blocks = combine.memory + step->combine.frame_bytes;

  for (int i = 0; i < count; i++)
    combine.values[i] = cpu_stream_span(&step->totals[i], first, block);
  for (int64_t r = 0; r < step->length; r++) {
    char *next = blocks + r % 2 * count * CPU_BLOCK_BYTES;
    cpu_frame_evaluate(&elements, r * step->total_count + first, block, NULL);
    for (int i = 0; i < count; i++) combine.values[count + i] = cpu_frame_result(&elements, i);
    cpu_frame_evaluate(&combine, 0, block, count == 1 ? next : NULL);
    for (int i = 0; i < count; i++) {
      const void *result = cpu_frame_result(&combine, i);
      if (result != next + i * CPU_BLOCK_BYTES)
        memcpy(next + i * CPU_BLOCK_BYTES, result, (size_t)block * step->totals[i].element_bytes);
    }
    for (int i = 0; i < count; i++) combine.values[i] = next + i * CPU_BLOCK_BYTES;
  }
  for (int i = 0; i < count; i++)
    cpu_stream_write(&step->totals[i], 0, first, block, combine.values[i]);
}

static irg_shape dims_between(const irg_shape *shape, int first, int last) {
  irg_shape part = {0};
  for (int d = first; d < last; d++) irg_shape_append(&part, shape->dims[d]);
  return part;
}

cpu_node *cpu_fresh_totals(cpu_builder *builder, cpu_node *initial, const irg_shape *shape) {
  cpu_node *totals = cpu_allocate(builder, initial->element, shape);
  cpu_store(builder, totals, initial);
  return totals;
}

void cpu_fold(cpu_builder *builder, const cpu_reducer *reducer, cpu_node **inputs, int rank,
              cpu_node **totals) {
  int count = reducer->lambda.result_count;
  irg_shape shape = dims_between(&inputs[0]->shape, rank, inputs[0]->shape.rank);
  cpu_node **elements = cpu_node_array(builder, count);
  for (int i = 0; i < count; i++) {
    irg_element element = reducer->lambda.parameters[i]->element;
    elements[i] = cpu_convert(builder, inputs[i], element);
    totals[i] = cpu_fresh_totals(builder, cpu_convert(builder, totals[i], element), &shape);
  }
  cpu_stream *streams = IRG_ARENA_NEW(builder->arena, cpu_stream, count);
  for (int i = 0; i < count; i++) streams[i] = cpu_stream_of(builder, totals[i]);
  fold_step step = {
      .elements = cpu_formula_of(builder, elements, count),
      .combine = cpu_formula_of_lambda(builder, &reducer->lambda),
      .totals = streams,
      .total_count = irg_shape_count(&shape),
      .length = irg_shape_product(&inputs[0]->shape, 0, rank),
  };
  step.block = step.length >= CHUNK ? CPU_BLOCK / 4 : CPU_BLOCK;
  cpu_emit(
      builder, run_fold, &step, sizeof step,
      step.length ? IRG_CEIL_DIV(step.total_count, step.block) : 0,
      step.elements.frame_bytes + step.combine.frame_bytes + (size_t)2 * count * CPU_BLOCK_BYTES);
}

// Reduces [length, totals] by way of its chunks. Each starts from its own first element, so the
// initial values are applied once, and the order of the operands is kept.
static void fold_long(cpu_builder *builder, const cpu_reducer *reducer, cpu_node **inputs,
                      cpu_node **totals) {
  int count = reducer->lambda.result_count;
  int64_t length = inputs[0]->shape.dims[0];
  int64_t width = inputs[0]->shape.dims[1];
  if (length <= LONGEST_FOLD) {
    cpu_fold(builder, reducer, inputs, 1, totals);
    return;
  }
  int64_t chunks = length / CHUNK;
  cpu_node **partial = cpu_node_array(builder, count);
  cpu_node **rest = cpu_node_array(builder, count);
  for (int i = 0; i < count; i++) {
    cpu_node *whole = cpu_reshape(builder, cpu_slice(builder, inputs[i], 0, 0, chunks * CHUNK, 1),
                                  CPU_SHAPE(chunks, CHUNK, width));
    whole = cpu_transpose(builder, whole, CPU_LIST(1, 0, 2));
    partial[i] = cpu_slice(builder, whole, 0, 0, 1, 1);
    rest[i] = cpu_slice(builder, whole, 0, 1, CHUNK - 1, 1);
  }
  cpu_fold(builder, reducer, rest, 1, partial);
  fold_long(builder, reducer, partial, totals);
  for (int i = 0; i < count; i++)
    rest[i] = cpu_slice(builder, inputs[i], 0, chunks * CHUNK, length % CHUNK, 1);
  if (length % CHUNK) cpu_fold(builder, reducer, rest, 1, totals);
}

// A row is cut into segments, each with a total of its own. Most rows are a single one.
typedef struct {
  cpu_formula elements;
  cpu_row_kernel *kernel;
  cpu_stream totals;  // Dense.
  int64_t length, segments_per_row, total_count, totals_per_task;
} rows_step;

static void reduce_range(const void *context, int64_t first, int64_t end,
                         const cpu_worker *worker) {
  const rows_step *step = context;
  cpu_frame frame = cpu_frame_open(&step->elements, worker->scratch);
  frame.band = worker->band;
  int64_t shift = cpu_stream_shift(&step->totals, worker->band);
  int64_t rows_per_block = IRG_MAX(CPU_BLOCK / step->length, 1);
  for (int64_t total = first; total < end; total += rows_per_block) {
    int rows = (int)IRG_MIN(end - total, rows_per_block);
    int64_t row_start = total / step->segments_per_row * step->length;
    int64_t at = total % step->segments_per_row * SEGMENT;
    for (int64_t stop = IRG_MIN(at + SEGMENT, step->length); at < stop; at += CPU_BLOCK) {
      int length = (int)IRG_MIN(stop - at, CPU_BLOCK);
      cpu_frame_evaluate(&frame, row_start + at, rows * length, NULL);
      step->kernel(cpu_stream_span(&step->totals, total, rows) + shift, cpu_frame_result(&frame, 0),
                   rows, length);
    }
  }
}

static void run_rows(const void *context, int64_t task, const cpu_worker *worker) {
  const rows_step *step = context;
  int64_t first = task * step->totals_per_task;
  reduce_range(step, first, IRG_MIN(step->total_count, first + step->totals_per_task), worker);
}

// What a segment starts from. For the other ops, applying the initial value again changes nothing.
static cpu_node *segment_start(cpu_builder *builder, irg_opcode opcode, cpu_node *initial) {
  if (opcode == IRG_OP_ADD) return cpu_real(builder, initial->element, -0.0);
  return opcode == IRG_OP_MULTIPLY ? cpu_integer(builder, initial->element, 1) : initial;
}

static cpu_node *reduce_rows(cpu_builder *builder, irg_opcode opcode, cpu_node *input,
                             cpu_node *initial, int64_t row_count, int64_t length) {
  int64_t segments = IRG_CEIL_DIV(length, SEGMENT);
  cpu_node *totals =
      cpu_fresh_totals(builder, segments > 1 ? segment_start(builder, opcode, initial) : initial,
                       CPU_SHAPE(row_count * segments));
  rows_step step = {
      .elements = cpu_formula_of(builder, &input, 1),
      .kernel = builder->kernels->reduce_rows[opcode][input->element],
      .totals = cpu_stream_of(builder, totals),
      .length = length,
      .segments_per_row = segments,
      .total_count = row_count * segments,
      .totals_per_task = IRG_CEIL_DIV(CPU_TASK_ELEMENTS, length),
  };
  cpu_emit(builder, run_rows, &step, sizeof step,
           IRG_CEIL_DIV(step.total_count, step.totals_per_task), step.elements.frame_bytes);
  if (segments > 1) return reduce_rows(builder, opcode, totals, initial, row_count, segments);
  cpu_offer_step(builder, (cpu_division){reduce_range, row_count, 1, 1});
  cpu_offer_loads(builder, &step.elements, row_count * length);
  cpu_offer_access(builder, &step.totals, row_count, true);
  return totals;
}

// Whether the dimensions are neighbours, but for those of size 1. `out_shape` merges those before
// them, themselves, and those after.
static bool are_adjacent(const irg_shape *shape, irg_list dimensions, irg_shape *out_shape) {
  *out_shape = (irg_shape){3, {1, 1, 1}};
  int part = 0;
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] == 1) continue;
    if (irg_list_has(dimensions, d) != (part == 1)) part++;
    IRG_TRY(part < 3);
    out_shape->dims[part] *= shape->dims[d];
  }
  return true;
}

// Cuts a long reduction by one op down to a short one of [line, length, width], where that is
// quick.
static bool shorten(cpu_builder *builder, const cpu_reducer *reducer, irg_list dimensions,
                    cpu_node **input) {
  irg_element element = reducer->lambda.parameters[0]->element;
  irg_shape shape;
  IRG_TRY(reducer->opcode != IRG_OP_COUNT && builder->kernels->op[reducer->opcode][element] &&
          are_adjacent(&(*input)->shape, dimensions, &shape));
  IRG_TRY(shape.dims[0] > 0 && shape.dims[1] >= CHUNK && shape.dims[2] > 1 &&
          shape.dims[1] * shape.dims[2] >= 4 * CPU_BLOCK);
  cpu_node *terms = cpu_convert(builder, cpu_for_reading(builder, *input), element);
  *input = cpu_shorten_columns(builder, reducer->opcode, cpu_reshape(builder, terms, &shape));
  return true;
}

void cpu_reduce(cpu_builder *builder, const cpu_reducer *reducer, cpu_node **inputs,
                irg_list dimensions, cpu_node **totals) {
  const irg_shape *shape = &inputs[0]->shape;
  cpu_dims kept = {0};
  cpu_dims_append_others(&kept, shape->rank, dimensions, (irg_list){0});
  cpu_dims order = {0};
  cpu_dims_append_others(&order, shape->rank, cpu_dims_list(&kept), (irg_list){0});
  cpu_dims_append(&order, cpu_dims_list(&kept));

  irg_shape result = {0};
  int64_t length = 1;
  bool along_rows = true;
  for (int d = 0; d < shape->rank; d++) {
    if (irg_list_has(dimensions, d)) {
      length *= shape->dims[d];
    } else {
      irg_shape_append(&result, shape->dims[d]);
      along_rows &= length == 1 || shape->dims[d] == 1;
    }
  }
  int64_t width = irg_shape_count(&result);
  int count = reducer->lambda.result_count;
  irg_element element = reducer->lambda.parameters[0]->element;
  bool has_kernel =
      reducer->opcode != IRG_OP_COUNT && builder->kernels->reduce_rows[reducer->opcode][element];

  cpu_node *shortened = inputs[0];
  if (cpu_count(totals[0]) == 1 && shorten(builder, reducer, dimensions, &shortened)) {
    cpu_reduce(builder, reducer, &shortened, CPU_LIST(1), totals);
  } else if (has_kernel && along_rows && length > 0) {
    totals[0] = reduce_rows(builder, reducer->opcode,
                            cpu_convert(builder, cpu_for_reading(builder, inputs[0]), element),
                            cpu_convert(builder, totals[0], element), width, length);
  } else {
    cpu_node **columns = cpu_node_array(builder, count);
    for (int i = 0; i < count; i++) {
      columns[i] = cpu_transpose(builder, inputs[i], cpu_dims_list(&order));
      if (length > LONGEST_FOLD)
        columns[i] = cpu_reshape(builder, columns[i], CPU_SHAPE(length, width));
    }
    if (length > LONGEST_FOLD) {
      fold_long(builder, reducer, columns, totals);
    } else {
      cpu_fold(builder, reducer, columns, dimensions.count, totals);
    }
  }
  for (int i = 0; i < count; i++) totals[i] = cpu_reshape(builder, totals[i], &result);
}

void cpu_lower_reduce(cpu_builder *builder, const cpu_op *op) {
  int count = op->source->result_count;
  cpu_reducer reducer = cpu_reducer_of_region(op->scope, &op->source->regions[0]);
  cpu_node **totals = op->operands + count;
  irg_list dimensions = irg_op_list(op->source, IRG_ATTR_DIMENSIONS);
  if (!cpu_find_arg_extreme(builder, op, &reducer.lambda, totals))
    cpu_reduce(builder, &reducer, op->operands, dimensions, totals);
  for (int i = 0; i < count; i++)
    op->results[i] = cpu_convert(builder, totals[i], op->result_types[i].element);
}
