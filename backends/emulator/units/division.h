// The instructions that stand around Newton's method in a division, and the one that reduces an
// angle. An f32 is worked on as a double.
#ifndef IRGATE_BACKENDS_EMULATOR_UNITS_DIVISION_H
#define IRGATE_BACKENDS_EMULATOR_UNITS_DIVISION_H

#include "backends/emulator/isa/instruction.h"

// Scales `value`, which is one of the other two, so that no step is subnormal, and tells whether
// that changes the quotient.
double gfx_scale_for_division(gfx_type type, double value, double divisor, double dividend,
                              uint32_t *out_changes);

// a * b + quotient, with the scaling undone.
double gfx_finish_division(gfx_type type, double a, double b, double quotient, bool was_changed);

// Deals with zeros, infinities and NaN. `exact` is the true quotient, rounded to the type.
double gfx_fix_division(double quotient, double exact);

// The bits of 2 / pi that matter for this angle, 53 for each `segment`.
double gfx_bits_of_two_over_pi(double angle, uint32_t segment);

#endif
