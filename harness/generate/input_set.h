// Sets of inputs beyond the first. One benign input hides most bugs: a softmax that forgets its
// maximum needs large values to show, and an unstable sort needs ties. Each set changes the first
// one's arguments in one such way, as far as their uses allow.
#ifndef IRGATE_GENERATE_INPUT_SET_H
#define IRGATE_GENERATE_INPUT_SET_H

#include "generate/use.h"

// In order of what they tend to find, since a budget may cut the list short.
// clang-format off
#define IRG_INPUT_SETS(X) \
  X(LARGE,         "large",         "floats times 64") \
  X(TIES,          "ties",          "few distinct values, and equal indices") \
  X(INTEGERS,      "integers",      "integers over their whole range, and booleans flipped") \
  X(TINY,          "tiny",          "floats over 256") \
  X(ZEROS,         "zeros",         "mostly zeros, and all of the first row") \
  X(ONE_NAN,       "nan",           "one NaN in each argument") \
  X(LAST_COLUMN,   "last_column",   "the last element of each row stands out") \
  X(LAST_ROW,      "last_row",      "the last row stands out") \
  X(NEGATIVE,      "negative",      "all values negative") \
  X(POSITIVE,      "positive",      "all values positive, weights too") \
  X(GAINS,         "gains",         "negative gains and scales") \
  X(OUT_OF_RANGE,  "out_of_range",  "indices beyond both ends, which StableHLO defines") \
  X(CONSTANTS,     "constants",     "the program's own constants, and their neighbours") \
  X(OFFSET,        "offset",        "floats far from zero, and close to each other") \
  X(EXTREMES,      "extremes",      "integers and indices at the ends of their ranges") \
  X(MINUTE,        "minute",        "floats over a million") \
  X(HUGE,          "huge",          "floats times 65,536") \
  X(SPREAD,        "spread",        "floats of very different sizes") \
  X(INFINITE,      "infinite",      "an infinity of each sign, and booleans flipped") \
  X(OUT_OF_DOMAIN, "out_of_domain", "some arguments of log, sqrt or asin outside their domain")
// clang-format on

#define IRG_SET_ENUMERATOR(id, name, description) IRG_SET_##id,
typedef enum { IRG_INPUT_SETS(IRG_SET_ENUMERATOR) IRG_SET_COUNT } irg_input_set;
#undef IRG_SET_ENUMERATOR

const char *irg_input_set_name(irg_input_set set);
const char *irg_input_set_description(irg_input_set set);

// What the sets of one case are made from. All that it is given must outlive it.
typedef struct {
  const irg_program *program;
  irg_tensor *const *first;
  const bool *is_varied;  // By input.
  uint64_t seed;
  irg_use *uses;
  IRG_VECTOR(double) constants;
} irg_set_maker;

irg_set_maker irg_set_maker_for(const irg_program *program, irg_tensor *const *first,
                                const bool *is_varied, uint64_t seed);
void irg_set_maker_free(irg_set_maker *maker);

// Gives a reference to a tensor for each input: the first set's own, where that is unchanged.
// Release them in either case.
IRG_MUST_USE bool irg_make_input_set(const irg_set_maker *maker, irg_input_set set,
                                     irg_tensor **out_inputs, irg_error *error);

// The same for a mixture, in which each argument is changed in ways of its own that differ by
// `draw`. Gains and weights are not spared.
IRG_MUST_USE bool irg_make_mixed_set(const irg_set_maker *maker, int draw, irg_tensor **out_inputs,
                                     irg_error *error);

#endif
