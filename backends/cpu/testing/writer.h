// For tests: writes random programs. Their ops only add, multiply, compare and move, and keep their
// results small, so on whole numbers every order of evaluation gives the very same answer.
#ifndef IRGATE_CPU_TESTING_WRITER_H
#define IRGATE_CPU_TESTING_WRITER_H

#include "backends/cpu/testing/trial.h"
#include "base/random.h"
#include "base/text.h"

// With `has_fractions` the program is the same, but its inputs are such that order matters.
cpu_trial cpu_random_trial(uint64_t seed, bool has_fractions);

// The rest is shared by the files that write.

typedef struct {
  int id;
  irg_element element;
  irg_shape shape;
  double bound;  // Of its magnitudes.
} term;

typedef struct {
  irg_random random, data;
  bool has_fractions;
  int64_t most_elements;
  int next_id;
  irg_text parameters, body;
  IRG_VECTOR(term) terms;  // Those in scope that may be used again.
  cpu_trial trial;
} writer;

static inline int64_t between(writer *w, int64_t low, int64_t high) {
  return irg_random_between(&w->random, low, high);
}
static inline bool one_in(writer *w, int n) { return between(w, 1, n) == 1; }
static inline int64_t count_of(term t) { return irg_shape_count(&t.shape); }

irg_label type_of(term t);
irg_label list_of(const int64_t *items, int count);

// Writes `%id = TEXT : (operands) -> result`, and returns the result with its id. TEXT holds a $
// for each of the operands, in order.
term write_op(writer *w, term result, const term *operands, int count, const char *format, ...)
    IRG_PRINTF(5, 6);

term write_input(writer *w, irg_element element, irg_shape shape, double bound);
term write_constant(writer *w, irg_element element, irg_shape shape, int64_t value);
term write_convert(writer *w, term x, irg_element element);
term write_binary(writer *w, const char *name, term x, term y);
term write_transpose(writer *w, term x, const int64_t *order);
term write_reshape(writer *w, term x, irg_shape shape);
// "({ ... })": a region that applies one op to two scalars.
const char *region_of(const char *name, irg_element element, char out[static 256]);

// Each adds a few ops on `x`, or returns it if they do not suit it.
typedef term term_writer(writer *w, term x);
term_writer write_elementwise, write_movement, write_reduction, write_normalisation, write_product,
    write_square_product, write_convolution, write_window, write_gather, write_scatter, write_sort;

#endif
