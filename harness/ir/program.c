// The second half of extracting a program: lifts data in to arguments, and checks out to results.
// Values keep their numbers; only the function's own body changes.
#include "ir/program.h"

#include "ir/assertions.h"
#include "ir/builder.h"
#include "ir/census.h"
#include "ir/flatten.h"
#include "ir/verify.h"

typedef struct {
  const irg_op *constant;  // What defines the value, if that is a constant of the body.
  bool used;               // By something that stays in the program.
  bool is_size;            // It decides a shape, so compilers need to see it.
  int output;              // Its place among the outputs, plus one.
} value_facts;

typedef struct {
  irg_program *program;
  irg_function *main;
  value_facts *facts;
  irg_values parameters, yields;
  bool has_test_data;
  double splat_bytes;  // Of the constants that were written out in full.
  irg_error *error;
} lifter;

static bool mark_uses(const irg_op *op, void *context) {
  value_facts *facts = context;
  for (int i = 0; op->opcode != IRG_OP_CHECK && i < op->operand_count; i++) {
    facts[op->operands[i]].used = true;
  }
  for (const irg_region *region = op->regions; region < op->regions + op->region_count; region++) {
    for (int i = 0; i < region->yield_count; i++) facts[region->yields[i]].used = true;
  }
  return true;
}

static void mark_sizes(const irg_region *region, value_facts *facts) {
  for (int index = region->op_count - 1; index >= 0; index--) {
    const irg_op *op = &region->ops[index];
    for (int i = 0; i < op->region_count; i++) mark_sizes(&op->regions[i], facts);
    bool makes_size = op->result_count && facts[op->first_result].is_size &&
                      op->opcode != IRG_OP_GET_DIMENSION_SIZE;
    // A bounded size is data: the type has all that a compiler needs.
    bool takes_sizes =
        irg_opcode_has(op->opcode, IRG_TRAIT_SIZED) && op->opcode != IRG_OP_SET_DIMENSION_SIZE;
    if (!makes_size && !takes_sizes) continue;
    for (int i = makes_size ? 0 : irg_op_first_size_operand(op); i < op->operand_count; i++) {
      facts[op->operands[i]].is_size = true;
    }
  }
}

// The constant's data in full, owned by the program's module.
static irg_tensor *materialize(lifter *lift, const irg_op *constant) {
  irg_tensor *value = irg_op_attribute(constant, IRG_ATTR_VALUE)->tensor;
  const irg_shape *shape = &lift->main->types[constant->first_result]->shape;
  if (irg_shape_equal(&value->shape, shape)) return value;
  lift->splat_bytes += (double)irg_shape_count(shape) * irg_element_bytes(value->element);
  bool fits = irg_tensor_check_size(value->element, shape, lift->error) &&
              irg_check_memory(lift->splat_bytes, lift->error);
  value = fits ? irg_tensor_splat(value, shape, lift->error) : NULL;
  if (!value) irg_error_locate(lift->error, constant->location);
  return value ? irg_module_keep(lift->program->module, value) : NULL;
}

static int output_for(lifter *lift, irg_value value) {
  value_facts *facts = &lift->facts[value];
  if (!facts->output) {
    IRG_PUSH(lift->yields, value);
    facts->output = lift->yields.count;
  }
  facts->used = true;
  return facts->output - 1;
}

static bool is_stored(const lifter *lift, irg_value value) {
  const irg_op *constant = lift->facts[value].constant;
  return constant && irg_op_attribute(constant, IRG_ATTR_VALUE);
}

static bool lift_check(lifter *lift, const irg_op *op) {
  // Producers disagree on which side is the expected one.
  bool swapped = is_stored(lift, op->operands[0]) && !is_stored(lift, op->operands[1]);
  irg_value expected = op->operands[!swapped];
  irg_check check = {.rule = (irg_check_rule)irg_op_integer(op, IRG_ATTR_CHECK_RULE),
                     .location = op->location,
                     .actual_output = output_for(lift, op->operands[swapped]),
                     .expected_output = -1,
                     .atol = irg_op_real_or(op, IRG_ATTR_ATOL, 0),
                     .rtol = irg_op_real_or(op, IRG_ATTR_RTOL, 0),
                     .min_ulp = irg_op_integer(op, IRG_ATTR_MIN_ULP),
                     .max_ulp = irg_op_integer(op, IRG_ATTR_MAX_ULP)};
  if (is_stored(lift, expected)) {
    check.expected = materialize(lift, lift->facts[expected].constant);
    IRG_TRY(check.expected);
  } else {
    check.expected_output = output_for(lift, expected);
  }
  IRG_PUSH(lift->program->checks, check);
  return true;
}

// IRG_INPUT_ARGUMENT stands for a constant that stays in the text.
static irg_input_role role_of(const lifter *lift, const irg_op *constant) {
  if (!irg_op_attribute(constant, IRG_ATTR_VALUE)) return IRG_INPUT_ELIDED;
  if (lift->facts[constant->first_result].is_size) return IRG_INPUT_ARGUMENT;
  if (constant->opcode == IRG_OP_TEST_DATA) return IRG_INPUT_TEST_DATA;
  bool is_scalar = lift->main->types[constant->first_result]->shape.rank == 0;
  if (lift->program->checks.count && !lift->has_test_data && !is_scalar) return IRG_INPUT_TEST_DATA;
  return irg_constant_is_weight(constant) ? IRG_INPUT_WEIGHT : IRG_INPUT_ARGUMENT;
}

