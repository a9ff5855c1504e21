// Attention as two products and a softmax.
#include <math.h>

#include "ir/decompose/rewriter.h"

// Both have the batch first, and `summed` somewhere behind it.
static irg_value multiply(rw_state *self, const irg_value factors[2], const rw_layout orders[2],
                          irg_loop_set batch, irg_loop_set summed, const rw_layout *result) {
  const irg_attribute attributes[] = {
      rw_places(self, IRG_ATTR_LHS_BATCHING, rw_layout_of(batch, 0, 0), &orders[0]),
      rw_places(self, IRG_ATTR_RHS_BATCHING, rw_layout_of(batch, 0, 0), &orders[1]),
      rw_places(self, IRG_ATTR_LHS_CONTRACTING, rw_layout_of(summed, 0, 0), &orders[0]),
      rw_places(self, IRG_ATTR_RHS_CONTRACTING, rw_layout_of(summed, 0, 0), &orders[1])};
  return rw_emit(self,
                 (irg_op){IRG_OP_DOT_GENERAL, IRG_OPERANDS(factors[0], factors[1]),
                          .attribute_count = IRG_COUNT_OF(attributes), .attributes = attributes},
                 rw_type_over(self, rw_type_of(self, factors[0])->element, result));
}

static irg_value apply_score_region(rw_state *self, irg_value scores, const rw_layout *order) {
  const irg_region *region = self->op->regions;
  irg_list indices = irg_op_list(self->op, IRG_ATTR_SCORE_INDICES);
  self->whole[region->parameters[0]] =
      1 + rw_convert(self, scores, rw_type_of(self, region->parameters[0])->element);
  for (int i = 0; i < indices.count; i++) {
    irg_attribute dimension =
        irg_module_integer(self->builder->module, IRG_ATTR_IOTA_DIMENSION, indices.items[i]);
    self->whole[region->parameters[1 + i]] =
        1 + rw_emit(self, (irg_op){IRG_OP_IOTA, .attribute_count = 1, .attributes = &dimension},
                    rw_type_over(self, IRG_I64, order));
  }
  rw_vectorize(self, region->op_count, order);
  return rw_convert(self, rw_whole_of(self, region->yields[0], order),
                    rw_type_of(self, scores)->element);
}

static irg_value mask_bias(rw_state *self, const irg_type *scores, double unit,
                           const rw_layout *order) {
  irg_value mask = rw_operand_over(self, IRG_MASK, order);
  if (irg_element_is(rw_type_of(self, mask)->element, IRG_KIND_FLOAT))
    return rw_with_number(self, IRG_OP_MULTIPLY, rw_convert(self, mask, scores->element), unit);
  irg_value keeps = rw_convert(self, rw_with_number(self, IRG_OP_AND, mask, 1), IRG_BOOL);
  irg_value zeros = rw_constant(self, scores, 0, 0);
  irg_value hidden = rw_constant(self, scores, -INFINITY, 0);
  return rw_emit(self, (irg_op){IRG_OP_SELECT, IRG_OPERANDS(keeps, zeros, hidden)}, scores);
}

static irg_value find_scores(rw_state *self, const irg_attention *form, irg_element element,
                             const rw_layout *order) {
  const rw_layout orders[] = {rw_layout_of(form->batch, form->queries, form->depth),
                              rw_layout_of(form->batch, form->keys, form->depth)};
  irg_value factors[2];
  for (int i = 0; i < 2; i++)
    factors[i] = rw_convert(self, rw_operand_over(self, i, &orders[i]), element);
  irg_value scores = multiply(self, factors, orders, form->batch, form->depth, order);
  irg_value scale = rw_convert(self, self->op->operands[IRG_SCALE], element);
  scale = rw_spread(self, rw_with_number(self, IRG_OP_MULTIPLY, scale, form->unit), (rw_layout){0},
                    order);
  if (!form->scales_last) scores = rw_binary(self, IRG_OP_MULTIPLY, scores, scale);
  scores = apply_score_region(self, scores, order);
  if (form->scales_last) scores = rw_binary(self, IRG_OP_MULTIPLY, scores, scale);
  if (!form->has_mask) return scores;
  return rw_binary(self, IRG_OP_ADD, scores,
                   mask_bias(self, rw_type_of(self, scores), form->unit, order));
}

static irg_value weigh(rw_state *self, irg_value scores, irg_value maxima, double unit) {
  irg_value below =
      rw_with_number(self, IRG_OP_DIVIDE, rw_binary(self, IRG_OP_SUBTRACT, scores, maxima), unit);
  return rw_emit(self, (irg_op){IRG_OP_EXPONENTIAL, IRG_OPERANDS(below)}, rw_type_of(self, below));
}

void rw_decompose_attention(rw_state *self) {
  irg_attention form = irg_op_attention(self->function, self->op);
  irg_element element = IRG_F32;
  for (int i = 0; i < self->op->operand_count; i++) {
    if (i != IRG_SCALE && rw_type_of(self, self->op->operands[i])->element == IRG_F64)
      element = IRG_F64;
  }
  const rw_layout rows = rw_layout_of(form.batch, form.queries, 0);
  const rw_layout outputs = rw_layout_of(form.batch, form.queries, form.values);
  const rw_layout orders[] = {rw_layout_of(form.batch, form.queries, form.keys),
                              rw_layout_of(form.batch, form.keys, form.values)};
  const irg_type *scalar = rw_type_over(self, element, &(rw_layout){0});
  irg_value earlier[3] = {0};
  for (int i = 0; form.is_online && i < 3; i++)
    earlier[i] =
        rw_convert(self, rw_operand_over(self, form.output + i, i ? &rows : &outputs), element);

  irg_value scores = find_scores(self, &form, element, orders);
  irg_value maxima = rw_reduce(self, IRG_OP_MAXIMUM, scores,
                               rw_identity(self, IRG_OP_MAXIMUM, scalar), orders, &rows);
  if (form.is_online) maxima = rw_binary(self, IRG_OP_MAXIMUM, maxima, earlier[1]);
  irg_value factors[2] = {weigh(self, scores, rw_spread(self, maxima, rows, orders), form.unit)};
  factors[1] = rw_convert(self, rw_operand_over(self, IRG_VALUE, &orders[1]), element);
  irg_value sums =
      rw_reduce(self, IRG_OP_ADD, factors[0], rw_identity(self, IRG_OP_ADD, scalar), orders, &rows);
  irg_value weighted = multiply(self, factors, orders, form.batch, form.keys, &outputs);
  if (!form.is_online) {
    rw_give(self, 0,
            rw_binary(self, IRG_OP_DIVIDE, weighted, rw_spread(self, sums, rows, &outputs)),
            outputs);
    return;
  }
  irg_value decay = weigh(self, earlier[1], maxima, form.unit);
  irg_value carried =
      rw_binary(self, IRG_OP_MULTIPLY, earlier[0], rw_spread(self, decay, rows, &outputs));
  rw_give(self, 0, rw_binary(self, IRG_OP_ADD, weighted, carried), outputs);
  rw_give(self, 1, maxima, rows);
  rw_give(self, 2,
          rw_binary(self, IRG_OP_ADD, sums, rw_binary(self, IRG_OP_MULTIPLY, earlier[2], decay)),
          rows);
}
