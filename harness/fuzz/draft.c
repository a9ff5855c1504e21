#include "fuzz/draft.h"

#include <math.h>

#include "ir/flatten.h"
#include "ir/verify.h"
#include "reference/reference.h"
#include "tensor/access.h"
#include "triage/rewrite.h"

// Beyond this, the next product would be near the end of f16.
static const double largest_float = 2000;

enum { MOST_TRIPS = 200, LONGEST_CONSTANT = 256 };

static irg_element key_element(const irg_type *const *types, const irg_op *op) {
  return types[op->operand_count && op->opcode != IRG_OP_SELECT ? op->operands[0]
                                                                : op->first_result]
      ->element;
}

static irg_element blamed_element(const irg_type *const *types, const irg_op *op) {
  // Of a conversion, the rarer of its types is more likely the one that is lacking.
  irg_element from = key_element(types, op);
  irg_element to = types[op->first_result]->element;
  bool blames_result =
      op->opcode == IRG_OP_CONVERT && irg_elements[to].bits <= irg_elements[from].bits;
  return blames_result ? to : from;
}

void irg_gaps_add(irg_gaps *gaps, const irg_function *function, const irg_op *op) {
  enum { ENOUGH_FOR_A_TYPE = 3 };
  irg_element element = blamed_element(function->types, op);
  gaps->elements[op->opcode] |= 1U << element;
  int count = 0;
  for (irg_opcode opcode = 0; opcode < IRG_OP_COUNT; opcode++)
    count += (int)(gaps->elements[opcode] >> element & 1);
  // A backend that fails a few ops on such a type lacks it, and only a conversion brings it in.
  bool is_storage = element != IRG_BOOL && element != IRG_I8 && element != IRG_U8 &&
                    irg_elements[element].bits <= 8;
  if (is_storage && count >= ENOUGH_FOR_A_TYPE) gaps->elements[IRG_OP_CONVERT] |= 1U << element;
}

void irg_draft_begin(irg_draft *out_draft, irg_random random, const irg_gaps *gaps,
                     int64_t most_elements) {
  *out_draft = (irg_draft){random, .gaps = gaps, .most_elements = most_elements};
  irg_subgraph_begin(&out_draft->subgraph);
  out_draft->builder.module = out_draft->subgraph.module;
  irg_builder_open_region(&out_draft->builder);
}

bool irg_draft_finish(irg_draft *draft, const irg_values *outputs, irg_subgraph *out_program) {
  irg_region body =
      irg_builder_close_region(&draft->builder, draft->parameters.items, draft->parameters.count,
                               outputs->items, outputs->count);
  irg_builder_finish(&draft->builder, body, draft->subgraph.function);
  bool ok = irg_subgraph_rewrite(&draft->subgraph, &(irg_edit){0}, out_program) && outputs->count;
  for (int i = 0; i < draft->values.count; i++) irg_tensor_release(draft->values.items[i].data);
  free(draft->values.items);
  free(draft->parameters.items);
  free(draft->pool.items);
  irg_subgraph_free(&draft->subgraph);
  return ok;
}

int64_t irg_draft_size(irg_draft *draft, int64_t most) {
  static const int64_t edges[] = {4, 8, 8, 16, 16, 32, 32, 64, 128, 256, 1024};
  int64_t size = IRG_DRAFT_PICK(draft, edges);
  size += irg_draft_between(draft, -1, 1);
  if (size > most || irg_draft_one_in(draft, 3))
    size = irg_draft_between(draft, 1, IRG_CLAMP(most, 1, 12));
  return size;
}

irg_shape irg_draft_shape(irg_draft *draft, int rank) {
  irg_shape shape = {.rank = rank};
  int64_t order[IRG_MAX_RANK];
  irg_random_permutation(&draft->random, order, rank);
  int64_t room = draft->most_elements;
  for (int i = 0; i < rank; i++) {
    shape.dims[order[i]] = irg_draft_size(draft, room >> (rank - 1 - i));
    room /= shape.dims[order[i]];
  }
  return shape;
}

static int depth_of(const irg_draft *self) { return self->builder.open.count - 1; }

// Takes over the data.
static irg_value note(irg_draft *self, irg_value value, irg_draft_value facts) {
  while (self->values.count < self->builder.types.count)
    IRG_PUSH(self->values, (irg_draft_value){0});
  self->values.items[value] = facts;
  return value;
}

