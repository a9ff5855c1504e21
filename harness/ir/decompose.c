#include "ir/decompose.h"

#include <math.h>

#include "ir/builder.h"
#include "ir/structured.h"
#include "ir/verify.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

// The loop that each dimension of a tensor is.
typedef struct {
  int count;
  int64_t loops[IRG_MAX_RANK];
} layout;

typedef struct {
  irg_builder builder;
  const irg_function *function;
  irg_value *whole;  // By scalar of a region: 1 more than the tensor that stands for it.
  const irg_op *op;
  irg_shape loops;
  bool for_iree;
  bool failed;  // To allocate a constant. The function then stays as it was.
} rewriter;

static layout layout_of(irg_loop_set first, irg_loop_set second, irg_loop_set third) {
  layout order = {0};
  order.count = irg_loops_append(first, order.loops, 0);
  order.count = irg_loops_append(second, order.loops, order.count);
  order.count = irg_loops_append(third, order.loops, order.count);
  return order;
}

static layout operand_layout(const rewriter *self, int operand) {
  irg_affine_map map = irg_op_map(self->function, self->op, operand);
  layout order = {.count = map.rank};
  for (int d = 0; d < map.rank; d++) order.loops[d] = irg_affine_plain_loop(map, d);
  return order;
}

static const irg_type *type_of(const rewriter *self, irg_value value) {
  return irg_builder_type(&self->builder, value);
}

static const irg_type *type_over(rewriter *self, irg_element element, const layout *order) {
  irg_shape shape = {0};
  for (int d = 0; d < order->count; d++)
    irg_shape_append(&shape, self->loops.dims[order->loops[d]]);
  return irg_module_tensor_type(self->builder.module, element, &shape);
}

// Where the loops of `part` are in `order`.
static irg_attribute places(rewriter *self, irg_key key, layout part, const layout *order) {
  for (int d = 0; d < part.count; d++)
    part.loops[d] = irg_list_find((irg_list){order->count, order->loops}, part.loops[d]);
  return irg_module_list(self->builder.module, key, part.loops, part.count);
}

static irg_value emit(rewriter *self, irg_op op, const irg_type *type) {
  op.location = self->op->location;
  op.result_count = 1;
  return irg_builder_add(&self->builder, &op, &type);
}

#define OPERANDS(...)                           \
  .operands = (const irg_value[]){__VA_ARGS__}, \
  .operand_count = IRG_COUNT_OF(((const irg_value[]){__VA_ARGS__}))

static irg_value binary(rewriter *self, irg_opcode opcode, irg_value lhs, irg_value rhs) {
  return emit(self, (irg_op){opcode, OPERANDS(lhs, rhs)}, type_of(self, lhs));
}

static irg_value convert(rewriter *self, irg_value value, irg_element element) {
  const irg_type *type = type_of(self, value);
  if (type->element == element) return value;
  return emit(self, (irg_op){IRG_OP_CONVERT, OPERANDS(value)},
              irg_module_tensor_type(self->builder.module, element, &type->shape));
}

// A float gets `real`, and any other type `integer`.
static irg_value constant(rewriter *self, const irg_type *type, double real, uint64_t integer) {
  irg_error error;
  irg_tensor *scalar = irg_tensor_zeros(type->element, &(irg_shape){0}, &error);
  self->failed |= !scalar;
  if (!scalar) return self->op->operands[0];
  irg_module_keep(self->builder.module, scalar);
  if (irg_element_is(type->element, IRG_KIND_INEXACT)) {
    irg_tensor_store_reals(scalar, 0, 1, &real);
  } else {
    irg_tensor_store_integers(scalar, 0, 1, &integer);
  }
  irg_attribute value = {.key = IRG_ATTR_VALUE, .tensor = scalar};
  return emit(self, (irg_op){IRG_OP_CONSTANT, .attribute_count = 1, .attributes = &value}, type);
}

