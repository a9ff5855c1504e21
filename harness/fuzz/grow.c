#include "fuzz/grow.h"

#include <string.h>

#include "fuzz/graft.h"
#include "fuzz/steps.h"

enum { MOST_CUT_OPS = 12, MOST_CUT_ELEMENTS = 1 << 18, MOST_OUTPUTS = 3 };

// Any wrong result would do for it, so it hides what came before.
static bool is_dull(const irg_tensor *data) {
  size_t width = irg_element_bytes(data->element);
  return data->count > 1 &&
         memcmp(data->data, (char *)data->data + width, (data->count - 1) * width) == 0;
}

static irg_value write_start(irg_draft *draft) {
  static const irg_element elements[] = {IRG_F32, IRG_F32, IRG_F32, IRG_F32,  IRG_F32,  IRG_F32,
                                         IRG_F32, IRG_F64, IRG_F16, IRG_BF16, IRG_BF16, IRG_I32,
                                         IRG_I32, IRG_I32, IRG_I8,  IRG_I16,  IRG_I64,  IRG_U8,
                                         IRG_U16, IRG_U32, IRG_U64, IRG_BOOL};
  static const int ranks[] = {1, 1, 2, 2, 2, 2, 3, 3, 4};
  irg_element element = IRG_DRAFT_PICK(draft, elements);
  irg_shape shape = irg_draft_shape(draft, IRG_DRAFT_PICK(draft, ranks));
  return irg_draft_fresh(draft, element, &shape);
}

static irg_step_writer *draw_step(irg_draft *draft) {
  static const struct {
    irg_step_writer *write;
    int weight;
  } steps[] = {
      {irg_write_unary, 14},      {irg_write_binary, 16},   {irg_write_choice, 5},
      {irg_write_conversion, 5},  {irg_write_narrowing, 3}, {irg_write_complex, 2},
      {irg_write_map, 1},         {irg_write_movement, 12}, {irg_write_indexing, 5},
      {irg_write_scatter, 2},     {irg_write_reduction, 5}, {irg_write_normalisation, 3},
      {irg_write_window, 4},      {irg_write_ordering, 4},  {irg_write_product, 6},
      {irg_write_convolution, 3}, {irg_write_attention, 2}, {irg_write_specialty, 2},
      {irg_write_loop, 4},        {irg_write_branch, 2},
  };
  int total = 0;
  for (int i = 0; i < IRG_COUNT_OF(steps); i++) total += steps[i].weight;
  int chosen = 0;
  for (int64_t left = irg_draft_between(draft, 1, total); (left -= steps[chosen].weight) > 0;)
    chosen++;
  return steps[chosen].write;
}

// Mostly a chain, which is what compilers fuse, and now and then a second use of an earlier value.
// Each end becomes an output.
static void grow(irg_draft *draft, int64_t step_count, irg_values *ends) {
  for (int64_t tries = 3 * step_count; step_count > 0 && tries > 0 && ends->count; tries--) {
    bool forks = ends->count < MOST_OUTPUTS && irg_draft_one_in(draft, 8);
    irg_value *end = &ends->items[ends->count - 1];
    irg_value x =
        forks ? draft->pool.items[irg_draft_between(draft, 0, draft->pool.count - 1)] : *end;
    irg_value next = draw_step(draft)(draft, x);
    if (next == IRG_NO_VALUE || is_dull(irg_draft_data(draft, next))) continue;
    step_count--;
    IRG_PUSH(draft->pool, next);
    if (x == *end) {
      *end = next;
    } else {
      IRG_PUSH(*ends, next);
    }
  }
}

// ---- From a model

// Why an op cannot be cut out, or NULL.
static const char *obstacle_to(const irg_scope *model, const irg_op *op) {
  for (int i = 0; i < op->operand_count + op->result_count; i++) {
    irg_value value =
        i < op->operand_count ? op->operands[i] : op->first_result + i - op->operand_count;
    const irg_type *type = model->function->types[value];
    if (type->kind != IRG_TYPE_TENSOR) return "some values are no tensors";
    if (irg_type_expressed(type) != type->element) return "some tensors are quantized";
    if (!irg_shape_is_static(&type->shape)) return "some sizes depend on the data";
    if (irg_shape_count(&type->shape) == 0) return "some tensors are empty";
    if (irg_shape_count(&type->shape) > MOST_CUT_ELEMENTS)
      return "some tensors have over 262,144 elements";
  }
  bool is_random = irg_op_holds(op, IRG_OP_RNG) || irg_op_holds(op, IRG_OP_RNG_BIT_GENERATOR);
  return is_random ? "some draw random numbers" : NULL;
}