irg_value irg_draft_input_of(irg_draft *draft, irg_tensor *data) {
  if (!data) return IRG_NO_VALUE;
  irg_value value =
      irg_builder_value(&draft->builder, irg_draft_type(draft, data->element, &data->shape));
  IRG_PUSH(draft->parameters, value);
  // A backend may fold or pack a weight. A smaller one would be saved as a plain constant.
  bool is_weight = data->count > IRG_MOST_INLINE_ELEMENTS && draft->parameters.count > 1 &&
                   irg_draft_one_in(draft, 2);
  irg_subgraph_add_input(&draft->subgraph, data, is_weight);
  return note(draft, value, (irg_draft_value){data, .is_exact = true});
}

irg_value irg_draft_constant_of(irg_draft *draft, irg_tensor *data, const irg_shape *shape) {
  if (!data) return IRG_NO_VALUE;
  irg_attribute value = {IRG_ATTR_VALUE, .tensor = irg_module_keep(draft->builder.module, data)};
  return irg_draft_try(draft, (irg_op){IRG_OP_CONSTANT, IRG_ATTRIBUTES(value)},
                       irg_draft_type(draft, data->element, shape));
}

static void store(irg_tensor *tensor, int64_t position, double number) {
  if (irg_element_is(tensor->element, IRG_KIND_INEXACT)) {
    irg_tensor_store_reals(tensor, position, 1, &number);
  } else {
    irg_tensor_store_integers(tensor, position, 1, &(uint64_t){(uint64_t)(int64_t)number});
  }
}

irg_value irg_draft_splat(irg_draft *draft, irg_element element, const irg_shape *shape,
                          double number) {
  irg_tensor *scalar = irg_tensor_zeros(element, &(irg_shape){0}, &(irg_error){0});
  if (scalar) store(scalar, 0, number);
  return irg_draft_constant_of(draft, scalar, shape);
}

static irg_value supply(irg_draft *self, irg_tensor *data) {
  bool is_constant = irg_draft_one_in(self, 4) && data && data->count <= LONGEST_CONSTANT;
  return is_constant ? irg_draft_constant_of(self, data, &data->shape)
                     : irg_draft_input_of(self, data);
}

irg_value irg_draft_indices(irg_draft *draft, irg_element element, const irg_shape *shape,
                            int64_t low, int64_t high) {
  irg_tensor *data = irg_tensor_new(element, shape, &(irg_error){0});
  for (int64_t i = 0; data && i < irg_tensor_scalar_count(data); i++)
    store(data, i, (double)irg_draft_between(draft, low, high));
  return supply(draft, data);
}

irg_value irg_draft_fresh(irg_draft *draft, irg_element element, const irg_shape *shape) {
  if (element == IRG_BOOL) return irg_draft_indices(draft, element, shape, 0, 1);
  bool is_integer = irg_element_is(element, IRG_KIND_INTEGER);
  // Small numbers have ties, and the whole range has sign bits and carries.
  if (irg_draft_one_in(draft, is_integer ? 2 : 6))
    return irg_draft_indices(draft, element, shape,
                             irg_element_is(element, IRG_KIND_UNSIGNED) ? 0 : -6, 7);
  irg_tensor *data = irg_tensor_new(element, shape, &(irg_error){0});
  for (int64_t i = 0; data && i < irg_tensor_scalar_count(data); i++) {
    if (is_integer) {
      irg_tensor_store_integers(data, i, 1, &(uint64_t){irg_random_bits(&draft->random)});
    } else {
      store(data, i, irg_random_bell(&draft->random));
    }
  }
  return supply(draft, data);
}

const irg_type *irg_draft_open_type(irg_draft *draft, irg_element element, int rank) {
  irg_shape shape = {0};
  while (shape.rank < rank) irg_shape_append(&shape, IRG_DYNAMIC);
  return irg_draft_type(draft, element, &shape);
}

// ---- Trying an op

typedef struct {
  const irg_draft *draft;
  irg_values values;
} reads;

static void add_read(irg_value value, void *context) {
  reads *self = context;
  const irg_draft *draft = self->draft;
  if (value >= draft->values.count || !draft->values.items[value].data ||
      draft->values.items[value].depth > depth_of(draft))
    return;
  for (int i = 0; i < self->values.count; i++) {
    if (self->values.items[i] == value) return;
  }
  IRG_PUSH(self->values, value);
}

