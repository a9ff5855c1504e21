#include "reference/plan.h"

#include "ir/verify.h"
#include "reference/evaluators.h"
#include "reference/repeats.h"

typedef IRG_VECTOR(irg_value) value_vector;

enum { OUT_OF_SCOPE = 0 };

// Regions are walked backwards, so the first use that is met of a value is its last. A use may take
// the value only if it runs at most once for each definition, which is when both have the same
// depth: the number of regions around them that are not branches.
typedef struct {
  irg_reference *reference;
  int depth;
  int *depths;         // By value, of its definition.
  bool *needed;        // By value: something later uses it.
  value_vector trail;  // The values in the order in which they became needed.
  irg_error *error;
} planner;

irg_evaluator *irg_evaluator_of(irg_opcode opcode) {
  static irg_evaluator *const *const families[] = {
      irg_movement_evaluators, irg_control_evaluators, irg_region_evaluators,
      irg_algebra_evaluators,  irg_process_evaluators, irg_structured_evaluators,
  };
  if (irg_opcode_has(opcode, IRG_TRAIT_ELEMENTWISE)) return irg_evaluate_elementwise;
  for (int i = 0; i < IRG_COUNT_OF(families); i++) {
    if (families[i][opcode]) return families[i][opcode];
  }
  return NULL;
}

static irg_view address_bytes(const irg_region *const *region) {
  return (irg_view){(const char *)region, sizeof(void *)};
}

const irg_planned_region *irg_plan_of(const irg_reference *reference, const irg_region *region) {
  return reference->regions.items[irg_map_get(&reference->region_indices, address_bytes(&region))];
}

// Returns whether this use may take the value.
static bool use(planner *p, irg_value value) {
  if (p->needed[value]) return false;
  p->needed[value] = true;
  IRG_PUSH(p->trail, value);
  return p->depths[value] == p->depth;
}

static const bool *use_all(planner *p, const irg_value *values, int count) {
  bool *last_uses = IRG_ARENA_NEW(&p->reference->arena, bool, count);
  for (int i = count - 1; i >= 0; i--) last_uses[i] = use(p, values[i]);
  return last_uses;
}

static irg_value_list keep(planner *p, value_vector values) {
  irg_value_list list = {values.count, NULL};
  if (values.count) list.items = IRG_ARENA_COPY(&p->reference->arena, values.items, values.count);
  free(values.items);
  return list;
}

static void set_depths(planner *p, const irg_region *region, int depth) {
  for (int i = 0; i < region->parameter_count; i++) p->depths[region->parameters[i]] = depth;
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    for (int r = 0; r < op->result_count; r++) p->depths[op->first_result + r] = depth;
  }
}

static bool plan_region(planner *p, const irg_region *region);

// Each region is planned as if it were the only one, so that every branch may take a value.
static bool plan_regions_of(planner *p, const irg_op *op, value_vector *dying) {
  int repeats = op->opcode != IRG_OP_IF && op->opcode != IRG_OP_CASE;
  int mark = p->trail.count;
  value_vector captured = {0};
  bool ok = true;
  p->depth += repeats;
  for (int r = 0; ok && r < op->region_count; r++) {
    ok = plan_region(p, &op->regions[r]);
    while (p->trail.count > mark) {
      irg_value value = p->trail.items[--p->trail.count];
      p->needed[value] = false;
      if (p->depths[value] != OUT_OF_SCOPE) IRG_PUSH(captured, value);
    }
  }
  p->depth -= repeats;
  for (int i = 0; i < captured.count; i++) {
    if (use(p, captured.items[i])) IRG_PUSH(*dying, captured.items[i]);
  }
  free(captured.items);
  return ok;
}

static bool plan_op(planner *p, const irg_op *op, irg_planned_op *out_planned) {
  const irg_function *function = p->reference->function;
  if (!irg_evaluator_of(op->opcode) && !irg_opcode_has(op->opcode, IRG_TRAIT_SIZED)) {
    irg_unsupported(p->error, "the reference engine does not run %s", irg_ops[op->opcode].name);
    return irg_fail_at(p->error, op->location);
  }
  const irg_type **types = IRG_ARENA_NEW(&p->reference->arena, const irg_type *, op->operand_count);
  bool quantized = false;
  for (int i = 0; i < op->operand_count; i++) {
    types[i] = function->types[op->operands[i]];
    quantized |= types[i]->quantization != NULL;
  }
  value_vector dying = {0};
  for (irg_value result = op->first_result; result < op->first_result + op->result_count;
       result++) {
    quantized |= function->types[result]->quantization != NULL;
    if (!p->needed[result]) IRG_PUSH(dying, result);
  }
  bool ok = plan_regions_of(p, op, &dying);
  *out_planned = (irg_planned_op){
      .op = op,
      .operand_types = types,
      .last_uses = use_all(p, op->operands, op->operand_count),
      .dying = keep(p, dying),
      .first_operand = p->reference->operand_count,
      .is_dynamic = irg_op_is_dynamic(function, op),
      .dequantizes = quantized && !irg_opcode_has(op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES),
  };
  p->reference->operand_count += op->operand_count;
  return ok;
}

static bool plan_region(planner *p, const irg_region *region) {
  irg_reference *reference = p->reference;
  irg_planned_region *plan = IRG_ARENA_NEW(&reference->arena, irg_planned_region, 1);
  irg_planned_op *ops = IRG_ARENA_NEW(&reference->arena, irg_planned_op, region->op_count);
  plan->region = region;
  plan->ops = ops;
  irg_map_put(&reference->region_indices, address_bytes(&plan->region), reference->regions.count);
  IRG_PUSH(reference->regions, plan);

  set_depths(p, region, p->depth);
  plan->last_uses = use_all(p, region->yields, region->yield_count);
  for (int i = region->op_count - 1; i >= 0; i--) IRG_TRY(plan_op(p, &region->ops[i], &ops[i]));
  value_vector unused = {0};
  for (int i = 0; i < region->parameter_count; i++) {
    if (!p->needed[region->parameters[i]]) IRG_PUSH(unused, region->parameters[i]);
  }
  plan->unused_parameters = keep(p, unused);
  set_depths(p, region, OUT_OF_SCOPE);
  return true;
}

irg_reference *irg_reference_compile(const irg_function *function, irg_error *error) {
  irg_reference *reference = IRG_NEW(irg_reference, 1);
  reference->function = function;
  reference->holdings = irg_find_holdings(function);
  reference->repeats = irg_find_repeats(function);
  planner p = {
      .reference = reference,
      .depth = 1,
      .depths = IRG_NEW(int, function->value_count),
      .needed = IRG_NEW(bool, function->value_count),
      .error = error,
  };
  bool ok = plan_region(&p, &function->body);
  free(p.depths);
  free(p.needed);
  free(p.trail.items);
  if (ok) return reference;
  irg_reference_free(reference);
  return NULL;
}

void irg_reference_free(irg_reference *reference) {
  if (!reference) return;
  irg_map_free(&reference->region_indices);
  free(reference->regions.items);
  free(reference->holdings);
  free(reference->repeats);
  irg_arena_free(&reference->arena);
  free(reference);
}
