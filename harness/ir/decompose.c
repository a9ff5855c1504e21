#include "ir/decompose.h"

#include "ir/decompose/rewriter.h"
#include "ir/verify.h"

static bool is_plain_attention(const irg_op *op) {
  return op->opcode == IRG_OP_ATTENTION && op->regions->op_count == 0 &&
         op->regions->parameter_count == 1 && op->regions->yields[0] == op->regions->parameters[0];
}

static bool is_to_be_spelled_out(const irg_op *op, bool for_iree) {
  return irg_op_attribute(op, IRG_ATTR_INDEXING_MAPS) && !(for_iree && is_plain_attention(op));
}

static bool spell_out(rw_state *self) {
  const irg_op *op = self->op;
  for (int loop = 0; loop < IRG_MAX_RANK; loop++) self->loops.dims[loop] = IRG_DYNAMIC;
  for (int i = 0; i < op->operand_count; i++)
    irg_affine_find_sizes(rw_map(self, i), &rw_type_of(self, op->operands[i])->shape, &self->loops);
  bool is_whole = !irg_op_is_dynamic(self->function, op) && rw_can_vectorize(self);
  if (op->opcode == IRG_OP_GENERIC) {
    bool runs = is_whole && irg_shape_count(&self->loops) > 0;
    (runs ? rw_decompose_generic : rw_decompose_to_scalars)(self);
    return true;
  }
  if (is_whole) rw_decompose_attention(self);
  return is_whole;
}

static irg_region rewrite(const rw_state *self, const irg_region *region) {
  irg_builder_open_region(self->builder);
  for (int i = 0; i < region->op_count; i++) rw_rewrite_op(self, &region->ops[i]);
  return irg_builder_close_region(self->builder, region->parameters, region->parameter_count,
                                  region->yields, region->yield_count);
}

void rw_rewrite_op(const rw_state *outer, const irg_op *op) {
  rw_state self = *outer;
  self.op = op;
  self.counted = 0;
  if (is_to_be_spelled_out(op, self.for_iree) && spell_out(&self)) return;
  irg_builder *builder = self.builder;
  irg_op copy = *op;
  irg_region *regions = IRG_ARENA_NEW(&builder->module->arena, irg_region, op->region_count);
  for (int r = 0; r < op->region_count; r++) regions[r] = rewrite(&self, &op->regions[r]);
  copy.regions = regions;
  IRG_PUSH(builder->open.items[builder->open.count - 1], copy);
}

static void decompose(irg_module *module, irg_function *function, bool for_iree) {
  irg_builder builder = {.module = module};
  bool failed = false;
  rw_state self = {.builder = &builder,
                   .function = function,
                   .whole = IRG_NEW(irg_value, function->value_count),
                   .for_iree = for_iree,
                   .failed = &failed};
  for (int v = 0; v < function->value_count; v++) irg_builder_value(&builder, function->types[v]);
  irg_region body = rewrite(&self, &function->body);
  if (!failed) irg_builder_finish(&builder, body, function);
  irg_builder_discard(&builder);
  free(self.whole);
}

typedef struct {
  const irg_function *function;
  bool for_iree;
  bool is_inside;  // An op that is to be spelled out.
} size_search;

static bool needs_no_sizes(const irg_op *op, void *context) {
  size_search search = *(const size_search *)context;
  if (search.is_inside) return !irg_op_is_dynamic(search.function, op);
  search.is_inside = true;
  return !is_to_be_spelled_out(op, search.for_iree) ||
         irg_region_walk(&(irg_region){.op_count = 1, .ops = op}, needs_no_sizes, &search);
}

bool irg_decomposing_wants_sizes(const irg_function *function, bool for_iree) {
  return !irg_region_walk(&function->body, needs_no_sizes,
                          &(size_search){function, for_iree, false});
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
