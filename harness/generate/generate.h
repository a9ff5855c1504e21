// Invents the inputs and the elided weights that a case lacks. Plain noise gives NaN or indices out
// of range, which test nothing, so data is drawn by what the program does with it (use.h).
#ifndef IRGATE_GENERATE_GENERATE_H
#define IRGATE_GENERATE_GENERATE_H

#include "ir/program.h"
#include "reference/reference.h"

enum {
  // The history records it. Raise it with any change that gives a seed other data.
  IRG_GENERATOR_VERSION = 1,
  IRG_DEFAULT_DIM = 8,
  // Weights of 8 bits are mostly normal numbers, and so may be too large for a wide layer that has
  // no scales. In this attempt they are as small as their fan-in asks.
  IRG_FAN_IN_ATTEMPT = 20,
};

// All that decides the data.
typedef struct {
  const irg_program *program;
  irg_tensor *const *given;  // By input: the data that the case has, or NULL.
  uint64_t seed;
  // The size of dynamic dimensions. If 0, they follow those of the given arguments, or else are
  // IRG_DEFAULT_DIM.
  int64_t dim;
  int attempt;  // Each gives other data.
} irg_generation;

// Gives a reference to a tensor for each input. Release them in either case.
IRG_MUST_USE bool irg_generate(const irg_generation *generation, irg_tensor **out_inputs,
                               irg_error *error);

// Finds by how much to scale each elided weight that `irg_generate` made, so that activations stay
// near 1; 0 for the other inputs. It costs a run on the reference, if there are any.
IRG_MUST_USE bool irg_find_weight_factors(const irg_generation *generation,
                                          const irg_reference *reference, irg_tensor *const *inputs,
                                          double *out_factors, irg_error *error);
void irg_rescale_weights(irg_tensor *const *inputs, const double *factors, int count);

// The same weights as `inputs` with other arguments of the same shapes, which differ by `draw`.
// If the arguments are very large, draw 0 keeps all but the small ones.
IRG_MUST_USE bool irg_generate_others(const irg_generation *generation, irg_tensor *const *inputs,
                                      int draw, irg_tensor **out_inputs, irg_error *error);

#endif