static irg_value identity(rewriter *self, irg_opcode opcode, const irg_type *type) {
  irg_element element = type->element;
  bool is_float = irg_element_is(element, IRG_KIND_INEXACT);
  bool is_finite = irg_element_is(element, IRG_KIND_FLOAT) &&
                   irg_elements[element].specials != IRG_SPECIALS_IEEE;
  double top = is_finite ? irg_float_largest(element) : INFINITY;
  switch (opcode) {
    case IRG_OP_MAXIMUM: return constant(self, type, -top, is_float ? 0 : irg_element_min(element));
    case IRG_OP_MINIMUM: return constant(self, type, top, is_float ? 0 : irg_element_max(element));
    case IRG_OP_MULTIPLY: return constant(self, type, 1, 1);
    case IRG_OP_AND: return constant(self, type, 0, UINT64_MAX);
    default: return constant(self, type, 0, 0);
  }
}

// `number` is not negative.
static irg_value with_number(rewriter *self, irg_opcode opcode, irg_value value, double number) {
  return binary(self, opcode, value,
                constant(self, type_of(self, value), number, (uint64_t)number));
}

static irg_value spread(rewriter *self, irg_value value, layout from, const layout *to) {
  irg_attribute dimensions = places(self, IRG_ATTR_BROADCAST_DIMENSIONS, from, to);
  return emit(self,
              (irg_op){IRG_OP_BROADCAST_IN_DIM, OPERANDS(value), .attribute_count = 1,
                       .attributes = &dimensions},
              type_over(self, type_of(self, value)->element, to));
}

static irg_value operand_over(rewriter *self, int operand, const layout *order) {
  return spread(self, self->op->operands[operand], operand_layout(self, operand), order);
}

// The op that makes a result takes over its number, so that its users need no change.
static void give(rewriter *self, int result, irg_value value, layout order) {
  irg_value number = self->op->first_result + result;
  layout declared = operand_layout(self, self->op->operand_count - self->op->result_count + result);
  spread(self, convert(self, value, type_of(self, number)->element), order, &declared);
  irg_op_vector *ops = &self->builder.open.items[self->builder.open.count - 1];
  ops->items[ops->count - 1].first_result = number;
}

// `initial` is a scalar. The loops of `kept` come in `order` as they do there.
static irg_value reduce(rewriter *self, irg_opcode opcode, irg_value value, irg_value initial,
                        const layout *order, const layout *kept) {
  layout reduced = {0};
  for (int d = 0; d < order->count; d++) {
    if (!irg_list_has((irg_list){kept->count, kept->loops}, order->loops[d]))
      reduced.loops[reduced.count++] = order->loops[d];
  }
  irg_value pair[2];
  for (int i = 0; i < 2; i++) pair[i] = irg_builder_value(&self->builder, type_of(self, initial));
  irg_builder_open_region(&self->builder);
  irg_value combined = binary(self, opcode, pair[0], pair[1]);
  irg_region body = irg_builder_close_region(&self->builder, pair, 2, &combined, 1);
  irg_attribute dimensions = places(self, IRG_ATTR_DIMENSIONS, reduced, order);
  return emit(self,
              (irg_op){IRG_OP_REDUCE, OPERANDS(value, initial), .attribute_count = 1,
                       .attributes = &dimensions, .region_count = 1, .regions = &body},
              type_over(self, type_of(self, value)->element, kept));
}

static irg_value whole_of(rewriter *self, irg_value scalar, const layout *order) {
  return self->whole[scalar] ? self->whole[scalar] - 1 : spread(self, scalar, (layout){0}, order);
}

// Runs the first ops of the region on whole tensors. Its parameters have theirs already.
static void vectorize(rewriter *self, int op_count, const layout *order) {
  for (int i = 0; i < op_count; i++) {
    irg_op op = self->op->regions->ops[i];
    irg_value operands[3];
    for (int k = 0; k < op.operand_count; k++) operands[k] = whole_of(self, op.operands[k], order);
    op.operands = operands;
    self->whole[op.first_result] =
        1 + emit(self, op, type_over(self, type_of(self, op.first_result)->element, order));
  }
}