irg_cuttable irg_count_cuttable(const irg_scope *model) {
  irg_cuttable count = {0};
  bool *is_live = irg_scope_live_ops(model);
  for (int i = 0; i < model->region->op_count; i++) {
    const irg_op *op = &model->region->ops[i];
    if (!is_live[i] || op->opcode == IRG_OP_CONSTANT) continue;
    const char *obstacle = obstacle_to(model, op);
    count.total++;
    count.usable += !obstacle;
    if (obstacle) count.obstacle = obstacle;
  }
  free(is_live);
  return count;
}

static bool cut_piece(irg_draft *draft, const irg_scope *model, irg_subgraph *out_piece) {
  int op_count = model->region->op_count;
  int64_t first = irg_draft_between(draft, 0, IRG_MAX(op_count - 1, 0));
  int64_t end = IRG_MIN(first + 2, op_count);
  end = irg_draft_between(draft, end, IRG_MIN(first + MOST_CUT_OPS, op_count));
  bool *chosen = irg_scope_live_ops(model);
  bool has_any = false;
  for (int i = 0; i < op_count; i++) {
    chosen[i] = chosen[i] && i >= first && i < end && !obstacle_to(model, &model->region->ops[i]);
    has_any |= chosen[i];
  }
  *out_piece = (irg_subgraph){0};
  bool ok = has_any && irg_scope_cut(model, chosen, out_piece, &(irg_error){0});
  free(chosen);
  return ok;
}

// Now and then another op takes its place, or one more follows it.
static irg_value replay(irg_draft *draft, const irg_graft *graft, const irg_op *op) {
  const irg_type **types = NULL;
  irg_op copy = irg_graft_op(graft, op, &types);
  irg_value first = irg_draft_try_all(draft, copy, types);
  if (first == IRG_NO_VALUE || op->result_count > 1 || !irg_draft_one_in(draft, 5)) return first;
  bool is_replaced = irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE) &&
                     irg_types_agree(irg_builder_type(&draft->builder, copy.operands[0]), types[0]);
  irg_value x = is_replaced ? copy.operands[0] : first;
  irg_value mutant =
      irg_draft_one_in(draft, 2) ? irg_write_unary(draft, x) : irg_write_binary(draft, x);
  return mutant == IRG_NO_VALUE ? first : mutant;
}

static void adopt(irg_draft *draft, const irg_subgraph *piece, irg_values *ends) {
  const irg_function *source = piece->function;
  irg_graft graft = {&draft->builder, source, IRG_NEW(irg_value, source->value_count)};
  for (int i = 0; i < source->value_count; i++) graft.values[i] = IRG_NO_VALUE;
  for (int i = 0; i < piece->inputs.count; i++) {
    irg_tensor *data = irg_tensor_retain(piece->inputs.items[i]);
    graft.values[source->body.parameters[i]] = irg_draft_input_of(draft, data);
  }
  draft->most_elements = MOST_CUT_ELEMENTS / 8;
  bool is_whole = true;
  for (const irg_op *op = source->body.ops;
       is_whole && op < source->body.ops + source->body.op_count; op++) {
    irg_value first = replay(draft, &graft, op);
    is_whole = first != IRG_NO_VALUE;
    for (int i = 0; is_whole && i < op->result_count; i++)
      graft.values[op->first_result + i] = first + i;
    if (is_whole) IRG_PUSH(draft->pool, first);
  }
  for (int i = 0; i < source->body.yield_count; i++) {
    irg_value result = graft.values[source->body.yields[i]];
    if (result != IRG_NO_VALUE) IRG_PUSH(*ends, result);
  }
  free(graft.values);
}

bool irg_grow_program(irg_random random, const irg_growth *growth, irg_subgraph *out_program) {
  static const int64_t sizes[] = {24, 24, 200, 200, 200, 1200, 5000};
  const irg_models *models = &growth->models;
  irg_draft draft;
  irg_draft_begin(&draft, random, &growth->gaps, growth->most_elements);
  if (!draft.most_elements) draft.most_elements = IRG_DRAFT_PICK(&draft, sizes);
  irg_values ends = {0};
  if (models->count) {
    irg_subgraph piece;
    if (cut_piece(&draft, &models->items[irg_draft_between(&draft, 0, models->count - 1)], &piece))
      adopt(&draft, &piece, &ends);
    irg_subgraph_free(&piece);
  } else {
    irg_value start = write_start(&draft);
    if (start != IRG_NO_VALUE) IRG_PUSH(draft.pool, start), IRG_PUSH(ends, start);
  }
  grow(&draft, models->count ? irg_draft_between(&draft, 0, 2) : irg_draft_between(&draft, 3, 9),
       &ends);
  bool ok = irg_draft_finish(&draft, &ends, out_program) && irg_subgraph_op_count(out_program) > 0;
  free(ends.items);
  return ok;
}
