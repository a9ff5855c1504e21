// The evaluators of the structured ops, and how they walk their operands.
#ifndef IRGATE_REFERENCE_STRUCTURED_STRUCTURED_H
#define IRGATE_REFERENCE_STRUCTURED_STRUCTURED_H

#include "ir/structured.h"
#include "reference/layout.h"
#include "reference/step.h"

irg_evaluator irg_evaluate_generic, irg_evaluate_attention;

irg_shape irg_step_loops(const irg_step *step);

// Where an operand's elements lie, with a stride for each loop.
irg_layout irg_step_loop_layout(const irg_step *step, int operand);

// How far iteration `number` of some loops, counted in row-major order, is from their first.
int64_t irg_loop_offset(const irg_shape *loops, irg_loop_set set, const irg_layout *layout,
                        int64_t number);

#endif
