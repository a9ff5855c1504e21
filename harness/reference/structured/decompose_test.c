// Random generic ops must compute the same once they are spelled out in StableHLO.
#include "reference/engine_testing.h"

#include "ir/decompose.h"
#include "ir/refine.h"
#include "ir/verify.h"

enum { TRIALS = 1500, INPUTS = 2, MOST_OUTPUTS = 2 };

// Each makes %term from %a and %b.
static const char *const terms[] = {
    "%term = arith.muli %a, %b : i32",
    "%i = linalg.index 0 : index\n %n = arith.index_cast %i : index to i32\n"
    "%term = arith.subi %n, %b : i32",
    "%i = arith.index_cast %a : i32 to index\n %j = arith.index_cast %b : i32 to index\n"
    "%term = tensor.extract %table[%i, %j] : !table",
    "%one = arith.constant 1 : index\n %d = tensor.dim %table, %one : !table\n"
    "%e = tensor.extract %table[%one, %one] : !table\n %n = arith.index_cast %d : index to i32\n"
    "%m = arith.muli %n, %a : i32\n %term = arith.addi %m, %e : i32",
    "%c = arith.cmpi slt, %a, %b : i32\n %term = scf.if %c -> i32 {\n"
    "%i = arith.index_cast %b : i32 to index\n %e = tensor.extract %table[%i, %i] : !table\n"
    "scf.yield %e : i32 } else { %k = arith.constant 7 : i32\n scf.yield %k : i32 }",
    "%one = arith.constant 1 : i32\n"
    "%term = scf.for %i = %a to %b step %one iter_args(%s = %a) -> i32 : i32 {\n"
    "%t = arith.addi %s, %i : i32\n scf.yield %t : i32 }",
};

// Each makes %next from %term and %o0. The last depends on the order.
static const char *const folds[] = {
    "%next = arith.addi %o0, %term : i32",
    "%next = arith.maxsi %term, %o0 : i32",
    "%next = arith.subi %term, %o0 : i32",
};

// Appends the sum of these loops with random coefficients, and returns a size that holds it.
static int64_t write_row(irg_random *random, const irg_shape *loops, unsigned used, bool is_plain,
                         irg_text *map) {
  int64_t first = is_plain ? 0 : pick(random, 0, 1);
  int64_t last = first;
  bool has_unit_steps = true;
  for (int loop = 0; loop < loops->rank; loop++) {
    if (!(used >> loop & 1)) continue;
    int coefficient = is_plain ? 1 : pick(random, 1, 2) * (pick(random, 0, 3) ? 1 : -1);
    int64_t reach = abs(coefficient) * IRG_MAX(loops->dims[loop] - 1, 0);
    first += coefficient < 0 ? reach : 0;
    last += reach;
    has_unit_steps &= coefficient == 1;
    irg_text_format(map, "d%d * %d + ", loop, coefficient);
  }
  irg_text_format(map, "%" PRId64, first);
  bool is_a_loop = first == 0 && __builtin_popcount(used) == 1 && has_unit_steps;
  return is_a_loop ? loops->dims[__builtin_ctz(used)] : last + (is_plain ? 1 : pick(random, 1, 2));
}

// The first input gives each loop its size, and the second has any map. An output has a dimension
// for each of the `parallel` loops, and perhaps one more.
static irg_shape write_map(irg_random *random, const irg_shape *loops, int operand,
                           unsigned parallel, irg_text *map) {
  irg_text_format(map, "%saffine_map<(d0%s%s) -> (", operand ? ", " : "",
                  loops->rank > 1 ? ", d1" : "", loops->rank > 2 ? ", d2" : "");
  int64_t order[IRG_MAX_RANK];
  random_permutation(random, loops->rank, order);
  irg_shape shape = {0};
  for (int d = 0; d < loops->rank + (operand > 0); d++) {
    unsigned used = 1U << (d < loops->rank ? order[d] : pick(random, 0, 7));
    if (operand == 1) used = (unsigned)pick(random, 0, 7) & (unsigned)pick(random, 0, 7);
    used &= operand >= INPUTS ? parallel : (1U << loops->rank) - 1;
    if (operand && !used && pick(random, 0, 1)) continue;
    if (shape.rank) irg_text_append(map, ", ");
    bool is_plain = operand == 0 || (operand >= INPUTS && pick(random, 0, 3));
    irg_shape_append(&shape, write_row(random, loops, used, is_plain, map));
  }
  irg_text_append(map, ")>");
  return shape;
}

static void add_input(irg_random *random, irg_shape shape, const char *name, bool is_dynamic,
                      irg_tensor **out_input, irg_text *text) {
  *out_input = test_integers(random, IRG_I32, shape, -1, 5);
  for (int d = 0; is_dynamic && d < shape.rank; d++) shape.dims[d] = IRG_DYNAMIC;
  irg_text_format(text, "!%s = tensor<%s>\n", name, irg_tensor_type_label(IRG_I32, &shape).text);
}

