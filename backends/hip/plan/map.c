// Launches of map.hip and transpose.hip.
#include "backends/hip/plan/kernels.h"

static hip_format format_of(hip_plan *plan, irg_element element) {
  switch (element) {
    case IRG_BOOL: return HIP_BOOL;
    case IRG_I8:
    case IRG_I16:
    case IRG_I32:
    case IRG_I64: return HIP_SIGNED;
    case IRG_U8:
    case IRG_U16:
    case IRG_U32:
    case IRG_U64: return HIP_UNSIGNED;
    case IRG_F8E4M3FNUZ: return HIP_E4M3;
    case IRG_F8E5M2FNUZ: return HIP_E5M2;
    case IRG_F16: return HIP_F16;
    case IRG_BF16: return HIP_BF16;
    case IRG_F32: return HIP_F32;
    case IRG_F64: return HIP_F64;
    default: hip_refuse(plan, "on %s", irg_element_name(element)); return HIP_UNSIGNED;
  }
}

bool hip_runs_are_whole(const hip_view *view, const hip_axes *axes, int index) {
  int64_t remainders = view->offset | axes->sizes[0];
  for (int d = 1; d < axes->rank; d++) remainders |= axes->strides[index][d];
  return axes->strides[index][0] == 1 && remainders % HIP_MAP_WIDTH == 0;
}

hip_operand hip_operand_of(hip_plan *plan, const hip_view *view, const hip_axes *axes, int index,
                           bool computes) {
  hip_operand operand = {
      .address = hip_address(view),
      .format = computes ? format_of(plan, view->element) : HIP_UNSIGNED,
      .bytes = (uint32_t)irg_element_bytes(view->element),
      .is_wide = hip_runs_are_whole(view, axes, index),
  };
  for (int d = 0; d < axes->rank; d++) operand.strides[d] = (int32_t)axes->strides[index][d];
  return operand;
}

static const char *choose_kernel(hip_plan *plan, hip_operation operation, irg_element element) {
  if (operation <= HIP_SELECT) return "move";
  if (operation <= HIP_IOTA) return "convert";
  bool is_real = irg_element_is(element, IRG_KIND_FLOAT);
  if (operation >= HIP_RSQRT) {
    if (!is_real || element == IRG_F64) hip_refuse(plan, "on %s", irg_element_name(element));
    return "map_function";
  }
  if (is_real && operation >= HIP_REMAINDER) hip_refuse(plan, "on %s", irg_element_name(element));
  return is_real ? "map_real" : "map_integer";
}

static hip_axes swap_axes(hip_axes axes, int a, int b) {
  hip_axes swapped = axes;
  swapped.sizes[a] = axes.sizes[b];
  swapped.sizes[b] = axes.sizes[a];
  for (int i = 0; i < HIP_MOST_VIEWS; i++) {
    swapped.strides[i][a] = axes.strides[i][b];
    swapped.strides[i][b] = axes.strides[i][a];
  }
  return swapped;
}

// False unless the two are adjacent along different axes, both long enough to be worth a tile.
static bool emit_transposition(hip_plan *plan, const hip_view *to, const hip_view *from,
                               hip_axes axes) {
  int inner = axes.rank - 1;
  while (inner > 0 && axes.strides[1][inner] != 1) inner--;
  IRG_TRY(inner > 0 && axes.strides[0][0] == 1 && irg_element_bytes(to->element) <= 4 &&
          IRG_MIN(axes.sizes[0], axes.sizes[inner]) >= HIP_TRANSPOSE_TILE / 4);
  axes = swap_axes(axes, 1, inner);
  hip_transpose_arguments arguments = {.output = hip_operand_of(plan, to, &axes, 0, false),
                                       .input = hip_operand_of(plan, from, &axes, 1, false)};
  hip_axes as_read = swap_axes(axes, 0, 1);
  arguments.input.is_wide = hip_runs_are_whole(from, &as_read, 1);
  for (int d = 0; d < 2; d++) {
    arguments.sizes[d] = (uint32_t)axes.sizes[d];
    axes.sizes[d] = IRG_CEIL_DIV(axes.sizes[d], HIP_TRANSPOSE_TILE);
  }
  arguments.tiles = hip_space_of(&axes);
  hip_emit(plan, "transpose", to, arguments.tiles.count, 1, &arguments, sizeof arguments);
  return true;
}

// The first of `views` is the output.
static void emit_map(hip_plan *plan, hip_map_arguments arguments, const hip_view *views);

