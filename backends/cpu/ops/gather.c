// Windows at places that depend on data. Where each starts is an elementwise expression of the
// indices, so the steps only copy.
#include "backends/cpu/compiler/tape.h"
#include "backends/cpu/ops/ops.h"

cpu_node *cpu_index(cpu_builder *builder, cpu_node *node) {
  if (node->element == IRG_U64) node = cpu_binary_with(builder, IRG_OP_MINIMUM, node, INT64_MAX);
  return cpu_convert(builder, node, IRG_I64);
}

cpu_node *cpu_index_component(cpu_builder *builder, cpu_node *indices, const irg_indexing *indexing,
                              int component) {
  irg_shape shape = cpu_shape_without(&indices->shape, indexing->index_vector_dim);
  if (indexing->index_map.count > 1)
    indices = cpu_slice(builder, indices, (int)indexing->index_vector_dim, component, 1, 1);
  return cpu_index(builder, cpu_reshape(builder, indices, &shape));
}

// Adds one dimension's share to a distance in elements, which starts as NULL.
static cpu_node *advance(cpu_builder *builder, cpu_node *distance, cpu_node *index,
                         int64_t stride) {
  if (stride != 1) index = cpu_binary_with(builder, IRG_OP_MULTIPLY, index, stride);
  return distance ? cpu_binary(builder, IRG_OP_ADD, distance, index) : index;
}

static cpu_node *clamped(cpu_builder *builder, cpu_node *index, int64_t most) {
  return cpu_clamp(builder, cpu_integer(builder, IRG_I64, 0), index,
                   cpu_integer(builder, IRG_I64, most));
}

// Copies between dense memory and windows that lie at given distances from a first one.
typedef struct {
  cpu_formula distances;
  cpu_stream window, dense;
  int64_t window_count, window_size;
  bool into_windows;
} window_step;

static void run_windows(const void *context, int64_t task, const cpu_worker *worker) {
  const window_step *step = context;
  int bytes = step->window.element_bytes;
  cpu_frame frame = cpu_frame_open(&step->distances, worker->scratch);
  int64_t at = task * CPU_TASK_ELEMENTS;
  int64_t end = IRG_MIN(at + CPU_TASK_ELEMENTS, step->window_count * step->window_size);
  while (at < end) {
    int64_t first = at / step->window_size;
    int count = (int)IRG_MIN((end - 1) / step->window_size + 1 - first, CPU_BLOCK);
    cpu_frame_evaluate(&frame, first, count, NULL);
    const int64_t *distances = cpu_frame_result(&frame, 0);
    if (step->window_size == 1 && !step->into_windows) {
      cpu_take(cpu_stream_origin(&step->dense) + at * bytes, cpu_stream_origin(&step->window),
               distances, count, bytes);
      at += count;
      continue;
    }
    for (int i = 0; i < count; i++) {
      int64_t within = at - (first + i) * step->window_size;
      int64_t length = IRG_MIN(step->window_size - within, end - at);
      char *dense = cpu_stream_origin(&step->dense) + at * bytes;
      if (step->into_windows) {
        cpu_stream_write(&step->window, distances[i] * bytes, within, length, dense);
      } else {
        cpu_stream_read(&step->window, distances[i] * bytes, within, length, dense);
      }
      at += length;
    }
  }
}

// One small window, or a few single elements.
static bool copy_on_tape(cpu_builder *builder, const cpu_node *window, cpu_node *distances,
                         const cpu_node *dense, bool into_windows) {
  int64_t count = cpu_count(dense), size = cpu_count(window);
  IRG_TRY(cpu_takes_tape(builder) && count <= CPU_TAPE_LISTED && (size == count || size == 1) &&
          cpu_count(distances) * size == count);
  if (size > 1) distances = cpu_materialize(builder, distances);  // Not once for each element.
  cpu_node *positions = size == 1 ? distances
                                  : cpu_binary(builder, IRG_OP_ADD,
                                               cpu_positions_of(builder, window, count), distances);
  if (into_windows) {
    cpu_tape_put(builder, window, positions, cpu_node_clone(builder, dense));
  } else {
    cpu_tape_take(builder, dense, cpu_node_clone(builder, window), positions);
  }
  return true;
}

