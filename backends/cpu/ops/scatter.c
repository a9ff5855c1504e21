// Scatter, with any region. Updates apply in order, as many at a time as have different targets.
#include "backends/cpu/compiler/tape.h"
#include "backends/cpu/ops/ops.h"

// A table of the targets in the current batch. A collision only ends the batch early.
enum { MARK_COUNT = 1 << 14 };
enum { LEAST_ROW = 16 };

typedef struct {
  cpu_formula updates;  // Gives the positions, then each update.
  cpu_formula combine;
  const cpu_stream *targets;
  int64_t count;
  cpu_scatter_kernel *kernel;  // If `combine` is one op that has one.
} scatter_step;

typedef struct {
  uint16_t marks[MARK_COUNT];
  uint16_t batch;
  _Alignas(CPU_ALIGNMENT) char blocks[];  // The old elements of each target.
} scatter_scratch;

// How many updates from the first on are inside their targets and distinct.
static int batch_length(scatter_scratch *scratch, const int64_t *positions, int most) {
  uint16_t batch = ++scratch->batch;
  int length = 0;
  for (; length < most && positions[length] >= 0; length++) {
    uint16_t *mark = &scratch->marks[positions[length] % MARK_COUNT];
    if (*mark == batch && length > 0) break;
    *mark = batch;
  }
  return length;
}

static void run_scatter(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  const scatter_step *step = context;
  int target_count = step->combine.result_count;
  cpu_frame updates = cpu_frame_open(&step->updates, worker->scratch);
  cpu_frame combine = cpu_frame_open(&step->combine, updates.memory + step->updates.frame_bytes);
  scatter_scratch *scratch = (scatter_scratch *)(combine.memory + step->combine.frame_bytes);
  bool alone = step->count == 1;  // Common in loops, where clearing the marks would show.
  if (!alone) memset(scratch, 0, sizeof *scratch);

  for (int64_t at = 0; at < step->count; at += CPU_BLOCK) {
    int count = (int)IRG_MIN(step->count - at, CPU_BLOCK);
    cpu_frame_evaluate(&updates, at, count, NULL);
    for (int done = 0, length = 0; done < count; done += IRG_MAX(length, 1)) {
      const int64_t *positions = (const int64_t *)cpu_frame_result(&updates, 0) + done;
      length = alone ? positions[0] >= 0 : batch_length(scratch, positions, count - done);
      if (length == 0) continue;
      for (int i = 0; i < target_count; i++) {
        int bytes = step->targets[i].element_bytes;
        char *old = scratch->blocks + i * CPU_BLOCK_BYTES;
        cpu_take(old, cpu_stream_origin(&step->targets[i]), positions, length, bytes);
        combine.values[i] = old;
        combine.values[target_count + i] =
            (const char *)cpu_frame_result(&updates, 1 + i) + done * bytes;
      }
      cpu_frame_evaluate(&combine, 0, length, NULL);
      for (int i = 0; i < target_count; i++) {
        cpu_put(cpu_stream_origin(&step->targets[i]), cpu_frame_result(&combine, i), positions,
                length, step->targets[i].element_bytes);
      }
    }
  }
}

static void run_scatter_kernel(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  const scatter_step *step = context;
  cpu_frame updates = cpu_frame_open(&step->updates, worker->scratch);
  for (int64_t at = 0; at < step->count; at += CPU_BLOCK) {
    int count = (int)IRG_MIN(step->count - at, CPU_BLOCK);
    cpu_frame_evaluate(&updates, at, count, NULL);
    step->kernel(cpu_stream_origin(step->targets), cpu_frame_result(&updates, 0),
                 cpu_frame_result(&updates, 1), count);
  }
}

static cpu_scatter_kernel *kernel_of(const cpu_kernels *kernels, const cpu_lambda *combine) {
  const cpu_node *call = combine->results[0];
  if (combine->result_count != 1 || !call->kernel || call->operand_count != 2 ||
      call->operands[0] != combine->parameters[0] || call->operands[1] != combine->parameters[1])
    return NULL;
  for (int opcode = 0; opcode < IRG_OP_COUNT; opcode++) {
    if (kernels->op[opcode][call->element] == call->kernel)
      return kernels->scatter[opcode][call->element];
  }
  return NULL;
}

