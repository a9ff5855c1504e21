// Arithmetic on quantized types, which the specification defines as: dequantize, compute, quantize.
#ifndef IRGATE_REFERENCE_QUANTIZE_H
#define IRGATE_REFERENCE_QUANTIZE_H

#include "reference/step.h"

// Calls `evaluate` with a step in which every quantized type is replaced by its expressed type.
IRG_MUST_USE bool irg_evaluate_dequantized(const irg_step *step, irg_evaluator *evaluate);

// `irg_frame_run` for such a step: arguments and yields are of expressed types, and arguments are
// promoted to those of the parameters.
IRG_MUST_USE bool irg_step_run_dequantized(const irg_step *step, const irg_region *region,
                                           irg_tensor **arguments, irg_tensor **out_yields);

#endif
