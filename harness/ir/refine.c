#include "ir/refine.h"

#include "ir/verify.h"
#include "tensor/access.h"

enum { MOST_KNOWN = 2 * IRG_MAX_RANK };  // A padding has two numbers for each dimension.

typedef struct {
  irg_arena *arena;
  const irg_function *dynamic;
  const irg_type **types;  // By value.
  int64_t **known;         // By value: the elements of a small integer tensor, or NULL.
} refiner;

static const irg_shape *shape_of(const refiner *self, irg_value value) {
  return &self->types[value]->shape;
}

static int64_t count_of(const refiner *self, irg_value value) {
  return irg_shape_count(shape_of(self, value));
}

// One element stands for all, as in a broadcast or the predicate of a select.
static int64_t element_of(const refiner *self, irg_value value, int64_t position) {
  return self->known[value][count_of(self, value) == 1 ? 0 : position];
}

static bool holds(irg_direction direction, int64_t a, int64_t b) {
  switch (direction) {
    case IRG_EQ: return a == b;
    case IRG_NE: return a != b;
    case IRG_GE: return a >= b;
    case IRG_GT: return a > b;
    case IRG_LE: return a <= b;
    default: return a < b;
  }
}

static bool fold_binary(const irg_op *op, int64_t a, int64_t b, int64_t *out) {
  switch (op->opcode) {
    case IRG_OP_ADD: return !__builtin_add_overflow(a, b, out);
    case IRG_OP_SUBTRACT: return !__builtin_sub_overflow(a, b, out);
    case IRG_OP_MULTIPLY: return !__builtin_mul_overflow(a, b, out);
    case IRG_OP_DIVIDE: *out = b > 0 ? a / b : 0; return b > 0;
    case IRG_OP_REMAINDER: *out = b > 0 ? a % b : 0; return b > 0;
    case IRG_OP_MAXIMUM: *out = IRG_MAX(a, b); return true;
    case IRG_OP_MINIMUM: *out = IRG_MIN(a, b); return true;
    case IRG_OP_AND: *out = a & b; return true;
    case IRG_OP_OR: *out = a | b; return true;
    case IRG_OP_XOR: *out = a ^ b; return true;
    case IRG_OP_COMPARE:
      *out = holds((irg_direction)irg_op_integer(op, IRG_ATTR_DIRECTION), a, b);
      return true;
    default: return false;
  }
}

static bool fold_constant(const irg_op *op, int64_t position, int64_t *out) {
  const irg_attribute *value = irg_op_attribute(op, IRG_ATTR_VALUE);
  IRG_TRY(value && irg_element_is(value->tensor->element, IRG_KIND_INTEGER));
  *out = irg_tensor_index(value->tensor, value->tensor->count == 1 ? 0 : position);
  return *out > -IRG_MAX_ELEMENTS && *out < IRG_MAX_ELEMENTS;  // Larger ones may have saturated.
}

static bool fold_element(const refiner *self, const irg_op *op, int64_t position, int64_t *out) {
  const irg_value *operands = op->operands;
  if (op->opcode == IRG_OP_CONSTANT) return fold_constant(op, position, out);
  if (op->opcode == IRG_OP_GET_DIMENSION_SIZE) {
    *out = shape_of(self, operands[0])->dims[irg_op_integer(op, IRG_ATTR_DIMENSION)];
    return *out != IRG_DYNAMIC;
  }
  for (int i = 0; i < op->operand_count; i++) IRG_TRY(self->known[operands[i]]);
  bool is_flat = shape_of(self, op->first_result)->rank <= 1;
  switch (op->opcode) {
    case IRG_OP_BROADCAST_IN_DIM:
    case IRG_OP_CONVERT:
    case IRG_OP_RESHAPE:
      IRG_TRY(op->opcode != IRG_OP_BROADCAST_IN_DIM || is_flat);
      *out = element_of(self, operands[0], position);
      return true;
    case IRG_OP_SELECT:
      *out = element_of(self, operands[element_of(self, operands[0], position) ? 1 : 2], position);
      return true;
    case IRG_OP_NEGATE:
      return !__builtin_sub_overflow(0, element_of(self, operands[0], position), out);
    case IRG_OP_SLICE:
      IRG_TRY(shape_of(self, operands[0])->rank == 1);
      position *= irg_op_list(op, IRG_ATTR_STRIDES).items[0];
      *out = element_of(self, operands[0], position + irg_op_integer(op, IRG_ATTR_START_INDICES));
      return true;
    case IRG_OP_DYNAMIC_SLICE:
      IRG_TRY(shape_of(self, operands[0])->rank == 1);
      position += IRG_CLAMP(element_of(self, operands[1], 0), 0,
                            count_of(self, operands[0]) - count_of(self, op->first_result));
      *out = element_of(self, operands[0], position);
      return true;
    case IRG_OP_CONCATENATE:
      IRG_TRY(irg_op_integer(op, IRG_ATTR_DIMENSION) == 0);
      for (; position >= count_of(self, *operands); operands++)
        position -= count_of(self, *operands);
      *out = element_of(self, *operands, position);
      return true;
    default:
      return op->operand_count == 2 && irg_opcode_has(op->opcode, IRG_TRAIT_ELEMENTWISE) &&
             fold_binary(op, element_of(self, operands[0], position),
                         element_of(self, operands[1], position), out);
  }
}

