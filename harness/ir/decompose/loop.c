// Some of an op's loops as one `while`, whose counter has their indices as its digits.
#include "ir/decompose/rewriter.h"

static irg_value size_of_loop(rw_state *self, int64_t loop) {
  for (int i = 0; self->loops.dims[loop] == IRG_DYNAMIC && i < self->op->operand_count; i++) {
    irg_affine_map map = rw_map(self, i);
    for (int d = 0; d < map.rank; d++) {
      if (irg_affine_plain_loop(map, d) != loop) continue;
      irg_attribute along = irg_module_integer(self->builder->module, IRG_ATTR_DIMENSION, d);
      irg_value size =
          rw_emit(self,
                  (irg_op){IRG_OP_GET_DIMENSION_SIZE, IRG_OPERANDS(self->op->operands[i]),
                           .attribute_count = 1, .attributes = &along},
                  rw_type_over(self, IRG_I32, &(rw_layout){0}));
      return rw_convert(self, size, IRG_I64);
    }
  }
  return rw_index(self, self->loops.dims[loop]);
}

static irg_value is_below(rw_state *self, irg_value value, irg_value limit) {
  irg_attribute direction = irg_module_integer(self->builder->module, IRG_ATTR_DIRECTION, IRG_LT);
  return rw_emit(self,
                 (irg_op){IRG_OP_COMPARE, IRG_OPERANDS(value, limit), .attribute_count = 1,
                          .attributes = &direction},
                 rw_type_over(self, IRG_BOOL, &(rw_layout){0}));
}

static void set_counters(rw_state *self, const rw_layout *order, const irg_value *sizes,
                         irg_value number) {
  for (int d = order->count - 1; d > 0; d--) {
    self->counters[order->loops[d]] = rw_binary(self, IRG_OP_REMAINDER, number, sizes[d]);
    number = rw_binary(self, IRG_OP_DIVIDE, number, sizes[d]);
  }
  self->counters[order->loops[0]] = number;
}

void rw_count_through(rw_state *self, irg_loop_set loops, rw_trip *trip, irg_value *carried) {
  if (!loops) {
    trip(self, carried);
    return;
  }
  irg_builder *builder = self->builder;
  irg_arena *arena = &builder->module->arena;
  rw_layout order = rw_layout_of(loops, 0, 0);
  irg_value sizes[IRG_MAX_RANK] = {0};
  irg_value trips = sizes[0] = size_of_loop(self, order.loops[0]);
  for (int d = 1; d < order.count; d++) {
    sizes[d] = size_of_loop(self, order.loops[d]);
    trips = rw_binary(self, IRG_OP_MULTIPLY, trips, sizes[d]);
  }
  int count = 1 + self->op->result_count;
  const irg_type **types = IRG_ARENA_NEW(arena, const irg_type *, count);
  irg_value *initial = IRG_ARENA_NEW(arena, irg_value, count);
  irg_value *state = IRG_ARENA_NEW(arena, irg_value, count);
  for (int i = 0; i < count; i++) {
    initial[i] = i ? carried[i - 1] : rw_index(self, 0);
    state[i] = irg_builder_value(builder, types[i] = rw_type_of(self, initial[i]));
  }
  irg_builder_open_region(builder);
  irg_value proceeds = is_below(self, state[0], trips);
  irg_region regions[2] = {irg_builder_close_region(builder, state, count, &proceeds, 1)};

  for (int i = 0; i < count; i++) state[i] = irg_builder_value(builder, types[i]);
  irg_value *next = IRG_ARENA_COPY(arena, state, count);
  irg_builder_open_region(builder);
  set_counters(self, &order, sizes, state[0]);
  self->counted = loops;
  trip(self, next + 1);
  self->counted = 0;
  next[0] = rw_with_number(self, IRG_OP_ADD, state[0], 1);
  regions[1] = irg_builder_close_region(builder, state, count, next, count);

  irg_op op = {IRG_OP_WHILE,        self->op->location, count, count, .region_count = 2,
               .operands = initial, .regions = regions};
  irg_value first = irg_builder_add(builder, &op, types);
  for (int i = 1; i < count; i++) carried[i - 1] = first + i;
}
