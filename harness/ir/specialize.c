// Makes a dynamic op static, once its operands are known.
#include "ir/rules/rule.h"
#include "ir/verify.h"
#include "tensor/access.h"

// A static op, and the attributes that its dynamic twin's size operands become, in order. Without
// any, the one size operand is the result's shape.
typedef struct {
  irg_opcode opcode;
  irg_key keys[3];
} static_twin;

static static_twin twin_of(irg_opcode opcode) {
  switch (opcode) {
    case IRG_OP_DYNAMIC_BROADCAST_IN_DIM: return (static_twin){.opcode = IRG_OP_BROADCAST_IN_DIM};
    case IRG_OP_DYNAMIC_IOTA: return (static_twin){.opcode = IRG_OP_IOTA};
    case IRG_OP_DYNAMIC_RESHAPE: return (static_twin){.opcode = IRG_OP_RESHAPE};
    case IRG_OP_DYNAMIC_CONV: return (static_twin){IRG_OP_CONVOLUTION, {IRG_ATTR_PADDING}};
    case IRG_OP_DYNAMIC_GATHER: return (static_twin){IRG_OP_GATHER, {IRG_ATTR_SLICE_SIZES}};
    case IRG_OP_DYNAMIC_PAD:
      return (static_twin){
          IRG_OP_PAD, {IRG_ATTR_PADDING_LOW, IRG_ATTR_PADDING_HIGH, IRG_ATTR_PADDING_INTERIOR}};
    case IRG_OP_REAL_DYNAMIC_SLICE:
      return (static_twin){IRG_OP_SLICE,
                           {IRG_ATTR_START_INDICES, IRG_ATTR_LIMIT_INDICES, IRG_ATTR_STRIDES}};
    default: return (static_twin){.opcode = opcode};
  }
}

static bool take_result_shape(const irg_rule *rule, const irg_tensor *sizes) {
  irg_shape shape = rule->results->shape;
  int64_t first = irg_op_integer(rule->op, IRG_ATTR_DIMENSION);  // Only set_dimension_size has one.
  for (int i = 0; i < sizes->count; i++) {
    shape.dims[first + i] = irg_tensor_index(sizes, i);
    REQUIRE(shape.dims[first + i] >= 0, NULL, "a size is %" PRId64, shape.dims[first + i]);
  }
  return irg_require_result(rule, 0, &shape, NULL);
}

static irg_attribute attribute_from(irg_key key, const irg_tensor *sizes, irg_arena *arena) {
  int64_t *items = IRG_ARENA_NEW(arena, int64_t, sizes->count);
  for (int i = 0; i < sizes->count; i++) items[i] = irg_tensor_index(sizes, i);
  int columns = sizes->shape.rank == 2 ? (int)sizes->shape.dims[1] : 0;
  return (irg_attribute){.key = key, .list = {(int)sizes->count, items}, .columns = columns};
}

// JAX spells a dynamic_slice of dynamic size as a real_dynamic_slice, and upstream turns it back.
// So a window with unit strides is moved to where it fits, as there.
static void shift_into_bounds(const irg_shape *shape, irg_arena *arena, irg_attribute bounds[3]) {
  int64_t *starts = IRG_ARENA_NEW(arena, int64_t, shape->rank);
  int64_t *limits = IRG_ARENA_NEW(arena, int64_t, shape->rank);
  for (int d = 0; d < shape->rank; d++) {
    int64_t size = bounds[1].list.items[d] - bounds[0].list.items[d];
    if (bounds[2].list.items[d] != 1 || size < 0 || size > shape->dims[d]) return;
    starts[d] = IRG_CLAMP(bounds[0].list.items[d], 0, shape->dims[d] - size);
    limits[d] = starts[d] + size;
  }
  bounds[0].list.items = starts;
  bounds[1].list.items = limits;
}

static bool absorb_sizes(const irg_rule *rule, irg_tensor *const *operands, irg_arena *arena,
                         irg_op *op) {
  static_twin twin = twin_of(op->opcode);
  int first = irg_op_first_size_operand(op);
  int added = twin.keys[0] ? op->operand_count - first : 0;
  if (added == 0) IRG_TRY(take_result_shape(rule, operands[first]));
  if (twin.opcode == op->opcode) return true;

  irg_attribute *attributes = IRG_ARENA_NEW(arena, irg_attribute, added + op->attribute_count);
  for (int i = 0; i < added; i++) {
    attributes[i] = attribute_from(twin.keys[i], operands[first + i], arena);
  }
  if (twin.opcode == IRG_OP_SLICE) shift_into_bounds(&operands[0]->shape, arena, attributes);
  for (int i = 0; i < op->attribute_count; i++) attributes[added + i] = op->attributes[i];
  op->opcode = twin.opcode;
  op->operand_count = first;
  op->attributes = attributes;
  op->attribute_count += added;
  return irg_rule_apply(rule);
}

bool irg_op_specialize(const irg_function *function, const irg_op *op, irg_tensor *const *operands,
                       irg_arena *arena, irg_op *out_op, irg_type *out_result_types,
                       irg_error *error) {
  const irg_type **types = IRG_ARENA_NEW(arena, const irg_type *, op->operand_count);
  for (int i = 0; i < op->operand_count; i++) {
    irg_type *type = IRG_ARENA_COPY(arena, function->types[op->operands[i]], 1);
    type->shape = operands[i]->shape;
    types[i] = type;
  }
  for (int i = 0; i < op->result_count; i++) {
    out_result_types[i] = *function->types[op->first_result + i];
  }
  *out_op = *op;
  const irg_rule *rule = &(irg_rule){function, out_op, types, out_result_types, error};
  IRG_TRY(irg_rule_apply(rule));
  if (irg_opcode_has(op->opcode, IRG_TRAIT_SIZED))
    IRG_TRY(absorb_sizes(rule, operands, arena, out_op));
  for (int i = 0; i < op->result_count; i++) {
    const irg_type *result = &out_result_types[i];
    REQUIRE(irg_shape_is_static(&result->shape) && irg_shape_is_sane(&result->shape), NULL,
            "the operands do not decide a size within the limits for %s", TYPE(result));
  }
  return true;
}