static void decompose_generic(rewriter *self) {
  const irg_op *op = self->op;
  const irg_region *region = op->regions;
  irg_loop_set parallel = irg_affine_loops(irg_op_map(self->function, op, op->operand_count - 1));
  layout all = layout_of(parallel, ((1U << self->loops.rank) - 1) & ~parallel, 0);
  layout kept = layout_of(parallel, 0, 0);
  bool reduces = kept.count < all.count;
  for (int i = 0; i < op->operand_count - reduces; i++)
    self->whole[region->parameters[i]] = 1 + operand_over(self, i, &all);
  vectorize(self, region->op_count - reduces, &all);
  for (int i = 0; i < op->result_count && !reduces; i++)
    give(self, i, whole_of(self, region->yields[i], &all), all);
  if (!reduces) return;

  irg_value term = 0;
  irg_opcode opcode = irg_generic_combiner(region, &term)->opcode;
  irg_value total = reduce(self, opcode, whole_of(self, term, &all),
                           identity(self, opcode, type_of(self, term)), &all, &kept);
  give(self, 0, binary(self, opcode, operand_over(self, op->operand_count - 1, &kept), total),
       kept);
}

// Both have the batch first, and `summed` somewhere behind it.
static irg_value multiply(rewriter *self, const irg_value factors[2], const layout orders[2],
                          irg_loop_set batch, irg_loop_set summed, const layout *result) {
  const irg_attribute attributes[] = {
      places(self, IRG_ATTR_LHS_BATCHING, layout_of(batch, 0, 0), &orders[0]),
      places(self, IRG_ATTR_RHS_BATCHING, layout_of(batch, 0, 0), &orders[1]),
      places(self, IRG_ATTR_LHS_CONTRACTING, layout_of(summed, 0, 0), &orders[0]),
      places(self, IRG_ATTR_RHS_CONTRACTING, layout_of(summed, 0, 0), &orders[1])};
  return emit(self,
              (irg_op){IRG_OP_DOT_GENERAL, OPERANDS(factors[0], factors[1]),
                       .attribute_count = IRG_COUNT_OF(attributes), .attributes = attributes},
              type_over(self, type_of(self, factors[0])->element, result));
}

static irg_value apply_score_region(rewriter *self, irg_value scores, const layout *order) {
  const irg_region *region = self->op->regions;
  irg_list indices = irg_op_list(self->op, IRG_ATTR_SCORE_INDICES);
  self->whole[region->parameters[0]] =
      1 + convert(self, scores, type_of(self, region->parameters[0])->element);
  for (int i = 0; i < indices.count; i++) {
    irg_attribute dimension =
        irg_module_integer(self->builder.module, IRG_ATTR_IOTA_DIMENSION, indices.items[i]);
    self->whole[region->parameters[1 + i]] =
        1 + emit(self, (irg_op){IRG_OP_IOTA, .attribute_count = 1, .attributes = &dimension},
                 type_over(self, IRG_I64, order));
  }
  vectorize(self, region->op_count, order);
  return convert(self, whole_of(self, region->yields[0], order), type_of(self, scores)->element);
}

static irg_value mask_bias(rewriter *self, const irg_type *scores, double unit,
                           const layout *order) {
  irg_value mask = operand_over(self, IRG_MASK, order);
  if (irg_element_is(type_of(self, mask)->element, IRG_KIND_FLOAT))
    return with_number(self, IRG_OP_MULTIPLY, convert(self, mask, scores->element), unit);
  irg_value keeps = convert(self, with_number(self, IRG_OP_AND, mask, 1), IRG_BOOL);
  irg_value zeros = constant(self, scores, 0, 0);
  irg_value hidden = constant(self, scores, -INFINITY, 0);
  return emit(self, (irg_op){IRG_OP_SELECT, OPERANDS(keeps, zeros, hidden)}, scores);
}

