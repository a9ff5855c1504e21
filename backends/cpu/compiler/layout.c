// The order in which elementwise work goes through memory. Reading across the rows of a tensor is
// slow, so a result takes the layout that its operands share, and an odd one out is copied first.
#include "backends/cpu/compiler/node.h"

enum { LEAST_ELEMENTS = 4096 };

// The last dimension that is larger than 1, or -1.
static int innermost(const cpu_node *view) {
  int d = view->shape.rank - 1;
  while (d >= 0 && view->shape.dims[d] == 1) d--;
  return d;
}

static bool is_whole(const cpu_node *view) {
  for (int d = 0; d < view->shape.rank; d++)
    IRG_TRY(view->strides[d] != 0 || view->shape.dims[d] == 1);
  return cpu_count(view) > 1;
}

static bool is_transposed(const cpu_node *view) {
  int last = innermost(view);
  IRG_TRY(is_whole(view) && llabs(view->strides[last]) > 1);
  for (int d = 0; d < last; d++) {
    if (view->strides[d] == 1 && view->shape.dims[d] > 1) return true;
  }
  return false;
}

// By falling stride.
static cpu_dims stride_order(const cpu_node *view) {
  cpu_dims order = {.count = view->shape.rank};
  for (int d = 0; d < order.count; d++) {
    int at = d;
    for (; at > 0 && llabs(view->strides[order.items[at - 1]]) < llabs(view->strides[d]); at--)
      order.items[at] = order.items[at - 1];
    order.items[at] = d;
  }
  return order;
}

// A copy of an expression, whose nodes can be changed. The last is its result.
typedef struct {
  cpu_node **nodes;
  int load_count, count;
} expression;

static bool reads_across(const cpu_builder *builder, cpu_node *node) {
  IRG_TRY(!node->constant && cpu_count(node) >= LEAST_ELEMENTS && cpu_may(builder, CPU_LAYOUTS));
  cpu_schedule order = cpu_schedule_of(&node, 1);
  bool found = false;
  for (int i = 0; i < order.loads.count; i++) found |= is_transposed(order.loads.items[i]);
  cpu_schedule_free(&order);
  return found;
}

static expression copy_of(cpu_builder *builder, cpu_node *node) {
  cpu_schedule order = cpu_schedule_of(&node, 1);
  expression copy = {.load_count = order.loads.count,
                     .count = order.loads.count + order.calls.count};
  copy.nodes = cpu_node_array(builder, copy.count);
  for (int i = 0; i < copy.count; i++) {
    const cpu_node *original =
        i < copy.load_count ? order.loads.items[i] : order.calls.items[i - copy.load_count];
    cpu_node *clone = copy.nodes[i] = cpu_node_clone(builder, original);
    clone->number = 0;
    clone->operands = cpu_node_array(builder, original->operand_count);
    for (int j = 0; j < original->operand_count; j++)
      clone->operands[j] = copy.nodes[original->operands[j]->number - 1];
  }
  cpu_schedule_free(&order);
  return copy;
}

static cpu_node *with_dense_loads(cpu_builder *builder, const expression *copy) {
  for (int i = 0; i < copy->load_count; i++) {
    if (is_transposed(copy->nodes[i])) *copy->nodes[i] = *cpu_dense(builder, copy->nodes[i]);
  }
  return copy->nodes[copy->count - 1];
}

cpu_node *cpu_for_reading(cpu_builder *builder, cpu_node *node) {
  if (!reads_across(builder, node)) return node;
  expression copy = copy_of(builder, node);
  return with_dense_loads(builder, &copy);
}

// A load whose layout the result can take: every whole one is transposed, and all have one shape.
static const cpu_node *model_load(const expression *copy, const irg_shape *shape) {
  const cpu_node *model = NULL;
  for (int i = 0; i < copy->load_count; i++) {
    const cpu_node *load = copy->nodes[i];
    if (cpu_count(load) == 1) continue;
    if (!irg_shape_equal(&load->shape, shape) || is_whole(load) != is_transposed(load)) return NULL;
    if (!model && is_whole(load)) model = load;
  }
  return model;
}

cpu_node *cpu_lay_out(cpu_builder *builder, cpu_node *node) {
  if (node->buffer || !reads_across(builder, node)) return cpu_materialize(builder, node);
  expression copy = copy_of(builder, node);
  const cpu_node *model = model_load(&copy, &node->shape);
  if (model) cpu_note(builder, CPU_LAYOUTS);
  cpu_dims order = model ? stride_order(model) : cpu_leading_dims(node->shape.rank);
  for (int i = 0; model && i < copy.load_count; i++) {
    if (cpu_count(copy.nodes[i]) > 1)
      *copy.nodes[i] = *cpu_transpose(builder, copy.nodes[i], cpu_dims_list(&order));
  }
  cpu_node *result = with_dense_loads(builder, &copy);
  for (int d = 0; d < order.count; d++) result->shape.dims[d] = node->shape.dims[order.items[d]];
  *node = *cpu_untranspose(builder, cpu_materialize(builder, result), cpu_dims_list(&order));
  return node;
}
