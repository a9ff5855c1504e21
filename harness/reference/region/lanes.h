// Runs a region over scalars for many sets of arguments, or lanes, at once.
//
// A region of elementwise ops, look-ups of one element and assertions becomes a list of steps over
// blocks. Any other is run through the frame, lane by lane.
#ifndef IRGATE_REFERENCE_REGION_LANES_H
#define IRGATE_REFERENCE_REGION_LANES_H

#include "reference/elementwise/block.h"
#include "reference/step.h"

// Where the lanes' elements lie in a tensor.
typedef struct {
  irg_tensor *tensor;
  int64_t first;             // Lane i has the element at first + i,
  const int64_t *positions;  // or else at positions[i], if this is set,
  bool is_shared;            // or else all have the one at `first`.
} irg_place;

typedef struct {
  const irg_step *step;
  const irg_region *region;
  // For the caller to fill before a run: a place for each parameter, and one for each yield.
  irg_place *arguments;
  irg_place *yields;
  struct irg_lane_program *program;  // NULL if the region runs lane by lane.
} irg_lanes;

irg_lanes irg_lanes_open(const irg_step *step, const irg_region *region);
void irg_lanes_close(irg_lanes *lanes);

// Whether they never fall back on the frame, so that several may run at once.
bool irg_lanes_stand_alone(const irg_lanes *lanes);

// Arguments are promoted to their parameters' types. A lane may write where it has read, but not
// where another lane reads or writes.
IRG_MUST_USE bool irg_lanes_run(irg_lanes *lanes, int64_t count);

// The element type in which a yield of the region is held.
irg_element irg_yield_element(const irg_step *step, const irg_region *region, int index);

// If the region is just one binary op of its two parameters, that op; else NULL.
const irg_op *irg_region_sole_op(const irg_region *region);

#endif