// With more axes than a kernel takes, there is a launch for each index of the shortest.
static void emit_slices(hip_plan *plan, hip_map_arguments arguments, const hip_view *views) {
  const irg_shape *shape = &views->shape;
  int shortest = -1;
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] > 1 && (shortest < 0 || shape->dims[d] < shape->dims[shortest]))
      shortest = d;
  }
  for (int64_t index = 0; shortest >= 0 && index < shape->dims[shortest] && !plan->failed;
       index++) {
    hip_view slices[HIP_MOST_VIEWS];
    for (uint32_t i = 0; i <= arguments.input_count; i++) {
      slices[i] = views[i];
      hip_view_narrow(&slices[i], shortest, index, 1, 1);
    }
    emit_map(plan, arguments, slices);
  }
}

static void emit_map(hip_plan *plan, hip_map_arguments arguments, const hip_view *views) {
  int count = (int)arguments.input_count;
  hip_axes axes = hip_merge_axes(views, 1 + count, 0, views->shape.rank);
  if (axes.rank > HIP_MAX_RANK) {
    emit_slices(plan, arguments, views);
    return;
  }
  if (arguments.operation == HIP_COPY && emit_transposition(plan, &views[0], &views[1], axes))
    return;
  bool computes = arguments.operation > HIP_SELECT;
  for (int i = 0; i < count; i++) {
    arguments.inputs[i] = hip_operand_of(plan, &views[1 + i], &axes, 1 + i, computes);
  }
  arguments.output = hip_operand_of(plan, views, &axes, 0, computes);
  arguments.row_length = (uint32_t)axes.sizes[0];
  axes.sizes[0] = IRG_CEIL_DIV(axes.sizes[0], HIP_MAP_WIDTH);
  arguments.space = hip_space_of(&axes);
  hip_emit(plan, choose_kernel(plan, arguments.operation, views[1].element), views,
           IRG_CEIL_DIV((int64_t)arguments.space.count, HIP_THREADS), 1, &arguments,
           sizeof arguments);
}

hip_view hip_map(hip_plan *plan, hip_operation operation, unsigned relations, irg_element element,
                 const hip_view *inputs, int count) {
  const irg_shape *shape = &inputs->shape;
  bool is_constant = true;
  for (int i = 0; i < count; i++) {
    if (inputs[i].shape.rank > 0) shape = &inputs[i].shape;
    is_constant &= inputs[i].buffer->is_constant;
  }
  hip_view views[HIP_MOST_VIEWS] = {hip_new(plan, element, shape, is_constant)};
  for (int i = 0; i < count; i++) views[1 + i] = hip_view_broadcast(&inputs[i], shape, NULL);
  hip_map_arguments arguments = {
      .operation = operation, .relations = relations, .input_count = (uint32_t)count};
  emit_map(plan, arguments, views);
  return views[0];
}

hip_view hip_unary(hip_plan *plan, hip_operation operation, hip_view input) {
  return hip_map(plan, operation, 0, input.element, &input, 1);
}

hip_view hip_binary(hip_plan *plan, hip_operation operation, hip_view left, hip_view right) {
  return hip_map(plan, operation, 0, left.element, (hip_view[]){left, right}, 2);
}

hip_view hip_iota(hip_plan *plan, irg_element element, const irg_shape *shape, int dimension) {
  hip_buffer nothing = {.is_constant = true};
  hip_view offsets = hip_view_dense(&nothing, IRG_U32, &(irg_shape){1, {shape->dims[dimension]}});
  hip_view line = hip_map(plan, HIP_IOTA, 0, element, &offsets, 1);
  return hip_view_broadcast(&line, shape, &(int64_t){dimension});
}

void hip_copy(hip_plan *plan, hip_view from, hip_view to) {
  emit_map(plan, (hip_map_arguments){.operation = HIP_COPY, .input_count = 1},
           (hip_view[]){to, hip_view_broadcast(&from, &to.shape, NULL)});
}

// What a broadcast repeats is converted once.
hip_view hip_convert(hip_plan *plan, hip_view view, irg_element element) {
  if (view.element == element) return view;
  hip_view distinct = hip_view_distinct(&view);
  hip_view converted = hip_map(plan, HIP_CONVERT, 0, element, &distinct, 1);
  return hip_view_broadcast(&converted, &view.shape, NULL);
}

hip_view hip_dense(hip_plan *plan, hip_view view) {
  return hip_view_is_dense(&view) ? view : hip_unary(plan, HIP_COPY, view);
}

hip_view hip_reshape(hip_plan *plan, hip_view view, const irg_shape *shape) {
  hip_view result;
  if (hip_view_reshape(&view, shape, &result)) return result;
  return hip_view_dense(hip_unary(plan, HIP_COPY, view).buffer, view.element, shape);
}
