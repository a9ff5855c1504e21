// Forms that MHLO had before it became StableHLO.
#include <string.h>

#include "read/mlir/parser.h"

// Until 2022 each branch took an operand of its own. A cast defines the parameter instead.
static void bind_branch_operands(mlir_parser *parser, mlir_op *op) {
  if (op->operands.count != op->regions.count + 1) return;
  for (int i = 0; i < op->regions.count; i++) {
    irg_region *branch = &op->regions.items[i];
    if (branch->parameter_count != 1) return;
    irg_op *ops = IRG_ARENA_NEW(&parser->module->arena, irg_op, branch->op_count + 1);
    ops[0] =
        (irg_op){IRG_OP_CAST,
                 op->location,
                 .operand_count = 1,
                 .result_count = 1,
                 .first_result = branch->parameters[0],
                 .operands = IRG_ARENA_COPY(&parser->module->arena, &op->operands.items[i + 1], 1)};
    memcpy(ops + 1, branch->ops, branch->op_count * sizeof *ops);
    *branch = (irg_region){0, branch->op_count + 1, branch->yield_count, NULL, ops, branch->yields};
  }
  op->operands.count = 1;
}

// Several results were one tuple, for the op and for its region.
static bool lower_with_tuple_result(mlir_parser *parser, mlir_op *op, irg_values *results) {
  const irg_type *tuple = op->result_types.items[0];
  op->result_types.count = 0;
  for (int i = 0; i < tuple->member_count; i++) IRG_PUSH(op->result_types, tuple->members[i]);
  for (irg_region *body = op->regions.items;
       op->regions.count && body < op->regions.items + op->regions.count; body++) {
    const irg_op *last = body->op_count ? &body->ops[body->op_count - 1] : NULL;
    if (!last || last->opcode != IRG_OP_TUPLE || body->yield_count != 1 ||
        body->yields[0] != last->first_result)
      continue;
    body->yields = last->operands;
    body->yield_count = last->operand_count;
  }
  IRG_TRY(mlir_lower_directly(parser, op, results));
  irg_value gathered =
      mlir_emit(parser, IRG_OP_TUPLE, op->location, results->items, results->count, NULL, tuple);
  results->count = 0;
  IRG_PUSH(*results, gathered);
  return true;
}

bool mlir_lower_any_year(mlir_parser *parser, mlir_op *op, irg_values *results) {
  irg_opcode opcode = op->meaning.opcode;
  if (op->meaning.lower != mlir_lower_directly) return op->meaning.lower(parser, op, results);
  if (opcode == IRG_OP_IF || opcode == IRG_OP_CASE) bind_branch_operands(parser, op);
  bool gives_tuple =
      op->result_types.count == 1 && op->result_types.items[0]->kind == IRG_TYPE_TUPLE;
  bool has_several = irg_ops[opcode].result_count != 1 && !irg_opcode_has(opcode, IRG_TRAIT_PASSES);
  return (gives_tuple && has_several ? lower_with_tuple_result : mlir_lower_directly)(parser, op,
                                                                                      results);
}

// `rng_uniform` and `rng_normal`.
bool mlir_lower_named_rng(mlir_parser *parser, mlir_op *op, irg_values *results) {
  mlir_attribute *distribution =
      mlir_add_item(parser, &op->attributes, irg_view_of(irg_keys[IRG_ATTR_RNG_DISTRIBUTION].name));
  distribution->kind = MLIR_WORD;
  distribution->text = irg_view_of(irg_view_ends_with(op->name, "normal") ? "NORMAL" : "UNIFORM");
  return mlir_lower_directly(parser, op, results);
}

bool mlir_lower_top_k(mlir_parser *parser, mlir_op *op, irg_values *results) {
  const mlir_attribute *largest = mlir_take_item(&op->attributes, "largest");
  if (largest && !irg_view_is(largest->text, "true")) {
    return mlir_unsupported_at(parser, largest->location,
                               "topk of the smallest elements is not supported");
  }
  return mlir_lower_directly(parser, op, results);
}