static irg_value find_scores(rewriter *self, const irg_attention *form, irg_element element,
                             const layout *order) {
  const layout orders[] = {layout_of(form->batch, form->queries, form->depth),
                           layout_of(form->batch, form->keys, form->depth)};
  irg_value factors[2];
  for (int i = 0; i < 2; i++)
    factors[i] = convert(self, operand_over(self, i, &orders[i]), element);
  irg_value scores = multiply(self, factors, orders, form->batch, form->depth, order);
  irg_value scale = convert(self, self->op->operands[IRG_SCALE], element);
  scale = spread(self, with_number(self, IRG_OP_MULTIPLY, scale, form->unit), (layout){0}, order);
  if (!form->scales_last) scores = binary(self, IRG_OP_MULTIPLY, scores, scale);
  scores = apply_score_region(self, scores, order);
  if (form->scales_last) scores = binary(self, IRG_OP_MULTIPLY, scores, scale);
  if (!form->has_mask) return scores;
  return binary(self, IRG_OP_ADD, scores,
                mask_bias(self, type_of(self, scores), form->unit, order));
}

static irg_value weigh(rewriter *self, irg_value scores, irg_value maxima, double unit) {
  irg_value below =
      with_number(self, IRG_OP_DIVIDE, binary(self, IRG_OP_SUBTRACT, scores, maxima), unit);
  return emit(self, (irg_op){IRG_OP_EXPONENTIAL, OPERANDS(below)}, type_of(self, below));
}

static void decompose_attention(rewriter *self) {
  irg_attention form = irg_op_attention(self->function, self->op);
  irg_element element = IRG_F32;
  for (int i = 0; i < self->op->operand_count; i++) {
    if (i != IRG_SCALE && type_of(self, self->op->operands[i])->element == IRG_F64)
      element = IRG_F64;
  }
  const layout rows = layout_of(form.batch, form.queries, 0);
  const layout outputs = layout_of(form.batch, form.queries, form.values);
  const layout orders[] = {layout_of(form.batch, form.queries, form.keys),
                           layout_of(form.batch, form.keys, form.values)};
  const irg_type *scalar = type_over(self, element, &(layout){0});
  irg_value earlier[3] = {0};
  for (int i = 0; form.is_online && i < 3; i++)
    earlier[i] = convert(self, operand_over(self, form.output + i, i ? &rows : &outputs), element);

  irg_value scores = find_scores(self, &form, element, orders);
  irg_value maxima =
      reduce(self, IRG_OP_MAXIMUM, scores, identity(self, IRG_OP_MAXIMUM, scalar), orders, &rows);
  if (form.is_online) maxima = binary(self, IRG_OP_MAXIMUM, maxima, earlier[1]);
  irg_value factors[2] = {weigh(self, scores, spread(self, maxima, rows, orders), form.unit)};
  factors[1] = convert(self, operand_over(self, IRG_VALUE, &orders[1]), element);
  irg_value sums =
      reduce(self, IRG_OP_ADD, factors[0], identity(self, IRG_OP_ADD, scalar), orders, &rows);
  irg_value weighted = multiply(self, factors, orders, form.batch, form.keys, &outputs);
  if (!form.is_online) {
    give(self, 0, binary(self, IRG_OP_DIVIDE, weighted, spread(self, sums, rows, &outputs)),
         outputs);
    return;
  }
  irg_value decay = weigh(self, earlier[1], maxima, form.unit);
  irg_value carried =
      binary(self, IRG_OP_MULTIPLY, earlier[0], spread(self, decay, rows, &outputs));
  give(self, 0, binary(self, IRG_OP_ADD, weighted, carried), outputs);
  give(self, 1, maxima, rows);
  give(self, 2, binary(self, IRG_OP_ADD, sums, binary(self, IRG_OP_MULTIPLY, earlier[2], decay)),
       rows);
}

