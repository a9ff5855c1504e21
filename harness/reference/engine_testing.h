// For tests: runs a function given as text, and builds the text and the data of random cases.
#ifndef IRGATE_REFERENCE_ENGINE_TESTING_H
#define IRGATE_REFERENCE_ENGINE_TESTING_H

#include "base/testing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "read/read.h"
#include "reference/reference.h"
#include "tensor/access.h"

typedef struct {
  irg_reference_options options;
  irg_tensor *inputs[8];
  irg_tensor *outputs[8];
  irg_error error;
} test_run;

// The text must read and compile. Returns whether it ran.
static inline bool try_text(test_run *run, const char *text) {
  irg_tensors_release(run->outputs, IRG_COUNT_OF(run->outputs));
  irg_module *module = irg_read_program(irg_view_of(text), &run->error);
  if (!module) irg_test_fail("%s in\n%s", run->error.message, text);
  irg_reference *reference = irg_reference_compile(module->functions.items[0], &run->error);
  assert_ok(reference, run->error);
  bool ok = irg_reference_run(reference, &run->options, run->inputs, run->outputs, &run->error);
  irg_reference_free(reference);
  irg_module_free(module);
  return ok;
}

// Frees the text.
static inline void run_owned_text(test_run *run, char *text) {
  if (!try_text(run, text)) irg_test_fail("%s in\n%s", run->error.message, text);
  free(text);
}

#define run_text(run, ...) run_owned_text(run, irg_format(__VA_ARGS__))

// Runs one op in generic form on all the inputs. `rest` is its regions and attributes.
static inline void run_op(test_run *run, const char *name, const char *rest, irg_element element,
                          const irg_shape *shape) {
  irg_text parameters = {0};
  irg_text operands = {0};
  irg_text types = {0};
  for (int i = 0; run->inputs[i]; i++) {
    const char *comma = i ? ", " : "";
    irg_label type = irg_tensor_label(run->inputs[i]);
    irg_text_format(&parameters, "%s%%in%d: tensor<%s>", comma, i, type.text);
    irg_text_format(&operands, "%s%%in%d", comma, i);
    irg_text_format(&types, "%stensor<%s>", comma, type.text);
  }
  irg_label result = irg_tensor_type_label(element, shape);
  run_text(run,
           "func.func @main(%s) -> tensor<%s> {\n"
           "  %%result = \"stablehlo.%s\"(%s) %s : (%s) -> tensor<%s>\n"
           "  return %%result : tensor<%s>\n}",
           parameters.data, result.text, name, operands.data, rest, types.data, result.text,
           result.text);
  free(parameters.data);
  free(operands.data);
  free(types.data);
}

static inline void end_run(test_run *run) {
  irg_tensors_release(run->inputs, IRG_COUNT_OF(run->inputs));
  irg_tensors_release(run->outputs, IRG_COUNT_OF(run->outputs));
}

static inline irg_tensor *test_zeros(irg_element element, irg_shape shape) {
  irg_error error;
  irg_tensor *tensor = irg_tensor_zeros(element, &shape, &error);
  assert_ok(tensor, error);
  return tensor;
}

static inline irg_tensor *test_integers(irg_random *random, irg_element element, irg_shape shape,
                                        int64_t low, int64_t high) {
  irg_tensor *tensor = test_zeros(element, shape);
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) {
    irg_tensor_set_code(tensor, i, irg_random_between(random, low, high));
  }
  return tensor;
}

static inline irg_tensor *test_reals(irg_element element, int64_t count, const double *values) {
  irg_tensor *tensor = test_zeros(element, (irg_shape){1, {count}});
  irg_tensor_store_reals(tensor, 0, count, values);
  return tensor;
}

// From `low` to `high`, both included.
static inline int pick(irg_random *random, int64_t low, int64_t high) {
  return (int)irg_random_between(random, low, high);
}

static inline irg_shape random_shape(irg_random *random, int rank, int smallest, int largest) {
  irg_shape shape = {0};
  while (shape.rank < rank) irg_shape_append(&shape, pick(random, smallest, largest));
  return shape;
}

static inline void random_permutation(irg_random *random, int count, int64_t *out_items) {
  for (int i = 0; i < count; i++) {
    int other = pick(random, 0, i);
    out_items[i] = other == i ? i : out_items[other];
    out_items[other] = i;
  }
}

// "1, 2, 3"
static inline irg_label joined(int count, const int64_t *items) {
  irg_label label = {0};
  for (int i = 0, at = 0; i < count; i++) {
    at += sprintf(label.text + at, "%s%" PRId64, i ? ", " : "", items[i]);
  }
  return label;
}

// "array<i64: 1, 2, 3>"
static inline irg_label array_of(int count, const int64_t *items) {
  irg_label label;
  sprintf(label.text, "array<i64%s%.300s>", count ? ": " : "", joined(count, items).text);
  return label;
}

// -1 if the index is out of bounds.
static inline int64_t position_at(const irg_shape *shape, const int64_t *index) {
  int64_t position = 0;
  for (int d = 0; d < shape->rank; d++) {
    if (index[d] < 0 || index[d] >= shape->dims[d]) return -1;
    position = position * shape->dims[d] + index[d];
  }
  return position;
}

// Visits each `index` of a shape, and its `position`.
#define FOR_EACH_INDEX(shape, index, position)                                             \
  for (int64_t index[IRG_MAX_RANK] = {0}, position = 0; position < irg_shape_count(shape); \
       position++, irg_shape_next_index(shape, index))

static inline void assert_same_element(const irg_tensor *a, int64_t in_a, const irg_tensor *b,
                                       int64_t in_b) {
  assert_in_range(in_b, 0, b->count - 1);
  assert_memory_equal(irg_tensor_at(a, in_a), irg_tensor_at(b, in_b),
                      irg_element_bytes(a->element));
}

static inline void assert_numbers(const irg_tensor *tensor, int count, const double *expected) {
  assert_int_equal(irg_tensor_scalar_count(tensor), count);
  for (int i = 0; i < count; i++) {
    double actual = irg_tensor_number(tensor, i);
    bool same = actual == expected[i] && !signbit(actual) == !signbit(expected[i]);
    if (!same && !(isnan(actual) && isnan(expected[i]))) {
      irg_test_fail("element %d is %.17g, not %.17g", i, actual, expected[i]);
    }
  }
}

// A count and an array, as two arguments.
#define NUMBERS(...) IRG_COUNT_OF(((double[]){__VA_ARGS__})), ((double[]){__VA_ARGS__})

#endif