// `types` has one for each value, and `inputs` one for each that is read.
static bool run_alone(const irg_draft *self, const irg_op *op, const irg_values *read,
                      const irg_type **types, irg_tensor **inputs, irg_tensor **out_results) {
  irg_value *results = IRG_NEW(irg_value, op->result_count);
  for (int i = 0; i < op->result_count; i++) results[i] = op->first_result + i;
  irg_function alone = {"main",
                        .body = {read->count, 1, op->result_count, read->items, op, results},
                        self->builder.types.count, types};
  irg_corners corners = {0};
  irg_reference_options options = {.corners = &corners,
                                   .trips = &(irg_trip_meter){.limit = MOST_TRIPS}};
  irg_error ignored;
  irg_reference *reference =
      irg_verify_function(&alone, &ignored) ? irg_reference_compile(&alone, &ignored) : NULL;
  bool ok = reference && irg_reference_run(reference, &options, inputs, out_results, &ignored);
  irg_reference_free(reference);
  free(results);
  return ok && irg_stays_on_defined_ground(corners.met);
}

static irg_tensor *as_doubles(const irg_tensor *integers) {
  irg_tensor *doubles = irg_tensor_new(IRG_F64, &integers->shape, &(irg_error){0});
  for (int64_t i = 0; doubles && i < doubles->count; i++)
    store(doubles, i, irg_tensor_number(integers, i));
  return doubles;
}

// StableHLO leaves integer overflow open. The reference notes it in simple arithmetic, and these
// ops show it when they run in double.
static bool overflows(irg_draft *self, const irg_op *op, const irg_values *read) {
  const irg_type *result = irg_builder_type(&self->builder, op->first_result);
  IRG_TRY(irg_element_is(result->element, IRG_KIND_INTEGER) &&
          (op->opcode == IRG_OP_DOT_GENERAL || op->opcode == IRG_OP_CONVOLUTION));
  const irg_type **types = IRG_NEW(const irg_type *, self->builder.types.count);
  irg_tensor **inputs = IRG_NEW(irg_tensor *, read->count);
  for (int i = 0; i < self->builder.types.count; i++)
    types[i] = irg_draft_type(self, IRG_F64, &irg_builder_type(&self->builder, i)->shape);
  bool fits = true;
  for (int i = 0; fits && i < read->count; i++) {
    inputs[i] = as_doubles(irg_draft_data(self, read->items[i]));
    fits = inputs[i];
  }
  irg_tensor *exact = NULL;
  fits = fits && run_alone(self, op, read, types, inputs, &exact);
  for (int64_t i = 0; fits && i < exact->count; i++) {
    double number = irg_tensor_number(exact, i);
    fits = number >= (double)irg_element_min(result->element) &&
           number < (double)irg_element_max(result->element);
  }
  irg_tensor_release(exact);
  irg_tensors_free(inputs, read->count);
  free((void *)types);
  return !fits;
}

static bool gives_defined_results(irg_draft *self, const irg_op *op, const irg_values *read,
                                  irg_tensor **out_results) {
  irg_tensor **inputs = IRG_NEW(irg_tensor *, read->count);
  for (int i = 0; i < read->count; i++) inputs[i] = irg_draft_data(self, read->items[i]);
  bool ok = run_alone(self, op, read, self->builder.types.items, inputs, out_results);
  free((void *)inputs);
  return ok && !overflows(self, op, read);
}

static bool is_modest(const irg_draft *self, const irg_op *op, const irg_tensor *result) {
  enum { MOST_GROWTH = 8 };
  if (op->opcode == IRG_OP_CONSTANT) return true;
  IRG_TRY(result->count > 0 && result->count <= MOST_GROWTH * self->most_elements);
  for (int64_t i = 0;
       irg_element_is(result->element, IRG_KIND_INEXACT) && i < irg_tensor_scalar_count(result);
       i++)
    IRG_TRY(fabs(irg_tensor_number(result, i)) <= largest_float);
  return true;
}

// On floats, these only choose among what they are given, or give whole numbers.
static bool keeps_bits(const irg_op *op, void *types) {
  const irg_type *result = ((const irg_type *const *)types)[op->first_result];
  if (!op->result_count || !irg_element_is(result->element, IRG_KIND_INEXACT) || op->region_count ||
      irg_opcode_has(op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES))
    return true;
  return irg_view_among(irg_view_of(irg_opcode_name(op->opcode)),
                        "negate maximum minimum select clamp floor ceil sign round_nearest_afz "
                        "round_nearest_even top_k real imag complex") ||
         (op->opcode == IRG_OP_ABS &&
          ((const irg_type *const *)types)[op->operands[0]]->element == result->element);
}

