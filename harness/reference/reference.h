// The reference engine: plainly right, and quick enough for whole models.
#ifndef IRGATE_REFERENCE_REFERENCE_H
#define IRGATE_REFERENCE_REFERENCE_H

#include "ir/module.h"
#include "reference/corners.h"
#include "reference/numerics.h"

// The order in which contractions and float sums add their terms.
typedef enum {
  IRG_SUM_IN_ORDER,
  // These two add at most 1,024 terms in a run and then combine the runs, as real backends do.
  IRG_SUM_BLOCKED,
  IRG_SUM_BLOCKED_BACKWARDS,
} irg_summation;

// Sees each op of the function's own body, once it has run. It may
// rescale the float results of an op that lacks the traits MOVES and PASSES, in place.
typedef void irg_reference_observer(void *context, const irg_op *op, irg_tensor *const *results);

// Sees each op that lacks those traits, in control flow too, with the operands that it had.
typedef void irg_reference_watcher(void *context, const irg_op *op, irg_tensor *const *operands,
                                   irg_tensor *const *results);

typedef enum { IRG_TAMPER_OPERANDS, IRG_TAMPER_RESULTS } irg_tamper_stage;

typedef bool irg_strike(void *context, const irg_op *op, irg_tamper_stage stage,
                        irg_tensor **tensors, int count, irg_error *error);

// Changes a run from outside. Each time that `op` runs, or any op if that is NULL, `strike` may
// replace its operands and then its results with others of the same types. It may not see the ops
// of regions over single elements. Of those, `strike_in_lanes` sees the library functions of
// floats, for a block of lanes at a time: the first operand, and then the result.
typedef struct {
  const irg_op *op;
  irg_strike *strike, *strike_in_lanes;
  void *context;
} irg_tamper;

// Counts the trips of all loops together. A run fails once they pass a limit other than 0.
typedef struct {
  uint64_t count, limit;
} irg_trip_meter;

// The limit for a run that is like one of `usual_count` trips, and must not loop far longer.
static inline uint64_t irg_trip_limit_for(uint64_t usual_count) {
  enum { SPARE_TRIPS = 1000 };
  return 4 * usual_count + SPARE_TRIPS;
}

// All zeros is the default: each result is rounded to its type, and sums run in index order,
// unfused, in f32 (f64 for f64). The other settings are as honest, and show how far apart honest
// implementations can be.
typedef struct {
  // Keeps every float in double, apart from the conversions that the program asks for. Float
  // outputs are then f64, and complex ones complex<f64>.
  bool wide;
  // Holds narrower floats in f32, and takes only the range of a narrowing conversion and not its
  // precision. Whoever tampers with the run then decides where to round.
  bool keeps_excess;
  irg_summation summation;
  bool shortens_runs;   // Of blocked sums in f64, to 32 terms: they drift far less.
  bool fuses_products;  // A contraction in f32 does not round a product before it adds it.
  bool sums_narrowly;   // A reduction rounds each partial sum to the type that its body declares.
  // If not 0, seeds a perturbation of inexact results: see docs/internals/engine.md. Exact ones
  // stay exact.
  uint64_t jitter_seed;
  bool flush_subnormals;  // Of f32, bf16 and f64 arithmetic, in operands and results.
  // If not 0, seeds errors of the size of a narrow type's rounding: in library functions, and in
  // place of rounding in regions over single elements.
  uint64_t dither_seed;
  bool multiplies_by_reciprocal;  // In place of dividing.
  irg_numerics numerics;          // Those that contractions make use of.
  irg_corners *corners;
  irg_reference_observer *observer;
  void *observer_context;
  bool observes_regions;  // Such as loop bodies, each time that they run.
  irg_reference_watcher *watcher;
  void *watcher_context;
  irg_tamper tamper;
  irg_trip_meter *trips;
} irg_reference_options;

typedef struct irg_reference irg_reference;

// `function` is verified, holds no SOURCE op and no elided constant, and outlives the result.
IRG_MUST_USE irg_reference *irg_reference_compile(const irg_function *function, irg_error *error);
void irg_reference_free(irg_reference *reference);

// Borrows an input for each parameter, of its declared element type, and gives the caller an output
// for each yield. Outputs may share memory with inputs. Errors have the op's location.
IRG_MUST_USE bool irg_reference_run(const irg_reference *reference,
                                    const irg_reference_options *options, irg_tensor *const *inputs,
                                    irg_tensor **out_outputs, irg_error *error);

#endif