// A result that would wrap in its type stays unknown.
static void fold(refiner *self, const irg_op *op) {
  const irg_type *type = op->result_count == 1 ? self->types[op->first_result] : NULL;
  if (!type || type->kind != IRG_TYPE_TENSOR || type->quantization ||
      !irg_element_is(type->element, IRG_KIND_BITS) || !irg_shape_is_static(&type->shape) ||
      irg_shape_count(&type->shape) > MOST_KNOWN) {
    return;
  }
  int64_t elements[MOST_KNOWN] = {0};
  for (int64_t i = 0; i < irg_shape_count(&type->shape); i++) {
    if (!fold_element(self, op, i, &elements[i]) || elements[i] < irg_element_min(type->element) ||
        (elements[i] > 0 && (uint64_t)elements[i] > irg_element_max(type->element))) {
      return;
    }
  }
  self->known[op->first_result] = IRG_ARENA_COPY(self->arena, elements, MOST_KNOWN);
}

static bool has_known_sizes(const refiner *self, const irg_op *op) {
  int first_size = irg_op_first_size_operand(op);
  for (int i = 0; i < op->operand_count; i++) {
    IRG_TRY(irg_shape_is_static(shape_of(self, op->operands[i])) &&
            (i < first_size || self->known[op->operands[i]]));
  }
  return op->opcode != IRG_OP_SET_DIMENSION_SIZE;
}

static bool specialize(refiner *self, const irg_op *op, irg_op *out_op) {
  IRG_TRY(has_known_sizes(self, op));
  irg_tensor **operands = IRG_NEW(irg_tensor *, op->operand_count);
  for (int i = 0; i < op->operand_count; i++) {
    operands[i] =
        irg_tensor_borrow(IRG_I64, shape_of(self, op->operands[i]), self->known[op->operands[i]]);
  }
  irg_type *results = IRG_ARENA_NEW(self->arena, irg_type, op->result_count);
  irg_error error;
  bool ok = irg_op_specialize(self->dynamic, op, operands, self->arena, out_op, results, &error);
  for (int i = 0; ok && i < op->result_count; i++) {
    results[i].bounds = NULL;
    self->types[op->first_result + i] = &results[i];
  }
  irg_tensors_free(operands, op->operand_count);
  return ok;
}

static bool refine_region(refiner *self, const irg_region *region, irg_region *out_region);

// A loop's values keep the sizes that they start with, and a branch's results get those of its
// first region. The verifier refuses in the end what does not bear that out.
static bool refine_regions(refiner *self, const irg_op *op, irg_op *out_op) {
  bool is_loop = op->opcode == IRG_OP_WHILE;
  irg_region *regions = IRG_ARENA_NEW(self->arena, irg_region, op->region_count);
  for (int r = 0; r < op->region_count; r++) {
    for (int i = 0; is_loop && i < op->operand_count; i++)
      self->types[op->regions[r].parameters[i]] = self->types[op->operands[i]];
    IRG_TRY(refine_region(self, &op->regions[r], &regions[r]));
  }
  out_op->regions = regions;
  if (!is_loop && op->opcode != IRG_OP_IF && op->opcode != IRG_OP_CASE) return true;
  for (int i = 0; i < op->result_count; i++)
    self->types[op->first_result + i] = self->types[is_loop ? op->operands[i] : regions->yields[i]];
  return true;
}

static bool refine_op(refiner *self, const irg_op *op, irg_op *out_op) {
  *out_op = *op;
  for (int i = 0; op->opcode == IRG_OP_OPTIMIZATION_BARRIER && i < op->result_count; i++) {
    self->types[op->first_result + i] = self->types[op->operands[i]];
  }
  IRG_TRY(!irg_op_is_dynamic(self->dynamic, op) || specialize(self, op, out_op));
  fold(self, out_op);
  return refine_regions(self, op, out_op);
}

static bool refine_region(refiner *self, const irg_region *region, irg_region *out_region) {
  irg_op *ops = IRG_ARENA_NEW(self->arena, irg_op, region->op_count);
  for (int i = 0; i < region->op_count; i++) IRG_TRY(refine_op(self, &region->ops[i], &ops[i]));
  *out_region = *region;
  out_region->ops = ops;
  return true;
}

static bool has_static_results(const irg_op *op, void *function) {
  for (int i = 0; i < op->result_count; i++) {
    IRG_TRY(
        irg_shape_is_static(&((const irg_function *)function)->types[op->first_result + i]->shape));
  }
  return true;
}

bool irg_refine_shapes(irg_module *module, irg_function *function, const irg_shape *shapes) {
  irg_arena *arena = &module->arena;
  const irg_region *body = &function->body;
  const irg_function dynamic = *function;
  const irg_type **types = IRG_ARENA_COPY(arena, function->types, function->value_count);
  for (int i = 0; i < body->parameter_count; i++) {
    irg_type *type = IRG_ARENA_COPY(arena, types[body->parameters[i]], 1);
    type->shape = shapes[i];
    type->bounds = NULL;
    types[body->parameters[i]] = type;
  }
  function->types = types;

  refiner self = {arena, &dynamic, IRG_ARENA_COPY(arena, types, function->value_count),
                  IRG_ARENA_NEW(arena, int64_t *, function->value_count)};
  irg_function refined = dynamic;
  refined.types = self.types;
  IRG_TRY(refine_region(&self, body, &refined.body));
  irg_error error;
  IRG_TRY(irg_region_walk(&refined.body, has_static_results, &refined) &&
          irg_verify_function(&refined, &error));
  *function = refined;
  return true;
}
