// The evaluators of this folder and of elementwise/ and region/.
#ifndef IRGATE_REFERENCE_EVALUATORS_H
#define IRGATE_REFERENCE_EVALUATORS_H

#include "reference/step.h"

extern irg_evaluator *const irg_movement_evaluators[IRG_OP_COUNT];
extern irg_evaluator *const irg_control_evaluators[IRG_OP_COUNT];
extern irg_evaluator *const irg_region_evaluators[IRG_OP_COUNT];  // With top_k.
extern irg_evaluator *const irg_structured_evaluators[IRG_OP_COUNT];

irg_evaluator irg_evaluate_elementwise;
irg_evaluator irg_evaluate_gather;
irg_evaluator irg_evaluate_reduce;
irg_evaluator irg_evaluate_reduce_window;
irg_evaluator irg_evaluate_scatter;
irg_evaluator irg_evaluate_select_and_scatter;
irg_evaluator irg_evaluate_sort;
irg_evaluator irg_evaluate_top_k;

#endif