static int find_letter(irg_view letters, char letter) {
  const char *found = letters.length ? memchr(letters.data, letter, letters.length) : NULL;
  return found ? (int)(found - letters.data) : -1;
}

static bool has_distinct_letters(irg_view letters, int rank) {
  for (int i = 0; i < (int)letters.length && i < rank; i++)
    IRG_TRY(letters.data[i] != '.' && find_letter(letters, letters.data[i]) == i);
  return letters.length == (size_t)rank;
}

// Gives the op the dimension numbers of a dot, and spells that dot's result.
static bool plan_einsum(mlir_parser *parser, mlir_op *op, const irg_view sides[2], irg_view wanted,
                        irg_text *letters) {
  static const irg_key keys[2][2] = {{IRG_ATTR_LHS_CONTRACTING, IRG_ATTR_RHS_CONTRACTING},
                                     {IRG_ATTR_LHS_BATCHING, IRG_ATTR_RHS_BATCHING}};
  for (int kept = 0; kept < 2; kept++) {
    mlir_attribute *lhs = mlir_add_list(parser, &op->attributes, irg_keys[keys[kept][0]].name);
    mlir_attribute *rhs = mlir_add_list(parser, &op->attributes, irg_keys[keys[kept][1]].name);
    for (int d = 0; d < (int)sides[0].length; d++) {
      int other = find_letter(sides[1], sides[0].data[d]);
      if (other < 0 || (find_letter(wanted, sides[0].data[d]) >= 0) != kept) continue;
      mlir_add_integer(parser, lhs, "", d);
      mlir_add_integer(parser, rhs, "", other);
      if (kept) irg_text_append_view(letters, (irg_view){&sides[0].data[d], 1});
    }
  }
  for (int side = 0; side < 2; side++) {
    for (const char *letter = sides[side].data; letter < sides[side].data + sides[side].length;
         letter++) {
      if (find_letter(sides[!side], *letter) >= 0) continue;
      IRG_TRY(find_letter(wanted, *letter) >= 0);
      irg_text_append_view(letters, (irg_view){letter, 1});
    }
  }
  return letters->length == wanted.length;
}

// An einsum that is one dot, and a transpose of its result.
bool mlir_lower_einsum(mlir_parser *parser, mlir_op *op, irg_values *results) {
  IRG_TRY(mlir_require_tensors(parser, op, 2, 1));
  const mlir_attribute *config = mlir_take_item(&op->attributes, "einsum_config config");
  irg_view wanted = config ? config->text : irg_view_of("");
  irg_view sides[2];
  sides[0] = irg_view_split(&wanted, ',');
  sides[1] = irg_view_split(&wanted, '-');
  const irg_type *result = op->result_types.items[0];
  bool is_plain =
      irg_view_consume(&wanted, ">") && has_distinct_letters(wanted, result->shape.rank);
  for (int side = 0; side < 2; side++) {
    is_plain &= has_distinct_letters(
        sides[side], irg_builder_type(&parser->builder, op->operands.items[side])->shape.rank);
  }
  irg_text letters = {0};
  is_plain = is_plain && plan_einsum(parser, op, sides, wanted, &letters);
  irg_shape shape = result->shape;
  int64_t order[IRG_MAX_RANK] = {0};
  for (int d = 0; is_plain && d < shape.rank; d++) {
    order[d] = find_letter(irg_text_view(&letters), wanted.data[d]);
    shape.dims[order[d]] = result->shape.dims[d];
  }
  free(letters.data);
  if (!is_plain)
    return mlir_unsupported_at(parser, op->location,
                               "an einsum that is not one matrix product is not supported");

  op->result_types.items[0] = irg_module_tensor_type(parser->module, result->element, &shape);
  IRG_TRY(mlir_lower_directly(parser, op, results));
  irg_attribute permutation =
      irg_module_list(parser->module, IRG_ATTR_PERMUTATION, order, shape.rank);
  results->items[0] =
      mlir_emit(parser, IRG_OP_TRANSPOSE, op->location, results->items, 1, &permutation, result);
  return true;
}