static bool can_decompose(const irg_function *function, const irg_op *op) {
  IRG_TRY(irg_op_attribute(op, IRG_ATTR_INDEXING_MAPS) && !irg_op_is_dynamic(function, op));
  for (int i = 0; i < op->operand_count; i++)
    IRG_TRY(irg_affine_is_projection(irg_op_map(function, op, i)));
  for (int i = 0; i < op->regions->op_count; i++) {
    const irg_op *inner = &op->regions->ops[i];
    IRG_TRY((irg_opcode_has(inner->opcode, IRG_TRAIT_ELEMENTWISE) ||
             (inner->opcode == IRG_OP_CONSTANT && inner->attribute_count)) &&
            function->types[inner->first_result]->shape.rank == 0);
  }
  irg_value term = 0;
  return op->opcode != IRG_OP_GENERIC || irg_generic_combiner(op->regions, &term) ||
         irg_op_map(function, op, op->operand_count - 1).rank == irg_op_loop_count(op);
}

static bool is_plain_attention(const irg_op *op) {
  return op->opcode == IRG_OP_ATTENTION && op->regions->op_count == 0 &&
         op->regions->parameter_count == 1 && op->regions->yields[0] == op->regions->parameters[0];
}

static irg_region rewrite(rewriter *self, const irg_region *region) {
  irg_builder *builder = &self->builder;
  irg_builder_open_region(builder);
  for (const irg_op *op = region->ops; op < region->ops + region->op_count; op++) {
    if (can_decompose(self->function, op) && !(self->for_iree && is_plain_attention(op))) {
      self->op = op;
      for (int i = 0; i < op->operand_count; i++) {
        irg_affine_find_sizes(irg_op_map(self->function, op, i),
                              &type_of(self, op->operands[i])->shape, &self->loops);
      }
      (op->opcode == IRG_OP_GENERIC ? decompose_generic : decompose_attention)(self);
      continue;
    }
    irg_op copy = *op;
    irg_region *regions = IRG_ARENA_NEW(&builder->module->arena, irg_region, op->region_count);
    for (int r = 0; r < op->region_count; r++) regions[r] = rewrite(self, &op->regions[r]);
    copy.regions = regions;
    IRG_PUSH(builder->open.items[builder->open.count - 1], copy);
  }
  return irg_builder_close_region(builder, region->parameters, region->parameter_count,
                                  region->yields, region->yield_count);
}

static void decompose(irg_module *module, irg_function *function, bool for_iree) {
  rewriter self = {.builder.module = module,
                   .function = function,
                   .for_iree = for_iree,
                   .whole = IRG_NEW(irg_value, function->value_count)};
  for (int v = 0; v < function->value_count; v++)
    irg_builder_value(&self.builder, function->types[v]);
  irg_region body = rewrite(&self, &function->body);
  if (!self.failed) irg_builder_finish(&self.builder, body, function);
  irg_builder_discard(&self.builder);
  free(self.whole);
}

void irg_decompose_structured_ops(irg_module *module, irg_function *function) {
  decompose(module, function, false);
}

static bool is_stablehlo(const irg_op *op, void *error) {
  irg_view name = irg_view_of(irg_ops[op->opcode].name);
  if (irg_view_among(irg_view_split(&name, '.'), "stablehlo chlo")) return true;
  irg_unsupported(error, "%s has no form in StableHLO",
                  op->opcode == IRG_OP_PROCESS_GRID ? "a program of several processes"
                                                    : irg_ops[op->opcode].name);
  return irg_fail_at(error, op->location);
}

// Extraction drops casts between static and dynamic sizes, but a barrier's types must be equal.
static bool match_barrier_types(const irg_op *op, void *context) {
  const irg_type **types = context;
  for (int i = 0; op->opcode == IRG_OP_OPTIMIZATION_BARRIER && i < op->result_count; i++) {
    types[op->first_result + i] = types[op->operands[i]];
  }
  return true;
}

static bool suits_iree(const irg_op *op, void *error) {
  return is_plain_attention(op) || is_stablehlo(op, error);
}

bool irg_make_stablehlo(irg_module *module, irg_function *function, bool for_iree,
                        irg_error *error) {
  const irg_type **types = IRG_ARENA_COPY(&module->arena, function->types, function->value_count);
  irg_region_walk(&function->body, match_barrier_types, types);
  function->types = types;
  decompose(module, function, for_iree);
  return irg_region_walk(&function->body, for_iree ? suits_iree : is_stablehlo, error);
}
