// linalg.generic and attention.
#include <math.h>

#include "backends/hip/ops/ops.h"
#include "ir/structured.h"

// Some of an op's loops, in the order in which a view has them.
typedef struct {
  int64_t loops[IRG_MAX_RANK];
  irg_shape shape;
} nest;

static irg_affine_map map_of(const hip_op *op, int operand) {
  return irg_op_map(op->scope->function, op->source, operand);
}

static nest nest_of(const hip_op *op, irg_loop_set first, irg_loop_set second, irg_loop_set third) {
  irg_shape sizes = {0};
  for (int i = 0; i < op->source->operand_count; i++) {
    irg_affine_find_sizes(map_of(op, i), &op->operands[i].shape, &sizes);
  }
  nest result = {0};
  int count = irg_loops_append(second, result.loops, irg_loops_append(first, result.loops, 0));
  count = irg_loops_append(third, result.loops, count);
  for (int d = 0; d < count; d++) irg_shape_append(&result.shape, sizes.dims[result.loops[d]]);
  return result;
}

// `view`, which has the shape of an operand, with a dimension for each loop of the nest.
static hip_view over_loops(const hip_op *op, int operand, hip_view view, const nest *loops) {
  int64_t strides[IRG_MAX_RANK];
  view.offset += irg_affine_strides(map_of(op, operand), view.strides, strides);
  view.shape = loops->shape;
  for (int d = 0; d < view.shape.rank; d++) view.strides[d] = strides[loops->loops[d]];
  return view;
}

// The reverse, for an output whose map only orders the loops.
static hip_view as_output(const hip_op *op, int operand, hip_view view, const nest *loops) {
  irg_affine_map map = map_of(op, operand);
  int64_t order[IRG_MAX_RANK];
  for (int d = 0; d < map.rank; d++) {
    order[d] = irg_list_find((irg_list){map.rank, loops->loops}, irg_affine_plain_loop(map, d));
  }
  return hip_view_transpose(&view, order);
}

// For a body that folds a term into its one result by an op of the reduce kernel.
static hip_view combine(const hip_op *op, hip_operation operation, irg_value term, const nest *all,
                        hip_view initial) {
  hip_view terms = hip_view_broadcast(&op->scope->values[term], &all->shape, NULL);
  return hip_binary(op->plan, operation, initial,
                    hip_reduce(op->plan, operation, terms, initial.shape.rank, NULL));
}

void hip_lower_generic(const hip_op *op) {
  const irg_op *source = op->source;
  int first_output = source->operand_count - source->result_count;
  irg_loop_set every = (1U << irg_op_loop_count(source)) - 1,
               parallel = irg_affine_loops(map_of(op, first_output));
  irg_value term = 0;
  const irg_op *combiner = parallel == every ? NULL : irg_generic_combiner(source->regions, &term);
  hip_operation operation = HIP_ADD;
  bool is_known =
      parallel == every || (combiner && hip_find_combiner(combiner->opcode, &operation));
  for (int i = first_output; i < source->operand_count; i++)
    is_known &=
        irg_affine_is_projection(map_of(op, i)) && irg_affine_loops(map_of(op, i)) == parallel;
  if (!is_known) {
    hip_refuse(op->plan, "with such a reduction, or an output map that is no permutation");
    return;
  }
  nest all = nest_of(op, parallel, every & ~parallel, 0), kept = nest_of(op, parallel, 0, 0);
  hip_view *arguments = IRG_NEW(hip_view, source->operand_count);
  for (int i = 0; i < source->operand_count; i++)
    arguments[i] = over_loops(op, i, op->operands[i], &all);
  hip_apply_region(op->scope, source->regions, arguments, op->results);
  free(arguments);
  if (combiner && !op->plan->failed)
    *op->results = combine(op, operation, term, &all,
                           over_loops(op, first_output, op->operands[first_output], &kept));
  for (int i = 0; i < source->result_count && !op->plan->failed; i++)
    op->results[i] = as_output(op, first_output + i,
                               hip_view_broadcast(&op->results[i], &kept.shape, NULL), &kept);
}

static hip_view matrices(const hip_op *op, int operand, irg_loop_set batch, irg_loop_set rows,
                         irg_loop_set columns) {
  nest loops = nest_of(op, batch, rows, columns);
  return hip_as_matrices(op->plan, over_loops(op, operand, op->operands[operand], &loops),
                         __builtin_popcount(batch), __builtin_popcount(rows));
}

static bool keeps_scores(const irg_region *region) {
  return region->yields[0] == region->parameters[0];
}

static hip_view times(hip_plan *plan, hip_view view, float factor) {
  return hip_binary(plan, HIP_MULTIPLY, view, hip_convert(plan, hip_real(plan, factor), IRG_F32));
}

