// Movement that is only a change of strides.
#include "backends/cpu/compiler/node.h"

void cpu_dims_append(cpu_dims *dims, irg_list more) {
  for (int i = 0; i < more.count; i++) dims->items[dims->count++] = more.items[i];
}

void cpu_dims_append_others(cpu_dims *dims, int rank, irg_list taken, irg_list also_taken) {
  for (int d = 0; d < rank; d++) {
    if (!irg_list_has(taken, d) && !irg_list_has(also_taken, d)) dims->items[dims->count++] = d;
  }
}

cpu_dims cpu_leading_dims(int count) {
  cpu_dims dims = {.count = count};
  for (int d = 0; d < count; d++) dims.items[d] = d;
  return dims;
}

cpu_dims cpu_dimension_last(int rank, int dimension) {
  cpu_dims order = {0};
  cpu_dims_append_others(&order, rank, CPU_LIST(dimension), (irg_list){0});
  cpu_dims_append(&order, CPU_LIST(dimension));
  return order;
}

irg_shape cpu_shape_without(const irg_shape *shape, int64_t dimension) {
  irg_shape rest = {0};
  for (int d = 0; d < shape->rank; d++) {
    if (d != dimension) irg_shape_append(&rest, shape->dims[d]);
  }
  return rest;
}

cpu_node *cpu_view_of(cpu_builder *builder, cpu_buffer *buffer, irg_element element,
                      const irg_shape *shape) {
  cpu_node *view = IRG_ARENA_NEW(&builder->temporary, cpu_node, 1);
  view->element = element;
  view->shape = *shape;
  view->constant = buffer->kind == CPU_BUFFER_CONSTANT;
  view->buffer = buffer;
  irg_shape_strides(shape, view->strides);
  return view;
}

cpu_node *cpu_allocate(cpu_builder *builder, irg_element element, const irg_shape *shape) {
  return cpu_view_of(builder, cpu_buffer_new(builder, element, shape), element, shape);
}

cpu_node *cpu_allocate_constant(cpu_builder *builder, irg_element element, const irg_shape *shape) {
  bool was_folding = builder->folding;
  builder->folding = true;
  cpu_node *view = cpu_allocate(builder, element, shape);
  builder->folding = was_folding;
  return view;
}

cpu_node *cpu_literal(cpu_builder *builder, irg_element element, const irg_shape *shape,
                      const void *data) {
  return cpu_view_of(builder, cpu_buffer_borrow(builder, CPU_BUFFER_CONSTANT, data), element,
                     shape);
}

cpu_node *cpu_iota(cpu_builder *builder, irg_element element, const irg_shape *shape,
                   int dimension) {
  int64_t size = irg_shape_count(shape) == 0 ? 0 : shape->dims[dimension];
  cpu_node *counting = cpu_allocate_constant(builder, IRG_I64, CPU_SHAPE(size));
  for (int64_t i = 0; i < size && !builder->failed; i++)
    ((int64_t *)counting->buffer->memory.data)[i] = i;
  return cpu_broadcast(builder, cpu_convert(builder, counting, element), shape,
                       CPU_LIST(dimension));
}

bool cpu_merged_stride(const cpu_node *view, int first, int last, int64_t *out_stride) {
  int64_t size = 1;
  *out_stride = 1;
  for (int d = last - 1; d >= first; d--) {
    if (view->shape.dims[d] == 1) continue;
    if (size == 1) *out_stride = view->strides[d];
    if (view->strides[d] != *out_stride * size) return false;
    size *= view->shape.dims[d];
  }
  return true;
}

bool cpu_is_dense(const cpu_node *view) {
  int64_t stride = 0;
  return cpu_count(view) == 0 ||
         (cpu_merged_stride(view, 0, view->shape.rank, &stride) && stride == 1);
}