static char *random_generic(irg_random *random, test_run *run) {
  static const char *const names[] = {"x", "y", "p", "q"};
  irg_shape loops = random_shape(random, pick(random, 1, 3), pick(random, 0, 15) > 0, 4);
  unsigned parallel = (unsigned)pick(random, 0, (1 << loops.rank) - 1);
  bool is_dynamic = pick(random, 0, 3) == 0;
  bool has_two = pick(random, 0, 2) == 0;
  irg_text text = {0};
  irg_text maps = {0};
  for (int i = 0; i < INPUTS + MOST_OUTPUTS; i++) {
    irg_shape shape =
        i <= INPUTS || has_two ? write_map(random, &loops, i, parallel, &maps) : loops;
    add_input(random, shape, names[i], is_dynamic, &run->inputs[i], &text);
  }
  add_input(random, (irg_shape){2, {3, 5}}, "table", is_dynamic,
            &run->inputs[INPUTS + MOST_OUTPUTS], &text);
  const char *types = has_two ? "!p, !q" : "!p";
  const char *term = terms[pick(random, 0, IRG_COUNT_OF(terms) - 1)];
  irg_text_format(
      &text,
      "func.func @main(%%x: !x, %%y: !y, %%p: !p, %%q: !q, %%table: !table) -> (%s) {\n"
      "%s = linalg.generic {indexing_maps = [%s], iterator_types = []}\n"
      "ins(%%x, %%y : !x, !y) outs(%%p%s : %s) {\n^bb0(%%a: i32, %%b: i32, %%o0: i32%s):\n"
      "%s\n%s\n%s\n} -> (%s)\nreturn %s : %s\n}",
      types, has_two ? "%r, %s2" : "%r", maps.data, has_two ? ", %q" : "", types,
      has_two ? ", %o1: i32" : "", term, folds[pick(random, 0, IRG_COUNT_OF(folds) - 1)],
      has_two ? "%z = arith.xori %o1, %o0 : i32\n linalg.yield %next, %z : i32, i32"
              : "linalg.yield %next : i32",
      types, has_two ? "%r, %s2" : "%r", types);
  free(maps.data);
  return text.data;
}

static void evaluate(test_run *run, const irg_function *function, irg_tensor **out_outputs,
                     const char *text) {
  irg_reference *reference = irg_reference_compile(function, &run->error);
  if (!reference ||
      !irg_reference_run(reference, &run->options, run->inputs, out_outputs, &run->error))
    irg_test_fail("%s in\n%s", run->error.message, text);
  irg_reference_free(reference);
}

static void every_generic_op_has_a_form_that_computes_the_same(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    irg_random random = irg_random_stream(19, trial);
    test_run run = {0};
    char *text = random_generic(&random, &run);
    irg_module *module = irg_read_program(irg_view_of(text), &run.error);
    if (!module) irg_test_fail("%s in\n%s", run.error.message, text);
    irg_function *function = module->functions.items[0];
    irg_tensor *expected[MOST_OUTPUTS] = {0};
    evaluate(&run, function, expected, text);
    if (trial % 2) {
      irg_shape shapes[IRG_COUNT_OF(run.inputs)];
      for (int i = 0; run.inputs[i]; i++) shapes[i] = run.inputs[i]->shape;
      assert_true(irg_refine_shapes(module, function, shapes));
      assert_false(irg_decomposing_wants_sizes(function, false));
    }
    if (!irg_make_stablehlo(module, function, false, &run.error) ||
        !irg_verify_function(function, &run.error))
      irg_test_fail("%s in\n%s", run.error.message, text);
    evaluate(&run, function, run.outputs, text);
    for (int i = 0; i < function->body.yield_count; i++) {
      if (!irg_shape_equal(&expected[i]->shape, &run.outputs[i]->shape) ||
          memcmp(expected[i]->data, run.outputs[i]->data, irg_tensor_bytes(expected[i])) != 0)
        irg_test_fail("output %d differs in trial %d:\n%s", i, trial, text);
    }
    irg_tensors_release(expected, MOST_OUTPUTS);
    end_run(&run);
    irg_module_free(module);
    free(text);
  }
}

static bool is_no_loop(const irg_op *op, void *context) {
  (void)context;
  return op->opcode != IRG_OP_WHILE;
}

static void lookups_and_branches_need_no_loop(void **state) {
  (void)state;
  for (int i = 0; i < IRG_COUNT_OF(terms); i++) {
    char *text = irg_format(
        "!table = tensor<3x5xi32>\n#m = affine_map<(i, j) -> (i, j)>\n"
        "func.func @main(%%table: !table) -> !table {\n"
        "%%r = linalg.generic {indexing_maps = [#m, #m]} ins(%%table : !table) outs(%%table : "
        "!table) {\n"
        "^bb0(%%a: i32, %%b: i32):\n%s\n linalg.yield %%term : i32 } -> !table\nreturn %%r : "
        "!table\n}",
        terms[i]);
    irg_error error;
    irg_module *module = irg_read_program(irg_view_of(text), &error);
    assert_ok(module && irg_make_stablehlo(module, module->functions.items[0], false, &error),
              error);
    assert_int_equal(irg_region_walk(&module->functions.items[0]->body, is_no_loop, NULL),
                     !strstr(text, "scf.for"));
    irg_module_free(module);
    free(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_generic_op_has_a_form_that_computes_the_same),
      cmocka_unit_test(lookups_and_branches_need_no_loop),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
