#include "backends/faulty/site.h"

#include "base/testing.h"
#include "ir/print.h"
#include "ir/program.h"
#include "read/read.h"

static const char source[] =
    "!t = tensor<4xf32>\n"
    "func.func @main(%x: !t, %s: tensor<f32>, %go: tensor<i1>) -> (tensor<f32>, !t) {\n"
    "  %0 = stablehlo.reduce(%x init: %s) across dimensions = [0] : (!t, tensor<f32>) -> "
    "tensor<f32>\n"
    "  reducer(%a: tensor<f32>, %b: tensor<f32>) {\n"
    "    %sum = stablehlo.add %a, %b : tensor<f32>\n"  // Line 5.
    "    stablehlo.return %sum : tensor<f32> }\n"
    "  %1 = chlo.broadcast_add %x, %s : (!t, tensor<f32>) -> !t\n"
    "  %2 = stablehlo.while(%v = %1) : !t cond { stablehlo.return %go : tensor<i1> } do {\n"
    "    %next = func.call @step(%v) : (!t) -> !t\n"
    "    stablehlo.return %next : !t }\n"  // Line 10.
    "  return %0, %2 : tensor<f32>, !t }\n"
    "func.func private @step(%v: !t) -> !t {\n"
    "  %0 = stablehlo.add %v, %v : !t\n"
    "  return %0 : !t }\n";

// The program as a backend gets it: extracted, printed, and read again.
static irg_module *as_received(const char *text) {
  irg_error error;
  irg_document document;
  assert_ok(irg_document_parse("m.mlir", irg_view_of(text), &document, &error), error);
  const irg_found_module *found = &document.modules.items[0];
  assert_ok(found->module, *found->failure);
  irg_program program;
  assert_ok(
      irg_program_extract(found->module, irg_module_find(found->module, "main"), &program, &error),
      error);
  irg_text printed = {0};
  irg_print_program(program.main, true, &printed);
  irg_module *module = irg_read_program((irg_view){printed.data, printed.length}, &error);
  assert_ok(module, error);
  free(printed.data);
  irg_program_free(&program);
  irg_document_free(&document);
  return module;
}

static void op_and_line_pick_one_op(void **state) {
  (void)state;
  const irg_opcode any = IRG_OP_COUNT;
  const struct {
    irg_opcode asked;
    int asked_line;
    irg_opcode found;
    int found_line;
  } rows[] = {
      {IRG_OP_ADD, 0, IRG_OP_ADD, 7},  // Not the one in the reduction.
      {any, 7, IRG_OP_ADD, 7},         // Not the broadcast before it.
      {IRG_OP_BROADCAST_IN_DIM, 7, IRG_OP_BROADCAST_IN_DIM, 7},
      {any, 13, IRG_OP_ADD, 13},
      {IRG_OP_ADD, 13, IRG_OP_ADD, 13},
      {any, 5, IRG_OP_REDUCE, 3},
      {any, 8, IRG_OP_WHILE, 8},
      {IRG_OP_REDUCE, 7, any, 0},
      {IRG_OP_FFT, 0, any, 0},
      {any, 99, any, 0},
  };
  irg_module *module = as_received(source);
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    planted_fault fault = {
        .names_op = rows[i].asked != any, .opcode = rows[i].asked, .line = rows[i].asked_line};
    const irg_op *op = fault_find_op(&fault, module->functions.items[0]);
    assert_int_equal(op ? op->opcode : any, rows[i].found);
    assert_int_equal(op ? op->location.line : 0, rows[i].found_line);
  }
  irg_module_free(module);
}

static void scale_outgrows_the_narrowest_rounding(void **state) {
  (void)state;
  const struct {
    const char *from, *to;
    double factor;
  } rows[] = {{"f64", "f32", 1.01},
              {"f8E4M3FN", "f32", 1.01},
              {"f32", "f16", 1.03125},
              {"f32", "bf16", 1.25},
              {"f32", "f8E5M2", 2}};
  for (int i = 0; i < IRG_COUNT_OF(rows); i++) {
    char *text = irg_format(
        "!a = tensor<4x%s>\n!b = tensor<4x%s>\nfunc.func @main(%%x: !a) -> !b {\n"
        "%%0 = stablehlo.convert %%x : (!a) -> !b\nreturn %%0 : !b }",
        rows[i].from, rows[i].to);
    irg_module *module = as_received(text);
    assert_true(fault_visible_factor(module->functions.items[0]) == rows[i].factor);
    irg_module_free(module);
    free(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(op_and_line_pick_one_op),
      cmocka_unit_test(scale_outgrows_the_narrowest_rounding),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
