// The scale on which each measure is judged: logarithmic, so that noise and effects are
// shares of the value.
#ifndef IRGATE_GATE_JUDGE_SCALE_H
#define IRGATE_GATE_JUDGE_SCALE_H

#include "result/measure.h"

double irg_to_scale(irg_measure measure, double value);
double irg_from_scale(irg_measure measure, double scaled);

// The smallest rise from `scaled` that matters.
double irg_least_rise(irg_measure measure, double scaled, double least_effect);

// The same for a rise that only one run has shown.
double irg_least_lone_rise(irg_measure measure, double scaled, double least_effect);

#endif