void cpu_scatter(cpu_builder *builder, const cpu_lambda *combine, cpu_node **targets,
                 cpu_node *positions, cpu_node **updates) {
  int count = combine->result_count;
  cpu_node **inputs = cpu_node_array(builder, 1 + count);
  cpu_stream *streams = IRG_ARENA_NEW(builder->arena, cpu_stream, count);
  inputs[0] = positions;
  for (int i = 0; i < count; i++) {
    inputs[1 + i] = updates[i];
    streams[i] = cpu_stream_of(builder, targets[i]);
  }
  scatter_step step = {cpu_formula_of(builder, inputs, 1 + count),
                       cpu_formula_of_lambda(builder, combine), streams, cpu_count(updates[0]),
                       kernel_of(builder->kernels, combine)};
  cpu_emit(builder, step.kernel ? run_scatter_kernel : run_scatter, &step, sizeof step,
           step.count > 0 && cpu_count(targets[0]) > 0,
           step.updates.frame_bytes + step.combine.frame_bytes + sizeof(scatter_scratch) +
               (size_t)count * CPU_BLOCK_BYTES);
}

// Updates that are whole rows of the target. A task takes all those of some rows, so they stay in
// order.
typedef struct {
  cpu_formula positions, updates, combine;
  cpu_stream target;
  int64_t row_count, length, task_count;
} row_step;

static void run_rows(const void *context, int64_t task, const cpu_worker *worker) {
  const row_step *step = context;
  int bytes = step->target.element_bytes;
  cpu_frame positions = cpu_frame_open(&step->positions, worker->scratch);
  cpu_frame updates =
      cpu_frame_open(&step->updates, positions.memory + step->positions.frame_bytes);
  cpu_frame combine = cpu_frame_open(&step->combine, updates.memory + step->updates.frame_bytes);
  for (int64_t row = 0; row < step->row_count; row++) {
    if (row % CPU_BLOCK == 0)
      cpu_frame_evaluate(&positions, row, (int)IRG_MIN(step->row_count - row, CPU_BLOCK), NULL);
    int64_t position = ((const int64_t *)cpu_frame_result(&positions, 0))[row % CPU_BLOCK];
    if (position < 0 || position / step->length % step->task_count != task) continue;
    for (int64_t at = 0; at < step->length; at += CPU_BLOCK) {
      int count = (int)IRG_MIN(step->length - at, CPU_BLOCK);
      char *old = cpu_stream_origin(&step->target) + (position + at) * bytes;
      cpu_frame_evaluate(&updates, row * step->length + at, count, NULL);
      combine.values[0] = old;
      combine.values[1] = cpu_frame_result(&updates, 0);
      cpu_frame_evaluate(&combine, 0, count, NULL);
      memmove(old, cpu_frame_result(&combine, 0), (size_t)count * bytes);
    }
  }
}

static void scatter_rows(cpu_builder *builder, const cpu_lambda *combine, const cpu_node *target,
                         cpu_node *positions, cpu_node *updates, int64_t length) {
  row_step step = {
      .positions = cpu_formula_of(builder, &positions, 1),
      .updates = cpu_formula_of(builder, &updates, 1),
      .combine = cpu_formula_of_lambda(builder, combine),
      .target = cpu_stream_of(builder, target),
      .row_count = cpu_count(updates) / length,
      .length = length,
      .task_count = IRG_MIN(IRG_CEIL_DIV(cpu_count(updates), CPU_TASK_ELEMENTS),
                            cpu_pool_thread_count(builder->pool)),
  };
  cpu_emit(builder, run_rows, &step, sizeof step, cpu_count(target) > 0 ? step.task_count : 0,
           step.positions.frame_bytes + step.updates.frame_bytes + step.combine.frame_bytes);
}

// The size of the last dimensions that each update covers wholly, which it sets to 1 in `updates`.
static int64_t take_rows(const irg_indexing *indexing, const irg_shape *target,
                         irg_shape *updates) {
  int64_t length = 1;
  for (int d = target->rank - 1, u = updates->rank - 1; d >= 0 && u >= 0; d--, u--) {
    if (!irg_list_has(indexing->window_dims, u) || updates->dims[u] != target->dims[d] ||
        irg_list_has(indexing->collapsed_dims, d) || irg_list_has(indexing->operand_batching, d) ||
        irg_list_has(indexing->index_map, d))
      break;
    length *= updates->dims[u];
    updates->dims[u] = 1;
  }
  return length;
}

