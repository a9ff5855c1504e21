// From a module as it was written to the programs that run: one flat function over tensors, with
// its data lifted in to arguments and its checks lifted out to results.
#ifndef IRGATE_IR_PROGRAM_H
#define IRGATE_IR_PROGRAM_H

#include "ir/module.h"

typedef enum {
  IRG_INPUT_ARGUMENT,   // The entry's own, for the caller to supply.
  IRG_INPUT_TEST_DATA,  // A self-checking module's constant, which a compiler must not fold.
  IRG_INPUT_WEIGHT,     // A large constant, kept out of the text.
  IRG_INPUT_ELIDED,     // A weight whose data the module lacks, for the caller to invent.
} irg_input_role;

// What the module assumes of a dynamic size. All zeros is nothing.
typedef struct {
  int64_t least, most, divisor;
  int64_t factor;  // If not 0, the size is this many times that of another argument's dimension.
  int argument, dimension;
} irg_size_rule;

// A weight that the module leaves to an archive.
typedef struct {
  const char *scope, *key;  // The scope may be "".
} irg_weight_name;

static inline irg_weight_name irg_weight_name_of(const irg_op *named_weight) {
  const char *const *words = irg_op_attribute(named_weight, IRG_ATTR_PARAMETER)->words;
  return (irg_weight_name){words[0], words[1]};
}

typedef struct {
  irg_input_role role;
  irg_tensor *value;  // Set for test data and weights. The program owns it.
  irg_location location;
  irg_weight_name name;       // Of an elided weight that has one.
  irg_size_rule *size_rules;  // By dimension, or NULL.
} irg_program_input;

// An infinity matches only itself, and the parts of complex numbers are compared apart.
typedef enum {
  IRG_CHECK_EQUAL,       // As numbers: +0 is -0, and NaN matches nothing.
  IRG_CHECK_SAME_BYTES,  // IREE's expect_eq.
  IRG_CHECK_NEAR,        // Within atol + rtol * |expected|; integers exactly. NaN matches NaN.
  IRG_CHECK_ULP,         // Between min_ulp and max_ulp apart. NaN matches NaN.
  IRG_CHECK_NONZERO,     // IREE's expect_true and expect_all_true; `expected` is all zeros.
} irg_check_rule;

typedef struct {
  irg_check_rule rule;
  irg_location location;
  int actual_output;
  irg_tensor *expected;  // Of the same type and shape, or NULL if the program computes it too,
  int expected_output;   // as this output.
  double atol, rtol;
  uint64_t min_ulp, max_ulp;
} irg_check;

typedef struct {
  irg_module *module;
  const irg_function *main;  // Verified. It has a parameter for each input.

  // The entry's own arguments come first, tuples flattened and tokens left out.
  IRG_VECTOR(irg_program_input) inputs;
  int argument_count;

  // Likewise the entry's own results are the first outputs, before those that only checks need.
  int result_count;
  IRG_VECTOR(irg_check) checks;

  // Takes the same inputs and gives nothing, but fails on data that the module rules out; or NULL.
  const irg_function *assertions;
  // `main` with its assertions and what no result needs, such as a write to an aliased argument,
  // which a compiler that gets the original does run. NULL if there are no assertions.
  const irg_function *unpruned;
  unsigned omissions;
  bool is_signless;  // Its signed types stand for MLIR's, which take data of either sign.
} irg_program;

// The functions that are cases: `main` if there is one, and the uncalled functions that hold
// checks; else every uncalled public function; else every uncalled one. Free the array.
const irg_function **irg_module_entries(const irg_module *module, int *out_count);

// The program does not refer to `module`. If the module has several replicas or partitions and the
// entry communicates, each process has arguments and results of its own, in the order of the grid.
IRG_MUST_USE bool irg_program_extract(const irg_module *module, const irg_function *entry,
                                      irg_program *out_program, irg_error *error);
void irg_program_free(irg_program *program);

// Turns every input but the entry's own arguments back into a constant, so that the program stands
// alone. Elided weights get their data from `inputs`, by input, or stay elided if that is NULL.
void irg_program_embed_data(irg_program *program, irg_tensor *const *inputs);

static inline const irg_type *irg_program_input_type(const irg_program *program, int input) {
  return program->main->types[program->main->body.parameters[input]];
}

static inline const irg_type *irg_program_output_type(const irg_program *program, int output) {
  return program->main->types[program->main->body.yields[output]];
}

#endif
