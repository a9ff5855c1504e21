// Reads and writes an operand through its map: as a slice where each dimension follows one loop of
// its own, and otherwise by the position of each element.
#include "ir/decompose/rewriter.h"

static irg_attribute list(rw_state *self, irg_key key, const int64_t *items, int count) {
  return irg_module_list(self->builder->module, key, items, count);
}

static const irg_type *resized(rw_state *self, irg_value value, const irg_shape *shape) {
  return irg_module_tensor_type(self->builder->module, rw_type_of(self, value)->element, shape);
}

static irg_value times(rw_state *self, irg_value value, int64_t factor) {
  if (factor == 1) return value;
  return rw_binary(self, IRG_OP_MULTIPLY, value,
                   rw_constant(self, rw_type_of(self, value), 0, (uint64_t)factor));
}

static irg_value counted_sum(rw_state *self, const int64_t *coefficients, int64_t constant) {
  irg_value sum = rw_index(self, constant);
  for (int loop = 0; loop < self->loops.rank; loop++) {
    if (self->counted >> loop & 1 && coefficients[loop])
      sum = rw_binary(self, IRG_OP_ADD, sum, times(self, self->counters[loop], coefficients[loop]));
  }
  return sum;
}

irg_value rw_row_start(rw_state *self, irg_affine_map map, int dimension, int64_t offset) {
  const int64_t *row = irg_affine_row(map, dimension);
  return counted_sum(self, row, row[map.loop_count] + offset);
}

// Of the elements that an operand's map reaches.
static irg_value positions_over(rw_state *self, int operand, const rw_layout *order) {
  int64_t strides[IRG_MAX_RANK];
  int64_t steps[IRG_MAX_RANK];
  irg_shape_strides(&rw_type_of(self, self->op->operands[operand])->shape, strides);
  int64_t first = irg_affine_strides(rw_map(self, operand), strides, steps);
  irg_value sum = rw_spread(self, counted_sum(self, steps, first), (rw_layout){0}, order);
  for (int d = 0; d < order->count; d++) {
    irg_attribute along = irg_module_integer(self->builder->module, IRG_ATTR_IOTA_DIMENSION, d);
    irg_value iota =
        rw_emit(self, (irg_op){IRG_OP_IOTA, .attribute_count = 1, .attributes = &along},
                rw_type_of(self, sum));
    sum = rw_binary(self, IRG_OP_ADD, sum, times(self, iota, steps[order->loops[d]]));
  }
  return sum;
}

static int64_t count_of(const rw_state *self, irg_value value) {
  return irg_shape_count(&rw_type_of(self, value)->shape);
}

static irg_value as_row(rw_state *self, irg_value value) {
  return rw_reshape(self, value, &(irg_shape){1, {count_of(self, value)}});
}

static irg_value as_column(rw_state *self, irg_value value) {
  return rw_reshape(self, value, &(irg_shape){2, {count_of(self, value), 1}});
}

irg_value rw_gather(rw_state *self, irg_value tensor, irg_value positions) {
  irg_module *module = self->builder->module;
  const irg_attribute attributes[] = {irg_module_integer(module, IRG_ATTR_COLLAPSED_SLICE_DIMS, 0),
                                      irg_module_integer(module, IRG_ATTR_START_INDEX_MAP, 0),
                                      irg_module_integer(module, IRG_ATTR_INDEX_VECTOR_DIM, 1),
                                      irg_module_integer(module, IRG_ATTR_SLICE_SIZES, 1)};
  irg_value row = as_row(self, tensor);
  irg_value column = as_column(self, positions);
  irg_value found =
      rw_emit(self,
              (irg_op){IRG_OP_GATHER, IRG_OPERANDS(row, column),
                       .attribute_count = IRG_COUNT_OF(attributes), .attributes = attributes},
              resized(self, tensor, &(irg_shape){1, {count_of(self, positions)}}));
  return rw_reshape(self, found, &rw_type_of(self, positions)->shape);
}

// The positions are distinct.
static irg_value scatter(rw_state *self, irg_value tensor, irg_value positions, irg_value updates) {
  irg_module *module = self->builder->module;
  const irg_attribute attributes[] = {
      irg_module_integer(module, IRG_ATTR_INSERTED_WINDOW_DIMS, 0),
      irg_module_integer(module, IRG_ATTR_SCATTER_DIMS_TO_OPERAND, 0),
      irg_module_integer(module, IRG_ATTR_INDEX_VECTOR_DIM, 1),
      irg_module_integer(module, IRG_ATTR_UNIQUE_INDICES, true)};
  irg_value pair[2];
  for (int i = 0; i < 2; i++)
    pair[i] = irg_builder_value(self->builder, resized(self, tensor, &(irg_shape){0}));
  irg_builder_open_region(self->builder);
  irg_region body = irg_builder_close_region(self->builder, pair, 2, &pair[1], 1);
  irg_value row = as_row(self, tensor);
  irg_value column = as_column(self, positions);
  irg_value written =
      rw_emit(self,
              (irg_op){IRG_OP_SCATTER, IRG_OPERANDS(row, column, as_row(self, updates)),
                       .attribute_count = IRG_COUNT_OF(attributes), .attributes = attributes,
                       .region_count = 1, .regions = &body},
              rw_type_of(self, row));
  return rw_reshape(self, written, &rw_type_of(self, tensor)->shape);
}

