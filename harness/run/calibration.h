// The calibration probe: fixed work that no compiler under test has a hand in. When it is slower
// than usual, the machine is.
#ifndef IRGATE_RUN_CALIBRATION_H
#define IRGATE_RUN_CALIBRATION_H

#include <stdint.h>

// Takes about 50 ms on one core. Call it while nothing else of the run is working.
int64_t irg_calibrate(void);

#endif