// Pairs off runs of old and new dimensions of equal size. Each old run must merge.
static bool restride(const cpu_node *view, const irg_shape *shape, int64_t *out_strides) {
  int from = 0;
  for (int to = 0; to < shape->rank;) {
    int first_from = from;
    int first_to = to;
    int64_t old_size = 1;
    int64_t new_size = shape->dims[to++];
    while (old_size != new_size) {
      if (old_size < new_size) {
        old_size *= view->shape.dims[from++];
      } else {
        new_size *= shape->dims[to++];
      }
    }
    int64_t stride = 0;
    IRG_TRY(cpu_merged_stride(view, first_from, from, &stride));
    for (int d = to - 1; d >= first_to; stride *= shape->dims[d--]) out_strides[d] = stride;
  }
  return true;
}

cpu_node *cpu_reshape(cpu_builder *builder, cpu_node *node, const irg_shape *shape) {
  cpu_node *result = cpu_node_clone(builder, node);
  // A lazy node is a sequence of elements under any shape.
  if (node->buffer && cpu_count(node) > 0 && !restride(node, shape, result->strides)) {
    *result = *cpu_dense(builder, node);
    irg_shape_strides(shape, result->strides);
  }
  result->shape = *shape;
  return result;
}

cpu_node *cpu_transpose(cpu_builder *builder, cpu_node *node, irg_list permutation) {
  bool moves = false;
  for (int d = 0; d < permutation.count; d++) moves |= permutation.items[d] != d;
  if (!moves) return node;
  cpu_node *result = cpu_node_clone(builder, cpu_lay_out(builder, node));
  for (int d = 0; d < permutation.count; d++) {
    result->shape.dims[d] = node->shape.dims[permutation.items[d]];
    result->strides[d] = node->strides[permutation.items[d]];
  }
  return result;
}

cpu_node *cpu_untranspose(cpu_builder *builder, cpu_node *node, irg_list permutation) {
  cpu_dims inverse = {.count = permutation.count};
  for (int d = 0; d < permutation.count; d++) inverse.items[permutation.items[d]] = d;
  return cpu_transpose(builder, node, cpu_dims_list(&inverse));
}

cpu_node *cpu_broadcast(cpu_builder *builder, cpu_node *node, const irg_shape *shape,
                        irg_list dimensions) {
  cpu_node *result = cpu_node_clone(builder, cpu_materialize(builder, node));
  result->shape = *shape;
  memset(result->strides, 0, sizeof result->strides);
  for (int d = 0; d < dimensions.count; d++) {
    if (node->shape.dims[d] != 1) result->strides[dimensions.items[d]] = node->strides[d];
  }
  return result;
}

cpu_node *cpu_splat(cpu_builder *builder, cpu_node *scalar, const irg_shape *shape) {
  return cpu_broadcast(builder, scalar, shape, (irg_list){0});
}

cpu_node *cpu_slice(cpu_builder *builder, cpu_node *node, int dimension, int64_t start,
                    int64_t size, int64_t step) {
  cpu_node *result = cpu_node_clone(builder, cpu_materialize(builder, node));
  result->shape.dims[dimension] = size;
  // A start or a step that is never taken may be of any size.
  if (size > 0) result->offset += start * node->strides[dimension];
  if (size > 1) result->strides[dimension] *= step;
  return result;
}

cpu_node *cpu_first_element(cpu_builder *builder, const cpu_node *view) {
  cpu_node *first = cpu_node_clone(builder, view);
  first->shape.rank = 0;
  return first;
}

cpu_stream cpu_stream_of_dims(cpu_builder *builder, const cpu_node *view, int first, int last) {
  irg_shape shape = {0};
  for (int d = first; d < last; d++) irg_shape_append(&shape, view->shape.dims[d]);
  cpu_buffer_use(builder, view->buffer);
  return cpu_stream_make(builder->arena, &view->buffer->memory, view->offset, cpu_bytes(view),
                         &shape, view->strides + first);
}

cpu_stream cpu_stream_of(cpu_builder *builder, const cpu_node *view) {
  return cpu_stream_of_dims(builder, view, 0, view->shape.rank);
}
