// Instructions that StableHLO lacks, or gives another meaning.
#include "ir/geometry.h"
#include "read/hlo/parser.h"

static irg_value emit_like(hlo_parser *parser, irg_opcode opcode, const irg_value *operands,
                           int count, const irg_attribute *attribute, irg_element element,
                           const irg_shape *shape) {
  return hlo_emit(parser, opcode, operands, count, attribute,
                  irg_module_tensor_type(parser->module, element, shape));
}

// An array as it lies in memory.
typedef struct {
  int64_t order[IRG_MAX_RANK];  // Its dimensions, from the slowest to the fastest.
  irg_shape shape;              // In that order.
  irg_view tiles;
} placement;

// A layout lists dimensions from the fastest, and may go on with `:T(8,128)` and a memory space.
static bool find_placement(const irg_shape *shape, irg_view layout, placement *out) {
  irg_view order = irg_view_split(&layout, ':');
  *out = (placement){.shape.rank = shape->rank, .tiles = irg_view_split(&layout, 'S')};
  unsigned seen = 0;
  for (int place = shape->rank - 1; place >= 0; place--) {
    int64_t dimension = place;
    if (order.length) {
      irg_view item = irg_view_split(&order, ',');
      IRG_TRY(hlo_take_integer(&(mlir_cursor){item.data, item.data + item.length, item.data, 1},
                               &dimension));
    }
    IRG_TRY(dimension >= 0 && dimension < shape->rank && !(seen >> dimension & 1));
    seen |= 1U << dimension;
    out->order[place] = dimension;
    out->shape.dims[place] = shape->dims[dimension];
  }
  return true;
}

// Tiles shuffle the two fastest dimensions. If both sides do so alike, the shuffles cancel.
static bool tiles_cancel(const placement *from, const placement *to) {
  IRG_TRY(irg_view_equal(from->tiles, to->tiles));
  for (int back = 1; from->tiles.length && back <= 2; back++) {
    int64_t a = back <= from->shape.rank ? from->shape.dims[from->shape.rank - back] : 1;
    int64_t b = back <= to->shape.rank ? to->shape.dims[to->shape.rank - back] : 1;
    IRG_TRY(a == b);
  }
  return true;
}

static irg_value emit_transpose(hlo_parser *parser, irg_value value, const int64_t *order,
                                const irg_shape *shape) {
  bool moves = false;
  for (int d = 0; d < shape->rank; d++) moves |= order[d] != d;
  if (!moves) return value;
  irg_attribute permutation =
      irg_module_list(parser->module, IRG_ATTR_PERMUTATION, order, shape->rank);
  return emit_like(parser, IRG_OP_TRANSPOSE, &value, 1, &permutation,
                   irg_builder_type(&parser->builder, value)->element, shape);
}

// A bitcast keeps the bytes: bring the operand into its order in memory, reshape, and undo the
// result's.
bool hlo_lower_bitcast(hlo_parser *parser, irg_value *out_value) {
  IRG_TRY(hlo_require_arrays(parser, 1) && hlo_convert_attributes(parser, IRG_OP_RESHAPE));
  const irg_type *operand = hlo_operand_type(parser, 0);
  const irg_type *result = parser->shape.type;
  placement from;
  placement to;
  if (!find_placement(&operand->shape, parser->first_layout, &from) ||
      !find_placement(&result->shape, parser->shape.layout, &to)) {
    return hlo_fail(parser, "bitcast: a layout does not order its dimensions");
  }
  if (!tiles_cancel(&from, &to) ||
      irg_elements[operand->element].bits != irg_elements[result->element].bits) {
    return hlo_unsupported(
        parser, "a bitcast that changes the tiles or the width of elements is not supported");
  }
  irg_value value = emit_transpose(parser, parser->operands.items[0], from.order, &from.shape);
  value = emit_like(parser, IRG_OP_RESHAPE, &value, 1, NULL, operand->element, &to.shape);
  if (operand->element != result->element) {
    value = emit_like(parser, IRG_OP_BITCAST_CONVERT, &value, 1, NULL, result->element, &to.shape);
  }
  int64_t inverse[IRG_MAX_RANK] = {0};
  for (int d = 0; d < to.shape.rank; d++) inverse[to.order[d]] = d;
  *out_value = emit_transpose(parser, value, inverse, &result->shape);
  return true;
}

// How far the window reaches along an operand's dimension. What the verifier will refuse gives 1.
static int64_t window_size(const irg_indexing *numbers, const irg_shape *updates,
                           int64_t dimension) {
  if (irg_list_has(numbers->collapsed_dims, dimension)) return 1;
  int place = 0;
  for (int d = 0; d < dimension; d++) {
    place +=
        !irg_list_has(numbers->collapsed_dims, d) && !irg_list_has(numbers->operand_batching, d);
  }
  if (place >= numbers->window_dims.count) return 1;
  int64_t in_updates = numbers->window_dims.items[place];
  return in_updates >= 0 && in_updates < updates->rank ? updates->dims[in_updates] : 1;
}

// One number for each part of an index vector, spread over all the indices.
static bool emit_per_part(hlo_parser *parser, const int64_t *parts, const irg_indexing *numbers,
                          const irg_shape *indices, irg_value *out_value) {
  IRG_TRY(hlo_emit_vector(parser, parts, numbers->index_map.count, out_value));
  bool implicit = numbers->index_vector_dim == indices->rank;
  if (implicit)
    *out_value = emit_like(parser, IRG_OP_RESHAPE, out_value, 1, NULL, IRG_I64, &(irg_shape){0});
  irg_attribute along = irg_module_list(parser->module, IRG_ATTR_BROADCAST_DIMENSIONS,
                                        &numbers->index_vector_dim, !implicit);
  *out_value = emit_like(parser, IRG_OP_BROADCAST_IN_DIM, out_value, 1, &along, IRG_I64, indices);
  return true;
}

