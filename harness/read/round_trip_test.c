// Printing a random program and reading it back gives the same ops, types, attributes and bits.
#include "base/testing.h"

#include "base/random.h"
#include "ir/builder.h"
#include "ir/print.h"
#include "read/read.h"
#include "tensor/access.h"

typedef struct {
  irg_builder builder;
  irg_random random;
  int line;
} generator;

static int64_t between(generator *make, int64_t low, int64_t high) {
  return irg_random_between(&make->random, low, high);
}

static irg_value add(generator *make, irg_op op, irg_element element, const irg_shape *shape) {
  const irg_type *type = irg_module_tensor_type(make->builder.module, element, shape);
  op.location = (irg_location){++make->line, (int32_t)between(make, 1, 80)};
  op.result_count = 1;
  return irg_builder_add(&make->builder, &op, &type);
}

// Any bits at all: NaNs with payloads, subnormals, and the extremes of integers.
static irg_value add_constant(generator *make, irg_element element, const irg_shape *shape) {
  irg_error error;
  irg_tensor *data = irg_tensor_new(element, between(make, 0, 3) ? shape : &(irg_shape){0}, &error);
  assert_ok(data, error);
  for (int64_t i = 0; i < irg_tensor_scalar_count(data); i++) {
    irg_tensor_set_code(data, i, irg_random_bits(&make->random));
  }
  irg_attribute value = {IRG_ATTR_VALUE, .tensor = irg_module_keep(make->builder.module, data)};
  return add(make, (irg_op){IRG_OP_CONSTANT, .attribute_count = 1, .attributes = &value}, element,
             shape);
}

static irg_value add_pad(generator *make, irg_value operand, irg_element element, irg_shape shape) {
  static const irg_key keys[] = {IRG_ATTR_PADDING_LOW, IRG_ATTR_PADDING_HIGH,
                                 IRG_ATTR_PADDING_INTERIOR};
  int64_t amounts[3][IRG_MAX_RANK];
  for (int d = 0; d < shape.rank; d++) {
    amounts[0][d] = between(make, -shape.dims[d], 1);
    amounts[1][d] = between(make, 0, 1);
    amounts[2][d] = between(make, 0, 1);
    shape.dims[d] += amounts[0][d] + amounts[1][d] + IRG_MAX(shape.dims[d] - 1, 0) * amounts[2][d];
  }
  irg_attribute attributes[3];
  for (int i = 0; i < 3; i++)
    attributes[i] = irg_module_list(make->builder.module, keys[i], amounts[i], shape.rank);
  irg_value operands[] = {operand, add_constant(make, element, &(irg_shape){0})};
  return add(make,
             (irg_op){IRG_OP_PAD, .operand_count = 2, .attribute_count = 3, .operands = operands,
                      .attributes = attributes},
             element, &shape);
}

static irg_value add_step(generator *make, irg_value operand, int depth);

static irg_value add_case(generator *make, irg_value operand, const irg_type *type, int depth) {
  irg_value index = add_constant(make, IRG_I32, &(irg_shape){0});
  irg_region branches[2];
  for (int i = 0; i < 2; i++) {
    irg_builder_open_region(&make->builder);
    add_step(make, operand, depth + 1);
    branches[i] = irg_builder_close_region(&make->builder, NULL, 0, &operand, 1);
  }

  return add(make,
             (irg_op){IRG_OP_CASE, .operand_count = 1, .region_count = 2, .operands = &index,
                      .regions = branches},
             type->element, &type->shape);
}

static irg_value add_step(generator *make, irg_value operand, int depth) {
  const irg_type *type = irg_builder_type(&make->builder, operand);
  irg_value pair[] = {operand, add_constant(make, type->element, &type->shape)};
  irg_attribute direction =
      irg_module_integer(make->builder.module, IRG_ATTR_DIRECTION, between(make, IRG_EQ, IRG_LT));
  switch (between(make, depth > 1, 3)) {
    case 0: return add_case(make, operand, type, depth);
    case 1: return add_pad(make, operand, type->element, type->shape);
    case 2:
      return add(make,
                 (irg_op){IRG_OP_COMPARE, .operand_count = 2, .attribute_count = 1,
                          .operands = pair, .attributes = &direction},
                 IRG_BOOL, &type->shape);
    default:
      return add(make, (irg_op){IRG_OP_CONVERT, .operand_count = 1, .operands = pair},
                 (irg_element)between(make, 0, IRG_ELEMENT_COUNT - 1), &type->shape);
  }
}

static void assert_same_attribute(const irg_attribute *a, const irg_attribute *b) {
  if (!b) irg_test_fail("%s is lost", irg_keys[a->key].name);
  assert_int_equal(a->list.count, b->list.count);
  if (a->list.count)
    assert_memory_equal(a->list.items, b->list.items, a->list.count * sizeof(int64_t));
  if (!a->tensor) return;
  assert_int_equal(a->tensor->count, b->tensor->count);
  assert_memory_equal(a->tensor->data, b->tensor->data, irg_tensor_bytes(a->tensor));
}

static void assert_same_region(const irg_region *a, const irg_region *b) {
  assert_int_equal(a->op_count, b->op_count);
  assert_int_equal(a->yields[0], b->yields[0]);
  for (const irg_op *op = a->ops, *other = b->ops; op < a->ops + a->op_count; op++, other++) {
    assert_int_equal(op->opcode, other->opcode);
    assert_memory_equal(&op->location, &other->location, sizeof op->location);
    assert_memory_equal(op->operands, other->operands, op->operand_count * sizeof(irg_value));
    for (int i = 0; i < op->attribute_count; i++) {
      assert_same_attribute(&op->attributes[i], irg_op_attribute(other, op->attributes[i].key));
    }
    for (int i = 0; i < op->region_count; i++)
      assert_same_region(&op->regions[i], &other->regions[i]);
  }
}

static void printed_programs_read_back(void **state) {
  (void)state;
  for (int seed = 0; seed < 600; seed++) {
    generator make = {.builder.module = irg_module_new(), .random = irg_random_stream(seed, 0)};
    irg_shape shape = {0};
    for (int64_t rank = between(&make, 0, 3); shape.rank < rank;)
      irg_shape_append(&shape, between(&make, 0, 3));
    irg_builder_open_region(&make.builder);
    irg_value value = add_constant(&make, seed % IRG_ELEMENT_COUNT, &shape);
    for (int step = 0; step < 4; step++) value = add_step(&make, value, 0);
    irg_function original = {0};
    irg_builder_finish(&make.builder, irg_builder_close_region(&make.builder, NULL, 0, &value, 1),
                       &original);

    irg_text text = {0};
    irg_error error;
    irg_print_program(&original, true, &text);
    irg_module *module = irg_read_program((irg_view){text.data, text.length}, &error);
    assert_ok(module, error);
    const irg_function *copy = module->functions.items[0];
    assert_int_equal(original.value_count, copy->value_count);
    for (int i = 0; i < copy->value_count; i++)
      assert_true(irg_types_agree(original.types[i], copy->types[i]));
    assert_same_region(&original.body, &copy->body);
    irg_module_free(module);
    irg_module_free(make.builder.module);
    free(text.data);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(printed_programs_read_back)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
