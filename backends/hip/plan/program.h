// From recipes to the steps of one launch.
#ifndef IRGATE_BACKENDS_HIP_PLAN_PROGRAM_H
#define IRGATE_BACKENDS_HIP_PLAN_PROGRAM_H

#include "backends/hip/plan/recipe.h"

// What a launch is to work out. All its views have one shape.
typedef struct {
  const hip_view *value;    // Its last step has this, unless it is a loop.
  const hip_view *offsets;  // For HIP_PUT, or NULL.
  const hip_loop *loop;
  const hip_view *targets;  // In memory: one, or one for each value of the loop. NULL for none.
  bool is_constant;
} hip_goal;

// A program whose operands are still views. One without a buffer is for HIP_OFFSETS.
typedef struct {
  int step_count, view_count;
  hip_step steps[HIP_MOST_STEPS];
  hip_view views[HIP_MOST_OPERANDS];
} hip_draft;

// What does not fit one launch, or is better not worked out again for each use, is launched first.
// What a later op wants is stored on the way. To be freed.
hip_draft *hip_draft_program(hip_plan *plan, const hip_goal *goal);

// With the strides of view `index` of `axes`.
hip_operand hip_operand_of(const hip_view *view, const hip_axes *axes, int index);

// Whether a thread's elements are adjacent and aligned, given that the other axes keep them so.
bool hip_runs_are_whole(const hip_view *view, const hip_axes *axes, int index);

// For a space of these axes, which are those of the draft's views.
void hip_finish_program(const hip_draft *draft, hip_axes axes, hip_program *out_program);

#endif