void cpu_copy_windows(cpu_builder *builder, const cpu_node *window, cpu_node *distances,
                      const cpu_node *dense, bool into_windows) {
  if (cpu_count(dense) == 0) return;
  if (!distances) distances = cpu_integer(builder, IRG_I64, 0);
  if (copy_on_tape(builder, window, distances, dense, into_windows)) return;
  window_step step = {
      .distances = cpu_formula_of(builder, &distances, 1),
      .window = cpu_stream_of(builder, window),
      .dense = cpu_stream_of(builder, dense),
      .window_count = cpu_count(dense) / cpu_count(window),
      .window_size = cpu_count(window),
      .into_windows = into_windows,
  };
  cpu_emit(builder, run_windows, &step, sizeof step,
           IRG_CEIL_DIV(cpu_count(dense), CPU_TASK_ELEMENTS), step.distances.frame_bytes);
}

static cpu_node *first_window(cpu_builder *builder, const cpu_node *view, const irg_shape *shape) {
  cpu_node *window = cpu_node_clone(builder, view);
  window->shape = *shape;
  return window;
}

static cpu_node *distance_of_starts(cpu_builder *builder, const cpu_node *view,
                                    const irg_shape *window, cpu_node **starts) {
  cpu_node *distance = NULL;
  for (int d = 0; d < window->rank; d++) {
    int64_t most = view->shape.dims[d] - window->dims[d];
    if (most > 0)
      distance = advance(builder, distance, clamped(builder, cpu_index(builder, starts[d]), most),
                         view->strides[d]);
  }
  return distance;
}

void cpu_lower_dynamic_slice(cpu_builder *builder, const cpu_op *op) {
  const irg_shape *shape = &op->result_types[0].shape;
  cpu_node *operand = cpu_materialize(builder, op->operands[0]);
  op->results[0] = cpu_allocate(builder, operand->element, shape);
  cpu_copy_windows(builder, first_window(builder, operand, shape),
                   distance_of_starts(builder, operand, shape, op->operands + 1), op->results[0],
                   false);
}

void cpu_lower_dynamic_update_slice(cpu_builder *builder, const cpu_op *op) {
  cpu_node *result = cpu_writable_operand(builder, op, 0);
  cpu_node *update = cpu_dense(builder, op->operands[1]);
  cpu_copy_windows(builder, first_window(builder, result, &update->shape),
                   distance_of_starts(builder, result, &update->shape, op->operands + 2), update,
                   true);
  op->results[0] = result;
}

void cpu_lower_gather(cpu_builder *builder, const cpu_op *op) {
  irg_indexing indexing = irg_op_indexing(op->source);
  irg_list sizes = irg_op_list(op->source, IRG_ATTR_SLICE_SIZES);
  const irg_shape *shape = &op->result_types[0].shape;
  cpu_node *operand = cpu_materialize(builder, op->operands[0]);
  irg_shape batch = cpu_shape_without(&op->operands[1]->shape, indexing.index_vector_dim);

  // A dimension that is dropped may be given a size of 0, but one element of it is read.
  irg_shape window = {0};
  for (int d = 0; d < sizes.count; d++) {
    bool dropped =
        irg_list_has(indexing.collapsed_dims, d) || irg_list_has(indexing.operand_batching, d);
    irg_shape_append(&window, dropped ? 1 : sizes.items[d]);
  }
  if (cpu_count(operand) == 0) {
    op->results[0] = cpu_splat(builder, cpu_integer(builder, operand->element, 0), shape);
    return;
  }

  cpu_node *distances = NULL;
  for (int i = 0; i < indexing.index_map.count; i++) {
    int64_t d = indexing.index_map.items[i];
    cpu_node *start = cpu_index_component(builder, op->operands[1], &indexing, i);
    distances = advance(builder, distances,
                        clamped(builder, start, operand->shape.dims[d] - window.dims[d]),
                        operand->strides[d]);
  }
  for (int i = 0; i < indexing.operand_batching.count; i++) {
    int64_t d = indexing.indices_batching.items[i];
    cpu_node *index = cpu_iota(builder, IRG_I64, &batch, (int)d - (d > indexing.index_vector_dim));
    distances =
        advance(builder, distances, index, operand->strides[indexing.operand_batching.items[i]]);
  }

  // Whole windows are written one after another, and the result is a transpose of that.
  cpu_dims order = {0};
  cpu_dims_append_others(&order, shape->rank, indexing.window_dims, (irg_list){0});
  cpu_dims_append(&order, indexing.window_dims);
  irg_shape written = {0};
  for (int d = 0; d < order.count; d++) irg_shape_append(&written, shape->dims[order.items[d]]);
  cpu_node *windows = cpu_allocate(builder, operand->element, &written);
  cpu_copy_windows(builder, first_window(builder, operand, &window), distances, windows, false);
  op->results[0] = cpu_untranspose(builder, windows, cpu_dims_list(&order));
}