// A strided window of an operand.
typedef struct {
  rw_layout loops;  // Of the dimensions that follow one.
  irg_shape spans, sizes;
  int64_t leads[IRG_MAX_RANK];  // From the first iteration's index to the lowest.
  int64_t strides[IRG_MAX_RANK];
  int64_t reversed[IRG_MAX_RANK];
  int reversed_count;
} window;

static bool find_window(const rw_state *self, irg_affine_map map, window *out) {
  *out = (window){0};
  irg_loop_set seen = 0;
  for (int d = 0; d < map.rank; d++) {
    irg_loop_set free_loops = irg_affine_row_loops(map, d) & ~self->counted;
    IRG_TRY(__builtin_popcount(free_loops) <= 1 && !(free_loops & seen));
    seen |= free_loops;
    int64_t size = 1;
    int64_t step = 1;
    if (free_loops) {
      int loop = __builtin_ctz(free_loops);
      out->loops.loops[out->loops.count++] = loop;
      size = self->loops.dims[loop];
      if (size > 1) step = irg_affine_row(map, d)[loop];
    }
    if (step < 0) out->reversed[out->reversed_count++] = d;
    out->leads[d] = step < 0 ? step * (size - 1) : 0;
    out->strides[d] = step < 0 ? -step : step;
    irg_shape_append(&out->sizes, size);
    irg_shape_append(&out->spans, out->strides[d] * (size - 1) + 1);
  }
  return true;
}

static irg_value cut_window(rw_state *self, irg_value value, irg_affine_map map,
                            const window *part) {
  int64_t starts[IRG_MAX_RANK] = {0};
  int64_t limits[IRG_MAX_RANK] = {0};
  bool moves = irg_affine_loops(map) & self->counted;
  if (moves) {
    irg_value operands[1 + IRG_MAX_RANK] = {value};
    for (int d = 0; d < map.rank; d++) operands[1 + d] = rw_row_start(self, map, d, part->leads[d]);
    irg_attribute sizes = list(self, IRG_ATTR_SLICE_SIZES, part->spans.dims, map.rank);
    value = rw_emit(self,
                    (irg_op){IRG_OP_DYNAMIC_SLICE, .operand_count = 1 + map.rank,
                             .attribute_count = 1, .operands = operands, .attributes = &sizes},
                    resized(self, value, &part->spans));
  }
  if (irg_shape_equal(&rw_type_of(self, value)->shape, &part->sizes)) return value;
  for (int d = 0; d < map.rank; d++) {
    starts[d] = moves ? 0 : irg_affine_row(map, d)[map.loop_count] + part->leads[d];
    limits[d] = starts[d] + part->spans.dims[d];
  }
  const irg_attribute bounds[] = {list(self, IRG_ATTR_START_INDICES, starts, map.rank),
                                  list(self, IRG_ATTR_LIMIT_INDICES, limits, map.rank),
                                  list(self, IRG_ATTR_STRIDES, part->strides, map.rank)};
  return rw_emit(
      self, (irg_op){IRG_OP_SLICE, IRG_OPERANDS(value), .attribute_count = 3, .attributes = bounds},
      resized(self, value, &part->sizes));
}

irg_value rw_operand_over(rw_state *self, int operand, const rw_layout *order) {
  irg_value value = self->op->operands[operand];
  irg_affine_map map = rw_map(self, operand);
  window part;
  if (!find_window(self, map, &part)) {
    rw_layout own = rw_layout_of(irg_affine_loops(map) & ~self->counted, 0, 0);
    return rw_spread(self, rw_gather(self, value, positions_over(self, operand, &own)), own, order);
  }
  value = cut_window(self, value, map, &part);
  if (part.reversed_count) {
    irg_attribute along = list(self, IRG_ATTR_DIMENSIONS, part.reversed, part.reversed_count);
    value = rw_emit(
        self,
        (irg_op){IRG_OP_REVERSE, IRG_OPERANDS(value), .attribute_count = 1, .attributes = &along},
        rw_type_of(self, value));
  }
  if (part.loops.count < map.rank)
    value = rw_reshape(self, value, &rw_type_over(self, IRG_I64, &part.loops)->shape);
  return rw_spread(self, value, part.loops, order);
}

void rw_give(rw_state *self, int result, irg_value value, rw_layout order) {
  irg_value number = self->op->first_result + result;
  const irg_type *type = rw_type_of(self, number);
  int operand = rw_input_count(self) + result;
  window part;
  value = rw_convert(self, value, type->element);
  if (find_window(self, rw_map(self, operand), &part) && !part.reversed_count &&
      irg_shape_equal(&part.sizes, &type->shape)) {
    value = rw_spread(self, value, order, &part.loops);
    if (part.loops.count < type->shape.rank) rw_reshape(self, value, &type->shape);
  } else {
    scatter(self, self->op->operands[operand], positions_over(self, operand, &order), value);
  }
  rw_renumber(self, number);
}