// Where each update goes in a dense target, or -1. Of a window that is partly outside, the rest
// stays.
static cpu_node *target_positions(cpu_builder *builder, const irg_indexing *indexing,
                                  const cpu_node *target, cpu_node *indices,
                                  const irg_shape *updates) {
  cpu_dims scattered = {0};
  cpu_dims_append_others(&scattered, updates->rank, indexing->window_dims, (irg_list){0});
  cpu_dims windowed = {0};
  cpu_dims_append_others(&windowed, target->shape.rank, indexing->collapsed_dims,
                         indexing->operand_batching);

  cpu_node *position = cpu_integer(builder, IRG_I64, 0);
  cpu_node *inside = NULL;
  for (int d = 0; d < target->shape.rank; d++) {
    int window = irg_list_find(cpu_dims_list(&windowed), d);
    int batch = irg_list_find(indexing->operand_batching, d);
    int component = irg_list_find(indexing->index_map, d);
    cpu_node *index = NULL;
    if (window >= 0) {
      index = cpu_iota(builder, IRG_I64, updates, (int)indexing->window_dims.items[window]);
    } else if (batch >= 0) {
      int64_t along = indexing->indices_batching.items[batch];
      index = cpu_iota(builder, IRG_I64, updates,
                       (int)scattered.items[along - (along > indexing->index_vector_dim)]);
    }
    if (component >= 0) {
      cpu_node *start = cpu_index_component(builder, indices, indexing, component);
      if (indexing->window_dims.count > 0)
        start = cpu_broadcast(builder, start, updates, cpu_dims_list(&scattered));
      // A sum that wraps is negative, and so outside, as the true one is.
      index = index ? cpu_binary(builder, IRG_OP_ADD, start, index) : start;
      cpu_node *fits = cpu_compare_with(builder, IRG_LT, cpu_bitcast(builder, index, IRG_U64),
                                        target->shape.dims[d]);
      inside = inside ? cpu_binary(builder, IRG_OP_AND, inside, fits) : fits;
    }
    if (!index) continue;
    if (target->strides[d] != 1)
      index = cpu_binary_with(builder, IRG_OP_MULTIPLY, index, target->strides[d]);
    position = cpu_binary(builder, IRG_OP_ADD, position, index);
  }
  return inside ? cpu_select(builder, inside, position, cpu_integer(builder, IRG_I64, -1))
                : position;
}

// One small window, whose elements all have different targets.
static bool scatter_on_tape(cpu_builder *builder, const cpu_op *op, const irg_indexing *indexing,
                            cpu_node *positions, cpu_node *updates) {
  cpu_node *target = op->results[0];
  int64_t count = cpu_count(updates), window = 1;
  for (int i = 0; i < indexing->window_dims.count; i++)
    window *= updates->shape.dims[indexing->window_dims.items[i]];
  IRG_TRY(cpu_takes_tape(builder) && op->source->result_count == 1 && count == window &&
          count > 0 && count <= CPU_TAPE_LISTED && cpu_count(positions) == count &&
          cpu_count(target) > 0);
  positions = cpu_dense(builder, positions);
  cpu_node *old = cpu_allocate(builder, target->element, &updates->shape), *combined = NULL;
  cpu_tape_take(builder, old, target, cpu_binary_with(builder, IRG_OP_MAXIMUM, positions, 0));
  cpu_inline_region(op->scope, &op->source->regions[0], (cpu_node *[]){old, updates}, &combined);
  if (cpu_count(combined) != count) combined = cpu_splat(builder, combined, &updates->shape);
  cpu_tape_put(builder, target, positions, combined);
  return true;
}

void cpu_lower_scatter(cpu_builder *builder, const cpu_op *op) {
  int count = op->source->result_count;
  cpu_lambda combine = cpu_lambda_of_region(op->scope, &op->source->regions[0]);
  cpu_node **updates = cpu_node_array(builder, count);
  for (int i = 0; i < count; i++) {
    irg_element element = combine.parameters[i]->element;
    op->results[i] = cpu_materialize(
        builder, cpu_convert(builder, cpu_writable_operand(builder, op, i), element));
    updates[i] = cpu_convert(builder, op->operands[count + 1 + i], element);
  }
  irg_indexing indexing = irg_op_indexing(op->source);
  irg_shape starts = updates[0]->shape;
  int64_t length = take_rows(&indexing, &op->results[0]->shape, &starts);
  bool by_rows = count == 1 && length >= LEAST_ROW;
  cpu_node *positions = target_positions(builder, &indexing, op->results[0], op->operands[count],
                                         by_rows ? &starts : &updates[0]->shape);
  if (by_rows) {
    scatter_rows(builder, &combine, op->results[0], positions, updates[0], length);
  } else if (!scatter_on_tape(builder, op, &indexing, positions, updates[0])) {
    cpu_scatter(builder, &combine, op->results, positions, updates);
  }
}