static bool lift_constant(lifter *lift, const irg_op *constant, irg_op_vector *kept) {
  if (!lift->facts[constant->first_result].used) return true;
  irg_program_input input = {.role = role_of(lift, constant), .location = constant->location};
  if (constant->opcode == IRG_OP_NAMED_WEIGHT) input.name = irg_weight_name_of(constant);
  if (input.role == IRG_INPUT_ARGUMENT) {
    IRG_PUSH(*kept, *constant);
    kept->items[kept->count - 1].opcode = IRG_OP_CONSTANT;
    return true;
  }
  if (input.role != IRG_INPUT_ELIDED) {
    input.value = materialize(lift, constant);
    IRG_TRY(input.value);
  }
  IRG_PUSH(lift->program->inputs, input);
  IRG_PUSH(lift->parameters, constant->first_result);
  return true;
}

static void gather_facts(lifter *lift) {
  const irg_region *body = &lift->main->body;
  irg_region_walk(body, mark_uses, lift->facts);
  mark_sizes(body, lift->facts);
  for (const irg_op *op = body->ops; op < body->ops + body->op_count; op++) {
    if (op->opcode != IRG_OP_CONSTANT && op->opcode != IRG_OP_TEST_DATA) continue;
    lift->facts[op->first_result].constant = op;
    lift->has_test_data |= op->opcode == IRG_OP_TEST_DATA;
  }
  for (int i = 0; i < body->parameter_count; i++) {
    IRG_PUSH(lift->parameters, body->parameters[i]);
    IRG_PUSH(lift->program->inputs, (irg_program_input){.location = lift->main->location});
  }
  for (int i = 0; i < body->yield_count; i++) {
    IRG_PUSH(lift->yields, body->yields[i]);
    lift->facts[body->yields[i]].output = i + 1;
    lift->facts[body->yields[i]].used = true;
  }
}

static bool lift_body(lifter *lift) {
  irg_region *body = &lift->main->body;
  const irg_op *end = body->ops + body->op_count;
  gather_facts(lift);
  for (const irg_op *op = body->ops; op < end; op++) {
    if (op->opcode == IRG_OP_CHECK) IRG_TRY(lift_check(lift, op));
  }
  irg_op_vector kept = {0};
  bool ok = true;
  for (const irg_op *op = body->ops; ok && op < end; op++) {
    if (op->opcode == IRG_OP_CONSTANT || op->opcode == IRG_OP_TEST_DATA ||
        op->opcode == IRG_OP_NAMED_WEIGHT) {
      ok = lift_constant(lift, op, &kept);
    } else if (op->opcode != IRG_OP_CHECK) {
      IRG_PUSH(kept, *op);
    }
  }
  irg_arena *arena = &lift->program->module->arena;
  *body = (irg_region){lift->parameters.count,
                       kept.count,
                       lift->yields.count,
                       IRG_ARENA_COPY(arena, lift->parameters.items, lift->parameters.count),
                       IRG_ARENA_COPY(arena, kept.items, kept.count),
                       IRG_ARENA_COPY(arena, lift->yields.items, lift->yields.count)};
  free(kept.items);
  return ok;
}

bool irg_program_extract(const irg_module *module, const irg_function *entry,
                         irg_program *out_program, irg_error *error) {
  *out_program = (irg_program){.module = irg_module_new(), .omissions = module->omissions};
  irg_function *main = irg_flatten(module, entry, out_program->module, error);
  bool ok = main && irg_verify_function(main, error);
  if (ok) {
    out_program->main = main;
    // A module that is partitioned already runs on all its processes.
    if (irg_op_holds(&(irg_op){.region_count = 1, .regions = &main->body}, IRG_OP_PROCESS_GRID))
      out_program->omissions &= ~(unsigned)IRG_OMITS_SHARDINGS;
    out_program->argument_count = main->body.parameter_count;
    out_program->result_count = main->body.yield_count;
    lifter lift = {out_program, main, IRG_NEW(value_facts, main->value_count), .error = error};
    ok = lift_body(&lift);
    if (ok) irg_separate_assertions(out_program);
    free(lift.facts);
    free(lift.parameters.items);
    free(lift.yields.items);
  }
  if (!ok) irg_program_free(out_program);
  return ok;
}

void irg_program_embed_data(irg_program *program, irg_tensor *const *inputs) {
  irg_module *module = program->module;
  irg_region *body = &module->functions.items[0]->body;
  int added = program->inputs.count - program->argument_count;
  irg_op *ops = IRG_ARENA_NEW(&module->arena, irg_op, added + body->op_count);
  for (int i = 0; i < added; i++) {
    int input = program->argument_count + i;
    irg_attribute value = {IRG_ATTR_VALUE, .tensor = program->inputs.items[input].value};
    if (!value.tensor && inputs)
      value.tensor = irg_module_keep(module, irg_tensor_retain(inputs[input]));
    ops[i] = (irg_op){IRG_OP_CONSTANT,
                      program->inputs.items[input].location,
                      .result_count = 1,
                      .attribute_count = value.tensor != NULL,
                      .first_result = body->parameters[input],
                      .attributes = IRG_ARENA_COPY(&module->arena, &value, 1)};
  }
  for (int i = 0; i < body->op_count; i++) ops[added + i] = body->ops[i];
  body->ops = ops;
  body->op_count += added;
  body->parameter_count = program->inputs.count = program->argument_count;
}

void irg_program_free(irg_program *program) {
  irg_module_free(program->module);
  free(program->inputs.items);
  free(program->checks.items);
  *program = (irg_program){0};
}