// Replaces each start outside [0, last] by `beyond`, from where none of its window lands.
static bool banish_overhangs(hlo_parser *parser, const irg_indexing *numbers, const int64_t *last,
                             const int64_t *beyond, irg_value *indices) {
  const irg_shape *shape = &irg_builder_type(&parser->builder, *indices)->shape;
  irg_value bounded[3];
  irg_value choice[3];
  IRG_TRY(emit_per_part(parser, (int64_t[IRG_MAX_RANK]){0}, numbers, shape, &bounded[0]) &&
          emit_per_part(parser, last, numbers, shape, &bounded[2]) &&
          emit_per_part(parser, beyond, numbers, shape, &choice[2]));
  choice[1] = bounded[1] = emit_like(parser, IRG_OP_CONVERT, indices, 1, NULL, IRG_I64, shape);
  irg_value pair[] = {bounded[1],
                      emit_like(parser, IRG_OP_CLAMP, bounded, 3, NULL, IRG_I64, shape)};
  irg_attribute equal = irg_module_integer(parser->module, IRG_ATTR_DIRECTION, IRG_EQ);
  choice[0] = emit_like(parser, IRG_OP_COMPARE, pair, 2, &equal, IRG_BOOL, shape);
  *indices = emit_like(parser, IRG_OP_SELECT, choice, 3, NULL, IRG_I64, shape);

  int kept = 0;  // The new indices may no longer be sorted.
  for (int i = 0; i < parser->converted.count; i++) {
    if (parser->converted.items[i].key != IRG_ATTR_INDICES_ARE_SORTED)
      parser->converted.items[kept++] = parser->converted.items[i];
  }
  parser->converted.count = kept;
  return true;
}

// HLO drops a whole window that is partly out of range, where StableHLO drops only that part.
bool hlo_lower_scatter(hlo_parser *parser, irg_value *out_value) {
  int count = parser->operands.count / 2;
  IRG_TRY(hlo_require_arrays(parser, 2 * IRG_MAX(count, 1) + 1) &&
          hlo_add_region(parser, "to_apply", true) &&
          hlo_convert_attributes(parser, IRG_OP_SCATTER));
  irg_indexing numbers =
      irg_op_indexing(&(irg_op){IRG_OP_SCATTER, .attribute_count = parser->converted.count,
                                .attributes = parser->converted.items});
  const irg_shape *operand = &hlo_operand_type(parser, 0)->shape;
  int64_t last[IRG_MAX_RANK];
  int64_t beyond[IRG_MAX_RANK];
  bool can_overhang = false;
  bool is_sound = numbers.index_map.count <= operand->rank;
  for (int i = 0; is_sound && i < numbers.index_map.count; i++) {
    int64_t dimension = numbers.index_map.items[i];
    is_sound = dimension >= 0 && dimension < operand->rank;
    if (!is_sound) break;
    int64_t size = window_size(&numbers, &hlo_operand_type(parser, count + 1)->shape, dimension);
    beyond[i] = operand->dims[dimension];
    last[i] = beyond[i] - size;
    can_overhang |= size != 1;
  }
  if (is_sound && can_overhang) {
    if (!irg_shape_is_static(operand) ||
        !irg_shape_is_static(&hlo_operand_type(parser, count + 1)->shape)) {
      return hlo_unsupported(parser, "a scatter of windows with dynamic sizes is not supported");
    }
    IRG_TRY(banish_overhangs(parser, &numbers, last, beyond, &parser->operands.items[count]));
  }
  return hlo_finish_op(parser, IRG_OP_SCATTER, out_value);
}

// The smallest elements are the largest once the order is mirrored, which loses nothing.
bool hlo_lower_top_k(hlo_parser *parser, irg_value *out_value) {
  const irg_type *result = parser->shape.type;
  IRG_TRY(hlo_require_arrays(parser, 1));
  if (result->member_count != 2 || result->members[0]->shape.rank == 0)
    return hlo_fail(parser, "topk: must give two arrays");
  const irg_type *values = result->members[0];
  irg_view text;
  bool smallest = hlo_take_attribute(parser, "largest", &text) && irg_view_is(text, "false");
  hlo_take_attribute(parser, "is_stable", &text);
  IRG_TRY(hlo_convert_attributes(parser, IRG_OP_TOP_K));
  hlo_set_default(parser, IRG_ATTR_K, values->shape.dims[values->shape.rank - 1]);
  if (!smallest) return hlo_finish_op(parser, IRG_OP_TOP_K, out_value);

  irg_opcode mirror = irg_element_is(values->element, IRG_KIND_FLOAT) ? IRG_OP_NEGATE : IRG_OP_NOT;
  parser->operands.items[0] =
      hlo_emit(parser, mirror, parser->operands.items, 1, NULL, hlo_operand_type(parser, 0));
  irg_value found = 0;
  irg_value members[2];
  IRG_TRY(hlo_finish_op(parser, IRG_OP_TOP_K, &found));
  for (int i = 0; i < 2; i++) {
    irg_attribute index = irg_module_integer(parser->module, IRG_ATTR_INDEX, i);
    members[i] = hlo_emit(parser, IRG_OP_GET_TUPLE_ELEMENT, &found, 1, &index, result->members[i]);
  }
  members[0] = hlo_emit(parser, mirror, members, 1, NULL, values);
  *out_value = hlo_emit(parser, IRG_OP_TUPLE, members, 2, NULL, result);
  return true;
}