irg_value irg_draft_try_all(irg_draft *draft, irg_op op, const irg_type *const *result_types) {
  for (int i = 0; i < op.operand_count; i++) {
    if (op.operands[i] == IRG_NO_VALUE) return IRG_NO_VALUE;
  }
  irg_builder *builder = &draft->builder;
  op.location = (irg_location){builder->types.count + 1, 1};
  irg_value first = irg_builder_add(builder, &op, result_types);
  irg_op_vector *ops = &builder->open.items[depth_of(draft)];
  const irg_op *added = &ops->items[ops->count - 1];
  reads read = {.draft = draft};
  irg_op_visit_uses(added, add_read, &read);
  irg_tensor **results = IRG_NEW(irg_tensor *, op.result_count);
  bool stays =
      !(draft->gaps->elements[op.opcode] >> blamed_element(builder->types.items, added) & 1) &&
      gives_defined_results(draft, added, &read.values, results);
  for (int i = 0; stays && i < op.result_count; i++) stays = is_modest(draft, added, results[i]);
  bool is_exact = irg_region_walk(&(irg_region){.op_count = 1, .ops = added}, keeps_bits,
                                  (void *)builder->types.items);
  for (int i = 0; i < read.values.count; i++)
    is_exact &= irg_draft_is_exact(draft, read.values.items[i]);
  for (int i = 0; stays && i < op.result_count; i++) {
    builder->types.items[first + i] =
        irg_draft_type(draft, results[i]->element, &results[i]->shape);
    note(draft, first + i,
         (irg_draft_value){irg_tensor_retain(results[i]), depth_of(draft), is_exact});
  }
  ops->count -= !stays;
  irg_tensors_free(results, op.result_count);
  free(read.values.items);
  return stays ? first : IRG_NO_VALUE;
}

irg_value irg_draft_try(irg_draft *draft, irg_op op, const irg_type *result_type) {
  op.result_count = 1;
  return irg_draft_try_all(draft, op, &result_type);
}

irg_value irg_draft_like(irg_draft *draft, irg_op op) {
  if (op.operands[0] == IRG_NO_VALUE) return IRG_NO_VALUE;
  return irg_draft_try(draft, op, irg_builder_type(&draft->builder, op.operands[0]));
}

// ---- Regions

// Only the first trip's values are known, and later floats may have been rounded.
void irg_draft_enter(irg_draft *draft, const irg_value *stand_ins, int count,
                     irg_value *out_parameters) {
  irg_builder_open_region(&draft->builder);
  for (int i = 0; i < count; i++) {
    irg_draft_value facts = draft->values.items[stand_ins[i]];
    facts.is_exact &= !irg_element_is(irg_tensor_retain(facts.data)->element, IRG_KIND_INEXACT);
    facts.depth = depth_of(draft);
    irg_value parameter =
        irg_builder_value(&draft->builder, irg_builder_type(&draft->builder, stand_ins[i]));
    out_parameters[i] = note(draft, parameter, facts);
  }
}

static irg_region scalar_region(irg_draft *self, irg_opcode opcode, const irg_attribute *attribute,
                                const irg_element *elements, int count) {
  irg_builder *builder = &self->builder;
  irg_value parameters[2 * IRG_MOST_COMPARED] = {0};
  irg_builder_open_region(builder);
  for (int i = 0; i < 2 * count; i++)
    parameters[i] =
        irg_builder_value(builder, irg_draft_type(self, elements[i / 2], &(irg_shape){0}));
  irg_value result = irg_builder_emit(
      builder, opcode, (irg_location){builder->types.count + 1, 1}, parameters, 2, attribute,
      irg_draft_type(self, attribute ? IRG_BOOL : elements[0], &(irg_shape){0}));
  return irg_builder_close_region(builder, parameters, 2 * count, &result, 1);
}

irg_region irg_draft_combiner(irg_draft *draft, irg_opcode opcode, irg_element element) {
  return scalar_region(draft, opcode, NULL, &element, 1);
}

irg_region irg_draft_comparator(irg_draft *draft, irg_direction direction,
                                const irg_element *elements, int count) {
  irg_attribute attribute = irg_draft_number(draft, IRG_ATTR_DIRECTION, direction);
  return scalar_region(draft, IRG_OP_COMPARE, &attribute, elements, count);
}