static hip_view apply_region(const hip_op *op, const irg_attention *form, hip_view scores) {
  hip_plan *plan = op->plan;
  const irg_region *region = op->source->regions;
  irg_shape shape = nest_of(op, form->batch, form->queries, form->keys).shape;
  irg_list indices = irg_op_list(op->source, IRG_ATTR_SCORE_INDICES);
  hip_view arguments[1 + IRG_MAX_RANK] = {hip_reshape(plan, scores, &shape)}, yielded;
  for (int i = 0; i < indices.count && i < IRG_MAX_RANK; i++)
    arguments[1 + i] = hip_iota(plan, IRG_I64, &shape, (int)indices.items[i]);
  if (indices.count > IRG_MAX_RANK) hip_refuse(plan, "with so many indices");
  if (plan->failed) return scores;
  hip_apply_region(op->scope, region, arguments, &yielded);
  yielded = hip_view_broadcast(&yielded, &shape, NULL);
  return hip_reshape(plan, hip_convert(plan, yielded, IRG_F32), &scores.shape);
}

// In natural units, with the mask added.
static hip_view score(const hip_op *op, const irg_attention *form,
                      const hip_attention_operands *operands) {
  hip_plan *plan = op->plan;
  hip_view scores = hip_matmul(plan, operands->queries, operands->keys);
  if (keeps_scores(op->source->regions)) {
    scores = hip_binary(plan, HIP_MULTIPLY, scores, operands->scale);
  } else if (form->scales_last) {
    scores = hip_binary(plan, HIP_MULTIPLY, apply_region(op, form, scores), operands->scale);
  } else {
    scores =
        hip_binary(plan, HIP_MULTIPLY, scores, times(plan, operands->scale, (float)form->unit));
    scores = times(plan, apply_region(op, form, scores), (float)(1 / form->unit));
  }
  if (!form->has_mask) return scores;
  hip_view mask = operands->mask;
  if (!irg_element_is(mask.element, IRG_KIND_FLOAT)) {
    hip_view bit = hip_with(plan, HIP_AND, hip_convert(plan, mask, IRG_U8), 1);
    mask = hip_select(plan, bit, hip_real(plan, 0), hip_real(plan, -INFINITY));
  }
  return hip_binary(plan, HIP_ADD, scores, hip_convert(plan, mask, IRG_F32));
}

// What the fused kernels lack runs as separate ones, with all the scores in memory.
static hip_view attend_in_steps(const hip_op *op, const irg_attention *form,
                                const hip_attention_operands *operands) {
  hip_plan *plan = op->plan;
  hip_view scores = score(op, form, operands);
  int last = scores.shape.rank - 1;
  hip_view largest = hip_reduce(plan, HIP_MAXIMUM, scores, last, NULL);
  hip_view weights = hip_unary(
      plan, HIP_EXP,
      hip_binary(plan, HIP_SUBTRACT, scores, hip_view_broadcast(&largest, &scores.shape, NULL)));
  hip_view totals = hip_reduce(plan, HIP_ADD, weights, last, NULL);
  hip_view sums =
      hip_matmul(plan, weights, matrices(op, IRG_VALUE, form->batch, form->values, form->keys));
  return hip_binary(plan, HIP_DIVIDE, sums, hip_view_broadcast(&totals, &sums.shape, NULL));
}

void hip_lower_attention(const hip_op *op) {
  hip_plan *plan = op->plan;
  irg_attention form = irg_op_attention(op->scope->function, op->source);
  for (int i = 0; i < op->source->operand_count; i++) {
    if (i != IRG_SCALE && op->operands[i].element == IRG_F64) hip_refuse(plan, "on f64");
  }
  hip_attention_operands operands = {
      .queries = matrices(op, IRG_QUERY, form.batch, form.queries, form.depth),
      .keys = matrices(op, IRG_KEY, form.batch, form.keys, form.depth),
      .values = matrices(op, IRG_VALUE, form.batch, form.keys, form.values),
      .scale = hip_convert(plan, op->operands[IRG_SCALE], IRG_F32),
  };
  if (form.has_mask) operands.mask = matrices(op, IRG_MASK, form.batch, form.queries, form.keys);
  hip_view result = keeps_scores(op->source->regions) && hip_can_fuse_attention(&operands)
                        ? hip_fused_attention(plan, &operands)
                        : attend_in_steps(op, &form, &operands);
  nest loops = nest_of(op, form.batch, form.queries, form.values);
  result = as_output(op, form.output, hip_reshape(plan, result, &loops.shape), &loops);
  *op->results = hip_convert(plan, result, op->result_types->element);
}
